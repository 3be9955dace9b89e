"""Running the real compiler as the build does, and reading the code that it makes."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import emulation
from flavours import ROOT

DISASSEMBLER = shutil.which("cuobjdump")


def run(*command, **variables):
    return subprocess.run(
        command, cwd=ROOT, env=os.environ | variables, text=True, capture_output=True, check=False
    )


def compile_as_the_build_does(source, output, *flags, config=None):
    emulation.nvcc()
    command = run("ninja", "-t", "commands", "-s", "build/obj/out/cuda/relu.o").stdout.strip()
    command = command.replace("out/cuda/relu.cu", str(source))
    command = command.replace("build/obj/out/cuda/relu.o", str(output))
    command = command.replace("build/config", str(config or "build/config"))
    return run("sh", "-c", " ".join([command, *flags]))


class Kernel(NamedTuple):
    file: Path
    symbol: str
    name: str  # demangled
    registers: int
    lines: list[str]  # instructions and labels

    def loads_in_ptx(self):
        """The widths of each run of loads that nothing forces apart. ptxas orders a block itself,
        so a use ends a run only with the block, or with a store."""
        widths, loaded, is_used = [], set(), False
        for line in self.lines:
            targets, sources = re.match(r"(?:@\S+ )?\S+ ?(\{.*?\}|[^,]*)(.*)", line).groups()
            is_used |= bool(loaded & set(re.findall(r"%\w+", sources)))
            if load := re.search(r"ld\.global(?:\.nc)?(?:\.v(\d))?\.[a-z](\d+)", line):
                widths.append(int(load[1] or 1) * int(load[2]) // 8)
                loaded |= set(re.findall(r"%\w+", targets))
            elif is_used and re.search(r"\bbra\b|:$|^st\.", line):
                yield widths
                widths, loaded, is_used = [], set(), False

    def loads_in_sass(self):
        """The widths of each run of loads that are issued before any of them is used."""
        listing = run(DISASSEMBLER, "-sass", "-fun", self.symbol, self.file).stdout
        widths, loaded = [], set()
        for name, operands in re.findall(r"/\*\w{4}\*/\s+(?:@\S+\s+)?(\S+)(.*);", listing):
            target, _, sources = operands.partition(",")
            used = re.findall(r"\bR(\d+)", operands if name.startswith("ST") else sources)
            if loaded & set(map(int, used)):
                yield widths
                widths, loaded = [], set()
            if name.startswith("LDG"):
                bits = re.search(r"\.[US]?(\d+)(\.|$)", name)
                widths.append(int(bits[1]) // 8 if bits else 4)
                first = int(target.strip()[1:])
                loaded |= set(range(first, first + (widths[-1] + 3) // 4))

    def paths(self, between, avoiding):
        """Each way from an instruction that has the text `between` to the next that has it."""
        labels = {line[:-1]: at for at, line in enumerate(self.lines) if line.endswith(":")}
        open_paths = [[at + 1] for at, line in enumerate(self.lines) if between in line]
        while open_paths:
            *before, at = path = open_paths.pop()
            line = self.lines[at]
            if between in line:
                yield [self.lines[at] for at in path if not self.lines[at].endswith(":")]
            elif at not in before and avoiding not in line and line != "ret":
                branch = re.search(r"\bbra(?:\.uni)? (\S+)", line)
                if branch:
                    open_paths.append([*path, labels[branch[1]]])
                if not branch or line.startswith("@"):
                    open_paths.append([*path, at + 1])


def kernels_of(source, folder, config):
    """folder must be empty."""
    flags = ["--keep", f"--keep-dir={folder}", "-Xptxas", "-v"]
    done = compile_as_the_build_does(source, folder / "kernels.o", *flags, config=config)
    assert done.returncode == 0, done.stderr
    registers = dict(re.findall(r"entry function '(\w+)'.*?Used (\d+) reg", done.stderr, re.S))
    for entry in next(folder.glob("*.ptx")).read_text().split(".entry ")[1:]:
        symbol = entry.partition("(")[0]
        body = re.sub(r"//.*", "", entry.partition("{")[2])
        lines = [" ".join(line.split()) for line in re.findall(r"\$\w+:|[@a-z][^;]*(?=;)", body)]
        name = re.sub(r"\w+::|\(anonymous namespace\)::", "", run("c++filt", symbol).stdout)
        yield Kernel(folder / "kernels.o", symbol, name, int(registers[symbol]), lines)
