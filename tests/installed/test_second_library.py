"""The ops of specs/nn beside a user's own, which may have the same names."""

import re
import shutil
import sys

import numpy as np
import pytest
from flavours import GENERATOR, ROOT
from installing import SHARED, copy_checkout, run
from manual import sample

pytestmark = SHARED
HERE = ROOT / "tests/installed"
OWN_SPECS = (HERE / "own_softmax.lua").read_text()
BYTES_SPEC = """op "Pick" {
  summary = "Three kinds of bytes.", effects = {},
  inputs = { { "a", "f8e4m3" }, { "b", "f8e5m2", shape = same_as "a" },
             { "mask", "u8", shape = same_as "a" } },
  outputs = { { "y", "f32", shape = same_as "a" } },
  kernel = map(function(v) return where(eq(v.mask, 1), v.a, v.b) end),
}
"""
COPIED = {
    "adam_w": "AdamW",
    "cross_entropy": "CrossEntropy",
    "dot": "Dot",
    "quantize_rows": "QuantizeRows",
    "rms_norm": "RMSNorm",
    "rope": "Rope",
}
ONLY = [*(f"{name}:f32" for name in COPIED.values()), "Softmax", "NnSoftmax", "Pick"]

# Runs each copied op from the user's module and from the package.
SCRIPT = """import numpy as np, opforge, nn
x = np.float32([[3, 4], [-1, 0]])
one, w = np.array(1, "f4"), np.float32([1, 2])
for name, inputs in {
    "adam_w": (x, x, x, x * x, one, one, one), "cross_entropy": (x, np.int32([0, 1])),
    "dot": (x, w), "quantize_rows": (x,), "rms_norm": (x, w), "rope": (x, -x, w, w),
}.items():
    np.testing.assert_equal(getattr(nn, name)(*inputs), getattr(opforge, name)(*inputs))
from nn import *
from opforge import *
print(dot(x, w), softmax(x)[0], opforge.softmax(x * 0)[0], relu(x)[1])
"""


def project_in(folder, prefix):
    (folder / "specs").mkdir()
    (folder / "specs/own.lua").write_text(OWN_SPECS)
    (folder / "specs/pick.lua").write_text(BYTES_SPEC)
    for name in COPIED:
        shutil.copy(prefix / f"share/opforge/specs/nn/{name}.lua", folder / "specs")
    (folder / "relu.opg").write_text("opforge 1\nfunc Softmax(x: f32[2]) { y = Relu(x); return y }")
    return folder


@pytest.fixture(scope="module")
def own(shipped, tmp_path_factory):
    project = project_in(tmp_path_factory.mktemp("own"), shipped.prefix)
    only = "END\ngenerate =" + "".join(f" --only {op}" for op in ONLY) + "\n"
    script = sample("install.md", "ops.ninja").replace("my_ops", "nn").replace("END\n", only, 1)
    run(script, project, PREFIX=shipped.prefix)
    return project


def check_python(shipped, folder):
    said = run([sys.executable, "-Bc", SCRIPT], folder, PYTHONPATH=shipped.site)
    assert said == "[11. -1.] [6. 8.] [0.5 0.5] [0. 0.]\n"


def test_the_example_runs_and_a_program_without_these_ops_links_none(shipped, tmp_path):
    (tmp_path / "a prefix").symlink_to(shipped.prefix)
    shutil.copy(ROOT / "docs/examples/softmax.c", tmp_path)
    said = run(sample("install.md", "cc softmax.c"), tmp_path, PREFIX=tmp_path / "a prefix")
    assert said == "0.25 0.25\n"
    static = [f"-I{shipped.prefix}/include", shipped.prefix / "lib/libopforge.a", "-lm", "-pthread"]
    run(["cc", ROOT / "docs/examples/eager.c", *static], tmp_path)
    symbols = run("nm a.out", tmp_path)
    assert "opf_op_find" in symbols and "opfnn_" not in symbols


@pytest.mark.parametrize("link", ["static", "shared"])
def test_in_c_the_name_is_the_users_whichever_comes_first(shipped, own, link):
    lib = shipped.prefix / "lib"
    libraries = {
        "static": ["@build/obj/out/objects.rsp", lib / "libopforge.a", "-lm", "-pthread"],
        "shared": [own / "build/lib/libnn.so", lib / "libopforge.so", f"-Wl,-rpath,{lib}"],
    }[link]
    flags = ["-Wall", "-Werror", "-Iout/include", f"-I{shipped.prefix}/include"]
    run(["cc", *flags, HERE / "own_softmax.c", *libraries, "-o", link], own)
    end = "listed 1, own 6, 15, shipped 0.5\n"
    for order, said in {"os": "6 6", "so": "0.5 6", "sf": "0.5 3", "fs": "3 3"}.items():
        assert run([f"./{link}", order], own, LD_LIBRARY_PATH="build/lib") == f"{said} {end}"
    said = run([f"./{link}", "-"], own, succeeds=False, LD_LIBRARY_PATH="build/lib")
    assert "unknown op 'Softmax'" in said and "opf_library_register(&opfnn_library" in said


