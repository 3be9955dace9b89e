"""Runs commands as a user outside the checkout would."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from flavours import ROOT

# One worker builds everything once. Optimising, vectors and the plug-ins would only add time.
SHARED = pytest.mark.xdist_group("installed")
QUICK = {"CFLAGS": "-O0 -DOPF_WITHOUT_SIMD", "OPF_CUDA": "0", "OPF_MPI": "0"}
TORCH_PYTHON = Path(os.environ.get("OPF_TORCH_PYTHON", ROOT / "build/peers/bin/python"))


def run(command, cwd, succeeds=True, **variables):
    """A string is a shell script. Returns all that was printed."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", command] if isinstance(command, str) else command,
        cwd=cwd,
        env=os.environ | QUICK | {"PATH": path} | {k: str(v) for k, v in variables.items()},
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-4000:]
    return done.stdout


def copy_checkout(target):
    for name in ["gen", "out", "runtime", "specs", "templates", ".ci"]:
        shutil.copytree(ROOT / name, target / name)
    for name in ["build.ninja", "dev", "pyproject.toml", "README.md", "LICENSE", ".gitignore"]:
        shutil.copy(ROOT / name, target)
    return target


def own_project(target):
    shutil.copytree(ROOT / "docs/examples/own_ops", target)
    (target / "specs").mkdir()
    shutil.copy(ROOT / "docs/examples/scale_shift_leaky.lua", target / "specs")
    return target
