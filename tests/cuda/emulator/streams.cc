/* The stand-in for CUDA's streams, events, copies, launches and graphs. */
#include "cuda/emulator/machine.h"

#include <chrono>
#include <map>
#include <set>
#include <thread>

struct CUevent_st {
    int gpu;
    std::shared_ptr<emulator::stream> recorded_on;
    size_t after;
};

struct CUgraph_st {
    std::vector<emulator::task> tasks;
};

struct CUgraphExec_st : CUgraph_st {};

namespace emulator {
namespace {

constexpr size_t MAX_PARAMETER_BYTES = 4096;
constexpr std::chrono::seconds LONGEST_WAIT(20);

std::map<cudaStream_t, std::shared_ptr<stream>> streams;
thread_local stream *captured_here;
thread_local bool capture_is_relaxed;
thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

/* By GPU. Kernels with the same parameters count as one. */
std::map<int, std::set<void (*)(void *)>> loaded;

cudaStream_t default_handle(int gpu) {
    static char handles[64];
    return reinterpret_cast<cudaStream_t>(&handles[gpu]);
}

void add_stream(cudaStream_t handle) {
    streams[handle] = std::make_shared<stream>();
    streams[handle]->gpu = current_gpu();
}

bool is_on_any_gpu(const void *data, size_t bytes) {
    int gpus = 0;
    cudaGetDeviceCount(&gpus);
    while (gpus-- > 0)
        if (is_on_gpu(gpus, data, bytes))
            return true;
    return false;
}

} // namespace

void wait_until(const std::function<bool()> &attempt) {
    const auto deadline = std::chrono::steady_clock::now() + LONGEST_WAIT;
    while (std::chrono::steady_clock::now() < deadline) {
        if (LOCKED; attempt())
            return;
        std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    broken_rule("a wait without a timeout would never end");
}

bool has_transfers(int gpu) {
    for (const auto &[handle, each] : streams)
        if (each->gpu == gpu && each->done < each->last_transfer)
            return true;
    return false;
}

void stream::add(task work) {
    if (is_captured) {
        captured.push_back(std::move(work));
    } else {
        tasks.push_back(std::move(work));
        queued++;
    }
}

bool stream::run_until(size_t count) {
    if (!is_running) {
        is_running = true;
        for (; done < count && tasks.front()(); done++)
            tasks.pop_front();
        is_running = false;
    }
    return done >= count;
}

stream *stream_of(cudaStream_t handle) {
    if (!handle || handle == cudaStreamLegacy || handle == cudaStreamPerThread) {
        handle = default_handle(current_gpu());
        if (!streams.count(handle))
            add_stream(handle);
    }
    if (!streams.count(handle))
        broken_rule("%p is no stream, or has been destroyed", (void *)handle);
    return streams[handle].get();
}

bool spoils_a_capture() {
    if (!captured_here || capture_is_relaxed || thread_mode == cudaStreamCaptureModeRelaxed)
        return false;
    captured_here->capture_is_spoilt = true;
    return true;
}

} // namespace emulator

using namespace emulator;

/* ---- Streams. None is ordered with the default stream, as if all were non-blocking. */

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned) {
    LOCKED;
    *handle = reinterpret_cast<cudaStream_t>(new char);
    add_stream(*handle);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
    const cudaError_t result = cudaStreamSynchronize(handle);
    LOCKED;
    streams.erase(handle);
    delete reinterpret_cast<char *>(handle);
    return result;
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
    LOCKED;
    stream *own = stream_of(handle);
    own->capture_is_spoilt |= own->is_captured;
    if (own->is_captured || spoils_a_capture())
        return cudaErrorStreamCaptureUnsupported;
    return own->run_until(own->queued) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
    cudaError_t result = cudaSuccess;
    wait_until([&] { return (result = cudaStreamQuery(handle)) != cudaErrorNotReady; });
    return result;
}

cudaError_t cudaDeviceSynchronize() {
    if (LOCKED; captured_here) { /* in any mode */
        captured_here->capture_is_spoilt = true;
        return cudaErrorStreamCaptureUnsupported;
    }
    wait_until([] {
        bool is_idle = true;
        for (const auto &[handle, each] : streams)
            is_idle &= each->gpu != current_gpu() || each->run_until(each->queued);
        return is_idle;
    });
    return cudaSuccess;
}

/* ---- Events */

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned) {
    *event = new CUevent_st{current_gpu(), nullptr, 0};
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    LOCKED;
    delete event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
    LOCKED;
    stream *own = stream_of(handle);
    if (own->is_captured)
        broken_rule("events in a captured stream are not emulated");
    if (own->gpu != event->gpu)
        return cudaErrorInvalidResourceHandle;
    *event = {own->gpu, own->shared_from_this(), own->queued};
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    LOCKED;
    const bool is_done = !event->recorded_on || event->recorded_on->run_until(event->after);
    return is_done ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    wait_until([&] { return cudaEventQuery(event) == cudaSuccess; });
    return cudaSuccess;
}

/* Emulated work has no duration, so each task counts as a microsecond. */
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop) {
    *milliseconds = 1e-3F * (float)(stop->after - start->after);
    return start->recorded_on == stop->recorded_on ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned) {
    LOCKED;
    stream *own = stream_of(handle);
    if (own->is_captured) {
        own->capture_is_spoilt = true;
        return cudaErrorStreamCaptureIsolation;
    }
    if (event->recorded_on.get() != own)
        own->add([as_it_was = *event]() mutable { return cudaEventQuery(&as_it_was) == 0; });
    return cudaSuccess;
}

