"""Checks of the installed package, which test_python.py runs in a Python of their own."""

import concurrent.futures
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import opforge
import pytest

VALUE = np.arange(24, dtype="f4").reshape(2, 3, 4)
BIAS = np.array([10, 20, 30, 40], "f4")
SUM = {"merge_op": "Add", "final_op": "Id"}
ThreadPool = concurrent.futures.ThreadPoolExecutor


def same(found, wanted):
    np.testing.assert_array_equal(found, wanted, strict=True)


@pytest.mark.parametrize("dtype", "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 c8 c16".split())
def test_each_type(dtype):
    value, bias = VALUE.astype(dtype), BIAS.astype(dtype)
    same(opforge.bias_add(value, bias), value + bias)


def test_attributes_host_inputs_scalars_and_empty_tensors():
    same(opforge.bias_add(VALUE, BIAS[:3], "NCHW"), VALUE + BIAS[:3, None])
    same(opforge.transpose(VALUE > 5, np.array([2, 0, 1])), (VALUE > 5).transpose(2, 0, 1))
    same(opforge.relu(np.array(-1.0)), np.array(0.0))
    same(opforge.bias_add(VALUE[:0], BIAS), VALUE[:0])
    assert opforge.random_uniform(np.array([2, 5]), dtype="f64").dtype == "f8"
    opforge.assert_(np.array(True), [VALUE, BIAS])
    with pytest.raises(opforge.Error, match="10"):
        opforge.assert_(np.array(False), [BIAS])


def test_out_is_written_where_it_lies_and_nothing_is_kept():
    wide = np.zeros((2, 3, 8), "f4")
    out = wide[..., :4]
    before = sys.getrefcount(out), sys.getrefcount(VALUE)
    assert opforge.bias_add(VALUE, BIAS, out=out) is out
    assert (sys.getrefcount(out), sys.getrefcount(VALUE)) == before
    same(wide, np.concatenate([VALUE + BIAS, 0 * VALUE], axis=2))


def test_any_view_is_read_rightly_or_refused():
    rng, outcomes = np.random.default_rng(3), set()
    for _ in range(500):
        steps = [slice(rng.integers(2), None, rng.choice([1, 1, 1, 2, -1])) for _ in range(3)]
        view = (VALUE - 9)[tuple(steps)].transpose(rng.permutation(3))
        view = np.broadcast_to(view, (2, *view.shape)) if rng.random() < 0.1 else view
        try:
            same(opforge.relu(view), np.maximum(view, 0))
            outcomes.add("read")
        except opforge.InvalidArgumentError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="needs DLPack 1.0")
def test_a_read_only_tensor_is_an_input_only():
    frozen = np.frombuffer(bytes(16), "f4")
    same(opforge.add_v2(frozen, BIAS), BIAS)
    with pytest.raises(ValueError, match="AddV2: z: the tensor is read-only"):
        opforge.add_v2(BIAS, BIAS, out=frozen)
    assert not frozen.any()


class Old:
    """A producer from before DLPack 1.0."""

    def __dlpack__(self):
        return BIAS.__dlpack__()


@pytest.mark.parametrize(
    ("call", "kind", "said"),
    [
        (lambda: opforge.bias_add(VALUE, BIAS[:3]), ValueError, "bias has 3 elements"),
        (lambda: opforge.bias_add(VALUE, BIAS.astype("f8")), opforge.Error, "bias is f64"),
        (lambda: opforge.bias_add(VALUE, BIAS, "CHW"), ValueError, "one of NHWC, NCHW"),
        (lambda: opforge.bias_add(VALUE, BIAS, "NCHW\0"), TypeError, "data_format is"),
        (lambda: opforge.bias_add(VALUE, BIAS, 1), TypeError, "data_format is 1"),
        (lambda: opforge.bias_add(VALUE, [1]), TypeError, "bias is a <class 'list'>"),
        (lambda: opforge.relu(VALUE, out=BIAS), ValueError, r"the result is f32 \[2,3,4\]"),
        (lambda: opforge.relu(np.zeros([1] * 40)), ValueError, "rank"),
        (lambda: opforge.relu(BIAS.astype(">f4")), BufferError, "byte order"),
        (lambda: opforge.relu(Old()), TypeError, "pass one as out"),
        (lambda: opforge.set_threads(-1), ValueError, "threads is -1"),
        (lambda: opforge.Group("a", rank=0), ValueError, "a rank but no size"),
        (lambda: opforge.Group("a", size=2), ValueError, "a size but no rank"),
        (lambda: opforge.load("none.so"), opforge.Error, "cannot load"),
    ],
)
def test_errors_are_exceptions(call, kind, said):
    with pytest.raises(kind, match=said):
        call()


