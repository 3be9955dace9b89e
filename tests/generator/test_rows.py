"""Kernels on rows, casts and the new kinds of operand: their phases, and each mistake's message."""

import pytest
from gen_project import Project, attrs, mapping, spec

INPUTS, OUTPUTS, KERNEL, EXTRA = 4, 5, 7, 8
PER_ROW = '{ { "y", "T", shape = rows_of "x" } }'
TOTAL = '{ { "y", "T", rank = 0 } }'
SUM = "reduce { init = 0, merge = function(a, b) return a + b end }"
FORMAT = '{ "format", enum = { "NHWC", "NCHW" } }'

# A line for each phase: its name, and each target with what it is given.
PHASES = """\
% local function show(node)
%   local args, named = {}, node.operand or node.attr
%   for i, arg in ipairs(node.args) do args[i] = show(arg) end
%   return (named and named.name or node.value or node.op .. (node.index or ""))
%     .. (node.is_left_to_store and "!" or "")
%     .. (#args > 0 and "(" .. table.concat(args, ",") .. ")" or "")
% end
% for _, phase in ipairs(ops[1].variants[1].KEY) do
%   local parts = {}
%   for i, to in ipairs(phase.targets) do
%     parts[i] = (to.output and to.output.name or to.kept and "kept" .. to.kept
%       or "param" .. to.param) .. "="
%       .. (to.reduction and to.reduction.word .. " " or "") .. show(phase.expression.results[i])
%   end
$(phase.name): $(table.concat(parts, " "))
% end
"""


def on_rows(body, **keys):
    return spec(kernel=f"rows(function(v) {body} end)", **keys)


def beside(entry, **keys):
    keys.setdefault("kernel", mapping("return v.x + v.b"))
    return spec(inputs=f'{{ {{ "x", "T" }}, {entry} }}', **keys)


def into(dtype):
    return f'{{ {{ "y", "{dtype}", shape = same_as "x" }} }}'


def phases_of(project, text, key="phases"):
    project.write("specs/demo.lua", text)
    return project.render(PHASES.replace("KEY", key)).splitlines()


SOFTMAX = on_rows("local e = exp(v.x - row_max(v.x)) return e * (1 / row_sum(e))")


def test_a_costly_value_is_kept_and_a_rows_value_is_computed_once(project):
    assert phases_of(project, SOFTMAX) == [
        "term1: param0=row_max x",
        "term2: param1=row_sum exp(sub(x,param0)) kept0=exp(sub(x,param0))",
        "row1: param2=div(1,param1)",
        "map: y=mul(kept0,param2)",
    ]
    recomputed = phases_of(project, SOFTMAX, "recomputing_phases")
    assert recomputed[3] == "map: y=mul(exp(sub(x,param0)),param2)"


def test_a_cheap_value_is_computed_again(project):
    assert phases_of(project, on_rows("local d = v.x - 1 return d * row_sum(d)")) == [
        "term1: param0=row_sum sub(x,1)",
        "map: y=mul(sub(x,1),param0)",
    ]


def test_independent_reductions_share_a_loop_and_no_loop_stores_nothing(project):
    text = on_rows("return row_max(v.x) - row_min(v.x) + row_mean(column())", outputs=PER_ROW)
    assert phases_of(project, text) == [
        "term1: param0=row_max x param1=row_min x param2=row_sum column",
        "row1: y=add(sub(param0,param1),div(param2,row_length))",
    ]


def test_a_cast_is_left_to_a_store_that_does_the_same(project):
    assert phases_of(
        project, spec(outputs=into("i8"), kernel=mapping('return cast("i8", v.x)'))
    ) == ["map: y=cast!(x)"]
    wider = spec(kernel=mapping('return cast("i8", v.x)'))
    assert phases_of(project, wider) == ["map: y=cast(x)"]


def test_what_a_kernel_contains_decides_whether_it_is_on_rows(project):
    assert not project.model(on_rows("return v.x * 2"))["on_rows"]
    assert project.model(on_rows("return v.x * column()"))["on_rows"]
    assert project.model(spec(outputs=TOTAL, kernel=SUM))["reduces_over"] == {"all": True}


