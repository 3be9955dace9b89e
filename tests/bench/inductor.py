"""torch.compile's compiler as a peer: its kernels, without the guards before each call."""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from kernels import ROOT

os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(ROOT / "build/inductor"))


class Inductor:
    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.compiled: dict[object, Any] = {}
        # conda-forge's PyTorch does not link its kernels to this, and then emits scalar code.
        sleef = Path(sys.prefix, "lib/libsleef.so")
        if sleef.exists():
            ctypes.CDLL(str(sleef), ctypes.RTLD_GLOBAL)
            os.environ["LD_PRELOAD"] = str(sleef)
        try:
            from torch._inductor import config, cpu_vec_isa

            config.cpp.dynamic_threads = True
            config.compile_threads = 1
            config.size_asserts = False
            cpu_vec_isa.pick_vec_isa()
        finally:
            os.environ.pop("LD_PRELOAD", None)

    def call(
        self,
        key: object,
        formula: Callable[..., Any],
        inputs: Sequence[Any],
        outputs: Sequence[Any],
    ) -> Callable[[], object]:
        """Raises RuntimeError if the code is not vectorised."""
        from torch._inductor.utils import run_and_get_code
        from torch.fx.experimental.proxy_tensor import make_fx

        def into_outputs(*tensors: Any) -> tuple[()]:
            results = formula(*tensors[: len(inputs)])
            for output, result in zip(tensors[len(inputs) :], results, strict=True):
                output.copy_(result)
            return ()

        tensors = [*inputs, *outputs]
        if key not in self.compiled:
            graph = make_fx(into_outputs, tracing_mode="fake")(*tensors)
            function, code = run_and_get_code(self.torch._inductor.compile, graph, tensors)
            if "at::vec::" not in "".join(code):
                raise RuntimeError(f"torch.compile made scalar code for {key}")
            self.compiled[key] = function
        function = self.compiled[key]
        return lambda: function(*tensors)
