/* Building a function from C. A node is linked in only once it has been verified. */
#include "graph/ir.h"

#include "core/dtype.h"

#include <string.h>

static const opf_ir_position nowhere = {0, 0};

typedef struct request {
    opf_graph *graph;
    opf_function *function;
    const char *name;
    opf_tensor type;
    const void *items;
    size_t count;
    void *made; /* where the new handle goes */
} request;

static opf_graph *graph_of(const request *asked) {
    OPF_INSIST(asked->function, "the function is NULL");
    if (asked->function->graph->unfinished != asked->function)
        opf_give_up(OPF_FAILED_PRECONDITION, "function %s is finished", asked->function->name);
    return asked->function->graph;
}

static void check_list(const void *items, size_t count, const char *what) {
    OPF_INSIST(items || count == 0, "there are %zu %s, but their list is NULL", count, what);
    OPF_INSIST(count <= OPF_MAX_GRAPH_LIST, "there are more %s than the limit of %d", what,
               OPF_MAX_GRAPH_LIST);
}

static opf_ir_values take_values(opf_function *function, opf_value *const *values, size_t count,
                                 const char *what) {
    opf_ir_values list = {0};
    check_list(values, count, what);
    for (size_t i = 0; i < count; i++) {
        const opf_value *value = values[i];
        OPF_INSIST(
            value && (value->block ? value->block == &function->body : value->scratch == function),
            "number %zu of the %s is not a value of function %s", i, what, function->name);
        OPF_APPEND_TO(&function->graph->arena, list, values[i]);
    }
    return list;
}

static void begin(void *argument) {
    const request *asked = argument;
    opf_ir_require_whole(asked->graph);
    OPF_INSIST(asked->name && asked->made, "opf_function_begin: name or function is NULL");
    opf_ir_check_name(asked->graph, nowhere, asked->name, strlen(asked->name));
    asked->graph->unfinished = opf_ir_add_function(asked->graph, nowhere, asked->name);
    *(opf_function **)asked->made = asked->graph->unfinished;
}

opf_status opf_function_begin(opf_graph *graph, const char *name, opf_function **function,
                              opf_error *error) {
    return opf_attempt(begin, &(request){.graph = graph, .name = name, .made = function}, error);
}

static void add_placeholder(void *argument) {
    const request *asked = argument;
    opf_graph *graph = graph_of(asked);
    opf_ir_block *body = &asked->function->body;
    const char *name = asked->name;
    opf_tensor type = asked->type;
    OPF_INSIST(name && asked->made, "opf_function_add_placeholder: name or value is NULL");
    opf_ir_check_name(graph, nowhere, name, strlen(name));
    check_list(body, body->parameters.count + 1, "parameters");
    OPF_FOR_EACH(parameter, body->parameters)
        OPF_INSIST(strcmp((*parameter)->name, name) != 0, "%s is already a placeholder", name);
    OPF_INSIST(opf_dtype_exists(type.dtype), "%s has dtype %d, which is no opf_dtype", name,
               (int)type.dtype);
    OPF_INSIST(type.rank >= OPF_UNKNOWN && type.rank <= OPF_MAX_RANK,
               "%s has rank %d, but ranks run from 0 to %d, and -1 is unknown", name, type.rank,
               OPF_MAX_RANK);
    const size_t sizes = type.rank > 0 ? (size_t)type.rank : 0;
    check_list(type.shape, sizes, "sizes");
    for (size_t axis = 0; axis < sizes; axis++)
        OPF_INSIST(type.shape[axis] >= OPF_UNKNOWN, "%s has a size below -1 on axis %zu", name,
                   axis);
    type.shape = opf_arena_copy(&graph->arena, type.shape, sizes * sizeof(int64_t));
    opf_value *value = opf_ir_add_parameter(graph, body, opf_arena_string(&graph->arena, name));
    value->type = type;
    *(opf_value **)asked->made = value;
}

opf_status opf_function_add_placeholder(opf_function *function, const char *name, opf_dtype dtype,
                                        int rank, const int64_t *shape, opf_value **value,
                                        opf_error *error) {
    request asked = {.function = function, .name = name, .made = value};
    asked.type = opf_tensor_wrap(NULL, dtype, rank, shape);
    return opf_attempt(add_placeholder, &asked, error);
}

