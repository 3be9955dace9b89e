/* Generated from specs/collective_reduce_bias_add.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* a + b */
OPF_INLINE vf32 collective_reduce_bias_add_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

/* output = merged + bias + residual */
OPF_INLINE vf32 collective_reduce_bias_add_finish_vf32(vf32 merged, vf32 bias, vf32 residual) {
    return vf32_add(vf32_add(merged, bias), residual);
}

#define OPF_KERNEL collective_reduce_bias_add_f16, f32, f16, \
    (collective_reduce_bias_add_merge_vf32, PARAM(0), PARAM(1)), \
    (collective_reduce_bias_add_finish_vf32, PARAM(0), CHANNEL(1, f16), ELEMENT(2, f16)), \
    (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_bias_add_bf16, f32, bf16_split, \
    (collective_reduce_bias_add_merge_vf32, PARAM(0), PARAM(1)), \
    (collective_reduce_bias_add_finish_vf32, PARAM(0), CHANNEL(1, bf16_split), ELEMENT(2, bf16_split)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_bias_add_f32, f32, f32, \
    (collective_reduce_bias_add_merge_vf32, PARAM(0), PARAM(1)), \
    (collective_reduce_bias_add_finish_vf32, PARAM(0), CHANNEL(1, f32), ELEMENT(2, f32)), \
    (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vf64 collective_reduce_bias_add_merge_vf64(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

OPF_INLINE vf64 collective_reduce_bias_add_finish_vf64(vf64 merged, vf64 bias, vf64 residual) {
    return vf64_add(vf64_add(merged, bias), residual);
}

#define OPF_KERNEL collective_reduce_bias_add_f64, f64, f64, \
    (collective_reduce_bias_add_merge_vf64, PARAM(0), PARAM(1)), \
    (collective_reduce_bias_add_finish_vf64, PARAM(0), CHANNEL(1, f64), ELEMENT(2, f64)), \
    (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

const opf_cpu_kernels OPF_ISA(opf_collective_reduce_bias_add_kernels)[] = {
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_bias_add_f16)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_bias_add_bf16)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_bias_add_f32)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_bias_add_f64)},
};

#endif
