/* Generated from specs/relu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* features_grad = where(features <= 0, 0, activations_grad) */
OPF_INLINE vf32 relu_backward_vf32(vf32 features, vf32 activations_grad) {
    return vf32_where(vf32_le(features, vf32_splat(0.0)), vf32_splat(0.0), activations_grad);
}

#define OPF_KERNEL relu_backward_f16, f32, (relu_backward_vf32, ELEMENT(0, f16), ELEMENT(1, f16)), \
    (OUTPUT(0, f16))
#include "cpu/loops/map.h"

#define OPF_KERNEL relu_backward_bf16, f32, \
    (relu_backward_vf32, ELEMENT(0, bf16_split), ELEMENT(1, bf16_split)), (OUTPUT(0, bf16_split))
#include "cpu/loops/map.h"

#define OPF_KERNEL relu_backward_f32, f32, (relu_backward_vf32, ELEMENT(0, f32), ELEMENT(1, f32)), \
    (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 relu_backward_vf64(vf64 features, vf64 activations_grad) {
    return vf64_where(vf64_le(features, vf64_splat(0.0)), vf64_splat(0.0), activations_grad);
}

#define OPF_KERNEL relu_backward_f64, f64, (relu_backward_vf64, ELEMENT(0, f64), ELEMENT(1, f64)), \
    (OUTPUT(0, f64))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opfnn_relu_backward_kernels)[] = {
    {OPF_MAP_KERNELS(relu_backward_f16)},
    {OPF_MAP_KERNELS(relu_backward_bf16)},
    {OPF_MAP_KERNELS(relu_backward_f32)},
    {OPF_MAP_KERNELS(relu_backward_f64)},
};

#endif
