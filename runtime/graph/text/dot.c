/* Draws a graph for Graphviz: functions and regions are boxes, values solid arrows, required order
 * dashed arrows, and transfers dotted ones. */
#include "graph/ir/effects.h"
#include "graph/text/print.h"

typedef struct drawing {
    opf_text_buffer *text;
    opf_text_buffer label, edges; /* edges come last, so that they pull no node into a box */
    const char *const *names;
    size_t function;
} drawing;

static void add_label(drawing *d) {
    opf_text_add(d->text, "label=\"");
    for (size_t i = 0; i < d->label.length; i++) {
        const char c = d->label.data[i];
        if (c == '&' || c == '\n')
            opf_text_add(d->text, c == '&' ? "&amp;" : "\\n");
        else
            opf_text_format(d->text, "%s%c", c == '"' || c == '\\' ? "\\" : "", c);
    }
    opf_text_add(d->text, "\"");
    d->label.length = 0;
}

static void add_shape(drawing *d, uint32_t index, const char *style) {
    opf_text_format(d->text, "n%zu_%u [%s", d->function, index, style);
    add_label(d);
    opf_text_add(d->text, "];\n");
}

static void add_edge(drawing *d, uint32_t from, uint32_t to, const char *style) {
    opf_text_format(&d->edges, "n%zu_%u -> n%zu_%u [%s", d->function, from, d->function, to, style);
}

static void add_uses(drawing *d, const opf_ir_values *values, uint32_t user) {
    OPF_FOR_EACH(each, *values) {
        const opf_value *value = *each;
        if (!value->block)
            continue;
        add_edge(d, value->node ? value->node->index : value->index, user, "label=\" ");
        opf_ir_print_type(&d->edges, &value->type);
        opf_text_add(&d->edges, "\"];\n");
    }
}

static const char *style_of(const opf_node *node) {
    const opf_ir_place *where = node->where;
    if (!where)
        return "";
    const bool is_host = where->kind == OPF_ON_HOST || opf_device_name_is(&where->name, "CPU");
    return is_host ? "fillcolor=\"#dbe9f6\", " : "fillcolor=\"#dff0d8\", ";
}

/* A block's return is drawn as the node at index end, which stands for the whole region. */
static void draw_block(drawing *d, const opf_ir_block *block, uint32_t end) {
    opf_text_format(d->text, "subgraph cluster%zu_%u {\n", d->function, end);
    add_label(d);
    opf_text_add(d->text, ";\n");
    OPF_FOR_EACH(parameter, block->parameters) {
        opf_text_add(&d->label, d->names[(*parameter)->index]);
        add_shape(d, (*parameter)->index, "shape=ellipse, ");
    }
    const opf_ir_nodes *predecessors = opf_ir_predecessors(d->text->arena, block);
    for (const opf_node *node = block->first; node; node = node->next, predecessors++) {
        opf_ir_print_head(&d->label, d->names, node);
        if (node->body)
            draw_block(d, node->body, node->index);
        else
            add_shape(d, node->index, style_of(node));
        const uint32_t replicas = node->body ? (uint32_t)node->body->replicas : 0;
        for (uint32_t i = 0; replicas && i < node->body->parameters.count; i++)
            add_uses(d, &(opf_ir_values){node->inputs.items + i * replicas, replicas, 0},
                     node->body->parameters.items[i]->index);
        if (!replicas)
            add_uses(d, &node->inputs, node->index);
        OPF_FOR_EACH(earlier, *predecessors)
            add_edge(d, (*earlier)->index, node->index, "style=dashed, color=\"#c0392b\"];\n");
        if (node->kind == OPF_IR_SEND)
            add_edge(d, node->index, node->receiver->index, "style=dotted];\n");
    }
    opf_text_add(&d->label, "return");
    add_shape(d, end, "shape=ellipse, ");
    add_uses(d, &block->returned, end);
    opf_text_add(d->text, "}\n");
}

void opf_ir_print_dot(opf_text_buffer *text, const opf_graph *graph) {
    drawing d = {.text = text, .label = {.arena = text->arena}, .edges = {.arena = text->arena}};
    opf_text_add(text, "digraph opforge {\n"
                       "graph [fontname=Helvetica, fontsize=11, labeljust=l];\n"
                       "node [fontname=Helvetica, fontsize=11, shape=box, style=filled, "
                       "fillcolor=white];\n"
                       "edge [fontname=Helvetica, fontsize=9];\n");
    OPF_FOR_EACH(device, graph->devices)
        opf_text_format(&d.label, "%s%s", d.label.length ? "\n" : "devices:\n",
                        opf_device_name_phrase(device).text);
    add_label(&d);
    opf_text_add(text, ";\n");
    for (; d.function < graph->functions.count; d.function++) {
        const opf_function *function = graph->functions.items[d.function];
        d.names = opf_ir_choose_names(text->arena, function);
        opf_text_format(&d.label, "func %s", function->name);
        draw_block(&d, &function->body, function->index_count);
    }
    opf_text_add_bytes(text, d.edges.data, d.edges.length);
    opf_text_add(text, "}\n");
}
