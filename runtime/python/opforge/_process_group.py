# mypy: disable-error-code="import-not-found, misc"
"""The back end of torch.distributed. Each call is over when it returns."""

import contextlib
import functools
import os
import socket
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import torch
import torch.distributed as dist

import opforge._nn as _nn
import opforge._ops as _ops
from opforge import _core, _shapes
from opforge._support import Error, GroupError, GroupTimeoutError, InvalidArgumentError

_NAME = "opforge"
_Kind = dist.ReduceOp.RedOpType
# merge_op and final_op, by the kind's number.
_MERGES = {
    _Kind.SUM.value: ("Add", "Id"),
    _Kind.AVG.value: ("Add", "Div"),
    _Kind.PRODUCT.value: ("Mul", "Id"),
    _Kind.MIN.value: ("Min", "Id"),
    _Kind.MAX.value: ("Max", "Id"),
}
_MERGED_TYPES = {torch.half, torch.bfloat16, torch.float, torch.double, torch.int32, torch.int64}
# What has no kernel is gathered, and merged by PyTorch.
_OTHER_MERGES = {
    _Kind.SUM.value: torch.add,
    _Kind.PRODUCT.value: torch.mul,
    _Kind.MIN.value: torch.minimum,
    _Kind.MAX.value: torch.maximum,
    _Kind.BAND.value: torch.bitwise_and,
    _Kind.BOR.value: torch.bitwise_or,
    _Kind.BXOR.value: torch.bitwise_xor,
}
_SUM = _Kind.SUM.value
_KINDS = 100  # more than there are
# Programs catch RuntimeError or DistBackendError, whatever their back end.
_ERRORS = {
    kind: type(kind.__name__, (kind, dist.DistBackendError), {"__module__": "opforge.torch"})
    for kind in (Error, InvalidArgumentError, GroupError, GroupTimeoutError)
}


class Unsupported(NotImplementedError, dist.DistBackendError):
    pass


class _Done(dist.Work):
    def __init__(self, tensors: Any) -> None:
        super().__init__()
        self._tensors = tensors

    def wait(self, timeout: Any = None) -> bool:
        return True

    is_completed = is_success = wait

    def result(self) -> Any:
        return self._tensors

    def get_future(self) -> Any:
        future = torch.futures.Future()
        future.set_result(self._tensors)
        return future


def _done(tensors: Any, opts: Any) -> _Done | None:
    return _Done(tensors) if getattr(opts, "asyncOp", True) else None


def _kind(opts: Any) -> int:
    return _SUM if opts is None or opts.reduceOp == _Kind.SUM else int(opts.reduceOp.op)


def _plain(tensor: Any) -> Any:
    """Its memory, with no history: as in other back ends, autograd does not follow a collective."""
    if not tensor.is_cpu:
        why = f"the opforge back end takes only CPU tensors, but this one is on {tensor.device}"
        raise Unsupported(f"{why}; use nccl or gloo for it")
    if tensor.layout is not torch.strided:
        why = f"the opforge back end takes only dense tensors, but this one is {tensor.layout}"
        raise Unsupported(f"{why}; use gloo for it")
    return tensor.data


def _is_dense(tensor: Any) -> bool:
    return bool(tensor.is_contiguous() and not tensor.is_conj() and not tensor.is_neg())


def _flat(tensor: Any) -> Any:
    return _plain(tensor).resolve_conj().resolve_neg().contiguous().view(-1)


def _movable(flat: Any) -> Any:
    return flat if flat.dtype in _shapes.DTYPES else flat.view(torch.uint8)


def _copy(to: Any, values: Any) -> None:
    with torch.inference_mode(to.is_inference()):
        to.copy_(values.view(to.shape))


def _fill(tensor: Any, write: Callable[[Any], object], keeps: bool = False) -> None:
    """Calls write with the tensor as a dense vector, which has its values if keeps is set."""
    tensor = _plain(tensor)
    if _is_dense(tensor):
        write(tensor.view(-1))
        return
    flat = _flat(tensor) if keeps else tensor.new_empty(tensor.numel())
    write(flat)
    _copy(tensor, flat)


