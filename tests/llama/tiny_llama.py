"""Tiny models with random weights, what they must give in float64, and running the example."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

EXAMPLE = Path(__file__).resolve().parents[2] / "docs/examples/llama"

# Three groups of heads, and no size that two ranks or a vector divide.
ODD = {
    "model_type": "llama",
    "num_hidden_layers": 2,
    "hidden_size": 54,
    "intermediate_size": 70,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "vocab_size": 101,
    "max_position_embeddings": 256,
    "rms_norm_eps": 1e-5,
    "rope_theta": 1000,
    "tie_word_embeddings": True,
}
# Rows of several leaves, a head size of its own, and Llama 3's angles.
WIDE = ODD | {
    "hidden_size": 128,
    "intermediate_size": 1100,
    "num_attention_heads": 4,
    "num_key_value_heads": 1,
    "head_dim": 64,
    "tie_word_embeddings": False,
    "rope_scaling": {
        "rope_type": "llama3",
        "factor": 8,
        "low_freq_factor": 1,
        "high_freq_factor": 4,
        "original_max_position_embeddings": 64,
    },
}


def head_size(config):
    return config.get("head_dim", config["hidden_size"] // config["num_attention_heads"])


def random_weights(config, dtype):
    """As float64, with values that the type holds."""
    hidden, inner, size = config["hidden_size"], config["intermediate_size"], head_size(config)
    queries = config["num_attention_heads"] * size
    keys = config.get("num_key_value_heads", config["num_attention_heads"]) * size
    shapes = {"model.embed_tokens": (config["vocab_size"], hidden), "model.norm": (hidden,)}
    if not config.get("tie_word_embeddings"):
        shapes["lm_head"] = (config["vocab_size"], hidden)
    for layer in range(config["num_hidden_layers"]):
        for name, shape in {
            "input_layernorm": (hidden,),
            "self_attn.q_proj": (queries, hidden),
            "self_attn.k_proj": (keys, hidden),
            "self_attn.v_proj": (keys, hidden),
            "self_attn.o_proj": (hidden, queries),
            "post_attention_layernorm": (hidden,),
            "mlp.gate_proj": (inner, hidden),
            "mlp.up_proj": (inner, hidden),
            "mlp.down_proj": (hidden, inner),
        }.items():
            shapes[f"model.layers.{layer}.{name}"] = shape
    random, weights = np.random.default_rng(17), {}
    for name, shape in shapes.items():
        values = random.standard_normal(shape, np.float32)
        values = 1 + values / 4 if len(shape) == 1 else values * np.float32(shape[1] ** -0.5)
        if dtype == "BF16":
            values = (values.view("u4") & 0xFFFF0000).view("f4")
        weights[f"{name}.weight"] = values.astype("f2" if dtype == "F16" else "f4").astype("f8")
    return weights


def save_tensors(path, weights, dtype):
    """The header is not padded, which the format allows, so the data may start anywhere."""
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in weights.items():
        stored = values.astype("f2" if dtype == "F16" else "f4")
        raw = ((stored.view("u4") >> 16).astype("u2") if dtype == "BF16" else stored).tobytes()
        offsets = [len(data), len(data) + len(raw)]
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": offsets}
        data += raw
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)


def save_model(folder, config, dtype):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    weights = random_weights(config, dtype)
    save_tensors(folder / "model.safetensors", weights, dtype)
    return weights


def frequencies(config):
    size, scaling = head_size(config), config.get("rope_scaling")
    plain = config["rope_theta"] ** (-np.arange(0, size, 2) / size)
    if not scaling:
        return plain
    turns = scaling["original_max_position_embeddings"] / (2 * np.pi / plain)
    ends = [scaling["low_freq_factor"], scaling["high_freq_factor"]]
    return plain * np.interp(turns, ends, [1 / scaling["factor"], 1])


def reference_logits(config, weights, tokens):
    """What follows each token."""
    count, size = len(tokens), head_size(config)
    turns = np.exp(1j * np.outer(np.arange(count), frequencies(config)))

    def norm(x, weight):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + config["rms_norm_eps"]) * weight

    def heads(x):
        x = x.reshape(count, -1, size).swapaxes(0, 1)
        return x.repeat(config["num_attention_heads"] // len(x), 0)

    def turned(x):
        pairs = (x[..., : size // 2] + 1j * x[..., size // 2 :]) * turns
        return np.concatenate([pairs.real, pairs.imag], -1)

    x = weights["model.embed_tokens.weight"][tokens]
    for layer in range(config["num_hidden_layers"]):
        own = f"model.layers.{layer}."
        w = {name.split(".")[-2]: v.T for name, v in weights.items() if name.startswith(own)}
        normed = norm(x, w["input_layernorm"])
        q, k, v = (heads(normed @ w[f"{name}_proj"]) for name in "qkv")
        scores = np.tril(np.exp(turned(q) @ turned(k).swapaxes(1, 2) / np.sqrt(size)))
        mixed = scores / scores.sum(-1, keepdims=True) @ v
        x = x + mixed.swapaxes(0, 1).reshape(count, -1) @ w["o_proj"]
        normed = norm(x, w["post_attention_layernorm"])
        gate = normed @ w["gate_proj"]
        x = x + gate / (1 + np.exp(-gate)) * (normed @ w["up_proj"]) @ w["down_proj"]
    head = weights.get("lm_head.weight", weights["model.embed_tokens.weight"])
    return norm(x, weights["model.norm.weight"]) @ head.T


def prompt_of(length):
    return [int(token) for token in np.random.default_rng(length).integers(0, 101, length)]


def start(program, folder, *words, **variables):
    command = [sys.executable, EXAMPLE / "llama.py", "--program", program, "--model", folder]
    return subprocess.Popen(
        [*command, *map(str, words)],
        env=os.environ | variables,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background would pass on that SIGINT is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    )


class Result(NamedTuple):
    tokens: list[int]
    logits: np.ndarray
    hash: str


def generate(program, folder, prompt, count, *words, **variables):
    saved = folder / f"logits-{os.getpid()}.npy"
    words = ["--ids", ",".join(map(str, prompt)), "--tokens", count, "--logits", saved, *words]
    process = start(program, folder, *words, **variables)
    said, complaint = process.communicate()
    assert (process.returncode, complaint) == (0, ""), complaint
    tokens = [int(token) for token in said.splitlines()[0].split(",")]
    return Result(tokens, np.load(saved), re.search(r"^logits: (\w{16})$", said, re.M)[1])


def assert_near_reference(result, config, weights, prompt):
    wanted = reference_logits(config, weights, prompt + result.tokens[:-1])[len(prompt) - 1 :]
    assert result.logits.dtype == np.float32 and result.logits.shape == wanted.shape
    np.testing.assert_allclose(result.logits, wanted, rtol=0, atol=1e-5)
    assert result.tokens == result.logits.argmax(1).tolist()


def assert_same_bits(result, wanted):
    np.testing.assert_array_equal(result.logits.view("u4"), wanted.logits.view("u4"))
    assert (result.tokens, result.hash) == (wanted.tokens, wanted.hash)
