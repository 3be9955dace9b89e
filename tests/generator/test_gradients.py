"""The gradient key: derived formulas against central differences, their form, and refusals.
tests/runtime/differences.c checks the kernels that are made from them."""

import json
import random
import re
from dataclasses import dataclass

import numpy as np
import pytest
from formulas import SHAPE, WORDS, Function, random_function, results_of
from gen_project import ROOT, Project, attrs, mapping, spec

# A line for each backward op: its kernel or its passes, by name. A node is [word, detail, args...].
EXPRESSIONS = r"""
% local function each(items, spell)
%   local texts = {}
%   for i, item in ipairs(items) do texts[i] = spell(item) end
%   return table.concat(texts, ",")
% end
% local function kernel(op)
%   local variant, place = op.variants[1], {}
%   local expr = variant.rows or variant.map
%   for i, node in ipairs(expr.nodes) do place[node] = i - 1 end
%   local function at(node) return place[node] end
%   local nodes = each(expr.nodes, function(node)
%     local detail = node.operand and node.operand.index or ('"%.17g"'):format(node.value or 0)
%     local args = #node.args > 0 and "," .. each(node.args, at) or ""
%     return ('["%s",%s%s]'):format(node.op, detail, args)
%   end)
%   local results = each(expr.results, at)
%   return ('"%s":{"nodes":[%s],"results":[%s]}'):format(op.pass or "whole", nodes, results)
% end
% for _, op in ipairs(ops) do
%   if op.forward then
["$(op.forward)", {$(each(op.passes or { op }, kernel))}]
%   end
% end
"""
ADD = "function(a, b) return a + b end"
RULES = {
    "x": "", "z": ', shape = same_as "x"', "c": ', shape = channels_of "x"',
    "r": ', shape = rows_of "x"', "s": ", rank = 0",
}  # fmt: skip


@dataclass
class Case:
    """An op whose operands' roles follow from their names' letters, which RULES has."""

    pattern: str
    inputs: str
    listed: str
    output: str
    last: tuple[Function, str]
    term: tuple[Function, str] | None = None
    on_planes: bool = False

    def lua(self, name: str) -> str:
        kernel = f"{self.pattern}({self.last[0].lua('v', self.last[1])})"
        if self.term:
            term, finish = (
                self.term[0].lua("v", self.term[1]),
                self.last[0].lua("sum, v", self.last[1]),
            )
            kernel = f"reduce {{ init = 0, term = {term}, merge = {ADD}, finish = {finish} }}"
        return spec(
            name,
            attrs='{ { "format", enum = { "NHWC", "NCHW" } } }' if self.on_planes else None,
            layout='{ attr = "format" }' if self.on_planes else None,
            inputs="{" + ", ".join(f'{{ "{n}", "f64"{RULES[n]} }}' for n in self.inputs) + "}",
            outputs=f'{{ {{ "y", "f64"{RULES[self.output]} }} }}',
            gradient="{" + ", ".join(f'"{n}"' for n in self.listed) + "}",
            kernel=kernel,
        )

    def shape_of(self, letter: str) -> tuple[int, ...]:
        channels = (1, SHAPE[1], 1) if self.on_planes else (1, 1, SHAPE[2])
        return {"c": channels, "r": (*SHAPE[:2], 1), "s": (1, 1, 1)}.get(letter, SHAPE)

    def summed_to(self, letter: str, terms, of_shape=SHAPE):
        axes = tuple(axis for axis, size in enumerate(self.shape_of(letter)) if size == 1)
        return np.broadcast_to(terms, of_shape).sum(axis=axes, keepdims=True)

    def forward(self, inputs, at_rest=(None, None)):
        leaves, of_term = {f"v.{name}": value for name, value in inputs.items()}, None
        leaves["column()"] = np.arange(float(SHAPE[-1]))
        if self.term:
            of_term = self.term[0].values(leaves, at_rest[0])
            leaves["sum"] = self.summed_to(self.output, of_term[self.term[1]])
        of_last = self.last[0].values(leaves, at_rest[1])
        return of_last[self.last[1]], (of_term, of_last)

    def slopes(self, inputs, upstream, name, step):
        y, at_rest = self.forward(inputs)
        found = np.zeros_like(inputs[name])
        for place in np.ndindex(found.shape):
            moved = inputs[name].copy()
            moved[place] += step
            found[place] = (upstream * (self.forward(inputs | {name: moved}, at_rest)[0] - y)).sum()
        return found / step

    def sweep(self, kernel, arguments, letters):
        """A pass gives a term of each column's sum, and otherwise each row's part of a sum."""
        return [
            self.summed_to(n, terms, SHAPE if self.shape_of(n)[-1] > 1 else self.shape_of("r"))
            for n, terms in zip(letters, results_of(kernel, arguments, SHAPE[-1]), strict=True)
        ]

    def derived(self, kernels, arguments):
        """Runs the passes as runtime/core/passes.h says."""
        main = kernels.get("planes" if self.on_planes else "rows") or kernels.get("whole")
        if "finish" not in kernels:
            return dict(zip(self.listed, self.sweep(main, arguments, self.listed), strict=True))
        shape = self.shape_of(self.output)
        total = kernels.get("total_of_planes" if self.on_planes else "total")
        sums = self.sweep(total, arguments, self.output)[0] if total else np.full(shape, np.nan)
        flat = [value.ravel() for value in [*arguments, sums]]
        *ends, slope = results_of(kernels["finish"], flat, sums.size)
        found = dict(zip([n for n in self.listed if n in "cs"], ends, strict=True))
        found = {
            n: (v + np.zeros(sums.size if n == "c" else 1)).reshape(self.shape_of(n))
            for n, v in found.items()
        }
        letters = self.listed.replace("c", "")
        arguments = [*arguments, (slope + np.zeros(sums.size)).reshape(shape)]
        for n, value in zip(
            letters, self.sweep(main, arguments, letters) if main else [], strict=True
        ):
            found[n] = found.get(n, 0) + value
        return found


