"""The `opforge` command, with NumPy as the reference for files and results."""

import os
import resource
import subprocess

import numpy as np
import pytest
from flavours import ROOT

COMMAND = ROOT / "build/bin/opforge"
TYPES = "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 c8 c16".split()
SUM = ("--attr", "merge_op=Add", "--attr", "final_op=Id")


@pytest.fixture(autouse=True)
def in_a_folder_with_an_awkward_name(tmp_path, monkeypatch):
    (tmp_path / "my dätä").mkdir()
    monkeypatch.chdir(tmp_path / "my dätä")


def opforge(*arguments, status=0, **options):
    done = subprocess.run([COMMAND, *arguments], capture_output=True, check=False, **options)
    assert done.returncode == status, done.stderr
    return (done.stderr if status else done.stdout).decode(errors="replace")


def save(name, array, version=None):
    with open(name, "wb") as file:
        np.lib.format.write_array(file, array, version=version)
    return name


def refusal(*arguments, **options):
    before = sorted(os.listdir())
    message = opforge("run", *arguments, "-o", "out.npy", status=1, **options)
    assert sorted(os.listdir()) == before
    return message


def test_help_version_ops_and_devices():
    assert "opforge run OP" in opforge("--help")
    assert opforge("--version").startswith("opforge 0.")
    ops = opforge("ops")
    assert "BiasAdd (value: T, bias: T) -> (output: T)" in ops
    assert "(x: T, length: i32 per row that broadcasts)" in ops and "rate: f32 of rank 0" in ops
    assert "layout: by data_format, NHWC on a GPU" in ops
    assert "effects: writes CollectiveReduceOrdering" in ops
    assert opforge("devices", env={"OPF_ISA": "scalar"}).startswith("cpu     scalar")


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "frobnicate",
        "ops extra",
        "run",
        "run Relu x.npy",
        "run Relu x.npy -o",
        "run Relu --nope -o y",
        "run Relu x -o y --threads 0",
        "run Relu x -o y --attr novalue",
        "run Relu x -o y --dtype f32",
        "run Relu x -o y --device cdua",
        "run Relu x -o y --transport pigeon",
    ],
)
def test_wrong_usage(arguments):
    assert "--help" in opforge(*arguments.split(), status=2)


@pytest.mark.parametrize("code", TYPES)
def test_every_way_that_numpy_saves_a_type(code):
    value = (np.arange(24).reshape(2, 3, 4) * (1 + 2j if code[0] == "c" else 1)).astype(code)
    bias = np.array([50, 60, 70], code)
    for order, layout, version in [
        ("<", "C", (1, 0)),
        (">", "F", (2, 0)),
        (">", "C", (3, 0)),
        ("<", "F", None),
    ]:
        save("value.npy", value.astype(order + code, order=layout), version)
        opforge(
            "run",
            "BiasAdd",
            "value.npy",
            save("bias.npy", bias),
            "--attr=data_format=NCHW",
            "-o",
            "out.npy",
        )
        np.testing.assert_array_equal(np.load("out.npy"), value + bias[:, None], strict=True)


@pytest.mark.parametrize("shape", [(), (0,), (5,), (3, 0, 2), (1,) * 32, (70, 3, 301)])
def test_shapes_survive_the_round_trip(shape):
    x = np.random.default_rng(1).standard_normal(shape, dtype="f4")
    opforge("run", "Relu", save("x.npy", np.array(x, order="F")), "--threads", "3", "-o", "y.npy")
    np.testing.assert_array_equal(np.load("y.npy"), np.maximum(x, 0), strict=True)


@pytest.mark.parametrize("code", ["<u2", ">u2", "V2"])
def test_bf16_travels_as_two_bytes(code):
    one_and_three = np.array([0x3F80, 0x4040], "u2")
    save("x.npy", one_and_three.view(code) if code == "V2" else one_and_three.astype(code))
    opforge("run", "AddV2", "x.npy", "x.npy", "--dtype", "bf16", "-o", "y.npy")
    assert np.load("y.npy").tolist() == [0x4000, 0x40C0]


