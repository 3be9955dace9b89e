"""Checks of the installed package on emulated GPUs, which test_python.py runs."""

import os

import numpy as np
import opforge
import pytest
from emulated_tensors import CURRENT_STREAM, READ_ONLY, OldTensor, Tensor, TorchTensor, new_stream
from numpy.testing import assert_array_equal as same

VALUE = np.arange(24, dtype="f4").reshape(2, 3, 4)
BIAS = np.array([10, 20, 30, 40], "f4")
DEFAULT_STREAM = 1


@pytest.mark.parametrize(("kind", "gpu"), [(Tensor, 0), (Tensor, 2), (OldTensor, 1)])
def test_a_call_comes_after_the_producers_work_and_before_its_next(kind, gpu):
    value, bias, out = (kind(array, gpu) for array in (VALUE, BIAS, 0 * VALUE))
    assert opforge.bias_add(value, bias, out=out) is out
    same(out.read(), VALUE + BIAS)
    assert value.streams_asked == bias.streams_asked == out.streams_asked == [DEFAULT_STREAM]


def test_bf16_views_reductions_and_host_inputs():
    def bf16(array):
        return (array.view("u4") >> 16).astype("u2")

    value = Tensor(bf16(VALUE))
    same(opforge.bias_add(value, Tensor(bf16(BIAS)), out=value).read(), bf16(VALUE + BIAS))
    right = Tensor(VALUE, part=np.s_[..., 2:])
    same(opforge.bias_add(right, Tensor(BIAS[2:]), out=right).read(), VALUE + [0, 0, 30, 40])
    same(opforge.bias_add_grad(Tensor(VALUE), out=Tensor(BIAS)).read(), VALUE.sum((0, 1)))
    same(
        opforge.transpose(Tensor(VALUE), np.array([2, 1, 0]), out=Tensor(0 * VALUE.T)).read(),
        VALUE.T,
    )


def test_a_framework_that_tells_its_stream_is_not_waited_for():
    value = TorchTensor(VALUE)
    result = opforge.bias_add(value, TorchTensor(BIAS))
    assert type(result) is TorchTensor and value.streams_asked == []
    assert np.isnan(result.read(new_stream())).all()  # as the emulator fills new memory
    same(result.read(CURRENT_STREAM), VALUE + BIAS)


def test_other_producers_are_given_that_stream():
    bias = Tensor(BIAS)
    same(opforge.bias_add(TorchTensor(VALUE), bias).read(new_stream()), VALUE + BIAS)
    assert bias.streams_asked == [CURRENT_STREAM.value]


def test_a_group_of_processes_refuses_gpu_memory():
    with (
        opforge.Group(f"{os.getpid()}", 0, 1) as group,
        pytest.raises(opforge.Error, match="cuda:0"),
    ):
        opforge.collective_reduce(TorchTensor(BIAS), group, merge_op="Add", final_op="Id")


@pytest.mark.parametrize(
    ("call", "kind", "said"),
    [
        (lambda x: opforge.relu(x), TypeError, "cannot allocate a Tensor"),
        (lambda x: opforge.add_v2(x, BIAS, out=x), ValueError, "y is on cpu"),
        (lambda x: opforge.add_v2(BIAS, x), ValueError, "y is on cuda:0"),
        (lambda x: opforge.relu(x, out=Tensor(BIAS, 1)), ValueError, "is on cuda:1"),
        (lambda x: opforge.relu(x, out=Tensor(BIAS, flags=READ_ONLY)), ValueError, "read-only"),
        (lambda x: opforge.relu(x, out=TorchTensor(BIAS)), ValueError, "another CUDA stream"),
    ],
)
def test_refusals(call, kind, said):
    with pytest.raises(kind, match=said):
        call(Tensor(BIAS))


def test_a_built_op_never_gets_the_kernels_of_its_namesake(tmp_path, monkeypatch):
    (tmp_path / "relu.lua").write_text("""op "Relu" { summary = "Negates.", effects = {},
      inputs = { { "x", "f32" } }, outputs = { { "y", "f32", shape = same_as "x" } },
      kernel = map(function(v) return -v.x end) }""")
    monkeypatch.setenv("OPF_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("LD_PRELOAD")
    ops = opforge.build(tmp_path)
    with pytest.raises(opforge.Error, match="Relu has no CUDA kernels"):
        ops.relu(TorchTensor(VALUE))
    same(opforge.relu(TorchTensor(VALUE)).read(CURRENT_STREAM), VALUE)
