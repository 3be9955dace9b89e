/* RandomUniform: a thread makes a block of the stream at a time, and stores it at once. */
#include "cpu/native/philox.h"
#include "cuda/kernels/pack.cuh"

namespace {

/* The conversions to 16 bits are exact, and unlike opf_philox_fraction they have no loop. */
template <opf_dtype DTYPE> OPF_DEVICE auto numbers_of(const uint32_t words[4]) {
    if constexpr (DTYPE == OPF_F64) {
        return opf::pack<double, 2>{{opf_philox_f64(words), opf_philox_f64(words + 2)}};
    } else if constexpr (DTYPE == OPF_F32) {
        opf::pack<float, 4> numbers;
        OPF_EACH(i, 4) numbers[i] = opf_philox_float(words[i], 23);
        return numbers;
    } else {
        opf::pack<uint16_t, 4> numbers;
        OPF_EACH(i, 4) {
            numbers[i] = DTYPE == OPF_F16 ? opf::to_f16(opf_philox_float(words[i], 10))
                                          : opf::to_bf16(opf_philox_float(words[i], 7));
        }
        return numbers;
    }
}

template <class T, int N>
OPF_DEVICE void store_block(char *data, size_t count, size_t block, opf::pack<T, N> numbers) {
    if ((block + 1) * N <= count && (uintptr_t)data % sizeof numbers == 0)
        return opf::write(data, opf::packed<N>{block * N}, numbers);
    OPF_EACH(i, N) {
        if (block * N + i < count)
            reinterpret_cast<T *>(data)[block * N + i] = numbers[i];
    }
}

template <opf_dtype DTYPE>
OPF_GLOBAL fill(opf_philox_stream stream, size_t blocks, char *data, size_t count) {
#pragma unroll 1
    for (size_t block = opf::thread_index(); block < blocks; block += opf::thread_count()) {
        uint32_t words[4];
        opf_philox_words(stream, block, words);
        store_block(data, count, block, numbers_of<DTYPE>(words));
    }
}

} // namespace

extern "C" opf_status opf_random_uniform_cuda(const opf_call *call, const opf_cuda_target *target,
                                              opf_error *error) {
    const opf_view &output = call->output_views[0];
    const opf_dtype dtype = call->outputs[0]->dtype;
    const size_t each = opf_philox_per_block(dtype), blocks = (output.elements + each - 1) / each;
    const auto kernel = dtype == OPF_F64   ? fill<OPF_F64>
                        : dtype == OPF_F32 ? fill<OPF_F32>
                        : dtype == OPF_F16 ? fill<OPF_F16>
                                           : fill<OPF_BF16>;
    return opf_cuda_check(opf::launch(target, (blocks + OPF_CUDA_THREADS - 1) / OPF_CUDA_THREADS,
                                      kernel, opf_philox_claim(call), blocks, output.data,
                                      output.elements),
                          call->op->name, error);
}
