/* Single elements: the formats that C lacks, and arithmetic that C leaves undefined. */
#ifndef OPF_CPU_VEC_ELEMENT_H
#define OPF_CPU_VEC_ELEMENT_H

#include "core/inline.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* CUDA kernels use this file too, with scalar.h and the words that are built on it. */
#ifdef __CUDACC__
#define OPF_FUNCTION static inline __attribute__((unused)) __device__
#else
#define OPF_FUNCTION static inline __attribute__((unused))
#endif
#define OPF_INLINE OPF_FUNCTION OPF_ALWAYS_INLINED

typedef struct opf_c64 {
    float real, imaginary;
} opf_c64;

typedef struct opf_c128 {
    double real, imaginary;
} opf_c128;

OPF_INLINE uint32_t opf_bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

OPF_INLINE float opf_float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* bits >> shift, rounded to nearest even. */
OPF_INLINE uint32_t opf_shift_rounding(uint32_t bits, uint32_t shift) {
    return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
}

OPF_INLINE float opf_bf16_get(uint16_t bits) {
    return opf_float_of_bits((uint32_t)bits << 16);
}

OPF_INLINE uint16_t opf_bf16_of_float(float value) {
    const uint32_t bits = opf_bits_of_float(value);
    return (uint16_t)(isnan(value) ? bits >> 16 | 0x40 : opf_shift_rounding(bits, 16));
}

OPF_FUNCTION float opf_f16_get(uint16_t bits) {
    const uint32_t sign = (bits & 0x8000U) << 16, magnitude = bits & 0x7FFFU;
    if (magnitude < 0x400) /* subnormal */
        return opf_float_of_bits(sign | opf_bits_of_float((float)magnitude * 0x1p-24F));
    const uint32_t exponent_gap = magnitude < 0x7C00 ? 127 - 15 : 255 - 31;
    return opf_float_of_bits(sign | ((magnitude << 13) + (exponent_gap << 23)));
}

OPF_FUNCTION uint16_t opf_f16_of_float(float value) {
    const uint32_t bits = opf_bits_of_float(value);
    const uint32_t sign = bits >> 16 & 0x8000, magnitude = bits & 0x7FFFFFFF;
    const uint32_t exponent = magnitude >> 23;
    if (exponent > 127 + 15)
        return (uint16_t)(sign | (isnan(value) ? 0x7E00 | (magnitude >> 13 & 0x3FF) : 0x7C00));
    if (exponent >= 127 - 14) /* a carry out of the mantissa may make it infinite */
        return (uint16_t)(sign | opf_shift_rounding(magnitude - ((127U - 15) << 23), 13));
    if (exponent < 127 - 25)
        return (uint16_t)sign;
    return (uint16_t)(sign | opf_shift_rounding((magnitude & 0x7FFFFF) | 0x800000, 126 - exponent));
}

/* An e5m2 is the high byte of an f16. */
OPF_INLINE float opf_f8e5m2_get(uint8_t bits) {
    return opf_f16_get((uint16_t)(bits << 8));
}

/* An e4m3 is an f16 with a bit less of exponent, no infinity, and one NaN of each sign. */
OPF_INLINE float opf_f8e4m3_get(uint8_t bits) {
    const uint32_t magnitude = bits & 0x7FU, sign = (bits & 0x80U) << 8;
    return magnitude == 0x7F ? NAN : opf_f16_get((uint16_t)(sign | magnitude << 7)) * 256;
}

/* Saturates, and makes every NaN 0x7F. Adding `rounder` leaves the digits that the format keeps in
 * the sum's low bits. */
OPF_INLINE uint8_t opf_f8_of_float(float value, int fraction, float least_normal, float largest) {
    const float size = fabsf(value) < largest ? fabsf(value) : largest;
    const uint32_t power = opf_bits_of_float(size > least_normal ? size : least_normal) >> 23;
    const float rounder = opf_float_of_bits((power + 23 - fraction) << 23);
    const uint32_t magnitude = opf_bits_of_float(size + rounder) +
                               ((power - (opf_bits_of_float(least_normal) >> 23)) << fraction);
    return (uint8_t)(isnan(value) ? 0x7F : magnitude | (opf_bits_of_float(value) >> 24 & 0x80));
}

/* The bits of fraction, the least normal number and the largest. */
#define OPF_F8E4M3_FORMAT 3, 0x1p-6F, 448
#define OPF_F8E5M2_FORMAT 2, 0x1p-14F, 57344
#define opf_f8e4m3_of_float(value) opf_f8_of_float(value, OPF_F8E4M3_FORMAT)
#define opf_f8e5m2_of_float(value) opf_f8_of_float(value, OPF_F8E5M2_FORMAT)

/* Rounds to odd, so that rounding the result to fewer bits equals rounding value once. */
OPF_FUNCTION float opf_float_rounded_to_odd(double value) {
    const float near = (float)value;
    if (isnan(value) || near == value)
        return near;
    return opf_float_of_bits((opf_bits_of_float(near) - (fabsf(near) > fabs(value))) | 1);
}

/* opf_T_get reads a stored element as a C number, and opf_T_put rounds one for storing. */
#define opf_f16_put(value) opf_f16_of_float(opf_float_rounded_to_odd(value))
#define opf_bf16_put(value) opf_bf16_of_float(opf_float_rounded_to_odd(value))
#define opf_f8e4m3_put(value) opf_f8e4m3_of_float(opf_float_rounded_to_odd(value))
#define opf_f8e5m2_put(value) opf_f8e5m2_of_float(opf_float_rounded_to_odd(value))
#define opf_bool_get(stored) ((stored) != 0)
#define opf_bool_put(value) ((value) != 0)
#define OPF_PLAIN_ELEMENT(name, type)               \
    OPF_INLINE type opf_##name##_get(type stored) { \
        return stored;                              \
    }                                               \
    OPF_INLINE type opf_##name##_put(type value) {  \
        return value;                               \
    }
OPF_PLAIN_ELEMENT(f32, float)
OPF_PLAIN_ELEMENT(i8, int8_t)
OPF_PLAIN_ELEMENT(i16, int16_t)
OPF_PLAIN_ELEMENT(i32, int32_t)
OPF_PLAIN_ELEMENT(i64, int64_t)
OPF_PLAIN_ELEMENT(u8, uint8_t)
OPF_PLAIN_ELEMENT(u16, uint16_t)
OPF_PLAIN_ELEMENT(u32, uint32_t)
OPF_PLAIN_ELEMENT(u64, uint64_t)

/* The ends of an integer type's range. */
#define OPF_HIGHEST(type) ((type)(UINT64_MAX >> (64 - 8 * sizeof(type) + ((type)-1 < 1))))
#define OPF_LOWEST(type) ((type)~OPF_HIGHEST(type))

/* A whole float as an integer: saturated, and 0 for a NaN. */
#define OPF_SATURATED(type, real, whole)                    \
    ((whole) >= (real)OPF_HIGHEST(type) ? OPF_HIGHEST(type) \
     : (whole) > (real)OPF_LOWEST(type) ? (type)(whole)     \
     : isnan(whole)                     ? (type)0           \
                                        : OPF_LOWEST(type))

/* Division by zero gives 0, and the minimum over -1 wraps. */
#define OPF_QUOTIENT(type, a, b) \
    ((b) == 0 ? (type)0          \
              : (type)((type)-1 < 1 && (b) == (type)-1 ? (type)(0 - (uint64_t)(a)) : (a) / (b)))

#endif
