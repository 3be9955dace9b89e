/* A copy of an op's Lua table in which every part knows its place in the spec, and typed access to
 * it. The expect_ functions report a mismatch; given NULL, an absent value, they fail silently. */
#ifndef GEN_LUA_VALUE_H
#define GEN_LUA_VALUE_H

#include "lua/sandbox.h"

typedef struct Value {
    int type;        /* LUA_TSTRING and so on */
    const char *key; /* NULL for an item of a list */
    Place place, key_place;
    bool boolean;
    bool is_whole;   /* a number that `integer` holds exactly */
    bool is_integer; /* and one that Lua keeps as an integer */
    int64_t integer;
    double number;
    const char *string;
    size_t length;
    int function;                      /* a reference in the registry */
    const Source *function_source;     /* NULL for a built-in function */
    LIST(const struct Value *) items;  /* 1, 2, 3... */
    LIST(const struct Value *) fields; /* every other key */
} Value;

/* Copies the value at `index`, whose text starts at `token`. */
const Value *value_capture(lua_State *L, int index, const Token *token, Place fallback);

const Value *value_field(const Value *table, const char *key);
const Value *value_item(const Value *table, size_t index); /* from 0 */
const Value *require_field(const Value *table, const char *key, const char *owner);

/* `what` names the value in messages. */
bool expect_type(const Value *value, int type, const char *what);
bool expect_integer(const Value *value, const char *what);
bool expect_list(const Value *value, const char *what);
const char *expect_text(const Value *value, const char *what);

/* Returns the index of the value among `choices`, or -1. */
int expect_choice(const Value *value, Strings choices, const char *what);

/* A list of distinct members of `choices`; returns those that are. */
Strings expect_choices(const Value *list, Strings choices, const char *what, const char *item);

/* A table with no other keys than `keys`, and at most `items` values without a key. */
bool expect_record(const Value *value, size_t items, Strings keys, const char *what);

#endif
