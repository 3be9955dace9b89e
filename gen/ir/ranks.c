#include "ir/ranks.h"

bool finishes_on_rows(const Op *op) {
    return reduces_over(op, OVER_RANKS) && is_on_rows(op);
}

static bool is_merged(const Kernel *kernel, int index) {
    const Node *node = &kernel->nodes.items[index];
    return node->op == NODE_REDUCE && kernel->reductions.items[node->index].over == OVER_RANKS;
}

static bool rounds_merged(const Kernel *kernel, const Node *node, const Dtype *dtype) {
    return node->op == NODE_CAST && node->index == dtype->number &&
           is_merged(kernel, node->args[0]);
}

static bool is_only_used_rounded(const Op *op, const Variant *variant) {
    const Kernel *kernel = &variant->kernel;
    const Dtype *dtype = operand_dtype(op->primary, variant);
    if (dtype == variant->compute)
        return true;
    const Node *nodes = kernel->nodes.items;
    for (const Node *node = nodes; node < nodes + kernel->nodes.count; node++)
        for (int k = 0; k < operations[node->op].arity; k++)
            if (is_merged(kernel, node->args[k]) && !rounds_merged(kernel, node, dtype))
                return false;
    for (int i = 0; i < kernel->output_count; i++)
        if (is_merged(kernel, kernel->outputs[i]) &&
            operand_dtype(&op->outputs[i], variant) != dtype)
            return false;
    return variant->compute->kind == KIND_FLOAT; /* only then does a store do what a cast does */
}

bool may_round_merged(const Op *op) {
    for (size_t i = 0; i < op->variants.count; i++)
        if (!is_only_used_rounded(op, &op->variants.items[i]))
            return false;
    return true;
}

Kernel kernel_on_rows(const Op *op, const Variant *variant) {
    const Kernel *whole = &variant->kernel;
    if (whole->reductions.count == 0 || whole->reductions.items[0].over != OVER_RANKS)
        return *whole;
    const Dtype *rounded_to = may_round_merged(op) ? operand_dtype(op->primary, variant) : NULL;
    Kernel half = {.output_count = whole->output_count};
    for (size_t i = 1; i < whole->reductions.count; i++)
        PUSH(half.reductions, whole->reductions.items[i]);
    /* The first node is the primary input, and so 0 is the place of all that it now stands for. */
    int *placed = arena_alloc(whole->nodes.count * sizeof(int));
    for (int i = 0; i < (int)whole->nodes.count; i++) {
        Node node = whole->nodes.items[i];
        if (is_merged(whole, i) || (rounded_to && rounds_merged(whole, &node, rounded_to)))
            continue;
        for (int k = 0; k < operations[node.op].arity; k++)
            node.args[k] = placed[node.args[k]];
        node.index -= node.op == NODE_REDUCE;
        node.axes &= ~(Axes)AXIS_RANK;
        placed[i] = (int)half.nodes.count;
        PUSH(half.nodes, node);
    }
    for (int i = 0; i < whole->output_count; i++)
        half.outputs[i] = placed[whole->outputs[i]];
    return half;
}
