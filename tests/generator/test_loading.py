"""Spec files, require, the sandbox and its limits."""

import pytest
from gen_project import Project, mapping, spec


def test_a_spec_reuses_another_without_declaring_it_twice(project: Project) -> None:
    project.write("specs/lib/math.lua", "return { square = function(x) return x * x end }")
    square = mapping("return lib.square(v.x)")
    project.write(
        "specs/z.lua", 'local lib = require "lib.math" return ' + spec("Z", kernel=square)
    )
    project.write("specs/.#demo.lua", "an editor's lock file")
    op = project.model('local z = require "z"\n' + spec(kernel=mapping("return -z.kernel.fn(v)")))
    assert op["variants"][0]["map"] == ["neg(mul(x,x))"]
    assert project.exported("z")["source"] == "specs/z.lua"


def test_an_error_in_a_module_names_the_module_once(project: Project) -> None:
    project.write("specs/lib/a.lua", "\nreturn nil + 1")
    for name in ("demo", "other"):
        project.write(f"specs/{name}.lua", 'require "lib.a"')
    messages = project.refuse()
    assert messages.startswith("specs/lib/a.lua:2: error: attempt to perform arithmetic")
    assert messages.count(": error: ") == 1


def test_files_do_not_share_globals(project: Project) -> None:
    project.write("specs/a.lua", "leak = 1 types.float[1] = 'i8' string.rep = nil return true")
    text = "assert(types.float[1] == 'f16' and string.rep)\nreturn leak"
    project.write("specs/demo.lua", text)
    assert project.refuse().startswith("specs/demo.lua:2: error: unknown name 'leak'")


SANDBOX_CASES = [
    *(
        (f"return {name}", f"'{name}' is not available")
        for name in [
            "io",
            "os",
            "load",
            "dofile",
            "debug",
            "coroutine",
            "xpcall",
            "collectgarbage",
            "package",
        ]
    ),
    ("return math.random()", "random"),
    ("return string.format('%5p', {})", "addresses differ"),
    ("return setmetatable({}, { __gc = print })", "__gc is not available"),
    ("return setmetatable({}, { __mode = 'k' })", "__mode is not available"),
    ("return pairs { [{}] = 1 }", "no fixed order"),
    ("error {}", "given a table"),
    ("require 'missing'", "no module 'missing'"),
    ("require '../templates/main'", "not a module name"),
    ("require 'demo'", "requires itself"),
    ("while true do end", "limit of 50000000 instructions"),
    ("while true do pcall(function() while true do end end) end", "endless loop"),
    ("local function f() return 1 + f() end f()", "stack overflow"),
    ("return pcall(string.rep, 'x', 1 << 30)", "limit of 256 MiB"),
    ("return ('a'):rep(200):find(('a-'):rep(20) .. 'b')", "5 seconds of CPU time"),
]


@pytest.mark.parametrize(("text", "words"), SANDBOX_CASES, ids=[case[1] for case in SANDBOX_CASES])
def test_sandbox_refuses(project: Project, text: str, words: str) -> None:
    project.write("specs/demo.lua", text)
    messages = project.refuse()
    assert messages.startswith("specs/demo.lua:")
    assert words in messages


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (spec().encode("utf-16"), "UTF-16"),
        (spec().encode("utf-16-be"), "UTF-16"),
        (b"\x1bLuaT\x00", "bytecode"),
        (b"return 1\x00", "NUL"),
        (b" " * (2**20 + 1), "limit of 1 MiB"),
    ],
    ids=["utf-16", "utf-16 without a mark", "bytecode", "nul", "size"],
)
def test_unreadable_spec(project: Project, content: bytes, words: str) -> None:
    project.write("specs/demo.lua", content)
    messages = project.refuse()
    assert "specs/demo.lua" in messages
    assert words in messages


def test_missing_folders(project: Project) -> None:
    assert "cannot read the spec folder nowhere" in project.refuse("--specs", "nowhere")
    assert "cannot read the template folder nowhere" in project.refuse("--templates", "nowhere")
    assert "no templates" in project.refuse("--templates", "specs")


def test_print_goes_to_stderr(project: Project) -> None:
    project.write("specs/demo.lua", "print('a', 1, {})\n" + spec())
    result = project.run()
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "a\t1\ttable\n")


def test_a_table_that_holds_itself(project: Project) -> None:
    project.write("specs/demo.lua", "local t = {} t[1] = t\n" + spec(inputs="t"))
    assert "must be a string, not a table" in project.refuse()


def test_windows_files_and_comments_change_nothing(project: Project) -> None:
    text = spec(summary='"Größe."')
    assert project.model(text)["summary"] == "Größe."
    before = project.snapshot()
    template = (project.root / "templates/main.in").read_text()
    for name, content in ("specs/demo.lua", "-- ü\n" + text), ("templates/main.in", template):
        project.write(name, "\ufeff" + content.replace("\n", "\r\n"))
    project.generate()
    assert project.snapshot() == before


def test_paths_with_spaces(project: Project) -> None:
    project.write("a é/my specs/my op.lua", spec())
    project.generate("--specs", "a é/my specs/")
    assert project.exported()["source"] == "my specs/my op.lua"


def test_five_hundred_specs(project: Project) -> None:
    for i in range(500):
        project.write(f"specs/op{i}.lua", spec(f"Op{i}"))
    # More instructions in all than a template may spend on a single op.
    busy = "% for _ in ipairs(ops) do for _ = 1, 120000 do end end\n$(#ops)"
    assert project.render(busy) == "501\n"


def test_output_is_the_same_in_every_process_and_locale(project: Project) -> None:
    """pytorch/pytorch#82320."""
    body = """\
% local keys, records = {}, {}
% for i = 1, 300 do keys["k" .. i] = i; records[i] = { i % 3, i } end
% table.sort(records, function(a, b) return a[1] < b[1] end)
$(tostring {}) $(("%s %.1f"):format(print, 0.5)) $(next(keys)) $(next(keys, "k1"))
% for key in pairs(keys) do
$(key)
% end
% for _, record in ipairs(records) do
$(record[2])
% end
"""
    expected = [
        "table function 0.5 k1 k10",
        *sorted(f"k{i}" for i in range(1, 301)),
        *map(str, sorted(range(1, 301), key=lambda i: i % 3)),
    ]
    project.write("templates/model.in", (project.root / "templates/main.in").read_text())
    assert project.render(body).splitlines() == expected
    before = project.snapshot()
    for locale in ["C", "C.UTF-8", "de_DE.UTF-8", "tr_TR.UTF-8", "POSIX"] * 2:
        project.generate(LC_ALL=locale)
        assert project.snapshot() == before
