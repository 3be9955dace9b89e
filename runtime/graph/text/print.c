/* Writes .opg files. Reading one back and printing it gives the same text. */
#include "graph/text/print.h"

#include "core/attr.h"
#include "core/verify.h"
#include "graph/text/lexer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct namer {
    opf_arena *arena;
    const char **names;
    opf_hash_table owners; /* from a name to whether its block is open */
    unsigned invented;
} namer;

static bool claim(namer *n, const char *name, bool *is_open) {
    void **owner = opf_hash_place(n->arena, &n->owners, name, strlen(name));
    if (*owner && *(const bool *)*owner)
        return false;
    *owner = is_open;
    return true;
}

static const char *choose(namer *n, const char *wish, bool *is_open) {
    if (wish && claim(n, wish, is_open))
        return wish;
    char name[16];
    do
        snprintf(name, sizeof name, "_%u", ++n->invented);
    while (!claim(n, name, is_open));
    return opf_arena_string(n->arena, name);
}

static void name_block(namer *n, const opf_ir_block *block) {
    bool *is_open = OPF_NEW_IN(n->arena, bool, 1);
    *is_open = true;
    OPF_FOR_EACH(value, block->parameters)
        n->names[(*value)->index] = choose(n, (*value)->name, is_open);
    for (const opf_node *node = block->first; node; node = node->next) {
        if (node->body)
            name_block(n, node->body);
        OPF_FOR_EACH(value, node->results)
            n->names[(*value)->index] = choose(n, (*value)->name, is_open);
        if (node->results.count)
            n->names[node->index] = n->names[node->results.items[0]->index];
        else if (node->label || node->is_pinned)
            n->names[node->index] = choose(n, node->label, is_open);
    }
    *is_open = false;
}

const char **opf_ir_choose_names(opf_arena *arena, const opf_function *function) {
    namer n = {.arena = arena, .names = OPF_NEW_IN(arena, const char *, function->index_count)};
    name_block(&n, &function->body);
    return n.names;
}

void opf_ir_print_type(opf_text_buffer *text, const opf_tensor *type) {
    opf_text_format(text, "%s[%s", opf_dtype_name(type->dtype), type->rank < 0 ? "*" : "");
    for (int axis = 0; axis < type->rank; axis++) {
        opf_text_add(text, axis ? "," : "");
        if (type->shape[axis] < 0)
            opf_text_add(text, "?");
        else
            opf_text_format(text, "%" PRId64, type->shape[axis]);
    }
    opf_text_add(text, "]");
}

static void print_integers(opf_text_buffer *text, const opf_tensor *list) {
    opf_text_add(text, "[");
    for (size_t i = 0; i < (size_t)list->shape[0]; i++)
        opf_text_format(text, "%s%" PRId64, i ? "," : "", opf_index_at(list, i));
    opf_text_add(text, "]");
}

static void print_list(opf_text_buffer *text, opf_int_list list) {
    const int64_t count = (int64_t)list.count;
    const opf_tensor tensor = opf_tensor_wrap((void *)list.items, OPF_I64, 1, &count);
    print_integers(text, &tensor);
}

static void print_values(opf_text_buffer *text, const char *const *names, opf_value *const *values,
                         size_t count) {
    for (size_t i = 0; i < count; i++) {
        opf_text_add(text, i ? ", " : "");
        if (values[i]->block)
            opf_text_add(text, names[values[i]->index]);
        else
            print_integers(text, &values[i]->type);
    }
}

/* A number, or a list of words, needs no quotes. */
static bool reads_back_bare(const char *string) {
    if (*string != '[')
        return strspn(string, "0123456789-") > 0 && !string[strspn(string, OPF_WORD_CHARACTERS)];
    size_t length = 0;
    do {
        length = strspn(++string, OPF_WORD_CHARACTERS);
        string += length;
    } while (length > 0 && *string == ',');
    return length > 0 && strcmp(string, "]") == 0;
}

/* Of the UTF-8 character that starts here, or 0 if it is not well formed. */
static int character_length(const unsigned char *c) {
    if (*c < 0x80)
        return 1;
    const int length = *c < 0xC2 ? 0 : *c < 0xE0 ? 2 : *c < 0xF0 ? 3 : *c < 0xF5 ? 4 : 0;
    /* The second byte tells overlong forms, surrogates, and what lies past U+10FFFF. */
    const unsigned least = *c == 0xE0 ? 0xA0 : *c == 0xF0 ? 0x90 : 0x80;
    const unsigned most = *c == 0xED ? 0x9F : *c == 0xF4 ? 0x8F : 0xBF;
    for (int i = 1; i < length; i++)
        if ((c[i] & 0xC0) != 0x80 || c[1] < least || c[1] > most)
            return 0;
    return length;
}

static void print_string(opf_text_buffer *text, const char *string) {
    if (reads_back_bare(string)) {
        opf_text_add(text, string);
        return;
    }
    opf_text_add(text, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c;) {
        const int length = character_length(c);
        if (*c < ' ' || *c == 0x7F || !length)
            opf_text_format(text, "\\x%02X", *c);
        else
            opf_text_format(text, "%s%.*s", *c == '"' || *c == '\\' ? "\\" : "", length,
                            (const char *)c);
        c += length ? length : 1;
    }
    opf_text_add(text, "\"");
}

static bool follows_from_inputs(const opf_node *node, size_t attr) {
    for (size_t i = 0; i < node->inputs.count; i++) {
        const opf_operand_info *input = opf_input_info(node->op, i);
        if (!input->dtype && !input->any_type && input->type_attr == attr)
            return true;
    }
    return false;
}

