/* The derivative of each word. */
#ifndef GEN_GRADIENT_RULES_H
#define GEN_GRADIENT_RULES_H

#include "gradient/adjoint.h"

/* One node of the forward graph, on the way back. */
typedef struct {
    Algebra *algebra;
    const Node *node;
    int args[MAX_ARGS], result; /* their values, in the algebra */
    Adjoint upstream;           /* the result's gradient */
} Step;

/* What the step adds to the gradient of that argument. */
typedef Adjoint Rule(const Step *step, int argument);

/* NULL for a leaf, and for a word that has been given no rule. */
extern Rule *const rules[NODE_OP_COUNT];

/* If the divisor is a positive constant plus exp(u), as a sigmoid's is, gives which of its
 * arguments that exp is; otherwise -1. */
int logistic_argument(const Node *nodes, const Node *divisor);

/* The rules of such a quotient taken as one word, for its dividend and then for u. Rule by rule,
 * they would multiply 0 by an exp that has overflowed. */
Adjoint logistic_rule(const Step *step, int power, int argument);

#endif