def test_each_op_keeps_its_own_kernels_for_a_gpu(shipped, tmp_path):
    headers = [f"-I{shipped.prefix}/include", f"-I{shipped.prefix}/share/opforge/runtime"]
    library = [shipped.prefix / "lib/libopforge.a", "-lm", "-pthread"]
    run(["cc", *headers, HERE / "kernel_owners.c", *library], tmp_path)
    run("./a.out; ./a.out reversed", tmp_path)


def test_in_the_command_the_name_is_the_users(shipped, own):
    np.save(own / "x.npy", np.float32([3, 3]))
    (own / "g.opg").write_text("opforge 1\nfunc f(x: f32[2]) { y = Softmax(x); return y }")
    for load, wanted in [([], 0.5), (["--load", "build/lib/libnn.so"], 6)]:
        command = [shipped.prefix / "bin/opforge", *load]
        for words in "run Softmax", "call g.opg f":
            run([*command, *words.split(), "x.npy", "-o", "y.npy"], own)
            assert np.load(own / "y.npy").tolist() == [wanted, wanted]
        (summary,) = re.findall(r"^Softmax .*\n(.*)", run([*command, "ops"], own), re.M)
        assert ("Not what its name says" in summary) == bool(load)


def test_each_file_of_bytes_is_read_as_its_input_needs(shipped, own):
    np.save(own / "bytes.npy", np.uint8([0x44, 0x44]))  # 3 in e4m3, and 4 in e5m2
    np.save(own / "mask.npy", np.uint8([1, 0]))
    (own / "g.opg").write_text("""opforge 1
    func f(a: f8e4m3[2], b: f8e5m2[2], mask: u8[2]) { y = Pick(a, b, mask); return y }""")
    rest = "bytes.npy bytes.npy mask.npy --dtype f8e4m3 --dtype f8e5m2 --load build/lib/libnn.so"
    for words in "run Pick", "call g.opg f":
        run([shipped.prefix / "bin/opforge", *f"{words} {rest} -o y.npy".split()], own)
        assert np.load(own / "y.npy").tolist() == [3, 4]


def test_in_python_each_module_has_its_own(shipped, own):
    check_python(shipped, own / "build/lib")
    # Without its library, the module must not settle for the package's ops.
    command = [sys.executable, "-Bc", "import nn"]
    assert "there is no " in run(command, own / "out/python", False, PYTHONPATH=shipped.site)


@pytest.mark.long
def test_cmake_builds_the_same_specs(shipped, tmp_path):
    project = project_in(tmp_path, shipped.prefix)
    (project / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.18)
    project(own C)
    find_package(opforge)
    opforge_add_ops(nn SPECS specs ONLY {" ".join(ONLY[:-2])} NO_CUDA)""")
    options = ["-DCMAKE_BUILD_TYPE=Debug", f"-DCMAKE_PREFIX_PATH={shipped.prefix}"]
    run(["cmake", "-S.", "-Bb", *options], project)
    run("cmake --build b", project)
    check_python(shipped, project / "b")


def test_a_copy_of_the_installed_specs_gives_only_the_first_library(shipped, tmp_path):
    shutil.copytree(shipped.prefix / "share/opforge/specs", tmp_path / "specs")
    run([shipped.prefix / "bin/opforge-gen"], tmp_path)
    assert (tmp_path / "out/manifest.txt").read_text() == (ROOT / "out/manifest.txt").read_text()
    assert not (tmp_path / "out/nn").exists()


def test_a_plain_run_of_the_generator_covers_both_libraries(tmp_path):
    tree = copy_checkout(tmp_path)
    run(sample("install.md", "--compatible").splitlines()[0], tree)
    compatible = [GENERATOR, "--compatible", ".ci/released-interface.txt"]
    run([*compatible, "--check"], tree)
    spec = tree / "specs/nn/rms_norm.lua"
    spec.write_text(spec.read_text().replace("1e-6", "1e-5"))
    assert "out/nn/ops/rms_norm.c" in run([GENERATOR, "--check"], tree, succeeds=False)
    assert "RMSNorm: default epsilon" in run(compatible, tree, succeeds=False)
    assert run([GENERATOR, "--diff"], tree).startswith("RMSNorm: default epsilon changed")

    (tree / "specs/own.lua").write_text(OWN_SPECS)
    run([GENERATOR], tree)
    assert "opf_softmax(" in (tree / "out/ops/softmax.c").read_text()
    assert "opfnn_softmax(" in (tree / "out/nn/ops/softmax.c").read_text()
    run([GENERATOR, "--only", "Softmax", "--only", "Dot:f32"], tree)
    assert [str(path.relative_to(tree)) for path in sorted(tree.glob("out/**/ops/*.c"))] == [
        "out/nn/ops/dot.c",
        "out/ops/softmax.c",
    ]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("--out b --prefix my_own", "--prefix needs a small letter"),
        ("--out b --headers ../up", "--headers needs a relative path"),
        ("--library b", "two libraries cannot share the folder out"),
        ("--out b --only Relu", "a library takes only --specs"),
        ("--out", "--out needs a value"),
    ],
)
def test_a_wrong_line_in_the_list_of_libraries(tmp_path, line, said):
    (tmp_path / "gen").mkdir()
    (tmp_path / "gen/op-libraries.txt").write_text(f"# one\n\n{line}")
    assert f"gen/op-libraries.txt:3: error: {said}" in run([GENERATOR], tmp_path, succeeds=False)
