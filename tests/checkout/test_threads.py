"""The library's threads in a user's process: their number, their CPUs, and unloading."""

import os
import subprocess

import pytest
from flavours import ROOT, build

pytestmark = pytest.mark.xdist_group("plain")
CPUS = sorted(os.sched_getaffinity(0))
two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="there is only one CPU")


@pytest.fixture(scope="module")
def folder():
    return build("plain", "lib/libopforge.a", "bin/opforge")


def run(*command, **variables):
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("OMP_", "OPF_", "KMP_"))}
    return subprocess.run(
        command, cwd=ROOT, env=clean | variables, capture_output=True, text=True, check=False
    )


def compile_with_library(folder, source, output, *flags):
    command = ["cc", "-D_GNU_SOURCE", "-Iruntime/include", "-Iout/include", source, "-o", output]
    done = run(*command, folder / "lib/libopforge.a", "-pthread", "-lm", *flags)
    assert done.returncode == 0, done.stderr
    return output


@two_cpus
@pytest.mark.parametrize(
    ("variables", "wanted"),
    [
        ({}, "2 threads"),
        ({"OMP_NUM_THREADS": "1"}, "1 thread\n"),
        ({"OMP_NUM_THREADS": "1,4"}, "1 thread\n"),
        ({"OMP_NUM_THREADS": "64"}, "2 threads"),
        ({"OMP_NUM_THREADS": "many"}, "2 threads"),
        ({"OPF_NUM_THREADS": "3", "OMP_NUM_THREADS": "1"}, "3 threads"),
        ({"OPF_NUM_THREADS": "", "OMP_NUM_THREADS": "1"}, "1 thread\n"),
        ({"OPF_NUM_THREADS": "0"}, "OPF_NUM_THREADS is '0', but must be from 1 to 256"),
        ({"OPF_NUM_THREADS": "257"}, "OPF_NUM_THREADS is '257'"),
        ({"OPF_NUM_THREADS": "2x"}, "OPF_NUM_THREADS is '2x'"),
        ({"OPF_TUNING": "stores=fast"}, "OPF_TUNING has 'stores=fast'"),
    ],
)
def test_variables_set_the_default(folder, variables, wanted):
    devices = ["taskset", "-c", f"{CPUS[0]},{CPUS[1]}", folder / "bin/opforge", "devices"]
    if wanted == "2 threads" and "1 thread\n" in run(*devices).stdout:
        pytest.skip("a quota allows only one CPU")
    done = run(*devices, **variables)
    assert wanted in done.stdout + done.stderr


@two_cpus
@pytest.mark.parametrize("bound_by", ["itself", "openmp", "taskset"])
def test_workers_get_the_cpus_of_the_process_and_not_of_the_caller(folder, tmp_path, bound_by):
    openmp = ["-Wl,--no-as-needed", "-lgomp"] if bound_by == "openmp" else []
    program = compile_with_library(folder, "tests/checkout/workers.c", tmp_path / "w", *openmp)
    allowed = CPUS[1:2] if bound_by == "taskset" else CPUS[:2]
    command = ["taskset", "-c", ",".join(map(str, allowed)), program]
    done = run(*command, OMP_PROC_BIND="close")
    main_cpus = 2 if bound_by == "itself" else 1
    assert done.stdout == f"main {main_cpus}, caller 1, worker {len(allowed)}\n", done.stderr


@two_cpus
def test_workers_keep_the_cpus_of_a_caller_that_has_more(folder, tmp_path):
    program = compile_with_library(folder, "tests/checkout/workers.c", tmp_path / "w")
    done = run("taskset", "-c", f"{CPUS[0]},{CPUS[1]}", program, BIND_MAIN="1")
    assert done.stdout == "main 1, caller 2, worker 2\n", done.stderr


def test_a_module_that_holds_the_library_can_be_unloaded(folder, tmp_path):
    source = "tests/checkout/workers.c"
    module = compile_with_library(folder, source, tmp_path / "m.so", "-shared", "-fPIC")
    built = run("cc", "-D_GNU_SOURCE", "tests/checkout/unload.c", "-o", tmp_path / "unload", "-ldl")
    assert built.returncode == 0, built.stderr
    done = run(tmp_path / "unload", module)
    assert (done.returncode, done.stdout) == (0, "unloaded 20 times; threads left: 1\n")
