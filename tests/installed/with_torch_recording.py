"""A call that PyTorch would have had to see gives the right result or an exception."""

import functools
import sys
import warnings

import opforge
import torch
import torch.distributed
import torch_checks
from torch._subclasses import FakeTensorMode
from torch.autograd import forward_ad
from torch.distributed.tensor import distribute_tensor, init_device_mesh
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils.flop_counter import FlopCounterMode

warnings.simplefilter("ignore")
HAS_EXCHANGE = "--without-exchange" not in sys.argv
if not HAS_EXCHANGE:  # as older releases are
    torch.Tensor.__dlpack_c_exchange_api__ = None

X, OTHER = torch.tensor([-2.0, 3, -4]), torch.tensor([-5.0, 7, 1])
ROWS = torch.stack([X, OTHER])


refuses = functools.partial(torch_checks.refuses, kind=opforge.InvalidArgumentError)


def relu_plus_one(x):
    return opforge.relu(x) + 1


def overwrite_a_saved_tensor(write):
    x, w = X.clone(), torch.ones(3, requires_grad=True)
    loss = (w * x).sum()
    write(x)
    loss.backward()
    return w.grad.tolist()


def check_autograd_notices_a_write():
    for write in [
        lambda x: opforge.relu(x, out=x),
        lambda x: opforge.relu(OTHER[1:].numpy(), out=x.detach()[1:]),
    ]:
        refuses("modified by an inplace", overwrite_a_saved_tensor, write, kind=RuntimeError)
    for leave in [
        opforge.relu,
        lambda x: opforge.relu(x, out=torch.empty(3)),
        lambda x: refuses("the result is", lambda: opforge.relu(ROWS, out=x)),
    ]:
        assert overwrite_a_saved_tensor(leave) == [-2, 3, -4]


def check_a_collective_that_fails_counts_as_a_write():
    with opforge.Group("recording", 0, 1) as group:
        group.abort()
        x = X.clone()
        keywords = {"merge_op": "Add", "final_op": "Id", "out": x}
        refuses(
            "aborted",
            lambda: opforge.collective_reduce(x, group, **keywords),
            kind=opforge.GroupError,
        )
        assert x._version == 1


def check_parameters():
    for mode in torch.no_grad, torch.inference_mode:
        weight = torch.nn.Parameter(X.clone())
        assert opforge.relu(weight).requires_grad
        refuses("requires a gradient", lambda weight=weight: opforge.relu(X, out=weight))
        with mode():
            result = opforge.relu(weight)
            assert result.tolist() == [0, 3, 0] and not result.requires_grad
            assert opforge.add_v2(result, X, out=result).tolist() == [-2, 6, -4]
            assert opforge.add_v2(weight, X, out=weight) is weight
        assert weight.tolist() == [-4, 6, -8] and weight._version == 1


class Logging(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, function, types, arguments=(), keywords=None):
        return function(*arguments, **keywords or {})


def check_recorders():
    graphs = [make_fx(relu_plus_one)(X), make_fx(relu_plus_one, pre_dispatch=True)(X)]
    for mode in torch.enable_grad, torch.no_grad, torch.inference_mode:
        with mode():
            graphs.append(torch.jit.trace(relu_plus_one, X))
    assert [graph(OTHER).tolist() for graph in graphs] == [[1, 8, 2]] * 5
    as_released = functools.partial(opforge._native.bind("Relu"), None)
    refuses("ProxyTorchDispatchMode is recording", make_fx(lambda x: as_released(x)), X)
    refuses("requires a gradient", as_released, torch.nn.Parameter(X))
    out, array = OTHER.clone(), X.numpy()
    with FakeTensorMode(allow_non_fake_inputs=True):
        refuses("every tensor must be its own", lambda: opforge.relu(array, out=out))
    assert torch.equal(out, OTHER)
    for watcher in Logging(), FlopCounterMode(display=False):
        with watcher:
            assert relu_plus_one(X).tolist() == [1, 4, 1]
    with torch.device("cpu"):
        assert relu_plus_one(X).tolist() == [1, 4, 1]


def check_tangents():
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(X.clone(), OTHER)
        refuses("has a tangent", opforge.add_v2, X, dual)
        refuses("has a tangent", lambda: opforge.relu(X, out=dual))
        assert relu_plus_one(X).tolist() == [1, 4, 1]
        assert forward_ad.unpack_dual(Relu.apply(dual)).tangent.tolist() == [0, 7, 0]


class Relu(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.is_positive = x > 0
        return opforge.relu(x)

    @staticmethod
    def backward(context, gradient):
        return gradient * context.is_positive

    jvp = backward


@torch.library.custom_op("checks::relu", mutates_args=())
def custom_relu(x: torch.Tensor) -> torch.Tensor:
    return opforge.relu(x)


custom_relu.register_fake(torch.empty_like)


def check_calls_that_pytorch_does_see():
    x = X.clone().requires_grad_()
    Relu.apply(x).sum().backward()
    assert x.grad.tolist() == [0, 1, 0]
    for recorded in [
        make_fx(custom_relu)(X),
        torch.jit.trace(lambda x: custom_relu(x), X),
        torch.jit.trace(lambda x: Relu.apply(x), X),
    ]:
        assert recorded(OTHER).tolist() == [0, 7, 1]
    with torch.inference_mode():
        assert torch.jit.trace(lambda x: Relu.apply(x), X)(OTHER).tolist() == [0, 7, 1]


class Dispatching(torch.Tensor):
    @classmethod
    def __torch_dispatch__(cls, function, types, arguments=(), keywords=None):
        with torch._C._DisableTorchDispatch():
            return function(*arguments, **keywords or {})


def check_a_subclass_with_memory():
    tensor = torch.Tensor._make_subclass(Dispatching, X.clone())
    assert opforge.relu(tensor, out=torch.empty(3)).tolist() == [0, 3, 0]


def check_compiling():
    if HAS_EXCHANGE:
        compiled = torch.compile(relu_plus_one, backend="eager")
        assert [compiled(x).tolist() for x in (X, OTHER)] == [[1, 4, 1], [1, 8, 2]]
        with torch.device("cpu"):
            assert compiled(OTHER).tolist() == [1, 8, 2]


def check_tensors_with_no_memory():
    """A row after the first has an offset, so its address is not NULL."""
    store = torch.distributed.HashStore()
    torch.distributed.init_process_group("gloo", store=store, rank=0, world_size=1)
    freed, shrunk = ROWS.clone(), torch.ones(1 << 24)
    shrunk.untyped_storage().resize_(64)
    cases = [
        (distribute_tensor(ROWS, init_device_mesh("cpu", (1,)))[1], "a DTensor dispatches"),
        (FakeTensorMode().from_tensor(ROWS)[1], "a FakeTensor dispatches"),
        (ROWS.to("meta")[1], "meta device"),
        (torch._efficientzerotensor(2, 3)[1], "has no memory"),
        (freed[1], "has been freed"),
        (shrunk, "spans 67108864 bytes, but its storage has 64"),
        (ROWS.to_sparse(), "layout is torch.sparse_coo"),
        (torch.nested.nested_tensor([X, X[:1]]), "layout is nested"),
    ]
    freed.untyped_storage().resize_(0)
    for tensor, said in cases:
        refuses(said, opforge.relu, tensor)
        refuses(said, lambda tensor=tensor: opforge.relu(X, out=tensor))
    torch.distributed.destroy_process_group()
    for transform in torch.vmap, torch.func.functionalize:
        refuses("inside a transform", transform(lambda x: opforge.relu(x[1:])), ROWS)


torch_checks.run_checks(globals())
print("checked")
