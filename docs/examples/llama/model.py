"""A model's folder, as the hub has it: config.json, safetensors and the tokeniser."""

import json
import math
import os
import re
from pathlib import Path
from typing import Any

SIZES = ["num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads"]
SIZES += ["num_key_value_heads", "head_dim", "vocab_size", "max_position_embeddings"]
# The settings that have one supported value, which is also what their absence means.
ONLY = {
    "hidden_act": "silu",
    "attention_bias": False,
    "mlp_bias": False,
    "rope_interleaved": False,
    "partial_rotary_factor": 1,
    "sliding_window": None,
    "quantization_config": None,
}
ELEMENT_BYTES = {"BF16": 2, "F16": 2, "F32": 4}
LARGEST_SIZE, LARGEST_HEADER = 1 << 24, 100 << 20


class Refusal(Exception):
    pass


def parse_object(text: bytes, place: object) -> dict[str, Any]:
    try:
        parsed = json.loads(text)
    except ValueError as reason:
        raise Refusal(f"{place} is not JSON: {reason}") from None
    if not isinstance(parsed, dict):
        raise Refusal(f"{place} must hold a JSON object")
    return parsed


def read_json(path: Path, is_optional: bool = False) -> dict[str, Any]:
    return {} if is_optional and not path.exists() else parse_object(path.read_bytes(), path)


