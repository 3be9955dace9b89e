#include "graph/text/lexer.h"

#include <string.h>

static bool is_among(char c, const char *set) {
    return c != '\0' && strchr(set, c);
}

static bool is_at(const opf_lexer *lexer, const char *text) {
    const size_t length = strlen(text);
    return (size_t)(lexer->end - lexer->next) >= length && memcmp(lexer->next, text, length) == 0;
}

static bool at_line_end(const opf_lexer *lexer) {
    return lexer->next == lexer->end || is_among(*lexer->next, "\r\n");
}

/* Columns count characters, not the bytes of their UTF-8. */
static void step(opf_lexer *lexer) {
    lexer->position.column += (*lexer->next++ & 0xC0) != 0x80;
}

static void pass_line_end(opf_lexer *lexer) {
    lexer->next += is_at(lexer, "\r\n") ? 2 : 1;
    lexer->position = (opf_ir_position){lexer->position.line + 1, 1};
}

static void skip_blanks(opf_lexer *lexer) {
    while (lexer->next < lexer->end) {
        if (*lexer->next == '#')
            while (!at_line_end(lexer))
                step(lexer);
        else if (*lexer->next == ' ' || *lexer->next == '\t')
            step(lexer);
        else if (lexer->open_lists && at_line_end(lexer))
            pass_line_end(lexer);
        else
            return;
    }
}

static void scan_string(opf_lexer *lexer) {
    step(lexer);
    for (bool escaped = false; escaped || !is_at(lexer, "\""); step(lexer)) {
        if (at_line_end(lexer))
            opf_ir_refuse(lexer->graph, lexer->token.position,
                          "the string has no closing quote on its line");
        escaped = !escaped && *lexer->next == '\\';
    }
    step(lexer);
}

static _Noreturn void refuse_character(const opf_lexer *lexer) {
    const unsigned char c = (unsigned char)*lexer->next;
    if (is_at(lexer, "//") || is_at(lexer, "/*"))
        opf_ir_refuse(lexer->graph, lexer->position, "a comment starts with '#'");
    if (c == '/' || c == '\'' || is_at(lexer, "\xE2\x80\x9C") || is_at(lexer, "\xE2\x80\x98"))
        opf_ir_refuse(lexer->graph, lexer->position,
                      "a string or a device's name stands in straight double quotes");
    if (is_at(lexer, "\xC2\xA0"))
        opf_ir_refuse(lexer->graph, lexer->position, "this is a no-break space: use a plain one");
    if (c > ' ' && c < 0x7F)
        opf_ir_refuse(lexer->graph, lexer->position, "unexpected character '%c'", c);
    opf_ir_refuse(lexer->graph, lexer->position, "unexpected byte 0x%02X: %s", c,
                  c < 0x80 ? "a graph file is UTF-8 text"
                           : "only comments and strings may hold more than ASCII");
}

void opf_lexer_advance(opf_lexer *lexer) {
    skip_blanks(lexer);
    opf_lexer_token *token = &lexer->token;
    *token = (opf_lexer_token){OPF_TOKEN_END, lexer->next, 0, lexer->position};
    if (lexer->next == lexer->end)
        return;
    if (at_line_end(lexer)) {
        token->kind = OPF_TOKEN_LINE;
        pass_line_end(lexer);
    } else if (*lexer->next == '"') {
        token->kind = OPF_TOKEN_STRING;
        scan_string(lexer);
    } else if (is_among(*lexer->next, "(){}[],:;=?*@")) {
        token->kind = (unsigned char)*lexer->next;
        step(lexer);
    } else {
        token->kind = OPF_TOKEN_WORD;
        while (lexer->next < lexer->end && is_among(*lexer->next, OPF_WORD_CHARACTERS))
            step(lexer);
        if (lexer->next == token->text)
            refuse_character(lexer);
    }
    token->length = (size_t)(lexer->next - token->text);
}

void opf_lexer_start(opf_lexer *lexer, opf_graph *graph, const char *text, size_t size) {
    *lexer = (opf_lexer){.graph = graph, .next = text, .end = text + size, .position = {1, 1}};
    if (size > OPF_MAX_GRAPH_BYTES)
        opf_ir_refuse(graph, lexer->position, "the file is larger than the limit of %d MiB",
                      OPF_MAX_GRAPH_BYTES >> 20);
    if (is_at(lexer, "\xFF\xFE") || is_at(lexer, "\xFE\xFF"))
        opf_ir_refuse(graph, lexer->position, "the file is UTF-16: save it as UTF-8");
    if (is_at(lexer, "\xEF\xBB\xBF"))
        lexer->next += 3;
    opf_lexer_advance(lexer);
}

static int hex_digit(char c) {
    const int lower = c | 0x20;
    return c >= '0' && c <= '9' ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* Returns 0 for no valid escape. The closing quote ends any escape that is too short. */
static char read_escape(const char **text) {
    const char c = *(*text)++;
    if (c != 'x')
        return (char)(c == 'n' ? '\n' : c == 't' ? '\t' : is_among(c, "\\\"") ? c : 0);
    if (hex_digit((*text)[0]) < 0 || hex_digit((*text)[1]) < 0)
        return 0;
    *text += 2;
    return (char)(16 * hex_digit((*text)[-2]) + hex_digit((*text)[-1]));
}

const char *opf_lexer_string(const opf_lexer *lexer) {
    const opf_lexer_token *token = &lexer->token;
    char *string = OPF_NEW_IN(&lexer->graph->arena, char, token->length), *end = string;
    for (const char *text = token->text + 1; text < token->text + token->length - 1; end++) {
        *end = *text++;
        if (*end == '\\')
            *end = read_escape(&text);
        if (*end == '\0')
            opf_ir_refuse(lexer->graph, token->position,
                          "a string holds no NUL, and its escapes are \\\\ \\\" \\n \\t and \\xHH");
    }
    return string;
}

opf_phrase opf_lexer_phrase(const opf_lexer *lexer) {
    const opf_lexer_token *token = &lexer->token;
    opf_phrase phrase = {""};
    if (token->kind == OPF_TOKEN_END || token->kind == OPF_TOKEN_LINE)
        opf_phrase_add(&phrase, "the end of the %s",
                       token->kind == OPF_TOKEN_END ? "file" : "line");
    else if (token->kind == OPF_TOKEN_STRING)
        opf_phrase_add(&phrase, "a string");
    else
        opf_phrase_add(&phrase, "'%.*s'", token->length < 60 ? (int)token->length : 60,
                       token->text);
    return phrase;
}
