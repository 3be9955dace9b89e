/* Generated from nn/rope.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

typedef struct {
    vf32 new_left, new_right;
} rope_vf32_outputs;

/* new_left = left * cosine - right * sine; new_right = right * cosine + left * sine */
OPF_INLINE rope_vf32_outputs rope_vf32(vf32 left, vf32 right, vf32 cosine, vf32 sine) {
    return (rope_vf32_outputs){vf32_sub(vf32_mul(left, cosine), vf32_mul(right, sine)),
                               vf32_add(vf32_mul(right, cosine), vf32_mul(left, sine))};
}

#define OPF_KERNEL rope_f16, f32, \
    (rope_vf32, ELEMENT(0, f16), ELEMENT(1, f16), ELEMENT(2, f32), ELEMENT(3, f32)), \
    (OUTPUT(0, f16, .new_left), OUTPUT(1, f16, .new_right))
#include "cpu/loops/map.h"

#define OPF_KERNEL rope_bf16, f32, \
    (rope_vf32, ELEMENT(0, bf16), ELEMENT(1, bf16), ELEMENT(2, f32), ELEMENT(3, f32)), \
    (OUTPUT(0, bf16, .new_left), OUTPUT(1, bf16, .new_right))
#include "cpu/loops/map.h"

#define OPF_KERNEL rope_f32, f32, \
    (rope_vf32, ELEMENT(0, f32), ELEMENT(1, f32), ELEMENT(2, f32), ELEMENT(3, f32)), \
    (OUTPUT(0, f32, .new_left), OUTPUT(1, f32, .new_right))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opfnn_rope_kernels)[] = {
    {OPF_MAP_KERNELS(rope_f16)},
    {OPF_MAP_KERNELS(rope_bf16)},
    {OPF_MAP_KERNELS(rope_f32)},
};

#endif
