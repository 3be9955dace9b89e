"""docs/install.md, followed from outside the checkout."""

import json
import re
import shutil
import sys

import numpy as np
import pytest
from flavours import GENERATOR, ROOT
from installing import SHARED, copy_checkout, own_project, run
from manual import sample

pytestmark = SHARED
NVCC = (ROOT / "build/config/nvcc").read_text().strip()
CUDA = {"OPF_CUDA": "1", "NVCC": NVCC}

NATIVE_SPEC = r'''op "Answer" {
  summary = 'Says """42""" \\ and more.', inputs = {}, effects = {}, devices = { "cpu" },
  attrs = { { "lambda", scalar = "int", default = 42 },
            { "shape", list = "int", default = { 1 } } },
  outputs = { { "a", "i32", shape = value_of "shape" }, { "b", "i32", shape = value_of "shape" } },
  kernel = native "answer",
}
'''
NATIVE_KERNEL = """#include "core/call.h"
opf_status answer_cpu(const opf_call *call, opf_error *error) {
    (void)error;
    *(int32_t *)call->outputs[0]->data = (int32_t)call->attrs[0].integer;
    *(int32_t *)call->outputs[1]->data = -1;
    return OPF_OK;
}
"""


def exported(library):
    return re.findall(r"\S+$", run(["nm", "-D", "--defined-only", library], "/"), re.MULTILINE)


def test_a_c_program_builds_through_pkg_config(shipped, tmp_path):
    project = own_project(tmp_path / "project")
    # pkg-config cannot quote what is not ASCII, so it gets a plain name for the prefix.
    (tmp_path / "a prefix").symlink_to(shipped.prefix)
    assert (
        run(sample("install.md", "pkg-config"), project, PREFIX=tmp_path / "a prefix")
        == "11 22 13 24\n"
    )
    assert "[libopforge.so.0]" in run("readelf -d plain", project)


def test_the_library_exports_only_its_own_names(shipped):
    names = exported(shipped.prefix / "lib/libopforge.so")
    assert "opf_bias_add" in names and all(re.match("opf(nn|orge)?_", n) for n in names), names


def check_leaky(shipped, project, library, factor=0.25):
    x, skip = np.random.default_rng(1).standard_normal((2, 3, 37), dtype="f4")
    arrays = {"x": x, "scale": x[0], "shift": x[1], "skip": skip}
    for name, array in arrays.items():
        np.save(project / name, array)
    command = sample("install.md", "--load").replace("build/lib/libmy_ops.so", library)
    total = x * x[0] + x[1] + skip
    for isa in [{}, {"OPF_ISA": "scalar"}]:
        run(command, project, PREFIX=shipped.prefix, **isa)
        assert (np.load(project / "y.npy") == np.where(total > 0, total, total * factor)).all()


def test_cmake_builds_own_specs_and_follows_their_changes(shipped, tmp_path):
    project = own_project(tmp_path / "my project")
    lists = project / "CMakeLists.txt"
    assert sample("install.md", "find_package", "cmake") in lists.read_text()
    assert run(sample("install.md", "cmake -S"), project, PREFIX=shipped.prefix).endswith(
        "\n5 -3.25\n"
    )
    check_leaky(shipped, project, "build/cmake/libmy_ops.so")

    spec = project / "specs/scale_shift_leaky.lua"
    spec.write_text(spec.read_text().replace("0.25", "0.5"))
    run("cmake --build build/cmake", project)
    check_leaky(shipped, project, "build/cmake/libmy_ops.so", 0.5)

    (project / "answer.lua").write_text(NATIVE_SPEC)
    (project / "answer.c").write_text(NATIVE_KERNEL)
    more = """opforge_add_ops(more-ops SPECS answer.lua SOURCES answer.c NO_CUDA)
    add_executable(plain plain.c)
    target_link_libraries(plain opforge::static)"""
    lists.write_text(lists.read_text() + more)
    assert run("cmake --build build/cmake; build/cmake/plain", project).endswith("11 22 13 24\n")
    script = "import more_ops as m; print(*m.answer(), m.answer(lambda_=7)[0], m.answer.__doc__)"
    said = run([sys.executable, "-c", script], project / "build/cmake", PYTHONPATH=shipped.site)
    assert said.startswith('[42] [-1] [7] Says """42""" \\ and more.')


