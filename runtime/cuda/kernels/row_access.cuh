/* A thread's part of a row, and the arguments with which the phases of a kernel on rows read it. */
#ifndef OPF_CUDA_KERNELS_ROW_ACCESS_CUH
#define OPF_CUDA_KERNELS_ROW_ACCESS_CUH

#include "cuda/kernels/shared_copy.cuh"
#include "cuda/kernels/stage.cuh"

namespace opf {

/* ---- The ways in which a team takes a leaf. Each thread has SLOTS places of LANES columns. */

/* If it KEEPS them, a thread reads its packs once, and they stay in registers. Everything is then
 * unrolled, so the compiler also keeps a costly value that two loops share. */
template <int N, bool KEEPS_PACKS> struct in_packs {
    static constexpr int LANES = N, SLOTS = OPF_CUDA_LEAF_PACKS;
    static constexpr bool KEEPS = KEEPS_PACKS;
};

struct singly {
    static constexpr int LANES = 1, SLOTS = OPF_LEAF_COLUMNS / OPF_CUDA_WARP;
    static constexpr bool KEEPS = false;
};

/* N adjacent elements, in the widest words that they fill. */
template <class T, int N> constexpr int WORD_BYTES = N * sizeof(T) < 16 ? N * sizeof(T) : 16;
template <class T, int N>
using words_of = std::conditional_t<
    N == 1, T, pack<typename word<WORD_BYTES<T, N>>::type, N * sizeof(T) / WORD_BYTES<T, N>>>;

/* ---- Places */

/* Left to itself, the compiler works out each slot's address anew, in five instructions or more. */
template <class T> OPF_DEVICE T *worked_out(T *global) {
#ifdef __CUDA_ARCH__
    size_t address = __cvta_generic_to_global(global);
    asm("" : "+l"(address));
    return static_cast<T *>(__cvta_global_to_generic(address));
#else
    return global;
#endif
}

/* Nothing that follows from this is moved out of a loop, where it would take up registers. */
OPF_DEVICE unsigned thread_in_block() {
    unsigned thread = threadIdx.x;
    asm volatile("" : "+r"(thread));
    return thread;
}

/* A thread past the last row reads that row too, so that it reaches every barrier and shuffle. */
template <class Way> struct row_of_thread {
    const opf_cuda_rows_plan *plan;
    size_t tile, stretch;
    bool exists;
    unsigned thread, threads; /* of the row */
    size_t run;               /* the column at which its warp starts */
    unsigned offset;          /* of its first slot in a round */
    char *shared, *held;      /* the block's, and the row's part of it */
    int loops;                /* those that have been passed */
    size_t group;             /* these four are for a kernel that sums over rows */
    bool starts_group, ends_group;
    char *sums;
    size_t inputs[OPF_CUDA_MAX_OPERANDS], outputs[OPF_CUDA_MAX_OPERANDS]; /* where the row starts */

    unsigned kept; /* a bit for each input that is in packs; the compiler knows its value */
    words_of<uint64_t, Way::LANES> packs[Way::KEEPS ? OPF_CUDA_MAX_OPERANDS : 1][Way::SLOTS];
};

template <class Way> struct row_place {
    static constexpr int LANES = Way::LANES;
    const row_of_thread<Way> *row;
    size_t first;   /* the round's column */
    unsigned count; /* of the round's columns */
    int slot;
    unsigned offset;

    OPF_DEVICE bool exists() const {
        return LANES == 1 ? slot * OPF_CUDA_WARP < (int)(count - row->offset) : offset < count;
    }
    OPF_DEVICE row_place after(int slots) const {
        const int step = LANES == 1 ? OPF_CUDA_WARP : LANES << row->plan->team_bits;
        return {row, first, count, slot + slots, offset + slots * step};
    }

    /* Past the end a pack of the round is read again, which is cheaper than clearing one. */
    template <class T> OPF_DEVICE words_of<T, LANES> read(const T *round) const {
        if constexpr (LANES == 1)
            return exists() ? (round + row->offset)[slot * OPF_CUDA_WARP] : T{};
        else
            return *reinterpret_cast<const words_of<T, LANES> *>(worked_out(round) +
                                                                 (exists() ? offset : 0));
    }
    template <class T> OPF_DEVICE void write(T *round, const pack<T, LANES> &values) const {
        words_of<T, LANES> bits;
        memcpy(&bits, &values, sizeof bits);
        T *const to = LANES == 1 ? worked_out(round + row->offset) + slot * OPF_CUDA_WARP
                                 : worked_out(round) + offset;
        if (exists())
            *reinterpret_cast<words_of<T, LANES> *>(to) = bits;
    }
};

/* The thread's first slot, in the round that starts at that column. */
template <class Way>
OPF_DEVICE row_place<Way> round_at(const row_of_thread<Way> &row, size_t first) {
    const opf_cuda_rows_plan &plan = *row.plan;
    if (!Way::KEEPS && first >= plan.columns)
        return {&row, 0, 0, 0, row.offset};
    return {&row, first, (unsigned)lesser(plan.columns - first, plan.round_columns), 0, row.offset};
}

/* ---- Arguments, as in stage.cuh */

template <class Value> struct row_context {
    const opf_cuda_map_plan &plan;
    int lane;
    const Value *params;
};

/* An input with a value for each column. */
template <int INPUT, class Type> struct along : from_no_input {
    using T = stored_as<Type>;
    template <class Row> static OPF_DEVICE const T *in_memory(const Row &row) {
        return reinterpret_cast<const T *>(row.plan->map.input[INPUT].data) + row.inputs[INPUT];
    }
    template <class Row> static OPF_DEVICE char *in_shared(const Row &row) {
        return row.held + row.plan->held_at[INPUT] +
               (uintptr_t)in_memory(row) % OPF_CUDA_COPY_BYTES;
    }

    template <class Place> struct held : from_no_input {
        words_of<T, Place::LANES> bits;
        OPF_DEVICE void fetch(const opf_cuda_map_plan &, Place at) {
            const auto &row = *at.row;
            const bool is_held = Place::LANES == 1 && row.plan->held >> INPUT & 1;
            const T *start = is_held ? reinterpret_cast<const T *>(in_shared(row)) : in_memory(row);
            if constexpr (OPF_COUNT(row.packs) > 1) {
                if (row.kept >> INPUT & 1) {
                    memcpy(&bits, &row.packs[INPUT][at.slot], sizeof bits);
                    return;
                }
            }
            bits = at.read(start + at.first);
        }
        template <class Compute, class Context> OPF_DEVICE auto lane(const Context &at) const {
            return widen_lane<Compute, Type>(bits, at.lane);
        }
    };
};

template <int INPUT, class Type> struct per_row : from_no_input {
    template <class Place> struct held : from_no_input {
        stored_as<Type> value;
        OPF_DEVICE void fetch(const opf_cuda_map_plan &plan, Place at) {
            value = read<stored_as<Type>>(plan.input[INPUT].data, single{at.row->inputs[INPUT]})[0];
        }
        template <class Compute, class Context> OPF_DEVICE auto lane(const Context &) const {
            return widen<Compute, Type>(value);
        }
    };
};

struct column : from_no_input {
    template <class Place> struct held : from_no_input {
        int64_t first;
        unsigned offset;
        OPF_DEVICE void fetch(const opf_cuda_map_plan &, Place at) {
            first = (int64_t)at.first + at.row->offset;
            offset = at.offset - at.row->offset;
        }
        /* The sums are exact, and far cheaper than a conversion for each lane. */
        template <class Compute, class Context> OPF_DEVICE auto lane(const Context &at) const {
            using Value = stored_as<Compute>;
            if constexpr (std::is_floating_point_v<Value>)
                return (Value)first + (Value)offset + (Value)at.lane;
            else
                return splat<Value>(first + offset + at.lane);
        }
    };
};

/* A stage may read it both as column_count() and for a row_mean, and so there are two types. */
template <bool IS_OF_MEAN> struct length : from_no_input {
    template <class Place> struct held : from_no_input {
        int64_t count;
        OPF_DEVICE void fetch(const opf_cuda_map_plan &, Place at) {
            count = (int64_t)at.row->plan->columns;
        }
        template <class Compute, class Context> OPF_DEVICE auto lane(const Context &) const {
            return splat<stored_as<Compute>>(count);
        }
    };
};

using column_count = length<false>;
using row_length = length<true>;

/* ---- Holding what a stage reads along the row, in registers or in shared memory */

template <class Argument> struct holding {
    static constexpr int BYTES = 0;
    template <class Row> static OPF_DEVICE void start(Row &) {}
};

template <int INPUT, class Type> struct holding<along<INPUT, Type>> {
    using input = along<INPUT, Type>;
    static constexpr int BYTES = sizeof(stored_as<Type>);
    template <class Way> static OPF_DEVICE void start(row_of_thread<Way> &row) {
        if (row.kept >> INPUT & 1)
            return;
        if constexpr (Way::KEEPS) {
            const row_place<Way> round = round_at(row, row.run);
            OPF_EACH(slot, Way::SLOTS) {
                const auto bits = round.after(slot).read(input::in_memory(row) + round.first);
                memcpy(&row.packs[INPUT][slot], &bits, sizeof bits);
            }
        } else if (row.plan->held >> INPUT & 1) {
            copy_among<typename word<alignof(stored_as<Type>)>::type>(
                row.thread, row.threads, input::in_shared(row),
                reinterpret_cast<const char *>(input::in_memory(row)),
                (unsigned)row.plan->columns * BYTES);
        }
        row.kept |= 1U << INPUT;
    }
};

template <class Row, class... Arguments>
OPF_DEVICE void start_holding(Row &row, const arguments<Arguments...> &) {
    (holding<Arguments>::start(row), ...);
}

template <class... Arguments> constexpr int bytes_along(const arguments<Arguments...> &) {
    return (holding<Arguments>::BYTES + ... + 0);
}

/* Those that a stage reads of each column. */
template <class Stage> constexpr int COLUMN_BYTES = bytes_along(Stage{});

} // namespace opf

#endif
