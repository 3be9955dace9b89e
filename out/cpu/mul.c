/* Generated from specs/mul.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* z = x * y */
OPF_INLINE vf32 mul_vf32(vf32 x, vf32 y) {
    return vf32_mul(x, y);
}

#define OPF_KERNEL mul_f16, f32, (mul_vf32, ELEMENT(0, f16), ELEMENT(1, f16)), (OUTPUT(0, f16))
#include "cpu/loops/map.h"

#define OPF_KERNEL mul_bf16, f32, (mul_vf32, ELEMENT(0, bf16_split), ELEMENT(1, bf16_split)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/map.h"

#define OPF_KERNEL mul_f32, f32, (mul_vf32, ELEMENT(0, f32), ELEMENT(1, f32)), (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 mul_vf64(vf64 x, vf64 y) {
    return vf64_mul(x, y);
}

#define OPF_KERNEL mul_f64, f64, (mul_vf64, ELEMENT(0, f64), ELEMENT(1, f64)), (OUTPUT(0, f64))
#include "cpu/loops/map.h"

OPF_INLINE vi8 mul_vi8(vi8 x, vi8 y) {
    return vi8_mul(x, y);
}

#define OPF_KERNEL mul_i8, i8, (mul_vi8, ELEMENT(0, i8), ELEMENT(1, i8)), (OUTPUT(0, i8))
#include "cpu/loops/map.h"

OPF_INLINE vi16 mul_vi16(vi16 x, vi16 y) {
    return vi16_mul(x, y);
}

#define OPF_KERNEL mul_i16, i16, (mul_vi16, ELEMENT(0, i16), ELEMENT(1, i16)), (OUTPUT(0, i16))
#include "cpu/loops/map.h"

OPF_INLINE vi32 mul_vi32(vi32 x, vi32 y) {
    return vi32_mul(x, y);
}

#define OPF_KERNEL mul_i32, i32, (mul_vi32, ELEMENT(0, i32), ELEMENT(1, i32)), (OUTPUT(0, i32))
#include "cpu/loops/map.h"

OPF_INLINE vi64 mul_vi64(vi64 x, vi64 y) {
    return vi64_mul(x, y);
}

#define OPF_KERNEL mul_i64, i64, (mul_vi64, ELEMENT(0, i64), ELEMENT(1, i64)), (OUTPUT(0, i64))
#include "cpu/loops/map.h"

OPF_INLINE vc64 mul_vc64(vc64 x, vc64 y) {
    return vc64_mul(x, y);
}

#define OPF_KERNEL mul_c64, c64, (mul_vc64, ELEMENT(0, c64), ELEMENT(1, c64)), (OUTPUT(0, c64))
#include "cpu/loops/map.h"

OPF_INLINE vc128 mul_vc128(vc128 x, vc128 y) {
    return vc128_mul(x, y);
}

#define OPF_KERNEL mul_c128, c128, (mul_vc128, ELEMENT(0, c128), ELEMENT(1, c128)), \
    (OUTPUT(0, c128))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opf_mul_kernels)[] = {
    {OPF_MAP_KERNELS(mul_f16)},
    {OPF_MAP_KERNELS(mul_bf16)},
    {OPF_MAP_KERNELS(mul_f32)},
    {OPF_MAP_KERNELS(mul_f64)},
    {OPF_MAP_KERNELS(mul_i8)},
    {OPF_MAP_KERNELS(mul_i16)},
    {OPF_MAP_KERNELS(mul_i32)},
    {OPF_MAP_KERNELS(mul_i64)},
    {OPF_MAP_KERNELS(mul_i8)}, /* the same bits for mul_u8 */
    {OPF_MAP_KERNELS(mul_i16)}, /* the same bits for mul_u16 */
    {OPF_MAP_KERNELS(mul_i32)}, /* the same bits for mul_u32 */
    {OPF_MAP_KERNELS(mul_i64)}, /* the same bits for mul_u64 */
    {OPF_MAP_KERNELS(mul_c64)},
    {OPF_MAP_KERNELS(mul_c128)},
};

#endif
