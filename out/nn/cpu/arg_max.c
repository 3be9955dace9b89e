/* Generated from nn/arg_max.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* r2 = row_min(where(x == x, where(x == r1, column(), inf), column())) */
OPF_INLINE vf32 arg_max_term2_vf32(vf32 r1, vf32 x, vf32 column) {
    const vf32 t1 = vf32_where(vf32_eq(x, r1), column, vf32_splat((float)__builtin_inf()));
    return vf32_where(vf32_eq(x, x), t1, column);
}

/* index = cast(i64, where(r2 < inf, r2, -1)) */
OPF_INLINE vf32 arg_max_row1_vf32(vf32 r2) {
    const mf32 t1 = vf32_lt(r2, vf32_splat((float)__builtin_inf()));
    return vf32_where(t1, r2, vf32_splat(-1.0));
}

#define OPF_KERNEL arg_max_f16_term1, f32, in_order, (OPF_JUST, ELEMENT(0, f16)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL arg_max_f16_term2, f32, in_order, \
    (arg_max_term2_vf32, PARAM(0), ELEMENT(0, f16), COLUMN()), \
    (EXTREME(1, min, (float)__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL arg_max_f16_row1, f32, in_order, (arg_max_row1_vf32, PARAM(1)), \
    (OUTPUT(0, i64))
#include "cpu/loops/row_values.h"
static const opf_row_phase arg_max_f16_phases[] = {OPF_ROW_MERGES(arg_max_f16_term1),
                                                   OPF_ROW_MERGES(arg_max_f16_term2),
                                                   OPF_ROW_VALUES(arg_max_f16_row1)};

#define OPF_KERNEL arg_max_bf16_term1, f32, split, (OPF_JUST, ELEMENT(0, bf16_split)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL arg_max_bf16_term2, f32, split, \
    (arg_max_term2_vf32, PARAM(0), ELEMENT(0, bf16_split), COLUMN()), \
    (EXTREME(1, min, (float)__builtin_inf()))
#include "cpu/loops/row_merges.h"
static const opf_row_phase arg_max_bf16_phases[] = {OPF_ROW_MERGES(arg_max_bf16_term1),
                                                    OPF_ROW_MERGES(arg_max_bf16_term2),
                                                    OPF_ROW_VALUES(arg_max_f16_row1)};

#define OPF_KERNEL arg_max_f32_term1, f32, in_order, (OPF_JUST, ELEMENT(0, f32)), \
    (EXTREME(0, max, (float)-__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL arg_max_f32_term2, f32, in_order, \
    (arg_max_term2_vf32, PARAM(0), ELEMENT(0, f32), COLUMN()), \
    (EXTREME(1, min, (float)__builtin_inf()))
#include "cpu/loops/row_merges.h"
static const opf_row_phase arg_max_f32_phases[] = {OPF_ROW_MERGES(arg_max_f32_term1),
                                                   OPF_ROW_MERGES(arg_max_f32_term2),
                                                   OPF_ROW_VALUES(arg_max_f16_row1)};

OPF_INLINE vf64 arg_max_term2_vf64(vf64 r1, vf64 x, vf64 column) {
    const vf64 t1 = vf64_where(vf64_eq(x, r1), column, vf64_splat(__builtin_inf()));
    return vf64_where(vf64_eq(x, x), t1, column);
}

OPF_INLINE vf64 arg_max_row1_vf64(vf64 r2) {
    const vf64 t1 = vf64_where(vf64_lt(r2, vf64_splat(__builtin_inf())), r2, vf64_splat(-1.0));
    return t1;
}

#define OPF_KERNEL arg_max_f64_term1, f64, in_order, (OPF_JUST, ELEMENT(0, f64)), \
    (EXTREME(0, max, -__builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL arg_max_f64_term2, f64, in_order, \
    (arg_max_term2_vf64, PARAM(0), ELEMENT(0, f64), COLUMN()), (EXTREME(1, min, __builtin_inf()))
#include "cpu/loops/row_merges.h"
#define OPF_KERNEL arg_max_f64_row1, f64, in_order, (arg_max_row1_vf64, PARAM(1)), \
    (OUTPUT(0, i64))
#include "cpu/loops/row_values.h"
static const opf_row_phase arg_max_f64_phases[] = {OPF_ROW_MERGES(arg_max_f64_term1),
                                                   OPF_ROW_MERGES(arg_max_f64_term2),
                                                   OPF_ROW_VALUES(arg_max_f64_row1)};

const opf_cpu_kernels OPF_ISA(opfnn_arg_max_kernels)[] = {
    {OPF_ROWS_KERNELS(arg_max_f16, f32, 2, 0)},
    {OPF_ROWS_KERNELS(arg_max_bf16, f32, 2, 0)},
    {OPF_ROWS_KERNELS(arg_max_f32, f32, 2, 0)},
    {OPF_ROWS_KERNELS(arg_max_f64, f64, 2, 0)},
};

#endif
