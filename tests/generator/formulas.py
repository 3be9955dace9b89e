"""Random formulas with their own values in NumPy, and the values of a derived op's expressions."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Array = Any
SHAPE = (2, 3, 5)


def along_row(merge: Callable[..., Array], length: int = SHAPE[-1]) -> Callable[[Array], Array]:
    return lambda a: merge(a + np.zeros(length), axis=-1, keepdims=True)


WORDS: dict[str, Callable[..., Array]] = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "neg": np.negative,
    "min": np.minimum, "max": np.maximum, "abs": np.abs, "sqrt": np.sqrt, "exp": np.exp,
    "tanh": np.tanh, "log": np.log, "log1p": np.log1p, "expm1": np.expm1,
    "erf": np.vectorize(math.erf), "round": np.rint, "floor": np.floor, "ceil": np.ceil,
    "fma": lambda a, b, c: a * b + c, "where": np.where, "sigmoid": lambda a: 1 / (1 + np.exp(-a)),
    "lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal, "eq": np.equal,
    "cast": lambda a: np.float64(np.float32(a)), "stop_gradient": lambda a: a,
    "row_sum": along_row(np.sum), "row_mean": along_row(np.mean),
    "row_max": along_row(np.max), "row_min": along_row(np.min),
}  # fmt: skip
SPELLINGS = {
    "add": "{} + {}", "sub": "{} - {}", "mul": "{} * {}", "div": "{} / {}", "neg": "- {}",
    "cast": 'cast("f32", {})',
}  # fmt: skip


@dataclass
class Function:
    """Steps in order. Each is a word and its arguments: earlier steps' names, leaves or numbers."""

    steps: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)

    def add(self, word: str, *arguments: str) -> str:
        self.steps.append((word, arguments))
        return f"t[{len(self.steps)}]"

    def lua(self, parameters: str, result: str) -> str:
        lines = []
        for number, (word, arguments) in enumerate(self.steps, 1):
            text = SPELLINGS.get(word, f"{word}({', '.join('{}' for _ in arguments)})")
            lines.append(f"t[{number}] = {text.format(*arguments)}")
        return f"function({parameters}) local t = {{}} {' '.join(lines)} return {result} end"

    def values(
        self, leaves: dict[str, Array], at_rest: dict[str, Array] | None
    ) -> dict[str, Array]:
        """Away from rest, stop_gradient keeps its value and a cast its error."""
        known = dict(leaves)
        for number, (word, names) in enumerate(self.steps, 1):
            name = f"t[{number}]"
            arguments = [known[each] if each in known else float(each) for each in names]
            known[name] = WORDS[word](*arguments)
            if at_rest and word == "stop_gradient":
                known[name] = at_rest[name]
            elif at_rest and word == "cast":
                known[name] = at_rest[name] + (arguments[0] - at_rest[names[0]])
        return known


def random_step(f: Function, pool: list[str], rng: random.Random, on_rows: bool) -> str:
    """Uses the pool's last value. Some branches are NaN wherever they are not taken."""
    a, b, c = pool[-1], rng.choice(pool), rng.choice([*pool, "1", "0", "-1", "2", "0.3"])
    kinds = (
        ["plain"] * 4 + ["unary", "unary", "guarded", "where", "fma", "div"] + ["row"] * 3 * on_rows
    )
    kind = rng.choice(kinds)
    if kind == "plain":
        word = rng.choice(["add", "sub", "mul", "mul", "min", "max"])
        return f.add(word, *rng.sample([a, rng.choice([b, c])], 2))
    if kind == "unary":
        word = rng.choice("neg abs exp tanh expm1 erf sigmoid cast stop_gradient floor".split())
        value = f.add(word, f.add("tanh", a) if word in ("exp", "expm1", "floor") else a)
        return f.add("mul", value, b) if word in ("stop_gradient", "floor") else value
    if kind == "guarded":
        inside = f.add(rng.choice(["sqrt", "log", "log1p"]), a)
        first = f.add("where", f.add("gt", a, "0.1"), inside, c)
        if rng.random() < 0.5:
            return first
        return f.add(
            "add", first, f.add("where", f.add("le", a, "0.4"), "0", f.add("mul", inside, b))
        )
    if kind == "where":
        return f.add("where", f.add(rng.choice(["lt", "le", "gt", "ge"]), b, "0.2"), a, c)
    if kind == "fma":
        return f.add("fma", *rng.sample([a, b, c], 3))
    if kind == "div":
        return f.add("div", c, f.add("add", f.add("mul", a, a), "0.5"))
    merged = f.add(rng.choice(["row_sum", "row_mean", "row_mean", "row_max", "row_min"]), a)
    return f.add(rng.choice(["sub", "mul"]), rng.choice([a, b]), merged)


def random_function(leaves: list[str], rng: random.Random, on_rows: bool) -> tuple[Function, str]:
    """It reads every leaf."""
    f, pool = Function(), list(leaves)
    for leaf in [*leaves, *[None] * rng.randint(1, 5)]:
        if leaf:
            pool.append(f.add(rng.choice(["add", "mul"]), pool[-1], leaf))
        pool.append(random_step(f, pool, rng, on_rows))
    return f, pool[-1]


def results_of(expression: Any, inputs: list[Array], length: int) -> list[Array]:
    """Of an expression as test_gradients.py's template writes it."""
    values: list[Array] = []
    for word, detail, *arguments in expression["nodes"]:
        if word in ("input", "const"):
            values.append(inputs[detail] if word == "input" else float(detail))
        elif word in ("column", "column_count", "row_length"):
            values.append(np.arange(length) if word == "column" else length)
        elif word.startswith("row_"):
            merge = {"row_sum": np.sum, "row_max": np.max, "row_min": np.min}[word]
            values.append(along_row(merge, length)(values[arguments[0]]))
        else:
            values.append(WORDS[word](*(values[k] for k in arguments)))
    return [values[k] for k in expression["results"]]
