"""What templates are shown of a valid spec."""

import pytest
from gen_project import ROOT, Project, attrs, mapping, spec


def test_the_repository_specs(project: Project) -> None:
    folders = ("specs", "specs/nn", "tests/specs", "docs/examples")
    project.generate(*(f"--specs={ROOT / folder}" for folder in folders))

    bias_add = project.exported("bias_add")
    assert bias_add["source"] == "specs/bias_add.lua"
    assert [attr["name"] for attr in bias_add["selectors"]] == ["T"]
    assert [operand["role"] for operand in bias_add["inputs"]] == ["element", "channel"]
    assert bias_add["layout"]["inputs"] == ["value"]
    assert not bias_add["layout_agnostic"]
    assert project.exported("relu")["layout_agnostic"]
    assert bias_add["variants"][0] == {
        "values": {"T": "f16"},
        "dtypes": {"value": "f16", "bias": "f16", "output": "f16"},
        "compute": "f32",
        "phases": ["map"],
        "map": ["add(value,bias)"],
    }

    collective = project.exported("collective_reduce")
    assert len(collective["variants"]) == 6 * 4 * 2
    second = collective["variants"][1]
    assert second["values"] == {"T": "f16", "merge_op": "Min", "final_op": "Div"}
    assert (second["merge"], second["finish"]) == (["min(p0,p1)"], ["div(p0,group_size)"])
    assert collective["group"]["timeout"]["name"] == "timeout_seconds"
    assert collective["effects"] == [
        {"access": "writes", "resource": "CollectiveReduceOrdering", "per_device": False}
    ]

    gradient = project.exported("accumulate_bias_grad")["variants"][1]
    assert gradient["compute"] == "f64"
    assert [gradient[key] for key in ("init", "term", "finish")] == [
        "0",
        ["grad"],
        ["add(running,p0)"],
    ]


def test_c_names(project: Project) -> None:
    names = {"AddV2": "add_v2", "RMSNorm": "rms_norm", "Relu6": "relu6", "TopK": "top_k"}
    project.write("specs/demo.lua", "".join(map(spec, names)))
    project.generate()
    assert {project.exported(c_name)["name"]: c_name for c_name in names.values()} == names


@pytest.mark.parametrize(
    ("dtype", "body", "traced"),
    [
        ("f32", "v.x + max(1, 2) * abs(-3)", "add(x,6)"),
        ("f32", "v.x * min(0.0, -0.0)", "mul(x,-0.0)"),
        ("f32", "v.x * max(-0.0, 0.0)", "mul(x,0.0)"),
        ("f32", "v.x + max(1, 0/0)", "add(x,nan)"),
        ("f32", "where(lt(1, 2), -v.x, 5)", "neg(x)"),
        ("f32", "fma(v.x, sqrt(4), 1)", "fma(x,2.0,1)"),
        ("f32", "{ y = where(eq(v.x, 0), 1, v.x) }", "where(eq(x,0),1,x)"),
        ("i8", "max(v.x * 2.0, -128)", "max(mul(x,2),-128)"),
        ("u8", "min(abs(v.x), math.huge)", "min(abs(x),inf)"),
        ("i64", "v.x + max(0, math.maxinteger)", "add(x,9223372036854775807)"),
        ("c64", "-v.x * 0.5", "mul(neg(x),0.5)"),
    ],
)
def test_tracing(project: Project, dtype: str, body: str, traced: str) -> None:
    op = project.model(
        spec(attrs=attrs(types=f'{{ "{dtype}" }}'), kernel=mapping(f"return {body}"))
    )
    assert op["variants"][0]["map"] == [traced]


@pytest.mark.parametrize(
    ("first", "second", "compute"),
    [("bf16", "i64", "f32"), ("f16", "f64", "f64"), ("i16", "u8", "i16"), ("u8", "u32", "u32")],
)
def test_compute_type(project: Project, first: str, second: str, compute: str) -> None:
    text = spec(
        attrs=attrs(types=f'{{ "{first}" }}'),
        inputs=f'{{ {{ "x", "T" }}, {{ "b", "{second}", shape = same_as "x" }} }}',
        kernel=mapping("return v.x + v.b"),
    )
    assert project.model(text)["variants"][0]["compute"] == compute


