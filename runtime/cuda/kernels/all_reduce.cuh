/* The kernel of an all_reduce, which merges the ranks' parts. A Body has LANES, the
 * types stored and sum, widen(stored), merge(plan, a, b), and finish(plan, at, merged), which
 * returns what to store. ORDER is the index of the op's order attribute, if it has one. */
#ifndef OPF_CUDA_KERNELS_ALL_REDUCE_CUH
#define OPF_CUDA_KERNELS_ALL_REDUCE_CUH

#include "cuda/kernels/pack.cuh"

namespace opf {

OPF_DEVICE const char *part_of(const opf_cuda_merge_plan &plan, int rank) {
    return plan.part_pitch ? plan.parts[0] + rank * plan.part_pitch : plan.parts[rank];
}

template <class Body, class Place, class Merged>
OPF_DEVICE void finish_place(const opf_cuda_merge_plan &plan, Place at, const Merged &merged) {
    const auto result = Body::finish(plan.map, walked<Place>{at, &plan.map, &plan.walk}, merged);
#pragma unroll 1
    for (int rank = 0; rank < plan.result_count; rank++)
        write(plan.results[rank], Place{at.index - plan.map.begin}, result);
}

/* In rank order. A peer's memory is far away, so several parts are asked for before the first is
 * used. */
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
    finish_place<Body>(plan, at, merged);
}

/* In pairs. Like a binary counter, it holds one complete tree for each bit that is set in the count
 * so far. For a single element those fit in registers, as a stack that is shifted. */
template <class Body> OPF_DEVICE void merge_in_pairs(const opf_cuda_merge_plan &plan, single at) {
    constexpr int AHEAD = 4, LEVELS = 10; /* for 4096 ranks */
    using stored = typename Body::stored;
    typename Body::sum held[LEVELS] = {};
    pack<typename Body::sum, 1> merged = {};
#pragma unroll 1
    for (int first = 0; first < plan.part_count; first += AHEAD) {
        const int left = plan.part_count - first;
        typename Body::sum parts[AHEAD];
        OPF_EACH(ahead, AHEAD) {
            const char *part = part_of(plan, first + (ahead < left ? ahead : 0));
            parts[ahead] = Body::widen(
                pack_of<stored, 1>(read_bits<stored>(part, single{at.index - plan.map.begin}))[0]);
        }
        merged[0] = left > 1 ? Body::merge(plan.map, parts[0], parts[1]) : parts[0];
        if (left > 2)
            merged[0] =
                Body::merge(plan.map, merged[0],
                            left > 3 ? Body::merge(plan.map, parts[2], parts[3]) : parts[2]);
#pragma unroll 1
        for (unsigned carry = first / AHEAD; left <= AHEAD ? carry : carry & 1;
             carry = left <= AHEAD ? carry & (carry - 1) : carry >> 1) {
            merged[0] = Body::merge(plan.map, held[0], merged[0]);
            OPF_EACH(level, LEVELS - 1) {
                held[level] = held[level + 1];
            }
        }
        OPF_EACH(level, LEVELS - 1) {
            held[LEVELS - 1 - level] = held[LEVELS - 2 - level];
        }
        held[0] = merged[0];
    }
    finish_place<Body>(plan, at, merged);
}

template <class Body, int ORDER>
OPF_GLOBAL merge_kernel(const __grid_constant__ opf_cuda_merge_plan plan) {
    constexpr int LANES = Body::LANES;
    const opf_cuda_map_plan &map = plan.map;
    if constexpr (ORDER != OPF_NO_ATTR) {
        if (plan.part_count > 3 && map.attrs[ORDER].integer == OPF_IN_PAIRS) { /* or both are one */
#pragma unroll 1
            for (size_t i = map.begin + thread_index(); i < map.end; i += thread_count())
                merge_in_pairs<Body>(plan, single{i});
            return;
        }
    }
#pragma unroll 1
    for (size_t i = map.begin + thread_index() * LANES; i < map.packed; i += thread_count() * LANES)
        merge_place<Body>(plan, packed<LANES>{i});
#pragma unroll 1
    for (size_t i = map.packed + thread_index(); i < map.end; i += thread_count())
        merge_place<Body>(plan, single{i});
}

template <class Body, int ORDER = OPF_NO_ATTR>
constexpr opf_cuda_kernels all_reduce_row(opf_cuda_plain_merge plain_merge, bool has_finish) {
    opf_cuda_kernels row = {};
    row.lanes = Body::LANES;
    row.write = launcher<opf_cuda_merge_plan, merge_kernel<Body, ORDER>>;
    row.walks = true;
    row.plain_merge = plain_merge;
    row.has_finish = has_finish;
    return row;
}

} // namespace opf

#endif
