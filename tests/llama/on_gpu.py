"""Usage: on_gpu.py PROGRAM [--emulated]
The tiny models on cuda:0, against float64 and the CPU's bits. It needs only NumPy."""

import sys
import tempfile
from pathlib import Path

import tiny_llama as tiny


def check(program, folder, config, dtype, length):
    weights, prompt = tiny.save_model(folder, config, dtype), tiny.prompt_of(length)
    on_cpu = tiny.generate(program, folder, prompt, 3)
    on_gpu = tiny.generate(program, folder, prompt, 3, "--device", "cuda:0")
    tiny.assert_near_reference(on_gpu, config, weights, prompt)
    tiny.assert_same_bits(on_gpu, on_cpu)
    longer = prompt + on_gpu.tokens[:2]
    shared = tiny.generate(program, folder, longer, 1, "--device", "cuda:0", "--ranks", 2)
    assert shared.logits.tobytes() == on_cpu.logits[2].tobytes()
    print(f"{dtype}, a prompt of {length}: {on_gpu.hash} on the GPU and on the CPU")


def main(program, emulated=False):
    cases = [(tiny.ODD, "BF16", 4)]
    if not emulated:
        cases += [(tiny.ODD, "F32", 130), (tiny.WIDE, "F16", 63), (tiny.WIDE, "BF16", 70)]
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            check(program, Path(folder), *case)


if __name__ == "__main__":
    main(*sys.argv[1:])
