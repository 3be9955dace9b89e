"""What the extension module asks of Python: exceptions, and how each framework makes tensors."""

import importlib
import sys
from collections.abc import Callable
from typing import Any, NoReturn, Protocol

DLPACK_KEYWORDS = {"max_version": (1, 0)}


class Tensor(Protocol):
    """Anything that exports DLPack."""

    @property
    def __dlpack__(self) -> Callable[..., Any]: ...


class Error(Exception):
    """A call failed."""


class InvalidArgumentError(Error, ValueError):
    """A call was refused, and wrote nothing."""


class GroupError(Error):
    """Another rank failed, left or aborted the group, which must be reset."""


class GroupTimeoutError(GroupError, TimeoutError):
    """A rank did not arrive in time."""


_BY_STATUS = {1: InvalidArgumentError, 7: GroupTimeoutError, 8: GroupError}


def fail(status: int, message: bytes) -> NoReturn:
    raise _BY_STATUS.get(status, Error)(message.decode(errors="replace"))


# By the numbers of opf_dtype.
_DTYPES = (
    "none float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64"
    " complex64 complex128 bool"
).split()

_Allocate = Callable[[Any, tuple[int, ...], int], Any]


def _for_torch(like: Any, shape: tuple[int, ...], dtype: int) -> Any:
    return like.new_empty(shape, dtype=getattr(sys.modules["torch"], _DTYPES[dtype]))


def _for_numpy(numpy: Any) -> _Allocate:
    dtypes = [numpy.dtype(name) if name in numpy.sctypeDict else None for name in _DTYPES]

    def allocate(like: Any, shape: tuple[int, ...], dtype: int) -> Any:
        if dtypes[dtype] is None:
            raise InvalidArgumentError(f"NumPy has no {_DTYPES[dtype]}; pass a tensor as out")
        return numpy.empty(shape, dtypes[dtype])

    return allocate


def _for_others(like: Any, shape: tuple[int, ...], dtype: int) -> NoReturn:
    raise TypeError(f"opforge cannot allocate a {type(like).__name__}; pass one as out")


def framework_of(kind: type) -> tuple[Any, ...]:
    """The type's allocator, its table of DLPack functions or None, and PyTorch's own flags."""
    if "torch" in sys.modules and issubclass(kind, sys.modules["torch"].Tensor):
        base = sys.modules["torch"].Tensor
        exchange = getattr(kind, "__dlpack_c_exchange_api__", None)
        return _for_torch, exchange, base.requires_grad, base.is_neg, base.is_conj
    numpy = importlib.import_module("numpy") if kind is type(None) else sys.modules.get("numpy")
    if numpy and issubclass(kind, numpy.ndarray | None):
        return _for_numpy(numpy), None
    return _for_others, None
