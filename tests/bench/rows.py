"""The row ops' cases, their right results, and the ways in which the peers compute them."""

import ctypes
import functools
import itertools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
from inductor import Inductor
from kernels import (
    DTYPE_NUMBERS,
    OPS,
    STORED,
    Array,
    Candidates,
    Case,
    CaseStruct,
    Timer,
    widen,
)

EPSILON = 1e-5  # BENCH_EPSILON in candidate.h
HIDDEN = [(1, 4096), (16, 4096), (512, 768), (8192, 128), (2048, 4096)]
LOGITS = [(32, 1000), (1536, 128), (512, 2048), (1, 50257), (128, 50257)]
MATRICES = [(8192, 4096), (49152, 768), (4096, 11008)]

# Each op's shapes, and the kinds of its inputs and outputs.
ROW_OPS = {
    "RMSNorm": (HIDDEN, "element column", "element"),
    "LayerNorm": (HIDDEN, "element column column", "element"),
    "AddRMSNorm": (HIDDEN, "element element column", "element element"),
    "Softmax": (LOGITS, "element", "element"),
    "CrossEntropy": (LOGITS, "element label", "total"),
    "SwiGLU": (HIDDEN, "element element", "element"),
    "Dot": (MATRICES, "element vector", "total"),
}

# Some of PyTorch's ops allocate their results, and should not wait for fresh pages each time.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


def cases(dtypes: list[str], threads: list[int]) -> Iterator[Case]:
    for (op, (shapes, _, _)), dtype, count in itertools.product(ROW_OPS.items(), dtypes, threads):
        if op != "Dot" or dtype == "bf16":
            yield from (Case(op, dtype, "rows", shape, count) for shape in shapes)


def reference(op: str, x: Array, *others: Array) -> list[Array]:
    if op == "AddRMSNorm":
        return [x + others[0], *reference("RMSNorm", x + others[0], others[1])]
    if op == "LayerNorm":
        return [reference("RMSNorm", x - x.mean(1, keepdims=True), others[0])[0] + others[1]]
    if op == "RMSNorm":
        return [x / np.sqrt((x * x).mean(1, keepdims=True) + EPSILON) * others[0]]
    if op == "Softmax":
        return [np.exp(x) / np.exp(x).sum(1, keepdims=True)]
    if op == "CrossEntropy":
        return [np.log(np.exp(x).sum(1)) - x[np.arange(len(x)), others[0].astype(int)]]
    return [x / (1 + np.exp(-x)) * others[0] if op == "SwiGLU" else x @ others[0]]


def torch_formulas(torch: Any) -> dict[str, Callable[..., tuple[Any, ...]]]:
    nn = torch.nn.functional

    def add_rms_norm(x: Any, residual: Any, weight: Any) -> tuple[Any, ...]:
        total = x + residual
        return total, nn.rms_norm(total, weight.shape, weight, EPSILON)

    return {
        "RMSNorm": lambda x, weight: (nn.rms_norm(x, weight.shape, weight, EPSILON),),
        "LayerNorm": lambda x, weight, bias: (nn.layer_norm(x, bias.shape, weight, bias, EPSILON),),
        "AddRMSNorm": add_rms_norm,
        "Softmax": lambda x: (torch.softmax(x, -1),),
        "CrossEntropy": lambda x, label: (nn.cross_entropy(x, label, reduction="none"),),
        "SwiGLU": lambda gate, up: (nn.silu(gate).mul_(up),),
        "Dot": lambda a, b: (torch.mv(a, b.to(a.dtype)),),
    }


@functools.cache
def inductor_of(candidates: Candidates) -> Inductor:
    ctypes.CDLL(None).mallopt(M_MMAP_MAX, 0)
    ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 1 << 30)
    return Inductor(candidates.torch)


def aligned(count: int, stored: Any) -> Array:
    memory = np.zeros(count + 4096, stored)
    start = -memory.ctypes.data % 4096 // memory.itemsize
    return memory[start : start + count]


