"""Autograd, torch.compile, torch.export and opcheck. PyTorch's own ops give the expected values."""

import io
import sys
import warnings
from pathlib import Path

import opforge
import torch
import torch.nn.functional as F
from torch.testing import assert_close
from torch_checks import refuses, run_checks

warnings.filterwarnings("error", "(?s).*opforge")
torch.manual_seed(19)
own = opforge.build(Path(__file__).parent / "torch_specs")


def leaf(*shape, dtype=torch.float32):
    return torch.randn(shape, dtype=dtype).requires_grad_()


def as_tuple(result):
    return result if isinstance(result, tuple) else (result,)


def rope(left, right, cosine, sine):
    return left * cosine - right * sine, right * cosine + left * sine


def masked_softmax(x, length):
    kept = torch.arange(x.shape[-1]) < length[..., None]
    return (x / 2).masked_fill(~kept, -torch.inf).softmax(-1)


def own_softmax(x, gate, fixed):
    y = x * gate.sigmoid() * 3 + fixed
    return y, y.sum(-1), torch.full(x.shape[:-1], x.shape[-1])


def cases(rows=3, columns=20):
    """Ours, the same in PyTorch, and the inputs."""
    x, other, weight, bias = (leaf(*s) for s in [(2, rows, columns)] * 2 + [(columns,)] * 2)
    angle, wide = torch.randn(rows, columns), torch.float64
    return [
        (opforge.rms_norm, lambda x, w: F.rms_norm(x, w.shape, w, 1e-6), (x, weight)),
        (
            lambda *inputs: opforge.add_rms_norm(*inputs, epsilon=0.5),
            lambda x, r, w: (x + r, F.rms_norm(x + r, w.shape, w, 0.5)),
            (x, other, weight),
        ),
        (opforge.layer_norm, lambda x, w, b: F.layer_norm(x, w.shape, w, b), (x, weight, bias)),
        (opforge.softmax, lambda x: x.softmax(-1), (x,)),
        (opforge.log_softmax, lambda x: x.log_softmax(-1), (x,)),
        (
            lambda x, length: opforge.masked_softmax(x, length, 0.5),
            masked_softmax,
            (x, torch.arange(rows, dtype=torch.int32) + 2),
        ),
        (
            opforge.cross_entropy,
            lambda logits, label: F.cross_entropy(logits, label, reduction="none"),
            (leaf(rows, columns), torch.tensor([-100, *range(1, rows)])),
        ),
        (opforge.swi_glu, lambda gate, up: F.silu(gate) * up, (x, other)),
        (opforge.rope, rope, (x, other, angle.cos(), angle.sin())),
        (opforge.relu, F.relu, (x,)),
        (opforge.mul, torch.mul, (x, other)),
        (
            lambda x, bias: opforge.bias_add_relu(x, bias, "NCHW"),
            lambda x, bias: F.relu(x + bias[:, None, None]),
            (leaf(2, columns, rows, 2), bias),
        ),
        (
            lambda *inputs: own.softmax(*inputs, lambda_=3, N="i64"),
            own_softmax,
            (
                leaf(rows, columns, dtype=wide),
                leaf(columns, dtype=wide),
                torch.tensor(2.0).to(wide),
            ),
        ),
    ]


# How a result is used decides the strides of its gradient.
LOSSES = [
    lambda y: y.square().sum(),
    lambda y: y.sum(),
    lambda y: (y.transpose(0, -1).contiguous().flatten() * torch.arange(y.numel()).cos()).sum(),
    lambda y: y[..., ::2].mean(0).square().sum(),
    lambda y: torch.cat([y, y.detach()], -1).sin().sum(),
]


def results_and_gradients(function, inputs, loss):
    results = as_tuple(function(*inputs))
    total = sum(loss(y) for y in results if y.is_floating_point())
    return results, torch.autograd.grad(total, [x for x in inputs if x.requires_grad])


def agrees(ours, theirs, inputs, loss=LOSSES[2]):
    found, wanted = (results_and_gradients(each, inputs, loss) for each in (ours, theirs))
    assert_close(found, wanted, rtol=1e-4, atol=1e-4)


def check_gradients():
    for case in cases():
        for loss in LOSSES:
            agrees(*case, loss)
    assert "opforge._operators" not in sys.modules and "torch._dynamo" not in sys.modules


