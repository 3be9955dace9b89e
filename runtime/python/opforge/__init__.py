"""Tensor kernels and collectives: one function per op, on NumPy's and PyTorch's own memory."""

import typing as _typing

from opforge import _native, _nn, _ops
from opforge._build import build as build
from opforge._core import Group as Group
from opforge._core import load as load
from opforge._core import set_threads as set_threads
from opforge._nn import *  # noqa: F403
from opforge._ops import *  # noqa: F403 (last, so that a spec added to specs/ keeps its name)
from opforge._support import BuildError as BuildError
from opforge._support import Error as Error
from opforge._support import GroupError as GroupError
from opforge._support import GroupTimeoutError as GroupTimeoutError
from opforge._support import InvalidArgumentError as InvalidArgumentError
from opforge._support import SpecError as SpecError
from opforge._support import Tensor as Tensor

__version__ = _native.version

# `from opforge import *` must not replace a user's own softmax or build. Type checkers would take
# what is left out here for private.
if not _typing.TYPE_CHECKING:
    _left_out = {*_nn.__all__, "build"}
    __all__ = sorted({name for name in dir() if name[0] != "_"} - _left_out | {*_ops.__all__})
