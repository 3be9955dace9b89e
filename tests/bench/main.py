"""`./dev bench`: kernels, collectives and a model beside their peers. See docs/performance.md."""

import argparse
import itertools
import math
import platform
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import back_end
import gradients
import report
import rows as row_ops
from collectives import Collectives, chosen_ops
from decoder import Decoder
from kernels import ROOT, BiasContest, Candidates, Case, Contest, measure

SHAPES = [
    *(("NHWC", shape) for shape in [(32, 56, 56, 64), (8, 224, 224, 3), (1, 7, 7, 512)]),
    *(("NHWC", shape) for shape in [(512, 768), (1, 4096), (65536, 10)]),
    *(("NCHW", shape) for shape in [(32, 64, 56, 56), (32, 512, 7, 7), (1, 256, 14, 14)]),
    ("NCHW", (8, 3, 224, 224)),
]


def standard_cases(quick: bool) -> Iterator[Case]:
    dtypes, threads = (["f32", "bf16"], [1]) if quick else (["f32", "bf16", "f16"], [1, 2])
    for op, dtype, count, (layout, shape) in itertools.product(
        ["BiasAdd", "BiasAddGrad"], dtypes, threads, SHAPES
    ):
        yield Case(op, dtype, layout, shape, count)
    for op, dtype, (layout, shape) in itertools.product(
        [] if quick else ["BiasAddRelu", "BiasAddGelu"], ["f32", "bf16"], SHAPES
    ):
        yield Case(op, dtype, layout, shape)
    yield from row_ops.cases(["f32", "bf16"], threads)
    yield from gradients.cases(["f32", "bf16"], threads)


def sweep_cases() -> Iterator[Case]:
    """Awkward shapes of about 64,000 elements, to find cliffs."""
    shapes: list[tuple[str, tuple[int, ...]]] = [("NHWC", (65536 // c, c)) for c in range(1, 131)]
    for side in (1, 2, 3, 4, 5, 6, 7, 9, 13, 23):
        for channels in (1, 3, 64, 65536 // side**2):
            shapes.append(("NCHW", (math.ceil(65536 / (channels * side**2)), channels, side, side)))
    shapes += [("NHWC", (1, 65536)), ("NHWC", (2, 32768)), ("NCHW", (1, 1, 256, 256))]
    for op, dtype in itertools.product(["BiasAdd", "BiasAddGrad"], ["f32", "bf16"]):
        yield from (Case(op, dtype, layout, shape) for layout, shape in shapes)
        yield from (Case(op, dtype, layout, shape, offset=1) for layout, shape in SHAPES)


def contest_of(candidates: Candidates, case: Case) -> Contest:
    if case.op in gradients.BACKWARD_OPS:
        return gradients.GradientContest(candidates, case)
    return (row_ops.RowContest if case.layout == "rows" else BiasContest)(candidates, case)


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.machine()


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("form", nargs="?", default="full", choices=["full", "quick", "sweep"])
    parser.add_argument(
        "--runs", type=int, help="medians of this many runs (default: 5 if full, else 1)"
    )
    parser.add_argument(
        "--only",
        default="",
        metavar="REGEX",
        help="only the cases that match, each written like 'BiasAdd f32 NHWC 1x4096 x1'"
        " or 'Llama x2'",
    )
    parser.add_argument(
        "--beside",
        action="append",
        default=[],
        metavar="OTHER",
        help="also time ours under that value of OPF_TUNING, or another build's bench-ours.so",
    )
    options = parser.parse_args()
    is_full = options.form == "full"

    candidates = Candidates(options.beside)
    collective_ops = chosen_ops(options.only) if options.form != "sweep" else []
    collectives = Collectives(sys.executable) if collective_ops else None
    model_threads = [n for n in (1, 2) if is_full and re.search(options.only, f"Llama x{n}")]
    decoder = Decoder(candidates) if model_threads else None
    torch_ops = [op for op in back_end.OPS[: 3 if is_full else 1] if re.search(options.only, op)]
    torch_ranks = back_end.BackEnd(torch_ops) if torch_ops and options.form != "sweep" else None
    versions, absent = candidates.versions(), dict(candidates.absent)
    for other in filter(None, [collectives, decoder, torch_ranks]):
        versions |= other.versions
        absent |= other.absent
    print(f"CPU: {cpu_name()}")
    for name, version in versions.items():
        print(f"{name}: {version}")
    for name, reason in absent.items():
        print(f"{name}: NOT MEASURED ({reason})")

    cases = sweep_cases() if options.form == "sweep" else standard_cases(not is_full)
    chosen = [case for case in cases if re.search(options.only, str(case))]
    rows: list[report.Row] = []
    runs = options.runs or (5 if is_full else 1)
    for run in range(runs):
        print(f"run {run + 1}: {len(chosen)} cases", flush=True)
        for case in chosen:
            contest = contest_of(candidates, case)
            rows += measure(contest, case, 5, 1e6 if options.form == "sweep" else 3e6)
        if collectives:
            rows += collectives.measure(collective_ops, quick=not is_full)
        if torch_ranks:
            rows += torch_ranks.measure()
    if decoder:
        rows += decoder.measure(model_threads, runs)

    times = report.medians(rows)
    stem = ROOT / "build" / ("sweep" if options.form == "sweep" else "bench")
    report.write_table(times, stem.with_suffix(".tsv"))
    isa = candidates.versions()["opforge"]
    caption = f"One thread, geometric mean over the shapes. {cpu_name()}, {isa}."
    report.write_chart(times, caption, stem.with_suffix(".svg"))
    if options.form != "sweep":
        print(*report.case_lines(rows), "", sep="\n")
    print(*report.summary_lines(times), "", sep="\n")
    print(
        "Cases in which a peer is more than 10% ahead:",
        *(list(report.losses(times)) or ["none"]),
        sep="\n  ",
    )
    print(f"Wrote {stem.relative_to(ROOT)}.tsv and .svg")


if __name__ == "__main__":
    main()
