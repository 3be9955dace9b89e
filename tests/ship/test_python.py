"""docs/python.md, with the package that was installed from the wheel."""

import re
import sys

import pytest
from flavours import ROOT
from shipping import SHARED, TORCH_PYTHON, run, sample, samples

pytestmark = SHARED
PAGE = "python.md"
HERE = ROOT / "tests/ship"
needs_torch = pytest.mark.skipif(
    not TORCH_PYTHON.exists(), reason="no PyTorch: set OPF_TORCH_PYTHON, or run ./dev bench"
)


def test_with_numpy(shipped, tmp_path):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", HERE / "with_numpy.py"]
    assert " passed" in run(command, tmp_path, PYTHONPATH=shipped.site)


def test_the_samples_print_what_they_say(shipped, tmp_path):
    scripts = [text for text in samples(PAGE, "python") if "my_ops" not in text]
    assert len(scripts) == 2 and len(samples(PAGE, "sh")) == 3
    for script in scripts:
        (tmp_path / "sample.py").write_text(script)
        said = run([sys.executable, "sample.py"], tmp_path, PYTHONPATH=shipped.site)
        assert said.splitlines() == re.findall(r"  # (.*)", script)


def test_the_functions_are_typed(shipped, tmp_path):
    script = sample(PAGE, "opforge.bias_add(", "python")
    (tmp_path / "typed.py").write_text(script + 'opforge.bias_add(value, bias, "CHW")\n')
    said = run("mypy --strict typed.py", tmp_path, succeeds=False, PYTHONPATH=shipped.site)
    assert "Literal['NHWC', 'NCHW']" in said and "Found 1 error" in said, said
    run(["mypy", "--strict", "--cache-dir", tmp_path / ".mypy_cache", "opforge"], shipped.site)


def test_installing_from_a_git_url(shipped, tmp_path):
    command = sample(PAGE, "git+")
    run(command, tmp_path, REPOSITORY=shipped.trimmed.as_uri(), PIP_TARGET=".", **shipped.offline)
    script = sample(PAGE, "opforge.bias_add(", "python") + "print(hasattr(opforge, 'relu'))"
    assert run([sys.executable, "-c", script], tmp_path) == "[2. 3. 4.]\nFalse\n"


def test_the_c_adaptor(shipped, tmp_path):
    flags = '-I"$P/include" -I"$P/share/opforge/runtime" "$P/lib/libopforge.a" -pthread -lm -ldl'
    run(f'cc "$C" {flags}; ./a.out', tmp_path, P=shipped.prefix, C=HERE / "dlpack_round_trip.c")


@needs_torch
@pytest.mark.parametrize("options", [[], ["--without-exchange"]])
def test_with_torch(shipped, tmp_path, options):
    command = [TORCH_PYTHON, HERE / "with_torch.py", *options]
    assert run(command, tmp_path, PYTHONPATH=shipped.site).endswith("checked\n")


@needs_torch
def test_the_example_under_torchrun(shipped):
    launcher = '"$PYTHON" -m torch.distributed.run --standalone --local-addr 127.0.0.1'
    command = sample(PAGE, "torchrun").strip().replace("torchrun", launcher)
    variables = {"PYTHON": TORCH_PYTHON, "PYTHONPATH": shipped.site, "GLOO_SOCKET_IFNAME": "lo"}
    said = run(f"{command} --made-up --repeats 2", ROOT, **variables)
    assert len(re.findall(r"matches the unsplit block .* opforge \d+ us, Gloo \d+ us", said)) == 3
