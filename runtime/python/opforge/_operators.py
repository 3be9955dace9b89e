# mypy: disable-error-code="import-not-found, misc, untyped-decorator"
"""Every op as an operator in torch.ops, for torch.compile and whatever else makes a graph."""

import functools
import keyword
import re
from collections.abc import Sequence
from typing import Any

import torch
from torch._higher_order_ops import effects
from torch.autograd import forward_ad

from opforge import _autograd, _core, _library, _shapes
from opforge._library import Kind, Op
from opforge._support import Error, InvalidArgumentError

_SCHEMA_TYPES = {Kind.INT: "int", Kind.FLOAT: "float", Kind.INTS: "int[]"}
_TYPE_NAMES = dict(
    zip(
        _shapes.DTYPES,
        "none f16 bf16 f32 f64 i8 i16 i32 i64 u8 u16 u32 u64 c64 c128 bool f8e4m3 f8e5m2".split(),
        strict=True,
    )
)


@functools.cache
def _namespace(name: str) -> Any:
    return torch.library.Library(name, "FRAGMENT")


# A compiler traces the backward pass whether or not it will run, so the refusal has to be in it.
@torch.library.custom_op("opforge::_no_gradient", mutates_args=())
def _no_gradient(
    upstream: torch.Tensor, shape: Sequence[int], dtype: torch.dtype, why: str
) -> torch.Tensor:
    raise InvalidArgumentError(why)


_no_gradient.register_fake(
    lambda upstream, shape, dtype, why: upstream.new_empty(shape, dtype=dtype)
)


def _spelt(name: str) -> str:
    """No name in a spec ends in an underscore."""
    is_taken = keyword.iskeyword(name) or name in ("group", "name", "Ellipsis", "NoneType")
    return name + "_" * is_taken


def _schema(op: Op) -> str:
    def declared(kind: str, name: str) -> str:
        return f"{kind} {_spelt(name)}"

    facts = op.facts
    parameters = [
        declared("Tensor" + "[]" * each.is_variadic + "?" * each.is_optional, each.name)
        for each in facts.inputs
    ]
    parameters += ["str group"] * facts.is_collective
    parameters += [
        declared(_SCHEMA_TYPES.get(Kind(each.kind), "str") + "?", each.name) + "=None"
        for each in facts.attributes
    ]
    results = ", ".join(["Tensor"] * len(facts.outputs))
    return f"({', '.join(parameters)}) -> ({results})"


