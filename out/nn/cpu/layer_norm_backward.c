/* Generated from nn/layer_norm.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 r1, r4;
} layer_norm_backward_term1_vf32_results;

/* r1 = row_sum(x); r4 = row_sum(y_grad * weight) */
OPF_INLINE layer_norm_backward_term1_vf32_results layer_norm_backward_term1_vf32(vf32 x,
                                                                                 vf32 weight,
                                                                                 vf32 y_grad) {
    return (layer_norm_backward_term1_vf32_results){x, vf32_mul(y_grad, weight)};
}

/* r5 = r1 / row_length() */
OPF_INLINE vf32 layer_norm_backward_row1_vf32(vf32 r1, vf32 row_length) {
    return vf32_div(r1, row_length);
}

typedef struct {
    vf32 r2, r3;
} layer_norm_backward_term2_vf32_results;

/* t1 = x - r5; r2 = row_sum(t1 * t1); r3 = row_sum(y_grad * weight * t1) */
OPF_INLINE layer_norm_backward_term2_vf32_results layer_norm_backward_term2_vf32(vf32 r5, vf32 x,
                                                                                 vf32 weight,
                                                                                 vf32 y_grad) {
    const vf32 t1 = vf32_sub(x, r5);
    return (layer_norm_backward_term2_vf32_results){vf32_mul(t1, t1),
                                                    vf32_mul(vf32_mul(y_grad, weight), t1)};
}

typedef struct {
    vf32 r6, r7, r8;
} layer_norm_backward_row2_vf32_results;

/* t1 = sqrt(r2 / row_length() + epsilon); t2 = 1 / t1; r6 = t2; r7 = r3 * t2 * t2 / t1 /
 * row_length(); r8 = t2 * r4 / row_length() */
OPF_INLINE layer_norm_backward_row2_vf32_results layer_norm_backward_row2_vf32(vf32 r2, vf32 r3,
                                                                               vf32 r4,
                                                                               vf32 epsilon,
                                                                               vf32 row_length) {
    const vf32 t1 = vf32_add(vf32_div(r2, row_length), epsilon);
    const vf32 t2 = vf32_sqrt(t1);
    const vf32 t3 = vf32_div(vf32_splat(1.0), t2);
    const vf32 t4 = vf32_div(vf32_mul(vf32_mul(r3, t3), t3), t2);
    return (layer_norm_backward_row2_vf32_results){t3, vf32_div(t4, row_length),
                                                   vf32_div(vf32_mul(t3, r4), row_length)};
}

typedef struct {
    vf32 x_grad, weight_grad, bias_grad;
} layer_norm_backward_vf32_results;

/* t1 = x - r5; x_grad = y_grad * weight * r6 - t1 * r7 - r8; weight_grad = sum_over_rows(y_grad
 * * (t1 * r6)); bias_grad = sum_over_rows(y_grad) */
OPF_INLINE layer_norm_backward_vf32_results layer_norm_backward_vf32(vf32 r5, vf32 r6, vf32 r7,
                                                                     vf32 r8, vf32 x, vf32 weight,
                                                                     vf32 y_grad) {
    const vf32 t1 = vf32_sub(x, r5);
    const vf32 t2 = vf32_sub(vf32_mul(vf32_mul(y_grad, weight), r6), vf32_mul(t1, r7));
    return (layer_norm_backward_vf32_results){vf32_sub(t2, r8), vf32_mul(y_grad, vf32_mul(t1, r6)),
                                              y_grad};
}

