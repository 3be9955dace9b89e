/* Generated from nn/quantize_rows.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* r1 = row_max(abs(x)) */
OPF_INLINE vf32 quantize_rows_term1_vf32(vf32 x) {
    return vf32_abs(x);
}

typedef struct {
    vf32 r2, r3;
} quantize_rows_row1_vf32_i8_results;

/* t1 = r1 / 127; r2 = t1; r3 = t1 == 0 */
OPF_INLINE quantize_rows_row1_vf32_i8_results quantize_rows_row1_vf32_i8(vf32 r1) {
    const vf32 t1 = vf32_div(r1, vf32_splat(127.0));
    return (quantize_rows_row1_vf32_i8_results){
        t1, vf32_where(vf32_eq(t1, vf32_splat(0.0)), vf32_splat(1.0), vf32_splat(0.0))};
}

/* q = cast(i8, where(r3, 0, x / r2)) */
OPF_INLINE vf32 quantize_rows_vf32_i8(vf32 r2, vf32 r3, vf32 x) {
    const vf32 t1 = vf32_where(vf32_gt(r3, vf32_splat(0.0)), vf32_splat(0.0), vf32_div(x, r2));
    return t1;
}

#define OPF_KERNEL quantize_rows_f16_i8_term1, f32, in_order, \
    (quantize_rows_term1_vf32, ELEMENT(0, f16)), (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL quantize_rows_f16_i8_row1, f32, in_order, \
    (quantize_rows_row1_vf32_i8, PARAM(0)), (SET(1, .r2), SET(2, .r3))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL quantize_rows_f16_i8_map, f32, in_order, \
    (quantize_rows_vf32_i8, PARAM(1), PARAM(2), ELEMENT(0, f16)), (OUTPUT(0, i8))
#include "cpu/loops/row_stores.h"
#define OPF_KERNEL quantize_rows_f16_i8_row2, f32, in_order, (OPF_JUST, PARAM(1)), \
    (OUTPUT(1, f32))
#include "cpu/loops/row_values.h"
static const opf_row_phase quantize_rows_f16_i8_phases[] = {
    OPF_ROW_MERGES(quantize_rows_f16_i8_term1), OPF_ROW_VALUES(quantize_rows_f16_i8_row1),
    OPF_ROW_STORES(quantize_rows_f16_i8_map), OPF_ROW_VALUES(quantize_rows_f16_i8_row2)};

typedef struct {
    vf32 r2, r3;
} quantize_rows_row1_vf32_f8e4m3_results;

/* t1 = r1 / 448; r2 = t1; r3 = t1 == 0 */
OPF_INLINE quantize_rows_row1_vf32_f8e4m3_results quantize_rows_row1_vf32_f8e4m3(vf32 r1) {
    const vf32 t1 = vf32_div(r1, vf32_splat(448.0));
    return (quantize_rows_row1_vf32_f8e4m3_results){
        t1, vf32_where(vf32_eq(t1, vf32_splat(0.0)), vf32_splat(1.0), vf32_splat(0.0))};
}

/* q = cast(f8e4m3, where(r3, 0, x / r2)) */
OPF_INLINE vf32 quantize_rows_vf32_f8e4m3(vf32 r2, vf32 r3, vf32 x) {
    const vf32 t1 = vf32_where(vf32_gt(r3, vf32_splat(0.0)), vf32_splat(0.0), vf32_div(x, r2));
    return t1;
}

#define OPF_KERNEL quantize_rows_f16_f8e4m3_row1, f32, in_order, \
    (quantize_rows_row1_vf32_f8e4m3, PARAM(0)), (SET(1, .r2), SET(2, .r3))
#include "cpu/loops/row_values.h"
#define OPF_KERNEL quantize_rows_f16_f8e4m3_map, f32, in_order, \
    (quantize_rows_vf32_f8e4m3, PARAM(1), PARAM(2), ELEMENT(0, f16)), (OUTPUT(0, f8e4m3))
#include "cpu/loops/row_stores.h"
static const opf_row_phase quantize_rows_f16_f8e4m3_phases[] = {
    OPF_ROW_MERGES(quantize_rows_f16_i8_term1), OPF_ROW_VALUES(quantize_rows_f16_f8e4m3_row1),
    OPF_ROW_STORES(quantize_rows_f16_f8e4m3_map), OPF_ROW_VALUES(quantize_rows_f16_i8_row2)};

#define OPF_KERNEL quantize_rows_bf16_i8_term1, f32, in_order, \
    (quantize_rows_term1_vf32, ELEMENT(0, bf16)), (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL quantize_rows_bf16_i8_map, f32, in_order, \
    (quantize_rows_vf32_i8, PARAM(1), PARAM(2), ELEMENT(0, bf16)), (OUTPUT(0, i8))
#include "cpu/loops/row_stores.h"
static const opf_row_phase quantize_rows_bf16_i8_phases[] = {
    OPF_ROW_MERGES(quantize_rows_bf16_i8_term1), OPF_ROW_VALUES(quantize_rows_f16_i8_row1),
    OPF_ROW_STORES(quantize_rows_bf16_i8_map), OPF_ROW_VALUES(quantize_rows_f16_i8_row2)};

#define OPF_KERNEL quantize_rows_bf16_f8e4m3_map, f32, in_order, \
    (quantize_rows_vf32_f8e4m3, PARAM(1), PARAM(2), ELEMENT(0, bf16)), (OUTPUT(0, f8e4m3))
#include "cpu/loops/row_stores.h"
static const opf_row_phase quantize_rows_bf16_f8e4m3_phases[] = {
    OPF_ROW_MERGES(quantize_rows_bf16_i8_term1), OPF_ROW_VALUES(quantize_rows_f16_f8e4m3_row1),
    OPF_ROW_STORES(quantize_rows_bf16_f8e4m3_map), OPF_ROW_VALUES(quantize_rows_f16_i8_row2)};

#define OPF_KERNEL quantize_rows_f32_i8_term1, f32, in_order, \
    (quantize_rows_term1_vf32, ELEMENT(0, f32)), (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL quantize_rows_f32_i8_map, f32, in_order, \
    (quantize_rows_vf32_i8, PARAM(1), PARAM(2), ELEMENT(0, f32)), (OUTPUT(0, i8))
#include "cpu/loops/row_stores.h"
static const opf_row_phase quantize_rows_f32_i8_phases[] = {
    OPF_ROW_MERGES(quantize_rows_f32_i8_term1), OPF_ROW_VALUES(quantize_rows_f16_i8_row1),
    OPF_ROW_STORES(quantize_rows_f32_i8_map), OPF_ROW_VALUES(quantize_rows_f16_i8_row2)};

#define OPF_KERNEL quantize_rows_f32_f8e4m3_map, f32, in_order, \
    (quantize_rows_vf32_f8e4m3, PARAM(1), PARAM(2), ELEMENT(0, f32)), (OUTPUT(0, f8e4m3))
#include "cpu/loops/row_stores.h"
static const opf_row_phase quantize_rows_f32_f8e4m3_phases[] = {
    OPF_ROW_MERGES(quantize_rows_f32_i8_term1), OPF_ROW_VALUES(quantize_rows_f16_f8e4m3_row1),
    OPF_ROW_STORES(quantize_rows_f32_f8e4m3_map), OPF_ROW_VALUES(quantize_rows_f16_i8_row2)};

const opf_cpu_kernels OPF_ISA(opfnn_quantize_rows_kernels)[] = {
    {OPF_ROWS_KERNELS(quantize_rows_f16_i8, f32, 3, 0)},
    {OPF_ROWS_KERNELS(quantize_rows_f16_f8e4m3, f32, 3, 0)},
    {OPF_ROWS_KERNELS(quantize_rows_bf16_i8, f32, 3, 0)},
    {OPF_ROWS_KERNELS(quantize_rows_bf16_f8e4m3, f32, 3, 0)},
    {OPF_ROWS_KERNELS(quantize_rows_f32_i8, f32, 3, 0)},
    {OPF_ROWS_KERNELS(quantize_rows_f32_f8e4m3, f32, 3, 0)},
};

#endif
