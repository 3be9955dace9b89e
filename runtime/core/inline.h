/* Inlining that speed depends on. A build that inlines nothing else, as at -O0, does without it
 * too, and compiles the kernels several times faster. */
#ifndef OPF_CORE_INLINE_H
#define OPF_CORE_INLINE_H

#if defined(__NO_INLINE__) && !defined(__CUDACC__)
#define OPF_ALWAYS_INLINED
#else
#define OPF_ALWAYS_INLINED __attribute__((always_inline))
#endif

#endif
