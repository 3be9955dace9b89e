/* Included before a .cu file, this lets a host compiler build it for the emulator. */
#ifndef TESTS_CUDA_EMULATOR_SHIM_H
#define TESTS_CUDA_EMULATOR_SHIM_H

#include <cuda_runtime_api.h>

#include <stdint.h>
#include <string.h>

#undef __launch_bounds__
#undef __grid_constant__
#undef __forceinline__
#undef __shared__
#define __launch_bounds__(...)
#define __grid_constant__
#define __forceinline__ inline
#define __shared__ use_OPF_SHARED_instead

#define EMULATOR_API extern "C" __attribute__((visibility("default")))

EMULATOR_API uint3 threadIdx, blockIdx, blockDim, gridDim;

/* Queues a grid whose every thread calls run(closure). The emulator frees closure. */
EMULATOR_API cudaError_t emulator_launch(const cudaLaunchConfig_t *config, const void *kernel,
                                         size_t parameter_bytes, void (*run)(void *), void *closure,
                                         void (*free_closure)(void *));
EMULATOR_API void emulator_barrier(int line);
EMULATOR_API unsigned emulator_shuffle(unsigned mask, unsigned value, unsigned lane);

/* A copy of 16 bytes to shared memory happens only when its thread waits for it. */
EMULATOR_API void emulator_start_copy(void *to, const void *from);
EMULATOR_API void emulator_await_copies(void);

/* The block's memory for the declaration on that line. Every byte starts as 0xFF. */
EMULATOR_API void *emulator_shared(int line, size_t bytes);
EMULATOR_API void *emulator_shared_by_launch(void);

#define __syncthreads() emulator_barrier(__LINE__)
#define __threadfence_system()
#define __shfl_sync emulator_shuffle
#define __shfl_down_sync(mask, value, distance) \
    emulator_shuffle(mask, value, emulator_lane_after(distance))
#define OPF_START_COPY emulator_start_copy
#define OPF_AWAIT_COPIES emulator_await_copies
#define OPF_SHARED_BY_LAUNCH(name) void *const name = emulator_shared_by_launch()
#define OPF_NARROW_ELEMENTS 0xFFFF /* so that small tensors reach the code for huge ones */
#define OPF_SHARED(type, name, count) \
    type *const name = static_cast<type *>(emulator_shared(__LINE__, sizeof(type) * (count)))

static inline unsigned emulator_lane_after(unsigned distance) {
    const unsigned own = threadIdx.x % 32;
    return own + distance < 32 ? own + distance : own;
}

/* Threads take turns only at barriers. */
static inline unsigned long long atomicAdd(unsigned long long *sum, unsigned long long term) {
    return (*sum += term) - term;
}

static inline uint32_t __umulhi(uint32_t a, uint32_t b) {
    return (uint32_t)((uint64_t)a * b >> 32);
}

static inline uint64_t __umul64hi(uint64_t a, uint64_t b) {
    return (uint64_t)((unsigned __int128)a * b >> 64);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                               const Arguments &...arguments) {
    auto call = [=] { kernel(arguments...); };
    using closure = decltype(call);
    return emulator_launch(
        config, (const void *)kernel, (sizeof(Parameters) + ... + 0),
        [](void *own) { (*static_cast<closure *>(own))(); }, new closure(call),
        [](void *own) { delete static_cast<closure *>(own); });
}

#endif
