/* Arithmetic on counts. */
#ifndef OPF_CORE_SIZES_H
#define OPF_CORE_SIZES_H

#include <stddef.h>

/* Of each part of a call's scratch memory. It is what CUDA gives to an allocation. */
#define OPF_SCRATCH_ALIGNMENT 256

static inline size_t opf_lesser(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t opf_divide_up(size_t a, size_t b) {
    return (a + b - 1) / b;
}

static inline size_t opf_round_up(size_t count, size_t unit) {
    return opf_divide_up(count, unit) * unit;
}

/* Of the least power of two that reaches count. */
static inline unsigned opf_bits_to_reach(size_t count) {
    return count > 1 ? 64 - (unsigned)__builtin_clzll(count - 1) : 0;
}

#endif
