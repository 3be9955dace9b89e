/* Vectors of one lane, in plain C. They run anywhere, and take the rows that are too short for a
 * real vector. */
#ifndef OPF_CPU_VEC_SCALAR_H
#define OPF_CPU_VEC_SCALAR_H

#include "cpu/vec/element.h"

#define OPF_UNROLLED /* up to 128 virtual lanes would only make the code large */

// clang-format off
#define OPF_SCALAR_BASICS(v, type)                                                                 \
    typedef type v;                                                                                \
    OPF_INLINE v v##_load(const type *from) { return *from; }                                      \
    OPF_INLINE void v##_store(type *to, v x, bool stream) { (void)stream; *to = x; }               \
    OPF_INLINE v v##_first(size_t n, v a, v b) { return n ? a : b; }                               \
    OPF_INLINE v v##_shift_down(v x, size_t n) { (void)n; return x; }                              \
    OPF_INLINE type v##_lane0(v x) { return x; }

#define OPF_SCALAR_REAL(v, m, type)                                                                \
    OPF_SCALAR_BASICS(v, type)                                                                     \
    typedef bool m;                                                                                \
    OPF_INLINE v v##_splat(type value) { return value; }                                           \
    OPF_INLINE m v##_lt(v a, v b) { return a < b; }                                                \
    OPF_INLINE m v##_le(v a, v b) { return a <= b; }                                               \
    OPF_INLINE m v##_gt(v a, v b) { return a > b; }                                                \
    OPF_INLINE m v##_ge(v a, v b) { return a >= b; }                                               \
    OPF_INLINE m v##_eq(v a, v b) { return a == b; }                                               \
    OPF_INLINE v v##_where(m condition, v a, v b) { return condition ? a : b; }

#define OPF_SCALAR_FLOAT(v, m, type, suffix)                                                       \
    OPF_SCALAR_REAL(v, m, type)                                                                    \
    OPF_INLINE v v##_add(v a, v b) { return a + b; }                                               \
    OPF_INLINE v v##_sub(v a, v b) { return a - b; }                                               \
    OPF_INLINE v v##_mul(v a, v b) { return a * b; }                                               \
    OPF_INLINE v v##_div(v a, v b) { return a / b; }                                               \
    OPF_INLINE v v##_neg(v a) { return -a; }                                                       \
    OPF_INLINE v v##_abs(v a) { return fabs##suffix(a); }                                          \
    OPF_INLINE v v##_sqrt(v a) { return sqrt##suffix(a); }                                         \
    OPF_INLINE v v##_round(v a) { return rint##suffix(a); }                                        \
    OPF_INLINE v v##_floor(v a) { return floor##suffix(a); }                                       \
    OPF_INLINE v v##_ceil(v a) { return ceil##suffix(a); }                                         \
    OPF_INLINE v v##_with_sign_of(v size, v sign) { return copysign##suffix(size, sign); }         \
    OPF_INLINE v v##_fma(v a, v b, v c) { return fma##suffix(a, b, c); }

#define OPF_SCALAR_EXTREMES(v)                                                                     \
    OPF_INLINE v v##_capped(v x, v most) { return most < x ? most : x; }                           \
    OPF_INLINE v v##_raised(v x, v least) { return least > x ? least : x; }                        \
    OPF_INLINE v v##_min(v a, v b) {                                                               \
        return isnan(a) || isnan(b) ? NAN : a < b || (a == b && signbit(a)) ? a : b;               \
    }                                                                                              \
    OPF_INLINE v v##_max(v a, v b) {                                                               \
        return isnan(a) || isnan(b) ? NAN : a > b || (a == b && !signbit(a)) ? a : b;              \
    }

/* Unsigned arithmetic wraps, where signed overflow would be undefined. */
#define OPF_SCALAR_INTEGER(v, m, type)                                                             \
    OPF_SCALAR_REAL(v, m, type)                                                                    \
    OPF_INLINE v v##_add(v a, v b) { return (v)((uint64_t)a + (uint64_t)b); }                      \
    OPF_INLINE v v##_sub(v a, v b) { return (v)((uint64_t)a - (uint64_t)b); }                      \
    OPF_INLINE v v##_mul(v a, v b) { return (v)((uint64_t)a * (uint64_t)b); }                      \
    OPF_INLINE v v##_div(v a, v b) { return OPF_QUOTIENT(type, a, b); }                            \
    OPF_INLINE v v##_neg(v a) { return v##_sub(0, a); }                                            \
    OPF_INLINE v v##_abs(v a) { return a > 0 ? a : v##_neg(a); }                                   \
    OPF_INLINE v v##_fma(v a, v b, v c) { return v##_add(v##_mul(a, b), c); }                      \
    OPF_INLINE v v##_min(v a, v b) { return a < b ? a : b; }                                       \
    OPF_INLINE v v##_max(v a, v b) { return a > b ? a : b; }

