/* Generated from specs/add_v2.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* z = x + y */
OPF_INLINE vf32 add_v2_vf32(vf32 x, vf32 y) {
    return vf32_add(x, y);
}

#define OPF_KERNEL add_v2_f16, f32, (add_v2_vf32, ELEMENT(0, f16), ELEMENT(1, f16)), \
    (OUTPUT(0, f16))
#include "cpu/loops/map.h"

#define OPF_KERNEL add_v2_bf16, f32, \
    (add_v2_vf32, ELEMENT(0, bf16_split), ELEMENT(1, bf16_split)), (OUTPUT(0, bf16_split))
#include "cpu/loops/map.h"

#define OPF_KERNEL add_v2_f32, f32, (add_v2_vf32, ELEMENT(0, f32), ELEMENT(1, f32)), \
    (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 add_v2_vf64(vf64 x, vf64 y) {
    return vf64_add(x, y);
}

#define OPF_KERNEL add_v2_f64, f64, (add_v2_vf64, ELEMENT(0, f64), ELEMENT(1, f64)), \
    (OUTPUT(0, f64))
#include "cpu/loops/map.h"

OPF_INLINE vi8 add_v2_vi8(vi8 x, vi8 y) {
    return vi8_add(x, y);
}

#define OPF_KERNEL add_v2_i8, i8, (add_v2_vi8, ELEMENT(0, i8), ELEMENT(1, i8)), (OUTPUT(0, i8))
#include "cpu/loops/map.h"

OPF_INLINE vi16 add_v2_vi16(vi16 x, vi16 y) {
    return vi16_add(x, y);
}

#define OPF_KERNEL add_v2_i16, i16, (add_v2_vi16, ELEMENT(0, i16), ELEMENT(1, i16)), \
    (OUTPUT(0, i16))
#include "cpu/loops/map.h"

OPF_INLINE vi32 add_v2_vi32(vi32 x, vi32 y) {
    return vi32_add(x, y);
}

#define OPF_KERNEL add_v2_i32, i32, (add_v2_vi32, ELEMENT(0, i32), ELEMENT(1, i32)), \
    (OUTPUT(0, i32))
#include "cpu/loops/map.h"

OPF_INLINE vi64 add_v2_vi64(vi64 x, vi64 y) {
    return vi64_add(x, y);
}

#define OPF_KERNEL add_v2_i64, i64, (add_v2_vi64, ELEMENT(0, i64), ELEMENT(1, i64)), \
    (OUTPUT(0, i64))
#include "cpu/loops/map.h"

OPF_INLINE vc64 add_v2_vc64(vc64 x, vc64 y) {
    return vc64_add(x, y);
}

#define OPF_KERNEL add_v2_c64, c64, (add_v2_vc64, ELEMENT(0, c64), ELEMENT(1, c64)), \
    (OUTPUT(0, c64))
#include "cpu/loops/map.h"

OPF_INLINE vc128 add_v2_vc128(vc128 x, vc128 y) {
    return vc128_add(x, y);
}

#define OPF_KERNEL add_v2_c128, c128, (add_v2_vc128, ELEMENT(0, c128), ELEMENT(1, c128)), \
    (OUTPUT(0, c128))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opf_add_v2_kernels)[] = {
    {OPF_MAP_KERNELS(add_v2_f16)},
    {OPF_MAP_KERNELS(add_v2_bf16)},
    {OPF_MAP_KERNELS(add_v2_f32)},
    {OPF_MAP_KERNELS(add_v2_f64)},
    {OPF_MAP_KERNELS(add_v2_i8)},
    {OPF_MAP_KERNELS(add_v2_i16)},
    {OPF_MAP_KERNELS(add_v2_i32)},
    {OPF_MAP_KERNELS(add_v2_i64)},
    {OPF_MAP_KERNELS(add_v2_i8)}, /* the same bits for add_v2_u8 */
    {OPF_MAP_KERNELS(add_v2_i16)}, /* the same bits for add_v2_u16 */
    {OPF_MAP_KERNELS(add_v2_i32)}, /* the same bits for add_v2_u32 */
    {OPF_MAP_KERNELS(add_v2_i64)}, /* the same bits for add_v2_u64 */
    {OPF_MAP_KERNELS(add_v2_c64)},
    {OPF_MAP_KERNELS(add_v2_c128)},
};

#endif
