"""One case per diagnostic about a spec: the text, the line to blame, and words of the message."""

import pytest
from gen_project import Project, attrs, mapping, spec

OP, SUMMARY, ATTRS, INPUTS, OUTPUTS, EFFECTS, KERNEL, EXTRA = range(1, 9)
FORMAT = '{ "format", enum = { "NHWC", "NCHW" } }'
CLIP = '{ "clip", enum = { "None", "Six" } }'
SIZE = '{ "group_size", scalar = "int" }'
PER_CHANNEL = '{ { "y", "T", shape = channels_of "x" } }'
ADD = "merge = function(a, b) return a + b end"
TWO_OUTPUTS = '{ { "y", "T", shape = same_as "x" }, { "z", "T", shape = same_as "x" } }'


def attr(*entries: str) -> str:
    return spec(attrs=attrs(*entries))


def second_input(entry: str, first: str = '{ "x", "T" }', **keys: str) -> str:
    keys.setdefault("kernel", mapping("return v.x + v.b"))
    return spec("Demo", inputs=f"{{ {first}, {entry} }}", **keys)


def kernel(body: str, *more: str, types: str = '{ "f32", "f64" }') -> str:
    return spec(attrs=attrs(*more, types=types), kernel=mapping(body))


def layout(text: str) -> str:
    return spec(attrs=attrs(FORMAT), layout=text)


def reduce(fields: str, *more: str) -> str:
    return spec(attrs=attrs(*more), outputs=PER_CHANNEL, kernel=f"reduce {{ {fields} }}")


def all_reduce(fields: str = ADD, **keys: str) -> str:
    keys.setdefault("attrs", attrs(SIZE))
    return spec("Demo", kernel=f"all_reduce {{ {fields} }}", **keys)


def enum(name: str, size: int) -> str:
    return f'{{ "{name}", enum = {{ {", ".join(repr(f"V{i}") for i in range(size))} }} }}'


def native(inputs: str = '{ { "x", "T" } }', shape: str = 'same_as "x"', **keys: str) -> str:
    keys.setdefault("kernel", 'native "demo"')
    return spec("Demo", inputs=inputs, outputs=f'{{ {{ "y", "T", shape = {shape} }} }}', **keys)


