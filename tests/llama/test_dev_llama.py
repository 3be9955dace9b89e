"""`./dev llama`, and the real model."""

import re
import subprocess

import numpy as np
import pytest
import tiny_llama as tiny
from flavours import ROOT, lock
from manual import sample

pytestmark = pytest.mark.xdist_group("llama")

# From transformers 5.27.1 in f32, on revision 12fd25f of the default model, for the README's
# question. A token's logit is at least 0.09 above any other's.
QUESTION_TOKENS = 44
RECORDED = [
    504, 3575, 282, 4649, 314, 7042, 30, 7042, 314, 1343, 327, 624, 13329, 22387, 28, 14739,
    28, 284, 2642, 4679, 28, 1285, 260, 414, 46682, 18669, 28, 5991, 36462, 5389, 28, 36702,
]  # fmt: skip
FIRST_LOGITS = [29.8441, 19.8282, 22.4634, 22.57, 29.7253, 15.596, 27.8065, 15.3948]
CONTINUED = (
    "A compiler is a program that translates human-readable code into machine-readable code."
)


def shell(script, folder):
    (folder / "dev").write_text('#!/bin/sh\nexec "$CHECKOUT/dev" "$@"\n')
    (folder / "dev").chmod(0o755)
    with lock("plain"):
        done = subprocess.run(
            ["env", f"CHECKOUT={ROOT}", "bash", "-ec", script],
            cwd=folder,
            capture_output=True,
            text=True,
        )
    if found := re.search("the hub does not give it.*", done.stderr):
        pytest.skip(found[0])
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout


def test_a_folder_and_a_file_are_the_callers(tmp_path):
    weights = tiny.save_model(tmp_path / "my modèl", tiny.ODD, "BF16")
    said = shell("./dev llama --model 'my modèl' --ids 1,2,3 --tokens 4 --logits l.npy", tmp_path)
    assert re.fullmatch(
        r"[\d,]+\n\nprompt: 3 tokens, .* tokens/s\ndecode: 3 tokens, .* tokens/s\nlogits: \w+\n",
        said,
    )
    tokens = [int(token) for token in said.split()[0].split(",")]
    result = tiny.Result(tokens, np.load(tmp_path / "l.npy"), "")
    tiny.assert_near_reference(result, tiny.ODD, weights, [1, 2, 3])


def test_the_real_model_gives_the_tokens_of_transformers(tmp_path):
    command = sample("README.md", "./dev llama").strip()
    said = shell(f"{command} --tokens 32 --logits logits.npy", tmp_path)
    logits = np.load(tmp_path / "logits.npy")
    assert logits.shape == (32, 49152) and logits.argmax(1).tolist() == RECORDED
    np.testing.assert_allclose(logits.max(1)[:8], FIRST_LOGITS, rtol=0, atol=1e-3)
    assert said.startswith("The capital of France is Paris. Paris is known for its iconic")
    assert f"\nprompt: {QUESTION_TOKENS} tokens" in said


@pytest.mark.long
def test_the_manuals_runs_of_the_real_model_agree(tmp_path):
    said = shell(sample("llama.md", "--ranks 2"), tmp_path)
    hashes = re.findall(r"^logits: (\w+)", said, re.M)
    assert said.count(CONTINUED) == 2 and hashes[0] == hashes[1] != hashes[2]
    assert int(re.findall(r"decode: (\d+)", said)[2]) < 63, "the answer must end by itself"
