/* The kernels of a reduce. They make each merge that the CPU makes, those with init too.
 * A Body has LANES, AHEAD, the type sum, init(), merge(plan, a, b), the type operands<Place> with
 * fetch(plan, at), term(plan, operands), which returns a pack, and finish(plan, at, merged), which
 * stores one channel's outputs. */
#ifndef OPF_CUDA_KERNELS_REDUCE_CUH
#define OPF_CUDA_KERNELS_REDUCE_CUH

#include "cuda/kernels/pack.cuh"
#include "cuda/reduce_plan.h"

#include <type_traits>

namespace opf {

/* ---- What a pass reads: AHEAD places are fetched before the terms of the first are used. */

/* Views and broadcast inputs are read one element at a time. */
template <class Body, class At> struct call_terms {
    static constexpr bool WALKS = std::is_same_v<At, single>;
    using Place = std::conditional_t<WALKS, walked<single>, At>;
    using fetched = typename Body::template operands<Place>;
    static constexpr int AHEAD = Place::LANES < Body::LANES ? 2 * Body::AHEAD : Body::AHEAD;
    const opf_cuda_reduce_plan &plan;
    OPF_DEVICE void fetch(fetched &into, size_t index) const {
        if constexpr (WALKS)
            into.fetch(plan.map, Place{{index}, &plan.map, &plan.walk});
        else
            into.fetch(plan.map, Place{index});
    }
    OPF_DEVICE auto terms(fetched &from) const {
        return Body::term(plan.map, from);
    }
};

template <class Sum> struct earlier_sums {
    using Place = single;
    using fetched = pack<Sum, 1>;
    static constexpr int AHEAD = OPF_GROUP_ROWS;
    const void *sums;
    OPF_DEVICE void fetch(fetched &into, size_t index) const {
        into[0] = static_cast<const Sum *>(sums)[index];
    }
    OPF_DEVICE fetched terms(const fetched &from) const {
        return from;
    }
};

/* Merges count places, which lie stride apart, into init, lane by lane. */
template <class Body, class Source>
OPF_DEVICE auto fold(const opf_cuda_map_plan &plan, Source source, size_t first, size_t stride,
                     unsigned count) {
    constexpr int LANES = Source::Place::LANES, AHEAD = Source::AHEAD;
    pack<typename Body::sum, LANES> sums;
    OPF_EACH(i, LANES) sums[i] = Body::init();
#pragma unroll 1
    for (int left = (int)count; left > 0; left -= AHEAD, first += AHEAD * stride) {
        typename Source::fetched fetched[AHEAD];
        /* Past the end the first place is read again, so that no branch parts the loads. */
        OPF_EACH(ahead, AHEAD) {
            source.fetch(fetched[ahead], ahead < left ? first + ahead * stride : first);
        }
        OPF_EACH(ahead, AHEAD) {
            const auto terms = source.terms(fetched[ahead]);
            OPF_EACH(i, LANES) {
                const auto merged = Body::merge(plan, sums[i], terms[i]);
                sums[i] = ahead < left ? merged : sums[i];
            }
        }
    }
    return sums;
}

/* The CPU finishes a channel as a column of one row, unless the terms were just that. */
template <class Body, class Sum>
OPF_DEVICE void deliver(const opf_cuda_map_plan &plan, const opf_cuda_pass &pass, size_t index,
                        Sum sum) {
    if (pass.sums) {
        static_cast<Sum *>(pass.sums)[index] = sum;
        return;
    }
    if (pass.order.along_rows || pass.order.rows != 1)
        sum = Body::merge(plan, Body::init(), sum);
    Body::finish(plan, single{index}, pack<Sum, 1>{{sum}});
}

/* ---- Down the columns. A tile is a strip of a slab. Each team folds one group of its rows, and
 * then a thread for each column merges the groups in turn. */

template <class Sum, int LANES>
struct alignas(sizeof(Sum) * LANES < 16 ? sizeof(Sum) * LANES : 16) aligned_pack
    : pack<Sum, LANES> {};

template <class Body, class Source>
OPF_DEVICE void fold_columns(const opf_cuda_map_plan &plan, const opf_cuda_pass &pass,
                             Source source) {
    constexpr int LANES = Source::Place::LANES;
    using shared_sums = aligned_pack<typename Body::sum, LANES>;
    OPF_SHARED(shared_sums, of_thread, OPF_CUDA_THREADS);
    const opf_pass_order &order = pass.order;
    const unsigned team = 1U << pass.team_bits, teams = OPF_CUDA_THREADS >> pass.team_bits;
    const unsigned row = (threadIdx.x >> pass.team_bits) * OPF_GROUP_ROWS;
#pragma unroll 1
    for (size_t tile = blockIdx.x; tile < pass.tiles; tile += gridDim.x) {
        const division in_slab = divide(tile, pass.cuts);
        const size_t top = in_slab.quotient * OPF_SLAB_ROWS,
                     left = in_slab.remainder * team * LANES;
        const unsigned rows = (unsigned)lesser(order.rows - top, OPF_SLAB_ROWS);
        const unsigned columns = (unsigned)lesser(order.width - left, team * LANES);
        const unsigned own = (threadIdx.x & (team - 1)) * LANES;
        const unsigned count =
            row < rows && own < columns ? (unsigned)lesser(rows - row, OPF_GROUP_ROWS) : 0;
        of_thread[threadIdx.x] = {
            fold<Body>(plan, source, (top + row) * order.width + left + own, order.width, count)};
        __syncthreads();

        /* The rows after the last whole group are one more, even if there are none. */
#pragma unroll 1
        for (unsigned column = threadIdx.x; column < columns; column += OPF_CUDA_THREADS) {
            const shared_sums *groups = of_thread + column / LANES;
            auto sum = groups[0][column % LANES];
#pragma unroll 4
            for (unsigned group = 1; group <= rows / OPF_GROUP_ROWS; group++)
                sum = Body::merge(
                    plan, sum, group < teams ? groups[group * team][column % LANES] : Body::init());
            deliver<Body>(plan, pass, in_slab.quotient * order.width + left + column, sum);
        }
        __syncthreads(); /* before the next tile overwrites what was just read */
    }
}

/* The terms after the last whole row are a slab of one row, which the last pass never has. */
template <class Body, class Source>
OPF_DEVICE void fold_rest(const opf_cuda_map_plan &plan, const opf_cuda_pass &pass, Source source) {
    const opf_pass_order &order = pass.order;
#pragma unroll 1
    for (size_t i = thread_index(); i < order.rest; i += thread_count()) {
        typename Source::fetched fetched;
        source.fetch(fetched, order.rows * order.width + i);
        static_cast<typename Body::sum *>(pass.sums)[order.slabs * order.width + i] =
            Body::merge(plan, Body::init(), source.terms(fetched)[0]);
    }
}

/* ---- Along the rows. A team holds the virtual lanes of one piece, and folds them in halves. */

/* A half that lies past the piece's end is left out. The whole warp must call this, and a team's
 * first thread gets its sum. */
template <class Body, class Sum, int OWN>
OPF_DEVICE Sum merge_halves(const opf_cuda_map_plan &plan, pack<Sum, OWN> sums, unsigned team,
                            unsigned length) {
#pragma unroll 1
    for (unsigned distance = team / 2; distance > 0; distance /= 2) {
        OPF_EACH(i, OWN) {
            const Sum other = value_in_lane(sums[i], lane_in_warp() ^ distance);
            const Sum merged = Body::merge(plan, sums[i], other);
            sums[i] = distance * OWN < length ? merged : sums[i];
        }
    }
    if constexpr (OWN == 1) {
        return sums[0];
    } else {
        pack<Sum, OWN / 2> half;
        OPF_EACH(i, OWN / 2) {
            half[i] = OWN / 2 < length ? Body::merge(plan, sums[i], sums[i + OWN / 2]) : sums[i];
        }
        return merge_halves<Body>(plan, half, 1, length);
    }
}

template <class Body, class Source>
OPF_DEVICE void fold_rows(const opf_cuda_map_plan &plan, const opf_cuda_pass &pass, Source source) {
    using sum = typename Body::sum;
    constexpr int LANES = Source::Place::LANES, OWN = OPF_CUDA_THREAD_LANES(LANES, sizeof(sum));
    constexpr unsigned VIRTUAL = OPF_VIRTUAL_BYTES / sizeof(sum);
    static_assert(LANES <= VIRTUAL, "a pack of terms must fit in the virtual lanes");
    const opf_pass_order &order = pass.order;
    const unsigned team = 1U << pass.team_bits, lane = (threadIdx.x & (team - 1)) * OWN;
#pragma unroll 1
    for (size_t tile = blockIdx.x; tile < pass.tiles; tile += gridDim.x) {
        const size_t piece = (tile * OPF_CUDA_THREADS + threadIdx.x) >> pass.team_bits;
        const division in_row = divide(piece, pass.cuts);
        const size_t left = in_row.remainder * order.piece;
        const unsigned length =
            in_row.quotient < order.rows ? (unsigned)lesser(order.width - left, order.piece) : 0;
        pack<sum, OWN> sums;
        OPF_EACH(place, OWN / LANES) {
            const unsigned own = lane + place * LANES;
            const auto folded = fold<Body>(plan, source, in_row.quotient * order.width + left + own,
                                           VIRTUAL, (length + VIRTUAL - 1 - own) / VIRTUAL);
            OPF_EACH(i, LANES) sums[place * LANES + i] = folded[i];
        }
        const sum total = merge_halves<Body>(plan, sums, team, length);
        if (lane == 0 && length > 0)
            deliver<Body>(plan, pass, piece, total);
    }
}

/* ---- The kernels */

template <class Body, class Place>
OPF_GLOBAL columns_kernel(const __grid_constant__ opf_cuda_reduce_plan plan) {
    fold_columns<Body>(plan.map, plan.passes[0], call_terms<Body, Place>{plan});
    fold_rest<Body>(plan.map, plan.passes[0], call_terms<Body, single>{plan});
}

template <class Body, class Place>
OPF_GLOBAL rows_kernel(const __grid_constant__ opf_cuda_reduce_plan plan) {
    fold_rows<Body>(plan.map, plan.passes[0], call_terms<Body, Place>{plan});
}

template <class Body> OPF_GLOBAL sums_kernel(const __grid_constant__ opf_cuda_reduce_plan plan) {
#pragma unroll 1
    for (int i = 0; i < plan.pass_count; i++) {
        const opf_cuda_pass &pass = plan.passes[i];
        const earlier_sums<typename Body::sum> source = {pass.terms};
        if (pass.order.along_rows) {
            fold_rows<Body>(plan.map, pass, source);
        } else {
            fold_columns<Body>(plan.map, pass, source);
            fold_rest<Body>(plan.map, pass, source);
        }
        __syncthreads(); /* the next pass reads what this one wrote */
    }
}

template <class Body>
cudaError_t launch_passes(const opf_cuda_target *target, size_t blocks, const void *given) {
    using whole = packed<Body::LANES>;
    const opf_cuda_reduce_plan &plan = *static_cast<const opf_cuda_reduce_plan *>(given);
    const auto by_rows = plan.in_packs ? rows_kernel<Body, whole> : rows_kernel<Body, single>;
    const auto by_columns =
        plan.in_packs ? columns_kernel<Body, whole> : columns_kernel<Body, single>;
    const auto first = plan.passes[0].order.along_rows ? by_rows : by_columns;
    return launch(target, blocks, plan.passes[0].terms ? sums_kernel<Body> : first, plan);
}

template <class Body> constexpr opf_cuda_kernels fetching_reduce_row() {
    opf_cuda_kernels row = {};
    row.lanes = Body::LANES;
    row.write = launch_passes<Body>;
    row.walks = true;
    row.sum_size = sizeof(typename Body::sum);
    return row;
}

/* In place of AHEAD and operands, a body may have term(plan, at), which loads for itself. */
template <class Plain> struct fetching_terms : Plain {
    static constexpr int AHEAD = 4;
    template <class Place> struct operands {
        pack<typename Plain::sum, Place::LANES> terms;
        OPF_DEVICE void fetch(const opf_cuda_map_plan &plan, Place at) {
            terms = Plain::term(plan, at);
        }
    };
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &, const operands<Place> &fetched) {
        return fetched.terms;
    }
};

template <class Plain> constexpr opf_cuda_kernels reduce_row() {
    return fetching_reduce_row<fetching_terms<Plain>>();
}

} // namespace opf

#endif
