/* Generated from nn/collective_reduce_add_rms_norm.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

#define OPF_ORDER_ATTR 5

/* a + b */
OPF_INLINE vf32 collective_reduce_add_rms_norm_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

#define OPF_KERNEL collective_reduce_add_rms_norm_f16, f32, f16, \
    (collective_reduce_add_rms_norm_merge_vf32, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), \
    (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_add_rms_norm_bf16, f32, bf16_split, \
    (collective_reduce_add_rms_norm_merge_vf32, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_add_rms_norm_f32, f32, f32, \
    (collective_reduce_add_rms_norm_merge_vf32, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), \
    (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vf64 collective_reduce_add_rms_norm_merge_vf64(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

#define OPF_KERNEL collective_reduce_add_rms_norm_f64, f64, f64, \
    (collective_reduce_add_rms_norm_merge_vf64, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), \
    (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

/* From here on, input stands for the merged value. */

typedef struct {
    vf32 r1, k1;
} collective_reduce_add_rms_norm_term1_vf32_f16_results;

/* t1 = cast(f16, input + residual); r1 = row_sum(t1 * t1); k1 = t1 */
OPF_INLINE collective_reduce_add_rms_norm_term1_vf32_f16_results collective_reduce_add_rms_norm_term1_vf32_f16(
    vf32 input, vf32 residual) {
    const vf32 t1 = vf32_cast_f16(vf32_add(input, residual));
    return (collective_reduce_add_rms_norm_term1_vf32_f16_results){vf32_mul(t1, t1), t1};
}

/* r2 = 1 / sqrt(r1 / row_length() + epsilon) */
OPF_INLINE vf32 collective_reduce_add_rms_norm_row1_vf32(vf32 r1, vf32 epsilon, vf32 row_length) {
    const vf32 t1 = vf32_add(vf32_div(r1, row_length), epsilon);
    return vf32_div(vf32_splat(1.0), vf32_sqrt(t1));
}

typedef struct {
    vf32 sum, y;
} collective_reduce_add_rms_norm_vf32_results;

/* sum = k1; y = k1 * r2 * weight */
OPF_INLINE collective_reduce_add_rms_norm_vf32_results collective_reduce_add_rms_norm_vf32(
    vf32 r2, vf32 k1, vf32 weight) {
    return (collective_reduce_add_rms_norm_vf32_results){k1, vf32_mul(vf32_mul(k1, r2), weight)};
}

#define OPF_KERNEL collective_reduce_add_rms_norm_f16_term1, f32, in_order, \
    (collective_reduce_add_rms_norm_term1_vf32_f16, ELEMENT(0, f16), ELEMENT(1, f16)), \
    (MERGE(0, add, 0.0, .r1), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL collective_reduce_add_rms_norm_f16_row1, f32, in_order, \
    (collective_reduce_add_rms_norm_row1_vf32, PARAM(0), SCALAR(4, real), ROW_LENGTH()), (SET(1))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL collective_reduce_add_rms_norm_f16_map, f32, in_order, \
    (collective_reduce_add_rms_norm_vf32, PARAM(1), KEPT(0), CHANNEL(2, f16)), \
    (OUTPUT(0, f16, .sum), OUTPUT(1, f16, .y))
#include "cpu/loops/row_stores.h"
static const opf_row_phase collective_reduce_add_rms_norm_f16_phases[] = {
    OPF_ROW_MERGES(collective_reduce_add_rms_norm_f16_term1),
    OPF_ROW_VALUES(collective_reduce_add_rms_norm_f16_row1),
    OPF_ROW_STORES(collective_reduce_add_rms_norm_f16_map)};

typedef struct {
    vf32 r1, k1;
} collective_reduce_add_rms_norm_term1_vf32_bf16_results;

/* t1 = cast(bf16, input + residual); r1 = row_sum(t1 * t1); k1 = t1 */
OPF_INLINE collective_reduce_add_rms_norm_term1_vf32_bf16_results collective_reduce_add_rms_norm_term1_vf32_bf16(
    vf32 input, vf32 residual) {
    const vf32 t1 = vf32_cast_bf16(vf32_add(input, residual));
    return (collective_reduce_add_rms_norm_term1_vf32_bf16_results){vf32_mul(t1, t1), t1};
}

#define OPF_KERNEL collective_reduce_add_rms_norm_bf16_term1, f32, split, \
    (collective_reduce_add_rms_norm_term1_vf32_bf16, ELEMENT(0, bf16_split), ELEMENT(1, bf16_split)), \
    (MERGE(0, add, 0.0, .r1), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL collective_reduce_add_rms_norm_bf16_map, f32, split, \
    (collective_reduce_add_rms_norm_vf32, PARAM(1), KEPT(0), CHANNEL(2, bf16_split)), \
    (OUTPUT(0, bf16_split_exact, .sum), OUTPUT(1, bf16_split, .y))
#include "cpu/loops/row_stores.h"
static const opf_row_phase collective_reduce_add_rms_norm_bf16_phases[] = {
    OPF_ROW_MERGES(collective_reduce_add_rms_norm_bf16_term1),
    OPF_ROW_VALUES(collective_reduce_add_rms_norm_f16_row1),
    OPF_ROW_STORES(collective_reduce_add_rms_norm_bf16_map)};

typedef struct {
    vf32 r1, k1;
} collective_reduce_add_rms_norm_term1_vf32_f32_results;

/* t1 = cast(f32, input + residual); r1 = row_sum(t1 * t1); k1 = t1 */
OPF_INLINE collective_reduce_add_rms_norm_term1_vf32_f32_results collective_reduce_add_rms_norm_term1_vf32_f32(
    vf32 input, vf32 residual) {
    const vf32 t1 = vf32_add(input, residual);
    return (collective_reduce_add_rms_norm_term1_vf32_f32_results){vf32_mul(t1, t1), t1};
}

#define OPF_KERNEL collective_reduce_add_rms_norm_f32_term1, f32, in_order, \
    (collective_reduce_add_rms_norm_term1_vf32_f32, ELEMENT(0, f32), ELEMENT(1, f32)), \
    (MERGE(0, add, 0.0, .r1), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL collective_reduce_add_rms_norm_f32_map, f32, in_order, \
    (collective_reduce_add_rms_norm_vf32, PARAM(1), KEPT(0), CHANNEL(2, f32)), \
    (OUTPUT(0, f32, .sum), OUTPUT(1, f32, .y))
#include "cpu/loops/row_stores.h"
static const opf_row_phase collective_reduce_add_rms_norm_f32_phases[] = {
    OPF_ROW_MERGES(collective_reduce_add_rms_norm_f32_term1),
    OPF_ROW_VALUES(collective_reduce_add_rms_norm_f16_row1),
    OPF_ROW_STORES(collective_reduce_add_rms_norm_f32_map)};

typedef struct {
    vf64 r1, k1;
} collective_reduce_add_rms_norm_term1_vf64_f64_results;

/* t1 = cast(f64, input + residual); r1 = row_sum(t1 * t1); k1 = t1 */
OPF_INLINE collective_reduce_add_rms_norm_term1_vf64_f64_results collective_reduce_add_rms_norm_term1_vf64_f64(
    vf64 input, vf64 residual) {
    const vf64 t1 = vf64_add(input, residual);
    return (collective_reduce_add_rms_norm_term1_vf64_f64_results){vf64_mul(t1, t1), t1};
}

OPF_INLINE vf64 collective_reduce_add_rms_norm_row1_vf64(vf64 r1, vf64 epsilon, vf64 row_length) {
    const vf64 t1 = vf64_add(vf64_div(r1, row_length), epsilon);
    return vf64_div(vf64_splat(1.0), vf64_sqrt(t1));
}

typedef struct {
    vf64 sum, y;
} collective_reduce_add_rms_norm_vf64_results;

OPF_INLINE collective_reduce_add_rms_norm_vf64_results collective_reduce_add_rms_norm_vf64(
    vf64 r2, vf64 k1, vf64 weight) {
    return (collective_reduce_add_rms_norm_vf64_results){k1, vf64_mul(vf64_mul(k1, r2), weight)};
}

#define OPF_KERNEL collective_reduce_add_rms_norm_f64_term1, f64, in_order, \
    (collective_reduce_add_rms_norm_term1_vf64_f64, ELEMENT(0, f64), ELEMENT(1, f64)), \
    (MERGE(0, add, 0.0, .r1), KEEP(0, .k1))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL collective_reduce_add_rms_norm_f64_row1, f64, in_order, \
    (collective_reduce_add_rms_norm_row1_vf64, PARAM(0), SCALAR(4, real), ROW_LENGTH()), (SET(1))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL collective_reduce_add_rms_norm_f64_map, f64, in_order, \
    (collective_reduce_add_rms_norm_vf64, PARAM(1), KEPT(0), CHANNEL(2, f64)), \
    (OUTPUT(0, f64, .sum), OUTPUT(1, f64, .y))
#include "cpu/loops/row_stores.h"
static const opf_row_phase collective_reduce_add_rms_norm_f64_phases[] = {
    OPF_ROW_MERGES(collective_reduce_add_rms_norm_f64_term1),
    OPF_ROW_VALUES(collective_reduce_add_rms_norm_f64_row1),
    OPF_ROW_STORES(collective_reduce_add_rms_norm_f64_map)};

const opf_cpu_kernels OPF_ISA(opfnn_collective_reduce_add_rms_norm_kernels)[] = {
    {OPF_ROWS_KERNELS(collective_reduce_add_rms_norm_f16, f32, 2, 1), .by_column = collective_reduce_add_rms_norm_f16_by_column},
    {OPF_ROWS_KERNELS(collective_reduce_add_rms_norm_bf16, f32, 2, 1), .by_column = collective_reduce_add_rms_norm_bf16_by_column},
    {OPF_ROWS_KERNELS(collective_reduce_add_rms_norm_f32, f32, 2, 1), .by_column = collective_reduce_add_rms_norm_f32_by_column},
    {OPF_ROWS_KERNELS(collective_reduce_add_rms_norm_f64, f64, 2, 1), .by_column = collective_reduce_add_rms_norm_f64_by_column},
};

#endif
