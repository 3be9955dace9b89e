/* The stand-in for CUDA's devices and memory. There are four GPUs, and the last has no peer access.
 * OPF_EMULATED_MACHINE may be no-driver, old-driver or no-gpu instead. */
#include "cuda/emulator/machine.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <sanitizer/asan_interface.h>
#include <string>

namespace emulator {
namespace {

constexpr int GPUS = 4;
constexpr size_t MEMORY_BYTES = 1 << 30;

struct allocation {
    size_t bytes;
    int gpu;
};

/* Keyed by the inverted address, so that the leak checker still sees what was never freed. */
std::map<uintptr_t, allocation> allocations;
bool has_enabled[GPUS][GPUS];

/* A context is the address of its GPU's entry here. */
char contexts[GPUS];
thread_local char *current_context;

bool machine_is(const std::string &kind) {
    const char *wanted = getenv("OPF_EMULATED_MACHINE");
    return wanted && kind == wanted;
}

bool is_gpu(int gpu) {
    return gpu >= 0 && gpu < GPUS;
}

uintptr_t key_of(const void *data) {
    return ~reinterpret_cast<uintptr_t>(data);
}

} // namespace

std::recursive_mutex big_lock;

void broken_rule(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("emulator: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _Exit(1);
}

int current_gpu() {
    return current_context ? (int)(current_context - contexts) : 0;
}

bool is_on_gpu(int gpu, const void *data, size_t bytes) {
    const auto found = allocations.lower_bound(key_of(data));
    return found != allocations.end() && found->second.gpu == gpu &&
           found->first - key_of(data) + bytes <= found->second.bytes;
}

void with_memory_of(int gpu, const std::function<void()> &work) {
    for (const auto &[key, each] : allocations)
        if (gpu == ANY_GPU || gpu == each.gpu || has_enabled[gpu][each.gpu])
            ASAN_UNPOISON_MEMORY_REGION(reinterpret_cast<void *>(~key), each.bytes);
    work();
    for (const auto &[key, each] : allocations)
        ASAN_POISON_MEMORY_REGION(reinterpret_cast<void *>(~key), each.bytes);
}

} // namespace emulator

using namespace emulator;

EMULATOR_API int cuCtxGetCurrent(void **context) {
    *context = current_context;
    return 0;
}

EMULATOR_API int cuCtxSetCurrent(void *context) {
    current_context = static_cast<char *>(context);
    return 0;
}

const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaSuccess ? "no error" : "an error of the emulated runtime";
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = machine_is("no-driver") ? 0 : machine_is("old-driver") ? 11040 : CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    if (machine_is("no-driver") || machine_is("old-driver"))
        return cudaErrorInsufficientDriver;
    if (machine_is("no-gpu"))
        return cudaErrorNoDevice;
    *count = GPUS;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *facts, int gpu) {
    *facts = {};
    strcpy(facts->name, "Emulated GPU");
    facts->major = 9;
    facts->totalGlobalMem = MEMORY_BYTES;
    return is_gpu(gpu) ? cudaSuccess : cudaErrorInvalidDevice;
}

/* Grids are tiny, so that kernels must stride, and differ, so that results can be compared. */
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int gpu) {
    if (attribute != cudaDevAttrMaxGridDimX)
        broken_rule("device attribute %d is not emulated", (int)attribute);
    *value = 2 + gpu;
    return is_gpu(gpu) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaGetDevice(int *gpu) {
    *gpu = current_gpu();
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int gpu) {
    if (!is_gpu(gpu))
        return cudaErrorInvalidDevice;
    current_context = &contexts[gpu];
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int gpu, int peer) {
    *can = gpu != peer && gpu != GPUS - 1 && peer != GPUS - 1;
    return is_gpu(gpu) && is_gpu(peer) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    LOCKED;
    int can = 0;
    if (flags || cudaDeviceCanAccessPeer(&can, current_gpu(), peer) != cudaSuccess || !can)
        return cudaErrorInvalidDevice;
    if (has_enabled[current_gpu()][peer])
        return cudaErrorPeerAccessAlreadyEnabled;
    has_enabled[current_gpu()][peer] = true;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **data, size_t bytes) {
    LOCKED;
    if (spoils_a_capture())
        return cudaErrorStreamCaptureUnsupported;
    if (bytes > MEMORY_BYTES || posix_memalign(data, 256, bytes) != 0)
        return cudaErrorMemoryAllocation;
    memset(*data, 0xFF, bytes);
    ASAN_POISON_MEMORY_REGION(*data, bytes);
    allocations[key_of(*data)] = {bytes, current_gpu()};
    return cudaSuccess;
}

cudaError_t cudaFree(void *data) {
    const cudaError_t result = cudaDeviceSynchronize();
    LOCKED;
    if (data && !allocations.erase(key_of(data)))
        broken_rule("cudaFree is given %p, which cudaMalloc did not give", data);
    free(data);
    return result;
}

cudaError_t cudaHostAlloc(void **data, size_t bytes, unsigned) {
    *data = malloc(bytes);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *data) {
    const cudaError_t result = cudaDeviceSynchronize();
    free(data);
    return result;
}
