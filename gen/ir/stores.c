#include "ir/stores.h"

/* Whether the type holds the node's value by the spec's own doing. */
static bool is_cast_to(const Kernel *kernel, int result, const Dtype *dtype) {
    bool *fits = arena_alloc(kernel->nodes.count);
    for (int i = 0; i <= result; i++) {
        const Node *node = &kernel->nodes.items[i];
        const double number = node->constant.number;
        fits[i] = node->op == NODE_CAST ? node->index == dtype->number
                  : node->op == NODE_WHERE
                      ? fits[node->args[1]] && fits[node->args[2]]
                      : node->op == NODE_CONST && dtype_cast(dtype, number) == number;
    }
    return fits[result];
}

const char *store_problem(const Variant *variant, const Operand *output) {
    const Kernel *kernel = &variant->kernel;
    const int result = kernel->outputs[output->index];
    const Dtype *dtype = operand_dtype(output, variant);
    if (output->role == ROLE_ROW && kernel->nodes.items[result].axes & AXIS_CHANNEL)
        return format("the output '%s' has one value per row, but what the kernel gives it varies "
                      "along the row: reduce it with row_sum, row_mean, row_max or row_min",
                      output->name);
    if (variant->compute->kind == KIND_FLOAT && dtype_needs_cast(dtype) &&
        !is_cast_to(kernel, result, dtype))
        return format("'%s' is %s in a kernel that computes in %s: a float result cannot be stored "
                      "in %s output without a cast, so return cast(%s, ...)",
                      output->name, dtype->name, variant->compute->name,
                      dtype_is_integer(dtype) ? "an integer" : "an fp8",
                      output->type_attr ? format("v.%s", output->type_attr->name)
                                        : format("\"%s\"", dtype->name));
    return NULL;
}

void leave_casts_to_stores(Variant *variant, const Op *op) {
    const Kernel *kernel = &variant->kernel;
    Node *nodes = kernel->nodes.items;
    for (Node *node = nodes; node < nodes + kernel->nodes.count; node++) {
        node->is_left_to_store = node->op == NODE_CAST && variant->compute->kind == KIND_FLOAT;
        for (int k = 0; k < operations[node->op].arity; k++)
            nodes[node->args[k]].is_left_to_store = false;
    }
    for (int i = 0; i < op->output_count; i++) {
        Node *node = &nodes[kernel->outputs[i]];
        node->is_left_to_store &= node->index == operand_dtype(&op->outputs[i], variant)->number;
    }
}
