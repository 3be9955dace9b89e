/* The tokens of a .opg file. */
#ifndef OPF_GRAPH_TEXT_LEXER_H
#define OPF_GRAPH_TEXT_LEXER_H

#include "graph/ir.h"

/* Any other kind of token is a punctuation mark, and its character. */
enum { OPF_TOKEN_END = 0, OPF_TOKEN_WORD = 'w', OPF_TOKEN_STRING = '"', OPF_TOKEN_LINE = '\n' };

/* Names and numbers are both words. */
#define OPF_WORD_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.+-"

typedef struct opf_lexer_token {
    int kind;
    const char *text; /* as written */
    size_t length;
    opf_ir_position position;
} opf_lexer_token;

typedef struct opf_lexer {
    opf_graph *graph;
    const char *next, *end;
    opf_ir_position position;
    int open_lists; /* inside a list, line ends are blanks */
    opf_lexer_token token;
} opf_lexer;

/* Starts at the first token. */
void opf_lexer_start(opf_lexer *lexer, opf_graph *graph, const char *text, size_t size);
void opf_lexer_advance(opf_lexer *lexer);

/* What a string token stands for. */
const char *opf_lexer_string(const opf_lexer *lexer);

/* The token, for a message. */
opf_phrase opf_lexer_phrase(const opf_lexer *lexer);

#endif
