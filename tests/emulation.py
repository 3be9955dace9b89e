"""Running programs of the asan flavour on emulated GPUs. See tests/cuda/emulator."""

import functools
import os
import platform
import subprocess

import pytest
from flavours import FLAVOURS, ROOT, build

FOLDER = ROOT / FLAVOURS["asan"].folder / "emulated"


@functools.cache
def nvcc():
    """Skips the test if the build has no CUDA toolkit."""
    build("plain", "cuda.stamp")
    return (ROOT / "build/config/nvcc").read_text().strip() or pytest.skip("no CUDA toolkit")


@functools.cache
def program(target):
    """Builds a target of the asan flavour and the emulated plug-in, or else skips the test."""
    nvcc()
    if tool := FLAVOURS["asan"].missing_tool():
        pytest.skip(f"{tool} is not installed")
    if platform.machine() != "x86_64":
        pytest.skip("the CUDA emulator needs x86-64")
    return build("asan", target, "emulated/libopforge-cuda.so") / target


@functools.cache
def nccl_header():
    """Skips the test unless the compiler, with the flags that this returns, finds nccl.h."""
    nvcc()
    flags = f"@{ROOT}/build/config/cuda-cflags"
    probe = ["cc", flags, "-E", "-include", "nccl.h", "-x", "c", "/dev/null"]
    if subprocess.run(probe, capture_output=True, check=False).returncode:
        pytest.skip("nccl.h is not installed")
    return flags


def need_nccl():
    nccl_header()
    program("emulated/libnccl.so.2")


def command_for(target):
    manifest = f"{FLAVOURS['asan'].folder}/tests.ninja"
    listing = ["ninja", "-f", manifest, "-t", "commands", "-s", target]
    return subprocess.check_output(listing, cwd=ROOT, text=True).strip()


def with_objects_replaced(replaced, folder):
    """Links the emulated plug-in into folder. Returns a cuda-tests that finds it beside itself."""
    plugin = f"{FOLDER.relative_to(ROOT)}/libopforge-cuda.so"
    words = command_for(plugin).replace(plugin, str(folder / "libopforge-cuda.so")).split()
    listed = [(ROOT / word[1:]).read_text() if word.endswith(".rsp") else word for word in words]
    command = " ".join(replaced.get(word, word) for word in " ".join(listed).split())
    subprocess.run(command, shell=True, cwd=ROOT, check=True)
    (folder / "cuda-tests").symlink_to(program("emulated/cuda-tests"))
    return folder / "cuda-tests"


def run(target, *arguments, **options):
    return run_file(program(target), *arguments, **options)


def run_file(path, *arguments, cwd=ROOT, **variables):
    """Returns the finished process, with stderr in its stdout."""
    return subprocess.run(
        [*FLAVOURS["asan"].launcher, path, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"LD_LIBRARY_PATH": str(FOLDER)} | variables,
        text=True,
        errors="replace",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
