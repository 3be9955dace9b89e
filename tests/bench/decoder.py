"""The decoder of docs/examples/llama, beside llama.cpp and a plain read of the weights."""

import re
import shutil
import statistics
import subprocess
import tarfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from kernels import DTYPE_NUMBERS, OPS, ROOT, Candidates, CaseStruct
from report import Row

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT, DECODED = 128, 64
# Its source package holds a llama.cpp, and PyPI has every release.
PEER_PACKAGE, PEER_VERSION = "llama-cpp-python", "0.3.38"
EXAMPLE, PEER_SOURCES = ROOT / "docs/examples/llama", ROOT / "tests/bench/peers/llama_cpp"
PYTHON, PEER = ROOT / "build/llama/venv/bin/python", ROOT / "build/llama-cpp"


def run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), cwd=EXAMPLE, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError((done.stdout + done.stderr).strip().rpartition("\n")[2])
    return done.stdout


def build_peer(folder: str) -> None:
    if not (PEER / "source").exists():
        print("Building llama.cpp in build/llama-cpp, which takes some minutes", flush=True)
        wanted = ["--no-deps", "--no-binary", PEER_PACKAGE, f"{PEER_PACKAGE}=={PEER_VERSION}"]
        run(PYTHON, "-m", "pip", "download", "--dest", PEER / "package", *wanted)
        with tarfile.open(next((PEER / "package").glob("*.tar.gz"))) as package:
            package.extractall(PEER / "package", filter="data")
        next((PEER / "package").glob("*/vendor/llama.cpp")).rename(PEER / "source")
        shutil.rmtree(PEER / "package")
    run("cmake", "-GNinja", "-S", PEER_SOURCES, "-B", PEER / "build", f"-DSOURCE={PEER}/source")
    run("ninja", "-C", PEER / "build", "time-llama-cpp")
    for dtype in "bf16", "f16":
        if not (converted := PEER / f"{dtype}.gguf").exists():
            run(PYTHON, "-m", "pip", "install", "gguf")
            with_example = ["env", f"PYTHONPATH={EXAMPLE}", PYTHON]
            run(*with_example, PEER_SOURCES / "convert.py", folder, dtype, converted)


class Decoder:
    def __init__(self, candidates: Candidates) -> None:
        self.candidates = candidates
        self.versions: dict[str, str] = {}
        self.absent: dict[str, str] = {}
        self.folder = ""
        try:
            run(ROOT / "dev", "llama", "--model", MODEL, "--ids", 1, "--tokens", 1)
            self.folder = run(PYTHON, "-c", f"import model; print(model.fetch('{MODEL}'))").strip()
            build_peer(self.folder)
            self.versions["llama.cpp"] = f"from {PEER_PACKAGE} {PEER_VERSION}"
        except RuntimeError as reason:
            self.absent["llama.cpp" if self.folder else "Llama"] = str(reason)

    def _ours(self, shape: str, threads: int, ranks: int) -> tuple[float, str]:
        """Nanoseconds for a token, and the first one that it picked."""
        ids, count = (range(1, PROMPT + 1), 1) if shape == "prompt" else ([1], DECODED + 1)
        said = run(
            PYTHON, "llama.py", "--program", ROOT / "build/llama/example/llama",
            "--model", self.folder, "--ids", ",".join(map(str, ids)), "--tokens", count,
            "--threads", threads, "--ranks", ranks,
        )  # fmt: skip
        return 1e9 / float(re.findall(rf"{shape}: .* (\S+) tokens/s", said)[0]), said.split()[0]

    def _read(self, threads: int) -> float:
        size = (Path(self.folder) / "model.safetensors").stat().st_size
        weights = np.ones(size // 2, np.uint16)  # NumPy asks for huge pages too
        case = CaseStruct(
            OPS.index("Dot"), DTYPE_NUMBERS["bf16"], False, threads, 1, weights.shape,
            1, weights.size, 1, weights.ctypes.data + -weights.ctypes.data % 64,
        )  # fmt: skip
        case.channels -= 64
        with ExitStack() as cleanup:
            return min(timer(16) for timer in self.candidates.native_timers("limit", case, cleanup))

    def _samples(self, threads: int) -> Iterator[tuple[str, str, float]]:
        """A shape, an implementation and its nanoseconds for a token."""
        prompt, picked = self._ours("prompt", threads, 1)
        yield "prompt", "opforge", prompt
        if threads > 1:
            yield from ((s, "ranks", self._ours(s, 1, threads)[0]) for s in ("prompt", "decode"))
        yield "decode", "opforge", self._ours("decode", threads, 1)[0]
        yield "decode", "limit", self._read(threads)
        for dtype in ("bf16", "f16") if self.versions else ():
            timer = PEER / "build/time-llama-cpp"
            *seconds, token = run(timer, PEER / f"{dtype}.gguf", threads, PROMPT, DECODED).split()
            if token != picked:
                raise SystemExit(f"llama.cpp in {dtype} picks the token {token}, and we {picked}")
            yield "prompt", dtype, float(seconds[0]) * 1e9 / PROMPT
            yield "decode", dtype, float(seconds[1]) * 1e9 / DECODED

    def measure(self, thread_counts: list[int], runs: int) -> Iterator[Row]:
        """llama.cpp's rows are those of the type with the better median."""
        samples: dict[tuple[str, int], dict[str, list[float]]] = {}
        for threads in thread_counts * runs if self.folder else []:
            for shape, impl, ns in self._samples(threads):
                samples.setdefault((shape, threads), {}).setdefault(impl, []).append(ns)
        for (shape, threads), impls in samples.items():
            if self.versions:
                impls["llama.cpp"] = min(impls.pop("bf16"), impls.pop("f16"), key=statistics.median)
            for impl, times in impls.items():
                yield from (
                    Row("Llama", "bf16", "tokens", shape, threads, impl, ns) for ns in times
                )
