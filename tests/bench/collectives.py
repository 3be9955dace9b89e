"""Times all-reduce beside Open MPI, MPICH, Gloo and the limit."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from report import Row

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tests/bench/all_reduce"
BUILT = ROOT / "build/tests"
SIZES = [8, 4 << 10, 64 << 10, 1 << 20, 16 << 20, 64 << 20]
ELEMENT_BYTES = {"f32": 4, "bf16": 2}

# All traffic stays on this host.
LAUNCH = {
    "openmpi": "mpiexec.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1"
    " --mca btl self,vader --mca oob_tcp_if_include lo",
    "mpich": "mpiexec.mpich -launcher fork -hosts 127.0.0.1 -iface lo -genv UCX_TLS self,sm",
}
# malloc keeps what MPI frees, instead of mapping its temporary buffers anew in every call.
HEAP = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 31)}
FORCED = HEAP | {"OMPI_MCA_coll_tuned_use_dynamic_rules": "1"}
ALGORITHM = "OMPI_MCA_coll_tuned_allreduce_algorithm"
SETUPS = {
    "openmpi": {},
    "openmpi-ring": FORCED | {ALGORITHM: "4"},
    "openmpi-seg": FORCED | {ALGORITHM: "5", f"{ALGORITHM}_segmentsize": str(256 << 10)},
    "mpich": {},
    "mpich-heap": HEAP,
}
FUSED_OPS = {"fused": "CollectiveReduceBiasAdd", "unfused": "CollectiveReduce+BiasAdd+AddV2"}


def output_of(*command: object, variables: dict[str, str] | None = None) -> str:
    done = subprocess.run(
        list(map(str, command)),
        cwd=ROOT,
        env=os.environ | (variables or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def timings(*command: object, **variables: str) -> list[tuple[str, str, str, float]]:
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    output = output_of("taskset", "-c", cores, *command, variables=variables)
    found = re.findall(r"^(\w+) (f32|bf16) (\d+) (\S+)$", output, re.M)
    return [(name, dtype, count, float(ns)) for name, dtype, count, ns in found]


def messages(sizes: list[int], dtypes: tuple[str, ...] = ("f32", "bf16")) -> list[str]:
    return [f"{dtype}:{size // ELEMENT_BYTES[dtype]}" for dtype in dtypes for size in sizes]


class AllReduce:
    """Builds what it can. versions and absent say what is measured, and what is not and why."""

    def __init__(self, python: str | None) -> None:
        self.python = python
        self.versions: dict[str, str] = {}
        self.absent: dict[str, str] = {}
        output_of("ninja", "-f", "tests/bench/bench.ninja", "build/tests/bench-all-reduce")
        for mpi in LAUNCH:
            if not shutil.which(f"mpicc.{mpi}") or not shutil.which(f"mpiexec.{mpi}"):
                self.absent[mpi] = f"mpicc.{mpi} is not installed"
                continue
            sources = [SOURCES / "mpi.c", SOURCES / "timer.c"]
            flags = ["-O3", "-march=native", "-D_GNU_SOURCE"]
            output_of(f"mpicc.{mpi}", *flags, *sources, "-o", BUILT / f"bench-{mpi}")
            said = output_of(f"mpiexec.{mpi}", "--version")
            self.versions[mpi] = re.findall(r"\d+\.\d+\.?\d*", said)[0]
        try:
            probe = "import torch.distributed; print(torch.__version__)"
            self.versions["gloo"] = "PyTorch " + output_of(python or "false", "-c", probe).strip()
        except (RuntimeError, OSError):
            self.absent["gloo"] = "no Python with torch was given"

    def measure(self, quick: bool) -> Iterator[Row]:
        """One run, in which each takes its turn. Peers stand beside the shm transport."""
        batch_ms, ours = 2 if quick else 10, BUILT / "bench-all-reduce"
        on_two = messages(SIZES[:4] if quick else SIZES)
        for ranks, words in [(2, on_two), (4, messages([4 << 10], ("f32",)))]:
            for transport in ["threads", "shm"]:
                for impl, dtype, count, ns in timings(
                    ours, transport, "sum", ranks, batch_ms, *words
                ):
                    yield Row("CollectiveReduce", dtype, transport, count, ranks, impl, ns)
            for impl, found in self._peers(quick, ranks, batch_ms, words):
                for _, dtype, count, ns in found:
                    yield Row("CollectiveReduce", dtype, "shm", count, ranks, impl, ns)
        for transport in ["threads", "shm"]:
            words = messages([16 << 10, 4 << 20], ("f32",))
            for name, dtype, count, ns in timings(ours, transport, "fused", 2, batch_ms, *words):
                if name in FUSED_OPS:
                    yield Row(FUSED_OPS[name], dtype, transport, count, 2, "opforge", ns)

    def _peers(
        self, quick: bool, ranks: int, batch_ms: int, words: list[str]
    ) -> Iterator[tuple[str, list[tuple[str, str, str, float]]]]:
        crowded = {"OMPI_MCA_mpi_yield_when_idle": "1"} if ranks > 2 else {}
        for impl, variables in SETUPS.items():
            mpi = impl.split("-")[0]
            if mpi in self.versions and not (ranks > 2 and variables):
                launch = [*LAUNCH[mpi].split(), "-n", ranks, BUILT / f"bench-{mpi}"]
                yield impl, timings(*launch, batch_ms, *words, **variables, **crowded)
        if "gloo" in self.versions and not (quick and ranks > 2):
            yield "gloo", timings(self.python, SOURCES / "gloo.py", ranks, batch_ms, *words)
