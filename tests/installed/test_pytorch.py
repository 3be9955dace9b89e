"""docs/python.md and docs/pytorch.md with a real PyTorch, and the wheel's package."""

import re

import pytest
from flavours import ROOT
from installing import SHARED, TORCH_PYTHON, run
from manual import sample

WHY = "no PyTorch: install micromamba, or set OPF_TORCH_PYTHON"
pytestmark = [SHARED, pytest.mark.skipif(not TORCH_PYTHON.exists(), reason=WHY)]
HERE = ROOT / "tests/installed"
TORCHRUN = '"$PYTHON" -m torch.distributed.run --standalone --local-addr 127.0.0.1'


@pytest.fixture
def with_torch(shipped, tmp_path):
    variables = {"PYTHON": TORCH_PYTHON, "PYTHONPATH": shipped.site, "GLOO_SOCKET_IFNAME": "lo"}
    variables |= {"OPF_JOB": tmp_path, "OPF_CACHE": tmp_path, "TORCHINDUCTOR_CACHE_DIR": tmp_path}

    def run_it(command, folder=tmp_path):
        words = command if isinstance(command, str) else [TORCH_PYTHON, *command]
        return run(words, folder, **variables)

    return run_it


@pytest.mark.parametrize(
    "command",
    [
        "with_torch.py",
        pytest.param("with_torch.py --without-exchange", marks=pytest.mark.long),
        "with_torch_recording.py",
        pytest.param("with_torch_recording.py --without-exchange", marks=pytest.mark.long),
        "with_torch_gradients.py",
        "with_torch_ops.py",
        "with_torch_ranks.py",
    ],
)
def test_with_torch(with_torch, command):
    script, *options = command.split()
    assert with_torch([HERE / script, *options]).endswith("checked\n")


def test_the_samples_print_what_they_say(with_torch):
    first = sample("python.md", "swish.lua", "python")
    assert len(first.splitlines()) <= 10
    script = first + sample("pytorch.md", "fullgraph", "python")
    script = script.replace("fullgraph=True", 'fullgraph=True, backend="aot_eager"')
    assert with_torch(["-c", script]).splitlines() == re.findall(r"print.*  # (.*)", script)


@pytest.mark.long
def test_a_users_operator_keeps_its_name(with_torch):
    script = """
import opforge, torch
schema = "(Tensor x) -> Tensor"
torch.library.custom_op("opforge::relu", lambda x: x + 7, mutates_args=(), schema=schema)
import opforge.torch
x = torch.tensor([-1.0])
print(torch.ops.opforge.relu(x).item(), torch.ops.opforge_own.relu(x).item())
"""
    assert with_torch(["-c", script]) == "6.0 0.0\n"


def test_the_back_end_under_torchrun(with_torch, tmp_path):
    script = sample("pytorch.md", "init_process_group", "python")
    (tmp_path / "train.py").write_text(script)
    said = with_torch(sample("pytorch.md", "train.py").replace("torchrun", TORCHRUN))
    assert said.count(re.findall(r"print.*  # (.*)", script)[0]) == 2, said


@pytest.mark.long
def test_the_example_under_torchrun(with_torch):
    command = sample("python.md", "torchrun").strip().replace("torchrun", TORCHRUN)
    said = with_torch(f"{command} --made-up --repeats 2", ROOT)
    assert len(re.findall(r"matches the unsplit block .* opforge \d+ us, Gloo \d+ us", said)) == 3


@pytest.mark.long
def test_the_benchmark_of_a_call(with_torch):
    said = with_torch([ROOT / "tests/bench/python_call.py"])
    assert len(re.findall(r"^\w+\(.*\)(?: +\d+){4}$", said, re.M)) == 4, said


@pytest.mark.long
def test_the_benchmark_of_the_back_end(with_torch):
    ops = ["TensorParallelDecode", "DDPStep"]
    said = with_torch([ROOT / "tests/bench/back_end_ranks.py", "--rounds=1", *ops])
    assert len(re.findall(r"^\w+ \d+ (?:opforge|gloo) \d+$", said, re.M)) == 4, said