OP_CASES = [
    (spec(summary='\u00a0"Pasted."'), SUMMARY, "no-break space"),
    (spec(summary="\u201cPasted.\u201d"), SUMMARY, "curly quote"),
    (native(kernel='native "my-op"'), KERNEL, "must be a C identifier"),
    (native(kernel='native("demo", { inplace = true })'), KERNEL, "mean 'in_place'"),
    (native(kernel='native("demo", { group = {} })'), KERNEL, "native needs an int attribute"),
    (spec(inputs='{ { "x", "T", host = true } }'), INPUTS, "only an input of a native kernel"),
    (native('{ { "v", "T", variadic = true }, { "x", "T" } }'), INPUTS, "must be the last input"),
    (native('{ { "v", "T", optional = true }, { "x", "T" } }'), INPUTS, "must be optional too"),
    (native('{ { "v", "T" }, { "x", "T" } }'), OUTPUTS, "must lead to the primary input"),
    (native(shape='value_of "x"'), OUTPUTS, "unknown list attribute or i32 or i64 host input 'x'"),
    (native(shape='permuted "x"'), OUTPUTS, "permuted needs the key 'by'"),
    (native(shape='permuted "y"'), OUTPUTS, "permuted must name the primary input"),
    (native(shape='value_of "x"', kernel=mapping("return v.x")), OUTPUTS, "of a native kernel"),
    # pytorch/pytorch#66190: a misspelt key, type or device.
    (spec(layuot="{}"), EXTRA, "unknown key 'layuot'|mean 'layout'|choices: summary,"),
    (spec(attrs=attrs(types='{ "f33" }')), ATTRS, "unknown type 'f33'|choices: f16, bf16"),
    (spec(devices='{ "cdua" }'), EXTRA, "unknown device 'cdua'|mean 'cuda'|choices: cpu, cuda"),
    # pytorch/pytorch#127406: no name.
    (spec().replace('"Demo" ', ""), OP, "the op's name is missing"),
    (spec(""), OP, "the op's name is missing"),
    (spec("\\xff"), OP, "valid UTF-8"),
    (spec("bias_add"), OP, "CamelCase"),
    (spec("A" * 65), OP, "limit of 64"),
    (spec() + spec("DemoOnCuda"), 9, "opf_demo_on_cuda collides"),
    (native(kernel='native "opf_a"') + spec("ACpu"), KERNEL, "opf_a_cpu collides"),
    (spec(effects="\n" + "(" * 300 + "{}" + ")" * 300), EFFECTS + 1, "nested beyond Lua's limit"),
    (spec(effects="{" * 300 + "}" * 300), EFFECTS, "nested beyond Lua's limit"),
    (spec() + spec(), 9, "already declared at specs/demo.lua:1"),
    (spec("RMSNorm") + spec("RmsNorm"), 9, "opf_rms_norm collides|RMSNorm"),
    (spec() + spec("DemoAttrs"), 9, "opf_demo_attrs collides"),
    (spec() + spec("DemoKernelsAvx2"), 9, "opf_demo_kernels_avx2 collides"),
    ('op "Demo"', OP, "has no table"),
    ('op "Demo" "text"', OP, "followed by one table"),
    ("local unused = 1", 1, "neither declares an op nor returns"),
    (spec(summary="= 1"), SUMMARY, "unexpected symbol"),
    (spec(summary=None), OP, "needs the key 'summary'"),
    (spec(summary="3"), SUMMARY, "summary must be a string, not a number"),
    (spec(summary='" "'), SUMMARY, "summary is empty"),
    (spec(summary='"a\\0b"'), SUMMARY, "UTF-8 without NUL"),
    (spec(description='"\\xc0\\x80"'), EXTRA, "UTF-8 without NUL"),
    (spec(effects=None), OP, "write effects = {}"),
    (spec(effects='writes "R"'), EFFECTS, "put braces"),
    (spec(effects='{ "R" }'), EFFECTS, "an effect must be reads"),
    (spec(effects='{ writes "a b" }'), EFFECTS, "resource name 'a b'"),
    (spec(effects='{ reads "R", reads "R" }'), EFFECTS, "twice"),
    (spec(effects='{ writes("R", { per_devcie = true }) }'), EFFECTS, "mean 'per_device'"),
    (spec(effects='{ writes("R", { per_device = 1 }) }'), EFFECTS, "must be a boolean"),
    (spec(effects="{ writes(3) }"), EFFECTS, "wrong arguments to writes"),
    (spec(effects='{ write "R" }'), EFFECTS, "Demo: unknown name 'write'|mean 'writes'"),
    (spec(devices="{}"), EXTRA, "devices is empty"),
    (spec(replaces='{ "Relu" }'), EXTRA, "replaces lists 1 ops, but a chain has 2 to 8"),
    (spec(replaces='{ "Relu", "a b" }'), EXTRA, "'a b' is no op's name"),
    (spec(replaces='{ "Demo", "Relu" }'), EXTRA, "cannot replace itself"),
    (spec(replaces='{ "A", "B" }', effects='{ reads "R" }'), EXTRA, "one output and no effects"),
    (
        spec(replaces='{ "A", "Relu" }') + spec("A", effects='{ reads "R" }'),
        EXTRA,
        "Demo: A cannot be part of a chain",
    ),
    (spec(devices='{ "cpu", "cpu" }'), EXTRA, "lists 'cpu' twice"),
    (spec(devices="{ cpu = true }"), EXTRA, "must be a list, but has the key 'cpu'"),
    (spec(devices='{ nil, "cpu" }'), EXTRA, "has a gap"),
]

