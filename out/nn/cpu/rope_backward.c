/* Generated from nn/rope.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 left_grad, right_grad;
} rope_backward_vf32_outputs;

/* left_grad = new_right_grad * sine + new_left_grad * cosine; right_grad = new_right_grad *
 * cosine - new_left_grad * sine */
OPF_INLINE rope_backward_vf32_outputs rope_backward_vf32(vf32 cosine, vf32 sine, vf32 new_left_grad,
                                                         vf32 new_right_grad) {
    return (rope_backward_vf32_outputs){
        vf32_add(vf32_mul(new_right_grad, sine), vf32_mul(new_left_grad, cosine)),
        vf32_sub(vf32_mul(new_right_grad, cosine), vf32_mul(new_left_grad, sine))};
}

#define OPF_KERNEL rope_backward_f16, f32, \
    (rope_backward_vf32, ELEMENT(2, f32), ELEMENT(3, f32), ELEMENT(4, f16), ELEMENT(5, f16)), \
    (OUTPUT(0, f16, .left_grad), OUTPUT(1, f16, .right_grad))
#include "cpu/loops/map.h"

#define OPF_KERNEL rope_backward_bf16, f32, \
    (rope_backward_vf32, ELEMENT(2, f32), ELEMENT(3, f32), ELEMENT(4, bf16), ELEMENT(5, bf16)), \
    (OUTPUT(0, bf16, .left_grad), OUTPUT(1, bf16, .right_grad))
#include "cpu/loops/map.h"

#define OPF_KERNEL rope_backward_f32, f32, \
    (rope_backward_vf32, ELEMENT(2, f32), ELEMENT(3, f32), ELEMENT(4, f32), ELEMENT(5, f32)), \
    (OUTPUT(0, f32, .left_grad), OUTPUT(1, f32, .right_grad))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opfnn_rope_backward_kernels)[] = {
    {OPF_MAP_KERNELS(rope_backward_f16)},
    {OPF_MAP_KERNELS(rope_backward_bf16)},
    {OPF_MAP_KERNELS(rope_backward_f32)},
};

#endif
