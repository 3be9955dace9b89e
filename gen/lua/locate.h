/* Lua's tables carry no line numbers, so keys and items are found again in the spec's tokens.
 * Each function takes and returns NULL for a token that could not be found. */
#ifndef GEN_LUA_LOCATE_H
#define GEN_LUA_LOCATE_H

#include "lua/source.h"

/* The place of `token`, which is in the source of `fallback`. */
Place place_of_token(const Token *token, Place fallback);

/* Narrows a place to the first `word` on its line. */
Place place_of_word(Place place, const char *word);

/* The first token at or after the place's line. */
const Token *locate_line(Place place);

/* The token after the name in `op "Name"` or `op(name)`, on the place's line. */
const Token *locate_op_body(Place place, const char *name);

/* `value` starts a table constructor, or a call on one. Finds a key, or an item counted from 0. */
const Token *locate_key(const Token *value, const char *key);
const Token *locate_item(const Token *value, size_t index);

/* The start of the value of a key that locate_key found. */
const Token *locate_value(const Token *key);

#endif
