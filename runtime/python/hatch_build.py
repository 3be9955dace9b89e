"""Builds the native parts of the wheel, from out/ as it stands."""

import os
import subprocess
import sysconfig
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeParts(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":
            raise RuntimeError("opforge cannot be installed as editable: use `pip install .`")
        root = Path(self.root)
        extension = "build/python/_native.abi3.so"
        variables = os.environ | {"OPF_PYTHON_INCLUDE": sysconfig.get_path("include")}
        for command in [
            ["sh", "runtime/ninja/configure", "build/config"],
            ["ninja", "-f", "runtime/python/python.ninja", extension, "build/lib/libopforge.a"],
            ["sh", "runtime/install/build-cuda"],
        ]:
            subprocess.run(command, cwd=root, env=variables, check=True)

        plugins = (root / "build/release/lib").glob("*.so")
        for file in [root / extension, root / "build/lib/libopforge.so.0", *plugins]:
            build_data["force_include"][str(file)] = f"opforge/{file.name}"
        build_data["force_include"][str(root / "out/python/opforge.py")] = "opforge/_ops.py"
        build_data["force_include"][str(root / "out/nn/python/nn.py")] = "opforge/_nn.py"
        build_data["pure_python"] = False
        build_data["tag"] = "cp310-abi3-" + sysconfig.get_platform().replace("-", "_")
