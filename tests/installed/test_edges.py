"""A user's op library with awkward names, paths and numbers, built against an install."""

import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from flavours import GENERATOR, ROOT, lock
from installing import run
from manual import sample

pytestmark = pytest.mark.xdist_group("edges")
HEADERS = ["-D_GNU_SOURCE", f"-I{ROOT}/runtime", f"-I{ROOT}/runtime/include", "-Iout/include"]

# It includes the headers whose macros the operands are named after.
PROGRAM = r"""#include <math.h>
#include <signal.h>
#include <stdio.h>

#include "my_ops/ops.h"
#include "opforge.h"

int main(void) {
    const int64_t shape[] = {1};
    float x = 5, y = 0, z = 0;
    const opf_tensor tx = opf_tensor_wrap(&x, OPF_F32, 1, shape);
    const opf_tensor ty = opf_tensor_wrap(&y, OPF_F32, 1, shape);
    const opf_tensor tz = opf_tensor_wrap(&z, OPF_F32, 1, shape);
    const opf_view_attrs view = OPF_VIEW_ATTRS_INIT;
    int failed = opf_view(NULL, &tx, &tx, &view, &ty, &tz, NULL) != OPF_OK;
    failed |= opf_sync_(NULL, &ty, NULL, &ty, NULL) != OPF_OK || opf_sync(NULL, NULL) != OPF_OK;
    failed |= opf_call(NULL, &tz, NULL, &tz, NULL) != OPF_OK;
    printf("%g %g\n", y, z);

    uint8_t byte = 7;
    const opf_tensor bytes = opf_tensor_wrap(&byte, OPF_U8, 1, shape);
    opf_cap_attrs cap = OPF_CAP_ATTRS_INIT;
    cap.top = 256;
    opf_error error;
    failed |= opf_cap(NULL, &bytes, &cap, &bytes, &error) != OPF_INVALID_ARGUMENT;
    printf("%d %s\n", byte, error.message);
    return failed;
}
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    home = tmp_path_factory.mktemp("edges") / 'R&D\'s "#1" [*?]; <a|b>, `\\'
    prefix, project = home / "prefix", home / "project"
    (project / "specs").mkdir(parents=True)
    with lock("plain"):
        run([ROOT / "runtime/install/install", prefix], project)
    shutil.copy(ROOT / "tests/installed/edges.lua", project / "specs/it's.lua")
    shutil.copy(ROOT / "tests/specs/edges.lua", project / "specs/R&D.lua")
    (project / "specs/reverse.lua").write_text(sample("specs.md", 'op "Reverse"', "lua"))
    (project / "reverse.c").write_text(sample("specs.md", "reverse_cpu", "c"))
    script = sample("install.md", "ops.ninja").replace("END\n", "END\nnative = reverse.o\n", 1)
    run(script.replace("\nEND", "\nbuild reverse.o: cc reverse.c\nEND"), project, PREFIX=prefix)
    return SimpleNamespace(prefix=prefix, project=project)


def call(own, op, inputs, outputs=1, succeeds=True, **attrs):
    """Returns the outputs as lists, or else the message."""
    command = [own.prefix / "bin/opforge", "run", "--load", "build/lib/libmy_ops.so", op]
    for number, array in enumerate(inputs):
        np.save(own.project / f"x{number}.npy", array)
        command.append(f"x{number}.npy")
    results = [own.project / f"y{number}.npy" for number in range(outputs)]
    for path in results:
        path.unlink(missing_ok=True)
        command += ["-o", path.name]
    command += [f"--attr={name}={value}" for name, value in attrs.items()]
    said = run(command, own.project, succeeds)
    assert all(path.exists() == succeeds for path in results)
    return [np.load(path).tolist() for path in results] if succeeds else said


@pytest.mark.parametrize(
    ("pre", "post", "wanted"),
    [
        ("Relu", "Neg_Abs", [0, -3]),
        ("Relu", "Abs", [0, 3]),
        ("Relu_Neg", "Neg_Abs", [0, -3]),
        ("Relu_Neg", "Abs", [0, 3]),
    ],
)
def test_each_variant_runs_its_own_kernel(own, pre, post, wanted):
    assert call(own, "JoinedValues", [np.float32([-2, 3])], pre=pre, post=post) == [wanted]


def test_formulas_with_borrowed_words_are_told_apart(own):
    inputs = [np.float32([2]), np.float32([3])]
    assert call(own, "BorrowedWords", inputs, 2, mode="Outputs") == [[30], [5]]
    assert call(own, "BorrowedWords", inputs, 2, mode="Kernel") == [[27], [3]]
    page = (own.project / "out/docs/borrowed_words.md").read_text()
    assert "`t1 = t1_ + inf_; y = t1 * t1 + t1_; z = min(t1, inf_)`" in page


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
def test_an_attribute_must_fit_the_kernels_type(own, dtype):
    lowest, highest = np.iinfo(dtype).min, np.iinfo(dtype).max
    x = np.array([lowest, 1, highest], dtype)
    highest_top = min(highest, 2**63 - 1)
    for top in (lowest, highest_top):
        assert call(own, "Cap", [x], top=top) == [[lowest, min(1, top), top]]
    for top in (lowest - 1, highest_top + 1):
        said = call(own, "Cap", [x], succeeds=False, top=top)
        rule = f"from {lowest} to {highest_top}" if -(2**63) <= top < 2**63 else "of 64 bits"
        assert re.search(f"Cap: top is '?{top}.*{rule}", said), said


def test_an_attribute_of_unsigned_kernels_has_all_of_u64(own):
    x = np.uint64([1, 2**64 - 1])
    assert call(own, "UnsignedCap", [x]) == [[1, 0x9E3779B97F4A7C15]]
    for top in (1, 2**63, 2**64 - 1):
        assert call(own, "UnsignedCap", [x], top=top) == [[1, top]]
    for top in (-1, 2**64):
        assert "from 0 to 1844" in call(own, "UnsignedCap", [x], succeeds=False, top=top)
    assert "at least 1" in call(own, "UnsignedCap", [x], succeeds=False, top=0)
    said = call(own, "UnsignedCap", [np.uint8([1])], succeeds=False)
    assert "top is 11400714819323198485, but the kernel computes in u8" in said


def test_a_bound_may_be_of_the_upper_half_of_u64(own):
    x = np.uint64([2**64 - 1])
    assert call(own, "HighCap", [x], top=2**63 + 1) == [[2**63 + 1]]
    assert f"at least {2**63}" in call(own, "HighCap", [x], succeeds=False, top=5)


def test_an_attribute_that_only_wraps_may_be_signed_or_not(own):
    assert call(own, "Scale", [np.uint32([7])], by=-1) == [[2**32 - 7]]
    assert call(own, "Scale", [np.int32([1])], by=0x9E3779B9) == [[0x9E3779B9 - 2**32]]
    for op, by in [("Scale", -2), ("UnsignedScale", -2), ("UnsignedScale", 2**64 - 2)]:
        assert call(own, op, [np.uint64([3])], by=by) == [[2**64 - 6]]
    for by in (-(2**31) - 1, 2**32):
        said = call(own, "Scale", [np.uint32([7])], succeeds=False, by=by)
        assert f"from {-(2**31)} to {2**32 - 1}" in said


def test_u64_constants_reach_the_top(own):
    odd, highest = 0x9E3779B97F4A7C15, 2**64 - 1
    wanted = [(3 * odd + highest) % 2**64, 1, 1]
    assert call(own, "RangeEnds", [np.uint64([3, odd, highest])]) == [wanted]
    assert call(own, "Step", [np.uint64([[highest, 5], [highest, odd]])]) == [[highest, 5]]


@pytest.mark.parametrize("compiler", ["cc", "c++ -x c++"])
def test_typed_functions_have_their_names_beside_the_runtimes(own, compiler):
    (own.project / "edges.c").write_text(PROGRAM)
    script = f"""pkg-config --cflags --libs opforge |
      xargs {compiler} -D_GNU_SOURCE -Wall -Werror -Iout/include edges.c -Lbuild/lib -lmy_ops
      ./a.out"""
    (own.project / "lib").unlink(missing_ok=True)
    (own.project / "lib").symlink_to(own.prefix / "lib")  # a search path cannot hold a semicolon
    paths = {"PKG_CONFIG_PATH": "lib/pkgconfig", "LD_LIBRARY_PATH": "lib:build/lib"}
    assert run(script, own.project, **paths) == (
        "20 120\n7 Cap: top is 256, but the kernel computes in u8, so it must be from 0 to 255\n"
    )


def test_the_manuals_native_op_runs_and_more_are_installed(own):
    assert call(own, "Reverse", [np.float32([1, 2, 3])]) == [[3, 2, 1]]
    assert (own.prefix / "share/opforge/runtime/cpu/native/transpose.c").is_file()
    assert (own.prefix / "share/opforge/runtime/cuda/native/transpose.cu").is_file()


def test_ninja_follows_odd_paths(own):
    assert "no work to do" in run("ninja", own.project)
    for path in (own.project / "specs/it's.lua", own.prefix / "share/opforge/templates/op.c.in"):
        path.touch()
        assert "GENERATE" in run("ninja", own.project)
        assert "no work to do" in run("ninja", own.project)


def test_cmake_takes_wildcards_in_paths_as_text(tmp_path):
    home = tmp_path / "R&D's [1]*"
    (home / "specs").mkdir(parents=True)
    with lock("plain"):
        run([ROOT / "runtime/install/install", home / "prefix"], home)
    shutil.copy(ROOT / "tests/specs/edges.lua", home / "specs/it's.lua")
    (home / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.18)
      project(edges C)
      find_package(opforge REQUIRED)
      opforge_add_ops(my_ops SPECS specs ONLY JoinedValues)""")
    script = """cmake -S . -B b -DCMAKE_PREFIX_PATH="$PWD/prefix"; cmake --build b
      prefix/bin/opforge ops --load b/libmy_ops.so"""
    assert "JoinedValues (" in run(script, home)


