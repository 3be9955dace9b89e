# Generated from the specs by templates/python.py.in. Edit those, then run `ninja`.
import builtins as _b
import typing as _t

import opforge._core as _core
import opforge._library as _libraries
from opforge._library import is_traced as _is_traced
from opforge._support import Tensor as _Tensor

__all__ = [
    "adam_w",
    "add_rms_norm",
    "add_rms_norm_backward",
    "arg_max",
    "bias_add_gelu_backward",
    "bias_add_relu_backward",
    "cast",
    "collective_barrier",
    "collective_broadcast",
    "collective_gather",
    "collective_reduce_add_rms_norm",
    "collective_reduce_scatter",
    "cross_entropy",
    "cross_entropy_backward",
    "dot",
    "gelu_backward",
    "layer_norm",
    "layer_norm_backward",
    "log_softmax",
    "log_softmax_backward",
    "masked_softmax",
    "masked_softmax_backward",
    "mul_backward",
    "quantize_rows",
    "rms_norm",
    "rms_norm_backward",
    "relu_backward",
    "rope",
    "rope_backward",
    "softmax",
    "softmax_backward",
    "sum_squares",
    "swi_glu",
    "swi_glu_backward",
]

_T = _t.TypeVar("_T", bound=_Tensor)
_library = _libraries.SECOND


_op_adam_w = _library.bind("AdamW", "beta1", "beta2", "epsilon", "decay")


