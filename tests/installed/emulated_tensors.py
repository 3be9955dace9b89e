"""Two small frameworks, whose tensors say kDLCUDA and lie in the CUDA emulator's memory."""

import ctypes
import sys
import types
from ctypes import POINTER, byref, c_int32, c_int64, c_size_t, c_uint32, c_uint64, c_void_p

import numpy as np

RUNTIME = ctypes.CDLL("libcuda.so.1")
KDL_CUDA, READ_ONLY, BY_ADDRESS, NON_BLOCKING = 2, 1, 4, 1

new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class DLTensor(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        *((name, c_int32) for name in ("device_type", "device_id", "rank")),
        *((name, ctypes.c_uint8) for name in ("code", "bits")),
        ("lanes", ctypes.c_uint16),
        *((name, POINTER(c_int64)) for name in ("shape", "strides")),
        ("byte_offset", c_uint64),
    ]


class Versioned(ctypes.Structure):
    _fields_ = [
        *((name, c_uint32) for name in ("major", "minor")),
        *((name, c_void_p) for name in ("manager", "deleter")),
        ("flags", c_uint64),
        ("tensor", DLTensor),
    ]


def cuda(name, *arguments):
    assert getattr(RUNTIME, f"cuda{name}")(*arguments) == 0, name


def new_stream(gpu=0):
    stream = c_void_p()
    cuda("SetDevice", gpu)
    cuda("StreamCreateWithFlags", byref(stream), NON_BLOCKING)
    return stream


class Tensor:
    """Its upload is only queued, on a stream of its own: the emulator runs it if someone waits."""

    def __init__(self, array, gpu=0, stream=None, part=..., flags=0):
        self.host, self.gpu, self.stream = array.copy(), gpu, stream or new_stream(gpu)
        self.data, self.streams_asked = c_void_p(), []
        cuda("SetDevice", gpu)
        cuda("Malloc", byref(self.data), c_size_t(array.nbytes))
        self._copy(self.data, c_void_p(self.host.ctypes.data))

        view = self.host[part]
        shape = (c_int64 * view.ndim)(*view.shape)
        strides = (c_int64 * view.ndim)(*(step // view.itemsize for step in view.strides))
        code = {"i": 0, "f": 2, "u": 4}[view.dtype.kind]  # uint16 stands for bf16
        offset = view.ctypes.data - self.host.ctypes.data
        described = DLTensor(
            self.data, KDL_CUDA, gpu, view.ndim, code, 8 * view.itemsize, 1, shape, strides, offset
        )
        self.managed = Versioned(1, 0, None, None, flags, described)

    def _copy(self, target, source):
        cuda("MemcpyAsync", target, source, c_size_t(self.host.nbytes), BY_ADDRESS, self.stream)

    def read(self, stream=None):
        """The whole allocation, as the next work on that stream sees it."""
        self.stream = stream or self.stream
        self._copy(c_void_p(self.host.ctypes.data), self.data)
        return self.host

    def _make_ready_on(self, stream):
        self.streams_asked.append(stream)
        if stream != -1:
            event = c_void_p()
            cuda("SetDevice", self.gpu)
            cuda("EventCreateWithFlags", byref(event), 0)
            cuda("EventRecord", event, self.stream)
            cuda("StreamWaitEvent", c_void_p(stream), event, 0)
            cuda("EventDestroy", event)
        cuda("SetDevice", 0)

    def __dlpack_device__(self):
        return KDL_CUDA, self.gpu

    # As in PyTorch, a consumer that names no stream gets no order.
    def __dlpack__(self, *, stream=-1, max_version=None):
        assert max_version[0] == 1
        self._make_ready_on(stream)
        return new_capsule(ctypes.addressof(self.managed), b"dltensor_versioned", None)


class OldTensor(Tensor):
    """From before DLPack 1.0."""

    def __dlpack__(self, *, stream=-1):
        self._make_ready_on(stream)
        return new_capsule(ctypes.addressof(self.managed.tensor), b"dltensor", None)


CURRENT_STREAM = new_stream()


@ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, POINTER(DLTensor))
def describe(tensor, described):
    described[0] = tensor.managed.tensor
    return 0


@ctypes.PYFUNCTYPE(ctypes.c_int, c_int32, c_int32, POINTER(c_void_p))
def current_stream(device_type, gpu, stream):
    stream[0] = CURRENT_STREAM
    return 0


class Exchange(ctypes.Structure):
    _fields_ = [
        *((name, c_uint32) for name in ("major", "minor")),
        ("older_allocate_export_import", c_void_p * 4),
        ("describe", type(describe)),
        ("current_stream", type(current_stream)),
    ]


EXCHANGE = Exchange(major=1, minor=2, describe=describe, current_stream=current_stream)
EXCHANGE_NAME = b"dlpack_exchange_api"  # a capsule only borrows its name


class TorchTensor(Tensor):
    """What opforge uses of PyTorch's: the table of C functions, some flags, and new_empty."""

    __dlpack_c_exchange_api__ = new_capsule(ctypes.addressof(EXCHANGE), EXCHANGE_NAME, None)
    requires_grad = property(lambda self: False)

    def __init__(self, array):
        super().__init__(array, stream=CURRENT_STREAM)

    def is_neg(self):
        return False

    is_conj = storage_offset = __torch_dispatch__ = is_neg

    def new_empty(self, shape, dtype):
        return TorchTensor(np.zeros(shape, dtype))


sys.modules["torch"] = types.SimpleNamespace(Tensor=TorchTensor, float32=np.float32)
vars(sys.modules["torch"]).update(  # nothing is recording
    is_grad_enabled=bool,
    autograd=types.SimpleNamespace(forward_ad=types.SimpleNamespace(_current_level=-1)),
    _C=types.SimpleNamespace(
        _len_torch_dispatch_stack=int,
        _is_torch_function_mode_enabled=bool,
        _is_tracing=bool,
        _increment_version=len,
    ),
)
