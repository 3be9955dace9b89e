/* Generated from specs/bias_add_grad.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* a + b */
OPF_INLINE vf32 bias_add_grad_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

#define OPF_KERNEL bias_add_grad_f16, f32, 0.0, (OPF_JUST, ELEMENT(0, f16)), \
    (bias_add_grad_merge_vf32, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f16))
#include "cpu/loops/reduce.h"

#define OPF_EXACT_FOR_ONE_TERM
#define OPF_KERNEL bias_add_grad_bf16, f32, 0.0, (OPF_JUST, ELEMENT(0, bf16_split)), \
    (bias_add_grad_merge_vf32, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, bf16))
#include "cpu/loops/reduce.h"

#define OPF_KERNEL bias_add_grad_f32, f32, 0.0, (OPF_SUMS, ELEMENT(0, f32)), \
    (bias_add_grad_merge_vf32, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/reduce.h"

OPF_INLINE vf64 bias_add_grad_merge_vf64(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

#define OPF_KERNEL bias_add_grad_f64, f64, 0.0, (OPF_SUMS, ELEMENT(0, f64)), \
    (bias_add_grad_merge_vf64, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f64))
#include "cpu/loops/reduce.h"

OPF_INLINE vi8 bias_add_grad_merge_vi8(vi8 a, vi8 b) {
    return vi8_add(a, b);
}

#define OPF_KERNEL bias_add_grad_i8, i8, 0, (OPF_SUMS, ELEMENT(0, i8)), \
    (bias_add_grad_merge_vi8, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i8))
#include "cpu/loops/reduce.h"

OPF_INLINE vi16 bias_add_grad_merge_vi16(vi16 a, vi16 b) {
    return vi16_add(a, b);
}

#define OPF_KERNEL bias_add_grad_i16, i16, 0, (OPF_SUMS, ELEMENT(0, i16)), \
    (bias_add_grad_merge_vi16, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i16))
#include "cpu/loops/reduce.h"

OPF_INLINE vi32 bias_add_grad_merge_vi32(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

#define OPF_KERNEL bias_add_grad_i32, i32, 0, (OPF_SUMS, ELEMENT(0, i32)), \
    (bias_add_grad_merge_vi32, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i32))
#include "cpu/loops/reduce.h"

OPF_INLINE vi64 bias_add_grad_merge_vi64(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

#define OPF_KERNEL bias_add_grad_i64, i64, 0, (OPF_SUMS, ELEMENT(0, i64)), \
    (bias_add_grad_merge_vi64, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i64))
#include "cpu/loops/reduce.h"

OPF_INLINE vc64 bias_add_grad_merge_vc64(vc64 a, vc64 b) {
    return vc64_add(a, b);
}

#define OPF_KERNEL bias_add_grad_c64, c64, 0.0, (OPF_SUMS, ELEMENT(0, c64)), \
    (bias_add_grad_merge_vc64, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, c64))
#include "cpu/loops/reduce.h"

OPF_INLINE vc128 bias_add_grad_merge_vc128(vc128 a, vc128 b) {
    return vc128_add(a, b);
}

#define OPF_KERNEL bias_add_grad_c128, c128, 0.0, (OPF_SUMS, ELEMENT(0, c128)), \
    (bias_add_grad_merge_vc128, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, c128))
#include "cpu/loops/reduce.h"

const opf_cpu_kernels OPF_ISA(opf_bias_add_grad_kernels)[] = {
    {OPF_REDUCE_KERNELS(bias_add_grad_f16)},
    {OPF_REDUCE_KERNELS(bias_add_grad_bf16)},
    {OPF_REDUCE_KERNELS(bias_add_grad_f32)},
    {OPF_REDUCE_KERNELS(bias_add_grad_f64)},
    {OPF_REDUCE_KERNELS(bias_add_grad_i8)},
    {OPF_REDUCE_KERNELS(bias_add_grad_i16)},
    {OPF_REDUCE_KERNELS(bias_add_grad_i32)},
    {OPF_REDUCE_KERNELS(bias_add_grad_i64)},
    {OPF_REDUCE_KERNELS(bias_add_grad_i8)}, /* the same bits for bias_add_grad_u8 */
    {OPF_REDUCE_KERNELS(bias_add_grad_i16)}, /* the same bits for bias_add_grad_u16 */
    {OPF_REDUCE_KERNELS(bias_add_grad_i32)}, /* the same bits for bias_add_grad_u32 */
    {OPF_REDUCE_KERNELS(bias_add_grad_i64)}, /* the same bits for bias_add_grad_u64 */
    {OPF_REDUCE_KERNELS(bias_add_grad_c64)},
    {OPF_REDUCE_KERNELS(bias_add_grad_c128)},
};

#endif
