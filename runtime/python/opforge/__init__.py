"""Tensor kernels and collectives: one function per op, on NumPy's and PyTorch's own memory."""

from opforge import _native
from opforge._core import Group as Group
from opforge._core import load as load
from opforge._core import set_threads as set_threads
from opforge._ops import *  # noqa: F403
from opforge._support import Error as Error
from opforge._support import GroupError as GroupError
from opforge._support import GroupTimeoutError as GroupTimeoutError
from opforge._support import InvalidArgumentError as InvalidArgumentError
from opforge._support import Tensor as Tensor

__version__ = _native.version
