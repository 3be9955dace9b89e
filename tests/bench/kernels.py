"""Times the CPU kernels beside their peers: in one process, on the same buffers, in turn."""

import ctypes
import itertools
import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol
from unittest import mock

import numpy as np
from report import YARDSTICKS, Row

# Idle OpenMP workers spin for 200 ms by default, on the core that the next candidate needs.
os.environ.setdefault("KMP_BLOCKTIME", "2")

HELD_TO_AVX2 = os.environ.get("OPF_ISA") == "avx2"
if HELD_TO_AVX2:
    os.environ.update(
        ONEDNN_MAX_CPU_ISA="AVX2", ATEN_CPU_CAPABILITY="avx2", MKL_ENABLE_INSTRUCTIONS="AVX2"
    )

ROOT = Path(__file__).resolve().parents[2]
BUILT = ROOT / "build/tests"
OPS = ["BiasAdd", "BiasAddGrad", "BiasAddRelu", "BiasAddGelu"]
OPS += ["RMSNorm", "LayerNorm", "AddRMSNorm", "Softmax", "CrossEntropy", "SwiGLU", "Dot"]
OPS += ["RMSNormBackward", "LayerNormBackward", "SwiGLUBackward", "CrossEntropyBackward"]
DTYPE_NUMBERS = {"f16": 1, "bf16": 2, "f32": 3}
STORED = {"f16": np.float16, "bf16": np.uint16, "f32": np.float32}
EPSILON = {"f16": 2.0**-10, "bf16": 2.0**-7, "f32": 2.0**-20}
# For about 2 ms after a slow candidate, the next one runs up to 30% below its own speed.
WARM_UP_NS = 3e6
# A large call of ours tries each way to go through memory in its first calls.
TRIAL_CALLS = 20
ORDER = random.Random(0)

Array = Any
Timer = Callable[[int], float]  # makes that many calls, and returns nanoseconds per call


@dataclass(frozen=True)
class Case:
    op: str
    dtype: str
    layout: str
    shape: tuple[int, ...]
    threads: int = 1
    # Elements from a page's start to the inputs'. The output is twice as far in, the worst place.
    offset: int = 0

    def __str__(self) -> str:
        sizes = "x".join(map(str, self.shape))
        return f"{self.op} {self.dtype} {self.layout} {sizes} x{self.threads}"

    @property
    def split(self) -> tuple[int, int, int]:
        axis = 1 if self.layout == "NCHW" else len(self.shape) - 1
        return math.prod(self.shape[:axis]), self.shape[axis], math.prod(self.shape[axis + 1 :])


class CaseStruct(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_int) for name in ("op", "dtype", "channels_first", "threads", "rank")),
        ("shape", ctypes.c_int64 * 4),
        *((name, ctypes.c_int64) for name in ("outer", "channels", "plane")),
        *((name, ctypes.c_void_p) for name in ("value", "bias", "output")),
        ("way", ctypes.c_int),
        ("inputs", ctypes.c_void_p * 4),
        ("outputs", ctypes.c_void_p * 5),
    ]


def widen(stored: Array) -> Array:
    if stored.dtype == np.uint16:
        return (stored.astype(np.uint32) << 16).view(np.float32)
    return stored.astype(np.float32)


class Buffers:
    def __init__(self, case: Case) -> None:
        self.case = case
        outer, channels, plane = case.split
        self.value = self._filled(outer * channels * plane, case.offset).reshape(case.split)
        self.bias = self._filled(channels, case.offset)
        results = channels if case.op == "BiasAddGrad" else self.value.size
        self.output = self._filled(results, 2 * case.offset)
        self.wanted, self.tolerance = self._reference()

    def _filled(self, count: int, offset: int) -> Array:
        # The slack is for alignment, and for peers that read past the end.
        memory = np.zeros(count + 4096 + offset, STORED[self.case.dtype])
        start = -memory.ctypes.data % 4096 // memory.itemsize + offset
        values = np.resize(np.random.default_rng(count).standard_normal(4099, np.float32), count)
        is_bf16 = self.case.dtype == "bf16"
        memory[start : start + count] = values.view(np.uint32) >> 16 if is_bf16 else values
        return memory[start : start + count]

    def _reference(self) -> tuple[Array, Array]:
        x, epsilon = widen(self.value), EPSILON[self.case.dtype]
        if self.case.op == "BiasAddGrad":
            sums = x.sum(axis=(0, 2), dtype=np.float64)
            # Loose, because some peers round partial sums to the stored type.
            return sums, (abs(sums) + math.sqrt(x.size / sums.size)) * max(4 * epsilon, 1e-3)
        z = (x + widen(self.bias)[:, None]).ravel()
        tolerance = 2 * epsilon * (abs(z) + 1)
        if self.case.op == "BiasAddGelu":
            return z / 2 * (1 + np.tanh(0.7978845608 * (z + 0.044715 * z * z * z))), tolerance
        return np.maximum(z, 0) if self.case.op == "BiasAddRelu" else z, tolerance

    def is_right_after(self, timer: Timer) -> bool:
        self.output.view(np.uint8)[:] = 0xFF  # NaNs
        timer(1)
        return bool((abs(widen(self.output) - self.wanted) <= self.tolerance).all())