def test_a_single_value_may_come_before_the_primary(project):
    text = spec(
        inputs='{ { "b", "T", rank = 0 }, { "x", "T" } }', kernel=mapping("return v.x * v.b")
    )
    op = project.model(text)
    assert [operand["role"] for operand in op["inputs"]] == ["single", "element"]
    assert not op["layout_agnostic"]


@pytest.mark.parametrize(
    ("call", "value"),
    [
        ('cast("i8", 2.5)', 2),
        ('cast("i8", -300)', -128),
        ('cast("u8", 0 / 0)', 0),
        ('cast("f8e4m3", 470)', 448),
        ('cast("f8e4m3", 3 * 2^-10)', 2**-8),
        ('cast("f8e5m2", -math.huge)', -57344),
        ('cast("f16", 65520)', float("inf")),
        ('cast("bf16", 257)', 256),
        ("round(-3.5) + floor(-0.5) * ceil(1.25)", -6),
        ("stop_gradient(log(1) + expm1(0) + 3)", 3),
    ],
)
def test_plain_numbers_give_plain_numbers(project, call, value):
    project.write("specs/demo.lua", spec(kernel=mapping(f"return v.x + ({call})")))
    constant = "$(tostring(ops[1].variants[1].map.results[1].args[2].value))"
    assert float(project.render(constant)) == value


@pytest.mark.parametrize(("dtype", "constant"), [("i32", "0x7FFFFFFF"), ("f8e4m3", "0 / 0")])
def test_a_constant_that_survives_the_store_needs_no_cast(project, dtype, constant):
    assert project.model(spec(outputs=into(dtype), kernel=mapping(f"return {constant}")))


def test_a_cast_keeps_a_u64_numeral(project):
    kernel = mapping("return v.x * cast(v.T, 0x9E3779B97F4A7C15)")
    op = project.model(spec(attrs=attrs(types='{ "u64" }'), kernel=kernel))
    assert op["variants"][0]["map"] == [f"mul(x,{0x9E3779B97F4A7C15 - 2**64})"]


def test_a_specs_own_names_win_over_the_new_words(project):
    own = "rows, log = 3, function(x) return x + 1 end\n"
    attribute = '{ { "f8e4m3", type = { "f32" } } }'
    text = spec(attrs=attribute, kernel=mapping("return log(v.x) * rows")).replace(
        '"T"', '"f8e4m3"'
    )
    (variant,) = project.model(own + text)["variants"]
    assert (variant["map"], variant["dtypes"]["x"]) == (["mul(add(x,1),3)"], "f32")


