/* Generated from nn/masked_softmax.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* r1 = row_max(where(column() < length, scale * x, -inf)) */
OPF_INLINE vf32 masked_softmax_backward_term1_vf32(vf32 x, vf32 length, vf32 scale, vf32 column) {
    return vf32_where(vf32_lt(column, length), vf32_mul(scale, x), vf32_splat((float)-__builtin_inf()));
}

typedef struct {
    vf32 r2, r3, k1;
} masked_softmax_backward_term2_vf32_results;

/* t1 = column() < length; t2 = exp(where(t1, scale * x, -inf) - r1); r2 = row_sum(t2); r3 =
 * row_sum(where(t1, y_grad * t2, 0)); k1 = t2 */
OPF_INLINE masked_softmax_backward_term2_vf32_results masked_softmax_backward_term2_vf32(
    vf32 r1, vf32 x, vf32 length, vf32 y_grad, vf32 scale, vf32 column) {
    const mf32 t1 = vf32_lt(column, length);
    const vf32 t2 = vf32_where(t1, vf32_mul(scale, x), vf32_splat((float)-__builtin_inf()));
    const vf32 t3 = vf32_exp(vf32_sub(t2, r1));
    return (masked_softmax_backward_term2_vf32_results){
        t3, vf32_where(t1, vf32_mul(y_grad, t3), vf32_splat(0.0)), t3};
}

typedef struct {
    vf32 r4, r5;
} masked_softmax_backward_row1_vf32_results;

/* t1 = 1 / r2; r4 = t1; r5 = where(r3 == 0, 0, -(r3 * t1 * t1)) */
OPF_INLINE masked_softmax_backward_row1_vf32_results masked_softmax_backward_row1_vf32(vf32 r2,
                                                                                       vf32 r3) {
    const vf32 t1 = vf32_div(vf32_splat(1.0), r2);
    return (masked_softmax_backward_row1_vf32_results){
        t1,
        vf32_where(vf32_eq(r3, vf32_splat(0.0)), vf32_splat(0.0), vf32_neg(vf32_mul(vf32_mul(r3, t1), t1)))};
}

/* t1 = column() < length; t2 = where(t1, y_grad * r4, 0) + r5; x_grad = where(t2 == 0, 0,
 * where(t1, t2 * k1 * scale, 0)) */
OPF_INLINE vf32 masked_softmax_backward_vf32(vf32 r4, vf32 r5, vf32 k1, vf32 length, vf32 y_grad,
                                             vf32 scale, vf32 column) {
    const mf32 t1 = vf32_lt(column, length);
    const vf32 t2 = vf32_where(t1, vf32_mul(y_grad, r4), vf32_splat(0.0));
    const vf32 t3 = vf32_add(t2, r5);
    const vf32 t4 = vf32_where(t1, vf32_mul(vf32_mul(t3, k1), scale), vf32_splat(0.0));
    return vf32_where(vf32_eq(t3, vf32_splat(0.0)), vf32_splat(0.0), t4);
}