class RowContest:
    def __init__(self, candidates: Candidates, case: Case) -> None:
        self.candidates, self.case = candidates, case
        _, inputs, outputs = ROW_OPS[case.op]
        self.inputs = [self._filled(kind, seed) for seed, kind in enumerate(inputs.split())]
        self.outputs = [self._filled(kind, 0) for kind in outputs.split()]
        self.returned: tuple[Any, ...] = ()  # by a call that allocates its results
        rows = case.shape[0]
        self.checked = np.unique(np.r_[0 : rows : 1 + rows // 64, rows - 1])
        sampled = [
            widen(array[self.checked] if kind in ("element", "label") else array)
            for kind, array in zip(inputs.split(), self.inputs, strict=True)
        ]
        self.wanted = reference(case.op, *(array.astype(np.float64) for array in sampled))

    def _filled(self, kind: str, seed: int) -> Array:
        rows, columns = self.case.shape
        shape = {"element": (rows, columns), "label": (rows,), "total": (rows,)}.get(
            kind, (columns,)
        )
        stored = {"label": np.int64, "total": np.float32, "vector": np.float32}.get(
            kind, STORED[self.case.dtype]
        )
        array, random = aligned(int(np.prod(shape)), stored), np.random.default_rng(seed)
        # Exact in bf16, so that a peer may take a small operand in the type that suits it.
        bits = random.standard_normal(4099, np.float32).view(np.uint32) & 0xFFFF0000
        values = (bits >> 16).astype(np.uint16) if stored == np.uint16 else bits.view(np.float32)
        array[:] = (
            random.integers(0, columns, rows) if kind == "label" else np.resize(values, array.size)
        )
        return array.reshape(shape)

    def is_right_after(self, timer: Timer) -> bool:
        for output in self.outputs:
            output.view(np.uint8)[:] = 0xFF  # NaNs
        self.returned = ()
        timer(1)
        results = [result[self.checked].float().numpy() for result in self.returned]
        unit = 2.0**-5 if self.case.dtype == "bf16" else 2.0**-14
        return all(
            (abs(result - wanted) <= unit * (abs(wanted) + abs(wanted).mean())).all()
            for result, wanted in zip(
                results or [widen(output[self.checked]) for output in self.outputs],
                self.wanted,
                strict=True,
            )
        )

    def timers(self, cleanup: ExitStack) -> Iterator[tuple[str, Timer]]:
        case, candidates = self.case, self.candidates
        inputs, outputs = ([a.ctypes.data for a in side] for side in (self.inputs, self.outputs))
        struct = CaseStruct(
            OPS.index(case.op), DTYPE_NUMBERS[case.dtype], False, case.threads, 2, case.shape,
            *case.split, inputs[0], None, outputs[0], 0, tuple(inputs), tuple(outputs),
        )  # fmt: skip
        for name in candidates.libraries:
            if name in ("opforge", "limit", "onednn-rows") or name.startswith("beside"):
                for timer in candidates.native_timers(name, struct, cleanup):
                    yield name.split("-")[0], timer
        for name, call in self._torch_calls() if candidates.torch else []:
            yield name, candidates.python_timer(call)

    def tensor(self, array: Array) -> Any:
        made = self.candidates.torch.from_numpy(array)
        return made.view(self.candidates.torch.bfloat16) if array.dtype == np.uint16 else made

    def _torch_calls(self) -> Iterator[tuple[str, Callable[[], object]]]:
        torch, case = self.candidates.torch, self.case
        torch.set_num_threads(case.threads)
        inputs, outputs = list(map(self.tensor, self.inputs)), list(map(self.tensor, self.outputs))
        formula = torch_formulas(torch)[case.op]

        def allocating() -> None:
            self.returned = ()  # so that the allocator hands out the same, warm memory again
            self.returned = formula(*inputs)

        yield "pytorch", allocating
        if case.op == "Softmax":
            yield "pytorch", lambda: torch._softmax(inputs[0], -1, False, out=outputs[0])
        if case.op == "SwiGLU":
            silu = torch.ops.aten.silu.out
            yield "pytorch", lambda: silu(inputs[0], out=outputs[0]).mul_(inputs[1])
        fused = (lambda a, b: ((a.float() * b).sum(-1),)) if case.op == "Dot" else formula
        try:
            key = (case.op, case.dtype, case.shape)
            yield "inductor", inductor_of(self.candidates).call(key, fused, inputs, outputs)
        except RuntimeError as reason:
            print(f"inductor: NOT MEASURED for {case} ({reason!s:.200})", file=sys.stderr)
