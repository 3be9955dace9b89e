#include "cuda/gpus.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static int gpu_count;
static opf_error absence;
static opf_cuda_limits limits[OPF_CUDA_MAX_GPUS];

/* The driver's own. Going back with cudaSetDevice would make a context, and so take memory, on
 * device 0 for every thread that had chosen none. */
static int (*get_current)(opf_cuda_current *context);
static int (*set_current)(opf_cuda_current context);

/* The runtime cannot tell which pool an address is of. */
static __typeof__(cuPointerGetAttribute) *get_pointer_attribute;

opf_status opf_cuda_check(cudaError_t result, const char *who, opf_error *error) {
    if (result == cudaSuccess)
        return OPF_OK;
    if (result == cudaErrorNoKernelImageForDevice)
        return OPF_FAIL(error, OPF_UNAVAILABLE,
                        "%s: its CUDA kernels were not built for this GPU; add the GPU's compute "
                        "capability to OPF_CUDA_ARCHS, and rebuild",
                        who);
    const opf_status status =
        result == cudaErrorMemoryAllocation ? OPF_RESOURCE_EXHAUSTED : OPF_INTERNAL;
    return OPF_FAIL(error, status, "%s: CUDA error %d: %s", who, (int)result,
                    cudaGetErrorString(result));
}

static opf_status explain_absence(cudaError_t result, opf_error *error) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (result == cudaSuccess || result == cudaErrorNoDevice)
        return OPF_FAIL(error, OPF_UNAVAILABLE,
                        "the CUDA driver sees no GPU: there is none, or CUDA_VISIBLE_DEVICES hides "
                        "them all");
    if (result == cudaErrorStubLibrary || (result == cudaErrorInsufficientDriver && driver == 0))
        return OPF_FAIL(error, OPF_UNAVAILABLE, "no CUDA driver (libcuda.so.1) is installed");
    if (result == cudaErrorInsufficientDriver)
        return OPF_FAIL(error, OPF_UNAVAILABLE,
                        "the CUDA driver is for CUDA %d.%d, but the plug-in needs %d.0 or later",
                        driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    return OPF_FAIL(error, OPF_UNAVAILABLE, "the CUDA driver cannot start: %s",
                    cudaGetErrorString(result));
}

static cudaError_t read_limits(int gpu) {
    opf_cuda_limits *own = &limits[gpu];
    cudaError_t result = cudaDeviceGetAttribute(&own->blocks, cudaDevAttrMaxGridDimX, gpu);
    if (result == cudaSuccess)
        result = cudaDeviceGetAttribute(&own->multiprocessors, cudaDevAttrMultiProcessorCount, gpu);
    if (result == cudaSuccess)
        result = cudaDeviceGetAttribute(&own->shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                        gpu);
    return result;
}

static opf_status try_to_find(opf_error *error) {
    int count = 0;
    const cudaError_t result = cudaGetDeviceCount(&count);
    if (result != cudaSuccess || count == 0)
        return explain_absence(result, error);
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    *(void **)&get_current = driver ? dlsym(driver, "cuCtxGetCurrent") : NULL;
    *(void **)&set_current = driver ? dlsym(driver, "cuCtxSetCurrent") : NULL;
    *(void **)&get_pointer_attribute = driver ? dlsym(driver, "cuPointerGetAttribute") : NULL;
    if (!get_current || !set_current || !get_pointer_attribute)
        return OPF_FAIL(error, OPF_UNAVAILABLE, "the CUDA driver cannot be used: %s", dlerror());
    count = count < OPF_CUDA_MAX_GPUS ? count : OPF_CUDA_MAX_GPUS;
    for (int gpu = 0; gpu < count; gpu++)
        OPF_TRY(opf_cuda_check(read_limits(gpu), "listing the GPUs", error));
    gpu_count = count;
    return OPF_OK;
}

static void find(void) {
    try_to_find(&absence);
}

opf_status opf_cuda_count(int *count, opf_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find);
    *count = gpu_count;
    return gpu_count ? OPF_OK : OPF_FAIL(error, absence.status, "%s", absence.message);
}

opf_status opf_cuda_describe(int gpu, char *text, size_t size, opf_error *error) {
    struct cudaDeviceProp facts;
    OPF_TRY(opf_cuda_check(cudaGetDeviceProperties(&facts, gpu), "opf_device_describe", error));
    snprintf(text, size, "%s, compute capability %d.%d, %zu MiB", facts.name, facts.major,
             facts.minor, facts.totalGlobalMem >> 20);
    return OPF_OK;
}

const opf_cuda_limits *opf_cuda_limits_of(int gpu) {
    return &limits[gpu];
}

opf_cuda_current opf_cuda_save(void) {
    opf_cuda_current saved = NULL;
    get_current(&saved);
    return saved;
}

void opf_cuda_restore(opf_cuda_current saved) {
    set_current(saved);
}

opf_status opf_cuda_reach(int gpu, int peer, const char *who, opf_error *error) {
    static atomic_bool reaches[OPF_CUDA_MAX_GPUS][OPF_CUDA_MAX_GPUS];
    if (gpu == peer || atomic_load(&reaches[gpu][peer]))
        return OPF_OK;
    int can = 0;
    OPF_TRY(opf_cuda_check(cudaDeviceCanAccessPeer(&can, gpu, peer), who, error));
    if (!can)
        return OPF_FAIL(error, OPF_UNAVAILABLE,
                        "%s: cuda:%d has no peer access to cuda:%d; use a group made by "
                        "opf_group_new_nccl",
                        who, gpu, peer);
    OPF_TRY(opf_cuda_check(cudaSetDevice(gpu), who, error));
    const cudaError_t result = cudaDeviceEnablePeerAccess(peer, 0);
    if (result != cudaErrorPeerAccessAlreadyEnabled)
        OPF_TRY(opf_cuda_check(result, who, error));
    atomic_store(&reaches[gpu][peer], true);
    return OPF_OK;
}

opf_status opf_cuda_reach_pool(int gpu, const void *data, const char *who, opf_error *error) {
    cudaMemPool_t pool = NULL;
    if (get_pointer_attribute(&pool, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, (uintptr_t)data) !=
            CUDA_SUCCESS ||
        !pool)
        return OPF_OK;
    struct cudaMemAccessDesc access = {.location = {.type = cudaMemLocationTypeDevice, .id = gpu}};
    OPF_TRY(
        opf_cuda_check(cudaMemPoolGetAccess(&access.flags, pool, &access.location), who, error));
    if (access.flags == cudaMemAccessFlagsProtReadWrite)
        return OPF_OK;
    access.flags = cudaMemAccessFlagsProtReadWrite;
    return opf_cuda_check(cudaMemPoolSetAccess(pool, &access, 1), who, error);
}
