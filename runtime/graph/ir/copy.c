/* Copies of graphs and blocks. A copy shares no memory with its original. */
#include "graph/ir.h"

static opf_device_names copy_names(opf_graph *graph, opf_device_names names) {
    names.items = opf_arena_copy(&graph->arena, names.items, names.count * sizeof *names.items);
    names.room = names.count;
    return names;
}

static opf_tensor copy_type(opf_graph *graph, opf_tensor type) {
    const size_t sizes = type.rank > 0 ? (size_t)type.rank : 0;
    return opf_tensor_wrap(NULL, type.dtype, type.rank,
                           opf_arena_copy(&graph->arena, type.shape, sizes * sizeof(int64_t)));
}

opf_value *opf_ir_copy_of(opf_graph *graph, const opf_value *value, void *const *copies) {
    if (value->block)
        return copies[value->index];
    opf_value *literal = OPF_NEW_IN(&graph->arena, opf_value, 1);
    literal->type = copy_type(graph, value->type);
    literal->type.data =
        opf_arena_copy(&graph->arena, value->type.data,
                       opf_tensor_elements(&value->type) * opf_dtype_size(value->type.dtype));
    return literal;
}

static void copy_block(opf_graph *graph, const opf_ir_block *from, opf_ir_block *to,
                       void **copies) {
    opf_arena *arena = &graph->arena;
    to->replicas = from->replicas;
    to->cores = from->cores;
    to->assignment.count = from->assignment.count;
    to->assignment.items =
        opf_arena_copy(arena, from->assignment.items, from->assignment.count * sizeof(int64_t));
    to->devices = copy_names(graph, from->devices);
    to->hosts = copy_names(graph, from->hosts);
    OPF_FOR_EACH(parameter, from->parameters) {
        opf_value *copy =
            opf_ir_add_parameter(graph, to, opf_arena_string(arena, (*parameter)->name));
        copy->type = copy_type(graph, (*parameter)->type);
        copies[(*parameter)->index] = copy;
    }
    opf_ir_copy_nodes(graph, from, to, NULL, copies);
    OPF_FOR_EACH(value, from->returned)
        OPF_APPEND_TO(arena, to->returned, opf_ir_copy_of(graph, *value, copies));
}

void opf_ir_copy_nodes(opf_graph *graph, const opf_ir_block *from, opf_ir_block *to, opf_node *next,
                       void **copies) {
    opf_arena *arena = &graph->arena;
    for (const opf_node *node = from->first; node; node = node->next) {
        opf_ir_look_ahead(node, 1);
        opf_node *copy = copies[node->index] = opf_ir_new_node(graph, node->kind, node->position);
        opf_ir_insert(to, next, copy);
        copy->op = node->op;
        copy->attrs = node->op ? opf_ir_copy_attrs(arena, node->op, node->attrs) : NULL;
        copy->given = node->given;
        copy->for_host = node->for_host;
        copy->on = node->on ? opf_arena_copy(arena, node->on, sizeof *node->on) : NULL;
        copy->target = opf_arena_string(arena, node->target);
        copy->label = opf_arena_string(arena, node->label);
        copy->mark = node->mark;
        OPF_FOR_EACH(input, node->inputs)
            OPF_APPEND_TO(arena, copy->inputs, opf_ir_copy_of(graph, *input, copies));
        OPF_FOR_EACH(earlier, node->after)
            OPF_APPEND_TO(arena, copy->after, copies[(*earlier)->index]);
        if (node->body)
            copy_block(graph, node->body, copy->body, copies);
        OPF_FOR_EACH(result, node->results) {
            opf_value *value =
                opf_ir_add_result(graph, copy, opf_arena_string(arena, (*result)->name));
            if (node->kind == OPF_IR_RECV) /* the others are inferred */
                value->type = copy_type(graph, (*result)->type);
            copies[(*result)->index] = value;
        }
    }
}

void opf_ir_copy_graph(opf_graph *to, const opf_graph *from) {
    to->source = opf_arena_string(&to->arena, from->source);
    to->devices = copy_names(to, from->devices);
    OPF_FOR_EACH(function, from->functions)
        copy_block(to, &(*function)->body,
                   &opf_ir_add_function(to, (*function)->position, (*function)->name)->body,
                   OPF_NEW_IN(&to->arena, void *, (*function)->index_count));
}
