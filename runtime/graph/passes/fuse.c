/* fuse: puts an op in place of the chain that its spec says it replaces.
 *
 * The declaration only says where to look. The pass composes the chain's graphs and compares them
 * with the fused op's, and unless it is relaxed it also requires that no rounding is lost. */
#include "core/attr.h"
#include "graph/passes.h"

#include <stdlib.h>
#include <string.h>

typedef struct fuser {
    opf_graph *graph;
    bool is_relaxed;
    OPF_LIST_OF(const opf_op *) candidates; /* the longest chains first */
    opf_hash_table terms;                   /* equal terms get one number */
    opf_text_buffer key;
    OPF_LIST_OF(uintptr_t) steps; /* the term of each node of a graph */
    OPF_LIST_OF(opf_fusion_node) upgraded;
} fuser;

typedef struct match {
    const opf_op *fused;
    size_t length;
    opf_node *links[OPF_MAX_CHAIN];
    opf_value *inputs[OPF_MAX_INPUTS]; /* of the fused op */
    const opf_tensor *types[OPF_MAX_INPUTS];
    opf_call call;
    uint16_t given;
} match;

static size_t chain_length(const opf_op *op) {
    size_t length = 0;
    while (op->fusion && op->fusion->replaces && op->fusion->replaces[length])
        length++;
    return length;
}

static bool is_carried(const match *m, size_t link, size_t input) {
    return link > 0 && m->links[link]->inputs.items[input] == m->links[link - 1]->results.items[0];
}

/* ---- The fused call */

static bool gather_inputs(match *m) {
    size_t count = 0;
    for (size_t link = 0; link < m->length; link++) {
        for (size_t i = 0; i < m->links[link]->inputs.count; i++) {
            if (is_carried(m, link, i))
                continue;
            if (count == m->fused->input_count)
                return false;
            m->inputs[count] = m->links[link]->inputs.items[i];
            m->types[count] = &m->inputs[count]->type;
            count++;
        }
    }
    return count == m->fused->input_count;
}

/* Takes the value from the first link that has such an attribute. Enums match by their names. */
static bool inherit_attr(match *m, size_t index) {
    const opf_attr_info *attr = &m->fused->attrs[index];
    for (size_t link = 0, from = 0; attr->kind != OPF_ATTR_TYPE && link < m->length; link++) {
        const opf_node *node = m->links[link];
        if (opf_attr_find(node->op, attr->name, &from, NULL) != OPF_OK ||
            node->op->attrs[from].kind != attr->kind)
            continue;
        opf_attr_value value = node->attrs[from];
        if (attr->kind == OPF_ATTR_ENUM &&
            opf_attr_parse(m->fused, attr, node->op->attrs[from].names[value.integer - 1], &value,
                           NULL) != OPF_OK)
            return false;
        if (node->given >> from & 1 || attr->required || value.integer != attr->initial.integer)
            m->given |= 1U << index;
        m->call.attrs[index] = value;
        break;
    }
    return true;
}

static bool make_call(match *m) {
    if (!gather_inputs(m))
        return false;
    opf_call_init(&m->call, m->fused, NULL, m->types, NULL);
    m->given = 0;
    for (size_t i = 0; i < m->fused->attr_count; i++)
        if (!inherit_attr(m, i))
            return false;
    /* With a known rank, all that the fused op could still refuse is what the chain would. */
    const opf_tensor *wanted = &m->links[m->length - 1]->results.items[0]->type;
    opf_result_shape result;
    return wanted->rank != OPF_UNKNOWN && opf_call_verify(&m->call, &result, NULL) == OPF_OK &&
           result.dtype == wanted->dtype;
}

/* ---- Ops from the first release's templates, which wrote their graphs as text */

static opf_fusion_node upgrade_node(const char *step) {
    opf_fusion_node node = {.kind = OPF_FUSION_APPLY};
    const char *rest = strchr(step, ' ');
    int64_t number = 0;
    if (strncmp(step, "const ", 6) == 0) {
        const char *end = opf_read_int(rest, &node.integer);
        node.kind = end && *end == ';' ? OPF_FUSION_INTEGER : OPF_FUSION_REAL;
        if (node.kind == OPF_FUSION_REAL)
            opf_read_float(rest, &node.real);
    } else if (strncmp(step, "input ", 6) == 0 || strncmp(step, "scalar ", 7) == 0) {
        node.kind = *step == 'i' ? OPF_FUSION_INPUT : OPF_FUSION_SCALAR;
        node.index = strtoul(rest, NULL, 10);
    } else {
        memcpy(node.word, step, (size_t)(rest - step));
        for (size_t i = 0; (rest = opf_read_int(rest, &number)); i++)
            node.args[i] = (uint16_t)(number + 1);
    }
    return node;
}

