"""Groups, threads and users' op libraries."""

import itertools
import os
import weakref

from opforge import _native
from opforge._support import Error


def set_threads(threads: int) -> None:
    """Sets the most threads that one call may use; 0 is the C library's default."""
    _native.set_threads(threads)


def load(path: str | os.PathLike[str]) -> None:
    """Loads an op library. Its generated module does so itself if the two are in one folder."""
    _native.load(os.fsencode(path))


def load_beside(module_file: str, library: str, an_op: str | None = None) -> None:
    path = os.path.join(os.path.dirname(os.path.abspath(module_file)), f"lib{library}.so")
    if os.path.exists(path):
        load(path)
    elif an_op:
        try:
            _native.bind(an_op)
        except Error:
            raise ImportError(
                f"there is no {path}: put the library there, or call opforge.load on it first"
            ) from None


# A compiled graph cannot hold a group, and so names it by the key in its handle.
groups: "weakref.WeakValueDictionary[str, Group]" = weakref.WeakValueDictionary()
_serials = itertools.count()


class Group:
    """This process's membership of a group on one machine. Making it waits for the other ranks.

    Without rank and size, they are the launcher's: torchrun, mpirun or Slurm. A timeout is in
    seconds, and 0 stands for 300.
    """

    def __init__(
        self,
        name: str = "world",
        rank: int | None = None,
        size: int | None = None,
        timeout: float = 0,
    ) -> None:
        capsule, self.rank, self.size = _native.group_new(
            name, -1 if rank is None else rank, -1 if size is None else size
        )
        key = f"group {next(_serials)} of size {self.size}"
        self._handle: tuple[object, str] | None = capsule, key
        del capsule  # a traceback would keep it, and so this rank's place
        groups[key] = self
        try:
            _native.group_join(self._handle, timeout)
        except BaseException:
            self._handle = None
            raise

    def barrier(self, timeout: float = 0) -> None:
        """Waits until every rank has called it."""
        _native.group_barrier(self._handle, timeout)

    def abort(self, reason: str = "no reason given") -> None:
        """Fails the group, from any thread: waiting ranks get a GroupError with the reason."""
        _native.group_abort(self._handle, reason)

    def reset(self, timeout: float = 0) -> None:
        """Makes a failed group usable again. Every rank must call it."""
        _native.group_reset(self._handle, timeout)

    def close(self) -> None:
        """Leaves the group, as soon as no other thread is in a call with it."""
        self._handle = None

    def __enter__(self) -> "Group":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
