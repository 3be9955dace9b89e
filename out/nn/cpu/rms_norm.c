/* Generated from nn/rms_norm.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* r1 = row_sum(x * x) */
OPF_INLINE vf32 rms_norm_term1_vf32(vf32 x) {
    return vf32_mul(x, x);
}

/* r2 = 1 / sqrt(r1 / row_length() + epsilon) */
OPF_INLINE vf32 rms_norm_row1_vf32(vf32 r1, vf32 epsilon, vf32 row_length) {
    const vf32 t1 = vf32_add(vf32_div(r1, row_length), epsilon);
    return vf32_div(vf32_splat(1.0), vf32_sqrt(t1));
}

/* y = x * r2 * weight */
OPF_INLINE vf32 rms_norm_vf32(vf32 r2, vf32 x, vf32 weight) {
    return vf32_mul(vf32_mul(x, r2), weight);
}

#define OPF_KERNEL rms_norm_f16_term1, f32, in_order, (rms_norm_term1_vf32, ELEMENT(0, f16)), \
    (MERGE(0, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL rms_norm_f16_row1, f32, in_order, \
    (rms_norm_row1_vf32, PARAM(0), SCALAR(1, real), ROW_LENGTH()), (SET(1))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL rms_norm_f16_map, f32, in_order, \
    (rms_norm_vf32, PARAM(1), ELEMENT(0, f16), CHANNEL(1, f16)), (OUTPUT(0, f16))
#include "cpu/loops/row_stores.h"
static const opf_row_phase rms_norm_f16_phases[] = {OPF_ROW_MERGES(rms_norm_f16_term1),
                                                    OPF_ROW_VALUES(rms_norm_f16_row1),
                                                    OPF_ROW_STORES(rms_norm_f16_map)};

#define OPF_KERNEL rms_norm_bf16_term1, f32, split, (rms_norm_term1_vf32, ELEMENT(0, bf16_split)), \
    (MERGE(0, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL rms_norm_bf16_map, f32, split, \
    (rms_norm_vf32, PARAM(1), ELEMENT(0, bf16_split), CHANNEL(1, bf16_split)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/row_stores.h"
static const opf_row_phase rms_norm_bf16_phases[] = {OPF_ROW_MERGES(rms_norm_bf16_term1),
                                                     OPF_ROW_VALUES(rms_norm_f16_row1),
                                                     OPF_ROW_STORES(rms_norm_bf16_map)};

#define OPF_KERNEL rms_norm_f32_term1, f32, in_order, (rms_norm_term1_vf32, ELEMENT(0, f32)), \
    (MERGE(0, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL rms_norm_f32_map, f32, in_order, \
    (rms_norm_vf32, PARAM(1), ELEMENT(0, f32), CHANNEL(1, f32)), (OUTPUT(0, f32))
#include "cpu/loops/row_stores.h"
static const opf_row_phase rms_norm_f32_phases[] = {OPF_ROW_MERGES(rms_norm_f32_term1),
                                                    OPF_ROW_VALUES(rms_norm_f16_row1),
                                                    OPF_ROW_STORES(rms_norm_f32_map)};

OPF_INLINE vf64 rms_norm_term1_vf64(vf64 x) {
    return vf64_mul(x, x);
}

OPF_INLINE vf64 rms_norm_row1_vf64(vf64 r1, vf64 epsilon, vf64 row_length) {
    const vf64 t1 = vf64_add(vf64_div(r1, row_length), epsilon);
    return vf64_div(vf64_splat(1.0), vf64_sqrt(t1));
}

OPF_INLINE vf64 rms_norm_vf64(vf64 r2, vf64 x, vf64 weight) {
    return vf64_mul(vf64_mul(x, r2), weight);
}

#define OPF_KERNEL rms_norm_f64_term1, f64, in_order, (rms_norm_term1_vf64, ELEMENT(0, f64)), \
    (MERGE(0, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL rms_norm_f64_row1, f64, in_order, \
    (rms_norm_row1_vf64, PARAM(0), SCALAR(1, real), ROW_LENGTH()), (SET(1))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL rms_norm_f64_map, f64, in_order, \
    (rms_norm_vf64, PARAM(1), ELEMENT(0, f64), CHANNEL(1, f64)), (OUTPUT(0, f64))
#include "cpu/loops/row_stores.h"
static const opf_row_phase rms_norm_f64_phases[] = {OPF_ROW_MERGES(rms_norm_f64_term1),
                                                    OPF_ROW_VALUES(rms_norm_f64_row1),
                                                    OPF_ROW_STORES(rms_norm_f64_map)};

const opf_cpu_kernels OPF_ISA(opfnn_rms_norm_kernels)[] = {
    {OPF_ROWS_KERNELS(rms_norm_f16, f32, 2, 0)},
    {OPF_ROWS_KERNELS(rms_norm_bf16, f32, 2, 0)},
    {OPF_ROWS_KERNELS(rms_norm_f32, f32, 2, 0)},
    {OPF_ROWS_KERNELS(rms_norm_f64, f64, 2, 0)},
};

#endif
