/* Vectors for every SIMD instruction set. A vector is two registers, so that a vector of f32 fills
 * one whole register when it is stored as f16 or bf16. */
#ifndef OPF_CPU_VEC_SIMD_H
#define OPF_CPU_VEC_SIMD_H

#include "cpu/vec/registers.h"

/* For short loops of constant length, whose arrays then live in registers. */
#define OPF_UNROLLED _Pragma("GCC unroll 8")

typedef reg_u8 reg_unaligned __attribute__((aligned(1), may_alias));

OPF_INLINE reg_u8 reg_load(const void *from, size_t index) {
    return *(const reg_unaligned *)((const char *)from + index * OPF_REGISTER_BYTES);
}

OPF_INLINE void reg_store(void *to, reg_u8 x, bool stream) {
    if (stream)
        reg_stream(to, x);
    else
        *(reg_unaligned *)to = x;
}

OPF_INLINE void reg_store_pair(void *to, reg_u8 low, reg_u8 high, bool stream) {
    reg_store(to, low, stream);
    reg_store((char *)to + OPF_REGISTER_BYTES, high, stream);
}

/* Ones in the first bytes of a vector, which has at most 128. */
OPF_INLINE const void *reg_leading_ones(size_t bytes) {
    static const int64_t window[32] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                       -1, -1, -1, -1, -1, -1, -1, -1};
    return (const char *)window + (bytes < 128 ? 128 - bytes : 0);
}

#define OPF_SELECT(reg, mask, a, b) \
    (reg)(((mask) & (__typeof__(mask))(a)) | (~(mask) & (__typeof__(mask))(b)))

// clang-format off
#define OPF_SIMD_BASICS(v, reg, type)                                                              \
    typedef struct v { reg low, high; } v;                                                         \
    OPF_INLINE v v##_load(const type *from) {                                                      \
        return (v){(reg)reg_load(from, 0), (reg)reg_load(from, 1)};                                \
    }                                                                                              \
    OPF_INLINE void v##_store(type *to, v x, bool stream) {                                        \
        reg_store_pair(to, (reg_u8)x.low, (reg_u8)x.high, stream);                                 \
    }                                                                                              \
    OPF_INLINE v v##_first(size_t n, v a, v b) {                                                   \
        const void *ones = reg_leading_ones(n * sizeof(type));                                     \
        return (v){OPF_SELECT(reg, reg_load(ones, 0), a.low, b.low),                               \
                   OPF_SELECT(reg, reg_load(ones, 1), a.high, b.high)};                            \
    }                                                                                              \
    OPF_INLINE v v##_shift_down(v x, size_t n) {                                                   \
        if (n * sizeof(type) == OPF_REGISTER_BYTES)                                                \
            return (v){x.high, x.high};                                                            \
        return (v){(reg)reg_shift_down((reg_u8)x.low, n * sizeof(type)), x.high};                  \
    }

/* Defines v_name(a, b), which applies a C operator to the lanes seen as the register type `as`. */
#define OPF_SIMD_OPERATOR(result, result_reg, v, name, as, operator)                               \
    OPF_INLINE result v##_##name(v a, v b) {                                                       \
        return (result){(result_reg)((as)a.low operator (as)b.low),                                \
                        (result_reg)((as)a.high operator (as)b.high)};                             \
    }

/* These define v_name, which applies reg_name to both registers. */
#define OPF_SIMD_UNARY(v, reg, name)                                                               \
    OPF_INLINE v v##_##name(v a) { return (v){reg##_##name(a.low), reg##_##name(a.high)}; }
#define OPF_SIMD_BINARY(v, reg, name)                                                              \
    OPF_INLINE v v##_##name(v a, v b) {                                                            \
        return (v){reg##_##name(a.low, b.low), reg##_##name(a.high, b.high)};                      \
    }

#define OPF_SIMD_CONDITIONS(v, m, reg, mask_reg)                                                   \
    typedef struct m { mask_reg low, high; } m;                                                    \
    OPF_SIMD_OPERATOR(m, mask_reg, v, lt, reg, <)                                                  \
    OPF_SIMD_OPERATOR(m, mask_reg, v, le, reg, <=)                                                 \
    OPF_SIMD_OPERATOR(m, mask_reg, v, gt, reg, >)                                                  \
    OPF_SIMD_OPERATOR(m, mask_reg, v, ge, reg, >=)                                                 \
    OPF_SIMD_OPERATOR(m, mask_reg, v, eq, reg, ==)                                                 \
    OPF_INLINE v v##_where(m condition, v a, v b) {                                                \
        return (v){OPF_SELECT(reg, condition.low, a.low, b.low),                                   \
                   OPF_SELECT(reg, condition.high, a.high, b.high)};                               \
    }

