/* The parts of a .opg file that name nothing in it: numbers, types, attribute values and devices.
 */
#include "graph/text/parser.h"

#include "core/attr.h"

#include <inttypes.h>

typedef OPF_LIST_OF(int64_t) integers;

int64_t opf_take_integer(parser *p, const char *what, int64_t least, int64_t most) {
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

opf_int_list opf_take_integers(parser *p) {
    integers list = {0};
    for (open_list(p, '['); has_item(p, list.count, ']');) {
        check_room(p, list.count, OPF_MAX_GRAPH_LIST, "integers");
        OPF_APPEND_TO(p->arena, list, opf_take_integer(p, "an item", INT64_MIN, INT64_MAX));
    }
    return (opf_int_list){list.items, list.count};
}

opf_tensor opf_take_type(parser *p) {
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
                      accept(p, '?') ? OPF_UNKNOWN : opf_take_integer(p, "a size", 0, INT64_MAX));
    }
    return opf_tensor_wrap(NULL, opf_dtype_from_name(name),
                           is_unranked ? OPF_UNKNOWN : (int)sizes.count, sizes.items);
}

const char *opf_take_attr_text(parser *p) {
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

const char *opf_device_text_at(const parser *p) {
    if (!at(p, OPF_TOKEN_STRING))
        expected(p, "a device's name in quotes");
    return opf_lexer_string(&p->lexer);
}

static opf_device_name take_device(parser *p) {
    opf_device_name name;
    opf_error why;
    if (opf_device_name_parse(opf_device_text_at(p), &name, &why) != OPF_OK)
        opf_ir_pass_on(p->graph, p->lexer.token.position, &why);
    opf_lexer_advance(&p->lexer);
    return name;
}

void opf_take_devices(parser *p, opf_device_names *names) {
    do {
        check_room(p, names->count, OPF_MAX_GRAPH_LIST, "devices");
        OPF_APPEND_TO(p->arena, *names, take_device(p));
    } while (has_more(p));
}

const opf_ir_place *opf_take_place(parser *p) {
    if (accept_word(p, "host"))
        return &opf_ir_on_host;
    if (accept_word(p, "core")) {
        opf_ir_place *place = OPF_NEW_IN(p->arena, opf_ir_place, 1);
        place->kind = OPF_ON_CORE;
        place->core = (int)opf_take_integer(p, "the core", 0, OPF_MAX_REPLICAS - 1);
        return place;
    }
    const opf_device_name name = take_device(p);
    return opf_ir_new_place(p->graph, &name);
}
