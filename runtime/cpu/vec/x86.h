/* The intrinsics of the instruction set being compiled. <immintrin.h> declares every extension
 * there is, which takes longer than compiling most kernel files. Its parts ask to see its guard,
 * gcc's or clang's, so that is set while they are read. It can still be included afterwards. */
#if !defined(OPF_CPU_VEC_X86_H) && !defined(_IMMINTRIN_H_INCLUDED) && !defined(__IMMINTRIN_H)
#define OPF_CPU_VEC_X86_H

#define _IMMINTRIN_H_INCLUDED
#define __IMMINTRIN_H

/* Each part needs those before it. */
// clang-format off
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>

#ifdef OPF_FOR_AVX512
#include <avx512fintrin.h>
#include <avx512vlintrin.h>
#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
#include <avx512vlbwintrin.h>
#include <avx512vldqintrin.h>
#endif
// clang-format on

#undef _IMMINTRIN_H_INCLUDED
#undef __IMMINTRIN_H

#endif