#define OPF_KERNEL layer_norm_backward_f16_term1, f32, in_order, \
    (layer_norm_backward_term1_vf32, ELEMENT(0, f16), CHANNEL(1, f16), ELEMENT(3, f16)), \
    (MERGE(0, add, 0.0, .r1), MERGE(3, add, 0.0, .r4))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_backward_f16_row1, f32, in_order, \
    (layer_norm_backward_row1_vf32, PARAM(0), ROW_LENGTH()), (SET(4))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL layer_norm_backward_f16_term2, f32, in_order, \
    (layer_norm_backward_term2_vf32, PARAM(4), ELEMENT(0, f16), CHANNEL(1, f16), ELEMENT(3, f16)), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_backward_f16_row2, f32, in_order, \
    (layer_norm_backward_row2_vf32, PARAM(1), PARAM(2), PARAM(3), SCALAR(1, real), ROW_LENGTH()), \
    (SET(5, .r6), SET(6, .r7), SET(7, .r8))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL layer_norm_backward_f16_map, f32, in_order, \
    (layer_norm_backward_vf32, PARAM(4), PARAM(5), PARAM(6), PARAM(7), ELEMENT(0, f16), CHANNEL(1, f16), ELEMENT(3, f16)), \
    (OUTPUT(0, f16, .x_grad), SUM(0, 1, f16, .weight_grad), SUM(1, 2, f16, .bias_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase layer_norm_backward_f16_phases[] = {
    OPF_ROW_MERGES(layer_norm_backward_f16_term1), OPF_ROW_VALUES(layer_norm_backward_f16_row1),
    OPF_ROW_MERGES(layer_norm_backward_f16_term2), OPF_ROW_VALUES(layer_norm_backward_f16_row2),
    OPF_ROW_STORES(layer_norm_backward_f16_map)};

#define OPF_KERNEL layer_norm_backward_bf16_term1, f32, split, \
    (layer_norm_backward_term1_vf32, ELEMENT(0, bf16_split), CHANNEL(1, bf16_split), ELEMENT(3, bf16_split)), \
    (MERGE(0, add, 0.0, .r1), MERGE(3, add, 0.0, .r4))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_backward_bf16_term2, f32, split, \
    (layer_norm_backward_term2_vf32, PARAM(4), ELEMENT(0, bf16_split), CHANNEL(1, bf16_split), ELEMENT(3, bf16_split)), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_backward_bf16_map, f32, split, \
    (layer_norm_backward_vf32, PARAM(4), PARAM(5), PARAM(6), PARAM(7), ELEMENT(0, bf16_split), CHANNEL(1, bf16_split), ELEMENT(3, bf16_split)), \
    (OUTPUT(0, bf16_split, .x_grad), SUM(0, 1, bf16_split, .weight_grad), SUM(1, 2, bf16_split, .bias_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase layer_norm_backward_bf16_phases[] = {
    OPF_ROW_MERGES(layer_norm_backward_bf16_term1), OPF_ROW_VALUES(layer_norm_backward_f16_row1),
    OPF_ROW_MERGES(layer_norm_backward_bf16_term2), OPF_ROW_VALUES(layer_norm_backward_f16_row2),
    OPF_ROW_STORES(layer_norm_backward_bf16_map)};

#define OPF_KERNEL layer_norm_backward_f32_term1, f32, in_order, \
    (layer_norm_backward_term1_vf32, ELEMENT(0, f32), CHANNEL(1, f32), ELEMENT(3, f32)), \
    (MERGE(0, add, 0.0, .r1), MERGE(3, add, 0.0, .r4))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_backward_f32_term2, f32, in_order, \
    (layer_norm_backward_term2_vf32, PARAM(4), ELEMENT(0, f32), CHANNEL(1, f32), ELEMENT(3, f32)), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_backward_f32_map, f32, in_order, \
    (layer_norm_backward_vf32, PARAM(4), PARAM(5), PARAM(6), PARAM(7), ELEMENT(0, f32), CHANNEL(1, f32), ELEMENT(3, f32)), \
    (OUTPUT(0, f32, .x_grad), SUM(0, 1, f32, .weight_grad), SUM(1, 2, f32, .bias_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase layer_norm_backward_f32_phases[] = {
    OPF_ROW_MERGES(layer_norm_backward_f32_term1), OPF_ROW_VALUES(layer_norm_backward_f16_row1),
    OPF_ROW_MERGES(layer_norm_backward_f32_term2), OPF_ROW_VALUES(layer_norm_backward_f16_row2),
    OPF_ROW_STORES(layer_norm_backward_f32_map)};

typedef struct {
    vf64 r1, r4;
} layer_norm_backward_term1_vf64_results;

OPF_INLINE layer_norm_backward_term1_vf64_results layer_norm_backward_term1_vf64(vf64 x,
                                                                                 vf64 weight,
                                                                                 vf64 y_grad) {
    return (layer_norm_backward_term1_vf64_results){x, vf64_mul(y_grad, weight)};
}

OPF_INLINE vf64 layer_norm_backward_row1_vf64(vf64 r1, vf64 row_length) {
    return vf64_div(r1, row_length);
}

typedef struct {
    vf64 r2, r3;
} layer_norm_backward_term2_vf64_results;

OPF_INLINE layer_norm_backward_term2_vf64_results layer_norm_backward_term2_vf64(vf64 r5, vf64 x,
                                                                                 vf64 weight,
                                                                                 vf64 y_grad) {
    const vf64 t1 = vf64_sub(x, r5);
    return (layer_norm_backward_term2_vf64_results){vf64_mul(t1, t1),
                                                    vf64_mul(vf64_mul(y_grad, weight), t1)};
}

typedef struct {
    vf64 r6, r7, r8;
} layer_norm_backward_row2_vf64_results;

OPF_INLINE layer_norm_backward_row2_vf64_results layer_norm_backward_row2_vf64(vf64 r2, vf64 r3,
                                                                               vf64 r4,
                                                                               vf64 epsilon,
                                                                               vf64 row_length) {
    const vf64 t1 = vf64_add(vf64_div(r2, row_length), epsilon);
    const vf64 t2 = vf64_sqrt(t1);
    const vf64 t3 = vf64_div(vf64_splat(1.0), t2);
    const vf64 t4 = vf64_div(vf64_mul(vf64_mul(r3, t3), t3), t2);
    return (layer_norm_backward_row2_vf64_results){t3, vf64_div(t4, row_length),
                                                   vf64_div(vf64_mul(t3, r4), row_length)};
}

typedef struct {
    vf64 x_grad, weight_grad, bias_grad;
} layer_norm_backward_vf64_results;

OPF_INLINE layer_norm_backward_vf64_results layer_norm_backward_vf64(vf64 r5, vf64 r6, vf64 r7,
                                                                     vf64 r8, vf64 x, vf64 weight,
                                                                     vf64 y_grad) {
    const vf64 t1 = vf64_sub(x, r5);
    const vf64 t2 = vf64_sub(vf64_mul(vf64_mul(y_grad, weight), r6), vf64_mul(t1, r7));
    return (layer_norm_backward_vf64_results){vf64_sub(t2, r8), vf64_mul(y_grad, vf64_mul(t1, r6)),
                                              y_grad};
}

#define OPF_KERNEL layer_norm_backward_f64_term1, f64, in_order, \
    (layer_norm_backward_term1_vf64, ELEMENT(0, f64), CHANNEL(1, f64), ELEMENT(3, f64)), \
    (MERGE(0, add, 0.0, .r1), MERGE(3, add, 0.0, .r4))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_backward_f64_row1, f64, in_order, \
    (layer_norm_backward_row1_vf64, PARAM(0), ROW_LENGTH()), (SET(4))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL layer_norm_backward_f64_term2, f64, in_order, \
    (layer_norm_backward_term2_vf64, PARAM(4), ELEMENT(0, f64), CHANNEL(1, f64), ELEMENT(3, f64)), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_backward_f64_row2, f64, in_order, \
    (layer_norm_backward_row2_vf64, PARAM(1), PARAM(2), PARAM(3), SCALAR(1, real), ROW_LENGTH()), \
    (SET(5, .r6), SET(6, .r7), SET(7, .r8))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL layer_norm_backward_f64_map, f64, in_order, \
    (layer_norm_backward_vf64, PARAM(4), PARAM(5), PARAM(6), PARAM(7), ELEMENT(0, f64), CHANNEL(1, f64), ELEMENT(3, f64)), \
    (OUTPUT(0, f64, .x_grad), SUM(0, 1, f64, .weight_grad), SUM(1, 2, f64, .bias_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase layer_norm_backward_f64_phases[] = {
    OPF_ROW_MERGES(layer_norm_backward_f64_term1), OPF_ROW_VALUES(layer_norm_backward_f64_row1),
    OPF_ROW_MERGES(layer_norm_backward_f64_term2), OPF_ROW_VALUES(layer_norm_backward_f64_row2),
    OPF_ROW_STORES(layer_norm_backward_f64_map)};

const opf_cpu_kernels OPF_ISA(opfnn_layer_norm_backward_kernels)[] = {
    {OPF_ROWS_KERNELS(layer_norm_backward_f16, f32, 8, 0), OPF_COLUMN_SUMS(layer_norm_backward_f16_map)},
    {OPF_ROWS_KERNELS(layer_norm_backward_bf16, f32, 8, 0), OPF_COLUMN_SUMS(layer_norm_backward_bf16_map)},
    {OPF_ROWS_KERNELS(layer_norm_backward_f32, f32, 8, 0), OPF_COLUMN_SUMS(layer_norm_backward_f32_map)},
    {OPF_ROWS_KERNELS(layer_norm_backward_f64, f64, 8, 0), OPF_COLUMN_SUMS(layer_norm_backward_f64_map)},
};

#endif
