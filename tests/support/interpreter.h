/* Each spec's traced expressions as data, written by tests/templates/traces.c.in, and a plain
 * interpreter of them. It shares the tracing with the kernels, and nothing after that. */
#ifndef TESTS_SUPPORT_INTERPRETER_H
#define TESTS_SUPPORT_INTERPRETER_H

#include "support/numbers.h"

#include <math.h>

enum { MAX_OPERANDS = 8, MAX_ATTRS = 16, MAX_NODES = 1024 };

// clang-format off
typedef enum node_op {
    NODE_INPUT, NODE_SCALAR, NODE_PARAM, NODE_CONST,
    NODE_ADD, NODE_SUB, NODE_MUL, NODE_DIV, NODE_NEG, NODE_MIN, NODE_MAX, NODE_ABS, NODE_SQRT,
    NODE_EXP, NODE_TANH, NODE_FMA, NODE_LT, NODE_LE, NODE_GT, NODE_GE, NODE_EQ, NODE_WHERE,
    NODE_LOG, NODE_LOG1P, NODE_EXPM1, NODE_ERF, NODE_ROUND, NODE_FLOOR, NODE_CEIL, NODE_CAST
} node_op;
// clang-format on

typedef struct node {
    node_op op;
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

typedef enum reduced { OVER_NOTHING, OVER_CHANNEL, OVER_RANKS } reduced;

typedef struct trace {
    const char *op, *label;
    reduced over;
    size_t primary;
    const char *selected[MAX_ATTRS]; /* by attribute; NULL where it selects no kernel */
    opf_dtype compute, inputs[MAX_OPERANDS], outputs[MAX_OPERANDS];
    stage term, init, merge; /* of the reduction, if there is one */
    stage stored;
} trace;

/* A row for each row of each op's dispatch table, and then one whose op is NULL. */
extern const trace traces[];

/* Values in the compute type; conditions stay conditions. */
typedef struct bindings {
    number inputs[MAX_OPERANDS], scalars[MAX_ATTRS], params[2];
} bindings;

void interpret(const stage *code, opf_dtype compute, const bindings *values, number *results);

#endif
