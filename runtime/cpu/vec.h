/* The vectors that generated kernels are written in. A kernel file is compiled once for each
 * instruction set, with OPF_FOR_<ISA> defined. OPF_ISA(name) then adds that set's suffix to a name;
 * it stays undefined if the set belongs to another architecture.
 *
 * Each compute type T has a vector vT of VT_LANES elements, a condition mT, and these functions:
 * - vT_load(p), vT_store(p, x, stream), vT_splat(value), vT_lane0(x)
 * - vT_add, and so on for each word of the spec vocabulary that the type has
 * - vT_first(n, a, b): a's first n lanes, then b's
 * - vT_shift_down(x, n): lanes n to 2n of x in the first n lanes; n is a power of two
 *
 * The float types have these too:
 * - vT_capped(x, most), vT_raised(x, least): x if it is a NaN, and either of two zeros
 * - vT_with_sign_of(size, sign)
 * - vT_bits(x), vT_of_bits(bits): the lanes as a vu32 or a vu64, for which there are also the
 *   bitwise vU_and and vU_or, and the shifts vU_left and vU_right
 *
 * vf32 also loads and stores f16 and bf16, and vec/conversions.h gives the float types the other
 * real ones. Other pairs of types use OPF_DEFINE_CONVERSION. */
#ifndef OPF_CPU_VEC_H
#define OPF_CPU_VEC_H

#include "cpu/kernel.h"
#include "cpu/vec/element.h"
#include "cpu/vec/target.h"

#ifdef OPF_ISA
#include OPF_ISA_HEADER
#endif

#ifdef OPF_REGISTER_BYTES
#include "cpu/vec/simd.h"
#endif

#ifdef OPF_ISA
#include "cpu/vec/bounds.h"
#include "cpu/vec/casts.h"
#include "cpu/vec/extremes.h"
#include "cpu/vec/transcendental.h"
#endif

#define VF32_LANES (sizeof(vf32) / sizeof(float))
#define VF64_LANES (sizeof(vf64) / sizeof(double))
#define VI8_LANES (sizeof(vi8) / sizeof(int8_t))
#define VI16_LANES (sizeof(vi16) / sizeof(int16_t))
#define VI32_LANES (sizeof(vi32) / sizeof(int32_t))
#define VI64_LANES (sizeof(vi64) / sizeof(int64_t))
#define VU8_LANES VI8_LANES
#define VU16_LANES VI16_LANES
#define VU32_LANES VI32_LANES
#define VU64_LANES VI64_LANES
#define VC64_LANES (sizeof(vc64) / sizeof(opf_c64))
#define VC128_LANES (sizeof(vc128) / sizeof(opf_c128))

/* Asks for the bytes that lie ahead bytes on. A prefetch never faults, so they need not be in the
 * buffer. */
OPF_INLINE void opf_prefetch(const void *at, size_t bytes, size_t ahead) {
    if (bytes < 16) /* a scalar loop would ask for each line many times over */
        return;
    for (size_t line = 0; line < bytes; line += 64) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        __builtin_prefetch((const void *)((uintptr_t)at + ahead + line));
}

OPF_INLINE void opf_prefetch_to_write(const void *at, size_t bytes) {
    for (size_t line = 0; bytes >= 16 && line < bytes; line += 64)
        opf_fetch_for_writing((uintptr_t)at + OPF_AHEAD_BYTES + line);
}

/* These two are for copies of the first release's templates, which hold loops of their own. */
#define opf_prefetch_ahead(at, bytes) opf_prefetch(at, bytes, OPF_AHEAD_BYTES)

#define OPF_DEFINE_ROWS(name, lane, lanes)                           \
    static void name##_rows(const opf_fold_block *given) {           \
        const opf_fold_block *block = OPF_PRIVATE_COPY(given);       \
        if (block->columns <= (lanes))                               \
            for (size_t row = 0; row < block->rows; row++)           \
                ((lane *)block->sums)[row] = name##_row(block, row); \
        else                                                         \
            for (size_t row = 0; row < block->rows; row++)           \
                ((lane *)block->sums)[row] = name##_row(block, row); \
    }

/* Defines vector_load_name and vector_store_name, for elements stored as another type. */
#define OPF_DEFINE_CONVERSION(vector, lane, name, stored)                      \
    OPF_INLINE vector vector##_load_##name(const stored *from) {               \
        lane lanes[sizeof(vector) / sizeof(lane)];                             \
        for (size_t i = 0; i < OPF_COUNT(lanes); i++)                          \
            lanes[i] = (lane)opf_##name##_get(from[i]);                        \
        return vector##_load(lanes);                                           \
    }                                                                          \
    OPF_INLINE void vector##_store_##name(stored *to, vector x, bool stream) { \
        (void)stream;                                                          \
        lane lanes[sizeof(vector) / sizeof(lane)];                             \
        vector##_store(lanes, x, false);                                       \
        for (size_t i = 0; i < OPF_COUNT(lanes); i++)                          \
            to[i] = opf_##name##_put(lanes[i]);                                \
    }

#endif
