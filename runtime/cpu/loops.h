/* The words in which a generated file binds its arithmetic to the loops in cpu/loops/.
 *
 * C has no templates, so a header serves as one: define OPF_KERNEL and include map.h, reduce.h or
 * all_reduce.h, once for each variant. That defines ordinary functions, named after the variant,
 * which a debugger and a profiler show line by line. OPF_KERNEL is a list of these:
 *
 *   name, compute        the start of the functions' names, and the compute type, such as f32
 *   (function, leaf...)  a stage: that function of those leaves, or OPF_JUST of one
 *   (output...)          each is OUTPUT(index, type), and if there are several has a .field too
 *
 * A leaf is one of these, in which a type is a dtype's name, boolean, or bf16_split (vec/simd.h):
 *
 *   ELEMENT(index, type)    an input with a value for each element
 *   CHANNEL(index, type)    an input with a value for each channel
 *   SINGLE(index, type)     an input with one value
 *   SCALAR(index, field)    an attribute, which is an integer or a real
 *   PARAM(index)            an argument of a merge, or in a later stage its result
 *
 * A kernel on rows binds each of its phases by itself, in the words of loops/row_leaves.h. */
#ifndef OPF_CPU_LOOPS_H
#define OPF_CPU_LOOPS_H

#include "cpu/vec/target.h"

#ifdef OPF_ISA /* for another architecture's instruction set, there is nothing to read */
#include "cpu/loops/leaves.h"
#include "cpu/loops/row_leaves.h"
#endif

#define OPF_JUST(value) (value)
/* OPF_JUST, as the term of a reduce whose input has the compute type. */
#define OPF_SUMS(value) (value)

/* The fields of a row of the dispatch table. An op with channels and a layout adds by_row. A
 * function that no row names is not compiled. */
#define OPF_ALL_REDUCE_KERNELS(name) .lanes = name##_lanes, .by_column = name##_by_column
#define OPF_MAP_KERNELS(name)                                                                 \
    OPF_ALL_REDUCE_KERNELS(name), .by_tile = name##_tile_columns > 0 ? name##_by_tile : NULL, \
                                  .tile_columns = name##_tile_columns
#define OPF_REDUCE_KERNELS(name)                                            \
    .lanes = name##_finish_lanes, .sum_size = name##_sum_size,              \
    .fold_terms = {OPF_FOR_TERMS(name, columns), OPF_FOR_TERMS(name, rows), \
                   OPF_FOR_TERMS(name, finish_by_column)},                  \
    .fold_sums = {name##_columns, name##_rows, name##_finish_by_column}
#define OPF_FOR_TERMS(name, kernel) name##_terms_are_sums ? name##_##kernel : name##_terms_##kernel
#define OPF_ROWS_KERNELS(name, compute, params, kept)                                 \
    .lanes = sizeof(v##compute) / sizeof(opf_stored_##compute),                       \
    .sum_size = sizeof(opf_stored_##compute), .on_rows.phases = name##_phases,        \
    .on_rows.phase_count = OPF_COUNT(name##_phases), .on_rows.param_count = (params), \
    .on_rows.kept_count = (kept)
#define OPF_COLUMN_SUMS(phase) .on_rows.sums = &phase##_sums

/* The entries of name_phases, by their loops. */
// clang-format off
#define OPF_ROW_MERGES(phase) {phase, phase##_join, true, false, 0}
#define OPF_COSTLY_ROW_MERGES(phase) {phase, phase##_join, true, true, 0}
#define OPF_ROW_GROUPS(phase) {phase##_or_groups, phase##_join, true, false, phase##_vector_inputs}
#define OPF_ROW_STORES(phase) {phase, NULL, true, false, 0}
#define OPF_ROW_VALUES(phase) {phase, NULL, false, false, 0}
// clang-format on

#endif
