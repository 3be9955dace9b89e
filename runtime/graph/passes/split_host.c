/* split-host: turns a cluster with @host ops into a parallel_execute of a launch on the host and
 * the rest of the cluster, which exchange values through channels. */
#include "graph/ir/effects.h"
#include "graph/passes/hosts.h"

#include <stdio.h>

static void drop_singletons(opf_graph *graph, opf_ir_block *block, void *argument) {
    (void)graph, (void)argument;
    for (opf_node *node = block->first; node; node = node->next) {
        opf_node *branch = node->kind == OPF_IR_PARALLEL ? node->body->first : NULL;
        if (!branch || branch->next)
            continue;
        for (size_t i = 0; i < node->results.count; i++)
            opf_ir_replace(node->results.items[i], node->body->returned.items[i]);
        branch->after = node->after;
        node->replacement = branch;
        opf_ir_insert(block, node, branch);
        opf_ir_remove(node);
        node = branch;
    }
}

/* Puts the callee's nodes in the call's place, and returns the first. */
static opf_node *inline_call(opf_graph *graph, opf_node *call) {
    const opf_ir_block *body = &call->callee->body;
    void **copies = OPF_NEW_IN(&graph->arena, void *, call->callee->index_count);
    for (size_t i = 0; i < call->inputs.count; i++)
        copies[body->parameters.items[i]->index] = call->inputs.items[i];
    opf_ir_copy_nodes(graph, body, call->block, call, copies);
    for (size_t i = 0; i < call->results.count; i++)
        opf_ir_replace(call->results.items[i],
                       opf_ir_copy_of(graph, body->returned.items[i], copies));

    const bool has_edges = call->after.count || call->is_pinned;
    opf_node *first = copies[body->first->index];
    for (const opf_node *original = body->first; original; original = original->next) {
        opf_node *node = copies[original->index];
        node->is_pinned = original->is_pinned || has_edges;
        if (node->kind == OPF_IR_CALL)
            node->callee = original->callee;
        if (!node->on && !node->for_host)
            node->on = call->on;
        if (node == first)
            node->after = call->after;
        else if (has_edges)
            OPF_APPEND_TO(&graph->arena, node->after, node->previous);
    }
    call->replacement = call->previous;
    opf_ir_remove(call);
    return first;
}

/* A function's scratch is the cluster that reaches its host ops. */
static void claim_callee(opf_graph *graph, opf_node *cluster, const opf_node *call) {
    opf_function *callee = (opf_function *)call->callee;
    const opf_node *other = callee->scratch;
    if (call->for_host)
        opf_ir_refuse(graph, call->position,
                      "this call is marked @host, so no op inside %s may be marked too",
                      callee->name);
    if (other && other != cluster)
        opf_ir_refuse(
            graph, call->position,
            "%s has @host ops, so only one cluster may reach it, and that on line %u does",
            callee->name, other->position.line);
    callee->scratch = cluster;
}

static void follow_calls(opf_graph *graph, opf_ir_block *block, void *argument) {
    (void)argument;
    if (!block->owner || !opf_ir_is_whole_cluster(block->owner))
        return;
    for (opf_node *node = block->first; node;) {
        if (node->kind == OPF_IR_CALL && node->callee->has_host_marks) {
            claim_callee(graph, block->owner, node);
            node = inline_call(graph, node);
        } else {
            node = node->next;
        }
    }
}

/* Bits of a host node's mark. A value's tally says that the device uses it. */
enum { AFTER_DEVICE = 1, BEFORE_DEVICE = 2 };

typedef struct split {
    opf_graph *graph;
    opf_ir_block *device, *host;
    unsigned channels;
} split;

static void note_device_use(opf_value **use, void *body) {
    if ((*use)->block == body)
        (*use)->tally = true;
}

static void find_crossings(opf_graph *graph, opf_ir_block *body) {
    const opf_ir_nodes *predecessors = opf_ir_predecessors(&graph->arena, body);
    for (opf_node *node = body->first; node; node = node->next, predecessors++) {
        node->mark = 0;
        if (!node->for_host)
            opf_ir_each_use(node, note_device_use, body);
        OPF_FOR_EACH(earlier, *predecessors) {
            if (node->for_host && !(*earlier)->for_host)
                node->mark |= AFTER_DEVICE;
            if (!node->for_host && (*earlier)->for_host)
                (*earlier)->mark |= BEFORE_DEVICE;
        }
    }
}

/* Sends the values to the other side, where each then has its scratch for a twin. On the device,
 * the transfer stands before next. */
