"""--diff, --compatible and .gitattributes, as the reviewer of a change to the specs uses them."""

import shutil
import signal
import subprocess

import pytest
from flavours import GENERATOR, ROOT

SPEC = """op "Blend" {
  summary = "Blends.",
  attrs = {
    { "T", type = { "f32", "f64" } },
    { "mode", enum = { "Soft", "Hard" }, default = "Soft" },
    { "gain", scalar = "float", min = 0, max = 8, default = 1 },
    -- more
  },
  inputs = { { "x", "T", min_rank = 1 }, { "y", "T", shape = same_as "x" } },
  outputs = { { "z", "T", shape = same_as "x" } },
  effects = {},
  kernel = map(function(v) return v.x * v.gain + v.y end),
}
"""


def generate(folder, *arguments):
    command = [GENERATOR, "--templates", ROOT / "templates", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/blend.lua").write_text(SPEC)
    assert generate(tmp_path).returncode == 0
    shutil.copy(tmp_path / "out/interface/blend.txt", tmp_path / "released.txt")
    return tmp_path


NEW_INT = '{ "n", scalar = "int", min = 1, default = 2 },'
CHANGES = [
    ('"f64" }', '"f64", "f16" }', "types T added: f16", False),
    ('"f32", "f64"', '"f64", "f32"', "types T changed: f32, f64  ->  f64, f32", False),
    ('"Hard" }', '"Hard", "Odd" }', "values mode added: Odd", False),
    ("-- more", NEW_INT, "attributes added: n", False),
    ("max = 8", "max = 9", "max gain changed: 8.0  ->  9.0", False),
    ("min = 0, ", "", "min gain removed: 0.0", False),
    ("min_rank = 1", "min_rank = 0", "min rank of x changed: 1  ->  0", False),
    ("effects = {}", 'effects = { reads "Seed" }', "effects changed: none  ->  reads Seed", False),
    ("+ v.y", "- v.y", "formula of map changed: z = x * gain + y  ->  z = x * gain - y", False),
    (', "f64"', "", "types T removed: f64", True),
    (', "Hard"', "", "values mode removed: Hard", True),
    ('"Soft", "Hard"', '"Soft", "Odd", "Hard"', "values mode changed: Soft, Hard  ->", True),
    ('default = "Soft"', 'default = "Hard"', "default mode changed: Soft  ->  Hard", True),
    (", default = 1", "", "default gain removed: 1.0", True),
    ("-- more", '{ "n", scalar = "int" },', "required added: n", True),
    ('{ "gain"', NEW_INT + '{ "gain"', "attributes changed: mode, gain  ->  mode, n, gain", True),
    ('"float"', '"int"', "kind gain changed: float  ->  int", True),
    ("max = 8", "max = 7", "max gain changed: 8.0  ->  7.0", True),
    ("min_rank = 1", "min_rank = 2", "min rank of x changed: 1  ->  2", True),
    ("min_rank = 1", "rank = 1", "min rank of x removed", True),
    ('{ "y", "T"', '{ "y", "f32"', "inputs changed: x T, y T  ->  x T, y f32", True),
    ('same_as "x" } },\n  outputs', 'channels_of "x" } },\n  outputs', "shape y changed", True),
    ("effects = {}", 'effects = {}, devices = { "cpu" }', "devices removed: cuda", True),
    ('op "Blend"', 'op "Mix"', "removed", True),
]


ON_ROWS = """op "Blend" {
  summary = "Blends.",
  inputs = { { "x", "f32" }, { "y", "f32", shape = same_as "x", broadcast = true },
             { "cut", "f32", shape = rows_of "x" }, { "gain", "f32", rank = 0 } },
  outputs = { { "z", "f32", shape = rows_of "x" } },
  effects = {},
  kernel = rows(function(v) return row_sum(v.x * v.y) * v.gain - v.cut end),
}
"""
ROW_CHANGES = [
    ("row_sum", "row_max", "formula of rows changed: z = row_sum(x * y) * gain - cut  ->", False),
    ('"x" }, { "gain"', '"x", broadcast = true }, { "gain"', "broadcast of cut added", False),
    (", broadcast = true", "", "broadcast of y removed", True),
    ("rank = 0", 'shape = rows_of "x"', "shape gain changed: rank 0  ->  the shape of x", True),
    ('rows_of "x" } },', 'same_as "x" } },', "shape z changed: the shape of x without its", True),
]


@pytest.mark.parametrize(("old", "new", "said", "breaks"), ROW_CHANGES)
def test_each_change_to_an_op_on_rows(project, old, new, said, breaks):
    (project / "specs/blend.lua").write_text(ON_ROWS)
    assert generate(project).returncode == 0
    shutil.copy(project / "out/interface/blend.txt", project / "released.txt")
    test_each_change_is_named_and_judged(project, old, new, said, breaks)


@pytest.mark.parametrize(("old", "new", "said", "breaks"), CHANGES)
def test_each_change_is_named_and_judged(project, old, new, said, breaks):
    edit(project / "specs/blend.lua", old, new)
    review = generate(project, "--diff")
    summary = review.stdout.split("\n\n")[0]
    assert review.returncode == 0 and f"Blend: {said}" in summary, review.stderr + summary
    assert ("[breaks callers]" in summary) == breaks, summary
    check = generate(project, "--compatible", "released.txt")
    assert check.returncode == int(breaks), check.stderr
    assert ("breaks callers of released.txt: Blend" in check.stderr) == breaks


def test_the_diff_writes_nothing_and_is_what_regenerating_does(project):
    assert generate(project, "--diff").stdout == ""
    (project / "specs/other.lua").write_text(SPEC.replace("Blend", "Gone"))
    generate(project)
    (project / "specs/other.lua").write_text(SPEC.replace("Blend", "Fresh"))
    edit(project / "specs/blend.lua", "+ v.y", "- v.y")
    before = contents(project)
    review = generate(project, "--diff")
    assert contents(project) == before
    assert "Fresh: added\nGone: removed  [breaks callers]\n" in review.stdout
    assert generate(project, "--diff", "--check").returncode == 1
    subprocess.run(["git", "apply"], input=review.stdout, text=True, cwd=project, check=True)
    assert generate(project, "--check").returncode == 0


def test_the_diff_ends_quietly_when_its_reader_has_had_enough(tmp_path):
    command = [GENERATOR, "--out", tmp_path, "--only", "BiasAdd", "--diff"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "pipesize": 4096}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as review:
        assert any(line.startswith(b"+++") for line in review.stdout)
        review.stdout.close()
        assert (review.stderr.read(), review.wait()) == (b"", -signal.SIGPIPE)


def test_the_released_file_may_come_from_any_editor_but_must_be_an_interface(project):
    released = project / "released.txt"
    released.write_bytes(b"\xef\xbb\xbf" + released.read_bytes().replace(b"\n", b" \r\n"))
    assert generate(project, "--compatible", released).returncode == 0
    for text, said in [("", "released.txt:1:"), ("# a\n<<<<<<< HEAD\n", "released.txt:2:")]:
        released.write_text(text)
        check = generate(project, "--compatible", released)
        assert check.returncode == 1 and said in check.stderr
    assert "cannot read none.txt" in generate(project, "--compatible", "none.txt").stderr


def test_the_specs_keep_the_released_interface():
    check = generate(ROOT, "--compatible", ".ci/released-interface.txt")
    assert check.returncode == 0, check.stderr


def test_hunks_name_their_function_and_regenerating_repairs_a_merge_conflict(project):
    def git(*arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", *arguments]
        return subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)

    def commit_op(name):
        (project / f"specs/{name}.lua").write_text(SPEC.replace("Blend", name))
        generate(project)
        git("add", ".")
        assert git("commit", "-m", name).returncode == 0

    shutil.copy(ROOT / ".gitattributes", project)
    git("init", "-b", "ours")
    commit_op("Base")
    git("branch", "theirs")
    commit_op("One")
    git("switch", "theirs")
    commit_op("Other")
    assert "CONFLICT (content): Merge conflict in out/manifest.txt" in git("merge", "ours").stdout
    assert generate(project).returncode == 0
    git("add", "out")
    assert git("commit", "--no-edit").returncode == 0
    assert generate(project, "--check").returncode == 0

    edit(project / "specs/blend.lua", "+ v.y", "- v.y")
    generate(project)
    hunks = [line for line in git("diff", "-U0", "out/cpu").stdout.split("\n") if line[:2] == "@@"]
    assert any("blend_vf32(" in hunk for hunk in hunks), hunks