/* It lasts until the next call. */
static opf_fusion_graph upgrade(fuser *f, const char *formula) {
    f->upgraded.count = 0;
    OPF_APPEND_TO(&f->graph->arena, f->upgraded, (opf_fusion_node){0});
    for (; *formula; formula = strchr(formula, ';') + 1)
        OPF_APPEND_TO(&f->graph->arena, f->upgraded, upgrade_node(formula));
    return (opf_fusion_graph){f->upgraded.items, f->upgraded.count};
}

/* ---- Comparing graphs */

static uintptr_t number_of_key(fuser *f) {
    void **number = opf_hash_place(&f->graph->arena, &f->terms, f->key.data, f->key.length);
    if (!*number)
        *number = opf_arena_take(&f->graph->arena, 1, 1);
    f->key.length = 0;
    return (uintptr_t)*number;
}

static void add_number(fuser *f, uint64_t number) {
    opf_text_add_bytes(&f->key, &number, sizeof number);
}

/* position is among the fused op's inputs. */
static uintptr_t input_term(fuser *f, const opf_call *call, size_t input, size_t position) {
    add_number(f, OPF_FUSION_INPUT);
    add_number(f, position);
    if (call->op->inputs[input].per_channel)
        add_number(f, (uint64_t)opf_call_channel_axis(call));
    return number_of_key(f);
}

static uintptr_t node_term(fuser *f, const opf_call *call, const opf_fusion_node *node) {
    add_number(f, node->kind);
    if (node->kind == OPF_FUSION_SCALAR) {
        add_number(f, call->op->attrs[node->index].kind);
        add_number(f, (uint64_t)call->attrs[node->index].integer);
    } else if (node->kind == OPF_FUSION_APPLY) {
        opf_text_add_bytes(&f->key, node->word, sizeof node->word);
        for (size_t i = 0; i < OPF_COUNT(node->args); i++)
            add_number(f, f->steps.items[node->args[i]]);
    } else {
        add_number(f, (uint64_t)node->integer); /* or the bits of a real */
    }
    return number_of_key(f);
}

static uintptr_t graph_term(fuser *f, const opf_call *call, const uintptr_t *inputs) {
    const opf_fusion_info *info = call->op->fusion;
    const opf_fusion_graph graph =
        info->formulas ? upgrade(f, info->formulas[info->formula_count > 1 ? call->variant : 0])
                       : info->graphs[info->graph_count > 1 ? call->variant : 0];
    f->steps.count = 0;
    OPF_APPEND_TO(&f->graph->arena, f->steps, 0);
    for (const opf_fusion_node *node = graph.nodes + 1; node < graph.nodes + graph.count; node++)
        OPF_APPEND_TO(&f->graph->arena, f->steps,
                      node->kind == OPF_FUSION_INPUT ? inputs[node->index]
                                                     : node_term(f, call, node));
    return f->steps.items[f->steps.count - 1];
}

static bool graphs_agree(fuser *f, const match *m) {
    uintptr_t inputs[OPF_MAX_INPUTS] = {0}, carried = 0;
    for (size_t link = 0, position = 0; link < m->length; link++) {
        const opf_node *node = m->links[link];
        const opf_tensor *types[OPF_MAX_INPUTS];
        for (size_t i = 0; i < node->inputs.count; i++)
            types[i] = &node->inputs.items[i]->type;
        opf_call call;
        opf_result_shape result;
        opf_ir_start_call(node, types, &call);
        if (opf_call_verify(&call, &result, NULL) != OPF_OK)
            return false;
        for (size_t i = 0; i < node->inputs.count; i++)
            inputs[i] = is_carried(m, link, i) ? carried : input_term(f, &call, i, position++);
        carried = graph_term(f, &call, inputs);
    }
    for (size_t i = 0; i < m->fused->input_count; i++)
        inputs[i] = input_term(f, &m->call, i, i);
    return graph_term(f, &m->call, inputs) == carried;
}