def test_ninja_builds_own_specs_for_the_command_and_python(shipped, tmp_path):
    project = own_project(tmp_path / "my project")
    run(sample("install.md", "ops.ninja"), project, PREFIX=shipped.prefix)
    assert "no work to do" in run("ninja", project)
    check_leaky(shipped, project, "build/lib/libmy_ops.so")
    script = sample("python.md", "import my_ops", "python")
    said = run([sys.executable, "-c", script], project / "build/lib", PYTHONPATH=shipped.site)
    assert said == "[[ 5.   -3.25]]\n"
    apart = {"cwd": project / "out/python", "PYTHONPATH": shipped.site}
    said = run([sys.executable, "-Bc", script], succeeds=False, **apart)
    assert "ImportError: there is no " in said and "call opforge.load" in said
    load = "import opforge; opforge.load('../../build/lib/libmy_ops.so')\n"
    assert run([sys.executable, "-Bc", load + script], **apart) == "[[ 5.   -3.25]]\n"

    spec = project / "specs/scale_shift_leaky.lua"
    spec.write_text(spec.read_text().replace("0.25", "0.5"))
    review = run(sample("install.md", '" --diff'), project, PREFIX=shipped.prefix)
    assert review.startswith(sample("install.md", "[breaks callers]", "")), review[:400]
    assert "/dev/null" not in review
    (project / "specs/answer.lua").write_text(NATIVE_SPEC)
    (project / "answer.c").write_text(NATIVE_KERNEL)
    manifest = project / "build.ninja"
    manifest.write_text(f"native = a.o\n{manifest.read_text()}build a.o: cc answer.c\n")
    run("ninja", project)
    check_leaky(shipped, project, "build/lib/libmy_ops.so", 0.5)

    command = shipped.prefix / "bin/opforge"
    assert "ScaleShiftLeaky (" in run(
        [command, "ops", "--load=libmy_ops.so"], project / "build/lib"
    )
    (project / "stale.c").write_text("void opf_gone(void);\nvoid use(void) { opf_gone(); }\n")
    run("cc -shared -fPIC stale.c -o stale.so", project)
    for library, said in [
        ("none.so", "cannot load the op library"),
        ("stale.so", "regenerate and rebuild it"),
        (shipped.prefix / "lib/libopforge.so", "is no op library"),
    ]:
        assert said in run([command, "ops", "--load", library], project, succeeds=False)
    assert "--load needs a value" in run([command, "ops", "--load"], project, succeeds=False)


def test_python_gives_an_unsigned_attribute_all_of_u64(shipped, tmp_path):
    (tmp_path / "specs").mkdir()
    shutil.copy(ROOT / "tests/installed/edges.lua", tmp_path / "specs")
    only = "END\ngenerate = --only UnsignedCap\n"
    run(
        sample("install.md", "ops.ninja").replace("END\n", only, 1), tmp_path, PREFIX=shipped.prefix
    )
    script = """import my_ops, numpy
for top in (2**64 - 2, -1):
    print(my_ops.unsigned_cap(numpy.uint64([2**64 - 1]), top=top), flush=True)"""
    folder = tmp_path / "build/lib"
    said = run([sys.executable, "-c", script], folder, succeeds=False, PYTHONPATH=shipped.site)
    assert said.startswith(f"[{2**64 - 2}]") and "top is -1, but must be an unsigned" in said


@pytest.mark.skipif(not NVCC, reason="there is no CUDA toolkit")
def test_cmake_refuses_a_kernel_that_uses_local_memory(shipped, tmp_path):
    (tmp_path / "answer.lua").write_text(NATIVE_SPEC)
    (tmp_path / "local.cu").write_text(
        "__global__ void k(int *p) { int a[64]; for (int i = 0; i < 64; i++) a[i] = p[i];\n"
        "a[p[70]]++; p[0] = a[p[71]]; }\n"
    )
    (tmp_path / "CMakeLists.txt").write_text("""project(local C)
    find_package(opforge)
    opforge_add_ops(local SPECS answer.lua SOURCES local.cu)""")
    variables = {"PREFIX": shipped.prefix, "OPF_CUDA_ARCHS": "90-real", **CUDA}
    said = run(sample("install.md", "cmake -S"), tmp_path, succeeds=False, **variables)
    assert "Local memory used" in said


