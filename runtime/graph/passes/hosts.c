#include "graph/passes/hosts.h"

opf_value *opf_ir_export(opf_graph *graph, opf_value *value) {
    if (!value->scratch) {
        OPF_APPEND_TO(&graph->arena, value->block->returned, value);
        value->scratch = opf_ir_add_result(graph, value->block->owner, NULL);
    }
    return value->scratch;
}

bool opf_ir_drop_outer_edges(opf_node *node) {
    const uint32_t count = node->after.count;
    node->after.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (node->after.items[i]->block == node->block)
            node->after.items[node->after.count++] = node->after.items[i];
    return node->after.count < count;
}

bool opf_ir_is_whole_cluster(const opf_node *node) {
    const opf_node *owner = node->block->owner;
    return node->kind == OPF_IR_CLUSTER && !(owner && owner->kind == OPF_IR_PARALLEL);
}