static bool is_float(opf_dtype dtype) {
    return dtype == OPF_F16 || dtype == OPF_BF16 || dtype == OPF_F32 || dtype == OPF_F64;
}

/* A chain of one type rounds between its ops only in f16 and bf16. Other mixtures than of floats
 * would wrap or convert differently, which is more than a rounding. */
static bool types_allow(const fuser *f, const match *m) {
    const opf_dtype first = m->types[0]->dtype;
    bool is_uniform = true, all_float = true, later_ones_select = true;
    for (size_t i = 0; i < m->fused->input_count + m->length; i++) {
        const opf_dtype dtype = i < m->length ? m->links[i]->results.items[0]->type.dtype
                                              : m->types[i - m->length]->dtype;
        is_uniform &= dtype == first;
        all_float &= is_float(dtype);
    }
    for (size_t link = 1; link < m->length; link++)
        later_ones_select &= m->links[link]->op->fusion->only_selects;
    const bool rounds = (first == OPF_F16 || first == OPF_BF16) && !later_ones_select;
    return (is_uniform && !rounds) || (f->is_relaxed && all_float);
}

/* ---- Finding chains */

static bool can_be_link(const match *m, size_t link, const opf_node *node) {
    const opf_node *last = m->links[m->length - 1];
    return node && node->op && node->op->fusion && !node->after.count && !node->is_pinned &&
           strcmp(node->op->name, m->fused->fusion->replaces[link]) == 0 &&
           node->block == last->block && node->for_host == last->for_host &&
           opf_ir_same_place(node, last);
}

/* Whether nothing else uses the value, and the node takes it element by element. */
static bool feeds_only(const opf_value *value, const opf_node *node) {
    uint32_t uses = 0;
    for (size_t i = 0; i < node->inputs.count; i++)
        uses += node->inputs.items[i] == value && !node->op->inputs[i].per_channel;
    return uses == value->uses;
}

/* Tries node as that link, and each of its inputs' nodes as the link before. */
static bool extend(fuser *f, match *m, size_t link, opf_node *node) {
    m->links[link] = node;
    if (!can_be_link(m, link, node))
        return false;
    if (link == 0)
        return make_call(m) && types_allow(f, m) && graphs_agree(f, m);
    OPF_FOR_EACH(input, node->inputs)
        if (feeds_only(*input, node) && extend(f, m, link - 1, (*input)->node))
            return true;
    return false;
}

/* The last link becomes the fused op, so that its result keeps its name and its users. */
static void replace(opf_graph *graph, const match *m) {
    opf_node *last = m->links[m->length - 1];
    for (size_t link = 0; link + 1 < m->length; link++)
        opf_ir_remove(m->links[link]);
    last->op = m->fused;
    last->attrs = opf_ir_copy_attrs(&graph->arena, m->fused, m->call.attrs);
    last->given = m->given;
    last->inputs.count = 0;
    for (size_t i = 0; i < m->fused->input_count; i++)
        OPF_APPEND_TO(&graph->arena, last->inputs, m->inputs[i]);
}

/* From the end, so that a short chain does not take the start of a longer one. */
static void fuse_block(opf_graph *graph, opf_ir_block *block, void *argument) {
    fuser *f = argument;
    match m;
    for (opf_node *node = block->last; node; node = node->previous) {
        opf_ir_look_ahead(node, -1);
        OPF_FOR_EACH(candidate, f->candidates) {
            m.fused = *candidate;
            m.length = chain_length(m.fused);
            if (extend(f, &m, m.length - 1, node)) {
                replace(graph, &m);
                break;
            }
        }
    }
}

void opf_pass_fuse(opf_graph *graph, const char *argument) {
    fuser f = {.graph = graph, .is_relaxed = argument != NULL, .key = {.arena = &graph->arena}};
    for (size_t length = OPF_MAX_CHAIN; length >= 2; length--)
        for (size_t i = 0; opf_op_at(i); i++)
            if (chain_length(opf_op_at(i)) == length && opf_op_at(i)->cpu)
                OPF_APPEND_TO(&graph->arena, f.candidates, opf_op_at(i));
    opf_ir_each_block(graph, fuse_block, &f);
}
