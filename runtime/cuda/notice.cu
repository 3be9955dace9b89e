#include "cuda/kernels/launch.cuh"
#include "cuda/notice.h"

static OPF_GLOBAL post(const __grid_constant__ opf_cuda_notice notice, opf_cuda_notice *to) {
    for (size_t i = threadIdx.x; i < sizeof notice / sizeof(uint64_t); i += OPF_CUDA_THREADS)
        reinterpret_cast<uint64_t *>(to)[i] = reinterpret_cast<const uint64_t *>(&notice)[i];
}

static OPF_GLOBAL compare(const opf_cuda_notice *notices, int size, volatile int *dissenter) {
    for (int rank = (int)threadIdx.x; rank < size; rank += OPF_CUDA_THREADS)
        if (notices[rank].digest != notices[0].digest)
            *dissenter = rank;
}

cudaError_t opf_cuda_post_notice(const opf_cuda_target *target, const opf_cuda_notice *notice,
                                 opf_cuda_notice *to) {
    return opf::launch(target, 1, post, *notice, to);
}

cudaError_t opf_cuda_compare_notices(const opf_cuda_target *target, const opf_cuda_notice *notices,
                                     int size, volatile int *dissenter) {
    return opf::launch(target, 1, compare, notices, size, dissenter);
}
