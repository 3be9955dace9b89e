/* Reads a .opg file, whose grammar is in docs/graphs.md. No word is reserved: each has its meaning
 * only in its place, so a later version can add words without breaking a file. */
#include "graph/lexer.h"

#include "core/attr.h"

#include <inttypes.h>
#include <string.h>

typedef OPF_LIST_OF(int64_t) integers;
typedef OPF_LIST_OF(opf_lexer_token) tokens;

/* What a name stands for, while its block is being read. */
typedef struct binding {
    const bool *is_open;
    opf_value *value; /* NULL for a label */
    opf_node *node;   /* NULL for a parameter */
    uint32_t line;
} binding;

typedef struct parser {
    opf_lexer lexer;
    opf_graph *graph;
    opf_arena *arena;
    opf_hash_table names; /* of this function */
    int depth;
    size_t statements;
} parser;

#define REFUSE(p, ...) opf_ir_refuse((p)->graph, (p)->lexer.token.position, __VA_ARGS__)

static _Noreturn void expected(const parser *p, const char *what) {
    REFUSE(p, "expected %s, but found %s", what, opf_lexer_phrase(&p->lexer).text);
}

static bool at(const parser *p, int kind) {
    return p->lexer.token.kind == kind;
}

static bool spells(const opf_lexer_token *token, const char *word) {
    return token->kind == OPF_TOKEN_WORD && token->length == strlen(word) &&
           memcmp(token->text, word, token->length) == 0;
}

static bool advance_if(parser *p, bool condition) {
    if (condition)
        opf_lexer_advance(&p->lexer);
    return condition;
}

static bool accept(parser *p, int kind) {
    return advance_if(p, at(p, kind));
}

static bool accept_word(parser *p, const char *word) {
    return advance_if(p, spells(&p->lexer.token, word));
}

static void expect(parser *p, char mark) {
    if (!accept(p, mark))
        expected(p, (const char[]){'\'', mark, '\'', '\0'});
}

static opf_lexer_token take_word(parser *p, const char *what) {
    const opf_lexer_token token = p->lexer.token;
    if (!accept(p, OPF_TOKEN_WORD))
        expected(p, what);
    return token;
}

static const char *name_of(const parser *p, opf_lexer_token token) {
    opf_ir_check_name(p->graph, token.position, token.text, token.length);
    return opf_arena_substring(p->arena, token.text, token.length);
}

static void open_list(parser *p, char mark) {
    p->lexer.open_lists++;
    expect(p, mark);
}

/* Moves to the next item of a list, or past its end. */
static bool has_item(parser *p, size_t count, char closer) {
    if (count > 0 && !at(p, closer) && !accept(p, ','))
        expected(p, closer == ')' ? "',' or ')'" : closer == ']' ? "',' or ']'" : "',' or '}'");
    if (!at(p, closer))
        return true;
    p->lexer.open_lists--;
    opf_lexer_advance(&p->lexer);
    return false;
}

/* Moves to the next item of a list without brackets. A line may end after a comma. */
static bool has_more(parser *p) {
    if (!accept(p, ','))
        return false;
    while (accept(p, OPF_TOKEN_LINE))
        continue;
    return true;
}

static void check_room(const parser *p, size_t count, size_t limit, const char *what) {
    if (count >= limit)
        REFUSE(p, "there are more %s than the limit of %zu", what, limit);
}

static bool at_statement_end(const parser *p) {
    return at(p, OPF_TOKEN_LINE) || at(p, ';') || at(p, '}') || at(p, OPF_TOKEN_END);
}

static void skip_separators(parser *p) {
    while (accept(p, OPF_TOKEN_LINE) || accept(p, ';'))
        continue;
}

static void end_statement(parser *p) {
    if (!at_statement_end(p))
        expected(p, "the end of the statement");
    skip_separators(p);
}

static int64_t take_integer(parser *p, const char *what, int64_t least, int64_t most) {
    const opf_lexer_token token = take_word(p, what);
    const char *text = opf_arena_substring(p->arena, token.text, token.length);
    int64_t number = 0;
    const char *rest = opf_read_int(text, &number);
    if (!rest || *rest || number < least || number > most)
        opf_ir_refuse(p->graph, token.position,
                      "%s is '%.60s', but must be an integer from %" PRId64 " to %" PRId64, what,
                      text, least, most);
    return number;
}

static opf_int_list take_integers(parser *p) {
    integers list = {0};
    for (open_list(p, '['); has_item(p, list.count, ']');) {
        check_room(p, list.count, OPF_MAX_GRAPH_LIST, "integers");
        OPF_APPEND_TO(p->arena, list, take_integer(p, "an item", INT64_MIN, INT64_MAX));
    }
    return (opf_int_list){list.items, list.count};
}

static opf_tensor take_type(parser *p) {
    const opf_lexer_token token = take_word(p, "a type, such as f32[8,?]");
    const char *name = opf_arena_substring(p->arena, token.text, token.length);
    if (!opf_dtype_from_name(name)) {
        opf_phrase choices = {""};
        for (int dtype = 1; opf_dtype_name((opf_dtype)dtype); dtype++)
            opf_phrase_add_item(&choices, opf_dtype_name((opf_dtype)dtype));
        opf_ir_refuse(p->graph, token.position, "unknown type '%.60s'; the types are %s", name,
                      choices.text);
    }
    integers sizes = {0};
    open_list(p, '[');
    const bool is_unranked = accept(p, '*');
    if (is_unranked && !at(p, ']'))
        expected(p, "']'");
    while (has_item(p, sizes.count, ']')) {
        check_room(p, sizes.count, OPF_MAX_RANK, "axes");
        OPF_APPEND_TO(p->arena, sizes,
                      accept(p, '?') ? OPF_UNKNOWN : take_integer(p, "a size", 0, INT64_MAX));
    }
    return opf_tensor_wrap(NULL, opf_dtype_from_name(name),
                           is_unranked ? OPF_UNKNOWN : (int)sizes.count, sizes.items);
}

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
        const opf_int_list items = take_integers(p);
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

