/* Nodes, and expressions: small graphs of them that hold no reduction. */
#ifndef GEN_IR_EXPRESSION_H
#define GEN_IR_EXPRESSION_H

#include "spec/integers.h"

enum { MAX_PARAMS = 2, MAX_NODES = 1024, MAX_ARGS = 3 };

typedef enum {
    NODE_INPUT,
    NODE_SCALAR,
    NODE_PARAM,
    NODE_CONST,
    NODE_KEPT,
    NODE_COLUMN,
    NODE_COLUMN_COUNT,
    NODE_ROW_LENGTH, /* the same, but it may be rounded */
    NODE_ADD,
    NODE_SUB,
    NODE_MUL,
    NODE_DIV,
    NODE_NEG,
    NODE_MIN,
    NODE_MAX,
    NODE_ABS,
    NODE_SQRT,
    NODE_EXP,
    NODE_TANH,
    NODE_LOG,
    NODE_LOG1P,
    NODE_EXPM1,
    NODE_ERF,
    NODE_ROUND,
    NODE_FLOOR,
    NODE_CEIL,
    NODE_CAST,
    NODE_STOP_GRADIENT, /* only where a function is kept as it was written */
    NODE_FMA,
    NODE_LT,
    NODE_LE,
    NODE_GT,
    NODE_GE,
    NODE_EQ,
    NODE_WHERE,
    NODE_ROW_SUM, /* in a kernel, these three have become a NODE_REDUCE */
    NODE_ROW_MAX,
    NODE_ROW_MIN,
    NODE_REDUCE,
    NODE_OP_COUNT
} NodeOp;

/* Every operation exists for floats; these flags say what else holds. A plain word is a function of
 * its arguments alone, and each of the others has code of its own. */
enum {
    ON_INTEGERS = 1,
    ON_COMPLEX = 2,
    COMPARES = 4,
    IS_NO_PLAIN_WORD = 8,
    WRAPS = 16,
    IS_COSTLY = 32
};

typedef struct {
    const char *name;
    const char *symbol; /* the Lua operator; NULL for a function or a leaf */
    int arity;
    int flags;
} Operation;

extern const Operation operations[NODE_OP_COUNT];

/* What a value may differ by. A row is a place along all of the primary's axes but the channel's.
 */
enum { AXIS_ROW = 1, AXIS_CHANNEL = 2, AXIS_RANK = 4, AXIS_COUNT = 3 };
typedef unsigned Axes;

typedef struct {
    NodeOp op;
    int args[MAX_ARGS]; /* indices of earlier nodes */
    int index; /* of the input, attribute, param, kept value or reduction; a cast's type number */
    Axes axes; /* set once it is part of a kernel */
    bool is_condition;
    bool is_left_to_store; /* a cast whose only use is a store that does the same */
    Constant constant;
} Node;

typedef struct {
    const Node *nodes;
    const int *results;
    int node_count, result_count;
} Expression;

/* Plain numbers for the leaves of an expression. A condition is 0 or 1. One element stands for its
 * row, so a row word gives its argument. */
typedef struct {
    double inputs[MAX_INPUTS], scalars[MAX_ATTRS], params[MAX_PARAMS], column, column_count;
} Sample;

/* Copies what the results need of `nodes`. It stops at a reduction, which becomes a param. `kept`
 * comes as zeros, and gets each copied node's new index plus 1. */
Expression expression_slice(const Node *nodes, int count, const int *results, int result_count,
                            int *kept);

bool is_row_word(NodeOp op);
bool expression_has(const Expression *expression, NodeOp op);

double operation_apply(NodeOp op, const double args[MAX_ARGS]);

/* Evaluates in doubles, whatever the kernel's type. */
void expression_evaluate(const Expression *expression, const Sample *sample, double *results);

#endif