def adam_w(
    weight: _T,
    slope: _Tensor,
    m: _Tensor,
    s: _Tensor,
    rate: _Tensor,
    step: _Tensor,
    slope_scale: _Tensor,
    beta1: _b.float = 0.9,
    beta2: _b.float = 0.999,
    epsilon: _b.float = 1e-08,
    decay: _b.float = 0.01,
    *,
    out: _b.tuple[_T, _T, _T] | None = None,
) -> _b.tuple[_T, _T, _T]:
    """One step of AdamW. What changes from step to step comes in tensors, so it can stay on the
    device.

    weight: f32, any shape.
    slope: T, the shape of weight.
    m: f32, the shape of weight.
    s: f32, the shape of weight.
    rate: f32, rank 0.
    step: f32, rank 0.
    slope_scale: f32, rank 0.
    Returns new_weight: f32, the shape of weight.
    Returns new_m: f32, the shape of weight.
    Returns new_s: f32, the shape of weight.
    T: bf16, f32.
    beta1: a number.
    beta2: a number.
    epsilon: a number.
    decay: a number.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_adam_w.traced if _is_traced() else _op_adam_w.call
    _result: _b.tuple[_T, _T, _T] = _call(out, beta1, beta2, epsilon, decay, weight, slope, m, s,
                                          rate, step, slope_scale)
    return _result


_op_add_rms_norm = _library.bind("AddRMSNorm", "epsilon")


def add_rms_norm(
    x: _T,
    residual: _Tensor,
    weight: _Tensor,
    epsilon: _b.float = 1e-06,
    *,
    out: _b.tuple[_T, _T] | None = None,
) -> _b.tuple[_T, _T]:
    """Adds residual to x, and takes RMSNorm of the sum, with the bits of those two calls.

    x: T, rank 1 or more.
    residual: T, the shape of x.
    weight: T, one element per channel of x.
    Returns sum: T, the shape of x.
    Returns y: T, the shape of x.
    T: f16, bf16, f32, f64.
    epsilon: a number, at least 0.0.

    The channel axis is the last. A row is the last axis, which must be dense; the others may
    have any strides that are not negative. An output may be exactly the same memory as an input
    of its shape that is not per-channel; any other overlap with an output is refused.
    """
    _call = _op_add_rms_norm.traced if _is_traced() else _op_add_rms_norm.call
    _result: _b.tuple[_T, _T] = _call(out, epsilon, x, residual, weight)
    return _result


_op_add_rms_norm_backward = _library.bind("AddRMSNormBackward", "epsilon")


def add_rms_norm_backward(
    x: _T,
    residual: _Tensor,
    weight: _Tensor,
    sum_grad: _Tensor,
    y_grad: _Tensor,
    epsilon: _b.float = 1e-06,
    *,
    out: _b.tuple[_T, _T, _T] | None = None,
) -> _b.tuple[_T, _T, _T]:
    """The gradients of AddRMSNorm's x, residual and weight, derived from its spec.

    x: T, rank 1 or more.
    residual: T, the shape of x.
    weight: T, one element per channel of x.
    sum_grad: T, the shape of x.
    y_grad: T, the shape of x.
    Returns x_grad: T, the shape of x.
    Returns residual_grad: T, the shape of x.
    Returns weight_grad: T, one element per channel of x.
    T: f16, bf16, f32, f64.
    epsilon: a number, at least 0.0.

    The channel axis is the last. The last axis must be dense; the others may have any strides
    that are not negative. An output may be exactly the same memory as an input of its shape,
    such as the gradient that comes in; any other overlap with an output is refused.
    """
    _call = _op_add_rms_norm_backward.traced if _is_traced() else _op_add_rms_norm_backward.call
    _result: _b.tuple[_T, _T, _T] = _call(out, epsilon, x, residual, weight, sum_grad, y_grad)
    return _result


_op_arg_max = _library.bind("ArgMax")


def arg_max(
    x: _T,
    *,
    out: _T | None = None,
) -> _T:
    """The column of each row's largest value.

    It is the first of equals, or the first NaN if there is one, as in NumPy. An empty row gives
    -1.

    x: T, rank 1 or more.
    Returns index: i64, the shape of x without its last axis.
    T: f16, bf16, f32, f64.

    A row is the last axis, which must be dense; the others may have any strides that are not
    negative. An output may be exactly the same memory as an input of its shape that is not
    per-channel; any other overlap with an output is refused.
    """
    _call = _op_arg_max.traced if _is_traced() else _op_arg_max.call
    _result: _T = _call(out, x)
    return _result


_op_bias_add_gelu_backward = _library.bind("BiasAddGeluBackward", "data_format")


def bias_add_gelu_backward(
    value: _T,
    bias: _Tensor,
    output_grad: _Tensor,
    data_format: _t.Literal["NHWC", "NCHW"] = "NHWC",
    *,
    out: _b.tuple[_T, _T] | None = None,
) -> _b.tuple[_T, _T]:
    """The gradients of BiasAddGelu's value and bias, derived from its spec.

    value: T, rank 2 or more.
    bias: T, one element per channel of value.
    output_grad: T, the shape of value.
    Returns value_grad: T, the shape of value.
    Returns bias_grad: T, one element per channel of value.
    T: f16, bf16, f32, f64.
    data_format: NHWC, NCHW.

    The channel axis is the last if data_format is NHWC, and axis 1 if it is NCHW. The last axis
    must be dense; the others may have any strides that are not negative. An output may be
    exactly the same memory as an input of its shape, such as the gradient that comes in; any
    other overlap with an output is refused. In NCHW a row is a plane: the axes after the
    channel axis, which must all be dense.
    """
    _call = _op_bias_add_gelu_backward.traced if _is_traced() else _op_bias_add_gelu_backward.call
    _result: _b.tuple[_T, _T] = _call(out, data_format, value, bias, output_grad)
    return _result


_op_bias_add_relu_backward = _library.bind("BiasAddReluBackward", "data_format")


def bias_add_relu_backward(
    value: _T,
    bias: _Tensor,
    output_grad: _Tensor,
    data_format: _t.Literal["NHWC", "NCHW"] = "NHWC",
    *,
    out: _b.tuple[_T, _T] | None = None,
) -> _b.tuple[_T, _T]:
    """The gradients of BiasAddRelu's value and bias, derived from its spec.

    value: T, rank 2 or more.
    bias: T, one element per channel of value.
    output_grad: T, the shape of value.
    Returns value_grad: T, the shape of value.
    Returns bias_grad: T, one element per channel of value.
    T: f16, bf16, f32, f64.
    data_format: NHWC, NCHW.

    The channel axis is the last if data_format is NHWC, and axis 1 if it is NCHW. The last axis
    must be dense; the others may have any strides that are not negative. An output may be
    exactly the same memory as an input of its shape, such as the gradient that comes in; any
    other overlap with an output is refused. In NCHW a row is a plane: the axes after the
    channel axis, which must all be dense.
    """
    _call = _op_bias_add_relu_backward.traced if _is_traced() else _op_bias_add_relu_backward.call
    _result: _b.tuple[_T, _T] = _call(out, data_format, value, bias, output_grad)
    return _result


_op_cast = _library.bind("Cast", "DstT")


def cast(
    x: _T,
    DstT: _t.Literal["f16", "bf16", "f32", "f64", "i8", "i32", "i64", "f8e4m3", "f8e5m2"] | None = None,
    *,
    out: _T | None = None,
) -> _T:
    """Converts x to the type DstT, rounding to nearest even.

    To an integer or an fp8 it saturates, and to an integer a NaN gives 0.

    x: T, any shape.
    Returns y: DstT, the shape of x.
    T: f16, bf16, f32, f64, i8, f8e4m3, f8e5m2.
    DstT: f16, bf16, f32, f64, i8, i32, i64, f8e4m3, f8e5m2.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_cast.traced if _is_traced() else _op_cast.call
    _result: _T = _call(out, DstT, x)
    return _result


