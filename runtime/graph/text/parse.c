/* Reads a .opg file, whose grammar is in docs/graphs.md. No word is reserved: each has its meaning
 * only in its place, so a later version can add words without breaking a file. */
#include "graph/text/parser.h"

#include <inttypes.h>

typedef OPF_LIST_OF(opf_lexer_token) tokens;

/* What a name stands for, while its block is being read. */
typedef struct binding {
    const bool *is_open;
    opf_value *value; /* NULL for a label */
    opf_node *node;   /* NULL for a parameter */
    uint32_t line;
} binding;

static void bind(parser *p, opf_lexer_token name, binding meaning) {
    void **place = opf_hash_place(p->arena, &p->names, name.text, name.length);
    const binding *old = *place;
    if (old && *old->is_open)
        opf_ir_refuse(p->graph, name.position, "%s is already defined, on line %u",
                      name_of(p, name), old->line);
    meaning.line = name.position.line;
    *place = opf_arena_copy(p->arena, &meaning, sizeof meaning);
}

static const binding *look_up(const parser *p, opf_lexer_token name) {
    const binding *found = opf_hash_find(&p->names, name.text, name.length);
    if (!found)
        opf_ir_refuse(p->graph, name.position, "%s is not defined before this", name_of(p, name));
    if (!*found->is_open)
        opf_ir_refuse(p->graph, name.position,
                      "%s is defined inside a region, on line %u: return it to use it here",
                      name_of(p, name), found->line);
    return found;
}

static void take_operand(parser *p, opf_ir_values *list) {
    check_room(p, list->count, OPF_MAX_GRAPH_LIST, "operands");
    if (at(p, '[')) {
        const opf_int_list items = opf_take_integers(p);
        OPF_APPEND_TO(p->arena, *list, opf_ir_new_literal(p->graph, items.items, items.count));
        return;
    }
    const opf_lexer_token name = take_word(p, "a value's name or a list of integers");
    if (at(p, '('))
        opf_ir_refuse(p->graph, name.position,
                      "an operand is a value's name: give %s a statement of its own",
                      name_of(p, name));
    if (name.text[0] == '-' || (name.text[0] >= '0' && name.text[0] <= '9'))
        opf_ir_refuse(p->graph, name.position, "a number is no operand: make it with Const");
    opf_value *value = look_up(p, name)->value;
    if (!value)
        opf_ir_refuse(p->graph, name.position, "%s is a label, not a value", name_of(p, name));
    OPF_APPEND_TO(p->arena, *list, value);
}

static void take_operands(parser *p, opf_node *node) {
    for (open_list(p, '('); has_item(p, node->inputs.count, ')');)
        take_operand(p, &node->inputs);
}

static opf_node *take_op(parser *p, opf_lexer_token word) {
    const opf_op *op = NULL;
    opf_error why;
    const char *name = name_of(p, word);
    if (name[0] < 'A' || name[0] > 'Z')
        opf_ir_refuse(p->graph, word.position,
                      "'%s' is neither an op, which starts with a capital, nor call, launch, "
                      "cluster, replicate, parallel_execute, send, recv or return",
                      name);
    if (opf_op_find(name, &op, &why) != OPF_OK)
        opf_ir_pass_on(p->graph, word.position, &why);
    opf_node *node = opf_ir_new_op(p->graph, op, word.position);
    take_operands(p, node);
    if (!at(p, '{'))
        return node;
    open_list(p, '{');
    for (size_t count = 0; has_item(p, count, '}'); count++) {
        const opf_lexer_token key = take_word(p, "an attribute's name");
        expect(p, '=');
        opf_ir_set_attr(p->graph, node, key.position, name_of(p, key), opf_take_attr_text(p));
    }
    return node;
}

static void take_received_types(parser *p, opf_node *node) {
    for (open_list(p, '('); has_item(p, node->results.count, ')');) {
        check_room(p, node->results.count, OPF_MAX_GRAPH_LIST, "types");
        opf_ir_add_result(p->graph, node, NULL)->type = opf_take_type(p);
    }
}

static void take_cluster_options(parser *p, opf_ir_block *body) {
    if (!at(p, '('))
        return;
    open_list(p, '(');
    for (size_t count = 0; has_item(p, count, ')'); count++) {
        if (!body->cores && accept_word(p, "cores_per_replica")) {
            expect(p, '=');
            body->cores = (int)opf_take_integer(p, "cores_per_replica", 1, OPF_MAX_REPLICAS);
        } else if (!body->assignment.count && accept_word(p, "device_assignment")) {
            expect(p, '=');
            body->assignment = opf_take_integers(p);
        } else {
            expected(p, "cores_per_replica or device_assignment, each once");
        }
    }
}

