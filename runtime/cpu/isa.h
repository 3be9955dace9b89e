/* Choosing the instruction set. */
#ifndef OPF_CPU_ISA_H
#define OPF_CPU_ISA_H

#include "opforge/status.h"

#include <stdbool.h>
#include <stdint.h>

/* This architecture's instruction sets, from level 0 up. A CPU that has one has all before it. */
#if defined(__x86_64__) && defined(OPF_WITHOUT_SIMD) /* for tests of the build, which it shortens \
                                                      */
#define OPF_FOR_EACH_ISA(apply, argument) apply(scalar, argument)
#define OPF_ISA_LEVELS 1
#define OPF_FOR_EACH_STAND_IN(apply, argument) apply(scalar, argument) apply(scalar, argument)
#elif defined(__x86_64__) && defined(OPF_WITHOUT_AVX512) /* which saves a third of the build */
#define OPF_FOR_EACH_ISA(apply, argument) apply(scalar, argument) apply(avx2, argument)
#define OPF_ISA_LEVELS 2
#define OPF_FOR_EACH_STAND_IN(apply, argument) apply(avx2, argument)
#elif defined(__x86_64__)
#define OPF_FOR_EACH_ISA(apply, argument) \
    apply(scalar, argument) apply(avx2, argument) apply(avx512, argument)
#define OPF_ISA_LEVELS 3
#elif defined(__aarch64__)
#define OPF_FOR_EACH_ISA(apply, argument) apply(scalar, argument) apply(neon, argument)
#define OPF_ISA_LEVELS 2
#else
#define OPF_FOR_EACH_ISA(apply, argument) apply(scalar, argument)
#define OPF_ISA_LEVELS 1
#endif

/* An op library that leaves levels out still has a table for each, since its runtime may not. */
#ifdef OPF_FOR_EACH_STAND_IN
#define OPF_ISA_TABLES 3
#else
#define OPF_FOR_EACH_STAND_IN(apply, argument)
#define OPF_ISA_TABLES OPF_ISA_LEVELS
#endif

extern int opf_settled_isa_level; /* or -1 */
opf_status opf_settle_isa_level(int *level, opf_error *error);

/* The level in use. It is settled, with cpu/tuning.h, by the first call that succeeds. */
static inline opf_status opf_isa_level(int *level, opf_error *error) {
    *level = __atomic_load_n(&opf_settled_isa_level, __ATOMIC_ACQUIRE);
    return *level >= 0 ? OPF_OK : opf_settle_isa_level(level, error);
}

/* Whether the CPU has AVX-512's BF16 extension, and whether kernels use it. */
bool opf_cpu_has_bf16_conversion(void);
OPF_API extern bool opf_cpu_converts_bf16;

/* For code in an op library: the level, or -1 if none is settled or the library is of another ABI.
 */
OPF_API int opf_isa_level_for(int abi);

typedef struct opf_x86_features {
    uint32_t leaf1_ecx, leaf7_ebx; /* from cpuid: what the CPU has */
    uint64_t xcr0;                 /* which registers the OS saves */
} opf_x86_features;

/* 0 for scalar, 1 for AVX2, 2 for AVX-512. */
int opf_x86_level(opf_x86_features features);

#endif
