/* The stand-in for CUDA's devices and memory. There are four GPUs, and the last has no peer access.
 * OPF_EMULATED_MACHINE may be no-driver, old-driver, no-gpu or one-gpu instead. */
#include "cuda/emulator/machine.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <map>
#include <sanitizer/asan_interface.h>
#include <string>
#include <utility>

namespace emulator {
namespace {

constexpr int GPUS = 4;
constexpr size_t MEMORY_BYTES = 1 << 30;

struct allocation {
    size_t bytes;
    int gpu;
    bool is_of_pool; /* which enabling a peer does not open */
};

/* Keyed by the inverted address, so that the leak checker still sees what was never freed. */
std::map<uintptr_t, allocation> allocations, pinned;
bool has_enabled[GPUS][GPUS];

/* A pool is the address of its GPU's row here, which says who has been let in. */
bool pools[GPUS][GPUS];

/* A context is the address of its GPU's entry here. */
char contexts[GPUS];
thread_local char *current_context;

bool machine_is(const std::string &kind) {
    const char *wanted = getenv("OPF_EMULATED_MACHINE");
    return wanted && kind == wanted;
}

bool is_gpu(int gpu) {
    return gpu >= 0 && gpu < (machine_is("one-gpu") ? 1 : GPUS);
}

uintptr_t key_of(const void *data) {
    return ~reinterpret_cast<uintptr_t>(data);
}

const allocation *holding(const std::map<uintptr_t, allocation> &all, const void *data,
                          size_t bytes) {
    const auto found = all.lower_bound(key_of(data));
    const bool fits =
        found != all.end() && found->first - key_of(data) + bytes <= found->second.bytes;
    return fits ? &found->second : nullptr;
}

bool may_touch(int gpu, const allocation &memory) {
    return gpu == ANY_GPU || gpu == memory.gpu ||
           (memory.is_of_pool ? pools[memory.gpu][gpu] : has_enabled[gpu][memory.gpu]);
}

cudaError_t allocate(void **data, size_t bytes, int gpu, bool is_of_pool) {
    if (spoils_a_capture())
        return cudaErrorStreamCaptureUnsupported;
    if (bytes > MEMORY_BYTES || posix_memalign(data, 256, bytes) != 0)
        return cudaErrorMemoryAllocation;
    memset(*data, 0xFF, bytes);
    ASAN_POISON_MEMORY_REGION(*data, bytes);
    allocations[key_of(*data)] = {bytes, gpu, is_of_pool};
    return cudaSuccess;
}

void release(std::map<uintptr_t, allocation> &all, void *data) {
    LOCKED;
    if (data && !all.erase(key_of(data)))
        broken_rule("%p is freed, but CUDA did not give it in that way", data);
    free(data);
}

} // namespace

std::recursive_mutex big_lock;
size_t emulator_kernels, emulator_threads;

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
    const allocation *found = holding(allocations, data, bytes);
    return found && found->gpu == gpu;
}

bool is_pinned(const void *data, size_t bytes) {
    return holding(pinned, data, bytes);
}

bool is_closed_to(int gpu, const void *data) {
    const allocation *found = holding(allocations, data, 1);
    return found && found->is_of_pool && !may_touch(gpu, *found);
}

void with_memory_of(int gpu, const std::function<void()> &work) {
    for (const auto &[key, each] : allocations)
        if (may_touch(gpu, each))
            ASAN_UNPOISON_MEMORY_REGION(reinterpret_cast<void *>(~key), each.bytes);
    work();
    for (const auto &[key, each] : allocations)
        ASAN_POISON_MEMORY_REGION(reinterpret_cast<void *>(~key), each.bytes);
}

} // namespace emulator

using namespace emulator;

CUresult cuCtxGetCurrent(CUcontext *context) {
    *context = reinterpret_cast<CUcontext>(current_context);
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    current_context = reinterpret_cast<char *>(context);
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    LOCKED;
    if (attribute != CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE)
        broken_rule("pointer attribute %d is not emulated", (int)attribute);
    const allocation *found = holding(allocations, reinterpret_cast<void *>(address), 1);
    if (!found)
        return CUDA_ERROR_INVALID_VALUE;
    *static_cast<void **>(value) = found->is_of_pool ? pools[found->gpu] : nullptr;
    return CUDA_SUCCESS;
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
    *count = is_gpu(1) ? GPUS : 1;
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
    if (attribute == cudaDevAttrMaxGridDimX || attribute == cudaDevAttrMultiProcessorCount)
        *value = 2 + gpu;
    else if (attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin)
        *value = (gpu % 2 ? 64 : 99) << 10;
    else
        broken_rule("device attribute %d is not emulated", (int)attribute);
    return is_gpu(gpu) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaGetDevice(int *gpu) {
    *gpu = current_gpu();
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int gpu) {
    if (!is_gpu(gpu))
        return cudaErrorInvalidDevice;
    if (static thread_local bool is_counted; !std::exchange(is_counted, true)) {
        LOCKED;
        emulator_threads++;
    }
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
    return allocate(data, bytes, current_gpu(), false);
}

cudaError_t cudaFree(void *data) {
    const cudaError_t result = cudaDeviceSynchronize();
    release(allocations, data);
    return result;
}

cudaError_t cudaMallocAsync(void **data, size_t bytes, cudaStream_t handle) {
    LOCKED;
    return allocate(data, bytes, stream_of(handle)->gpu, true);
}

cudaError_t cudaFreeAsync(void *data, cudaStream_t handle) {
    LOCKED;
    stream_of(handle)->add([=] { return release(allocations, data), true; });
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                 cudaMemLocation *place) {
    LOCKED;
    const bool *row = reinterpret_cast<bool *>(pool);
    const bool is_open = row == pools[place->id] || row[place->id];
    *flags = is_open ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
    return place->type == cudaMemLocationTypeDevice ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc *grant, size_t count) {
    LOCKED;
    if (count != 1 || grant->location.type != cudaMemLocationTypeDevice)
        broken_rule("only a grant to one device is emulated");
    reinterpret_cast<bool *>(pool)[grant->location.id] =
        grant->flags == cudaMemAccessFlagsProtReadWrite;
    return cudaSuccess;
}

cudaError_t cudaHostAlloc(void **data, size_t bytes, unsigned) {
    LOCKED;
    *data = memset(malloc(bytes), 0xFF, bytes);
    pinned[key_of(*data)] = {bytes, ANY_GPU, false};
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *data, size_t bytes, unsigned) {
    LOCKED;
    pinned[key_of(data)] = {bytes, ANY_GPU, false};
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *data, unsigned) {
    LOCKED;
    *on_device = data;
    return is_pinned(data, 1) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaHostUnregister(void *data) {
    LOCKED;
    return pinned.erase(key_of(data)) ? cudaSuccess : cudaErrorHostMemoryNotRegistered;
}

cudaError_t cudaFreeHost(void *data) {
    const cudaError_t result = cudaDeviceSynchronize();
    release(pinned, data);
    return result;
}
