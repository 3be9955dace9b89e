"""Threads and shared memory: the scenarios, faults, and unrelated processes finding each other."""

import os
import re
import socket
import time
from pathlib import Path

import pytest
from flavours import ROOT
from launching import check_all_scenarios, finish, program, run, start
from manual import sample

each_transport = pytest.mark.parametrize("transport", ["threads", "shm"])


@pytest.mark.xdist_group("plain")
@each_transport
def test_scenarios(transport):
    check_all_scenarios(run(*program("scenarios"), transport, "12345678", "all"))


@pytest.mark.xdist_group("asan")
@each_transport
def test_scenarios_under_asan_and_ubsan(transport):
    assert "passed" in run(*program("scenarios", "asan"), transport, "23", "all")


@pytest.mark.xdist_group("asan")
@pytest.mark.parametrize("name", ["joining", "forking"])
def test_joining_and_forking_under_asan_and_ubsan(name):
    assert "PASSED" in run(*program(name, "asan"))


@pytest.mark.xdist_group("asan")
def test_a_child_does_not_act_as_its_parents_rank():
    """The child ends with the parent's memory in hand, which is no leak."""
    command = [*program("scenarios", "asan"), "shm", "2", "rank_one_forks"]
    assert "passed" in run(*command, env={"ASAN_OPTIONS": "detect_leaks=0"})


@pytest.mark.xdist_group("tsan")
@pytest.mark.parametrize(
    ("transport", "sizes"),
    [("threads", "234"), ("shm", "3"), pytest.param("shm", "2", marks=pytest.mark.long)],
)
def test_scenarios_under_tsan(transport, sizes):
    """Of processes it sees only each one's threads, but they run the protocol that threads do."""
    assert "passed" in run(*program("scenarios", "tsan"), transport, sizes, "all")


@pytest.mark.xdist_group("plain")
def test_a_program_that_only_moves_bytes_reads_the_tuning():
    command = [*program("scenarios"), "shm", "3", "gather_and_broadcast_take_every_type"]
    assert "OPF_TUNING" in run(*command, env={"OPF_TUNING": "nonsense"}, succeeds=False)


@pytest.mark.xdist_group("plain")
def test_a_rank_is_killed_stopped_or_delayed():
    print(run(*program("faults")).splitlines()[-1])


@pytest.mark.xdist_group("plain")
@each_transport
def test_a_soak_leaks_nothing(transport):
    assert "passed: soak" in run(*program("scenarios"), transport, "2", "soak")


@pytest.mark.xdist_group("plain")
def test_more_than_2_to_the_31_elements():
    assert "passed" in run(*program("scenarios"), "shm", "2", "more_than_2_to_the_31_elements")


# ---- The manual's example, as separate programs


@pytest.fixture
def example():
    return program("all_reduce")[0]


@pytest.fixture
def job(request):
    return {"OPF_JOB": f"{os.getpid()} {request.node.name}"}


def listening_name(process):
    """Waits until the process is the first of its group, and returns the socket's name."""
    for _ in range(6000):
        held = {os.path.realpath(fd) for fd in Path(f"/proc/{process.pid}/fd").iterdir()}
        for line in Path("/proc/net/unix").read_text().splitlines():
            found = re.search(r" 00010000 \w+ \w+ +(\d+) @(opforge/.*)", line)
            if found and any(path.endswith(f"socket:[{found[1]}]") for path in held):
                return found[2]
        time.sleep(0.01)
    raise AssertionError(finish(process))


def test_the_commands_of_the_manual(tmp_path, job):
    script = sample("collectives.md", "./all_reduce")
    output = sample("collectives.md", "rank 0 has", "")
    for name in ["build", "docs", "out", "runtime"]:
        (tmp_path / name).symlink_to(ROOT / name)
    said = run("sh", "-ec", script, cwd=tmp_path, env=job)
    assert sorted(said.splitlines()) == output.splitlines()


