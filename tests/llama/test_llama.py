"""docs/examples/llama, on tiny models with random weights."""

import functools
import json
import os
import platform
import re
import shlex
import signal
from pathlib import Path

import pytest
import tiny_llama as tiny
from flavours import FLAVOURS, HAS_AVX512, build
from tiny_llama import ODD, WIDE, assert_same_bits, generate, prompt_of, save_model

pytestmark = pytest.mark.xdist_group("plain")

ON_X86 = platform.machine() == "x86_64"
ISAS = ["scalar", "avx2", *["avx512"] * HAS_AVX512] if ON_X86 else ["scalar", "neon"]
MODELS = {"odd": (ODD, "BF16"), "wide": (WIDE, "F16")}
# It fills one batch and starts another, and decoding takes it past a multiple of 64.
PROMPT, COUNT = prompt_of(125), 6


@functools.cache
def program(flavour="plain"):
    if tool := FLAVOURS[flavour].missing_tool():
        pytest.skip(f"{tool} is not installed")
    return build(flavour, "tests/llama") / "tests/llama"


@pytest.fixture(scope="module", params=MODELS)
def first_run(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a modèl")
    save_model(folder, *MODELS[request.param])
    return folder, generate(program(), folder, PROMPT, COUNT, "--threads", 1)


@pytest.mark.parametrize("dtype", ["BF16", "F16", "F32"])
@pytest.mark.parametrize("config", [ODD, WIDE], ids=["odd", "wide"])
def test_logits_are_those_of_float64(tmp_path, config, dtype):
    weights = save_model(tmp_path, config, dtype)
    for prompt in PROMPT, PROMPT[:1]:
        result = generate(program(), tmp_path, prompt, COUNT)
        tiny.assert_near_reference(result, config, weights, prompt)


def test_the_hash_is_of_the_logits(first_run):
    digest = 0xCBF29CE484222325
    for word in first_run[1].logits.view("u4").ravel().tolist():
        digest = (digest ^ word) * 0x100000001B3 % 2**64
    assert first_run[1].hash == f"{digest:016x}"


@pytest.mark.parametrize("isa", ISAS)
def test_every_instruction_set_gives_the_same_bits(first_run, isa):
    folder, wanted = first_run
    assert_same_bits(generate(program(), folder, PROMPT, COUNT, OPF_ISA=isa), wanted)


@pytest.mark.skipif(not ON_X86, reason="NEON is native here")
def test_neon_gives_the_same_bits(tmp_path):
    emulated = tmp_path / "emulated"
    command = shlex.join([*FLAVOURS["arm"].launcher, str(program("arm"))])
    emulated.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    emulated.chmod(0o755)
    save_model(tmp_path, WIDE, "BF16")
    wanted = generate(program(), tmp_path, PROMPT[:9], 3)
    assert_same_bits(generate(emulated, tmp_path, PROMPT[:9], 3, OPF_ISA="neon"), wanted)


@pytest.mark.parametrize(("ranks", "threads"), [(1, 2), (1, 5), (2, 1), (2, 2), (3, 1), (8, 1)])
def test_threads_and_ranks_give_the_same_bits(first_run, ranks, threads):
    folder, wanted = first_run
    words = ["--ranks", ranks, "--threads", threads]
    result = generate(program(), folder, PROMPT, COUNT, *words, OPF_TUNING="middling=shared")
    assert_same_bits(result, wanted)


def test_a_token_gives_the_same_bits_in_the_prompt_as_decoded(first_run):
    folder = first_run[0]
    decoded = generate(program(), folder, [7], 140)
    for known in 1, 4, 62, 63, 64, 133:
        result = generate(program(), folder, [7, *decoded.tokens[:known]], 3)
        assert result.logits.tobytes() == decoded.logits[known : known + 3].tobytes()


def test_files_as_the_hub_and_editors_have_them(tmp_path):
    """Shards, a newer transformers' names, nulls, defaults, a BOM and CRLF."""
    config = {name: value for name, value in WIDE.items() if name != "num_key_value_heads"}
    weights = save_model(tmp_path, config, "F32")
    rope = config["rope_scaling"] | {"rope_theta": config["rope_theta"]}
    saved = config | {"rope_parameters": rope, "rope_scaling": None, "sliding_window": None}
    del saved["rope_theta"], saved["tie_word_embeddings"]
    (tmp_path / "config.json").write_text(
        json.dumps(saved, indent="\t"), "utf-8-sig", newline="\r\n"
    )
    (tmp_path / "model.safetensors").unlink()
    shards = {name: f"part {len(name) % 2}.safetensors" for name in weights}
    for shard in set(shards.values()):
        part = {name: values for name, values in weights.items() if shards[name] == shard}
        tiny.save_tensors(tmp_path / shard, part, "F32")
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    result = generate(program(), tmp_path, PROMPT[:20], 2, "--ranks", 2)
    tiny.assert_near_reference(result, config, weights, PROMPT[:20])


def test_ids_do_not_stop_at_the_end_of_a_text(tmp_path):
    save_model(tmp_path, ODD | {"eos_token_id": list(range(101))}, "BF16")
    assert len(generate(program(), tmp_path, [1], 5).tokens) == 5


def refusal(folder, *words):
    """A file that --logits names must stay as it was."""
    (folder / "old.npy").write_text("old")
    before = sorted(folder.iterdir())
    process = tiny.start(program(), folder, "--logits", folder / "old.npy", *words)
    said, complaint = process.communicate()
    assert process.returncode in (1, 2) and not said and "Traceback" not in complaint, complaint
    assert (folder / "old.npy").read_text() == "old" and sorted(folder.iterdir()) == before
    return complaint


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ({"model_type": "gpt2"}, 'model_type is "gpt2", but must be "llama"'),
        ({"hidden_act": "gelu"}, 'hidden_act is "gelu", but must be "silu"'),
        ({"attention_bias": True}, "attention_bias is true, but must be false"),
        ({"mlp_bias": True}, "mlp_bias is true"),
        ({"sliding_window": 4}, "sliding_window is 4"),
        ({"quantization_config": {"bits": 4}}, "quantization_config is"),
        ({"rope_scaling": {"type": "yarn"}}, 'rope_scaling.rope_type is "yarn"'),
        ({"rope_parameters": {"rope_type": "llama3"}}, "low_freq_factor is null"),
        ({"rope_theta": "high"}, 'rope_theta is "high", but must be a positive number'),
        ({"hidden_size": None}, "hidden_size is null, but must be from 1 to"),
        ({"num_attention_heads": 0}, "num_attention_heads is 0"),
        ({"num_key_value_heads": 2}, "num_key_value_heads is 2, but must be a divisor"),
        ({"head_dim": 5}, "head_dim is 5, but must be even"),
        (
            {"intermediate_size": 71},
            "gate_proj.weight is 70x54, but by config.json it must be 71x54",
        ),
        ({"num_hidden_layers": 3}, "has no model.layers.2.self_attn.q_proj.weight"),
        ({"tie_word_embeddings": False}, "has no lm_head.weight"),
    ],
)
def test_a_setting_is_refused_by_name(tmp_path, setting, said):
    save_model(tmp_path, ODD, "BF16")
    (tmp_path / "config.json").write_text(json.dumps(ODD | setting))
    assert refusal(tmp_path, "--ids", 1, "--ranks", 2).count(said) == 1


