#include "ir/recorder.h"

#include <string.h>

void recorder_reset(Recorder *recorder, const Source *spec, const Dtype *compute) {
    recorder->spec = spec;
    recorder->compute = compute;
    recorder->serial++;
    recorder->count = 0;
    memset(recorder->buckets, 0, sizeof(recorder->buckets));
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
    return (hash >> 56) % RECORDER_BUCKETS;
}

int recorder_find(const Recorder *recorder, Node node) {
    int link = recorder->buckets[bucket_of(&node)];
    while (link > 0 && !same_node(&recorder->nodes[link - 1], &node))
        link = recorder->chain[link - 1];
    return link - 1;
}

int recorder_add(Recorder *recorder, Node node) {
    const int found = recorder_find(recorder, node);
    if (found >= 0 || recorder->count == RECORDER_ROOM)
        return found;
    int *bucket = &recorder->buckets[bucket_of(&node)];
    recorder->nodes[recorder->count] = node;
    recorder->places[recorder->count] = NOWHERE;
    recorder->chain[recorder->count] = *bucket;
    recorder->kept[recorder->count] = 0;
    *bucket = ++recorder->count;
    return recorder->count - 1;
}

Expression without_stops(Expression written) {
    static Recorder made; /* too large for the stack */
    if (!expression_has(&written, NODE_STOP_GRADIENT))
        return written;
    recorder_reset(&made, NULL, NULL);
    int placed[MAX_NODES] = {0}, results[MAX_OUTPUTS] = {0};
    for (int i = 0; i < written.node_count; i++) {
        Node node = written.nodes[i];
        for (int k = 0; k < operations[node.op].arity; k++)
            node.args[k] = placed[node.args[k]];
        placed[i] = node.op == NODE_STOP_GRADIENT ? node.args[0] : recorder_add(&made, node);
    }
    for (int i = 0; i < written.result_count; i++)
        results[i] = placed[written.results[i]];
    return expression_slice(made.nodes, made.count, results, written.result_count, made.kept);
}
