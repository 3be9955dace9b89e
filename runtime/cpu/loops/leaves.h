/* What each kind of leaf means at each place in a loop. The loop defines OPF_ROW_OF, and has
 * the variables that are named here. */
#ifndef OPF_CPU_LOOPS_LEAVES_H
#define OPF_CPU_LOOPS_LEAVES_H

#include "cpu/loops/lists.h"
#include "cpu/loops/types.h"

_Static_assert(OPF_MAX_INPUTS + OPF_MAX_ATTRS + 2 <= OPF_MOST_LEAVES, "OPF_EACH_OF is too short");

#define OPF_NAMED(suffix) OPF_JOIN(OPF_ITEM(0, OPF_KERNEL), suffix)
#define OPF_COMPUTE OPF_ITEM(1, OPF_KERNEL)
#define OPF_MAY_BE_UNUSED __attribute__((unused))

/* The compute type's vector, one of its functions, and its lanes. */
#define OPF_VECTOR OPF_JOIN(v, OPF_COMPUTE)
#define OPF_V(function) OPF_JOIN(OPF_VECTOR, _##function)
#define OPF_LANE OPF_JOIN(opf_stored_, OPF_COMPUTE)
#define OPF_LANES (sizeof(OPF_VECTOR) / sizeof(OPF_LANE))

/* How a store loop meets the per-channel inputs, as in cpu/kernel.h. */
typedef enum opf_map_form { OPF_ALONG_COLUMNS, OPF_ALONG_ROWS, OPF_FROM_TILE } opf_map_form;

// clang-format off
#define OPF_IS_CONVERTED(type) (!__builtin_types_compatible_p(opf_stored_##type, OPF_LANE))
#define OPF_SPREAD(type, from) OPF_V(spread)((OPF_LANE)opf_##type##_get(*(from)))
#define OPF_COUNT_TILES_
#define OPF_COUNT_TILES_ELEMENT(n, type)
#define OPF_COUNT_TILES_CHANNEL(n, type) + OPF_IS_CONVERTED(type)
#define OPF_COUNT_TILES_SINGLE(n, type)
#define OPF_COUNT_TILES_SCALAR(n, field)
#define OPF_COUNT_TILES_PARAM(n)

/* For #if, where every other such name counts as 0. */
#define OPF_IS_OPF_SUMS 1
#define OPF_IS_SPLIT_bf16_split 1
#define OPF_COUNT_SPLIT_
#define OPF_COUNT_SPLIT_ELEMENT(n, type) + OPF_IS_SPLIT_##type
#define OPF_COUNT_SPLIT_SINGLE(n, type)
#define OPF_COUNT_SPLIT_SCALAR(n, field)

/* Before the first row. */
#define OPF_BEGIN_
#define OPF_BEGIN_ELEMENT(n, type)
#define OPF_BEGIN_CHANNEL(n, type)                                                                 \
    OPF_VECTOR tile_##n[OPF_IS_CONVERTED(type) * tile_steps + 1];                                  \
    const bool has_tile_##n = form == OPF_FROM_TILE && OPF_IS_CONVERTED(type);                     \
    for (size_t step = 0, i = 0; has_tile_##n && step <= steps; step++, i += OPF_LANES)            \
        tile_##n[step] = OPF_V(load_##type)(OPF_ROW_OF(type, n, 0) + (i < last ? i : last));
#define OPF_BEGIN_SINGLE(n, type)                                                                  \
    const OPF_VECTOR single_##n = OPF_SPREAD(type, (const opf_stored_##type *)block->input[n]);
#define OPF_BEGIN_SCALAR(n, field) const OPF_VECTOR scalar_##n = OPF_V(splat)(attrs[n].field);
#define OPF_BEGIN_PARAM(n)

/* At the start of a row. */
#define OPF_AT_ROW_
#define OPF_AT_ROW_ELEMENT(n, type) const opf_stored_##type *input_##n = OPF_ROW_OF(type, n, row);
#define OPF_AT_ROW_CHANNEL(n, type)                                                                \
    OPF_AT_ROW_ELEMENT(n, type)                                                                    \
    const OPF_VECTOR fixed_##n = form == OPF_ALONG_ROWS                                            \
        ? OPF_V(spread)(opf_##type##_get(OPF_ROW_OF(type, n, 0)[channel])) : OPF_V(splat)(0);
#define OPF_AT_ROW_SINGLE(n, type)
#define OPF_AT_ROW_SCALAR(n, field)
#define OPF_AT_ROW_PARAM(n)
#define OPF_AT_ROW_OUTPUT(n, type, ...)                                                            \
    opf_stored_##type *output_##n = OPF_OUTPUT_ROW(opf_stored_##type, block, n, row);

/* Before the elements from i up to i + span are used. */
#define OPF_AHEAD_
#define OPF_AHEAD_ELEMENT(n, type) opf_prefetch(input_##n + i, span * sizeof *input_##n, block->ahead);
#define OPF_AHEAD_CHANNEL(n, type)
#define OPF_AHEAD_SINGLE(n, type)
#define OPF_AHEAD_SCALAR(n, field)
#define OPF_AHEAD_PARAM(n)

/* The vector at i, which is the row's step-th. */
#define OPF_VALUE_
#define OPF_VALUE_ELEMENT(n, type) , OPF_V(load_##type)(input_##n + i)
#define OPF_VALUE_CHANNEL(n, type)                                                                 \
    , form == OPF_ALONG_ROWS ? fixed_##n                                                           \
    : has_tile_##n           ? tile_##n[step]                                                      \
                             : OPF_V(load_##type)(input_##n + i)
#define OPF_VALUE_SINGLE(n, type) , single_##n
#define OPF_VALUE_SCALAR(n, field) , scalar_##n
#define OPF_VALUE_PARAM(n) , OPF_PARAM_##n
#define OPF_VALUE_OF(stage) OPF_CALL(OPF_FUNCTION_OF(stage) OPF_EACH(OPF_VALUE, stage))

#define OPF_PUT_
#define OPF_PUT_OUTPUT(n, type, ...)                                                               \
    if (!block->stream && block->writes_ahead)                                                     \
        opf_prefetch_to_write(output_##n + i, span * sizeof *output_##n);                          \
    OPF_V(store_##type)(output_##n + i, result __VA_ARGS__, block->stream);
// clang-format on

#endif
