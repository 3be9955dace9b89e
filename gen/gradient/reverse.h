/* Reverse mode: from the gradients of an expression's results to those of its leaves. */
#ifndef GEN_GRADIENT_REVERSE_H
#define GEN_GRADIENT_REVERSE_H

#include "gradient/algebra.h"

/* The leaves that can have a gradient: the inputs, and then what a reduce's finish is given. */
enum { MERGED_LEAF = MAX_INPUTS, LEAF_COUNT };

typedef struct {
    const Expression *forward;
    int leaves[LEAF_COUNT];         /* their values, in the algebra */
    bool is_wanted[LEAF_COUNT];     /* whose gradients to make */
    int upstream[MAX_OUTPUTS];      /* for each result, or NO_NODE */
    bool is_along_row[MAX_OUTPUTS]; /* the result is stored for each column */
    bool upstream_is_masked;        /* where it is 0, a branch may not have been taken */
    /* Filled in. That of a leaf which does not vary along the row is summed along it; nothing is
     * summed over rows. */
    int results[MAX_OUTPUTS], gradients[LEAF_COUNT];
} Reversal;

/* Returns a word that has no rule, or else NULL. */
const char *reverse(Algebra *algebra, Reversal *reversal);

#endif
