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
