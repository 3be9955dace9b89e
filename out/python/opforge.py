# Generated from the specs by templates/python.py.in. Edit those, then run `ninja`.
import builtins as _b
import typing as _t

import opforge._core as _core
import opforge._library as _libraries
from opforge._library import is_traced as _is_traced
from opforge._support import Tensor as _Tensor

__all__ = [
    "add_v2",
    "assert_",
    "bias_add",
    "bias_add_gelu",
    "bias_add_grad",
    "bias_add_relu",
    "collective_permute",
    "collective_reduce",
    "collective_reduce_bias_add",
    "const",
    "gelu",
    "mul",
    "nccl_all_reduce",
    "placeholder",
    "random_uniform",
    "relu",
    "transpose",
]

_T = _t.TypeVar("_T", bound=_Tensor)
_library = _libraries.FIRST


_op_add_v2 = _library.bind("AddV2")


def add_v2(
    x: _T,
    y: _Tensor,
    *,
    out: _T | None = None,
) -> _T:
    """Adds two tensors of one shape, element by element.

    x: T, any shape.
    y: T, the shape of x.
    Returns z: T, the shape of x.
    T: f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_add_v2.traced if _is_traced() else _op_add_v2.call
    _result: _T = _call(out, x, y)
    return _result


_op_assert = _library.bind("Assert", "summarize")


def assert_(
    condition: _Tensor,
    data: _t.Sequence[_Tensor] = (),
    summarize: _b.int = 3,
) -> None:
    """Fails unless condition is true, showing the first elements of each data tensor.

    condition: bool, rank 0, in CPU memory.
    data: any type, any shape, in CPU memory, any number of them.
    summarize: an integer, at least 0.

    Operands must be dense. An output may overlap no other operand.
    """
    _call = _op_assert.traced if _is_traced() else _op_assert.call
    _call(None, summarize, condition, *data)


_op_bias_add = _library.bind("BiasAdd", "data_format")


def bias_add(
    value: _T,
    bias: _Tensor,
    data_format: _t.Literal["NHWC", "NCHW"] = "NHWC",
    *,
    out: _T | None = None,
) -> _T:
    """Adds bias to value along the channel axis.

    value: T, rank 2 or more.
    bias: T, one element per channel of value.
    Returns output: T, the shape of value.
    T: f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128.
    data_format: NHWC, NCHW.

    The channel axis is the last if data_format is NHWC, and axis 1 if it is NCHW. Operands may
    be views, with a dense last axis and any other strides that are not negative. An output may
    be exactly the same memory as an input of the full shape; any other overlap with an output
    is refused.
    """
    _call = _op_bias_add.traced if _is_traced() else _op_bias_add.call
    _result: _T = _call(out, data_format, value, bias)
    return _result


_op_bias_add_gelu = _library.bind("BiasAddGelu", "data_format")


def bias_add_gelu(
    value: _T,
    bias: _Tensor,
    data_format: _t.Literal["NHWC", "NCHW"] = "NHWC",
    *,
    out: _T | None = None,
) -> _T:
    """BiasAdd and then Gelu, in one pass and with one rounding.

    value: T, rank 2 or more.
    bias: T, one element per channel of value.
    Returns output: T, the shape of value.
    T: f16, bf16, f32, f64.
    data_format: NHWC, NCHW.

    The channel axis is the last if data_format is NHWC, and axis 1 if it is NCHW. Operands may
    be views, with a dense last axis and any other strides that are not negative. An output may
    be exactly the same memory as an input of the full shape; any other overlap with an output
    is refused.
    """
    _call = _op_bias_add_gelu.traced if _is_traced() else _op_bias_add_gelu.call
    _result: _T = _call(out, data_format, value, bias)
    return _result


_op_bias_add_grad = _library.bind("BiasAddGrad", "data_format")


def bias_add_grad(
    out_backprop: _T,
    data_format: _t.Literal["NHWC", "NCHW"] = "NHWC",
    *,
    out: _T | None = None,
) -> _T:
    """Sums out_backprop over every axis but the channel axis: the gradient of BiasAdd's bias.

    out_backprop: T, rank 2 or more.
    Returns output: T, one element per channel of out_backprop.
    T: f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128.
    data_format: NHWC, NCHW.

    The channel axis is the last if data_format is NHWC, and axis 1 if it is NCHW. Inputs may be
    views, with a dense last axis and any other strides that are not negative. Outputs must be
    dense. An output may be exactly the same memory as a per-channel input; any other overlap
    with an output is refused.
    """
    _call = _op_bias_add_grad.traced if _is_traced() else _op_bias_add_grad.call
    _result: _T = _call(out, data_format, out_backprop)
    return _result


_op_bias_add_relu = _library.bind("BiasAddRelu", "data_format")


def bias_add_relu(
    value: _T,
    bias: _Tensor,
    data_format: _t.Literal["NHWC", "NCHW"] = "NHWC",
    *,
    out: _T | None = None,
) -> _T:
    """BiasAdd and then Relu, in one pass and with one rounding.

    value: T, rank 2 or more.
    bias: T, one element per channel of value.
    Returns output: T, the shape of value.
    T: f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64.
    data_format: NHWC, NCHW.

    The channel axis is the last if data_format is NHWC, and axis 1 if it is NCHW. Operands may
    be views, with a dense last axis and any other strides that are not negative. An output may
    be exactly the same memory as an input of the full shape; any other overlap with an output
    is refused.
    """
    _call = _op_bias_add_relu.traced if _is_traced() else _op_bias_add_relu.call
    _result: _T = _call(out, data_format, value, bias)
    return _result


_op_collective_permute = _library.bind("CollectivePermute", "instance_key", "timeout_seconds")


def collective_permute(
    input: _T,
    source_target_pairs: _Tensor,
    group: _core.Group,
    instance_key: _b.int = 0,
    timeout_seconds: _b.float = 0.0,
    *,
    out: _T | None = None,
) -> _T:
    """Sends each rank's tensor to another rank of a group.

    source_target_pairs has one row [source, target] for each transfer, and is the same on every
    rank. No source may repeat, nor any target. A rank that is no target gets zeros.

    input: T, any shape.
    source_target_pairs: i32, rank 2, in CPU memory.
    Returns output: T, the shape of input.
    T: f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128, bool, f8e4m3,
        f8e5m2.
    instance_key: an integer.
    timeout_seconds: a number, at least 0.0.

    Operands must be dense. An output may be exactly the same memory as an input; any other
    overlap with it is refused. Every rank of the group must make the call.
    """
    _call = _op_collective_permute.traced if _is_traced() else _op_collective_permute.call
    _result: _T = _call(out, group._handle, instance_key, timeout_seconds, input,
                        source_target_pairs)
    return _result


_op_collective_reduce = _library.bind("CollectiveReduce", "instance_key", "merge_op", "final_op",
                                      "subdiv_offsets", "wait_for", "communication_hint",
                                      "timeout_seconds", "order")


def collective_reduce(
    input: _T,
    group: _core.Group,
    instance_key: _b.int = 0,
    subdiv_offsets: _t.Sequence[_b.int] = (),
    wait_for: _t.Sequence[_b.int] = (),
    communication_hint: _b.str = "auto",
    timeout_seconds: _b.float = 0.0,
    order: _t.Literal["Ranks", "Pairs"] = "Ranks",
    *,
    merge_op: _t.Literal["Min", "Max", "Mul", "Add"],
    final_op: _t.Literal["Id", "Div"],
    out: _T | None = None,
) -> _T:
    """Merges one tensor from each rank of a group, in rank order, and gives all the result.

    The order Ranks is ((r0 + r1) + r2) + r3. Pairs is (r0 + r1) + (r2 + r3), where an odd one
    is carried up.

    input: T, any shape.
    Returns data: T, the shape of input.
    T: f16, bf16, f32, f64, i32, i64.
    instance_key: an integer.
    merge_op: Min, Max, Mul, Add.
    final_op: Id, Div.
    subdiv_offsets: a list of integers.
    wait_for: a list of integers.
    communication_hint: a string.
    timeout_seconds: a number, at least 0.0.
    order: Ranks, Pairs.

    Operands must be dense. The output may be exactly the same memory as an input of its shape;
    any other overlap with it is refused. Every rank of the group must make the call, and each
    waits for the others.
    """
    _call = _op_collective_reduce.traced if _is_traced() else _op_collective_reduce.call
    _result: _T = _call(out, group._handle, instance_key, merge_op, final_op, subdiv_offsets,
                        wait_for, communication_hint, timeout_seconds, order, input)
    return _result


_op_collective_reduce_bias_add = _library.bind("CollectiveReduceBiasAdd", "instance_key",
                                               "timeout_seconds")


def collective_reduce_bias_add(
    input: _T,
    bias: _Tensor,
    residual: _Tensor,
    group: _core.Group,
    instance_key: _b.int = 0,
    timeout_seconds: _b.float = 0.0,
    *,
    out: _T | None = None,
) -> _T:
    """Ends a row-parallel linear layer: sums input over the ranks, then adds bias and residual.

    The sum is in rank order, and the result is rounded once.

    input: T, rank 1 or more.
    bias: T, one element per channel of input.
    residual: T, the shape of input.
    Returns output: T, the shape of input.
    T: f16, bf16, f32, f64.
    instance_key: an integer.
    timeout_seconds: a number, at least 0.0.

    The channel axis is the last. Operands must be dense. The output may be exactly the same
    memory as an input of its shape; any other overlap with it is refused. Every rank of the
    group must make the call, and each waits for the others. Any rank may finish any part of the
    output for all, so bias and residual must be the same on every rank; that is not checked.
    """
    _call = _op_collective_reduce_bias_add.traced if _is_traced() else _op_collective_reduce_bias_add.call
    _result: _T = _call(out, group._handle, instance_key, timeout_seconds, input, bias, residual)
    return _result


_op_const = _library.bind("Const", "dtype", "shape", "value")


def const(
    dtype: _t.Literal["f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "c64", "c128", "bool", "f8e4m3", "f8e5m2"] | None = None,
    shape: _t.Sequence[_b.int] = (),
    *,
    value: _b.str,
    out: _t.Any | None = None,
) -> _t.Any:
    """Gives a tensor whose elements are written in an attribute.

    value lists the elements in row-major order, as in [1,2.5,-inf], or has one for them all. A
    bool is true or false, and a complex number takes two places. A function evaluates it once,
    when it is prepared, and copies it to whichever device needs it.

    Returns output: dtype, the sizes in shape.
    dtype: f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128, bool, f8e4m3,
        f8e5m2.
    shape: a list of integers.
    value: a string.

    Operands must be dense. An output may overlap no other operand.
    """
    _call = _op_const.traced if _is_traced() else _op_const.call
    _result: _t.Any = _call(out, dtype, shape, value)
    return _result


_op_gelu = _library.bind("Gelu")


def gelu(
    features: _T,
    *,
    out: _T | None = None,
) -> _T:
    """The Gaussian error linear unit, in its tanh form.

    features: T, any shape.
    Returns activations: T, the shape of features.
    T: f16, bf16, f32, f64.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_gelu.traced if _is_traced() else _op_gelu.call
    _result: _T = _call(out, features)
    return _result


