"""Usage: python tests/installed/release.py CHECKOUT

Prints the record of a release that is built there. A record has a hash of the results for each op
and type, and of what is read from each .opg file.
"""

import hashlib
import itertools
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

FLOATS = ["f16", "bf16", "f32", "f64"]
REALS = [*FLOATS, "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"]
NUMBERS = [*REALS, "c64", "c128"]
# Short and long rows and planes. The last two take several passes, and threads.
SHAPES = [(3, 5), (2, 67, 7), (5, 3, 1031), (1300, 3, 35), (40, 130, 17)]
LAYOUTS = [["data_format=NHWC"], ["data_format=NCHW"]]
MERGES = [
    [f"merge_op={merge}", f"final_op={final}", "group_size=3"]
    for merge, final in itertools.product(["Min", "Max", "Mul", "Add"], ["Id", "Div"])
]
NCCL_MERGES = [
    [f"reduction={name}", "num_devices=3", "shared_name=a"]
    for name in ["min", "max", "prod", "sum"]
]

# An op's types, inputs and settings. x is a whole tensor, s one that all ranks share, c has a value
# for each channel, and lists are i32 inputs.
# An edit to a case changes its hash, so add cases under new names.
CASES = {
    "AddV2": (NUMBERS, "xx", [[]]),
    "Mul": (NUMBERS, "xx", [[]]),
    "Relu": (REALS, "x", [[]]),
    "Gelu": (FLOATS, "x", [[]]),
    "BiasAdd": (NUMBERS, "xc", LAYOUTS),
    "BiasAddRelu": (REALS, "xc", LAYOUTS),
    "BiasAddGelu": (FLOATS, "xc", LAYOUTS),
    "BiasAddGrad": (NUMBERS, "x", LAYOUTS),
    "CollectiveReduce": ([*FLOATS, "i32", "i64"], "xxx", MERGES),
    "CollectiveReduceBiasAdd": (FLOATS, "xcs" * 3, [["group_size=3"]]),
    "CollectivePermute": (["f32"], ["x", [[0, 1], [1, 0]]] * 2, [["group_size=2"]]),
    "NcclAllReduce": (["f16", "f32", "f64", "i32", "i64"], "xxx", NCCL_MERGES),
    "Transpose": (["u8", "f16", "f32", "f64", "c128"], ["x", [2, 0, 1]], [[]]),
    "RandomUniform": (FLOATS, [[37, 5]], [["dtype={T}", "seed=7", "seed2=11"]]),
    "Const": (FLOATS, "", [["dtype={T}", "shape=[3]", "value=[0.1,-2.5,1e-5]"]]),
}


def made_up(dtype, shape, seed):
    """From a hash, which no version of NumPy changes. Floats are finite, or else NaN."""
    bits = 16 if dtype == "bf16" else int(dtype[1:])
    count = math.prod(shape) * (2 if dtype[0] == "c" else 1)
    raw = hashlib.shake_128(seed.encode()).digest(8 * count)
    if dtype[0] in "iu":
        return np.frombuffer(raw, f"<{dtype[0]}{bits // 8}", count).reshape(shape)
    words = np.frombuffer(raw, "<i8")
    values = np.ldexp((words >> 11).astype(np.float64), (words & 7).astype(np.int32) - 55)
    if count > 1000:
        values[:6] = [0.0, -0.0, np.nan, 1e-7, 1e-40, 1e-310]
    if dtype == "bf16":
        return (values.astype("<f4").view("<u4") >> 16).astype("<u2").reshape(shape)
    if dtype[0] == "c":
        return values.astype(f"<f{bits // 16}").view(f"<c{bits // 8}").reshape(shape)
    return values.astype(f"<f{bits // 8}").reshape(shape)


def promised_bytes(result, dtype):
    """A NaN's sign and payload are not promised."""
    parts = result.ravel().view(result.real.dtype).copy()
    if dtype == "bf16":
        parts[parts & 0x7FFF > 0x7F80] = 0x7FC0
    elif parts.dtype.kind == "f":
        parts[np.isnan(parts)] = np.nan
    return f"{result.dtype} {result.shape}".encode() + parts.tobytes()


def results_of(command, op, dtype, case, folder):
    _, inputs, settings = case
    has_channels = "c" in inputs or settings is LAYOUTS
    for shape, attrs in itertools.product(SHAPES if has_channels else SHAPES[2:3], settings):
        channels = shape[1 if "data_format=NCHW" in attrs else -1]
        arguments = ["--dtype", "bf16"] if dtype == "bf16" else []
        arguments += [word for attr in attrs for word in ("--attr", attr.format(T=dtype))]
        for index, kind in enumerate(inputs):
            arguments.append(folder / f"{index}.npy")
            if isinstance(kind, list):
                np.save(arguments[-1], np.array(kind, "<i4"))
            else:
                sizes = (channels,) if kind == "c" else shape
                np.save(arguments[-1], made_up(dtype, sizes, str(index) if kind == "x" else kind))
        subprocess.run([*command, op, *arguments, "-o", folder / "y{rank}.npy"], check=True)
        for result in sorted(folder.glob("y*.npy")):
            yield promised_bytes(np.load(result), dtype)
            result.unlink()


def digest(pieces):
    return hashlib.sha256(b"".join(pieces)).hexdigest()[:16]


def op_hashes(command, ops=CASES, prefix=""):
    """command is `opforge run` with any options. The ops are called with the prefix in front."""
    with tempfile.TemporaryDirectory() as folder:
        return {
            f"{op} {dtype}": digest(
                results_of(command, prefix + op, dtype, CASES[op], Path(folder))
            )
            for op in ops
            for dtype in CASES[op][0]
        }


def graph_hashes(opforge, tree):
    """Of the files that it reads. Some of the tests' files need the tests' own ops."""
    paths = [
        path for folder in ("docs", "tests") for path in sorted((tree / folder).rglob("*.opg"))
    ]
    read = {p: subprocess.run([opforge, "opt", p], capture_output=True, check=False) for p in paths}
    return {
        str(p.relative_to(tree)): digest([r.stdout]) for p, r in read.items() if not r.returncode
    }


def read_record(path):
    return dict(line.rsplit(" ", 1) for line in path.read_text().splitlines())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    checkout = Path(sys.argv[1])
    built = checkout / "build/bin/opforge"
    for name, value in (op_hashes([built, "run"]) | graph_hashes(built, checkout)).items():
        print(name, value)
