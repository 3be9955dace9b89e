"""Holds today's product to each release in releases/, which is taken from git's history."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from flavours import ROOT, build
from installing import SHARED, run
from manual import sample
from release import graph_hashes, op_hashes, read_record

pytestmark = SHARED
RECORDS = sorted((Path(__file__).parent / "releases").glob("*.txt"))
NVCC = (ROOT / "build/config/nvcc").read_text().strip()

# What each example prints, from the arithmetic in it. on_gpu.c is only compiled.
EXAMPLES = {
    "bias_add.c": "14 25 36\n",
    "eager.c": "6 150\n",
    "own_ops/plain.c": "11 22 13 24\n",
    "function.c": "11 0 13 1\n",
    "all_reduce.c": "rank 0 has [1, 0]\n",
}

# Written against the first release's manual and headers, and never to be edited.
NATIVE_SPEC = """op "Reverse" {
  summary = "Reverses the elements, and adds a number.",
  attrs = { { "T", type = { "i32" } }, { "plus", scalar = "int", default = 100 } },
  inputs = { { "x", "T" } },
  outputs = { { "y", "T", shape = same_as "x" } },
  effects = {},
  devices = { "cpu" },
  kernel = native "reverse",
}
"""
NATIVE_KERNEL = """#include "core/call.h"
#include "cpu/parallel.h"

static void reverse_range(const void *job, size_t begin, size_t end) {
    const opf_call *call = job;
    const int32_t *x = call->inputs[0]->data;
    int32_t *y = (int32_t *)call->output_views[0].data;
    for (size_t i = begin; i < end; i++)
        y[i] = x[call->input_views[0].elements - 1 - i] + (int32_t)call->attrs[1].integer;
}

opf_status reverse_cpu(const opf_call *call, opf_error *error);
opf_status reverse_cpu(const opf_call *call, opf_error *error) {
    const size_t count = opf_tensor_elements(opf_primary_of(call));
    if (count == 0)
        return OPF_REFUSE(error, "%s: x is empty", call->op->name);
    opf_parallel_ranges(call->context, count, 8 * count, reverse_range, call);
    return OPF_OK;
}
"""


@pytest.fixture(scope="module", params=RECORDS, ids=lambda record: record.stem)
def release(request, tmp_path_factory):
    commit = request.param.stem
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode != 0:
        why = f"this checkout's history lacks {commit}: {archive.stderr.decode()}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)
    tree = tmp_path_factory.mktemp(commit)
    subprocess.run(["tar", "-x"], cwd=tree, input=archive.stdout, check=True)
    return SimpleNamespace(tree=tree, record=read_record(request.param))


@pytest.fixture(scope="module")
def opforge():
    """The optimised build, whose bits are those that users get."""
    return build("plain", "bin/opforge") / "bin/opforge"


def changed(hashes, record):
    """What is new since the release has no record."""
    assert hashes.keys() & record.keys()
    return [name for name in hashes if hashes[name] != record.get(name, hashes[name])]


def run_example(release, name, headers, prefix, folder):
    includes = [f"-I{path}" for path in headers]
    source = folder / "example.c"
    # Another test may have a group of that name at the same time.
    text = (release.tree / "docs/examples" / name).read_text()
    source.write_text(text.replace('"example"', f'"release-{os.getpid()}"'))
    linked = [f"-L{prefix}/lib", "-lopforge", f"-Wl,-rpath,{prefix}/lib", "-pthread"]
    strict = ["-std=c11", "-Wall", "-Wextra", "-Werror"]
    run(["cc", *strict, *includes, source, *linked, "-o", folder / "example"], folder)
    return run([folder / "example", "0", "1"], folder)  # a rank and a size, if it takes them


@pytest.mark.parametrize("headers", ["today's", "its own"])
def test_its_examples_run_on_todays_library(release, shipped, tmp_path, headers):
    own = [release.tree / "runtime/include", release.tree / "out/include"]
    folders = own if headers == "its own" else [shipped.prefix / "include"]
    for name, wanted in EXAMPLES.items():
        assert run_example(release, name, folders, shipped.prefix, tmp_path) == wanted, name


@pytest.mark.skipif(not NVCC, reason="there is no CUDA toolkit")
def test_its_gpu_example_compiles(release, shipped, tmp_path):
    source = release.tree / "docs/examples/on_gpu.c"
    run([NVCC, "-c", f"-I{shipped.prefix}/include", "-Xcompiler=-Werror", source], tmp_path)


def test_all_that_its_headers_declare_is_still_there(release, shipped, tmp_path):
    def declared(*headers):
        source = "".join(f'#include "{name}"\n' for name in ("opforge.h", "opforge/cuda.h"))
        (tmp_path / "all.c").write_text(source)
        text = run(["cc", "-E", "-dD", *(f"-I{path}" for path in headers), "all.c"], tmp_path)
        return {name for name in re.findall(r"\b(?:opf|OPF)_\w+", text) if name[-2:] != "_H"}, text

    names, text = declared(release.tree / "runtime/include", release.tree / "out/include")
    assert not names - declared(shipped.prefix / "include")[0]
    functions = set(re.findall(r'visibility\("default"\)\)\)[^;(#]*?(opf_\w+)\(', text))
    symbols = run(["nm", "-D", "--defined-only", shipped.prefix / "lib/libopforge.so"], tmp_path)
    assert "opf_bias_add" in functions and not functions - set(symbols.split())


def test_its_ops_give_the_same_bits_and_its_graphs_read_as_before(release, opforge):
    hashes = op_hashes([opforge, "run"]) | graph_hashes(opforge, release.tree)
    assert release.record.keys() <= hashes.keys()
    assert not changed(hashes, release.record)


def test_the_manual_records_a_release(release, opforge, tmp_path):
    """With the scalar kernels, which must give the recorded bits too."""
    (tmp_path / "tests/installed/releases").mkdir(parents=True)
    for name in ("build", "tests/installed/release.py"):
        (tmp_path / name).symlink_to(ROOT / name)
    git = "git init -q; git -c user.name=a -c user.email=a@localhost commit -qm a --allow-empty"
    run(f"{git}\n{sample('contributing.md', 'release.py')}", tmp_path, OPF_ISA="scalar")
    (record,) = (tmp_path / "tests/installed/releases").iterdir()
    assert len(record.stem) == 7 and not changed(read_record(record), release.record)


def own_project(release, project, names):
    """Its specs of generated kernels as a user's, each op with Old in front of its name."""
    (project / "specs").mkdir(parents=True)
    ops = []
    for spec in (release.tree / "specs").glob("*.lua"):
        text = spec.read_text()
        op = re.search(r'\bop "(\w+)"', text)[1]
        if "kernel = native" not in text and re.fullmatch(names, op):
            ops.append(op)
            text = re.sub(r"\n *replaces = .*", "", text.replace(f'op "{op}"', f'op "Old{op}"'))
            (project / "specs" / spec.name).write_text(text)
    return ops


