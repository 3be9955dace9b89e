/* Generated from nn/swi_glu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* y = gate / (1 + exp(-gate)) * up */
OPF_INLINE vf32 swi_glu_vf32(vf32 gate, vf32 up) {
    const vf32 t1 = vf32_add(vf32_splat(1.0), vf32_exp(vf32_neg(gate)));
    return vf32_mul(vf32_div(gate, t1), up);
}

#define OPF_KERNEL swi_glu_f16, f32, (swi_glu_vf32, ELEMENT(0, f16), ELEMENT(1, f16)), \
    (OUTPUT(0, f16))
#include "cpu/loops/map.h"

#define OPF_KERNEL swi_glu_bf16, f32, \
    (swi_glu_vf32, ELEMENT(0, bf16_split), ELEMENT(1, bf16_split)), (OUTPUT(0, bf16_split))
#include "cpu/loops/map.h"

#define OPF_KERNEL swi_glu_f32, f32, (swi_glu_vf32, ELEMENT(0, f32), ELEMENT(1, f32)), \
    (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 swi_glu_vf64(vf64 gate, vf64 up) {
    const vf64 t1 = vf64_add(vf64_splat(1.0), vf64_exp(vf64_neg(gate)));
    return vf64_mul(vf64_div(gate, t1), up);
}

#define OPF_KERNEL swi_glu_f64, f64, (swi_glu_vf64, ELEMENT(0, f64), ELEMENT(1, f64)), \
    (OUTPUT(0, f64))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opfnn_swi_glu_kernels)[] = {
    {OPF_MAP_KERNELS(swi_glu_f16)},
    {OPF_MAP_KERNELS(swi_glu_bf16)},
    {OPF_MAP_KERNELS(swi_glu_f32)},
    {OPF_MAP_KERNELS(swi_glu_f64)},
};

#endif
