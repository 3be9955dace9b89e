/* The arithmetic of a kernel, as a small graph. */
#ifndef GEN_EXPRESSION_H
#define GEN_EXPRESSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_ATTRS = 16,
    MAX_INPUTS = 8,
    MAX_OUTPUTS = 8,
    MAX_PARAMS = 2,
    MAX_NODES = 1024,
    MAX_ARGS = 3
};

typedef enum {
    NODE_INPUT,
    NODE_SCALAR,
    NODE_PARAM,
    NODE_CONST,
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
    NODE_FMA,
    NODE_LT,
    NODE_LE,
    NODE_GT,
    NODE_GE,
    NODE_EQ,
    NODE_WHERE,
    NODE_OP_COUNT
} NodeOp;

/* Every operation exists for floats; these flags say what else holds. */
enum { ON_INTEGERS = 1, ON_COMPLEX = 2, COMPARES = 4 };

typedef struct {
    const char *name;
    const char *symbol; /* the Lua operator; NULL for a function or a leaf */
    int arity;
    int flags;
} Operation;

extern const Operation operations[NODE_OP_COUNT];

typedef struct {
    bool is_integer;
    int64_t integer;
    double number;    /* always set, if need be rounded */
    bool is_unsigned; /* `integer` holds the bits of a u64 of 2^63 or more */
} Constant;

typedef struct {
    NodeOp op;
    int args[MAX_ARGS]; /* indices of earlier nodes */
    int index;          /* of the input, the attribute or the parameter */
    bool is_condition;
    Constant constant;
} Node;

typedef struct {
    const Node *nodes;
    int node_count; /* 0 if the pattern has no such expression */
    int results[MAX_OUTPUTS];
    int result_count;
} Expression;

/* Plain numbers for the leaves of an expression. A condition is 0 or 1. */
typedef struct {
    double inputs[MAX_INPUTS], scalars[MAX_ATTRS], params[MAX_PARAMS];
} Sample;

double operation_apply(NodeOp op, const double args[MAX_ARGS]);

/* Evaluates in doubles, whatever the kernel's type. */
void expression_evaluate(const Expression *expression, const Sample *sample, double *results);

#endif