_op_collective_barrier = _library.bind("CollectiveBarrier", "instance_key", "timeout_seconds")


def collective_barrier(
    group: _core.Group,
    instance_key: _b.int = 0,
    timeout_seconds: _b.float = 0.0,
) -> None:
    """Waits until every rank of a group has come, as opf_group_barrier does.

    instance_key: an integer.
    timeout_seconds: a number, at least 0.0.

    Every rank of the group must make the call.
    """
    _call = _op_collective_barrier.traced if _is_traced() else _op_collective_barrier.call
    _call(None, group._handle, instance_key, timeout_seconds)


_op_collective_broadcast = _library.bind("CollectiveBroadcast", "instance_key", "root",
                                         "timeout_seconds")


def collective_broadcast(
    input: _T,
    group: _core.Group,
    instance_key: _b.int = 0,
    root: _b.int = 0,
    timeout_seconds: _b.float = 0.0,
    *,
    out: _T | None = None,
) -> _T:
    """Gives each rank of a group the root's tensor.

    On the other ranks, input only gives the shape and the type.

    input: T, any shape.
    Returns output: T, the shape of input.
    T: f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128, bool, f8e4m3,
        f8e5m2.
    instance_key: an integer.
    root: an integer, at least 0.
    timeout_seconds: a number, at least 0.0.

    Operands must be dense. An output may be exactly the same memory as an input; any other
    overlap with it is refused. Every rank of the group must make the call.
    """
    _call = _op_collective_broadcast.traced if _is_traced() else _op_collective_broadcast.call
    _result: _T = _call(out, group._handle, instance_key, root, timeout_seconds, input)
    return _result


_op_collective_gather = _library.bind("CollectiveGather", "instance_key", "timeout_seconds")


def collective_gather(
    input: _T,
    group: _core.Group,
    instance_key: _b.int = 0,
    timeout_seconds: _b.float = 0.0,
    *,
    out: _T | None = None,
) -> _T:
    """Joins one tensor from each rank of a group along axis 0, in rank order, and gives all the
    result.

    input: T, rank 1 or more.
    Returns output: T, the shape of input, with axis 0 multiplied by group_size.
    T: f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128, bool, f8e4m3,
        f8e5m2.
    instance_key: an integer.
    timeout_seconds: a number, at least 0.0.

    Operands must be dense. The smaller of input and the output may be exactly this rank's share
    of the larger; any other overlap is refused. Every rank of the group must make the call.
    """
    _call = _op_collective_gather.traced if _is_traced() else _op_collective_gather.call
    _result: _T = _call(out, group._handle, instance_key, timeout_seconds, input)
    return _result


_op_collective_reduce_add_rms_norm = _library.bind("CollectiveReduceAddRMSNorm", "instance_key",
                                                   "epsilon", "order", "timeout_seconds")


