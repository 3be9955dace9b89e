"""A copy of docs/examples/llama, as the start of a user's own engine."""

import tiny_llama as tiny
from flavours import ROOT
from installing import SHARED, run
from manual import sample

pytestmark = SHARED


def test_it_builds_against_an_install(shipped, tmp_path):
    weights = tiny.save_model(tmp_path / "model", tiny.ODD, "F16")
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    said = run(
        sample("llama.md", "cmake"), tmp_path, PREFIX=shipped.prefix, MODEL=tmp_path / "model"
    )
    wanted = tiny.reference_logits(tiny.ODD, weights, [1, 2, 3])[-1].argmax()
    assert f"\n{wanted}," in said and "\nlogits: " in said
