/* What assign-layout, move-transposes and optimize share. They know an op by its layout interface.
 */
#ifndef OPF_GRAPH_PASSES_LAYOUT_H
#define OPF_GRAPH_PASSES_LAYOUT_H

#include "graph/passes.h"

/* Axis i of a transpose is axis axes[i] of its input. */
typedef struct opf_axis_order {
    int rank;
    uint8_t axes[OPF_MAX_RANK];
} opf_axis_order;

bool opf_axis_orders_equal(const opf_axis_order *a, const opf_axis_order *b);
opf_axis_order opf_axis_order_inverse(const opf_axis_order *order);

/* Whether the node, which may be NULL, is a Transpose with a constant order and no control edges.
 */
bool opf_layout_read_transpose(const opf_node *node, opf_axis_order *order);

/* If value is a transpose made in block, returns its input, and makes order the one that then has
 * the same result. Otherwise returns value. */
opf_value *opf_layout_see_through(const opf_ir_block *block, opf_value *value,
                                  opf_axis_order *order);
bool opf_axis_order_is_identity(const opf_axis_order *order);
opf_value *opf_axis_order_literal(opf_graph *graph, const opf_axis_order *order);

/* Whether an operand of a node is transposed when the node is. */
bool opf_layout_moves_input(const opf_node *node, size_t index);
bool opf_layout_moves_output(const opf_node *node, size_t index);

/* Whether a layout-sensitive op can take its other format, and the order that leads there. */
bool opf_layout_can_switch(const opf_node *node, opf_axis_order *order);

/* Whether the op's spec prefers the other format on the device where it may run. */
bool opf_layout_is_worse(const opf_node *node, bool has_gpu);
bool opf_layout_has_gpu(const opf_graph *graph);

/* Makes the op work on operands transposed by order, and transposes its results back. A sensitive
 * op takes its other format. It keeps the counts of uses, and new nodes get the op's mark. */
void opf_layout_reorder(opf_graph *graph, opf_node *node, const opf_axis_order *order);

/* Which nodes a sweep may touch, and how. */
typedef struct opf_layout_sweep {
    const uint8_t *choices; /* NULL for all nodes; otherwise those with choices[mark] == choice */
    uint8_t choice;
    bool switches_formats; /* a sensitive op absorbs a transpose between its two formats */
} opf_layout_sweep;

static inline bool opf_layout_sweep_covers(const opf_layout_sweep *sweep, const opf_node *node) {
    return node->op && (!sweep->choices || sweep->choices[node->mark] == sweep->choice);
}

/* format is NULL for each op's best. */
void opf_layout_assign(opf_graph *graph, opf_layout_sweep sweep, const char *format);

/* Removes the transposes that nothing uses. */
void opf_layout_remove_unused(opf_graph *graph);

/* Merges, cancels and shares transposes, and removes the unused. The moves do that too. */
void opf_layout_tidy(opf_graph *graph);
void opf_layout_move_to_begin(opf_graph *graph, opf_layout_sweep sweep);
void opf_layout_move_to_end(opf_graph *graph, opf_layout_sweep sweep);

#endif