/* An attribute's value, as the text that opf_attr_parse reads. */
static const char *take_attr_text(parser *p) {
    if (at(p, OPF_TOKEN_STRING)) {
        const char *string = opf_lexer_string(&p->lexer);
        opf_lexer_advance(&p->lexer);
        return string;
    }
    if (!at(p, '[')) {
        const opf_lexer_token word = take_word(p, "a word, number, string or list");
        return opf_arena_substring(p->arena, word.text, word.length);
    }
    opf_text_buffer text = {.arena = p->arena};
    opf_text_add(&text, "[");
    open_list(p, '[');
    for (size_t count = 0; has_item(p, count, ']'); count++) {
        const opf_lexer_token word = take_word(p, "a number");
        opf_text_add(&text, count ? "," : "");
        opf_text_add_bytes(&text, word.text, word.length);
    }
    opf_text_add(&text, "]");
    return text.data;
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
        opf_ir_set_attr(p->graph, node, key.position, name_of(p, key), take_attr_text(p));
    }
    return node;
}

static void take_received_types(parser *p, opf_node *node) {
    for (open_list(p, '('); has_item(p, node->results.count, ')');) {
        check_room(p, node->results.count, OPF_MAX_GRAPH_LIST, "types");
        opf_ir_add_result(p->graph, node, NULL)->type = take_type(p);
    }
}

static void take_cluster_options(parser *p, opf_ir_block *body) {
    if (!at(p, '('))
        return;
    open_list(p, '(');
    for (size_t count = 0; has_item(p, count, ')'); count++) {
        if (!body->cores && accept_word(p, "cores_per_replica")) {
            expect(p, '=');
            body->cores = (int)take_integer(p, "cores_per_replica", 1, OPF_MAX_REPLICAS);
        } else if (!body->assignment.count && accept_word(p, "device_assignment")) {
            expect(p, '=');
            body->assignment = take_integers(p);
        } else {
            expected(p, "cores_per_replica or device_assignment, each once");
        }
    }
}

/* Returns the parameters' names, which are defined only once the body opens. */
static tokens take_replicated(parser *p, opf_node *node) {
    const int replicas = (int)take_integer(p, "the number of replicas", 1, OPF_MAX_REPLICAS);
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

static const char *device_text(const parser *p) {
    if (!at(p, OPF_TOKEN_STRING))
        expected(p, "a device's name in quotes");
    return opf_lexer_string(&p->lexer);
}

static opf_device_name take_device(parser *p) {
    opf_device_name name;
    opf_error why;
    if (opf_device_name_parse(device_text(p), &name, &why) != OPF_OK)
        opf_ir_pass_on(p->graph, p->lexer.token.position, &why);
    opf_lexer_advance(&p->lexer);
    return name;
}

static void take_devices(parser *p, opf_device_names *names) {
    do {
        check_room(p, names->count, OPF_MAX_GRAPH_LIST, "devices");
        OPF_APPEND_TO(p->arena, *names, take_device(p));
    } while (has_more(p));
}

static const opf_ir_place *take_place(parser *p) {
    if (accept_word(p, "host"))
        return &opf_ir_on_host;
    if (accept_word(p, "core")) {
        opf_ir_place *place = OPF_NEW_IN(p->arena, opf_ir_place, 1);
        place->kind = OPF_ON_CORE;
        place->core = (int)take_integer(p, "the core", 0, OPF_MAX_REPLICAS - 1);
        return place;
    }
    const opf_device_name name = take_device(p);
    return opf_ir_new_place(p->graph, &name);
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
            node->on = take_place(p);
        } else if (can_be_marked && !is_placed && accept(p, '@')) {
            node->for_host = true;
            if (!accept_word(p, "host"))
                expected(p, "'host'");
        } else if (!node->after.count && accept_word(p, "after")) {
            take_control_edges(p, node);
        } else if (has_table && !node->body->devices.count && accept_word(p, "devices")) {
            take_devices(p, &node->body->devices);
        } else if (has_table && !node->body->hosts.count && accept_word(p, "hosts")) {
            take_devices(p, &node->body->hosts);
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
        opf_ir_add_parameter(p->graph, body, name_of(p, parameter))->type = take_type(p);
    }
    take_block(p, body, parameters);
}

static void take_header(parser *p) {
    skip_separators(p);
    if (!accept_word(p, "opforge"))
        expected(p, "'opforge 1', which starts every graph file");
    const opf_ir_position position = p->lexer.token.position;
    const int64_t version = take_integer(p, "the version", 1, INT32_MAX);
    if (version > OPF_GRAPH_VERSION)
        opf_ir_refuse(p->graph, position,
                      "the file has version %" PRId64 ", but opforge %s reads up to version %d",
                      version, OPF_VERSION, OPF_GRAPH_VERSION);
    end_statement(p);
    while (accept_word(p, "devices")) {
        for (bool more = !at_statement_end(p); more; more = has_more(p)) {
            opf_ir_add_device(p->graph, p->lexer.token.position, device_text(p));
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
