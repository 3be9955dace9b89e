"""Starting ranks, with or without an MPI. All traffic stays on this host."""

import functools
import os
import re
import shutil
import signal
import subprocess
from collections import Counter
from dataclasses import dataclass

import pytest
from flavours import FLAVOURS, ROOT, build, lock

LAUNCHER_VARIABLES = ("RANK", "WORLD_SIZE", "LOCAL_WORLD", "OMPI_", "PMI", "SLURM_", "OPF_JOB")
# malloc's cache for each thread counts as memory in use, and fills slowly.
EXACT_HEAP = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
HANG_SECONDS = 3000 if "OPF_TEST_LONG" in os.environ else 400


def start(*command, cwd=ROOT, env=None, **options):
    """The process gets two cores at most, and no launcher's variables but those in env."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(LAUNCHER_VARIABLES)}
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    return subprocess.Popen(
        ["taskset", "-c", cores, *map(str, command)],
        cwd=cwd,
        env=kept | EXACT_HEAP | (env or {}),
        text=True,
        errors="replace",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        **options,
    )


def finish(process, succeeds=True):
    """Returns the output. succeeds may be None, for either."""
    try:
        output = process.communicate(timeout=HANG_SECONDS)[0]
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
    assert succeeds in (None, process.returncode == 0), output[-4000:]
    return output


def run(*command, succeeds=True, **options):
    return finish(start(*command, **options), succeeds)


@functools.cache
def program(name, flavour="plain"):
    if tool := FLAVOURS[flavour].missing_tool():
        pytest.skip(f"{tool} is not installed")
    return (*FLAVOURS[flavour].launcher, build(flavour, f"tests/{name}") / "tests" / name)


def bits_by_size(output):
    """Checks that the ranks of each group printed the same hash, and returns the hashes."""
    counts = Counter(re.findall(r"bits on (\d): (\w{16})", output))
    assert all(count % int(size) == 0 for (size, _), count in counts.items())
    assert len(dict(counts.keys())) == len(counts)
    return dict(counts.keys())


def check_all_scenarios(output):
    """Every scenario and every oracle case has run, and the bits are those among threads."""
    files = ["results", "sharded", "failures"]
    sources = "".join((ROOT / f"tests/collectives/scenarios/{n}.c").read_text() for n in files)
    for name, size in re.findall(r"SCENARIO\((\w+), (\d)\)", sources):
        for each in [size] if size != "0" else "12345678":
            assert f"passed: {name} on {each}" in output
    table = (ROOT / "tests/oracle/cases.tsv").read_text()
    cases = re.findall(r"^(\w+)\tCollectiveReduce\t", table, re.M)
    assert cases and set(re.findall(r"oracle case: (\w+)", output)) == set(cases)
    assert bits_by_size(output) == bits_among_threads()


@functools.cache
def bits_among_threads():
    bits = bits_by_size(run(*program("scenarios"), "threads", "12345678", "random_shapes"))
    assert len(bits) == 8
    return bits


@dataclass(frozen=True)
class Mpi:
    name: str  # Debian's suffix for its commands
    local_options: str

    def require(self):
        if not shutil.which(f"mpicc.{self.name}") or not shutil.which(f"mpiexec.{self.name}"):
            pytest.skip(f"{self.name} is not installed")

    def run(self, ranks, *command, env=None, **options):
        self.require()
        launcher = [f"mpiexec.{self.name}", *self.local_options.split(), "-n", ranks]
        return run(*launcher, *command, env=self.variables() | (env or {}), **options)

    def variables(self):
        return {
            "LD_LIBRARY_PATH": str(plugin_folder(self) / "lib"),
            "UCX_TLS": "self,sm",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_odls_base_sigkill_timeout": "0",
        }


OPEN_MPI = Mpi(
    "openmpi",
    "--oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo",
)
MPICH = Mpi("mpich", "-launcher fork -hosts 127.0.0.1 -iface lo")
each_mpi = pytest.mark.parametrize("mpi", [OPEN_MPI, MPICH], ids=lambda mpi: mpi.name)


@functools.cache
def plugin_folder(mpi):
    """Like an install, with the plug-in for that MPI; and a test program that uses MPI itself."""
    mpi.require()
    built = build("plain", "tests/scenarios.a")
    folder = built / "tests" / mpi.name
    flags = ["-std=c11", "-O2", "-Wall", "-Wextra", "-Werror"]
    with lock("plain"):
        for file in ["bin/opforge", "lib/libopforge.so.0"]:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(built / file, folder / file)
        plugin = folder / "lib/libopforge-mpi.so"
        run("runtime/ninja/mpi-plugin", f"mpicc.{mpi.name}", plugin, folder / "stamp", *flags)
        if not plugin.exists():
            pytest.skip(f"the headers of {mpi.name} are not installed")
        run(
            f"mpicc.{mpi.name}",
            *flags,
            *["-Iruntime/include", "-Iout/include", "-Itests", "tests/collectives/main_mpi.c"],
            *[built / "tests/scenarios.a", built / "lib/libopforge.a", "-pthread", "-lm", "-ldl"],
            *["-o", folder / "scenarios"],
        )
    return folder
