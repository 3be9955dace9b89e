/* Infers and checks the types of one node. Ops are checked by their generated verifiers. */
#include "graph/ir/verify.h"

/* Constants up to this size are evaluated, since a shape may depend on them. */
enum { SMALL_ELEMENTS = OPF_MAX_RANK };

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

const char *opf_ir_title(const opf_node *node) {
    return node->op                    ? node->op->name
           : node->kind == OPF_IR_CALL ? node->target
                                       : opf_ir_words[node->kind];
}

static void require_results(const opf_graph *graph, const opf_node *node, size_t count) {
    if (node->results.count != count)
        opf_ir_refuse(graph, node->position,
                      "%s gives %zu result%s, but there %s %u name%s for them", opf_ir_title(node),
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

void opf_ir_infer_results(const opf_graph *graph, const opf_node *node, const opf_ir_block *block) {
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
    opf_ir_infer_results(graph, node, &node->callee->body);
}

/* A replicated value has what its replicas' values have in common. */
void opf_ir_infer_replicated(opf_graph *graph, const opf_node *node) {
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
