/* effects: writes the order that the effects require into the graph, as control edges. */
#include "graph/ir/effects.h"
#include "graph/passes.h"

static void write_order(opf_graph *graph, opf_ir_block *block, void *argument) {
    (void)argument;
    const opf_ir_nodes *predecessors = opf_ir_predecessors(&graph->arena, block);
    for (opf_node *node = block->first; node; node = node->next)
        node->after = *predecessors++;
}

void opf_pass_effects(opf_graph *graph, const char *argument) {
    (void)argument;
    opf_ir_each_block(graph, write_order, NULL);
}
