/* The words for a phase of a kernel on rows, and what each means at each place in its loop.
 * OPF_KERNEL is: name, compute, order, stage, (target...). The order is in_order, or split if the
 * operands along the row are bf16_split.
 *
 * Beside the leaves of cpu/loops.h, a stage may have these:
 *
 *   ROW(index, type)    an input with a value for each row
 *   KEPT(index)         what an earlier loop has kept for each element
 *   COLUMN(), COLUMN_COUNT(), ROW_LENGTH()
 *
 * A target takes a result. If there are several, each ends in a .field:
 *
 *   MERGE(param, function, init)    in row_merges.h
 *   EXTREME(param, function, init)  the same, for the max or min of floats
 *   KEEP(index)                     in row_merges.h
 *   SET(param)                      in row_values.h
 *   OUTPUT(index, type)             in row_stores.h and row_values.h
 *   SUM(number, index, type)        in row_stores.h: a per-channel output, summed over the rows */
#ifndef OPF_CPU_LOOPS_ROW_LEAVES_H
#define OPF_CPU_LOOPS_ROW_LEAVES_H

#include "core/row_order.h"
#include "cpu/loops/leaves.h"

#define OPF_PHASE_STAGE OPF_ITEM(3, OPF_KERNEL)
#define OPF_PHASE_TARGETS OPF_ITEM(4, OPF_KERNEL)
#define OPF_PHASE_RESULT(use) \
    OPF_CALL(OPF_FUNCTION_OF(OPF_PHASE_STAGE) OPF_EACH(use, OPF_PHASE_STAGE))

/* Puts a vector's lanes in the order of their columns, and gives the column of a lane. */
#define OPF_UNSPLIT OPF_JOIN(OPF_UNSPLIT_, OPF_ITEM(2, OPF_KERNEL))
#define OPF_UNSPLIT_in_order(x) (x)
#define OPF_UNSPLIT_split(x) vf32_unsplit(x)
#define OPF_COLUMN_OF OPF_JOIN(OPF_COLUMN_OF_, OPF_ITEM(2, OPF_KERNEL))
#define OPF_COLUMN_OF_in_order(lane) (lane)
#define OPF_COLUMN_OF_split(lane) (2 * (lane) % OPF_LANES + 2 * (lane) / OPF_LANES)

#define OPF_PARAM_AT(start, n) ((OPF_LANE *)((start) + (size_t)(n)*OPF_PARAM_BYTES))
#define OPF_KEPT_ROW(n) ((OPF_LANE *)block->kept + row * block->kept_stride + (n)*block->kept_pitch)
#define OPF_COUNTED(count) OPF_V(splat)((OPF_LANE)(int64_t)(count))

/* Where the row's last vector starts. It overlaps the one before it. */
#define OPF_LAST_VECTOR (block->columns > OPF_LANES ? block->columns - OPF_LANES : 0)

#ifdef OPF_ISA
OPF_INLINE void opf_prefetch_outputs(const opf_row_block *block, size_t row, size_t i,
                                     size_t count) {
    for (size_t n = 0; n < block->outputs_ahead; n++) {
        const size_t size = block->output_sizes[n];
        opf_prefetch(block->output[n], count * size, (row * block->output_stride[n] + i) * size);
    }
}
#endif

// clang-format off
/* Before the first row. */
#define OPF_PHASE_BEGIN_
#define OPF_PHASE_BEGIN_ELEMENT(n, type)
#define OPF_PHASE_BEGIN_CHANNEL(n, type)
#define OPF_PHASE_BEGIN_ROW(n, type)
#define OPF_PHASE_BEGIN_SINGLE OPF_BEGIN_SINGLE
#define OPF_PHASE_BEGIN_SCALAR OPF_BEGIN_SCALAR
#define OPF_PHASE_BEGIN_PARAM(n)
#define OPF_PHASE_BEGIN_KEPT(n)
#define OPF_PHASE_BEGIN_COLUMN()                                                                   \
    OPF_LANE lane_columns[OPF_LANES];                                                              \
    _Pragma("GCC unroll 128") for (size_t lane = 0; lane < OPF_LANES; lane++)                      \
        lane_columns[lane] = (OPF_LANE)OPF_COLUMN_OF(lane);                                        \
    const OPF_VECTOR first_columns = OPF_V(load)(lane_columns);
#define OPF_PHASE_BEGIN_COLUMN_COUNT()
#define OPF_PHASE_BEGIN_ROW_LENGTH()
#define OPF_PHASE_BEGIN_MERGE(n, ...) OPF_LANE tree_##n[64]; tree_##n[0] = (OPF_LANE){0};
#define OPF_PHASE_BEGIN_EXTREME OPF_PHASE_BEGIN_MERGE
#define OPF_PHASE_BEGIN_KEEP(n, ...)