def generate(folder, specs):
    (folder / "ops.lua").write_text(specs)
    options = ["--specs", "ops.lua", "--templates", ROOT / "templates", "--library", "mine"]
    return run([GENERATOR, *options], folder)


def runtime_names():
    text = "".join(path.read_text() for path in (ROOT / "runtime").rglob("*.h"))
    return set(re.findall(r"\bopf_([a-z][a-z0-9_]*[a-z0-9])\b", text))


def test_no_name_of_the_runtime_keeps_an_op_from_having_it(tmp_path):
    # Two ops of one library cannot be called X and XOp.
    names = {re.sub("_(op|attrs|kernels)$", "", name) for name in runtime_names()}
    assert not [name for name in names if re.search("_on_cuda$|_kernels_(scalar|avx|neon)", name)]
    specs = "".join(
        f'op "{name.title().replace("_", "")}" {{ summary = "-", inputs = {{}}, outputs = {{}},'
        ' effects = {}, kernel = native "stem" }\n'
        for name in sorted(names)
        if "_kernels_" not in name
    )
    generate(tmp_path, specs)
    layers = "core/checks.h cpu/kernel.h collectives/all_reduce.h graph/exec/plan.h"
    inner = [f"-include{header}" for header in layers.split()]
    sources = [f"out/ops/{name}.c" for name in ("call", "cpu", "op", "status", "error_set")]
    check = ["cc", "-fsyntax-only", "-Wall", "-Werror", *HEADERS]
    run([*check, *inner, "out/library.c"], tmp_path)
    run([*check, *sources], tmp_path)
    run(
        [*check, f"-I{ROOT}/out/include", "-includeopforge/graph.h", "out/include/mine/ops.h"],
        tmp_path,
    )


