/* AVX-512 F, BW, DQ and VL. registers.h says what each function does. */
#ifndef OPF_CPU_VEC_AVX512_H
#define OPF_CPU_VEC_AVX512_H

#define OPF_REGISTER_BYTES 64
#include "cpu/vec/registers.h"
#include "cpu/vec/x86.h"

OPF_INLINE void reg_stream(void *to, reg_u8 x) {
    _mm512_stream_si512(to, (__m512i)x);
}

OPF_INLINE reg_u8 reg_shift_down(reg_u8 x, size_t bytes) {
    const __m512i all = (__m512i)x;
    return (reg_u8)(bytes == 32   ? _mm512_shuffle_i64x2(all, all, 0xEE)
                    : bytes == 16 ? _mm512_shuffle_i64x2(all, all, 0x55)
                    : bytes == 8  ? _mm512_bsrli_epi128(all, 8)
                    : bytes == 4  ? _mm512_bsrli_epi128(all, 4)
                    : bytes == 2  ? _mm512_bsrli_epi128(all, 2)
                                  : _mm512_bsrli_epi128(all, 1));
}

/* The instructions return their second operand for two zeros or a NaN. Taking both orders and
 * combining the bits settles the sign of zero. */
#define OPF_AVX512_EXTREME(name, reg, pick, combine, s)                                           \
    OPF_INLINE reg name(reg a, reg b) {                                                           \
        return _mm512_mask_##combine##_##s(_mm512_set1_##s(NAN),                                  \
                                           _mm512_cmp_##s##_mask(a, b, _CMP_ORD_Q),               \
                                           _mm512_##pick##_##s(a, b), _mm512_##pick##_##s(b, a)); \
    }
OPF_AVX512_EXTREME(reg_f32_min, reg_f32, min, or, ps)
OPF_AVX512_EXTREME(reg_f32_max, reg_f32, max, and, ps)
OPF_AVX512_EXTREME(reg_f64_min, reg_f64, min, or, pd)
OPF_AVX512_EXTREME(reg_f64_max, reg_f64, max, and, pd)

/* For extremes.h. The range instruction orders -0 below +0. */
#define OPF_MAX_DROPS_NANS
#define reg_f32_min_of_numbers(a, b) _mm512_range_ps(a, b, 4)
#define reg_f32_max_of_numbers(a, b) _mm512_range_ps(a, b, 5)
#define reg_f64_min_of_numbers(a, b) _mm512_range_pd(a, b, 4)
#define reg_f64_max_of_numbers(a, b) _mm512_range_pd(a, b, 5)
#define reg_f32_unordered(a, b) _mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q)
#define reg_f64_unordered(a, b) _mm512_cmp_pd_mask(a, b, _CMP_UNORD_Q)

/* A float's condition stays in a mask register. From C's operators, gcc often makes where() two
 * masked steps. */
#define reg_f32_compare _mm512_cmp_ps_mask
#define reg_f64_compare _mm512_cmp_pd_mask
#define reg_f32_blend _mm512_mask_blend_ps
#define reg_f64_blend _mm512_mask_blend_pd
typedef __mmask16 reg_f32_mask;
typedef __mmask8 reg_f64_mask;

// clang-format off
#define OPF_AVX512_COMPARISON(v, m, reg, name, predicate)                                          \
    OPF_INLINE m v##_##name(v a, v b) {                                                            \
        return (m){reg##_compare(a.low, b.low, predicate),                                         \
                   reg##_compare(a.high, b.high, predicate)};                                      \
    }

