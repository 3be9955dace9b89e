# Generated from the specs by templates/python.py.in. Edit those, then run `ninja`.
import builtins as _b
import typing as _t

import opforge._core as _core
import opforge._library as _libraries
from opforge._library import is_traced as _is_traced
from opforge._support import Tensor as _Tensor

__all__ = [
    "gated_dot",
]

_T = _t.TypeVar("_T", bound=_Tensor)
_library = _libraries.Library("opforge_llama_ops")

_core.load_beside(__file__, "llama_ops", "GatedDot")


_op_gated_dot = _library.bind("GatedDot")


def gated_dot(
    gate: _T,
    up: _Tensor,
    x: _Tensor,
    *,
    out: _T | None = None,
) -> _T:
    """SwiGLU of Dot(gate, x) and Dot(up, x), with the bits of those three calls.

    gate: T, rank 1 or more.
    up: T, the shape of gate.
    x: f32, the shape of gate, in which axes before the last may be 1 or missing.
    Returns y: f32, the shape of gate without its last axis.
    T: f16, bf16, f32.

    A row is the last axis, which must be dense; the others may have any strides that are not
    negative. An output may be exactly the same memory as an input of its shape that is not
    per-channel; any other overlap with an output is refused.
    """
    _call = _op_gated_dot.traced if _is_traced() else _op_gated_dot.call
    _result: _T = _call(out, gate, up, x)
    return _result
