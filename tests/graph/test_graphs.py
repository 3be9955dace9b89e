"""The graph layer's C suites in each flavour, its fuzzer, and its clusters on emulated GPUs."""

import os
import shutil
import subprocess

import emulation
import numpy as np
import pytest
from flavours import FLAVOURS, ROOT, build

SUITES = ["branches", "examples", "functions", "ops", "properties"]


def run(flavour, target, *arguments, **variables):
    if tool := FLAVOURS[flavour].missing_tool():
        pytest.skip(f"{tool} is not installed")
    done = subprocess.run(
        [*FLAVOURS[flavour].launcher, build(flavour, target) / target, *arguments],
        cwd=ROOT,
        env=variables | dict(os.environ),
        text=True,
        errors="replace",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-6000:]


@pytest.mark.parametrize(
    "flavour, graphs",
    [
        pytest.param(flavour, graphs, marks=pytest.mark.xdist_group(flavour))
        for flavour, graphs in [("plain", "500"), ("asan", "100"), ("tsan", "60")]
    ],
)
def test_suites(flavour, graphs):
    run(flavour, "tests/graph-tests", *SUITES, OPF_TEST_GRAPHS=graphs)


@pytest.mark.xdist_group("asan")
def test_the_parsers_survive_the_fuzzer(tmp_path):
    seeds = [
        *(ROOT / "tests/graph/examples").iterdir(),
        *ROOT.glob("tests/oracle/data/0?0_in0.npy"),
    ]
    for seed in seeds:
        shutil.copy(seed, tmp_path)
    runs = os.environ.get("OPF_TEST_FUZZ_RUNS", "20000")
    options = ["-seed=1", f"-runs={runs}", "-max_len=2048", f"-artifact_prefix={tmp_path}/"]
    run("asan", "tests/fuzz-parsers", *options, tmp_path)


@pytest.mark.xdist_group("asan")
@pytest.mark.parametrize("order", ["ascending", "descending"])
def test_ops_and_the_parallel_device_on_an_emulated_gpu(order):
    done = emulation.run(
        "tests/graph-tests", "ops", "functions", OPF_TEST_DEVICE="cuda:1", OPF_EMULATED_ORDER=order
    )
    assert done.returncode == 0, done.stdout[-6000:]


CLUSTERS = """opforge 1
devices "/cpu:0", "/gpu:0", "/gpu:1", "/gpu:2", "/gpu:3"
func main(x: f32[9,40], y: f32[9,40], ok: bool[]) {
  a, b = replicate 2 (v = [x, y]) {
    r = cluster(cores_per_replica=2, device_assignment=[2,0,1,3]) {
      head = AddV2(v, v) @host
      turned = Transpose(head, [1,0])
      clipped = Relu(turned) @host
      half = Const() {dtype=f32, shape=[9], value=0.5}
      shifted = BiasAdd(clipped, half) on core 1
      Assert(ok, half)
      sum = CollectiveReduce(shifted) {group_size=2, merge_op=Add, final_op=Id}
      tail = Mul(sum, sum) @host
      return tail
    }
    return r
  }
  return a, b
}
"""


@pytest.mark.xdist_group("asan")
@pytest.mark.parametrize("passes", ["assign-devices", "lift-host split-host assign-devices"])
@pytest.mark.parametrize("device", ["cpu", "cuda:2"])
def test_replicated_clusters_run_on_emulated_gpus(tmp_path, passes, device):
    (tmp_path / "g.opg").write_text(CLUSTERS)
    x, y = np.random.default_rng(1).standard_normal((2, 9, 40), dtype="f4")
    for name, array in {"x": x, "y": y, "yes": True, "no": False}.items():
        np.save(tmp_path / name, array)

    def call(condition, **variables):
        words = f"call g.opg main x.npy y.npy {condition}.npy -o a.npy -o b.npy --device {device}"
        chosen = [f"--pass={name}" for name in passes.split()]
        return emulation.run("bin/opforge", *words.split(), *chosen, cwd=tmp_path, **variables)

    assert "assertion failed: [0.5 0.5 0.5...]" in call("no").stdout
    assert "sees no GPU" in call("yes", OPF_EMULATED_MACHINE="no-gpu").stdout
    done = call("yes")
    assert done.returncode == 0, done.stdout
    first, second = (np.maximum((v + v).T, 0) + np.float32(0.5) for v in (x, y))
    for name in "ab":
        np.testing.assert_array_equal(np.load(tmp_path / f"{name}.npy"), (first + second) ** 2)


BRANCHES = """opforge 1
func main(x: f32[64], y: f32[64]) {
  a0, a1, b0, b1 = replicate 2 {
    a, b = parallel_execute {
      p = launch on "/gpu:0" { s = CollectiveReduce(x) {SUM}; return s }
      q = launch on "/gpu:1" { s = CollectiveReduce(y) {SUM}; return s }
      return p, q
    }
    return a, b
  }
  return a1, b0
}
""".replace("SUM", "group_size=2, merge_op=Add, final_op=Id")


@pytest.mark.xdist_group("asan")
def test_branches_on_emulated_gpus_take_turns_with_a_group(tmp_path):
    (tmp_path / "g.opg").write_text(BRANCHES)
    np.save(tmp_path / "x", np.full(64, 1, "f4"))
    np.save(tmp_path / "y", np.full(64, 100, "f4"))
    words = "call g.opg main x.npy y.npy -o a.npy -o b.npy".split()
    done = emulation.run("bin/opforge", *words, cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert [set(np.load(tmp_path / f"{name}.npy")) for name in "ab"] == [{2}, {200}]
