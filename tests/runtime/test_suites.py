"""Runs the C suites on every instruction set, natively or emulated, and under the sanitizers."""

import functools
import os
import platform
import re
import subprocess

import pytest
from flavours import FLAVOURS, HAS_AVX512, IS_LONG_RUN, ROOT, build

ON_X86 = platform.machine() == "x86_64"
ISAS = ["scalar", "avx2", "avx512"] if ON_X86 else ["scalar", "neon"]
EXIT_SKIPPED = 77
# Each prints a digest of results whose order of summing shows.
DIGESTED = ["kernels", "rows", "training"]


@functools.cache
def program(flavour):
    if tool := FLAVOURS[flavour].missing_tool():
        pytest.skip(f"{tool} is not installed")
    return str((build(flavour, "tests/runtime-tests") / "tests/runtime-tests").relative_to(ROOT))


def run(command, isa, **variables):
    done = subprocess.run(
        command,
        cwd=ROOT,
        env=os.environ | {"OPF_ISA": isa} | variables,
        text=True,
        errors="replace",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    if done.returncode == EXIT_SKIPPED:
        pytest.skip(done.stdout.strip())
    report = [line for line in done.stdout.splitlines() if not re.match(r"\[ +(RUN|OK) +\]", line)]
    assert done.returncode == 0, "\n".join(report[-100:])
    assert "  OK ]" in done.stdout and f"isa: {isa}" in done.stdout
    if skipped := re.findall(r"SKIPPED \] (.*)", done.stdout):
        pytest.skip(f"the rest passed, but not all could run: {skipped}")
    return done.stdout


def run_suites(flavour, isa, *suites, **variables):
    return run([*FLAVOURS[flavour].launcher, program(flavour), *suites], isa, **variables)


@functools.cache
def scalar_digests():
    return run_suites("plain", "scalar", *DIGESTED)


def assert_same_sums_as_scalar(output):
    digest = re.compile(r"digest of \w+: \w+")
    wanted = digest.findall(scalar_digests())
    assert len(wanted) == len(DIGESTED) and digest.findall(output) == wanted


@pytest.mark.xdist_group("plain")
@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("suite", ["oracle", "functions", "casts", "large"])
def test_kernels(suite, isa):
    run_suites("plain", isa, suite)


@pytest.mark.xdist_group("plain")
def test_every_variant_on_every_instruction_set():
    """In one run, since the interpreter takes far longer than the kernels."""
    one_in = "1" if IS_LONG_RUN else "3"
    run_suites("plain", "", "dispatch", OPF_TEST_LOWER_ISAS="1", OPF_TEST_ONE_IN=one_in)


@pytest.mark.xdist_group("plain")
@pytest.mark.parametrize("isa", ISAS)
def test_every_instruction_set_gives_the_same_bits(isa):
    assert_same_sums_as_scalar(run_suites("plain", isa, *DIGESTED))


@pytest.mark.xdist_group("plain")
@pytest.mark.parametrize("isa", ISAS)
def test_shipped_ops(isa):
    run_suites("plain", isa, "nn-references", "nn-rules", "rows-on-threads", "products")


@pytest.mark.xdist_group("plain")
def test_gradients():
    run_suites("plain", "", "differences", "gradients")


@pytest.mark.xdist_group("plain")
@pytest.mark.long
def test_huge_rows():
    run_suites("plain", "", "huge-rows")


@pytest.mark.xdist_group("plain")
@pytest.mark.parametrize(
    "suite", ["api", "threads", "collectives", "buffers", "stack", "fuse", "tuning", "typed"]
)
def test_runtime(suite):
    run_suites("plain", "", suite)


@pytest.mark.xdist_group("plain")
@pytest.mark.parametrize(
    "tuning", ["middling=shared", "large=1,stores=turns", "small=1,fetch=steady"]
)
def test_views(tuning):
    run_suites("plain", "", "overlap", "views", "operand-kinds", "row-graphs", OPF_TUNING=tuning)


@pytest.mark.xdist_group("plain")
@pytest.mark.parametrize(
    "tuning",
    [
        "large=1,stores=streamed,fetch=steady,middling=shared",
        "large=1,stores=turns,small=1,near=1,bf16=software",
        "large=1,stores=cached,fetch=steady",
        "stores=cached,middling=alone,fetch=early,near=4096,large=200000",
        pytest.param("large=1", marks=pytest.mark.long),
    ],
)
def test_every_tuning_gives_the_same_bits(tuning):
    suites = ["oracle", "dispatch", *DIGESTED, "large", "products"]
    output = run_suites("plain", "", *suites, OPF_TUNING=tuning, OPF_TEST_ONE_IN="19")
    assert_same_sums_as_scalar(output)


@pytest.mark.xdist_group("asan")
@pytest.mark.parametrize("isa", [ISAS[0], pytest.param(ISAS[1], marks=pytest.mark.long)])
def test_kernels_under_asan_and_ubsan(isa):
    assert_same_sums_as_scalar(run_suites("asan", isa, "oracle", *DIGESTED, OPF_TEST_ONE_IN="10"))


@pytest.mark.xdist_group("asan")
def test_every_variant_under_asan_and_ubsan():
    run_suites("asan", "", "dispatch", OPF_TEST_LOWER_ISAS="1", OPF_TEST_ONE_IN="13")


@pytest.mark.xdist_group("asan")
def test_runtime_under_asan_and_ubsan():
    run_suites("asan", "", "api", "threads", "collectives", "buffers", "fuse")
    run_suites("asan", "", "tuning", "typed", "functions", "casts")
    run_suites("asan", "", "overlap", "views", "operand-kinds", "row-graphs")
    run_suites("asan", "", "nn-rules", "rows-on-threads", "products", "gradients")
    for tuning in ["large=1,stores=turns", "large=1,stores=cached,fetch=steady"]:
        run_suites("asan", "", "dispatch", OPF_TUNING=tuning, OPF_TEST_ONE_IN="31")


@pytest.mark.xdist_group("asan")
@pytest.mark.long
def test_large_tensors_under_asan_and_ubsan():
    run_suites("asan", "", "large")


@pytest.mark.xdist_group("tsan")
def test_threads_under_tsan():
    run_suites("tsan", "", "threads", "collectives", "buffers", TSAN_OPTIONS="die_after_fork=0")
    run_suites("tsan", "", "rows-on-threads", OPF_TUNING="middling=shared")


@pytest.mark.skipif(not ON_X86, reason="NEON runs natively here")
@pytest.mark.xdist_group("tsan")  # larger groups start sooner, and alone it would run last
def test_neon_under_qemu():
    assert_same_sums_as_scalar(
        run_suites("arm", "neon", "oracle", "dispatch", *DIGESTED, "api", OPF_TEST_ONE_IN="17")
    )
    run_suites("arm", "neon", "products", OPF_TEST_ONE_IN="9")


@pytest.mark.skipif(
    not ON_X86 or HAS_AVX512,
    reason="AVX-512 runs natively here, or not at all",
)
@pytest.mark.xdist_group("plain")
def test_avx512_under_bochs():
    program("plain")
    command = ["tests/avx512/run", "--file", "tests/oracle", program("static")]
    assert_same_sums_as_scalar(
        run(
            [*command, "oracle", "dispatch", *DIGESTED],
            "avx512",
            OPF_TEST_EMULATOR="bochs",
            OPF_TEST_ONE_IN="72",
        )
    )


@pytest.mark.skipif(not ON_X86, reason="they are for x86-64")
def test_clang_takes_the_avx512_kernels():
    flags = "-std=c11 -Wall -Wextra -Werror -Iruntime -Iruntime/include"
    flags += " -DOPF_FOR_AVX512 -march=skylake-avx512"
    for name in [
        "cpu/bias_add_gelu",
        "cpu/bias_add_grad",
        "nn/cpu/quantize_rows",
        "nn/cpu/softmax",
    ]:
        command = ["clang", *flags.split(), "-c", f"out/{name}.c", "-o", os.devnull]
        subprocess.run(command, cwd=ROOT, check=True)
