/* vC_load_T and vC_store_T, for a float type C and each other real type T that its target's header
 * leaves out. A store rounds and saturates as vC_cast_T does.
 *
 * vec.h does not include this: what the first release's templates emit defines such names itself.
 */
#ifndef OPF_CPU_VEC_CONVERSIONS_H
#define OPF_CPU_VEC_CONVERSIONS_H

#include "cpu/vec.h"

#ifdef OPF_ISA

/* ---- Lane by lane */

// clang-format off
#define OPF_INTEGER_LANES(v, lane, name, stored)                                                   \
    OPF_INLINE v v##_load_##name(const stored *from) {                                             \
        lane lanes[sizeof(v) / sizeof(lane)];                                                      \
        for (size_t i = 0; i < OPF_COUNT(lanes); i++)                                              \
            lanes[i] = (lane)from[i];                                                              \
        return v##_load(lanes);                                                                    \
    }                                                                                              \
    OPF_INLINE void v##_store_##name(stored *to, v x, bool stream) {                               \
        (void)stream;                                                                              \
        lane lanes[sizeof(v) / sizeof(lane)];                                                      \
        v##_store(lanes, v##_round(x), false);                                                     \
        for (size_t i = 0; i < OPF_COUNT(lanes); i++)                                              \
            to[i] = OPF_SATURATED(stored, lane, lanes[i]);                                         \
    }
// clang-format on

OPF_DEFINE_CONVERSION(vf64, double, f16, uint16_t)
OPF_DEFINE_CONVERSION(vf64, double, bf16, uint16_t)
OPF_DEFINE_CONVERSION(vf64, double, f32, float)
OPF_DEFINE_CONVERSION(vf64, double, f8e4m3, uint8_t)
OPF_DEFINE_CONVERSION(vf64, double, f8e5m2, uint8_t)
OPF_INTEGER_LANES(vf64, double, i8, int8_t)
OPF_INTEGER_LANES(vf64, double, i16, int16_t)
OPF_INTEGER_LANES(vf64, double, i32, int32_t)
OPF_INTEGER_LANES(vf64, double, i64, int64_t)
OPF_INTEGER_LANES(vf64, double, u8, uint8_t)
OPF_INTEGER_LANES(vf64, double, u16, uint16_t)
OPF_INTEGER_LANES(vf64, double, u32, uint32_t)
OPF_INTEGER_LANES(vf64, double, u64, uint64_t)
OPF_INTEGER_LANES(vf32, float, i64, int64_t)
OPF_INTEGER_LANES(vf32, float, u32, uint32_t)
OPF_INTEGER_LANES(vf32, float, u64, uint64_t)

#ifndef OPF_REGISTER_BYTES

OPF_DEFINE_CONVERSION(vf32, float, f8e4m3, uint8_t)
OPF_DEFINE_CONVERSION(vf32, float, f8e5m2, uint8_t)
OPF_INTEGER_LANES(vf32, float, i8, int8_t)
OPF_INTEGER_LANES(vf32, float, i16, int16_t)
OPF_INTEGER_LANES(vf32, float, i32, int32_t)
OPF_INTEGER_LANES(vf32, float, u8, uint8_t)
OPF_INTEGER_LANES(vf32, float, u16, uint16_t)

#else

/* ---- In registers. Bytes fill only half of one, so they are never streamed. */

OPF_INLINE vf32 vf32_of_integers(reg_i32 low, reg_i32 high) {
    return (vf32){__builtin_convertvector(low, reg_f32), __builtin_convertvector(high, reg_f32)};
}

OPF_INLINE void vf32_store_low_bits(void *to, size_t size, vf32 x, bool stream) {
    const vu32 bits = vf32_bits(x);
    if (size == 1)
        reg_store_low_bytes(to, bits.low, bits.high);
    else
        reg_store(to, (reg_u8)reg_low_halves(bits.low, bits.high), stream);
}