def test_an_old_producer():
    same(opforge.relu(Old(), out=np.zeros(4, "f4")), BIAS)


def test_a_subclass_exports_in_its_own_way():
    class Swapped(np.ndarray):
        def __dlpack__(self, **keywords):
            return BIAS.__dlpack__(**keywords)

    same(opforge.relu(np.zeros(4, "f4").view(Swapped)), BIAS)


@pytest.mark.parametrize(("size", "released"), [(2048, False), (1 << 20, True)])
def test_only_a_brief_call_keeps_the_gil(size, released):
    x, has_run, start = np.ones(size, "f4"), [], threading.Event()
    other = threading.Thread(target=lambda: has_run.append(start.wait()))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # the other thread now runs only if this one lets it
    start.set()
    for _ in range(10000):
        if has_run:
            break
        opforge.gelu(x, out=x)
    found = bool(has_run)
    sys.setswitchinterval(interval)
    other.join()
    assert found == released


@pytest.fixture
def pair():
    """Joining on two threads can only succeed if the GIL is released."""
    with ThreadPool(2) as pool:
        return list(pool.map(lambda rank: opforge.Group(f"{os.getpid()}", rank, 2, 60), [0, 1]))


def add_up(group, **more):
    return opforge.collective_reduce(BIAS * (group.rank + 1), group, **SUM, **more)


def test_a_group_fails_and_recovers(pair):
    def again(group):
        group.reset(60)
        same(add_up(group, wait_for=[1, 2]), BIAS * 3)

    with pytest.raises(TimeoutError):
        add_up(pair[0], timeout_seconds=0.05)
    with ThreadPool(2) as pool:
        list(pool.map(again, pair))
    with pytest.raises(TypeError):
        opforge.collective_reduce("text", pair[0], **SUM)
    with pytest.raises(opforge.GroupError, match="rank 0"):
        add_up(pair[1])
    pair[0].close()
    with pytest.raises(opforge.Error, match="closed"):
        add_up(pair[0])


def test_none_keeps_its_references(pair):
    before = sys.getrefcount(None)
    for _ in range(1000):
        opforge.set_threads(0)
        opforge.assert_(np.array(True))
        pair[0].abort()
    assert abs(sys.getrefcount(None) - before) < 500


FORKING = """
import os, sys, threading
import numpy as np
import opforge

def add_up(group):
    part = np.array([group.rank + 1])
    return opforge.collective_reduce(part, group, merge_op="Add", final_op="Id")

def rank_zero():
    with opforge.Group(sys.argv[1], 0, 2, 60) as group:
        add_up(group)

threading.Thread(target=rank_zero).start()
with opforge.Group(sys.argv[1], 1, 2, 60) as group:
    if os.fork() == 0:
        try:
            add_up(group)
        except opforge.Error as error:
            print(error)
        group.abort()
        sys.exit()
    os.wait()
    print(add_up(group))
"""


def test_a_forked_child_is_refused_and_exits_unnoticed():
    command = [sys.executable, "-c", FORKING, f"fork {os.getpid()}"]
    child, parent = subprocess.check_output(command, text=True, timeout=120).splitlines()
    assert "inherited the membership through fork" in child and parent == "[3]"


def interrupted(wait):
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        wait()
    signal.signal(signal.SIGINT, before)
    assert time.monotonic() - start < 30


def test_ctrl_c_ends_each_kind_of_wait(pair):
    interrupted(lambda: add_up(pair[0], timeout_seconds=60))
    with pytest.raises(opforge.GroupError, match="interrupted"):
        add_up(pair[1])
    interrupted(lambda: pair[0].reset(60))
    interrupted(lambda: opforge.Group(f"alone {os.getpid()}", 0, 2, 60))


def fused(name, rank):
    with opforge.Group(name, rank, 2, 60) as group:
        return opforge.collective_reduce_bias_add(VALUE * (rank + 1), BIAS, VALUE, group)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        for result in pool.starmap(fused, [(f"pool {os.getpid()}", rank) for rank in (0, 1)]):
            same(result, VALUE * 4 + BIAS)
