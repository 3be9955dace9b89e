/* Generated from specs/mul.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 x_grad, y_grad;
} mul_backward_vf32_outputs;

/* x_grad = z_grad * y; y_grad = z_grad * x */
OPF_INLINE mul_backward_vf32_outputs mul_backward_vf32(vf32 x, vf32 y, vf32 z_grad) {
    return (mul_backward_vf32_outputs){vf32_mul(z_grad, y), vf32_mul(z_grad, x)};
}

#define OPF_KERNEL mul_backward_f16, f32, \
    (mul_backward_vf32, ELEMENT(0, f16), ELEMENT(1, f16), ELEMENT(2, f16)), \
    (OUTPUT(0, f16, .x_grad), OUTPUT(1, f16, .y_grad))
#include "cpu/loops/map.h"

#define OPF_KERNEL mul_backward_bf16, f32, \
    (mul_backward_vf32, ELEMENT(0, bf16_split), ELEMENT(1, bf16_split), ELEMENT(2, bf16_split)), \
    (OUTPUT(0, bf16_split, .x_grad), OUTPUT(1, bf16_split, .y_grad))
#include "cpu/loops/map.h"

#define OPF_KERNEL mul_backward_f32, f32, \
    (mul_backward_vf32, ELEMENT(0, f32), ELEMENT(1, f32), ELEMENT(2, f32)), \
    (OUTPUT(0, f32, .x_grad), OUTPUT(1, f32, .y_grad))
#include "cpu/loops/map.h"

typedef struct {
    vf64 x_grad, y_grad;
} mul_backward_vf64_outputs;

OPF_INLINE mul_backward_vf64_outputs mul_backward_vf64(vf64 x, vf64 y, vf64 z_grad) {
    return (mul_backward_vf64_outputs){vf64_mul(z_grad, y), vf64_mul(z_grad, x)};
}

#define OPF_KERNEL mul_backward_f64, f64, \
    (mul_backward_vf64, ELEMENT(0, f64), ELEMENT(1, f64), ELEMENT(2, f64)), \
    (OUTPUT(0, f64, .x_grad), OUTPUT(1, f64, .y_grad))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opfnn_mul_backward_kernels)[] = {
    {OPF_MAP_KERNELS(mul_backward_f16)},
    {OPF_MAP_KERNELS(mul_backward_bf16)},
    {OPF_MAP_KERNELS(mul_backward_f32)},
    {OPF_MAP_KERNELS(mul_backward_f64)},
};

#endif
