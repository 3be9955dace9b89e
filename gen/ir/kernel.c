#include "ir/kernel.h"

#include <math.h>

static const Axes merged_axes[OVER_COUNT] = {[OVER_CHANNEL] = AXIS_ROW,
                                             [OVER_RANKS] = AXIS_RANK,
                                             [OVER_ROW] = AXIS_CHANNEL,
                                             [OVER_ALL] = AXIS_ROW | AXIS_CHANNEL};

static Axes operand_axes(const Op *op, const Operand *operand) {
    static const Axes by_role[ROLE_SINGLE + 1] = {[ROLE_ELEMENT] = AXIS_ROW | AXIS_CHANNEL,
                                                  [ROLE_CHANNEL] = AXIS_CHANNEL,
                                                  [ROLE_ROW] = AXIS_ROW};
    const Axes axes = by_role[operand->role];
    /* Any rank may finish an element for all, so the other inputs must be the same on each. */
    return op->group[GROUP_SIZE] && operand == op->primary ? axes | AXIS_RANK : axes;
}

static Reduction reduction_of_word(NodeOp word) {
    static const int result = 2;
    const NodeOp merge = word == NODE_ROW_SUM   ? NODE_ADD
                         : word == NODE_ROW_MAX ? NODE_MAX
                                                : NODE_MIN;
    Node *nodes = arena_alloc(3 * sizeof(Node));
    nodes[0] = (Node){.op = NODE_PARAM, .index = 0};
    nodes[1] = (Node){.op = NODE_PARAM, .index = 1};
    nodes[result] = (Node){.op = merge, .args = {0, 1}};
    const Constant init = merge == NODE_ADD
                              ? (Constant){.is_integer = true}
                              : (Constant){.number = merge == NODE_MAX ? -INFINITY : INFINITY};
    return (Reduction){OVER_ROW, {nodes, &result, 3, 1}, true, init, operations[word].name};
}

void kernel_call(Kernel *kernel, const Op *op, const Expression *function, const int *arguments,
                 int *results) {
    int placed[MAX_NODES] = {0};
    for (int i = 0; i < function->node_count; i++) {
        Node node = function->nodes[i];
        if (node.op == NODE_PARAM) {
            placed[i] = arguments[node.index];
            continue;
        }
        if (is_row_word(node.op)) {
            placed[i] = kernel_reduce(kernel, placed[node.args[0]], reduction_of_word(node.op));
            continue;
        }
        node.axes = node.op == NODE_INPUT    ? operand_axes(op, &op->inputs[node.index])
                    : node.op == NODE_COLUMN ? AXIS_CHANNEL
                                             : 0;
        for (int k = 0; k < operations[node.op].arity; k++) {
            node.args[k] = placed[node.args[k]];
            node.axes |= kernel->nodes.items[node.args[k]].axes;
        }
        placed[i] = (int)kernel->nodes.count;
        PUSH(kernel->nodes, node);
    }
    for (int i = 0; i < function->result_count; i++)
        results[i] = placed[function->results[i]];
}

int kernel_reduce(Kernel *kernel, int term, Reduction reduction) {
    Node node = {.op = NODE_REDUCE,
                 .args = {term},
                 .index = (int)kernel->reductions.count,
                 .axes = kernel->nodes.items[term].axes & ~merged_axes[reduction.over]};
    PUSH(kernel->reductions, reduction);
    PUSH(kernel->nodes, node);
    return (int)kernel->nodes.count - 1;
}

const Dtype *operand_dtype(const Operand *operand, const Variant *variant) {
    if (operand->has_compute_type)
        return variant->compute;
    return operand->type_attr ? dtype_named(variant->values[operand->type_attr->index])
                              : operand->dtype;
}

static bool has_leaf(const Node *nodes, size_t count, NodeOp leaf, int index) {
    for (size_t i = 0; i < count; i++)
        if (nodes[i].op == leaf && nodes[i].index == index)
            return true;
    return false;
}

bool variant_reads(const Variant *variant, NodeOp leaf, int index) {
    const Kernel *kernel = &variant->kernel;
    for (size_t i = 0; i < kernel->reductions.count; i++) {
        const Expression *merge = &kernel->reductions.items[i].merge;
        if (has_leaf(merge->nodes, (size_t)merge->node_count, leaf, index))
            return true;
    }
    return has_leaf(kernel->nodes.items, kernel->nodes.count, leaf, index);
}

bool reduces_over(const Op *op, Over over) {
    for (size_t i = 0; i < op->variants.count; i++) {
        const Kernel *kernel = &op->variants.items[i].kernel;
        for (size_t k = 0; k < kernel->reductions.count; k++)
            if (kernel->reductions.items[k].over == over)
                return true;
    }
    return false;
}

/* A merge over the ranks can itself store only one value, where the ranks' parts were. */
static bool outgrows_its_merge(const Op *op) {
    const Operand *output = &op->outputs[0];
    return reduces_over(op, OVER_RANKS) &&
           (op->output_count > 1 || output->type_attr != op->primary->type_attr ||
            output->dtype != op->primary->dtype);
}

bool is_on_rows(const Op *op) {
    if (op->runs_in_passes)
        return true;
    for (size_t i = 0; i < op->variants.count; i++)
        if (variant_reads(&op->variants.items[i], NODE_COLUMN, 0) ||
            variant_reads(&op->variants.items[i], NODE_COLUMN_COUNT, 0))
            return true;
    return reduces_over(op, OVER_ROW) || (!is_native(op) && has_role(op, ROLE_ROW)) ||
           outgrows_its_merge(op);
}

bool is_element_wise(const Op *op) {
    for (Over over = 0; over < OVER_COUNT; over++)
        if (reduces_over(op, over))
            return false;
    return !is_native(op) && !is_on_rows(op);
}
