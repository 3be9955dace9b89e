"""What the real compiler makes of the kernels, and what the real plug-in does without a GPU."""

import os
import re
import subprocess

import emulation
import pytest
from flavours import GENERATOR, ROOT, build

pytestmark = pytest.mark.xdist_group("plain")

HIDDEN = {"CUDA_VISIBLE_DEVICES": "", "LD_LIBRARY_PATH": str(ROOT / "build/lib")}


def run(*command, **variables):
    return subprocess.run(
        command, cwd=ROOT, env=os.environ | variables, text=True, capture_output=True, check=False
    )


def compile_as_the_build_does(source, output, *flags, config=None):
    emulation.nvcc()
    command = run("ninja", "-t", "commands", "-s", "build/obj/out/cuda/relu.o").stdout.strip()
    command = command.replace("out/cuda/relu.cu", str(source))
    command = command.replace("build/obj/out/cuda/relu.o", str(output))
    command = command.replace("build/config", str(config or "build/config"))
    return run("sh", "-c", " ".join([command, *flags]))


@pytest.fixture(scope="module")
def trimmed(tmp_path_factory):
    out = tmp_path_factory.mktemp("trimmed")
    ops = ["BiasAdd", "BiasAddGrad", "CollectiveReduceBiasAdd"]
    emulation.nvcc()
    done = run(GENERATOR, "--out", out, *(f"--only={op}:f32,bf16" for op in ops))
    assert done.returncode == 0, done.stderr
    return out


@pytest.mark.parametrize(
    "op, kernel, stores",
    [
        ("bias_add", "map_kernel", True),
        ("bias_add_grad", "(?:columns|planes)_kernel", False),
        ("collective_reduce_bias_add", "merge_kernel", True),
    ],
)
def test_f32_and_bf16_move_16_bytes_at_a_time(trimmed, tmp_path, op, kernel, stores):
    keep = ["--keep", f"--keep-dir={tmp_path}"]
    done = compile_as_the_build_does(trimmed / f"cuda/{op}.cu", tmp_path / "kernels.o", *keep)
    assert done.returncode == 0, done.stderr
    entries = next(tmp_path.glob("*.ptx")).read_text().split(".entry ")[1:]
    for dtype in ["f32", "bf16"]:
        chosen = [text for text in entries if re.match(rf"\w*{kernel}\w*_{dtype}_", text)]
        assert chosen
        for text in chosen:
            assert re.search(r"ld\.global(\.nc)?\.v4\.[ubf]32", text)
            assert not stores or re.search(r"st\.global\.v4\.[ubf]32", text)
            assert not re.search(r"\b(atom|red)\.|\b(div|rem)\.[su]64|\bfma\.", text)
            assert "planes" not in text.split("(")[0] or "shfl.sync.down" in text


def test_an_install_has_four_targets_and_ptx(trimmed, tmp_path):
    config = tmp_path / "config"
    assert run("runtime/ninja/configure", config, OPF_CUDA_ARCHS="all").returncode == 0
    keep = ["--keep", f"--keep-dir={tmp_path}"]
    source = trimmed / "cuda/bias_add.cu"
    done = compile_as_the_build_does(source, tmp_path / "kernels.o", *keep, config=config)
    assert done.returncode == 0, done.stderr
    numbers = {re.search(r"_(\d+)\.cubin", path.name)[1] for path in tmp_path.glob("*.cubin")}
    assert numbers == {"80", "90", "100", "120"} and list(tmp_path.glob("*compute_75.ptx"))


def test_a_mistyped_target_is_named(tmp_path):
    done = run("runtime/ninja/configure", tmp_path, OPF_CUDA_ARCHS="90 sm_80")
    assert done.returncode == 1 and "OPF_CUDA_ARCHS has 'sm_80'" in done.stderr


def test_local_memory_fails_the_build(tmp_path):
    (tmp_path / "local.cu").write_text(
        "__global__ void k(int *p) { int a[64]; for (int i = 0; i < 64; i++) a[i] = p[i];\n"
        "a[p[70]]++; p[0] = a[p[71]]; }\n"
    )
    done = compile_as_the_build_does(tmp_path / "local.cu", tmp_path / "local.o")
    assert done.returncode != 0 and "Local memory used" in done.stderr


def test_a_users_specs_compile(tmp_path):
    emulation.nvcc()
    sources = sorted((ROOT / "build/test-ops/cuda").glob("*.cu"))
    assert len(sources) >= 9
    (tmp_path / "all.cu").write_text(
        "".join(
            f'#define rows rows_{path.stem}\n#include "{path}"\n#undef rows\n' for path in sources
        )
    )
    done = compile_as_the_build_does(tmp_path / "all.cu", tmp_path / "all.o")
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr


def test_the_plug_in_stands_alone_and_knows_no_stand_in():
    emulation.nvcc()
    plugin = ROOT / "build/lib/libopforge-cuda.so"
    exported = run("nm", "-D", "--defined-only", plugin).stdout.split()[2::3]
    assert exported and all(name.startswith("opf_") for name in exported)
    assert not re.search("libcud|libnccl|libopforge", run("readelf", "-d", plugin).stdout)
    assert b"emulator" not in plugin.read_bytes()


def test_the_programs_for_a_gpu_build_and_say_that_there_is_none(tmp_path):
    emulation.nvcc()
    folder = build("plain", "tests/gpu-tests", "tests/gpu-bench")
    tests = run(folder / "tests/gpu-tests", "oracle", **HIDDEN)
    bench = run(folder / "tests/gpu-bench", tmp_path / "bench.tsv", **HIDDEN)
    assert tests.returncode == 77 and "CUDA driver" in tests.stdout
    assert bench.returncode == 1 and "CUDA driver" in bench.stderr


def test_dev_gpu_needs_neither_lua_nor_cmocka():
    commands = run("ninja", "-f", "tests/cuda/standalone.ninja", "-t", "commands").stdout
    assert "out/cuda/bias_add.cu" in commands and not re.search(
        "lua|-lcmocka|opforge-gen", commands
    )


def test_dev_gpu_says_when_there_is_no_gpu(tmp_path):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho No devices were found\nexit 6\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    done = run("./dev", "gpu", PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert done.returncode == 1 and "There is no GPU here" in done.stderr
