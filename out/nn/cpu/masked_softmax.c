/* Generated from nn/masked_softmax.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* r1 = row_max(where(column() < length, scale * x, -inf)) */
OPF_INLINE vf32 masked_softmax_term1_vf32(vf32 x, vf32 length, vf32 scale, vf32 column) {
    return vf32_where(vf32_lt(column, length), vf32_mul(scale, x), vf32_splat((float)-__builtin_inf()));
}

typedef struct {
    vf32 r2, k1;
} masked_softmax_term2_vf32_results;

/* t1 = where(column() < length, scale * x, -inf); t2 = exp(t1 - r1); r2 = row_sum(t2); k1 = t2 */
OPF_INLINE masked_softmax_term2_vf32_results masked_softmax_term2_vf32(vf32 r1, vf32 x, vf32 length,
                                                                       vf32 scale, vf32 column) {
    const vf32 t1 = vf32_where(vf32_lt(column, length), vf32_mul(scale, x), vf32_splat((float)-__builtin_inf()));
    const vf32 t2 = vf32_exp(vf32_sub(t1, r1));
    return (masked_softmax_term2_vf32_results){t2, t2};
}

/* r3 = 1 / r2 */
OPF_INLINE vf32 masked_softmax_row1_vf32(vf32 r2) {
    return vf32_div(vf32_splat(1.0), r2);
}

/* y = where(column() < length, k1 * r3, 0) */
OPF_INLINE vf32 masked_softmax_vf32(vf32 r3, vf32 k1, vf32 length, vf32 column) {
    return vf32_where(vf32_lt(column, length), vf32_mul(k1, r3), vf32_splat(0.0));
}

#define OPF_KERNEL masked_softmax_f16_term1, f32, in_order, \
    (masked_softmax_term1_vf32, ELEMENT(0, f16), ROW(1, i32), SCALAR(1, real), COLUMN()), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_f16_term2, f32, in_order, \
    (masked_softmax_term2_vf32, PARAM(0), ELEMENT(0, f16), ROW(1, i32), SCALAR(1, real), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_f16_row1, f32, in_order, (masked_softmax_row1_vf32, PARAM(1)), \
    (SET(2))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL masked_softmax_f16_map, f32, in_order, \
    (masked_softmax_vf32, PARAM(2), KEPT(0), ROW(1, i32), COLUMN()), (OUTPUT(0, f16))
#include "cpu/loops/row_stores.h"
static const opf_row_phase masked_softmax_f16_phases[] = {
    OPF_ROW_MERGES(masked_softmax_f16_term1), OPF_COSTLY_ROW_MERGES(masked_softmax_f16_term2),
    OPF_ROW_VALUES(masked_softmax_f16_row1), OPF_ROW_STORES(masked_softmax_f16_map)};

#define OPF_KERNEL masked_softmax_bf16_term1, f32, split, \
    (masked_softmax_term1_vf32, ELEMENT(0, bf16_split), ROW(1, i32), SCALAR(1, real), COLUMN()), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_bf16_term2, f32, split, \
    (masked_softmax_term2_vf32, PARAM(0), ELEMENT(0, bf16_split), ROW(1, i32), SCALAR(1, real), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_bf16_map, f32, split, \
    (masked_softmax_vf32, PARAM(2), KEPT(0), ROW(1, i32), COLUMN()), (OUTPUT(0, bf16_split))
#include "cpu/loops/row_stores.h"
static const opf_row_phase masked_softmax_bf16_phases[] = {
    OPF_ROW_MERGES(masked_softmax_bf16_term1), OPF_COSTLY_ROW_MERGES(masked_softmax_bf16_term2),
    OPF_ROW_VALUES(masked_softmax_f16_row1), OPF_ROW_STORES(masked_softmax_bf16_map)};

#define OPF_KERNEL masked_softmax_f32_term1, f32, in_order, \
    (masked_softmax_term1_vf32, ELEMENT(0, f32), ROW(1, i32), SCALAR(1, real), COLUMN()), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_f32_term2, f32, in_order, \
    (masked_softmax_term2_vf32, PARAM(0), ELEMENT(0, f32), ROW(1, i32), SCALAR(1, real), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_f32_map, f32, in_order, \
    (masked_softmax_vf32, PARAM(2), KEPT(0), ROW(1, i32), COLUMN()), (OUTPUT(0, f32))
#include "cpu/loops/row_stores.h"
static const opf_row_phase masked_softmax_f32_phases[] = {
    OPF_ROW_MERGES(masked_softmax_f32_term1), OPF_COSTLY_ROW_MERGES(masked_softmax_f32_term2),
    OPF_ROW_VALUES(masked_softmax_f16_row1), OPF_ROW_STORES(masked_softmax_f32_map)};

OPF_INLINE vf64 masked_softmax_term1_vf64(vf64 x, vf64 length, vf64 scale, vf64 column) {
    return vf64_where(vf64_lt(column, length), vf64_mul(scale, x), vf64_splat(-__builtin_inf()));
}

typedef struct {
    vf64 r2, k1;
} masked_softmax_term2_vf64_results;

OPF_INLINE masked_softmax_term2_vf64_results masked_softmax_term2_vf64(vf64 r1, vf64 x, vf64 length,
                                                                       vf64 scale, vf64 column) {
    const vf64 t1 = vf64_where(vf64_lt(column, length), vf64_mul(scale, x), vf64_splat(-__builtin_inf()));
    const vf64 t2 = vf64_exp(vf64_sub(t1, r1));
    return (masked_softmax_term2_vf64_results){t2, t2};
}

OPF_INLINE vf64 masked_softmax_row1_vf64(vf64 r2) {
    return vf64_div(vf64_splat(1.0), r2);
}

OPF_INLINE vf64 masked_softmax_vf64(vf64 r3, vf64 k1, vf64 length, vf64 column) {
    return vf64_where(vf64_lt(column, length), vf64_mul(k1, r3), vf64_splat(0.0));
}

#define OPF_KERNEL masked_softmax_f64_term1, f64, in_order, \
    (masked_softmax_term1_vf64, ELEMENT(0, f64), ROW(1, i32), SCALAR(1, real), COLUMN()), \
    (EXTREME(0, max, -__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_f64_term2, f64, in_order, \
    (masked_softmax_term2_vf64, PARAM(0), ELEMENT(0, f64), ROW(1, i32), SCALAR(1, real), COLUMN()), \
    (MERGE(1, add, 0.0, .r2), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL masked_softmax_f64_row1, f64, in_order, (masked_softmax_row1_vf64, PARAM(1)), \
    (SET(2))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL masked_softmax_f64_map, f64, in_order, \
    (masked_softmax_vf64, PARAM(2), KEPT(0), ROW(1, i32), COLUMN()), (OUTPUT(0, f64))
#include "cpu/loops/row_stores.h"
static const opf_row_phase masked_softmax_f64_phases[] = {
    OPF_ROW_MERGES(masked_softmax_f64_term1), OPF_COSTLY_ROW_MERGES(masked_softmax_f64_term2),
    OPF_ROW_VALUES(masked_softmax_f64_row1), OPF_ROW_STORES(masked_softmax_f64_map)};

const opf_cpu_kernels OPF_ISA(opfnn_masked_softmax_kernels)[] = {
    {OPF_ROWS_KERNELS(masked_softmax_f16, f32, 3, 1)},
    {OPF_ROWS_KERNELS(masked_softmax_bf16, f32, 3, 1)},
    {OPF_ROWS_KERNELS(masked_softmax_f32, f32, 3, 1)},
    {OPF_ROWS_KERNELS(masked_softmax_f64, f64, 3, 1)},
};

#endif