#define OPF_FLOAT_CONDITIONS(v, m, reg, mask_reg)                                                  \
    typedef struct m { reg##_mask low, high; } m;                                                  \
    OPF_AVX512_COMPARISON(v, m, reg, lt, _CMP_LT_OQ)                                               \
    OPF_AVX512_COMPARISON(v, m, reg, le, _CMP_LE_OQ)                                               \
    OPF_AVX512_COMPARISON(v, m, reg, gt, _CMP_GT_OQ)                                               \
    OPF_AVX512_COMPARISON(v, m, reg, ge, _CMP_GE_OQ)                                               \
    OPF_AVX512_COMPARISON(v, m, reg, eq, _CMP_EQ_OQ)                                               \
    OPF_INLINE v v##_where(m condition, v a, v b) {                                                \
        return (v){reg##_blend(condition.low, b.low, a.low),                                       \
                   reg##_blend(condition.high, b.high, a.high)};                                   \
    }

/* Steps of exp that keep masks, which are slow to come, out of its long chain:
 * - reg_T_at_least_in_size(x, least) is x, unless that is nearer to 0.
 * - reg_T_exp_result is fraction times 2^n, or 0 if x is below `least`. */
#define OPF_SCALES_BY_POWERS
#define OPF_AVX512_EXP_STEPS(reg, type, s)                                                         \
    OPF_INLINE reg reg##_at_least_in_size(reg x, type least) {                                     \
        return _mm512_range_##s(x, _mm512_set1_##s(least), 3);                                     \
    }                                                                                              \
    OPF_INLINE reg reg##_exp_result(reg x, type least, reg fraction, reg n) {                      \
        return _mm512_maskz_scalef_##s(reg##_compare(x, _mm512_set1_##s(least), _CMP_NLT_UQ),      \
                                       fraction, n);                                               \
    }
// clang-format on
OPF_AVX512_EXP_STEPS(reg_f32, float, ps)
OPF_AVX512_EXP_STEPS(reg_f64, double, pd)

#define reg_f32_sqrt _mm512_sqrt_ps
#define reg_f64_sqrt _mm512_sqrt_pd
#define reg_f32_fma _mm512_fmadd_ps
#define reg_f64_fma _mm512_fmadd_pd
#define reg_f32_capped(x, most) _mm512_min_ps(most, x)
#define reg_f32_raised(x, least) _mm512_max_ps(least, x)
#define reg_f64_capped(x, most) _mm512_min_pd(most, x)
#define reg_f64_raised(x, least) _mm512_max_pd(least, x)
#define reg_f32_round(x) _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define reg_f32_floor(x) _mm512_roundscale_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)
#define reg_f32_ceil(x) _mm512_roundscale_ps(x, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC)
#define reg_f64_round(x) _mm512_roundscale_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define reg_f64_floor(x) _mm512_roundscale_pd(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)
#define reg_f64_ceil(x) _mm512_roundscale_pd(x, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC)

#define reg_load_i8(from) (reg_i32) _mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)(from)))
#define reg_load_u8(from) (reg_i32) _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)(from)))
#define reg_load_i16(from) (reg_i32) _mm512_cvtepi16_epi32(_mm256_loadu_si256((const void *)(from)))
#define reg_load_u16(from) (reg_i32) _mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)(from)))

OPF_INLINE reg_u16 reg_load_signed_bytes(const void *from) {
    return (reg_u16)_mm512_cvtepi8_epi16(_mm256_loadu_si256(from));
}

OPF_INLINE void reg_store_low_bytes(void *to, reg_u32 a, reg_u32 b) {
    _mm_storeu_si128(to, _mm512_cvtepi32_epi8((__m512i)a));
    _mm_storeu_si128((void *)((char *)to + 16), _mm512_cvtepi32_epi8((__m512i)b));
}

OPF_INLINE reg_f32 reg_through_f16(reg_f32 x) {
    return _mm512_cvtph_ps(_mm512_maskz_cvtps_ph(0xFFFF, x, _MM_FROUND_TO_NEAREST_INT));
}

OPF_INLINE reg_f32 reg_load_f16(const uint16_t *from) {
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)from));
}