def test_fp8_travels_as_bytes():
    save("x.npy", np.array([[0x4460, 0xC000, 0x3F80]], "u2"))  # 896, -2 and 1 in bf16
    arguments = "x.npy --dtype bf16 --dtype f8e4m3 --attr Q=f8e4m3 -o q.npy -o scale.npy"
    opforge("run", "QuantizeRows", *arguments.split())
    np.testing.assert_array_equal(np.load("q.npy"), np.uint8([[0x7E, 0xB8, 0x30]]), strict=True)
    assert np.load("scale.npy").tolist() == [2]

    save("raw.npy", np.load("q.npy").view("V1"))
    opforge("run", "Cast", "raw.npy", "--dtype=f8e4m3", "--attr=DstT=bf16", "-o", "y.npy")
    assert np.load("y.npy").tolist() == [[0x43E0, 0xBF80, 0x3F00]]
    both = "Cast q.npy --dtype f8e4m3 --dtype f8e5m2 --attr DstT=f8e5m2".split()
    assert "q.npy: by --dtype it could hold f8e4m3 or f8e5m2" in refusal(*both)
    opforge("run", *both, "--attr", "T=f8e4m3", "-o", "y.npy")
    assert np.load("y.npy").tolist() == [[0x5F, 0xBC, 0x38]]
    assert "T is u8" in refusal("Cast", "q.npy", "--attr", "DstT=f32")


def test_several_results_are_written_in_order_or_not_at_all():
    x, one = save("x.npy", np.float32([3, -4])), save("one.npy", np.array(1, "f4"))
    zeros = save("zeros.npy", np.zeros(2, "f4"))
    step = ["AdamW", x, x, zeros, zeros, one, one, one, "--attr=decay=0", "-o", "w.npy"]
    assert "(new_weight, new_m, new_s), but was given 2" in refusal(*step)
    assert "no/m.npy: cannot write" in refusal(*step, "-o", "no/m.npy")
    opforge("run", *step, "-o", "m.npy", "-o", "s.npy")
    for name, wanted in {"w": [2, -3], "m": [0.3, -0.4], "s": [0.009, 0.016]}.items():
        np.testing.assert_allclose(np.load(f"{name}.npy"), wanted, rtol=1e-4)
    opforge("run", "SumSquares", x, "-o", "total.npy")
    np.testing.assert_array_equal(np.load("total.npy"), np.array(25, "f4"), strict=True)


def test_pipes_work_as_files():
    data = open(save("x.npy", np.array([-1, 2], "i4")), "rb").read()
    done = subprocess.run(
        [COMMAND, "run", "Relu", "/dev/stdin", "-o", "/dev/stdout"],
        input=data,
        capture_output=True,
        check=True,
    )
    assert done.stdout == open(save("y.npy", np.array([0, 2], "i4")), "rb").read()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "truncated"),
        (lambda data: data[:40], "the header needs"),
        (lambda data: data[:-1], "the data needs 24 bytes, but has 23"),
        (lambda data: data + b"\0", "more follows"),
        (lambda data: b"1,2,3\n4,5,6\n", "not a .npy file"),
        (lambda data: b"PK\3\4" + data, ".npz archive"),
        (lambda data: data[:6] + b"\4" + data[7:], "format is 4.0"),
        (lambda data: data[:6] + b"\2\0\xff\xff\xff\xff", "the limit is"),
        (lambda data: data.replace(b"(2, 3)", b"(2,-3)"), "header is damaged"),
        (lambda data: data.replace(b"'shape'", b"'shope'"), "header is damaged"),
        (lambda data: data.replace(b"'shape': (2, 3), ", b" " * 17), "must give descr"),
        (
            lambda data: data.replace(b"(2, 3), }" + b" " * 12, b"(2, 9999999999999), }"),
            "truncated",
        ),
        (lambda data: data.replace(b"3), }" + b" " * 18, b"4611686018427387904), }"), "too large"),
        (lambda data: data.replace(b"<f4", b"<U1"), "its type is '<U1'"),
    ],
)
def test_a_damaged_file_is_refused_by_name(damage, message):
    data = open(save("bad.npy", np.zeros((2, 3), "f4")), "rb").read()
    with open("bad.npy", "wb") as file:
        file.write(damage(data))
    said = refusal("Relu", "bad.npy")
    assert "bad.npy: " in said and message in said


def test_other_refusals():
    save("x.npy", np.zeros((2, 3), "f4"))
    assert "structured array" in refusal("Relu", save("s.npy", np.zeros(2, [("a", "f4")])))
    assert "missing.npy: cannot open" in refusal("Relu", "missing.npy")
    assert "Is a directory" in refusal("Relu", ".")
    assert "the ops are AddV2" in refusal("relu", "x.npy")
    assert "(value, bias), but was given 1" in refusal("BiasAdd", "x.npy")
    assert "unknown attribute 'format'" in refusal("BiasAddGrad", "x.npy", "--attr", "format=NCHW")
    assert "OPF_ISA is 'mmx'" in refusal("Relu", "x.npy", env={"OPF_ISA": "mmx"})
    assert "CUDA" in refusal(
        "Relu", "x.npy", "--device", "cuda:0", env={"CUDA_VISIBLE_DEVICES": ""}
    )


