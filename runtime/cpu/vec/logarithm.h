/* log and log1p. Both write their argument as 2^n (1 + f), with 1 + f between the square roots of
 * 1/2 and 2, and take ln(1 + f) as 2 atanh s, where s is f / (2 + f). transcendental.h says what
 * they promise. */
#ifndef OPF_CPU_VEC_LOGARITHM_H
#define OPF_CPU_VEC_LOGARITHM_H

#include "cpu/vec/formats.h"

/* (2 atanh s - 2 s) / s^3, of z = s^2. Remez fits, which are off by a fiftieth of an ulp of the
 * logarithm. */
OPF_INLINE vf32 vf32_log_series(vf32 z) {
    vf32 sum = vf32_fma(z, vf32_splat(0.298667997F), vf32_splat(0.399777591F));
    return vf32_fma(z, sum, vf32_splat(0.666667759F));
}

OPF_INLINE vf64 vf64_log_series(vf64 z) {
    vf64 sum = vf64_fma(z, vf64_splat(0.14788087558750818), vf64_splat(0.15314892986657613));
    sum = vf64_fma(z, sum, vf64_splat(0.1818352861708742));
    sum = vf64_fma(z, sum, vf64_splat(0.22222199330172565));
    sum = vf64_fma(z, sum, vf64_splat(0.2857142873407167));
    sum = vf64_fma(z, sum, vf64_splat(0.39999999999458385));
    return vf64_fma(z, sum, vf64_splat(0.6666666666666726));
}

// clang-format off
#define OPF_DEFINE_LOGARITHMS(v, m, u, type)                                                       \
    /* The bits of 2^n. */                                                                         \
    OPF_INLINE u v##_nearest_power(v x) {                                                          \
        const v root_of_half = v##_splat((type)0.7071067811865476);                                \
        const u gap = u##_sub(v##_bits(v##_splat(1)), v##_bits(root_of_half));                     \
        return v##_exponent_bits(v##_of_bits(u##_add(v##_bits(x), gap)));                          \
    }                                                                                              \
    OPF_INLINE v v##_exponent_of(u power) {                                                        \
        const u whole = u##_or(u##_right(power, OPF_##v##_FRACTION),                               \
            v##_bits(v##_splat(OPF_##v##_WHOLE)));                                                 \
        return v##_sub(v##_of_bits(whole), v##_splat(OPF_##v##_WHOLE + OPF_##v##_BIAS));           \
    }                                                                                              \
    /* 2 s is f - s f, in which the rounding of s counts for little. */                            \
    OPF_INLINE v v##_reduced_log(v n, v f) {                                                       \
        const v s = v##_div(f, v##_add(f, v##_splat(2))), z = v##_mul(s, s);                       \
        const v of_fraction = v##_fma(s, v##_fma(z, v##_log_series(z), v##_neg(f)), f);            \
        return v##_fma(n, v##_splat(OPF_##v##_LN2),                                                \
            v##_fma(n, v##_splat(OPF_##v##_LN2_REST), of_fraction));                               \
    }                                                                                              \
    /* The logarithm of x, given what it is if x is positive and finite. */                        \
    OPF_INLINE v v##_log_or_special(v x, v usual) {                                                \
        const v zero = v##_splat(0), infinity = v##_splat(INFINITY);                               \
        return v##_where(v##_gt(x, zero), v##_where(v##_lt(x, infinity), usual, infinity),         \
                         v##_where(v##_eq(x, zero), v##_splat(-INFINITY), v##_splat(NAN)));        \
    }                                                                                              \
    /* A subnormal is scaled up without a product, by making it the fraction of a 1. */            \
    OPF_INLINE v v##_log(v x) {                                                                    \
        const v one = v##_splat(1);                                                                \
        const m is_subnormal = v##_lt(x, v##_splat(OPF_##v##_LEAST_NORMAL));                       \
        const v scaled = v##_sub(v##_of_bits(u##_or(v##_bits(x), v##_bits(one))), one);            \
        const v normal = v##_where(is_subnormal, scaled, x);                                       \
        const u power = v##_nearest_power(normal);                                                 \
        const v near_one = v##_of_bits(u##_add(u##_sub(v##_bits(normal), power), v##_bits(one)));  \
        v n = v##_exponent_of(power);                                                              \
        n = v##_where(is_subnormal, v##_sub(n, v##_splat(OPF_##v##_BIAS - 1)), n);                 \
        return v##_log_or_special(x, v##_reduced_log(n, v##_sub(near_one, one)));                  \
    }                                                                                              \
    /* f is x 2^-n + (2^-n - 1), which keeps the digits that 1 + x loses. 2^-n may be subnormal,   \
     * and four times it is not. */                                                                \
    OPF_INLINE v v##_log1p(v x) {                                                                  \
        const v usual = v##_where(v##_is_tiny(x), v##_splat(0), x), quarter = v##_splat(0.25F);    \
        const v sum = v##_add(usual, v##_splat(1));                                                \
        const u power = v##_nearest_power(sum);                                                    \
        const v scale =                                                                            \
            v##_of_bits(u##_sub(u##_add(v##_bits(v##_splat(4)), v##_bits(v##_splat(1))), power));  \
        const v f = v##_fma(v##_mul(usual, quarter), scale,                                        \
            v##_fma(scale, quarter, v##_splat(-1)));                                               \
        const v result = v##_log_or_special(sum, v##_reduced_log(v##_exponent_of(power), f));      \
        return v##_where(v##_is_tiny(x), x, result);                                               \
    }
// clang-format on

OPF_DEFINE_LOGARITHMS(vf32, mf32, vu32, float)
OPF_DEFINE_LOGARITHMS(vf64, mf64, vu64, double)

#endif