#define OPF_KERNEL masked_softmax_backward_f16_term1, f32, in_order, \
    (masked_softmax_backward_term1_vf32, ELEMENT(0, f16), ROW(1, i32), SCALAR(1, real), COLUMN()), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_backward_f16_term2, f32, in_order, \
    (masked_softmax_backward_term2_vf32, PARAM(0), ELEMENT(0, f16), ROW(1, i32), ELEMENT(2, f16), SCALAR(1, real), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_backward_f16_row1, f32, in_order, \
    (masked_softmax_backward_row1_vf32, PARAM(1), PARAM(2)), (SET(3, .r4), SET(4, .r5))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL masked_softmax_backward_f16_map, f32, in_order, \
    (masked_softmax_backward_vf32, PARAM(3), PARAM(4), KEPT(0), ROW(1, i32), ELEMENT(2, f16), SCALAR(1, real), COLUMN()), \
    (OUTPUT(0, f16))
#include "cpu/loops/row_stores.h"
static const opf_row_phase masked_softmax_backward_f16_phases[] = {
    OPF_ROW_MERGES(masked_softmax_backward_f16_term1),
    OPF_COSTLY_ROW_MERGES(masked_softmax_backward_f16_term2),
    OPF_ROW_VALUES(masked_softmax_backward_f16_row1),
    OPF_ROW_STORES(masked_softmax_backward_f16_map)};

#define OPF_KERNEL masked_softmax_backward_bf16_term1, f32, split, \
    (masked_softmax_backward_term1_vf32, ELEMENT(0, bf16_split), ROW(1, i32), SCALAR(1, real), COLUMN()), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_backward_bf16_term2, f32, split, \
    (masked_softmax_backward_term2_vf32, PARAM(0), ELEMENT(0, bf16_split), ROW(1, i32), ELEMENT(2, bf16_split), SCALAR(1, real), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_backward_bf16_map, f32, split, \
    (masked_softmax_backward_vf32, PARAM(3), PARAM(4), KEPT(0), ROW(1, i32), ELEMENT(2, bf16_split), SCALAR(1, real), COLUMN()), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/row_stores.h"
static const opf_row_phase masked_softmax_backward_bf16_phases[] = {
    OPF_ROW_MERGES(masked_softmax_backward_bf16_term1),
    OPF_COSTLY_ROW_MERGES(masked_softmax_backward_bf16_term2),
    OPF_ROW_VALUES(masked_softmax_backward_f16_row1),
    OPF_ROW_STORES(masked_softmax_backward_bf16_map)};

#define OPF_KERNEL masked_softmax_backward_f32_term1, f32, in_order, \
    (masked_softmax_backward_term1_vf32, ELEMENT(0, f32), ROW(1, i32), SCALAR(1, real), COLUMN()), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_backward_f32_term2, f32, in_order, \
    (masked_softmax_backward_term2_vf32, PARAM(0), ELEMENT(0, f32), ROW(1, i32), ELEMENT(2, f32), SCALAR(1, real), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_backward_f32_map, f32, in_order, \
    (masked_softmax_backward_vf32, PARAM(3), PARAM(4), KEPT(0), ROW(1, i32), ELEMENT(2, f32), SCALAR(1, real), COLUMN()), \
    (OUTPUT(0, f32))
#include "cpu/loops/row_stores.h"
static const opf_row_phase masked_softmax_backward_f32_phases[] = {
    OPF_ROW_MERGES(masked_softmax_backward_f32_term1),
    OPF_COSTLY_ROW_MERGES(masked_softmax_backward_f32_term2),
    OPF_ROW_VALUES(masked_softmax_backward_f16_row1),
    OPF_ROW_STORES(masked_softmax_backward_f32_map)};

OPF_INLINE vf64 masked_softmax_backward_term1_vf64(vf64 x, vf64 length, vf64 scale, vf64 column) {
    return vf64_where(vf64_lt(column, length), vf64_mul(scale, x), vf64_splat(-__builtin_inf()));
}

typedef struct {
    vf64 r2, r3, k1;
} masked_softmax_backward_term2_vf64_results;

OPF_INLINE masked_softmax_backward_term2_vf64_results masked_softmax_backward_term2_vf64(
    vf64 r1, vf64 x, vf64 length, vf64 y_grad, vf64 scale, vf64 column) {
    const mf64 t1 = vf64_lt(column, length);
    const vf64 t2 = vf64_where(t1, vf64_mul(scale, x), vf64_splat(-__builtin_inf()));
    const vf64 t3 = vf64_exp(vf64_sub(t2, r1));
    return (masked_softmax_backward_term2_vf64_results){
        t3, vf64_where(t1, vf64_mul(y_grad, t3), vf64_splat(0.0)), t3};
}

typedef struct {
    vf64 r4, r5;
} masked_softmax_backward_row1_vf64_results;

OPF_INLINE masked_softmax_backward_row1_vf64_results masked_softmax_backward_row1_vf64(vf64 r2,
                                                                                       vf64 r3) {
    const vf64 t1 = vf64_div(vf64_splat(1.0), r2);
    return (masked_softmax_backward_row1_vf64_results){
        t1,
        vf64_where(vf64_eq(r3, vf64_splat(0.0)), vf64_splat(0.0), vf64_neg(vf64_mul(vf64_mul(r3, t1), t1)))};
}

OPF_INLINE vf64 masked_softmax_backward_vf64(vf64 r4, vf64 r5, vf64 k1, vf64 length, vf64 y_grad,
                                             vf64 scale, vf64 column) {
    const mf64 t1 = vf64_lt(column, length);
    const vf64 t2 = vf64_where(t1, vf64_mul(y_grad, r4), vf64_splat(0.0));
    const vf64 t3 = vf64_add(t2, r5);
    const vf64 t4 = vf64_where(t1, vf64_mul(vf64_mul(t3, k1), scale), vf64_splat(0.0));
    return vf64_where(vf64_eq(t3, vf64_splat(0.0)), vf64_splat(0.0), t4);
}

#define OPF_KERNEL masked_softmax_backward_f64_term1, f64, in_order, \
    (masked_softmax_backward_term1_vf64, ELEMENT(0, f64), ROW(1, i32), SCALAR(1, real), COLUMN()), \
    (EXTREME(0, max, -__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_backward_f64_term2, f64, in_order, \
    (masked_softmax_backward_term2_vf64, PARAM(0), ELEMENT(0, f64), ROW(1, i32), ELEMENT(2, f64), SCALAR(1, real), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_backward_f64_row1, f64, in_order, \
    (masked_softmax_backward_row1_vf64, PARAM(1), PARAM(2)), (SET(3, .r4), SET(4, .r5))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL masked_softmax_backward_f64_map, f64, in_order, \
    (masked_softmax_backward_vf64, PARAM(3), PARAM(4), KEPT(0), ROW(1, i32), ELEMENT(2, f64), SCALAR(1, real), COLUMN()), \
    (OUTPUT(0, f64))
#include "cpu/loops/row_stores.h"
static const opf_row_phase masked_softmax_backward_f64_phases[] = {
    OPF_ROW_MERGES(masked_softmax_backward_f64_term1),
    OPF_COSTLY_ROW_MERGES(masked_softmax_backward_f64_term2),
    OPF_ROW_VALUES(masked_softmax_backward_f64_row1),
    OPF_ROW_STORES(masked_softmax_backward_f64_map)};

const opf_cpu_kernels OPF_ISA(opfnn_masked_softmax_backward_kernels)[] = {
    {OPF_ROWS_KERNELS(masked_softmax_backward_f16, f32, 5, 1)},
    {OPF_ROWS_KERNELS(masked_softmax_backward_bf16, f32, 5, 1)},
    {OPF_ROWS_KERNELS(masked_softmax_backward_f32, f32, 5, 1)},
    {OPF_ROWS_KERNELS(masked_softmax_backward_f64, f64, 5, 1)},
};

#endif
