/* Walks a graph, and checks its structure and limits. */
#include "graph/ir/verify.h"

#include "graph/ir/effects.h"

#include <string.h>

typedef struct verifier {
    opf_graph *graph;
    opf_function *function;
    int callers_depth;
    size_t *node_count; /* of the whole graph */
} verifier;

/* What the regions around a node make of it. */
typedef struct surroundings {
    const opf_ir_place *where;
    int depth;
    size_t replicas; /* 0 outside a replicate */
    bool in_cluster;
    int cores; /* of each replica; 0 while that is open */
} surroundings;

static void reach_depth(const verifier *v, const opf_node *node, int depth) {
    if (v->callers_depth + depth > OPF_MAX_GRAPH_DEPTH)
        opf_ir_refuse(v->graph, node->position,
                      "regions and calls nest deeper than the limit of %d", OPF_MAX_GRAPH_DEPTH);
    if (depth > v->function->depth)
        v->function->depth = depth;
}

static void add_work(const verifier *v, const opf_node *node, surroundings around, size_t size) {
    enum { LIMIT = 8 * OPF_MAX_GRAPH_NODES };
    v->function->expanded += size * (around.replicas ? around.replicas : 1);
    if (v->function->expanded > LIMIT)
        opf_ir_refuse(v->graph, node->position,
                      "with its calls and replicas written out, %s has more statements, operands "
                      "and results than the limit of %d",
                      v->function->name, LIMIT);
}

/* has_clusters stands for parallel_execute too. */
static void note_regions(const verifier *v, const opf_node *node, surroundings around,
                         bool clusters, bool replicas) {
    if (around.in_cluster && (clusters || replicas))
        opf_ir_refuse(v->graph, node->position,
                      "a cluster cannot hold, or call, a cluster, replicate or parallel_execute");
    if (around.replicas && replicas)
        opf_ir_refuse(v->graph, node->position, "a replicate cannot hold, or call, a replicate");
    v->function->has_clusters |= clusters;
    v->function->has_replicas |= replicas;
}

/* node, which may be NULL, is placed on a core, and stands here or in a function called here. */
static void check_core(const verifier *v, const opf_node *node, int cores) {
    const opf_node **highest = &v->function->on_highest_core;
    if (!node)
        return;
    if (cores && node->on->core >= cores)
        opf_ir_refuse(v->graph, node->position, "there is no core %d: cores_per_replica is %d",
                      node->on->core, cores);
    if (!cores && (!*highest || node->on->core > (*highest)->on->core))
        *highest = node;
}

/* Assigned devices decide. Until there are any, a cluster that does not say has any number. */
static int cores_inside(const opf_ir_block *body, int around) {
    if (body->devices.count)
        return (int)body->devices.count / (body->replicas ? body->replicas : 1);
    return around ? around : body->cores;
}

static void verify_function(verifier v);

static void verify_call(const verifier *v, opf_node *node, surroundings around) {
    opf_function *callee = opf_hash_find(&v->graph->by_name, node->target, strlen(node->target));
    if (!callee)
        opf_ir_refuse(v->graph, node->position, "unknown function '%s'; the graph has %s",
                      node->target, opf_ir_functions_phrase(v->graph).text);
    if (callee->state == OPF_IR_ENTERED)
        opf_ir_refuse(v->graph, node->position, "%s calls itself, which could never end",
                      node->target);
    reach_depth(v, node, around.depth + 1);
    if (callee->state == OPF_IR_UNSEEN)
        verify_function(
            (verifier){v->graph, callee, v->callers_depth + around.depth + 1, v->node_count});
    reach_depth(v, node, around.depth + 1 + callee->depth);
    add_work(v, node, around, callee->expanded);
    note_regions(v, node, around, callee->has_clusters, callee->has_replicas);
    check_core(v, callee->on_highest_core, around.cores);
    v->function->has_host_marks |= callee->has_host_marks;
    node->callee = callee;
    opf_ir_verify_node(v->graph, node);
}

static bool is_branches(const opf_ir_block *block) {
    return block && block->owner && block->owner->kind == OPF_IR_PARALLEL;
}

/* Branches run at once, so only the return of their parallel_execute sees their results. */
static void check_visible(const opf_graph *graph, const opf_node *node,
                          const opf_ir_values *values) {
    OPF_FOR_EACH(value, *values)
        if (is_branches((*value)->block) && (*value)->block != node->body)
            opf_ir_refuse(graph, node->position,
                          "%s is the result of another branch: pass it with send and recv",
                          (*value)->name);
}

static void verify_table(const opf_graph *graph, const opf_node *node, surroundings around) {
    const opf_ir_block *body = node->body;
    const uint32_t count = body->devices.count;
    if (count != body->hosts.count)
        opf_ir_refuse(graph, node->position, "there are %u devices, but %u hosts: each needs one",
                      count, body->hosts.count);
    if (count && node->kind == OPF_IR_REPLICATE && count % (uint32_t)body->replicas)
        opf_ir_refuse(graph, node->position, "%u devices cannot be shared out among %d replicas",
                      count, body->replicas);
    if (count && node->kind == OPF_IR_CLUSTER && around.replicas)
        opf_ir_refuse(graph, node->position, "a replicated cluster has its replicate's devices");
    if (count && node->kind == OPF_IR_CLUSTER && count != (body->cores ? (uint32_t)body->cores : 1))
        opf_ir_refuse(graph, node->position, "there are %u devices, but cores_per_replica is %d",
                      count, body->cores ? body->cores : 1);
}

static void verify_block(const verifier *v, opf_ir_block *block, surroundings around);

