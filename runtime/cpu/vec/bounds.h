/* max and min with a constant that is no NaN, and that is the answer when the two compare equal.
 * Include it after a target's vf32 and vf64. */
#ifndef OPF_CPU_VEC_BOUNDS_H
#define OPF_CPU_VEC_BOUNDS_H

#define OPF_DEFINE_BOUNDS(v)                          \
    OPF_INLINE v v##_at_least(v x, v bound) {         \
        return v##_where(v##_le(x, bound), bound, x); \
    }                                                 \
    OPF_INLINE v v##_at_most(v x, v bound) {          \
        return v##_where(v##_ge(x, bound), bound, x); \
    }
OPF_DEFINE_BOUNDS(vf32)
OPF_DEFINE_BOUNDS(vf64)

#endif
