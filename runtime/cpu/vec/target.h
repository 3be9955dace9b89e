/* The instruction set that this file is compiled for, as cpu/vec.h describes. */
#ifndef OPF_CPU_VEC_TARGET_H
#define OPF_CPU_VEC_TARGET_H

#include "cpu/isa.h"

#if defined(OPF_FOR_SCALAR)
#define OPF_ISA(name) name##_scalar
#define OPF_ISA_HEADER "cpu/vec/scalar.h"
#elif defined(OPF_FOR_AVX2) && defined(__x86_64__) && OPF_ISA_LEVELS > 1
#define OPF_ISA(name) name##_avx2
#define OPF_ISA_HEADER "cpu/vec/avx2.h"
#elif defined(OPF_FOR_AVX512) && OPF_ISA_LEVELS == 3
#define OPF_ISA(name) name##_avx512
#define OPF_ISA_HEADER "cpu/vec/avx512.h"
#elif defined(OPF_FOR_NEON) && defined(__aarch64__)
#define OPF_ISA(name) name##_neon
#define OPF_ISA_HEADER "cpu/vec/neon.h"
#endif

#endif