OPF_INLINE reg_u16 reg_pack_f16(reg_f32 a, reg_f32 b) {
    const __m256i low = _mm512_maskz_cvtps_ph(0xFFFF, a, _MM_FROUND_TO_NEAREST_INT);
    const __m256i high = _mm512_maskz_cvtps_ph(0xFFFF, b, _MM_FROUND_TO_NEAREST_INT);
    return (reg_u16)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

OPF_INLINE reg_f32 reg_load_bf16(const uint16_t *from) {
    const reg_u32 places = (reg_u32){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} << 16;
    const __m512i halves = _mm512_castsi256_si512(_mm256_loadu_si256((const void *)from));
    return (reg_f32)_mm512_maskz_permutexvar_epi16(0xAAAAAAAA, (__m512i)places, halves);
}

OPF_INLINE reg_u16 reg_pick_halves(reg_u32 a, reg_u32 b, uint16_t which) {
    const reg_u16 even = {0,  2,  4,  6,  8,  10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30,
                          32, 34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58, 60, 62};
    return (reg_u16)_mm512_permutex2var_epi16((__m512i)a, (__m512i)(even + which), (__m512i)b);
}

OPF_INLINE reg_u16 reg_high_halves(reg_u32 a, reg_u32 b) {
    return reg_pick_halves(a, b, 1);
}

OPF_INLINE reg_u16 reg_low_halves(reg_u32 a, reg_u32 b) {
    return reg_pick_halves(a, b, 0);
}

OPF_INLINE reg_u32 reg_raise_low_halves(reg_u32 x) {
    return x << 16;
}

/* A masked shuffle that swaps the halves of each lane moves and blends in one step. */
OPF_INLINE reg_u16 reg_blend_swapped(reg_u32 kept, __mmask64 replaced, reg_u32 swapped) {
    const __m512i swap = _mm512_set4_epi32(0x0D0C0F0E, 0x09080B0A, 0x05040706, 0x01000302);
    return (reg_u16)_mm512_mask_shuffle_epi8((__m512i)kept, replaced, (__m512i)swapped, swap);
}

OPF_INLINE reg_u16 reg_interleave_high(reg_u32 a, reg_u32 b) {
    return reg_blend_swapped(b, 0x3333333333333333, a);
}

OPF_INLINE reg_u16 reg_interleave_low(reg_u32 a, reg_u32 b) {
    return reg_blend_swapped(a, 0xCCCCCCCCCCCCCCCC, b);
}

OPF_INLINE reg_f32 reg_zip_from(reg_f32 a, reg_f32 b, uint32_t lane) {
    const reg_u32 in_turn = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    return _mm512_permutex2var_ps(a, (__m512i)(in_turn + lane), b);
}

#define reg_zip_low(a, b) reg_zip_from(a, b, 0)
#define reg_zip_high(a, b) reg_zip_from(a, b, 8)

OPF_INLINE reg_u16 reg_saturating_sub(reg_u16 a, reg_u16 b) {
    return (reg_u16)_mm512_subs_epu16((__m512i)a, (__m512i)b);
}

/* The BF16 extension, on the CPUs that have it. In assembly, so that no other code can come to
 * depend on it. It rounds as we do, but flushes subnormals and keeps part of a NaN's payload. */
#define OPF_MAY_CONVERT_BF16

OPF_INLINE bool reg_converts_bf16(reg_f32 a, reg_f32 b) {
    enum { SUBNORMAL_OR_NAN = 0xA1 };
    return opf_cpu_converts_bf16 &&
           _kortestz_mask16_u8(_mm512_fpclass_ps_mask(a, SUBNORMAL_OR_NAN),
                               _mm512_fpclass_ps_mask(b, SUBNORMAL_OR_NAN));
}

OPF_INLINE reg_u16 reg_pack_bf16(reg_f32 a, reg_f32 b) {
    reg_u16 packed;
    __asm__ volatile("vcvtne2ps2bf16 %1, %2, %0" : "=v"(packed) : "v"(a), "v"(b));
    return packed;
}

#endif
