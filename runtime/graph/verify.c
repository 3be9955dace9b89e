/* Checks a graph and infers its types. Ops are checked by their generated verifiers. */
#include "graph/effects.h"

#include <string.h>

/* Constants up to this size are evaluated, since a shape may depend on them. */
enum { SMALL_ELEMENTS = OPF_MAX_RANK };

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
} surroundings;

bool opf_ir_types_fit(const opf_tensor *a, const opf_tensor *b) {
    bool fit = a->dtype == b->dtype && (a->rank == b->rank || a->rank < 0 || b->rank < 0);
    for (int axis = 0; fit && axis < a->rank && axis < b->rank; axis++)
        fit = a->shape[axis] == b->shape[axis] || a->shape[axis] < 0 || b->shape[axis] < 0;
    return fit;
}

static opf_tensor without_data(opf_tensor type) {
    type.data = NULL;
    return type;
}

static const char *title_of(const opf_node *node) {
    return node->op                    ? node->op->name
           : node->kind == OPF_IR_CALL ? node->target
                                       : opf_ir_words[node->kind];
}

static void require_results(const opf_graph *graph, const opf_node *node, size_t count) {
    if (node->results.count != count)
        opf_ir_refuse(graph, node->position,
                      "%s gives %zu result%s, but there %s %u name%s for them", title_of(node),
                      count, count == 1 ? "" : "s", node->results.count == 1 ? "is" : "are",
                      node->results.count, node->results.count == 1 ? "" : "s");
}

void opf_ir_start_call(const opf_node *node, const opf_tensor *const *inputs, opf_call *call) {
    opf_call_init(call, node->op, NULL, inputs, NULL);
    call->input_count = node->inputs.count;
    for (size_t i = 0; i < node->op->attr_count; i++)
        if (node->given >> i & 1)
            call->attrs[i] = node->attrs[i];
}

bool opf_ir_is_constant(const opf_node *node) {
    return node->op && node->inputs.count == 0 && node->op->effect_count == 0 && node->op->cpu &&
           !opf_ir_is_op(node, "Placeholder");
}

static bool is_small(const opf_tensor *type) {
    int64_t elements = opf_shape_is_known(type->rank, type->shape) ? 1 : SMALL_ELEMENTS + 1;
    for (int axis = 0; axis < type->rank && elements <= SMALL_ELEMENTS; axis++)
        elements *= type->shape[axis] > SMALL_ELEMENTS ? SMALL_ELEMENTS + 1 : type->shape[axis];
    return elements <= SMALL_ELEMENTS;
}

static void evaluate(opf_graph *graph, const opf_node *node, opf_call *call) {
    opf_tensor *type = &node->results.items[0]->type;
    type->data =
        opf_arena_take(&graph->arena, opf_tensor_elements(type), opf_dtype_size(type->dtype));
    call->outputs = &(const opf_tensor *){type};
    opf_error why;
    if (opf_call_run(call, &why) != OPF_OK)
        opf_ir_pass_on(graph, node->position, &why);
}

static void verify_op(opf_graph *graph, opf_node *node) {
    const opf_op *op = node->op;
    const opf_tensor *inputs[OPF_MAX_INPUTS];
    opf_result_shape results[OPF_MAX_OUTPUTS];
    opf_call call;
    opf_error why;
    if (node->inputs.count < opf_least_inputs(op) || node->inputs.count > opf_most_inputs(op)) {
        opf_refuse_count(op, true, node->inputs.count, &why);
        opf_ir_pass_on(graph, node->position, &why);
    }
    require_results(graph, node, op->output_count);
    for (size_t i = 0; i < node->inputs.count; i++)
        inputs[i] = &node->inputs.items[i]->type;
    opf_ir_start_call(node, inputs, &call);
    if (opf_call_verify(&call, results, &why) != OPF_OK)
        opf_ir_pass_on(graph, node->position, &why);
    for (size_t i = 0; i < op->attr_count; i++)
        node->attrs[i] = call.attrs[i];
    for (size_t i = 0; i < op->output_count; i++) {
        const opf_result_shape *shape = &results[i];
        const size_t bytes = shape->rank > 0 ? (size_t)shape->rank * sizeof(int64_t) : 0;
        const bool is_same = call.input_count && opf_shape_is(inputs[0], shape->rank, shape->sizes);
        node->results.items[i]->type = opf_tensor_wrap(
            NULL, shape->dtype, shape->rank,
            is_same ? inputs[0]->shape : opf_arena_copy(&graph->arena, shape->sizes, bytes));
    }
    if (op->output_count == 1 && opf_ir_is_constant(node) &&
        is_small(&node->results.items[0]->type))
        evaluate(graph, node, &call);
}

static void verify_arguments(const opf_graph *graph, const opf_node *node) {
    const opf_ir_block *body = &node->callee->body;
    if (node->inputs.count != body->parameters.count)
        opf_ir_refuse(graph, node->position, "%s has %u parameter%s, but was given %u",
                      node->target, body->parameters.count, body->parameters.count == 1 ? "" : "s",
                      node->inputs.count);
    for (size_t i = 0; i < node->inputs.count; i++) {
        const opf_value *parameter = body->parameters.items[i];
        const opf_tensor *given = &node->inputs.items[i]->type;
        if (!opf_ir_types_fit(given, &parameter->type))
            opf_ir_refuse(graph, node->position, "%s: %s is %s, but was given %s", node->target,
                          parameter->name, opf_ir_type_phrase(&parameter->type).text,
                          opf_ir_type_phrase(given).text);
    }
}

