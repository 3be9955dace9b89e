/* What the parts of a trial share. */
#ifndef TESTS_RUNTIME_TRIAL_STATE_H
#define TESTS_RUNTIME_TRIAL_STATE_H

#include "core/op.h"
#include "runtime/trial.h"

enum { MAX_TRIAL_RANKS = 8, MAX_TRIAL_AXES = 4 };

typedef enum role { PER_ELEMENT, PER_CHANNEL, PER_ROW, SINGLE } role;

typedef struct operand {
    role role;
    bool repeats;                 /* it is broadcast, or has a stride of 0 */
    size_t size;                  /* of an element */
    size_t count;                 /* of distinct elements */
    size_t steps[MAX_TRIAL_AXES]; /* through them, along each of the primary's axes */
    size_t *places;               /* of each, in elements from tensor.data */
    char *values;                 /* dense: what an input holds, or an output should */
    guarded buffer;               /* unused by an output that is in place */
    bool is_overwritten;
    int64_t shape[MAX_TRIAL_AXES], strides[MAX_TRIAL_AXES];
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
    int axes; /* of the primary */
    size_t sizes[MAX_TRIAL_AXES];
    uint64_t random;
    bindings values;
    bool order_shows; /* another order of a reduce's terms may give slightly other results */
    side sides[MAX_TRIAL_RANKS];
} trial_state;

static inline size_t elements_of(const trial *t) {
    return t->outer * t->channels * t->plane;
}

static inline char *address_of(const operand *o, size_t index) {
    return (char *)o->tensor.data + o->places[index] * o->size;
}

/* How many elements, from that one on, are adjacent. */
static inline size_t run_from(const operand *o, size_t index) {
    size_t run = 1;
    while (index + run < o->count && o->places[index + run] == o->places[index] + run)
        run++;
    return run;
}

/* trial_layout.c. The operands with one number are laid out alike on every rank. */
void choose_shape(trial_state *s);
void lay_out(const trial_state *s, operand *o, const opf_operand_info *info, opf_dtype dtype,
             size_t number);

/* trial_data.c */
void fill_input(trial_state *s, const operand *o);

/* trial_setup.c. Makes one rank's operands and its call. */
void make_side(trial_state *s, int rank, opf_context *context);
void fetch_from_device(const operand *o);
void release_operand(operand *o);

/* An index along each of the primary's axes. */
typedef struct position {
    size_t along[MAX_TRIAL_AXES];
} position;

/* trial_expect.c. The expected results go to the values of rank 0's outputs. */
void work_out_results(trial_state *s);

/* Moves on in row-major order, over the first `axes` axes. */
void advance(const trial_state *s, position *at, int axes);
size_t index_in(const operand *o, const position *at);
number input_value(const trial_state *s, int rank, size_t input, const position *at);
void set_output(const trial_state *s, size_t output, const position *at, number result);

/* trial_passes.c */
void expect_passes(trial_state *s);

#endif