ATTR_CASES = [
    (spec(attrs=attrs(types="types.flaot")), ATTRS, "unknown type set|mean 'float'"),
    (spec(attrs=attrs(types="{}")), ATTRS, "lists no types"),
    (spec(attrs=attrs(types='"f32"')), ATTRS, "must be a table"),
    (attr('{ "U", type = types.float }'), ATTRS, "no operand has the type 'U'"),
    (attr('{ "f32", type = types.float }'), ATTRS, "which is a type"),
    (attr('{ "a" }'), ATTRS, "exactly one of the keys"),
    (attr('{ "a", scalar = "int", list = "int" }'), ATTRS, "exactly one of the keys"),
    (attr('{ scalar = "int" }'), ATTRS, "must start with its name"),
    (attr('{ "a", 3, scalar = "int" }'), ATTRS, "a value that needs a key"),
    (attr('{ "a", scalar = "flaot" }'), ATTRS, "unknown scalar type|int, float, string"),
    (attr('{ "a", list = "float" }'), ATTRS, "unknown list type"),
    (attr('{ "a", enum = {} }'), ATTRS, "must have 1 to 255"),
    (attr(enum("a", 256)), ATTRS, "has 256 values"),
    (attr('{ "a", enum = { "A", "A" } }'), ATTRS, "lists 'A' twice"),
    (attr('{ "a", enum = { "A-B" } }'), ATTRS, "enum value 'A-B'"),
    (attr('{ "a", enum = { "Ab", "AB" } }'), ATTRS, "OPF_DEMO_A_AB collides"),
    (attr('{ "attrs", enum = { "A" } }'), ATTRS, "opf_demo_attrs collides"),
    (attr('{ "a", enum = { "One" }, default = "one" }'), ATTRS, "unknown default|mean 'One'"),
    (attr('{ "a", scalar = "int", default = 0.5 }'), ATTRS, "must be an integer, not 0.5"),
    (attr('{ "a", scalar = "float", default = 0/0 }'), ATTRS, "cannot be NaN"),
    (attr('{ "a", scalar = "int", min = 2, max = 1 }'), ATTRS, "is above its max"),
    (attr('{ "a", scalar = "int", min = 2, default = 1 }'), ATTRS, "is above its default"),
    (attr('{ "a", scalar = "float", max = 2, default = 3 }'), ATTRS, "is above its max"),
    (attr('{ "a", scalar = "string", min = 1 }'), ATTRS, "only int and float"),
    (attr('{ "a", list = "int", default = { "b" } }'), ATTRS, "each item"),
    (attr(*(enum(f"a{i}", 1) for i in range(16))), ATTRS, "17 attributes"),
    (attr('{ "x", scalar = "int" }'), INPUTS, "'x' is used twice"),
    *(
        (attr(f'{{ "{name}", scalar = "int" }}'), ATTRS, f"'{name}' cannot name|{why}")
        for why, names in {
            "keyword": ["int", "class", "typeof", "xor"],
            "C library": ["NULL", "errno", "I", "linux", "int32_t", "INT64_MAX", "SIZE_MAX"],
            "start with a letter": ["_a", "1a", "a b", "größe"],
            "underscore": ["a__b", "a_"],
            "prefixes": ["opf_a", "OPF_A"],
            "member": ["struct_size"],
            "limit of 64": ["a" * 65],
        }.items()
        for name in names
    ),
]