MANY_SUMS = "local y = v.x for i = 1, %d do y = y %s end return y"
MISTAKES = [
    (spec(kernel=mapping("return v.x / row_sum(v.x)")), KERNEL, "'row_sum' needs a row|rows(...)"),
    (spec(kernel=mapping("return v.x * column()")), KERNEL, "'column' needs a row, and map"),
    ("local n = column_count()\n" + spec(), 1, "only while the function of rows(...) runs"),
    (on_rows("return row_sum(v.x, 1)"), KERNEL, "'row_sum' takes 1 argument, not 2"),
    (on_rows("return row_max(gt(v.x, 0))"), KERNEL, "must be a number, not a condition"),
    (
        on_rows("return row_mean(v.x)", attrs=attrs(types='{ "c64" }')),
        KERNEL,
        "'row_mean' does not",
    ),
    (on_rows("return column() == 3 and 0 or v.x"), KERNEL, "branches on data: when column() is 3"),
    (on_rows("return row_sum(v.x) == 0 and 1 or v.x"), KERNEL, "branches on data|rows gives"),
    (
        on_rows("return v.x - row_max(v.x)", outputs=PER_ROW),
        OUTPUTS,
        "'y' has one value per row|varies",
    ),
    (on_rows("return column()", outputs=PER_ROW), OUTPUTS, "varies along the row"),
    (on_rows("return row_sum(v.x)", outputs=TOTAL), OUTPUTS, 'same_as "x" or rows_of "x"'),
    (on_rows(MANY_SUMS % (27, "+ row_sum(v.x + i)")), KERNEL, "27 values, but the limit is 26"),
    (on_rows(MANY_SUMS % (65, "- row_max(y)")), KERNEL, "65 reductions, but the limit is 64"),
    (
        on_rows("return row_sum(v.x)", attrs=attrs(FORMAT), layout='{ attr = "format" }'),
        EXTRA,
        "rows takes no layout",
    ),
    (spec(outputs=PER_ROW), OUTPUTS, "'y' has a value per row, but map knows no rows"),
    (spec(outputs=TOTAL), OUTPUTS, 'of map must have shape = same_as "x"'),
    (
        beside('{ "b", "T", shape = rows_of "y" }', outputs=PER_ROW, kernel="rows(max)"),
        INPUTS,
        "takes rows_of an operand that has one value per row",
    ),
    (
        beside('{ "b", "T", shape = channels_of "x", broadcast = true }'),
        INPUTS,
        "cannot have broadcast",
    ),
    (beside('{ "b", "T", shape = same_as "x", broadcast = 1 }'), INPUTS, "must be a boolean"),
    (spec(inputs='{ { "x", "T", broadcast = true } }'), INPUTS, "'x' cannot have broadcast"),
    (
        spec(outputs='{ { "y", "T", shape = same_as "x", broadcast = true } }'),
        OUTPUTS,
        "'y' cannot have broadcast",
    ),
    (
        beside(
            '{ "b", "T", shape = same_as "x", broadcast = true }',
            outputs='{ { "y", "T", shape = same_as "b" } }',
        ),
        OUTPUTS,
        "cannot go through 'b'",
    ),
    (
        beside(
            '{ "b", "T", shape = same_as "x", broadcast = true }',
            attrs=attrs(FORMAT),
            layout='{ attr = "format", inputs = { "x" }, outputs = { "y" } }',
        ),
        EXTRA,
        "'b' could not be transposed",
    ),
    (beside('{ "b", "T", rank = 0 }', replaces='{ "A", "B" }'), EXTRA, "broadcast or of rank 0"),
    (
        beside('{ "b", "T", shape = channels_of "x" }', outputs=TOTAL, kernel=SUM),
        INPUTS,
        "'b' has a value per channel, but an output of rank 0",
    ),
    (spec(outputs=into("i8")), OUTPUTS, 'in an integer output without a cast|cast("i8", ...)'),
    (
        spec(outputs=into("i8"), kernel=mapping('return cast("i32", v.x)')),
        OUTPUTS,
        "without a cast",
    ),
    (
        spec(outputs=into("i8"), kernel=mapping('return cast("i8", v.x) + 1')),
        OUTPUTS,
        "without a cast",
    ),
    (spec(outputs=into("i32"), kernel=mapping("return 16777217")), OUTPUTS, "both types hold"),
    (
        spec(
            outputs=into("i64"),
            attrs=attrs(types='{ "f64" }'),
            kernel=mapping("return (1 << 53) + 1"),
        ),
        OUTPUTS,
        "in f64",
    ),
    (
        beside('{ "b", "bool", shape = same_as "x" }', attrs=attrs(types='{ "c64" }')),
        INPUTS,
        "a complex type mixes with no other",
    ),
    (spec(attrs=attrs(types='{ "f8e5m2" }')), OUTPUTS, "an fp8 output|cast(v.T, ...)"),
    (
        spec(kernel=mapping('return cast("int8", v.x)')),
        KERNEL,
        "cannot make the type 'int8'|f8e4m3",
    ),
    (spec(kernel=mapping('return cast(v.x, "i8")')), KERNEL, "argument 1 of 'cast' must be a type"),
    (
        spec(attrs=attrs(types='{ "i32" }'), kernel=mapping('return cast("f16", v.x)')),
        KERNEL,
        "computes in i32 cannot hold a cast to f16",
    ),
    (
        spec(attrs=attrs(types='{ "i32" }'), kernel=mapping("return log(v.x)")),
        KERNEL,
        "'log' does not exist for the integer type i32",
    ),
]


@pytest.mark.parametrize(("text", "line", "words"), MISTAKES, ids=[case[2] for case in MISTAKES])
def test_mistake_is_reported_once(project: Project, text, line, words):
    project.write("specs/demo.lua", text)
    messages = project.refuse()
    assert messages.startswith(f"specs/demo.lua:{line}: error: "), messages
    assert messages.count(": error: ") == 1, messages
    for word in words.split("|"):
        assert word in messages
