"""Kernels that were compiled against the first release's headers run under today's plug-in."""

import subprocess

import emulation
import pytest
from emulation import FOLDER, command_for
from flavours import ROOT

pytestmark = pytest.mark.xdist_group("asan")

RELEASE = "21c5cea"


def test_they_give_the_oracles_results_and_take_views(tmp_path):
    emulation.program("emulated/cuda-tests")
    archive = subprocess.run(
        ["git", "archive", RELEASE, "runtime", "out/cuda"],
        cwd=ROOT,
        capture_output=True,
        check=False,
    )
    if archive.returncode:
        pytest.skip(f"this checkout's history does not have {RELEASE}")
    subprocess.run(["tar", "-x"], cwd=tmp_path, input=archive.stdout, check=True)

    replaced = {}
    for op in "bias_add", "bias_add_grad", "collective_reduce":
        built = f"{FOLDER.relative_to(ROOT)}/obj/out/cuda/{op}.o"
        replaced[built] = str(tmp_path / f"{op}.o")
        command = command_for(built).replace(built, replaced[built])
        command = command.replace("out/cuda/", f"{tmp_path}/out/cuda/")
        # In today's namespace, the linker would take today's inline functions for theirs.
        command += f" -iquote {tmp_path}/runtime -Dopf=released"
        subprocess.run(command, shell=True, cwd=ROOT, check=True)
    tests = emulation.with_objects_replaced(replaced, tmp_path)
    assert b"planes_kernel" in (tmp_path / "libopforge-cuda.so").read_bytes()
    done = emulation.run_file(tests, "oracle", "released-views")
    assert done.returncode == 0 and "  OK ]" in done.stdout, done.stdout[-4000:]
