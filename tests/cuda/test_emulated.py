"""The real plug-in code and .cu files, on emulated GPUs, under the sanitizers."""

import re

import emulation
import numpy as np
import pytest
from flavours import build

pytestmark = pytest.mark.xdist_group("asan")


def run_suite(suite, order, **variables):
    done = emulation.run("emulated/cuda-tests", suite, OPF_EMULATED_ORDER=order, **variables)
    report = [line for line in done.stdout.splitlines() if not re.match(r"\[ +(RUN|OK) +\]", line)]
    assert done.returncode == 0, "\n".join(report[-100:])
    assert "gpu: Emulated GPU" in done.stdout and "  OK ]" in done.stdout
    if skipped := re.findall(r"SKIPPED \] (.*)", done.stdout):
        pytest.skip(f"the rest passed, but not all could run: {skipped}")


# test_dev_gpu.py runs the other suites, and these in ascending order.
@pytest.mark.parametrize(
    "suite", ["oracle", "kernels", pytest.param("rows", marks=pytest.mark.long), "device", "peers"]
)
def test_suite_in_descending_order(suite):
    run_suite(suite, "descending")


@pytest.mark.parametrize(
    ("order", "one_in"), [pytest.param("ascending", 7, marks=pytest.mark.long), ("descending", 23)]
)
def test_the_tests_own_ops_against_their_specs_and_the_cpus_bits(order, one_in):
    run_suite("dispatch", order, OPF_TEST_ONE_IN=str(2 * one_in + 1))
    run_suite("test-ops", order, OPF_TEST_ONE_IN=str(one_in))


def test_gradients_against_central_differences():
    run_suite("differences", "ascending", OPF_TEST_VARIANTS="*Backward(0)")


def test_slices_of_an_all_reduce_find_their_broadcast_inputs():
    emulation.need_nccl()
    run_suite("slices", "ascending")


@pytest.mark.parametrize("suite", ["peers", "nccl", "nccl-failures", "nccl-names", "trials"])
def test_collectives_under_tsan(suite):
    """It watches the host's side: ranks, errands and aborts."""
    emulation.need_nccl()
    targets = [f"emulated/{name}" for name in ("gpu-tests", "libopforge-cuda.so", "libnccl.so.2")]
    folder = build("tsan", *targets) / "emulated"
    done = emulation.run_file(folder / "gpu-tests", suite, LD_LIBRARY_PATH=str(folder))
    assert done.returncode == 0 and "PASSED" in done.stdout, done.stdout[-8000:]


def test_the_command_lists_gpus_and_runs_ranks_on_one(tmp_path):
    listed = emulation.run("bin/opforge", "devices").stdout
    assert "cuda:3  Emulated GPU, compute capability 9.0" in listed
    parts = np.random.default_rng(3).standard_normal((3, 1001), dtype="f4")
    for rank, part in enumerate(parts):
        np.save(tmp_path / f"{rank}.npy", part)
    words = "run CollectiveReduce 0.npy 1.npy 2.npy --attr merge_op=Add --attr final_op=Div"
    done = emulation.run(
        "bin/opforge", *words.split(), "--device", "cuda:1", "-o", "mean.npy", cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout
    wanted = (parts[0] + parts[1] + parts[2]) / np.float32(3)
    np.testing.assert_array_equal(np.load(tmp_path / "mean.npy"), wanted, strict=True)


@pytest.mark.parametrize(
    "variables, message",
    [
        ({"LD_LIBRARY_PATH": ""}, "the CUDA plug-in, which is built only where CUDA is found"),
        ({"OPF_EMULATED_MACHINE": "no-driver"}, "no CUDA driver (libcuda.so.1) is installed"),
        ({"OPF_EMULATED_MACHINE": "old-driver"}, "the CUDA driver is for CUDA 11.4"),
        ({"OPF_EMULATED_MACHINE": "no-gpu"}, "the CUDA driver sees no GPU"),
    ],
)
def test_each_missing_part_has_its_own_error(tmp_path, variables, message):
    np.save(tmp_path / "x.npy", np.ones(3, "f4"))
    words = "run Relu x.npy --device cuda:0 -o y.npy".split()
    done = emulation.run("bin/opforge", *words, cwd=tmp_path, **variables)
    assert done.returncode == 1 and message in done.stdout
    assert not (tmp_path / "y.npy").exists()


def test_nccl_all_reduce_merges_in_rank_order(tmp_path):
    for rank, value in enumerate([1e8, 1, -1e8, 1]):
        np.save(tmp_path / f"{rank}.npy", np.full(5, value, "f4"))
    words = "run NcclAllReduce 0.npy 1.npy 2.npy 3.npy --attr reduction=sum --attr shared_name=a"
    done = emulation.run(
        "bin/opforge", *words.split(), "--device", "cuda", "-o", "y.npy", cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout
    assert np.load(tmp_path / "y.npy").tolist() == [1] * 5


def test_the_manuals_example():
    done = emulation.run("emulated/on-gpu")
    assert (done.returncode, done.stdout) == (0, "0 2 0 4\n")