def collective_reduce_add_rms_norm(
    input: _T,
    residual: _Tensor,
    weight: _Tensor,
    group: _core.Group,
    instance_key: _b.int = 0,
    epsilon: _b.float = 1e-06,
    order: _t.Literal["Ranks", "Pairs"] = "Ranks",
    timeout_seconds: _b.float = 0.0,
    *,
    out: _b.tuple[_T, _T] | None = None,
) -> _b.tuple[_T, _T]:
    """Sums input over the ranks, adds residual and takes RMSNorm, with the bits of
    CollectiveReduce and then AddRMSNorm.

    input: T, rank 1 or more.
    residual: T, the shape of input.
    weight: T, one element per channel of input.
    Returns sum: T, the shape of input.
    Returns y: T, the shape of input.
    T: f16, bf16, f32, f64.
    instance_key: an integer.
    epsilon: a number, at least 0.0.
    order: Ranks, Pairs.
    timeout_seconds: a number, at least 0.0.

    The channel axis is the last. Operands must be dense. An output may be exactly the same
    memory as an input of its shape that is not per-channel; any other overlap with an output is
    refused, as is any with another rank's operands. Every rank of the group must make the call,
    and each waits for the others. Each finishes all the rows itself, with its own other inputs.
    """
    _call = _op_collective_reduce_add_rms_norm.traced if _is_traced() else _op_collective_reduce_add_rms_norm.call
    _result: _b.tuple[_T, _T] = _call(out, group._handle, instance_key, epsilon, order,
                                      timeout_seconds, input, residual, weight)
    return _result


_op_collective_reduce_scatter = _library.bind("CollectiveReduceScatter", "instance_key", "merge_op",
                                              "final_op", "order", "timeout_seconds")


def collective_reduce_scatter(
    input: _T,
    group: _core.Group,
    instance_key: _b.int = 0,
    order: _t.Literal["Ranks", "Pairs"] = "Ranks",
    timeout_seconds: _b.float = 0.0,
    *,
    merge_op: _t.Literal["Min", "Max", "Mul", "Add"],
    final_op: _t.Literal["Id", "Div"],
    out: _T | None = None,
) -> _T:
    """Gives each rank of a group its equal share, along axis 0, of CollectiveReduce's result.

    The bits are those of CollectiveReduce with the same attributes.

    input: T, rank 1 or more.
    Returns output: T, the shape of input, with axis 0 divided by group_size.
    T: f16, bf16, f32, f64, i32, i64.
    instance_key: an integer.
    merge_op: Min, Max, Mul, Add.
    final_op: Id, Div.
    order: Ranks, Pairs.
    timeout_seconds: a number, at least 0.0.

    Operands must be dense. The smaller of input and the output may be exactly this rank's share
    of the larger; any other overlap is refused. Every rank of the group must make the call.
    """
    _call = _op_collective_reduce_scatter.traced if _is_traced() else _op_collective_reduce_scatter.call
    _result: _T = _call(out, group._handle, instance_key, merge_op, final_op, order,
                        timeout_seconds, input)
    return _result


_op_cross_entropy = _library.bind("CrossEntropy", "ignore_index")


def cross_entropy(
    logits: _T,
    label: _Tensor,
    ignore_index: _b.int = -100,
    *,
    out: _T | None = None,
) -> _T:
    """Each row's loss: minus the log of the probability that softmax gives its label.

    A row whose label is ignore_index has loss 0. Any other label outside the row gives NaN.

    logits: T, rank 1 or more.
    label: L, the shape of logits without its last axis.
    Returns loss: f32, the shape of logits without its last axis.
    T: f16, bf16, f32.
    L: i32, i64.
    ignore_index: an integer.

    A row is the last axis, which must be dense; the others may have any strides that are not
    negative. An output may be exactly the same memory as an input of its shape that is not
    per-channel; any other overlap with an output is refused.
    """
    _call = _op_cross_entropy.traced if _is_traced() else _op_cross_entropy.call
    _result: _T = _call(out, ignore_index, logits, label)
    return _result


_op_cross_entropy_backward = _library.bind("CrossEntropyBackward", "ignore_index")


def cross_entropy_backward(
    logits: _T,
    label: _Tensor,
    loss_grad: _Tensor,
    ignore_index: _b.int = -100,
    *,
    out: _T | None = None,
) -> _T:
    """The gradient of CrossEntropy's logits, derived from its spec.

    logits: T, rank 1 or more.
    label: L, the shape of logits without its last axis.
    loss_grad: f32, the shape of logits without its last axis.
    Returns logits_grad: T, the shape of logits.
    T: f16, bf16, f32.
    L: i32, i64.
    ignore_index: an integer.

    A row is the last axis, which must be dense; the others may have any strides that are not
    negative. An output may be exactly the same memory as an input of its shape that is not
    per-channel; any other overlap with an output is refused.
    """
    _call = _op_cross_entropy_backward.traced if _is_traced() else _op_cross_entropy_backward.call
    _result: _T = _call(out, ignore_index, logits, label, loss_grad)
    return _result


