/* Each spec's traced expressions as data, written by tests/templates/traces.c.in, and a plain
 * interpreter of them. It shares the tracing with the kernels, and nothing after that. */
#ifndef TESTS_SUPPORT_INTERPRETER_H
#define TESTS_SUPPORT_INTERPRETER_H

#include "support/numbers.h"

#include <math.h>

enum { MAX_OPERANDS = 8, MAX_ATTRS = 16, MAX_NODES = 1024 };

// clang-format off
typedef enum node_op {
    NODE_COLUMN, NODE_COLUMN_COUNT, NODE_ROW_LENGTH, NODE_ROW_SUM, NODE_ROW_MAX, NODE_ROW_MIN,
    NODE_INPUT, NODE_SCALAR, NODE_PARAM, NODE_CONST,
    NODE_ADD, NODE_SUB, NODE_MUL, NODE_DIV, NODE_NEG, NODE_MIN, NODE_MAX, NODE_ABS, NODE_SQRT,
    NODE_EXP, NODE_TANH, NODE_FMA, NODE_LT, NODE_LE, NODE_GT, NODE_GE, NODE_EQ, NODE_WHERE,
    NODE_LOG, NODE_LOG1P, NODE_EXPM1, NODE_ERF, NODE_ROUND, NODE_FLOOR, NODE_CEIL, NODE_CAST,
    NODE_STOP_GRADIENT
} node_op;
// clang-format on

typedef struct node {
    node_op op;
    int arity;
    int args[3]; /* earlier nodes; or the index of an input, attribute or parameter */
    double real; /* of a constant */
    int64_t integer;
    opf_dtype dtype; /* of a cast */
} node;

typedef struct stage {
    const node *nodes;
    int node_count, result_count;
    int results[MAX_OPERANDS];
} stage;

/* OVER_ROWS is any kernel on rows, with any number of reductions. */
typedef enum reduced { OVER_NOTHING, OVER_CHANNEL, OVER_ALL, OVER_RANKS, OVER_ROWS } reduced;

enum { PASS_ROWS, PASS_PLANES, PASS_TOTAL, PASS_TOTAL_OF_PLANES, PASS_FINISH, PASS_KINDS };

/* What a backward op has besides. A stage that it lacks has no nodes. */
typedef struct derivation {
    stage forward_term, forward; /* as the spec wrote them */
    bool runs_in_passes;
    stage passes[PASS_KINDS];
} derivation;

typedef struct trace {
    const char *op, *label;
    reduced over;
    bool finishes_on_rows; /* after a merge over the ranks */
    size_t primary;
    int min_rank;                    /* of the primary */
    const char *selected[MAX_ATTRS]; /* by attribute; NULL where it selects no kernel */
    opf_dtype compute, inputs[MAX_OPERANDS], outputs[MAX_OPERANDS];
    stage term, init, merge; /* of the reduction, if there is one */
    stage stored;            /* on rows, the whole kernel before it is cut into phases */
    const derivation *derived;
} trace;

static inline bool runs_in_passes(const trace *variant) {
    return variant->derived && variant->derived->runs_in_passes;
}

static inline bool is_on_rows(const trace *variant) {
    return variant->over == OVER_ROWS || variant->finishes_on_rows;
}

/* A row for each row of each op's dispatch table, and then one whose op is NULL. */
extern const trace traces[];

/* Values in the compute type; conditions stay conditions. */
typedef struct bindings {
    number inputs[MAX_OPERANDS], scalars[MAX_ATTRS], params[2];
} bindings;

void interpret(const stage *code, opf_dtype compute, const bindings *values, number *results);

bool has_node(const stage *code, node_op op);

/* A value for each column of a row, or one for them all. */
typedef struct row_values {
    number *items;
    bool varies;
} row_values;

static inline number value_at(row_values row, size_t column) {
    return row.items[row.varies ? column : 0];
}

/* The same for code with row words, where values gives only the scalars, and the first input
 * stands for a merged value too. The results last until
 * the next call. */
void interpret_row(const stage *code, opf_dtype compute, const bindings *values,
                   const row_values *inputs, size_t length, row_values *results);

#endif
