"""Checks of the installed package on PyTorch's tensors. That Python may have no pytest."""

import sys

import opforge
import torch


def refusal(call):
    try:
        call()
    except (opforge.Error, BufferError, RuntimeError, ValueError) as error:
        return str(error)
    raise AssertionError("the call was accepted")


if "--without-exchange" in sys.argv:  # as older releases are
    torch.Tensor.__dlpack_c_exchange_api__ = None

torch.manual_seed(1)
for dtype in [torch.bfloat16, torch.float16, torch.float32, torch.int64, torch.complex64]:
    value, bias = (torch.randn(5, 37) * 9).to(dtype), (torch.randn(37) * 9).to(dtype)
    wanted = value + bias
    result = opforge.bias_add(value, bias)
    assert type(result) is torch.Tensor and result.dtype == dtype and torch.equal(result, wanted)
    assert opforge.bias_add(value, bias, out=value) is value and torch.equal(value, wanted)

x = torch.randn(6, 8)
assert torch.equal(opforge.relu(x[1:, 4:]), x[1:, 4:].relu())
assert torch.equal(opforge.add_v2(x, x.numpy()), x + x)
assert opforge.relu(x[:0]).shape == (0, 8)
assert "strides" in refusal(lambda: opforge.relu(x.T))
assert "detach" in refusal(lambda: opforge.relu(torch.nn.Parameter(x), out=x))
z = torch.randn(4, dtype=torch.complex64)
assert "conj" in refusal(lambda: opforge.add_v2(z, z.conj()))
assert "resolve_neg" in refusal(lambda: opforge.relu(z.conj().imag))
assert "none of opforge's types" in refusal(lambda: opforge.relu(x.to(torch.float8_e4m3fnuz)))
for odd in [x.to_sparse(), x.to("meta")]:
    refusal(lambda odd=odd: opforge.relu(odd))

for name, dtype in {"f8e4m3": torch.float8_e4m3fn, "f8e5m2": torch.float8_e5m2}.items():
    narrow = opforge.cast(x, name)
    assert narrow.dtype == dtype and torch.equal(narrow.float(), x.to(dtype).float())
    assert torch.equal(opforge.cast(narrow, "bf16"), narrow.bfloat16())
heads = torch.randn(5, 3, 4, 8)[:, 1].transpose(0, 1)
torch.testing.assert_close(opforge.softmax(heads), heads.softmax(-1))
torch.testing.assert_close(opforge.dot(heads, x[0].expand_as(heads)), heads @ x[0])
torch.testing.assert_close(opforge.sum_squares(x), x.square().sum())
weight, zeros, one = x.clone(), torch.zeros_like(x), torch.tensor(1.0)
state = weight, zeros, zeros.clone()
opforge.adam_w(weight, x, *state[1:], one / 10, one, one, decay=0, out=state)
torch.testing.assert_close(weight, x - x.sign() / 10)
print("checked")