OPERAND_CASES = [
    (spec(inputs="{}"), INPUTS, "must be 1 to 8"),
    (spec(outputs="{" + "{}," * 9 + "}"), OUTPUTS, "9 outputs"),
    (spec(inputs='{ { "x" } }'), INPUTS, "needs a type"),
    (spec(inputs='{ { "x", "t" } }'), INPUTS, "unknown type or type attribute|mean 'T'"),
    (spec(inputs='{ { "x", "T", rank = 33 } }'), INPUTS, "must be 0 to 32"),
    (spec(inputs='{ { "x", "T", rank = 2, min_rank = 1 } }'), INPUTS, "both rank and min_rank"),
    (spec(inputs='{ { "x", "T", shape = same_as "y" } }'), INPUTS, "must have no shape rule"),
    (spec(outputs='{ { "y", "T" } }'), OUTPUTS, 'shape = same_as "x", channels_of "x" or rows_of'),
    (native("{}", "nil"), OUTPUTS, "'y' needs shape = value_of"),
    (spec(outputs='{ { "y", "T", shap = same_as "x" } }'), OUTPUTS, "mean 'shape'"),
    (spec(outputs='{ { "y", "T", shape = same_as "xx" } }'), OUTPUTS, "not an input|mean 'x'"),
    (spec(outputs=PER_CHANNEL), OUTPUTS, "of map must have shape = same_as"),
    (second_input('{ "b", "T" }'), INPUTS, "only one input may have no shape rule"),
    (second_input('{ "b", "T", shape = same_as "b" }'), INPUTS, "cycle"),
    (second_input('{ "b", "T", rank = 2, shape = channels_of "x" }'), INPUTS, "its rank is 1"),
    (
        second_input('{"b", "T", shape = channels_of "x"}, {"c", "T", shape = channels_of "b"}'),
        INPUTS,
        "use same_as",
    ),
    (
        second_input('{ "b", "T", rank = 2, shape = same_as "x" }', '{ "x", "T", rank = 3 }'),
        INPUTS,
        "which has rank 3",
    ),
    (
        second_input('{ "b", "T", shape = channels_of "x" }', '{ "x", "T", rank = 0 }'),
        INPUTS,
        "need at least 1",
    ),
    (layout("{}"), EXTRA, "layout needs the key 'attr'"),
    (layout('{ attr = "T" }'), EXTRA, "unknown enum attribute|choices: format"),
    (layout('{ attr = "format", on_gpu = "NWHC" }'), EXTRA, "mean 'NHWC'"),
    (layout('{ attr = "format", inputs = { "y" } }'), EXTRA, "unknown input 'y'"),
    (layout('{ attr = "format", inputs = { "x" } }'), EXTRA, "must also list 'y'"),
    (spec(attrs=attrs(enum("a", 1)), layout='{ attr = "a" }'), ATTRS, "which is no layout"),
    (
        second_input(
            '{ "b", "T", shape = channels_of "x" }',
            attrs=attrs(FORMAT),
            layout='{ attr = "format", inputs = { "b" } }',
        ),
        EXTRA,
        "so it has no layout",
    ),
    (second_input('{ "b", "c64", shape = same_as "x" }'), INPUTS, "mixes with no other"),
    (spec(outputs='{ { "y", "i32", shape = same_as "x" } }'), OUTPUTS, "integer output"),
    (
        second_input('{ "b", "u32", shape = same_as "x" }', attrs=attrs(types='{ "i32" }')),
        INPUTS,
        "signed and unsigned",
    ),
    (
        second_input('{ "b", "T", shape = same_as "x" }', kernel=mapping("return v.x")),
        INPUTS,
        "never reads the input 'b'",
    ),
]

