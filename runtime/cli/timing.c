#include "cli/timing.h"

#include "cpu/stream.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { BATCHES = 11, CHOOSING_BATCHES = 3, GRAIN = 256, LIMIT_WAYS = 4, FIRST_STREAMING_WAY = 2 };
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

static void time_all_in_turn(candidate *all, size_t count, size_t batches) {
    double ns[LIMIT_WAYS][BATCHES];
    for (size_t batch = 0; batch < batches; batch++) {
        for (size_t i = 0; i < count; i++) {
            /* These calls also leave the cache as this candidate leaves it. */
            const double estimate = time_calls(all[i].run, all[i].argument, 2);
            ns[i][batch] =
                time_calls(all[i].run, all[i].argument, 2 + (long)(BATCH_NS / (estimate + 1)));
        }
    }
    for (size_t i = 0; i < count; i++) {
        qsort(ns[i], batches, sizeof(double), ascending);
        all[i].ns = ns[i][batches / 2];
    }
}

void time_in_turn(candidate pair[2]) {
    time_all_in_turn(pair, 2, BATCHES);
}

/* ---- The limit */

typedef void mover(char *to, const char *from, size_t bytes);

#ifdef __x86_64__
#define STREAM_16(to, x) _mm_stream_si128((void *)(to), (__m128i)(x))
#define STREAM_32(to, x) _mm256_stream_si256((void *)(to), (__m256i)(x))
#define STREAM_64(to, x) _mm512_stream_si512((void *)(to), (__m512i)(x))
#else /* Arm cores stream by themselves */
#define STREAM_16(to, x) (*(to) = (x))
#endif

/* Takes four vectors at a time, at that many places in turn, and then what is left but for a part
 * of a vector. The barrier keeps compilers from making a copy into memcpy. */
#define DEFINE_MOVER(name, width, attributes, places, step)                                 \
    attributes static void name##_##width(char *target, const char *source, size_t bytes) { \
        typedef uint64_t chunk __attribute__((vector_size(width), aligned(1)));             \
        const size_t each = bytes / (places) / GRAIN * GRAIN / (width);                     \
        chunk *to = (chunk *)target, seen[4] = {{0}};                                       \
        const chunk *from = (const chunk *)source;                                          \
        for (size_t at = 0; at < each; at += 4) {                                           \
            _Pragma("GCC unroll 16") for (size_t k = 0; k < 4 * (places); k++) {            \
                const size_t i = k / 4 * each + at + k % 4;                                 \
                step;                                                                       \
            }                                                                               \
            __asm__ volatile("" ::"r"(to) : "memory");                                      \
        }                                                                                   \
        for (size_t i = each * (places), k = 0; i < bytes / (width); i++) {                 \
            step;                                                                           \
            __asm__ volatile("" ::"r"(k) : "memory");                                       \
        }                                                                                   \
        volatile chunk kept = seen[0] | seen[1] | seen[2] | seen[3];                        \
        (void)kept;                                                                         \
    }

#define DEFINE_MOVERS(width, attributes)                                                 \
    DEFINE_MOVER(read_in_order, width, attributes, 1, seen[k % 4] |= from[i])            \
    DEFINE_MOVER(read_in_turns, width, attributes, 4, seen[k % 4] |= from[i])            \
    DEFINE_MOVER(copy, width, attributes, 1, to[i] = from[i])                            \
    DEFINE_MOVER(stream_in_order, width, attributes, 1, STREAM_##width(to + i, from[i])) \
    DEFINE_MOVER(stream_in_turns, width, attributes, 4, STREAM_##width(to + i, from[i])) \
    static mover *const movers_##width[2][LIMIT_WAYS] = {                                \
        {read_in_order_##width, read_in_turns_##width},                                  \
        {copy_by_library, copy_##width, stream_in_order_##width, stream_in_turns_##width}};

static void copy_by_library(char *to, const char *from, size_t bytes) {
    memcpy(to, from, bytes);
}

DEFINE_MOVERS(16, )
#ifdef __x86_64__
DEFINE_MOVERS(32, __attribute__((target("avx2"))))
DEFINE_MOVERS(64, __attribute__((target("avx512f"))))
#endif

static mover *mover_of(const memory_limit *limit) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return movers_64[limit->to != NULL][limit->way];
    if (__builtin_cpu_supports("avx2"))
        return movers_32[limit->to != NULL][limit->way];
#endif
    return movers_16[limit->to != NULL][limit->way];
}

const char *limit_name(const memory_limit *limit) {
    static const char *const names[2][LIMIT_WAYS] = {
        {"a read", "a read in turns"},
        {"memcpy", "a vector copy", "a streaming copy", "a streaming copy in turns"}};
    return limit->way < LIMIT_WAYS ? names[limit->to != NULL][limit->way] : NULL;
}

static void move_grains(const void *job, size_t begin, size_t end) {
    const memory_limit *limit = job;
    /* Streaming stores must be aligned. */
    const size_t lead = opf_lesser(opf_bytes_before_line(limit->to), limit->bytes);
    const size_t start = opf_lesser(lead + begin * GRAIN, limit->bytes);
    const size_t bytes = opf_lesser(lead + end * GRAIN, limit->bytes) - start;
    char *to = limit->to ? limit->to + start : NULL;
    mover_of(limit)(to, limit->from + start, bytes);
    if (limit->way >= FIRST_STREAMING_WAY)
        opf_end_streaming();
}

void run_memory_limit(void *limit) {
    const memory_limit *job = limit;
    opf_parallel_ranges(job->context, opf_divide_up(job->bytes, GRAIN),
                        job->bytes * (job->to ? 2 : 1), move_grains, job);
}

double time_beside_limit(candidate *timed, memory_limit *limit) {
    memory_limit ways[LIMIT_WAYS];
    candidate all[LIMIT_WAYS];
    size_t count = 0, best = 0;
    for (limit->way = 0; limit_name(limit); limit->way = ++count) {
        ways[count] = *limit;
        all[count] = (candidate){run_memory_limit, &ways[count], 0};
    }
    time_all_in_turn(all, count, CHOOSING_BATCHES);
    for (size_t way = 1; way < count; way++)
        best = all[way].ns < all[best].ns ? way : best;
    limit->way = best;
    /* The losers leave the cache in states that take many calls to clear. */
    candidate pair[] = {*timed, {run_memory_limit, limit, 0}};
    time_in_turn(pair);
    timed->ns = pair[0].ns;
    return pair[1].ns;
}
