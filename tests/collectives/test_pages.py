"""What the generated texts say of a user's all_reduce."""

import re
import subprocess

import pytest
from flavours import GENERATOR, ROOT

SPEC = """op "Sum" {
  summary = "Sums.",
  attrs = { { "group_size", scalar = "int" }, { "group_key", scalar = "int", default = 0 } },
  inputs = { { "x", "i32" }%s },
  outputs = { { "y", "i32", shape = same_as "x" } },
  effects = { writes "CollectiveReduceOrdering" },
  kernel = all_reduce {
    merge = function(a, b) return a + b end,
    finish = function(sum, v) return %s end,
  },
}"""


@pytest.mark.parametrize(
    ("inputs", "finish", "named"),
    [
        (', { "own", "i32", shape = same_as "x" }', "sum + v.own", ["own"]),
        ("", "sum + v.group_key", ["group_key"]),  # which the ranks do not compare
        ("", "sum + v.group_size", []),
    ],
)
def test_they_name_what_must_be_the_same_on_every_rank(tmp_path, inputs, finish, named):
    (tmp_path / "sum.lua").write_text(SPEC % (inputs, finish))
    command = [GENERATOR, "--specs", "sum.lua", "--library", "mine", "--out", "out"]
    subprocess.run([*command, "--templates", ROOT / "templates"], cwd=tmp_path, check=True)
    for pattern in "docs/sum.md", "include/**/*.h", "python/*.py":
        text = " ".join(file.read_text() for file in (tmp_path / "out").glob(pattern))
        words = " ".join(text.replace("*", " ").split())
        assert words and re.findall(r"so (\w+) must be the same on every rank", words) == named