def random_case(rng: random.Random) -> Case:
    pattern = rng.choice(["map", "rows", "rows", "reduce"])
    output = {"map": "z", "rows": rng.choice("zzr"), "reduce": rng.choice("ccs")}[pattern]
    others = "zs" + "c" * (output != "s") + "r" * (pattern == "rows")
    inputs = "x" + "".join(n for n in others if rng.random() < 0.5)
    listed = "".join(rng.sample(inputs, rng.randint(1, len(inputs))))
    on_planes = pattern != "rows" and "c" in inputs + output and rng.random() < 0.5

    def function(letters: str, *more: str) -> tuple[Function, str]:
        leaves = [*more, *(f"v.{n}" for n in inputs if n in letters)]
        return random_function(
            leaves + ["column()"] * (pattern == "rows" and rng.random() < 0.2),
            rng,
            pattern == "rows",
        )

    if pattern == "reduce":
        is_plain = not set(inputs) & set("c") and rng.random() < 0.3
        finish = (Function(), "sum") if is_plain else function("cs", "sum")
        return Case(pattern, inputs, listed, output, finish, function("xzs"), on_planes)
    f, result = function(inputs)
    last = f, f.add("row_sum", result) if output == "r" else result
    return Case(pattern, inputs, listed, output, last, None, on_planes)


def assert_simple(kernel):
    nodes = kernel["nodes"]
    numbers = [float(detail) if word == "const" else None for word, detail, *_ in nodes]
    seen = set()
    for word, detail, *args in nodes:
        given = [numbers[k] for k in args]
        assert not (word in ("add", "sub") and 0 in given)
        assert not (word == "mul" and (1 in given or -1 in given))
        assert not (word == "div" and given[1] == 1)
        assert not (word == "neg" and nodes[args[0]][0] == "neg")
        key = (word, detail, *(sorted(args) if word in ("add", "mul") else args))
        assert key not in seen
        seen.add(key)


def check_cases(project: Project, cases: list[Case]) -> float:
    """Returns the share of the gradients' elements that lay at no kink."""
    project.write("specs/demo.lua", "".join(case.lua(f"Op{i}") for i, case in enumerate(cases)))
    derived = dict(map(json.loads, project.render(EXPRESSIONS.lstrip()).splitlines()))
    are_smooth = []
    for number, case in enumerate(cases):
        rng, kernels = np.random.default_rng(number), derived[f"Op{number}"]
        inputs = {name: rng.uniform(-0.9, 1.2, case.shape_of(name)) for name in case.inputs}
        upstream = rng.uniform(-1, 1, case.shape_of(case.output))
        for kernel in kernels.values():
            assert_simple(kernel)
        with np.errstate(all="ignore"):
            for name, got in case.derived(kernels, [*inputs.values(), upstream]).items():
                up, down = (case.slopes(inputs, upstream, name, h) for h in (2**-20, -(2**-20)))
                is_smooth = abs(up - down) <= 1e-3 * abs(up + down) + 1e-5
                wanted, size = (up + down) / 2, 1 + abs(case.forward(inputs)[0]).max()
                np.testing.assert_allclose(
                    got[is_smooth], wanted[is_smooth], 1e-6, 1e-7 * size, err_msg=case.lua(name)
                )
                are_smooth += list(is_smooth.ravel())
    return float(np.mean(are_smooth))