#ifndef OPF_FLOAT_CONDITIONS
#define OPF_FLOAT_CONDITIONS OPF_SIMD_CONDITIONS
#endif

#define OPF_SIMD_REAL(v, reg, wrapping_reg, type)                                                  \
    OPF_SIMD_BASICS(v, reg, type)                                                                  \
    OPF_INLINE type v##_lane0(v x) { return x.low[0]; }                                            \
    OPF_INLINE v v##_splat(type value) {                                                           \
        const reg all = value - (reg){0}; /* adding would turn -0 into +0 */                       \
        return (v){all, all};                                                                      \
    }                                                                                              \
    OPF_SIMD_OPERATOR(v, reg, v, add, wrapping_reg, +)                                             \
    OPF_SIMD_OPERATOR(v, reg, v, sub, wrapping_reg, -)                                             \
    OPF_SIMD_OPERATOR(v, reg, v, mul, wrapping_reg, *)                                             \
    OPF_INLINE v v##_neg(v a) {                                                                    \
        return (v){(reg)-(wrapping_reg)a.low, (reg)-(wrapping_reg)a.high};                         \
    }

#define OPF_SIMD_FLOAT(v, m, reg, mask_reg, type, magnitude_bits)                                  \
    OPF_SIMD_REAL(v, reg, reg, type)                                                               \
    OPF_FLOAT_CONDITIONS(v, m, reg, mask_reg)                                                      \
    OPF_SIMD_OPERATOR(v, reg, v, div, reg, /)                                                      \
    OPF_SIMD_BINARY(v, reg, min) OPF_SIMD_BINARY(v, reg, max)                                      \
    OPF_SIMD_BINARY(v, reg, capped) OPF_SIMD_BINARY(v, reg, raised)                                \
    OPF_SIMD_UNARY(v, reg, sqrt) OPF_SIMD_UNARY(v, reg, round)                                     \
    OPF_SIMD_UNARY(v, reg, floor) OPF_SIMD_UNARY(v, reg, ceil)                                     \
    OPF_INLINE v v##_fma(v a, v b, v c) {                                                          \
        return (v){reg##_fma(a.low, b.low, c.low), reg##_fma(a.high, b.high, c.high)};             \
    }                                                                                              \
    OPF_INLINE v v##_with_sign_of(v size, v sign) { /* size has no sign of its own */              \
        return (v){(reg)((mask_reg)size.low | ((mask_reg)sign.low & ~(magnitude_bits))),           \
                   (reg)((mask_reg)size.high | ((mask_reg)sign.high & ~(magnitude_bits)))};        \
    }                                                                                              \
    OPF_INLINE v v##_abs(v a) {                                                                    \
        return (v){(reg)((mask_reg)a.low & (magnitude_bits)),                                      \
                   (reg)((mask_reg)a.high & (magnitude_bits))};                                    \
    }

/* No instruction set divides integer vectors, so that goes lane by lane. */
#define OPF_SIMD_INTEGER(v, m, reg, mask_reg, wrapping_reg, type)                                  \
    OPF_SIMD_REAL(v, reg, wrapping_reg, type)                                                      \
    OPF_SIMD_CONDITIONS(v, m, reg, mask_reg)                                                       \
    OPF_INLINE v v##_min(v a, v b) { return v##_where(v##_lt(a, b), a, b); }                       \
    OPF_INLINE v v##_max(v a, v b) { return v##_where(v##_gt(a, b), a, b); }                       \
    OPF_INLINE v v##_abs(v a) { return v##_where(v##_gt(a, v##_splat(0)), a, v##_neg(a)); }        \
    OPF_INLINE v v##_fma(v a, v b, v c) { return v##_add(v##_mul(a, b), c); }                      \
    static inline __attribute__((unused)) reg reg##_div(reg a, reg b) {                            \
        for (size_t i = 0; i < sizeof a / sizeof(type); i++)                                       \
            a[i] = OPF_QUOTIENT(type, a[i], b[i]);                                                 \
        return a;                                                                                  \
    }                                                                                              \
    OPF_SIMD_BINARY(v, reg, div)

