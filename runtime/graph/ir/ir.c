#include "graph/ir.h"

#include "core/attr.h"

#include <string.h>

const char *const opf_ir_words[OPF_IR_KIND_COUNT] = {
    "", "call", "send", "recv", "launch", "cluster", "replicate", "parallel_execute"};

const opf_ir_place opf_ir_on_host = {.kind = OPF_ON_HOST};

void opf_ir_add_device(opf_graph *graph, opf_ir_position position, const char *text) {
    opf_device_name name;
    opf_error why;
    if (opf_device_name_parse(text, &name, &why) != OPF_OK)
        opf_ir_pass_on(graph, position, &why);
    if (graph->devices.count == OPF_MAX_GRAPH_LIST)
        opf_ir_refuse(graph, position, "there are more devices than the limit of %d",
                      OPF_MAX_GRAPH_LIST);
    OPF_FOR_EACH(device, graph->devices)
        if (opf_device_names_equal(device, &name))
            opf_ir_refuse(graph, position, "the device \"%s\" is listed twice",
                          opf_device_name_phrase(device).text);
    OPF_APPEND_TO(&graph->arena, graph->devices, name);
}

opf_function *opf_ir_add_function(opf_graph *graph, opf_ir_position position, const char *name) {
    opf_function *function = OPF_NEW_IN(&graph->arena, opf_function, 1);
    function->name = opf_arena_string(&graph->arena, name);
    function->graph = graph;
    function->position = position;
    void **known = opf_hash_place(&graph->arena, &graph->by_name, name, strlen(name));
    if (*known)
        opf_ir_refuse(graph, position, "there is already a function called %s", name);
    OPF_APPEND_TO(&graph->arena, graph->functions, function);
    *known = function;
    return function;
}

opf_node *opf_ir_new_node(opf_graph *graph, opf_ir_kind kind, opf_ir_position position) {
    opf_node *node = OPF_NEW_IN(&graph->arena, opf_node, 1);
    node->kind = kind;
    node->position = position;
    if (kind >= OPF_IR_LAUNCH) {
        node->body = OPF_NEW_IN(&graph->arena, opf_ir_block, 1);
        node->body->owner = node;
    }
    return node;
}

opf_node *opf_ir_new_op(opf_graph *graph, const opf_op *op, opf_ir_position position) {
    opf_node *node = opf_ir_new_node(graph, OPF_IR_OP, position);
    node->op = op;
    node->attrs = OPF_NEW_IN(&graph->arena, opf_attr_value, op->attr_count);
    for (size_t i = 0; i < op->attr_count; i++)
        node->attrs[i] = op->attrs[i].initial;
    return node;
}

static opf_value *add_value(opf_graph *graph, opf_ir_values *list, opf_ir_block *block,
                            const char *name) {
    opf_value *value = OPF_NEW_IN(&graph->arena, opf_value, 1);
    value->name = name;
    value->block = block;
    OPF_APPEND_TO(&graph->arena, *list, value);
    return value;
}

opf_value *opf_ir_add_parameter(opf_graph *graph, opf_ir_block *block, const char *name) {
    return add_value(graph, &block->parameters, block, name);
}

opf_value *opf_ir_add_result(opf_graph *graph, opf_node *node, const char *name) {
    opf_value *value = add_value(graph, &node->results, node->block, name);
    value->node = node;
    return value;
}

opf_value *opf_ir_new_literal(opf_graph *graph, const int64_t *items, size_t count) {
    opf_arena *arena = &graph->arena;
    opf_value *value = OPF_NEW_IN(arena, opf_value, 1);
    const int64_t size = (int64_t)count;
    int32_t *narrow = OPF_NEW_IN(arena, int32_t, count);
    value->type = opf_tensor_wrap(narrow, OPF_I32, 1, opf_arena_copy(arena, &size, sizeof size));
    for (size_t i = 0; i < count; i++) {
        narrow[i] = (int32_t)items[i];
        if (narrow[i] != items[i])
            value->type.dtype = OPF_I64;
    }
    if (value->type.dtype == OPF_I64)
        value->type.data = opf_arena_copy(arena, items, count * sizeof *items);
    return value;
}

const opf_ir_place *opf_ir_new_place(opf_graph *graph, const opf_device_name *name) {
    const opf_ir_place place = {.kind = OPF_ON_NAMED, .name = *name};
    return opf_arena_copy(&graph->arena, &place, sizeof place);
}

static opf_attr_value copy_attr(opf_arena *arena, const opf_attr_info *attr, opf_attr_value value) {
    if (attr->kind == OPF_ATTR_STRING)
        value.string = opf_arena_string(arena, value.string);
    if (attr->kind == OPF_ATTR_INTS && value.list.count != OPF_UNSET_COUNT)
        value.list.items =
            opf_arena_copy(arena, value.list.items, value.list.count * sizeof(int64_t));
    return value;
}

opf_attr_value *opf_ir_copy_attrs(opf_arena *arena, const opf_op *op, const opf_attr_value *attrs) {
    opf_attr_value *copy = OPF_NEW_IN(arena, opf_attr_value, op->attr_count);
    for (size_t i = 0; i < op->attr_count; i++)
        copy[i] = copy_attr(arena, &op->attrs[i], attrs[i]);
    return copy;
}

typedef struct parsed_attr {
    opf_arena *arena;
    const opf_attr_info *info;
    opf_attr_value value, *kept;
} parsed_attr;

static void keep_attr(void *argument) {
    const parsed_attr *attr = argument;
    *attr->kept = copy_attr(attr->arena, attr->info, attr->value);
}

void opf_ir_set_attr(opf_graph *graph, opf_node *node, opf_ir_position position, const char *name,
                     const char *text) {
    size_t index = 0;
    opf_error why;
    if (opf_attr_find(node->op, name, &index, &why) != OPF_OK)
        opf_ir_pass_on(graph, position, &why);
    if (node->given >> index & 1)
        opf_ir_refuse(graph, position, "%s: %s is given twice", node->op->name, name);
    parsed_attr attr = {&graph->arena, &node->op->attrs[index], {0}, &node->attrs[index]};
    if (opf_attr_parse(node->op, attr.info, text, &attr.value, &why) != OPF_OK)
        opf_ir_pass_on(graph, position, &why);
    const opf_status status = opf_attempt(keep_attr, &attr, &why);
    opf_attr_release(attr.info, attr.value);
    if (status != OPF_OK)
        opf_give_up_with(&why);
    node->given |= 1U << index;
}

bool opf_ir_is_op(const opf_node *node, const char *name) {
    return node->op && strcmp(node->op->name, name) == 0;
}

bool opf_ir_same_place(const opf_node *a, const opf_node *b) {
    if (!a->on || !b->on)
        return a->on == b->on && a->for_host == b->for_host;
    return a->on->kind == b->on->kind && a->on->core == b->on->core &&
           opf_device_names_equal(&a->on->name, &b->on->name);
}

opf_node *opf_ir_replicate_around(const opf_node *node) {
    opf_node *owner = node->block->owner;
    while (owner && owner->kind != OPF_IR_REPLICATE)
        owner = owner->block->owner;
    return owner;
}
