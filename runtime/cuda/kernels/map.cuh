/* The kernel of a map. A Body has LANES, PLACES, the type operands<Place> with fetch(plan, at),
 * which asks for a place's inputs, and map(plan, at, operands), which computes and stores. */
#ifndef OPF_CUDA_KERNELS_MAP_CUH
#define OPF_CUDA_KERNELS_MAP_CUH

#include "cuda/kernels/pack.cuh"

namespace opf {

/* A thread fetches all its places before it uses the first. They lie a block's width apart. */
template <class Body, int PLACES, class Place>
OPF_DEVICE void map_places(const opf_cuda_map_plan &plan, Place at, size_t end) {
    constexpr size_t STEP = OPF_CUDA_THREADS * Place::LANES, TILE = PLACES * STEP;
#pragma unroll 1
    for (size_t first = at.index + blockIdx.x * TILE + threadIdx.x * Place::LANES; first < end;
         first += gridDim.x * TILE) {
        typename Body::template operands<Place> fetched[PLACES];
        /* Past the end the first place is read again, so that no branch parts the loads. */
        OPF_EACH(i, PLACES) {
            at.index = first + i * STEP < end ? first + i * STEP : first;
            fetched[i].fetch(plan, at);
        }
        OPF_EACH(i, PLACES) {
            at.index = first + i * STEP;
            if (at.index < end)
                Body::map(plan, at, fetched[i]);
        }
    }
}

template <class Body> OPF_GLOBAL map_kernel(const __grid_constant__ opf_cuda_map_plan plan) {
    map_places<Body, Body::PLACES>(plan, packed<Body::LANES>{plan.begin}, plan.packed);
    map_places<Body, 1>(plan, single{plan.packed}, plan.end);
}

/* It is apart so that dense maps pay for neither its registers nor its larger plan. */
template <class Body> OPF_GLOBAL views_kernel(const __grid_constant__ opf_cuda_walked_plan views) {
    const opf_cuda_map_plan &plan = views.map;
    const walked<packed<Body::LANES>> whole = {{plan.begin}, &plan, &views.walk};
    map_places<Body, (Body::PLACES < 2 ? 1 : 2)>(plan, whole, plan.packed);
    map_places<Body, 1>(plan, walked<single>{{plan.packed}, &plan, &views.walk}, plan.end);
}

template <class Body>
cudaError_t launch_map(const opf_cuda_target *target, size_t blocks, const void *given) {
    const opf_cuda_walked_plan &plan = *static_cast<const opf_cuda_walked_plan *>(given);
    return plan.walk.count ? launch(target, blocks, views_kernel<Body>, plan)
                           : launch(target, blocks, map_kernel<Body>, plan.map);
}

template <class Body> constexpr opf_cuda_kernels fetching_map_row() {
    opf_cuda_kernels row = {};
    row.lanes = Body::LANES;
    row.places = Body::PLACES;
    row.write = launch_map<Body>;
    row.walks = true;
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
