/* Generated from nn/dot.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* r1 = row_sum(a * b) */
OPF_INLINE vf32 dot_term1_vf32(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

#define OPF_KERNEL dot_f16_term1, f32, in_order, \
    (dot_term1_vf32, ELEMENT(0, f16), ELEMENT(1, f32)), (MERGE(0, add, 0.0)), 0x2
#include "cpu/loops/row_groups.h"
#define OPF_KERNEL dot_f16_row1, f32, in_order, (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/row_values.h"
static const opf_row_phase dot_f16_phases[] = {OPF_ROW_GROUPS(dot_f16_term1),
                                               OPF_ROW_VALUES(dot_f16_row1)};

#define OPF_KERNEL dot_bf16_term1, f32, in_order, \
    (dot_term1_vf32, ELEMENT(0, bf16), ELEMENT(1, f32)), (MERGE(0, add, 0.0)), 0x2
#include "cpu/loops/row_groups.h"
static const opf_row_phase dot_bf16_phases[] = {OPF_ROW_GROUPS(dot_bf16_term1),
                                                OPF_ROW_VALUES(dot_f16_row1)};

#define OPF_KERNEL dot_f32_term1, f32, in_order, \
    (dot_term1_vf32, ELEMENT(0, f32), ELEMENT(1, f32)), (MERGE(0, add, 0.0)), 0x2
#include "cpu/loops/row_groups.h"
static const opf_row_phase dot_f32_phases[] = {OPF_ROW_GROUPS(dot_f32_term1),
                                               OPF_ROW_VALUES(dot_f16_row1)};

#define OPF_KERNEL dot_i8_term1, f32, in_order, (dot_term1_vf32, ELEMENT(0, i8), ELEMENT(1, f32)), \
    (MERGE(0, add, 0.0)), 0x2
#include "cpu/loops/row_groups.h"
static const opf_row_phase dot_i8_phases[] = {OPF_ROW_GROUPS(dot_i8_term1),
                                              OPF_ROW_VALUES(dot_f16_row1)};

const opf_cpu_kernels OPF_ISA(opfnn_dot_kernels)[] = {
    {OPF_ROWS_KERNELS(dot_f16, f32, 1, 0)},
    {OPF_ROWS_KERNELS(dot_bf16, f32, 1, 0)},
    {OPF_ROWS_KERNELS(dot_f32, f32, 1, 0)},
    {OPF_ROWS_KERNELS(dot_i8, f32, 1, 0)},
};

#endif