class Candidates:
    """The implementations that this machine has. `absent` says why it lacks the others."""

    def __init__(self, beside: list[str]) -> None:
        self.absent: dict[str, str] = {}
        self.libraries = {"opforge": self._load("ours"), "limit": self._load("limit")}
        for index, other in enumerate(beside):
            YARDSTICKS[f"beside{index}"] = other
            self.libraries[f"beside{index}"] = self._load_beside(f"beside{index}", other)
        self._time = self.libraries["limit"].candidate_time
        self._time.restype = ctypes.c_double
        self._time.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_long]
        self.torch: Any = None
        try:
            import torch

            self.torch = torch
        except ImportError as reason:
            self.absent["pytorch"] = str(reason)
        beside_python = [f"-I{sys.prefix}/include", f"-L{sys.prefix}/lib"]
        self._build_peer("loop", "-O3", "-march=native", *["-mno-avx512f"] * HELD_TO_AVX2)
        for name in ("onednn", "onednn-rows"):
            self._build_peer(
                name, *beside_python, f"-Wl,-rpath,{sys.prefix}/lib", "-ldnnl", "-lgomp"
            )
        self._build_peer("xnnpack-2022", "-lXNNPACK", "-lpthreadpool")
        if self.torch:
            home = Path(self.torch.__file__).parent
            linked = [f"-L{home}/lib", f"-Wl,-rpath,{home}/lib", "-ltorch_cpu"]
            self._build_peer("xnnpack", "-DBESIDE_PYTORCH", f"-I{home}/include", *linked)

    @staticmethod
    def _load(name: str) -> ctypes.CDLL:
        library = ctypes.CDLL(str(BUILT / f"bench-{name}.so"))
        library.candidate_prepare.restype = ctypes.c_void_p
        library.candidate_release.argtypes = [ctypes.c_void_p]
        library.candidate_version.restype = ctypes.c_char_p
        return library

    def _load_beside(self, name: str, other: str) -> ctypes.CDLL:
        """A second copy of ours: another build's, or this one's with choices forced."""
        is_tuning = "=" in other
        shutil.copy(BUILT / "bench-ours.so" if is_tuning else other, BUILT / f"bench-{name}.so")
        library = self._load(name)
        with mock.patch.dict(os.environ, {"OPF_TUNING": other} if is_tuning else {}):
            # The first call reads the variable.
            if library.candidate_version() == b"no usable ISA":
                raise SystemExit(f"--beside {other}: not a value of OPF_TUNING")
        return library

    def _build_peer(self, name: str, *flags: str) -> None:
        command = ["cc", "-O2", "-shared", "-fPIC", "-Wl,-z,defs", "-Iruntime/include"]
        command += [f"tests/bench/peers/{name}.c", *flags, "-o", str(BUILT / f"bench-{name}.so")]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            self.absent[name] = done.stderr.strip().splitlines()[0]
            return
        try:
            self.libraries[name] = self._load(name)
        except (AttributeError, OSError) as reason:
            self.absent[name] = str(reason)

    def versions(self) -> dict[str, str]:
        found = {name: lib.candidate_version().decode() for name, lib in self.libraries.items()}
        return found | ({"pytorch": self.torch.__version__} if self.torch else {})

    def timers(self, buffers: Buffers, cleanup: ExitStack) -> Iterator[tuple[str, Timer]]:
        case = buffers.case
        struct = CaseStruct(
            OPS.index(case.op), DTYPE_NUMBERS[case.dtype], case.layout == "NCHW", case.threads,
            len(case.shape), case.shape, *case.split,
            *(array.ctypes.data for array in (buffers.value, buffers.bias, buffers.output)),
        )  # fmt: skip
        for name in self.libraries:
            for timer in self.native_timers(name, struct, cleanup) if name != "onednn-rows" else []:
                yield name.split("-")[0], timer
        if case.op == "BiasAddRelu":
            struct.op = OPS.index("BiasAdd")
            yield "biasadd", next(self.native_timers("opforge", struct, cleanup))
        for call in self._torch_calls(buffers) if self.torch else []:
            yield "pytorch", self.python_timer(call)

    def native_timers(self, name: str, case: CaseStruct, cleanup: ExitStack) -> Iterator[Timer]:
        """One for each way in which a library can do the case."""
        library = self.libraries[name]
        for way in itertools.count() if name in ("limit", "onednn-rows") else [0]:
            struct = CaseStruct.from_buffer_copy(case)
            struct.way = way
            cleanup.callback(id, struct)  # the candidate points into it
            if not (prepared := library.candidate_prepare(ctypes.byref(struct))):
                return
            cleanup.callback(library.candidate_release, prepared)
            yield self._native_timer(library, prepared)

    def _native_timer(self, library: ctypes.CDLL, prepared: int) -> Timer:
        return lambda calls: float(self._time(library.candidate_run, prepared, calls))

    @staticmethod
    def python_timer(call: Callable[[], object]) -> Timer:
        def timer(calls: int) -> float:
            start = time.perf_counter_ns()
            for _ in range(calls):
                call()
            return (time.perf_counter_ns() - start) / calls

        return timer

    def _torch_calls(self, buffers: Buffers) -> list[Callable[[], object]]:
        """Every reasonable way to do it. The fastest counts."""
        torch, case = self.torch, buffers.case
        torch.set_num_threads(case.threads)
        dtype = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32}[case.dtype]
        x, bias, y = (
            torch.frombuffer(array, dtype=dtype)
            for array in (buffers.value, buffers.bias, buffers.output)
        )
        outer, channels, plane = case.split
        if case.op == "BiasAddGrad":
            return self._torch_sums(x.view(outer, channels, plane), y)
        x, y = x.view(outer, channels, plane).squeeze(2), y.view(outer, channels, plane).squeeze(2)
        bias, gelu_ = bias.view(x.shape[1:2] + (1,) * (x.dim() - 2)), torch._C._nn.gelu_
        return {
            "BiasAdd": [lambda: torch.add(x, bias, out=y)],
            "BiasAddRelu": [lambda: torch.add(x, bias, out=y).relu_()],
            "BiasAddGelu": [lambda: gelu_(torch.add(x, bias, out=y), approximate="tanh")],
        }[case.op]  # type: ignore[return-value]

    def _torch_sums(self, x: Any, y: Any) -> list[Callable[[], object]]:
        torch, (outer, channels, plane) = self.torch, x.shape
        ones, columns = x.new_ones(outer), x.view(outer, -1).t()
        if plane == 1:
            rows = x.view(outer, channels)
            return [lambda: torch.sum(rows, 0, out=y), lambda: torch.mv(columns, ones, out=y)]
        planes, plane_ones, partial = (
            x.view(-1, plane),
            x.new_ones(plane),
            x.new_empty(outer * channels),
        )
        partial_columns = partial.view(outer, channels).t()

        def two_products() -> None:
            torch.mv(planes, plane_ones, out=partial)
            torch.mv(partial_columns, ones, out=y)

        return [lambda: torch.sum(x, (0, 2), out=y), two_products]


