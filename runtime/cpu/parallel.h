/* Dividing a call among threads. */
#ifndef OPF_CPU_PARALLEL_H
#define OPF_CPU_PARALLEL_H

#include "core/sizes.h"
#include "opforge/context.h"

#define OPF_CACHE_LINE 64

static inline size_t opf_bytes_before_line(const void *address) {
    return -(uintptr_t)address % OPF_CACHE_LINE;
}

/* Where piece index starts, when count items are cut into nearly equal pieces. */
static inline size_t opf_piece_start(size_t count, size_t pieces, size_t index) {
    return count / pieces * index + opf_lesser(index, count % pieces);
}

/* The most threads that the context, which may be NULL, allows. */
size_t opf_context_threads(const opf_context *context);

typedef void opf_range_work(const void *job, size_t begin, size_t end);

/* Below this, handing work to a thread costs more than the work. */
#define OPF_BYTES_PER_THREAD ((size_t)128 << 10)

/* How many threads a job that touches that much memory repays, and the context allows. */
size_t opf_threads_for(const opf_context *context, size_t bytes);

OPF_API void opf_divide_among_threads(const opf_context *context, size_t count, size_t bytes,
                                      opf_range_work *work, const void *job);

/* Covers the items below count with calls of work, under the caller's floating-point mode.
 * bytes is the memory that all the items touch: a small job stays on the calling thread. */
static inline void opf_parallel_ranges(const opf_context *context, size_t count, size_t bytes,
                                       opf_range_work *work, const void *job) {
    if (bytes < 2 * OPF_BYTES_PER_THREAD)
        work(job, 0, count);
    else
        opf_divide_among_threads(context, count, bytes, work, job);
}

#endif