static void print_attrs(opf_text_buffer *text, const opf_node *node) {
    size_t count = 0;
    for (size_t i = 0; i < node->op->attr_count; i++) {
        const opf_attr_info *attr = &node->op->attrs[i];
        if (!(node->given >> i & 1) || follows_from_inputs(node, i))
            continue;
        opf_text_format(text, "%s%s=", count++ ? ", " : " {", attr->name);
        if (attr->kind == OPF_ATTR_STRING)
            print_string(text, node->attrs[i].string);
        else if (attr->kind == OPF_ATTR_INTS)
            print_list(text, node->attrs[i].list);
        else if (attr->kind == OPF_ATTR_ENUM)
            opf_text_add(text, attr->names[node->attrs[i].integer - 1]);
        else if (attr->kind == OPF_ATTR_FLOAT)
            opf_text_add(text, opf_real_phrase(node->attrs[i].real, false).text);
        else
            opf_text_add(text, opf_attr_phrase(attr, node->attrs[i]).text);
    }
    opf_text_add(text, count ? "}" : "");
}

static void print_devices(opf_text_buffer *text, const char *word, const opf_device_names *names) {
    OPF_FOR_EACH(name, *names)
        opf_text_format(text, "%s \"%s\"", name == names->items ? word : ",",
                        opf_device_name_phrase(name).text);
}

static void print_replicated(opf_text_buffer *text, const char *const *names,
                             const opf_node *node) {
    const opf_ir_block *body = node->body;
    const size_t replicas = (size_t)body->replicas;
    opf_text_format(text, " %zu", replicas);
    for (size_t i = 0; i < body->parameters.count; i++) {
        opf_text_format(text, "%s%s = [", i ? "], " : " (",
                        names[body->parameters.items[i]->index]);
        print_values(text, names, node->inputs.items + i * replicas, replicas);
    }
    opf_text_add(text, body->parameters.count ? "])" : "");
}

static void print_cluster_options(opf_text_buffer *text, const opf_ir_block *body) {
    if (body->cores)
        opf_text_format(text, "(cores_per_replica=%d", body->cores);
    if (body->assignment.count) {
        opf_text_format(text, "%sdevice_assignment=", body->cores ? ", " : "(");
        print_list(text, body->assignment);
    }
    opf_text_add(text, body->cores || body->assignment.count ? ")" : "");
}

static void print_operands(opf_text_buffer *text, const char *const *names, const opf_node *node) {
    opf_text_add(text, "(");
    print_values(text, names, node->inputs.items, node->inputs.count);
    for (size_t i = 0; node->kind == OPF_IR_RECV && i < node->results.count; i++) {
        opf_text_add(text, i ? ", " : "");
        opf_ir_print_type(text, &node->results.items[i]->type);
    }
    opf_text_add(text, ")");
}

static void print_place(opf_text_buffer *text, const opf_node *node) {
    if (!node->on)
        opf_text_add(text, node->for_host ? " @host" : "");
    else if (node->on->kind == OPF_ON_HOST)
        opf_text_add(text, " on host");
    else if (node->on->kind == OPF_ON_CORE)
        opf_text_format(text, " on core %d", node->on->core);
    else
        opf_text_format(text, " on \"%s\"", opf_device_name_phrase(&node->on->name).text);
}

void opf_ir_print_head(opf_text_buffer *text, const char *const *names, const opf_node *node) {
    print_values(text, names, node->results.items, node->results.count);
    if (node->results.count)
        opf_text_add(text, " = ");
    else if (names[node->index])
        opf_text_format(text, "%s: ", names[node->index]);
    opf_text_add(text, node->op ? node->op->name : opf_ir_words[node->kind]);
    if (node->target)
        opf_text_format(text, " %s", node->target);
    if (!node->body)
        print_operands(text, names, node);
    else if (node->kind == OPF_IR_REPLICATE)
        print_replicated(text, names, node);
    else
        print_cluster_options(text, node->body);
    if (node->op)
        print_attrs(text, node);
    print_place(text, node);
    if (node->body) {
        print_devices(text, " devices", &node->body->devices);
        print_devices(text, " hosts", &node->body->hosts);
    }
}

static void print_block(opf_text_buffer *text, const char *const *names, const opf_ir_block *block,
                        int indent) {
    opf_text_add(text, " {\n");
    for (const opf_node *node = block->first; node; node = node->next) {
        opf_text_format(text, "%*s", indent + 2, "");
        opf_ir_print_head(text, names, node);
        OPF_FOR_EACH(earlier, node->after)
            opf_text_format(text, "%s %s", earlier == node->after.items ? " after" : ",",
                            names[(*earlier)->index]);
        if (node->body)
            print_block(text, names, node->body, indent + 2);
        else
            opf_text_add(text, "\n");
    }
    if (block->returned.count) {
        opf_text_format(text, "%*sreturn ", indent + 2, "");
        print_values(text, names, block->returned.items, block->returned.count);
        opf_text_add(text, "\n");
    }
    opf_text_format(text, "%*s}\n", indent, "");
}

void opf_ir_print(opf_text_buffer *text, const opf_graph *graph) {
    opf_text_format(text, "opforge %d\n", OPF_GRAPH_VERSION);
    print_devices(text, "devices", &graph->devices);
    opf_text_add(text, graph->devices.count ? "\n" : "");
    OPF_FOR_EACH(function, graph->functions) {
        const opf_ir_block *body = &(*function)->body;
        const char **names = opf_ir_choose_names(text->arena, *function);
        opf_text_format(text, "\nfunc %s(", (*function)->name);
        OPF_FOR_EACH(parameter, body->parameters) {
            opf_text_format(text, "%s%s: ", parameter == body->parameters.items ? "" : ", ",
                            names[(*parameter)->index]);
            opf_ir_print_type(text, &(*parameter)->type);
        }
        opf_text_add(text, ")");
        print_block(text, names, body, 0);
    }
}