def fetch(name: str) -> Path:
    """A folder, or a model of the hub, whose weights are fetched only if it can be run."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    try:
        with disable_progress_bars():
            folder = Path(snapshot_download(name, allow_patterns="config.json"))
        read_config(folder)
        wanted = ["model*.safetensors*", "tokenizer*.json", "generation_config.json", "*.jinja"]
        return Path(snapshot_download(name, allow_patterns=wanted))
    except Refusal:
        raise
    except Exception as reason:  # the client's own errors have no common class
        raise Refusal(f"'{name}' is no folder, and the hub does not give it: {reason}") from None


def read_config(folder: Path) -> dict[str, Any]:
    """The settings that the decoder reads, under the names that config.json gives them."""
    path = folder / "config.json"
    config = {name: value for name, value in read_json(path).items() if value is not None}

    def require(holds: bool, name: str, rule: str) -> None:
        if not holds:
            raise Refusal(f"{path}: {name} is {json.dumps(config.get(name))}, but must be {rule}")

    def positive(name: str, default: float | None = None) -> float:
        value = config.setdefault(name, default)
        require(type(value) in (int, float) and 0 < value < math.inf, name, "a positive number")
        return float(value)

    require(config.get("model_type") == "llama", "model_type", '"llama"')
    for name in "rope_parameters", "rope_scaling":
        require(isinstance(config.get(name, {}), dict), name, "an object")
        config |= config.get(name, {})
    for name, only in ONLY.items():
        require(config.get(name, only) == only, name, json.dumps(only))
    config.setdefault("max_position_embeddings", 2048)
    config.setdefault("num_key_value_heads", config.get("num_attention_heads"))
    for name in SIZES:
        if name == "head_dim":
            config.setdefault(name, config["hidden_size"] // config["num_attention_heads"])
        size = config.get(name)
        require(type(size) is int and 0 < size <= LARGEST_SIZE, name, f"from 1 to {LARGEST_SIZE}")
    heads, size = config["num_attention_heads"], config["head_dim"]
    divides = heads % config["num_key_value_heads"] == 0
    require(divides, "num_key_value_heads", f"a divisor of num_attention_heads, {heads}")
    require(size % 2 == 0, "head_dim", "even")
    tied = config.get("tie_word_embeddings", False)
    require(type(tied) is bool, "tie_word_embeddings", "true or false")

    theta = positive("rope_theta", 10000)
    frequencies = [theta ** (-pair / size) for pair in range(0, size, 2)]
    kind = config.get("rope_type", config.get("type", "default"))
    name = f"{'rope_scaling' if 'rope_scaling' in config else 'rope_parameters'}.rope_type"
    require(config.setdefault(name, kind) in ("default", "llama3"), name, '"default" or "llama3"')
    if kind == "llama3":  # slow pairs are slowed by the factor, and fast ones not at all
        low, high = positive("low_freq_factor"), positive("high_freq_factor")
        require(high > low, "high_freq_factor", "above low_freq_factor")
        trained, factor = positive("original_max_position_embeddings"), positive("factor")
        for pair, frequency in enumerate(frequencies):
            kept = min(1, max(0, (trained * frequency / math.tau - low) / (high - low)))
            frequencies[pair] *= kept + (1 - kept) / factor
    return {name: config[name] for name in SIZES} | {
        "rms_norm_eps": positive("rms_norm_eps", 1e-6),
        "tie_word_embeddings": int(tied),
        "frequencies": " ".join(map(repr, frequencies)),
    }


def open_tensors(folder: Path) -> tuple[list[int], dict[str, str]]:
    """The open files, and for each tensor its file, offset, type and shape."""
    paths, index = [folder / "model.safetensors"], folder / "model.safetensors.index.json"
    if not paths[0].exists():
        if not index.exists():
            raise Refusal(f"{folder} has neither {paths[0].name} nor {index.name}")
        paths = sorted({folder / name for name in read_json(index).get("weight_map", {}).values()})
    files, tensors = [os.open(path, os.O_RDONLY) for path in paths], {}
    for path, file in zip(paths, files, strict=True):
        length, size = int.from_bytes(os.read(file, 8), "little"), os.fstat(file).st_size
        if length > min(size - 8, LARGEST_HEADER):
            raise Refusal(f"{path} is no safetensors file, or is cut short")
        for name, entry in parse_object(os.read(file, length), f"the header of {path}").items():
            if name.endswith(".bias"):
                raise Refusal(f"{path} has {name}, but biases are not supported")
            if not re.fullmatch(r"[\w.]+\.weight", name):
                continue
            try:
                dtype, shape = str(entry["dtype"]), [int(size) for size in entry["shape"]]
                begin, end = (8 + length + int(offset) for offset in entry["data_offsets"])
            except (KeyError, TypeError, ValueError):
                raise Refusal(f"{path}: {name} needs a dtype, a shape and data_offsets") from None
            if dtype not in ELEMENT_BYTES:
                raise Refusal(f"{path}: {name} is {dtype}, but must be BF16, F16 or F32")
            if end - begin != math.prod(shape) * ELEMENT_BYTES[dtype] or begin < 8 + length:
                raise Refusal(f"{path}: the data_offsets of {name} do not fit its shape")
            if end > size:
                raise Refusal(f"{path} is cut short: {name} ends at byte {end} of {size}")
            sizes = "x".join(map(str, [1] * (2 - len(shape)) + shape))
            tensors[name] = f"{file} {begin} {dtype.lower()} {sizes}"
    return files, tensors


def stop_tokens(folder: Path) -> list[int]:
    settings = read_json(folder / "config.json")
    settings |= read_json(folder / "generation_config.json", is_optional=True)
    stops = settings.get("eos_token_id")
    return [stop for stop in (stops if isinstance(stops, list) else [stops]) if type(stop) is int]


def read_tokenizer(folder: Path) -> Any:
    path = folder / "tokenizer.json"
    if not path.exists():
        raise Refusal(f"{folder} has no {path.name}; give the prompt with --ids")
    from tokenizers import Tokenizer

    try:
        return Tokenizer.from_str(path.read_text("utf-8-sig")).compile()
    except Exception as reason:  # it raises no narrower class
        raise Refusal(f"{path}: {reason}") from None


def as_question(folder: Path, text: str) -> str:
    """The text as a user's turn in a chat, by the model's own template."""
    import jinja2.sandbox

    settings = read_json(folder / "tokenizer_config.json", is_optional=True)
    own_file = folder / "chat_template.jinja"
    template = own_file.read_text("utf-8") if own_file.exists() else settings.get("chat_template")
    if not isinstance(template, str):
        raise Refusal(f"--chat needs a chat_template, and {folder} has none")
    names = {
        name: token["content"] if isinstance(token, dict) else token
        for name, token in settings.items()
        if name in ("bos_token", "eos_token")
    }
    jinja = jinja2.sandbox.SandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
    try:
        turns = [{"role": "user", "content": text}]
        return str(
            jinja.from_string(template).render(names, messages=turns, add_generation_prompt=True)
        )
    except jinja2.TemplateError as reason:
        raise Refusal(f"{folder}: the chat_template fails: {reason}") from None
