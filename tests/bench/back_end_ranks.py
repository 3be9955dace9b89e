"""Times our back end and Gloo in turns, on two processes that have a group of each."""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable

import gpt2
import opforge.torch  # noqa: F401
import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

RANKS, CONTEXT, TOKENS = 2, 64, 64
Groups = dict[str, dist.ProcessGroup]
Steps = dict[str, Callable[[], object]]


def report(op: str, shape: object, steps: Steps, rounds: int, calls: int) -> None:
    """The median time of a call. Each takes a turn of some calls a round, the first to warm up."""
    samples: dict[str, list[int]] = {impl: [] for impl in steps}
    for _ in range(1 + rounds):
        for impl, step in steps.items():
            dist.barrier()
            for _ in range(calls):
                start = time.perf_counter_ns()
                step()
                samples[impl].append(time.perf_counter_ns() - start)
    for impl, times in samples.items() if dist.get_rank() == 0 else ():
        print(op, shape, impl, round(statistics.median(times[calls:])), flush=True)


def time_all_reduce(groups: Groups, rounds: int) -> None:
    for size, calls in (4 << 10, 100), (64 << 10, 50), (1 << 20, 20), (16 << 20, 4):
        pattern = torch.arange(size // 4) % 16.0
        for group in groups.values():
            dist.all_reduce(data := pattern + dist.get_rank(), group=group)
            assert torch.equal(data, 2 * pattern + 1)
        data.zero_()
        steps: Steps = {
            impl: lambda group=group, data=data: dist.all_reduce(data, group=group)
            for impl, group in groups.items()
        }
        report("dist.all_reduce", len(data), steps, 3 * rounds, calls)


@torch.inference_mode()
def time_decoding(groups: Groups, weights: gpt2.Weights, rounds: int) -> None:
    own = gpt2.share_of(weights, dist.get_rank(), RANKS)
    ids = torch.arange(CONTEXT + 1) * 7 % len(weights["wte.weight"])
    layers = sum(name.endswith("ln_1.bias") for name in weights)
    heads = len(weights["ln_f.bias"]) // gpt2.HEAD // RANKS
    cache = torch.zeros(layers, 2, heads, CONTEXT + 1, gpt2.HEAD)
    gpt2.logits(own, ids[:-1], groups["gloo"], cache)
    steps: Steps = {
        impl: lambda group=group: gpt2.logits(own, ids[-1:], group, cache, CONTEXT)
        for impl, group in groups.items()
    }
    wanted = gpt2.logits(weights, ids)[-1]
    for step in steps.values():
        torch.testing.assert_close(step(), wanted, rtol=1e-4, atol=1e-3)
    report("TensorParallelDecode", 1, steps, 3 * rounds, 8)


def time_ddp(groups: Groups, weights: gpt2.Weights, rounds: int) -> None:
    ids = torch.arange(TOKENS + 1) * (7 + dist.get_rank()) % len(weights["wte.weight"])

    def trainer(group: dist.ProcessGroup) -> Callable[[], torch.Tensor]:
        model = DistributedDataParallel(
            gpt2.Trained(weights), process_group=group, gradient_as_bucket_view=True
        )
        optimizer = torch.optim.SGD(model.parameters(), lr=1e-4)

        def step() -> torch.Tensor:
            optimizer.zero_grad()
            (loss := model(ids)).backward()
            optimizer.step()
            return loss.detach()

        return step

    steps: Steps = {impl: trainer(group) for impl, group in groups.items()}
    for _ in range(2):  # DDP arranges its buckets anew for the second
        torch.testing.assert_close(*(step() for step in steps.values()))
    report("DDPStep", TOKENS, steps, rounds, 1)


def run_rank(rank: int, store: str, options: argparse.Namespace, weights: gpt2.Weights) -> None:
    torch.set_num_threads(1)
    dist.init_process_group("opforge", f"file://{store}", rank=rank, world_size=RANKS)
    groups = {"opforge": dist.group.WORLD, "gloo": dist.new_group(backend="gloo")}
    if "dist.all_reduce" in options.ops:
        time_all_reduce(groups, options.rounds)
    if "TensorParallelDecode" in options.ops:
        time_decoding(groups, weights, options.rounds)
    if "DDPStep" in options.ops:
        time_ddp(groups, weights, options.rounds)
    dist.destroy_process_group()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ops", nargs="+")
    parser.add_argument("--model", help="a GPT-2's safetensors file (default: a tiny made-up one)")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:RANKS])
    torch.set_num_threads(1)
    weights = gpt2.read_weights(options.model) if options.model else gpt2.made_up_weights()
    with tempfile.TemporaryDirectory() as folder:
        arguments = f"{folder}/store", options, weights
        torch.multiprocessing.start_processes(run_rank, arguments, RANKS, start_method="fork")


if __name__ == "__main__":
    main()