#define OPF_SCALAR_COMPLEX(v, type, part)                                                          \
    OPF_SCALAR_BASICS(v, type)                                                                     \
    OPF_INLINE v v##_splat(part value) { return (v){value, 0}; }                                   \
    OPF_INLINE v v##_splat_pair(type value) { return value; }                                      \
    OPF_INLINE v v##_add(v a, v b) { return (v){a.real + b.real, a.imaginary + b.imaginary}; }     \
    OPF_INLINE v v##_sub(v a, v b) { return (v){a.real - b.real, a.imaginary - b.imaginary}; }     \
    OPF_INLINE v v##_neg(v a) { return (v){-a.real, -a.imaginary}; }                               \
    OPF_INLINE v v##_mul(v a, v b) {                                                               \
        return (v){a.real * b.real - a.imaginary * b.imaginary,                                    \
                   a.real * b.imaginary + a.imaginary * b.real};                                   \
    }

#define OPF_SCALAR_BITS(v, u)                                                                      \
    OPF_INLINE u v##_bits(v x) { u bits; memcpy(&bits, &x, sizeof bits); return bits; }            \
    OPF_INLINE v v##_of_bits(u bits) { v x; memcpy(&x, &bits, sizeof x); return x; }               \
    OPF_INLINE u u##_and(u a, u b) { return a & b; }                                               \
    OPF_INLINE u u##_or(u a, u b) { return a | b; }                                                \
    OPF_INLINE u u##_left(u a, int places) { return a << places; }                                 \
    OPF_INLINE u u##_right(u a, int places) { return a >> places; }
// clang-format on

OPF_SCALAR_FLOAT(vf32, mf32, float, f)
OPF_SCALAR_FLOAT(vf64, mf64, double, )
OPF_SCALAR_EXTREMES(vf64)
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 /* where each is one instruction */
OPF_INLINE vf32 vf32_min(vf32 a, vf32 b) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

OPF_INLINE vf32 vf32_max(vf32 a, vf32 b) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

#define vf32_capped vf32_min
#define vf32_raised vf32_max
#else
OPF_SCALAR_EXTREMES(vf32)
#endif
OPF_SCALAR_INTEGER(vi8, mi8, int8_t)
OPF_SCALAR_INTEGER(vi16, mi16, int16_t)
OPF_SCALAR_INTEGER(vi32, mi32, int32_t)
OPF_SCALAR_INTEGER(vi64, mi64, int64_t)
OPF_SCALAR_INTEGER(vu8, mu8, uint8_t)
OPF_SCALAR_INTEGER(vu16, mu16, uint16_t)
OPF_SCALAR_INTEGER(vu32, mu32, uint32_t)
OPF_SCALAR_INTEGER(vu64, mu64, uint64_t)
OPF_SCALAR_COMPLEX(vc64, opf_c64, float)
OPF_SCALAR_COMPLEX(vc128, opf_c128, double)
OPF_SCALAR_BITS(vf32, vu32)
OPF_SCALAR_BITS(vf64, vu64)

OPF_INLINE vf32 vf32_load_f16(const uint16_t *from) {
    return opf_f16_get(*from);
}

OPF_INLINE void vf32_store_f16(uint16_t *to, vf32 x, bool stream) {
    (void)stream;
    *to = opf_f16_of_float(x);
}

OPF_INLINE vf32 vf32_load_bf16(const uint16_t *from) {
    return opf_bf16_get(*from);
}

OPF_INLINE void vf32_store_bf16(uint16_t *to, vf32 x, bool stream) {
    (void)stream;
    *to = opf_bf16_of_float(x);
}

#define vf32_load_bf16_split(from) vf32_load_bf16(from)
#define vf32_first_split(n, a, b) vf32_first(n, a, b)
#define vf32_unsplit(x) (x)
#define vf32_store_bf16_split(to, x, stream) vf32_store_bf16(to, x, stream)
#define vf32_store_bf16_split_exact(to, x, stream) vf32_store_bf16(to, x, stream)

#endif
