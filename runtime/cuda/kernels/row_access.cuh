/* A thread's row, and the arguments with which the phases of a kernel on rows read it. An input is
 * copied to shared memory first, so all its loads are in flight at once and take no registers. */
#ifndef OPF_CUDA_KERNELS_ROW_ACCESS_CUH
#define OPF_CUDA_KERNELS_ROW_ACCESS_CUH

#include "cuda/kernels/stage.cuh"
#include "cuda/rows_plan.h"

namespace opf {

/* ---- Copying to shared memory */

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
constexpr int COPIES_AT_ONCE = 4; /* there they pass through registers */
#else
constexpr int COPIES_AT_ONCE = 1;
#endif

OPF_DEVICE void start_copy(char *shared, const char *global) {
#ifdef OPF_START_COPY
    OPF_START_COPY(shared, global);
#elif __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(shared)),
                 "l"(__cvta_generic_to_global(global))
                 : "memory");
#else
    *reinterpret_cast<uint4 *>(shared) = *reinterpret_cast<const uint4 *>(global);
#endif
}

/* Those of this thread. */
OPF_DEVICE void await_copies() {
#ifdef OPF_AWAIT_COPIES
    OPF_AWAIT_COPIES();
#elif __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/* Both addresses lie equally far into a word. The ends are copied in Units. */
template <class Unit>
OPF_DEVICE void copy_among(unsigned thread, unsigned threads, char *to, const char *from,
                           unsigned bytes) {
    constexpr unsigned WORD = OPF_CUDA_COPY_BYTES, UNIT = sizeof(Unit);
    const unsigned to_word = (unsigned)-(uintptr_t)from % WORD;
    const unsigned head = to_word < bytes ? to_word : bytes, body = (bytes - head) / WORD * WORD;
#pragma unroll COPIES_AT_ONCE
    for (unsigned i = thread * WORD; i < body; i += threads * WORD)
        start_copy(to + head + i, from + head + i);
#pragma unroll 1
    for (unsigned i = thread * UNIT; i < bytes - body; i += threads * UNIT) {
        const unsigned at = i < head ? i : body + i;
        *reinterpret_cast<Unit *>(to + at) = *reinterpret_cast<const Unit *>(from + at);
    }
}

/* ---- Storing words */

template <class Word> OPF_DEVICE void store_word(Word *to, Word bits) {
    *to = bits;
}

/* Left to itself, the compiler parts these to share code with the stores of single elements. */
#ifdef __CUDA_ARCH__
OPF_DEVICE void store_word(uint2 *to, uint2 bits) {
    asm volatile("st.global.v2.u32 [%0], {%1, %2};" ::"l"(__cvta_generic_to_global(to)),
                 "r"(bits.x), "r"(bits.y)
                 : "memory");
}

OPF_DEVICE void store_word(uint4 *to, uint4 bits) {
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)),
                 "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w)
                 : "memory");
}
#endif

/* ---- Places */

/* All that does not depend on a kernel's types. Threads beyond the tile's rows have a row of no
 * columns, so that they reach every barrier and shuffle. */
struct row_of_thread {
    const opf_cuda_rows_plan &plan;
    size_t tile, stretch;
    bool exists;
    unsigned thread, threads; /* of the row */
    char *shared, *held;      /* the block's, and the row's part of it */
    unsigned missing;         /* the inputs that are to be held, and are not there */
    int loops;                /* those that have been passed */
    size_t inputs[OPF_CUDA_MAX_OPERANDS], outputs[OPF_CUDA_MAX_OPERANDS]; /* where the row starts */
};

/* N adjacent columns, from offset into a round. Some may lie outside its count. */
template <int N> struct row_place {
    static constexpr int LANES = N;
    const row_of_thread *row;
    size_t first; /* the round's column */
    int count, offset;

    OPF_DEVICE bool has(int lane) const {
        return (unsigned)(offset + lane) < (unsigned)count;
    }
    template <class T> OPF_DEVICE bool is_in_words(const T *round) const {
        const uintptr_t address = (uintptr_t)round + offset * sizeof(T);
        return offset >= 0 && offset + N <= count && address % WORD_BYTES<T> == 0;
    }

    template <class T> static constexpr int WORD_BYTES = N * sizeof(T) < 16 ? N * sizeof(T) : 16;
    template <class T>
    using words = pack<typename word<WORD_BYTES<T>>::type, N * sizeof(T) / WORD_BYTES<T>>;

    template <class T> OPF_DEVICE pack<T, N> read(const T *round) const {
        pack<T, N> values = {};
        if (is_in_words(round)) {
            const words<T> bits = *reinterpret_cast<const words<T> *>(round + offset);
            memcpy(&values, &bits, sizeof values);
        } else {
            OPF_EACH(i, N) {
                if (has(i))
                    values[i] = round[offset + i];
            }
        }
        return values;
    }

    template <class T> OPF_DEVICE void write(T *round, const pack<T, N> &values) const {
        if (is_in_words(round)) {
            words<T> bits;
            memcpy(&bits, &values, sizeof bits);
            OPF_EACH(i, (int)OPF_COUNT(bits.lane)) {
                store_word(&(*reinterpret_cast<words<T> *>(round + offset))[i], bits[i]);
            }
        } else {
            OPF_EACH(i, N) {
                if (has(i))
                    round[offset + i] = values[i];
            }
        }
    }
};

