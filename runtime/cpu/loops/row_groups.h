/* row_merges.h, for a loop that can be a product of matrices: it only sums, in f32, and some of its
 * inputs are broadcast. Those are the vector, and OPF_KERNEL ends in a number with a bit for each.
 *
 * A product takes a group of four sums at a time: four rows against one vector, or one row against
 * four vectors. The members share the loading and widening of what they have in common, and fold
 * their lanes together. Each sum keeps the order of core/row_order.h. */
#if defined(OPF_REGISTER_BYTES) && !defined(OPF_CPU_LOOPS_ROW_GROUPS_H)
#define OPF_CPU_LOOPS_ROW_GROUPS_H

/* So many vectors of sums leave enough registers for the rest. */
#define OPF_HELD_SUMS (OPF_REGISTER_BYTES == 32 ? 4 : 8)

/* Halves the lanes of both, and deals the results out in turn. */
OPF_INLINE reg_f32 reg_fold_two(reg_f32 a, reg_f32 b) {
    return reg_zip_low(a, b) + reg_zip_high(a, b);
}

/* The first four lanes get the sums of the four vectors, each folded by halving. */
OPF_INLINE reg_f32 reg_fold_four(vf32 a, vf32 b, vf32 c, vf32 d) {
    reg_f32 lanes = reg_fold_two(reg_fold_two(a.low + a.high, c.low + c.high),
                                 reg_fold_two(b.low + b.high, d.low + d.high));
    OPF_UNROLLED for (size_t bytes = sizeof lanes / 2; bytes >= 4 * sizeof(float); bytes /= 2)
        lanes += (reg_f32)reg_shift_down((reg_u8)lanes, bytes);
    return lanes;
}

// clang-format off
#define OPF_IS_SHARED(n) (shared >> (n) & 1)
#define OPF_EACH_MEMBER OPF_UNROLLED for (size_t member = 0; member < OPF_GROUP_SUMS; member++)

#define OPF_COUNT_MERGES_
#define OPF_COUNT_MERGES_MERGE(...) + 1

/* At the start of a group, whose first member is `row`. */
#define OPF_GROUP_BEGIN_
#define OPF_GROUP_BEGIN_ROW(n, type)                                                               \
    const opf_stored_##type *const first_##n = OPF_INPUT_ROW(opf_stored_##type, block, n, row);    \
    const size_t apart_##n = block->member_stride[n];
#define OPF_GROUP_BEGIN_ELEMENT OPF_GROUP_BEGIN_ROW
#define OPF_GROUP_BEGIN_CHANNEL OPF_ROW_BEGIN_CHANNEL
#define OPF_GROUP_BEGIN_SINGLE(n, type)
#define OPF_GROUP_BEGIN_SCALAR(n, field)

