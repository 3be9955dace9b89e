/* A grid's threads, as fibers. Each warp runs as far as it can before the next starts, in ascending
 * order, or descending if OPF_EMULATED_ORDER says so: a missing barrier may show in only one. */
#include "cuda/emulator/machine.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>
#include <vector>

/* Only ASan must be told of another stack. */
#ifdef __has_feature
#if !__has_feature(address_sanitizer)
#define __sanitizer_start_switch_fiber(fake_stack, stack, bytes) \
    ((void)(fake_stack), (void)(stack), (void)(bytes))
#define __sanitizer_finish_switch_fiber(...)
#endif
#endif

uint3 threadIdx, blockIdx, blockDim, gridDim;

/* Saves the stack pointer in *from, and goes on where to was saved. swapcontext would make two
 * system calls each time. */
extern "C" void switch_stacks(void **from, void *to);
asm(".text\nswitch_stacks:\n"
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "mov %rsp, (%rdi); mov %rsi, %rsp\n"
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n");

namespace emulator {
namespace {

constexpr unsigned WARP = 32, MAX_THREADS = 1024, SAVED_REGISTERS = 6;
constexpr size_t STACK_BYTES = 256 << 10, GUARD_BYTES = 4096;

enum state { READY, AT_SHUFFLE, AT_BARRIER, FINISHED };

struct fiber {
    char *stack;
    void *saved;
    state now;
    unsigned given, taken; /* a shuffle's values, or a barrier's line */
    unsigned source;
    std::vector<std::pair<uint4 *, uint4 *>> copies; /* to, and from */
};

fiber fibers[MAX_THREADS];
void *scheduler_saved;
const void *scheduler_stack;
size_t scheduler_stack_bytes;
void (*kernel)(void *);
void *kernel_closure;
std::map<int, void *> shared_by_line;
size_t shared_bytes, bytes_by_launch;
void *shared_by_launch;

unsigned in_order(unsigned step, unsigned count) {
    static const char *const order = getenv("OPF_EMULATED_ORDER");
    static const bool descends = order && strcmp(order, "descending") == 0;
    return descends ? count - 1 - step : step;
}

void suspend(state why) {
    fiber &self = fibers[threadIdx.x];
    void *fake_stack = nullptr;
    self.now = why;
    __sanitizer_start_switch_fiber(&fake_stack, scheduler_stack, scheduler_stack_bytes);
    switch_stacks(&self.saved, scheduler_saved);
    __sanitizer_finish_switch_fiber(fake_stack, &scheduler_stack, &scheduler_stack_bytes);
}

void serve() {
    __sanitizer_finish_switch_fiber(nullptr, &scheduler_stack, &scheduler_stack_bytes);
    for (;;) {
        kernel(kernel_closure);
        suspend(FINISHED);
    }
}

void make_stack(fiber &self) {
    void *memory =
        mmap(nullptr, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory, GUARD_BYTES, PROT_NONE) != 0)
        abort();
    self.stack = static_cast<char *>(memory);
    void **return_address = reinterpret_cast<void **>(self.stack + STACK_BYTES) - 2;
    *return_address = reinterpret_cast<void *>(serve);
    self.saved = return_address - SAVED_REGISTERS;
}

void resume(unsigned thread) {
    fiber &self = fibers[thread];
    if (!self.stack)
        make_stack(self);
    void *fake_stack = nullptr;
    threadIdx = {thread, 0, 0};
    __sanitizer_start_switch_fiber(&fake_stack, self.stack, STACK_BYTES);
    switch_stacks(&scheduler_saved, self.saved);
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void run_warp(unsigned first) {
    fiber *lanes = fibers + first;
    for (;;) {
        unsigned shuffling = 0;
        for (unsigned step = 0; step < WARP; step++) {
            const unsigned lane = in_order(step, WARP);
            resume(first + lane);
            shuffling += lanes[lane].now == AT_SHUFFLE;
        }
        if (shuffling == 0)
            return;
        if (shuffling < WARP)
            broken_rule("only %u lanes of a warp reach a shuffle", shuffling);
        for (unsigned lane = 0; lane < WARP; lane++)
            lanes[lane].taken = lanes[lanes[lane].source % WARP].given;
    }
}

void run_block(unsigned threads) {
    shared_by_launch = memset(malloc(bytes_by_launch), 0xFF, bytes_by_launch);
    do {
        for (unsigned step = 0; step < threads / WARP; step++)
            run_warp(in_order(step, threads / WARP) * WARP);
        for (const fiber *each = fibers; each < fibers + threads; each++)
            if (each->now != fibers->now ||
                (each->now == AT_BARRIER && each->given != fibers->given))
                broken_rule("the threads of a block do not all reach the same barrier");
    } while (fibers->now == AT_BARRIER);
    for (const auto &array : shared_by_line)
        free(array.second);
    free(shared_by_launch);
    shared_by_line.clear();
    shared_bytes = 0;
}

} // namespace

void run_grid(unsigned blocks, unsigned threads, size_t shared, void (*run)(void *),
              void *closure) {
    if (threads % WARP)
        broken_rule("the emulator needs whole warps, but a block has %u threads", threads);
    bytes_by_launch = shared;
    kernel = run;
    kernel_closure = closure;
    gridDim = {blocks, 1, 1};
    blockDim = {threads, 1, 1};
    for (unsigned step = 0; step < blocks; step++) {
        blockIdx = {in_order(step, blocks), 0, 0};
        run_block(threads);
    }
}

} // namespace emulator

using namespace emulator;

void emulator_barrier(int line) {
    fibers[threadIdx.x].given = (unsigned)line;
    suspend(AT_BARRIER);
}

unsigned emulator_shuffle(unsigned mask, unsigned value, unsigned lane) {
    if (mask != ~0U)
        broken_rule("the emulator shuffles only whole warps");
    fiber &self = fibers[threadIdx.x];
    self.given = value;
    self.source = lane;
    suspend(AT_SHUFFLE);
    return self.taken;
}

void emulator_start_copy(void *to, const void *from) {
    if (((uintptr_t)to | (uintptr_t)from) % sizeof(uint4))
        broken_rule("a copy to shared memory has a misaligned address");
    fibers[threadIdx.x].copies.emplace_back((uint4 *)to, (uint4 *)from);
}

/* With OPF_EMULATED_COPIES=erase a copy wipes out its source, so that a second read would show. */
void emulator_await_copies(void) {
    auto &copies = fibers[threadIdx.x].copies;
    const bool erases = !copies.empty() && getenv("OPF_EMULATED_COPIES");
    for (const auto &[to, from] : copies) {
        *to = *from;
        if (erases)
            memset(from, 0xFF, sizeof *from);
    }
    copies.clear();
}

void *emulator_shared_by_launch(void) {
    return shared_by_launch;
}

void *emulator_shared(int line, size_t bytes) {
    void *&array = shared_by_line[line];
    if (!array) {
        array = memset(malloc(bytes), 0xFF, bytes);
        if ((shared_bytes += bytes) > SHARED_BYTES)
            broken_rule("a block declares %zu bytes of shared memory", shared_bytes);
    }
    return array;
}
