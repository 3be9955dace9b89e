"""Shows that the emulated suites can fail: each fault is planted in a copy of the plug-in."""

import shutil
import subprocess

import emulation
import pytest
from emulation import FOLDER
from flavours import FLAVOURS, ROOT

pytestmark = pytest.mark.xdist_group("asan")

OBJECTS = f"{FLAVOURS['asan'].folder}/emulated/obj"

# The file, the change, the object to rebuild, the suite, and what its output must say.
FAULTS = {
    "tail overrun": (
        "kernels/map.cuh", "i < plan.end;", "i <= plan.end;", "out/mul.o", "kernels",
        "AddressSanitizer: heap-buffer-overflow",
    ),
    "missing barrier": (
        "kernels/reduce.cuh", "__syncthreads();", "", "out/bias_add_grad.o", "kernels", "is wrong",
    ),
    "misaligned vector load": (
        "map.c", "data % pack_bytes == 0", "data % pack_bytes < 16", "runtime/map.o", "kernels",
        "misaligned address",
    ),
    "missing event": (
        "peers.c", "return release(queues, size, error);", "return OPF_OK;", "runtime/peers.o",
        "peers", "is wrong",
    ),
}  # fmt: skip


def command_for(target):
    manifest = f"{FLAVOURS['asan'].folder}/tests.ninja"
    listing = ["ninja", "-f", manifest, "-t", "commands", "-s", target]
    return subprocess.run(listing, cwd=ROOT, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails_its_suite(fault, tmp_path):
    name, before, after, rebuilt, suite, evidence = FAULTS[fault]
    tests = emulation.program("emulated/cuda-tests")
    source = shutil.copytree(ROOT / "runtime/cuda", tmp_path / "cuda") / name
    assert before in source.read_text()
    source.write_text(source.read_text().replace(before, after, 1))

    original, planted = f"{OBJECTS}/{rebuilt}", str(tmp_path / "planted.o")
    listed = f"{OBJECTS}/{rebuilt.split('/')[0]}/objects.rsp"
    plugin = str(FOLDER.relative_to(ROOT) / "libopforge-cuda.so")
    (tmp_path / "objects.rsp").write_text((ROOT / listed).read_text().replace(original, planted))
    compiling = command_for(original).replace(original, planted)
    compiling = compiling.replace(f"runtime/cuda/{name}", str(source))
    linking = command_for(plugin).replace(listed, str(tmp_path / "objects.rsp"))
    for command in [
        f"{compiling.strip()} -iquote {tmp_path}",
        linking.replace(plugin, str(tmp_path / "libopforge-cuda.so")),
    ]:
        subprocess.run(command, shell=True, cwd=ROOT, check=True)

    (tmp_path / "cuda-tests").symlink_to(tests)  # the plug-in is found beside the program
    runs = [
        emulation.run_file(tmp_path / "cuda-tests", suite, OPF_EMULATED_ORDER=order)
        for order in ["ascending", "descending"]
    ]
    assert any(done.returncode != 0 and evidence in done.stdout for done in runs)