/* ---- Arguments, as in stage.cuh. Here fetch comes once in a round, and prepare at each place. */

template <class Value> struct row_context {
    const opf_cuda_map_plan &plan;
    int lane;
    const Value *params;
};

/* An input with a value for each column. */
template <int INPUT, class Type> struct along : from_no_input {
    using T = stored_as<Type>;
    static OPF_DEVICE const T *in_memory(const row_of_thread &row, size_t column) {
        return reinterpret_cast<const T *>(row.plan.map.input[INPUT].data) + row.inputs[INPUT] +
               column;
    }
    static OPF_DEVICE char *in_shared(const row_of_thread &row) {
        return row.held + row.plan.held_at[INPUT] +
               (uintptr_t)in_memory(row, 0) % OPF_CUDA_COPY_BYTES;
    }

    template <class Place> struct held {
        const T *round;
        pack<T, Place::LANES> values;
        OPF_DEVICE void fetch(const opf_cuda_map_plan &, Place at) {
            const opf_cuda_rows_plan &plan = at.row->plan;
            round = plan.held >> INPUT & 1 ? reinterpret_cast<const T *>(in_shared(*at.row)) +
                                                 (plan.holds_whole_row ? at.first : 0)
                                           : in_memory(*at.row, at.first);
        }
        OPF_DEVICE void prepare(const opf_cuda_map_plan &, Place at) {
            values = at.read(round);
        }
        template <class Compute, class Context> OPF_DEVICE auto lane(const Context &at) const {
            return widen<Compute, Type>(values[at.lane]);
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
        OPF_DEVICE void prepare(const opf_cuda_map_plan &, Place at) {
            first = (int64_t)at.first + at.offset;
        }
        /* The sum is exact, and far cheaper than another conversion. */
        template <class Compute, class Context> OPF_DEVICE auto lane(const Context &at) const {
            using Value = stored_as<Compute>;
            if constexpr (std::is_floating_point_v<Value>)
                return (Value)first + (Value)at.lane;
            else
                return splat<Value>(first + at.lane);
        }
    };
};

/* A stage may read it both as column_count() and for a row_mean, and so there are two types. */
template <bool IS_OF_MEAN> struct length : from_no_input {
    template <class Place> struct held : from_no_input {
        int64_t count;
        OPF_DEVICE void fetch(const opf_cuda_map_plan &, Place at) {
            count = (int64_t)at.row->plan.columns;
        }
        template <class Compute, class Context> OPF_DEVICE auto lane(const Context &) const {
            return splat<stored_as<Compute>>(count);
        }
    };
};

using column_count = length<false>;
using row_length = length<true>;

/* ---- Holding what a stage reads along the row */

template <class Argument> struct holding {
    static constexpr unsigned BIT = 0;
    static OPF_DEVICE void start(const row_of_thread &, size_t, unsigned) {}
};

template <int INPUT, class Type> struct holding<along<INPUT, Type>> {
    static constexpr unsigned BIT = 1U << INPUT;
    static OPF_DEVICE void start(const row_of_thread &row, size_t first, unsigned columns) {
        using input = along<INPUT, Type>;
        if (row.missing & BIT)
            copy_among<typename word<alignof(stored_as<Type>)>::type>(
                row.thread, row.threads, input::in_shared(row),
                reinterpret_cast<const char *>(input::in_memory(row, first)),
                columns * (unsigned)sizeof(stored_as<Type>));
    }
};

/* The whole block must call this. */
template <int N, class... Arguments>
OPF_DEVICE void hold(const arguments<Arguments...> &, row_of_thread &row, row_place<N> round) {
    constexpr unsigned READ = (holding<Arguments>::BIT | ... | 0);
    if (!(row.missing & READ))
        return;
    const bool is_whole = row.plan.holds_whole_row;
    [[maybe_unused]] const unsigned columns =
        is_whole && row.exists ? (unsigned)row.plan.columns : round.count;
    __syncthreads(); /* until all have read what was there */
    (holding<Arguments>::start(row, round.first, columns), ...);
    await_copies();
    __syncthreads(); /* until all copies have arrived */
    row.missing &= is_whole ? ~READ : ~0U;
}

} // namespace opf

#endif