def test_bool_operands_are_conditions(project: Project) -> None:
    kernel = mapping("return eq(where(v.x, 1, 0), 0)")
    variant = project.model(spec(attrs=attrs(types='{ "bool" }'), kernel=kernel))["variants"][0]
    assert (variant["compute"], variant["map"]) == ("u8", ["eq(where(x,1,0),0)"])


def test_nodes_are_shared_and_dead_ones_dropped(project: Project) -> None:
    body = "local dead = v.x / 3 return (v.x + 1) * (v.x + 1)"
    project.write("specs/demo.lua", spec(kernel=mapping(body)))
    text = project.render(
        "% for _, n in ipairs(ops[1].variants[1].map.nodes) do\n$(n.op)$(n.uses)\n% end"
    )
    assert text.split() == ["input1", "const1", "add2", "mul1"]


def test_enum_read_only_in_a_late_variant_is_a_selector(project: Project) -> None:
    enums = [f'{{ "{name}", enum = {{ "A", "B" }} }}' for name in ("inner", "unread", "outer")]
    body = 'local c = gt(v.x, 0) return v.outer == "B" and v.inner == "B" and where(c, 1, 2) or v.x'
    op = project.model(spec(attrs=attrs(*enums), kernel=mapping(body)))
    assert [attr["name"] for attr in op["selectors"]] == ["T", "inner", "outer"]
    assert [v["map"][0] for v in op["variants"]] == ["x", "x", "x", "where(gt(x,0),1,2)"] * 2


def test_shape_chains_and_raised_rank(project: Project) -> None:
    op = project.model(
        spec(
            attrs=attrs('{ "format", enum = { "NCHW" } }'),
            inputs='{ { "c", "T", shape = same_as "b" }, { "b", "T", shape = channels_of "x" },'
            ' { "x", "T" } }',
            layout='{ attr = "format" }',
            kernel=mapping("return v.b + v.c"),
        )
    )
    assert [operand["role"] for operand in op["inputs"]] == ["channel", "channel", "element"]
    assert (op["primary"]["name"], op["primary"]["min_rank"]) == ("x", 2)


def test_reduce_with_term_and_an_intrinsic_as_merge(project: Project) -> None:
    text = spec(
        attrs=attrs(types='{ "i32" }'),
        outputs='{ { "y", "T", shape = channels_of "x" } }',
        kernel="reduce { init = -math.huge, term = function(v) return abs(v.x) end, merge = max }",
    )
    variant = project.model(text)["variants"][0]
    assert (variant["init"], variant["term"], variant["merge"]) == (
        "-inf",
        ["abs(x)"],
        ["max(p0,p1)"],
    )


def test_attribute_values_have_their_kind(project: Project) -> None:
    op = project.model(
        spec(
            attrs=attrs(
                '{ "i", scalar = "int", default = 2.0, min = -1 }',
                '{ "row", scalar = "float", default = 1 }',
                '{ "context", list = "int", default = { 3, 4 } }',
            ),
            devices='{ "cpu" }',
        )
    )
    assert [repr(attr.get("default")) for attr in op["attrs"]] == ["None", "2", "1.0", "[3, 4]"]
    assert op["attrs"][1]["min"] == -1
    assert op["devices"] == {"cpu": True, "cuda": False}


def test_only_narrows_ops_and_types(project: Project) -> None:
    text = spec(attrs=attrs(types='types.float, default = "f16"')) + spec("Other")
    op = project.model(text, "--only", "Demo:f64", "--only", "Demo:bf16,f64")
    assert op["attrs"][0]["values"] == ["bf16", "f64"]
    assert "default" not in op["attrs"][0]
    assert [variant["values"]["T"] for variant in op["variants"]] == ["bf16", "f64"]
    assert set(project.contents()) == {"manifest.txt", "ops/demo.txt"}


@pytest.mark.parametrize(
    ("only", "words"),
    [("Dmeo", "did you mean 'Demo'"), ("Demo:i8", "choices: f32, f64"), ("Demo:", "no type ''")],
)
def test_only_refuses_what_matches_nothing(project: Project, only: str, words: str) -> None:
    assert words in project.refuse("--only", only)
