/* Generated from nn/log_softmax.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* r2 = row_sum(exp(x - r1)) */
OPF_INLINE vf32 log_softmax_term2_vf32(vf32 r1, vf32 x) {
    return vf32_exp(vf32_sub(x, r1));
}

/* r3 = log(r2) */
OPF_INLINE vf32 log_softmax_row1_vf32(vf32 r2) {
    return vf32_log(r2);
}

/* y = x - r1 - r3 */
OPF_INLINE vf32 log_softmax_vf32(vf32 r1, vf32 r3, vf32 x) {
    return vf32_sub(vf32_sub(x, r1), r3);
}

#define OPF_KERNEL log_softmax_f16_term1, f32, in_order, (OPF_JUST, ELEMENT(0, f16)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_f16_term2, f32, in_order, \
    (log_softmax_term2_vf32, PARAM(0), ELEMENT(0, f16)), (MERGE(1, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_f16_row1, f32, in_order, (log_softmax_row1_vf32, PARAM(1)), \
    (SET(2))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL log_softmax_f16_map, f32, in_order, \
    (log_softmax_vf32, PARAM(0), PARAM(2), ELEMENT(0, f16)), (OUTPUT(0, f16))
#include "cpu/loops/row_stores.h"
static const opf_row_phase log_softmax_f16_phases[] = {OPF_ROW_MERGES(log_softmax_f16_term1),
                                                       OPF_COSTLY_ROW_MERGES(log_softmax_f16_term2),
                                                       OPF_ROW_VALUES(log_softmax_f16_row1),
                                                       OPF_ROW_STORES(log_softmax_f16_map)};

#define OPF_KERNEL log_softmax_bf16_term1, f32, split, (OPF_JUST, ELEMENT(0, bf16_split)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_bf16_term2, f32, split, \
    (log_softmax_term2_vf32, PARAM(0), ELEMENT(0, bf16_split)), (MERGE(1, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_bf16_map, f32, split, \
    (log_softmax_vf32, PARAM(0), PARAM(2), ELEMENT(0, bf16_split)), (OUTPUT(0, bf16_split))
#include "cpu/loops/row_stores.h"
static const opf_row_phase log_softmax_bf16_phases[] = {
    OPF_ROW_MERGES(log_softmax_bf16_term1), OPF_COSTLY_ROW_MERGES(log_softmax_bf16_term2),
    OPF_ROW_VALUES(log_softmax_f16_row1), OPF_ROW_STORES(log_softmax_bf16_map)};

#define OPF_KERNEL log_softmax_f32_term1, f32, in_order, (OPF_JUST, ELEMENT(0, f32)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_f32_term2, f32, in_order, \
    (log_softmax_term2_vf32, PARAM(0), ELEMENT(0, f32)), (MERGE(1, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_f32_map, f32, in_order, \
    (log_softmax_vf32, PARAM(0), PARAM(2), ELEMENT(0, f32)), (OUTPUT(0, f32))
#include "cpu/loops/row_stores.h"
static const opf_row_phase log_softmax_f32_phases[] = {OPF_ROW_MERGES(log_softmax_f32_term1),
                                                       OPF_COSTLY_ROW_MERGES(log_softmax_f32_term2),
                                                       OPF_ROW_VALUES(log_softmax_f16_row1),
                                                       OPF_ROW_STORES(log_softmax_f32_map)};

OPF_INLINE vf64 log_softmax_term2_vf64(vf64 r1, vf64 x) {
    return vf64_exp(vf64_sub(x, r1));
}

OPF_INLINE vf64 log_softmax_row1_vf64(vf64 r2) {
    return vf64_log(r2);
}

OPF_INLINE vf64 log_softmax_vf64(vf64 r1, vf64 r3, vf64 x) {
    return vf64_sub(vf64_sub(x, r1), r3);
}

#define OPF_KERNEL log_softmax_f64_term1, f64, in_order, (OPF_JUST, ELEMENT(0, f64)), \
    (EXTREME(0, max, -__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_f64_term2, f64, in_order, \
    (log_softmax_term2_vf64, PARAM(0), ELEMENT(0, f64)), (MERGE(1, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL log_softmax_f64_row1, f64, in_order, (log_softmax_row1_vf64, PARAM(1)), \
    (SET(2))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL log_softmax_f64_map, f64, in_order, \
    (log_softmax_vf64, PARAM(0), PARAM(2), ELEMENT(0, f64)), (OUTPUT(0, f64))
#include "cpu/loops/row_stores.h"
static const opf_row_phase log_softmax_f64_phases[] = {OPF_ROW_MERGES(log_softmax_f64_term1),
                                                       OPF_COSTLY_ROW_MERGES(log_softmax_f64_term2),
                                                       OPF_ROW_VALUES(log_softmax_f64_row1),
                                                       OPF_ROW_STORES(log_softmax_f64_map)};

const opf_cpu_kernels OPF_ISA(opfnn_log_softmax_kernels)[] = {
    {OPF_ROWS_KERNELS(log_softmax_f16, f32, 3, 0)},
    {OPF_ROWS_KERNELS(log_softmax_bf16, f32, 3, 0)},
    {OPF_ROWS_KERNELS(log_softmax_f32, f32, 3, 0)},
    {OPF_ROWS_KERNELS(log_softmax_f64, f64, 3, 0)},
};

#endif
