"""Builds the native parts of the wheel, from out/ as it stands, and the kit of opforge.build."""

import os
import shlex
import subprocess
import sysconfig
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

GENERATOR = "build/bin/opforge-gen"
# What generated code is made with and includes. Each keeps its path, under kit/.
KIT = [
    "templates/**/*.*",
    "runtime/include/**/*.h",
    *(f"runtime/{layer}/**/*.*h" for layer in ["core", "cpu", "collectives", "cuda"]),
    "runtime/ninja/configure*",
]


def lua_header(root: Path) -> Path | None:
    """Lua 5.4's lua.h, which ends in its licence. Only the generator needs it."""
    compiler = (root / "build/config/cc").read_text().split()
    done = subprocess.run(
        [*compiler, "@build/config/lua-cflags", "-M", "-xc", "-"],
        input="#include <lua.h>\n#if LUA_VERSION_NUM != 504\n#error\n#endif\n",
        cwd=root,
        capture_output=True,
        text=True,
        check=False,
    )
    headers = shlex.split(done.stdout.replace("\\\n", " ")) if done.returncode == 0 else []
    return next((Path(path) for path in headers if path.endswith("/lua.h")), None)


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
        files = {
            f.name: f for f in [root / extension, root / "build/lib/libopforge.so.0", *plugins]
        }
        files |= {"_ops.py": "out/python/opforge.py", "_nn.py": "out/nn/python/nn.py"}
        if header := lua_header(root):
            subprocess.run(["ninja", "-f", "gen/gen.ninja", GENERATOR], cwd=root, check=True)
            files |= {f"kit/{f.relative_to(root)}": f for each in KIT for f in root.glob(each)}
            files |= {
                "kit/opforge-gen": GENERATOR,
                "kit/lua-licence.h": header,
                "kit/loadable.c": "runtime/install/loadable.c",
                "kit/runtime/ninja/cuda-archs": "build/release/config/cuda-archs",
            }
        else:
            self.app.display_warning("Lua 5.4's headers are missing: opforge.build will not work.")
        for name, file in files.items():
            build_data["force_include"][str(root / file)] = f"opforge/{name}"
        build_data["pure_python"] = False
        build_data["tag"] = "cp310-abi3-" + sysconfig.get_platform().replace("-", "_")