/* At the start of a row. */
#define OPF_ROW_BEGIN_
#define OPF_ROW_BEGIN_ELEMENT(n, type)                                                             \
    const opf_stored_##type *input_##n = OPF_INPUT_ROW(opf_stored_##type, block, n, row);
#define OPF_ROW_BEGIN_CHANNEL OPF_ROW_BEGIN_ELEMENT
#define OPF_ROW_BEGIN_ROW(n, type)                                                                 \
    const OPF_VECTOR fixed_##n = OPF_SPREAD(type, OPF_INPUT_ROW(opf_stored_##type, block, n, row));
#define OPF_ROW_BEGIN_SINGLE(n, type)
#define OPF_ROW_BEGIN_SCALAR(n, field)
#define OPF_ROW_BEGIN_PARAM(n)                                                                     \
    const OPF_VECTOR param_##n = OPF_V(spread)(OPF_PARAM_AT(block->params, n)[row]);
#define OPF_ROW_BEGIN_KEPT(n) const OPF_LANE *kept_##n = OPF_KEPT_ROW(n);
#define OPF_ROW_BEGIN_COLUMN()
#define OPF_ROW_BEGIN_COLUMN_COUNT()
#define OPF_ROW_BEGIN_ROW_LENGTH()
#define OPF_ROW_BEGIN_MERGE(n, ...)
#define OPF_ROW_BEGIN_KEEP(n, ...) OPF_LANE *kept_##n = OPF_KEPT_ROW(n);
#define OPF_ROW_BEGIN_OUTPUT OPF_AT_ROW_OUTPUT

