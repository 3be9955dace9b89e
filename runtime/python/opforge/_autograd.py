# mypy: disable-error-code="import-not-found, misc"
"""Calls that PyTorch must see, and their gradients."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import torch

from opforge import _native
from opforge._library import Op, ops
from opforge._support import InvalidArgumentError


def _made_dense(tensor: Any) -> Any:
    is_lazy = tensor.is_neg() or tensor.is_conj() or tensor._is_zerotensor()
    if tensor.is_contiguous() and not is_lazy:
        return tensor
    return tensor.clone(memory_format=torch.contiguous_format)


def call_with_any_strides(op: Op, head: Sequence[Any], inputs: Sequence[Any]) -> Any:
    """For strides that autograd or a compiler has picked. It copies only if it must."""
    if not (op.facts.is_collective or op.facts.has_effects):  # those cannot be tried twice
        try:
            return op.call(None, *head, *inputs)
        except InvalidArgumentError:
            pass
    return op.call(None, *head, *map(_made_dense, inputs))


class Derivative:
    """How an op's gradients come from its backward op, if it has one."""

    def __init__(self, op: Op) -> None:
        self.op, self.backward = op, ops.get(op.facts.backward)
        self.places: dict[int, int] = {}  # of each input's gradient, among the backward's outputs
        self.constant_outputs: list[int] = []
        if not self.backward:
            return
        facts = self.backward.facts
        self.places = {each.gradient_of - 1: place for place, each in enumerate(facts.outputs)}
        self.sources = [each.gradient_of - 1 for each in facts.inputs if each.gradient_of]
        self.constant_outputs = [i for i in range(len(op.facts.outputs)) if i not in self.sources]
        names = [each.name for each in op.facts.attributes]
        self.attributes = [
            names.index(each.name) if each.name in names else None for each in facts.attributes
        ]

    def save(self, context: Any, values: Sequence[Any], inputs: Sequence[Any], result: Any) -> None:
        context.values = values
        if self.backward:
            context.save_for_backward(*inputs)
        if self.constant_outputs:
            context.mark_non_differentiable(*(result[i] for i in self.constant_outputs))

    def why_none(self, index: int) -> str:
        op = self.op
        name = op.facts.inputs[min(index, len(op.facts.inputs) - 1)].name
        if self.backward:
            cause = "its spec does not list it under `gradient`"
        elif any(each.gradient_of for each in op.facts.outputs):
            cause = "a backward op has none, so there is no second derivative"
        else:
            cause = "its spec has no `gradient`"
        return f"{op.name}: the gradient of {name} is needed, but {cause}; pass its detach()"

    def gradients(
        self,
        context: Any,
        upstream: Sequence[Any],
        needed: Sequence[bool],
        call: Callable[[Op, Sequence[Any], Sequence[Any]], Any],
        refuse: Callable[[int], Any],
    ) -> list[Any]:
        """One for each input. refuse gives what stands for one that the spec does not have."""
        places, found = self.places, ()
        if self.backward:
            values = [None if i is None else context.values[i] for i in self.attributes]
            inputs = [*context.saved_tensors, *[upstream[i] for i in self.sources]]
            found = call(self.backward, values, inputs)
        results: Any = found if isinstance(found, tuple) else (found,)
        return [
            None if not is_needed else results[places[i]] if i in places else refuse(i)
            for i, is_needed in enumerate(needed)
        ]


derivative_of = functools.cache(Derivative)


@functools.cache
def _recorded(op: Op) -> Callable[..., Any]:
    """A function of (call's arguments between out and the inputs, inputs...) that autograd sees."""
    derivative, call = derivative_of(op), op.call

    def forward(context: Any, head: tuple[Any, ...], *inputs: Any) -> Any:
        result = call(None, *head, *inputs)
        derivative.save(context, head if derivative.backward else (), inputs, result)
        return result

    def refuse(index: int) -> NoReturn:
        raise InvalidArgumentError(derivative.why_none(index))

    # Under create_graph the backward op is recorded in its turn, and refuses if that is ever used.
    def backward(context: Any, *upstream: Any) -> tuple[Any, ...]:
        needed = context.needs_input_grad[1:]
        return None, *derivative.gradients(context, upstream, needed, call_with_any_strides, refuse)

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    function: Any = type(op.name, (torch.autograd.Function,), methods)
    apply: Callable[..., Any] = function.apply
    return apply


def _refuse(op: Op, arguments: tuple[Any, ...], why: str) -> NoReturn:
    if op.facts.is_collective:
        _native.group_abort(arguments[1], "its call was given arguments that it cannot take")
    raise InvalidArgumentError(f"{op.name}: {why}")


def _as_tensor(given: Any) -> Any:
    """Autograd saves only its own tensors. The call refuses what is no tensor at all."""
    is_foreign = not isinstance(given, torch.Tensor) and hasattr(given, "__dlpack__")
    return torch.from_dlpack(given) if is_foreign else given


def _may_have_gradient(out: Any) -> bool:
    tensors = out if isinstance(out, tuple) else (out,)
    return any(
        isinstance(each, torch.Tensor) and (each.is_floating_point() or each.is_complex())
        for each in map(_as_tensor, tensors)
    )


def divert(op: Op, arguments: tuple[Any, ...], needs_operator: bool) -> Any:
    """Makes a call that is being recorded, or that has a tensor which requires a gradient."""
    values = arguments[1 + op.facts.is_collective :]
    for attribute, value in zip(op.facts.attributes, values, strict=False):
        if getattr(value, "requires_grad", False) and torch.is_grad_enabled():
            why = "requires a gradient, but an attribute has none; make it an input of rank 0"
            _refuse(op, arguments, f"{attribute.name} {why}, or pass its item()")
    if needs_operator:
        from opforge import _operators

        if not _operators.has_only_tensors(op, arguments):
            _refuse(op, arguments, "PyTorch is recording, so every tensor must be its own")
        return _operators.call(op, arguments)
    if torch._C._are_functorch_transforms_active():
        _refuse(op, arguments, "the call is inside a transform such as torch.func.grad")
    facts, out = op.facts, arguments[0]
    if out is None and facts.outputs:
        first = 1 + facts.is_collective + len(facts.attributes)
        return _recorded(op)(arguments[1:first], *map(_as_tensor, arguments[first:]))
    if _may_have_gradient(out):
        why = "a tensor requires a gradient, and a call with out records none; leave out out, or"
        _refuse(op, arguments, f"{why} pass its detach(), or call under torch.no_grad()")
    with torch.no_grad():
        return op.call(*arguments)
