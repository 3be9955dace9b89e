"""A kernel's graph, as templates see it once it is cut into phases."""

import shutil

import pytest
from gen_project import ROOT, Project, attrs, spec

# Each node as its op and then, in braces, the initials of its axes: c, k (rank) and r.
PHASES = """\
% local function show(node)
%   local args, axes = {}, node.axes
%   for i, arg in ipairs(node.args) do args[i] = show(arg) end
%   local named = node.operand or node.attr
%   return (named and named.name or node.value or node.op .. (node.index or "")) .. "{"
%     .. (axes.channel and "c" or "") .. (axes.rank and "k" or "") .. (axes.row and "r}" or "}")
%     .. (#args > 0 and "(" .. table.concat(args, ",") .. ")" or "")
% end
% for over in pairs(ops[1].reduces_over) do
reduces over $(over)
% end
% for _, phase in ipairs(ops[1].variants[1].phases) do
%   for _, result in ipairs(phase.expression.results) do
$(phase.name): $(show(result))
%   end
%   for _, r in ipairs(phase.reductions) do
$(r.over): $(show(r.merge.results[1])) from $(r.init and r.init.value or "the first")
%   end
% end
"""
INPUTS = '{ { "x", "T" }, { "b", "T", shape = channels_of "x" } }'
ATTRS = attrs('{ "group_size", scalar = "int" }')
PER_CHANNEL = '{{ "y", "T", shape = channels_of "x" }, { "z", "T", shape = channels_of "x" }}'
ADD = "merge = function(a, b) return a + b end"


@pytest.mark.parametrize(
    ("keys", "phases"),
    [
        (
            {"kernel": "map(function(v) return v.x + v.b * -v.group_size end)"},
            ["map: add{cr}(x{cr},mul{c}(b{c},neg{}(group_size{})))"],
        ),
        (
            {
                "outputs": PER_CHANNEL,
                "kernel": f"reduce {{ init = 0, term = function(v) return v.x * 2 end, {ADD},"
                " finish = function(sum, v) return { y = sum * 2, z = v.b } end }",
            },
            [
                "reduces over channel",
                "term: mul{cr}(x{cr},2{})",
                "channel: add{}(param0{},param1{}) from 0",
                "finish: mul{c}(param0{c},2{})",
                "finish: b{c}",
            ],
        ),
        (
            {"kernel": f"all_reduce {{ {ADD}, finish = function(sum, v) return sum + v.b end }}"},
            [
                "reduces over ranks",
                "term: x{ckr}",
                "ranks: add{}(param0{},param1{}) from the first",
                "finish: add{cr}(param0{cr},b{c})",
            ],
        ),
        (  # The ranks must still meet, though nothing uses what they merge.
            {"kernel": "all_reduce { merge = max, finish = function(_, v) return v.b end }"},
            [
                "reduces over ranks",
                "term: x{ckr}",
                "ranks: max{}(param0{},param1{}) from the first",
                "finish: b{c}",
            ],
        ),
    ],
)
def test_phases_and_axes(project: Project, keys: dict[str, str], phases: list[str]) -> None:
    project.write("specs/demo.lua", spec(attrs=ATTRS, inputs=INPUTS, **keys))
    assert project.render(PHASES).split("\n")[: len(phases) + 1] == [*phases, ""]


def test_the_released_names_of_each_pattern(project: Project) -> None:
    project.generate(f"--specs={ROOT / 'specs'}")
    always = {"values", "dtypes", "compute", "phases"}
    for c_name, pattern, names in [
        ("relu", "map", {"map"}),
        ("bias_add_grad", "reduce", {"init", "term", "merge", "finish"}),
        ("nccl_all_reduce", "all_reduce", {"merge", "finish"}),
    ]:
        op = project.exported(c_name)
        assert (op["pattern"], op["variants"][0].keys() - always) == (pattern, names)
    native = project.exported("collective_permute")
    assert (native["pattern"], native["reduces_over"], native["variants"]) == ("native", [], [])


def test_each_function_has_the_limit_of_nodes_to_itself(project: Project) -> None:
    long = "for _ = 1, 1000 do x = -x end return x"
    kernel = f"""reduce {{ init = 0, {ADD}, term = function(v) local x = v.x {long} end,
      finish = function(x) {long} end }}"""
    project.write(
        "specs/demo.lua", spec(outputs='{ { "y", "T", shape = channels_of "x" } }', kernel=kernel)
    )
    counts = (
        "% for _, phase in ipairs(ops[1].variants[1].phases) do\n$(#phase.expression.nodes)\n% end"
    )
    assert project.render(counts).split() == ["1001", "1001"]


@pytest.mark.parametrize("template", ["op.c.in", "api.h.in", "reference.md.in"])
def test_a_template_refuses_a_reduction_that_it_does_not_know(
    project: Project, template: str
) -> None:
    for folder in ("lib", "parts"):
        shutil.copytree(ROOT / "templates" / folder, project.root / "templates" / folder)
    shutil.copy(ROOT / "templates" / template, project.root / "templates")
    project.write("templates/a.in", "% ops[1].reduces_over.plane = true\n")
    assert "Demo reduces over plane, for which this template has no case" in project.refuse()
