/* The kernel of an all_reduce, which merges the ranks' parts in rank order. A Body has LANES, the
 * types stored and sum, widen(stored), merge(plan, a, b), and finish(plan, at, merged), which
 * returns what to store. */
#ifndef OPF_CUDA_KERNELS_ALL_REDUCE_CUH
#define OPF_CUDA_KERNELS_ALL_REDUCE_CUH

#include "cuda/kernels/pack.cuh"

namespace opf {

OPF_DEVICE const char *part_of(const opf_cuda_merge_plan &plan, int rank) {
    return plan.part_pitch ? plan.parts[0] + rank * plan.part_pitch : plan.parts[rank];
}

/* A peer's memory is far away, so several parts are asked for before the first is used. */
template <class Body, class Place>
OPF_DEVICE void merge_place(const opf_cuda_merge_plan &plan, Place at) {
    constexpr int AHEAD = 4;
    using stored = typename Body::stored;
    const Place in_part = {at.index - plan.map.begin};
    pack<typename Body::sum, Place::LANES> merged = {};
#pragma unroll 1
    for (int first = 0; first < plan.part_count; first += AHEAD) {
        word_of<stored, Place::LANES> parts[AHEAD] = {};
        OPF_EACH(ahead, AHEAD) {
            if (first + ahead < plan.part_count)
                parts[ahead] = read_bits<stored>(part_of(plan, first + ahead), in_part);
        }
        OPF_EACH(ahead, AHEAD) {
            if (first + ahead >= plan.part_count)
                break;
            const auto part = pack_of<stored, Place::LANES>(parts[ahead]);
            OPF_EACH(i, Place::LANES) {
                const auto next = Body::widen(part[i]);
                merged[i] = first + ahead == 0 ? next : Body::merge(plan.map, merged[i], next);
            }
        }
    }
    const auto result = Body::finish(plan.map, walked<Place>{at, &plan.map, &plan.walk}, merged);
#pragma unroll 1
    for (int rank = 0; rank < plan.result_count; rank++)
        write(plan.results[rank], in_part, result);
}

template <class Body> OPF_GLOBAL merge_kernel(const __grid_constant__ opf_cuda_merge_plan plan) {
    constexpr int LANES = Body::LANES;
    const opf_cuda_map_plan &map = plan.map;
#pragma unroll 1
    for (size_t i = map.begin + thread_index() * LANES; i < map.packed; i += thread_count() * LANES)
        merge_place<Body>(plan, packed<LANES>{i});
#pragma unroll 1
    for (size_t i = map.packed + thread_index(); i < map.end; i += thread_count())
        merge_place<Body>(plan, single{i});
}

template <class Body>
constexpr opf_cuda_kernels all_reduce_row(opf_cuda_plain_merge plain_merge, bool has_finish) {
    opf_cuda_kernels row = {};
    row.lanes = Body::LANES;
    row.write = launcher<opf_cuda_merge_plan, merge_kernel<Body>>;
    row.walks = true;
    row.plain_merge = plain_merge;
    row.has_finish = has_finish;
    return row;
}

} // namespace opf

#endif
