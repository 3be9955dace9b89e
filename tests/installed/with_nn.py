"""The second library in the installed package, which test_python.py runs in a Python of its own."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import opforge
import pytest

X = np.random.default_rng(1).standard_normal((3, 2, 40), dtype="f4")


def close(found, wanted):
    assert found.shape == np.shape(wanted)
    np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-6)


def rms_norm(x, weight):
    x = x.astype("f8")
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-6) * weight


def test_several_outputs_are_a_tuple_and_can_be_given():
    total, y = opforge.add_rms_norm(X, X, X[0, 0])
    close(total, 2 * X)
    close(y, rms_norm(2 * X, X[0, 0]))
    out = np.zeros_like(X), np.zeros_like(X)
    assert opforge.add_rms_norm(X, X, X[0, 0], out=out) is out
    np.testing.assert_equal(out, (total, y))
    with pytest.raises(TypeError, match="a tuple of 2"):
        opforge.add_rms_norm(X, X, X[0, 0], out=y)


def play_a_sharded_layer(rank):
    with opforge.Group(f"sharded {os.getpid()}", rank, 2, 60) as group:
        own = X[rank]
        whole = opforge.collective_gather(own, group)
        np.testing.assert_array_equal(whole, np.concatenate(X[:2]), strict=True)
        share = whole[2 * rank : 2 * rank + 2]
        keywords = {"merge_op": "Add", "final_op": "Id", "order": "Pairs"}
        opforge.collective_reduce_scatter(whole, group, **keywords, out=share)
        opforge.collective_gather(share, group, out=whole)
        np.testing.assert_array_equal(whole, 2 * np.concatenate(X[:2]), strict=True)
        np.testing.assert_array_equal(opforge.collective_broadcast(own, group, root=1), X[1])
        fused = opforge.collective_reduce_add_rms_norm(own, X[2], X[0, 0], group)
        np.testing.assert_equal(fused, opforge.add_rms_norm(X[0] + X[1], X[2], X[0, 0]))
        group.barrier()
        assert opforge.collective_barrier(group) is None
        with pytest.raises(ValueError, match="rank 1 has opf_group_barrier"):
            group.barrier(60) if rank else opforge.collective_gather(own, group)
        with pytest.raises(ValueError, match="must be a multiple of group_size"):
            opforge.collective_reduce_scatter(X, group, **keywords)


def test_the_collectives_of_a_sharded_model():
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(play_a_sharded_layer, [0, 1]))


def test_tensors_of_rank_0():
    close(opforge.sum_squares(X), (X.astype("f8") ** 2).sum())
    close(opforge.arg_max(X[0, 0]), X[0, 0].argmax())
    rate, one, zeros = np.array(0.1, "f4"), np.array(1, "f4"), np.zeros_like(X)
    weight, _, _ = opforge.adam_w(X, X, zeros, zeros, rate, one, one, decay=0)
    np.testing.assert_allclose(weight, X - 0.1 * np.sign(X), atol=1e-5)  # as every first step


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="needs DLPack 1.0")
def test_views_and_expanded_tensors():
    head, wide = X.transpose(1, 0, 2)[..., 8:24], np.zeros((3, 2, 40), "f4")
    opforge.rms_norm(head, X[0, 0, :16], out=wide.transpose(1, 0, 2)[..., :16])
    close(wide[..., :16], rms_norm(X[..., 8:24], X[0, 0, :16]))
    assert not wide[..., 16:].any()
    for b in X[0, 0], np.broadcast_to(X[0, 0], X.shape):
        close(opforge.dot(X, b), X.astype("f8") @ X[0, 0])

    turned, zero, one = X.copy(), np.zeros(20, "f4"), np.ones(20, "f4")
    halves = turned[..., :20], turned[..., 20:]
    opforge.rope(*halves, zero, one, out=halves)
    close(turned, np.concatenate([-X[..., 20:], X[..., :20]], axis=-1))


def test_a_type_that_only_an_output_has():
    x = np.float32([0.5, 1.5, -160])
    assert opforge.cast(x, "i8").tolist() == [0, 2, -128]
    assert opforge.cast(x, out=np.zeros(3, "i4")).tolist() == [0, 2, -160]
    with pytest.raises(ValueError, match="DstT"):
        opforge.cast(x)
    with pytest.raises(ValueError, match="NumPy has no float8_e4m3fn; import ml_dtypes"):
        opforge.cast(x, "f8e4m3")


def test_the_types_of_ml_dtypes():
    """After the test that needs it not to have been imported."""
    ml_dtypes = pytest.importorskip("ml_dtypes")
    for name, kind in [
        ("bf16", ml_dtypes.bfloat16),
        ("f8e4m3", ml_dtypes.float8_e4m3fn),
        ("f8e5m2", ml_dtypes.float8_e5m2),
    ]:
        narrow = opforge.cast(X, name)
        assert narrow.dtype == kind and narrow.tobytes() == X.astype(kind).tobytes()
        np.testing.assert_array_equal(opforge.cast(narrow[1:], "f32"), narrow[1:].astype("f4"))
    with pytest.raises(BufferError):
        opforge.cast(X.astype(ml_dtypes.float8_e4m3fnuz), "f32")
