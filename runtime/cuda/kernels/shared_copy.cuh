/* Copying to shared memory. All the loads are in flight at once, and take no registers. */
#ifndef OPF_CUDA_KERNELS_SHARED_COPY_CUH
#define OPF_CUDA_KERNELS_SHARED_COPY_CUH

#include "cuda/kernels/launch.cuh"
#include "cuda/rows_plan.h"

namespace opf {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
constexpr int COPIES_AT_ONCE = 4; /* there they pass through registers */
#else
constexpr int COPIES_AT_ONCE = 1;
#endif

OPF_DEVICE void start_copy(char *shared, const char *global) {
#ifdef OPF_START_COPY
    OPF_START_COPY(shared, global);
#elif __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(shared)),
                 "l"(__cvta_generic_to_global(global))
                 : "memory");
#else
    *reinterpret_cast<uint4 *>(shared) = *reinterpret_cast<const uint4 *>(global);
#endif
}

/* Those of this thread. */
OPF_DEVICE void await_copies() {
#ifdef OPF_AWAIT_COPIES
    OPF_AWAIT_COPIES();
#elif __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/* Both addresses lie equally far into a word. The ends are copied in Units. */
template <class Unit>
OPF_DEVICE void copy_among(unsigned thread, unsigned threads, char *to, const char *from,
                           unsigned bytes) {
    constexpr unsigned WORD = OPF_CUDA_COPY_BYTES, UNIT = sizeof(Unit);
    const unsigned to_word = (unsigned)-(uintptr_t)from % WORD;
    const unsigned head = to_word < bytes ? to_word : bytes, body = (bytes - head) / WORD * WORD;
#pragma unroll COPIES_AT_ONCE
    for (unsigned i = thread * WORD; i < body; i += threads * WORD)
        start_copy(to + head + i, from + head + i);
#pragma unroll 1
    for (unsigned i = thread * UNIT; i < bytes - body; i += threads * UNIT) {
        const unsigned at = i < head ? i : body + i;
        *reinterpret_cast<Unit *>(to + at) = *reinterpret_cast<const Unit *>(from + at);
    }
}

} // namespace opf

#endif
