"""Plain `ninja` and `./dev` in a copy of the tree, as someone who edits specs uses it."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from flavours import GENERATOR, ROOT, lock
from manual import quoted, sample

pytestmark = pytest.mark.xdist_group("build")

ONLY = ".* NHWC (1x|512x)"  # a few small cases of each form of the benchmark
HELPED = """op "Twice" {
  summary = "Doubles.",
  attrs = { { "T", type = { "f32" } } },
  inputs = { { "x", "T" } },
  outputs = { { "y", "T", shape = same_as "x" } },
  effects = {},
  kernel = map(require "lib.outer"),
}
"""


def shell(tree, script, succeeds=True):
    # No optimiser, vectors or CUDA: this is about what gets rebuilt, and a full build is slow.
    # The other flags must change no result.
    flags = (
        "-Ofast -ffast-math -funsafe-math-optimizations -ffinite-math-only -O0 -DOPF_WITHOUT_SIMD"
    )
    variables = os.environ | {"CFLAGS": flags, "OPF_CUDA": "0", "OPF_MPI": "0"}
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=tree,
        env=variables,
        text=True,
        check=False,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-4000:]
    return done.stdout


def ninja(tree, *arguments, succeeds=True):
    return shell(tree, " ".join([quoted("ninja"), *arguments]), succeeds)


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def differing(before, after):
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    copy = tmp_path_factory.mktemp("trees") / "R&D's $opforge [1]"
    for folder in ".ci docs gen out runtime specs templates tests/bench tests/support".split():
        shutil.copytree(ROOT / folder, copy / folder)
    for name in ["build.ninja", "dev"]:
        shutil.copy(ROOT / name, copy)
    ninja(copy)
    return copy


def test_a_fresh_copy_builds_in_one_call_and_changes_nothing(tree):
    """pytorch/pytorch#140432."""
    assert "no work to do" in ninja(tree)
    assert not differing(contents(ROOT / "out"), contents(tree / "out"))


def test_fast_math_flags_do_not_flush_subnormals(tree):
    tiny = np.array([1, 3, 0x7FFFFF], "u4")
    np.save(tree / "tiny.npy", tiny.view("f4"))
    command = "build/bin/opforge run AddV2 tiny.npy tiny.npy -o twice.npy"
    subprocess.run(command.split(), cwd=tree, check=True)
    np.testing.assert_array_equal(np.load(tree / "twice.npy").view("u4"), 2 * tiny)


def test_adding_an_op_takes_one_file_and_one_call(tree):
    before = contents(tree / "out")
    assert "ScaleShiftLeaky (" in shell(tree, sample("README.md", "opforge ops"))
    assert "no work to do" in ninja(tree)

    rng = np.random.default_rng(2)
    x, skip = rng.standard_normal((2, 3, 5, 7, 7), dtype="f4") * 5
    scale, shift = rng.standard_normal((2, 5), dtype="f4")
    for name, array in {"x": x, "scale": scale, "shift": shift, "skip": skip}.items():
        np.save(tree / f"{name}.npy", array)
    command = "build/bin/opforge run ScaleShiftLeaky x.npy scale.npy shift.npy skip.npy -o y.npy"
    shell(tree, f"{command} --attr data_format=NCHW --attr clip=Six --attr alpha=0.1")
    total = x * scale[:, None, None] + shift[:, None, None] + skip
    wanted = np.minimum(np.where(total > 0, total, total * np.float32(0.1)), 6)
    np.testing.assert_array_equal(np.load(tree / "y.npy"), wanted, strict=True)

    os.remove(tree / "specs/scale_shift_leaky.lua")
    ninja(tree)
    assert not differing(before, contents(tree / "out"))
    assert b"ScaleShiftLeaky" not in (tree / "build/lib/libopforge.so").read_bytes()


def test_an_error_in_a_module_that_is_loaded_indirectly_fails_the_build(tree):
    """pytorch/pytorch#83674."""
    (tree / "specs/lib").mkdir(exist_ok=True)
    (tree / "specs/lib/inner.lua").write_text("return function(v) return v.x + v.x end\n")
    (tree / "specs/lib/outer.lua").write_text('return (require "lib.inner")\n')
    (tree / "specs/twice.lua").write_text(HELPED)
    ninja(tree)
    before = contents(tree / "out")
    (tree / "specs/lib/inner.lua").write_text("return function(v) return v.x + end\n")
    assert "specs/lib/inner.lua:1: error" in ninja(tree, succeeds=False)
    assert not differing(before, contents(tree / "out"))
    (tree / "specs/twice.lua").unlink()
    ninja(tree)


def test_a_source_of_the_runtime_takes_one_line(tree):
    source, manifest = tree / "runtime/core/extra.c", tree / "runtime/ninja/library.ninja"
    library, before = tree / "build/lib/libopforge.a", manifest.read_text()
    source.write_text("int opf_extra;\n")
    assert "core/extra.o" in ninja(tree, succeeds=False)
    manifest.write_text(f"{before}build $o/core/extra.o: cc runtime/core/extra.c\n")
    ninja(tree)
    assert b"opf_extra" in library.read_bytes()

    # An editor that saves by renaming changes the folder, but not the list.
    source.with_suffix(".new").write_text("int opf_other;\n")
    source.with_suffix(".new").rename(source)
    ninja(tree)
    assert b"opf_other" in library.read_bytes()

    source.unlink()
    manifest.write_text(before)
    ninja(tree)
    assert b"opf_other" not in library.read_bytes()
    source.parent.touch()
    assert "LINK" not in ninja(tree)
    assert "no work to do" in ninja(tree)


