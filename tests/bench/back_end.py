"""Our back end of torch.distributed beside Gloo. back_end_ranks.py takes the times."""

import re
import sys
from collections.abc import Iterator

from collectives import HEAP, ROOT, output_of
from report import Row

MODEL = "distilbert/distilgpt2"
OPS = ["dist.all_reduce", "TensorParallelDecode", "DDPStep"]


def fetch_model() -> str:
    tools = "install_python_tools docs/examples/llama/requirements.txt build/llama/venv"
    output_of("bash", "-c", f". .ci/packages.sh; {tools}")
    fetch = f"import huggingface_hub as h; print(h.hf_hub_download('{MODEL}', 'model.safetensors'))"
    return output_of("build/llama/venv/bin/python", "-c", fetch).strip()


class BackEnd:
    def __init__(self, ops: list[str]) -> None:
        self.versions: dict[str, str] = {}
        self.absent: dict[str, str] = {}
        self.arguments: list[str] = []
        try:
            output_of(sys.executable, "-c", "import torch.distributed")
            output_of("tests/assemble-package", sys.executable, "build")
            self.arguments = [op for op in ops if op == OPS[0]]
            if ops != self.arguments:
                self.arguments = ["--model", fetch_model(), *ops]
        except RuntimeError as reason:
            name = MODEL if self.arguments else "torch.distributed"
            self.absent[name] = str(reason).strip().rpartition("\n")[2]

    def measure(self) -> Iterator[Row]:
        if not self.arguments:
            return
        script, variables = "tests/bench/back_end_ranks.py", {"PYTHONPATH": f"{ROOT}/build/site"}
        said = output_of(sys.executable, script, *self.arguments, variables=variables | HEAP)
        for op, shape, impl, ns in re.findall(r"^(\S+) (\S+) (opforge|gloo) (\d+)$", said, re.M):
            yield Row(op, "f32", "torch", shape, 2, impl, float(ns))