static void verify_region(const verifier *v, opf_node *node, surroundings around) {
    opf_ir_block *body = node->body;
    const bool replicates = node->kind == OPF_IR_REPLICATE;
    reach_depth(v, node, around.depth + 1);
    note_regions(v, node, around, node->kind != OPF_IR_LAUNCH && !replicates, replicates);
    verify_table(v->graph, node, around);
    if (replicates)
        opf_ir_infer_replicated(v->graph, node);
    if (node->kind == OPF_IR_CLUSTER && !node->on && body->devices.count)
        node->where = opf_ir_new_place(v->graph, &body->devices.items[0]);
    verify_block(v, body,
                 (surroundings){node->where, around.depth + 1,
                                replicates ? (size_t)body->replicas : around.replicas,
                                around.in_cluster || node->kind == OPF_IR_CLUSTER,
                                cores_inside(body, around.cores)});
    check_visible(v->graph, node, &body->returned);
    if (node->kind == OPF_IR_PARALLEL)
        opf_ir_verify_channels(v->graph, body);
    opf_ir_infer_results(v->graph, node, body);
}

static void verify_setting(const verifier *v, const opf_node *node) {
    const opf_node *owner = node->block->owner;
    const char *problem = NULL;
    if (is_branches(node->block) && node->kind != OPF_IR_LAUNCH && node->kind != OPF_IR_CLUSTER)
        problem = "each branch of a parallel_execute must be a launch or a cluster";
    else if (is_branches(node->block) && node->after.count)
        problem = "branches run at once, so one cannot be after another";
    else if ((node->kind == OPF_IR_SEND || node->kind == OPF_IR_RECV) &&
             !(owner && is_branches(owner->block)))
        problem = "send and recv must stand directly in a branch of a parallel_execute";
    else if (node->for_host && owner && owner->kind == OPF_IR_LAUNCH)
        problem = "@host has no meaning in a launch, which says where its ops run";
    if (problem)
        opf_ir_refuse(v->graph, node->position, "%s", problem);
    if (node->inputs.count > OPF_MAX_GRAPH_LIST || node->results.count > OPF_MAX_GRAPH_LIST)
        opf_ir_refuse(v->graph, node->position,
                      "%s has more operands or results than the limit of %d", opf_ir_title(node),
                      OPF_MAX_GRAPH_LIST);
    if (++*v->node_count > OPF_MAX_GRAPH_NODES)
        opf_ir_refuse(v->graph, node->position, "there are more statements than the limit of %d",
                      OPF_MAX_GRAPH_NODES);
    check_visible(v->graph, node, &node->inputs);
}

static const opf_ir_place *place_of(const opf_node *node, const opf_ir_place *outer) {
    const opf_ir_place *own = node->for_host ? &opf_ir_on_host : node->on;
    return own && (own->kind != OPF_ON_NAMED || own->name.type[0] || !outer) ? own : outer;
}

typedef struct block_walk {
    const verifier *verifier;
    surroundings around;
    size_t branches;
} block_walk;

static void verify_statement(opf_node *node, void *argument) {
    block_walk *walk = argument;
    const verifier *v = walk->verifier;
    opf_function *function = v->function;
    verify_setting(v, node);
    if (is_branches(node->block) && ++walk->branches > OPF_MAX_REPLICAS)
        opf_ir_refuse(v->graph, node->position, "there are more branches than the limit of %d",
                      OPF_MAX_REPLICAS);
    add_work(v, node, walk->around, 1 + node->inputs.count + node->results.count);
    function->has_host_marks |= node->for_host;
    node->index = function->index_count++;
    node->where = place_of(node, walk->around.where);
    if (node->on && node->on->kind == OPF_ON_CORE && !node->for_host)
        check_core(v, node,
                   node->kind == OPF_IR_CLUSTER && node->body->devices.count
                       ? cores_inside(node->body, 0)
                       : walk->around.cores);
    if (node->op)
        opf_ir_verify_node(v->graph, node);
    else if (node->kind == OPF_IR_CALL)
        verify_call(v, node, walk->around);
    else if (node->body)
        verify_region(v, node, walk->around);
    OPF_FOR_EACH(result, node->results)
        (*result)->index = function->index_count++;
    opf_ir_find_effects(v->graph, node);
}

static void verify_block(const verifier *v, opf_ir_block *block, surroundings around) {
    OPF_FOR_EACH(parameter, block->parameters)
        (*parameter)->index = v->function->index_count++;
    block->effects = (opf_ir_effects){0};
    opf_ir_settle_block(block, verify_statement, &(block_walk){v, around, 0});
}

static void verify_function(verifier v) {
    opf_function *function = v.function;
    function->state = OPF_IR_ENTERED;
    function->index_count = 0;
    function->depth = 0;
    function->expanded = 0;
    function->on_highest_core = NULL;
    function->has_host_marks = function->has_clusters = function->has_replicas = false;
    verify_block(&v, &function->body, (surroundings){NULL, 0, 0, false, 0});
    function->state = OPF_IR_VERIFIED;
}

void opf_ir_verify_function(opf_function *function) {
    verify_function((verifier){function->graph, function, 0, &(size_t){0}});
}

void opf_ir_verify(opf_graph *graph) {
    size_t node_count = 0;
    OPF_FOR_EACH(function, graph->functions)
        (*function)->state = OPF_IR_UNSEEN;
    OPF_FOR_EACH(function, graph->functions)
        if ((*function)->state == OPF_IR_UNSEEN)
            verify_function((verifier){graph, *function, 0, &node_count});
}
