/* How many threads a call may use when its context does not say. */
#include "core/context.h"
#include "cpu/parallel.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static size_t count_cpus(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

size_t opf_context_threads(const opf_context *context) {
    if (context && context->threads)
        return (size_t)context->threads;
    static atomic_size_t known;
    size_t threads = atomic_load_explicit(&known, memory_order_relaxed);
    if (!threads) {
        threads = opf_lesser(count_cpus(), OPF_MAX_THREADS);
        atomic_store_explicit(&known, threads, memory_order_relaxed);
    }
    return threads;
}
