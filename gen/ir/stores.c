#include "ir/stores.h"

#include <math.h>

/* Whether the constant comes through the compute type and the store unchanged. */
static bool survives(Constant constant, const Dtype *compute, const Dtype *dtype) {
    const double stored = dtype_cast(dtype, dtype_cast(compute, constant.number));
    if (constant.is_integer && stored == constant.number)
        return (stored < 0x1p63 ? (int64_t)stored : INT64_MAX) == constant.integer;
    return stored == constant.number || isnan(stored);
}

/* Whether the type holds the result by the spec's own doing. */
static bool is_cast_to(const Variant *variant, int result, const Dtype *dtype) {
    const Kernel *kernel = &variant->kernel;
    bool *fits = arena_alloc(kernel->nodes.count);
    for (int i = 0; i <= result; i++) {
        const Node *node = &kernel->nodes.items[i];
        if (node->op == NODE_CAST)
            fits[i] = node->index == dtype->number;
        else if (node->op == NODE_WHERE)
            fits[i] = fits[node->args[1]] && fits[node->args[2]];
        else if (node->op == NODE_CONST)
            fits[i] = survives(node->constant, variant->compute, dtype);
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
        !is_cast_to(variant, result, dtype))
        return format("'%s' is %s in a kernel that computes in %s: a float result cannot be stored "
                      "in %s output without a cast, so return cast(%s, ...) or a constant that "
                      "both types hold",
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
