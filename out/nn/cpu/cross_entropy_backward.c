/* Generated from nn/cross_entropy.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 r2, k1;
} cross_entropy_backward_term2_vf32_results;

/* t1 = exp(logits - r1); r2 = row_sum(t1); k1 = t1 */
OPF_INLINE cross_entropy_backward_term2_vf32_results cross_entropy_backward_term2_vf32(
    vf32 r1, vf32 logits) {
    const vf32 t1 = vf32_exp(vf32_sub(logits, r1));
    return (cross_entropy_backward_term2_vf32_results){t1, t1};
}

typedef struct {
    vf32 r3, r4, r5;
} cross_entropy_backward_row1_vf32_results;

/* t1 = where(label < 0, 0, where(label < column_count(), 1, 0)); r3 = loss_grad / r2; r4 =
 * -loss_grad; r5 = where(label == ignore_index, 0, t1) > 0 */
OPF_INLINE cross_entropy_backward_row1_vf32_results cross_entropy_backward_row1_vf32(
    vf32 r2, vf32 label, vf32 loss_grad, vf32 ignore_index, vf32 column_count) {
    const vf32 t1 = vf32_where(vf32_lt(label, column_count), vf32_splat(1.0), vf32_splat(0.0));
    const vf32 t2 = vf32_where(vf32_lt(label, vf32_splat(0.0)), vf32_splat(0.0), t1);
    const vf32 t3 = vf32_where(vf32_eq(label, ignore_index), vf32_splat(0.0), t2);
    return (cross_entropy_backward_row1_vf32_results){
        vf32_div(loss_grad, r2), vf32_neg(loss_grad),
        vf32_where(vf32_gt(t3, vf32_splat(0.0)), vf32_splat(1.0), vf32_splat(0.0))};
}

/* t1 = where(column() == label, r4, 0) + k1 * r3; logits_grad = where(r5, t1, 0) */
OPF_INLINE vf32 cross_entropy_backward_vf32(vf32 r3, vf32 r4, vf32 r5, vf32 k1, vf32 label,
                                            vf32 column) {
    const vf32 t1 = vf32_where(vf32_eq(column, label), r4, vf32_splat(0.0));
    return vf32_where(vf32_gt(r5, vf32_splat(0.0)), vf32_add(t1, vf32_mul(k1, r3)), vf32_splat(0.0));
}

