/* Generated from specs/bias_add_relu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 value_grad, bias_grad;
} bias_add_relu_backward_vf32_results;

/* t1 = where(value + bias <= 0, 0, output_grad); value_grad = t1; bias_grad = sum_over_rows(t1) */
OPF_INLINE bias_add_relu_backward_vf32_results bias_add_relu_backward_vf32(vf32 value, vf32 bias,
                                                                           vf32 output_grad) {
    const mf32 t1 = vf32_le(vf32_add(value, bias), vf32_splat(0.0));
    const vf32 t2 = vf32_where(t1, vf32_splat(0.0), output_grad);
    return (bias_add_relu_backward_vf32_results){t2, t2};
}

#define OPF_KERNEL bias_add_relu_backward_f16_map, f32, in_order, \
    (bias_add_relu_backward_vf32, ELEMENT(0, f16), CHANNEL(1, f16), ELEMENT(2, f16)), \
    (OUTPUT(0, f16, .value_grad), SUM(0, 1, f16, .bias_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase bias_add_relu_backward_f16_phases[] = {
    OPF_ROW_STORES(bias_add_relu_backward_f16_map)};

#define OPF_KERNEL bias_add_relu_backward_bf16_map, f32, split, \
    (bias_add_relu_backward_vf32, ELEMENT(0, bf16_split), CHANNEL(1, bf16_split), ELEMENT(2, bf16_split)), \
    (OUTPUT(0, bf16_split, .value_grad), SUM(0, 1, bf16_split, .bias_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase bias_add_relu_backward_bf16_phases[] = {
    OPF_ROW_STORES(bias_add_relu_backward_bf16_map)};

#define OPF_KERNEL bias_add_relu_backward_f32_map, f32, in_order, \
    (bias_add_relu_backward_vf32, ELEMENT(0, f32), CHANNEL(1, f32), ELEMENT(2, f32)), \
    (OUTPUT(0, f32, .value_grad), SUM(0, 1, f32, .bias_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase bias_add_relu_backward_f32_phases[] = {
    OPF_ROW_STORES(bias_add_relu_backward_f32_map)};

typedef struct {
    vf64 value_grad, bias_grad;
} bias_add_relu_backward_vf64_results;

OPF_INLINE bias_add_relu_backward_vf64_results bias_add_relu_backward_vf64(vf64 value, vf64 bias,
                                                                           vf64 output_grad) {
    const mf64 t1 = vf64_le(vf64_add(value, bias), vf64_splat(0.0));
    const vf64 t2 = vf64_where(t1, vf64_splat(0.0), output_grad);
    return (bias_add_relu_backward_vf64_results){t2, t2};
}

#define OPF_KERNEL bias_add_relu_backward_f64_map, f64, in_order, \
    (bias_add_relu_backward_vf64, ELEMENT(0, f64), CHANNEL(1, f64), ELEMENT(2, f64)), \
    (OUTPUT(0, f64, .value_grad), SUM(0, 1, f64, .bias_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase bias_add_relu_backward_f64_phases[] = {
    OPF_ROW_STORES(bias_add_relu_backward_f64_map)};

/* r1 = row_sum(where(value + bias <= 0, 0, output_grad)) */
OPF_INLINE vf32 bias_add_relu_backward_planes_term1_vf32(vf32 value, vf32 bias, vf32 output_grad) {
    const mf32 t1 = vf32_le(vf32_add(value, bias), vf32_splat(0.0));
    return vf32_where(t1, vf32_splat(0.0), output_grad);
}

/* value_grad = where(value + bias <= 0, 0, output_grad) */
OPF_INLINE vf32 bias_add_relu_backward_planes_vf32(vf32 value, vf32 bias, vf32 output_grad) {
    const mf32 t1 = vf32_le(vf32_add(value, bias), vf32_splat(0.0));
    return vf32_where(t1, vf32_splat(0.0), output_grad);
}

#define OPF_KERNEL bias_add_relu_backward_planes_f16_term1, f32, in_order, \
    (bias_add_relu_backward_planes_term1_vf32, ELEMENT(0, f16), ROW(1, f16), ELEMENT(2, f16)), \
    (MERGE(0, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL bias_add_relu_backward_planes_f16_map, f32, in_order, \
    (bias_add_relu_backward_planes_vf32, ELEMENT(0, f16), ROW(1, f16), ELEMENT(2, f16)), \
    (OUTPUT(0, f16))
#include "cpu/loops/row_stores.h"
#define OPF_KERNEL bias_add_relu_backward_planes_f16_row1, f32, in_order, (OPF_JUST, PARAM(0)), \
    (OUTPUT(1, f32))
#include "cpu/loops/row_values.h"
static const opf_row_phase bias_add_relu_backward_planes_f16_phases[] = {
    OPF_ROW_MERGES(bias_add_relu_backward_planes_f16_term1),
    OPF_ROW_STORES(bias_add_relu_backward_planes_f16_map),
    OPF_ROW_VALUES(bias_add_relu_backward_planes_f16_row1)};

#define OPF_KERNEL bias_add_relu_backward_planes_bf16_term1, f32, split, \
    (bias_add_relu_backward_planes_term1_vf32, ELEMENT(0, bf16_split), ROW(1, bf16), ELEMENT(2, bf16_split)), \
    (MERGE(0, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL bias_add_relu_backward_planes_bf16_map, f32, split, \
    (bias_add_relu_backward_planes_vf32, ELEMENT(0, bf16_split), ROW(1, bf16), ELEMENT(2, bf16_split)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/row_stores.h"
static const opf_row_phase bias_add_relu_backward_planes_bf16_phases[] = {
    OPF_ROW_MERGES(bias_add_relu_backward_planes_bf16_term1),
    OPF_ROW_STORES(bias_add_relu_backward_planes_bf16_map),
    OPF_ROW_VALUES(bias_add_relu_backward_planes_f16_row1)};

#define OPF_KERNEL bias_add_relu_backward_planes_f32_term1, f32, in_order, \
    (bias_add_relu_backward_planes_term1_vf32, ELEMENT(0, f32), ROW(1, f32), ELEMENT(2, f32)), \
    (MERGE(0, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL bias_add_relu_backward_planes_f32_map, f32, in_order, \
    (bias_add_relu_backward_planes_vf32, ELEMENT(0, f32), ROW(1, f32), ELEMENT(2, f32)), \
    (OUTPUT(0, f32))
#include "cpu/loops/row_stores.h"
static const opf_row_phase bias_add_relu_backward_planes_f32_phases[] = {
    OPF_ROW_MERGES(bias_add_relu_backward_planes_f32_term1),
    OPF_ROW_STORES(bias_add_relu_backward_planes_f32_map),
    OPF_ROW_VALUES(bias_add_relu_backward_planes_f16_row1)};

OPF_INLINE vf64 bias_add_relu_backward_planes_term1_vf64(vf64 value, vf64 bias, vf64 output_grad) {
    const mf64 t1 = vf64_le(vf64_add(value, bias), vf64_splat(0.0));
    return vf64_where(t1, vf64_splat(0.0), output_grad);
}

OPF_INLINE vf64 bias_add_relu_backward_planes_vf64(vf64 value, vf64 bias, vf64 output_grad) {
    const mf64 t1 = vf64_le(vf64_add(value, bias), vf64_splat(0.0));
    return vf64_where(t1, vf64_splat(0.0), output_grad);
}

#define OPF_KERNEL bias_add_relu_backward_planes_f64_term1, f64, in_order, \
    (bias_add_relu_backward_planes_term1_vf64, ELEMENT(0, f64), ROW(1, f64), ELEMENT(2, f64)), \
    (MERGE(0, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL bias_add_relu_backward_planes_f64_map, f64, in_order, \
    (bias_add_relu_backward_planes_vf64, ELEMENT(0, f64), ROW(1, f64), ELEMENT(2, f64)), \
    (OUTPUT(0, f64))
#include "cpu/loops/row_stores.h"
#define OPF_KERNEL bias_add_relu_backward_planes_f64_row1, f64, in_order, (OPF_JUST, PARAM(0)), \
    (OUTPUT(1, f64))
#include "cpu/loops/row_values.h"
static const opf_row_phase bias_add_relu_backward_planes_f64_phases[] = {
    OPF_ROW_MERGES(bias_add_relu_backward_planes_f64_term1),
    OPF_ROW_STORES(bias_add_relu_backward_planes_f64_map),
    OPF_ROW_VALUES(bias_add_relu_backward_planes_f64_row1)};

const opf_cpu_kernels OPF_ISA(opfnn_bias_add_relu_backward_kernels)[] = {
    {OPF_ROWS_KERNELS(bias_add_relu_backward_f16, f32, 0, 0), OPF_COLUMN_SUMS(bias_add_relu_backward_f16_map)},
    {OPF_ROWS_KERNELS(bias_add_relu_backward_bf16, f32, 0, 0), OPF_COLUMN_SUMS(bias_add_relu_backward_bf16_map)},
    {OPF_ROWS_KERNELS(bias_add_relu_backward_f32, f32, 0, 0), OPF_COLUMN_SUMS(bias_add_relu_backward_f32_map)},
    {OPF_ROWS_KERNELS(bias_add_relu_backward_f64, f64, 0, 0), OPF_COLUMN_SUMS(bias_add_relu_backward_f64_map)},
    {OPF_ROWS_KERNELS(bias_add_relu_backward_planes_f16, f32, 1, 0)},
    {OPF_ROWS_KERNELS(bias_add_relu_backward_planes_bf16, f32, 1, 0)},
    {OPF_ROWS_KERNELS(bias_add_relu_backward_planes_f32, f32, 1, 0)},
    {OPF_ROWS_KERNELS(bias_add_relu_backward_planes_f64, f64, 1, 0)},
};

#endif
