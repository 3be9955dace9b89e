/* exp and the functions made from it. Each writes x as n ln 2 + r, with n whole and |r| at most
 * ln 2 / 2, and sums r's Taylor series. transcendental.h says what they promise. */
#ifndef OPF_CPU_VEC_EXPONENTIAL_H
#define OPF_CPU_VEC_EXPONENTIAL_H

#include "cpu/vec/formats.h"

/* (e^r - 1 - r) / r^2. The terms left out are below a tenth of an ulp of e^r. */
OPF_INLINE vf32 vf32_exp_series(vf32 r) {
    vf32 sum = vf32_fma(r, vf32_splat(1.0F / 5040), vf32_splat(1.0F / 720));
    sum = vf32_fma(r, sum, vf32_splat(1.0F / 120));
    sum = vf32_fma(r, sum, vf32_splat(1.0F / 24));
    sum = vf32_fma(r, sum, vf32_splat(1.0F / 6));
    return vf32_fma(r, sum, vf32_splat(0.5F));
}

OPF_INLINE vf64 vf64_exp_series(vf64 r) {
    vf64 sum = vf64_fma(r, vf64_splat(1.0 / 6227020800), vf64_splat(1.0 / 479001600));
    sum = vf64_fma(r, sum, vf64_splat(1.0 / 39916800));
    sum = vf64_fma(r, sum, vf64_splat(1.0 / 3628800));
    sum = vf64_fma(r, sum, vf64_splat(1.0 / 362880));
    sum = vf64_fma(r, sum, vf64_splat(1.0 / 40320));
    sum = vf64_fma(r, sum, vf64_splat(1.0 / 5040));
    sum = vf64_fma(r, sum, vf64_splat(1.0 / 720));
    sum = vf64_fma(r, sum, vf64_splat(1.0 / 120));
    sum = vf64_fma(r, sum, vf64_splat(1.0 / 24));
    sum = vf64_fma(r, sum, vf64_splat(1.0 / 6));
    return vf64_fma(r, sum, vf64_splat(0.5));
}

/* -ln(1 - erf x) / x - 1, from 0 to where erf is 1. Remez fits, for the least relative error in
 * erf, which they leave below a quarter of an ulp. */
OPF_INLINE vf32 vf32_erf_series(vf32 x) {
    vf32 sum = vf32_fma(x, vf32_splat(-9.25616405e-06F), vf32_splat(0.000117640462F));
    sum = vf32_fma(x, sum, vf32_splat(-0.000632834272F));
    sum = vf32_fma(x, sum, vf32_splat(0.00166702329F));
    sum = vf32_fma(x, sum, vf32_splat(-0.000160392272F));
    sum = vf32_fma(x, sum, vf32_splat(-0.019153066F));
    sum = vf32_fma(x, sum, vf32_splat(0.102777831F));
    sum = vf32_fma(x, sum, vf32_splat(0.636619389F));
    return vf32_fma(x, sum, vf32_splat(0.128379166F));
}

