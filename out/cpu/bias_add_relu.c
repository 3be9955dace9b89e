/* Generated from specs/bias_add_relu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* output = max(value + bias, 0) */
OPF_INLINE vf32 bias_add_relu_vf32(vf32 value, vf32 bias) {
    return vf32_at_least(vf32_add(value, bias), vf32_splat(0.0));
}

#define OPF_KERNEL bias_add_relu_f16, f32, (bias_add_relu_vf32, ELEMENT(0, f16), CHANNEL(1, f16)), \
    (OUTPUT(0, f16))
#include "cpu/loops/map.h"

#define OPF_KERNEL bias_add_relu_bf16, f32, \
    (bias_add_relu_vf32, ELEMENT(0, bf16_split), CHANNEL(1, bf16_split)), (OUTPUT(0, bf16_split))
#include "cpu/loops/map.h"

#define OPF_KERNEL bias_add_relu_f32, f32, (bias_add_relu_vf32, ELEMENT(0, f32), CHANNEL(1, f32)), \
    (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 bias_add_relu_vf64(vf64 value, vf64 bias) {
    return vf64_at_least(vf64_add(value, bias), vf64_splat(0.0));
}

#define OPF_KERNEL bias_add_relu_f64, f64, (bias_add_relu_vf64, ELEMENT(0, f64), CHANNEL(1, f64)), \
    (OUTPUT(0, f64))
#include "cpu/loops/map.h"

OPF_INLINE vi8 bias_add_relu_vi8(vi8 value, vi8 bias) {
    return vi8_max(vi8_add(value, bias), vi8_splat(0));
}

#define OPF_KERNEL bias_add_relu_i8, i8, (bias_add_relu_vi8, ELEMENT(0, i8), CHANNEL(1, i8)), \
    (OUTPUT(0, i8))
#include "cpu/loops/map.h"

OPF_INLINE vi16 bias_add_relu_vi16(vi16 value, vi16 bias) {
    return vi16_max(vi16_add(value, bias), vi16_splat(0));
}

#define OPF_KERNEL bias_add_relu_i16, i16, (bias_add_relu_vi16, ELEMENT(0, i16), CHANNEL(1, i16)), \
    (OUTPUT(0, i16))
#include "cpu/loops/map.h"

OPF_INLINE vi32 bias_add_relu_vi32(vi32 value, vi32 bias) {
    return vi32_max(vi32_add(value, bias), vi32_splat(0));
}

#define OPF_KERNEL bias_add_relu_i32, i32, (bias_add_relu_vi32, ELEMENT(0, i32), CHANNEL(1, i32)), \
    (OUTPUT(0, i32))
#include "cpu/loops/map.h"

OPF_INLINE vi64 bias_add_relu_vi64(vi64 value, vi64 bias) {
    return vi64_max(vi64_add(value, bias), vi64_splat(0));
}

#define OPF_KERNEL bias_add_relu_i64, i64, (bias_add_relu_vi64, ELEMENT(0, i64), CHANNEL(1, i64)), \
    (OUTPUT(0, i64))
#include "cpu/loops/map.h"

OPF_INLINE vu8 bias_add_relu_vu8(vu8 value, vu8 bias) {
    return vu8_max(vu8_add(value, bias), vu8_splat(0));
}

#define OPF_KERNEL bias_add_relu_u8, u8, (bias_add_relu_vu8, ELEMENT(0, u8), CHANNEL(1, u8)), \
    (OUTPUT(0, u8))
#include "cpu/loops/map.h"

OPF_INLINE vu16 bias_add_relu_vu16(vu16 value, vu16 bias) {
    return vu16_max(vu16_add(value, bias), vu16_splat(0));
}

#define OPF_KERNEL bias_add_relu_u16, u16, (bias_add_relu_vu16, ELEMENT(0, u16), CHANNEL(1, u16)), \
    (OUTPUT(0, u16))
#include "cpu/loops/map.h"

OPF_INLINE vu32 bias_add_relu_vu32(vu32 value, vu32 bias) {
    return vu32_max(vu32_add(value, bias), vu32_splat(0));
}

#define OPF_KERNEL bias_add_relu_u32, u32, (bias_add_relu_vu32, ELEMENT(0, u32), CHANNEL(1, u32)), \
    (OUTPUT(0, u32))
#include "cpu/loops/map.h"

OPF_INLINE vu64 bias_add_relu_vu64(vu64 value, vu64 bias) {
    return vu64_max(vu64_add(value, bias), vu64_splat(0));
}

#define OPF_KERNEL bias_add_relu_u64, u64, (bias_add_relu_vu64, ELEMENT(0, u64), CHANNEL(1, u64)), \
    (OUTPUT(0, u64))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opf_bias_add_relu_kernels)[] = {
    {OPF_MAP_KERNELS(bias_add_relu_f16), .by_row = bias_add_relu_f16_by_row},
    {OPF_MAP_KERNELS(bias_add_relu_bf16), .by_row = bias_add_relu_bf16_by_row},
    {OPF_MAP_KERNELS(bias_add_relu_f32), .by_row = bias_add_relu_f32_by_row},
    {OPF_MAP_KERNELS(bias_add_relu_f64), .by_row = bias_add_relu_f64_by_row},
    {OPF_MAP_KERNELS(bias_add_relu_i8), .by_row = bias_add_relu_i8_by_row},
    {OPF_MAP_KERNELS(bias_add_relu_i16), .by_row = bias_add_relu_i16_by_row},
    {OPF_MAP_KERNELS(bias_add_relu_i32), .by_row = bias_add_relu_i32_by_row},
    {OPF_MAP_KERNELS(bias_add_relu_i64), .by_row = bias_add_relu_i64_by_row},
    {OPF_MAP_KERNELS(bias_add_relu_u8), .by_row = bias_add_relu_u8_by_row},
    {OPF_MAP_KERNELS(bias_add_relu_u16), .by_row = bias_add_relu_u16_by_row},
    {OPF_MAP_KERNELS(bias_add_relu_u32), .by_row = bias_add_relu_u32_by_row},
    {OPF_MAP_KERNELS(bias_add_relu_u64), .by_row = bias_add_relu_u64_by_row},
};

#endif
