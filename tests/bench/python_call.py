"""The cost of one call from Python, beside torch.add's. Run it where opforge is installed."""

import timeit

import numpy as np
import opforge
import torch

NAMES = {"opforge": opforge, "torch": torch}
NAMES |= {name: torch.ones(1, 1) for name in "xyz"} | {"bias": torch.ones(1)}
NAMES |= {name: np.ones((1, 1), np.float32) for name in "abc"}
CALLS = [
    "torch.add(x, y)",
    "opforge.add_v2(x, y)",
    "opforge.bias_add(x, bias)",
    "torch.add(x, y, out=z)",
    "opforge.add_v2(x, y, out=z)",
    "opforge.add_v2(a, b)",
    "opforge.add_v2(a, b, out=c)",
]

if __name__ == "__main__":
    rounds = [[timeit.timeit(c, number=1000, globals=NAMES) for c in CALLS] for _ in range(200)]
    print("x, y, z and bias are PyTorch's; a, b and c are NumPy's. One element each.")
    for call, times in zip(CALLS, zip(*rounds, strict=True), strict=True):
        print(f"{min(times) * 1e6:7.0f} ns  {call}")