def test_a_failed_write_leaves_the_old_result():
    save("out.npy", np.arange(3))
    save("x.npy", np.zeros(9999))
    said = refusal(
        "Relu", "x.npy", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))
    )
    assert "out.npy: cannot write" in said and np.load("out.npy").tolist() == [0, 1, 2]


@pytest.mark.parametrize("name", ["a" * 244, "a" * 255, "ä" * 127])
def test_any_legal_name_can_be_written(name):
    save("x.npy", np.array([-1, 2], "f4"))
    for _ in "new", "replaced":
        opforge("run", "Relu", "x.npy", "-o", name)
        assert np.load(name).tolist() == [0, 2] and set(os.listdir()) == {"x.npy", name}


def test_a_name_that_is_too_long_is_refused_before_any_result_is_written():
    with open("g.opg", "w") as file:
        file.write("opforge 1\nfunc f() { return [1], [2] }")
    assert "too long" in opforge("call", "g.opg", "f", "-o", "a.npy", "-o", "b" * 256, status=1)
    assert os.listdir() == ["g.opg"]


def test_a_collective_writes_once_or_for_each_rank():
    parts = [save(f"{rank}.npy", np.array([rank, 10], "i8")) for rank in range(12)]
    opforge(
        "run",
        "CollectiveReduce",
        *parts,
        *SUM,
        "--attr",
        "group_key=5",
        "--attr",
        "subdiv_offsets=[0]",
        "-o",
        "sum.npy",
    )
    opforge("run", "CollectiveReduce", *parts, *SUM, "--attr", "group_size=12", "-o", "r{rank}.npy")
    for name in ["sum.npy", "r0.npy", "r11.npy"]:
        assert np.load(name).tolist() == [66, 120]


def test_a_collective_reports_the_cause_of_its_failure():
    good, long = save("a.npy", np.zeros(2, "f4")), save("b.npy", np.zeros(3, "f4"))
    assert "differ in shape" in refusal("CollectiveReduce", good, long, *SUM)
    assert "T is i8" in refusal("CollectiveReduce", good, save("c.npy", np.zeros(2, "i1")), *SUM)
    assert "the group has 2 ranks" in refusal(
        "CollectiveReduce", good, good, *SUM, "--attr", "group_size=3"
    )
    assert "merge_op must be set" in refusal("CollectiveReduce", good, good)


def test_bench_has_rows_for_each_type_and_layout_of_any_op():
    def rows(*arguments):
        lines = [line.split("\t") for line in opforge("bench", *arguments).splitlines()]
        assert lines[0] == "op dtype layout shape threads impl ns".split()
        assert all(float(line[6]) > 0 for line in lines[1:])
        assert [line[5] for line in lines[1:3]] == ["opforge", "limit"]
        return [" ".join(line[1:5]) for line in lines[1::2]]

    assert rows("Gelu", "--shape", "5x7") == [f"{t} - 5x7 1" for t in ["f16", "bf16", "f32", "f64"]]
    assert rows("BiasAddGrad", "--shape=4x3x2", "--dtype=i8") == [
        "i8 NHWC 4x3x2 1",
        "i8 NCHW 4x3x2 1",
    ]
    assert rows("CollectiveReduce", "--shape=9", "--dtype=f32", "--ranks=3", *SUM) == [
        "f32 threads 9 3"
    ]
    for op in "AdamW", "Dot", "MaskedSoftmax", "QuantizeRows", "SumSquares":
        assert rows(op, "--shape=3x9", "--dtype=f32") == ["f32 - 3x9 1"]
    assert rows("CrossEntropy", "--shape=9", "--attr=T=f16", "--attr=L=i64") == ["f16 - 9 1"]
    files = save("x.npy", np.zeros((2, 3), "f4")), save("perm.npy", np.array([1, 0]))
    assert rows("Transpose", *files) == ["f32 - 2x3 1"]
    assert "give them as .npy files" in opforge("bench", "Transpose", status=1)
    assert "merge_op must be set" in opforge("bench", "CollectiveReduce", status=1)
    assert "like 32x56x56x64" in opforge("bench", "Relu", "--shape", "3x", status=2)