def build_library(project, prefix, before="", after="", **variables):
    include = "include $opforge/share/opforge/ops.ninja\n"
    manifest = f"opforge = {prefix}\nlibrary = old\n{before}{include}{after}"
    (project / "build.ninja").write_text(manifest)
    run([prefix / "bin/opforge-gen", "--library", "old"], project)
    run(["ninja"], project, **variables)
    return [prefix / "bin/opforge", "run", "--load", project / "build/lib/libold.so"]


@pytest.mark.parametrize("templates", ["today's", "its own"])
def test_its_specs_and_templates_build_with_todays_install(release, shipped, tmp_path, templates):
    ops = own_project(release, tmp_path, ".*")
    if templates == "its own":
        shutil.copytree(release.tree / "templates", tmp_path / "templates")
    folders = [
        f"--specs={release.tree / name}" for name in ("specs", "tests/specs", "docs/examples")
    ]
    run([shipped.prefix / "bin/opforge-gen", *folders, "--out", "unchanged"], tmp_path)

    (tmp_path / "specs/reverse.lua").write_text(NATIVE_SPEC)
    (tmp_path / "reverse.c").write_text(NATIVE_KERNEL)
    native = ("native = reverse.o\n", "build reverse.o: cc reverse.c\n")
    if (
        templates == "its own"
    ):  # its loops use today's vectors, which only the checkout's build runs
        _, *load = build_library(tmp_path, shipped.prefix, *native, CFLAGS="-O0")
        command = [ROOT / "build/bin/opforge", *load]
    else:
        command = build_library(tmp_path, shipped.prefix, *native)
    assert len(ops) >= 10 and not changed(op_hashes(command, ops, "Old"), release.record)
    x = np.arange(100000, dtype="i4")
    np.save(tmp_path / "x.npy", x)
    run([*command, "Reverse", "x.npy", "-o", "y.npy"], tmp_path)
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), x[::-1] + 100, strict=True)


