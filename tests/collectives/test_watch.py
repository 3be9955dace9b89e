"""The watch of NCCL groups, which needs no GPU."""

import re

import pytest
from launching import program, run


@pytest.mark.xdist_group("asan")
def test_among_processes_that_are_killed_and_stopped():
    output = run(*program("watching", "asan"))
    assert "PASSED" in output, output[-8000:]
    if skipped := re.findall(r"SKIPPED \] (.*)", output):
        pytest.skip(f"the rest passed, but not all could run: {skipped}")
