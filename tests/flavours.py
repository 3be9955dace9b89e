"""The ways in which the library and the C suites are built for testing.

    python tests/flavours.py FLAVOUR [TARGET]...

builds the targets, which are relative to the flavour's folder (default: tests/runtime-tests).
"""

import contextlib
import fcntl
import functools
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GENERATOR = ROOT / "build/bin/opforge-gen"


@dataclass(frozen=True)
class Flavour:
    folder: str
    cc: str | None = None  # None keeps what `./dev build` was given
    cflags: str | None = None
    standalone: bool = False  # static, and without the cmocka library
    launcher: tuple[str, ...] = ()
    # Its runtime-tests takes these from the plain flavour, to save building them again.
    plain_library: bool = False
    plain_test_ops: bool = False
    # For generated files, after cflags: verifiers and typed functions, and then kernels.
    op_flags: str = ""
    scalar_flags: str = ""
    vector_flags: str = ""

    def missing_tool(self) -> str | None:
        return next(
            (tool for tool in (self.cc, *self.launcher[:1]) if tool and not shutil.which(tool)),
            None,
        )


# Older sanitizer runtimes cannot cope with the address randomisation of newer kernels.
_FIXED = ("setarch", platform.machine(), "-R")
FIXED_ADDRESSES = (
    _FIXED
    if shutil.which("setarch")
    and subprocess.run([*_FIXED, "true"], capture_output=True, check=False).returncode == 0
    else ()
)

HAS_AVX512 = "avx512bw" in Path("/proc/cpuinfo").read_text()
IS_LONG_RUN = "OPF_TEST_LONG" in os.environ

# Unoptimised, kernels compile in a fifth of the time.
_UNLESS_LONG = "" if IS_LONG_RUN else "-O0"

# The AVX-512 kernels have the AVX2 ones' loops, and guard pages watch their loads and stores.
_SANITIZED = "-O1 -gline-tables-only -DOPF_WITHOUT_AVX512 -fsanitize="

# With all checks inline, optimised kernels take five times as long to compile. The vector ones have
# the scalar ones' loops, so only those check the arithmetic on pointers.
_SMALL_CHECKS = (
    "-fsanitize-trap=undefined -fno-sanitize-address-use-after-scope"
    " -mllvm -asan-instrumentation-with-call-threshold=0"
)

FLAVOURS = {
    "plain": Flavour("build"),
    "asan": Flavour(
        "build/asan",
        "clang",
        f"{_SANITIZED}address,undefined -fno-sanitize-recover=all"
        + " -O0 -DOPF_WITHOUT_SIMD" * (not IS_LONG_RUN),
        launcher=FIXED_ADDRESSES,
        op_flags="-O0",
        scalar_flags=_SMALL_CHECKS,
        vector_flags=f"{_SMALL_CHECKS} -fno-sanitize=object-size,pointer-overflow",
    ),
    "tsan": Flavour(
        "build/tsan",
        "clang",
        f"{_SANITIZED}thread -DOPF_WITHOUT_SIMD",  # threads share work alike without it
        launcher=FIXED_ADDRESSES,
        plain_test_ops=True,  # its suites call only the shipped ops
        op_flags="-O0",
        scalar_flags=_UNLESS_LONG,
    ),
    "arm": Flavour(
        "build/arm",
        "aarch64-linux-gnu-gcc",
        "-O2" if IS_LONG_RUN else "-Og",
        standalone=True,
        launcher=("qemu-aarch64", "-cpu", "cortex-a53"),
        op_flags="-O0",
        scalar_flags=_UNLESS_LONG,
        vector_flags=_UNLESS_LONG,
    ),
    "static": Flavour(
        "build/static", "gcc", "-O2", standalone=True, plain_library=True, plain_test_ops=True
    ),
}

_SHIPPED_SPECS = "--specs specs --specs specs/nn"
_TEST_SPECS = "--specs tests/specs --specs docs/examples"
_TEST_OPS = "obj/tests/ops/objects.rsp"
_GENERATED = {
    "build/test-ops": f"{_TEST_SPECS} --library test_ops",
    "build/test-cells": "--specs tests/graph/specs --library cells",
    "build/test-traces": f"{_SHIPPED_SPECS} {_TEST_SPECS} --templates tests/templates --library nn",
    "tests/llama/out": "--specs docs/examples/llama/specs --library llama_ops",  # checked in
}


@contextlib.contextmanager
def lock(name: str) -> Iterator[None]:
    """Tests run in several processes, and two Ninjas must not share a folder."""
    (ROOT / "build").mkdir(exist_ok=True)
    with open(ROOT / "build" / f".{name}.lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _run(*command: str | Path, **variables: str | None) -> None:
    chosen = {name: value for name, value in variables.items() if value is not None}
    done = subprocess.run(
        command,
        cwd=ROOT,
        env=os.environ | chosen,
        check=False,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout[-8000:]}")


def _manifest(flavour: Flavour) -> str:
    lines = [
        f"b = {flavour.folder}",
        "builddir = $b",
        f"library = {'build' if flavour.plain_library else '$b'}/lib/libopforge.a",
        f"test_ops = {'build' if flavour.plain_test_ops else '$b'}/{_TEST_OPS}",
        f"op_flags = {flavour.op_flags}",
        f"test_kernel_flags = {'-O1' if IS_LONG_RUN else '-O0'}",
    ]
    if flavour.standalone:
        lines += [
            "cmocka_cflags = -Itests/support/standalone",
            "cmocka_libs = -static $b/obj/tests/support/standalone.o",
        ]
    else:
        lines += ["cmocka_libs = -lcmocka"]
    lines += ["include runtime/ninja/rules.ninja"]
    if flavour.scalar_flags or flavour.vector_flags:
        lines += [f"scalar = $scalar {flavour.scalar_flags}"]
        lines += [f"{isa} = ${isa} {flavour.vector_flags}" for isa in ("avx2", "avx512", "neon")]
    lines += ["include runtime/ninja/library.ninja"]
    # In a scope of its own, the tests' $includes leave the library's commands as they are.
    return "\n".join([*lines, "subninja tests/tests.ninja", ""])


@functools.cache
def _generate() -> None:
    with lock("plain"):
        _run("ninja")
        for folder, options in _GENERATED.items():
            _run(GENERATOR, *options.split(), "--out", folder)


def build(name: str, *targets: str) -> Path:
    """Brings the targets up to date, and returns the flavour's folder."""
    flavour = FLAVOURS[name]
    _generate()
    if flavour.plain_test_ops and "tests/runtime-tests" in targets:
        build("plain", _TEST_OPS)
    with lock(name):
        if flavour.cc:
            _run(
                "runtime/ninja/configure",
                f"{flavour.folder}/config",
                CC=flavour.cc,
                CFLAGS=flavour.cflags,
            )
        manifest = ROOT / flavour.folder / "tests.ninja"
        manifest.write_text(_manifest(flavour))
        _run(
            "ninja",
            "-f",
            f"{flavour.folder}/tests.ninja",
            *(f"{flavour.folder}/{target}" for target in targets),
            CC=flavour.cc,
            CFLAGS=flavour.cflags,
        )
    return ROOT / flavour.folder


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in FLAVOURS:
        sys.exit(f"{__doc__}\nFlavours: {', '.join(FLAVOURS)}")
    try:
        print(build(sys.argv[1], *(sys.argv[2:] or ["tests/runtime-tests"])))
    except RuntimeError as failure:
        sys.exit(str(failure))