@pytest.mark.parametrize(
    "variables",
    [
        "RANK WORLD_SIZE MASTER_PORT",
        "OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_SIZE PMIX_NAMESPACE",
        "PMI_RANK PMI_SIZE SLURM_STEP_ID",
        "SLURM_PROCID SLURM_NTASKS SLURM_JOB_ID",
        "SLURM_PROCID SLURM_STEP_NUM_TASKS SLURM_STEP_ID",
    ],
)
def test_two_jobs_of_a_launcher_do_not_meet(example, variables):
    def start_rank(rank, size):
        values = [rank, size, f"{os.getpid()}{size}"]
        return start(example, env=dict(zip(variables.split(), map(str, values), strict=True)))

    ranks = [start_rank(1, 2), start_rank(2, 3)]
    assert listening_name(ranks[0]) != listening_name(ranks[1])
    ranks += [start_rank(0, 3), start_rank(0, 2), start_rank(1, 3)]
    sums = [finish(rank).split(" has ")[1].strip() for rank in ranks]
    assert sums == ["[2, 1]", "[3, 3]", "[3, 3]", "[2, 1]", "[3, 3]"]


def test_a_step_has_its_own_size_whatever_its_allocations(example, job):
    step = job | {"SLURM_NTASKS": "1", "SLURM_STEP_NUM_TASKS": "2"}
    ranks = [start(example, env=step | {"SLURM_PROCID": rank}) for rank in "01"]
    assert all("[2, 1]" in finish(rank) for rank in ranks)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ("", "no launcher has given this process a rank; it looked for RANK and WORLD_SIZE"),
        ("RANK=one WORLD_SIZE=2", "the variable RANK is 'one', but must be a whole number"),
        ("RANK=2 WORLD_SIZE=2", "the rank is 2, but must be from 0 to 1"),
        ("RANK=0 WORLD_SIZE=4 LOCAL_WORLD_SIZE=2", "on several hosts (LOCAL_WORLD_SIZE is 2)"),
        ("SLURM_PROCID=0 SLURM_NTASKS=4 SLURM_STEP_NUM_NODES=2", "on several hosts"),
    ],
)
def test_a_launcher_that_cannot_be_used(example, variables, message):
    env = dict(pair.split("=") for pair in variables.split())
    assert message in run(example, env=env, succeeds=False)


def test_a_killed_run_leaves_nothing_and_does_not_block_the_next(example, job):
    first = start(example, 0, 3, env=job)
    name = listening_name(first)
    first.kill()
    finish(first, succeeds=False)
    assert name not in Path("/proc/net/unix").read_text()
    assert not list(Path("/dev/shm").glob("*opforge*"))
    ranks = [start(example, rank, 2, env=job) for rank in (0, 1)]
    assert all("[2, 1]" in finish(rank) for rank in ranks)


NOBODY = 65534


def become_nobody():
    try:
        os.seteuid(NOBODY)
    except OSError:
        pytest.skip("only root can act as another user")


def test_another_user_is_not_given_the_memory(example, job):
    first = start(example, 0, 2, env=job)
    name = listening_name(first)
    try:
        become_nobody()
        with socket.socket(socket.AF_UNIX) as stranger:
            stranger.settimeout(60)
            stranger.connect("\0" + name)
            assert socket.recv_fds(stranger, 1, 1)[:2] == (b"", [])
    finally:
        os.seteuid(os.getuid())
        assert "[2, 1]" in run(example, 1, 2, env=job) and "[2, 1]" in finish(first)


def test_memory_is_not_taken_from_another_user(example, job):
    first = start(example, 0, 2, env=job)
    name = listening_name(first)
    first.kill()
    finish(first, succeeds=False)
    with socket.socket(socket.AF_UNIX) as stranger:
        try:
            become_nobody()
            stranger.bind("\0" + name)
            stranger.listen()
        finally:
            os.seteuid(os.getuid())
        assert "another user holds the name" in run(example, 1, 2, env=job, succeeds=False)
