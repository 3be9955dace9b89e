/* assign-layout: gives each layout-sensitive op its best format, or a forced one. */
#include "graph/passes/layout.h"

#include <string.h>

typedef struct assignment {
    opf_layout_sweep sweep;
    const char *format;
    bool has_gpu;
} assignment;

static bool should_switch(const assignment *job, const opf_node *node) {
    const size_t attr = node->op->layout.attr;
    if (!job->format)
        return opf_layout_is_worse(node, job->has_gpu);
    return strcmp(node->op->attrs[attr].names[node->attrs[attr].integer - 1], job->format) != 0;
}

static void assign_block(opf_graph *graph, opf_ir_block *block, void *argument) {
    const assignment *job = argument;
    opf_axis_order order;
    for (opf_node *node = block->first; node; node = node->next)
        if (opf_layout_sweep_covers(&job->sweep, node) && opf_layout_can_switch(node, &order) &&
            should_switch(job, node))
            opf_layout_reorder(graph, node, &order);
}

void opf_layout_assign(opf_graph *graph, opf_layout_sweep sweep, const char *format) {
    opf_ir_each_block(graph, assign_block, &(assignment){sweep, format, opf_layout_has_gpu(graph)});
    opf_layout_remove_unused(graph);
}

void opf_pass_assign_layout(opf_graph *graph, const char *argument) {
    opf_layout_assign(graph, (opf_layout_sweep){0}, argument);
}
