"""The ops behind the generated functions. Nothing here imports PyTorch until a call needs it."""

import enum
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from opforge import _native


def is_traced() -> bool:
    """Whether torch.compile is reading the caller's code. It takes the other body for this one."""
    return False


is_traced._torchdynamo_inline = lambda: True  # type: ignore[attr-defined]


class Kind(enum.IntEnum):
    """opf_attr_kind."""

    TYPE = 1
    ENUM = 2
    INT = 3
    FLOAT = 4
    STRING = 5
    INTS = 6


class Attribute(NamedTuple):
    name: str
    kind: int
    is_unsigned: int


class Operand(NamedTuple):
    name: str
    type_attribute: str | None
    on_host: int
    is_optional: int
    is_variadic: int
    gradient_of: int  # as in opf_operand_info


class Facts(NamedTuple):
    """What the spec says. describe.c gives the fields in this order."""

    inputs: tuple[Operand, ...]
    outputs: tuple[Operand, ...]
    attributes: tuple[Attribute, ...]  # those that the function takes
    primary: int
    has_effects: int
    is_collective: int
    has_shares: int
    backward: int  # its number in `ops`, or 0


class Op:
    """Its call takes (out, [the group's handle,] the attributes..., the inputs...)."""

    def __init__(self, library: "Library", names: tuple[str, ...]) -> None:
        self.library, self.name = library, names[0]
        self.call, self.number = _native.bind_in(library.handle, self._divert, names)
        self.operator: Any = None  # what _operators has made of it

    @cached_property
    def facts(self) -> Facts:
        inputs, outputs, attributes, *rest = _native.describe(self.call)
        return Facts(
            tuple(map(Operand._make, inputs)),
            tuple(map(Operand._make, outputs)),
            tuple(map(Attribute._make, attributes)),
            *rest,
        )

    def traced(self, *arguments: Any) -> Any:
        """What torch.compile reads in place of call. It really runs the import."""
        import opforge._operators as operators

        return operators.call_traced(self, arguments)

    def _divert(self, arguments: tuple[Any, ...], needs_operator: bool) -> Any:
        import opforge._autograd as autograd

        return autograd.divert(self, arguments, needs_operator)


ops: dict[int, Op] = {}
# Each is told of every op that is bound from now on.
listeners: list[Callable[[Op], None]] = []


class Library(NamedTuple):
    namespace: str  # in torch.ops
    handle: object = None  # None if its ops are registered

    def bind(self, *names: str) -> Op:
        """Takes the op's name, and those of the attributes that its function takes."""
        new = Op(self, names)
        op = ops.setdefault(new.number, new)
        for listener in listeners:
            listener(op)
        return op


FIRST = Library("opforge")
SECOND = Library("opforge", _native.nn)