/* ---- Work */

/* Host memory is taken to be pageable: a source is read at once, and a target waits for the copy.
 */
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind,
                            cudaStream_t handle) {
    bool to_host = false;
    {
        LOCKED;
        to_host = !is_on_any_gpu(to, bytes);
        std::vector<char> staged;
        if (!is_on_any_gpu(from, bytes))
            staged.assign(static_cast<const char *>(from), static_cast<const char *>(from) + bytes);
        if (to_host && !staged.empty())
            broken_rule("neither side of a copy lies in device memory");
        if (is_closed_to(stream_of(handle)->gpu, to) || is_closed_to(stream_of(handle)->gpu, from))
            return cudaErrorInvalidValue;
        stream_of(handle)->add([=] {
            with_memory_of(ANY_GPU,
                           [&] { memcpy(to, staged.empty() ? from : staged.data(), bytes); });
            return true;
        });
    }
    return to_host ? cudaStreamSynchronize(handle) : cudaSuccess;
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_gpu, const void *from, int from_gpu, size_t bytes,
                                cudaStream_t handle) {
    LOCKED;
    if (!is_on_gpu(to_gpu, to, bytes) || !is_on_gpu(from_gpu, from, bytes))
        return cudaErrorInvalidValue;
    stream_of(handle)->add([=] {
        with_memory_of(ANY_GPU, [&] { memcpy(to, from, bytes); });
        return true;
    });
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *data, int value, size_t bytes, cudaStream_t handle) {
    LOCKED;
    if (bytes && !is_on_any_gpu(data, bytes))
        return cudaErrorInvalidValue;
    stream_of(handle)->add([=] {
        if (bytes)
            with_memory_of(ANY_GPU, [&] { memset(data, value, bytes); });
        return true;
    });
    return cudaSuccess;
}

static std::map<std::pair<int, const void *>, size_t> shared_allowed; /* by GPU and kernel */

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
    LOCKED;
    int most = 0;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        broken_rule("kernel attribute %d is not emulated", (int)attribute);
    cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, current_gpu());
    if (value > most)
        return cudaErrorInvalidValue;
    shared_allowed[{current_gpu(), kernel}] = (size_t)value;
    return cudaSuccess;
}

/* As if registers were short, and more so on every other GPU. */
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *) {
    *attributes = {};
    attributes->maxThreadsPerBlock = current_gpu() % 2 ? 256 : 640;
    return cudaSuccess;
}

cudaError_t emulator_launch(const cudaLaunchConfig_t *config, const void *kernel,
                            size_t parameter_bytes, void (*run)(void *), void *closure,
                            void (*free_closure)(void *)) {
    LOCKED;
    const std::shared_ptr<void> owned(closure, free_closure);
    const dim3 grid = config->gridDim, block = config->blockDim;
    const int gpu = current_gpu();
    int max_blocks = 0;
    cudaDeviceGetAttribute(&max_blocks, cudaDevAttrMaxGridDimX, gpu);
    if (grid.y * grid.z * block.y * block.z != 1)
        broken_rule("the emulator has only one-dimensional grids");
    const size_t shared = config->dynamicSmemBytes;
    if (shared > SHARED_BYTES && shared > shared_allowed[{gpu, kernel}])
        return cudaErrorInvalidValue;
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, kernel);
    if (block.x > (unsigned)attributes.maxThreadsPerBlock)
        return cudaErrorLaunchOutOfResources;
    if (grid.x < 1 || grid.x > (unsigned)max_blocks || block.x < 1 ||
        parameter_bytes > MAX_PARAMETER_BYTES)
        return cudaErrorInvalidConfiguration;
    stream *own = stream_of(config->stream);
    if (own->gpu != gpu)
        return cudaErrorInvalidResourceHandle;
    if (loaded[gpu].insert(run).second && has_transfers(gpu) && !own->is_captured)
        broken_rule("a kernel is loaded behind a transfer, which may wait for ever");
    emulator_kernels++;
    own->add([=] {
        with_memory_of(gpu, [&] { run_grid(grid.x, block.x, shared, run, owned.get()); });
        return true;
    });
    return cudaSuccess;
}

/* ---- Graphs */

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus *status) {
    LOCKED;
    const bool is_captured = stream_of(handle)->is_captured;
    *status = is_captured ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
    std::swap(*mode, thread_mode);
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
    LOCKED;
    if (!handle || captured_here)
        return cudaErrorStreamCaptureUnsupported;
    captured_here = stream_of(handle);
    capture_is_relaxed = mode == cudaStreamCaptureModeRelaxed;
    captured_here->is_captured = true;
    captured_here->capture_is_spoilt = false;
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph) {
    LOCKED;
    stream *own = stream_of(handle);
    captured_here = nullptr;
    own->is_captured = false;
    *graph = own->capture_is_spoilt ? nullptr : new CUgraph_st{own->captured};
    own->captured.clear();
    return *graph ? cudaSuccess : cudaErrorStreamCaptureInvalidated;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *runnable, cudaGraph_t graph, unsigned long long) {
    *runnable = new CUgraphExec_st{*graph};
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t handle) {
    LOCKED;
    for (const task &each : runnable->tasks)
        stream_of(handle)->add(each);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    LOCKED;
    delete graph;
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) {
    LOCKED;
    delete runnable;
    return cudaSuccess;
}
