"""GPT-2 in plain PyTorch, whole for training and split over a group for decoding."""

import json

import torch
import torch.distributed as dist
import torch.nn.functional as F

HEAD = 64
Weights = dict[str, torch.Tensor]


def read_weights(path: str) -> Weights:
    """From a safetensors file in f32. Its attention masks are left out."""
    with open(path, "rb") as file:
        index = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start, weights = file.tell(), {}
        for name, entry in index.items():
            if name.endswith((".weight", ".bias")) and not name.endswith(".attn.bias"):
                first, end = entry["data_offsets"]
                file.seek(start + first)
                data = torch.frombuffer(bytearray(file.read(end - first)), dtype=torch.float32)
                weights[name.removeprefix("transformer.")] = data.view(entry["shape"]).clone()
    return weights


def made_up_weights() -> Weights:
    width = 2 * HEAD
    shapes = {"wte.weight": (11, width), "wpe.weight": (128, width)}
    for name, shape in {
        **dict.fromkeys(["ln_f", "h.0.ln_1", "h.0.ln_2"], (width,)),
        **dict.fromkeys(["h.0.attn.c_proj", "h.0.mlp.c_fc", "h.0.mlp.c_proj"], (width, width)),
        "h.0.attn.c_attn": (width, 3 * width),
    }.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    random = torch.Generator().manual_seed(1)
    return {name: torch.randn(shape, generator=random) / 8 for name, shape in shapes.items()}


def share_of(weights: Weights, rank: int, size: int) -> Weights:
    """Each rank has some of the heads, of the hidden units and of the vocabulary."""
    own = dict(weights)
    for name, whole in weights.items():
        if "c_attn" in name:
            own[name] = torch.cat([part.chunk(size, -1)[rank] for part in whole.chunk(3, -1)], -1)
        elif "c_fc" in name:
            own[name] = whole.chunk(size, -1)[rank].contiguous()
        elif "c_proj.weight" in name:
            own[name] = whole.chunk(size)[rank]
    words = weights["wte.weight"]
    return own | {"head": F.pad(words, (0, 0, 0, -len(words) % size)).chunk(size)[rank].clone()}


def logits(
    weights: Weights,
    ids: torch.Tensor,
    group: dist.ProcessGroup | None = None,
    cache: torch.Tensor | None = None,
    position: int = 0,
) -> torch.Tensor:
    """With a group, weights is a share. A cache is [layer, key or value, head, position, HEAD]."""

    def norm(x: torch.Tensor, name: str) -> torch.Tensor:
        return F.layer_norm(x, x.shape[-1:], weights[f"{name}.weight"], weights[f"{name}.bias"])

    def linear(x: torch.Tensor, name: str) -> torch.Tensor:
        y = x @ weights[f"{name}.weight"]
        if group and name.endswith("c_proj"):
            dist.all_reduce(y, group=group)
        return y + weights[f"{name}.bias"]

    end = position + len(ids)
    x = F.embedding(ids, weights["wte.weight"]) + weights["wpe.weight"][position:end]
    for layer in range(sum(name.endswith("ln_1.bias") for name in weights)):
        packed = linear(norm(x, f"h.{layer}.ln_1"), f"h.{layer}.attn.c_attn")
        query, key, value = packed.view(len(ids), 3, -1, HEAD).permute(1, 2, 0, 3)
        if cache is not None:
            cache[layer, 0, :, position:end], cache[layer, 1, :, position:end] = key, value
            key, value = cache[layer, :, :, :end]
        heads = F.scaled_dot_product_attention(query, key, value, is_causal=len(ids) > 1)
        x = x + linear(heads.transpose(0, 1).flatten(1), f"h.{layer}.attn.c_proj")
        hidden = F.gelu(
            linear(norm(x, f"h.{layer}.ln_2"), f"h.{layer}.mlp.c_fc"), approximate="tanh"
        )
        x = x + linear(hidden, f"h.{layer}.mlp.c_proj")
    if not group:
        return F.linear(norm(x, "ln_f"), weights["wte.weight"])
    own = F.linear(norm(x[-1], "ln_f"), weights["head"])
    dist.all_gather_into_tensor(whole := own.new_empty(len(own) * group.size()), own, group)
    return whole[: len(weights["wte.weight"])]


class Trained(torch.nn.Module):
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        # DDP fills its buckets from the last parameter to the first.
        self.names = sorted(weights, key=lambda name: (not name.startswith("w"), name))
        self.values = torch.nn.ParameterList(weights[name].clone() for name in self.names)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        weights = dict(zip(self.names, self.values, strict=True))
        return F.cross_entropy(logits(weights, ids[:-1]), ids[1:])
