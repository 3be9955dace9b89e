/* Makes up calls of any op from its entry in the op table, for tests and for the benchmark. */
#ifndef TESTS_CUDA_CALLS_H
#define TESTS_CUDA_CALLS_H

#include "core/op.h"
#include "cuda/fixtures.h"
#include "support/ranks.h"

typedef struct recipe {
    const opf_op *op;
    size_t choices[OPF_MAX_ATTRS]; /* of each type or enum attribute, counted from 0 */
    int64_t nchw[4];               /* the primary's sizes, whatever its layout */
    int ranks;
    enum { FRACTIONS, SPECIALS, BULK } data; /* only the last is made on the device itself */
} recipe;

/* Steps through every combination of choices. Returns false when it is back at the first. */
bool next_choices(recipe *how);

/* "NHWC", "NCHW", or "-" for an op that has no such attribute. */
const char *layout_of(const recipe *how);

typedef struct rank_call {
    opf_eager *eager;
    opf_tensor *inputs[OPF_MAX_INPUTS], *outputs[OPF_MAX_OUTPUTS];
} rank_call;

typedef struct made_call {
    team *all;
    const opf_op *op;
    rank_call of_rank[3];
} made_call;

/* The same recipe gives the same inputs on every device. Free the call, even after a failure. */
opf_status call_make(made_call *call, const recipe *how, opf_device device, opf_error *error);

/* Runs every rank. Outputs that are NULL are allocated. */
opf_status call_run(made_call *call, opf_error *error);

/* Takes a made_call, and runs one rank of it. */
rank_body call_as_rank;

void call_free(made_call *call);

/* A test for each op from that place in the table on. Its state is the op. */
int run_for_each_op(size_t first, void (*test)(void **state));

#endif
