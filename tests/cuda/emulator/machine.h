/* An emulated machine with a few GPUs, shared by the stand-ins for CUDA and NCCL.
 *
 * Work runs as late as the rules allow: only when someone waits for it, and then only the work that
 * it was ordered after. So a missing wait gives a wrong result. Breaking a rule that CUDA would
 * punish silently ends the program. */
#ifndef TESTS_CUDA_EMULATOR_MACHINE_H
#define TESTS_CUDA_EMULATOR_MACHINE_H

#include "cuda/emulator/shim.h"

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace emulator {

/* Returns false, to be tried again, if it still waits for something. */
using task = std::function<bool()>;

struct stream : std::enable_shared_from_this<stream> {
    int gpu = 0;
    std::deque<task> tasks;
    size_t queued = 0, done = 0;
    size_t last_transfer = 0; /* how many tasks are done once NCCL's last one is */
    bool is_running = false;
    bool is_captured = false, capture_is_spoilt = false;
    std::vector<task> captured;

    void add(task work);
    /* Runs tasks until that many are done, or one must wait. */
    bool run_until(size_t count);
};

/* Every entry point holds this, so the emulator has no threads to think about. */
extern std::recursive_mutex big_lock;
#define LOCKED const std::lock_guard<std::recursive_mutex> held(emulator::big_lock)

[[noreturn]] __attribute__((format(printf, 1, 2))) void broken_rule(const char *format, ...);

int current_gpu();

/* NULL stands for the current GPU's default stream. */
stream *stream_of(cudaStream_t handle);

/* Tries until it works, with the lock held. Other threads may have to act first, so the caller must
 * not hold it. */
void wait_until(const std::function<bool()> &attempt);

/* Whether a kernel of NCCL's is queued on that GPU. */
bool has_transfers(int gpu);

/* What the tests may count: kernels, NCCL's too, and threads that have chosen a device. */
EMULATOR_API size_t emulator_kernels, emulator_threads;

/* For calls that are not allowed while this thread captures a stream. */
bool spoils_a_capture();

/* Whether the bytes lie in one allocation of that GPU. */
bool is_on_gpu(int gpu, const void *data, size_t bytes);
bool is_pinned(const void *data, size_t bytes);

/* Whether the memory is of a pool that the GPU has not been let into. */
bool is_closed_to(int gpu, const void *data);

/* Under ASan, device memory can be touched only inside this: that of gpu, of the peers that it has
 * enabled and of the pools that it was let into, or all of it for ANY_GPU. */
constexpr int ANY_GPU = -1;
void with_memory_of(int gpu, const std::function<void()> &work);

/* What a block has without asking for more. */
constexpr size_t SHARED_BYTES = 48 << 10;

/* Runs a kernel's blocks one after another, each thread on a stack of its own. */
void run_grid(unsigned blocks, unsigned threads, size_t shared, void (*run)(void *), void *closure);

} // namespace emulator

#endif
