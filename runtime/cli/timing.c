#include "cli/timing.h"

#include "cpu/parallel.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCHES = 11, GRAIN = 256 };
static const double BATCH_NS = 4e6;

double time_calls(timed_call *run, void *argument, long calls) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long call = 0; call < calls; call++)
        run(argument);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
           (double)calls;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void time_in_turn(candidate pair[2]) {
    double ns[2][BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        for (int i = 0; i < 2; i++) {
            /* These calls also leave the cache as this candidate leaves it. */
            const double estimate = time_calls(pair[i].run, pair[i].argument, 2);
            ns[i][batch] =
                time_calls(pair[i].run, pair[i].argument, 2 + (long)(BATCH_NS / (estimate + 1)));
        }
    }
    for (int i = 0; i < 2; i++) {
        qsort(ns[i], BATCHES, sizeof(double), ascending);
        pair[i].ns = ns[i][BATCHES / 2];
    }
}

/* One pass in address order, with four independent chains. It leaves out a tail under GRAIN. */
#define DEFINE_READ(name, width, attributes)                                     \
    attributes static void name(const char *data, size_t bytes) {                \
        typedef uint64_t chunk __attribute__((vector_size(width), aligned(1)));  \
        chunk a = {0}, b = {0}, c = {0}, d = {0};                                \
        const chunk *at = (const chunk *)data;                                   \
        for (size_t left = bytes / sizeof(chunk) / 4; left > 0; left--, at += 4) \
            a |= at[0], b |= at[1], c |= at[2], d |= at[3];                      \
        volatile chunk kept = a | b | c | d;                                     \
        (void)kept;                                                              \
    }

DEFINE_READ(read_16, 16, )
#ifdef __x86_64__
DEFINE_READ(read_32, 32, __attribute__((target("avx2"))))
DEFINE_READ(read_64, 64, __attribute__((target("avx512f"))))
#endif

static void move_grains(const void *job, size_t begin, size_t end) {
    const memory_limit *limit = job;
    const size_t start = begin * GRAIN, bytes = opf_lesser(end * GRAIN, limit->bytes) - start;
    if (limit->to)
        memcpy(limit->to + start, limit->from + start, bytes);
#ifdef __x86_64__
    else if (__builtin_cpu_supports("avx512f"))
        read_64(limit->from + start, bytes);
    else if (__builtin_cpu_supports("avx2"))
        read_32(limit->from + start, bytes);
#endif
    else
        read_16(limit->from + start, bytes);
}

void run_memory_limit(void *limit) {
    const memory_limit *job = limit;
    opf_parallel_ranges(job->context, opf_divide_up(job->bytes, GRAIN),
                        job->bytes * (job->to ? 2 : 1), move_grains, job);
}
