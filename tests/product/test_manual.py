"""The README's and the core pages' samples. The other pages' are run beside their own tests."""

import re
import subprocess
import textwrap

import numpy as np
import pytest
from flavours import GENERATOR, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def samples(page, language):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)
    return [text for found, text in blocks if found == language]


def shell(script, folder):
    done = subprocess.run(["bash", "-ec", script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    """A built checkout whose build/ may be written to."""
    (tmp_path / "build").mkdir()
    for name in ["docs", "out", "runtime", "templates", "tests", "build/bin", "build/lib"]:
        (tmp_path / name).symlink_to(ROOT / name)
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    ("page", "language", "index", "source"),
    [
        ("README.md", "c", 0, "docs/examples/bias_add.c"),
        ("README.md", "lua", 0, "specs/bias_add.lua"),
        ("README.md", "c", 1, "out/cpu/bias_add.c"),
        ("README.md", "c", 2, "out/cpu/bias_add.c"),
        ("docs/c-api.md", "c", 0, "docs/examples/eager.c"),
        ("docs/c-api.md", "c", 1, "docs/examples/eager.c"),
        ("docs/specs.md", "lua", 0, "docs/examples/scale_shift_leaky.lua"),
    ],
)
def test_quoted_code_is_what_the_file_holds(page, language, index, source):
    assert " ".join(samples(page, language)[index].split()) in " ".join(
        (ROOT / source).read_text().split()
    )


def test_the_c_examples(checkout):
    compile_and_run = samples("README.md", "sh")[1]
    assert shell(compile_and_run, checkout) == "14 25 36\n"
    assert shell(compile_and_run.replace("bias_add.c", "eager.c"), checkout) == "6 150\n"


def test_the_commands_of_the_c_api_page(checkout):
    said = shell(samples("docs/c-api.md", "sh")[0], checkout)
    assert "BiasAddGelu\tbf16\tNHWC\t64x768" in said
    wanted = np.load(ROOT / "tests/oracle/data/001_out.npy")
    np.testing.assert_array_equal(np.load(checkout / "build/sum.npy"), wanted, strict=True)


def op_around(kernel, name, inputs, outputs, attrs=""):
    before, _, kernel = kernel.rpartition("-- ...\n")
    return textwrap.dedent(f"""\
        {before}
        return op "{name}" {{
          summary = "A sample.", effects = {{}},
          attrs = {{ {{ "T", type = types.float }}, {attrs} }},
          inputs = {{ {{ "x", "T" }}, {inputs} }},
          outputs = {{ {outputs} }},
          {kernel}
        }}
    """)


def test_the_kernels_of_the_specs_page(checkout):
    def like_x(*names):
        return ", ".join(f'{{ "{name}", "T", shape = same_as "x" }}' for name in names)

    _, two_outputs, norm, mean, lent = samples("docs/specs.md", "lua")
    specs = {
        "pair": op_around(two_outputs, "Pair", like_x("y"), like_x("sum", "difference")),
        "norm": op_around(norm, "Norm", "", '{ "y", "T", shape = channels_of "x" }'),
        "mean": op_around(mean, "Mean", "", like_x("y"), '{ "ranks", scalar = "int" }'),
        "base": op_around("kernel = map(function(v) return -v.x end)", "Base", "", like_x("y")),
        "lent": op_around(lent, "Lent", "", like_x("y")),
    }
    (checkout / "specs").mkdir()
    for name, text in specs.items():
        (checkout / f"specs/{name}.lua").write_text(text)
    subprocess.run([GENERATOR, "--out", "made"], cwd=checkout, check=True)
    formulas = {"pair": "difference = x - y", "norm": "sqrt(merged)", "mean": "merged / ranks"}
    for name, formula in (formulas | {"lent": "max(-x, 0)"}).items():
        assert formula in (checkout / f"made/docs/{name}.md").read_text()


def test_the_template_of_the_templates_page(tmp_path):
    (tmp_path / "names.c.in").write_text(samples("docs/templates.md", "")[0])
    command = [GENERATOR, "--templates", tmp_path, "--out", tmp_path / "out", "--only", "BiasAdd"]
    subprocess.run(command, cwd=ROOT, check=True)
    assert '"value",\n    "bias",\n' in (tmp_path / "out/names/bias_add.c").read_text()
