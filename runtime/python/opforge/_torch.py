"""What PyTorch knows of a tensor or a call, but DLPack cannot carry.

torch.c makes the quick tests on every call, and comes here only if one of them hits.
"""

import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

_CUSTOM_OP = "wrap the call in torch.library.custom_op"
# Where PyTorch's modes that make a graph are defined.
_RECORDING = ("torch.fx.", "torch.export.", "torch._export.", "torch._subclasses.")


class Torch(NamedTuple):
    """For one type of tensor. torch.c reads the fields in this order."""

    # Descriptors of the tensor.
    requires_grad: Any
    is_neg: Any
    is_conj: Any
    storage_offset: Any
    is_grad_enabled: Callable[[], bool]
    # Each gives a true value if something may be watching this thread's ops.
    watchers: tuple[Callable[[], object], Callable[[], object], Callable[[], object]]
    # Holds _current_level, which is -1 unless forward differentiation is going on.
    forward_ad: dict[str, Any]
    # False for a subclass whose ops are its own, and which may be a wrapper with no memory.
    is_plain: bool
    # The result of a functional collective, which waits when an operator is called on it.
    is_pending: bool
    # Takes a tuple of tensors.
    note_written: Callable[[Any], None]
    # Names what is making a graph of this thread's ops, if anything is.
    recorder: Callable[[], str | None]
    # Each takes a tensor, and returns why it must be refused, or None.
    why_unseen: Callable[[Any], str | None]
    why_unreadable: Callable[[Any], str | None]
    why_short: Callable[[Any], str | None]


def _is_in_function(torch: Any) -> bool:
    """An autograd.Function turns tangents off, but so does inference mode."""
    if not torch.is_inference_mode_enabled():
        return not torch._C._is_fwd_grad_enabled()
    apply = getattr(torch.autograd.Function.apply, "__code__", None)
    return any(frame.f_code is apply for frame, _ in traceback.walk_stack(None))


def _recorder(torch: Any) -> str | None:
    if torch._C._is_tracing() and not _is_in_function(torch):  # a trace holds such a one whole
        return "torch.jit.trace"
    modes = []
    if not torch._C._dispatch_tls_is_dispatch_key_excluded(torch._C.DispatchKey.Python):
        modes += torch.utils._python_dispatch._get_current_dispatch_mode_stack()
    if torch._C._is_torch_function_mode_enabled():
        modes += torch.overrides._get_current_function_mode_stack()
    # Other modes, such as `with torch.device` and FlopCounterMode, only watch or fill in arguments.
    names = [kind.__name__ for kind in map(type, modes) if kind.__module__.startswith(_RECORDING)]
    return f"PyTorch's {names[0]}" if names else None


def _why_unseen(torch: Any, tensor: Any) -> str | None:
    if recorder := _recorder(torch):
        return f"{recorder} is recording, and would not see this call; {_CUSTOM_OP}"
    if (
        torch._C._is_fwd_grad_enabled()
        and torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None
    ):
        return "the tensor has a tangent, which would be lost; use a torch.autograd.Function"
    return None


def _is_plain(torch: Any, kind: Any) -> bool:
    return bool(kind.__torch_dispatch__ is torch.Tensor.__torch_dispatch__)


def _has_memory(tensor: Any) -> bool:
    try:
        storage = tensor.untyped_storage()
        return bool(storage.device.type != "meta" and storage.data_ptr())
    except RuntimeError:  # what a wrapper's storage raises
        return False


def _why_short(tensor: Any) -> str | None:
    last = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    needed = (tensor.storage_offset() + last + 1) * tensor.element_size()
    held = tensor.untyped_storage().nbytes()
    return f"the tensor spans {needed} bytes, but its storage has {held}" if held < needed else None


def _why_unreadable(torch: Any, tensor: Any) -> str | None:
    if not _is_plain(torch, type(tensor)) and not _has_memory(tensor):
        return (
            f"a {type(tensor).__name__} dispatches its own ops, and has no memory that stands for "
            f"it; pass a plain tensor, or {_CUSTOM_OP}"
        )
    if (
        torch._C._functorch.is_functorch_wrapped_tensor(tensor)
        or torch._C._functorch.is_legacy_batchedtensor(tensor)
        or torch._is_functional_tensor(tensor)
    ):
        return f"the tensor is inside a transform such as vmap, and has no memory; {_CUSTOM_OP}"
    if tensor.is_meta:
        return "the tensor is on the meta device, and has no memory"
    if tensor.is_nested or tensor.layout != torch.strided:
        layout = "nested" if tensor.is_nested else tensor.layout
        return f"the tensor's layout is {layout}, but must be torch.strided"
    return None


def _write_nothing(tensors: Any) -> None:
    """Raises the version, in every release of PyTorch."""
    for tensor in tensors:
        if not tensor.is_inference():
            tensor.detach().as_strided((0,), (1,)).zero_()


def describe(torch: Any, kind: type, is_recent: bool) -> Torch:
    return Torch(
        torch.Tensor.requires_grad,
        torch.Tensor.is_neg,
        torch.Tensor.is_conj,
        torch.Tensor.storage_offset,
        torch.is_grad_enabled,
        (
            torch._C._len_torch_dispatch_stack,
            torch._C._is_torch_function_mode_enabled,
            torch._C._is_tracing,
        ),
        vars(torch.autograd.forward_ad),
        _is_plain(torch, kind),
        kind.__name__ == "AsyncCollectiveTensor",
        torch._C._increment_version if is_recent else _write_nothing,
        lambda: _recorder(torch),
        lambda tensor: _why_unseen(torch, tensor),
        lambda tensor: _why_unreadable(torch, tensor),
        _why_short,
    )
