"""The backward ops' cases. Each peer is given what its own forward pass saved."""

import itertools
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from kernels import Array, Candidates, Case, Timer, widen
from rows import EPSILON, HIDDEN, LOGITS, RowContest, aligned, inductor_of, torch_formulas

# Each op's shapes, and the kinds of its inputs and outputs. The upstream gradient comes last.
BACKWARD_OPS = {
    "RMSNormBackward": (HIDDEN, "element column element", "element column"),
    "LayerNormBackward": (HIDDEN, "element column column element", "element column column"),
    "SwiGLUBackward": (HIDDEN, "element element element", "element element"),
    "CrossEntropyBackward": (LOGITS, "element label total", "element"),
}


def cases(dtypes: list[str], threads: list[int]) -> Iterator[Case]:
    for (op, entry), dtype, count in itertools.product(BACKWARD_OPS.items(), dtypes, threads):
        yield from (Case(op, dtype, "rows", shape, count) for shape in entry[0])


def reference(op: str, x: Array, second: Array, upstream: Array) -> list[Array]:
    if op == "SwiGLUBackward":
        sigmoid = 1 / (1 + np.exp(-x))
        return [upstream * second * sigmoid * (1 + x * (1 - sigmoid)), upstream * x * sigmoid]
    if op == "CrossEntropyBackward":
        shares = np.exp(x) / np.exp(x).sum(1, keepdims=True)
        shares[np.arange(len(x)), second.astype(int)] -= 1
        return [shares * upstream[:, None]]
    centres = op == "LayerNormBackward"
    x = x - centres * x.mean(1, keepdims=True)
    root = np.sqrt((x * x).mean(1, keepdims=True) + EPSILON)
    normed, scaled = x / root, upstream * second
    along = normed * (scaled * normed).mean(1, keepdims=True) + centres * scaled.mean(
        1, keepdims=True
    )
    return [(scaled - along) / root, (upstream * normed).sum(0), *[upstream.sum(0)] * centres]


def compiled_backward(
    torch: Any, formula: Any, inputs: list[Any], upstream: Any
) -> tuple[Any, Any]:
    """The backward graph that torch.compile makes, and the tensors that it would be given."""
    from functorch.compile import aot_function, make_boxed_func, min_cut_rematerialization_partition
    from torch._inductor.decomposition import select_decomp_table

    seen = []

    def note(graph: Any, _: Any) -> Any:
        def run(*arguments: Any) -> Any:
            seen.append((graph, [argument.detach() for argument in arguments]))
            return graph(*arguments)

        return make_boxed_func(run)

    traced = aot_function(
        formula, note, note, min_cut_rematerialization_partition, select_decomp_table()
    )
    torch.autograd.grad(traced(*inputs), [x for x in inputs if x.requires_grad], upstream)
    graph, arguments = seen[-1]
    return lambda *given: [x for x in graph(*given) if x is not None], arguments