def check_views_and_unused_results():
    packed, weight = leaf(4, 2, 8), leaf(8)
    agrees(lambda p: opforge.swi_glu(*p.unbind(1)), lambda p: F.silu(p[:, 0]) * p[:, 1], (packed,))
    agrees(
        lambda p, w: opforge.add_rms_norm(p, p, w)[1],
        lambda p, w: F.rms_norm(p + p, (8,), w, 1e-6),
        (packed, weight),
    )
    constant = torch.randn(4, 2, 8)
    agrees(lambda p: opforge.mul(constant.numpy(), p), lambda p: constant * p, (packed,))
    assert type(opforge.rms_norm(packed, weight).grad_fn).__name__ == "RMSNormBackward"
    opforge.rms_norm(packed[:0], weight).sum().backward()
    assert not weight.grad.any()
    half = leaf(4, 8, dtype=torch.bfloat16)
    opforge.softmax(half)[:, 0].sum().backward()
    wanted = torch.autograd.grad(half.float().softmax(-1)[:, 0].sum(), half)[0]
    assert_close(half.grad, wanted)


def check_a_saved_input_that_is_overwritten():
    x = leaf(5) * 1
    y = opforge.relu(x)
    x.neg_()
    refuses("modified by an inplace", y.sum().backward, kind=RuntimeError)


def check_only_a_gradient_that_is_needed_is_refused():
    x, weight = leaf(3, 4), leaf(4)
    assert torch.equal(opforge.arg_max(x), x.argmax(-1))
    assert torch.equal(opforge.arg_max(x, out=torch.empty(3, dtype=torch.int64)), x.argmax(-1))
    norm = opforge.sum_squares(x)
    assert_close(norm, x.square().sum())
    refuses("SumSquares: the gradient of x is needed, but its spec has no", norm.backward)
    assert_close(torch.autograd.grad(norm * weight.sum(), weight)[0], norm.expand(4))
    turned = opforge.rope(x, x, weight, weight.detach())[0]
    refuses("gradient of cosine is needed, but its spec does not list", turned.sum().backward)
    refuses("a call with out records none", lambda: opforge.relu(x, out=torch.empty(3, 4)))
    refuses("inside a transform", torch.func.grad(lambda x: opforge.relu(x).sum()), x.detach())
    jacobian = torch.autograd.functional.jacobian
    refuses("inside a transform", lambda: jacobian(opforge.softmax, weight, vectorize=True))


def check_a_second_derivative_is_refused():
    x = leaf(3, 4)
    for loss in LOSSES[:2]:
        (slope,) = torch.autograd.grad(loss(opforge.log_softmax(x)), x, create_graph=True)
        assert_close(slope, torch.autograd.grad(loss(x.log_softmax(-1)), x)[0])
        refuses("there is no second derivative", slope.sum().backward)


def check_checkpointing():
    inputs = leaf(3, 4), leaf(4)
    checkpoint = torch.utils.checkpoint.checkpoint
    agrees(
        lambda *inputs: checkpoint(opforge.rms_norm, *inputs, use_reentrant=False),
        opforge.rms_norm,
        inputs,
    )


def compiled(function, **options):
    return torch.compile(function, fullgraph=True, **{"backend": "aot_eager"} | options)


def all_at_once(chosen, side):
    counts = [len(case[2]) for case in chosen]
    functions = [case[side] for case in chosen]

    def function(*inputs):
        results = []
        for each, count in zip(functions, counts, strict=True):
            results += as_tuple(each(*inputs[:count]))
            inputs = inputs[count:]
        return tuple(results)

    return function


def inputs_of(chosen):
    return [x for case in chosen for x in case[2]]


def check_compiling():
    """This is the first that needs the operators, so torch.compile itself has to bring them in."""
    assert "opforge._operators" not in sys.modules
    agrees(compiled(all_at_once(cases(), 0)), all_at_once(cases(), 1), inputs_of(cases()))
    agrees(compiled(opforge.softmax), lambda x: x.softmax(-1), (leaf(3, 4),))


def check_one_graph_serves_every_size():
    def pick(*sizes):
        return [cases(*sizes)[i] for i in (0, 6, 11, 12)]

    function = compiled(all_at_once(pick(), 0), dynamic=True)
    agrees(function, all_at_once(pick(), 1), inputs_of(pick()))
    with torch.compiler.set_stance("fail_on_recompile"):
        agrees(function, all_at_once(pick(), 1), inputs_of(pick(5, 37)))


def check_inductor():
    """It has no C++ to write here, and need not probe the CPU: both would take many seconds."""

    def block(x, weight, up):
        return opforge.swi_glu(opforge.rms_norm(x, weight), up.T).T

    def in_pytorch(x, weight, up):
        return (F.silu(F.rms_norm(x, weight.shape, weight, 1e-6)) * up.T).T

    function = compiled(block, backend="inductor", options={"cpp.vec_isa_ok": True})
    agrees(function, in_pytorch, (leaf(4, 8), leaf(8), leaf(8, 4)))


