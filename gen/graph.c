#include "graph.h"

#include <string.h>

void graph_reset(Graph *graph, const Source *spec, const Dtype *compute) {
    graph->spec = spec;
    graph->compute = compute;
    graph->serial++;
    graph->count = 0;
    memset(graph->buckets, 0, sizeof(graph->buckets));
}

/* Bits, so that a NaN equals itself and -0 differs from +0. */
static uint64_t constant_bits(Constant constant) {
    uint64_t bits = (uint64_t)constant.integer;
    if (!constant.is_integer)
        memcpy(&bits, &constant.number, sizeof(bits));
    return bits;
}

static bool same_node(const Node *a, const Node *b) {
    return a->op == b->op && a->index == b->index &&
           memcmp(a->args, b->args, sizeof(a->args)) == 0 &&
           a->constant.is_integer == b->constant.is_integer &&
           constant_bits(a->constant) == constant_bits(b->constant);
}

static size_t bucket_of(const Node *node) {
    uint64_t hash = constant_bits(node->constant) + node->op + (uint64_t)node->index;
    for (int i = 0; i < MAX_ARGS; i++)
        hash = (hash + (uint64_t)node->args[i]) * 0x9E3779B97F4A7C15U;
    return (hash >> 56) % GRAPH_BUCKETS;
}

int graph_add(Graph *graph, Node node) {
    int *bucket = &graph->buckets[bucket_of(&node)];
    for (int link = *bucket; link > 0; link = graph->entries[link - 1].chain)
        if (same_node(&graph->entries[link - 1].node, &node))
            return link - 1;
    if (graph->count == GRAPH_ROOM)
        return -1;
    graph->entries[graph->count] = (GraphEntry){.node = node, .chain = *bucket};
    *bucket = ++graph->count;
    return graph->count - 1;
}

bool graph_extract(Graph *graph, const int *results, int result_count, Expression *expression) {
    GraphEntry *entries = graph->entries;
    for (int i = 0; i < result_count; i++)
        entries[results[i]].new_index = 1;
    int count = 0;
    for (int i = graph->count - 1; i >= 0; i--) {
        if (entries[i].new_index == 0)
            continue;
        count++;
        for (int k = 0; k < operations[entries[i].node.op].arity; k++)
            entries[entries[i].node.args[k]].new_index = 1;
    }
    if (count > MAX_NODES)
        return false;

    Node *nodes = arena_alloc((size_t)count * sizeof(Node));
    *expression = (Expression){.nodes = nodes, .result_count = result_count};
    for (int i = 0; i < graph->count; i++) {
        if (entries[i].new_index == 0)
            continue;
        Node node = entries[i].node;
        for (int k = 0; k < operations[node.op].arity; k++)
            node.args[k] = entries[node.args[k]].new_index - 1;
        nodes[expression->node_count] = node;
        entries[i].new_index = ++expression->node_count;
    }
    for (int i = 0; i < result_count; i++)
        expression->results[i] = entries[results[i]].new_index - 1;
    return true;
}