def let_workers_settle() -> None:
    """Waits until the last candidate's threads have stopped spinning."""
    others = [t / "stat" for t in Path("/proc/self/task").iterdir() if t.name != str(os.getpid())]
    for _ in range(500):
        if not any(") R " in stat.read_text() for stat in others):
            return
        time.sleep(0.001)


class Contest(Protocol):
    """One case's buffers, and the ways to compute it. Ours comes first."""

    def timers(self, cleanup: ExitStack) -> Iterator[tuple[str, Timer]]: ...
    def is_right_after(self, timer: Timer) -> bool: ...


class BiasContest(Buffers):
    def __init__(self, candidates: Candidates, case: Case) -> None:
        super().__init__(case)
        self.candidates = candidates

    def timers(self, cleanup: ExitStack) -> Iterator[tuple[str, Timer]]:
        return self.candidates.timers(self, cleanup)


def measure(contest: Contest, case: Case, batches: int, batch_ns: float) -> list[Row]:
    with ExitStack() as cleanup:
        timed: list[tuple[str, Timer, list[float]]] = []
        for name, timer in contest.timers(cleanup):
            if name in ("limit", *YARDSTICKS) or contest.is_right_after(timer):
                timed.append((name, timer, []))
            elif name == "opforge":
                raise SystemExit(f"opforge gives a wrong result for {case}")
            else:
                print(f"left out: one form of {name} is too inexact for {case}", file=sys.stderr)
        for name, timer, _ in timed:
            if name.startswith(("opforge", "beside", "biasadd")):
                timer(TRIAL_CALLS)
        for batch in range(batches):
            # Each leaves the caches and the cores in its own state, so none keeps a fixed place.
            for _, timer, samples in ORDER.sample(timed, len(timed)) if batch else timed:
                # A candidate that takes 30 times our time is not worth a second batch.
                if samples and samples[0] > 30 * timed[0][2][0] and samples[0] > batch_ns:
                    continue
                if case.threads > 1:
                    let_workers_settle()
                warm = timer(1 + int(WARM_UP_NS / timer(1)))
                samples.append(timer(1 + int(batch_ns / warm)))
    best: dict[str, Row] = {}
    for name, _, samples in timed:
        shape = "x".join(map(str, case.shape))
        row = Row(
            case.op, case.dtype, case.layout, shape, case.threads, name, statistics.median(samples)
        )
        if name not in best or row.ns < best[name].ns:
            best[name] = row
    return list(best.values())
