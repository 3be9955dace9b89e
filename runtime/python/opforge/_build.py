"""opforge.build, and its cache.

A folder of the cache stands for some specs and the tools that build them. Which modules the specs
require is known only once they have run. So it holds a build for each state of those.
"""

import contextlib
import os
import sys
import time
import types
from collections.abc import Iterator, Sequence

from opforge import _native
from opforge._library import Library
from opforge._support import BuildError

Path = str | os.PathLike[str]

PACKAGE = os.path.dirname(os.path.abspath(__file__))
KIT = os.path.join(PACKAGE, "kit")
GENERATOR = os.path.join(KIT, "opforge-gen")
RUNTIME = os.path.join(PACKAGE, "libopforge.so.0")
NAME = "opforge_build"  # of every library here; templates/python.py.in knows it
RESULTS = [f"lib{NAME}.so", f"{NAME}.py"]
_SETTINGS = ["CC", "CFLAGS", "OPF_CUDA", "OPF_CUDA_ARCHS", "NVCC", "CUDA_HOME"]
_LONGEST_WAIT_SECONDS = 3600
_LONGEST_SPEC = 2 << 20  # more than the generator takes
_ATTEMPTS = 3


def digest(*parts: object) -> str:
    import hashlib  # as json and the rest, only when needed: `import opforge` stays quick

    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def digest_of_file(path: str) -> str | None:
    """None if it cannot be read: the generator or the compiler will say why."""
    import hashlib

    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return None
    with open(path, "rb") as file:
        most = _LONGEST_SPEC + 1 if path.endswith(".lua") else -1
        return hashlib.sha256(file.read(most)).hexdigest()


def has_cuda() -> bool:
    return os.path.exists(os.path.join(PACKAGE, "libopforge-cuda.so"))


def _tools() -> str:
    import shutil

    files = [
        (status.st_size, int(status.st_mtime)) for status in map(os.stat, [GENERATOR, RUNTIME])
    ]
    nvcc = has_cuda() and (shutil.which("nvcc") or os.path.exists("/usr/local/cuda/bin/nvcc"))
    settings = [os.environ.get(name) for name in _SETTINGS]
    return digest(_native.version, os.uname().machine, files, nvcc, settings)


def _cache() -> str:
    usual = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.realpath(os.environ.get("OPF_CACHE") or os.path.join(usual, "opforge"))


class Job:
    """What is to be built, as it was when this was made."""

    def __init__(self, specs: str, sources: list[str]) -> None:
        self.specs, self.sources = specs, sources
        if os.path.isdir(specs):
            self.folder = specs
            names = sorted(name for name in os.listdir(specs) if name.endswith(".lua"))
        else:
            self.folder, name = os.path.split(specs)
            names = [name]
        self.texts = digest(self.digests(names), list(map(digest_of_file, sources)))
        self.tools = os.path.join(_cache(), _tools())
        self.home = os.path.join(self.tools, self.texts)

    def digests(self, names: Sequence[str]) -> dict[str, str | None]:
        return {name: digest_of_file(os.path.join(self.folder, name)) for name in names}

    def find(self) -> str | None:
        """The folder of a whole build whose modules are as they are now."""
        import json

        for name in os.listdir(self.home) if os.path.isdir(self.home) else []:
            folder = os.path.join(self.home, name)
            with contextlib.suppress(OSError, ValueError):
                with open(os.path.join(folder, "record.json"), encoding="ascii") as file:
                    read, sizes = json.load(file)
                is_whole = sizes == [os.path.getsize(os.path.join(folder, n)) for n in RESULTS]
                if name == digest(self.texts, self.digests(read)) and is_whole:
                    return folder
        return None


@contextlib.contextmanager
def _turn(folder: str) -> Iterator[None]:
    """The lock goes with its holder, however that ends."""
    import fcntl

    os.makedirs(_cache(), 0o700, exist_ok=True)
    os.makedirs(folder, exist_ok=True)
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    with open(os.path.join(folder, "lock"), "wb") as lock:
        while True:
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise BuildError(f"another process has held {lock.name} for an hour")
            time.sleep(0.02)
        try:
            yield
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)  # a forked child may have the file open too


def _load(folder: str) -> types.ModuleType:
    import importlib.machinery

    tools, _, texts = folder.split(os.sep)[-3:]
    name = f"{NAME}_{tools}_{texts}"
    if name not in sys.modules:
        library, source = (os.path.join(folder, file) for file in RESULTS)
        module = types.ModuleType(name)
        # The operators' names follow from the specs alone, so an exported program fits any build.
        handle = _native.open(os.fsencode(library))
        vars(module).update(__file__=source, _library=Library(f"opforge_{texts}", handle))
        importlib.machinery.SourceFileLoader(name, source).exec_module(module)
        sys.modules.setdefault(name, module)
    return sys.modules[name]


def build(specs: Path, *, sources: Sequence[Path] = ()) -> types.ModuleType:
    """Generates, compiles and loads a folder or a file of specs. Returns a module of their ops.

    sources are the .c, .cu and header files of native kernels. The result is kept in $OPF_CACHE, or
    else in ~/.cache/opforge, until one of those files changes. Any number of processes may call
    this at once, and one of them builds. A mistake in a spec raises SpecError.
    """
    if isinstance(sources, str | os.PathLike):
        raise TypeError(f"sources is {sources!r}, but must be a list of paths")
    paths = [os.fsdecode(path) for path in (specs, *sources)]
    for path in paths:
        if not os.path.exists(path):
            raise BuildError(f"there is no {path!r}")
    if not os.path.exists(GENERATOR):
        raise BuildError(
            "this opforge has no generator, since Lua 5.4's headers were missing where it was "
            "built; install them (liblua5.4-dev on Debian), and then opforge again"
        )
    try:
        for _ in range(_ATTEMPTS):
            job = Job(paths[0], paths[1:])
            if folder := job.find():
                return _load(folder)
            from opforge import _compile

            with _turn(job.home):
                folder = job.find() or _compile.make(job)
            if folder:
                return _load(folder)
    except OSError as error:
        raise BuildError(
            f"cannot build {paths[0]!r} in {_cache()} ($OPF_CACHE): {error}"
        ) from error
    raise BuildError(f"the files of {paths[0]!r} changed during each of {_ATTEMPTS} builds")