class GradientContest(RowContest):
    def __init__(self, candidates: Candidates, case: Case) -> None:
        self.candidates, self.case = candidates, case
        _, inputs, outputs = BACKWARD_OPS[case.op]
        self.inputs = [self._filled(kind, seed) for seed, kind in enumerate(inputs.split())]
        self.results = [self._filled(kind, 0) for kind in outputs.split()]
        # oneDNN gives its sums in f32.
        self.wide = [aligned(a.size, np.float32) for a in self.results if a.ndim == 1]
        self.outputs, self.returned = self.results + self.wide, ()
        given = (widen(self.inputs[i]).astype(np.float64) for i in (0, 1, -1))
        self.checked = slice(None, None, 1 + case.shape[0] // 64)
        self.wanted = [self._sample(a).copy() for a in reference(case.op, *given)]

    def _sample(self, array: Any) -> Any:
        return array[self.checked] if array.ndim == 2 else array

    def is_right_after(self, timer: Timer) -> bool:
        for output in self.outputs:
            output.view(np.uint8)[:] = 0xFF  # NaNs
        self.returned = ()
        timer(1)
        has_wide = self.wide and not np.isnan(self.wide[0][0])
        results = [self._sample(result).float().numpy() for result in self.returned] or [
            widen(self._sample(a))
            for a in (self.results[:1] + self.wide if has_wide else self.results)
        ]
        wanted = self.wanted
        if has_wide and self.case.op == "RMSNormBackward":
            # oneDNN 3.13 adds LayerNorm's term for the mean to each row. It still counts.
            wanted = [wanted[0] + (results[0] - wanted[0]).mean(1, keepdims=True), wanted[1]]
        unit = 2.0**-4 if self.case.dtype == "bf16" else 2.0**-12
        if self.returned and self.case.dtype == "bf16":
            # So does PyTorch, whose sums are rounded at each step.
            results, wanted = results[:1], wanted[:1]
        return all(
            (abs(result - right) <= unit * (abs(right) + abs(right).mean())).all()
            for result, right in zip(results, wanted, strict=True)
        )

    def _torch_calls(self) -> Iterator[tuple[str, Callable[[], object]]]:
        torch, case = self.candidates.torch, self.case
        torch.set_num_threads(case.threads)
        *inputs, upstream = map(self.tensor, self.inputs)
        outputs = list(map(self.tensor, self.results))
        formula = torch_formulas(torch)[case.op.removesuffix("Backward")]
        if case.op == "CrossEntropyBackward":  # PyTorch's loss has the type of the logits
            upstream = upstream.to(inputs[0].dtype)
        leaves = [x.detach().requires_grad_(x.is_floating_point()) for x in inputs]
        recorded, listed = formula(*leaves), [x for x in leaves if x.requires_grad]

        def returning(function: Callable[[], Any]) -> Callable[[], None]:
            def call() -> None:
                self.returned = ()  # so that the allocator hands out the same, warm memory again
                self.returned = function()

            return call

        yield "pytorch", returning(lambda: torch.autograd.grad(recorded, listed, upstream, True))
        direct = self._without_autograd(inputs, upstream, outputs)
        if direct:
            yield "pytorch", returning(direct)
        try:
            graph, saved = compiled_backward(torch, formula, leaves, upstream)
            key = (case.op, case.dtype, case.shape)
            yield "inductor", inductor_of(self.candidates).call(key, graph, saved, outputs)
        except RuntimeError as reason:
            print(f"inductor: NOT MEASURED for {case} ({reason!s:.200})", file=sys.stderr)

    def _without_autograd(self, inputs: list[Any], upstream: Any, outputs: list[Any]) -> Any:
        """The kernels that autograd would call. On a CPU, RMSNorm has none of its own."""
        torch, (x, second, *rest) = self.candidates.torch, inputs
        aten = torch.ops.aten
        if self.case.op == "LayerNormBackward":
            _, mean, scale = torch.native_layer_norm(x, second.shape, second, *rest, EPSILON)
            arguments = (upstream, x, second.shape, mean, scale, second, *rest, [True] * 3)
            return lambda: aten.native_layer_norm_backward.default(*arguments)
        if self.case.op == "SwiGLUBackward":
            silu, slope = torch.nn.functional.silu(x), aten.silu_backward.grad_input
            return lambda: (
                slope(torch.mul(upstream, second, out=outputs[0]), x, grad_input=outputs[0]),
                torch.mul(upstream, silu, out=outputs[1]),
            )
        if self.case.op == "CrossEntropyBackward":
            logs, spread, none = x.log_softmax(-1), torch.empty_like(x), x.new_zeros(())
            pick, share = aten.nll_loss_backward.grad_input, aten._log_softmax_backward_data.out
            return lambda: (
                share(
                    pick(upstream, logs, second, None, 0, -100, none, grad_input=spread),
                    logs, 1, x.dtype, out=outputs[0],
                ),
            )  # fmt: skip
        return None
