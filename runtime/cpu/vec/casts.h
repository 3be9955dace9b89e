/* vC_cast_T(x): x as the type T would hold it, back in the float type C. Include it after a
 * target's vectors. */
#ifndef OPF_CPU_VEC_CASTS_H
#define OPF_CPU_VEC_CASTS_H

#include "cpu/vec/formats.h"

// clang-format off
#define OPF_DEFINE_INTEGER_CAST(v, type, name, integer)                                            \
    OPF_INLINE v v##_cast_##name(v x) {                                                            \
        const v bounded = v##_within(x, (type)OPF_LOWEST(integer), (type)OPF_HIGHEST(integer));    \
        return v##_add(v##_round(bounded), v##_splat(0)); /* an integer has no -0 */               \
    }

#define OPF_DEFINE_CASTS(v, type)                                                                  \
    /* 0 for a NaN. */                                                                             \
    OPF_INLINE v v##_within(v x, type lowest, type highest) {                                      \
        const v bounded = v##_capped(v##_raised(x, v##_splat(lowest)), v##_splat(highest));        \
        return v##_where(v##_eq(x, x), bounded, v##_splat(0));                                     \
    }                                                                                              \
    /* The power of two whose last digit is worth as much as size's, in a narrower format. */      \
    OPF_INLINE v v##_rounder_for(v size, int fraction, type least_normal) {                        \
        const v power = v##_raised(v##_of_bits(v##_exponent_bits(size)), v##_splat(least_normal)); \
        return v##_mul(power, v##_splat(OPF_##v##_WHOLE / (type)(1 << fraction)));                 \
    }                                                                                              \
    OPF_INLINE v v##_narrowed_size(v x, int fraction, type least_normal, type most) {              \
        const v size = v##_capped(v##_abs(x), v##_splat(most));                                    \
        const v rounder = v##_rounder_for(size, fraction, least_normal);                           \
        return v##_sub(v##_add(size, rounder), rounder);                                           \
    }                                                                                              \
    OPF_INLINE v v##_narrowed(v x, int fraction, type least_normal, type overflows) {              \
        const v size = v##_narrowed_size(x, fraction, least_normal, overflows);                    \
        return v##_with_sign_of(                                                                   \
            v##_where(v##_eq(size, v##_splat(overflows)), v##_splat(INFINITY), size), x);          \
    }                                                                                              \
    OPF_INLINE v v##_cast_f8e4m3(v x) {                                                            \
        return v##_with_sign_of(v##_narrowed_size(x, OPF_F8E4M3_FORMAT), x);                       \
    }                                                                                              \
    OPF_INLINE v v##_cast_f8e5m2(v x) {                                                            \
        return v##_with_sign_of(v##_narrowed_size(x, OPF_F8E5M2_FORMAT), x);                       \
    }                                                                                              \
    OPF_DEFINE_INTEGER_CAST(v, type, i8, int8_t)                                                   \
    OPF_DEFINE_INTEGER_CAST(v, type, i16, int16_t)                                                 \
    OPF_DEFINE_INTEGER_CAST(v, type, i32, int32_t)                                                 \
    OPF_DEFINE_INTEGER_CAST(v, type, i64, int64_t)                                                 \
    OPF_DEFINE_INTEGER_CAST(v, type, u8, uint8_t)                                                  \
    OPF_DEFINE_INTEGER_CAST(v, type, u16, uint16_t)                                                \
    OPF_DEFINE_INTEGER_CAST(v, type, u32, uint32_t)                                                \
    OPF_DEFINE_INTEGER_CAST(v, type, u64, uint64_t)
// clang-format on

OPF_DEFINE_CASTS(vf32, float)
OPF_DEFINE_CASTS(vf64, double)

#define vf64_cast_f16(x) vf64_narrowed(x, 10, 0x1p-14, 0x1p16)
#define vf64_cast_bf16(x) vf64_narrowed(x, 7, 0x1p-126, 0x1p128)
#define vf64_cast_f32(x) vf64_narrowed(x, 23, 0x1p-126, 0x1p128)

#ifndef OPF_REGISTER_BYTES /* simd.h has an instruction for it */
#define vf32_cast_f16(x) vf32_narrowed(x, 10, 0x1p-14F, 0x1p16F)
#endif

OPF_INLINE vf32 vf32_cast_bf16(vf32 x) {
    const vu32 bits = vf32_bits(x), is_odd = vu32_and(vu32_right(bits, 16), vu32_splat(1));
    const vu32 carried = vu32_add(vu32_add(bits, vu32_splat(0x7FFF)), is_odd);
    return vf32_where(vf32_eq(x, x), vf32_of_bits(vu32_and(carried, vu32_splat(0xFFFF0000))),
                      vf32_splat(NAN));
}

#endif