_op_dot = _library.bind("Dot")


def dot(
    a: _T,
    b: _Tensor,
    *,
    out: _T | None = None,
) -> _T:
    """Each row of a times the matching row of b. With one row in b, a matrix times a vector.

    a: T, rank 1 or more.
    b: f32, the shape of a, in which axes before the last may be 1 or missing.
    Returns y: f32, the shape of a without its last axis.
    T: f16, bf16, f32, i8.

    A row is the last axis, which must be dense; the others may have any strides that are not
    negative. An output may be exactly the same memory as an input of its shape that is not
    per-channel; any other overlap with an output is refused.
    """
    _call = _op_dot.traced if _is_traced() else _op_dot.call
    _result: _T = _call(out, a, b)
    return _result


_op_gelu_backward = _library.bind("GeluBackward")


def gelu_backward(
    features: _T,
    activations_grad: _Tensor,
    *,
    out: _T | None = None,
) -> _T:
    """The gradient of Gelu's features, derived from its spec.

    features: T, any shape.
    activations_grad: T, the shape of features.
    Returns features_grad: T, the shape of features.
    T: f16, bf16, f32, f64.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_gelu_backward.traced if _is_traced() else _op_gelu_backward.call
    _result: _T = _call(out, features, activations_grad)
    return _result


_op_layer_norm = _library.bind("LayerNorm", "epsilon")


def layer_norm(
    x: _T,
    weight: _Tensor,
    bias: _Tensor,
    epsilon: _b.float = 1e-05,
    *,
    out: _T | None = None,
) -> _T:
    """Gives each row a mean of zero and a variance of one, then scales and shifts each column.

    x: T, rank 1 or more.
    weight: T, one element per channel of x.
    bias: T, one element per channel of x.
    Returns y: T, the shape of x.
    T: f16, bf16, f32, f64.
    epsilon: a number, at least 0.0.

    The channel axis is the last. A row is the last axis, which must be dense; the others may
    have any strides that are not negative. An output may be exactly the same memory as an input
    of its shape that is not per-channel; any other overlap with an output is refused.
    """
    _call = _op_layer_norm.traced if _is_traced() else _op_layer_norm.call
    _result: _T = _call(out, epsilon, x, weight, bias)
    return _result


_op_layer_norm_backward = _library.bind("LayerNormBackward", "epsilon")


def layer_norm_backward(
    x: _T,
    weight: _Tensor,
    bias: _Tensor,
    y_grad: _Tensor,
    epsilon: _b.float = 1e-05,
    *,
    out: _b.tuple[_T, _T, _T] | None = None,
) -> _b.tuple[_T, _T, _T]:
    """The gradients of LayerNorm's x, weight and bias, derived from its spec.

    x: T, rank 1 or more.
    weight: T, one element per channel of x.
    bias: T, one element per channel of x.
    y_grad: T, the shape of x.
    Returns x_grad: T, the shape of x.
    Returns weight_grad: T, one element per channel of x.
    Returns bias_grad: T, one element per channel of x.
    T: f16, bf16, f32, f64.
    epsilon: a number, at least 0.0.

    The channel axis is the last. The last axis must be dense; the others may have any strides
    that are not negative. An output may be exactly the same memory as an input of its shape,
    such as the gradient that comes in; any other overlap with an output is refused.
    """
    _call = _op_layer_norm_backward.traced if _is_traced() else _op_layer_norm_backward.call
    _result: _b.tuple[_T, _T, _T] = _call(out, epsilon, x, weight, bias, y_grad)
    return _result


_op_log_softmax = _library.bind("LogSoftmax")


def log_softmax(
    x: _T,
    *,
    out: _T | None = None,
) -> _T:
    """The logarithm of each row's softmax, without forming the probabilities.

    x: T, rank 1 or more.
    Returns y: T, the shape of x.
    T: f16, bf16, f32, f64.

    A row is the last axis, which must be dense; the others may have any strides that are not
    negative. An output may be exactly the same memory as an input of its shape that is not
    per-channel; any other overlap with an output is refused.
    """
    _call = _op_log_softmax.traced if _is_traced() else _op_log_softmax.call
    _result: _T = _call(out, x)
    return _result


_op_log_softmax_backward = _library.bind("LogSoftmaxBackward")


def log_softmax_backward(
    x: _T,
    y_grad: _Tensor,
    *,
    out: _T | None = None,
) -> _T:
    """The gradient of LogSoftmax's x, derived from its spec.

    x: T, rank 1 or more.
    y_grad: T, the shape of x.
    Returns x_grad: T, the shape of x.
    T: f16, bf16, f32, f64.

    A row is the last axis, which must be dense; the others may have any strides that are not
    negative. An output may be exactly the same memory as an input of its shape that is not
    per-channel; any other overlap with an output is refused.
    """
    _call = _op_log_softmax_backward.traced if _is_traced() else _op_log_softmax_backward.call
    _result: _T = _call(out, x, y_grad)
    return _result


_op_masked_softmax = _library.bind("MaskedSoftmax", "scale")


def masked_softmax(
    x: _T,
    length: _Tensor,
    scale: _b.float = 1.0,
    *,
    out: _T | None = None,
) -> _T:
    """The softmax of scale * x over each row's first length columns, and 0 after them.

    The kept columns have the bits that a row of only those would have. A length of 0 gives
    zeros.

    x: T, rank 1 or more.
    length: i32, the shape of x without its last axis, or one that broadcasts to it.
    Returns y: T, the shape of x.
    T: f16, bf16, f32, f64.
    scale: a number.

    A row is the last axis, which must be dense; the others may have any strides that are not
    negative. An output may be exactly the same memory as an input of its shape that is not
    per-channel; any other overlap with an output is refused.
    """
    _call = _op_masked_softmax.traced if _is_traced() else _op_masked_softmax.call
    _result: _T = _call(out, scale, x, length)
    return _result


_op_masked_softmax_backward = _library.bind("MaskedSoftmaxBackward", "scale")


def masked_softmax_backward(
    x: _T,
    length: _Tensor,
    y_grad: _Tensor,
    scale: _b.float = 1.0,
    *,
    out: _T | None = None,
) -> _T:
    """The gradient of MaskedSoftmax's x, derived from its spec.

    x: T, rank 1 or more.
    length: i32, the shape of x without its last axis, or one that broadcasts to it.
    y_grad: T, the shape of x.
    Returns x_grad: T, the shape of x.
    T: f16, bf16, f32, f64.
    scale: a number.

    A row is the last axis, which must be dense; the others may have any strides that are not
    negative. An output may be exactly the same memory as an input of its shape that is not
    per-channel; any other overlap with an output is refused.
    """
    _call = _op_masked_softmax_backward.traced if _is_traced() else _op_masked_softmax_backward.call
    _result: _T = _call(out, scale, x, length, y_grad)
    return _result


_op_mul_backward = _library.bind("MulBackward")


def mul_backward(
    x: _T,
    y: _Tensor,
    z_grad: _Tensor,
    *,
    out: _b.tuple[_T, _T] | None = None,
) -> _b.tuple[_T, _T]:
    """The gradients of Mul's x and y, derived from its spec.

    x: T, any shape.
    y: T, the shape of x.
    z_grad: T, the shape of x.
    Returns x_grad: T, the shape of x.
    Returns y_grad: T, the shape of x.
    T: f16, bf16, f32, f64.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_mul_backward.traced if _is_traced() else _op_mul_backward.call
    _result: _b.tuple[_T, _T] = _call(out, x, y, z_grad)
    return _result


