/* Generated from specs/gelu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* t1 = fma(features * features, 0.035677408136300125, 0.7978845608028654); activations = 0.5 *
 * max(features, -100) * (1 + tanh(features * t1)) */
OPF_INLINE vf32 gelu_vf32(vf32 features) {
    const vf32 t1 = vf32_fma(vf32_mul(features, features), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t2 = vf32_at_least(features, vf32_splat(-100.0));
    const vf32 t3 = vf32_add(vf32_splat(1.0), vf32_tanh(vf32_mul(features, t1)));
    return vf32_mul(vf32_mul(vf32_splat((float)0.5), t2), t3);
}

#define OPF_KERNEL gelu_f16, f32, (gelu_vf32, ELEMENT(0, f16)), (OUTPUT(0, f16))
#include "cpu/loops/map.h"

#define OPF_KERNEL gelu_bf16, f32, (gelu_vf32, ELEMENT(0, bf16_split)), (OUTPUT(0, bf16_split))
#include "cpu/loops/map.h"

#define OPF_KERNEL gelu_f32, f32, (gelu_vf32, ELEMENT(0, f32)), (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 gelu_vf64(vf64 features) {
    const vf64 t1 = vf64_fma(vf64_mul(features, features), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t2 = vf64_at_least(features, vf64_splat(-100.0));
    const vf64 t3 = vf64_add(vf64_splat(1.0), vf64_tanh(vf64_mul(features, t1)));
    return vf64_mul(vf64_mul(vf64_splat(0.5), t2), t3);
}

#define OPF_KERNEL gelu_f64, f64, (gelu_vf64, ELEMENT(0, f64)), (OUTPUT(0, f64))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opf_gelu_kernels)[] = {
    {OPF_MAP_KERNELS(gelu_f16)},
    {OPF_MAP_KERNELS(gelu_bf16)},
    {OPF_MAP_KERNELS(gelu_f32)},
    {OPF_MAP_KERNELS(gelu_f64)},
};

#endif