/* The sum is whole, and has the integer in its low bits. */
// clang-format off
#define OPF_SHORT_INTEGERS(name, stored)                                                           \
    OPF_INLINE vf32 vf32_load_##name(const stored *from) {                                         \
        return vf32_of_integers(reg_load_##name(from),                                             \
                                reg_load_##name(from + OPF_F32_PER_REGISTER));                     \
    }                                                                                              \
    OPF_INLINE void vf32_store_##name(stored *to, vf32 x, bool stream) {                           \
        x = vf32_within(x, OPF_LOWEST(stored), OPF_HIGHEST(stored));                               \
        vf32_store_low_bits(to, sizeof *to, vf32_add(x, vf32_splat(1.5F * OPF_vf32_WHOLE)),        \
            stream);                                                                               \
    }
// clang-format on

OPF_SHORT_INTEGERS(i8, int8_t)
OPF_SHORT_INTEGERS(u8, uint8_t)
OPF_SHORT_INTEGERS(i16, int16_t)
OPF_SHORT_INTEGERS(u16, uint16_t)

OPF_INLINE vf32 vf32_load_i32(const int32_t *from) {
    const vi32 integers = vi32_load(from);
    return vf32_of_integers(integers.low, integers.high);
}

/* No f32 is INT32_MAX: the nearest below falls short by 127. */
OPF_INLINE void vf32_store_i32(int32_t *to, vf32 x, bool stream) {
    const vf32 whole = vf32_round(vf32_within(x, -0x1p31F, 0x1p31F - 128));
    const vi32 integers = {__builtin_convertvector(whole.low, reg_i32) | ((x.low >= 0x1p31F) & 127),
                           __builtin_convertvector(whole.high, reg_i32) |
                               ((x.high >= 0x1p31F) & 127)};
    vi32_store(to, integers, stream);
}

OPF_INLINE vf32 vf32_of_f16(reg_u16 bits) {
    uint16_t halves[VF32_LANES];
    memcpy(halves, &bits, sizeof bits);
    return vf32_load_f16(halves);
}

/* These three follow element.h. */
OPF_INLINE vf32 vf32_load_f8e5m2(const uint8_t *from) {
    return vf32_of_f16(reg_load_signed_bytes(from) << 8);
}

/* Only a NaN carries into the top bit of the exponent. */
OPF_INLINE vf32 vf32_load_f8e4m3(const uint8_t *from) {
    const reg_u16 bits = reg_load_signed_bytes(from) << 7 & 0xBFFF;
    return vf32_mul(vf32_of_f16(bits | ((bits + 0x80) & 0x4000)), vf32_splat(256));
}

OPF_INLINE void vf32_store_f8(uint8_t *to, vf32 x, int fraction, float least_normal,
                              float largest) {
    const vf32 size = vf32_capped(vf32_abs(x), vf32_splat(largest));
    const vf32 rounder = vf32_rounder_for(size, fraction, least_normal);
    const vf32 least = vf32_rounder_for(vf32_splat(0), fraction, least_normal);
    const vu32 exponent = vu32_right(vu32_sub(vf32_bits(rounder), vf32_bits(least)), 23 - fraction);
    const vu32 magnitude = vu32_add(vf32_bits(vf32_add(size, rounder)), exponent);
    const vu32 sign = vu32_and(vu32_right(vf32_bits(x), 24), vu32_splat(0x80));
    const vf32 code = vf32_of_bits(vu32_or(magnitude, sign)), nan = vf32_of_bits(vu32_splat(0x7F));
    vf32_store_low_bits(to, 1, vf32_where(vf32_eq(x, x), code, nan), false);
}

#define vf32_store_f8e4m3(to, x, stream) vf32_store_f8(to, x, OPF_F8E4M3_FORMAT)
#define vf32_store_f8e5m2(to, x, stream) vf32_store_f8(to, x, OPF_F8E5M2_FORMAT)

#endif
#endif
#endif
