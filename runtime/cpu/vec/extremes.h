/* The largest or least of many floats. On x86 a max that keeps NaNs is slow, so a loop takes
 * vT_max_of_numbers, which may drop them, and asks vT_dropped_nans(x) for each x that it merges. */
#ifndef OPF_CPU_VEC_EXTREMES_H
#define OPF_CPU_VEC_EXTREMES_H

// clang-format off
#ifdef OPF_MAX_DROPS_NANS
#define OPF_DEFINE_EXTREMES(v, reg)                                                                \
    OPF_INLINE v v##_max_of_numbers(v a, v b) {                                                    \
        return (v){reg##_max_of_numbers(a.low, b.low), reg##_max_of_numbers(a.high, b.high)};      \
    }                                                                                              \
    OPF_INLINE v v##_min_of_numbers(v a, v b) {                                                    \
        return (v){reg##_min_of_numbers(a.low, b.low), reg##_min_of_numbers(a.high, b.high)};      \
    }                                                                                              \
    OPF_INLINE unsigned v##_dropped_nans(v x) { return reg##_unordered(x.low, x.high); }
#else
#define OPF_DEFINE_EXTREMES(v, reg)                                                                \
    OPF_INLINE v v##_max_of_numbers(v a, v b) { return v##_max(a, b); }                            \
    OPF_INLINE v v##_min_of_numbers(v a, v b) { return v##_min(a, b); }                            \
    OPF_INLINE unsigned v##_dropped_nans(v x) { (void)x; return 0; }
#endif
// clang-format on

OPF_DEFINE_EXTREMES(vf32, reg_f32)
OPF_DEFINE_EXTREMES(vf64, reg_f64)

#endif
