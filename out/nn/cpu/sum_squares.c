/* Generated from nn/sum_squares.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* x * x */
OPF_INLINE vf32 sum_squares_term_vf32(vf32 x) {
    return vf32_mul(x, x);
}

/* a + b */
OPF_INLINE vf32 sum_squares_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

#define OPF_KERNEL sum_squares_f16, f32, 0.0, (sum_squares_term_vf32, ELEMENT(0, f16)), \
    (sum_squares_merge_vf32, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/reduce.h"

#define OPF_KERNEL sum_squares_bf16, f32, 0.0, (sum_squares_term_vf32, ELEMENT(0, bf16)), \
    (sum_squares_merge_vf32, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/reduce.h"

#define OPF_KERNEL sum_squares_f32, f32, 0.0, (sum_squares_term_vf32, ELEMENT(0, f32)), \
    (sum_squares_merge_vf32, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/reduce.h"

const opf_cpu_kernels OPF_ISA(opfnn_sum_squares_kernels)[] = {
    {OPF_REDUCE_KERNELS(sum_squares_f16)},
    {OPF_REDUCE_KERNELS(sum_squares_bf16)},
    {OPF_REDUCE_KERNELS(sum_squares_f32)},
};

#endif
