/* Moving nodes, replacing values, and the walks that passes are made of. */
#include "graph/ir.h"

void opf_ir_remove(opf_node *node) {
    *(node->previous ? &node->previous->next : &node->block->first) = node->next;
    *(node->next ? &node->next->previous : &node->block->last) = node->previous;
    node->block = NULL;
}

void opf_ir_insert(opf_ir_block *block, opf_node *next, opf_node *node) {
    if (node->block)
        opf_ir_remove(node);
    block->had_regions |= node->body != NULL;
    node->block = block;
    node->next = next;
    node->previous = next ? next->previous : block->last;
    *(node->previous ? &node->previous->next : &block->first) = node;
    *(next ? &next->previous : &block->last) = node;
    OPF_FOR_EACH(result, node->results)
        (*result)->block = block;
}

static opf_value *latest(opf_value *value) {
    while (value->replacement)
        value = value->replacement;
    return value;
}

void opf_ir_replace(opf_value *old, opf_value *value) {
    old->replacement = latest(value);
    if (!old->replacement->name)
        old->replacement->name = old->name;
}

void opf_ir_forward(opf_node *node) {
    opf_ir_look_ahead(node, 1);
    OPF_FOR_EACH(input, node->inputs)
        *input = latest(*input);
    OPF_FOR_EACH(earlier, node->after)
        while ((*earlier)->replacement)
            *earlier = (*earlier)->replacement;
}

static void clear_counts(const opf_ir_values *values) {
    OPF_FOR_EACH(value, *values) {
        (*value)->uses = (*value)->tally = 0;
        (*value)->scratch = NULL;
    }
}

static void settle_node(opf_node *node) {
    opf_ir_forward(node);
    node->is_pinned = false;
    clear_counts(&node->results);
    OPF_FOR_EACH(input, node->inputs)
        (*input)->uses++;
    OPF_FOR_EACH(earlier, node->after)
        (*earlier)->is_pinned = true;
}

void opf_ir_settle_block(opf_ir_block *block, opf_ir_node_visitor *visit, void *argument) {
    clear_counts(&block->parameters);
    for (opf_node *node = block->first; node; node = node->next) {
        settle_node(node);
        visit(node, argument);
    }
    OPF_FOR_EACH(value, block->returned) {
        *value = latest(*value);
        (*value)->uses++;
    }
}

static void settle_inside(opf_node *node, void *argument) {
    if (node->body)
        opf_ir_settle_block(node->body, settle_inside, argument);
}

void opf_ir_settle(opf_graph *graph) {
    OPF_FOR_EACH(function, graph->functions)
        opf_ir_settle_block(&(*function)->body, settle_inside, NULL);
}

static void visit_blocks(opf_graph *graph, opf_ir_block *block, opf_ir_block_visitor *visit,
                         void *argument) {
    visit(graph, block, argument);
    for (opf_node *node = block->had_regions ? block->first : NULL; node; node = node->next)
        if (node->body)
            visit_blocks(graph, node->body, visit, argument);
}

void opf_ir_each_block(opf_graph *graph, opf_ir_block_visitor *visit, void *argument) {
    OPF_FOR_EACH(function, graph->functions)
        visit_blocks(graph, &(*function)->body, visit, argument);
}

void opf_ir_each_use(opf_node *node, void (*visit)(opf_value **use, void *argument),
                     void *argument) {
    OPF_FOR_EACH(input, node->inputs)
        visit(input, argument);
    if (!node->body)
        return;
    for (opf_node *inner = node->body->first; inner; inner = inner->next)
        opf_ir_each_use(inner, visit, argument);
    OPF_FOR_EACH(value, node->body->returned)
        visit(value, argument);
}
