/* RandomUniform: a thread makes a block of the stream at a time. */
#include "cpu/native/philox.h"
#include "cuda/kernels/launch.cuh"

namespace {

OPF_GLOBAL fill(opf_philox_stream stream, opf_dtype dtype, size_t blocks, void *data,
                size_t count) {
    for (size_t block = opf::thread_index(); block < blocks; block += opf::thread_count())
        opf_philox_fill(stream, dtype, block, data, count);
}

} // namespace

extern "C" opf_status opf_random_uniform_cuda(const opf_call *call, const opf_cuda_target *target,
                                              opf_error *error) {
    const opf_view &output = call->output_views[0];
    const opf_dtype dtype = call->outputs[0]->dtype;
    const size_t each = opf_philox_per_block(dtype), blocks = (output.elements + each - 1) / each;
    return opf_cuda_check(opf::launch(target, (blocks + OPF_CUDA_THREADS - 1) / OPF_CUDA_THREADS,
                                      fill, opf_philox_claim(call), dtype, blocks,
                                      static_cast<void *>(output.data), output.elements),
                          call->op->name, error);
}
