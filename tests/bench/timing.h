/* Timing candidates beside each other, and the limits that they are held against. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "opforge.h"

typedef struct candidate {
    const char *name;
    void (*run)(void *argument);
    void *argument;
    double ns, spread; /* the median, and the interquartile range over it */
} candidate;

/* Runs batches of the candidates in turn, so that all see the same machine. */
void time_in_turn(candidate *candidates, size_t count, int batches);

/* A BiasAdd or BiasAddGrad call on warm, preallocated tensors. */
typedef struct workload {
    opf_context *context;
    opf_tensor *value, *bias, *output;
    bool channels_first;
} workload;

/* Both end the program on failure. */
workload workload_new(opf_dtype dtype, bool channels_first, int rank, const int64_t *shape,
                      int threads);
void must(opf_status status, const opf_error *error);

void workload_free(workload *work);
size_t workload_bytes(const workload *work);

/* Each takes a workload. The gradient goes to bias. */
void run_bias_add(void *work);
void run_bias_add_grad(void *work);
void run_memcpy(void *work);
void run_plain_read(void *work);

#endif
