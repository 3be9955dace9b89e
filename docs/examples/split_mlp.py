"""A transformer's MLP block, split over processes: torchrun --nproc-per-node 2 split_mlp.py

Each rank holds a slice of the hidden units, so its second product is a partial sum. One fused call
adds those up over the ranks, and then adds the bias and the residual.
"""

import argparse
import statistics
import sys
import time

import opforge
import torch
import torch.distributed as dist
import torch.nn.functional as F


def load_weights(made_up):
    if made_up:
        random = torch.Generator().manual_seed(1)
        shapes = [(32,), (32,), (32, 128), (128,), (128, 32), (32,)]
        return [torch.randn(shape, generator=random) / 4 for shape in shapes]
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    with safe_open(hf_hub_download("distilbert/distilgpt2", "model.safetensors"), "pt") as file:
        layers, parts = ["ln_2", "mlp.c_fc", "mlp.c_proj"], ["weight", "bias"]
        # The tensors are mapped from the file, where they need not be aligned.
        return [file.get_tensor(f"transformer.h.0.{a}.{b}").clone() for a in layers for b in parts]


def median_times(blocks, x, repeats):
    """In microseconds. The blocks take turns, so that a busy machine slows them alike."""
    times = [[] for _ in blocks]
    for _ in range(repeats):
        for block, own in zip(blocks, times, strict=True):
            dist.barrier()
            block(x)
            start = time.perf_counter()
            block(x)
            own.append(time.perf_counter() - start)
    return [statistics.median(own) * 1e6 for own in times]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--made-up", action="store_true", help="use small random weights")
    parser.add_argument("--tokens", type=int, nargs="+", default=[1, 16, 128])
    parser.add_argument("--repeats", type=int, default=50)
    options = parser.parse_args()

    torch.set_num_threads(1)
    opforge.set_threads(1)
    gain, shift, up, up_bias, down, down_bias = load_weights(options.made_up)
    dist.init_process_group("gloo")
    group = opforge.Group()
    own_up = up.tensor_split(group.size, dim=1)[group.rank].contiguous()
    own_bias = up_bias.tensor_split(group.size)[group.rank]
    own_down = down.tensor_split(group.size)[group.rank]

    def normed(x):
        return F.layer_norm(x, gain.shape, gain, shift)

    def unsplit(x):
        return F.gelu(normed(x) @ up + up_bias, approximate="tanh") @ down + down_bias + x

    def on_opforge(x):
        hidden = normed(x) @ own_up
        partial = opforge.bias_add_gelu(hidden, own_bias, out=hidden) @ own_down
        return opforge.collective_reduce_bias_add(partial, down_bias, x, group, out=partial)

    def on_gloo(x):
        partial = F.gelu(torch.addmm(own_bias, normed(x), own_up), approximate="tanh") @ own_down
        dist.all_reduce(partial)
        return partial.add_(down_bias).add_(x)

    for tokens in options.tokens:
        x = torch.randn(tokens, len(gain), generator=torch.Generator().manual_seed(tokens))
        wanted = unsplit(x)
        error = float((on_opforge(x) - wanted).abs().max() / wanted.abs().max())
        if not error < 1e-5:
            sys.exit(f"the split block differs from the unsplit one by {error:.1e}")
        ours, gloo = median_times([on_opforge, on_gloo], x, options.repeats)
        if group.rank == 0:
            print(
                f"{tokens:4} tokens: matches the unsplit block within {error:.1e};"
                f" opforge {ours:.0f} us, Gloo {gloo:.0f} us"
            )
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
