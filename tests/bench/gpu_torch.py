"""Usage: gpu_torch.py FILE.tsv   Times PyTorch on the rows that gpu-bench wrote, as it does."""

import csv
import sys

import torch

BATCHES, CALLS = 7, 20


def microseconds(row):
    n, c, h, w = map(int, row["nchw"].split(","))
    first = row["layout"] == "NCHW"
    like = {"dtype": {"f32": torch.float32, "bf16": torch.bfloat16}[row["type"]], "device": "cuda"}
    value = torch.ones((n, c, h, w) if first else (n, h, w, c), **like)
    bias, output = torch.ones(c, **like), torch.empty_like(value)
    spread = bias.view(c, 1, 1) if first else bias
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    times = []
    for _ in range(BATCHES):
        start.record()
        for _ in range(CALLS):
            if row["op"] == "BiasAdd":
                torch.add(value, spread, out=output)
            else:
                torch.sum(value, (0, 2, 3) if first else (0, 1, 2), out=bias)
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop) * 1e3 / CALLS)
    return min(times)


if not torch.cuda.is_available():
    print("This PyTorch cannot use the GPU.")
    sys.exit(77)
with open(sys.argv[1]) as table:
    for row in csv.DictReader(table, delimiter="\t"):
        ours, theirs = float(row["us"]), microseconds(row)
        print(
            f"{row['op']:12}{row['type']:5}{row['layout']:5}{row['nchw']:18}{ours:8.1f} us, "
            f"PyTorch {theirs:8.1f} us{'  below target' if theirs < ours else ''}"
        )
