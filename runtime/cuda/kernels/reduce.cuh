/* The kernels of a reduce. Their order of merges follows from the plan's tiles alone, never from
 * the grid or from alignment. A Body has LANES, the type sum, init(), term(plan, at), merge(plan,
 * a, b), and finish(plan, at, merged), which stores one channel's outputs. */
#ifndef OPF_CUDA_KERNELS_REDUCE_CUH
#define OPF_CUDA_KERNELS_REDUCE_CUH

#include "cuda/kernels/pack.cuh"

namespace opf {

constexpr int WARPS = OPF_CUDA_THREADS / OPF_CUDA_WARP;

OPF_DEVICE size_t lesser(size_t a, size_t b) {
    return a < b ? a : b;
}

template <class T> OPF_DEVICE T shuffle_down(T value, unsigned distance) {
    constexpr int WORDS = (sizeof(T) + 3) / 4;
    unsigned words[WORDS] = {};
    memcpy(words, &value, sizeof value);
    OPF_EACH(i, WORDS) words[i] = __shfl_down_sync(~0U, words[i], distance);
    memcpy(&value, words, sizeof value);
    return value;
}

/* The first of each team of adjacent threads gets the team's sum. The whole warp must call it. */
template <class Body, class Sum>
OPF_DEVICE Sum merge_in_warp(const opf_cuda_map_plan &plan, Sum sum, unsigned team) {
    for (unsigned distance = team / 2; distance > 0; distance /= 2)
        sum = Body::merge(plan, sum, shuffle_down(sum, distance));
    return sum;
}

/* Where a pack starts, and how many elements there are from there on. */
struct stretch {
    size_t index, length;
};

/* Merges, lane by lane, the packs that locate gives for item, item + step and so on, below end.
 * Those below packed_end are whole and aligned. */
template <class Body, class Locate>
OPF_DEVICE auto fold(const opf_cuda_map_plan &plan, size_t item, size_t step, size_t packed_end,
                     size_t end, Locate locate) {
    constexpr int LANES = Body::LANES, IN_FLIGHT = 4;
    pack<typename Body::sum, LANES> sums, terms[IN_FLIGHT];
    OPF_EACH(i, LANES) sums[i] = Body::init();
#pragma unroll 1
    while (item < packed_end) {
        /* Past the end the first pack is read again, so that no branch parts the loads. */
        OPF_EACH(ahead, IN_FLIGHT) {
            const size_t next = item + ahead * step < packed_end ? item + ahead * step : item;
            terms[ahead] = Body::term(plan, packed<LANES>{locate(next).index});
        }
        OPF_EACH(ahead, IN_FLIGHT) {
            const bool counts = item < packed_end;
            OPF_EACH(i, LANES) {
                const auto sum = Body::merge(plan, sums[i], terms[ahead][i]);
                sums[i] = counts ? sum : sums[i];
            }
            item += counts ? step : 0;
        }
    }
#pragma unroll 1
    for (; item < end; item += step) {
        const stretch at = locate(item);
        OPF_EACH(i, LANES) {
            if ((size_t)i < at.length)
                sums[i] = Body::merge(plan, sums[i], Body::term(plan, single{at.index + i})[0]);
        }
    }
    return sums;
}

template <class Body> OPF_GLOBAL columns_kernel(const __grid_constant__ opf_cuda_fold_plan plan) {
    constexpr int LANES = Body::LANES;
    using sum = typename Body::sum;
    const opf_cuda_map_plan &map = plan.map;
    OPF_SHARED(sum, shared, LANES * OPF_CUDA_THREADS); /* lane after lane */
    const unsigned x = threadIdx.x % plan.strip_packs, y = threadIdx.x / plan.strip_packs;
    const size_t step = plan.strip_rows * plan.width, slab_terms = plan.steps * step;

    for (size_t tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
        const division in_slab = divide(tile, plan.strips);
        const size_t slab = in_slab.quotient, left = in_slab.remainder * plan.strip_packs * LANES;
        const size_t column = left + x * LANES;
        const bool has_terms = y < plan.strip_rows && column < plan.width;
        const size_t end = has_terms ? lesser((slab + 1) * slab_terms, map.end) : 0;
        auto sums = fold<Body>(map, slab * slab_terms + y * plan.width + column, step,
                               lesser(end, map.packed), end, [&](size_t index) {
                                   return stretch{index, map.end - index};
                               });

        sum *own = shared + threadIdx.x;
        OPF_EACH(i, LANES) own[i * OPF_CUDA_THREADS] = sums[i];
        __syncthreads();
#pragma unroll 1
        for (unsigned rows = plan.strip_rows; rows > 1; rows = (rows + 1) / 2) {
            const unsigned half = (rows + 1) / 2;
            if (y + half < rows) {
                const sum *below = own + half * plan.strip_packs;
                OPF_EACH(i, LANES) {
                    sums[i] = Body::merge(map, sums[i], below[i * OPF_CUDA_THREADS]);
                    own[i * OPF_CUDA_THREADS] = sums[i];
                }
            }
            __syncthreads();
        }

        const size_t columns = lesser(plan.strip_packs * LANES, plan.width - left);
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < columns; i += OPF_CUDA_THREADS) {
            const division in_plane = divide(left + i, map.plane);
            const division in_sample = divide(in_plane.quotient, map.channels);
            const size_t index = in_sample.remainder * plan.sums_per_channel +
                                 slab * plan.sums_per_slab + in_sample.quotient * map.plane.value +
                                 in_plane.remainder;
            static_cast<sum *>(plan.sums)[index] = shared[i % LANES * OPF_CUDA_THREADS + i / LANES];
        }
        __syncthreads(); /* before the next tile overwrites what was just read */
    }
}