static void transfer(const split *s, opf_ir_values values, bool to_host, opf_node *next,
                     opf_ir_position position) {
    char channel[24];
    snprintf(channel, sizeof channel, "%s%u", to_host ? "args" : "rets", s->channels);
    opf_node *send = opf_ir_new_node(s->graph, OPF_IR_SEND, position);
    opf_node *recv = opf_ir_new_node(s->graph, OPF_IR_RECV, position);
    send->target = recv->target = opf_arena_string(&s->graph->arena, channel);
    send->inputs = values;
    opf_ir_insert(s->device, next, to_host ? send : recv);
    opf_ir_insert(s->host, NULL, to_host ? recv : send);
    OPF_FOR_EACH(value, values) {
        opf_value *twin = opf_ir_add_result(s->graph, recv, (*value)->name);
        twin->type = (*value)->type;
        twin->type.data = NULL;
        (*value)->scratch = twin;
    }
}

static void use_twin(opf_value **use, void *other_side) {
    if ((*use)->block == other_side)
        *use = (*use)->scratch;
}

static void move_to_host(split *s, opf_node *node) {
    opf_node *next = node->next;
    opf_ir_values arguments = {0}, results = {0};
    OPF_FOR_EACH(input, node->inputs) {
        if ((*input)->block == s->device && !(*input)->scratch) {
            OPF_APPEND_TO(&s->graph->arena, arguments, *input);
            (*input)->scratch = *input; /* so that it is sent once */
        }
    }
    OPF_FOR_EACH(result, node->results)
        if ((*result)->tally)
            OPF_APPEND_TO(&s->graph->arena, results, *result);
    const bool waits = arguments.count || node->mark & AFTER_DEVICE;
    const bool answers = results.count || node->mark & BEFORE_DEVICE;
    if (waits)
        transfer(s, arguments, true, next, node->position);
    opf_ir_each_use(node, use_twin, s->device);
    node->for_host = false;
    opf_ir_insert(s->host, NULL, node);
    if (answers)
        transfer(s, results, false, next, node->position);
    s->channels += waits || answers;
}

/* The parallel_execute returns the host's results, and then the device's. */
static void connect_results(const split *s, opf_ir_values results, opf_ir_values returned) {
    const opf_ir_block *const sides[] = {s->host, s->device};
    OPF_FOR_EACH(value, returned)
        if ((*value)->block == s->host || (*value)->block == s->device)
            (*value)->scratch = NULL;
    for (size_t side = 0; side < OPF_COUNT(sides); side++) {
        for (size_t i = 0; i < results.count; i++) {
            if (returned.items[i]->block != sides[side])
                continue;
            opf_value *of_branch = opf_ir_export(s->graph, returned.items[i]);
            of_branch->name = results.items[i]->name;
            opf_ir_replace(results.items[i], opf_ir_export(s->graph, of_branch));
        }
    }
    for (size_t i = 0; i < results.count; i++)
        if (!results.items[i]->replacement)
            opf_ir_replace(results.items[i], returned.items[i]);
}

static opf_node *split_cluster(opf_graph *graph, opf_node *cluster) {
    opf_node *parallel = opf_ir_new_node(graph, OPF_IR_PARALLEL, cluster->position);
    opf_node *launch = opf_ir_new_host_launch(graph, cluster);
    opf_ir_insert(cluster->block, cluster, parallel);
    opf_ir_insert(parallel->body, NULL, launch);
    parallel->after = cluster->after;
    parallel->label = cluster->label;
    cluster->replacement = parallel;
    cluster->after = (opf_ir_nodes){0};
    cluster->label = NULL;
    opf_ir_insert(parallel->body, NULL, cluster);

    split s = {graph, cluster->body, launch->body, 0};
    find_crossings(graph, s.device);
    for (opf_node *node = s.device->first, *next = NULL; node; node = next) {
        next = node->next;
        if (node->for_host)
            move_to_host(&s, node);
        else
            opf_ir_each_use(node, use_twin, s.host);
        opf_ir_drop_outer_edges(node);
    }
    const opf_ir_values results = cluster->results, returned = s.device->returned;
    cluster->results = s.device->returned = (opf_ir_values){0};
    connect_results(&s, results, returned);
    if (!s.device->first)
        opf_ir_remove(cluster);
    return parallel;
}

static bool has_host_ops(const opf_ir_block *body) {
    const opf_node *node = body->first;
    while (node && !node->for_host)
        node = node->next;
    return node != NULL;
}

static void split_block(opf_graph *graph, opf_ir_block *block, void *argument) {
    (void)argument;
    for (opf_node *node = block->first; node; node = node->next)
        if (opf_ir_is_whole_cluster(node) && has_host_ops(node->body))
            node = split_cluster(graph, node);
}

void opf_pass_split_host(opf_graph *graph, const char *argument) {
    (void)argument;
    opf_ir_each_block(graph, drop_singletons, NULL);
    opf_ir_verify(graph);
    opf_ir_each_block(graph, follow_calls, NULL);
    opf_ir_verify(graph);
    opf_ir_each_block(graph, split_block, NULL);
    opf_ir_settle(graph);
    opf_ir_each_block(graph, drop_singletons, NULL);
}
