/* What the parts of a trial share. */
#ifndef TESTS_RUNTIME_TRIAL_STATE_H
#define TESTS_RUNTIME_TRIAL_STATE_H

#include "core/op.h"
#include "runtime/trial.h"

enum { MAX_TRIAL_RANKS = 8 };

typedef struct operand {
    bool per_channel;
    size_t count, run, stride; /* element i lies at i / run * stride + i % run */
    char *values;              /* dense: what an input holds, or an output should */
    guarded buffer;            /* unused by an output that is in place */
    bool is_overwritten;
    int64_t shape[3], strides[3];
    opf_tensor tensor;
    opf_tensor *mirror; /* on a tested device other than the CPU: a copy of buffer */
    opf_tensor passed;  /* tensor, or its like in mirror */
} operand;

typedef struct side {
    operand inputs[MAX_OPERANDS], outputs[MAX_OPERANDS];
    opf_eager *eager;
} side;

typedef struct trial_state {
    const trial *t;
    const opf_op *op;
    uint64_t random;
    bindings values;
    bool order_shows; /* another order of a reduce's terms may give slightly other results */
    side sides[MAX_TRIAL_RANKS];
} trial_state;

static inline size_t elements_of(const trial *t) {
    return t->outer * t->channels * t->plane;
}

static inline size_t channel_of(const trial *t, size_t index) {
    return (t->channels_first ? index / t->plane : index) % t->channels;
}

static inline char *address_of(const operand *o, size_t index) {
    return (char *)o->tensor.data +
           (index / o->run * o->stride + index % o->run) * opf_dtype_size(o->tensor.dtype);
}

/* trial_setup.c. Makes one rank's operands and its call. */
void make_side(trial_state *s, int rank, opf_context *context);
void fetch_from_device(const operand *o);
void release_operand(operand *o);

/* trial_expect.c. The expected results go to the values of rank 0's outputs. */
void work_out_results(trial_state *s);

#endif
