"""What a kernel's speed will rest on, read from its PTX and machine code for an H100."""

import functools
import re

import emulation
import pytest
from compiling import DISASSEMBLER, Kernel, kernels_of, run
from flavours import GENERATOR, ROOT

pytestmark = pytest.mark.xdist_group("plain")

OPS = ["AddV2", "BiasAdd", "BiasAddGrad", "CollectiveReduceBiasAdd", "Relu", "RMSNorm"]
REGISTERS, THREADS, BLOCK = 65536, 2048, 256  # of a multiprocessor, and of a block

# Bandwidth times latency: 3.35 TB/s for 0.6 us, over 132 multiprocessors, is 15 KiB. A thread does
# not wait on memory all the time, so this asks for three times that.
ENOUGH_IN_FLIGHT = 45 << 10


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    emulation.nvcc()
    out, config = tmp_path_factory.mktemp("out"), tmp_path_factory.mktemp("config")
    assert run("runtime/ninja/configure", config, OPF_CUDA_ARCHS="90-real").returncode == 0
    only = (f"--only={op}:f32,bf16" for op in OPS)
    done = run(GENERATOR, "--specs", "specs", "--specs", "specs/nn", "--out", out, *only)
    assert done.returncode == 0, done.stderr

    @functools.cache
    def of_file(file):
        source = out / f"cuda/{file}.cu"
        source = source if source.exists() else ROOT / f"runtime/cuda/native/{file}.cu"
        return list(kernels_of(source, tmp_path_factory.mktemp(file), config))

    def chosen(file, pattern=""):
        found = [kernel for kernel in of_file(file) if re.search(pattern, kernel.name)]
        assert found, [kernel.name for kernel in of_file(file)]
        return found

    return chosen


PACKED = [
    ("relu", "map_kernel"),
    ("add_v2", "map_kernel"),
    ("bias_add", "map_kernel"),
    ("bias_add_grad", "(columns|rows)_kernel.*packed"),
    ("collective_reduce_bias_add", "merge_kernel"),
]
TRANSPOSING = [
    ("transpose", "turn_tiles<element<(?!unsigned char)"),
    ("transpose", r"gather<element<uint4, 1>, unsigned int"),
]


@pytest.fixture(params=["ptx", "sass"])
def loads_of(request):
    if request.param == "sass" and not DISASSEMBLER:
        pytest.skip("cuobjdump is not installed")
    return getattr(Kernel, f"loads_in_{request.param}")


@pytest.mark.parametrize(("file", "pattern"), PACKED + TRANSPOSING)
def test_enough_bytes_are_in_flight(kernels, loads_of, file, pattern):
    for kernel in kernels(file, pattern):
        least = 1 if file == "transpose" else 16  # which leaves out the values of channels
        widths = max(([w for w in each if w >= least] for each in loads_of(kernel)), key=sum)
        threads = min(THREADS, REGISTERS // (-(-kernel.registers // 8) * 8)) // BLOCK * BLOCK
        assert len(widths) >= 3 and sum(widths) * threads >= ENOUGH_IN_FLIGHT, kernel.name


def test_every_transpose_has_four_loads_in_flight(kernels, loads_of):
    assert min(max(map(len, loads_of(kernel))) for kernel in kernels("transpose")) >= 4


@pytest.mark.parametrize(("file", "pattern"), [*PACKED, ("add_v2", "views_kernel")])
def test_f32_and_bf16_move_16_bytes_at_a_time(kernels, file, pattern):
    assert len(kernels(file, pattern)) >= 2
    for kernel in kernels(file, pattern):
        text = "\n".join(kernel.lines)
        assert re.search(r"ld\.global(\.nc)?\.v4\.[ubf]32", text)
        assert "grad" in file or re.search(r"st\.global\.v4\.[ubf]32", text)


@pytest.mark.parametrize("file", [file for file, _ in PACKED] + ["transpose", "random_uniform"])
def test_nothing_divides_contracts_or_is_atomic(kernels, file):
    for kernel in kernels(file):
        assert not re.search(r"\b(atom|red|div|rem|fma)\.", "\n".join(kernel.lines)), kernel.name


def test_rows_in_packs_are_read_once_and_all_at_once(kernels, loads_of):
    for kernel in kernels("rms_norm", "phases_kernel<in_packs"):
        text, pack = "\n".join(kernel.lines), 8 if "bf16>" in kernel.name else 16
        assert len(re.findall(r"\bld\.global", text)) == 8 + 8, kernel.name  # x, and weight
        first = next(widths for widths in loads_of(kernel) if widths)
        assert first == [pack] * 8
        assert REGISTERS // kernel.registers * sum(first) >= ENOUGH_IN_FLIGHT
        assert not re.search(r"\b(atom|red|fma)\.", text)


def test_other_rows_are_copied_in_words_that_nothing_waits_for_singly(kernels):
    """The loop that asks for words has no other load, and the one wait comes after it."""
    for kernel in kernels("rms_norm", "phases_kernel<singly"):
        text = "\n".join(kernel.lines)
        loops = re.findall(r"^(\$\w+):\n([^:]*?)bra \1$", text, re.M)
        copying = [body for _, body in loops if re.search(r"cp\.async\.cg\S* .*, 16\n", body)]
        assert len(copying) == 2, kernel.name  # x, and weight
        assert not any(re.search(r"wait|\bld\.(?!param)|bar\.", body) for body in copying)
        assert not re.search(r"\b(atom|red|fma)\.", text)


def test_a_pack_finds_its_channels_in_32_bits(kernels):
    """From one pack's store to the next, by each way but that for huge tensors."""
    (kernel,) = kernels("bias_add", "map_kernel.*bf16")
    paths = list(kernel.paths("st.global.v4", avoiding="mul.hi.u64"))
    loads_of_one = {sum("ld.global.u16" in line for line in path) for path in paths}
    assert loads_of_one >= {0, 2, 8}  # channels in packs, planes such as 7x7, and 3 channels
    assert max(sum("mul.hi.u32" in line for line in path) for path in paths) == 2
    in_one_tile = [path for path in paths if sum("ld.global.v4" in line for line in path) <= 1]
    assert max(map(len, in_one_tile)) <= 200  # the longest is for planes below 8
