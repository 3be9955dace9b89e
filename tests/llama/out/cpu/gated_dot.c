/* Generated from specs/gated_dot.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 r1, r2;
} gated_dot_term1_vf32_results;

/* r1 = row_sum(gate * x); r2 = row_sum(up * x) */
OPF_INLINE gated_dot_term1_vf32_results gated_dot_term1_vf32(vf32 gate, vf32 up, vf32 x) {
    return (gated_dot_term1_vf32_results){vf32_mul(gate, x), vf32_mul(up, x)};
}

/* y = r1 / (1 + exp(-r1)) * r2 */
OPF_INLINE vf32 gated_dot_row1_vf32(vf32 r1, vf32 r2) {
    const vf32 t1 = vf32_add(vf32_splat(1.0), vf32_exp(vf32_neg(r1)));
    return vf32_mul(vf32_div(r1, t1), r2);
}

#define OPF_KERNEL gated_dot_f16_term1, f32, in_order, \
    (gated_dot_term1_vf32, ELEMENT(0, f16), ELEMENT(1, f16), ELEMENT(2, f32)), \
    (MERGE(0, add, 0.0, .r1), MERGE(1, add, 0.0, .r2)), 0x4
#include "cpu/loops/row_groups.h"
#define OPF_KERNEL gated_dot_f16_row1, f32, in_order, (gated_dot_row1_vf32, PARAM(0), PARAM(1)), \
    (OUTPUT(0, f32))
#include "cpu/loops/row_values.h"
static const opf_row_phase gated_dot_f16_phases[] = {OPF_ROW_GROUPS(gated_dot_f16_term1),
                                                     OPF_ROW_VALUES(gated_dot_f16_row1)};

#define OPF_KERNEL gated_dot_bf16_term1, f32, in_order, \
    (gated_dot_term1_vf32, ELEMENT(0, bf16), ELEMENT(1, bf16), ELEMENT(2, f32)), \
    (MERGE(0, add, 0.0, .r1), MERGE(1, add, 0.0, .r2)), 0x4
#include "cpu/loops/row_groups.h"
static const opf_row_phase gated_dot_bf16_phases[] = {OPF_ROW_GROUPS(gated_dot_bf16_term1),
                                                      OPF_ROW_VALUES(gated_dot_f16_row1)};

#define OPF_KERNEL gated_dot_f32_term1, f32, in_order, \
    (gated_dot_term1_vf32, ELEMENT(0, f32), ELEMENT(1, f32), ELEMENT(2, f32)), \
    (MERGE(0, add, 0.0, .r1), MERGE(1, add, 0.0, .r2)), 0x4
#include "cpu/loops/row_groups.h"
static const opf_row_phase gated_dot_f32_phases[] = {OPF_ROW_GROUPS(gated_dot_f32_term1),
                                                     OPF_ROW_VALUES(gated_dot_f16_row1)};

const opf_cpu_kernels OPF_ISA(opf_gated_dot_kernels)[] = {
    {OPF_ROWS_KERNELS(gated_dot_f16, f32, 2, 0)},
    {OPF_ROWS_KERNELS(gated_dot_bf16, f32, 2, 0)},
    {OPF_ROWS_KERNELS(gated_dot_f32, f32, 2, 0)},
};

#endif
