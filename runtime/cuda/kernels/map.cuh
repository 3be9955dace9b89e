/* The kernel of a map. A Body has LANES, and map(plan, at), which computes one place. */
#ifndef OPF_CUDA_KERNELS_MAP_CUH
#define OPF_CUDA_KERNELS_MAP_CUH

#include "cuda/kernels/pack.cuh"

namespace opf {

/* Shares a plan's elements among the grid's threads. */
template <int LANES, class Visit>
OPF_DEVICE void for_each_place(const opf_cuda_map_plan &plan, Visit visit) {
    const size_t thread = thread_index(), threads = thread_count();
#pragma unroll 1
    for (size_t i = plan.begin + thread * LANES; i < plan.packed; i += threads * LANES)
        visit(packed<LANES>{i});
#pragma unroll 1
    for (size_t i = plan.packed + thread; i < plan.end; i += threads)
        visit(single{i});
}

template <class Body> OPF_GLOBAL map_kernel(const __grid_constant__ opf_cuda_map_plan plan) {
    for_each_place<Body::LANES>(plan, [&](auto at) { Body::map(plan, at); });
}

template <class Body> constexpr opf_cuda_kernels map_row() {
    opf_cuda_kernels row = {};
    row.lanes = Body::LANES;
    row.write = launcher<opf_cuda_map_plan, map_kernel<Body>>;
    return row;
}

} // namespace opf

#endif
