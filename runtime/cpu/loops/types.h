/* The same names for every type, so that a loop can paste them: opf_stored_T, opf_T_get, and for a
 * vector vC_load_T, vC_store_T and vC_spread. */
#ifndef OPF_CPU_LOOPS_TYPES_H
#define OPF_CPU_LOOPS_TYPES_H

#include "cpu/vec/conversions.h"

#ifdef OPF_ISA

// clang-format off
#define OPF_COMPUTE_TYPE(name, type, splat)                                                        \
    typedef type opf_stored_##name;                                                                \
    OPF_INLINE v##name v##name##_load_##name(const type *from) { return v##name##_load(from); }    \
    OPF_INLINE void v##name##_store_##name(type *to, v##name x, bool stream) {                     \
        v##name##_store(to, x, stream);                                                            \
    }                                                                                              \
    OPF_INLINE v##name v##name##_spread(type value) { return v##name##_##splat(value); }
// clang-format on

OPF_COMPUTE_TYPE(f32, float, splat)
OPF_COMPUTE_TYPE(f64, double, splat)
OPF_COMPUTE_TYPE(i8, int8_t, splat)
OPF_COMPUTE_TYPE(i16, int16_t, splat)
OPF_COMPUTE_TYPE(i32, int32_t, splat)
OPF_COMPUTE_TYPE(i64, int64_t, splat)
OPF_COMPUTE_TYPE(u8, uint8_t, splat)
OPF_COMPUTE_TYPE(u16, uint16_t, splat)
OPF_COMPUTE_TYPE(u32, uint32_t, splat)
OPF_COMPUTE_TYPE(u64, uint64_t, splat)
OPF_COMPUTE_TYPE(c64, opf_c64, splat_pair)
OPF_COMPUTE_TYPE(c128, opf_c128, splat_pair)

typedef uint16_t opf_stored_f16, opf_stored_bf16, opf_stored_bf16_split,
    opf_stored_bf16_split_exact;
typedef uint8_t opf_stored_f8e4m3, opf_stored_f8e5m2;
typedef uint8_t opf_stored_boolean; /* bool is a macro */

#define opf_f64_get(stored) (stored)
#define opf_c64_get(stored) (stored)
#define opf_c128_get(stored) (stored)
#define opf_bf16_split_get opf_bf16_get
#define opf_boolean_get opf_bool_get
#define opf_boolean_put opf_bool_put

#endif
#endif