def test_the_built_in_ops_have_their_usual_symbols():
    """They would lose them to a runtime header that took one of their names."""
    headers = "".join(path.read_text() for path in (ROOT / "out/include").rglob("*.h"))
    assert " opf_relu(" in headers and not re.findall(r"\b(?:opf|OPF)_\w*_\b", headers)


def test_a_graph_keeps_an_unsigned_attribute(own):
    graph = f"""opforge 1
    func main(x: u64[1]) {{
      y = UnsignedCap(x) {{top={2**64 - 2}}}
      return y
    }}"""
    (own.project / "cap.opg").write_text(graph)
    command = [own.prefix / "bin/opforge", "opt", "--load", "build/lib/libmy_ops.so", "cap.opg"]
    assert f"{2**64 - 2}" in run(command, own.project)


def test_every_macro_that_kernels_see_can_name_an_operand_or_is_refused(tmp_path):
    scalar = ["cc", "-DOPF_FOR_SCALAR", *HEADERS]
    seen = run([*scalar, "-dM", "-E", "-includestdlib.h", ROOT / "runtime/cpu/vec.h"], tmp_path)
    macros = re.findall(r"^#define ([A-Za-z]\w*) ", seen, re.MULTILINE)
    refused = r"OPF_|U?INT|FLT_|L?DBL_|.*_(MIN|MAX|WIDTH)$"
    reserved = set((ROOT / "gen/spec/reserved.c").read_text().replace('"', " ").split())
    names = sorted(n for n in macros if n not in reserved and not re.match(refused, n))
    assert "M_2_PI" in names
    generate(
        tmp_path,
        f"""local names = {{ {", ".join(map(repr, names))} }}
        for first = 1, #names, 7 do
          local inputs = {{ {{ "x", "f32" }} }}
          for i = first, math.min(first + 6, #names) do
            inputs[#inputs + 1] = {{ names[i], "f32", shape = same_as "x" }}
          end
          op("Sum" .. first) {{
            summary = "-", inputs = inputs, outputs = {{ {{ "y", "f32", shape = same_as "x" }} }},
            effects = {{}}, kernel = map(function(v)
              local sum = 0
              for _, input in ipairs(inputs) do sum = sum + v[input[1]] end
              return sum
            end) }}
        end""",
    )
    kernels = [f"-include{path}" for path in (tmp_path / "out/cpu").iterdir()]
    run([*scalar, "-fsyntax-only", "-Werror", *kernels, "out/include/mine/ops.h"], tmp_path)
