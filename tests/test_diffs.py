"""A small edit to a spec must make a diff of out/ that a reviewer can read."""

import re
import shutil
import subprocess

from flavours import GENERATOR, ROOT

EDITS = {
    "Gelu's constant": ("gelu", "0.044715", "0.044716"),
    "Relu clamps at 6": ("relu", "max(v.features, 0)", "min(max(v.features, 0), 6)"),
    "BiasAdd doubles its bias": ("bias_add", "v.value + v.bias", "v.value + v.bias * 2"),
    "CollectiveReduce gains u8": ("collective_reduce", '"i64" }', '"i64", "u8" }'),
    "BiasAddGrad gains a term": (
        "bias_add_grad",
        "init = 0,",
        "init = 0, term = function(v) return v.out_backprop * v.out_backprop end,",
    ),
}


def generate(folder, edit=None):
    shutil.copytree(ROOT / "specs", folder / "specs")
    for spec in (folder / "specs").glob("*.lua"):  # an edited op would no longer match its fusions
        spec.write_text(re.sub(r"\n *replaces = .*", "", spec.read_text()))
    if edit:
        name, old, new = edit
        spec = folder / f"specs/{name}.lua"
        assert old in spec.read_text()
        spec.write_text(spec.read_text().replace(old, new))
    subprocess.run([GENERATOR, "--templates", ROOT / "templates"], cwd=folder, check=True)
    return folder / "out"


def lines_changed(before, after):
    """Removed and added ones both count."""
    diff = subprocess.run(
        ["diff", "-r", before, after], capture_output=True, text=True, check=False
    )
    return len(re.findall("^[<>]", diff.stdout, re.MULTILINE))


def test_small_edits_make_small_diffs(tmp_path):
    before = generate(tmp_path / "before")
    sizes = {
        name: lines_changed(before, generate(tmp_path / edit[0], edit))
        for name, edit in EDITS.items()
    }
    print(sizes)
    assert min(sizes.values()) > 0 and max(sizes.values()) <= 150, sizes
    assert sum(sizes.values()) <= 400, sizes
