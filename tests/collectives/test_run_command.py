"""`opforge run` with each transport, with NumPy as the reference."""

import os

import emulation
import numpy as np
import pytest
from flavours import FLAVOURS, ROOT
from launching import MPICH, OPEN_MPI, plugin_folder, run
from manual import sample

pytestmark = pytest.mark.xdist_group("mpi")
SUM = ("--attr", "merge_op=Add", "--attr", "final_op=Id")
PARTS = np.random.default_rng(5).standard_normal((3, 301, 400), dtype="f4")
FILES = ["x0.npy", "x1.npy", "x2.npy"]


@pytest.fixture(
    params=["threads", "shm", "cuda", OPEN_MPI, MPICH], ids=lambda p: getattr(p, "name", p)
)
def opforge_run(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, part in zip(FILES, PARTS, strict=True):
        np.save(name, part)

    def command(*arguments, **options):
        chosen, options["cwd"] = request.param, tmp_path
        if chosen == "cuda":  # threads, on an emulated GPU
            program = [*FLAVOURS["asan"].launcher, emulation.program("bin/opforge")]
            options["env"] = {"LD_LIBRARY_PATH": str(emulation.FOLDER)}
            return run(*program, "run", *arguments, "--device", "cuda:0", **options)
        if isinstance(chosen, str):
            program = ROOT / "build/bin/opforge"
            return run(program, "run", *arguments, "--transport", chosen, **options)
        program = plugin_folder(chosen) / "bin/opforge"
        return chosen.run(3, program, "run", *arguments, "--transport", "mpi", **options)

    return command


def test_results(opforge_run):
    assert opforge_run("CollectiveReduce", *FILES, *SUM, "-o", "sum.npy") == ""
    np.testing.assert_array_equal(np.load("sum.npy"), PARTS[0] + PARTS[1] + PARTS[2], strict=True)

    np.save("pairs.npy", np.array([[0, 1], [1, 2]], "i4"))
    inputs = [file for name in FILES for file in (name, "pairs.npy")]
    opforge_run("CollectivePermute", *inputs, "-o", "y{rank}.npy")
    for rank, wanted in enumerate([np.zeros_like(PARTS[0]), PARTS[0], PARTS[1]]):
        np.testing.assert_array_equal(np.load(f"y{rank}.npy"), wanted, strict=True)
    assert "different results" in opforge_run(
        "CollectivePermute", *inputs, "-o", "y.npy", succeeds=False
    )


def test_the_collectives_of_a_sharded_model(opforge_run):
    opforge_run("CollectiveGather", *FILES, "-o", "all.npy")
    np.testing.assert_array_equal(np.load("all.npy"), np.concatenate(PARTS), strict=True)
    opforge_run("CollectiveBroadcast", *FILES, "--attr", "root=2", "-o", "root.npy")
    np.testing.assert_array_equal(np.load("root.npy"), PARTS[2], strict=True)
    assert opforge_run("CollectiveBarrier", "--attr", "group_size=3") == ""

    scatter = ["CollectiveReduceScatter", *FILES, *SUM, "-o", "share{rank}.npy"]
    assert "axis 0 must be a multiple of group_size" in opforge_run(*scatter, succeeds=False)
    for name, part in zip(FILES, PARTS, strict=True):
        np.save(name, part[:300])
    opforge_run(*scatter)
    total = (PARTS[0] + PARTS[1] + PARTS[2])[:300]
    for rank, wanted in enumerate(np.split(total, 3)):
        np.testing.assert_array_equal(np.load(f"share{rank}.npy"), wanted, strict=True)

    np.save("weight.npy", PARTS[0, 0])
    inputs = [file for name in FILES for file in (name, "x1.npy", "weight.npy")]
    opforge_run("CollectiveReduceAddRMSNorm", *inputs, "-o", "sum.npy", "-o", "y.npy")
    total += PARTS[1, :300]
    np.testing.assert_array_equal(np.load("sum.npy"), total, strict=True)
    wanted = total / np.sqrt((total * total).mean(1, keepdims=True) + 1e-6) * PARTS[0, 0]
    np.testing.assert_allclose(np.load("y.npy"), wanted, rtol=1e-5)


def test_a_failure_on_one_rank_writes_nothing_on_any(opforge_run):
    np.save("short.npy", PARTS[0, :8])
    os.mkdir("out0")
    os.mkdir("out1")
    before = sorted(os.listdir())
    for last, output, message in [
        ("short.npy", "y.npy", "rank 2 has [8,400], but rank 0 has [301,400]"),
        ("missing.npy", "y.npy", "missing.npy: cannot"),
        ("x2.npy", "out{rank}/y.npy", "out2/y.npy: cannot write it"),
    ]:
        arguments = ["CollectiveReduce", *FILES[:2], last, *SUM, "-o", output]
        assert message in opforge_run(*arguments, succeeds=False)
    assert sorted(os.listdir()) == before and os.listdir("out0") == os.listdir("out1") == []


def test_under_mpi_a_rank_opens_only_its_own_inputs(tmp_path):
    for rank in range(2):
        (tmp_path / str(rank)).mkdir()
        np.save(tmp_path / str(rank) / FILES[rank], PARTS[rank])
    command = sample("collectives.md", "mpirun").removeprefix("mpirun -n 2 ")
    script = f'cd "$OMPI_COMM_WORLD_RANK" && {plugin_folder(OPEN_MPI)}/bin/{command}'
    OPEN_MPI.run(2, "sh", "-c", script, cwd=tmp_path)
    np.testing.assert_array_equal(np.load(tmp_path / "0/sum.npy"), PARTS[0] + PARTS[1])
    assert os.listdir(tmp_path / "1") == ["x1.npy"]
    output = OPEN_MPI.run(1, "sh", "-c", script, cwd=tmp_path, succeeds=False)
    assert "the inputs of 2 ranks, but MPI has 1; start it with mpirun -n 2" in output