_op_quantize_rows = _library.bind("QuantizeRows", "Q")


def quantize_rows(
    x: _T,
    Q: _t.Literal["i8", "f8e4m3"] | None = None,
    *,
    out: _b.tuple[_T, _T] | None = None,
) -> _b.tuple[_T, _T]:
    """Divides each row by a scale of its own, so that its largest value just fits the type Q.

    x: T, rank 1 or more.
    Returns q: Q, the shape of x.
    Returns scale: f32, the shape of x without its last axis.
    T: f16, bf16, f32.
    Q: i8, f8e4m3.

    A row is the last axis, which must be dense; the others may have any strides that are not
    negative. An output may be exactly the same memory as an input of its shape that is not
    per-channel; any other overlap with an output is refused.
    """
    _call = _op_quantize_rows.traced if _is_traced() else _op_quantize_rows.call
    _result: _b.tuple[_T, _T] = _call(out, Q, x)
    return _result


_op_rms_norm = _library.bind("RMSNorm", "epsilon")


def rms_norm(
    x: _T,
    weight: _Tensor,
    epsilon: _b.float = 1e-06,
    *,
    out: _T | None = None,
) -> _T:
    """Scales each row to a root mean square of one, and then each column by its weight.

    x: T, rank 1 or more.
    weight: T, one element per channel of x.
    Returns y: T, the shape of x.
    T: f16, bf16, f32, f64.
    epsilon: a number, at least 0.0.

    The channel axis is the last. A row is the last axis, which must be dense; the others may
    have any strides that are not negative. An output may be exactly the same memory as an input
    of its shape that is not per-channel; any other overlap with an output is refused.
    """
    _call = _op_rms_norm.traced if _is_traced() else _op_rms_norm.call
    _result: _T = _call(out, epsilon, x, weight)
    return _result


