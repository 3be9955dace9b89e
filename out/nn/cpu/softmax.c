/* Generated from nn/softmax.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 r2, k1;
} softmax_term2_vf32_results;

/* t1 = exp(x - r1); r2 = row_sum(t1); k1 = t1 */
OPF_INLINE softmax_term2_vf32_results softmax_term2_vf32(vf32 r1, vf32 x) {
    const vf32 t1 = vf32_exp(vf32_sub(x, r1));
    return (softmax_term2_vf32_results){t1, t1};
}

/* r3 = 1 / r2 */
OPF_INLINE vf32 softmax_row1_vf32(vf32 r2) {
    return vf32_div(vf32_splat(1.0), r2);
}

/* y = k1 * r3 */
OPF_INLINE vf32 softmax_vf32(vf32 r3, vf32 k1) {
    return vf32_mul(k1, r3);
}

#define OPF_KERNEL softmax_f16_term1, f32, in_order, (OPF_JUST, ELEMENT(0, f16)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_f16_term2, f32, in_order, \
    (softmax_term2_vf32, PARAM(0), ELEMENT(0, f16)), (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_f16_row1, f32, in_order, (softmax_row1_vf32, PARAM(1)), (SET(2))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL softmax_f16_map, f32, in_order, (softmax_vf32, PARAM(2), KEPT(0)), \
    (OUTPUT(0, f16))
#include "cpu/loops/row_stores.h"
static const opf_row_phase softmax_f16_phases[] = {OPF_ROW_MERGES(softmax_f16_term1),
                                                   OPF_COSTLY_ROW_MERGES(softmax_f16_term2),
                                                   OPF_ROW_VALUES(softmax_f16_row1),
                                                   OPF_ROW_STORES(softmax_f16_map)};

#define OPF_KERNEL softmax_bf16_term1, f32, split, (OPF_JUST, ELEMENT(0, bf16_split)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_bf16_term2, f32, split, \
    (softmax_term2_vf32, PARAM(0), ELEMENT(0, bf16_split)), \
    (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_bf16_map, f32, split, (softmax_vf32, PARAM(2), KEPT(0)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/row_stores.h"
static const opf_row_phase softmax_bf16_phases[] = {OPF_ROW_MERGES(softmax_bf16_term1),
                                                    OPF_COSTLY_ROW_MERGES(softmax_bf16_term2),
                                                    OPF_ROW_VALUES(softmax_f16_row1),
                                                    OPF_ROW_STORES(softmax_bf16_map)};

#define OPF_KERNEL softmax_f32_term1, f32, in_order, (OPF_JUST, ELEMENT(0, f32)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_f32_term2, f32, in_order, \
    (softmax_term2_vf32, PARAM(0), ELEMENT(0, f32)), (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_f32_map, f32, in_order, (softmax_vf32, PARAM(2), KEPT(0)), \
    (OUTPUT(0, f32))
#include "cpu/loops/row_stores.h"
static const opf_row_phase softmax_f32_phases[] = {OPF_ROW_MERGES(softmax_f32_term1),
                                                   OPF_COSTLY_ROW_MERGES(softmax_f32_term2),
                                                   OPF_ROW_VALUES(softmax_f16_row1),
                                                   OPF_ROW_STORES(softmax_f32_map)};

typedef struct {
    vf64 r2, k1;
} softmax_term2_vf64_results;

OPF_INLINE softmax_term2_vf64_results softmax_term2_vf64(vf64 r1, vf64 x) {
    const vf64 t1 = vf64_exp(vf64_sub(x, r1));
    return (softmax_term2_vf64_results){t1, t1};
}

OPF_INLINE vf64 softmax_row1_vf64(vf64 r2) {
    return vf64_div(vf64_splat(1.0), r2);
}

OPF_INLINE vf64 softmax_vf64(vf64 r3, vf64 k1) {
    return vf64_mul(k1, r3);
}

#define OPF_KERNEL softmax_f64_term1, f64, in_order, (OPF_JUST, ELEMENT(0, f64)), \
    (EXTREME(0, max, -__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_f64_term2, f64, in_order, \
    (softmax_term2_vf64, PARAM(0), ELEMENT(0, f64)), (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL softmax_f64_row1, f64, in_order, (softmax_row1_vf64, PARAM(1)), (SET(2))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL softmax_f64_map, f64, in_order, (softmax_vf64, PARAM(2), KEPT(0)), \
    (OUTPUT(0, f64))
#include "cpu/loops/row_stores.h"
static const opf_row_phase softmax_f64_phases[] = {OPF_ROW_MERGES(softmax_f64_term1),
                                                   OPF_COSTLY_ROW_MERGES(softmax_f64_term2),
                                                   OPF_ROW_VALUES(softmax_f64_row1),
                                                   OPF_ROW_STORES(softmax_f64_map)};

const opf_cpu_kernels OPF_ISA(opfnn_softmax_kernels)[] = {
    {OPF_ROWS_KERNELS(softmax_f16, f32, 3, 1)},
    {OPF_ROWS_KERNELS(softmax_bf16, f32, 3, 1)},
    {OPF_ROWS_KERNELS(softmax_f32, f32, 3, 1)},
    {OPF_ROWS_KERNELS(softmax_f64, f64, 3, 1)},
};

#endif
