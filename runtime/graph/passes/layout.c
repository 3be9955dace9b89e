#include "graph/passes/layout.h"

#include "core/verify.h"

#include <string.h>

bool opf_axis_orders_equal(const opf_axis_order *a, const opf_axis_order *b) {
    return a->rank == b->rank && memcmp(a->axes, b->axes, (size_t)a->rank) == 0;
}

opf_axis_order opf_axis_order_inverse(const opf_axis_order *order) {
    opf_axis_order inverse = {.rank = order->rank};
    for (int i = 0; i < order->rank; i++)
        inverse.axes[order->axes[i]] = (uint8_t)i;
    return inverse;
}

bool opf_axis_order_is_identity(const opf_axis_order *order) {
    for (int i = 0; i < order->rank; i++)
        if (order->axes[i] != i)
            return false;
    return true;
}

opf_value *opf_axis_order_literal(opf_graph *graph, const opf_axis_order *order) {
    int64_t axes[OPF_MAX_RANK] = {0};
    for (int i = 0; i < order->rank; i++)
        axes[i] = order->axes[i];
    return opf_ir_new_literal(graph, axes, (size_t)order->rank);
}

bool opf_layout_read_transpose(const opf_node *node, opf_axis_order *order) {
    if (!node || !opf_ir_is_op(node, "Transpose") || node->after.count || node->is_pinned)
        return false;
    const opf_tensor *axes = &node->inputs.items[1]->type;
    if (!axes->data)
        return false;
    *order = (opf_axis_order){.rank = (int)axes->shape[0]};
    for (int i = 0; i < order->rank; i++)
        order->axes[i] = (uint8_t)opf_index_at(axes, (size_t)i);
    return true;
}

opf_value *opf_layout_see_through(const opf_ir_block *block, opf_value *value,
                                  opf_axis_order *order) {
    opf_axis_order first;
    if (value->block != block || !opf_layout_read_transpose(value->node, &first) ||
        first.rank != order->rank)
        return value;
    for (int i = 0; i < order->rank; i++)
        order->axes[i] = first.axes[order->axes[i]];
    return value->node->inputs.items[0];
}

bool opf_layout_moves_input(const opf_node *node, size_t index) {
    return node->op->layout.kind == OPF_LAYOUT_AGNOSTIC ||
           opf_input_info(node->op, index)->follows_layout;
}

bool opf_layout_moves_output(const opf_node *node, size_t index) {
    return node->op->layout.kind == OPF_LAYOUT_AGNOSTIC || node->op->outputs[index].follows_layout;
}

bool opf_layout_can_switch(const opf_node *node, opf_axis_order *order) {
    const opf_op *op = node->op;
    if (op->layout.kind != OPF_LAYOUT_SENSITIVE || op->attrs[op->layout.attr].choice_count != 2 ||
        !node->inputs.count || !opf_layout_moves_input(node, op->primary))
        return false;
    const int rank = node->inputs.items[op->primary]->type.rank;
    if (rank < 2)
        return false;
    *order = (opf_axis_order){.rank = rank}; /* from NCHW to NHWC */
    for (int i = 1; i < rank; i++)
        order->axes[i] = (uint8_t)(i < rank - 1 ? i + 1 : 1);
    if (node->attrs[op->layout.attr].integer != op->layout.channels_first)
        *order = opf_axis_order_inverse(order);
    return true;
}

bool opf_layout_has_gpu(const opf_graph *graph) {
    OPF_FOR_EACH(device, graph->devices)
        if (opf_device_name_is(device, "GPU"))
            return true;
    return false;
}

static bool may_be_gpu(const opf_ir_place *place) {
    return !place || place->kind == OPF_ON_CORE ||
           (place->kind == OPF_ON_NAMED &&
            (!place->name.type[0] || opf_device_name_is(&place->name, "GPU")));
}

bool opf_layout_is_worse(const opf_node *node, bool has_gpu) {
    const opf_layout_info *layout = &node->op->layout;
    return has_gpu && layout->on_gpu && node->attrs[layout->attr].integer != layout->on_gpu &&
           may_be_gpu(node->where);
}

/* Adds a Transpose of input before next, in the place of the node beside it. It has no result. */
static opf_node *add_transpose(opf_graph *graph, const opf_node *beside, opf_node *next,
                               opf_value *input, const opf_axis_order *order) {
    const opf_op *op = NULL;
    opf_error why;
    if (opf_op_find("Transpose", &op, &why) != OPF_OK)
        opf_ir_pass_on(graph, beside->position, &why);
    opf_node *node = opf_ir_new_op(graph, op, beside->position);
    node->on = beside->on;
    node->for_host = beside->for_host;
    node->mark = beside->mark;
    OPF_APPEND_TO(&graph->arena, node->inputs, input);
    OPF_APPEND_TO(&graph->arena, node->inputs, opf_axis_order_literal(graph, order));
    opf_ir_insert(beside->block, next, node);
    input->uses++;
    return node;
}

/* Sweeps need only the ranks of values: the graph is verified again after them. */
static opf_value *transposed(opf_graph *graph, opf_node *user, opf_value *value,
                             opf_axis_order order) {
    value->uses--;
    value = opf_layout_see_through(user->block, value, &order);
    if (!opf_axis_order_is_identity(&order)) {
        value = opf_ir_add_result(graph, add_transpose(graph, user, user, value, &order), NULL);
        value->type.rank = order.rank;
    }
    value->uses++;
    return value;
}

void opf_layout_reorder(opf_graph *graph, opf_node *node, const opf_axis_order *order) {
    const opf_layout_info *layout = &node->op->layout;
    if (layout->kind == OPF_LAYOUT_SENSITIVE) {
        node->attrs[layout->attr].integer = node->attrs[layout->attr].integer == 1 ? 2 : 1;
        node->given |= 1U << layout->attr;
    }
    if (opf_axis_order_is_identity(order))
        return;
    for (size_t i = 0; i < node->inputs.count; i++)
        if (opf_layout_moves_input(node, i))
            node->inputs.items[i] = transposed(graph, node, node->inputs.items[i], *order);
    const opf_axis_order back = opf_axis_order_inverse(order);
    opf_node *next = node->next;
    for (size_t i = 0; i < node->results.count; i++) {
        if (!opf_layout_moves_output(node, i))
            continue;
        /* The old result becomes the transpose's, so that its uses stay as they are. */
        opf_value *old = node->results.items[i], *fresh = OPF_NEW_IN(&graph->arena, opf_value, 1);
        *fresh = (opf_value){.type.rank = order->rank, .node = node, .block = node->block};
        node->results.items[i] = fresh;
        old->node = add_transpose(graph, node, next, fresh, &back);
        OPF_APPEND_TO(&graph->arena, old->node->results, old);
    }
}
