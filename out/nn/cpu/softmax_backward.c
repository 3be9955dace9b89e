/* Generated from nn/softmax.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 r2, r3, k1;
} softmax_backward_term2_vf32_results;

/* t1 = exp(x - r1); r2 = row_sum(t1); r3 = row_sum(y_grad * t1); k1 = t1 */
OPF_INLINE softmax_backward_term2_vf32_results softmax_backward_term2_vf32(vf32 r1, vf32 x,
                                                                           vf32 y_grad) {
    const vf32 t1 = vf32_exp(vf32_sub(x, r1));
    return (softmax_backward_term2_vf32_results){t1, vf32_mul(y_grad, t1), t1};
}

typedef struct {
    vf32 r4, r5;
} softmax_backward_row1_vf32_results;

/* t1 = 1 / r2; r4 = t1; r5 = r3 * t1 * t1 */
OPF_INLINE softmax_backward_row1_vf32_results softmax_backward_row1_vf32(vf32 r2, vf32 r3) {
    const vf32 t1 = vf32_div(vf32_splat(1.0), r2);
    return (softmax_backward_row1_vf32_results){t1, vf32_mul(vf32_mul(r3, t1), t1)};
}

/* x_grad = (y_grad * r4 - r5) * k1 */
OPF_INLINE vf32 softmax_backward_vf32(vf32 r4, vf32 r5, vf32 k1, vf32 y_grad) {
    return vf32_mul(vf32_sub(vf32_mul(y_grad, r4), r5), k1);
}

#define OPF_KERNEL softmax_backward_f16_term1, f32, in_order, (OPF_JUST, ELEMENT(0, f16)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_backward_f16_term2, f32, in_order, \
    (softmax_backward_term2_vf32, PARAM(0), ELEMENT(0, f16), ELEMENT(1, f16)), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_backward_f16_row1, f32, in_order, \
    (softmax_backward_row1_vf32, PARAM(1), PARAM(2)), (SET(3, .r4), SET(4, .r5))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL softmax_backward_f16_map, f32, in_order, \
    (softmax_backward_vf32, PARAM(3), PARAM(4), KEPT(0), ELEMENT(1, f16)), (OUTPUT(0, f16))
#include "cpu/loops/row_stores.h"
static const opf_row_phase softmax_backward_f16_phases[] = {
    OPF_ROW_MERGES(softmax_backward_f16_term1), OPF_COSTLY_ROW_MERGES(softmax_backward_f16_term2),
    OPF_ROW_VALUES(softmax_backward_f16_row1), OPF_ROW_STORES(softmax_backward_f16_map)};

#define OPF_KERNEL softmax_backward_bf16_term1, f32, split, (OPF_JUST, ELEMENT(0, bf16_split)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_backward_bf16_term2, f32, split, \
    (softmax_backward_term2_vf32, PARAM(0), ELEMENT(0, bf16_split), ELEMENT(1, bf16_split)), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_backward_bf16_map, f32, split, \
    (softmax_backward_vf32, PARAM(3), PARAM(4), KEPT(0), ELEMENT(1, bf16_split)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/row_stores.h"
static const opf_row_phase softmax_backward_bf16_phases[] = {
    OPF_ROW_MERGES(softmax_backward_bf16_term1), OPF_COSTLY_ROW_MERGES(softmax_backward_bf16_term2),
    OPF_ROW_VALUES(softmax_backward_f16_row1), OPF_ROW_STORES(softmax_backward_bf16_map)};

#define OPF_KERNEL softmax_backward_f32_term1, f32, in_order, (OPF_JUST, ELEMENT(0, f32)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_backward_f32_term2, f32, in_order, \
    (softmax_backward_term2_vf32, PARAM(0), ELEMENT(0, f32), ELEMENT(1, f32)), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_backward_f32_map, f32, in_order, \
    (softmax_backward_vf32, PARAM(3), PARAM(4), KEPT(0), ELEMENT(1, f32)), (OUTPUT(0, f32))
#include "cpu/loops/row_stores.h"
static const opf_row_phase softmax_backward_f32_phases[] = {
    OPF_ROW_MERGES(softmax_backward_f32_term1), OPF_COSTLY_ROW_MERGES(softmax_backward_f32_term2),
    OPF_ROW_VALUES(softmax_backward_f16_row1), OPF_ROW_STORES(softmax_backward_f32_map)};

typedef struct {
    vf64 r2, r3, k1;
} softmax_backward_term2_vf64_results;

OPF_INLINE softmax_backward_term2_vf64_results softmax_backward_term2_vf64(vf64 r1, vf64 x,
                                                                           vf64 y_grad) {
    const vf64 t1 = vf64_exp(vf64_sub(x, r1));
    return (softmax_backward_term2_vf64_results){t1, vf64_mul(y_grad, t1), t1};
}

typedef struct {
    vf64 r4, r5;
} softmax_backward_row1_vf64_results;

OPF_INLINE softmax_backward_row1_vf64_results softmax_backward_row1_vf64(vf64 r2, vf64 r3) {
    const vf64 t1 = vf64_div(vf64_splat(1.0), r2);
    return (softmax_backward_row1_vf64_results){t1, vf64_mul(vf64_mul(r3, t1), t1)};
}

OPF_INLINE vf64 softmax_backward_vf64(vf64 r4, vf64 r5, vf64 k1, vf64 y_grad) {
    return vf64_mul(vf64_sub(vf64_mul(y_grad, r4), r5), k1);
}

#define OPF_KERNEL softmax_backward_f64_term1, f64, in_order, (OPF_JUST, ELEMENT(0, f64)), \
    (EXTREME(0, max, -__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_backward_f64_term2, f64, in_order, \
    (softmax_backward_term2_vf64, PARAM(0), ELEMENT(0, f64), ELEMENT(1, f64)), \
    (MERGE(1, add, 0.0, .r2), MERGE(2, add, 0.0, .r3), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_backward_f64_row1, f64, in_order, \
    (softmax_backward_row1_vf64, PARAM(1), PARAM(2)), (SET(3, .r4), SET(4, .r5))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL softmax_backward_f64_map, f64, in_order, \
    (softmax_backward_vf64, PARAM(3), PARAM(4), KEPT(0), ELEMENT(1, f64)), (OUTPUT(0, f64))
#include "cpu/loops/row_stores.h"
static const opf_row_phase softmax_backward_f64_phases[] = {
    OPF_ROW_MERGES(softmax_backward_f64_term1), OPF_COSTLY_ROW_MERGES(softmax_backward_f64_term2),
    OPF_ROW_VALUES(softmax_backward_f64_row1), OPF_ROW_STORES(softmax_backward_f64_map)};

const opf_cpu_kernels OPF_ISA(opfnn_softmax_backward_kernels)[] = {
    {OPF_ROWS_KERNELS(softmax_backward_f16, f32, 5, 1)},
    {OPF_ROWS_KERNELS(softmax_backward_bf16, f32, 5, 1)},
    {OPF_ROWS_KERNELS(softmax_backward_f32, f32, 5, 1)},
    {OPF_ROWS_KERNELS(softmax_backward_f64, f64, 5, 1)},
};

#endif