/* Returns the parameters' names, which are defined only once the body opens. */
static tokens take_replicated(parser *p, opf_node *node) {
    const int replicas = (int)opf_take_integer(p, "the number of replicas", 1, OPF_MAX_REPLICAS);
    node->body->replicas = replicas;
    tokens names = {0};
    if (!at(p, '('))
        return names;
    for (open_list(p, '('); has_item(p, names.count, ')');) {
        const opf_lexer_token name = take_word(p, "a parameter's name");
        OPF_APPEND_TO(p->arena, names, name);
        opf_ir_add_parameter(p->graph, node->body, name_of(p, name));
        expect(p, '=');
        size_t count = 0;
        for (open_list(p, '['); has_item(p, count, ']'); count++)
            take_operand(p, &node->inputs);
        if (count != (size_t)replicas)
            opf_ir_refuse(p->graph, name.position, "%s lists %zu values, but there are %d replicas",
                          name_of(p, name), count, replicas);
    }
    return names;
}

static void take_control_edges(parser *p, opf_node *node) {
    do {
        const opf_lexer_token name = take_word(p, "a label or a result's name");
        opf_node *earlier = look_up(p, name)->node;
        if (!earlier || earlier->block != node->block)
            opf_ir_refuse(p->graph, name.position,
                          "after must name an earlier statement of the same block, and %s is none",
                          name_of(p, name));
        OPF_APPEND_TO(p->arena, node->after, earlier);
    } while (has_more(p));
}

static void take_modifiers(parser *p, opf_node *node) {
    const bool can_be_marked = node->kind == OPF_IR_OP || node->kind == OPF_IR_CALL;
    const bool can_be_placed =
        can_be_marked || node->kind == OPF_IR_LAUNCH || node->kind == OPF_IR_CLUSTER;
    const bool has_table = node->kind == OPF_IR_CLUSTER || node->kind == OPF_IR_REPLICATE;
    for (;;) {
        const bool is_placed = node->on || node->for_host;
        if (can_be_placed && !is_placed && accept_word(p, "on")) {
            node->on = opf_take_place(p);
        } else if (can_be_marked && !is_placed && accept(p, '@')) {
            node->for_host = true;
            if (!accept_word(p, "host"))
                expected(p, "'host'");
        } else if (!node->after.count && accept_word(p, "after")) {
            take_control_edges(p, node);
        } else if (has_table && !node->body->devices.count && accept_word(p, "devices")) {
            opf_take_devices(p, &node->body->devices);
        } else if (has_table && !node->body->hosts.count && accept_word(p, "hosts")) {
            opf_take_devices(p, &node->body->hosts);
        } else {
            return;
        }
    }
}

static void take_block(parser *p, opf_ir_block *block, tokens parameters);

/* All that follows a statement's names. */
static opf_node *take_node(parser *p, opf_ir_block *block, opf_lexer_token word) {
    opf_ir_kind kind = OPF_IR_KIND_COUNT - 1;
    while (kind != OPF_IR_OP && !spells(&word, opf_ir_words[kind]))
        kind--;
    opf_node *node =
        kind == OPF_IR_OP ? take_op(p, word) : opf_ir_new_node(p->graph, kind, word.position);
    opf_ir_insert(block, NULL, node);
    tokens parameters = {0};
    if (kind != OPF_IR_OP && !node->body)
        node->target = name_of(p, take_word(p, kind == OPF_IR_CALL ? "a function" : "a channel"));
    if (kind == OPF_IR_CALL || kind == OPF_IR_SEND)
        take_operands(p, node);
    else if (kind == OPF_IR_RECV)
        take_received_types(p, node);
    else if (kind == OPF_IR_CLUSTER)
        take_cluster_options(p, node->body);
    else if (kind == OPF_IR_REPLICATE)
        parameters = take_replicated(p, node);
    take_modifiers(p, node);
    if (node->body)
        take_block(p, node->body, parameters);
    return node;
}

static void name_results(parser *p, opf_node *node, tokens names, const bool *is_open) {
    const bool is_transfer = node->kind == OPF_IR_SEND || node->kind == OPF_IR_RECV;
    if (is_transfer && node->results.count != names.count)
        opf_ir_refuse(p->graph, node->position, "this %s gives %u results, but has %u names",
                      opf_ir_words[node->kind], node->results.count, names.count);
    for (size_t i = 0; i < names.count; i++) {
        opf_value *value =
            is_transfer ? node->results.items[i] : opf_ir_add_result(p->graph, node, NULL);
        value->name = name_of(p, names.items[i]);
        bind(p, names.items[i], (binding){is_open, value, node, 0});
    }
}

