#include "cuda/nccl/board.h"

#include "cuda/kernels/launch.cuh"

namespace {

constexpr unsigned WARP = 32;

__global__ void mark_kernel(const opf_nccl_mark mark) {
    if (!mark.board || threadIdx.x != 0)
        return;
    volatile opf_nccl_board *const board = mark.board;
    const volatile opf_nccl_witness &before = board->known[mark.tally->place];
    const uint64_t digest = before.digest, inverse = before.inverse;
    if (digest != ~inverse)
        return;
    board->known[mark.place].has_first = mark.is_first_rank;
    board->known[mark.place].has_rest = !mark.is_first_rank;
    board->place = mark.tally->place = mark.place;
    if (mark.ticket)
        board->ticket = mark.ticket;
    board->calls = atomicAdd(&mark.tally->calls, 1ULL) + 1; /* streams may mark at once */
}

} // namespace

cudaError_t opf_nccl_queue_mark(cudaStream_t stream, opf_nccl_mark mark) {
    const opf_cuda_target target = {stream, 1};
    return opf::launch_blocks(&target, 1, WARP, 0, mark_kernel, mark);
}
