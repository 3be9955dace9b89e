"""Makes an op library with the package's kit. No path passes through a shell."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from opforge._build import GENERATOR, KIT, NAME, RESULTS, RUNTIME, Job, digest, has_cuda
from opforge._support import BuildError, SpecError

_ISAS = ["scalar", "avx2", "avx512", "neon"]
_INCLUDES = ["-Iout/include", "-Ikit/runtime/include", "-Ikit/runtime"]


def _run(command: list[str], folder: Path | None, kind: type[BuildError] = BuildError) -> str:
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | ({} if has_cuda() else {"OPF_CUDA": "0"}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    said = done.stdout.decode(errors="replace")
    if done.returncode != 0:
        raise kind(said.rstrip() or f"{command[0]} ended with status {done.returncode}")
    return said


def _generate(job: Job, work: Path) -> list[str]:
    """Returns the specs and modules that were read, by their paths in the specs' folder."""
    options = {
        "specs": job.specs,
        "templates": f"{KIT}/templates",
        "library": NAME,
        "out": work / "out",
        "stamp": work / "stamp",
        "depfile": work / "stamp.d",
    }
    command = [GENERATOR, *(f"--{name}={value}" for name, value in options.items())]
    if said := _run(command, None, SpecError):  # notes, and what the specs print
        sys.stderr.write(said)
    read = set()
    for entry in os.fsdecode((work / "stamp.d").read_bytes()).split(" \\\n  ")[1:]:
        path = re.sub(r"\\([ #:])|\$(\$)", r"\1\2", entry.removesuffix("\n"))
        if path.startswith(f"{work}/stamp.d.links/"):
            links = os.path.realpath(os.path.dirname(path))
            path = os.path.normpath(os.path.join(links, os.readlink(path)))
        if os.path.isfile(path) and not path.startswith((f"{work}/", f"{KIT}/")):
            read.add(path)
    return _inside(job.folder, read)


def _inside(folder: str, paths: set[str]) -> list[str]:
    relative = (os.path.relpath(path, folder or ".") for path in paths)
    return sorted(path for path in relative if not path.startswith("../"))


class _Compiler:
    """Takes its flags from configure, as Ninja and CMake do."""

    def __init__(self, job: Job, work: Path) -> None:
        self.job, self.work = job, work
        (work / "kit").symlink_to(KIT)
        _run(["sh", "kit/runtime/ninja/configure", "config"], work)
        self.cc = self.setting("cc").split()
        self.nvcc = self.setting("nvcc")

    def setting(self, name: str) -> str:
        return os.fsdecode((self.work / "config" / name).read_bytes()).strip()

    def command(self, source: str, *flags: str) -> list[str]:
        if source.endswith(".cu"):
            options = "config/nvcc-flags,config/cuda-gencodes"
            return [self.nvcc, "--options-file", options, *_INCLUDES, "-c", source]
        settings = ["@config/code", "@config/cflags", "@config/exact"]
        return [*self.cc, "-std=c11", *_INCLUDES, *settings, *flags, "-c", source]

    def sources(self, pattern: str) -> list[str]:
        return sorted(str(path.relative_to(self.work)) for path in self.work.glob(pattern))

    def compile(self, number: int, command: list[str]) -> str:
        """A generated kernel includes only the kit's headers, so an unchanged one is reused."""
        source, made = command[-1], self.work / f"{number}.o"
        if not re.fullmatch(r"out/(cpu/.*|cuda/.*\.cu)", source):
            _run([*command, "-o", made.name], self.work)
            return made.name
        kept = Path(self.job.tools, "kernels", digest(command, (self.work / source).read_bytes()))
        if not kept.exists():
            _run([*command, "-o", made.name], self.work)
            kept.parent.mkdir(exist_ok=True)
            _settle(made)
            made.replace(kept)
        return str(kept)

    def make_library(self) -> None:
        own = [os.path.abspath(path) for path in self.job.sources]
        commands: list[list[str]] = []
        libraries = []
        if self.nvcc:
            kernels = self.sources("out/cuda/*.cu") + [p for p in own if p.endswith(".cu")]
            commands += map(self.command, kernels)
            commands.append(self.command("out/cuda/library.c", "@config/cuda-cflags"))
            libraries = shlex.split(f"{self.setting('cuda-libs')} {self.setting('cudart')}")
        for source in self.sources("out/cpu/*.c"):
            commands += [self.command(source, f"@config/{isa}") for isa in _ISAS]
        plain = [*self.sources("out/ops/*.c"), "out/library.c"]
        commands += map(self.command, plain + [path for path in own if path.endswith(".c")])
        commands.append(self.command("kit/loadable.c", f"-DOPF_LIBRARY={NAME}"))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            objects = list(pool.map(self.compile, range(len(commands)), commands))
        flags = ["@config/cflags", "-shared", "@config/plugin", "-Wl,-z,defs", "-Wl,-Bsymbolic"]
        libraries += [RUNTIME, "-pthread", "-lm", "-ldl"]
        _run([*self.cc, *flags, *objects, *libraries, "-o", f"result/{RESULTS[0]}"], self.work)


def _settle(path: Path) -> None:
    """So that a crash cannot leave a name with nothing behind it."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


def make(job: Job) -> str | None:
    """Needs the job's lock. Returns the build's folder, or None if a file was saved meanwhile."""
    work = Path(job.home, "work")
    result = work / "result"
    shutil.rmtree(work, ignore_errors=True)  # what a killed process has left
    result.mkdir(parents=True)
    try:
        read = _generate(job, work)
        name = digest(job.texts, job.digests(read))
        if not (work / "stamp").exists():
            return None
        _Compiler(job, work).make_library()
        if Job(job.specs, job.sources).texts != job.texts:
            return None
        (work / "out/python" / RESULTS[1]).rename(result / RESULTS[1])
        (work / "out").rename(result / "out")
        for file in RESULTS:
            _settle(result / file)
        sizes = [(result / file).stat().st_size for file in RESULTS]
        (result / "record.json").write_text(json.dumps([read, sizes]))
        folder = os.path.join(job.home, name)
        shutil.rmtree(folder, ignore_errors=True)  # a damaged one
        result.rename(folder)
        return folder
    finally:
        shutil.rmtree(work, ignore_errors=True)
