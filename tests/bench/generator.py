"""The generator's CPU time: beside compiling one kernel file, and as the specs multiply.

    python3 tests/bench/generator.py        after `ninja`

Each run writes every file into an empty folder. A figure is the least of a few runs.
"""

import platform
import re
import resource
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SPECS = sorted((ROOT / "specs").glob("*.lua"))
COUNTS = [50, 125, 250, 500]
RUNS = 3


def cpu_seconds(*command):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run(command, cwd=ROOT, check=True)
    return spent() - before


def generating(specs):
    def once():
        with tempfile.TemporaryDirectory() as out:
            return cpu_seconds("build/bin/opforge-gen", "--specs", specs, "--out", out)

    return min(once() for _ in range(RUNS))


def compiling(isa):
    """By the build's own command."""
    target = f"build/obj/out/cpu/bias_add.{isa}.o"
    listing = ["ninja", "-t", "commands", "-s", target]
    command = subprocess.check_output(listing, cwd=ROOT, text=True)
    with tempfile.TemporaryDirectory() as out:
        command = command.replace(target, f"{out}/kernel.o")
        return min(cpu_seconds("sh", "-c", command) for _ in range(RUNS))


def generating_copies(count):
    """The built-in specs, and then the same again and again under other names."""
    with tempfile.TemporaryDirectory() as folder:
        for index in range(count):
            lap, which = divmod(index, len(SPECS))
            prefix = f"Copy{lap}" if lap else ""
            text = re.sub(r'\bop "', f'op "{prefix}', SPECS[which].read_text())
            Path(folder, prefix + SPECS[which].name).write_text(text)
        return generating(folder)


if __name__ == "__main__":
    print(f"{generating('specs'):7.3f} s  generating out/ from {len(SPECS)} specs")
    for isa in "scalar", "neon" if platform.machine() == "aarch64" else "avx2":
        print(f"{compiling(isa):7.3f} s  compiling out/cpu/bias_add.c for {isa}")
    for count in COUNTS:
        seconds = generating_copies(count)
        print(
            f"{seconds:7.3f} s  generating from {count} specs: {seconds / count * 1e3:.1f} ms each"
        )