MAP_CASES = [
    (spec(kernel="function(v) return v.x end"), "must be a pattern|map, rows, reduce, all_reduce"),
    (spec(kernel="map {}"), "wrong arguments to map"),
    (kernel("return v.xx"), "uses 'xx', which is not an input or attribute|mean 'x'"),
    (kernel("return v.y"), "uses 'y'"),
    (kernel("v.y = 1"), "cannot assign"),
    (kernel("local y = v.x"), "returns nothing"),
    (kernel("return v.x, v.x"), "returns 2 values"),
    (kernel("return nil"), "must be a number, not nil"),
    (kernel("return { yy = v.x }"), "returns 'yy', which is not an output|mean 'y'"),
    (spec(outputs=TWO_OUTPUTS), "must return a table by name"),
    (spec(outputs=TWO_OUTPUTS, kernel=mapping("return { y = 1 }")), "nothing for the output 'z'"),
    (kernel("return maxx(v.x, 0)"), "unknown name 'maxx'|mean 'max'"),
    (kernel("return cosh(v.x)"), "unknown name 'cosh'|choices: abs, |exp, expm1, "),
    (kernel("return max(v.x)"), "takes 2 arguments, not 1"),
    (kernel('return v.x + "a"'), "must be a number, not a string"),
    (kernel("return math.abs(v.x)"), "got kernel value|need plain numbers"),
    (kernel("return v.x < 0 and 1 or 2"), "cannot branch on data with '<'"),
    (kernel("return v.x >= 0 and 1 or 2"), "cannot branch on data with '<='"),
    (kernel("return v.x == v.x and 1 or 2"), "cannot branch on data with '=='"),
    *(
        (kernel(f"return v.x {op} 2"), f"no '{op}'")
        for op in ["^", "%", "//", "&", "~", "<<", ">>", ".."]
    ),
    (kernel("return v.x[1]"), "cannot be indexed"),
    (kernel("return #v.x"), "no length"),
    (kernel("return v.x(2)"), "cannot be called"),
    (kernel("if v.x == 0 then return 1 end return v.x"), "branches on data: when x is 0"),
    (kernel("if v.x == -41.5 then return 1 end return v.x"), "when x is -41.5"),
    (kernel("local x = v.x if x ~= x then return 0 end return x"), "when x is NaN"),
    (kernel("local c = gt(v.x, 0) return v.x"), "never reaches the result"),
    (kernel("if gt(v.x, 0) then return v.x end return 0"), "branches on data"),
    (kernel("return gt(v.x, 0)"), "must be a number, not a condition"),
    (kernel("return gt(v.x, 0) * 2"), "argument 1 of '*' must be a number"),
    (kernel("return where(v.x, 1, 2)"), "must be a condition"),
    (spec(outputs='{ { "y", "bool", shape = same_as "x" } }'), "'y' must be a condition"),
    ("local kept " + kernel("kept = kept or v.x return kept + 1"), "was kept"),
    (kernel("return sqrt(v.x)", types="types.real"), "'sqrt' does not exist for the integer"),
    (kernel("return v.x / 2", types="types.complex"), "'/' does not exist for the complex"),
    (kernel("return v.x * 0.5", types="types.real"), "0.5 is fractional"),
    (kernel("return v.x + 0/0", types="types.real"), "NaN does not exist"),
    (kernel("return v.x + 128", types='{ "i8" }'), "128 does not fit i8"),
    (kernel("return v.x + -1", types='{ "u64" }'), "-1 does not fit u64"),
    (kernel("return v.x + 2^63", types='{ "i64" }'), "does not fit"),
    *(
        (kernel(f"return v.x + {constant}", types=f'{{ "{dtype}" }}'), words)
        for dtype, constant, words in [
            *((f"u{n}", 2**n, f"{2**n} does not fit u{n}") for n in (8, 16, 32, 64)),
            *((f"u{n}", -1, f"-1 does not fit u{n}") for n in (8, 16, 32)),
            *((f"i{n}", 2 ** (n - 1), f"{2 ** (n - 1)} does not fit") for n in (16, 32, 64)),
            *((f"i{n}", ~(2 ** (n - 1)), f"{~(2 ** (n - 1))} does not") for n in (8, 16, 32, 64)),
            ("u64", 2**64 - 1, "rounds it: write 0xFFFFFFFFFFFFFFFF"),
            ("u64", 11400714819323198485, "rounds it: write 0x9E3779B97F4A7C15"),
            ("u64", "(1 << 63)", "write 0x8000000000000000"),
            ("u64", "0x10000000000000001", "0x10000000000000001 does not fit u64"),
            ("u64", "min(0xFFFFFFFFFFFFFFFF, 5)", "would take 0xFFFFFFFFFFFFFFFF as negative"),
            ("i8", "0xFFFFFFFFFFFFFFFF", "0xFFFFFFFFFFFFFFFF does not fit i8"),
            ("f64", "0xFFFFFFFFFFFFFFFF", "wraps the constant 0xFFFFFFFFFFFFFFFF to -1"),
        ]
    ),
    *(
        (f"local TOP = {top} " + kernel("return v.x + TOP", types=f'{{ "{dtype}" }}'), words)
        for dtype, top, words in [
            ("f64", "0xFFFFFFFFFFFFFFFF", "wraps the constant 0xFFFFFFFFFFFFFFFF to -1"),
            ("i32", "0xFFFFFFFFFFFFFFFF", "0xFFFFFFFFFFFFFFFF does not fit i32"),
            ("u64", "0x10000000000000001", "0x10000000000000001 does not fit u64"),
        ]
    ),
    (kernel("return v.a", '{ "a", scalar = "float" }', types="types.real"), "float scalar 'a'"),
    (kernel("return v.a", '{ "a", scalar = "int" }', types="types.complex"), "int scalar 'a'"),
    (kernel("return v.a", '{ "a", list = "int" }'), "cannot read 'a'"),
    (kernel('return v.clip == "Sxi" and 6 or v.x', CLIP), "compared with 'Sxi'|mean 'Six'"),
    (kernel('return "six" ~= v.clip and 6 or v.x', CLIP), "compared with 'six'"),
    (kernel('return v.T == "f33" and 6 or v.x'), "compared with 'f33'"),
    (kernel("while true do end"), "endless loop"),
    (kernel('op "Inner" {}'), "cannot declare an op"),
    (kernel("local y = v.x for _ = 1, 1024 do y = -y end return y"), "limit of 1024 nodes"),
    (kernel("local y = v.x for _ = 1, 9999 do y = -y end return y"), "limit of 1024 nodes"),
    (kernel("return #(v.a .. v.b)", enum("a", 32), enum("b", 17)), "1088 variants"),
    (
        kernel(
            'for i = 0, 7 do local _ = v["a" .. i] end return v.x',
            *(enum(f"a{i}", 1) for i in range(8)),
        ),
        "9 attributes select the kernel",
    ),
]

