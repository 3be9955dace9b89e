"""The code in the README and docs/.

A test takes a block from `sample`, or a command in running text from `quoted`, and runs it.
tests/checkout/test_manual.py looks for those calls, so their arguments must be plain strings, and
fails on whatever no test takes.
"""

import re
from typing import NamedTuple

from flavours import ROOT

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}

_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(
    r"(\w+=\S+ )*(\.ci/run$|ninja\b|(\./\S+|\S+\.py|opforge|opforge-gen|build/bin/\S+|cc|cmake|git"
    r"|pip|python3?|mpirun|torchrun) )"
)


class Block(NamedTuple):
    page: str
    language: str
    text: str


def blocks(page: str) -> list[Block]:
    return [Block(page, *found) for found in _BLOCK.findall(PAGES[page].read_text())]


def prose(page: str) -> str:
    return _BLOCK.sub("", PAGES[page].read_text())


def commands_in_prose() -> set[str]:
    spans = [span for page in PAGES for span in re.findall("`([^`]+)`", prose(page))]
    return set(filter(_COMMAND.match, (" ".join(span.split()) for span in spans)))


def sample(page: str, words: str, language: str = "sh") -> str:
    """The page's one block of that language that has the words."""
    found = [b.text for b in blocks(page) if b.language == language and words in b.text]
    assert len(found) == 1, f"{page} has {len(found)} blocks of '{language}' with '{words}'"
    return found[0]


def quoted(command: str) -> str:
    assert command in commands_in_prose(), f"the manual does not have `{command}`"
    return command
