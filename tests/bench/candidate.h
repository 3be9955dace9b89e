/* A way to compute a benchmark case. Each candidate is a shared object that tests/bench/kernels.py
 * loads, so that all of them, and PyTorch, run in one process on the same buffers. */
#ifndef BENCH_CANDIDATE_H
#define BENCH_CANDIDATE_H

#include "opforge/tensor.h"

#include <stdbool.h>

/* In the order of OPS in kernels.py. */
typedef enum bench_op {
    BIAS_ADD,
    BIAS_ADD_GRAD,
    BIAS_ADD_RELU,
    BIAS_ADD_GELU,
    RMS_NORM, /* from here on the shape is [outer, channels], and the ops are those of rows.py */
    LAYER_NORM,
    ADD_RMS_NORM,
    SOFTMAX,
    CROSS_ENTROPY,
    SWI_GLU,
    DOT,
    RMS_NORM_BACKWARD, /* and from here on those of gradients.py */
    LAYER_NORM_BACKWARD,
    SWI_GLU_BACKWARD,
    CROSS_ENTROPY_BACKWARD
} bench_op;

typedef struct bench_case {
    bench_op op;
    opf_dtype dtype;
    int channels_first, threads, rank;
    int64_t shape[4];
    int64_t outer, channels, plane; /* the same shape, around its channel axis */
    void *value, *bias, *output;
    int way; /* which of the limit's, from 0 up */
    /* Of a row op, in its order; value and output are the first. After a backward op's outputs
     * comes room for each of its sums in f32. */
    void *inputs[4], *outputs[5];
} bench_case;

#define BENCH_EPSILON 1e-5

/* Does all that a careful user would do ahead of time. NULL if the candidate lacks the case. */
OPF_API void *candidate_prepare(const bench_case *wanted);
OPF_API void candidate_run(void *prepared);
OPF_API void candidate_release(void *prepared);
OPF_API const char *candidate_version(void);

#endif