class Operator:
    """Its arguments are the inputs, a collective's group, and then the attributes."""

    def __init__(self, op: Op, namespace: str, name: str) -> None:
        self.op, self.facts = op, op.facts
        library, full_name = _namespace(namespace), f"{namespace}::{name}"
        library.define(name + _schema(op), tags=(torch.Tag.pt2_compliant_tag,))
        library.impl(name, self.run, "CompositeExplicitAutograd")
        torch.library.register_fake(full_name, self.run_on_fakes, lib=library)
        if self.facts.inputs and self.facts.outputs:
            torch.library.register_autograd(
                full_name, self.backward, setup_context=self.save, lib=library
            )
        self.overload = getattr(getattr(torch.ops, namespace), name).default
        if self.facts.has_effects or self.facts.is_collective:  # never dropped, merged or moved
            effects._register_effectful_op(self.overload, effects._EffectType.ORDERED)
            torch.fx.node.has_side_effect(self.overload)

    def split(self, arguments: Sequence[Any]) -> tuple[list[Any], _core.Group | None, list[Any]]:
        """The inputs that are there, the group, and a value for every attribute."""
        facts, count = self.facts, len(self.facts.inputs)
        inputs = [
            tensor
            for given in arguments[:count]
            for tensor in (given if isinstance(given, list | tuple) else [given])
            if tensor is not None
        ]
        group = _core.groups.get(arguments[count]) if facts.is_collective else None
        if facts.is_collective and not group:
            raise Error(f"{self.op.name}: the group is closed")
        given = [*arguments[count + facts.is_collective :], *[None] * len(facts.attributes)]
        values = [
            value % 2**64 if each.is_unsigned and value else value
            for each, value in zip(facts.attributes, given, strict=False)
        ]
        return inputs, group, values

    def run(self, *arguments: Any) -> Any:
        # By now a tangent cannot be seen, and PyTorch would drop it without a word.
        if forward_ad._current_level >= 0 and torch._C._is_fwd_grad_enabled():
            raise InvalidArgumentError(f"{self.op.name}: it has no derivative for forward AD")
        inputs, group, values = self.split(arguments)
        head = [group._handle, *values] if group else values
        result = _autograd.call_with_any_strides(self.op, head, inputs)
        if inputs or result is None:
            return result
        is_one = len(self.facts.outputs) == 1
        return torch.from_numpy(result) if is_one else tuple(map(torch.from_numpy, result))

    def run_on_fakes(self, *arguments: Any) -> Any:
        inputs, group, values = self.split(arguments)
        results = _shapes.empty_results(self.op, inputs, group.size if group else 1, values)
        return results[0] if len(results) == 1 else results or None

    def save(self, ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        tensors, _, values = self.split(inputs)
        ctx.kinds = [(tensor.shape, tensor.dtype) for tensor in tensors]
        _autograd.derivative_of(self.op).save(ctx, values, tensors, output)

    def backward(self, context: Any, *upstream: Any) -> tuple[Any, ...]:
        derivative, count = _autograd.derivative_of(self.op), len(self.facts.inputs)
        needed = list(context.needs_input_grad[:count])
        is_variadic = self.facts.inputs[-1].is_variadic
        found = derivative.gradients(
            context,
            upstream,
            [*needed[:-1], *needed[-1]] if is_variadic else needed,
            lambda op, values, inputs: call(op, (None, *values, *inputs)),
            lambda i: _no_gradient(
                next(each for each in upstream if each.is_floating_point() or each.is_complex()),
                *context.kinds[i],
                derivative.why_none(i),
            ),
        )
        if is_variadic:
            found[count - 1 :] = [found[count - 1 :]]
        return *found, *[None] * (len(context.needs_input_grad) - count)


_operators: dict[tuple[str, str], Operator] = {}


def _register(op: Op) -> None:
    if op.operator:
        return
    namespace = op.library.namespace
    name = _spelt(re.sub(r"(?<=[^A-Z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", op.name).lower())
    # A spec that was added to the first library has taken the name.
    if op.library is _library.SECOND and (namespace, name) in _operators:
        namespace = "opforge_second"
    # So has an operator of the user's, such as a wrapper of this op.
    if (namespace, name) not in _operators and hasattr(getattr(torch.ops, namespace), name):
        namespace += "_own"
    # The same specs may have been built twice, with other compilers.
    if (namespace, name) not in _operators:
        _operators[namespace, name] = Operator(op, namespace, name)
    op.operator = _operators[namespace, name].overload


# torch.compile reads the functions from here on.


def _outs(out: Any) -> list[Any]:
    return [] if out is None else list(out) if isinstance(out, tuple) else [out]


def has_only_tensors(op: Op, arguments: tuple[Any, ...]) -> bool:
    inputs = arguments[1 + op.facts.is_collective + len(op.facts.attributes) :]
    tensors = [*inputs, *_outs(arguments[0])]
    return all(each is None or isinstance(each, torch.Tensor) for each in tensors)


def _write(op: Op, outs: list[Any], results: list[Any]) -> None:
    for operand, out, result in zip(op.facts.outputs, outs, results, strict=True):
        if out.dtype != result.dtype or out.shape != result.shape:
            raise InvalidArgumentError(
                f"{op.name}: {operand.name} is {out.dtype} {list(out.shape)}, but the result is "
                f"{result.dtype} {list(result.shape)}"
            )
    for out, result in zip(outs, results, strict=True):
        out.copy_(result)


def call(op: Op, arguments: tuple[Any, ...]) -> Any:
    """As op.call, but through the operator."""
    facts, out = op.facts, arguments[0]
    outs, start = _outs(out), 1 + facts.is_collective
    if out is not None and len(outs) != len(facts.outputs):
        raise TypeError(f"{op.name}: out must be a tuple of {len(facts.outputs)} tensors")
    values = []
    for attribute, value in zip(facts.attributes, arguments[start:], strict=False):
        for operand, tensor in zip(facts.outputs, outs, strict=False):
            if value is None and operand.type_attribute == attribute.name:
                value = _TYPE_NAMES[tensor.dtype]
        is_wide = attribute.is_unsigned and value is not None and value >= 2**63
        values.append(value - 2**64 if is_wide else value)
    inputs, count = list(arguments[start + len(values) :]), len(facts.inputs)
    if count and facts.inputs[-1].is_variadic:
        inputs = [*inputs[: count - 1], inputs[count - 1 :]]
    group = [arguments[1][1] if arguments[1] is not None else ""] if facts.is_collective else []
    result = op.operator(*inputs, *group, *values)
    if out is None:
        return result
    _write(op, outs, _outs(result))
    return out


def call_traced(op: Op, arguments: tuple[Any, ...]) -> Any:
    # With no input of PyTorch's, the result is NumPy's. Such a call stays outside the graph.
    is_numpy = not op.facts.inputs and op.facts.outputs and arguments[0] is None
    if is_numpy or not has_only_tensors(op, arguments):
        return torch.compiler.disable(op.call)(*arguments)
    return call(op, arguments)


_library.listeners.append(_register)
for _op in sorted(_library.ops.values(), key=lambda op: op.library is _library.SECOND):
    _register(_op)
