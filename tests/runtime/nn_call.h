/* A call of any shipped op on a matrix, with operands made from the op's description. */
#ifndef TESTS_RUNTIME_NN_CALL_H
#define TESTS_RUNTIME_NN_CALL_H

#include "core/op.h"
#include "opforge/context.h"
#include "support/guarded.h"

typedef struct nn_operand {
    opf_tensor tensor;
    int64_t shape[2], strides[2];
    size_t row_step, column_step;
    guarded buffer;
} nn_operand;

typedef struct nn_call {
    const char *name;
    opf_dtype type;       /* T */
    size_t second_choice; /* among the types of the op's other type attribute, if it has one */
    size_t rows, columns;
    size_t first_row;  /* an input's values follow from their column and first_row + row */
    size_t gap;        /* elements between rows */
    bool is_unaligned; /* otherwise every operand starts a page */
    const char *attr, *attr_value; /* one attribute to set, or NULL */

    /* nn_call_new makes the rest. */
    const opf_op *op;
    nn_operand inputs[OPF_MAX_INPUTS], outputs[OPF_MAX_OUTPUTS];
} nn_call;

/* Floats lie within 4 of 0, but of 100 in every third row. Per-row integers are columns. */
nn_call *nn_call_new(nn_call wanted);
void nn_call_free(nn_call *call);

/* An eager call. context may be NULL. */
opf_status nn_call_run(const nn_call *call, opf_context *context, opf_error *error);

/* An operand that has no rows, or no columns, ignores that index. */
double nn_get(const nn_operand *o, size_t row, size_t column);
void nn_set(const nn_operand *o, size_t row, size_t column, double value);
char *nn_address(const nn_operand *o, size_t row, size_t column);

/* Fails unless the rows of part have the bits of those in whole with the same numbers, as far as
 * its columns go. Sums over rows are compared if the rows are the same. */
void assert_same_rows(const nn_call *part, const nn_call *whole);

#endif