#define OPF_KERNEL cross_entropy_backward_f16_i32_term1, f32, in_order, \
    (OPF_JUST, ELEMENT(0, f16)), (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL cross_entropy_backward_f16_i32_term2, f32, in_order, \
    (cross_entropy_backward_term2_vf32, PARAM(0), ELEMENT(0, f16)), \
    (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL cross_entropy_backward_f16_i32_row1, f32, in_order, \
    (cross_entropy_backward_row1_vf32, PARAM(1), ROW(1, i32), ROW(2, f32), SCALAR(2, integer), COLUMN_COUNT()), \
    (SET(2, .r3), SET(3, .r4), SET(4, .r5))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL cross_entropy_backward_f16_i32_map, f32, in_order, \
    (cross_entropy_backward_vf32, PARAM(2), PARAM(3), PARAM(4), KEPT(0), ROW(1, i32), COLUMN()), \
    (OUTPUT(0, f16))
#include "cpu/loops/row_stores.h"
static const opf_row_phase cross_entropy_backward_f16_i32_phases[] = {
    OPF_ROW_MERGES(cross_entropy_backward_f16_i32_term1),
    OPF_COSTLY_ROW_MERGES(cross_entropy_backward_f16_i32_term2),
    OPF_ROW_VALUES(cross_entropy_backward_f16_i32_row1),
    OPF_ROW_STORES(cross_entropy_backward_f16_i32_map)};

#define OPF_KERNEL cross_entropy_backward_f16_i64_row1, f32, in_order, \
    (cross_entropy_backward_row1_vf32, PARAM(1), ROW(1, i64), ROW(2, f32), SCALAR(2, integer), COLUMN_COUNT()), \
    (SET(2, .r3), SET(3, .r4), SET(4, .r5))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL cross_entropy_backward_f16_i64_map, f32, in_order, \
    (cross_entropy_backward_vf32, PARAM(2), PARAM(3), PARAM(4), KEPT(0), ROW(1, i64), COLUMN()), \
    (OUTPUT(0, f16))
#include "cpu/loops/row_stores.h"
static const opf_row_phase cross_entropy_backward_f16_i64_phases[] = {
    OPF_ROW_MERGES(cross_entropy_backward_f16_i32_term1),
    OPF_COSTLY_ROW_MERGES(cross_entropy_backward_f16_i32_term2),
    OPF_ROW_VALUES(cross_entropy_backward_f16_i64_row1),
    OPF_ROW_STORES(cross_entropy_backward_f16_i64_map)};

#define OPF_KERNEL cross_entropy_backward_bf16_i32_term1, f32, in_order, \
    (OPF_JUST, ELEMENT(0, bf16)), (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL cross_entropy_backward_bf16_i32_term2, f32, in_order, \
    (cross_entropy_backward_term2_vf32, PARAM(0), ELEMENT(0, bf16)), \
    (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL cross_entropy_backward_bf16_i32_map, f32, in_order, \
    (cross_entropy_backward_vf32, PARAM(2), PARAM(3), PARAM(4), KEPT(0), ROW(1, i32), COLUMN()), \
    (OUTPUT(0, bf16))
#include "cpu/loops/row_stores.h"
static const opf_row_phase cross_entropy_backward_bf16_i32_phases[] = {
    OPF_ROW_MERGES(cross_entropy_backward_bf16_i32_term1),
    OPF_COSTLY_ROW_MERGES(cross_entropy_backward_bf16_i32_term2),
    OPF_ROW_VALUES(cross_entropy_backward_f16_i32_row1),
    OPF_ROW_STORES(cross_entropy_backward_bf16_i32_map)};

#define OPF_KERNEL cross_entropy_backward_bf16_i64_map, f32, in_order, \
    (cross_entropy_backward_vf32, PARAM(2), PARAM(3), PARAM(4), KEPT(0), ROW(1, i64), COLUMN()), \
    (OUTPUT(0, bf16))
#include "cpu/loops/row_stores.h"
static const opf_row_phase cross_entropy_backward_bf16_i64_phases[] = {
    OPF_ROW_MERGES(cross_entropy_backward_bf16_i32_term1),
    OPF_COSTLY_ROW_MERGES(cross_entropy_backward_bf16_i32_term2),
    OPF_ROW_VALUES(cross_entropy_backward_f16_i64_row1),
    OPF_ROW_STORES(cross_entropy_backward_bf16_i64_map)};

#define OPF_KERNEL cross_entropy_backward_f32_i32_term1, f32, in_order, \
    (OPF_JUST, ELEMENT(0, f32)), (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL cross_entropy_backward_f32_i32_term2, f32, in_order, \
    (cross_entropy_backward_term2_vf32, PARAM(0), ELEMENT(0, f32)), \
    (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL cross_entropy_backward_f32_i32_map, f32, in_order, \
    (cross_entropy_backward_vf32, PARAM(2), PARAM(3), PARAM(4), KEPT(0), ROW(1, i32), COLUMN()), \
    (OUTPUT(0, f32))
#include "cpu/loops/row_stores.h"
static const opf_row_phase cross_entropy_backward_f32_i32_phases[] = {
    OPF_ROW_MERGES(cross_entropy_backward_f32_i32_term1),
    OPF_COSTLY_ROW_MERGES(cross_entropy_backward_f32_i32_term2),
    OPF_ROW_VALUES(cross_entropy_backward_f16_i32_row1),
    OPF_ROW_STORES(cross_entropy_backward_f32_i32_map)};

#define OPF_KERNEL cross_entropy_backward_f32_i64_map, f32, in_order, \
    (cross_entropy_backward_vf32, PARAM(2), PARAM(3), PARAM(4), KEPT(0), ROW(1, i64), COLUMN()), \
    (OUTPUT(0, f32))
#include "cpu/loops/row_stores.h"
static const opf_row_phase cross_entropy_backward_f32_i64_phases[] = {
    OPF_ROW_MERGES(cross_entropy_backward_f32_i32_term1),
    OPF_COSTLY_ROW_MERGES(cross_entropy_backward_f32_i32_term2),
    OPF_ROW_VALUES(cross_entropy_backward_f16_i64_row1),
    OPF_ROW_STORES(cross_entropy_backward_f32_i64_map)};

const opf_cpu_kernels OPF_ISA(opfnn_cross_entropy_backward_kernels)[] = {
    {OPF_ROWS_KERNELS(cross_entropy_backward_f16_i32, f32, 5, 1)},
    {OPF_ROWS_KERNELS(cross_entropy_backward_f16_i64, f32, 5, 1)},
    {OPF_ROWS_KERNELS(cross_entropy_backward_bf16_i32, f32, 5, 1)},
    {OPF_ROWS_KERNELS(cross_entropy_backward_bf16_i64, f32, 5, 1)},
    {OPF_ROWS_KERNELS(cross_entropy_backward_f32_i32, f32, 5, 1)},
    {OPF_ROWS_KERNELS(cross_entropy_backward_f32_i64, f32, 5, 1)},
};

#endif
