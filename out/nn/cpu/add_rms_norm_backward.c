/* Generated from nn/add_rms_norm.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 r1, r2, k1;
} add_rms_norm_backward_term1_vf32_f16_results;

/* t1 = cast(f16, x + residual); r1 = row_sum(t1 * t1); r2 = row_sum(y_grad * weight * t1); k1 =
 * t1 */
OPF_INLINE add_rms_norm_backward_term1_vf32_f16_results add_rms_norm_backward_term1_vf32_f16(
    vf32 x, vf32 residual, vf32 weight, vf32 y_grad) {
    const vf32 t1 = vf32_cast_f16(vf32_add(x, residual));
    return (add_rms_norm_backward_term1_vf32_f16_results){vf32_mul(t1, t1),
                                                          vf32_mul(vf32_mul(y_grad, weight), t1),
                                                          t1};
}

typedef struct {
    vf32 r3, r4;
} add_rms_norm_backward_row1_vf32_results;

/* t1 = sqrt(r1 / row_length() + epsilon); t2 = 1 / t1; r3 = t2; r4 = r2 * t2 * t2 / t1 /
 * row_length() */
OPF_INLINE add_rms_norm_backward_row1_vf32_results add_rms_norm_backward_row1_vf32(
    vf32 r1, vf32 r2, vf32 epsilon, vf32 row_length) {
    const vf32 t1 = vf32_add(vf32_div(r1, row_length), epsilon);
    const vf32 t2 = vf32_sqrt(t1);
    const vf32 t3 = vf32_div(vf32_splat(1.0), t2);
    const vf32 t4 = vf32_div(vf32_mul(vf32_mul(r2, t3), t3), t2);
    return (add_rms_norm_backward_row1_vf32_results){t3, vf32_div(t4, row_length)};
}

typedef struct {
    vf32 x_grad, residual_grad, weight_grad;
} add_rms_norm_backward_vf32_results;

/* t1 = sum_grad + y_grad * weight * r3 - k1 * r4; x_grad = t1; residual_grad = t1; weight_grad =
 * sum_over_rows(y_grad * (k1 * r3)) */
OPF_INLINE add_rms_norm_backward_vf32_results add_rms_norm_backward_vf32(vf32 r3, vf32 r4, vf32 k1,
                                                                         vf32 weight, vf32 sum_grad,
                                                                         vf32 y_grad) {
    const vf32 t1 = vf32_add(sum_grad, vf32_mul(vf32_mul(y_grad, weight), r3));
    const vf32 t2 = vf32_sub(t1, vf32_mul(k1, r4));
    return (add_rms_norm_backward_vf32_results){t2, t2, vf32_mul(y_grad, vf32_mul(k1, r3))};
}

