/* Generated from specs/relu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* activations = max(features, 0) */
OPF_INLINE vf32 relu_vf32(vf32 features) {
    return vf32_at_least(features, vf32_splat(0.0));
}

#define OPF_KERNEL relu_f16, f32, (relu_vf32, ELEMENT(0, f16)), (OUTPUT(0, f16))
#include "cpu/loops/map.h"

#define OPF_KERNEL relu_bf16, f32, (relu_vf32, ELEMENT(0, bf16_split)), (OUTPUT(0, bf16_split))
#include "cpu/loops/map.h"

#define OPF_KERNEL relu_f32, f32, (relu_vf32, ELEMENT(0, f32)), (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 relu_vf64(vf64 features) {
    return vf64_at_least(features, vf64_splat(0.0));
}

#define OPF_KERNEL relu_f64, f64, (relu_vf64, ELEMENT(0, f64)), (OUTPUT(0, f64))
#include "cpu/loops/map.h"

OPF_INLINE vi8 relu_vi8(vi8 features) {
    return vi8_max(features, vi8_splat(0));
}

#define OPF_KERNEL relu_i8, i8, (relu_vi8, ELEMENT(0, i8)), (OUTPUT(0, i8))
#include "cpu/loops/map.h"

OPF_INLINE vi16 relu_vi16(vi16 features) {
    return vi16_max(features, vi16_splat(0));
}

#define OPF_KERNEL relu_i16, i16, (relu_vi16, ELEMENT(0, i16)), (OUTPUT(0, i16))
#include "cpu/loops/map.h"

OPF_INLINE vi32 relu_vi32(vi32 features) {
    return vi32_max(features, vi32_splat(0));
}

#define OPF_KERNEL relu_i32, i32, (relu_vi32, ELEMENT(0, i32)), (OUTPUT(0, i32))
#include "cpu/loops/map.h"

OPF_INLINE vi64 relu_vi64(vi64 features) {
    return vi64_max(features, vi64_splat(0));
}

#define OPF_KERNEL relu_i64, i64, (relu_vi64, ELEMENT(0, i64)), (OUTPUT(0, i64))
#include "cpu/loops/map.h"

OPF_INLINE vu8 relu_vu8(vu8 features) {
    return vu8_max(features, vu8_splat(0));
}

#define OPF_KERNEL relu_u8, u8, (relu_vu8, ELEMENT(0, u8)), (OUTPUT(0, u8))
#include "cpu/loops/map.h"

OPF_INLINE vu16 relu_vu16(vu16 features) {
    return vu16_max(features, vu16_splat(0));
}

#define OPF_KERNEL relu_u16, u16, (relu_vu16, ELEMENT(0, u16)), (OUTPUT(0, u16))
#include "cpu/loops/map.h"

OPF_INLINE vu32 relu_vu32(vu32 features) {
    return vu32_max(features, vu32_splat(0));
}

#define OPF_KERNEL relu_u32, u32, (relu_vu32, ELEMENT(0, u32)), (OUTPUT(0, u32))
#include "cpu/loops/map.h"

OPF_INLINE vu64 relu_vu64(vu64 features) {
    return vu64_max(features, vu64_splat(0));
}

#define OPF_KERNEL relu_u64, u64, (relu_vu64, ELEMENT(0, u64)), (OUTPUT(0, u64))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opf_relu_kernels)[] = {
    {OPF_MAP_KERNELS(relu_f16)},
    {OPF_MAP_KERNELS(relu_bf16)},
    {OPF_MAP_KERNELS(relu_f32)},
    {OPF_MAP_KERNELS(relu_f64)},
    {OPF_MAP_KERNELS(relu_i8)},
    {OPF_MAP_KERNELS(relu_i16)},
    {OPF_MAP_KERNELS(relu_i32)},
    {OPF_MAP_KERNELS(relu_i64)},
    {OPF_MAP_KERNELS(relu_u8)},
    {OPF_MAP_KERNELS(relu_u16)},
    {OPF_MAP_KERNELS(relu_u32)},
    {OPF_MAP_KERNELS(relu_u64)},
};

#endif
