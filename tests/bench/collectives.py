"""Times the collectives beside Open MPI, MPICH, Gloo and the limit."""

import os
import re
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from report import Row

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tests/bench/all_reduce"
BUILT = ROOT / "build/tests"
OURS = BUILT / "bench-all-reduce"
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
KINDS = {
    "sum": "CollectiveReduce",
    "gather": "CollectiveGather",
    "scatter": "CollectiveReduceScatter",
    "broadcast": "CollectiveBroadcast",
}
# By the word that bench-all-reduce takes. Each fused op stands beside the calls that it replaces.
FUSIONS = {
    "bias": {"bias": "CollectiveReduceBiasAdd", "three": "CollectiveReduce+BiasAdd+AddV2"},
    "norm": {
        "norm": "CollectiveReduceAddRMSNorm",
        "two": "CollectiveReduce+AddRMSNorm",
        "floor": "HandOver+AddRMSNorm",
    },
}


def forced(segment: int = 0, **algorithms: int) -> dict[str, str]:
    """Open MPI's numbers for its algorithms, as `ompi_info --all` lists them."""
    variables = HEAP | {"OMPI_MCA_coll_tuned_use_dynamic_rules": "1"}
    for collective, number in algorithms.items():
        name = f"OMPI_MCA_coll_tuned_{collective}_algorithm"
        variables |= {name: str(number), f"{name}_segmentsize": str(segment)}
    return variables


SETUPS = {
    "openmpi": {},
    "openmpi-ring": forced(allreduce=4, allgather=4, reduce_scatter_block=3, bcast=1),
    "openmpi-seg": forced(256 << 10, allreduce=5, reduce_scatter_block=4, bcast=3),
    "openmpi-copy": forced(allreduce=4, reduce_scatter_block=3)
    | {"OMPI_MCA_btl_vader_single_copy_mechanism": "none"},
    "mpich": {},
    "mpich-heap": HEAP,
}
Timing = tuple[str, str, str, str, float]  # name, kind, dtype, count, ns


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


def timings(*command: object, **variables: str) -> list[Timing]:
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    output = output_of("taskset", "-c", cores, *command, variables=variables)
    found = re.findall(r"^(\w+) (\w+) (f32|bf16) (\d+) (\S+)$", output, re.M)
    return [(name, kind, dtype, count, float(ns)) for name, kind, dtype, count, ns in found]


def messages(kind: str, sizes: list[int], *dtypes: str) -> list[str]:
    return [f"{kind}:{dtype}:{size // ELEMENT_BYTES[dtype]}" for dtype in dtypes for size in sizes]


def chosen_ops(only: str) -> list[str]:
    names = [*KINDS.values(), *(ops[word] for word, ops in FUSIONS.items())]
    return [name for name in names if re.search(only, name)]


class Collectives:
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
            objects = [
                ROOT / f"build/obj/tests/bench/{name}.o" for name in ("bare", "calls", "timer")
            ]
            flags = [
                "-O3",
                "-march=native",
                "-Iruntime/include",
                "-Iout/include",
                SOURCES / "mpi.c",
            ]
            linked = [*objects, "build/lib/libopforge.a", "-pthread", "-lm", "-ldl"]
            output_of(f"mpicc.{mpi}", *flags, *linked, "-o", BUILT / f"bench-{mpi}")
            said = output_of(f"mpiexec.{mpi}", "--version")
            self.versions[mpi] = re.findall(r"\d+\.\d+\.?\d*", said)[0]
        try:
            probe = "import torch.distributed; print(torch.__version__)"
            self.versions["gloo"] = "PyTorch " + output_of(python or "false", "-c", probe).strip()
        except (RuntimeError, OSError):
            self.absent["gloo"] = "no Python with torch was given"

    def measure(self, ops: list[str], quick: bool) -> Iterator[Row]:
        """One run, in which each takes its turn. Peers stand beside the shm transport."""
        for kind in (kind for kind, op in KINDS.items() if op in ops):
            dtypes = ["f32", "bf16"] if kind == "sum" else ["f32"]
            words = messages(kind, SIZES[: 4 if quick else 5 + (kind == "sum")], *dtypes)
            yield from self._beside_peers(2, quick, words)
            if kind == "sum":
                yield from self._beside_peers(4, quick, messages(kind, [4 << 10], "f32"))
        words = [f"sum:{dtype}:{rows * 4096}" for dtype in ELEMENT_BYTES for rows in (1, 256)]
        for fusion in (word for word, names in FUSIONS.items() if names[word] in ops):
            for transport in ["threads", "shm"]:
                for name, _, dtype, count, ns in timings(OURS, transport, fusion, 2, 3, *words):
                    if op := FUSIONS[fusion].get(name):
                        yield Row(op, dtype, transport, count, 2, "opforge", ns)

    def _beside_peers(self, ranks: int, quick: bool, words: list[str]) -> Iterator[Row]:
        """From one launch to the next, where the cores lie can change all times threefold. So an
        MPI's time is its ratio to ours in its own processes, times ours in our own launch. So is
        the hand-over's among processes, as the median over the MPIs' launches."""
        arguments = [1 if quick else 2, *words]
        rows = [
            Row(KINDS[kind], dtype, transport, count, ranks, impl, ns)
            for transport in ["threads", "shm"]
            for impl, kind, dtype, count, ns in timings(OURS, transport, "plain", ranks, *arguments)
        ]
        ours = [row for row in rows if (row.layout, row.impl) == ("shm", "opforge")]
        crowded = {"OMPI_MCA_mpi_yield_when_idle": "1"} if ranks > 2 else {}
        handed: list[list[float]] = [[] for _ in ours]
        for impl, variables in SETUPS.items():
            mpi = impl.split("-")[0]
            if mpi in self.versions and not (ranks > 2 and variables):
                launch = [*LAUNCH[mpi].split(), "-n", ranks, BUILT / f"bench-{mpi}"]
                times = [
                    found[-1] for found in timings(*launch, *arguments, **variables, **crowded)
                ]
                for i, row in enumerate(ours):
                    its, own, bare = times[3 * i : 3 * i + 3]
                    rows.append(row._replace(impl=impl, ns=row.ns * its / own))
                    handed[i].append(row.ns * bare / own)
        if self.versions.keys() & LAUNCH.keys():
            rows = [row for row in rows if (row.layout, row.impl) != ("shm", "handover")]
            rows += (
                row._replace(impl="handover", ns=statistics.median(each))
                for row, each in zip(ours, handed, strict=True)
            )
        if "gloo" in self.versions and words[0].startswith("sum") and not (quick and ranks > 2):
            found = timings(self.python, SOURCES / "gloo.py", ranks, *arguments)
            rows += (
                row._replace(impl="gloo", ns=f[-1]) for row, f in zip(ours, found, strict=True)
            )
        yield from rows