#define OPF_KERNEL add_rms_norm_backward_f16_term1, f32, in_order, \
    (add_rms_norm_backward_term1_vf32_f16, ELEMENT(0, f16), ELEMENT(1, f16), CHANNEL(2, f16), ELEMENT(4, f16)), \
    (MERGE(0, add, 0.0, .r1), MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL add_rms_norm_backward_f16_row1, f32, in_order, \
    (add_rms_norm_backward_row1_vf32, PARAM(0), PARAM(1), SCALAR(1, real), ROW_LENGTH()), \
    (SET(2, .r3), SET(3, .r4))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL add_rms_norm_backward_f16_map, f32, in_order, \
    (add_rms_norm_backward_vf32, PARAM(2), PARAM(3), KEPT(0), CHANNEL(2, f16), ELEMENT(3, f16), ELEMENT(4, f16)), \
    (OUTPUT(0, f16, .x_grad), OUTPUT(1, f16, .residual_grad), SUM(0, 2, f16, .weight_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase add_rms_norm_backward_f16_phases[] = {
    OPF_ROW_MERGES(add_rms_norm_backward_f16_term1), OPF_ROW_VALUES(add_rms_norm_backward_f16_row1),
    OPF_ROW_STORES(add_rms_norm_backward_f16_map)};

typedef struct {
    vf32 r1, r2, k1;
} add_rms_norm_backward_term1_vf32_bf16_results;

/* t1 = cast(bf16, x + residual); r1 = row_sum(t1 * t1); r2 = row_sum(y_grad * weight * t1); k1 =
 * t1 */
OPF_INLINE add_rms_norm_backward_term1_vf32_bf16_results add_rms_norm_backward_term1_vf32_bf16(
    vf32 x, vf32 residual, vf32 weight, vf32 y_grad) {
    const vf32 t1 = vf32_cast_bf16(vf32_add(x, residual));
    return (add_rms_norm_backward_term1_vf32_bf16_results){vf32_mul(t1, t1),
                                                           vf32_mul(vf32_mul(y_grad, weight), t1),
                                                           t1};
}

#define OPF_KERNEL add_rms_norm_backward_bf16_term1, f32, split, \
    (add_rms_norm_backward_term1_vf32_bf16, ELEMENT(0, bf16_split), ELEMENT(1, bf16_split), CHANNEL(2, bf16_split), ELEMENT(4, bf16_split)), \
    (MERGE(0, add, 0.0, .r1), MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL add_rms_norm_backward_bf16_map, f32, split, \
    (add_rms_norm_backward_vf32, PARAM(2), PARAM(3), KEPT(0), CHANNEL(2, bf16_split), ELEMENT(3, bf16_split), ELEMENT(4, bf16_split)), \
    (OUTPUT(0, bf16_split, .x_grad), OUTPUT(1, bf16_split, .residual_grad), SUM(0, 2, bf16_split, .weight_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase add_rms_norm_backward_bf16_phases[] = {
    OPF_ROW_MERGES(add_rms_norm_backward_bf16_term1),
    OPF_ROW_VALUES(add_rms_norm_backward_f16_row1), OPF_ROW_STORES(add_rms_norm_backward_bf16_map)};

typedef struct {
    vf32 r1, r2, k1;
} add_rms_norm_backward_term1_vf32_f32_results;

/* t1 = cast(f32, x + residual); r1 = row_sum(t1 * t1); r2 = row_sum(y_grad * weight * t1); k1 =
 * t1 */
OPF_INLINE add_rms_norm_backward_term1_vf32_f32_results add_rms_norm_backward_term1_vf32_f32(
    vf32 x, vf32 residual, vf32 weight, vf32 y_grad) {
    const vf32 t1 = vf32_add(x, residual);
    return (add_rms_norm_backward_term1_vf32_f32_results){vf32_mul(t1, t1),
                                                          vf32_mul(vf32_mul(y_grad, weight), t1),
                                                          t1};
}

#define OPF_KERNEL add_rms_norm_backward_f32_term1, f32, in_order, \
    (add_rms_norm_backward_term1_vf32_f32, ELEMENT(0, f32), ELEMENT(1, f32), CHANNEL(2, f32), ELEMENT(4, f32)), \
    (MERGE(0, add, 0.0, .r1), MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL add_rms_norm_backward_f32_map, f32, in_order, \
    (add_rms_norm_backward_vf32, PARAM(2), PARAM(3), KEPT(0), CHANNEL(2, f32), ELEMENT(3, f32), ELEMENT(4, f32)), \
    (OUTPUT(0, f32, .x_grad), OUTPUT(1, f32, .residual_grad), SUM(0, 2, f32, .weight_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase add_rms_norm_backward_f32_phases[] = {
    OPF_ROW_MERGES(add_rms_norm_backward_f32_term1), OPF_ROW_VALUES(add_rms_norm_backward_f16_row1),
    OPF_ROW_STORES(add_rms_norm_backward_f32_map)};

typedef struct {
    vf64 r1, r2, k1;
} add_rms_norm_backward_term1_vf64_f64_results;

/* t1 = cast(f64, x + residual); r1 = row_sum(t1 * t1); r2 = row_sum(y_grad * weight * t1); k1 =
 * t1 */
OPF_INLINE add_rms_norm_backward_term1_vf64_f64_results add_rms_norm_backward_term1_vf64_f64(
    vf64 x, vf64 residual, vf64 weight, vf64 y_grad) {
    const vf64 t1 = vf64_add(x, residual);
    return (add_rms_norm_backward_term1_vf64_f64_results){vf64_mul(t1, t1),
                                                          vf64_mul(vf64_mul(y_grad, weight), t1),
                                                          t1};
}

typedef struct {
    vf64 r3, r4;
} add_rms_norm_backward_row1_vf64_results;

OPF_INLINE add_rms_norm_backward_row1_vf64_results add_rms_norm_backward_row1_vf64(
    vf64 r1, vf64 r2, vf64 epsilon, vf64 row_length) {
    const vf64 t1 = vf64_add(vf64_div(r1, row_length), epsilon);
    const vf64 t2 = vf64_sqrt(t1);
    const vf64 t3 = vf64_div(vf64_splat(1.0), t2);
    const vf64 t4 = vf64_div(vf64_mul(vf64_mul(r2, t3), t3), t2);
    return (add_rms_norm_backward_row1_vf64_results){t3, vf64_div(t4, row_length)};
}

typedef struct {
    vf64 x_grad, residual_grad, weight_grad;
} add_rms_norm_backward_vf64_results;

OPF_INLINE add_rms_norm_backward_vf64_results add_rms_norm_backward_vf64(vf64 r3, vf64 r4, vf64 k1,
                                                                         vf64 weight, vf64 sum_grad,
                                                                         vf64 y_grad) {
    const vf64 t1 = vf64_add(sum_grad, vf64_mul(vf64_mul(y_grad, weight), r3));
    const vf64 t2 = vf64_sub(t1, vf64_mul(k1, r4));
    return (add_rms_norm_backward_vf64_results){t2, t2, vf64_mul(y_grad, vf64_mul(k1, r3))};
}

#define OPF_KERNEL add_rms_norm_backward_f64_term1, f64, in_order, \
    (add_rms_norm_backward_term1_vf64_f64, ELEMENT(0, f64), ELEMENT(1, f64), CHANNEL(2, f64), ELEMENT(4, f64)), \
    (MERGE(0, add, 0.0, .r1), MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL add_rms_norm_backward_f64_row1, f64, in_order, \
    (add_rms_norm_backward_row1_vf64, PARAM(0), PARAM(1), SCALAR(1, real), ROW_LENGTH()), \
    (SET(2, .r3), SET(3, .r4))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL add_rms_norm_backward_f64_map, f64, in_order, \
    (add_rms_norm_backward_vf64, PARAM(2), PARAM(3), KEPT(0), CHANNEL(2, f64), ELEMENT(3, f64), ELEMENT(4, f64)), \
    (OUTPUT(0, f64, .x_grad), OUTPUT(1, f64, .residual_grad), SUM(0, 2, f64, .weight_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase add_rms_norm_backward_f64_phases[] = {
    OPF_ROW_MERGES(add_rms_norm_backward_f64_term1), OPF_ROW_VALUES(add_rms_norm_backward_f64_row1),
    OPF_ROW_STORES(add_rms_norm_backward_f64_map)};

const opf_cpu_kernels OPF_ISA(opfnn_add_rms_norm_backward_kernels)[] = {
    {OPF_ROWS_KERNELS(add_rms_norm_backward_f16, f32, 4, 1), OPF_COLUMN_SUMS(add_rms_norm_backward_f16_map)},
    {OPF_ROWS_KERNELS(add_rms_norm_backward_bf16, f32, 4, 1), OPF_COLUMN_SUMS(add_rms_norm_backward_bf16_map)},
    {OPF_ROWS_KERNELS(add_rms_norm_backward_f32, f32, 4, 1), OPF_COLUMN_SUMS(add_rms_norm_backward_f32_map)},
    {OPF_ROWS_KERNELS(add_rms_norm_backward_f64, f64, 4, 1), OPF_COLUMN_SUMS(add_rms_norm_backward_f64_map)},
};

#endif
