"""opforge.build, in the installed package. It needs no PyTorch."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import opforge
import pytest

SPEC = """local factor = require "lib.factor"
op "Relu" {
  summary = "Scales.",
  inputs = { { "x", "f32" } },
  outputs = { { "y", "f32", shape = same_as "x" } },
  effects = {},
  kernel = map(function(v) return v.x * factor end),
}
"""
NATIVE_SPEC = SPEC.partition("\n")[2].replace(
    "map(function(v) return v.x * factor end)", 'native "first", devices = { "cpu" }'
)
NATIVE = """#include "core/call.h"
#include "first.h"
opf_status first_cpu(const opf_call *call, opf_error *error) {
    *(float *)call->outputs[0]->data = FIRST;
    return OPF_OK;
}
"""
X = np.array([-1], np.float32)
USE = "import sys, numpy, opforge; print(*opforge.build(sys.argv[1]).relu(numpy.ones(1, 'f4')))"
ODD = """my spéc's "$(x)" #1;"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The cache, and a compiler that notes its calls."""
    folder = tmp_path_factory.mktemp("build")
    log = shlex.quote(str(folder / "log"))
    (folder / "cc").write_text(f'#!/bin/sh\necho "$*" >>{log}\nexec cc "$@"\n')
    (folder / "cc").chmod(0o755)
    os.environ.update(OPF_CACHE=str(folder / ODD), CC=str(folder / "cc"))
    return folder


@pytest.fixture
def compiled(home):
    (home / "log").write_text("")

    def count(words):
        lines = (home / "log").read_text().splitlines()
        (home / "log").write_text("")
        return sum(words in line for line in lines)

    return count


def specs_in(folder, factor):
    (folder / "lib").mkdir(parents=True)
    (folder / "scale.lua").write_text(SPEC)
    (folder / "lib/factor.lua").write_text(f"return {factor}")
    return folder


def start(specs, **options):
    return subprocess.Popen([sys.executable, "-c", USE, specs], stdout=subprocess.PIPE, **options)


def test_one_of_several_processes_builds_and_later_ones_do_not(compiled, tmp_path):
    specs = specs_in(tmp_path / ODD, 2)
    assert [each.communicate()[0] for each in [start(specs) for _ in range(3)]] == [b"2.0\n"] * 3
    assert compiled("-shared") == 1
    ops = opforge.build(specs)
    assert ops.relu(X) == -2 and opforge.relu(X) == 0
    assert opforge.build(shutil.copytree(specs, tmp_path / "copy")) is ops
    assert opforge.build(specs / "scale.lua") is ops
    assert compiled("") == 0 and "torch" not in sys.modules


@pytest.mark.parametrize("name", ["plain", f"--{ODD}"])
def test_an_edit_rebuilds(compiled, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    specs = specs_in(Path(name), len(name))
    before = opforge.build(name)
    module = specs / "lib/factor.lua"
    times = module.stat()
    module.write_text(f"return {len(name) + 1}")
    os.utime(module, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert opforge.build(name).relu(X) == -len(name) - 1 and before.relu(X) == -len(name)
    module.write_text(f"return {len(name)}")
    assert opforge.build(name) is before


def test_a_new_spec_leaves_the_other_kernels_alone(compiled, tmp_path, monkeypatch):
    monkeypatch.chdir(specs_in(tmp_path / ODD, 2))
    assert not hasattr(opforge.build("scale.lua"), "other")
    compiled("")
    Path("other.lua").write_bytes(b"\xef\xbb\xbf" + SPEC.replace("Relu", "Other").encode())
    assert opforge.build(Path.cwd()).other(X) == -2
    assert compiled("cpu/relu.c") == 0


def test_a_mistake_is_an_exception_and_is_not_kept(compiled, tmp_path):
    specs = specs_in(tmp_path / ODD, 2)
    (specs / "scale.lua").write_text(SPEC.replace("v.x *", "v.z *"))
    for _ in range(2):
        with pytest.raises(opforge.SpecError) as raised:
            opforge.build(specs)
        assert str(raised.value).startswith(
            f"{specs}/scale.lua:7: error: Relu: the kernel uses 'z'"
        )
    (specs / "scale.lua").write_text(SPEC)
    assert opforge.build(specs).relu(X) == -2


def test_what_else_may_go_wrong(home, tmp_path, monkeypatch):
    specs = specs_in(tmp_path / "specs", 2)
    with pytest.raises(opforge.BuildError, match="there is no '.*nothing'"):
        opforge.build(tmp_path / "nothing")
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(opforge.BuildError, match="cannot run the C compiler 'no-such-compiler'"):
        opforge.build(specs)
    monkeypatch.setenv("OPF_CACHE", str(specs / "scale.lua"))
    with pytest.raises(opforge.BuildError, match=r"OPF_CACHE.*scale\.lua"):
        opforge.build(specs)


def test_a_killed_or_damaged_build_is_made_again(home, compiled, tmp_path):
    specs = specs_in(tmp_path, 7)
    killed = start(specs, start_new_session=True)
    while not compiled("-c out/") and killed.poll() is None:
        time.sleep(0.005)
    os.killpg(killed.pid, 9)
    killed.communicate()
    known = set(home.rglob("*.so"))
    assert start(specs).communicate()[0] == b"7.0\n"
    for library in set(home.rglob("*.so")) - known:
        os.truncate(library, 5000)
    compiled("")
    assert opforge.build(specs).relu(X) == -7 and compiled("-shared") == 1


def test_native_kernels(home, tmp_path):
    folder = tmp_path / ODD
    folder.mkdir()
    spec, source, header = (folder / f"first.{kind}" for kind in ("lua", "c", "h"))
    spec.write_text(NATIVE_SPEC)
    source.write_text(NATIVE)
    with pytest.raises(opforge.BuildError, match="first_cpu"):
        opforge.build(spec)
    for value in 3, 4:
        header.write_text(f"#define FIRST {value}")
        assert opforge.build(spec, sources=[source, header]).relu(X) == value