static void add_integers(void *argument) {
    const request *asked = argument;
    opf_graph *graph = graph_of(asked);
    OPF_INSIST(asked->made, "opf_function_add_integers: value is NULL");
    check_list(asked->items, asked->count, "integers");
    opf_value *literal = opf_ir_new_literal(graph, asked->items, asked->count);
    literal->scratch = asked->function; /* it is in no block that could say whose it is */
    *(opf_value **)asked->made = literal;
}

opf_status opf_function_add_integers(opf_function *function, const int64_t *items, size_t count,
                                     opf_value **value, opf_error *error) {
    request asked = {.function = function, .items = items, .count = count, .made = value};
    return opf_attempt(add_integers, &asked, error);
}

static opf_node *new_op(opf_graph *graph, const opf_node_info *info) {
    const opf_op *op = NULL;
    opf_error why;
    if (opf_op_find(info->op, &op, &why) != OPF_OK)
        opf_give_up_with(&why);
    opf_node *node = opf_ir_new_op(graph, op, nowhere);
    check_list(info->attrs, info->attr_count, "attributes");
    for (size_t i = 0; i < info->attr_count; i++) {
        const char *text = info->attrs[i], *sign = text ? strchr(text, '=') : NULL;
        OPF_INSIST(sign, "%s: attribute %zu is not of the form name=value", op->name, i);
        opf_ir_set_attr(graph, node, nowhere,
                        opf_arena_substring(&graph->arena, text, (size_t)(sign - text)), sign + 1);
    }
    return node;
}

static opf_node *new_call(opf_graph *graph, const opf_node_info *info) {
    opf_node *node = opf_ir_new_node(graph, OPF_IR_CALL, nowhere);
    node->callee = opf_hash_find(&graph->by_name, info->function, strlen(info->function));
    if (!node->callee || node->callee == graph->unfinished)
        opf_give_up(OPF_NOT_FOUND, "the graph has no finished function called %s; it has %s",
                    info->function, opf_ir_functions_phrase(graph).text);
    OPF_INSIST(info->attr_count == 0, "%s is a function, which has no attributes", info->function);
    OPF_INSIST(node->callee->depth < OPF_MAX_GRAPH_DEPTH,
               "regions and calls nest deeper than the limit of %d", OPF_MAX_GRAPH_DEPTH);
    node->target = node->callee->name;
    return node;
}

static void add_node(void *argument) {
    const request *asked = argument;
    opf_graph *graph = graph_of(asked);
    opf_ir_block *body = &asked->function->body;
    const opf_node_info *info = asked->items;
    OPF_INSIST(info && !info->op != !info->function, "a node needs either an op or a function");
    opf_node *node = info->op ? new_op(graph, info) : new_call(graph, info);
    node->inputs = take_values(asked->function, info->inputs, info->input_count, "inputs");
    check_list(info->after, info->after_count, "control edges");
    for (size_t i = 0; i < info->after_count; i++) {
        OPF_INSIST(info->after[i] && info->after[i]->block == body,
                   "control edge %zu is not from a node of function %s", i, asked->function->name);
        OPF_APPEND_TO(&graph->arena, node->after, info->after[i]);
    }
    if (info->device) {
        opf_device_name name;
        opf_error why;
        if (opf_device_name_parse(info->device, &name, &why) != OPF_OK)
            opf_give_up_with(&why);
        node->on = opf_ir_new_place(graph, &name);
    }
    const size_t results = node->op ? node->op->output_count : node->callee->body.returned.count;
    for (size_t i = 0; i < results; i++)
        opf_ir_add_result(graph, node, NULL);
    opf_ir_verify_node(graph, node);
    opf_ir_insert(body, NULL, node);
    OPF_FOR_EACH(earlier, node->after)
        (*earlier)->is_pinned = true;
    if (asked->made)
        *(opf_node **)asked->made = node;
}

opf_status opf_function_add_node(opf_function *function, const opf_node_info *info, opf_node **node,
                                 opf_error *error) {
    return opf_attempt(add_node, &(request){.function = function, .items = info, .made = node},
                       error);
}

opf_value *opf_node_result(const opf_node *node, size_t index) {
    return node && index < node->results.count ? node->results.items[index] : NULL;
}

static void end(void *argument) {
    const request *asked = argument;
    opf_graph *graph = graph_of(asked);
    asked->function->body.returned =
        take_values(asked->function, asked->items, asked->count, "outputs");
    opf_ir_verify_function(asked->function);
    graph->unfinished = NULL;
}

opf_status opf_function_end(opf_function *function, opf_value *const *outputs, size_t count,
                            opf_error *error) {
    return opf_attempt(end, &(request){.function = function, .items = outputs, .count = count},
                       error);
}