/* Returns false after a return, which ends the block. */
static bool take_statement(parser *p, opf_ir_block *block, const bool *is_open) {
    opf_lexer_token word = take_word(p, "a statement or '}'");
    if (spells(&word, "return") && !at(p, '=') && !at(p, ',') && !at(p, ':')) {
        for (bool more = !at_statement_end(p); more; more = has_more(p))
            take_operand(p, &block->returned);
        return false;
    }
    check_room(p, p->statements++, OPF_MAX_GRAPH_NODES, "statements");
    if (accept(p, ':')) {
        opf_node *node = take_node(p, block, take_word(p, "an op"));
        node->label = name_of(p, word);
        name_results(p, node, (tokens){0}, is_open);
        bind(p, word, (binding){is_open, NULL, node, 0});
        return true;
    }
    tokens names = {0};
    if (at(p, ',') || at(p, '=')) {
        OPF_APPEND_TO(p->arena, names, word);
        while (has_more(p)) {
            check_room(p, names.count, OPF_MAX_GRAPH_LIST, "results");
            OPF_APPEND_TO(p->arena, names, take_word(p, "a name"));
        }
        expect(p, '=');
        word = take_word(p, "an op");
    }
    name_results(p, take_node(p, block, word), names, is_open);
    return true;
}

static void take_block(parser *p, opf_ir_block *block, tokens parameters) {
    if (p->depth++ > OPF_MAX_GRAPH_DEPTH)
        REFUSE(p, "regions nest deeper than the limit of %d", OPF_MAX_GRAPH_DEPTH);
    bool *is_open = OPF_NEW_IN(p->arena, bool, 1);
    *is_open = true;
    for (size_t i = 0; i < parameters.count; i++)
        bind(p, parameters.items[i], (binding){is_open, block->parameters.items[i], NULL, 0});
    while (accept(p, OPF_TOKEN_LINE))
        continue;
    expect(p, '{');
    skip_separators(p);
    for (bool more = true; more && !at(p, '}'); end_statement(p))
        more = take_statement(p, block, is_open);
    expect(p, '}');
    *is_open = false;
    p->depth--;
}

static void take_function(parser *p) {
    const opf_lexer_token name = take_word(p, "the function's name");
    opf_ir_block *body = &opf_ir_add_function(p->graph, name.position, name_of(p, name))->body;
    p->names = (opf_hash_table){0};
    tokens parameters = {0};
    for (open_list(p, '('); has_item(p, parameters.count, ')');) {
        check_room(p, parameters.count, OPF_MAX_GRAPH_LIST, "parameters");
        const opf_lexer_token parameter = take_word(p, "a parameter's name");
        OPF_APPEND_TO(p->arena, parameters, parameter);
        expect(p, ':');
        opf_ir_add_parameter(p->graph, body, name_of(p, parameter))->type = opf_take_type(p);
    }
    take_block(p, body, parameters);
}

static void take_header(parser *p) {
    skip_separators(p);
    if (!accept_word(p, "opforge"))
        expected(p, "'opforge 1', which starts every graph file");
    const opf_ir_position position = p->lexer.token.position;
    const int64_t version = opf_take_integer(p, "the version", 1, INT32_MAX);
    if (version > OPF_GRAPH_VERSION)
        opf_ir_refuse(p->graph, position,
                      "the file has version %" PRId64 ", but opforge %s reads up to version %d",
                      version, OPF_VERSION, OPF_GRAPH_VERSION);
    end_statement(p);
    while (accept_word(p, "devices")) {
        for (bool more = !at_statement_end(p); more; more = has_more(p)) {
            opf_ir_add_device(p->graph, p->lexer.token.position, opf_device_text_at(p));
            opf_lexer_advance(&p->lexer);
        }
        end_statement(p);
    }
}

void opf_ir_parse(opf_graph *graph, const char *text, size_t size) {
    parser p = {.graph = graph, .arena = &graph->arena};
    opf_lexer_start(&p.lexer, graph, text, size);
    take_header(&p);
    while (!at(&p, OPF_TOKEN_END)) {
        if (!accept_word(&p, "func"))
            expected(&p, "'func'");
        check_room(&p, p.statements++, OPF_MAX_GRAPH_NODES, "statements");
        take_function(&p);
        end_statement(&p);
    }
}