def _spread(flat: Any, tensors: Sequence[Any]) -> None:
    for tensor, part in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
        _copy(_plain(tensor), part)


def _place() -> str:
    """Processes can share a group's memory if this is the same for all."""
    with open("/proc/sys/kernel/random/boot_id", encoding="ascii") as file:
        return f"{file.read().strip()} {os.readlink('/proc/self/ns/net')} {os.geteuid()}"


def _meet(store: Any, rank: int, size: int) -> str:
    """Returns a name for the group that no other job has."""
    store.set(f"opforge/place/{rank}", f"{_place()}\n{socket.gethostname()}")
    places = [store.get(f"opforge/place/{other}").decode().split("\n") for other in range(size)]
    for other, (place, host) in enumerate(places):
        if place != places[0][0]:
            raise Unsupported(
                "the opforge back end serves one user on one host, in one network namespace, but "
                f"rank 0 (on {places[0][1]}) and rank {other} (on {host}) differ in that; "
                "use gloo between hosts, and opforge for a new_group within each"
            )
    return "torch " + str(store.compare_set("opforge/name", "", uuid.uuid4().hex).decode())


def _lacks(what: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: Any, **keywords: Any) -> NoReturn:
        raise Unsupported(f'the opforge back end has no {what}; use new_group(backend="gloo")')

    return refuse


