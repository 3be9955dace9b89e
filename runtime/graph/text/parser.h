/* Stepping through tokens, for parse.c and parse_literals.c alone. */
#ifndef OPF_GRAPH_TEXT_PARSER_H
#define OPF_GRAPH_TEXT_PARSER_H

#include "graph/text/lexer.h"

#include <string.h>

typedef struct parser {
    opf_lexer lexer;
    opf_graph *graph;
    opf_arena *arena;
    opf_hash_table names; /* of this function */
    int depth;
    size_t statements;
} parser;

#define REFUSE(p, ...) opf_ir_refuse((p)->graph, (p)->lexer.token.position, __VA_ARGS__)

static inline _Noreturn void expected(const parser *p, const char *what) {
    REFUSE(p, "expected %s, but found %s", what, opf_lexer_phrase(&p->lexer).text);
}

static inline bool at(const parser *p, int kind) {
    return p->lexer.token.kind == kind;
}

static inline bool spells(const opf_lexer_token *token, const char *word) {
    return token->kind == OPF_TOKEN_WORD && token->length == strlen(word) &&
           memcmp(token->text, word, token->length) == 0;
}

static inline bool advance_if(parser *p, bool condition) {
    if (condition)
        opf_lexer_advance(&p->lexer);
    return condition;
}

static inline bool accept(parser *p, int kind) {
    return advance_if(p, at(p, kind));
}

static inline bool accept_word(parser *p, const char *word) {
    return advance_if(p, spells(&p->lexer.token, word));
}

static inline void expect(parser *p, char mark) {
    if (!accept(p, mark))
        expected(p, (const char[]){'\'', mark, '\'', '\0'});
}

static inline opf_lexer_token take_word(parser *p, const char *what) {
    const opf_lexer_token token = p->lexer.token;
    if (!accept(p, OPF_TOKEN_WORD))
        expected(p, what);
    return token;
}

static inline const char *name_of(const parser *p, opf_lexer_token token) {
    opf_ir_check_name(p->graph, token.position, token.text, token.length);
    return opf_arena_substring(p->arena, token.text, token.length);
}

static inline void open_list(parser *p, char mark) {
    p->lexer.open_lists++;
    expect(p, mark);
}

/* Moves to the next item of a list, or past its end. */
static inline bool has_item(parser *p, size_t count, char closer) {
    if (count > 0 && !at(p, closer) && !accept(p, ','))
        expected(p, closer == ')' ? "',' or ')'" : closer == ']' ? "',' or ']'" : "',' or '}'");
    if (!at(p, closer))
        return true;
    p->lexer.open_lists--;
    opf_lexer_advance(&p->lexer);
    return false;
}

/* Moves to the next item of a list without brackets. A line may end after a comma. */
static inline bool has_more(parser *p) {
    if (!accept(p, ','))
        return false;
    while (accept(p, OPF_TOKEN_LINE))
        continue;
    return true;
}

static inline void check_room(const parser *p, size_t count, size_t limit, const char *what) {
    if (count >= limit)
        REFUSE(p, "there are more %s than the limit of %zu", what, limit);
}

static inline bool at_statement_end(const parser *p) {
    return at(p, OPF_TOKEN_LINE) || at(p, ';') || at(p, '}') || at(p, OPF_TOKEN_END);
}

static inline void skip_separators(parser *p) {
    while (accept(p, OPF_TOKEN_LINE) || accept(p, ';'))
        continue;
}

static inline void end_statement(parser *p) {
    if (!at_statement_end(p))
        expected(p, "the end of the statement");
    skip_separators(p);
}

/* parse_literals.c */
int64_t opf_take_integer(parser *p, const char *what, int64_t least, int64_t most);
opf_int_list opf_take_integers(parser *p);
opf_tensor opf_take_type(parser *p);
void opf_take_devices(parser *p, opf_device_names *names);
const opf_ir_place *opf_take_place(parser *p);

/* An attribute's value, as the text that opf_attr_parse reads. */
const char *opf_take_attr_text(parser *p);

/* The device's name that the parser is at, and stays at. */
const char *opf_device_text_at(const parser *p);

#endif
