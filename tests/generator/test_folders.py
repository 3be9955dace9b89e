"""Each folder of gen/ uses only those before it, and the build lists each source once."""

import re

import pytest
from gen_project import ROOT

FOLDERS = ["support", "lua", "spec", "ir", "gradient", "emit"]
GEN = ROOT / "gen"


def test_there_is_no_other_folder() -> None:
    assert {path.name for path in GEN.iterdir() if path.is_dir()} == set(FOLDERS)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_includes_no_later_one(folder: str) -> None:
    allowed = FOLDERS[: FOLDERS.index(folder) + 1]
    included = [
        (source.name, header)
        for source in (GEN / folder).iterdir()
        for header in re.findall(r'^#include "(.+\.h)"', source.read_text(), re.M)
    ]
    assert included
    assert not [pair for pair in included if pair[1].rpartition("/")[0] not in allowed]


def test_the_build_lists_each_source_once() -> None:
    listed = re.findall(r"\bgen/(\S+\.c)\b", (GEN / "gen.ninja").read_text())
    assert sorted(listed) == sorted(str(path.relative_to(GEN)) for path in GEN.rglob("*.c"))
