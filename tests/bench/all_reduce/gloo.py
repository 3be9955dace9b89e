"""Usage: gloo.py RANKS MILLISECONDS sum:dtype:count...   Times PyTorch's Gloo, call by call."""

import os
import statistics
import sys
import tempfile
import time

import torch
import torch.distributed as dist


def time_message(rank, size, budget_ns, dtype, count):
    pattern = torch.arange(count) % 16
    held = (pattern + rank).to({"f32": torch.float32, "bf16": torch.bfloat16}[dtype])
    data, samples, spent = torch.empty_like(held), [], torch.zeros(1)
    while len(samples) < 4 or spent.item() < budget_ns * size:
        data.copy_(held)
        spent[0] = sum(samples[1:])
        dist.all_reduce(spent)  # also a barrier
        start = time.perf_counter_ns()
        dist.all_reduce(data)
        samples.append(time.perf_counter_ns() - start)
    if not torch.equal(data, (pattern * size + size * (size - 1) // 2).to(data.dtype)):
        sys.exit("a wrong result from Gloo")
    return statistics.median(samples[1:])


def run_rank(rank, size, store):
    torch.set_num_threads(1)
    dist.init_process_group("gloo", f"file://{store}", rank=rank, world_size=size)
    for kind, dtype, count in (word.split(":") for word in sys.argv[3:]):
        ns = time_message(rank, size, 7e6 * float(sys.argv[2]), dtype, int(count))
        if rank == 0:
            print("gloo", kind, dtype, count, ns, flush=True)
    dist.destroy_process_group()


if __name__ == "__main__":
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    ranks = int(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.start_processes(
            run_rank, (ranks, f"{folder}/store"), ranks, start_method="fork"
        )