/* Before the elements from i up to i + span are used. */
#define OPF_GROUP_AHEAD_
#define OPF_GROUP_AHEAD_ELEMENT(n, type)                                                           \
    OPF_EACH_MEMBER if (!(vector_inputs >> (n) & 1) && member - members < pass_members &&          \
                        (member == 0 || !OPF_IS_SHARED(n)))                                        \
        opf_prefetch(first_##n + member * apart_##n + i, span * sizeof *first_##n, OPF_AHEAD_BYTES);
#define OPF_GROUP_AHEAD_ROW(n, type)
#define OPF_GROUP_AHEAD_CHANNEL(n, type)
#define OPF_GROUP_AHEAD_SINGLE(n, type)
#define OPF_GROUP_AHEAD_SCALAR(n, field)

/* Gives one member the names that OPF_ALONG reads. */
#define OPF_MEMBER_
#define OPF_MEMBER_ELEMENT(n, type)                                                                \
    const opf_stored_##type *const input_##n = first_##n + !OPF_IS_SHARED(n) * member * apart_##n;
#define OPF_MEMBER_ROW(n, type)                                                                    \
    const OPF_VECTOR fixed_##n = OPF_SPREAD(type, first_##n + member * apart_##n);
#define OPF_MEMBER_CHANNEL(n, type)
#define OPF_MEMBER_SINGLE(n, type)
#define OPF_MEMBER_SCALAR(n, field)

#define OPF_GROUP_TREES_
#define OPF_GROUP_TREES_MERGE(n, ...) reg_f32 tree_##n[64];

#define OPF_GROUP_LEAF_
#define OPF_GROUP_LEAF_MERGE(n, ...) vf32 group_##n[OPF_GROUP_SUMS][STEPS];

#define OPF_GROUP_EMPTY_
#define OPF_GROUP_EMPTY_MERGE(n, ...)                                                              \
    OPF_EACH_MEMBER OPF_EACH_STEP group_##n[member][step] = vf32_splat(0);

/* A lane starts with its first term. Adding its +0 to the whole sum instead has the same effect. */
#define OPF_GROUP_START_
#define OPF_GROUP_START_MERGE(n, merge, init, ...) group_##n[member][step] = result __VA_ARGS__;

#define OPF_GROUP_TAKE_
#define OPF_GROUP_TAKE_MERGE(n, merge, init, ...)                                                  \
    group_##n[member][step] = vf32_add(group_##n[member][step], result __VA_ARGS__);

#define OPF_GROUP_UNSPLIT_
#define OPF_GROUP_UNSPLIT_MERGE(n, ...)                                                            \
    OPF_EACH_MEMBER OPF_EACH_STEP group_##n[member][step] = OPF_UNSPLIT(group_##n[member][step]);

/* What is left of a row passes through memory, as in row_merges.h. */
#define OPF_GROUP_REST_
#define OPF_GROUP_REST_MERGE(n, ...)                                                               \
    OPF_EACH_STEP *rests++ = vf32_load(rest_##n + (step + 1) * OPF_LANES);
#define OPF_GROUP_TAKE_REST_
#define OPF_GROUP_TAKE_REST_MERGE(n, ...)                                                          \
    OPF_EACH_STEP group_##n[member][step] = vf32_add(group_##n[member][step], *rest++);

#define OPF_GROUP_SPAN(take)                                                                       \
    if (steps == 0) {                                                                              \
        OPF_EACH(OPF_GROUP_AHEAD, OPF_PHASE_STAGE)                                                 \
    }                                                                                              \
    OPF_UNROLLED for (size_t sum = 0; sum < HELD; sum++) {                                         \
        const size_t step = steps + sum / pass_members, member = members + sum % pass_members;     \
        const size_t at = i + step * OPF_LANES;                                                    \
        OPF_EACH(OPF_MEMBER, OPF_PHASE_STAGE)                                                      \
        const __auto_type result = OPF_PHASE_RESULT(OPF_ALONG);                                    \
        OPF_EACH_OUTPUT(take, OPF_PHASE_TARGETS)                                                   \
    }

/* As OPF_LEAF_END, with a member in each of the first lanes. */
#define OPF_GROUP_END_
#define OPF_GROUP_END_MERGE(n, ...)                                                                \
    {                                                                                              \
        OPF_EACH_MEMBER {                                                                          \
            vf32 *const sums_##n = group_##n[member];                                              \
            OPF_FOLD_STEPS(n, add)                                                                 \
        }                                                                                          \
        reg_f32 sums = reg_fold_four(*group_##n[0], *group_##n[1], *group_##n[2], *group_##n[3]);  \
        for (size_t held = taken_up; held; held &= held - 1)                                       \
            sums = tree_##n[__builtin_ctzll(held)] + sums;                                         \
        sums += (reg_f32){0};                                                                      \
        if (is_last)                                                                               \
            OPF_EACH_MEMBER                                                                        \
                OPF_PARAM_AT(block->merged + member * block->merged_pitch, n)[row] = sums[member]; \
        else                                                                                       \
            tree_##n[__builtin_ctzll(~leaf)] = sums;                                               \
    }
// clang-format on

#endif

OPF_FUNCTION void OPF_NAMED()(const opf_row_block *block);

#ifdef OPF_REGISTER_BYTES
enum { OPF_NAMED(_vector_inputs) = OPF_ITEM(5, OPF_KERNEL) };

/* The terms after the last whole span, by member and then by sum. Few rows have any, and inline
 * this would take registers from the loop. */
OPF_MAY_BE_UNUSED static __attribute__((noinline)) void
OPF_NAMED(_rests)(const opf_row_block *block, size_t row, vf32 *rests) {
    enum { span = OPF_LEAF_LANES, STEPS = span / OPF_LANES };
    OPF_MAY_BE_UNUSED const opf_attr_value *attrs = block->attrs;
    const size_t last = OPF_LAST_VECTOR, end = block->columns, first = end / span * span;
    OPF_EACH(OPF_PHASE_BEGIN, OPF_PHASE_STAGE)
    OPF_EACH(OPF_GROUP_BEGIN, OPF_PHASE_STAGE)
    for (size_t member = 0; member < OPF_GROUP_SUMS; member++) {
        enum { shared = 0 };
        OPF_EACH(OPF_MEMBER, OPF_PHASE_STAGE)
        OPF_EACH_OUTPUT(OPF_REST_BEGIN, OPF_PHASE_TARGETS)
        for (size_t place = first; place < end; place += OPF_LANES) {
            const size_t at = place < last ? place : last;
            const __auto_type result = OPF_PHASE_RESULT(OPF_ALONG);
            OPF_EACH_OUTPUT(OPF_REST_TAKE, OPF_PHASE_TARGETS)
        }
        OPF_EACH_OUTPUT(OPF_GROUP_REST, OPF_PHASE_TARGETS)
    }
}

/* shared has a bit for each input along the row that is the same for all the members. */
OPF_INLINE void OPF_NAMED(_groups)(const opf_row_block *given, unsigned shared) {
    enum {
        vector_inputs = OPF_NAMED(_vector_inputs),
        span = OPF_LEAF_LANES,
        STEPS = span / OPF_LANES,
        MERGES = 0 OPF_EACH_OUTPUT(OPF_COUNT_MERGES, OPF_PHASE_TARGETS),
        HELD = OPF_HELD_SUMS / MERGES,
        PASSES = OPF_GROUP_SUMS * STEPS / HELD
    };
    /* A leaf's lanes are independent, so it is gone over in passes whose sums fit the registers.
     * A pass takes all the vectors that it can, or else whole spans, since rows that come from
     * memory must be read in order. */
    const size_t most_steps = shared == vector_inputs ? HELD : (HELD + 3) / OPF_GROUP_SUMS;
    const size_t pass_steps = most_steps < STEPS ? most_steps : STEPS;
    const size_t pass_members = HELD / pass_steps;
    const opf_row_block *block = OPF_PRIVATE_COPY(given);
    OPF_MAY_BE_UNUSED const opf_attr_value *attrs = block->attrs;
    const size_t whole = block->columns / span * span;
    OPF_EACH(OPF_PHASE_BEGIN, OPF_PHASE_STAGE)
    OPF_EACH_OUTPUT(OPF_GROUP_TREES, OPF_PHASE_TARGETS)
    for (size_t row = 0; row < block->rows; row++) {
        OPF_EACH(OPF_GROUP_BEGIN, OPF_PHASE_STAGE)
        vf32 rests[OPF_GROUP_SUMS * MERGES * STEPS];
        if (__builtin_expect(whole < block->columns, false))
            OPF_NAMED(_rests)(given, row, rests);
        bool is_last = false;
        for (size_t leaf = 0, begin = 0; !is_last; leaf++, begin += OPF_LEAF_COLUMNS) {
            is_last = block->columns - begin <= OPF_LEAF_COLUMNS;
            const size_t end = is_last ? whole : begin + OPF_LEAF_COLUMNS;
            OPF_EACH_OUTPUT(OPF_GROUP_LEAF, OPF_PHASE_TARGETS)
            if (__builtin_expect(begin < end, true)) {
                _Pragma("GCC unroll 16") for (size_t pass = 0; pass < PASSES; pass++) {
                    const size_t steps = pass * pass_steps % STEPS;
                    const size_t members = pass * pass_steps / STEPS * pass_members;
                    size_t i = begin;
                    OPF_GROUP_SPAN(OPF_GROUP_START)
                    for (i += span; i < end; i += span) {
                        OPF_GROUP_SPAN(OPF_GROUP_TAKE)
                    }
                }
            } else {
                OPF_EACH_OUTPUT(OPF_GROUP_EMPTY, OPF_PHASE_TARGETS)
            }
            OPF_EACH_OUTPUT(OPF_GROUP_UNSPLIT, OPF_PHASE_TARGETS)
            if (__builtin_expect(is_last && whole < block->columns, false)) {
                const vf32 *rest = rests;
                OPF_EACH_MEMBER {
                    OPF_EACH_OUTPUT(OPF_GROUP_TAKE_REST, OPF_PHASE_TARGETS)
                }
            }
            const size_t taken_up = is_last ? leaf : leaf & ~(leaf + 1);
            OPF_EACH_OUTPUT(OPF_GROUP_END, OPF_PHASE_TARGETS)
        }
    }
}

OPF_FUNCTION void OPF_NAMED(_or_groups)(const opf_row_block *block) {
    if (block->group == OPF_GROUP_OF_VECTORS)
        OPF_NAMED(_groups)(block, ~(unsigned)OPF_NAMED(_vector_inputs));
    else if (block->group == OPF_GROUP_OF_ROWS)
        OPF_NAMED(_groups)(block, OPF_NAMED(_vector_inputs));
    else
        OPF_NAMED()(block);
}
#else
enum { OPF_NAMED(_vector_inputs) = 0 };

OPF_FUNCTION void OPF_NAMED(_or_groups)(const opf_row_block *block) {
    OPF_NAMED()(block);
}
#endif

#include "cpu/loops/row_merges.h"
