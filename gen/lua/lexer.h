/* Splits Lua text into tokens. It reports no errors: that is left to Lua itself. */
#ifndef GEN_LUA_LEXER_H
#define GEN_LUA_LEXER_H

#include "support/text.h"

#include <stdint.h>

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_STRING, TOKEN_NUMBER, TOKEN_SYMBOL } TokenKind;

typedef struct {
    TokenKind kind;
    int line;
    const char *start;
    size_t length;
} Token;

/* The last token is a TOKEN_END, so any other has a successor. */
typedef LIST(Token) Tokens;

Tokens lex(const char *text);

/* A whole number of 2^63 or more. Lua wraps a hexadecimal one, and makes a float of a decimal one.
 */
typedef struct {
    const Token *token;
    bool is_hexadecimal;
    bool overflows; /* it is 2^64 or more */
    uint64_t bits;
    double rounded;
} WideNumeral;

typedef LIST(WideNumeral) WideNumerals;

WideNumerals find_wide_numerals(Tokens tokens);

/* The end of the string literal that starts at `text`; `text` itself if none does. */
const char *skip_string(const char *text);

/* Whether the token is spelled `spelling`. */
bool token_is(const Token *token, const char *spelling);

/* Whether the token is the name `word`, or that word in quotes. */
bool token_says(const Token *token, const char *word);

/* Whether the token is `==` or `~=`. */
bool token_is_equality(const Token *token);

#endif