FUSED_SPECS = """local function declare(name, replaces, fn)
  op(name) {
    summary = "-", inputs = { { "x", "f32" } }, outputs = { { "y", "f32", shape = same_as "x" } },
    attrs = { { "by", scalar = "float" }, { "cap", enum = { "None", "Six", "Half" } } },
    effects = {}, replaces = replaces, kernel = map(fn),
  }
end
local function scale(v, half)
  return min(v.x * v.by, ({ None = math.huge, Six = 6, Half = half })[v.cap])
end
declare("Scale", nil, function(v) return scale(v, 0.5) end)
declare("ScaleRelu", { "Scale", "Relu" }, function(v) return max(scale(v, 0.25), 0.0) end)
declare("GeluScale", { "Gelu", "Scale" }, function(v)
  local x, k = v.x, math.sqrt(2 / math.pi)
  local gelu = 0.5 * max(x, -100) * (1 + tanh(x * fma(x * x, 0.044715 * k, k)))
  return scale({ x = gelu, by = v.by, cap = v.cap }, 0.5)
end)
"""


@pytest.mark.parametrize("templates", ["today's", "its own"])
def test_ops_from_its_templates_fuse_with_todays(release, shipped, tmp_path, templates):
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/fused.lua").write_text(FUSED_SPECS)
    if templates == "its own":
        shutil.copytree(release.tree / "templates", tmp_path / "templates")
    command = build_library(tmp_path, shipped.prefix)
    for cap in ("None", "Six", "Half"):
        scale = f"{{by=2.5, cap={cap}}}"
        for body, fused, agrees in [
            (f"t = Scale(x) {scale}\ny = Relu(t)", "ScaleRelu", cap != "Half"),
            (f"t = Gelu(x)\ny = Scale(t) {scale}", "GeluScale", True),
        ]:
            graph = f"opforge 1\nfunc main(x: f32[4]) {{\n{body}\nreturn y\n}}\n"
            (tmp_path / "a.opg").write_text(graph)
            text = run([command[0], "opt", *command[2:], "--pass", "fuse", "a.opg"], tmp_path)
            assert (f"y = {fused}(x)" in text) == agrees, text


@pytest.mark.skipif(not NVCC, reason="there is no CUDA toolkit")
def test_its_cuda_templates_build_with_todays_install(release, shipped, tmp_path):
    ops = own_project(release, tmp_path, "BiasAdd|BiasAddGrad|CollectiveReduceBiasAdd")
    shutil.copytree(release.tree / "templates", tmp_path / "templates")
    only = "generate =" + "".join(f" --only Old{op}:f32" for op in ops) + "\n"
    cuda = {"OPF_CUDA": "1", "NVCC": NVCC, "OPF_CUDA_ARCHS": "90-real"}
    build_library(tmp_path, shipped.prefix, only, **cuda)
    assert ".nv_fatbin" in run(["readelf", "-SW", "build/lib/libold.so"], tmp_path)


def test_a_broken_promise_is_seen(release, shipped, opforge, tmp_path):
    headers = shutil.copytree(shipped.prefix / "include", tmp_path / "include")
    header = headers / "opforge/tensor.h"
    header.write_text(header.read_text().replace("opf_tensor_wrap", "opf_tensor_over"))
    with pytest.raises(AssertionError, match="opf_tensor_wrap"):
        run_example(release, "bias_add.c", [headers], shipped.prefix, tmp_path)

    # The same formula, with one rounding more.
    own_project(release, tmp_path, "Gelu")
    spec = tmp_path / "specs/gelu.lua"
    spec.write_text(re.sub(r"fma\((x \* x), (.*), ", r"((\1) * (\2) + ", spec.read_text()))
    command = build_library(tmp_path, shipped.prefix)
    assert "Gelu f32" in changed(op_hashes(command, ["Gelu"], "Old"), release.record)

    (tmp_path / "docs/examples").mkdir(parents=True)
    graph = (release.tree / "docs/examples/graph.opg").read_text()
    (tmp_path / "docs/examples/graph.opg").write_text(graph.replace("f32", "f64"))
    assert changed(graph_hashes(opforge, tmp_path), release.record) == ["docs/examples/graph.opg"]
