"""A scratch project for running opforge-gen, and a builder for small specs."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
GENERATOR = Path(os.environ.get("OPF_GEN", ROOT / "build/bin/opforge-gen")).resolve()

# One JSON file per op. Parts that the model shares appear by name, and expressions as text.
MODEL_TEMPLATE = r"""
% local function show(node)
%   if node.op == "const" then return tostring(node.value) end
%   if node.op == "param" then return "p" .. node.index end
%   if #node.args == 0 then return (node.operand or node.attr or { name = node.op }).name end
%   local args = {}
%   for i, arg in ipairs(node.args) do args[i] = show(arg) end
%   return node.op .. "(" .. table.concat(args, ",") .. ")"
% end
% local function json(value, depth)
%   if type(value) == "string" then return '"' .. value .. '"' end
%   if type(value) ~= "table" then return tostring(value) end
%   if value.op then return '"' .. show(value) .. '"' end
%   if value.name and depth > 2 then return '"' .. value.name .. '"' end
%   if value.results then return json(value.results, depth) end
%   local parts, is_list = {}, #value > 0 or next(value) == nil
%   for key, item in pairs(value) do
%     parts[#parts + 1] = (is_list and "" or '"' .. key .. '":') .. json(item, depth + 1)
%   end
%   return (is_list and "[%s]" or "{%s}"):format(table.concat(parts, ","))
% end
% for _, op in ipairs(ops) do
%   file("ops/" .. op.c_name .. ".txt")
Generated from $(op.source) by $(template)
$(json(op, 0))
% end
"""

DEFAULTS = {
    "summary": '"Does something."',
    "attrs": '{ { "T", type = { "f32", "f64" } } }',
    "inputs": '{ { "x", "T" } }',
    "outputs": '{ { "y", "T", shape = same_as "x" } }',
    "effects": "{}",
    "kernel": "map(function(v) return v.x end)",
}


def spec(name: str = "Demo", **keys: str | None) -> str:
    """An op with one key per line, in the order of DEFAULTS; None removes a key."""
    lines = [f"  {key} = {text},\n" for key, text in (DEFAULTS | keys).items() if text is not None]
    return f'op "{name}" {{\n{"".join(lines)}}}\n'


def attrs(*more: str, types: str = '{ "f32", "f64" }') -> str:
    return "{ " + ", ".join([f'{{ "T", type = {types} }}', *more]) + " }"


def mapping(body: str) -> str:
    return f"map(function(v) {body} end)"


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.out = root / "out"
        self.write("specs/demo.lua", spec())
        self.write("templates/main.in", MODEL_TEMPLATE)

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *args: str, **environment: str) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            [GENERATOR, *args],
            cwd=self.root,
            env=os.environ | environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=120,
            check=False,
        )
        for leak in ("Sanitizer", "runtime error", "traceback"):
            assert leak not in result.stderr, result.stderr
        return result

    def generate(self, *args: str, **environment: str) -> None:
        result = self.run(*args, **environment)
        assert (result.returncode, result.stderr) == (0, "")

    def refuse(self, *args: str) -> str:
        """Runs the generator, which must fail and leave out/ alone, and returns its messages."""
        before = self.snapshot()
        result = self.run(*args)
        assert result.returncode == 1, result.stderr
        assert self.snapshot() == before
        return result.stderr

    def contents(self) -> dict[str, bytes]:
        files = (path for path in self.out.rglob("*") if path.is_file())
        return {str(path.relative_to(self.out)): path.read_bytes() for path in files}

    def snapshot(self) -> dict[str, tuple[int, int] | None]:
        """Tells a rewritten file from an untouched one even within a tick of the clock."""
        return {
            str(path.relative_to(self.out)): (
                (path.stat().st_ino, path.stat().st_mtime_ns) if path.is_file() else None
            )
            for path in self.out.rglob("*")
        }

    def exported(self, c_name: str = "demo") -> Any:
        return json.loads((self.out / f"ops/{c_name}.txt").read_text("utf-8").split("\n", 1)[1])

    def model(self, text: str, *args: str) -> Any:
        self.write("specs/demo.lua", text)
        self.generate(*args)
        return self.exported()

    def render(self, body: str, *args: str) -> str:
        """The text that a template makes of `body`, which starts on its line 3."""
        self.set_template(body)
        self.generate(*args)
        return (self.out / "a.txt").read_text("utf-8").split("\n", 1)[1]

    def set_template(self, body: str) -> None:
        self.write("templates/main.in", f'% file "a.txt"\nGenerated for a test\n{body}')
