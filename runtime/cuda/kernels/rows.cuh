/* The kernel of an op on rows, and what a generated file makes a row of its dispatch table with.
 * A variant is a list of phases, each a stage and what takes its results. Every thread of a row
 * keeps that row's params. Sums are in the order of core/row_order.h: where that has nothing to
 * merge, this merges with a reduction's first value, which changes no bit. */
#ifndef OPF_CUDA_KERNELS_ROWS_CUH
#define OPF_CUDA_KERNELS_ROWS_CUH

#include "cuda/kernels/row_access.cuh"

namespace opf {

/* ---- Going along a row */

OPF_DEVICE bool is_in_stretches(const opf_cuda_rows_plan &plan) {
    return plan.stretches.value > 1;
}

OPF_DEVICE size_t columns_of_tile(const row_of_thread &row) {
    const opf_cuda_rows_plan &plan = row.plan;
    return lesser(plan.columns - row.stretch * plan.stretch_columns, plan.stretch_columns);
}

/* Starts the round that lies `done` columns into the tile. The whole block must call this. */
template <class Stage, int N, class Operands>
OPF_DEVICE row_place<N> begin_round(row_of_thread &row, size_t done, Operands &operands) {
    const opf_cuda_rows_plan &plan = row.plan;
    const int count = row.exists ? (int)lesser(columns_of_tile(row) - done, plan.round_columns) : 0;
    const row_place<N> round = {&row, row.stretch * plan.stretch_columns + done, count, 0};
    hold(Stage{}, row, round);
    operands.fetch(plan.map, round);
    return round;
}

template <class Compute, class Stage, int N, class Operands>
OPF_DEVICE auto results_at(row_place<N> at, Operands &operands, const stored_as<Compute> *params) {
    using context = row_context<stored_as<Compute>>;
    const opf_cuda_map_plan &plan = at.row->plan.map;
    operands.prepare(plan, at);
    pack<decltype(Stage::template lane<Compute, row_place<N>>(operands, context{plan, 0, params})),
         N>
        results;
    OPF_EACH(i, N) {
        results[i] =
            Stage::template lane<Compute, row_place<N>>(operands, context{plan, i, params});
    }
    return results;
}

/* ---- Merging among threads. A merge gives the same either way round, so all get the result. */

template <class T> OPF_DEVICE T value_in_lane(T value, unsigned lane) {
    constexpr int WORDS = (sizeof(T) + 3) / 4;
    unsigned words[WORDS] = {};
    memcpy(words, &value, sizeof value);
    OPF_EACH(i, WORDS) words[i] = __shfl_sync(~0U, words[i], lane);
    memcpy(&value, words, sizeof value);
    return value;
}

OPF_DEVICE unsigned lane_in_warp() {
    return threadIdx.x % OPF_CUDA_WARP;
}

/* Step 2, for a team whose threads each have N adjacent lanes of a leaf. */
template <auto MERGE, class Sum, int N> OPF_DEVICE Sum fold_leaf(pack<Sum, N> sums, unsigned team) {
#pragma unroll 1
    for (unsigned apart = team / 2; apart > 0; apart /= 2) {
        OPF_EACH(i, N) sums[i] = MERGE(sums[i], value_in_lane(sums[i], lane_in_warp() ^ apart));
    }
    if constexpr (N == 1) {
        return sums[0];
    } else {
        pack<Sum, N / 2> half;
        OPF_EACH(i, N / 2) half[i] = MERGE(sums[i], sums[i + N / 2]);
        return fold_leaf<MERGE>(half, 1);
    }
}

template <auto MERGE, class Sum> OPF_DEVICE Sum merge_pairs(Sum sum, unsigned apart, unsigned end) {
#pragma unroll 1
    for (; apart < end; apart *= 2)
        sum = MERGE(sum, value_in_lane(sum, lane_in_warp() ^ apart));
    return sum;
}

/* Step 3, for the sums that the row's threads have `apart` from each other. */
template <auto MERGE, class Sum>
OPF_DEVICE Sum merge_threads(const row_of_thread &row, Sum sum, unsigned apart) {
    const unsigned warps = row.threads / OPF_CUDA_WARP, warp = threadIdx.x / OPF_CUDA_WARP;
    sum = merge_pairs<MERGE>(sum, apart, warps ? OPF_CUDA_WARP : row.threads);
    if (warps <= 1)
        return sum;
    Sum *of_warp = reinterpret_cast<Sum *>(row.shared);
    __syncthreads(); /* until all have read the sums before */
    if (lane_in_warp() == 0)
        of_warp[warp] = sum;
    __syncthreads(); /* until all have written theirs */
    return merge_pairs<MERGE>(of_warp[warp ^ (lane_in_warp() & (warps - 1))], 1, warps);
}

/* Step 3, for rounds. Lane k's `tree` has 2^k of them if that bit of `round` is set. A round takes
 * up those that it completes, and the last round all. */
template <auto MERGE, class Sum>
OPF_DEVICE Sum merge_rounds(Sum &tree, Sum sum, unsigned round, bool is_last) {
    unsigned level = 0;
#pragma unroll 1
    for (unsigned left = is_last ? round : round & ~(round + 1); left; left /= 2, level++)
        if (left % 2)
            sum = MERGE(value_in_lane(tree, level), sum);
    tree = lane_in_warp() == level ? sum : tree;
    return sum;
}

/* ---- What takes a result */

template <int PARAM, auto MERGE, auto INIT> struct merged {
    template <int N> struct taking {
        using Sum = decltype(INIT());
        pack<Sum, N> sums;
        Sum tree;

        OPF_DEVICE void begin() {
            OPF_EACH(i, N) sums[i] = INIT();
        }
        template <class Results>
        OPF_DEVICE void take(row_place<N> at, const Results &results, int field) {
            OPF_EACH(i, N) {
                const Sum both = MERGE(sums[i], field_of<Sum>(results[i], field));
                sums[i] = at.has(i) ? both : sums[i];
            }
        }
        /* If an earlier launch ran the loop, each thread brings the sum of one stretch. */
        OPF_DEVICE void end(const row_of_thread &row, bool has_run, unsigned round, bool is_last,
                            Sum *params) {
            const opf_cuda_rows_plan &plan = row.plan;
            const unsigned team = has_run ? 1 : 1U << plan.team_bits;
            Sum *const of_tile = static_cast<Sum *>(plan.stretch_sums);
            const size_t own = PARAM * plan.tiles + row.tile;
            Sum sum = fold_leaf<MERGE>(sums, team);
            if (has_run && row.thread < plan.stretches.value)
                sum = of_tile[own - row.stretch + row.thread];
            sum = merge_rounds<MERGE>(tree, merge_threads<MERGE>(row, sum, team), round, is_last);
            params[PARAM] = sum;
            if (is_last && is_in_stretches(plan) && !has_run && row.thread == 0)
                of_tile[own] = sum;
        }
    };
};

template <int OUTPUT, class Type> struct stored {
    using T = stored_as<Type>;
    static OPF_DEVICE T *address(const row_of_thread &row, size_t column) {
        return reinterpret_cast<T *>(row.plan.map.output[OUTPUT].data) + row.outputs[OUTPUT] +
               column;
    }
    template <class Compute, int N, class Results>
    static OPF_DEVICE void take(row_place<N> at, const Results &results, int field) {
        at.write(address(*at.row, at.first), output_of<Compute, Type>(results, field));
    }
};

template <class Target, int N> using taking = typename Target::template taking<N>;

/* ---- Phases */

template <class Stage, class... Targets> struct row_merges {
    static constexpr int LOOPS = 1, REDUCTIONS = sizeof...(Targets), PARAMS = REDUCTIONS;
    template <int N> struct all_targets : taking<Targets, N>... {};

    template <int N, class Compute>
    static OPF_DEVICE void run(row_of_thread &row, stored_as<Compute> *params) {
        const opf_cuda_rows_plan &plan = row.plan;
        const int loop = row.loops++;
        if (is_in_stretches(plan) && loop > plan.loop)
            return;
        const bool has_run = is_in_stretches(plan) && loop < plan.loop;
        const int leaf = (int)(row.thread >> plan.team_bits) * OPF_LEAF_COLUMNS;
        const int lane = (int)(row.thread & ((1U << plan.team_bits) - 1)) * N;
        all_targets<N> targets = {};
        bool is_last = false;
#pragma unroll 1
        for (unsigned round = 0; !is_last; round++) {
            const size_t done = (size_t)round * plan.round_columns;
            is_last = has_run || columns_of_tile(row) - done <= plan.round_columns;
            (static_cast<taking<Targets, N> &>(targets).begin(), ...);
            if (!has_run) {
                typename Stage::template operands<row_place<N>> operands;
                row_place<N> at = begin_round<Stage, N>(row, done, operands);
                const int end = (int)lesser(at.count, leaf + OPF_LEAF_COLUMNS);
#pragma unroll 1
                for (at.offset = leaf + lane; at.offset < end; at.offset += OPF_LEAF_LANES) {
                    const auto results = results_at<Compute, Stage>(at, operands, params);
                    int field = 0;
                    (static_cast<taking<Targets, N> &>(targets).take(at, results, field++), ...);
                }
            }
            (static_cast<taking<Targets, N> &>(targets).end(row, has_run, round, is_last, params),
             ...);
        }
    }
};

/* Places are shifted to where the first output's words start, since here no order binds them. */
template <class Stage, class First, class... Others> struct row_stores {
    static constexpr int LOOPS = 1, REDUCTIONS = 0, PARAMS = 0;
    template <int N, class Compute>
    static OPF_DEVICE void run(row_of_thread &row, stored_as<Compute> *params) {
        const int loop = row.loops++;
        if (is_in_stretches(row.plan) && loop != row.plan.loop)
            return;
        const int shift = (int)((uintptr_t)First::address(row, 0) / sizeof(typename First::T) % N);
#pragma unroll 1
        for (size_t done = 0; done < columns_of_tile(row); done += row.plan.round_columns) {
            typename Stage::template operands<row_place<N>> operands;
            row_place<N> at = begin_round<Stage, N>(row, done, operands);
#pragma unroll 1
            for (at.offset = (int)row.thread * N - shift; row.exists && at.offset < at.count;
                 at.offset += (int)row.threads * N) {
                const auto results = results_at<Compute, Stage>(at, operands, params);
                [[maybe_unused]] int field = 1;
                First::template take<Compute>(at, results, 0);
                (Others::template take<Compute>(at, results, field++), ...);
            }
        }
    }
};

template <class Compute, class Stage>
OPF_DEVICE auto results_of_row(const row_of_thread &row, const stored_as<Compute> *params) {
    const row_place<1> at = {&row, 0, 1, 0};
    typename Stage::template operands<row_place<1>> operands;
    operands.fetch(row.plan.map, at);
    return results_at<Compute, Stage>(at, operands, params);
}

template <class Stage, int... PARAM> struct row_values {
    static constexpr int LOOPS = 0, REDUCTIONS = 0, PARAMS = sizeof...(PARAM);
    template <int N, class Compute>
    static OPF_DEVICE void run(row_of_thread &row, stored_as<Compute> *params) {
        const auto results = results_of_row<Compute, Stage>(row, params);
        int field = 0;
        ((params[PARAM] = field_of<stored_as<Compute>>(results[0], field++)), ...);
    }
};

template <class Stage, class... Targets> struct row_outputs {
    static constexpr int LOOPS = 0, REDUCTIONS = 0, PARAMS = 0;
    template <int N, class Compute>
    static OPF_DEVICE void run(row_of_thread &row, stored_as<Compute> *params) {
        if (is_in_stretches(row.plan) && (row.loops != row.plan.loop || row.stretch != 0))
            return;
        __syncthreads(); /* an output may lie on an input that the others are still reading */
        if (!row.exists || row.thread != 0)
            return;
        const auto results = results_of_row<Compute, Stage>(row, params);
        int field = 0;
        (Targets::template take<Compute>(row_place<1>{&row, 0, 1, 0}, results, field++), ...);
    }
};

/* ---- The kernel */

template <int INPUTS, int OUTPUTS>
OPF_DEVICE row_of_thread enter_tile(const opf_cuda_rows_plan &plan, size_t tile, char *shared) {
    const division in_row = divide(tile, plan.stretches);
    const unsigned threads = 1U << plan.row_bits, in_tile = threadIdx.x >> plan.row_bits;
    const size_t first = in_row.quotient * plan.tile_rows;
    const bool exists = in_tile < plan.tile_rows && first + in_tile < plan.row_count;
    const unsigned slot = exists ? in_tile : 0;
    char *held = shared + OPF_CUDA_ROWS_START + slot * plan.pitch;
    row_of_thread row = {plan,
                         tile,
                         in_row.remainder,
                         exists,
                         threadIdx.x & (threads - 1),
                         threads,
                         shared,
                         held,
                         plan.held,
                         0,
                         {},
                         {}};
    OPF_EACH(i, INPUTS) row.inputs[i] = first + slot;
    OPF_EACH(i, OUTPUTS) row.outputs[i] = first + slot;
#pragma unroll 1
    for (int term = 0; term < plan.walk.count; term++) {
        const size_t runs = divide(first + slot, plan.walk.runs[term]).quotient;
        OPF_EACH(i, INPUTS) row.inputs[i] += runs * plan.walk.gaps[i][term];
        OPF_EACH(i, OUTPUTS) {
            row.outputs[i] += runs * plan.walk.gaps[OPF_CUDA_MAX_OPERANDS + i][term];
        }
    }
    return row;
}

template <int N, class Compute, int INPUTS, int OUTPUTS, class... Phases>
OPF_GLOBAL phases_kernel(const __grid_constant__ opf_cuda_rows_plan plan) {
    OPF_SHARED_BY_LAUNCH(shared);
#pragma unroll 1
    for (size_t tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
        row_of_thread row = enter_tile<INPUTS, OUTPUTS>(plan, tile, (char *)shared);
        stored_as<Compute> params[(Phases::PARAMS + ... + 1)] = {};
        (Phases::template run<N, Compute>(row, params), ...);
    }
}

template <void (*KERNEL)(opf_cuda_rows_plan)>
cudaError_t launch_phases(const opf_cuda_target *target, size_t blocks, const void *given) {
    const opf_cuda_rows_plan &plan = *static_cast<const opf_cuda_rows_plan *>(given);
    constexpr size_t WITHOUT_ASKING = 48 << 10;
    /* Always for the most, so that no thread's launch can lower another's limit. */
    const cudaError_t result =
        plan.shared_bytes <= WITHOUT_ASKING
            ? cudaSuccess
            : cudaFuncSetAttribute((const void *)KERNEL,
                                   cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   (int)plan.shared_limit);
    return result ? result : launch_sharing(target, blocks, plan.shared_bytes, KERNEL, plan);
}

/* A thread takes N adjacent columns at a time. The op has that many inputs and outputs. */
template <int N, class Compute, int INPUTS, int OUTPUTS, class... Phases>
constexpr opf_cuda_kernels on_rows() {
    static_assert(OPF_LEAF_LANES / N <= OPF_CUDA_WARP, "a leaf's team must fit in a warp");
    opf_cuda_kernels row = {};
    row.lanes = N;
    row.write = launch_phases<phases_kernel<N, Compute, INPUTS, OUTPUTS, Phases...>>;
    row.sum_size = sizeof(stored_as<Compute>);
    row.walks = true;
    row.loops = (Phases::LOOPS + ... + 0);
    row.reductions = (Phases::REDUCTIONS + ... + 0);
    return row;
}

} // namespace opf

#endif
