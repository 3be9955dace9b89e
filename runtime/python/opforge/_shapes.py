# mypy: disable-error-code="import-not-found"
"""The results of a call on fake tensors. The op's own verifier gives their shapes."""

from collections.abc import Sequence
from typing import Any

import torch

from opforge import _native, _support
from opforge._library import Op
from opforge._support import InvalidArgumentError

DTYPES = [getattr(torch, name, None) for name in _support.DTYPES]
_UNKNOWN = -1


def _known(shape: Sequence[Any]) -> tuple[int, ...]:
    return tuple(size if isinstance(size, int) else _UNKNOWN for size in shape)


def empty_results(
    op: Op, inputs: Sequence[Any], group_size: int, values: Sequence[Any]
) -> tuple[Any, ...]:
    facts = op.facts
    operands = [facts.inputs[min(i, len(facts.inputs) - 1)] for i in range(len(inputs))]
    for operand, tensor in zip(operands, inputs, strict=True):
        if tensor.dtype not in DTYPES:
            why = f"{tensor.dtype} is none of opforge's types"
            raise InvalidArgumentError(f"{op.name}: {operand.name}: {why}")
    dtypes = [DTYPES.index(tensor.dtype) for tensor in inputs]

    def infer(shapes: list[tuple[int, ...]]) -> tuple[tuple[int, tuple[int, ...] | None], ...]:
        described = tuple(zip(dtypes, shapes, strict=True))
        return _native.infer(op.call, group_size, tuple(values), described)

    # A host input's length may be a result's rank.
    shapes = [
        tuple(map(int, tensor.shape)) if operand.on_host else _known(tensor.shape)
        for operand, tensor in zip(operands, inputs, strict=True)
    ]
    results = probed = infer(shapes)

    # To see which of the primary's symbols a result has where, ask again with a mark for each.
    symbols: dict[int, Any] = {}
    if inputs and _UNKNOWN in shapes[facts.primary]:
        primary = inputs[facts.primary].shape
        symbols = {group_size * (axis + 2): size for axis, size in enumerate(primary)}
        marked = [
            shape if operand.on_host else (_UNKNOWN,) * len(shape)
            for operand, shape in zip(operands, shapes, strict=True)
        ]
        marked[facts.primary] = tuple(symbols)
        probed = infer(marked)

    def size_at(axis: int, size: int, mark: int) -> Any:
        if size != _UNKNOWN:
            return size
        if mark == _UNKNOWN:  # it is in a host input's values
            return torch.library.get_ctx().new_dynamic_size()
        if facts.has_shares and axis == 0:
            return symbols[2 * group_size] * mark // (2 * group_size)
        return symbols[mark]

    placed = [each for operand, each in zip(operands, inputs, strict=True) if not operand.on_host]
    device = placed[0].device if placed else "cpu"
    tensors = []
    for (dtype, shape), (_, marks) in zip(results, probed, strict=True):
        if shape is None or marks is None:
            raise InvalidArgumentError(f"{op.name}: the rank of a result is not known")
        sizes = list(map(size_at, range(len(shape)), shape, marks))
        tensors.append(torch.empty(sizes, dtype=DTYPES[dtype], device=device))
    return tuple(tensors)
