"""Every shipped backward op against PyTorch's autograd in f64, which test_python.py runs."""

import opforge
import torch
from torch.nn import functional as nn

SHAPE = (3, 5, 77)
torch.manual_seed(18)


def add_rms_norm(x, residual, weight):
    return x + residual, nn.rms_norm(x + residual, weight.shape, weight, 1e-6)


def masked_softmax(x, length):
    is_kept = torch.arange(SHAPE[-1]) < length[..., None]
    return (0.3 * x).masked_fill(~is_kept, -torch.inf).softmax(-1)


def cross_entropy(logits, label):
    return nn.cross_entropy(logits.transpose(1, 2), label, reduction="none")


def gelu(x):
    return nn.gelu(x, approximate="tanh")


# Each op's inputs, of which those in capitals have gradients; its formula; and its attributes.
CASES = [
    ("rms_norm", "X C", lambda x, weight: nn.rms_norm(x, weight.shape, weight, 1e-6), {}),
    ("add_rms_norm", "X X C", add_rms_norm, {}),
    ("layer_norm", "X C C", lambda x, weight, bias: nn.layer_norm(x, bias.shape, weight, bias), {}),
    ("softmax", "X", lambda x: x.softmax(-1), {}),
    ("log_softmax", "X", lambda x: x.log_softmax(-1), {}),
    ("masked_softmax", "X length", masked_softmax, {"scale": 0.3}),
    ("cross_entropy", "X label", cross_entropy, {}),
    ("swi_glu", "X X", lambda gate, up: nn.silu(gate) * up, {}),
    ("rope", "X X angle angle", lambda a, b, cos, sin: (a * cos - b * sin, b * cos + a * sin), {}),
    ("bias_add_relu", "X C", lambda x, bias: (x + bias).relu(), {}),
    ("bias_add_relu", "X P", lambda x, bias: (x + bias[:, None]).relu(), {"data_format": "NCHW"}),
    ("bias_add_gelu", "X C", lambda x, bias: gelu(x + bias), {}),
    ("bias_add_gelu", "X P", lambda x, bias: gelu(x + bias[:, None]), {"data_format": "NCHW"}),
    ("gelu", "X", gelu, {}),
    ("relu", "X", torch.relu, {}),
    ("mul", "X X", torch.mul, {}),
]


def made(kind, dtype):
    if kind == "length":
        return torch.randint(1, SHAPE[-1] + 1, SHAPE[:-1], dtype=torch.int32)
    if kind == "label":
        return torch.randint(0, SHAPE[-1], SHAPE[:-1]).index_fill(1, torch.tensor(2), -100)
    if kind == "angle":
        return torch.randn(SHAPE[1:])
    values = 2 * torch.randn({"X": SHAPE, "C": SHAPE[2:], "P": SHAPE[1:2]}[kind], dtype=dtype)
    values.view(-1)[0] = 0  # Relu's kink
    return values


def check(name, kinds, formula, attrs, dtype, tolerance):
    inputs = [made(kind, dtype) for kind in kinds.split()]
    wide = [x.detach().double().requires_grad_() if x.is_floating_point() else x for x in inputs]
    outputs = formula(*wide)
    outputs = outputs if isinstance(outputs, tuple) else (outputs,)
    upstream_dtype = torch.float32 if name == "cross_entropy" else dtype
    upstream = [torch.randn(y.shape, dtype=upstream_dtype) for y in outputs]
    listed = [x for x, kind in zip(wide, kinds.split(), strict=True) if kind.isupper()]
    wanted = torch.autograd.grad(outputs, listed, [g.double() for g in upstream])
    found = getattr(opforge, f"{name}_backward")(*inputs, *upstream, **attrs)
    for got, right in zip(found if isinstance(found, tuple) else (found,), wanted, strict=True):
        assert got.dtype == dtype, name
        torch.testing.assert_close(
            got.double(), right, rtol=tolerance, atol=tolerance * right.abs().mean().item(),
            msg=lambda text: f"{name} in {dtype}: {text}",
        )  # fmt: skip


TOLERANCES = {torch.float64: 1e-12, torch.float32: 2e-5, torch.float16: 2e-3, torch.bfloat16: 2e-2}
for case in CASES:
    for dtype, tolerance in TOLERANCES.items():
        if dtype != torch.float64 or case[0] not in ("cross_entropy", "rope"):
            check(*case, dtype, tolerance)
assert {f"{case[0]}_backward" for case in CASES} == {n for n in dir(opforge) if "_backward" in n}
print("checked")