static void take_results_from(const opf_graph *graph, const opf_node *node,
                              const opf_ir_block *block) {
    const size_t each = block->replicas ? (size_t)block->replicas : 1;
    require_results(graph, node, block->returned.count * each);
    for (size_t i = 0; i < node->results.count; i++)
        node->results.items[i]->type = without_data(block->returned.items[i / each]->type);
}

void opf_ir_verify_node(opf_graph *graph, opf_node *node) {
    if (node->op) {
        verify_op(graph, node);
        return;
    }
    verify_arguments(graph, node);
    take_results_from(graph, node, &node->callee->body);
}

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

static void verify_function(verifier v);

static void verify_call(const verifier *v, opf_node *node, surroundings around) {
    opf_function *callee = opf_hash_find(&v->graph->by_name, node->target, strlen(node->target));
    if (!callee)
        opf_ir_refuse(v->graph, node->position, "there is no function called %s", node->target);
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
    v->function->has_host_marks |= callee->has_host_marks;
    node->callee = callee;
    opf_ir_verify_node(v->graph, node);
}

/* A replicated value has what its replicas' values have in common. */
static void infer_replicated(opf_graph *graph, const opf_node *node) {
    const size_t replicas = (size_t)node->body->replicas;
    for (size_t i = 0; i < node->inputs.count; i++) {
        opf_value *parameter = node->body->parameters.items[i / replicas];
        const opf_tensor *given = &node->inputs.items[i]->type;
        opf_tensor *common = &parameter->type;
        if (i % replicas == 0)
            *common = without_data(*given);
        if (given->dtype != common->dtype)
            opf_ir_refuse(graph, node->position, "%s is %s in replica %zu, but %s in replica 0",
                          parameter->name, opf_dtype_name(given->dtype), i % replicas,
                          opf_dtype_name(common->dtype));
        if (given->rank != common->rank)
            common->rank = OPF_UNKNOWN;
        if (common->rank < 0 || opf_shape_is(given, common->rank, common->shape))
            continue;
        int64_t *sizes = OPF_NEW_IN(&graph->arena, int64_t, (size_t)common->rank);
        for (int axis = 0; axis < common->rank; axis++)
            sizes[axis] =
                given->shape[axis] == common->shape[axis] ? given->shape[axis] : OPF_UNKNOWN;
        common->shape = sizes;
    }
}

static void pair_transfer(const opf_graph *graph, opf_node *send, const opf_node *recv) {
    if (send->block == recv->block)
        opf_ir_refuse(graph, recv->position, "%s is sent and received by the same branch",
                      recv->target);
    if (send->inputs.count != recv->results.count)
        opf_ir_refuse(graph, recv->position, "%s carries %u values, but %u are received",
                      recv->target, send->inputs.count, recv->results.count);
    for (size_t i = 0; i < send->inputs.count; i++) {
        const opf_tensor *sent = &send->inputs.items[i]->type, *got = &recv->results.items[i]->type;
        if (!opf_ir_types_fit(sent, got))
            opf_ir_refuse(graph, recv->position, "%s carries %s, but it is received as %s",
                          recv->target, opf_ir_type_phrase(sent).text,
                          opf_ir_type_phrase(got).text);
    }
    send->receiver = recv;
}

static void verify_channels(opf_graph *graph, const opf_ir_block *branches) {
    opf_hash_table ends[2] = {{0}, {0}}; /* the sends, and the receives */
    opf_ir_nodes transfers = {0};
    for (const opf_node *branch = branches->first; branch; branch = branch->next)
        for (opf_node *node = branch->body->first; node; node = node->next)
            if (node->kind == OPF_IR_SEND || node->kind == OPF_IR_RECV)
                OPF_APPEND_TO(&graph->arena, transfers, node);
    OPF_FOR_EACH(each, transfers) {
        opf_node *node = *each;
        void **end = opf_hash_place(&graph->arena, &ends[node->kind == OPF_IR_RECV], node->target,
                                    strlen(node->target));
        if (*end)
            opf_ir_refuse(graph, node->position, "%s has a second %s, but a channel is used once",
                          node->target, title_of(node));
        *end = node;
    }
    OPF_FOR_EACH(each, transfers) {
        opf_node *node = *each;
        const bool sends = node->kind == OPF_IR_SEND;
        const opf_node *other = opf_hash_find(&ends[sends], node->target, strlen(node->target));
        if (!other)
            opf_ir_refuse(graph, node->position, "%s has no %s in this parallel_execute",
                          node->target, sends ? "recv" : "send");
        if (sends)
            pair_transfer(graph, node, other);
    }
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
        infer_replicated(v->graph, node);
    if (node->kind == OPF_IR_CLUSTER && !node->on && body->devices.count)
        node->where = opf_ir_new_place(v->graph, &body->devices.items[0]);
    verify_block(v, body,
                 (surroundings){node->where, around.depth + 1,
                                replicates ? (size_t)body->replicas : around.replicas,
                                around.in_cluster || node->kind == OPF_IR_CLUSTER});
    check_visible(v->graph, node, &body->returned);
    if (node->kind == OPF_IR_PARALLEL)
        verify_channels(v->graph, body);
    take_results_from(v->graph, node, body);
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
                      "%s has more operands or results than the limit of %d", title_of(node),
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
    if (node->op)
        verify_op(v->graph, node);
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
    function->has_host_marks = function->has_clusters = function->has_replicas = false;
    verify_block(&v, &function->body, (surroundings){NULL, 0, 0, false});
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
