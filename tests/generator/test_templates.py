"""The template engine."""

import pytest
from gen_project import Project


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("  % for i = 1, 2 do\n$(i)\n\t% end", "1\n2\n"),
        ("  %% a % b", "  % a % b\n"),
        ("$in $$ $$(x) ${y} $", "$in $$ $(x) ${y} $\n"),
        ('"\\n" ]] \t é', '"\\n" ]] \t é\n'),
        ('$((\'a)\'):upper())$([[(]] .. "\\")")', 'A)(")\n'),
        ("  a($('b,\\n\\nc'));", "  a(b,\n\n  c);\n"),
        (
            "$(library) $(template) $(dtypes[3].name) $(dtypes.c64.bytes)",
            "opforge templates/main.in f32 8\n",
        ),
        ("% local function f(x)\n<$(x)>\n% end\n% f(1) f(2)", "<1>\n<2>\n"),
    ],
)
def test_text(project: Project, body: str, text: str) -> None:
    assert project.render(body) == text


def test_library_name(project: Project) -> None:
    assert project.render("$(library)", "--library", "mine") == "mine\n"


def test_include_and_require(project: Project) -> None:
    project.write("templates/lib/c.lua", "return { count = function() return #ops end }")
    project.write(
        "templates/parts/x.in",
        '% if n > 0 then include("parts/x.in", { n = n - 1 }) end\n'
        '$(n) $(require("lib.c").count())\n',
    )
    assert project.render('% include("parts/x.in", { n = 1 })\nend') == "0 1\n1 1\nend\n"


ERRORS = [
    ("$(nil)", "$(nil) must give a string or an integer, not nil"),
    ("$(1.0)", "not a float"),
    ("$(ops)", "not a table"),
    ("$(opz)", "did you mean 'ops'"),
    ("$(f(x)", "not closed"),
    ("$( )", "is empty"),
    ("$(1 +)", "unexpected symbol"),
    ("% if true then", "'end' expected"),
    ("% error 'no such type'", "error: no such type"),
    ("% while true do end", "endless loop"),
    ("% file 'a.txt'", "generated twice"),
    ("% file 'a.txt/b'", "both a file and a folder"),
    ("% file '../b'", "relative path"),
    ("% file '/b'", "relative path"),
    ("% file 'manifest.txt'", "the generator itself"),
    ("% file 'b'\nno mark\nGenerated too late", 'first line of b must contain "Generated "'),
    ("% include 'parts/none.in'", "cannot read templates/parts/none.in"),
    ("% include '../specs/demo.lua'", "relative path"),
]


@pytest.mark.parametrize(("body", "words"), ERRORS, ids=[case[0] for case in ERRORS])
def test_error_names_the_template_line(project: Project, body: str, words: str) -> None:
    project.set_template(body)
    messages = project.refuse()
    assert messages.startswith("templates/main.in:3: error: "), messages
    assert words in messages


def test_text_needs_a_file_of_its_own_template(project: Project) -> None:
    project.write("templates/z.in", "\n  \nstray\n")
    assert project.refuse().startswith("templates/z.in:3: error: there is text before")


def test_error_in_a_module_names_both_lines(project: Project) -> None:
    project.write("templates/lib/c.lua", "return function()\n  error 'no lowering'\nend")
    project.write("templates/parts/x.in", "\n$(require('lib.c')())")
    project.set_template("% include 'parts/x.in'")
    messages = project.refuse()
    assert messages.startswith("templates/parts/x.in:2: error: no lowering\n")
    assert "templates/lib/c.lua:2: note: raised here" in messages