/* Real and imaginary parts alternate, as in memory. */
#define OPF_SIMD_COMPLEX(v, reg, type, part)                                                       \
    OPF_SIMD_BASICS(v, reg, type)                                                                  \
    OPF_SIMD_OPERATOR(v, reg, v, add, reg, +)                                                      \
    OPF_SIMD_OPERATOR(v, reg, v, sub, reg, -)                                                      \
    OPF_INLINE type v##_lane0(v x) { return (type){x.low[0], x.low[1]}; }                          \
    OPF_INLINE v v##_neg(v a) { return (v){-a.low, -a.high}; }                                     \
    OPF_INLINE reg v##_pairs(part real, part imaginary) {                                          \
        reg all = {0};                                                                             \
        _Pragma("GCC unroll 16") for (size_t i = 0; i < sizeof all / sizeof real; i++)             \
            all[i] = i % 2 ? imaginary : real;                                                     \
        return all;                                                                                \
    }                                                                                              \
    OPF_INLINE v v##_splat(part value) { return (v){v##_pairs(value, 0), v##_pairs(value, 0)}; }   \
    OPF_INLINE v v##_splat_pair(type value) {                                                      \
        const reg all = v##_pairs(value.real, value.imaginary);                                    \
        return (v){all, all};                                                                      \
    }                                                                                              \
    OPF_INLINE reg v##_product(reg a, reg b) {                                                     \
        reg real = a, imaginary = a, swapped = b;                                                  \
        _Pragma("GCC unroll 16") for (size_t i = 0; i < sizeof a / sizeof(part); i++) {            \
            real[i] = a[i & ~1U];                                                                  \
            imaginary[i] = a[i | 1];                                                               \
            swapped[i] = b[i ^ 1];                                                                 \
        }                                                                                          \
        return real * b + (reg)((reg_u8)(imaginary * swapped) ^ (reg_u8)v##_pairs(-0.0F, 0));      \
    }                                                                                              \
    OPF_INLINE v v##_mul(v a, v b) {                                                               \
        return (v){v##_product(a.low, b.low), v##_product(a.high, b.high)};                        \
    }

#define OPF_SIMD_BITS(v, reg, u, bits_reg)                                                         \
    OPF_INLINE u v##_bits(v x) { return (u){(bits_reg)x.low, (bits_reg)x.high}; }                  \
    OPF_INLINE v v##_of_bits(u bits) { return (v){(reg)bits.low, (reg)bits.high}; }                \
    OPF_SIMD_OPERATOR(u, bits_reg, u, and, bits_reg, &)                                            \
    OPF_SIMD_OPERATOR(u, bits_reg, u, or, bits_reg, |)                                             \
    OPF_INLINE u u##_left(u a, int places) { return (u){a.low << places, a.high << places}; }      \
    OPF_INLINE u u##_right(u a, int places) { return (u){a.low >> places, a.high >> places}; }
// clang-format on

OPF_SIMD_FLOAT(vf32, mf32, reg_f32, reg_i32, float, INT32_MAX)
OPF_SIMD_FLOAT(vf64, mf64, reg_f64, reg_i64, double, INT64_MAX)
OPF_SIMD_INTEGER(vi8, mi8, reg_i8, reg_i8, reg_u8, int8_t)
OPF_SIMD_INTEGER(vi16, mi16, reg_i16, reg_i16, reg_u16, int16_t)
OPF_SIMD_INTEGER(vi32, mi32, reg_i32, reg_i32, reg_u32, int32_t)
OPF_SIMD_INTEGER(vi64, mi64, reg_i64, reg_i64, reg_u64, int64_t)
OPF_SIMD_INTEGER(vu8, mu8, reg_u8, reg_i8, reg_u8, uint8_t)
OPF_SIMD_INTEGER(vu16, mu16, reg_u16, reg_i16, reg_u16, uint16_t)
OPF_SIMD_INTEGER(vu32, mu32, reg_u32, reg_i32, reg_u32, uint32_t)
OPF_SIMD_INTEGER(vu64, mu64, reg_u64, reg_i64, reg_u64, uint64_t)
OPF_SIMD_COMPLEX(vc64, reg_f32, opf_c64, float)
OPF_SIMD_COMPLEX(vc128, reg_f64, opf_c128, double)
OPF_SIMD_BITS(vf32, reg_f32, vu32, reg_u32)
OPF_SIMD_BITS(vf64, reg_f64, vu64, reg_u64)

