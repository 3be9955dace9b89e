"""Each folder of runtime/ uses only those before it, as docs/architecture.md says."""

import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from flavours import ROOT, build

RUNTIME = ROOT / "runtime"

# In order. Those on one line may not use each other. A path is in its longest prefix's layer.
LAYERS = """
include
core
cpu
collectives
collectives/ops
collectives/transports
cuda
graph/ir
graph/text graph/passes
graph/exec
cli python
"""
LEVELS = {name: level for level, line in enumerate(LAYERS.splitlines()) for name in line.split()}

# core names the CPU's table of operations, and knows nothing else of it.
CPU_TABLE = "opf_cpu_device"


def layer_of(path):
    """graph/ir.h is in graph/ir. A header of the system's or a public one is in none."""
    stem = Path(path).with_suffix("")
    return max(filter(stem.is_relative_to, LEVELS), key=len, default=None)


def may_use(user, used):
    return user == used or LEVELS[used] < LEVELS[user]


def test_a_layer_includes_no_later_one():
    included = [
        (source.relative_to(RUNTIME), header)
        for source in RUNTIME.rglob("*")
        if source.suffix in {".c", ".h", ".cu", ".cuh"} and source.parent.name != "install"
        for header in re.findall(r'^\s*#\s*include ["<](.+?/.+?)[">]', source.read_text(), re.M)
    ]
    assert {layer_of(source) for source, _ in included} == LEVELS.keys()
    wrong = [
        (str(source), header)
        for source, header in included
        if ".." in header or (layer_of(header) and not may_use(layer_of(source), layer_of(header)))
    ]
    assert not wrong


@pytest.mark.xdist_group("plain")
def test_a_layer_links_to_no_later_one():
    objects = build("plain", "lib/libopforge.a") / "obj/runtime"
    listed = objects.with_suffix(".rsp").read_text().split()
    definers, users = {}, defaultdict(set)
    for line in subprocess.check_output(["nm", "-gAP", *listed], cwd=ROOT, text=True).splitlines():
        file, symbol, kind = line.split()[:3]
        layer = layer_of((ROOT / file).relative_to(objects))
        if kind == "U":
            users[symbol].add(layer)
        elif kind in "TDRB":
            definers[symbol] = layer
    wrong = {
        (user, symbol)
        for symbol, layer in definers.items()
        for user in users[symbol]
        if not may_use(user, layer)
    }
    assert not wrong - {("core", CPU_TABLE)}, sorted(wrong)
    assert wrong, "the one known exception shows that symbols are seen"
