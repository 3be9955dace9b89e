"""docs/python.md, with the package that was installed from the wheel."""

import importlib.util
import re
import shutil
import sys
from pathlib import Path

import emulation
import pytest
from flavours import FIXED_ADDRESSES, ROOT
from installing import SHARED, run
from manual import sample

pytestmark = SHARED
HERE = ROOT / "tests/installed"
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]


@pytest.mark.parametrize("script", ["with_numpy.py", "with_nn.py", "with_build.py"])
def test_with_numpy(shipped, tmp_path, script):
    assert " passed" in run([*PYTEST, HERE / script], tmp_path, PYTHONPATH=shipped.site)


def test_the_extension_needs_only_the_stable_abi_of_its_tag(shipped):
    (wheel,) = shipped.site.glob("opforge-*.dist-info/WHEEL")
    assert "Tag: cp310-abi3-" in wheel.read_text()
    needed = run("nm -DuP opforge/_native.abi3.so", shipped.site)
    names = set(re.findall(r"^_?Py\w+", needed, re.M))
    known = re.findall(r"^\w+$", (HERE / "stable_abi.txt").read_text(), re.M)
    assert "PyCapsule_New" in names and not names - set(known)


def test_no_macro_returns_a_reference_that_it_has_not_taken():
    """Those of newer headers count on None and its kin being immortal, and need no symbol."""
    sources = list((ROOT / "runtime/python").glob("*.c"))
    assert sources and not [file for file in sources if "Py_RETURN_" in file.read_text()]


@pytest.fixture
def emulator():
    """The variables that give Python emulated GPUs, whose plug-in is built with ASan."""
    emulation.program("emulated/libcuda.so.1")
    runtime = run("clang -print-file-name=libclang_rt.asan-x86_64.so", "/").strip()
    if not Path(runtime).is_absolute():
        pytest.skip("clang has no shared ASan runtime")
    return [
        f"LD_LIBRARY_PATH={emulation.FOLDER}",
        f"LD_PRELOAD={runtime} libstdc++.so.6",
        "ASAN_OPTIONS=detect_leaks=0",
    ]


def test_with_emulated_cuda(emulator, shipped, tmp_path):
    command = [*FIXED_ADDRESSES, "env", *emulator, *PYTEST, "-s", HERE / "with_emulated_cuda.py"]
    assert " passed" in run(command, tmp_path, PYTHONPATH=shipped.site)


def test_the_samples_print_what_they_say(shipped, tmp_path):
    calls = sample("python.md", "opforge.bias_add(", "python")
    rows = sample("python.md", "opforge.softmax(", "python")
    for script in calls, rows, sample("python.md", "multiprocessing", "python"):
        (tmp_path / "sample.py").write_text(script)
        said = run([sys.executable, "sample.py"], tmp_path, PYTHONPATH=shipped.site)
        assert said.splitlines() == re.findall(r"  # (.*)", script)


def test_the_functions_are_typed(shipped, tmp_path):
    script = sample("python.md", "opforge.bias_add(", "python")
    script += sample("python.md", "opforge.softmax(", "python")
    (tmp_path / "typed.py").write_text(script + 'opforge.bias_add(value, bias, "CHW")\n')
    said = run("mypy --strict typed.py", tmp_path, succeeds=False, PYTHONPATH=shipped.site)
    assert "Literal['NHWC', 'NCHW']" in said and "Found 1 error" in said, said
    run(["mypy", "--strict", "--cache-dir", tmp_path / ".mypy_cache", "opforge"], shipped.site)


@pytest.mark.long
def test_installing_from_a_git_url(shipped, tmp_path):
    command = sample("python.md", "git+")
    run(command, tmp_path, REPOSITORY=shipped.trimmed.as_uri(), PIP_TARGET=".", **shipped.offline)
    script = sample("python.md", "opforge.bias_add(", "python") + "print(hasattr(opforge, 'relu'))"
    assert run([sys.executable, "-c", script], tmp_path) == "[2. 3. 4.]\nFalse\n"
    (tmp_path / "specs").mkdir()
    shutil.copy(ROOT / "docs/examples/scale_shift_leaky.lua", tmp_path / "specs")
    script = sample("python.md", 'opforge.build("specs/")', "python")
    said = run([sys.executable, "-c", script], tmp_path, OPF_CACHE=tmp_path / "cache")
    assert said.splitlines() == re.findall(r"  # (.*)", script)


def run_c(name, prefix, folder, *flags):
    includes = [f"-I{prefix}/include", f"-I{prefix}/share/opforge/runtime", *flags]
    libraries = [prefix / "lib/libopforge.a", "-pthread", "-lm", "-ldl"]
    run(["cc", *includes, HERE / name, *libraries], folder)
    run(["./a.out"], folder)


def test_the_c_adaptor(shipped, tmp_path):
    run_c("dlpack_round_trip.c", shipped.prefix, tmp_path)


def test_our_declarations_match_dlpacks_own_header(shipped, tmp_path):
    package = importlib.util.find_spec("tvm_ffi") or pytest.skip("apache-tvm-ffi has the header")
    run_c("dlpack_layout.c", shipped.prefix, tmp_path, f"-I{Path(package.origin).parent}/include")
