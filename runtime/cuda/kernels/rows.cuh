/* The kernels of an op on rows, and what a generated file makes a row of its dispatch table with.
 * A variant is a list of phases, each a stage and what takes its results. Every thread of a row
 * keeps that row's params. */
#ifndef OPF_CUDA_KERNELS_ROWS_CUH
#define OPF_CUDA_KERNELS_ROWS_CUH

#include "cuda/kernels/row_merges.cuh"

namespace opf {

/* ---- Going along a row */

template <class Way> OPF_DEVICE bool is_in_stretches(const row_of_thread<Way> &row) {
    return !Way::KEEPS && row.plan->stretches.value > 1;
}

/* Calls visit(place, round, is_last) for each round of the warp's run, and at least once. */
template <class Way, class Visit>
OPF_DEVICE void each_round(const row_of_thread<Way> &row, Visit visit) {
    const opf_cuda_rows_plan &plan = *row.plan;
    const size_t end = lesser(row.run + plan.run_columns, plan.columns);
    size_t first = row.run;
    bool is_last = false;
#pragma unroll 1
    for (unsigned round = 0; !is_last; round++, first += plan.round_columns) {
        is_last = Way::KEEPS || first + plan.round_columns >= end;
        visit(round_at(row, first), round, is_last);
    }
}

/* What a stage reads of COUNT slots, all asked for before the first is used. */
template <class Compute, class Stage, class Way, int COUNT> struct fetched_slots {
    using Place = row_place<Way>;
    const opf_cuda_map_plan &plan;
    const stored_as<Compute> *params;
    typename Stage::template operands<Place> operands[COUNT];

    OPF_DEVICE fetched_slots(Place at, const stored_as<Compute> *params)
        : plan(at.row->plan->map), params(params) {
        OPF_EACH(slot, COUNT) operands[slot].fetch(plan, at.after(slot));
    }
    OPF_DEVICE auto result(int slot, int lane) const {
        return Stage::template lane<Compute, Place>(
            operands[slot], row_context<stored_as<Compute>>{plan, lane, params});
    }
};

/* Calls take(place, slot, results) for a thread's slots in turn. About 32 bytes are in flight: more
 * would only cost registers and time to compile. */
template <class Compute, class Stage, class Way, class Take>
OPF_DEVICE void each_slot(row_place<Way> at, const stored_as<Compute> *params, Take take) {
    constexpr int LANES = Way::LANES, BYTES = COLUMN_BYTES<Stage>;
    constexpr int AHEAD = LANES > 1 ? 4 : BYTES <= 2 ? 16 : BYTES <= 4 ? 8 : BYTES <= 32 ? 4 : 2;
    constexpr int AT_ONCE = LANES > 1 || AHEAD < 4 ? AHEAD : 4; /* short rows skip the rest */
    constexpr int UNROLLED = LANES > 1 ? Way::SLOTS / AHEAD : 1;
#pragma unroll UNROLLED
    for (int done = 0; done < Way::SLOTS; done += AHEAD, at = at.after(AHEAD)) {
        const fetched_slots<Compute, Stage, Way, AHEAD> slots(at, params);
        OPF_EACH(slot, AHEAD) {
            if (LANES == 1 && slot % AT_ONCE == 0 && !at.after(slot).exists())
                return;
            pack<decltype(slots.result(0, 0)), LANES> results;
            OPF_EACH(i, LANES) results[i] = slots.result(slot, i);
            take(at.after(slot), slot, results);
        }
    }
}

template <int OUTPUT, class Type> struct stored {
    static constexpr int SUMS = 0;
    template <class Compute, class Place, class Results>
    static OPF_DEVICE void take(Place at, const Results &results, int field) {
        const auto start =
            reinterpret_cast<stored_as<Type> *>(at.row->plan->map.output[OUTPUT].data);
        at.write(start + at.row->outputs[OUTPUT] + at.first,
                 output_of<Compute, Type>(results, field));
    }
};

/* Step 1 of core/column_order.h. A thread has the same columns of each row in its group. */
template <int NUMBER, int OUTPUT> struct summed {
    static constexpr int SUMS = 1;
    template <class Compute, class Place, class Results>
    static OPF_DEVICE void take(Place at, const Results &results, int field) {
        using Sum = stored_as<Compute>;
        using Words = words_of<Sum, Place::LANES>;
        const auto &row = *at.row;
        const opf_cuda_rows_plan &plan = *row.plan;
        if (!at.exists())
            return;
        Sum *const of_group =
            reinterpret_cast<Sum *>(plan.map.output[OUTPUT].data) + row.group * plan.columns;
        Sum *const so_far = plan.sums_pitch
                                ? reinterpret_cast<Sum *>(row.sums + NUMBER * plan.sums_pitch)
                                : of_group;
        const size_t column = at.first + at.offset;
        pack<Sum, Place::LANES> sums, before;
        OPF_EACH(i, Place::LANES) sums[i] = field_of<Sum>(results[i], field);
        Words bits;
        if (!row.starts_group) {
            bits = *reinterpret_cast<const Words *>(so_far + column);
            memcpy(&before, &bits, sizeof before);
            OPF_EACH(i, Place::LANES) sums[i] = before[i] + sums[i];
        }
        memcpy(&bits, &sums, sizeof bits);
        *reinterpret_cast<Words *>((row.ends_group ? of_group : so_far) + column) = bits;
    }
};

/* ---- Phases. WEIGHT is the bytes for each column that one needs in registers, if in packs. */

template <class Stage, class... Targets> struct row_merges {
    static constexpr int LOOPS = 1, REDUCTIONS = sizeof...(Targets), PARAMS = REDUCTIONS;
    static constexpr int SUMS = 0, WEIGHT = COLUMN_BYTES<Stage> + REDUCTIONS * 2;
    template <class Way> struct all_targets : Targets::template taking<Way>... {
        template <class Visit> OPF_DEVICE void each(Visit visit) {
            int field = 0;
            (visit(static_cast<typename Targets::template taking<Way> &>(*this), field++), ...);
        }
    };

    template <class Way> static OPF_DEVICE void hold(row_of_thread<Way> &row) {
        start_holding(row, Stage{});
    }

    template <class Compute, class Way>
    static OPF_DEVICE void take_leaf(all_targets<Way> &targets, row_place<Way> at,
                                     const stored_as<Compute> *params) {
        if constexpr (Way::LANES == 1) {
            targets.each([&](auto &target, int) { target.begin_leaf(); });
            each_slot<Compute, Stage>(at, params, [&](auto place, int slot, const auto &results) {
                targets.each(
                    [&](auto &target, int i) { target.take(place, slot % 2, results[0], i); });
            });
        } else {
            const fetched_slots<Compute, Stage, Way, Way::SLOTS> slots(at, params);
            OPF_EACH(lane, Way::LANES) {
                pack<decltype(slots.result(0, 0)), Way::SLOTS> results;
                OPF_EACH(slot, Way::SLOTS) results[slot] = slots.result(slot, lane);
                targets.each([&](auto &target, int i) { target.take_slots(at, lane, results, i); });
            }
        }
    }

    template <class Compute, class Way>
    static OPF_DEVICE void run(row_of_thread<Way> &row, stored_as<Compute> *params) {
        const int loop = row.loops++;
        if (is_in_stretches(row) && loop > row.plan->loop)
            return;
        const bool has_run = is_in_stretches(row) && loop < row.plan->loop;
        all_targets<Way> targets = {};
        if (has_run)
            targets.each([&](auto &target, int) { target.recall_stretches(row); });
        else
            each_round(row, [&](row_place<Way> at, unsigned round, bool is_last) {
                take_leaf<Compute>(targets, at, params);
                targets.each([&](auto &target, int) { target.end_leaf(row, round, is_last); });
            });
        if (row.plan->warps > 1) {
            if (lane_in_warp() == 0)
                targets.each([&](auto &target, int) { target.publish(row); });
            __syncthreads();
            targets.each([&](auto &target, int) { target.collect(row); });
        }
        if (is_in_stretches(row) && !has_run && row.thread == 0)
            targets.each([&](auto &target, int) { target.save_stretch(row); });
        targets.each([&](auto &target, int) { target.give(params); });
    }
};

template <class Stage, class... Targets> struct row_stores {
    static constexpr int LOOPS = 1, REDUCTIONS = 0, PARAMS = 0, WEIGHT = COLUMN_BYTES<Stage> / 2;
    static constexpr int SUMS = (Targets::SUMS + ...);

    /* Registers would be wasted on an input that only this loop reads. */
    template <class Way> static OPF_DEVICE void hold(row_of_thread<Way> &row) {
        if constexpr (!Way::KEEPS)
            start_holding(row, Stage{});
    }

    template <class Compute, class Way>
    static OPF_DEVICE void run(row_of_thread<Way> &row, stored_as<Compute> *params) {
        const int loop = row.loops++;
        if (is_in_stretches(row) && loop != row.plan->loop)
            return;
        each_round(row, [&](row_place<Way> at, unsigned, bool) {
            at.count = row.exists ? at.count : 0;
            each_slot<Compute, Stage>(at, params, [](auto place, int, const auto &results) {
                int field = 0;
                (Targets::template take<Compute>(place, results, field++), ...);
            });
        });
    }
};

/* A phase that runs once for each row. */
template <class Stage> struct once_a_row {
    static constexpr int LOOPS = 0, REDUCTIONS = 0, SUMS = 0, WEIGHT = 0;
    template <class Row> static OPF_DEVICE void hold(Row &) {}

    template <class Compute, class Way>
    static OPF_DEVICE auto result(const row_of_thread<Way> &row, const stored_as<Compute> *params) {
        return fetched_slots<Compute, Stage, Way, 1>({&row, 0, 1, 0, 0}, params).result(0, 0);
    }
};

template <class Stage, int... PARAM> struct row_values : once_a_row<Stage> {
    static constexpr int PARAMS = sizeof...(PARAM);
    template <class Compute, class Way>
    static OPF_DEVICE void run(row_of_thread<Way> &row, stored_as<Compute> *params) {
        const auto values = once_a_row<Stage>::template result<Compute>(row, params);
        int field = 0;
        ((params[PARAM] = field_of<stored_as<Compute>>(values, field++)), ...);
    }
};

template <class Stage, class... Targets> struct row_outputs : once_a_row<Stage> {
    static constexpr int PARAMS = 0;
    template <class Way> struct only_element {
        const row_of_thread<Way> *row;
        size_t first;
        template <class T> OPF_DEVICE void write(T *to, const pack<T, 1> &value) const {
            *to = value[0];
        }
    };

    template <class Compute, class Way>
    static OPF_DEVICE void run(row_of_thread<Way> &row, stored_as<Compute> *params) {
        if (is_in_stretches(row) && (row.loops != row.plan->loop || row.stretch != 0))
            return;
        __syncthreads(); /* an output may lie on an input that the others are still reading */
        if (!row.exists || row.thread != 0)
            return;
        const auto values = once_a_row<Stage>::template result<Compute>(row, params);
        const pack<std::decay_t<decltype(values)>, 1> results = {{values}};
        int field = 0;
        (Targets::template take<Compute>(only_element<Way>{&row, 0}, results, field++), ...);
    }
};

/* ---- The kernels */

/* Goes to that step of the tile's groups. */
template <int INPUTS, int OUTPUTS, int SUMS, class Way>
OPF_DEVICE void enter_tile(row_of_thread<Way> &row, const opf_cuda_rows_plan &plan, size_t tile,
                           unsigned step, char *shared) {
    const division in_row = Way::KEEPS ? division{tile, 0} : divide(tile, plan.stretches);
    const unsigned thread = thread_in_block();
    const unsigned in_tile = thread >> plan.row_bits, team = 1U << plan.team_bits;
    row.group = in_row.quotient * plan.tile_rows + in_tile;
    const size_t own = SUMS ? row.group * plan.group_rows + step : row.group;
    row.starts_group = step == 0;
    row.ends_group = step + 1 == plan.group_rows || own + 1 == plan.row_count;
    row.sums = shared + plan.sums_at + in_tile * SUMS * plan.sums_pitch;
    row.plan = &plan;
    row.tile = SUMS ? own * plan.stretches.value + in_row.remainder : tile;
    row.stretch = in_row.remainder;
    row.exists = own < plan.row_count;
    row.thread = thread - (in_tile << plan.row_bits);
    row.threads = (unsigned)lesser(1U << plan.row_bits, blockDim.x);
    row.run = (row.stretch * plan.warps + row.thread / OPF_CUDA_WARP) * plan.run_columns;
    row.offset = (row.thread % OPF_CUDA_WARP >> plan.team_bits) * OPF_LEAF_COLUMNS +
                 (row.thread & (team - 1)) * Way::LANES;
    row.shared = shared;
    row.held = shared + plan.rows_at + in_tile * plan.pitch;
    row.loops = 0;
    row.kept = 0;

    const size_t number = row.exists ? own : plan.row_count - 1;
    OPF_EACH(i, INPUTS) row.inputs[i] = number;
    OPF_EACH(i, OUTPUTS) row.outputs[i] = number;
#pragma unroll 1
    for (int term = 0; term < plan.walk.count; term++) {
        const size_t runs = divide(number, plan.walk.runs[term]).quotient;
        OPF_EACH(i, INPUTS) row.inputs[i] += runs * plan.walk.gaps[i][term];
        OPF_EACH(i, OUTPUTS) {
            row.outputs[i] += runs * plan.walk.gaps[OPF_CUDA_MAX_OPERANDS + i][term];
        }
    }
}

OPF_DEVICE unsigned rows_in_first_group(const opf_cuda_rows_plan &plan, size_t tile) {
    const size_t first = divide(tile, plan.stretches).quotient * plan.tile_rows * plan.group_rows;
    return (unsigned)lesser(plan.row_count - first, plan.group_rows);
}

template <class Compute, class... Phases, class Way>
OPF_DEVICE void run_phases(row_of_thread<Way> &row) {
    if constexpr ((Phases::LOOPS + ... + 0) > 1)
        (Phases::hold(row), ...);
    if (Way::LANES == 1 && row.plan->held) {
        await_copies();
        __syncthreads(); /* until all copies have arrived */
    }
    stored_as<Compute> params[(Phases::PARAMS + ... + 1)] = {};
    (Phases::template run<Compute>(row, params), ...);
}

/* It has no launch bounds, so that a long row can have as large a block as the registers allow. */
template <class Way, class Compute, int INPUTS, int OUTPUTS, class... Phases>
__global__ void phases_kernel(const __grid_constant__ opf_cuda_rows_plan plan) {
    OPF_SHARED_BY_LAUNCH(shared);
    constexpr int SUMS = (Phases::SUMS + ...);
#pragma unroll 1
    for (size_t tile = blockIdx.x; tile < plan.group_tiles; tile += gridDim.x) {
        const unsigned steps = SUMS ? rows_in_first_group(plan, tile) : 1;
#pragma unroll 1
        for (unsigned step = 0; step < steps; step++) {
            if (tile != blockIdx.x || step > 0)
                __syncthreads(); /* until all have done with shared memory */
            row_of_thread<Way> row;
            enter_tile<INPUTS, OUTPUTS, SUMS>(row, plan, tile, step, (char *)shared);
            run_phases<Compute, Phases...>(row);
        }
    }
}

using rows_kernel_type = void (*)(opf_cuda_rows_plan);

template <rows_kernel_type SINGLY, rows_kernel_type IN_PACKS> struct rows_kernels {
    static cudaError_t most_threads(bool in_packs, int *threads) {
        cudaFuncAttributes attributes = {};
        const cudaError_t result =
            cudaFuncGetAttributes(&attributes, (const void *)(in_packs ? IN_PACKS : SINGLY));
        *threads = attributes.maxThreadsPerBlock;
        return result;
    }

    static cudaError_t launch(const opf_cuda_target *target, size_t blocks, const void *given) {
        const opf_cuda_rows_plan &plan = *static_cast<const opf_cuda_rows_plan *>(given);
        if (plan.tiles == 0) { /* which only has both kernels loaded */
            const cudaError_t result = opf::launch(target, blocks, SINGLY, plan);
            return result ? result : opf::launch(target, blocks, IN_PACKS, plan);
        }
        const rows_kernel_type kernel = plan.in_packs ? IN_PACKS : SINGLY;
        const unsigned threads =
            plan.warps > 1 ? plan.warps * OPF_CUDA_WARP : plan.tile_rows << plan.row_bits;
        constexpr size_t WITHOUT_ASKING = 48 << 10;
        /* Always for the most, so that no thread's launch can lower another's limit. */
        const cudaError_t result =
            plan.shared_bytes <= WITHOUT_ASKING
                ? cudaSuccess
                : cudaFuncSetAttribute((const void *)kernel,
                                       cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       (int)plan.shared_limit);
        return result ? result
                      : launch_blocks(target, blocks, threads, plan.shared_bytes, kernel, plan);
    }
};

/* The op has that many inputs and outputs. One that would not fit in registers is not in packs. */
template <class Compute, int INPUTS, int OUTPUTS, class... Phases>
constexpr opf_cuda_kernels on_rows() {
    constexpr int SUM_BYTES = sizeof(stored_as<Compute>), LOOPS = (Phases::LOOPS + ... + 0);
    constexpr int LANES = 4, MOST_PACK_BYTES = 96;
    constexpr bool FITS =
        SUM_BYTES <= 4 && LOOPS <= 4 && ((Phases::WEIGHT * LANES <= MOST_PACK_BYTES) && ...);
    using Way = std::conditional_t<FITS, in_packs<LANES, (LOOPS > 1)>, singly>;
    using kernels = rows_kernels<phases_kernel<singly, Compute, INPUTS, OUTPUTS, Phases...>,
                                 phases_kernel<Way, Compute, INPUTS, OUTPUTS, Phases...>>;
    opf_cuda_kernels row = {};
    row.lanes = Way::LANES;
    row.write = kernels::launch;
    row.most_threads = kernels::most_threads;
    row.sum_size = SUM_BYTES;
    row.walks = true;
    row.loops = LOOPS;
    row.reductions = (Phases::REDUCTIONS + ... + 0);
    return row;
}

} // namespace opf

#endif