def test_random_specs_match_central_differences(project: Project) -> None:
    rng = random.Random(18)
    assert check_cases(project, [random_case(rng) for _ in range(150)]) > 0.95


def case_of_word(word: str) -> Case:
    f = Function()
    inside = f.add("add", f.add("mul", "v.x", "v.x"), "0.5")
    if word in ("where", "lt", "le", "gt", "ge", "eq"):
        value = f.add("where", f.add(word.replace("where", "lt"), "v.x", "v.z"), inside, "v.z")
    else:
        arity = 3 if word == "fma" else 2 if word in "add sub mul div min max".split() else 1
        value = f.add(word, *[inside, "v.z", "v.x"][:arity])
    return Case("rows", "xz", "xz", "z", (f, f.add("mul", value, "v.z")))


def test_every_word_has_a_rule(project: Project) -> None:
    table = (ROOT / "gen/ir/expression.c").read_text()
    words = set(re.findall(r'\[NODE_\w+\] = \{"(\w+)", [^,]+, [1-9]', table)) - {"reduce"}
    assert len(words) >= 30
    assert words <= WORDS.keys(), (
        "give the new word a rule in gen/gradient/rules.c, and add it here"
    )
    assert check_cases(project, [case_of_word(word) for word in WORDS]) == 1


def formulas_of(project: Project, text: str) -> list[str]:
    project.write("specs/demo.lua", text)
    project.generate("--templates", str(ROOT / "templates"))
    return re.findall(
        r"^\| [a-z ]+ \| always \| `(.*)`",
        (project.out / "docs/demo_backward.md").read_text(),
        re.M,
    )


@pytest.mark.parametrize(
    ("body", "formula"),
    [
        ("return v.x * 1 + 0", "y_grad"),
        ("return v.x * v.x * 3", "y_grad * x * 6"),
        ("return -(-v.x) / 4", "y_grad * 0.25"),
        ("return max(v.x, 0)", "where(x <= 0, 0, y_grad)"),
        ("return min(0, v.x)", "where(0 >= x, y_grad, 0)"),
        ("return abs(v.x)", "where(x == 0, 0, y_grad * where(x < 0, -1, 1))"),
        ("return where(gt(v.x, 0), log(v.x), 0)", "where(x > 0, y_grad / x, 0)"),
        ("return v.x + stop_gradient(round(v.x) - v.x)", "y_grad"),
        ('return cast("f8e4m3", v.x)', "y_grad"),
        ('return cast("i8", v.x) + floor(v.x)', "0"),
    ],
)
def test_formulas(project: Project, body: str, formula: str) -> None:
    text = spec(gradient='{ "x" }', kernel=mapping(body))
    assert formulas_of(project, text) == [f"x_grad = {formula}"]


def test_sigmoid_is_the_quotient_that_it_stands_for(project: Project) -> None:
    word, quotient = (
        formulas_of(project, spec(gradient='{ "x" }', kernel=mapping(f"return {body}")))
        for body in ("sigmoid(v.x)", "1 / (1 + exp(-v.x))")
    )
    assert word == quotient and "< inf" in word[0]


def test_layer_norm_takes_no_more_loops_back_than_forward(project: Project) -> None:
    project.write("specs/demo.lua", (ROOT / "specs/nn/layer_norm.lua").read_text())
    names = "% for _, p in ipairs(ops[2].passes[1].variants[1].phases) do\n$(p.name)\n% end\n"
    assert project.render(names).split() == ["term1", "row1", "term2", "row2", "map"]


