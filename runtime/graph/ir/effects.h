/* What nodes do to resources, and the order that this demands. */
#ifndef OPF_GRAPH_IR_EFFECTS_H
#define OPF_GRAPH_IR_EFFECTS_H

#include "graph/ir.h"

/* Sets node->effects, once its place, and its body or callee, are verified, and adds them to its
 * block's. */
void opf_ir_find_effects(opf_graph *graph, opf_node *node);

/* For each node of a verified block, in order, the nodes that it must directly follow: those of its
 * control edges, and then those whose effects conflict with its own. */
opf_ir_nodes *opf_ir_predecessors(opf_arena *arena, const opf_ir_block *block);

#endif
