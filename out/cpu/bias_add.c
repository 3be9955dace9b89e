/* Generated from specs/bias_add.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* output = value + bias */
OPF_INLINE vf32 bias_add_vf32(vf32 value, vf32 bias) {
    return vf32_add(value, bias);
}

#define OPF_KERNEL bias_add_f16, f32, (bias_add_vf32, ELEMENT(0, f16), CHANNEL(1, f16)), \
    (OUTPUT(0, f16))
#include "cpu/loops/map.h"

#define OPF_KERNEL bias_add_bf16, f32, \
    (bias_add_vf32, ELEMENT(0, bf16_split), CHANNEL(1, bf16_split)), (OUTPUT(0, bf16_split))
#include "cpu/loops/map.h"

#define OPF_KERNEL bias_add_f32, f32, (bias_add_vf32, ELEMENT(0, f32), CHANNEL(1, f32)), \
    (OUTPUT(0, f32))
#include "cpu/loops/map.h"

OPF_INLINE vf64 bias_add_vf64(vf64 value, vf64 bias) {
    return vf64_add(value, bias);
}

#define OPF_KERNEL bias_add_f64, f64, (bias_add_vf64, ELEMENT(0, f64), CHANNEL(1, f64)), \
    (OUTPUT(0, f64))
#include "cpu/loops/map.h"

OPF_INLINE vi8 bias_add_vi8(vi8 value, vi8 bias) {
    return vi8_add(value, bias);
}

#define OPF_KERNEL bias_add_i8, i8, (bias_add_vi8, ELEMENT(0, i8), CHANNEL(1, i8)), \
    (OUTPUT(0, i8))
#include "cpu/loops/map.h"

OPF_INLINE vi16 bias_add_vi16(vi16 value, vi16 bias) {
    return vi16_add(value, bias);
}

#define OPF_KERNEL bias_add_i16, i16, (bias_add_vi16, ELEMENT(0, i16), CHANNEL(1, i16)), \
    (OUTPUT(0, i16))
#include "cpu/loops/map.h"

OPF_INLINE vi32 bias_add_vi32(vi32 value, vi32 bias) {
    return vi32_add(value, bias);
}

#define OPF_KERNEL bias_add_i32, i32, (bias_add_vi32, ELEMENT(0, i32), CHANNEL(1, i32)), \
    (OUTPUT(0, i32))
#include "cpu/loops/map.h"

OPF_INLINE vi64 bias_add_vi64(vi64 value, vi64 bias) {
    return vi64_add(value, bias);
}

#define OPF_KERNEL bias_add_i64, i64, (bias_add_vi64, ELEMENT(0, i64), CHANNEL(1, i64)), \
    (OUTPUT(0, i64))
#include "cpu/loops/map.h"

OPF_INLINE vc64 bias_add_vc64(vc64 value, vc64 bias) {
    return vc64_add(value, bias);
}

#define OPF_KERNEL bias_add_c64, c64, (bias_add_vc64, ELEMENT(0, c64), CHANNEL(1, c64)), \
    (OUTPUT(0, c64))
#include "cpu/loops/map.h"

OPF_INLINE vc128 bias_add_vc128(vc128 value, vc128 bias) {
    return vc128_add(value, bias);
}

#define OPF_KERNEL bias_add_c128, c128, (bias_add_vc128, ELEMENT(0, c128), CHANNEL(1, c128)), \
    (OUTPUT(0, c128))
#include "cpu/loops/map.h"

const opf_cpu_kernels OPF_ISA(opf_bias_add_kernels)[] = {
    {OPF_MAP_KERNELS(bias_add_f16), .by_row = bias_add_f16_by_row},
    {OPF_MAP_KERNELS(bias_add_bf16), .by_row = bias_add_bf16_by_row},
    {OPF_MAP_KERNELS(bias_add_f32), .by_row = bias_add_f32_by_row},
    {OPF_MAP_KERNELS(bias_add_f64), .by_row = bias_add_f64_by_row},
    {OPF_MAP_KERNELS(bias_add_i8), .by_row = bias_add_i8_by_row},
    {OPF_MAP_KERNELS(bias_add_i16), .by_row = bias_add_i16_by_row},
    {OPF_MAP_KERNELS(bias_add_i32), .by_row = bias_add_i32_by_row},
    {OPF_MAP_KERNELS(bias_add_i64), .by_row = bias_add_i64_by_row},
    {OPF_MAP_KERNELS(bias_add_i8), .by_row = bias_add_i8_by_row}, /* the same bits for bias_add_u8 */
    {OPF_MAP_KERNELS(bias_add_i16), .by_row = bias_add_i16_by_row}, /* the same bits for bias_add_u16 */
    {OPF_MAP_KERNELS(bias_add_i32), .by_row = bias_add_i32_by_row}, /* the same bits for bias_add_u32 */
    {OPF_MAP_KERNELS(bias_add_i64), .by_row = bias_add_i64_by_row}, /* the same bits for bias_add_u64 */
    {OPF_MAP_KERNELS(bias_add_c64), .by_row = bias_add_c64_by_row},
    {OPF_MAP_KERNELS(bias_add_c128), .by_row = bias_add_c128_by_row},
};

#endif
