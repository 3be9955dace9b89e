/* Generated from nn/cross_entropy.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 r2, r3;
} cross_entropy_term2_vf32_results;

/* t1 = logits - r1; r2 = row_sum(exp(t1)); r3 = row_sum(where(column() == label, t1, 0)) */
OPF_INLINE cross_entropy_term2_vf32_results cross_entropy_term2_vf32(vf32 r1, vf32 logits,
                                                                     vf32 label, vf32 column) {
    const vf32 t1 = vf32_sub(logits, r1);
    return (cross_entropy_term2_vf32_results){
        vf32_exp(t1), vf32_where(vf32_eq(column, label), t1, vf32_splat(0.0))};
}

/* t1 = where(label < column_count(), log(r2) - r3, nan); loss = where(label == ignore_index, 0,
 * where(label < 0, nan, t1)) */
OPF_INLINE vf32 cross_entropy_row1_vf32(vf32 r2, vf32 r3, vf32 label, vf32 ignore_index,
                                        vf32 column_count) {
    const vf32 t1 = vf32_where(vf32_lt(label, column_count), vf32_sub(vf32_log(r2), r3), vf32_splat((float)__builtin_nan("")));
    const vf32 t2 = vf32_where(vf32_lt(label, vf32_splat(0.0)), vf32_splat((float)__builtin_nan("")), t1);
    return vf32_where(vf32_eq(label, ignore_index), vf32_splat(0.0), t2);
}

#define OPF_KERNEL cross_entropy_f16_i32_term1, f32, in_order, (OPF_JUST, ELEMENT(0, f16)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL cross_entropy_f16_i32_term2, f32, in_order, \
    (cross_entropy_term2_vf32, PARAM(0), ELEMENT(0, f16), ROW(1, i32), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL cross_entropy_f16_i32_row1, f32, in_order, \
    (cross_entropy_row1_vf32, PARAM(1), PARAM(2), ROW(1, i32), SCALAR(2, integer), COLUMN_COUNT()), \
    (OUTPUT(0, f32))
#include "cpu/loops/row_values.h"
static const opf_row_phase cross_entropy_f16_i32_phases[] = {
    OPF_ROW_MERGES(cross_entropy_f16_i32_term1), OPF_COSTLY_ROW_MERGES(cross_entropy_f16_i32_term2),
    OPF_ROW_VALUES(cross_entropy_f16_i32_row1)};

#define OPF_KERNEL cross_entropy_f16_i64_term2, f32, in_order, \
    (cross_entropy_term2_vf32, PARAM(0), ELEMENT(0, f16), ROW(1, i64), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL cross_entropy_f16_i64_row1, f32, in_order, \
    (cross_entropy_row1_vf32, PARAM(1), PARAM(2), ROW(1, i64), SCALAR(2, integer), COLUMN_COUNT()), \
    (OUTPUT(0, f32))
#include "cpu/loops/row_values.h"
static const opf_row_phase cross_entropy_f16_i64_phases[] = {
    OPF_ROW_MERGES(cross_entropy_f16_i32_term1), OPF_COSTLY_ROW_MERGES(cross_entropy_f16_i64_term2),
    OPF_ROW_VALUES(cross_entropy_f16_i64_row1)};

#define OPF_KERNEL cross_entropy_bf16_i32_term1, f32, split, (OPF_JUST, ELEMENT(0, bf16_split)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL cross_entropy_bf16_i32_term2, f32, split, \
    (cross_entropy_term2_vf32, PARAM(0), ELEMENT(0, bf16_split), ROW(1, i32), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
static const opf_row_phase cross_entropy_bf16_i32_phases[] = {
    OPF_ROW_MERGES(cross_entropy_bf16_i32_term1),
    OPF_COSTLY_ROW_MERGES(cross_entropy_bf16_i32_term2),
    OPF_ROW_VALUES(cross_entropy_f16_i32_row1)};

#define OPF_KERNEL cross_entropy_bf16_i64_term2, f32, split, \
    (cross_entropy_term2_vf32, PARAM(0), ELEMENT(0, bf16_split), ROW(1, i64), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
static const opf_row_phase cross_entropy_bf16_i64_phases[] = {
    OPF_ROW_MERGES(cross_entropy_bf16_i32_term1),
    OPF_COSTLY_ROW_MERGES(cross_entropy_bf16_i64_term2),
    OPF_ROW_VALUES(cross_entropy_f16_i64_row1)};

#define OPF_KERNEL cross_entropy_f32_i32_term1, f32, in_order, (OPF_JUST, ELEMENT(0, f32)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL cross_entropy_f32_i32_term2, f32, in_order, \
    (cross_entropy_term2_vf32, PARAM(0), ELEMENT(0, f32), ROW(1, i32), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
static const opf_row_phase cross_entropy_f32_i32_phases[] = {
    OPF_ROW_MERGES(cross_entropy_f32_i32_term1), OPF_COSTLY_ROW_MERGES(cross_entropy_f32_i32_term2),
    OPF_ROW_VALUES(cross_entropy_f16_i32_row1)};

#define OPF_KERNEL cross_entropy_f32_i64_term2, f32, in_order, \
    (cross_entropy_term2_vf32, PARAM(0), ELEMENT(0, f32), ROW(1, i64), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
static const opf_row_phase cross_entropy_f32_i64_phases[] = {
    OPF_ROW_MERGES(cross_entropy_f32_i32_term1), OPF_COSTLY_ROW_MERGES(cross_entropy_f32_i64_term2),
    OPF_ROW_VALUES(cross_entropy_f16_i64_row1)};

const opf_cpu_kernels OPF_ISA(opfnn_cross_entropy_kernels)[] = {
    {OPF_ROWS_KERNELS(cross_entropy_f16_i32, f32, 3, 0)},
    {OPF_ROWS_KERNELS(cross_entropy_f16_i64, f32, 3, 0)},
    {OPF_ROWS_KERNELS(cross_entropy_bf16_i32, f32, 3, 0)},
    {OPF_ROWS_KERNELS(cross_entropy_bf16_i64, f32, 3, 0)},
    {OPF_ROWS_KERNELS(cross_entropy_f32_i32, f32, 3, 0)},
    {OPF_ROWS_KERNELS(cross_entropy_f32_i64, f32, 3, 0)},
};

#endif
