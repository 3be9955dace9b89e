/* Generated from specs/bias_add_gelu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 value_grad, bias_grad;
} bias_add_gelu_backward_vf32_results;

/* t1 = value + bias; t2 = fma(t1 * t1, 0.035677408136300125, 0.7978845608028654); t3 = tanh(t1 *
 * t2); t4 = fma(-t3, t3, 1); t5 = output_grad * (0.5 * max(t1, -100)) * t4; t6 = where(t1 <=
 * -100, 0, output_grad * (1 + t3) * 0.5); t7 = t5 * t2 + t5 * t1 * t1 * 0.07135481627260025; t8
 * = t6 + where(t4 == 0, 0, t7); value_grad = t8; bias_grad = sum_over_rows(t8) */
OPF_INLINE bias_add_gelu_backward_vf32_results bias_add_gelu_backward_vf32(vf32 value, vf32 bias,
                                                                           vf32 output_grad) {
    const vf32 t1 = vf32_add(value, bias);
    const vf32 t2 = vf32_fma(vf32_mul(t1, t1), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t3 = vf32_mul(vf32_splat((float)0.5), vf32_at_least(t1, vf32_splat(-100.0)));
    const vf32 t4 = vf32_tanh(vf32_mul(t1, t2));
    const vf32 t5 = vf32_mul(output_grad, vf32_add(vf32_splat(1.0), t4));
    const vf32 t6 = vf32_fma(vf32_neg(t4), t4, vf32_splat(1.0));
    const vf32 t7 = vf32_mul(vf32_mul(output_grad, t3), t6);
    const vf32 t8 = vf32_where(vf32_le(t1, vf32_splat(-100.0)), vf32_splat(0.0), vf32_mul(t5, vf32_splat((float)0.5)));
    const vf32 t9 = vf32_mul(vf32_mul(vf32_mul(t7, t1), t1), vf32_splat((float)0.07135481627260025));
    const vf32 t10 = vf32_where(vf32_eq(t6, vf32_splat(0.0)), vf32_splat(0.0), vf32_add(vf32_mul(t7, t2), t9));
    const vf32 t11 = vf32_add(t8, t10);
    return (bias_add_gelu_backward_vf32_results){t11, t11};
}

#define OPF_KERNEL bias_add_gelu_backward_f16_map, f32, in_order, \
    (bias_add_gelu_backward_vf32, ELEMENT(0, f16), CHANNEL(1, f16), ELEMENT(2, f16)), \
    (OUTPUT(0, f16, .value_grad), SUM(0, 1, f16, .bias_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase bias_add_gelu_backward_f16_phases[] = {
    OPF_ROW_STORES(bias_add_gelu_backward_f16_map)};

#define OPF_KERNEL bias_add_gelu_backward_bf16_map, f32, split, \
    (bias_add_gelu_backward_vf32, ELEMENT(0, bf16_split), CHANNEL(1, bf16_split), ELEMENT(2, bf16_split)), \
    (OUTPUT(0, bf16_split, .value_grad), SUM(0, 1, bf16_split, .bias_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase bias_add_gelu_backward_bf16_phases[] = {
    OPF_ROW_STORES(bias_add_gelu_backward_bf16_map)};

#define OPF_KERNEL bias_add_gelu_backward_f32_map, f32, in_order, \
    (bias_add_gelu_backward_vf32, ELEMENT(0, f32), CHANNEL(1, f32), ELEMENT(2, f32)), \
    (OUTPUT(0, f32, .value_grad), SUM(0, 1, f32, .bias_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase bias_add_gelu_backward_f32_phases[] = {
    OPF_ROW_STORES(bias_add_gelu_backward_f32_map)};

typedef struct {
    vf64 value_grad, bias_grad;
} bias_add_gelu_backward_vf64_results;

OPF_INLINE bias_add_gelu_backward_vf64_results bias_add_gelu_backward_vf64(vf64 value, vf64 bias,
                                                                           vf64 output_grad) {
    const vf64 t1 = vf64_add(value, bias);
    const vf64 t2 = vf64_fma(vf64_mul(t1, t1), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t3 = vf64_mul(vf64_splat(0.5), vf64_at_least(t1, vf64_splat(-100.0)));
    const vf64 t4 = vf64_tanh(vf64_mul(t1, t2));
    const vf64 t5 = vf64_mul(output_grad, vf64_add(vf64_splat(1.0), t4));
    const vf64 t6 = vf64_fma(vf64_neg(t4), t4, vf64_splat(1.0));
    const vf64 t7 = vf64_mul(vf64_mul(output_grad, t3), t6);
    const vf64 t8 = vf64_where(vf64_le(t1, vf64_splat(-100.0)), vf64_splat(0.0), vf64_mul(t5, vf64_splat(0.5)));
    const vf64 t9 = vf64_mul(vf64_mul(vf64_mul(t7, t1), t1), vf64_splat(0.07135481627260025));
    const vf64 t10 = vf64_where(vf64_eq(t6, vf64_splat(0.0)), vf64_splat(0.0), vf64_add(vf64_mul(t7, t2), t9));
    const vf64 t11 = vf64_add(t8, t10);
    return (bias_add_gelu_backward_vf64_results){t11, t11};
}

#define OPF_KERNEL bias_add_gelu_backward_f64_map, f64, in_order, \
    (bias_add_gelu_backward_vf64, ELEMENT(0, f64), CHANNEL(1, f64), ELEMENT(2, f64)), \
    (OUTPUT(0, f64, .value_grad), SUM(0, 1, f64, .bias_grad))
#include "cpu/loops/row_stores.h"
static const opf_row_phase bias_add_gelu_backward_f64_phases[] = {
    OPF_ROW_STORES(bias_add_gelu_backward_f64_map)};

typedef struct {
    vf32 r1, k1;
} bias_add_gelu_backward_planes_term1_vf32_results;

/* t1 = value + bias; t2 = fma(t1 * t1, 0.035677408136300125, 0.7978845608028654); t3 = tanh(t1 *
 * t2); t4 = fma(-t3, t3, 1); t5 = output_grad * (0.5 * max(t1, -100)) * t4; t6 = where(t1 <=
 * -100, 0, output_grad * (1 + t3) * 0.5); t7 = t5 * t2 + t5 * t1 * t1 * 0.07135481627260025; t8
 * = t6 + where(t4 == 0, 0, t7); r1 = row_sum(t8); k1 = t8 */
OPF_INLINE bias_add_gelu_backward_planes_term1_vf32_results bias_add_gelu_backward_planes_term1_vf32(
    vf32 value, vf32 bias, vf32 output_grad) {
    const vf32 t1 = vf32_add(value, bias);
    const vf32 t2 = vf32_fma(vf32_mul(t1, t1), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t3 = vf32_mul(vf32_splat((float)0.5), vf32_at_least(t1, vf32_splat(-100.0)));
    const vf32 t4 = vf32_tanh(vf32_mul(t1, t2));
    const vf32 t5 = vf32_mul(output_grad, vf32_add(vf32_splat(1.0), t4));
    const vf32 t6 = vf32_fma(vf32_neg(t4), t4, vf32_splat(1.0));
    const vf32 t7 = vf32_mul(vf32_mul(output_grad, t3), t6);
    const vf32 t8 = vf32_where(vf32_le(t1, vf32_splat(-100.0)), vf32_splat(0.0), vf32_mul(t5, vf32_splat((float)0.5)));
    const vf32 t9 = vf32_mul(vf32_mul(vf32_mul(t7, t1), t1), vf32_splat((float)0.07135481627260025));
    const vf32 t10 = vf32_where(vf32_eq(t6, vf32_splat(0.0)), vf32_splat(0.0), vf32_add(vf32_mul(t7, t2), t9));
    const vf32 t11 = vf32_add(t8, t10);
    return (bias_add_gelu_backward_planes_term1_vf32_results){t11, t11};
}

#define OPF_KERNEL bias_add_gelu_backward_planes_f16_term1, f32, in_order, \
    (bias_add_gelu_backward_planes_term1_vf32, ELEMENT(0, f16), ROW(1, f16), ELEMENT(2, f16)), \
    (MERGE(0, add, 0.0, .r1), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL bias_add_gelu_backward_planes_f16_map, f32, in_order, (OPF_JUST, KEPT(0)), \
    (OUTPUT(0, f16))
#include "cpu/loops/row_stores.h"
#define OPF_KERNEL bias_add_gelu_backward_planes_f16_row1, f32, in_order, (OPF_JUST, PARAM(0)), \
    (OUTPUT(1, f32))
#include "cpu/loops/row_values.h"
static const opf_row_phase bias_add_gelu_backward_planes_f16_phases[] = {
    OPF_COSTLY_ROW_MERGES(bias_add_gelu_backward_planes_f16_term1),
    OPF_ROW_STORES(bias_add_gelu_backward_planes_f16_map),
    OPF_ROW_VALUES(bias_add_gelu_backward_planes_f16_row1)};

#define OPF_KERNEL bias_add_gelu_backward_planes_bf16_term1, f32, split, \
    (bias_add_gelu_backward_planes_term1_vf32, ELEMENT(0, bf16_split), ROW(1, bf16), ELEMENT(2, bf16_split)), \
    (MERGE(0, add, 0.0, .r1), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL bias_add_gelu_backward_planes_bf16_map, f32, split, (OPF_JUST, KEPT(0)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/row_stores.h"
static const opf_row_phase bias_add_gelu_backward_planes_bf16_phases[] = {
    OPF_COSTLY_ROW_MERGES(bias_add_gelu_backward_planes_bf16_term1),
    OPF_ROW_STORES(bias_add_gelu_backward_planes_bf16_map),
    OPF_ROW_VALUES(bias_add_gelu_backward_planes_f16_row1)};

#define OPF_KERNEL bias_add_gelu_backward_planes_f32_term1, f32, in_order, \
    (bias_add_gelu_backward_planes_term1_vf32, ELEMENT(0, f32), ROW(1, f32), ELEMENT(2, f32)), \
    (MERGE(0, add, 0.0, .r1), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL bias_add_gelu_backward_planes_f32_map, f32, in_order, (OPF_JUST, KEPT(0)), \
    (OUTPUT(0, f32))
#include "cpu/loops/row_stores.h"
static const opf_row_phase bias_add_gelu_backward_planes_f32_phases[] = {
    OPF_COSTLY_ROW_MERGES(bias_add_gelu_backward_planes_f32_term1),
    OPF_ROW_STORES(bias_add_gelu_backward_planes_f32_map),
    OPF_ROW_VALUES(bias_add_gelu_backward_planes_f16_row1)};

typedef struct {
    vf64 r1, k1;
} bias_add_gelu_backward_planes_term1_vf64_results;

OPF_INLINE bias_add_gelu_backward_planes_term1_vf64_results bias_add_gelu_backward_planes_term1_vf64(
    vf64 value, vf64 bias, vf64 output_grad) {
    const vf64 t1 = vf64_add(value, bias);
    const vf64 t2 = vf64_fma(vf64_mul(t1, t1), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t3 = vf64_mul(vf64_splat(0.5), vf64_at_least(t1, vf64_splat(-100.0)));
    const vf64 t4 = vf64_tanh(vf64_mul(t1, t2));
    const vf64 t5 = vf64_mul(output_grad, vf64_add(vf64_splat(1.0), t4));
    const vf64 t6 = vf64_fma(vf64_neg(t4), t4, vf64_splat(1.0));
    const vf64 t7 = vf64_mul(vf64_mul(output_grad, t3), t6);
    const vf64 t8 = vf64_where(vf64_le(t1, vf64_splat(-100.0)), vf64_splat(0.0), vf64_mul(t5, vf64_splat(0.5)));
    const vf64 t9 = vf64_mul(vf64_mul(vf64_mul(t7, t1), t1), vf64_splat(0.07135481627260025));
    const vf64 t10 = vf64_where(vf64_eq(t6, vf64_splat(0.0)), vf64_splat(0.0), vf64_add(vf64_mul(t7, t2), t9));
    const vf64 t11 = vf64_add(t8, t10);
    return (bias_add_gelu_backward_planes_term1_vf64_results){t11, t11};
}

#define OPF_KERNEL bias_add_gelu_backward_planes_f64_term1, f64, in_order, \
    (bias_add_gelu_backward_planes_term1_vf64, ELEMENT(0, f64), ROW(1, f64), ELEMENT(2, f64)), \
    (MERGE(0, add, 0.0, .r1), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL bias_add_gelu_backward_planes_f64_map, f64, in_order, (OPF_JUST, KEPT(0)), \
    (OUTPUT(0, f64))
#include "cpu/loops/row_stores.h"
#define OPF_KERNEL bias_add_gelu_backward_planes_f64_row1, f64, in_order, (OPF_JUST, PARAM(0)), \
    (OUTPUT(1, f64))
#include "cpu/loops/row_values.h"
static const opf_row_phase bias_add_gelu_backward_planes_f64_phases[] = {
    OPF_COSTLY_ROW_MERGES(bias_add_gelu_backward_planes_f64_term1),
    OPF_ROW_STORES(bias_add_gelu_backward_planes_f64_map),
    OPF_ROW_VALUES(bias_add_gelu_backward_planes_f64_row1)};

const opf_cpu_kernels OPF_ISA(opfnn_bias_add_gelu_backward_kernels)[] = {
    {OPF_ROWS_KERNELS(bias_add_gelu_backward_f16, f32, 0, 0), OPF_COLUMN_SUMS(bias_add_gelu_backward_f16_map)},
    {OPF_ROWS_KERNELS(bias_add_gelu_backward_bf16, f32, 0, 0), OPF_COLUMN_SUMS(bias_add_gelu_backward_bf16_map)},
    {OPF_ROWS_KERNELS(bias_add_gelu_backward_f32, f32, 0, 0), OPF_COLUMN_SUMS(bias_add_gelu_backward_f32_map)},
    {OPF_ROWS_KERNELS(bias_add_gelu_backward_f64, f64, 0, 0), OPF_COLUMN_SUMS(bias_add_gelu_backward_f64_map)},
    {OPF_ROWS_KERNELS(bias_add_gelu_backward_planes_f16, f32, 1, 1)},
    {OPF_ROWS_KERNELS(bias_add_gelu_backward_planes_bf16, f32, 1, 1)},
    {OPF_ROWS_KERNELS(bias_add_gelu_backward_planes_f32, f32, 1, 1)},
    {OPF_ROWS_KERNELS(bias_add_gelu_backward_planes_f64, f64, 1, 1)},
};

#endif