/* ---- f16 and bf16 */

enum { OPF_F32_PER_REGISTER = OPF_REGISTER_BYTES / sizeof(float) };

OPF_INLINE vf32 vf32_cast_f16(vf32 x) {
    return (vf32){reg_through_f16(x.low), reg_through_f16(x.high)};
}

OPF_INLINE vf32 vf32_load_f16(const uint16_t *from) {
    return (vf32){reg_load_f16(from), reg_load_f16(from + OPF_F32_PER_REGISTER)};
}

OPF_INLINE void vf32_store_f16(uint16_t *to, vf32 x, bool stream) {
    reg_store(to, (reg_u8)reg_pack_f16(x.low, x.high), stream);
}

OPF_INLINE vf32 vf32_load_bf16(const uint16_t *from) {
    return (vf32){reg_load_bf16(from), reg_load_bf16(from + OPF_F32_PER_REGISTER)};
}

/* Rounds f32s, given as their halves, to nearest even. Taking 1 off the low half of an even number
 * makes its tie fall short of the top bit. A NaN must have a low half of zero. */
OPF_INLINE reg_u8 reg_round_bf16(reg_u16 high, reg_u16 low) {
    const reg_i16 rounds_up = (reg_i16)reg_saturating_sub(low, ~high & 1) >> 15;
    return (reg_u8)(high - (reg_u16)rounds_up);
}

OPF_INLINE void vf32_store_bf16(uint16_t *to, vf32 x, bool stream) {
#ifdef OPF_MAY_CONVERT_BF16
    if (__builtin_expect(reg_converts_bf16(x.low, x.high), true)) {
        reg_store(to, (reg_u8)reg_pack_bf16(x.low, x.high), stream);
        return;
    }
#endif
    x = vf32_where(vf32_eq(x, x), x, vf32_splat(NAN));
    const reg_u32 a = (reg_u32)x.low, b = (reg_u32)x.high;
    reg_store(to, reg_round_bf16(reg_high_halves(a, b), reg_low_halves(a, b)), stream);
}

/* The fast pair, for element-wise kernels whose operands are all bf16. Even elements go to one
 * register and odd ones to the other, which needs no move across lanes. And every NaN in such a
 * kernel comes from a bf16 or is the default one, so its low half is zero already. Rounding
 * them takes fewer steps than guarding the CPU's own conversion and zipping its result would. */
OPF_INLINE vf32 vf32_load_bf16_split(const uint16_t *from) {
    const reg_u32 pairs = (reg_u32)reg_load(from, 0);
    return (vf32){(reg_f32)reg_raise_low_halves(pairs), (reg_f32)(pairs & 0xFFFF0000)};
}

/* vf32_first, with the first n elements as vf32_load_bf16_split spreads them. */
OPF_INLINE vf32 vf32_first_split(size_t n, vf32 a, vf32 b) {
    const reg_u8 even = reg_load(reg_leading_ones((n + 1) / 2 * sizeof(float)), 0);
    const reg_u8 odd = reg_load(reg_leading_ones(n / 2 * sizeof(float)), 0);
    return (vf32){OPF_SELECT(reg_f32, even, a.low, b.low),
                  OPF_SELECT(reg_f32, odd, a.high, b.high)};
}

OPF_INLINE vf32 vf32_unsplit(vf32 x) {
    return (vf32){reg_zip_low(x.low, x.high), reg_zip_high(x.low, x.high)};
}

OPF_INLINE void vf32_store_bf16_split(uint16_t *to, vf32 x, bool stream) {
    const reg_u32 even = (reg_u32)x.low, odd = (reg_u32)x.high;
    reg_store(to, reg_round_bf16(reg_interleave_high(even, odd), reg_interleave_low(even, odd)),
              stream);
}

/* For values that are bf16s already. */
OPF_INLINE void vf32_store_bf16_split_exact(uint16_t *to, vf32 x, bool stream) {
    reg_store(to, (reg_u8)reg_interleave_high((reg_u32)x.low, (reg_u32)x.high), stream);
}

#endif
