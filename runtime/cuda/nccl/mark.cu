#include "cuda/nccl/board.h"

#include "cuda/kernels/launch.cuh"

namespace {

/* Marks in two streams may run at once, and the greater count must be the one that stays. */
OPF_DEVICE void count(unsigned long long *own, volatile unsigned long long *shown) {
    unsigned long long seen = 0, latest = atomicAdd(own, 1ULL) + 1;
    while (seen != latest) {
        *shown = seen = latest;
        __threadfence_system();
        latest = atomicAdd(own, 0ULL);
    }
}

__global__ void mark_kernel(const opf_nccl_mark mark) {
    if (!mark.tally || threadIdx.x != 0)
        return;
    if (!mark.known)
        return count(&mark.tally->ended, &mark.shown->ended);
    const volatile opf_nccl_witness &before = mark.known[mark.tally->place];
    const uint64_t digest = before.digest, inverse = before.inverse;
    if (digest != ~inverse)
        return;
    mark.shown->place = mark.tally->place = mark.place;
    count(&mark.tally->begun, &mark.shown->begun);
}

} // namespace

cudaError_t opf_nccl_queue_mark(cudaStream_t stream, opf_nccl_mark mark) {
    const opf_cuda_target target = {stream, 1};
    return opf::launch_blocks(&target, 1, OPF_CUDA_WARP, 0, mark_kernel, mark);
}
