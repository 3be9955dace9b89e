/* Making, copying and changing whole graphs. */
#include "graph/ir.h"

#include <stdlib.h>

opf_status opf_graph_new(opf_graph **graph, opf_error *error) {
    if (!graph)
        return OPF_REFUSE(error, "the pointer to receive the graph is NULL");
    *graph = calloc(1, sizeof **graph);
    return *graph ? OPF_OK : OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "out of memory for a graph");
}

void opf_graph_free(opf_graph *graph) {
    if (graph)
        opf_arena_free(&graph->arena);
    free(graph);
}

typedef struct request {
    opf_graph *graph;
    opf_ir_work *work;
    const void *argument;
} request;

static void fill(void *argument) {
    const request *asked = argument;
    asked->work(asked->graph, asked->argument);
}

opf_status opf_ir_make(opf_ir_work *work, const void *argument, opf_graph **graph,
                       opf_error *error) {
    OPF_TRY(opf_graph_new(graph, error));
    const opf_status status = opf_attempt(fill, &(request){*graph, work, argument}, error);
    if (status != OPF_OK) {
        opf_graph_free(*graph);
        *graph = NULL;
    }
    return status;
}

static void copy(opf_graph *graph, const void *original) {
    opf_ir_require_whole(original);
    opf_ir_copy_graph(graph, original);
    opf_ir_verify(graph);
}

opf_status opf_graph_duplicate(const opf_graph *graph, opf_graph **duplicate, opf_error *error) {
    return opf_ir_make(copy, graph, duplicate, error);
}

opf_status opf_ir_change(opf_graph *graph, opf_ir_work *work, const void *argument,
                         opf_error *error) {
    opf_graph *changed = NULL;
    OPF_TRY(opf_graph_duplicate(graph, &changed, error));
    const opf_status status = opf_attempt(fill, &(request){changed, work, argument}, error);
    if (status != OPF_OK) {
        opf_graph_free(changed);
        return status;
    }
    opf_arena_free(&graph->arena);
    *graph = *changed;
    OPF_FOR_EACH(function, graph->functions)
        (*function)->graph = graph;
    free(changed);
    return OPF_OK;
}

static void add_device(opf_graph *graph, const void *name) {
    OPF_INSIST(name, "opf_graph_add_device: name is NULL");
    opf_ir_add_device(graph, (opf_ir_position){0, 0}, name);
    opf_ir_verify(graph);
}

opf_status opf_graph_add_device(opf_graph *graph, const char *name, opf_error *error) {
    return opf_ir_change(graph, add_device, name, error);
}