template <class Body> OPF_GLOBAL planes_kernel(const __grid_constant__ opf_cuda_fold_plan plan) {
    constexpr int LANES = Body::LANES;
    const opf_cuda_map_plan &map = plan.map;
    const unsigned lane = threadIdx.x % OPF_CUDA_WARP;
    const size_t tile_packs = (size_t)plan.steps * OPF_CUDA_WARP;

    for (size_t tile = thread_index() / OPF_CUDA_WARP; tile < plan.tiles;
         tile += thread_count() / OPF_CUDA_WARP) {
        const division in_slab = divide(tile, map.channels);
        const size_t slab = in_slab.quotient, channel = in_slab.remainder;
        const size_t end = lesser((slab + 1) * tile_packs, plan.channel_packs);
        const auto locate = [&](size_t item) {
            const division in_plane = divide(item, plan.plane_packs);
            const size_t plane = in_plane.quotient * plan.channels + channel;
            const size_t offset = in_plane.remainder * LANES;
            return stretch{plane * map.plane.value + offset, map.plane.value - offset};
        };
        const auto sums = fold<Body>(map, slab * tile_packs + lane, OPF_CUDA_WARP,
                                     map.packed ? end : 0, end, locate);
        auto sum = sums[0];
        OPF_EACH(i, LANES - 1) sum = Body::merge(map, sum, sums[i + 1]);
        sum = merge_in_warp<Body>(map, sum, OPF_CUDA_WARP);
        if (lane == 0)
            static_cast<decltype(sum) *>(plan.sums)[channel * plan.sums_per_channel + slab] = sum;
    }
}

template <class Body> OPF_GLOBAL finish_kernel(const __grid_constant__ opf_cuda_fold_plan plan) {
    using sum = typename Body::sum;
    OPF_SHARED(sum, of_warp, WARPS);
    const unsigned teams = OPF_CUDA_THREADS / plan.team, member = threadIdx.x % plan.team;

    for (size_t first = (size_t)blockIdx.x * teams; first < plan.channels;
         first += (size_t)gridDim.x * teams) {
        const size_t channel = first + threadIdx.x / plan.team;
        const size_t count = channel < plan.channels ? plan.sums_per_channel : 0;
        sum total = Body::init();
#pragma unroll 4
        for (size_t i = member; i < count; i += plan.team)
            total = Body::merge(plan.map, total,
                                static_cast<const sum *>(plan.sums)[channel * count + i]);
        total = merge_in_warp<Body>(plan.map, total, lesser(plan.team, OPF_CUDA_WARP));
        if (plan.team > OPF_CUDA_WARP) {
            if (threadIdx.x % OPF_CUDA_WARP == 0)
                of_warp[threadIdx.x / OPF_CUDA_WARP] = total;
            __syncthreads();
            for (int warp = 1; member == 0 && warp < WARPS; warp++)
                total = Body::merge(plan.map, total, of_warp[warp]);
            __syncthreads();
        }
        if (member == 0 && channel < plan.channels)
            Body::finish(plan.map, single{channel}, pack<sum, 1>{{total}});
    }
}

template <class Body> constexpr opf_cuda_kernels reduce_row() {
    opf_cuda_kernels row = {};
    row.lanes = Body::LANES;
    row.write = launcher<opf_cuda_fold_plan, finish_kernel<Body>>;
    row.by_columns = launcher<opf_cuda_fold_plan, columns_kernel<Body>>;
    row.by_planes = launcher<opf_cuda_fold_plan, planes_kernel<Body>>;
    row.sum_size = sizeof(typename Body::sum);
    return row;
}

} // namespace opf

#endif