PATTERN_CASES = [
    (reduce(ADD), KERNEL, "reduce needs the key 'init'"),
    (reduce("init = 0"), KERNEL, "reduce needs the key 'merge'"),
    (reduce(f"init = 0, {ADD}, finsh = abs"), KERNEL, "mean 'finish'"),
    (reduce("init = 0, merge = 1"), KERNEL, "merge must be a function"),
    (reduce(f"init = 1, {ADD}"), KERNEL, "identity of merge"),
    (reduce("init = 0, merge = max"), KERNEL, "identity of merge|-math.huge for max"),
    (reduce("init = 0, merge = function(a, b) return a + b * b end"), KERNEL, "associative|term"),
    (reduce("init = 0, merge = function(a, b) return a end"), KERNEL, "commutative"),
    (reduce("init = 0, merge = function(a, b, v) return v.x end"), KERNEL, "merge cannot read 'x'"),
    (
        reduce("init = 0, merge = function(a, b, v) return v.group_size end", SIZE),
        KERNEL,
        "cannot read the scalar",
    ),
    (reduce(f"init = 0, {ADD}, finish = function(s, v) return v.x end"), KERNEL, "per channel"),
    (spec(kernel=f"reduce {{ init = 0, {ADD} }}"), OUTPUTS, "shape = channels_of"),
    (
        second_input(
            '{ "b", "T", shape = same_as "x" }',
            outputs=PER_CHANNEL,
            kernel=f"reduce {{ init = 0, {ADD} }}",
        ),
        INPUTS,
        "reduce needs term",
    ),
    (all_reduce(attrs=attrs()), KERNEL, "needs an int attribute 'group_size'"),
    (all_reduce(attrs=attrs(SIZE.replace("int", "float"))), ATTRS, 'must be scalar = "int"'),
    (all_reduce(attrs=attrs(SIZE, types="types.all")), INPUTS, "cannot be bool"),
    (all_reduce(f'{ADD}, group = {{ size = "n" }}'), KERNEL, "unknown int attribute 'n'"),
    (all_reduce(f'{ADD}, group = {{ szie = "n" }}'), KERNEL, "mean 'size'"),
    (all_reduce(f"{ADD}, finish = function(x, v) return v.x end"), KERNEL, "first argument"),
    (all_reduce(outputs=PER_CHANNEL), OUTPUTS, 'same_as "x" or rows_of "x"'),
    (all_reduce("merge = function(a, b) return row_sum(a) + b end"), KERNEL, "use it in finish"),
    (
        all_reduce(inputs='{ { "x", "T", rank = 0 } }', outputs=TWO_OUTPUTS),
        INPUTS,
        "works on rows, so 'x' cannot have rank 0",
    ),
    (
        all_reduce(attrs=attrs(SIZE, FORMAT), outputs=TWO_OUTPUTS, layout='{ attr = "format" }'),
        EXTRA,
        "works on rows, so the op takes no layout",
    ),
    (all_reduce(f'{ADD}, group = {{ order = "n" }}'), KERNEL, "unknown enum attribute 'n'"),
    (
        all_reduce(f'{ADD}, group = {{ order = "clip" }}', attrs=attrs(SIZE, CLIP)),
        ATTRS,
        'it must be enum = { "Ranks", "Pairs" }',
    ),
    (native(shape='gathered "x"'), OUTPUTS, "a native kernel with a group can be gathered"),
    (all_reduce(outputs='{ { "y", "T", shape = scattered "x" } }'), OUTPUTS, "can be scattered"),
    (
        native(shape='scattered "y"', attrs=attrs(SIZE), kernel='native("demo", { group = {} })'),
        OUTPUTS,
        "scattered must name the primary input",
    ),
    (
        all_reduce(inputs='{ { "b", "T", shape = same_as "x" }, { "x", "T" } }'),
        INPUTS,
        "must be the first input",
    ),
]

