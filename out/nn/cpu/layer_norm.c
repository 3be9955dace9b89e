/* Generated from nn/layer_norm.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* r3 = r1 / row_length() */
OPF_INLINE vf32 layer_norm_row1_vf32(vf32 r1, vf32 row_length) {
    return vf32_div(r1, row_length);
}

/* t1 = x - r3; r2 = row_sum(t1 * t1) */
OPF_INLINE vf32 layer_norm_term2_vf32(vf32 r3, vf32 x) {
    const vf32 t1 = vf32_sub(x, r3);
    return vf32_mul(t1, t1);
}

/* r4 = 1 / sqrt(r2 / row_length() + epsilon) */
OPF_INLINE vf32 layer_norm_row2_vf32(vf32 r2, vf32 epsilon, vf32 row_length) {
    const vf32 t1 = vf32_add(vf32_div(r2, row_length), epsilon);
    return vf32_div(vf32_splat(1.0), vf32_sqrt(t1));
}

/* y = fma((x - r3) * r4, weight, bias) */
OPF_INLINE vf32 layer_norm_vf32(vf32 r3, vf32 r4, vf32 x, vf32 weight, vf32 bias) {
    return vf32_fma(vf32_mul(vf32_sub(x, r3), r4), weight, bias);
}

#define OPF_KERNEL layer_norm_f16_term1, f32, in_order, (OPF_JUST, ELEMENT(0, f16)), \
    (MERGE(0, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_f16_row1, f32, in_order, \
    (layer_norm_row1_vf32, PARAM(0), ROW_LENGTH()), (SET(2))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL layer_norm_f16_term2, f32, in_order, \
    (layer_norm_term2_vf32, PARAM(2), ELEMENT(0, f16)), (MERGE(1, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_f16_row2, f32, in_order, \
    (layer_norm_row2_vf32, PARAM(1), SCALAR(1, real), ROW_LENGTH()), (SET(3))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL layer_norm_f16_map, f32, in_order, \
    (layer_norm_vf32, PARAM(2), PARAM(3), ELEMENT(0, f16), CHANNEL(1, f16), CHANNEL(2, f16)), \
    (OUTPUT(0, f16))
#include "cpu/loops/row_stores.h"
static const opf_row_phase layer_norm_f16_phases[] = {OPF_ROW_MERGES(layer_norm_f16_term1),
                                                      OPF_ROW_VALUES(layer_norm_f16_row1),
                                                      OPF_ROW_MERGES(layer_norm_f16_term2),
                                                      OPF_ROW_VALUES(layer_norm_f16_row2),
                                                      OPF_ROW_STORES(layer_norm_f16_map)};

#define OPF_KERNEL layer_norm_bf16_term1, f32, split, (OPF_JUST, ELEMENT(0, bf16_split)), \
    (MERGE(0, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_bf16_term2, f32, split, \
    (layer_norm_term2_vf32, PARAM(2), ELEMENT(0, bf16_split)), (MERGE(1, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_bf16_map, f32, split, \
    (layer_norm_vf32, PARAM(2), PARAM(3), ELEMENT(0, bf16_split), CHANNEL(1, bf16_split), CHANNEL(2, bf16_split)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/row_stores.h"
static const opf_row_phase layer_norm_bf16_phases[] = {OPF_ROW_MERGES(layer_norm_bf16_term1),
                                                       OPF_ROW_VALUES(layer_norm_f16_row1),
                                                       OPF_ROW_MERGES(layer_norm_bf16_term2),
                                                       OPF_ROW_VALUES(layer_norm_f16_row2),
                                                       OPF_ROW_STORES(layer_norm_bf16_map)};

#define OPF_KERNEL layer_norm_f32_term1, f32, in_order, (OPF_JUST, ELEMENT(0, f32)), \
    (MERGE(0, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_f32_term2, f32, in_order, \
    (layer_norm_term2_vf32, PARAM(2), ELEMENT(0, f32)), (MERGE(1, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_f32_map, f32, in_order, \
    (layer_norm_vf32, PARAM(2), PARAM(3), ELEMENT(0, f32), CHANNEL(1, f32), CHANNEL(2, f32)), \
    (OUTPUT(0, f32))
#include "cpu/loops/row_stores.h"
static const opf_row_phase layer_norm_f32_phases[] = {OPF_ROW_MERGES(layer_norm_f32_term1),
                                                      OPF_ROW_VALUES(layer_norm_f16_row1),
                                                      OPF_ROW_MERGES(layer_norm_f32_term2),
                                                      OPF_ROW_VALUES(layer_norm_f16_row2),
                                                      OPF_ROW_STORES(layer_norm_f32_map)};

OPF_INLINE vf64 layer_norm_row1_vf64(vf64 r1, vf64 row_length) {
    return vf64_div(r1, row_length);
}

OPF_INLINE vf64 layer_norm_term2_vf64(vf64 r3, vf64 x) {
    const vf64 t1 = vf64_sub(x, r3);
    return vf64_mul(t1, t1);
}

OPF_INLINE vf64 layer_norm_row2_vf64(vf64 r2, vf64 epsilon, vf64 row_length) {
    const vf64 t1 = vf64_add(vf64_div(r2, row_length), epsilon);
    return vf64_div(vf64_splat(1.0), vf64_sqrt(t1));
}

OPF_INLINE vf64 layer_norm_vf64(vf64 r3, vf64 r4, vf64 x, vf64 weight, vf64 bias) {
    return vf64_fma(vf64_mul(vf64_sub(x, r3), r4), weight, bias);
}

#define OPF_KERNEL layer_norm_f64_term1, f64, in_order, (OPF_JUST, ELEMENT(0, f64)), \
    (MERGE(0, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_f64_row1, f64, in_order, \
    (layer_norm_row1_vf64, PARAM(0), ROW_LENGTH()), (SET(2))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL layer_norm_f64_term2, f64, in_order, \
    (layer_norm_term2_vf64, PARAM(2), ELEMENT(0, f64)), (MERGE(1, add, 0.0))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL layer_norm_f64_row2, f64, in_order, \
    (layer_norm_row2_vf64, PARAM(1), SCALAR(1, real), ROW_LENGTH()), (SET(3))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL layer_norm_f64_map, f64, in_order, \
    (layer_norm_vf64, PARAM(2), PARAM(3), ELEMENT(0, f64), CHANNEL(1, f64), CHANNEL(2, f64)), \
    (OUTPUT(0, f64))
#include "cpu/loops/row_stores.h"
static const opf_row_phase layer_norm_f64_phases[] = {OPF_ROW_MERGES(layer_norm_f64_term1),
                                                      OPF_ROW_VALUES(layer_norm_f64_row1),
                                                      OPF_ROW_MERGES(layer_norm_f64_term2),
                                                      OPF_ROW_VALUES(layer_norm_f64_row2),
                                                      OPF_ROW_STORES(layer_norm_f64_map)};

const opf_cpu_kernels OPF_ISA(opfnn_layer_norm_kernels)[] = {
    {OPF_ROWS_KERNELS(layer_norm_f16, f32, 4, 0)},
    {OPF_ROWS_KERNELS(layer_norm_bf16, f32, 4, 0)},
    {OPF_ROWS_KERNELS(layer_norm_f32, f32, 4, 0)},
    {OPF_ROWS_KERNELS(layer_norm_f64, f64, 4, 0)},
};

#endif
