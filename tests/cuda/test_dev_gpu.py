"""`./dev gpu`, on the emulator, so that it is known to work when a GPU comes."""

import csv
import os
import re
import signal
import subprocess

import emulation
import pytest
from compiling import run
from flavours import FLAVOURS, ROOT
from manual import sample

pytestmark = pytest.mark.xdist_group("asan")

TORCH_PYTHON = os.environ.get("OPF_TORCH_PYTHON", str(ROOT / "build/peers/bin/python"))
NEED_A_REAL_GPU = {"large", "memcheck", "racecheck", "synccheck"}


def start(folder, words, **variables):
    """In a folder of its own, since a relative --out is the caller's."""
    emulation.need_nccl()
    if "bench" in words:  # beside other steps, only to be waited for
        variables["OPF_BENCH_OPS"] = "Transpose"
    return subprocess.Popen(
        [*FLAVOURS["asan"].launcher, ROOT / "dev", "gpu", "--emulated", *words],
        cwd=folder,
        env=os.environ | {"OPF_TORCH_PYTHON": TORCH_PYTHON} | variables,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def finish(process, folder):
    process.communicate()
    report = (folder / "report.txt").read_text()
    found = re.findall(r"^== (?!started)(\S+) +(\S+)", report, re.M)
    return report, {step: verdict for verdict, step in found}


def test_every_step_passes_and_leaves_its_evidence(tmp_path):
    process = start(tmp_path, ["--out", "my run"], OPF_TEST_ONE_IN="13")
    report, verdicts = finish(process, tmp_path / "my run")
    assert process.returncode == 0 and "\nResult: nothing failed" in report, report[-6000:]
    assert sorted(os.listdir(tmp_path / "my run")) == ["bench.tsv", "report.txt"]
    skipped = {step for step, verdict in verdicts.items() if verdict != "passed"}
    assert len(verdicts) == 19 and skipped - {"pytorch"} == NEED_A_REAL_GPU

    tables = "".join((ROOT / f"{out}/cuda/library.c").read_text() for out in ["out", "out/nn"])
    on_cuda = set(re.findall(r'\{"(\w+)", &', tables))
    compared = dict(re.findall(r"^(\w+): ([1-9]\d*) calls compared", report, re.M))
    assert set(compared) == on_cuda | {"ChannelNorm", "ScaleAndBound", "ShiftedTotal"}
    assert compared["Gelu"] == "4"  # of 4 types in 11 shapes, one in 13
    with open(tmp_path / "my run/bench.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for impl in "opforge", "limit":
        assert {row["op"] for row in rows if row["impl"] == impl} == on_cuda
    if "pytorch" in skipped:
        pytest.skip("the rest passed, but there is no PyTorch: set OPF_TORCH_PYTHON")
    beside = {row["op"] for row in rows if row["impl"] == "pytorch"}
    assert beside >= {"BiasAdd", "BiasAddGrad", "Gelu", "Mul", "RandomUniform", "Transpose"}
    assert beside >= {"CrossEntropy", "Dot", "LayerNorm", "RMSNorm", "Softmax", "SwiGLU"}


def test_on_one_gpu_nccl_has_a_group_of_one_and_threads_share_it(tmp_path):
    words = sample("cuda.md", "./dev gpu").split()[2:]
    process = start(tmp_path, words, OPF_EMULATED_MACHINE="one-gpu")
    report, verdicts = finish(process, tmp_path / "results")
    assert verdicts == {"build": "passed", "threads": "partly", "nccl": "partly"}, report
    of_nccl = report.partition("== started nccl")[2]
    assert set(re.findall(r"SKIPPED \] (\w+)$", of_nccl, re.M)) == {
        "four_ranks_merge_in_pairs",
        "only_the_hint_allows_nccls_own_sum",
    }
    assert "OK ] ranks_on_one_gpu_get_the_cpus_bits" in report and process.returncode == 0


@pytest.fixture
def stuck_python(tmp_path):
    """For the step pytorch. It says one line, and then waits until it is ended or let go."""
    path = tmp_path / "python"
    path.write_text(f"#!/bin/sh\necho halfway\nuntil [ -f '{tmp_path}/go' ]; do sleep 0.1; done\n")
    path.chmod(0o755)
    yield str(path)
    (tmp_path / "go").touch()


def test_a_killed_run_keeps_what_it_had_and_never_reads_as_passed(tmp_path, stuck_python):
    process = start(tmp_path, "--out . bench pytorch".split(), OPF_TORCH_PYTHON=stuck_python)
    assert "halfway\n" in process.stdout
    process.send_signal(signal.SIGKILL)
    (tmp_path / "go").touch()
    report, verdicts = finish(process, tmp_path)
    assert verdicts == {"build": "passed", "bench": "partly"}
    assert report.endswith("== started pytorch\nhalfway\n") and "Result" not in report
    assert "\nTranspose\tbf16\t" in (tmp_path / "bench.tsv").read_text()


def test_an_interrupt_ends_the_step_and_the_run(tmp_path, stuck_python):
    process = start(tmp_path, "--out . bench pytorch large".split(), OPF_TORCH_PYTHON=stuck_python)
    assert "halfway\n" in process.stdout
    process.send_signal(signal.SIGTERM)
    report, verdicts = finish(process, tmp_path)
    assert (verdicts["pytorch"], verdicts["large"]) == ("KILLED", "NOT-RUN")
    assert process.returncode == 1 and "was interrupted" in report


def test_a_step_past_the_limit_is_killed_and_later_ones_are_not_run(tmp_path, stuck_python):
    """This timeout gives one step a second, and bash's clock starts from SECONDS."""
    (tmp_path / "timeout").write_text(
        '#!/bin/bash\n[[ $* != *pytorch ]] || set -- 1 "${@:4}"\n'
        'PATH=${PATH#*:} exec timeout "$@"\n'
    )
    (tmp_path / "timeout").chmod(0o755)
    variables = {"OPF_TORCH_PYTHON": stuck_python, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    process = start(tmp_path, "--out . bench pytorch large".split(), **variables)
    report, verdicts = finish(process, tmp_path)
    assert (verdicts["pytorch"], verdicts["large"]) == ("KILLED", "skipped")
    assert process.returncode == 1 and "halfway" in report and "\nResult: FAILED" in report

    process = start(tmp_path, "--out . ops --seconds 1".split(), SECONDS="2")
    assert finish(process, tmp_path)[1] == {"build": "NOT-RUN", "ops": "NOT-RUN"}
    assert process.returncode == 1


def test_nothing_runs_after_a_gpu_that_cannot_be_used(tmp_path):
    process = start(tmp_path, "--out . ops".split(), OPF_EMULATED_MACHINE="no-gpu")
    report, verdicts = finish(process, tmp_path)
    assert verdicts == {"build": "FAILED", "ops": "NOT-RUN"} and "sees no GPU" in report
    assert process.returncode == 1


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("opz", "'opz' is no step"),
        ("--out", "--out needs a value"),
        ("--seconds soon", "--seconds is 'soon'"),
    ],
)
def test_mistakes_are_named(words, said):
    done = run("./dev", "gpu", *words.split())
    assert done.returncode == 2 and said in done.stderr and "Steps: oracle" in done.stderr


def test_it_needs_neither_lua_nor_cmocka():
    targets = ["build/gpu/lib/libopforge-cuda.so", "build/gpu/tests/libreleased_ops.so"]
    targets += [
        "build/gpu/tests/gpu-tests",
        "build/gpu/tests/gpu-bench",
        "build/gpu/tests/gpu-llama",
    ]
    commands = run("ninja", "-f", "tests/cuda/standalone.ninja", "-t", "commands", *targets).stdout
    assert "out/cuda/bias_add.cu" in commands
    assert not re.search("lua|-lcmocka|opforge-gen", commands)


def test_it_says_when_there_is_no_gpu(tmp_path):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho No devices were found\nexit 6\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    done = run("./dev", "gpu", PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert done.returncode == 1 and "There is no GPU here" in done.stderr