def test_the_backward_ops_operands_and_attributes(project: Project) -> None:
    project.model(
        spec(
            attrs=attrs('{ "Q", type = { "i8", "u8" }, default = "u8" }', types='{ "i32", "f32" }'),
            inputs='{ { "x", "T" }, { "y_grad", "T", shape = channels_of "x" } }',
            outputs='{ { "q", "Q", shape = same_as "x" }, { "y", "f32", shape = same_as "x" } }',
            gradient='{ "y_grad", "x" }',
            kernel=mapping("return { q = cast(v.Q, v.x), y = v.x * v.y_grad }"),
        )
    )
    op = project.exported("demo_backward")
    assert [(a["name"], a["kind"], a["values"]) for a in op["attrs"]] == [
        ("T", "type", ["f32"]),
        ("Q", "enum", ["i8", "u8"]),
    ]
    assert [(o["name"], o["role"], o.get("gradient_of")) for o in op["inputs"] + op["outputs"]] == [
        ("x", "element", None),
        ("y_grad", "channel", None),
        ("y_grad2", "element", 1),
        ("y_grad_grad", "channel", 1),
        ("x_grad", "element", 0),
    ]


def test_only_trims_a_backward_op_and_its_passes_apart_from_the_forward(project: Project) -> None:
    project.write("specs/demo.lua", (ROOT / "specs/nn/rms_norm.lua").read_text())
    counts = "$(#ops[1].variants) $(#ops[2].variants) $(#ops[2].passes[1].variants)\n"
    assert project.render(counts, "--only", "RMSNorm", "--only", "RMSNormBackward:f32") == "4 1 1\n"


def test_a_backward_op_goes_only_to_the_library_that_it_names(project: Project) -> None:
    project.write("specs/demo.lua", spec(gradient='{ "x", library = "nn" }') + spec("DemoBackward"))
    assert project.render("$(#ops) $(tostring(ops[2].forward))\n") == "2 nil\n"


def beside(second: str, body: str = "return v.x * v.w") -> dict[str, str]:
    return {
        "inputs": f'{{ {{ "x", "T" }}, {second} }}',
        "kernel": mapping(body),
        "gradient": '{ "w" }',
    }


GROUP = attrs('{ "group_size", scalar = "int" }')
MANY = [f'{{ "i{n}", "T", shape = same_as "x" }}' for n in range(7)]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (beside('{ "w", "i32", shape = same_as "x" }'), "'w' is i32, but only an f16, bf16"),
        (beside('{ "w", "f8e4m3", shape = same_as "x" }'), "'w' is f8e4m3, but only an f16"),
        (beside('{ "w", "T", shape = same_as "x", broadcast = true }'), "'w' is broadcast"),
        ({"kernel": 'native "demo"'}, "a native kernel's gradient cannot be derived"),
        ({"attrs": GROUP, "kernel": f"all_reduce {{ merge = {ADD} }}"}, "a collective's gradient"),
        (
            {
                "outputs": '{ { "y", "T", rank = 0 } }',
                "kernel": "reduce { init = -math.huge, merge = max }",
            },
            "only if its merge is a + b",
        ),
        (
            {
                "outputs": '{ { "y", "bool", shape = same_as "x" } }',
                "kernel": mapping("return gt(v.x, 0)"),
            },
            "no output is f16, bf16, f32 or f64",
        ),
        (
            beside(", ".join(MANY), "return " + " + ".join(f"v.i{n}" for n in range(7)))
            | {"gradient": '{ "x" }'},
            "DemoBackward would have 9 inputs",
        ),
        (
            {"kernel": mapping("local y = v.x for _ = 1, 300 do y = tanh(y) * v.x end return y")},
            "more than the limit of 1024 nodes",
        ),
        ({"gradient": '{ "y" }'}, "unknown input 'y'"),
        ({"gradient": '{ "x", "x" }'}, "gradient lists 'x' twice"),
        ({"gradient": "{}"}, "gradient is empty"),
        ({"gradient": '"x"'}, 'must be a list of inputs, as in gradient = { "x" }'),
        ({"gradient": '{ "x", library = "mine" }'}, "unknown library 'mine'"),
    ],
)
def test_refusals(project: Project, keys: dict[str, str], message: str) -> None:
    text = spec(**({"gradient": '{ "x" }'} | keys))
    project.write("specs/demo.lua", text)
    line = 1 + text[: text.index("  gradient =")].count("\n")
    first = project.refuse().splitlines()[0]
    assert first.startswith(f"specs/demo.lua:{line}: error: Demo: ") and message in first


def test_a_written_op_cannot_have_the_derived_ones_name(project: Project) -> None:
    project.write("specs/demo.lua", spec(gradient='{ "x" }') + spec("DemoBackward"))
    assert "a gradient key yields this op" in project.refuse()