OPF_INLINE vf64 vf64_erf_series(vf64 x) {
    vf64 sum = vf64_fma(x, vf64_splat(-3.602955860813639e-15), vf64_splat(1.6196521345582164e-13));
    sum = vf64_fma(x, sum, vf64_splat(-3.374191803804738e-12));
    sum = vf64_fma(x, sum, vf64_splat(4.314257021574705e-11));
    sum = vf64_fma(x, sum, vf64_splat(-3.7716121598282923e-10));
    sum = vf64_fma(x, sum, vf64_splat(2.3674948961708494e-09));
    sum = vf64_fma(x, sum, vf64_splat(-1.0807293655086619e-08));
    sum = vf64_fma(x, sum, vf64_splat(3.4713082090860206e-08));
    sum = vf64_fma(x, sum, vf64_splat(-6.611538524727045e-08));
    sum = vf64_fma(x, sum, vf64_splat(-1.0804101409056595e-08));
    sum = vf64_fma(x, sum, vf64_splat(5.689227285808593e-07));
    sum = vf64_fma(x, sum, vf64_splat(-2.0346042625886036e-06));
    sum = vf64_fma(x, sum, vf64_splat(3.129848346791799e-06));
    sum = vf64_fma(x, sum, vf64_splat(3.1726455424414174e-06));
    sum = vf64_fma(x, sum, vf64_splat(-2.957789776030975e-05));
    sum = vf64_fma(x, sum, vf64_splat(6.442176812861826e-05));
    sum = vf64_fma(x, sum, vf64_splat(2.5903926532145626e-05));
    sum = vf64_fma(x, sum, vf64_splat(-0.0005901322419720013));
    sum = vf64_fma(x, sum, vf64_splat(0.0016962076255625201));
    sum = vf64_fma(x, sum, vf64_splat(-0.00020919484679628926));
    sum = vf64_fma(x, sum, vf64_splat(-0.019128446993824107));
    sum = vf64_fma(x, sum, vf64_splat(0.10277260330135789));
    sum = vf64_fma(x, sum, vf64_splat(0.6366197723675898));
    return vf64_fma(x, sum, vf64_splat(0.12837916709551256));
}

/* Above `overflows` exp is infinite, and below `vanishes` it is zero. */
// clang-format off
#ifdef OPF_SCALES_BY_POWERS
/* Adding the nudge changes only an x whose exp is 1, and leaves no subnormal. */
#define OPF_DEFINE_EXP(v, u, reg, overflows, vanishes)                                             \
    OPF_INLINE v v##_exp(v x) {                                                                    \
        const v nudge = v##_splat(OPF_##v##_LEAST_NORMAL * OPF_##v##_WHOLE * 8);                   \
        const v bounded = v##_capped(v##_add(x, nudge), v##_splat(overflows));                     \
        const v##_reduced parts = v##_reduce(bounded, 0);                                          \
        const v r = parts.r, n = parts.n;                                                          \
        const v size = {reg##_at_least_in_size(r.low, 0x1p-60F),                                   \
                        reg##_at_least_in_size(r.high, 0x1p-60F)};                                 \
        const v fraction =                                                                         \
            v##_add(v##_fma(v##_mul(size, size), v##_exp_series(r), r), v##_splat(1));             \
        return (v){reg##_exp_result(x.low, vanishes, fraction.low, n.low),                         \
                   reg##_exp_result(x.high, vanishes, fraction.high, n.high)};                     \
    }
#else
#ifdef OPF_UNDERFLOWS_AT_FULL_SPEED
#define OPF_EXP_BOUNDED(v, x, overflows, vanishes)                                                 \
    v##_raised(v##_capped(x, v##_splat(overflows)), v##_splat((vanishes) - 1))
#else
/* What vanishes is moved to where both halves of 2^n have all bits zero. */
#define OPF_EXP_BOUNDED(v, x, overflows, vanishes)                                                 \
    v##_where(v##_lt(x, v##_splat(vanishes)), v##_splat(-2 * OPF_##v##_BIAS * OPF_##v##_LN2),      \
              v##_where(v##_is_tiny(x), v##_splat(0), v##_capped(x, v##_splat(overflows))))
#endif
/* 2^n may be out of range when the result is not, so it is applied in two halves. */
#define OPF_DEFINE_EXP(v, u, reg, overflows, vanishes)                                             \
    OPF_INLINE v v##_exp(v x) {                                                                    \
        x = OPF_EXP_BOUNDED(v, x, overflows, vanishes);                                            \
        const v##_reduced parts = v##_reduce(x, OPF_##v##_BIAS);                                   \
        const v expm1_r = v##_small_expm1(parts.r);                                                \
        const u both = v##_bits(parts.power);                                                      \
        const u second = v##_exponent_bits(v##_of_bits(u##_right(both, 1)));                       \
        const v first = v##_of_bits(u##_sub(both, second));                                        \
        return v##_mul(v##_fma(expm1_r, first, first), v##_of_bits(second));                       \
    }
