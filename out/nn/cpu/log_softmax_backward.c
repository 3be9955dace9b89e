/* Generated from nn/log_softmax.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 r1, r3;
} log_softmax_backward_term1_vf32_results;

/* r1 = row_max(x); r3 = row_sum(y_grad) */
OPF_INLINE log_softmax_backward_term1_vf32_results log_softmax_backward_term1_vf32(vf32 x,
                                                                                   vf32 y_grad) {
    return (log_softmax_backward_term1_vf32_results){x, y_grad};
}

typedef struct {
    vf32 r2, k1;
} log_softmax_backward_term2_vf32_results;

/* t1 = exp(x - r1); r2 = row_sum(t1); k1 = t1 */
OPF_INLINE log_softmax_backward_term2_vf32_results log_softmax_backward_term2_vf32(vf32 r1,
                                                                                   vf32 x) {
    const vf32 t1 = vf32_exp(vf32_sub(x, r1));
    return (log_softmax_backward_term2_vf32_results){t1, t1};
}

/* r4 = r3 / r2 */
OPF_INLINE vf32 log_softmax_backward_row1_vf32(vf32 r2, vf32 r3) {
    return vf32_div(r3, r2);
}

/* x_grad = y_grad - k1 * r4 */
OPF_INLINE vf32 log_softmax_backward_vf32(vf32 r4, vf32 k1, vf32 y_grad) {
    return vf32_sub(y_grad, vf32_mul(k1, r4));
}

#define OPF_KERNEL log_softmax_backward_f16_term1, f32, in_order, \
    (log_softmax_backward_term1_vf32, ELEMENT(0, f16), ELEMENT(1, f16)), \
    (EXTREME(0, max, (float)-__builtin_inf(), .r1), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_backward_f16_term2, f32, in_order, \
    (log_softmax_backward_term2_vf32, PARAM(0), ELEMENT(0, f16)), \
    (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_backward_f16_row1, f32, in_order, \
    (log_softmax_backward_row1_vf32, PARAM(1), PARAM(2)), (SET(3))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL log_softmax_backward_f16_map, f32, in_order, \
    (log_softmax_backward_vf32, PARAM(3), KEPT(0), ELEMENT(1, f16)), (OUTPUT(0, f16))
#include "cpu/loops/row_stores.h"
static const opf_row_phase log_softmax_backward_f16_phases[] = {
    OPF_ROW_MERGES(log_softmax_backward_f16_term1),
    OPF_COSTLY_ROW_MERGES(log_softmax_backward_f16_term2),
    OPF_ROW_VALUES(log_softmax_backward_f16_row1), OPF_ROW_STORES(log_softmax_backward_f16_map)};

#define OPF_KERNEL log_softmax_backward_bf16_term1, f32, split, \
    (log_softmax_backward_term1_vf32, ELEMENT(0, bf16_split), ELEMENT(1, bf16_split)), \
    (EXTREME(0, max, (float)-__builtin_inf(), .r1), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_backward_bf16_term2, f32, split, \
    (log_softmax_backward_term2_vf32, PARAM(0), ELEMENT(0, bf16_split)), \
    (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_backward_bf16_map, f32, split, \
    (log_softmax_backward_vf32, PARAM(3), KEPT(0), ELEMENT(1, bf16_split)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/row_stores.h"
static const opf_row_phase log_softmax_backward_bf16_phases[] = {
    OPF_ROW_MERGES(log_softmax_backward_bf16_term1),
    OPF_COSTLY_ROW_MERGES(log_softmax_backward_bf16_term2),
    OPF_ROW_VALUES(log_softmax_backward_f16_row1), OPF_ROW_STORES(log_softmax_backward_bf16_map)};

#define OPF_KERNEL log_softmax_backward_f32_term1, f32, in_order, \
    (log_softmax_backward_term1_vf32, ELEMENT(0, f32), ELEMENT(1, f32)), \
    (EXTREME(0, max, (float)-__builtin_inf(), .r1), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_backward_f32_term2, f32, in_order, \
    (log_softmax_backward_term2_vf32, PARAM(0), ELEMENT(0, f32)), \
    (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_backward_f32_map, f32, in_order, \
    (log_softmax_backward_vf32, PARAM(3), KEPT(0), ELEMENT(1, f32)), (OUTPUT(0, f32))
#include "cpu/loops/row_stores.h"
static const opf_row_phase log_softmax_backward_f32_phases[] = {
    OPF_ROW_MERGES(log_softmax_backward_f32_term1),
    OPF_COSTLY_ROW_MERGES(log_softmax_backward_f32_term2),
    OPF_ROW_VALUES(log_softmax_backward_f16_row1), OPF_ROW_STORES(log_softmax_backward_f32_map)};

typedef struct {
    vf64 r1, r3;
} log_softmax_backward_term1_vf64_results;

OPF_INLINE log_softmax_backward_term1_vf64_results log_softmax_backward_term1_vf64(vf64 x,
                                                                                   vf64 y_grad) {
    return (log_softmax_backward_term1_vf64_results){x, y_grad};
}

typedef struct {
    vf64 r2, k1;
} log_softmax_backward_term2_vf64_results;

OPF_INLINE log_softmax_backward_term2_vf64_results log_softmax_backward_term2_vf64(vf64 r1,
                                                                                   vf64 x) {
    const vf64 t1 = vf64_exp(vf64_sub(x, r1));
    return (log_softmax_backward_term2_vf64_results){t1, t1};
}

OPF_INLINE vf64 log_softmax_backward_row1_vf64(vf64 r2, vf64 r3) {
    return vf64_div(r3, r2);
}

OPF_INLINE vf64 log_softmax_backward_vf64(vf64 r4, vf64 k1, vf64 y_grad) {
    return vf64_sub(y_grad, vf64_mul(k1, r4));
}

#define OPF_KERNEL log_softmax_backward_f64_term1, f64, in_order, \
    (log_softmax_backward_term1_vf64, ELEMENT(0, f64), ELEMENT(1, f64)), \
    (EXTREME(0, max, -__builtin_inf(), .r1), MERGE(2, add, 0.0, .r3))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_backward_f64_term2, f64, in_order, \
    (log_softmax_backward_term2_vf64, PARAM(0), ELEMENT(0, f64)), \
    (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_backward_f64_row1, f64, in_order, \
    (log_softmax_backward_row1_vf64, PARAM(1), PARAM(2)), (SET(3))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL log_softmax_backward_f64_map, f64, in_order, \
    (log_softmax_backward_vf64, PARAM(3), KEPT(0), ELEMENT(1, f64)), (OUTPUT(0, f64))
#include "cpu/loops/row_stores.h"
static const opf_row_phase log_softmax_backward_f64_phases[] = {
    OPF_ROW_MERGES(log_softmax_backward_f64_term1),
    OPF_COSTLY_ROW_MERGES(log_softmax_backward_f64_term2),
    OPF_ROW_VALUES(log_softmax_backward_f64_row1), OPF_ROW_STORES(log_softmax_backward_f64_map)};

const opf_cpu_kernels OPF_ISA(opfnn_log_softmax_backward_kernels)[] = {
    {OPF_ROWS_KERNELS(log_softmax_backward_f16, f32, 4, 1)},
    {OPF_ROWS_KERNELS(log_softmax_backward_bf16, f32, 4, 1)},
    {OPF_ROWS_KERNELS(log_softmax_backward_f32, f32, 4, 1)},
    {OPF_ROWS_KERNELS(log_softmax_backward_f64, f64, 4, 1)},
};

#endif
