/* The one form of every kernel: a graph from inputs to outputs, in which a reduction is a node. */
#ifndef GEN_IR_KERNEL_H
#define GEN_IR_KERNEL_H

#include "ir/expression.h"

/* What a NODE_REDUCE does to its argument. */
typedef struct {
    Over over;
    Expression merge; /* of two params */
    bool has_init;    /* if not, it starts from the first value */
    Constant init;
    const char *word; /* "row_sum" and so on, or NULL if the spec wrote the merge */
} Reduction;

typedef struct {
    LIST(Node) nodes;           /* arguments before their users */
    LIST(Reduction) reductions; /* by the index of their nodes; each runs even if nothing uses it */
    int outputs[MAX_OUTPUTS];   /* the node that each output stores */
    int output_count;
} Kernel;

typedef struct Variant {
    const char *values[MAX_ATTRS]; /* by attribute index; read only those of selectors */
    const Dtype *compute;
    Kernel kernel;
    Expression traced; /* its last function, row words and all */
    Expression written_term,
        written; /* a reduce's term and the last function, with stop_gradient */
    const struct KernelOnRows *on_rows; /* see ir/phases.h; NULL for any other kernel */
} Variant;

/* Adds the nodes of a function, called on the nodes `arguments`, and gives those of its results. */
void kernel_call(Kernel *kernel, const Op *op, const Expression *function, const int *arguments,
                 int *results);

/* Returns the node of the merged value. */
int kernel_reduce(Kernel *kernel, int term, Reduction reduction);

const Dtype *operand_dtype(const Operand *operand, const Variant *variant);
bool variant_reads(const Variant *variant, NodeOp leaf, int index);

/* Whether some kernel of the op has such a reduction. */
bool reduces_over(const Op *op, Over over);

/* Whether its kernels need to know their rows: for a reduction, a column or an operand. So does one
 * that merges over the ranks and has more to store than one value of the primary's type. */
bool is_on_rows(const Op *op);

/* Whether the op has kernels, and they make each element of the outputs by itself. */
bool is_element_wise(const Op *op);

#endif
