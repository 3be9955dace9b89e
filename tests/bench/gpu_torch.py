"""Usage: gpu_torch.py BENCH.tsv CASES.tsv [DEVICE]

Times PyTorch on the cases that gpu-bench wrote, as it does, and adds the rows to BENCH.tsv.
With the device cpu, this only shows that the calls work.
"""

import csv
import functools
import re
import sys
import time

try:
    import torch
    from torch.nn import functional
except ImportError:
    print("PyTorch is not installed.")
    sys.exit(77)

DEVICE = sys.argv[3] if len(sys.argv) > 3 else "cuda"
BATCHES, CALLS = 7, 20
DTYPES = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32, "f64": torch.float64}


def sizes(text):
    return [int(size) for size in text.split("x")]


def biased(case, value, bias):
    return value + (bias.view(-1, 1, 1) if case["layout"] == "NCHW" else bias)


def like(case):
    return {"dtype": DTYPES[case["dtype"]], "device": DEVICE}


def gelu(value):
    return functional.gelu(value, approximate="tanh")


def rms_norm(x, weight):
    return functional.rms_norm(x, weight.shape, weight, 1e-6)


def cross_entropy(case, logits, labels):
    """The labels are made once: those that are given have the type of the logits."""
    if "labels" not in case:
        case["labels"] = torch.zeros_like(labels.flatten(), dtype=torch.long)
    return functional.cross_entropy(logits.flatten(0, -2), case["labels"], reduction="none")


# Each takes the case and the inputs. An op that is not here is looked for under its own name.
LISTED = {
    "AddRMSNorm": lambda case, x, residual, weight: rms_norm(x + residual, weight),
    "AddV2": lambda case, x, y: x + y,
    "ArgMax": lambda case, x: x.argmax(-1),
    "BiasAdd": biased,
    "BiasAddGelu": lambda *given: gelu(biased(*given)),
    "BiasAddGrad": lambda case, x: x.sum((0, 2, 3) if case["layout"] == "NCHW" else (0, 1, 2)),
    "BiasAddRelu": lambda *given: biased(*given).relu_(),
    "CrossEntropy": cross_entropy,
    "Dot": lambda case, a, b: a @ b[0, 0],
    "Gelu": lambda case, x: gelu(x),
    "LayerNorm": lambda case, x, w, b: functional.layer_norm(x, w.shape, w, b),
    "LogSoftmax": lambda case, x: x.log_softmax(-1),
    "RMSNorm": lambda case, x, weight: rms_norm(x, weight),
    "RandomUniform": lambda case: torch.rand(sizes(case["shape"]), **like(case)),
    "Softmax": lambda case, x: x.softmax(-1),
    "SumSquares": lambda case, x: torch.linalg.vector_norm(x),
    "SwiGLU": lambda case, gate, up: functional.silu(gate) * up,
    "Transpose": lambda case, x: x.permute(0, 3, 1, 2).clone(memory_format=torch.contiguous_format),
}


def counterpart(case):
    """None if PyTorch has no such function, or it takes other arguments."""
    if case["dtype"] not in DTYPES:
        return None
    inputs = [torch.randn(sizes(shape), **like(case)) for shape in case["inputs"].split()]
    if case["op"] in LISTED:
        return functools.partial(LISTED[case["op"]], case, *inputs)
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", case["op"]).lower()
    try:
        call = functools.partial(getattr(functional, name, None) or getattr(torch, name), *inputs)
        call()
    except (AttributeError, TypeError, RuntimeError):
        return None
    return call


def seconds(call):
    """Of one batch. A call comes first, so that the GPU is busy while the next is queued."""
    call()
    if DEVICE == "cpu":
        start = time.perf_counter()
        call()
        return (time.perf_counter() - start) * CALLS
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(CALLS):
        call()
    stop.record()
    stop.synchronize()
    return start.elapsed_time(stop) / 1e3


def nanoseconds(case):
    call = counterpart(case)
    return call and min(seconds(call) for _ in range(BATCHES)) * 1e9 / CALLS


def main():
    if DEVICE != "cpu" and not torch.cuda.is_available():
        print("This PyTorch cannot use the GPU.")
        sys.exit(77)
    print(f"PyTorch {torch.__version__} on {DEVICE}")
    with open(sys.argv[1], "a", buffering=1) as table, open(sys.argv[2]) as cases:
        for case in csv.DictReader(cases, delimiter="\t"):
            key = [case[column] for column in ("op", "dtype", "layout", "shape", "threads")]
            label = "{:24}{:5}{:5}{:18}".format(*key)
            ours, theirs = float(case["ns"]), nanoseconds(case)
            if theirs is None:
                print(f"{label} has no counterpart")
                continue
            print(*key, "pytorch", round(theirs), sep="\t", file=table)
            verdict = "  slower than PyTorch" if theirs < ours else ""
            print(f"{label}{ours / 1e3:9.1f} us, PyTorch {theirs / 1e3:9.1f} us{verdict}")


main()