_op_rms_norm_backward = _library.bind("RMSNormBackward", "epsilon")


def rms_norm_backward(
    x: _T,
    weight: _Tensor,
    y_grad: _Tensor,
    epsilon: _b.float = 1e-06,
    *,
    out: _b.tuple[_T, _T] | None = None,
) -> _b.tuple[_T, _T]:
    """The gradients of RMSNorm's x and weight, derived from its spec.

    x: T, rank 1 or more.
    weight: T, one element per channel of x.
    y_grad: T, the shape of x.
    Returns x_grad: T, the shape of x.
    Returns weight_grad: T, one element per channel of x.
    T: f16, bf16, f32, f64.
    epsilon: a number, at least 0.0.

    The channel axis is the last. The last axis must be dense; the others may have any strides
    that are not negative. An output may be exactly the same memory as an input of its shape,
    such as the gradient that comes in; any other overlap with an output is refused.
    """
    _call = _op_rms_norm_backward.traced if _is_traced() else _op_rms_norm_backward.call
    _result: _b.tuple[_T, _T] = _call(out, epsilon, x, weight, y_grad)
    return _result


_op_relu_backward = _library.bind("ReluBackward")


def relu_backward(
    features: _T,
    activations_grad: _Tensor,
    *,
    out: _T | None = None,
) -> _T:
    """The gradient of Relu's features, derived from its spec.

    features: T, any shape.
    activations_grad: T, the shape of features.
    Returns features_grad: T, the shape of features.
    T: f16, bf16, f32, f64.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_relu_backward.traced if _is_traced() else _op_relu_backward.call
    _result: _T = _call(out, features, activations_grad)
    return _result


_op_rope = _library.bind("Rope")


def rope(
    left: _T,
    right: _Tensor,
    cosine: _Tensor,
    sine: _Tensor,
    *,
    out: _b.tuple[_T, _T] | None = None,
) -> _b.tuple[_T, _T]:
    """Turns each pair (left, right) by an angle. Pass the two halves of each head, as views.

    left: T, any shape.
    right: T, the shape of left.
    cosine: f32, the shape of left, in which axes before the last may be 1 or missing.
    sine: f32, the shape of left, in which axes before the last may be 1 or missing.
    Returns new_left: T, the shape of left.
    Returns new_right: T, the shape of left.
    T: f16, bf16, f32.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_rope.traced if _is_traced() else _op_rope.call
    _result: _b.tuple[_T, _T] = _call(out, left, right, cosine, sine)
    return _result


_op_rope_backward = _library.bind("RopeBackward")


