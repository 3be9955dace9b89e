/* The choices that differ from one CPU to the next. None changes a result's bits. Each follows from
 * what the system reports, or is timed on the program's own calls. OPF_TUNING forces them. */
#ifndef OPF_CPU_TUNING_H
#define OPF_CPU_TUNING_H

#include "cpu/kernel.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How a large output is written. */
enum { OPF_STORES_STREAMED, OPF_STORES_CACHED, OPF_STORES_IN_TURNS };
/* Who runs a call that is large enough for threads, but may not repay them. */
enum { OPF_MIDDLING_SHARED, OPF_MIDDLING_ALONE, OPF_MIDDLING_WAYS };
/* When a call asks for its lines. Late: just for its inputs, as it reads them. Early: for its
 * outputs and its next rows too, a loop ahead. Steady: for those too, but the outputs' as it
 * stores. */
enum { OPF_FETCH_LATE, OPF_FETCH_EARLY, OPF_FETCH_STEADY };
/* In place of a way: the race decides. */
enum { OPF_TIMED = -1 };

/* Op libraries read its first field. */
typedef struct opf_tuning {
    size_t small_bytes; /* a call that touches no more does not prefetch */
    size_t large_bytes; /* a call that touches this much cannot count on the cache */
    int stores, middling, fetch;
    int converts_bf16; /* with the CPU's own instruction, if it has one */
    size_t near_bytes; /* of the L2 cache, from which the hardware's own prefetchers do best */
} opf_tuning;

/* Holds once opf_isa_level has succeeded. */
OPF_API extern opf_tuning opf_settled_tuning;
opf_status opf_settle_tuning(opf_error *error);

/* The parts of that. cpu_folder is laid out like /sys/devices/system/cpu/cpu0. */
opf_tuning opf_tuning_of_cpu(const char *cpu_folder);
opf_status opf_force_tuning(opf_tuning *tuning, const char *text, opf_error *error);

/* Prefetching past the end of small operands would push them out of the cache that they fill. */
static inline size_t opf_ahead_for(size_t bytes) {
    return bytes > opf_settled_tuning.small_bytes ? OPF_AHEAD_BYTES : 0;
}

static inline bool opf_outgrows_cache(size_t bytes) {
    return bytes >= opf_settled_tuning.large_bytes;
}

#endif
