/* What every kernel needs, generated or hand-written: launching, and finding its place. */
#ifndef OPF_CUDA_KERNELS_LAUNCH_CUH
#define OPF_CUDA_KERNELS_LAUNCH_CUH

#include "cuda/kernel.h"

#define OPF_GLOBAL __global__ void __launch_bounds__(OPF_CUDA_THREADS, 1)
#define OPF_DEVICE __device__ __forceinline__

/* Declare a block's shared array, and the one whose size launch_blocks gives. The tests' emulator
 * has definitions of its own. */
#ifndef OPF_SHARED
#define OPF_SHARED(type, name, count) __shared__ type name[count]
#define OPF_SHARED_BY_LAUNCH(name) extern __shared__ uint4 name[]
#endif

/* Up to this many elements, places are worked out in 32 bits. The emulator has a lower limit. */
#ifndef OPF_NARROW_ELEMENTS
#define OPF_NARROW_ELEMENTS 0x7FFFFFFF
#endif

namespace opf {

/* The grid may be smaller than asked for, so a kernel must stride by its size. */
template <class... Parameters, class... Arguments>
cudaError_t launch_blocks(const opf_cuda_target *target, size_t blocks, unsigned threads,
                          size_t shared_bytes, void (*kernel)(Parameters...),
                          const Arguments &...arguments) {
    if (blocks == 0)
        return cudaSuccess;
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3((unsigned)(blocks < target->max_blocks ? blocks : target->max_blocks));
    config.blockDim = dim3(threads);
    config.dynamicSmemBytes = shared_bytes;
    config.stream = target->stream;
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

template <class... Parameters, class... Arguments>
cudaError_t launch(const opf_cuda_target *target, size_t blocks, void (*kernel)(Parameters...),
                   const Arguments &...arguments) {
    return launch_blocks(target, blocks, OPF_CUDA_THREADS, 0, kernel, arguments...);
}

template <class Plan, void (*KERNEL)(Plan)>
cudaError_t launcher(const opf_cuda_target *target, size_t blocks, const void *plan) {
    return launch(target, blocks, KERNEL, *static_cast<const Plan *>(plan));
}

OPF_DEVICE size_t thread_index() {
    return (size_t)blockIdx.x * OPF_CUDA_THREADS + threadIdx.x;
}

OPF_DEVICE size_t thread_count() {
    return (size_t)gridDim.x * OPF_CUDA_THREADS;
}

struct division {
    size_t quotient, remainder;
};

OPF_DEVICE division divide(size_t number, const opf_cuda_divisor &divisor) {
    const size_t quotient = (__umul64hi(number, divisor.multiplier) + number) >> divisor.shift;
    return {quotient, number - quotient * divisor.value};
}

struct narrow_division {
    uint32_t quotient, remainder;
};

/* For a number and a divisor below 2^31. */
OPF_DEVICE narrow_division divide_narrow(uint32_t number, const opf_cuda_divisor &divisor) {
    const uint32_t quotient =
        (__umulhi(number, divisor.narrow_multiplier) + number) >> divisor.shift;
    return {quotient, number - quotient * (uint32_t)divisor.value};
}

OPF_DEVICE size_t lesser(size_t a, size_t b) {
    return a < b ? a : b;
}

} // namespace opf

#endif
