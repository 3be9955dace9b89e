"""`opforge opt` and `opforge call`: files, messages, limits, and the manual's samples."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from flavours import ROOT
from manual import sample

COMMANDS = sample("graphs.md", "opforge opt")
SAMPLES = [sample("graphs.md", "func main", "opg"), sample("graphs.md", "func mean", "opg")]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def opforge(words, text=None, status=0):
    if text is not None:
        Path("g.opg").write_bytes(text if isinstance(text, bytes) else text.encode())
    command = [ROOT / "build/bin/opforge", *words.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
    assert done.returncode == status, done.stderr
    assert not (status and done.stdout)
    return done.stderr if status else done.stdout


def body(statements, devices=""):
    """The statements start on line 3."""
    return f"opforge 1; devices {devices}\nfunc f(x: f32[2,3], b: f32[?]) {{\n{statements}\n}}\n"


def branches(first, second):
    return body(f"parallel_execute {{\nlaunch {{ {first} }}\nlaunch {{ {second} }}\n}}")


def calls(count, times):
    callers = (f"func f{i}() {{ {f'call f{i + 1}(); ' * times}}}\n" for i in range(count))
    return f"opforge 1\n{''.join(callers)}func f{count}() {{}}"


BAD_DEVICES = "GPU:0 /gpu:0/ /task:0/task:1 /gpu:0/cpu:0 /gpu:4294967296 /tpu:0 /job:1a"
BAD_FILES = [
    ("", "1:1: expected 'opforge 1'"),
    ("opforge 2", "1:9: the file has version 2"),
    ("opforge 1".encode("utf-16"), "1:1: the file is UTF-16"),
    (body("y = Rleu(x)"), "3:5: unknown op 'Rleu'"),
    (body("y = Relu(z)"), "3:10: z is not defined"),
    (body("x = Relu(x)"), "3:1: x is already defined, on line 2"),
    (body("Relu(x)"), "3:1: Relu gives 1 result, but there are 0 names"),
    (body("y = Relu(x, x)"), "3:5: Relu: it has 1 input (features), but was given 2"),
    (body("y = Relu(x"), "4:1: expected ',' or ')'"),
    (body("y = Relu(Gelu(x))"), "3:10: an operand is a value's name: give Gelu a statement"),
    (body("y = Mul(x, -2.5)"), "3:12: a number is no operand: make it with Const"),
    (body("// note"), "3:1: a comment starts with '#'"),
    (body("y =\u00a0Relu(x)"), "3:4: this is a no-break space"),
    *(
        (body(f"y = Relu(x) on {name}"), "3:16: a string or a device's name stands in straight")
        for name in ["/gpu:0", "'/gpu:0'", "\u201c/gpu:0\u201d"]
    ),
    (body("y = BiasAdd(x, x)"), "3:5: BiasAdd: bias [2,3] has rank 2"),
    (body("y = BiasAdd(x, b) {data_format=NCWH}"), "3:20: BiasAdd: data_format is 'NCWH'"),
    (body("y = Transpose(x, [0,0])"), "3:5: Transpose: perm names axis 0 twice"),
    (body("y = Const() {dtype=u8, value=256}"), "3:5: Const: item 0 of value, at '256', is no u8"),
    (body("y = Const() {dtype=u8, shape=[3], value=[1,2]}"), "3:5: Const: value has 2 numbers"),
    (body('y = Const() {dtype=u8, value="é"} é'), "3:35: unexpected byte 0xC3"),
    (body("cluster { y = Relu(x) }\nreturn y"), "4:8: y is defined inside a region"),
    (body("y = Relu(x) after b"), "3:19: after must name an earlier statement"),
    (body("cluster { cluster {} }"), "3:11: a cluster cannot hold"),
    (body("replicate 2 (v = [x]) {}"), "3:14: v lists 1 values, but there are 2 replicas"),
    (body("call h()") + "func g() {}", "3:1: unknown function 'h'; the graph has f, g"),
    (
        body("cluster(cores_per_replica=2) { y = Relu(x) on core 5 }"),
        "3:36: there is no core 5: cores_per_replica is 2",
    ),
    (
        body("cluster(cores_per_replica=2) { call g() }")
        + "func g() { call h() }\nfunc h() { launch on core 2 {}; launch on core 1 {} }",
        "6:12: there is no core 2: cores_per_replica is 2",
    ),
    (body("call f(x, b)"), "3:1: f calls itself"),
    (body("call g(x)") + "func g(v: f32[3,?]) {}", "3:1: g: v is f32[3,?], but was given f32[2,3]"),
    (body("send c(x)"), "3:1: send and recv must stand directly in a branch"),
    (branches("send c(x)", ""), "4:10: c has no recv"),
    (branches("send c(x)", "y = recv c(i8[])"), "5:14: c carries f32[2,3]"),
    *(
        (body(f'y = Relu(x) on "{name}"'), f'3:16: "{name}" is no device name')
        for name in BAD_DEVICES.split()
    ),
    (body("", '"/gpu:0", "/device:GPU:0"'), '1:30: the device "/device:GPU:0" is listed twice'),
    (body("launch {\n" * 100000), "35:8: regions nest deeper than the limit of 32"),
    (calls(100000, 1), "34:14: regions and calls nest deeper than the limit of 32"),
    (calls(30, 2), "than the limit of 8000000"),
    ("opforge 1" + " " * 2**26, "1:1: the file is larger than the limit of 64 MiB"),
]


@pytest.mark.parametrize("text, message", BAD_FILES, ids=[case[1] for case in BAD_FILES])
def test_a_bad_file_is_refused_with_its_place(text, message):
    said = opforge("opt g.opg", text, status=1)
    assert said.startswith("opforge: g.opg:") and message in said


TWO = '"/cpu:0", "/gpu:0", "/gpu:1"'
MARKED = "func g(v: f32[*]) { y = Relu(v) @host }"
BAD_PASSES = [
    ("assign-devices", body("cluster {}"), "lists none"),
    ("assign-devices", body("cluster {}", '"/gpu:0"'), 'lacks "/device:CPU:0"'),
    ("assign-devices", body("replicate 3 { cluster {} }", TWO), "there are only 2"),
    ("assign-devices", body("cluster(device_assignment=[0,1]) {}", TWO), "assignment lists 2"),
    ("assign-devices", body("cluster(device_assignment=[2]) {}", TWO), "run from 0 to 1"),
    ("assign-devices", body("replicate 2 { cluster(device_assignment=[1,1]) {} }", TWO), "twice"),
    ("assign-devices", body("cluster {}", '"/job:a/gpu:0", "/job:b/gpu:1"'), "differ in job"),
    ("assign-devices", body("cluster {}", f'{TWO}, "/task:1/gpu:0"'), "must have as many"),
    ("assign-devices", body("cluster { y = Relu(x) on core 1 }", TWO), "no core 1"),
    ("assign-devices", body("replicate 2 { cluster { launch on core 3 {} } }", TWO), "no core 3"),
    ("lift-host", body("cluster { y = Relu(x) @host }"), "lists no CPU:0"),
    ("split-host", body("cluster { call g(x) @host }", TWO) + MARKED, "may be marked too"),
    ("split-host", body("cluster { call g(x) }\n" * 2, TWO) + MARKED, "only one cluster"),
]


@pytest.mark.parametrize("name, text, message", BAD_PASSES, ids=[case[2] for case in BAD_PASSES])
def test_a_pass_says_why_it_cannot_work(name, text, message):
    assert message in opforge(f"opt g.opg --pass {name}", text, status=1)


@pytest.mark.parametrize(
    "text, message",
    [
        (body("p = Placeholder() {dtype=f32}"), "3:5: the Placeholder p was not fed"),
        (body("y = BiasAdd(x, b)"), "3:5: BiasAdd: bias has 2 elements"),
        (branches("recv a(); send b()", "recv b(); send a()"), "4:10: a would never arrive"),
        (body('y = Relu(x) on "/gpu:0"', '"/cpu:0"'), "3:5: no device in the graph's"),
        (body("y = Relu(x) on core 1"), "3:5: there is no core 1 outside a cluster"),
        (body("n = AddV2([1], [1]); y = RandomUniform(n)"), "its sizes must follow from"),
        (body("return x, x"), "needs -o for each of its 2 outputs"),
    ],
)
def test_a_call_that_cannot_run_writes_nothing(text, message):
    np.save("x.npy", np.zeros((2, 3), "f4"))
    np.save("b.npy", np.zeros(2, "f4"))
    assert message in opforge("call g.opg f x.npy b.npy -o y.npy", text, status=1)
    assert not Path("y.npy").exists()


@pytest.mark.parametrize("other", ["y.npy", "./y.npy", "here/y.npy"])
@pytest.mark.parametrize("exists", [False, True])
def test_two_results_cannot_go_to_one_file(other, exists):
    Path("here").symlink_to(".")
    if exists:
        Path("y.npy").write_text("old")
    text = "opforge 1\nfunc f() { return [1], [2] }"
    assert "named for two results" in opforge(f"call g.opg f -o y.npy -o {other}", text, status=1)
    assert [file.read_text() for file in Path().glob("*[yp]")] == ["old"] * exists


@pytest.mark.parametrize(
    "words",
    [
        "opt",
        "opt a b",
        "opt a --pass",
        "opt a --pass assign-layout=NCWH",
        "call a",
        "call a f --dot",
    ],
)
def test_wrong_usage(words):
    opforge(words, status=2)


def test_files_as_editors_save_them_read_alike():
    clean = opforge("opt g.opg", SAMPLES[0])
    for ending in "\r\n", "\r", " # größe\n":
        text = "\ufeff" + SAMPLES[0].replace("  ", "\t").replace("\n", ending)
        assert opforge("opt g.opg", text) == clean


def test_awkward_names_and_values_survive_printing_and_drawing():
    attrs = r'communication_hint="a\"b\\\x0A<é>&", timeout_seconds=0.30000000000000004'
    line = f"  return = CollectiveReduce(on) {{group_size=1, merge_op=Min, final_op=Id, {attrs}}}\n"
    text = f"opforge 1\n\nfunc func(on: f32[*]) {{\n{line}  return return, [4294967296]\n}}\n"
    assert opforge("opt g.opg", text) == text
    assert r"hint=\"a\\\"b\\\\\\x0A<é>&amp;\"" in opforge("opt g.opg --dot")


@pytest.mark.parametrize(
    "raw",
    [b"\xff", b"\xc3", b"\xc0\xaf", b"\xe0\x9f\xbf", b"\xed\xa0\x80", b"\xf0\x8f\xbf\xbf"]
    + [b"\xf4\x90\x80\x80", b"\xe2\x82a\x80", "\x80\u07ff\u0800\ud7ff\U0010ffff".encode()],
)
def test_printed_text_is_utf8(raw):
    def graph(string):
        attrs = f'group_size=1, merge_op=Min, final_op=Id, communication_hint="é{string}"'
        return f"opforge 1\n\nfunc f() {{\n  y = CollectiveReduce([1]) {{{attrs}}}\n}}\n"

    wanted = re.sub(r"(?<=\\x)..", lambda m: m[0].upper(), raw.decode(errors="backslashreplace"))
    assert opforge("opt g.opg", graph("".join(f"\\x{byte:02x}" for byte in raw))) == graph(wanted)
    assert wanted.replace("\\", "\\\\") in opforge("opt g.opg --dot")


@pytest.mark.parametrize(
    "dtype, value, wanted",
    [
        ("f16", "[0.1,-inf,65504]", np.array([0.1, -np.inf, 65504], "f2")),
        ("f8e4m3", "[300,-inf,nan]", np.array([0x79, 0xFE, 0x7F], "u1")),
        ("f8e5m2", "[1.125,1.1250000001,1e9]", np.array([0x3C, 0x3D, 0x7B], "u1")),
        ("i8", "[-128,127,0]", np.array([-128, 127, 0], "i1")),
        ("u64", "18446744073709551615", np.full(3, 2**64 - 1, "u8")),
        ("c64", "[1,-2.5]", np.full(3, 1 - 2.5j, "c8")),
        ("bool", "[true,false,true]", np.array([True, False, True])),
    ],
)
def test_const(dtype, value, wanted):
    statement = f"c = Const() {{dtype={dtype}, shape=[3], value={value}}}"
    opforge("call g.opg f -o c.npy", f"opforge 1\nfunc f() {{ {statement}; return c }}")
    np.testing.assert_array_equal(np.load("c.npy"), wanted, strict=True)


@pytest.mark.parametrize("passes", ["", "--pass assign-layout=NHWC", "--pass optimize"])
def test_equal_axes_keep_their_channels(passes):
    shutil.copy(ROOT / "tests/graph/examples/field_cases.opg", "g.opg")
    np.save("x.npy", np.arange(8, dtype="f4").reshape(1, 2, 2, 2))
    opforge(f"call g.opg equal_axes x.npy -o y.npy {passes}")
    assert np.load("y.npy").ravel().tolist() == [10, 21, 12, 23, 14, 25, 16, 27]


def test_each_device_of_a_call_is_a_rank():
    text = body("y = CollectiveReduce(x) {group_size=N, merge_op=Add, final_op=Id}\nreturn y")
    x = np.arange(6, dtype="f4").reshape(2, 3)
    np.save("x.npy", x)
    np.save("b.npy", np.zeros(2, "f4"))
    words = "call g.opg f x.npy b.npy -o y.npy"
    assert "group_size is 2, but the group has 1" in opforge(words, text.replace("N", "2"), 1)
    opforge(words, text.replace("N", "1"))
    np.testing.assert_array_equal(np.load("y.npy"), x)


def test_a_function_may_name_the_cores_of_the_cluster_that_calls_it():
    text = body("y = cluster(cores_per_replica=2) { z = call g(x); return z }\nreturn y")
    text += "func g(v: f32[*]) { w = Relu(v) on core 1; return w }\n"
    text += "func h(v: f32[*]) { w = Relu(v) on core 0; return w }\n"
    assert "on core 1" in opforge("opt g.opg", text)
    np.save("x.npy", np.array([[1, -2, 3], [-4, 5, 6]], "f4"))
    np.save("b.npy", np.zeros(2, "f4"))
    opforge("call g.opg f x.npy b.npy -o f.npy")
    opforge("call g.opg h x.npy -o h.npy")
    assert np.load("f.npy").tolist() == np.load("h.npy").tolist() == [[1, 0, 3], [0, 5, 6]]


def test_a_long_chain_is_optimised_and_run():
    links = "".join(f"v{i + 1} = Relu(v{i})\n" for i in range(100000))
    ends = "y = Transpose(v100000, [1,0])\nreturn y"
    text = f"opforge 1\nfunc f(x: f32[2,3]) {{\nv0 = Transpose(x, [1,0])\n{links}{ends} }}"
    assert "Transpose" not in opforge("opt g.opg --pass optimize", text)
    np.save("x.npy", np.array([[1, -2, 3], [-4, 5, 6]], "f4"))
    opforge("call g.opg f x.npy -o y.npy --pass move-transposes=begin")
    assert np.load("y.npy").tolist() == [[1, 0, 3], [0, 5, 6]]


def test_the_manuals_commands():
    assert SAMPLES[0] == Path(shutil.copy(ROOT / "docs/examples/graph.opg", ".")).read_text()
    x0, x1 = np.random.default_rng(2).standard_normal((2, 1, 14, 14, 64), dtype="f4")
    b = np.arange(64, dtype="f4")
    for name, array in {"x0": x0, "x1": x1, "b": b, "ok": True}.items():
        np.save(name, array)
    optimised, drawing, _ = map(opforge, re.findall(r"^opforge (.*)", COMMANDS, re.M))
    assert "Transpose" not in optimised
    assert drawing.count("style=dashed") == 1 and "/job:w/task:0/device:GPU:0" in drawing
    np.testing.assert_array_equal(np.load("y1.npy"), ((x0 + b) + (x1 + b)) / 2)


@pytest.mark.parametrize("passes", ["", "--pass split-host --pass assign-devices"])
def test_the_manuals_regions(passes):
    np.save("x.npy", np.array([1, 2, 3, 4], "f4"))
    np.save("y.npy", np.array([3, 4, 5, 6], "f4"))
    opforge(f"call g.opg mean x.npy y.npy -o a.npy -o b.npy {passes}", SAMPLES[1])
    assert np.load("a.npy").tolist() == np.load("b.npy").tolist() == [5, 10, 17, 26]


def test_only_a_program_that_uses_graphs_links_them():
    for name in "function", "eager", "bias_add":
        flags = [
            f"-I{ROOT}/runtime/include",
            f"-I{ROOT}/out/include",
            "-pthread",
            "-lm",
            "-o",
            name,
        ]
        sources = [ROOT / f"docs/examples/{name}.c", ROOT / "build/lib/libopforge.a"]
        subprocess.run(["cc", *sources, *flags], check=True)
        assert (b"opf_attempt" in Path(name).read_bytes()) == (name == "function")
    assert subprocess.check_output(["./function"], text=True) == "11 0 13 1\n"