def rope_backward(
    left: _T,
    right: _Tensor,
    cosine: _Tensor,
    sine: _Tensor,
    new_left_grad: _Tensor,
    new_right_grad: _Tensor,
    *,
    out: _b.tuple[_T, _T] | None = None,
) -> _b.tuple[_T, _T]:
    """The gradients of Rope's left and right, derived from its spec.

    left: T, any shape.
    right: T, the shape of left.
    cosine: f32, the shape of left, in which axes before the last may be 1 or missing.
    sine: f32, the shape of left, in which axes before the last may be 1 or missing.
    new_left_grad: T, the shape of left.
    new_right_grad: T, the shape of left.
    Returns left_grad: T, the shape of left.
    Returns right_grad: T, the shape of left.
    T: f16, bf16, f32.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_rope_backward.traced if _is_traced() else _op_rope_backward.call
    _result: _b.tuple[_T, _T] = _call(out, left, right, cosine, sine, new_left_grad, new_right_grad)
    return _result


_op_softmax = _library.bind("Softmax")


def softmax(
    x: _T,
    *,
    out: _T | None = None,
) -> _T:
    """Turns each row into probabilities, in proportion to the exponentials of its values.

    x: T, rank 1 or more.
    Returns y: T, the shape of x.
    T: f16, bf16, f32, f64.

    A row is the last axis, which must be dense; the others may have any strides that are not
    negative. An output may be exactly the same memory as an input of its shape that is not
    per-channel; any other overlap with an output is refused.
    """
    _call = _op_softmax.traced if _is_traced() else _op_softmax.call
    _result: _T = _call(out, x)
    return _result


_op_softmax_backward = _library.bind("SoftmaxBackward")


def softmax_backward(
    x: _T,
    y_grad: _Tensor,
    *,
    out: _T | None = None,
) -> _T:
    """The gradient of Softmax's x, derived from its spec.

    x: T, rank 1 or more.
    y_grad: T, the shape of x.
    Returns x_grad: T, the shape of x.
    T: f16, bf16, f32, f64.

    A row is the last axis, which must be dense; the others may have any strides that are not
    negative. An output may be exactly the same memory as an input of its shape that is not
    per-channel; any other overlap with an output is refused.
    """
    _call = _op_softmax_backward.traced if _is_traced() else _op_softmax_backward.call
    _result: _T = _call(out, x, y_grad)
    return _result


_op_sum_squares = _library.bind("SumSquares")


def sum_squares(
    x: _T,
    *,
    out: _T | None = None,
) -> _T:
    """The sum of the squares of all elements, as for a gradient's global norm.

    x: T, any shape.
    Returns total: f32, rank 0.
    T: f16, bf16, f32.

    Inputs may be views, with a dense last axis and any other strides that are not negative. An
    output may be exactly the same memory as an input that is declared with rank 0; any other
    overlap with an output is refused.
    """
    _call = _op_sum_squares.traced if _is_traced() else _op_sum_squares.call
    _result: _T = _call(out, x)
    return _result


_op_swi_glu = _library.bind("SwiGLU")


def swi_glu(
    gate: _T,
    up: _Tensor,
    *,
    out: _T | None = None,
) -> _T:
    """Multiplies up by the SiLU of gate, which is gate times its sigmoid.

    gate: T, any shape.
    up: T, the shape of gate.
    Returns y: T, the shape of gate.
    T: f16, bf16, f32, f64.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_swi_glu.traced if _is_traced() else _op_swi_glu.call
    _result: _T = _call(out, gate, up)
    return _result


_op_swi_glu_backward = _library.bind("SwiGLUBackward")


def swi_glu_backward(
    gate: _T,
    up: _Tensor,
    y_grad: _Tensor,
    *,
    out: _b.tuple[_T, _T] | None = None,
) -> _b.tuple[_T, _T]:
    """The gradients of SwiGLU's gate and up, derived from its spec.

    gate: T, any shape.
    up: T, the shape of gate.
    y_grad: T, the shape of gate.
    Returns gate_grad: T, the shape of gate.
    Returns up_grad: T, the shape of gate.
    T: f16, bf16, f32, f64.

    Operands may be views, with a dense last axis and any other strides that are not negative.
    An output may be exactly the same memory as an input of the full shape; any other overlap
    with an output is refused.
    """
    _call = _op_swi_glu_backward.traced if _is_traced() else _op_swi_glu_backward.call
    _result: _b.tuple[_T, _T] = _call(out, gate, up, y_grad)
    return _result
