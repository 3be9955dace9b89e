#include "lua/locate.h"

Place place_of_token(const Token *token, Place fallback) {
    if (!token)
        return fallback;
    const Source *source = fallback.source;
    return (Place){source, token->line, (size_t)(token->start - source->text), token->length};
}

const Token *locate_line(Place place) {
    if (!place.source || place.source->tokens.count == 0)
        return NULL;
    const Tokens *tokens = &place.source->tokens;
    size_t low = 0, high = tokens->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (tokens->items[middle].line < place.line)
            low = middle + 1;
        else
            high = middle;
    }
    return &tokens->items[low];
}

static bool is_on_line(const Token *token, int line) {
    return token && token->kind != TOKEN_END && token->line == line;
}

Place place_of_word(Place place, const char *word) {
    for (const Token *token = locate_line(place); is_on_line(token, place.line); token++)
        if (token_says(token, word))
            return place_of_token(token, place);
    return place;
}

/* `while` and `for` open their block with `do`. */
static int nesting_change(const Token *token) {
    static const char *const openers[] = {"(", "{", "[", "function", "if", "do", "repeat"};
    static const char *const closers[] = {")", "}", "]", "end", "until"};
    for (size_t i = 0; i < COUNT_OF(openers); i++)
        if (token_is(token, openers[i]))
            return 1;
    for (size_t i = 0; i < COUNT_OF(closers); i++)
        if (token_is(token, closers[i]))
            return -1;
    return 0;
}

/* Steps over one token, or over the whole block that it opens. */
static const Token *skip_balanced(const Token *token) {
    for (int depth = 0; token->kind != TOKEN_END;) {
        depth += nesting_change(token++);
        if (depth <= 0)
            break;
    }
    return token;
}

const Token *locate_op_body(Place place, const char *name) {
    const Token *computed_name = NULL;
    for (const Token *token = locate_line(place); is_on_line(token, place.line); token++) {
        if (!token_is(token, "op"))
            continue;
        if (token_says(token + 1, name))
            return token + 2;
        if (!computed_name && token_is(token + 1, "("))
            computed_name = skip_balanced(token + 1);
    }
    return computed_name;
}

static const Token *first_field(const Token *value) {
    if (!value || token_is(value, "function"))
        return NULL;
    if (value->kind == TOKEN_NAME)
        value++;
    if (token_is(value, "("))
        value++;
    return token_is(value, "{") ? value + 1 : NULL;
}

static const Token *next_field(const Token *token) {
    for (; token->kind != TOKEN_END && !token_is(token, "}"); token = skip_balanced(token))
        if (token_is(token, ",") || token_is(token, ";"))
            return token + 1;
    return NULL;
}

static const Token *key_of(const Token *field) {
    if (token_is(field, "["))
        return field + 1;
    return field->kind == TOKEN_NAME && token_is(field + 1, "=") ? field : NULL;
}

const Token *locate_key(const Token *value, const char *key) {
    for (const Token *field = first_field(value); field; field = next_field(field))
        if (key_of(field) && token_says(key_of(field), key))
            return key_of(field);
    return NULL;
}

const Token *locate_item(const Token *value, size_t index) {
    for (const Token *field = first_field(value); field; field = next_field(field))
        if (!key_of(field) && !token_is(field, "}") && index-- == 0)
            return field;
    return NULL;
}

const Token *locate_value(const Token *key) {
    for (; key && key->kind != TOKEN_END; key++)
        if (token_is(key, "="))
            return key + 1;
    return NULL;
}
