"""Which kernels on rows are bound to the loop for products of matrices."""

import re

import pytest
from gen_project import ROOT, Project, attrs, spec

INPUTS = '{ { "x", "T" }, { "b", "T", shape = same_as "x", broadcast = true } }'


@pytest.mark.parametrize(
    ("result", "dtype", "is_product"),
    [
        ("row_sum(v.x * v.b)", "bf16", True),
        ("exp(row_mean(abs(v.x - v.b))) / row_sum(v.x)", "f32", True),
        ("row_sum(v.x * v.b)", "f64", False),
        ("row_max(v.x * v.b)", "f32", False),
        ("row_sum(v.x / v.b)", "f32", False),
        ("row_sum(v.x * v.b * column())", "f32", False),
        ("row_sum(v.b * (v.x - row_sum(v.x)))", "f32", False),
        ("row_sum(v.b)", "f32", False),
        (" + ".join(f"row_sum(v.x * v.b + {i})" for i in range(1, 5)), "f32", True),
        (" + ".join(f"row_sum(v.x * v.b + {i})" for i in range(1, 6)), "f32", False),
    ],
)
def test_the_manuals_rule(project: Project, result: str, dtype: str, is_product: bool) -> None:
    keys = {"attrs": attrs(types=f'{{ "{dtype}" }}'), "inputs": INPUTS}
    keys["outputs"] = '{ { "y", "T", shape = rows_of "x" } }'
    project.write("specs/demo.lua", spec(kernel=f"rows(function(v) return {result} end)", **keys))
    project.generate(f"--templates={ROOT / 'templates'}")
    code = (project.out / "cpu/demo.c").read_text()
    assert re.findall(r'(\w+)\n#include "cpu/loops/row_groups.h"', code) == ["0x2"] * is_product
