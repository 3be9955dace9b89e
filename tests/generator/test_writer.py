"""The output folder, the depfile and the command line."""

import os
import shutil
import subprocess

import pytest
from gen_project import GENERATOR, Project, spec


def test_only_changed_files_are_written(project: Project) -> None:
    project.write("specs/other.lua", spec("Other"))
    project.generate()
    manifest = (project.out / "manifest.txt").read_text().splitlines()
    assert manifest[0].startswith("# Generated ")
    assert manifest[1:] == ["ops/demo.txt", "ops/other.txt"]
    before = project.snapshot()
    project.write("specs/other.lua", spec("Other", summary='"New."'))
    project.generate()
    after = project.snapshot()
    assert [path for path in after if after[path] != before.get(path)] == ["ops/other.txt"]


def test_orphans_and_their_empty_folders_are_deleted(project: Project) -> None:
    project.generate()
    (project.root / "specs/demo.lua").unlink()
    project.generate()
    assert set(project.snapshot()) == {"manifest.txt"}


def test_files_of_others_are_never_deleted(project: Project) -> None:
    project.generate()
    kept = [
        project.write("out/ops/demo.txt", "in the manifest, but taken over by hand\n"),
        project.write("out/ops/copy.txt", "Generated , but not in the manifest\n"),
        project.write("elsewhere/a.txt", "Generated , but outside the folder\n"),
    ]
    (project.out / "link").symlink_to("../elsewhere")
    with (project.out / "manifest.txt").open("a") as manifest:
        manifest.write(f"../elsewhere/a.txt\n{kept[2]}\nlink/a.txt\n")
    (project.root / "specs/demo.lua").unlink()
    project.generate()
    assert all(path.exists() for path in kept)


@pytest.mark.parametrize("name", ["ops/demo.txt", "manifest.txt"])
def test_files_of_others_are_never_overwritten(project: Project, name: str) -> None:
    project.write(f"out/{name}", "mine\n")
    assert f"out/{name} was not written by the generator" in project.refuse()


def test_an_edited_output_is_restored(project: Project) -> None:
    project.generate()
    before = project.contents()
    project.write("out/ops/demo.txt", "<<<<<<< HEAD\n")
    project.generate()
    assert project.contents() == before


def test_a_failed_write_leaves_nothing_behind(project: Project) -> None:
    project.generate()
    (project.out / "z").symlink_to("missing/folder")
    project.set_template("% file 'new/b'\nGenerated \n% file 'z/c'\nGenerated ")
    assert "cannot write out/z/c" in project.refuse()


def test_check_names_each_difference(project: Project) -> None:
    assert "out/manifest.txt: missing" in project.refuse("--check")
    assert not project.out.exists()
    project.write("specs/demo.lua", spec() + spec("Old"))
    project.generate()
    project.generate("--check")
    project.write("specs/demo.lua", spec(summary='"Changed."') + spec("New"))
    messages = project.refuse("--check")
    for line in ("demo.txt: stale", "new.txt: missing", "old.txt: orphaned"):
        assert f"out/ops/{line}\n" in messages


def test_no_stamp_after_an_error(project: Project) -> None:
    project.write("specs/demo.lua", "op {}")
    project.refuse("--depfile", "d", "--stamp", "stamp")
    assert not (project.root / "stamp").exists()


@pytest.mark.skipif(not shutil.which("ninja"), reason="needs ninja")
def test_ninja_reruns_for_each_dependency(project: Project) -> None:
    project.write("my #$pecs/demo.lua", 'require "lib.a"\n' + spec())
    project.write("my #$pecs/lib/a.lua", "return 1")
    project.write(
        "build.ninja",
        "builddir = build\n"
        "rule gen\n"
        "  command = \"$$GEN\" --specs 'my #$$pecs' --depfile build/d --stamp $out\n"
        "  depfile = build/d\n"
        "build build/stamp: gen\n",
    )

    def has_work() -> bool:
        environment = os.environ | {"GEN": str(GENERATOR)}
        log = subprocess.check_output(["ninja"], cwd=project.root, env=environment, text=True)
        return "no work to do" not in log

    assert has_work()
    assert not has_work()
    watched = ["my #$pecs", "my #$pecs/demo.lua", "my #$pecs/lib/a.lua", "templates"]
    for name in [*watched, "templates/main.in", "out/ops", "out/ops/demo.txt"]:
        path = project.root / name
        future = (project.root / "build/stamp").stat().st_mtime + 100
        os.utime(path, (future, future))
        assert has_work(), name
        os.utime(path, (1, 1))
        has_work()  # Ninja's log may remember the future time for one more run.
        assert not has_work(), name


def test_help_and_version(project: Project) -> None:
    assert project.run("--version").stdout == "opforge-gen 0.1.0\n"
    result = project.run("--help")
    assert (result.returncode, result.stdout[:6]) == (0, "usage:")
    assert not project.out.exists()


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("--chekc", "did you mean '--check'"),
        ("specs", "unknown option"),
        ("--out", "needs a value"),
        ("--out --check", "needs a value"),
        ("--out a --out b", "given twice"),
        ("--library 1a", "C identifier"),
        ("--stamp s", "go together"),
        ("--check --stamp s --depfile d", "writes nothing"),
    ],
)
def test_wrong_usage(project: Project, args: str, words: str) -> None:
    result = project.run(*args.split())
    assert result.returncode == 2
    assert words in result.stderr