def check_compiling_out_and_attributes():
    def function(x, state, narrow, wide):
        opforge.add_v2(x, state, out=state)
        return opforge.cast(x, out=narrow), own.salt(wide, by=2**63 + 1)

    x, state, narrow = torch.tensor([1.5, 300]), torch.ones(2), torch.empty(2, dtype=torch.int8)
    wide = torch.tensor([2**63, 2**64 - 1], dtype=torch.uint64)
    assert [each.tolist() for each in compiled(function)(x, state, narrow, wide)] == [
        [2, 127],
        [0, 1],
    ]
    assert state.tolist() == [2.5, 301] and narrow.tolist() == [2, 127]
    assert compiled(lambda x: opforge.relu(x.T))(torch.eye(2) - 1).tolist() == [[0, 0], [0, 0]]
    refuses("weight has 3 elements", compiled(opforge.rms_norm), x, torch.ones(3), kind=Exception)


def check_compiling_what_has_no_gradient():
    x = leaf(3, 4)
    norm = compiled(opforge.sum_squares)(x)
    assert_close(norm, x.square().sum())
    refuses("SumSquares: the gradient of x is needed", norm.backward)


def check_compiling_keeps_effects():
    def function(condition, x):
        opforge.assert_(condition, [x])
        return x + 1

    function = compiled(function)
    assert function(torch.tensor(True), torch.ones(1)) == 2
    refuses("assertion failed", function, torch.tensor(False), torch.ones(1), kind=opforge.Error)


def check_compiling_beside_numpy():
    function = torch.compile(lambda x: opforge.add_v2(x, x.numpy()) + 1, backend="eager")
    assert function(torch.ones(2)).tolist() == [3, 3]


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.randn(8, dtype=torch.float64))

    def forward(self, x, order):
        y = opforge.rms_norm(x, self.weight)
        gated = own.softmax(y, self.weight, torch.ones((), dtype=x.dtype))
        return *gated, opforge.arg_max(y), opforge.transpose(x, order)


def check_exporting():
    model, order = Model(), torch.tensor([1, 0], dtype=torch.int32)
    x, longer = torch.randn(3, 8).double(), torch.randn(7, 8).double()
    for is_strict in False, True:
        shapes = {0: torch.export.Dim("rows")}, None
        program = torch.export.export(model, (x, order), dynamic_shapes=shapes, strict=is_strict)
        assert "torch.ops.opforge.rms_norm.default" in program.graph_module.code
        y, total, count, index, _ = (
            node.meta["val"] for node in program.graph.output_node().args[0]
        )
        assert isinstance(y.shape[0], torch.SymInt) and y.shape[1] == 8
        assert total.shape == count.shape == index.shape == y.shape[:1]
        assert (count.dtype, index.dtype) == (torch.int32, torch.int64)
        assert_close(program.module()(longer, order), model(longer, order))
    file = io.BytesIO()
    torch.export.save(program, file)
    with warnings.catch_warnings(action="ignore"):
        assert_close(torch.export.load(file).module()(longer, order), model(longer, order))


def check_every_op_is_an_operator():
    for name in [*opforge._ops.__all__, *opforge._nn.__all__]:
        assert getattr(torch.ops.opforge, name).default


def check_no_derivative_is_dropped():
    x, weight = torch.randn(2, 3), torch.ones(3)
    refuses(
        "forward AD",
        lambda: torch.func.jvp(lambda x: x + torch.ops.opforge.rms_norm(x, weight), (x,), (x,)),
    )
    refuses(
        "epsilon requires a gradient", lambda: opforge.rms_norm(leaf(3), weight, epsilon=leaf())
    )


def check_opcheck():
    ops, x, weight = torch.ops.opforge, leaf(3, 8), leaf(8)
    plain, one = x.detach(), torch.tensor(1.0)
    for op, inputs, attributes in [
        (ops.rms_norm, (x, weight), {"epsilon": 0.1}),
        (ops.add_rms_norm, (leaf(8, 3).T.detach().requires_grad_(), x, weight), {}),
        (ops.cross_entropy, (x, torch.tensor([1, 7, 0])), {}),
        (ops.arg_max, (x,), {}),
        (ops.quantize_rows, (plain,), {"Q": "i8"}),
        (ops.bias_add_grad, (torch.randn(2, 3, 4, 5),), {"data_format": "NCHW"}),
        (ops.sum_squares, (plain,), {}),
        (ops.adam_w, (plain, plain, plain, plain.abs(), one, one, one), {}),
    ]:
        assert set(torch.library.opcheck(op.default, inputs, attributes).values()) == {"SUCCESS"}


run_checks(globals())
print("checked")
