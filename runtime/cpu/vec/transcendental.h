/* exp and tanh, within 4 ulp. They are made of operations that IEEE 754 defines exactly, so every
 * target that includes this after its vf32 and vf64 gets the same bits. Besides the spec vocabulary
 * they need:
 *   vT_with_sign_of(size, sign)
 *   vT_shift_to_exponent(x)      x's bits, moved left by the width of the fraction
 *
 * Both write x as n ln 2 + r, with n whole and |r| at most ln 2 / 2, and sum r's Taylor series. */
#ifndef OPF_CPU_VEC_TRANSCENDENTAL_H
#define OPF_CPU_VEC_TRANSCENDENTAL_H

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

/* Adding `rounder` rounds a number to a whole n, and leaves the exponent field of 2^n in the sum's
 * low bits. `ln2_rest` is what the type's own ln 2 falls short by. Above `exp_limit` exp is
 * infinite, below `vanishes` it is zero, and past `tanh_limit` tanh is 1. The comparisons let a NaN
 * through.
 *
 * A product that underflows takes many CPUs far longer, so exp makes none unless its result is
 * subnormal. What vanishes is moved to `zero_at`, where both halves of 2^n have all bits zero, and
 * what is too small to square is moved to 0. */
// clang-format off
#define OPF_DEFINE_EXP_AND_TANH(v, type, rounder, ln2_rest, exp_limit, vanishes, zero_at,          \
                                tanh_limit)                                                        \
    /* Returns e^r - 1, and n + rounder in *rounded. */                                            \
    OPF_INLINE v v##_reduced_expm1(v x, v *rounded) {                                              \
        *rounded = v##_fma(x, v##_splat((type)1.4426950408889634), v##_splat(rounder));            \
        const v minus_n = v##_sub(v##_splat(rounder), *rounded);                                   \
        const v rough = v##_fma(minus_n, v##_splat((type)0.6931471805599453), x);                  \
        const v r = v##_fma(minus_n, v##_splat(ln2_rest), rough);                                  \
        return v##_fma(v##_mul(r, r), v##_exp_series(r), r);                                       \
    }                                                                                              \
    /* 2^n may be out of range when the result is not, so it is applied in two halves. */          \
    OPF_INLINE v v##_exp(v x) {                                                                    \
        x = v##_where(v##_gt(x, v##_splat(exp_limit)), v##_splat(exp_limit), x);                   \
        x = v##_where(v##_lt(x, v##_splat(vanishes)), v##_splat(zero_at), x);                      \
        x = v##_where(v##_lt(v##_abs(x), v##_splat(0x1p-60F)), v##_splat(0), x);                   \
        v rounded;                                                                                 \
        const v expm1_r = v##_reduced_expm1(x, &rounded);                                          \
        const v n = v##_sub(rounded, v##_splat(rounder));                                          \
        const v half = v##_fma(n, v##_splat(0.5F), v##_splat(rounder));                            \
        const v first = v##_shift_to_exponent(half);                                               \
        const v rest = v##_add(v##_sub(rounded, half), v##_splat(rounder));                        \
        return v##_mul(v##_fma(expm1_r, first, first), v##_shift_to_exponent(rest));               \
    }                                                                                              \
    /* (e^2x - 1) / (e^2x + 1), from e^2x - 1 itself so that nothing cancels near zero. */         \
    OPF_INLINE v v##_tanh(v x) {                                                                   \
        v size = v##_abs(x), rounded;                                                              \
        size = v##_where(v##_gt(size, v##_splat(tanh_limit)), v##_splat(tanh_limit), size);        \
        const v expm1_r = v##_reduced_expm1(v##_add(size, size), &rounded);                        \
        const v power = v##_shift_to_exponent(rounded);                                            \
        const v above = v##_fma(expm1_r, power, v##_sub(power, v##_splat(1)));                     \
        return v##_with_sign_of(v##_div(above, v##_add(above, v##_splat(2))), x);                  \
    }
// clang-format on

OPF_DEFINE_EXP_AND_TANH(vf32, float, 0x1.8p23F + 127, -1.9046542e-9F, 105.0F, -103.972077F, -176.0F,
                        10.0F)
OPF_DEFINE_EXP_AND_TANH(vf64, double, 0x1.8p52 + 1023, 2.3190468138462996e-17, 750.0,
                        -745.1332191019411, -1418.0, 20.0)

#endif
