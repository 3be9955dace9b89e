/* move-transposes: carries transposes past the ops that commute with them, in one sweep of each
 * block, and merges those that meet. */
#include "graph/passes/layout.h"

#include <string.h>

/* How many transposes of one value are remembered, to find an equal one among. */
enum { REMEMBERED = 16 };

typedef struct earlier_transpose {
    const opf_node *node;
    const struct earlier_transpose *next;
} earlier_transpose;

static opf_value *find_equal(opf_graph *graph, const opf_node *node, const opf_axis_order *order) {
    opf_value *input = node->inputs.items[0];
    const earlier_transpose *earlier = input->scratch;
    for (int i = 0; earlier && i < REMEMBERED; earlier = earlier->next, i++) {
        opf_axis_order its;
        if (earlier->node->block == node->block && opf_ir_same_place(earlier->node, node) &&
            opf_layout_read_transpose(earlier->node, &its) && opf_axis_orders_equal(&its, order))
            return earlier->node->results.items[0];
    }
    const earlier_transpose added = {node, input->scratch};
    input->scratch = opf_arena_copy(&graph->arena, &added, sizeof added);
    return NULL;
}

/* Merges a transpose with the one that it reads, and drops it if it then does nothing new. */
static void simplify(opf_graph *graph, opf_node *node, opf_axis_order order) {
    opf_value *input = opf_layout_see_through(node->block, node->inputs.items[0], &order);
    if (input != node->inputs.items[0]) {
        node->inputs.items[0] = input;
        node->inputs.items[1] = opf_axis_order_literal(graph, &order);
        node->given = 0; /* the order's type may have changed */
    }
    opf_value *same = opf_axis_order_is_identity(&order) ? input : find_equal(graph, node, &order);
    if (same) {
        opf_ir_replace(node->results.items[0], same);
        opf_ir_remove(node);
    }
}

/* Whether the op gives the same elements when its operands are transposed by order. */
static bool commutes(const opf_layout_sweep *sweep, const opf_node *node,
                     const opf_axis_order *order) {
    opf_axis_order to_other;
    return node->op->layout.kind == OPF_LAYOUT_AGNOSTIC ||
           (sweep->switches_formats && opf_layout_can_switch(node, &to_other) &&
            opf_axis_orders_equal(&to_other, order));
}

static bool inputs_agree(const opf_node *node, opf_axis_order *common) {
    bool found = false;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const opf_value *input = node->inputs.items[i];
        opf_axis_order order;
        if (!opf_layout_moves_input(node, i))
            continue;
        if (input->block != node->block || !opf_layout_read_transpose(input->node, &order) ||
            (found && !opf_axis_orders_equal(&order, common)))
            return false;
        *common = order;
        found = true;
    }
    return found;
}

/* With no sweep, it only simplifies. */
static void sweep_forward(opf_graph *graph, opf_ir_block *block, void *argument) {
    const opf_layout_sweep *sweep = argument;
    opf_axis_order order;
    for (opf_node *node = block->first; node; node = node->next) {
        opf_ir_forward(node);
        if (opf_layout_read_transpose(node, &order)) {
            simplify(graph, node, order);
        } else if (sweep && opf_layout_sweep_covers(sweep, node) && inputs_agree(node, &order)) {
            order = opf_axis_order_inverse(&order);
            if (commutes(sweep, node, &order))
                opf_layout_reorder(graph, node, &order);
        }
    }
}

static bool remove_if_unused(opf_node *transpose) {
    if (transpose->results.items[0]->uses)
        return false;
    transpose->inputs.items[0]->uses--;
    opf_ir_remove(transpose);
    return true;
}

static void remove_unused(opf_ir_block *block) {
    opf_axis_order order;
    for (opf_node *node = block->last; node; node = node->previous) {
        opf_ir_look_ahead(node, -1);
        if (node->body)
            remove_unused(node->body);
        else if (opf_layout_read_transpose(node, &order))
            remove_if_unused(node);
    }
}

void opf_layout_remove_unused(opf_graph *graph) {
    opf_ir_settle(graph);
    OPF_FOR_EACH(function, graph->functions)
        remove_unused(&(*function)->body);
}

void opf_layout_tidy(opf_graph *graph) {
    opf_ir_each_block(graph, sweep_forward, NULL);
    opf_layout_remove_unused(graph);
}

void opf_layout_move_to_end(opf_graph *graph, opf_layout_sweep sweep) {
    opf_ir_each_block(graph, sweep_forward, &sweep);
    opf_layout_remove_unused(graph);
}

/* A value's scratch is one transpose of it, and its tally counts those with the same order. */
static void note_transpose(opf_node *node, const opf_axis_order *order) {
    opf_value *input = node->inputs.items[0];
    opf_axis_order first;
    if (input->block != node->block)
        return;
    if (!input->scratch)
        input->scratch = node;
    input->tally +=
        opf_layout_read_transpose(input->scratch, &first) && opf_axis_orders_equal(&first, order);
}

static bool uses_agree(const opf_node *node, opf_axis_order *common) {
    bool found = false;
    for (size_t i = 0; i < node->results.count; i++) {
        const opf_value *result = node->results.items[i];
        opf_axis_order order;
        if (!opf_layout_moves_output(node, i) || result->uses == 0)
            continue;
        if (result->tally != result->uses || !opf_layout_read_transpose(result->scratch, &order) ||
            (found && !opf_axis_orders_equal(&order, common)))
            return false;
        *common = order;
        found = true;
    }
    return found;
}

static void sweep_backward(opf_graph *graph, opf_ir_block *block, void *argument) {
    const opf_layout_sweep *sweep = argument;
    opf_axis_order order;
    for (opf_node *node = block->last; node; node = node->previous) {
        if (opf_layout_read_transpose(node, &order)) {
            if (!remove_if_unused(node))
                note_transpose(node, &order);
        } else if (opf_layout_sweep_covers(sweep, node) && uses_agree(node, &order) &&
                   commutes(sweep, node, &order)) {
            opf_layout_reorder(graph, node, &order);
        }
    }
}

void opf_layout_move_to_begin(opf_graph *graph, opf_layout_sweep sweep) {
    opf_layout_tidy(graph);
    opf_ir_each_block(graph, sweep_backward, &sweep);
    opf_ir_settle(graph);
    opf_layout_tidy(graph);
}

void opf_pass_move_transposes(opf_graph *graph, const char *argument) {
    (strcmp(argument, "begin") == 0 ? opf_layout_move_to_begin
                                    : opf_layout_move_to_end)(graph, (opf_layout_sweep){0});
}