#endif

/* Past their limits, tanh and erf are 1. */
#define OPF_DEFINE_EXPONENTIALS(v, u, reg, type, overflows, vanishes, tanh_limit, erf_limit)       \
    typedef struct v##_reduced { v r, n, power; } v##_reduced;                                     \
    /* power is 2^(n + more), if that is normal. Adding `rounder` makes n whole, and leaves that   \
     * power's exponent field in the sum's low bits. */                                            \
    OPF_INLINE v##_reduced v##_reduce(v x, int more) {                                             \
        const v rounder = v##_splat((type)1.5 * OPF_##v##_WHOLE + (type)(OPF_##v##_BIAS + more));  \
        const v rounded = v##_fma(x, v##_splat((type)1.4426950408889634), rounder);                \
        const v n = v##_sub(rounded, rounder);                                                     \
        const v r = v##_fma(n, v##_splat(-OPF_##v##_LN2_REST),                                     \
            v##_fma(n, v##_splat(-OPF_##v##_LN2), x));                                             \
        return (v##_reduced){r, n, v##_of_bits(u##_left(v##_bits(rounded), OPF_##v##_FRACTION))};  \
    }                                                                                              \
    OPF_INLINE v v##_small_expm1(v r) { return v##_fma(v##_mul(r, r), v##_exp_series(r), r); }     \
    OPF_DEFINE_EXP(v, u, reg, overflows, vanishes)                                                 \
    /* e^x - 1, where 2^n is a normal number. */                                                   \
    OPF_INLINE v v##_plain_expm1(v x) {                                                            \
        const v##_reduced parts = v##_reduce(x, 0);                                                \
        return v##_fma(v##_small_expm1(parts.r), parts.power, v##_sub(parts.power, v##_splat(1))); \
    }                                                                                              \
    /* As twice its half, since 2^n overflows a little before the result does. */                  \
    OPF_INLINE v v##_expm1(v x) {                                                                  \
        const v bounded = v##_capped(v##_raised(x, v##_splat(-40)), v##_splat(overflows));         \
        const v##_reduced parts = v##_reduce(v##_where(v##_is_tiny(x), v##_splat(0), bounded), -1);\
        const v expm1_r = v##_small_expm1(parts.r);                                                \
        const v half = v##_fma(expm1_r, parts.power, v##_sub(parts.power, v##_splat(0.5F)));       \
        return v##_where(v##_is_tiny(x), x, v##_add(half, half));                                  \
    }                                                                                              \
    /* (e^2x - 1) / (e^2x + 1), from e^2x - 1 itself so that nothing cancels near zero. */         \
    OPF_INLINE v v##_tanh(v x) {                                                                   \
        const v size = v##_capped(v##_abs(x), v##_splat(tanh_limit));                              \
        const v above = v##_plain_expm1(v##_add(size, size));                                      \
        return v##_with_sign_of(v##_div(above, v##_add(above, v##_splat(2))), x);                  \
    }                                                                                              \
    /* 1 - e^-t, which for a tiny t is t. */                                                       \
    OPF_INLINE v v##_erf(v x) {                                                                    \
        const v size = v##_capped(v##_abs(x), v##_splat(erf_limit));                               \
        const v t = v##_fma(size, v##_erf_series(size), size);                                     \
        const v below = v##_plain_expm1(v##_where(v##_is_tiny(x), v##_splat(0), v##_neg(t)));      \
        return v##_with_sign_of(v##_where(v##_is_tiny(x), t, v##_abs(below)), x);                  \
    }
// clang-format on

OPF_DEFINE_EXPONENTIALS(vf32, vu32, reg_f32, float, 89, -103.972077F, 10, 4)
OPF_DEFINE_EXPONENTIALS(vf64, vu64, reg_f64, double, 710, -745.1332191019411, 20, 6)

#endif