/* Before the elements from i up to i + span are used. */
#define OPF_ROW_AHEAD_
#define OPF_ROW_AHEAD_ELEMENT(n, type)                                                             \
    if (block->prefetches)                                                                         \
        opf_prefetch(input_##n + i, span * sizeof *input_##n, block->ahead[n]);
#define OPF_ROW_AHEAD_CHANNEL(n, type)
#define OPF_ROW_AHEAD_ROW(n, type)
#define OPF_ROW_AHEAD_SINGLE(n, type)
#define OPF_ROW_AHEAD_SCALAR(n, field)
#define OPF_ROW_AHEAD_PARAM(n)
#define OPF_ROW_AHEAD_KEPT(n)
#define OPF_ROW_AHEAD_COLUMN()
#define OPF_ROW_AHEAD_COLUMN_COUNT()
#define OPF_ROW_AHEAD_ROW_LENGTH()

/* The vector that starts at the column `at`. What is kept for it lies at `place`, which is `at`
 * rounded up to whole vectors. */
#define OPF_ALONG_
#define OPF_ALONG_ELEMENT(n, type) , OPF_V(load_##type)(input_##n + at)
#define OPF_ALONG_CHANNEL OPF_ALONG_ELEMENT
#define OPF_ALONG_ROW(n, type) , fixed_##n
#define OPF_ALONG_SINGLE OPF_VALUE_SINGLE
#define OPF_ALONG_SCALAR OPF_VALUE_SCALAR
#define OPF_ALONG_PARAM(n) , param_##n
#define OPF_ALONG_KEPT(n) , OPF_V(load)(kept_##n + place)
#define OPF_ALONG_COLUMN() , OPF_V(add)(OPF_COUNTED(at), first_columns)
#define OPF_ALONG_COLUMN_COUNT() , OPF_COUNTED(block->columns)
#define OPF_ALONG_ROW_LENGTH OPF_ALONG_COLUMN_COUNT

/* ---- For row_merges.h, in the steps of core/row_order.h */

/* Only a vector of bytes has more lanes than a leaf, and to integers the order is nothing. */
#define OPF_LEAF_SPAN (OPF_LANES > OPF_LEAF_LANES ? OPF_LANES : OPF_LEAF_LANES)
#define OPF_EACH_STEP OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
#define OPF_MERGE_LANES(merge, a, b) OPF_V(lane0)(OPF_V(merge)(OPF_V(spread)(a), OPF_V(spread)(b)))

#define OPF_LEAF_BEGIN_
#define OPF_LEAF_BEGIN_KEEP(n, ...)
#define OPF_LEAF_BEGIN_MERGE(n, merge, init, ...)                                                  \
    OPF_VECTOR sums_##n[STEPS];                                                                    \
    OPF_EACH_STEP sums_##n[step] = OPF_V(splat)(init);

#define OPF_LEAF_TAKE_
#define OPF_LEAF_TAKE_KEEP(n, ...) OPF_V(store)(kept_##n + place, result __VA_ARGS__, false);
#define OPF_LEAF_TAKE_MERGE(n, merge, init, ...)                                                   \
    sums_##n[step] = OPF_V(merge)(sums_##n[step], result __VA_ARGS__);

/* Fewer terms than lanes are left from `first` on. They pass through memory, which moves those of
 * an overlapping vector to their lanes. */
#define OPF_REST_BEGIN_
#define OPF_REST_BEGIN_KEEP(n, ...)
#define OPF_REST_BEGIN_MERGE(n, merge, init, ...)                                                  \
    _Alignas(OPF_VECTOR) OPF_LANE rest_##n[OPF_LANES + span];                                      \
    OPF_EACH_STEP OPF_V(store)(rest_##n + (step + 1) * OPF_LANES, OPF_V(splat)(init), false);

#define OPF_REST_TAKE_
#define OPF_REST_TAKE_KEEP OPF_LEAF_TAKE_KEEP
#define OPF_REST_TAKE_MERGE(n, merge, init, ...)                                                   \
    OPF_V(store)(rest_##n + (OPF_LANES + at - first),                                              \
                 OPF_V(first)(end - at, OPF_UNSPLIT(result __VA_ARGS__), OPF_V(splat)(init)), false);

#define OPF_FOLD_STEPS(n, merge)                                                                   \
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)                                \
        OPF_UNROLLED for (size_t step = 0; step < half; step++)                                    \
            sums_##n[step] = OPF_V(merge)(sums_##n[step], sums_##n[step + half]);

#define OPF_REST_END_
#define OPF_REST_END_KEEP(n, ...)
#define OPF_REST_END_MERGE(n, merge, ...)                                                          \
    OPF_EACH_STEP sums_##n[step] = OPF_V(merge)(OPF_UNSPLIT(sums_##n[step]),                       \
                                                OPF_V(load)(rest_##n + (step + 1) * OPF_LANES));   \
    OPF_FOLD_STEPS(n, merge)

#define OPF_NO_REST_
#define OPF_NO_REST_KEEP(n, ...)
#define OPF_NO_REST_MERGE(n, merge, ...)                                                           \
    OPF_FOLD_STEPS(n, merge)                                                                       \
    sums_##n[0] = OPF_UNSPLIT(sums_##n[0]);

/* tree[level] holds 2^level leaves if that bit of `leaf` is set. A leaf takes up those that it
 * completes, and the last leaf all. */
#define OPF_LEAF_END_
#define OPF_LEAF_END_KEEP(n, ...)
#define OPF_LEAF_END_MERGE(n, merge, ...)                                                          \
    {                                                                                              \
        OPF_VECTOR lanes = sums_##n[0];                                                            \
        OPF_UNROLLED for (size_t half = OPF_LANES / 2; half > 0; half /= 2)                        \
            lanes = OPF_V(merge)(lanes, OPF_V(shift_down)(lanes, half));                           \
        OPF_LANE sum = OPF_V(lane0)(lanes);                                                        \
        for (size_t held = taken_up; held; held &= held - 1)                                       \
            sum = OPF_MERGE_LANES(merge, tree_##n[__builtin_ctzll(held)], sum);                    \
        if (is_last)                                                                               \
            OPF_PARAM_AT(block->merged, n)[row] = sum;                                             \
        else                                                                                       \
            tree_##n[__builtin_ctzll(~leaf)] = sum;                                                \
    }

#define OPF_JOIN_PAIR_
#define OPF_JOIN_PAIR_KEEP(n, ...)
#define OPF_JOIN_PAIR_MERGE(n, merge, ...)                                                         \
    OPF_PARAM_AT(block->params, n)[left] =                                                         \
        OPF_MERGE_LANES(merge, OPF_PARAM_AT(block->params, n)[left],                               \
                        OPF_PARAM_AT(block->params, n)[left + apart]);

/* An EXTREME is a MERGE that looks out for NaNs on the side. */
#define OPF_ROW_BEGIN_EXTREME(n, ...) unsigned nans_##n = 0;
#define OPF_LEAF_BEGIN_EXTREME OPF_LEAF_BEGIN_MERGE
#define OPF_LEAF_TAKE_EXTREME(n, merge, init, ...)                                                 \
    nans_##n |= OPF_V(dropped_nans)(result __VA_ARGS__);                                           \
    OPF_LEAF_TAKE_MERGE(n, merge##_of_numbers, init, __VA_ARGS__)
#define OPF_REST_BEGIN_EXTREME OPF_REST_BEGIN_MERGE
#define OPF_REST_TAKE_EXTREME OPF_REST_TAKE_MERGE
#define OPF_REST_END_EXTREME(n, merge, ...)                                                        \
    OPF_EACH_STEP nans_##n |= OPF_V(dropped_nans)(OPF_V(load)(rest_##n + (step + 1) * OPF_LANES)); \
    OPF_REST_END_MERGE(n, merge##_of_numbers, )
#define OPF_NO_REST_EXTREME(n, merge, ...) OPF_NO_REST_MERGE(n, merge##_of_numbers, )
#define OPF_LEAF_END_EXTREME(n, merge, ...)                                                        \
    OPF_LEAF_END_MERGE(n, merge##_of_numbers, )                                                    \
    if (is_last && nans_##n)                                                                       \
        OPF_PARAM_AT(block->merged, n)[row] = NAN;
#define OPF_JOIN_PAIR_EXTREME OPF_JOIN_PAIR_MERGE

/* ---- For row_stores.h, in step 1 of core/column_order.h */

#define OPF_SUM_COUNT (0 OPF_EACH_OUTPUT(OPF_COUNT_SUMS, OPF_PHASE_TARGETS))
#define OPF_COUNT_SUMS_
#define OPF_COUNT_SUMS_OUTPUT(...)
#define OPF_COUNT_SUMS_SUM(...) + 1

#define OPF_ROW_BEGIN_SUM(k, ...)                                                                  \
    OPF_LANE *sums_##k = (OPF_LANE *)stack.top + (k)*block->kept_pitch;
#define OPF_PUT_SUM(k, n, type, ...)                                                               \
    OPF_V(store)(sums_##k + place,                                                                 \
                 starts_group ? result __VA_ARGS__                                                 \
                              : OPF_V(add)(OPF_V(load)(sums_##k + place), result __VA_ARGS__),     \
                 false);

#define OPF_FINISH_
#define OPF_FINISH_OUTPUT(...)
#define OPF_FINISH_SUM(k, n, type, ...)                                                            \
    OPF_V(store_##type)((opf_stored_##type *)outputs[n] + at,                                      \
                        OPF_V(load)((const OPF_LANE *)slot + (k)*pitch + place), false);

/* ---- For row_values.h, whose lanes are the `count` rows from `row` on */

#define OPF_GATHER_
#define OPF_GATHER_ROW(n, type)                                                                    \
    opf_stored_##type gathered_##n[OPF_LANES] = {0};                                               \
    for (size_t lane = 0; lane < count; lane++)                                                    \
        gathered_##n[lane] = *OPF_INPUT_ROW(opf_stored_##type, block, n, row + lane);
#define OPF_GATHER_SINGLE(n, type)
#define OPF_GATHER_SCALAR(n, field)
#define OPF_GATHER_PARAM(n)
#define OPF_GATHER_COLUMN_COUNT()
#define OPF_GATHER_ROW_LENGTH()

#define OPF_ACROSS_
#define OPF_ACROSS_ROW(n, type) , OPF_V(load_##type)(gathered_##n)
#define OPF_ACROSS_SINGLE OPF_VALUE_SINGLE
#define OPF_ACROSS_SCALAR OPF_VALUE_SCALAR
#define OPF_ACROSS_PARAM(n) , OPF_V(load)(OPF_PARAM_AT(block->params, n) + row)
#define OPF_ACROSS_COLUMN_COUNT OPF_ALONG_COLUMN_COUNT
#define OPF_ACROSS_ROW_LENGTH OPF_ALONG_COLUMN_COUNT

#define OPF_SCATTER_
#define OPF_SCATTER_SET(n, ...)                                                                    \
    OPF_V(store)(OPF_PARAM_AT(block->params, n) + row, result __VA_ARGS__, false);
#define OPF_SCATTER_OUTPUT(n, type, ...)                                                           \
    if (count == OPF_LANES && block->output_stride[n] == 1) {                                      \
        OPF_V(store_##type)((opf_stored_##type *)block->output[n] + row, result __VA_ARGS__, false);\
    } else {                                                                                       \
        opf_stored_##type scattered_##n[OPF_LANES];                                                \
        OPF_V(store_##type)(scattered_##n, result __VA_ARGS__, false);                             \
        for (size_t lane = 0; lane < count; lane++)                                                \
            *OPF_OUTPUT_ROW(opf_stored_##type, block, n, row + lane) = scattered_##n[lane];        \
    }
// clang-format on

#endif
