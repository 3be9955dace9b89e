import shutil
from types import SimpleNamespace

import pytest
from installing import copy_checkout, run
from manual import sample

# The tests' own environment has the build's requirements, so pip need not fetch them.
OFFLINE = {"PIP_NO_BUILD_ISOLATION": "0", "PIP_NO_INDEX": "1"}


@pytest.fixture(scope="session")
def shipped(tmp_path_factory):
    """An install that was staged and then moved, and the wheel's package. The source is gone."""
    home = tmp_path_factory.mktemp("shipped")
    source = copy_checkout(home / "source")
    run(sample("install.md", "./dev install"), source, PREFIX="/opt/opf", DESTDIR=home / "stage")
    prefix = (home / "stage/opt/opf").rename(home / "my préfix")
    run(sample("python.md", "pip wheel"), source, PIP_TARGET=home / "site", **OFFLINE)

    trimmed = copy_checkout(home / "trimmed")
    shutil.copytree(prefix / "bin", trimmed / "build/bin")
    run(sample("install.md", "--only BiasAdd"), trimmed)
    shutil.rmtree(trimmed / "build")
    run(
        "git init -q; git add .; git -c user.name=a -c user.email=a@localhost commit -qm a", trimmed
    )
    shutil.rmtree(source)
    return SimpleNamespace(prefix=prefix, site=home / "site", trimmed=trimmed, offline=OFFLINE)