def test_damage_to_out_is_repaired(tree):
    before = contents(tree / "out")
    (tree / "out/docs/relu.md").unlink()
    (tree / "out/nn/docs/softmax.md").unlink()
    (tree / "out/ops/relu.c").write_text("an edit by hand\n")
    ninja(tree)
    assert not differing(before, contents(tree / "out"))
    assert "no work to do" in ninja(tree)
    (tree / "out/sources.ninja").write_text("<<<<<<< a merge conflict\n")
    ninja(tree, "-f", "gen/gen.ninja")
    assert not differing(before, contents(tree / "out"))


@pytest.mark.parametrize(
    ("command", "op", "stem"),
    [
        (quoted("./dev bench"), "BiasAddRelu", "bench"),
        (quoted("./dev bench quick"), "BiasAddGrad", "bench"),
        (quoted("./dev bench sweep"), "BiasAddGrad", "sweep"),
    ],
)
def test_the_benchmark_writes_its_table(tree, command, op, stem):
    said = shell(
        tree, f"OPF_BENCH_PYTHON='{sys.executable}' {command} --only '{op} {ONLY}' --runs 1"
    )
    assert "onednn: " in said and "pytorch: " in said  # each with a version, or why it is missing
    table = (tree / f"build/{stem}.tsv").read_text()
    columns, *rows = (line.split("\t") for line in table.splitlines())
    assert columns == ["op", "dtype", "layout", "shape", "threads", "impl", "ns"]
    assert all(len(row) == 7 and row[0] == op and row[6].isdigit() for row in rows)
    assert {"opforge", "limit"} <= {row[5] for row in rows}
    assert "<svg" in (tree / f"build/{stem}.svg").read_text()


def test_dev_build_does_what_ninja_does(tree):
    (tree / "build/bin/opforge").unlink()
    first, *_ = sample("contributing.md", "./dev lint").splitlines()
    assert first.startswith(quoted("./dev build"))
    assert "BiasAdd (" in shell(tree, f"{first}\nbuild/bin/opforge ops")


@pytest.mark.skipif(not shutil.which("mpicc.mpich"), reason="MPICH is not installed")
def test_another_mpi_rebuilds_only_the_plugin(tree):
    command = quoted("MPICC=mpicc.mpich ./dev build")
    assert " CC " not in shell(tree, f"OPF_MPI=1 {command}")  # nothing else is rebuilt
    assert "libmpich" in shell(tree, "readelf -d build/lib/libopforge-mpi.so")


def regenerated(tmp_path, *arguments, edit=lambda text: text):
    for name in "specs", "templates", "gen":
        shutil.copytree(ROOT / name, tmp_path / name)
    spec = tmp_path / "specs/mul.lua"
    spec.write_bytes(edit(spec.read_text()).encode())
    subprocess.run([GENERATOR, *arguments], cwd=tmp_path, check=True)
    return contents(tmp_path / "out")


def test_comments_and_line_endings_change_nothing(tmp_path):
    after = regenerated(
        tmp_path, edit=lambda text: "\ufeff-- née\n" + text.replace("\n", "\t-- a\r\n\r\n")
    )
    assert not differing(contents(ROOT / "out"), after)


def test_a_change_to_one_op_touches_only_its_files(tmp_path):
    after = regenerated(tmp_path, edit=lambda text: text.replace("v.x * v.y", "v.y * v.x"))
    changed = differing(contents(ROOT / "out"), after)
    assert "cpu/mul.c" in changed and all("/mul." in name for name in changed)


def test_the_headline_ops_stay_short_enough_to_review(tmp_path):
    files = regenerated(
        tmp_path, "--only", "BiasAdd", "--only", "BiasAddGrad", "--only", "CollectiveReduce"
    )
    assert sum(text.count(b"\n") for name, text in files.items() if name.endswith(".c")) < 3000


CPLUSPLUS = """#include "opforge.h"
int main() {
    float x[] = {1, 2, 3, 4}, b[] = {10, 20};
    const int64_t shape[] = {1, 2, 2};
    const opf_tensor value = opf_tensor_wrap(x, OPF_F32, 3, shape);
    const opf_tensor bias = opf_tensor_wrap(b, OPF_F32, 1, shape + 1);
    opf_bias_add_attrs attrs = OPF_BIAS_ADD_ATTRS_INIT;
    opf_collective_reduce_attrs other = OPF_COLLECTIVE_REDUCE_ATTRS_INIT;
    attrs.data_format = OPF_BIAS_ADD_DATA_FORMAT_NCHW;
    const opf_status status = opf_bias_add(nullptr, &value, &bias, &attrs, &value, nullptr);
    return status != OPF_OK || x[1] != 12 || other.group_key != 0;
}
"""


def test_cplusplus_can_call_one_op_and_links_no_other(tmp_path):
    (tmp_path / "main.cc").write_text(CPLUSPLUS)
    subprocess.run(
        [
            "c++",
            "-std=c++11",
            "-Wall",
            "-Wextra",
            "-pedantic",
            "-Werror",
            "-Iruntime/include",
            "-Iout/include",
            tmp_path / "main.cc",
            "build/lib/libopforge.a",
            "-pthread",
            "-o",
            tmp_path / "main",
        ],
        cwd=ROOT,
        check=True,
    )
    subprocess.run([tmp_path / "main"], check=True)
    assert b"AddV2" not in (tmp_path / "main").read_bytes()


def test_the_demo_runs():
    with lock("plain"):
        first, *_ = sample("README.md", "./dev demo").splitlines()
        said = subprocess.check_output(first, shell=True, cwd=ROOT, text=True)
    assert "CollectiveReduce, 4 ranks" in said and "the same bits as TensorFlow" in said
    assert "ISA " in said and "times as long as the limit" in said
