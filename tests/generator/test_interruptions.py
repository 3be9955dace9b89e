"""The output folder, when a run is cut short or is not alone."""

import itertools
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from gen_project import GENERATOR, Project, spec

# A folder for each op, so that folders come and go too.
TEMPLATE = """% for _, op in ipairs(ops) do
%   file(op.c_name .. "/deep/a.txt")
Generated from $(op.source) by $(template)
$(op.summary)
% end
"""
BEFORE = spec() + spec("Old")
AFTER = spec(summary='"Changed."') + spec("New")
STAMPED = ("--stamp", "stamp", "--depfile", "stamp.d")


@pytest.fixture(scope="module")
def preload(tmp_path_factory: pytest.TempPathFactory) -> dict[str, str]:
    library = tmp_path_factory.mktemp("preload") / "interrupt.so"
    source = Path(__file__).with_name("interrupt.c")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library], check=True)
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


def state(project: Project) -> tuple[set[str], dict[str, bytes]]:
    return set(project.snapshot()), project.contents()


def clean_run(project: Project, specs: str) -> tuple[set[str], dict[str, bytes]]:
    shutil.rmtree(project.out, ignore_errors=True)
    project.write("templates/main.in", TEMPLATE)
    project.write("specs/demo.lua", specs)
    project.generate(*STAMPED)
    return state(project)


def cut_short(project: Project, preload: dict[str, str], number: int) -> Iterator[None]:
    """Yields after each way in which the signal can end a run that goes from BEFORE to AFTER."""
    for step in itertools.count(1):
        clean_run(project, BEFORE)
        project.write("specs/demo.lua", AFTER)
        result = project.run(*STAMPED, STEP=str(step), SIGNAL=str(number), **preload)
        if result.returncode == 0:
            assert step > 12
            return
        assert result.returncode == -number, result.stderr
        yield


@pytest.mark.parametrize("specs", [BEFORE, AFTER, spec("Third")], ids=["back", "on", "other"])
def test_the_run_after_a_kill_leaves_what_a_clean_one_would(
    project: Project, preload: dict[str, str], specs: str
) -> None:
    wanted, before, after = (clean_run(project, text) for text in (specs, BEFORE, AFTER))
    for _ in cut_short(project, preload, signal.SIGKILL):
        assert state(project) in (before, after) or not (project.root / "stamp").exists()
        project.write("specs/demo.lua", specs)
        assert (project.run("--check").returncode == 0) == (state(project) == wanted)
        project.generate()
        assert state(project) == wanted


def test_a_second_kill_forgets_nothing_of_the_first(
    project: Project, preload: dict[str, str]
) -> None:
    wanted = clean_run(project, BEFORE)
    for step, _ in enumerate(cut_short(project, preload, signal.SIGKILL)):
        project.write("specs/demo.lua", spec("Third"))
        project.run(STEP=str(step), SIGNAL="9", **preload)
        project.write("specs/demo.lua", BEFORE)
        project.generate()
        assert state(project) == wanted


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_request_to_stop_leaves_the_folder_whole(
    project: Project, preload: dict[str, str], number: signal.Signals
) -> None:
    if signal.getsignal(number) == signal.SIG_IGN:
        pytest.skip("the tests were started with that signal ignored")
    whole = [clean_run(project, BEFORE), clean_run(project, AFTER)]
    for _ in cut_short(project, preload, number):
        assert state(project) in whole


def start(project: Project, *args: str, **variables: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [GENERATOR, *args], cwd=project.root, env=os.environ | variables, stderr=subprocess.PIPE
    )


@pytest.mark.parametrize("args", [("--specs", "third.lua"), ("--check",)])
def test_a_second_run_waits_its_turn(
    project: Project, preload: dict[str, str], args: tuple[str, ...]
) -> None:
    project.write("third.lua", spec("Third"))
    clean_run(project, BEFORE)
    project.write("specs/demo.lua", AFTER)
    with start(project, STEP="14", SIGNAL=str(int(signal.SIGSTOP)), **preload) as first:
        assert os.WIFSTOPPED(os.waitpid(first.pid, os.WUNTRACED)[1])
        halfway = state(project)
        with start(project, *args) as second:
            time.sleep(0.3)
            has_waited = second.poll() is None and state(project) == halfway
            first.send_signal(signal.SIGCONT)
    assert has_waited and any(name.endswith(".tmp") for name in halfway[0])
    assert (first.returncode, second.returncode) == (0, 0)
    project.generate("--check", *args)


def test_runs_that_start_together_leave_the_work_of_one(project: Project) -> None:
    project.write("templates/main.in", TEMPLATE)
    for i in range(6):
        project.write(f"{i}.lua", "".join(spec(f"Op{i}x{k}") for k in range(20)))
    for run in [start(project, "--specs", f"{i}.lua") for i in range(6)]:
        assert (run.communicate()[1], run.returncode) == (b"", 0)
    names = [name for name in project.snapshot() if name != "manifest.txt"]
    assert len(names) == 60 and len({name.split("x")[0] for name in names}) == 1


def test_a_spec_that_is_saved_during_the_run_gets_no_stamp(project: Project) -> None:
    # It prints more than a pipe holds, and so waits for the test.
    path = project.write("specs/demo.lua", 'print(("x"):rep(2 << 20))\n' + spec())
    os.utime(path, (1, 1))
    with start(project, *STAMPED) as run:
        assert run.stderr and run.stderr.read(1) == b"x"
        project.write("specs/demo.lua", AFTER)
        assert b"specs/demo.lua: note: it changed" in run.stderr.read()
    assert run.returncode == 0 and not (project.root / "stamp").exists()
