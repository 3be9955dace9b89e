/* AVX2, with FMA and F16C. registers.h says what each function does. */
#ifndef OPF_CPU_VEC_AVX2_H
#define OPF_CPU_VEC_AVX2_H

#define OPF_REGISTER_BYTES 32
#include "cpu/vec/registers.h"
#include "cpu/vec/x86.h"

OPF_INLINE void reg_stream(void *to, reg_u8 x) {
    _mm256_stream_si256(to, (__m256i)x);
}

OPF_INLINE reg_u8 reg_shift_down(reg_u8 x, size_t bytes) {
    const __m256i all = (__m256i)x;
    return (reg_u8)(bytes == 16  ? _mm256_castsi128_si256(_mm256_extracti128_si256(all, 1))
                    : bytes == 8 ? _mm256_bsrli_epi128(all, 8)
                    : bytes == 4 ? _mm256_bsrli_epi128(all, 4)
                    : bytes == 2 ? _mm256_bsrli_epi128(all, 2)
                                 : _mm256_bsrli_epi128(all, 1));
}

/* The instructions return their second operand for two zeros or a NaN. Taking both orders and
 * combining the bits settles the sign of zero. */
#define OPF_AVX2_EXTREME(name, reg, pick, combine, s)                                        \
    OPF_INLINE reg name##_of_numbers(reg a, reg b) {                                         \
        return _mm256_##combine##_##s(_mm256_##pick##_##s(a, b), _mm256_##pick##_##s(b, a)); \
    }                                                                                        \
    OPF_INLINE reg name(reg a, reg b) {                                                      \
        return _mm256_blendv_##s(name##_of_numbers(a, b), _mm256_set1_##s(NAN),              \
                                 _mm256_cmp_##s(a, b, _CMP_UNORD_Q));                        \
    }
OPF_AVX2_EXTREME(reg_f32_min, reg_f32, min, or, ps)
OPF_AVX2_EXTREME(reg_f32_max, reg_f32, max, and, ps)
OPF_AVX2_EXTREME(reg_f64_min, reg_f64, min, or, pd)
OPF_AVX2_EXTREME(reg_f64_max, reg_f64, max, and, pd)

/* For extremes.h. */
#define OPF_MAX_DROPS_NANS
#define reg_f32_unordered(a, b) (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_UNORD_Q))
#define reg_f64_unordered(a, b) (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_UNORD_Q))

#define reg_f32_sqrt _mm256_sqrt_ps
#define reg_f64_sqrt _mm256_sqrt_pd
#define reg_f32_fma _mm256_fmadd_ps
#define reg_f64_fma _mm256_fmadd_pd
#define reg_f32_capped(x, most) _mm256_min_ps(most, x)
#define reg_f32_raised(x, least) _mm256_max_ps(least, x)
#define reg_f64_capped(x, most) _mm256_min_pd(most, x)
#define reg_f64_raised(x, least) _mm256_max_pd(least, x)
#define reg_f32_round(x) _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define reg_f32_floor(x) _mm256_round_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)
#define reg_f32_ceil(x) _mm256_round_ps(x, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC)
#define reg_f64_round(x) _mm256_round_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define reg_f64_floor(x) _mm256_round_pd(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)
#define reg_f64_ceil(x) _mm256_round_pd(x, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC)

#define reg_load_i8(from) (reg_i32) _mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)(from)))
#define reg_load_u8(from) (reg_i32) _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(from)))
#define reg_load_i16(from) (reg_i32) _mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)(from)))
#define reg_load_u16(from) (reg_i32) _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)(from)))

OPF_INLINE reg_u16 reg_load_signed_bytes(const void *from) {
    return (reg_u16)_mm256_cvtepi8_epi16(_mm_loadu_si128(from));
}

OPF_INLINE void reg_store_low_bytes(void *to, reg_u32 a, reg_u32 b) {
    const __m256i halves = _mm256_packus_epi32((__m256i)(a & 0xFF), (__m256i)(b & 0xFF));
    const __m256i in_order = _mm256_permutevar8x32_epi32(_mm256_packus_epi16(halves, halves),
                                                         _mm256_setr_epi32(0, 4, 1, 5, 0, 0, 0, 0));
    _mm_storeu_si128(to, _mm256_castsi256_si128(in_order));
}

OPF_INLINE reg_f32 reg_through_f16(reg_f32 x) {
    return _mm256_cvtph_ps(_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

OPF_INLINE reg_f32 reg_load_f16(const uint16_t *from) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
}

OPF_INLINE reg_u16 reg_pack_f16(reg_f32 a, reg_f32 b) {
    return (reg_u16)_mm256_set_m128i(_mm256_cvtps_ph(b, _MM_FROUND_TO_NEAREST_INT),
                                     _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT));
}

/* The broadcast is part of the load, so this costs one shuffle. */
OPF_INLINE reg_f32 reg_load_bf16(const uint16_t *from) {
    const __m256i widen = _mm256_setr_epi32(0x0100FFFF, 0x0302FFFF, 0x0504FFFF, 0x0706FFFF,
                                            0x0908FFFF, 0x0B0AFFFF, 0x0D0CFFFF, 0x0F0EFFFF);
    const __m256i twice = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)from));
    return (reg_f32)_mm256_shuffle_epi8(twice, widen);
}

OPF_INLINE reg_u16 reg_pack_in_order(reg_u32 a, reg_u32 b) {
    return (reg_u16)_mm256_permute4x64_epi64(_mm256_packus_epi32((__m256i)a, (__m256i)b), 0xD8);
}

OPF_INLINE reg_u16 reg_high_halves(reg_u32 a, reg_u32 b) {
    return reg_pack_in_order(a >> 16, b >> 16);
}

OPF_INLINE reg_u16 reg_low_halves(reg_u32 a, reg_u32 b) {
    return reg_pack_in_order(a & 0xFFFF, b & 0xFFFF);
}

/* Byte shuffles stand in for shifts here, since more execution ports take them. */
OPF_INLINE reg_u32 reg_raise_low_halves(reg_u32 x) {
    const __m256i raise = _mm256_setr_epi32(0x0100FFFF, 0x0504FFFF, 0x0908FFFF, 0x0D0CFFFF,
                                            0x0100FFFF, 0x0504FFFF, 0x0908FFFF, 0x0D0CFFFF);
    return (reg_u32)_mm256_shuffle_epi8((__m256i)x, raise);
}

OPF_INLINE reg_u16 reg_interleave_high(reg_u32 a, reg_u32 b) {
    return (reg_u16)_mm256_blend_epi16(_mm256_bsrli_epi128((__m256i)a, 2), (__m256i)b, 0xAA);
}

OPF_INLINE reg_u16 reg_interleave_low(reg_u32 a, reg_u32 b) {
    return (reg_u16)_mm256_blend_epi16((__m256i)a, _mm256_bslli_epi128((__m256i)b, 2), 0xAA);
}

OPF_INLINE reg_f32 reg_zip_low(reg_f32 a, reg_f32 b) {
    return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x20);
}

OPF_INLINE reg_f32 reg_zip_high(reg_f32 a, reg_f32 b) {
    return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x31);
}

OPF_INLINE reg_u16 reg_saturating_sub(reg_u16 a, reg_u16 b) {
    return (reg_u16)_mm256_subs_epu16((__m256i)a, (__m256i)b);
}

#endif
