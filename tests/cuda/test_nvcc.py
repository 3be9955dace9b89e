"""What the real compiler makes of the kernels, and what the real plug-in does without a GPU."""

import re

import emulation
import pytest
from compiling import compile_as_the_build_does, run
from flavours import GENERATOR, IS_LONG_RUN, ROOT, build

pytestmark = pytest.mark.xdist_group("plain")

HIDDEN = {"CUDA_VISIBLE_DEVICES": "", "LD_LIBRARY_PATH": str(ROOT / "build/lib")}


@pytest.mark.long
def test_an_install_has_four_targets_and_ptx(tmp_path):
    if "compute_120" not in run(emulation.nvcc(), "--list-gpu-arch").stdout:
        pytest.skip("nvcc is older than 12.8")
    config = tmp_path / "config"
    assert run("runtime/ninja/configure", config, OPF_CUDA_ARCHS="all").returncode == 0
    assert run(GENERATOR, "--out", tmp_path / "out", "--only=BiasAdd:bf16").returncode == 0
    keep = ["--keep", f"--keep-dir={tmp_path}"]
    source = tmp_path / "out/cuda/bias_add.cu"
    done = compile_as_the_build_does(source, tmp_path / "kernels.o", *keep, config=config)
    assert done.returncode == 0, done.stderr
    numbers = {re.search(r"_(\d+)\.cubin", path.name)[1] for path in tmp_path.glob("*.cubin")}
    assert numbers == {"80", "90", "100", "120"} and list(tmp_path.glob("*compute_75.ptx"))


def test_an_older_nvcc_gets_the_targets_that_it_knows(tmp_path):
    nvcc = tmp_path / "nvcc"
    nvcc.write_text(
        f'#!/bin/sh\n[ "$1" = --list-gpu-arch ] || exec "{emulation.nvcc()}" "$@"\n'
        "printf 'compute_%s\\n' 70 75 80 86 89 90\n"
    )
    nvcc.chmod(0o755)
    configure = ["runtime/ninja/configure", tmp_path / "config"]
    assert run(*configure, NVCC=nvcc, OPF_CUDA_ARCHS="all").returncode == 0
    codes = re.findall(r",code=(\w+)", (tmp_path / "config/cuda-gencodes").read_text())
    assert codes == ["sm_80", "sm_90", "compute_75"]
    done = run(*configure, NVCC=nvcc, OPF_CUDA_ARCHS="90 100-real")
    assert done.returncode == 1 and "has '100-real', but" in done.stderr
    assert "knows only 70 75 80 86 89 90" in done.stderr


def test_our_declarations_of_nccl_match_its_header():
    flags = ["-std=c++17", "-Iruntime", "-Iruntime/include", emulation.nccl_header()]
    done = run("c++", *flags, "-fsyntax-only", "tests/cuda/nccl_api.cc")
    assert done.returncode == 0, done.stderr


def test_a_mistyped_target_is_named(tmp_path):
    done = run("runtime/ninja/configure", tmp_path, OPF_CUDA_ARCHS="90 sm_80")
    assert done.returncode == 1 and "OPF_CUDA_ARCHS has 'sm_80'" in done.stderr


@pytest.mark.parametrize("is_strict", [0, 1])
def test_local_memory_gets_a_warning_or_fails_a_strict_build(tmp_path, is_strict):
    config = tmp_path / "config"
    assert run("runtime/ninja/configure", config, OPF_WERROR=str(is_strict)).returncode == 0
    (tmp_path / "local.cu").write_text(
        "__global__ void k(int *p) { int a[64]; for (int i = 0; i < 64; i++) a[i] = p[i];\n"
        "a[p[70]]++; p[0] = a[p[71]]; }\n"
    )
    done = compile_as_the_build_does(tmp_path / "local.cu", tmp_path / "local.o", config=config)
    assert bool(done.returncode) == is_strict and "Local memory used" in done.stderr


def test_a_users_specs_compile(tmp_path):
    emulation.nvcc()
    config = tmp_path / "config"
    assert run("runtime/ninja/configure", config, OPF_CUDA_ARCHS="80-real").returncode == 0
    # A sample, for time. The emulator's build compiles them all.
    sources = sorted((ROOT / "build/test-ops/cuda").glob("*.cu"))[:: 1 if IS_LONG_RUN else 7]
    assert len(sources) >= 6
    (tmp_path / "all.cu").write_text(
        "".join(
            f'#define rows rows_{path.stem}\n#include "{path}"\n#undef rows\n' for path in sources
        )
    )
    done = compile_as_the_build_does(tmp_path / "all.cu", tmp_path / "all.o", config=config)
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr


def test_the_plug_in_stands_alone_and_knows_no_stand_in():
    emulation.nvcc()
    plugin = ROOT / "build/lib/libopforge-cuda.so"
    exported = run("nm", "-D", "--defined-only", plugin).stdout.split()[2::3]
    assert exported and all(name.startswith(("opf_", "opfnn_")) for name in exported)
    assert not re.search("libcud|libnccl|libopforge", run("readelf", "-d", plugin).stdout)
    assert b"emulator" not in plugin.read_bytes()


@pytest.mark.long
def test_the_programs_for_a_gpu_build_and_say_that_there_is_none(tmp_path):
    emulation.nvcc()
    folder = build("plain", "tests/gpu-tests", "tests/gpu-bench", "tests/libreleased_ops.so")
    tests = run(folder / "tests/gpu-tests", "oracle", **HIDDEN)
    bench = run(folder / "tests/gpu-bench", tmp_path / "bench.tsv", **HIDDEN)
    assert tests.returncode == 77 and "CUDA driver" in tests.stdout
    assert bench.returncode == 1 and "CUDA driver" in bench.stderr
