"""That all the manual's code is run by a test, and the samples that have no other home."""

import ast
import os
import re
import subprocess
import textwrap

import numpy as np
import pytest
from flavours import GENERATOR, ROOT
from manual import PAGES, blocks, commands_in_prose, prose, quoted, sample

TESTS = [path.read_text() for path in (ROOT / "tests").rglob("*.py") if path.name != "manual.py"]


def arguments_given_to(function):
    for text in TESTS:
        for node in ast.walk(ast.parse(text)) if "from manual import" in text else []:
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == function:
                if all(isinstance(argument, ast.Constant) for argument in node.args):
                    yield [argument.value for argument in node.args]


def test_a_test_takes_every_block():
    taken = {(words[0], sample(*words)) for words in arguments_given_to("sample")}
    left = [b for page in PAGES for b in blocks(page) if (page, b.text) not in taken]
    assert [(b.page, b.text.split()[0]) for b in left] == [
        ("architecture.md", "specs/*.lua"),  # a diagram
        ("graphs.md", "file"),  # a grammar
    ], "a test must take each other block with manual.sample, and run it"


def test_a_test_takes_every_command_in_the_prose():
    left = commands_in_prose() - {command for (command,) in arguments_given_to("quoted")}
    assert not left, "a test must take each of these with manual.quoted, and run it"


def test_every_example_is_named_by_a_test_or_a_command():
    manifests = [path.read_text() for path in (ROOT / "tests").rglob("*.ninja")]
    commands = [b.text for page in PAGES for b in blocks(page) if b.language == "sh"]
    text = "".join(TESTS + manifests + commands)
    for path in (ROOT / "docs/examples").iterdir():
        assert path.name in text or f'"{path.stem}"' in text, path


def test_the_commands_that_are_the_test_run_are_what_ci_calls():
    script = ROOT / quoted(".ci/run")
    assert os.access(script, os.X_OK)
    commands = [quoted("./dev test"), *sample("contributing.md", "./dev lint").splitlines()[1:]]
    commands += sample("README.md", "./dev demo").splitlines()[1:]
    assert {line.partition("#")[0].strip() for line in commands} == {"./dev lint", "./dev test"}
    assert script.read_text().endswith("\n./dev lint\n./dev test\n")


@pytest.mark.parametrize(
    ("command", "needs"),
    [(quoted("./dev gpu"), "a GPU"), (quoted("make_oracle.py . 1 public"), "TensorFlow")],
)
def test_commands_that_are_run_by_hand(command, needs):
    pytest.skip(f"`{command}` needs {needs}")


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


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    page, text = PAGES[name], prose(name)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_quoted_code_is_what_the_file_holds():
    for source, text in [
        ("docs/examples/bias_add.c", sample("README.md", "int main", "c")),
        ("specs/bias_add.lua", sample("README.md", "BiasAdd", "lua")),
        ("out/cpu/bias_add.c", sample("README.md", "OPF_INLINE", "c")),
        ("docs/examples/eager.c", sample("c-api.md", "opf_context_new", "c")),
        ("docs/examples/eager.c", sample("c-api.md", "opf_eager_new", "c")),
        ("docs/examples/views.c", sample("c-api.md", "opforge_narrow", "c")),
        ("docs/examples/scale_shift_leaky.lua", sample("specs.md", "ScaleShiftLeaky", "lua")),
        ("docs/examples/gated_norm.lua", sample("gradients.md", "GatedNorm", "lua")),
        ("specs/nn/rms_norm.lua", sample("specs.md", "RMSNorm", "lua")),
    ]:
        assert " ".join(text.split()) in " ".join((ROOT / source).read_text().split()), source


def test_the_c_examples(checkout):
    compile_and_run = sample("README.md", "build/example")
    assert shell(compile_and_run, checkout) == "14 25 36\n"
    assert shell(compile_and_run.replace("bias_add.c", "eager.c"), checkout) == "6 150\n"
    keys = shell(compile_and_run.replace("bias_add.c", "views.c"), checkout)
    assert keys == "4 5 16 17 6 7 18 19 \n"


def test_the_commands_of_the_c_api_page(checkout):
    said = shell(sample("c-api.md", "opforge ops"), checkout)
    assert "BiasAddGelu\tbf16\tNHWC\t64x768" in said
    wanted = np.load(ROOT / "tests/oracle/data/001_out.npy")
    np.testing.assert_array_equal(np.load(checkout / "build/sum.npy"), wanted, strict=True)


def test_the_commands_in_the_prose(checkout):
    def run(command):
        return shell(f'PATH="$PWD/build/bin:$PATH"; {command}', checkout)

    (checkout / "specs").symlink_to(ROOT / "specs")
    np.save(checkout / "x.npy", np.array([-1, 2], "f4"))
    (checkout / "g.opg").write_text("opforge 1\nfunc f(x: f32[2]) { y = Relu(x); return y }\n")
    assert "--transport" in run(quoted("opforge --help"))
    assert "Relu\tf32" in run(quoted("opforge bench OP").replace("OP", "Relu --shape 8"))
    assert run(quoted("opforge-gen --diff")) == ""
    run(quoted("opforge call") + " g.opg f x.npy -o y.npy")
    assert np.load(checkout / "y.npy").tolist() == [0, 2]
    words = " CollectiveReduce x.npy x.npy --attr merge_op=Add --attr final_op=Id -o y.npy"
    run(quoted("opforge run --transport shm") + words)
    assert np.load(checkout / "y.npy").tolist() == [-2, 4]


def test_the_message_of_the_specs_page(checkout):
    spec = (ROOT / "docs/examples/scale_shift_leaky.lua").read_text()
    (checkout / "specs").mkdir()
    (checkout / "specs/scale_shift_leaky.lua").write_text(spec.replace("v.scale", "v.sacle"))
    said = shell("! build/bin/opforge-gen --out made 2>&1", checkout)
    assert said.startswith(sample("specs.md", "sacle", "")), said


def test_the_steps_of_the_gradients_page(checkout):
    """The C suites build the example, and so test_gradients checks its kernels."""
    shell(
        "mkdir specs; cp docs/examples/gated_norm.lua specs; build/bin/opforge-gen --out made",
        checkout,
    )
    page = (checkout / "made/docs/gated_norm_backward.md").read_text()
    assert sample("gradients.md", "opf_gated_norm_backward", "c") in page
    assert "weight_grad = sum_over_rows(" in page
    chosen = quoted("./dev test -k gradients").split()[-1]
    assert f"def test_{chosen}(" in (ROOT / "tests/runtime/test_suites.py").read_text()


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

    two_outputs = sample("specs.md", "difference", "lua")
    norm = sample("specs.md", "= reduce", "lua")
    mean = sample("specs.md", "= all_reduce", "lua")
    lent = sample("specs.md", "require", "lua")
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
    (tmp_path / "names.c.in").write_text(sample("templates.md", "ipairs(ops)", ""))
    command = [GENERATOR, "--templates", tmp_path, "--out", tmp_path / "out", "--only", "BiasAdd"]
    subprocess.run(command, cwd=ROOT, check=True)
    assert '"value",\n    "bias",\n' in (tmp_path / "out/names/bias_add.c").read_text()
