"""Benchmark rows, and the tables and the chart made from them."""

import statistics
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

COLUMNS = ("op", "dtype", "layout", "shape", "threads", "impl", "ns")
# Further yardsticks, which are printed beside a case but are no implementations of it.
YARDSTICKS = {"handover": "a hand-over", "biasadd": "BiasAdd alone", "ranks": "as many ranks"}


class Row(NamedTuple):
    op: str
    dtype: str
    layout: str
    shape: str
    threads: int
    impl: str
    ns: float


class Key(NamedTuple):
    op: str
    dtype: str
    layout: str
    shape: str
    threads: int


Times = dict[Key, dict[str, float]]


def samples_of(rows: Iterable[Row]) -> dict[Key, dict[str, list[float]]]:
    samples: dict[Key, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        samples[Key(*row[:5])][row.impl].append(row.ns)
    return samples


def medians(rows: Iterable[Row]) -> Times:
    return {
        key: {impl: statistics.median(ns) for impl, ns in impls.items()}
        for key, impls in samples_of(rows).items()
    }


def write_table(times: Times, path: Path) -> None:
    lines = [COLUMNS] + [
        (*key, impl, f"{ns:.0f}")
        for key in times
        for impl, ns in times[key].items()
        if impl not in YARDSTICKS
    ]
    path.write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))


def best_peer(impls: dict[str, float], among: tuple[str, ...] = ("",)) -> str | None:
    own = ("opforge", "limit", *YARDSTICKS)
    peers = [name for name in impls if name not in own and name.startswith(among)]
    return min(peers, key=impls.__getitem__, default=None)


def case_lines(rows: list[Row]) -> Iterable[str]:
    yield f"{'':<63}{'ours, us':>10}{'spread':>8}{'/ limit':>9}  best peer / ours"
    samples = samples_of(rows)
    for key, impls in medians(rows).items():
        ours, runs, peer = impls.get("opforge"), samples[key]["opforge"], best_peer(impls)
        if ours is None:
            continue
        spread = f"{(max(runs) - min(runs)) / ours:.0%}" if len(runs) > 1 else "-"
        limit = f"{ours / impls['limit']:.2f}" if "limit" in impls else "-"
        yield (
            f"{key.op:<31}{key.dtype:<5}{key.layout:<8}{key.shape:<14}x{key.threads:<4}"
            f"{ours / 1e3:>10.2f}{spread:>8}{limit:>9}"
            + (f"{impls[peer] / ours:>8.2f} {peer}" if peer else "")
            + "".join(
                f"; {ours / impls[n]:.2f} of {YARDSTICKS[n]}" for n in YARDSTICKS if n in impls
            )
        )


def mean_ratios(times: Times) -> dict[tuple[str, str, int], dict[str, float]]:
    """For each kernel, type and thread count, geometric means of others' times over ours."""
    ratios: dict[tuple[str, str, int], dict[str, list[float]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for key, impls in times.items():
        if key.layout not in ("NHWC", "NCHW", "rows"):
            continue
        others = {name: impls.get(name) for name in ("limit", "xnnpack", "loop")}
        others["library"] = impls.get(best_peer(impls, ("onednn", "pytorch", "inductor")) or "")
        for name, ns in others.items():
            if ns:
                ratios[key.op, key.dtype, key.threads][name].append(ns / impls["opforge"])
    return {
        group: {name: statistics.geometric_mean(values) for name, values in by_name.items()}
        for group, by_name in ratios.items()
    }


def summary_lines(times: Times) -> Iterable[str]:
    yield (
        "| Op | Type | Threads | Best of oneDNN and PyTorch ÷ ours | XNNPACK ÷ ours"
        " | Loop ÷ ours | Ours ÷ limit |"
    )
    yield "|---" * 7 + "|"
    for (op, dtype, threads), means in mean_ratios(times).items():
        peers = [f"{means[n]:.2f}" if n in means else "" for n in ("library", "xnnpack", "loop")]
        limit = f"{1 / means['limit']:.2f}" if "limit" in means else ""
        yield f"| {op} | {dtype} | {threads} | {' | '.join(peers)} | {limit} |"


def losses(times: Times) -> Iterable[str]:
    """The cases in which a peer is more than 10% ahead."""
    for key, impls in times.items():
        peer = best_peer(impls)
        if peer and "opforge" in impls and impls["opforge"] > 1.1 * impls[peer]:
            yield (
                f"{' '.join(map(str, key))}: {impls['opforge'] / impls[peer]:.2f} times"
                f" {peer}'s {impls[peer] / 1e3:.2f} us"
            )


def write_chart(times: Times, caption: str, path: Path) -> None:
    """A bar for each kernel and type on one thread."""
    bars = [
        (f"{op} {dtype}", means["library"])
        for (op, dtype, threads), means in mean_ratios(times).items()
        if threads == 1 and "library" in means
    ]
    left, top, pitch = 200, 52, 24
    scale = 450 / max([1.0] + [ratio for _, ratio in bars])
    bottom = top + pitch * len(bars)
    caption = caption.replace("&", "&amp;").replace("<", "&lt;")
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{bottom + 26}"'
        ' font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="10" y="20" font-weight="bold">'
        "Times faster than the best of oneDNN and PyTorch</text>",
        f'<text x="10" y="38" fill="#555">{caption}</text>',
    ]
    for index, (label, ratio) in enumerate(bars):
        y = top + pitch * index
        parts += [
            f'<text x="{left - 8}" y="{y + 14}" text-anchor="end">{label}</text>',
            f'<rect x="{left}" y="{y}" width="{ratio * scale:.0f}" height="18" fill="#3b7dd8"/>',
            f'<text x="{left + max(ratio, 1) * scale + 6:.0f}" y="{y + 14}">{ratio:.1f}</text>',
        ]
    parts += [
        f'<path d="M{left + scale:.0f} {top - 4}V{bottom}" stroke="#222" stroke-dasharray="3"/>',
        f'<text x="{left + scale:.0f}" y="{bottom + 16}" text-anchor="middle">equal</text>',
        "</svg>",
    ]
    path.write_text("\n".join(parts) + "\n")
