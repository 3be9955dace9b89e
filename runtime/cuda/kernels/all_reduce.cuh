/* The kernel of an all_reduce, which merges the ranks' parts in rank order. A Body has LANES, the
 * types stored and sum, widen(stored), merge(plan, a, b), and finish(plan, at, merged), which
 * returns what to store. */
#ifndef OPF_CUDA_KERNELS_ALL_REDUCE_CUH
#define OPF_CUDA_KERNELS_ALL_REDUCE_CUH

#include "cuda/kernels/map.cuh"

namespace opf {

template <class Body, class Place>
OPF_DEVICE void merge_place(const opf_cuda_merge_plan &plan, Place at) {
    using stored = typename Body::stored;
    const Place in_part = {at.index - plan.map.begin};
    const auto first = read<stored>(plan.parts[0], in_part);
    pack<typename Body::sum, Place::LANES> merged;
    OPF_EACH(i, Place::LANES) merged[i] = Body::widen(first[i]);
#pragma unroll 1
    for (int rank = 1; rank < plan.part_count; rank++) {
        const char *part =
            plan.part_pitch ? plan.parts[0] + rank * plan.part_pitch : plan.parts[rank];
        const auto next = read<stored>(part, in_part);
        OPF_EACH(i, Place::LANES) {
            merged[i] = Body::merge(plan.map, merged[i], Body::widen(next[i]));
        }
    }
    const auto result = Body::finish(plan.map, at, merged);
#pragma unroll 1
    for (int rank = 0; rank < plan.result_count; rank++)
        write(plan.results[rank], in_part, result);
}

template <class Body> OPF_GLOBAL merge_kernel(const __grid_constant__ opf_cuda_merge_plan plan) {
    for_each_place<Body::LANES>(plan.map, [&](auto at) { merge_place<Body>(plan, at); });
}

template <class Body>
constexpr opf_cuda_kernels all_reduce_row(opf_cuda_plain_merge plain_merge, bool has_finish) {
    opf_cuda_kernels row = {};
    row.lanes = Body::LANES;
    row.write = launcher<opf_cuda_merge_plan, merge_kernel<Body>>;
    row.plain_merge = plain_merge;
    row.has_finish = has_finish;
    return row;
}

} // namespace opf

#endif
