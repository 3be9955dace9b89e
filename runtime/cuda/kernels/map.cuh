/* The kernel of a map. A Body has LANES, PLACES, the type operands<Place> with fetch(plan, at),
 * which asks for a place's inputs, and map(plan, at, operands), which computes and stores. */
#ifndef OPF_CUDA_KERNELS_MAP_CUH
#define OPF_CUDA_KERNELS_MAP_CUH

#include "cuda/kernels/pack.cuh"

namespace opf {

/* A thread fetches all its places before it uses the first. They lie a block's width apart. */
template <class Body, class Place, int PLACES>
OPF_DEVICE void map_places(const opf_cuda_map_plan &plan, size_t begin, size_t end) {
    constexpr size_t STEP = OPF_CUDA_THREADS * Place::LANES, TILE = PLACES * STEP;
#pragma unroll 1
    for (size_t first = begin + blockIdx.x * TILE + threadIdx.x * Place::LANES; first < end;
         first += gridDim.x * TILE) {
        typename Body::template operands<Place> fetched[PLACES];
        /* Past the end the first place is read again, so that no branch parts the loads. */
        OPF_EACH(i, PLACES) {
            fetched[i].fetch(plan, Place{first + i * STEP < end ? first + i * STEP : first});
        }
        OPF_EACH(i, PLACES) {
            if (first + i * STEP < end)
                Body::map(plan, Place{first + i * STEP}, fetched[i]);
        }
    }
}

template <class Body> OPF_GLOBAL map_kernel(const __grid_constant__ opf_cuda_map_plan plan) {
    using whole = packed<Body::LANES>;
    if (plan.has_gaps) /* each load and store divides, which takes registers */
        map_places < Body, whole, Body::PLACES<2 ? 1 : 2>(plan, plan.begin, plan.packed);
    else
        map_places<Body, dense<whole>, Body::PLACES>(plan, plan.begin, plan.packed);
    map_places<Body, single, 1>(plan, plan.packed, plan.end);
}

template <class Body> constexpr opf_cuda_kernels fetching_map_row() {
    opf_cuda_kernels row = {};
    row.lanes = Body::LANES;
    row.places = Body::PLACES;
    row.write = launcher<opf_cuda_map_plan, map_kernel<Body>>;
    return row;
}

/* A body may have only LANES and map(plan, at), which loads for itself, one place at a time. */
template <class Plain> struct fetching_nothing {
    static constexpr int LANES = Plain::LANES, PLACES = 1;
    template <class Place> struct operands {
        OPF_DEVICE void fetch(const opf_cuda_map_plan &, Place) {}
    };
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at, operands<Place> &) {
        Plain::map(plan, at);
    }
};

template <class Plain> constexpr opf_cuda_kernels map_row() {
    return fetching_map_row<fetching_nothing<Plain>>();
}

} // namespace opf

#endif