@pytest.mark.parametrize(
    ("name", "damage", "said"),
    [
        ("config.json", lambda data: data[:-1], "config.json is not JSON"),
        ("config.json", lambda data: b"[]", "config.json must hold a JSON object"),
        ("config.json", None, "config.json"),
        ("model.safetensors", None, "has neither model.safetensors nor"),
        ("model.safetensors", lambda data: data[:-1], "is cut short: model.layers.1.mlp.down_proj"),
        ("model.safetensors", lambda data: b"version https://git-lfs", "is no safetensors file"),
        ("model.safetensors", lambda data: data.replace(b'"BF16"', b'"I16" '), "weight is I16"),
        ("model.safetensors", lambda data: data.replace(b"[54]", b"[55]"), "do not fit its shape"),
        ("model.safetensors", lambda data: data.replace(b"shape", b"sizes"), "needs a dtype"),
        (
            "model.safetensors",
            lambda data: data.replace(b'o_proj.weight"', b'o_proj.bias"  '),
            "o_proj.bias, but biases are not supported",
        ),
        (
            "model.safetensors",
            lambda data: re.sub(rb'(k_proj.weight": {"dtype":) "BF16"', rb'\1  "F16"', data),
            "k_proj.weight is f16, but must be bf16",
        ),
    ],
)
def test_a_damaged_file_is_named(tmp_path, name, damage, said):
    save_model(tmp_path, ODD, "BF16")
    path = tmp_path / name
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    assert said in refusal(tmp_path, "--ids", 1)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--ids 1,101", "the id 101, but vocab_size is 101"),
        ("--ids 1,,2", "'1,,2' is not a list"),
        ("--ids 1,2 --tokens 256", "do not fit in max_position_embeddings, 256"),
        ("--ids 1 --tokens 0", "--tokens: '0' is not a number from 1"),
        ("--ids 1 --ranks 65", "--ranks: '65' is not a number from 1 to 64"),
        ("--ids 1 --device tpu", "'tpu' is not cpu, cuda or cuda:N"),
        ("--ids 1 --device cuda:999 --ranks 2", "CUDA"),
        ("--ids 1 --logits /no/such/folder/x.npy", "in a folder that exists"),
        ("--ids 1 --prompt a", "not allowed with"),
        ("--prompt a", "has no tokenizer.json; give the prompt with --ids"),
    ],
)
def test_a_mistake_in_the_command_is_named(tmp_path, words, said):
    save_model(tmp_path, ODD, "BF16")
    assert said in refusal(tmp_path, *words.split())


def endless_run(folder):
    """Returns once it has printed a token, with its ranks' process ids."""
    save_model(folder, ODD | {"max_position_embeddings": 1 << 16}, "BF16")
    words = ["--ids", 1, "--tokens", 1 << 16, "--ranks", 2, "--logits", folder / "new.npy"]
    process = tiny.start(program(), folder, *words)
    assert process.stdout.read(1).isdigit()
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
    return process, [int(child) for child in children.split()]


def test_a_rank_that_dies_is_named(tmp_path):
    process, ranks = endless_run(tmp_path)
    os.kill(ranks[1], signal.SIGKILL)
    assert "rank 1" in process.communicate()[1] and process.returncode == 1
    assert sorted(os.listdir(tmp_path)) == ["config.json", "model.safetensors"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_rank_and_no_file(tmp_path, number):
    process, ranks = endless_run(tmp_path)
    process.send_signal(number)
    assert process.communicate()[1] == "" and process.returncode == 130
    assert not [rank for rank in ranks if Path(f"/proc/{rank}").exists()]
    assert sorted(os.listdir(tmp_path)) == ["config.json", "model.safetensors"]
