/* Generated from nn/cast.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* y = cast(f16, x) */
OPF_INLINE vf32 cast_vf32_f16_f16(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f16_f16, f32, (cast_vf32_f16_f16, ELEMENT(0, f16)), (OUTPUT(0, f16))
#include "cpu/loops/map.h"

/* y = cast(bf16, x) */
OPF_INLINE vf32 cast_vf32_f16_bf16(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f16_bf16, f32, (cast_vf32_f16_bf16, ELEMENT(0, f16)), (OUTPUT(0, bf16))
#include "cpu/loops/map.h"

/* y = cast(f32, x) */
OPF_INLINE vf32 cast_vf32_f16_f32(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f16_f32, f32, (cast_vf32_f16_f32, ELEMENT(0, f16)), (OUTPUT(0, f32))
#include "cpu/loops/map.h"

/* y = cast(f64, x) */
OPF_INLINE vf64 cast_vf64_f16_f64(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f16_f64, f64, (cast_vf64_f16_f64, ELEMENT(0, f16)), (OUTPUT(0, f64))
#include "cpu/loops/map.h"

/* y = cast(i8, x) */
OPF_INLINE vf32 cast_vf32_f16_i8(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f16_i8, f32, (cast_vf32_f16_i8, ELEMENT(0, f16)), (OUTPUT(0, i8))
#include "cpu/loops/map.h"

/* y = cast(i32, x) */
OPF_INLINE vf32 cast_vf32_f16_i32(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f16_i32, f32, (cast_vf32_f16_i32, ELEMENT(0, f16)), (OUTPUT(0, i32))
#include "cpu/loops/map.h"

/* y = cast(i64, x) */
OPF_INLINE vf32 cast_vf32_f16_i64(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f16_i64, f32, (cast_vf32_f16_i64, ELEMENT(0, f16)), (OUTPUT(0, i64))
#include "cpu/loops/map.h"

/* y = cast(f8e4m3, x) */
OPF_INLINE vf32 cast_vf32_f16_f8e4m3(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f16_f8e4m3, f32, (cast_vf32_f16_f8e4m3, ELEMENT(0, f16)), \
    (OUTPUT(0, f8e4m3))
#include "cpu/loops/map.h"

/* y = cast(f8e5m2, x) */
OPF_INLINE vf32 cast_vf32_f16_f8e5m2(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f16_f8e5m2, f32, (cast_vf32_f16_f8e5m2, ELEMENT(0, f16)), \
    (OUTPUT(0, f8e5m2))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_bf16_f16(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_bf16_f16, f32, (cast_vf32_bf16_f16, ELEMENT(0, bf16)), (OUTPUT(0, f16))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_bf16_bf16(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_bf16_bf16, f32, (cast_vf32_bf16_bf16, ELEMENT(0, bf16_split)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_bf16_f32(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_bf16_f32, f32, (cast_vf32_bf16_f32, ELEMENT(0, bf16)), (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_bf16_f64(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_bf16_f64, f64, (cast_vf64_bf16_f64, ELEMENT(0, bf16)), (OUTPUT(0, f64))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_bf16_i8(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_bf16_i8, f32, (cast_vf32_bf16_i8, ELEMENT(0, bf16)), (OUTPUT(0, i8))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_bf16_i32(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_bf16_i32, f32, (cast_vf32_bf16_i32, ELEMENT(0, bf16)), (OUTPUT(0, i32))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_bf16_i64(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_bf16_i64, f32, (cast_vf32_bf16_i64, ELEMENT(0, bf16)), (OUTPUT(0, i64))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_bf16_f8e4m3(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_bf16_f8e4m3, f32, (cast_vf32_bf16_f8e4m3, ELEMENT(0, bf16)), \
    (OUTPUT(0, f8e4m3))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_bf16_f8e5m2(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_bf16_f8e5m2, f32, (cast_vf32_bf16_f8e5m2, ELEMENT(0, bf16)), \
    (OUTPUT(0, f8e5m2))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f32_f16(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f32_f16, f32, (cast_vf32_f32_f16, ELEMENT(0, f32)), (OUTPUT(0, f16))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f32_bf16(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f32_bf16, f32, (cast_vf32_f32_bf16, ELEMENT(0, f32)), (OUTPUT(0, bf16))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f32_f32(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f32_f32, f32, (cast_vf32_f32_f32, ELEMENT(0, f32)), (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_f32_f64(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f32_f64, f64, (cast_vf64_f32_f64, ELEMENT(0, f32)), (OUTPUT(0, f64))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f32_i8(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f32_i8, f32, (cast_vf32_f32_i8, ELEMENT(0, f32)), (OUTPUT(0, i8))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f32_i32(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f32_i32, f32, (cast_vf32_f32_i32, ELEMENT(0, f32)), (OUTPUT(0, i32))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f32_i64(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f32_i64, f32, (cast_vf32_f32_i64, ELEMENT(0, f32)), (OUTPUT(0, i64))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f32_f8e4m3(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f32_f8e4m3, f32, (cast_vf32_f32_f8e4m3, ELEMENT(0, f32)), \
    (OUTPUT(0, f8e4m3))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f32_f8e5m2(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f32_f8e5m2, f32, (cast_vf32_f32_f8e5m2, ELEMENT(0, f32)), \
    (OUTPUT(0, f8e5m2))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_f64_f16(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f64_f16, f64, (cast_vf64_f64_f16, ELEMENT(0, f64)), (OUTPUT(0, f16))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_f64_bf16(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f64_bf16, f64, (cast_vf64_f64_bf16, ELEMENT(0, f64)), (OUTPUT(0, bf16))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_f64_f32(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f64_f32, f64, (cast_vf64_f64_f32, ELEMENT(0, f64)), (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_f64_f64(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f64_f64, f64, (cast_vf64_f64_f64, ELEMENT(0, f64)), (OUTPUT(0, f64))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_f64_i8(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f64_i8, f64, (cast_vf64_f64_i8, ELEMENT(0, f64)), (OUTPUT(0, i8))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_f64_i32(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f64_i32, f64, (cast_vf64_f64_i32, ELEMENT(0, f64)), (OUTPUT(0, i32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_f64_i64(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f64_i64, f64, (cast_vf64_f64_i64, ELEMENT(0, f64)), (OUTPUT(0, i64))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_f64_f8e4m3(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f64_f8e4m3, f64, (cast_vf64_f64_f8e4m3, ELEMENT(0, f64)), \
    (OUTPUT(0, f8e4m3))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_f64_f8e5m2(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f64_f8e5m2, f64, (cast_vf64_f64_f8e5m2, ELEMENT(0, f64)), \
    (OUTPUT(0, f8e5m2))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_i8_f16(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_i8_f16, f32, (cast_vf32_i8_f16, ELEMENT(0, i8)), (OUTPUT(0, f16))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_i8_bf16(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_i8_bf16, f32, (cast_vf32_i8_bf16, ELEMENT(0, i8)), (OUTPUT(0, bf16))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_i8_f32(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_i8_f32, f32, (cast_vf32_i8_f32, ELEMENT(0, i8)), (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_i8_f64(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_i8_f64, f64, (cast_vf64_i8_f64, ELEMENT(0, i8)), (OUTPUT(0, f64))
#include "cpu/loops/map.h"

OPF_INLINE vi8 cast_vi8_i8_i8(vi8 x) {
    return x;
}

#define OPF_KERNEL cast_i8_i8, i8, (cast_vi8_i8_i8, ELEMENT(0, i8)), (OUTPUT(0, i8))
#include "cpu/loops/map.h"

OPF_INLINE vi32 cast_vi32_i8_i32(vi32 x) {
    return x;
}

OPF_DEFINE_CONVERSION(vi32, int32_t, i8, int8_t)
#define OPF_KERNEL cast_i8_i32, i32, (cast_vi32_i8_i32, ELEMENT(0, i8)), (OUTPUT(0, i32))
#include "cpu/loops/map.h"

OPF_INLINE vi64 cast_vi64_i8_i64(vi64 x) {
    return x;
}

OPF_DEFINE_CONVERSION(vi64, int64_t, i8, int8_t)
#define OPF_KERNEL cast_i8_i64, i64, (cast_vi64_i8_i64, ELEMENT(0, i8)), (OUTPUT(0, i64))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_i8_f8e4m3(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_i8_f8e4m3, f32, (cast_vf32_i8_f8e4m3, ELEMENT(0, i8)), (OUTPUT(0, f8e4m3))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_i8_f8e5m2(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_i8_f8e5m2, f32, (cast_vf32_i8_f8e5m2, ELEMENT(0, i8)), (OUTPUT(0, f8e5m2))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e4m3_f16(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e4m3_f16, f32, (cast_vf32_f8e4m3_f16, ELEMENT(0, f8e4m3)), \
    (OUTPUT(0, f16))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e4m3_bf16(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e4m3_bf16, f32, (cast_vf32_f8e4m3_bf16, ELEMENT(0, f8e4m3)), \
    (OUTPUT(0, bf16))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e4m3_f32(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e4m3_f32, f32, (cast_vf32_f8e4m3_f32, ELEMENT(0, f8e4m3)), \
    (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_f8e4m3_f64(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f8e4m3_f64, f64, (cast_vf64_f8e4m3_f64, ELEMENT(0, f8e4m3)), \
    (OUTPUT(0, f64))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e4m3_i8(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e4m3_i8, f32, (cast_vf32_f8e4m3_i8, ELEMENT(0, f8e4m3)), (OUTPUT(0, i8))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e4m3_i32(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e4m3_i32, f32, (cast_vf32_f8e4m3_i32, ELEMENT(0, f8e4m3)), \
    (OUTPUT(0, i32))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e4m3_i64(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e4m3_i64, f32, (cast_vf32_f8e4m3_i64, ELEMENT(0, f8e4m3)), \
    (OUTPUT(0, i64))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e4m3_f8e4m3(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e4m3_f8e4m3, f32, (cast_vf32_f8e4m3_f8e4m3, ELEMENT(0, f8e4m3)), \
    (OUTPUT(0, f8e4m3))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e4m3_f8e5m2(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e4m3_f8e5m2, f32, (cast_vf32_f8e4m3_f8e5m2, ELEMENT(0, f8e4m3)), \
    (OUTPUT(0, f8e5m2))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e5m2_f16(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e5m2_f16, f32, (cast_vf32_f8e5m2_f16, ELEMENT(0, f8e5m2)), \
    (OUTPUT(0, f16))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e5m2_bf16(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e5m2_bf16, f32, (cast_vf32_f8e5m2_bf16, ELEMENT(0, f8e5m2)), \
    (OUTPUT(0, bf16))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e5m2_f32(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e5m2_f32, f32, (cast_vf32_f8e5m2_f32, ELEMENT(0, f8e5m2)), \
    (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 cast_vf64_f8e5m2_f64(vf64 x) {
    return x;
}

#define OPF_KERNEL cast_f8e5m2_f64, f64, (cast_vf64_f8e5m2_f64, ELEMENT(0, f8e5m2)), \
    (OUTPUT(0, f64))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e5m2_i8(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e5m2_i8, f32, (cast_vf32_f8e5m2_i8, ELEMENT(0, f8e5m2)), (OUTPUT(0, i8))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e5m2_i32(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e5m2_i32, f32, (cast_vf32_f8e5m2_i32, ELEMENT(0, f8e5m2)), \
    (OUTPUT(0, i32))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e5m2_i64(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e5m2_i64, f32, (cast_vf32_f8e5m2_i64, ELEMENT(0, f8e5m2)), \
    (OUTPUT(0, i64))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e5m2_f8e4m3(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e5m2_f8e4m3, f32, (cast_vf32_f8e5m2_f8e4m3, ELEMENT(0, f8e5m2)), \
    (OUTPUT(0, f8e4m3))
#include "cpu/loops/map.h"

OPF_INLINE vf32 cast_vf32_f8e5m2_f8e5m2(vf32 x) {
    return x;
}

#define OPF_KERNEL cast_f8e5m2_f8e5m2, f32, (cast_vf32_f8e5m2_f8e5m2, ELEMENT(0, f8e5m2)), \
    (OUTPUT(0, f8e5m2))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opfnn_cast_kernels)[] = {
    {OPF_MAP_KERNELS(cast_f16_f16)},
    {OPF_MAP_KERNELS(cast_f16_bf16)},
    {OPF_MAP_KERNELS(cast_f16_f32)},
    {OPF_MAP_KERNELS(cast_f16_f64)},
    {OPF_MAP_KERNELS(cast_f16_i8)},
    {OPF_MAP_KERNELS(cast_f16_i32)},
    {OPF_MAP_KERNELS(cast_f16_i64)},
    {OPF_MAP_KERNELS(cast_f16_f8e4m3)},
    {OPF_MAP_KERNELS(cast_f16_f8e5m2)},
    {OPF_MAP_KERNELS(cast_bf16_f16)},
    {OPF_MAP_KERNELS(cast_bf16_bf16)},
    {OPF_MAP_KERNELS(cast_bf16_f32)},
    {OPF_MAP_KERNELS(cast_bf16_f64)},
    {OPF_MAP_KERNELS(cast_bf16_i8)},
    {OPF_MAP_KERNELS(cast_bf16_i32)},
    {OPF_MAP_KERNELS(cast_bf16_i64)},
    {OPF_MAP_KERNELS(cast_bf16_f8e4m3)},
    {OPF_MAP_KERNELS(cast_bf16_f8e5m2)},
    {OPF_MAP_KERNELS(cast_f32_f16)},
    {OPF_MAP_KERNELS(cast_f32_bf16)},
    {OPF_MAP_KERNELS(cast_f32_f32)},
    {OPF_MAP_KERNELS(cast_f32_f64)},
    {OPF_MAP_KERNELS(cast_f32_i8)},
    {OPF_MAP_KERNELS(cast_f32_i32)},
    {OPF_MAP_KERNELS(cast_f32_i64)},
    {OPF_MAP_KERNELS(cast_f32_f8e4m3)},
    {OPF_MAP_KERNELS(cast_f32_f8e5m2)},
    {OPF_MAP_KERNELS(cast_f64_f16)},
    {OPF_MAP_KERNELS(cast_f64_bf16)},
    {OPF_MAP_KERNELS(cast_f64_f32)},
    {OPF_MAP_KERNELS(cast_f64_f64)},
    {OPF_MAP_KERNELS(cast_f64_i8)},
    {OPF_MAP_KERNELS(cast_f64_i32)},
    {OPF_MAP_KERNELS(cast_f64_i64)},
    {OPF_MAP_KERNELS(cast_f64_f8e4m3)},
    {OPF_MAP_KERNELS(cast_f64_f8e5m2)},
    {OPF_MAP_KERNELS(cast_i8_f16)},
    {OPF_MAP_KERNELS(cast_i8_bf16)},
    {OPF_MAP_KERNELS(cast_i8_f32)},
    {OPF_MAP_KERNELS(cast_i8_f64)},
    {OPF_MAP_KERNELS(cast_i8_i8)},
    {OPF_MAP_KERNELS(cast_i8_i32)},
    {OPF_MAP_KERNELS(cast_i8_i64)},
    {OPF_MAP_KERNELS(cast_i8_f8e4m3)},
    {OPF_MAP_KERNELS(cast_i8_f8e5m2)},
    {OPF_MAP_KERNELS(cast_f8e4m3_f16)},
    {OPF_MAP_KERNELS(cast_f8e4m3_bf16)},
    {OPF_MAP_KERNELS(cast_f8e4m3_f32)},
    {OPF_MAP_KERNELS(cast_f8e4m3_f64)},
    {OPF_MAP_KERNELS(cast_f8e4m3_i8)},
    {OPF_MAP_KERNELS(cast_f8e4m3_i32)},
    {OPF_MAP_KERNELS(cast_f8e4m3_i64)},
    {OPF_MAP_KERNELS(cast_f8e4m3_f8e4m3)},
    {OPF_MAP_KERNELS(cast_f8e4m3_f8e5m2)},
    {OPF_MAP_KERNELS(cast_f8e5m2_f16)},
    {OPF_MAP_KERNELS(cast_f8e5m2_bf16)},
    {OPF_MAP_KERNELS(cast_f8e5m2_f32)},
    {OPF_MAP_KERNELS(cast_f8e5m2_f64)},
    {OPF_MAP_KERNELS(cast_f8e5m2_i8)},
    {OPF_MAP_KERNELS(cast_f8e5m2_i32)},
    {OPF_MAP_KERNELS(cast_f8e5m2_i64)},
    {OPF_MAP_KERNELS(cast_f8e5m2_f8e4m3)},
    {OPF_MAP_KERNELS(cast_f8e5m2_f8e5m2)},
};

#endif
