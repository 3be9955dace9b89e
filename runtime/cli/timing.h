/* Timing candidates beside each other, and the memory's limit that they are held against. */
#ifndef OPF_CLI_TIMING_H
#define OPF_CLI_TIMING_H

#include "opforge/context.h"

typedef void timed_call(void *argument);

/* Nanoseconds per call. */
double time_calls(timed_call *run, void *argument, long calls);

typedef struct candidate {
    timed_call *run;
    void *argument;
    double ns; /* the median */
} candidate;

/* Runs batches of the two in turn, so that both see the same machine. */
void time_in_turn(candidate pair[2]);

/* Moving bytes with no arithmetic, on the threads that the context allows. */
typedef struct memory_limit {
    const opf_context *context;
    const char *from;
    char *to; /* for a copy; NULL for a read */
    size_t bytes;
    size_t way; /* from 0 up, for as long as limit_name has a name for it */
} memory_limit;

const char *limit_name(const memory_limit *limit);
void run_memory_limit(void *limit);

/* Chooses the fastest way, and times a candidate in turn with it. Returns the limit's time. */
double time_beside_limit(candidate *timed, memory_limit *limit);

#endif