_op_mul = _library.bind("Mul")


def mul(
    x: _T,
    y: _Tensor,
    *,
    out: _T | None = None,
) -> _T:
    """Multiplies two tensors of one shape, element by element.

    x: T, any shape.
    y: T, the shape of x.
    Returns z: T, the shape of x.
    T: f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_mul.traced if _is_traced() else _op_mul.call
    _result: _T = _call(out, x, y)
    return _result


_op_nccl_all_reduce = _library.bind("NcclAllReduce", "reduction", "shared_name")


def nccl_all_reduce(
    input: _T,
    group: _core.Group,
    *,
    reduction: _t.Literal["min", "max", "prod", "sum"],
    shared_name: _b.str,
    out: _T | None = None,
) -> _T:
    """Merges one tensor from each device of a group, in rank order, and gives all the result.

    It uses the context's group with the key 0, of any kind. All ranks must give the same
    shared_name.

    input: T, any shape.
    Returns data: T, the shape of input.
    T: f16, f32, f64, i32, i64.
    reduction: min, max, prod, sum.
    shared_name: a string.

    Operands must be dense. The output may be exactly the same memory as an input of its shape;
    any other overlap with it is refused. Every rank of the group must make the call, and each
    waits for the others.
    """
    _call = _op_nccl_all_reduce.traced if _is_traced() else _op_nccl_all_reduce.call
    _result: _T = _call(out, group._handle, reduction, shared_name, input)
    return _result


_op_placeholder = _library.bind("Placeholder", "dtype", "shape")


def placeholder(
    dtype: _t.Literal["f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "c64", "c128", "bool", "f8e4m3", "f8e5m2"] | None = None,
    shape: _t.Sequence[_b.int] = (-2,),
    *,
    out: _t.Any | None = None,
) -> _t.Any:
    """Stands for a value that is fed from outside. Running it is an error.

    A function's parameters are its placeholders. In shape, -1 is an unknown size, and [-2] an
    unknown rank.

    Returns output: dtype, the sizes in shape.
    dtype: f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128, bool, f8e4m3,
        f8e5m2.
    shape: a list of integers.

    Operands must be dense. An output may overlap no other operand.
    """
    _call = _op_placeholder.traced if _is_traced() else _op_placeholder.call
    _result: _t.Any = _call(out, dtype, shape)
    return _result


_op_random_uniform = _library.bind("RandomUniform", "dtype", "seed", "seed2", "first_block")


def random_uniform(
    shape: _Tensor,
    dtype: _t.Literal["f16", "bf16", "f32", "f64"] | None = None,
    seed: _b.int = 0,
    seed2: _b.int = 0,
    first_block: _b.int = 0,
    *,
    out: _t.Any | None = None,
) -> _t.Any:
    """Gives uniform random numbers in [0, 1): TensorFlow's Philox stream, bit for bit.

    Any seeds, zeros too, give the same numbers every time. The stream starts at first_block. An
    opf_eager, or a node of a prepared function, moves on by 256 blocks for each element that it
    has made; a typed call keeps no such count. A captured CUDA graph gives the same numbers at
    every launch.

    shape: T, rank 1, in CPU memory.
    Returns output: dtype, the sizes in shape.
    T: i32, i64.
    dtype: f16, bf16, f32, f64.
    seed: an integer.
    seed2: an integer.
    first_block: an integer, at least 0.

    Operands must be dense. An output may overlap no other operand.
    """
    _call = _op_random_uniform.traced if _is_traced() else _op_random_uniform.call
    _result: _t.Any = _call(out, dtype, seed, seed2, first_block, shape)
    return _result


_op_relu = _library.bind("Relu")


def relu(
    features: _T,
    *,
    out: _T | None = None,
) -> _T:
    """Replaces negative elements by zero. NaN stays NaN, and -0 gives +0.

    features: T, any shape.
    Returns activations: T, the shape of features.
    T: f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_relu.traced if _is_traced() else _op_relu.call
    _result: _T = _call(out, features)
    return _result


_op_transpose = _library.bind("Transpose")


def transpose(
    x: _T,
    perm: _Tensor,
    *,
    out: _T | None = None,
) -> _T:
    """Permutes the axes: axis i of y is axis perm[i] of x.

    x: T, any shape.
    perm: Tperm, rank 1, in CPU memory.
    Returns y: T, the shape of x, permuted by perm.
    T: f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128, bool, f8e4m3,
        f8e5m2.
    Tperm: i32, i64.

    Operands must be dense. An output may overlap no other operand.
    """
    _call = _op_transpose.traced if _is_traced() else _op_transpose.call
    _result: _T = _call(out, x, perm)
    return _result