class ProcessGroup(dist.ProcessGroup):
    """The names of the methods and of their parameters are PyTorch's."""

    def __init__(self, options: Any, unused: Any = None) -> None:
        rank, size = options.group_rank, options.group_size
        super().__init__(rank, size)
        self._name, self._description = options.group_id, ""
        self._members = list(options.global_ranks_in_group)
        self._timeout = options.timeout.total_seconds()
        op = _ops._op_collective_reduce
        self._all_reduce = op.call
        self._attributes = {
            kind: tuple(self._keywords(kind).get(each.name) for each in op.facts.attributes)
            for kind in _MERGES
        }
        name = _meet(options.store, rank, size)
        try:
            self._group = _core.Group(name, rank, size, self._timeout)
        except Error as error:
            raise self._explained(error) from None

    def _keywords(self, kind: int) -> dict[str, Any]:
        merge, final = _MERGES[kind]
        return {"merge_op": merge, "final_op": final, "timeout_seconds": self._timeout}

    def _explained(self, error: Error) -> Exception:
        message = str(error)
        if self._members and self._members != list(range(self.size())):
            message += f" (the group's ranks are, in order, the global ranks {self._members})"
        explained: Exception = _ERRORS.get(type(error), type(error))(message)
        return explained

    @contextlib.contextmanager
    def _call(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            raise self._explained(error) from None
        except Exception as error:  # the other ranks need not wait for this one
            self.abort(str(error))
            raise

    def _check_sizes(self, tensors: Sequence[Any], like: Any) -> None:
        if len(tensors) != self.size() or any(each.dtype != like.dtype for each in tensors):
            types = [each.dtype for each in tensors]
            raise ValueError(f"the list has {types}, but must have {self.size()} of {like.dtype}")
        if any(each.numel() != like.numel() for each in tensors):
            sizes = [each.numel() for each in tensors]
            raise ValueError(f"the list's tensors have {sizes} elements, not {like.numel()} each")

    def _key_of(self, root: int) -> int:
        """An instance_key, through which the ranks compare what their op does not know of."""
        if not 0 <= root < self.size():
            raise ValueError(f"the root is {root}, but the ranks run from 0 to {self.size() - 1}")
        return (root + 1) * _KINDS

    def _gather(self, part: Any, whole: Any = None, key: int = 0) -> Any:
        whole = part.new_empty(self.size() * len(part)) if whole is None else whole
        _nn.collective_gather(
            _movable(part),
            self._group,
            instance_key=key,
            timeout_seconds=self._timeout,
            out=_movable(whole),
        )
        return whole

    def _broadcast(self, flat: Any, root: int) -> None:
        flat = _movable(flat)
        _nn.collective_broadcast(
            flat, self._group, root=root, timeout_seconds=self._timeout, out=flat
        )

    def _merge(self, collective: Any, kind: int, flat: Any, out: Any, key: int = 0) -> None:
        """out gets the whole result, or with collective_reduce_scatter this rank's share of it."""
        if flat.is_complex() and out.is_complex() and kind in (_SUM, _Kind.AVG.value):
            flat, out = torch.view_as_real(flat), torch.view_as_real(out)
        if kind in _MERGES and flat.dtype in _MERGED_TYPES:
            collective(flat, self._group, out=out, instance_key=key, **self._keywords(kind))
            return
        if kind not in _OTHER_MERGES:
            what = f"ReduceOp.{_Kind(kind).name} of {flat.dtype}"
            raise Unsupported(f"the opforge back end has no {what}")
        parts = self._gather(flat, key=key + kind + 1).view(self.size(), len(flat))
        if collective is _nn.collective_reduce_scatter:
            parts = parts.view(self.size(), self.size(), len(out))[:, self.rank()]
        _copy(out, functools.reduce(_OTHER_MERGES[kind], parts))

    def _reduce_in_place(self, tensor: Any, kind: int, key: int = 0) -> None:
        _fill(tensor, lambda flat: self._merge(_ops.collective_reduce, kind, flat, flat, key), True)

    def allreduce(self, tensors: Any, opts: Any = None) -> _Done | None:
        if isinstance(tensors, torch.Tensor):
            tensors = [tensors]
        kind = _kind(opts)
        for tensor in tensors:
            # The usual case, which is over in microseconds, takes the shortest way.
            if (
                kind in _MERGES
                and tensor.dtype in _MERGED_TYPES
                and tensor.is_cpu
                and tensor.layout is torch.strided
                and tensor.is_contiguous()
                and not tensor.is_neg()
            ):
                data = tensor.data if tensor.ndim == 1 else tensor.data.view(-1)
                try:
                    self._all_reduce(data, self._group._handle, *self._attributes[kind], data)
                except Error as error:
                    raise self._explained(error) from None
            else:
                with self._call():
                    self._reduce_in_place(tensor, kind)
        return _done(tensors, opts)

    allreduce_coalesced = allreduce

    def reduce(self, tensors: Any, opts: Any) -> _Done | None:
        with self._call():
            for tensor in tensors:
                is_root = opts.rootRank == self.rank()
                own = tensor if is_root else _plain(tensor).clone()
                self._reduce_in_place(own, _kind(opts), self._key_of(opts.rootRank))
        return _done(tensors, opts)

    def broadcast(self, tensors: Any, opts: Any = None) -> _Done | None:
        root = opts.rootRank if opts else 0
        with self._call():
            for tensor in tensors:
                if root == self.rank():  # its tensor may be an expanded one, and is left alone
                    self._broadcast(_flat(tensor), root)
                else:
                    _fill(tensor, lambda flat: self._broadcast(flat, root))
        return _done(tensors, opts)

    def allgather(self, outputs: Any, inputs: Any, opts: Any = None) -> _Done | None:
        with self._call():
            for parts, tensor in zip(outputs, inputs, strict=True):
                self._check_sizes(parts, tensor)
                _spread(self._gather(_flat(tensor)), parts)
        return _done([part for parts in outputs for part in parts], opts)

    def allgather_coalesced(self, outputs: Any, inputs: Any, opts: Any = None) -> _Done | None:
        return self.allgather(list(zip(*outputs, strict=True)), inputs, opts)

    def allgather_into_tensor_coalesced(
        self, outputs: Any, inputs: Any, opts: Any = None
    ) -> _Done | None:
        with self._call():
            for whole, part in zip(outputs, inputs, strict=True):
                _fill(whole, functools.partial(self._gather, _flat(part)))
        return _done(outputs, opts)

    def _allgather_base(self, output: Any, input: Any, opts: Any = None) -> _Done | None:
        return self.allgather_into_tensor_coalesced([output], [input], opts)

    def gather(self, outputs: Any, inputs: Any, opts: Any) -> _Done | None:
        with self._call():
            if opts.rootRank == self.rank():
                self._check_sizes(outputs[0], inputs[0])
            whole = self._gather(_flat(inputs[0]), key=self._key_of(opts.rootRank))
            if opts.rootRank == self.rank():
                _spread(whole, outputs[0])
        return _done(outputs[0] if outputs else [], opts)

    def scatter(self, outputs: Any, inputs: Any, opts: Any) -> _Done | None:
        """It broadcasts one part after another, so that only the root ever holds them all."""
        root, own = opts.rootRank, outputs[0]
        with self._call():
            if root == self.rank():
                self._check_sizes(inputs[0], own)
            passing = _plain(own).new_empty(own.numel())
            for rank in range(self.size()):
                if rank == root:
                    continue
                if root == self.rank():
                    self._broadcast(_flat(inputs[0][rank]), root)
                elif rank == self.rank():
                    _fill(own, lambda flat: self._broadcast(flat, root))
                else:
                    self._broadcast(passing, root)
            if root == self.rank():
                _spread(_flat(inputs[0][root]), outputs)
        return _done(outputs, opts)

    def reduce_scatter_tensor_coalesced(
        self, outputs: Any, inputs: Any, opts: Any = None
    ) -> _Done | None:
        merge = functools.partial(self._merge, _nn.collective_reduce_scatter, _kind(opts))
        with self._call():
            for share, whole in zip(outputs, inputs, strict=True):
                _fill(share, functools.partial(merge, _flat(whole)))
        return _done(outputs, opts)

    def _reduce_scatter_base(self, output: Any, input: Any, opts: Any = None) -> _Done | None:
        return self.reduce_scatter_tensor_coalesced([output], [input], opts)

    def reduce_scatter(self, outputs: Any, inputs: Any, opts: Any = None) -> _Done | None:
        with self._call():
            for share, parts in zip(outputs, inputs, strict=True):
                self._check_sizes(parts, share)
            wholes = [torch.cat(list(map(_flat, parts))) for parts in inputs]
        return self.reduce_scatter_tensor_coalesced(outputs, wholes, opts)

    # Their names in later releases.
    all_gather_single = _allgather_base
    all_gather_single_coalesced = allgather_into_tensor_coalesced
    reduce_scatter_single = _reduce_scatter_base
    reduce_scatter_single_coalesced = reduce_scatter_tensor_coalesced

    def barrier(self, opts: Any = None) -> _Done:
        seconds = opts.timeout.total_seconds() if opts else 0
        with self._call():
            self._group.barrier(seconds if seconds > 0 else self._timeout)
        return _Done([])

    alltoall = alltoall_base = all_to_all_single = _lacks("all-to-all")
    send = recv = recv_anysource = _lacks("send or recv")

    def abort(self, reason: str = "the process group was aborted") -> None:
        with contextlib.suppress(Error):  # it is closed
            self._group.abort(reason)

    def shutdown(self) -> None:
        self._group.close()

    # The base class keeps these in a back end of C++, and here there is none.

    def getBackendName(self) -> str:
        return _NAME

    name = _get_backend_name = getBackendName

    def _set_group_name(self, name: str) -> None:
        self._name = name

    def _set_group_desc(self, description: str) -> None:
        self._description = description

    def getGroupName(self) -> str:
        return str(self._name)

    def getGroupDesc(self) -> str:
        return self._description

    setGroupName, setGroupDesc = _set_group_name, _set_group_desc
    group_name, group_desc = property(getGroupName), property(getGroupDesc)
    _device_types = property(lambda self: [torch.device("cpu")])


def register() -> None:
    dist.Backend.register_backend(_NAME, ProcessGroup, extended_api=True, devices=["cpu"])
