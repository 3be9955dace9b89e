"""Shows that the emulated suites can fail: each fault is planted in a copy of the plug-in."""

import shutil
import subprocess

import emulation
import pytest
from emulation import command_for
from flavours import FLAVOURS, ROOT

pytestmark = pytest.mark.xdist_group("asan")

OBJECTS = f"{FLAVOURS['asan'].folder}/emulated/obj"

# The file, the change, the object to rebuild, the suite, and what its output must say.
FAULTS = {
    "tail overrun": (
        "kernels/map.cuh", "first < end;", "first <= end;", "out/cuda/mul.o", "kernels",
        "AddressSanitizer: heap-buffer-overflow",
    ),
    "missing barrier": (
        "kernels/reduce.cuh", "__syncthreads();", "", "out/cuda/bias_add_grad.o", "kernels",
        "is wrong",
    ),
    "missing wait for a copy": (
        "kernels/rows.cuh", "    await_copies();", "", "out/nn/cuda/layer_norm.o", "rows",
        "is wrong",
    ),
    "misaligned vector load": (
        "map.c", "(uintptr_t)view->data, lanes", "0, lanes", "runtime/cuda/map.o",
        "kernels", "misaligned address",
    ),
    "missing event": (
        "peers.c", "return release(all, all->size, error);", "return OPF_OK;",
        "runtime/cuda/peers.o", "peers", "is wrong",
    ),
}  # fmt: skip


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.long
def test_a_planted_fault_fails_its_suite(fault, tmp_path):
    name, before, after, rebuilt, suite, evidence = FAULTS[fault]
    emulation.program("emulated/cuda-tests")
    source = shutil.copytree(ROOT / "runtime/cuda", tmp_path / "cuda") / name
    assert before in source.read_text()
    source.write_text(source.read_text().replace(before, after, 1))

    original, planted = f"{OBJECTS}/{rebuilt}", str(tmp_path / "planted.o")
    compiling = command_for(original).replace(original, planted)
    compiling = compiling.replace(f"runtime/cuda/{name}", str(source))
    subprocess.run(f"{compiling} -iquote {tmp_path}", shell=True, cwd=ROOT, check=True)
    tests = emulation.with_objects_replaced({original: planted}, tmp_path)
    runs = (
        emulation.run_file(tests, suite, OPF_EMULATED_ORDER=order)
        for order in ["ascending", "descending"]
    )
    assert any(done.returncode != 0 and evidence in done.stdout for done in runs)
