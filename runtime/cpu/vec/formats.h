/* What the functions on the bits of f32 and f64 know about them. Include it after a target's
 * vectors. */
#ifndef OPF_CPU_VEC_FORMATS_H
#define OPF_CPU_VEC_FORMATS_H

/* FRACTION is that field's width, and every number from WHOLE on is whole. LN2_REST is what the
 * type's own ln 2 falls short by. */
#define OPF_vf32_FRACTION 23
#define OPF_vf32_BIAS 127
#define OPF_vf32_WHOLE 0x1p23F
#define OPF_vf32_LEAST_NORMAL 0x1p-126F
#define OPF_vf32_LN2 0.6931472F
#define OPF_vf32_LN2_REST (-1.9046542e-9F)

#define OPF_vf64_FRACTION 52
#define OPF_vf64_BIAS 1023
#define OPF_vf64_WHOLE 0x1p52
#define OPF_vf64_LEAST_NORMAL 0x1p-1022
#define OPF_vf64_LN2 0.6931471805599453
#define OPF_vf64_LN2_REST 2.3190468138462996e-17

/* A tiny number's square could underflow, and is less than half of the number's last digit. */
// clang-format off
#define OPF_DEFINE_FORMAT(v, m, u)                                                                 \
    OPF_INLINE m v##_is_tiny(v x) { return v##_lt(v##_abs(x), v##_splat(0x1p-60F)); }              \
    OPF_INLINE u v##_exponent_bits(v x) {                                                          \
        return u##_and(v##_bits(x), v##_bits(v##_splat(INFINITY)));                                \
    }
// clang-format on

OPF_DEFINE_FORMAT(vf32, mf32, vu32)
OPF_DEFINE_FORMAT(vf64, mf64, vu64)

#endif