CASES = [
    *OP_CASES,
    *ATTR_CASES,
    *OPERAND_CASES,
    *((text, KERNEL, words) for text, words in MAP_CASES),
    *PATTERN_CASES,
]


@pytest.mark.parametrize(("text", "line", "words"), CASES, ids=[case[2] for case in CASES])
def test_mistake_is_reported_once(project: Project, text: str, line: int, words: str) -> None:
    project.write("specs/demo.lua", text)
    messages = project.refuse()
    assert messages.startswith(f"specs/demo.lua:{line}: error: "), messages
    assert messages.count(": error: ") == 1, messages
    for word in words.split("|"):
        assert word in messages


def test_message_quotes_the_line_with_a_caret(project: Project) -> None:
    text = second_input(
        '{ "bias", "T", shape = channels_of "x" }', kernel=mapping("--[[é]] return v.bais")
    )
    project.write("specs/demo.lua", text.replace("  kernel", "\tkernel"))
    assert project.refuse() == (
        "specs/demo.lua:7: error: Demo: "
        "the kernel uses 'bais', which is not an input or attribute\n"
        "    7 | \tkernel = map(function(v) --[[é]] return v.bais end),\n"
        "      | \t                                          ^~~~ did you mean 'bias'?\n"
        "      = valid choices: x, bias, T\n"
    )


def test_key_is_found_past_lookalikes(project: Project) -> None:
    body = "\nlocal a, devices = 1, { devices = '}' } -- devices = \nif a then return v.x end\n"
    text = spec(summary="[==[, devices = ]]\n]==]", kernel=mapping(body), devices='{\n"gpu" }')
    project.write("specs/demo.lua", text)
    assert project.refuse().startswith("specs/demo.lua:13: error: Demo: unknown device")


def test_value_built_elsewhere_is_blamed_on_its_use(project: Project) -> None:
    project.write("specs/demo.lua", 'local shared = { "gpu" }\n' + spec(devices="shared"))
    assert project.refuse().startswith("specs/demo.lua:9: error: Demo: unknown device")


def test_several_errors_in_one_run_leave_out_untouched(project: Project) -> None:
    project.generate()
    project.write("specs/a.lua", "op {}")
    project.write("specs/demo.lua", spec(summary=None, devices="{}", kernel=mapping("return v.q")))
    assert project.refuse().count(": error: ") == 4


def test_errors_stop_at_twenty(project: Project) -> None:
    project.write("specs/demo.lua", "".join(spec(f"Op{i}", summary=None) for i in range(30)))
    messages = project.refuse()
    assert messages.count(": error: ") == 20
    assert messages.endswith("stopping after 20 errors\n")


def test_a_u64_constant_counts_only_for_the_specs_that_require_it(project: Project) -> None:
    project.write("specs/lib/ones.lua", "return 0xFFFFFFFFFFFFFFFF")
    project.write("specs/lib/outer.lua", 'return (require "lib.ones")')
    adds = kernel("return v.x + K", types='{ "u64" }')
    project.write("specs/demo.lua", 'local K = require "lib.outer"\n' + adds)
    project.generate()
    project.write("specs/other.lua", "local K = -1\n" + adds.replace("Demo", "Other"))
    assert "Other: the constant -1 does not fit u64" in project.refuse()
