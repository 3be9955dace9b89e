"""Usage: python_on_gpu.py [--emulated]   The Python package on a GPU, against the CPU's bits."""

import contextlib
import ctypes
import sys

try:
    import numpy as np
except ImportError:
    print("NumPy is not installed.")
    sys.exit(77)


class RealTorch:
    def __init__(self):
        try:
            import torch
        except ImportError:
            torch = None
        if not torch or not torch.cuda.is_available():
            print("There is no PyTorch that can use the GPU.")
            sys.exit(77)
        self.torch = torch

    def put(self, array):
        return self.torch.from_numpy(array).cuda()

    def get(self, tensor):
        return tensor.cpu().numpy()

    @contextlib.contextmanager
    def captured_and_launched(self):
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            yield
        graph.replay()
        self.torch.cuda.synchronize()


class EmulatedTorch:
    def __init__(self):
        import emulated_tensors

        self.module = emulated_tensors
        self.put = emulated_tensors.TorchTensor

    def get(self, tensor):
        return tensor.read()

    @contextlib.contextmanager
    def captured_and_launched(self):
        """As torch.cuda.graph does, it captures on a stream of its own, in the global mode."""
        cuda, current = self.module.cuda, self.module.CURRENT_STREAM
        graph, runnable = ctypes.c_void_p(), ctypes.c_void_p()
        usual, current.value = current.value, self.module.new_stream().value
        cuda("StreamBeginCapture", current, 0)
        yield
        cuda("StreamEndCapture", current, ctypes.byref(graph))
        current.value = usual
        cuda("GraphInstantiate", ctypes.byref(runnable), graph, ctypes.c_uint64(0))
        cuda("GraphLaunch", runnable, current)


def check(what, got, wanted):
    assert gpu.get(got).tobytes() == wanted.tobytes(), f"{what} has other bits than on the CPU"
    print(f"[       OK ] {what}")


gpu = EmulatedTorch() if "--emulated" in sys.argv else RealTorch()
import opforge  # noqa: E402  (after the framework, as in a user's program)

random = np.random.default_rng(1)
value, bias = random.standard_normal((300, 7, 24), "f4"), random.standard_normal(24, "f4")
order = np.array([2, 0, 1])
x, b = gpu.put(value), gpu.put(bias)

check("a map", opforge.bias_add_gelu(x, b), opforge.bias_add_gelu(value, bias))
check("a reduction", opforge.bias_add_grad(x), opforge.bias_add_grad(value))
check("a host input", opforge.transpose(x, order), opforge.transpose(value, order))

shape = np.array([5, 201])
drawn = opforge.random_uniform(shape, seed=7, out=gpu.put(np.zeros(shape, "f4")))
check("RandomUniform", drawn, opforge.random_uniform(shape, seed=7))

if isinstance(gpu, RealTorch):
    wanted = opforge.rms_norm_backward(value, bias, np.ones_like(value))
    compiled = gpu.torch.compile(opforge.rms_norm, fullgraph=True, backend="aot_eager")
    for way, function in {"autograd": opforge.rms_norm, "torch.compile": compiled}.items():
        leaves = [gpu.put(array).requires_grad_() for array in (value, bias)]
        found = gpu.torch.autograd.grad(function(*leaves).sum(), leaves)
        for name, got, each in zip(["x", "weight"], found, wanted, strict=True):
            check(f"the gradient of {name} by {way}", got, each)

if not hasattr(x, "__dlpack_c_exchange_api__"):
    print("[  SKIPPED ] a captured reduction: this PyTorch does not tell its stream")
    sys.exit()
y, total = gpu.put(0 * value), gpu.put(0 * bias)
with gpu.captured_and_launched():
    opforge.bias_add_grad(opforge.bias_add(x, b, out=y), out=total)
check("a captured reduction", total, opforge.bias_add_grad(opforge.bias_add(value, bias)))
