/* Generated from specs/bias_add_gelu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* t1 = value + bias; t2 = fma(t1 * t1, 0.035677408136300125, 0.7978845608028654); output = 0.5 *
 * max(t1, -100) * (1 + tanh(t1 * t2)) */
OPF_INLINE vf32 bias_add_gelu_vf32(vf32 value, vf32 bias) {
    const vf32 t1 = vf32_add(value, bias);
    const vf32 t2 = vf32_fma(vf32_mul(t1, t1), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t3 = vf32_mul(vf32_splat((float)0.5), vf32_at_least(t1, vf32_splat(-100.0)));
    const vf32 t4 = vf32_add(vf32_splat(1.0), vf32_tanh(vf32_mul(t1, t2)));
    return vf32_mul(t3, t4);
}

#define OPF_KERNEL bias_add_gelu_f16, f32, (bias_add_gelu_vf32, ELEMENT(0, f16), CHANNEL(1, f16)), \
    (OUTPUT(0, f16))
#include "cpu/loops/map.h"

#define OPF_KERNEL bias_add_gelu_bf16, f32, \
    (bias_add_gelu_vf32, ELEMENT(0, bf16_split), CHANNEL(1, bf16_split)), (OUTPUT(0, bf16_split))
#include "cpu/loops/map.h"

#define OPF_KERNEL bias_add_gelu_f32, f32, (bias_add_gelu_vf32, ELEMENT(0, f32), CHANNEL(1, f32)), \
    (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 bias_add_gelu_vf64(vf64 value, vf64 bias) {
    const vf64 t1 = vf64_add(value, bias);
    const vf64 t2 = vf64_fma(vf64_mul(t1, t1), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t3 = vf64_mul(vf64_splat(0.5), vf64_at_least(t1, vf64_splat(-100.0)));
    const vf64 t4 = vf64_add(vf64_splat(1.0), vf64_tanh(vf64_mul(t1, t2)));
    return vf64_mul(t3, t4);
}

#define OPF_KERNEL bias_add_gelu_f64, f64, (bias_add_gelu_vf64, ELEMENT(0, f64), CHANNEL(1, f64)), \
    (OUTPUT(0, f64))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opf_bias_add_gelu_kernels)[] = {
    {OPF_MAP_KERNELS(bias_add_gelu_f16), .by_row = bias_add_gelu_f16_by_row},
    {OPF_MAP_KERNELS(bias_add_gelu_bf16), .by_row = bias_add_gelu_bf16_by_row},
    {OPF_MAP_KERNELS(bias_add_gelu_f32), .by_row = bias_add_gelu_f32_by_row},
    {OPF_MAP_KERNELS(bias_add_gelu_f64), .by_row = bias_add_gelu_f64_by_row},
};

#endif