@pytest.mark.skipif(not NVCC, reason="there is no CUDA toolkit")
@pytest.mark.parametrize(
    ("words", "library"), [("ops.ninja", "build/lib"), ("cmake -S", "build/cmake")]
)
def test_own_specs_get_cuda_kernels(shipped, tmp_path, words, library):
    project = own_project(tmp_path / "project")
    spec = project / "specs/scale_shift_leaky.lua"
    spec.write_text(re.sub(r"type = {.*?}", 'type = { "f32" }', spec.read_text()))
    run(
        sample("install.md", words),
        project,
        PREFIX=shipped.prefix,
        OPF_CUDA_ARCHS="90-real",
        **CUDA,
    )
    library += "/libmy_ops.so"
    names = exported(project / library)
    assert "opf_library_my_ops_cuda" in names and all(n.startswith("opf_") for n in names), names
    assert ".nv_fatbin" in run(["readelf", "-SW", library], project)
    check_leaky(shipped, project, library)


def test_an_install_names_every_gpu_target_and_finds_its_plugins(shipped, tmp_path):
    assert (shipped.prefix / "share/opforge/runtime/ninja/cuda-archs").read_text() == "all\n"
    run(["runtime/install/install", tmp_path], ROOT)
    plugins = {path.name for path in (ROOT / "build/lib").glob("libopforge-*.so")}
    assert {path.name for path in (tmp_path / "lib").glob("libopforge-*.so")} == plugins
    said = run([tmp_path / "bin/opforge", "devices"], "/")
    assert ("cannot be loaded" in said) == ("libopforge-cuda.so" not in plugins), said


@pytest.mark.long
def test_a_trimmed_library_builds_without_lua_and_is_small(shipped, tmp_path):
    tree = shutil.copytree(shipped.trimmed, tmp_path / "tree")
    shutil.rmtree(tree / "gen")
    run(sample("install.md", "standalone.ninja"), tree, PREFIX=tmp_path / "p", CFLAGS="-O2")
    project = own_project(tmp_path / "project")
    (project / "empty.c").write_text('#include <stdio.h>\nint main(void) { printf("%g", 1.0); }')
    link = "cc -O2 -I../p/include -Wl,--gc-sections {0}.c ../p/lib/libopforge.a -lm -pthread -o {0}"
    assert (
        run(f"{link.format('plain')}; {link.format('empty')}; ./plain", project) == "11 22 13 24\n"
    )
    assert (project / "plain").stat().st_size - (project / "empty").stat().st_size < 100_000


def test_releasing_and_repairing_a_conflict(tmp_path):
    tree = copy_checkout(tmp_path)
    (tree / "out/sources.ninja").write_text("<<<<<<< ours\n")
    repair, release = sample("install.md", "git add out"), sample("install.md", "--compatible")
    run(f"git init -q; {repair}{release}", tree)
    assert (tree / "out/sources.ninja").read_text() == (ROOT / "out/sources.ninja").read_text()


def test_the_compile_commands_need_no_shell():
    entries = json.loads((ROOT / "build/compile_commands.json").read_text())
    commands = {entry["file"]: entry["command"] for entry in entries}
    assert {"gen/main.c", "runtime/core/call.c", "out/cpu/bias_add.c"} <= commands.keys()
    assert not any("$(" in command for command in commands.values())


def test_the_editor_definitions_have_every_word(tmp_path):
    sources = "".join(path.read_text() for path in (ROOT / "gen").rglob("*.c"))
    candidates = ", ".join(set(re.findall(r'"[a-z][a-z0-9_]*"', sources)))
    (tmp_path / "words.lua").write_text(f"""for _, word in ipairs({{ {candidates} }}) do
      if pcall(function() return _ENV[word] end) then print(word) end
    end return true""")
    words = set(run([GENERATOR, "--specs", tmp_path, "--out", tmp_path / "out"], ROOT).split())
    lua = "assert error getmetatable ipairs math next pairs pcall print rawequal rawget"
    lua += " rawlen rawset require select setmetatable string table tonumber tostring type utf8"
    text = (ROOT / "specs/meta/opforge.lua").read_text()
    assert set(re.findall(r"^(?:function )?(\w+)(?: =|\()", text, re.M)) == words - set(lua.split())
