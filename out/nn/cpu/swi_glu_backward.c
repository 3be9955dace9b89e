/* Generated from nn/swi_glu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 gate_grad, up_grad;
} swi_glu_backward_vf32_outputs;

/* t1 = exp(-gate); t2 = 1 / (1 + t1); t3 = gate * t2; t4 = y_grad * up; gate_grad = t4 * t2 + t4
 * * (t3 * where(t1 < inf, t1 * t2, 1)); up_grad = y_grad * t3 */
OPF_INLINE swi_glu_backward_vf32_outputs swi_glu_backward_vf32(vf32 gate, vf32 up, vf32 y_grad) {
    const vf32 t1 = vf32_exp(vf32_neg(gate));
    const vf32 t2 = vf32_div(vf32_splat(1.0), vf32_add(vf32_splat(1.0), t1));
    const vf32 t3 = vf32_mul(gate, t2);
    const vf32 t4 = vf32_mul(y_grad, up);
    const mf32 t5 = vf32_lt(t1, vf32_splat((float)__builtin_inf()));
    const vf32 t6 = vf32_where(t5, vf32_mul(t1, t2), vf32_splat(1.0));
    return (swi_glu_backward_vf32_outputs){
        vf32_add(vf32_mul(t4, t2), vf32_mul(t4, vf32_mul(t3, t6))), vf32_mul(y_grad, t3)};
}

#define OPF_KERNEL swi_glu_backward_f16, f32, \
    (swi_glu_backward_vf32, ELEMENT(0, f16), ELEMENT(1, f16), ELEMENT(2, f16)), \
    (OUTPUT(0, f16, .gate_grad), OUTPUT(1, f16, .up_grad))
#include "cpu/loops/map.h"

#define OPF_KERNEL swi_glu_backward_bf16, f32, \
    (swi_glu_backward_vf32, ELEMENT(0, bf16_split), ELEMENT(1, bf16_split), ELEMENT(2, bf16_split)), \
    (OUTPUT(0, bf16_split, .gate_grad), OUTPUT(1, bf16_split, .up_grad))
#include "cpu/loops/map.h"

#define OPF_KERNEL swi_glu_backward_f32, f32, \
    (swi_glu_backward_vf32, ELEMENT(0, f32), ELEMENT(1, f32), ELEMENT(2, f32)), \
    (OUTPUT(0, f32, .gate_grad), OUTPUT(1, f32, .up_grad))
#include "cpu/loops/map.h"

typedef struct {
    vf64 gate_grad, up_grad;
} swi_glu_backward_vf64_outputs;

OPF_INLINE swi_glu_backward_vf64_outputs swi_glu_backward_vf64(vf64 gate, vf64 up, vf64 y_grad) {
    const vf64 t1 = vf64_exp(vf64_neg(gate));
    const vf64 t2 = vf64_div(vf64_splat(1.0), vf64_add(vf64_splat(1.0), t1));
    const vf64 t3 = vf64_mul(gate, t2);
    const vf64 t4 = vf64_mul(y_grad, up);
    const vf64 t5 = vf64_where(vf64_lt(t1, vf64_splat(__builtin_inf())), vf64_mul(t1, t2), vf64_splat(1.0));
    return (swi_glu_backward_vf64_outputs){
        vf64_add(vf64_mul(t4, t2), vf64_mul(t4, vf64_mul(t3, t5))), vf64_mul(y_grad, t3)};
}

#define OPF_KERNEL swi_glu_backward_f64, f64, \
    (swi_glu_backward_vf64, ELEMENT(0, f64), ELEMENT(1, f64), ELEMENT(2, f64)), \
    (OUTPUT(0, f64, .gate_grad), OUTPUT(1, f64, .up_grad))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opfnn_swi_glu_backward_kernels)[] = {
    {OPF_MAP_KERNELS(swi_glu_backward_f16)},
    {OPF_MAP_KERNELS(swi_glu_backward_bf16)},
    {OPF_MAP_KERNELS(swi_glu_backward_f32)},
    {OPF_MAP_KERNELS(swi_glu_backward_f64)},
};

#endif
