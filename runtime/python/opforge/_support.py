"""What the extension module asks of Python: exceptions, and how tensors are got and made."""

import importlib
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, Protocol

from opforge import _torch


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


class BuildError(Error):
    """opforge.build failed."""


class SpecError(BuildError):
    """The generator refused a spec. The message is its own."""


_BY_STATUS = {1: InvalidArgumentError, 7: GroupTimeoutError, 8: GroupError}


def fail(status: int, message: bytes) -> NoReturn:
    raise _BY_STATUS.get(status, Error)(message.decode(errors="replace"))


_CUDA_DEVICES = (2, 13)  # kDLCUDA and kDLCUDAManaged
_DEFAULT_STREAM = 1


def export(tensor: Any, stream: int, op: str, name: str) -> object:
    """The tensor's capsule. If it is on a GPU, its producer makes it ready on the stream."""
    if not hasattr(tensor, "__dlpack__"):
        raise TypeError(f"{op}: {name} is a {type(tensor)}, but must be a tensor with __dlpack__")
    keywords = {}
    if hasattr(tensor, "__dlpack_device__") and tensor.__dlpack_device__()[0] in _CUDA_DEVICES:
        keywords["stream"] = stream or _DEFAULT_STREAM  # given none, PyTorch would order nothing
    try:
        return tensor.__dlpack__(max_version=(1, 0), **keywords)
    except TypeError:  # from before DLPack 1.0
        return tensor.__dlpack__(**keywords)


# By the numbers of opf_dtype.
DTYPES = (
    "none float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64"
    " complex64 complex128 bool float8_e4m3fn float8_e5m2"
).split()


def as_bits(tensor: Any) -> tuple[Any, int] | None:
    """A NumPy array of one of ml_dtypes' types as a view of integers, and that type's number."""
    numpy = sys.modules.get("numpy")
    if not (numpy and isinstance(tensor, numpy.ndarray)):
        return None
    kind = tensor.dtype
    if kind.type.__module__ != "ml_dtypes" or kind.name not in DTYPES or not kind.isnative:
        return None
    return tensor.view(f"u{kind.itemsize}"), DTYPES.index(kind.name)


class Framework(NamedTuple):
    """How to treat a type's tensors. frameworks.c reads the fields in this order."""

    # Makes a result, from an input, a shape and a type's number.
    allocate: Callable[[Any, tuple[int, ...], int], Any]
    # The quicker empty(shape, dtypes[number]) is used instead, unless that entry is None.
    empty: Any = None
    dtypes: tuple[Any, ...] | None = None
    # A __dlpack__ that takes max_version, and needs no stream.
    dlpack: Any = None
    # PyTorch's table of DLPack functions.
    exchange: Any = None
    # The slowest way, where there is neither.
    export: Callable[[Any, int, str, str], object] = export
    torch: _torch.Torch | None = None


def _export_detached(tensor: Any, stream: int, op: str, name: str) -> object:
    return export(tensor.detach() if tensor.requires_grad else tensor, stream, op, name)


def _pytorch(torch: Any, kind: type) -> Framework:
    exchange = getattr(kind, "__dlpack_c_exchange_api__", None)
    return Framework(
        lambda like, shape, dtype: like.new_empty(shape, dtype=getattr(torch, DTYPES[dtype])),
        exchange=exchange,
        export=_export_detached,
        torch=_torch.describe(torch, kind, is_recent=exchange is not None),
    )


def _numpy(numpy: Any, kind: type) -> Framework:
    def allocate(like: Any, shape: tuple[int, ...], dtype: int) -> Any:
        name = DTYPES[dtype]
        if name not in numpy.sctypeDict:
            raise InvalidArgumentError(
                f"NumPy has no {name}; import ml_dtypes, or pass a tensor as out"
            )
        return numpy.empty(shape, name)

    dtypes = tuple(numpy.dtype(name) if name in numpy.sctypeDict else None for name in DTYPES)
    is_plain = kind is numpy.ndarray and numpy.lib.NumpyVersion(numpy.__version__) >= "2.1.0"
    return Framework(allocate, numpy.empty, dtypes, numpy.ndarray.__dlpack__ if is_plain else None)


def _cannot_allocate(like: Any, shape: tuple[int, ...], dtype: int) -> NoReturn:
    raise TypeError(f"opforge cannot allocate a {type(like).__name__}; pass one as out")


def framework_of(kind: type) -> Framework:
    if "torch" in sys.modules and issubclass(kind, sys.modules["torch"].Tensor):
        return _pytorch(sys.modules["torch"], kind)
    numpy = importlib.import_module("numpy") if kind is type(None) else sys.modules.get("numpy")
    if numpy and issubclass(kind, numpy.ndarray | None):
        return _numpy(numpy, kind)
    return Framework(_cannot_allocate)
