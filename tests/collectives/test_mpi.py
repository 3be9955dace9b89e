"""The MPI transport, with each MPI that is installed."""

import os
import shutil
import subprocess

import pytest
from launching import (
    MPICH,
    OPEN_MPI,
    bits_among_threads,
    bits_by_size,
    check_all_scenarios,
    each_mpi,
    plugin_folder,
    program,
    run,
)

pytestmark = pytest.mark.xdist_group("mpi")
ONLY_MPI = {"OPF_MPI_SHM": "0"}


def in_world(mpi, ranks, *scenarios, **options):
    return mpi.run(ranks, *program("scenarios"), "mpi", "-", *scenarios, **options)


@each_mpi
def test_scenarios_in_the_callers_communicators(mpi):
    output = mpi.run(8, plugin_folder(mpi) / "scenarios", "all")
    check_all_scenarios(output)
    assert "WARN" not in output  # as UCX does of messages that were never received


@each_mpi
def test_ranks_on_one_host_share_memory_unless_told_otherwise(mpi):
    output = in_world(mpi, 3, "say_if_memory_is_shared", "all")
    assert output.count("shared memory: yes") == 3
    assert bits_by_size(output) == {"3": bits_among_threads()["3"]}
    output = in_world(mpi, 2, "say_if_memory_is_shared", "soak", env=ONLY_MPI)
    assert output.count("shared memory: no") == 2 and "passed: soak" in output


@each_mpi
@pytest.mark.parametrize("ranks", [pytest.param(2, marks=pytest.mark.long), 3])
def test_scenarios_under_tsan(mpi, ranks):
    # MPICH holds one lock in MPI_Init, which we call under ours, and in MPI_Finalize, which calls
    # us. The two cannot overlap.
    options = {"TSAN_OPTIONS": f"detect_deadlocks={int(mpi is not MPICH)}"}
    command = [*program("scenarios", "tsan"), "mpi", "-", "all"]
    assert "passed" in mpi.run(ranks, *command, env=ONLY_MPI | options)


@each_mpi
def test_more_than_2_to_the_31_elements(mpi):
    assert "passed" in in_world(mpi, 2, "more_than_2_to_the_31_elements", env=ONLY_MPI)


@each_mpi
@pytest.mark.parametrize("env", [ONLY_MPI, {}], ids=["messages", "shm"])
@pytest.mark.parametrize(
    "kind", [0, *(pytest.param(n, marks=pytest.mark.long) for n in range(1, 7))]
)
def test_a_job_with_a_lost_rank_ends(mpi, env, kind):
    env = env | {"OPF_TEST_KIND": str(kind)}
    output = in_world(mpi, 3, "rank_one_stops", env=env, succeeds=None)
    assert "timed out after 1 s waiting for rank 1" in output
    output += in_world(mpi, 3, "rank_one_is_killed", env=env, succeeds=False)
    assert "a wrong success" not in output


@each_mpi
@pytest.mark.parametrize("env", [ONLY_MPI, {}], ids=["messages", "shm"])
def test_a_rank_that_exits_is_named(mpi, env):
    assert "passed" in in_world(mpi, 2, "rank_one_exits", env=env)


@each_mpi
@pytest.mark.parametrize("env", [ONLY_MPI, {}], ids=["messages", "shm"])
def test_a_child_is_no_rank_and_a_hook_ends_a_wait(mpi, env):
    output = in_world(mpi, 2, "rank_one_forks", "a_hook_ends_each_wait", env=env)
    assert output.count("passed") == 2


@pytest.mark.parametrize(
    ("variables", "launcher"),
    [
        ("SLURM_PROCID=0 SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=2", "srun"),
        ("SLURM_PROCID=1 SLURM_NTASKS=2", "srun"),
        ("RANK=0 WORLD_SIZE=2", "torchrun"),
        ("SLURM_PROCID=0 SLURM_NTASKS=8", None),  # a batch script
        ("SLURM_PROCID=0 SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=1", None),
    ],
)
def test_a_launcher_that_mpi_does_not_see(variables, launcher):
    env = MPICH.variables() | dict(pair.split("=") for pair in variables.split())
    command = [*program("scenarios"), "mpi", "-", "say_if_memory_is_shared"]
    output = run(*command, env=env, succeeds=not launcher)
    assert (f"{launcher} started 2 ranks, but MPI sees only" if launcher else "passed") in output


@each_mpi
def test_the_launcher_gives_shared_memory_its_ranks(mpi):
    assert mpi.run(3, *program("all_reduce")).count("has [3, 3]") == 3


def test_a_plugin_for_the_other_mpi_is_refused():
    wrong = {"LD_LIBRARY_PATH": str(plugin_folder(OPEN_MPI) / "lib")}
    output = MPICH.run(2, plugin_folder(MPICH) / "scenarios", "all", env=wrong, succeeds=False)
    assert "built for Open MPI, but the program uses another" in output
    wrong = {"LD_LIBRARY_PATH": str(plugin_folder(MPICH) / "lib")}
    output = in_world(OPEN_MPI, 2, "all", env=wrong, succeeds=False)
    assert "mpirun started 2 ranks, but MPI sees only one" in output


def test_without_the_plugin():
    output = run(*program("scenarios"), "mpi", "-", "all", succeeds=False)
    assert "the MPI plug-in" in output and "libopforge-mpi.so" in output


@each_mpi
def test_between_two_network_namespaces(mpi):
    unshare = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    own_mounts = ["--mount"] if mpi.name == "mpich" else []  # for its own /sys
    probe = [
        *unshare,
        *own_mounts,
        "ip",
        "link",
        "add",
        "near",
        "type",
        "veth",
        "peer",
        "name",
        "far",
    ]
    if not all(map(shutil.which, ["unshare", "nsenter", "ip"])) or (
        subprocess.run(probe, capture_output=True, check=False).returncode != 0
    ):
        pytest.skip("network namespaces cannot be made here")
    scenarios = [*program("scenarios"), "mpi", "-", "say_if_memory_is_shared", "all"]
    command = [*unshare, "tests/collectives/two-hosts", mpi.name, *scenarios]
    output = run(*command, env=mpi.variables())
    assert output.count("shared memory: no") == 2
    assert bits_by_size(output) == {"2": bits_among_threads()["2"]}
    assert int(output.split("bytes sent: ")[1].split()[0]) > 10_000_000
