"""Each folder of runtime/ uses only those before it, as docs/architecture.md says."""

import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from flavours import ROOT, build

LEVELS = {"include": 0, "core": 1, "cpu": 2, "collectives": 3, "cuda": 4, "graph": 5}
LEVELS |= {"cli": 6, "python": 6}
RUNTIME = ROOT / "runtime"

# core names each device's table of operations, and knows nothing else of it.
DEVICE_TABLES = {"opf_cpu_device", "opf_cuda_device"}


def may_use(user, used):
    return user == used or LEVELS[used] < LEVELS[user]


@pytest.mark.parametrize("layer", LEVELS)
def test_a_layer_includes_no_later_one(layer):
    included = [
        (str(source.relative_to(ROOT)), header)
        for source in (RUNTIME / layer).rglob("*.[ch]*")
        if source.suffix in {".c", ".h", ".cu", ".cuh"}
        for header in re.findall(r'^\s*#\s*include ["<](.+?)[">]', source.read_text(), re.M)
    ]
    assert included
    wrong = [
        (source, header)
        for source, header in included
        if (folder := Path(header).parts[0]) == ".."
        or (folder in LEVELS and not may_use(layer, folder))
    ]
    assert not wrong


@pytest.mark.xdist_group("plain")
def test_a_layer_links_to_no_later_one():
    objects = build("plain", "lib/libopforge.a") / "obj/runtime"
    listed = (objects / "objects.rsp").read_text().split()
    definers, users = {}, defaultdict(set)
    for line in subprocess.check_output(["nm", "-gAP", *listed], cwd=ROOT, text=True).splitlines():
        file, symbol, kind = line.split()[:3]
        layer = (ROOT / file).relative_to(objects).parts[0]
        if kind == "U":
            users[symbol].add(layer)
        elif kind in "TDRB":
            definers[symbol] = layer
    assert definers["opf_graph_parse"] == "graph" and "graph" in users["opf_op_find"]
    wrong = {
        symbol
        for symbol, layer in definers.items()
        if not all(may_use(user, layer) for user in users[symbol])
    }
    assert not wrong - DEVICE_TABLES
