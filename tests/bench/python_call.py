"""The cost of one call from Python, beside torch.add's. Run it where opforge is installed."""

import timeit

import numpy as np
import opforge
import torch

# Our call, and the same in PyTorch or NumPy.
CALLS = [
    ("add_v2(x, y)", "add(x, y)"),
    ("add_v2(x, y, out=z)", "add(x, y, out=z)"),
    ("bias_add(x, bias)", "add(x, bias)"),
    ("bias_add(x, bias, out=z)", "add(x, bias, out=z)"),
]
COLUMNS = ["opforge, torch", "torch.add", "opforge, numpy", "numpy.add"]


def timers(ours, theirs):
    for library in (torch, np):
        names = {name: library.ones((1, 1), dtype=library.float32) for name in "xyz"}
        names |= {"bias": names["y"][0] + 1, "opforge": opforge, "library": library}
        yield timeit.Timer(f"opforge.{ours}", globals=names)
        yield timeit.Timer(f"library.{theirs}", globals=names)


if __name__ == "__main__":
    rows = [list(timers(*pair)) for pair in CALLS]
    rounds = [[[timer.timeit(1000) for timer in row] for row in rows] for _ in range(200)]
    print("Nanoseconds for tensors of one element: the best of 200 interleaved rounds.")
    print(f"{'':<26}", *(f"{column:>15}" for column in COLUMNS))
    for (ours, _), times in zip(CALLS, np.min(rounds, axis=0), strict=True):
        print(f"{ours:<26}", *(f"{seconds * 1e6:15.0f}" for seconds in times))
