#include "lua/lexer.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *skip_long_bracket(const char *text) {
    if (*text != '[')
        return text;
    size_t level = strspn(text + 1, "=");
    if (text[level + 1] != '[')
        return text;
    for (text += level + 2; *text; text++)
        if (*text == ']' && strspn(text + 1, "=") == level && text[level + 1] == ']')
            return text + level + 2;
    return text;
}

const char *skip_string(const char *text) {
    if (*text != '"' && *text != '\'')
        return skip_long_bracket(text);
    char quote = *text++;
    for (; *text && *text != quote; text++)
        if (*text == '\\' && text[1])
            text++;
    return *text ? text + 1 : text;
}

static const char *skip_blanks_and_comments(const char *text) {
    for (;;) {
        text += strspn(text, " \t\n\f\v");
        if (!starts_with(text, "--"))
            return text;
        const char *end = skip_long_bracket(text + 2);
        text = end != text + 2 ? end : text + strcspn(text, "\n");
    }
}

static const char *skip_number(const char *text) {
    int exponent = starts_with(text, "0x") || starts_with(text, "0X") ? 'p' : 'e';
    for (text++;; text++) {
        bool is_sign =
            (*text == '+' || *text == '-') && tolower((unsigned char)text[-1]) == exponent;
        if (!is_word_char(*text) && *text != '.' && !is_sign)
            return text;
    }
}

static Token read_token(const char *start, int line) {
    TokenKind kind = TOKEN_SYMBOL;
    const char *end = skip_string(start);
    if (*start == '\0') {
        kind = TOKEN_END;
    } else if (end != start) {
        kind = TOKEN_STRING;
    } else if (isdigit((unsigned char)start[*start == '.'])) {
        kind = TOKEN_NUMBER;
        end = skip_number(start);
    } else if (is_word_char(*start)) {
        kind = TOKEN_NAME;
        while (is_word_char(*end))
            end++;
    } else {
        bool is_pair = (strchr("=~<>", *start) && start[1] == '=') ||
                       (strchr("./<>:", *start) && start[1] == *start);
        end = start + (is_pair ? 2 : 1);
    }
    return (Token){kind, line, start, (size_t)(end - start)};
}

Tokens lex(const char *text) {
    Tokens tokens = {0};
    const char *counted = text;
    for (int line = 1;;) {
        text = skip_blanks_and_comments(text);
        for (; counted < text; counted++)
            line += *counted == '\n';
        Token token = read_token(text, line);
        PUSH(tokens, token);
        if (token.kind == TOKEN_END)
            return tokens;
        text += token.length;
    }
}

WideNumerals find_wide_numerals(Tokens tokens) {
    enum { HEX_DIGITS = 16 };
    WideNumerals numerals = {0};
    for (size_t i = 0; i < tokens.count; i++) {
        const Token *token = &tokens.items[i];
        if (token->kind != TOKEN_NUMBER)
            continue;
        const bool is_hexadecimal = tolower((unsigned char)token->start[1]) == 'x';
        char *end = NULL;
        errno = 0;
        uint64_t bits = strtoull(token->start, &end, is_hexadecimal ? 16 : 10);
        const bool overflows = errno == ERANGE;
        if (end != token->start + token->length || bits <= INT64_MAX)
            continue;
        if (overflows && is_hexadecimal)
            bits = strtoull(end - HEX_DIGITS, NULL, 16);
        PUSH(numerals,
             (WideNumeral){token, is_hexadecimal, overflows, bits, strtod(token->start, NULL)});
    }
    return numerals;
}

bool token_is(const Token *token, const char *spelling) {
    return token->length == strlen(spelling) && starts_with(token->start, spelling);
}

bool token_says(const Token *token, const char *word) {
    if (token->kind != TOKEN_STRING)
        return token_is(token, word);
    return token->length == strlen(word) + 2 && starts_with(token->start + 1, word);
}

bool token_is_equality(const Token *token) {
    return token_is(token, "==") || token_is(token, "~=");
}
