/* Single elements: the formats that C lacks, and arithmetic that C leaves undefined. */
#ifndef OPF_CPU_VEC_ELEMENT_H
#define OPF_CPU_VEC_ELEMENT_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* CUDA kernels use this file, scalar.h and transcendental.h too. */
#ifdef __CUDACC__
#define OPF_FUNCTION static inline __attribute__((unused)) __device__
#else
#define OPF_FUNCTION static inline __attribute__((unused))
#endif
#define OPF_INLINE OPF_FUNCTION __attribute__((always_inline))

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

/* Rounds to odd, so that rounding the result to 16 bits equals rounding value once. */
OPF_FUNCTION float opf_float_rounded_to_odd(double value) {
    const float near = (float)value;
    if (isnan(value) || near == value)
        return near;
    return opf_float_of_bits((opf_bits_of_float(near) - (fabsf(near) > fabs(value))) | 1);
}

/* opf_T_get reads a stored element as a C number, and opf_T_put rounds one for storing. */
#define opf_f16_put(value) opf_f16_of_float(opf_float_rounded_to_odd(value))
#define opf_bf16_put(value) opf_bf16_of_float(opf_float_rounded_to_odd(value))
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

/* Division by zero gives 0, and the minimum over -1 wraps. */
#define OPF_QUOTIENT(type, a, b) \
    ((b) == 0 ? (type)0          \
              : (type)((type)-1 < 1 && (b) == (type)-1 ? (type)(0 - (uint64_t)(a)) : (a) / (b)))

#endif
