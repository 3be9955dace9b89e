#include "lua/value.h"

#include "lua/locate.h"
#include "lua/ordering.h"

#include <stdlib.h>

/* Nothing valid is nested deeper, and the limit ends the copy of a table that holds itself. */
enum { MAX_DEPTH = 5, INSTRUCTIONS_PER_VALUE = 200 };

static Value *capture(lua_State *L, const Token *token, Place fallback, int depth);

static void capture_table(lua_State *L, Value *value, const Token *token, int depth) {
    int table = lua_gettop(L);
    push_sorted_keys(L, table);
    for (lua_Integer i = 1; lua_rawgeti(L, table + 1, i) != LUA_TNIL; i++) {
        lua_pushvalue(L, -1);
        lua_rawget(L, table);
        size_t items = value->items.count;
        if (lua_isinteger(L, -2) && lua_tointeger(L, -2) == (lua_Integer)items + 1) {
            const Value *item = capture(L, locate_item(token, items), value->place, depth + 1);
            PUSH(value->items, item);
        } else {
            const char *name = luaL_tolstring(L, -2, NULL);
            sandbox_charge(L, lua_rawlen(L, -1));
            name = format(lua_type(L, -3) == LUA_TSTRING ? "%s" : "[%s]", name);
            lua_pop(L, 1);
            const Token *key = locate_key(token, name);
            Value *field = capture(L, locate_value(key), value->place, depth + 1);
            field->key = name;
            field->key_place = place_of_token(key, value->place);
            PUSH(value->fields, field);
        }
        lua_settop(L, table + 1);
    }
    lua_settop(L, table);
}

static void capture_function(lua_State *L, Value *value) {
    lua_Debug info;
    lua_pushvalue(L, -1);
    lua_getinfo(L, ">S", &info);
    value->function_source = sandbox_source(&info);
    lua_pushvalue(L, -1);
    value->function = luaL_ref(L, LUA_REGISTRYINDEX);
}

/* Copies the value on top of the stack. */
static Value *capture(lua_State *L, const Token *token, Place fallback, int depth) {
    luaL_checkstack(L, 8, NULL);
    sandbox_charge(L, INSTRUCTIONS_PER_VALUE + lua_rawlen(L, -1));
    Value *value = arena_alloc(sizeof(Value));
    value->type = lua_type(L, -1);
    value->place = value->key_place = place_of_token(token, fallback);
    value->boolean = lua_toboolean(L, -1);
    if (value->type == LUA_TNUMBER) {
        int is_whole = 0;
        value->number = lua_tonumber(L, -1);
        value->integer = lua_tointegerx(L, -1, &is_whole);
        value->is_whole = is_whole;
        value->is_integer = lua_isinteger(L, -1);
    } else if (value->type == LUA_TSTRING) {
        const char *bytes = lua_tolstring(L, -1, &value->length);
        value->string = copy_string(bytes, value->length);
    } else if (value->type == LUA_TFUNCTION) {
        capture_function(L, value);
    } else if (value->type == LUA_TTABLE && depth < MAX_DEPTH) {
        capture_table(L, value, token, depth);
    }
    return value;
}

const Value *value_capture(lua_State *L, int index, const Token *token, Place fallback) {
    lua_pushvalue(L, index);
    const Value *value = capture(L, token, fallback, 0);
    lua_pop(L, 1);
    return value;
}

const Value *value_field(const Value *table, const char *key) {
    for (size_t i = 0; table && i < table->fields.count; i++)
        if (equal(table->fields.items[i]->key, key))
            return table->fields.items[i];
    return NULL;
}

const Value *value_item(const Value *table, size_t index) {
    return table && index < table->items.count ? table->items.items[index] : NULL;
}

const Value *require_field(const Value *table, const char *key, const char *owner) {
    const Value *field = value_field(table, key);
    if (!field)
        report_error(table->place, "%s needs the key '%s'", owner, key);
    return field;
}

static const char *describe_type(int type) {
    switch (type) {
    case LUA_TBOOLEAN:
        return "a boolean";
    case LUA_TNUMBER:
        return "a number";
    case LUA_TSTRING:
        return "a string";
    case LUA_TTABLE:
        return "a table";
    case LUA_TFUNCTION:
        return "a function";
    default:
        return "a kernel value";
    }
}

bool expect_type(const Value *value, int type, const char *what) {
    if (value && value->type != type)
        report_error(value->place, "%s must be %s, not %s", what, describe_type(type),
                     describe_type(value->type));
    return value && value->type == type;
}

bool expect_integer(const Value *value, const char *what) {
    if (value && !value->is_whole)
        report_error(value->place, "%s must be an integer, not %s", what,
                     value->type == LUA_TNUMBER ? format("%g", value->number)
                                                : describe_type(value->type));
    return value && value->is_whole;
}

bool expect_list(const Value *value, const char *what) {
    if (!expect_type(value, LUA_TTABLE, what))
        return false;
    if (value->fields.count == 0)
        return true;
    const Value *field = value->fields.items[0];
    if (field->key[0] == '[')
        report_error(field->key_place, "%s must be a list, but has a gap before %s", what,
                     field->key);
    else
        report_error(field->key_place, "%s must be a list, but has the key '%s'", what, field->key);
    return false;
}

const char *expect_text(const Value *value, const char *what) {
    if (!expect_type(value, LUA_TSTRING, what))
        return NULL;
    if (is_utf8_text(value->string, value->length))
        return value->string;
    report_error(value->place, "%s must be valid UTF-8 without NUL", what);
    return NULL;
}

int expect_choice(const Value *value, Strings choices, const char *what) {
    const char *word = expect_text(value, format("the %s", what));
    if (!word)
        return -1;
    int index = strings_find(choices, word);
    if (index < 0)
        report_unknown(value->place, word, choices, "unknown %s '%s'", what, word);
    return index;
}

Strings expect_choices(const Value *list, Strings choices, const char *what, const char *item) {
    Strings chosen = {0};
    if (!expect_list(list, what))
        return chosen;
    for (size_t i = 0; i < list->items.count; i++) {
        const Value *value = list->items.items[i];
        if (expect_choice(value, choices, item) < 0)
            continue;
        if (strings_have(chosen, value->string))
            report_error(value->place, "%s lists '%s' twice", what, value->string);
        else
            PUSH(chosen, value->string);
    }
    return chosen;
}

bool expect_record(const Value *value, size_t items, Strings keys, const char *what) {
    if (!expect_type(value, LUA_TTABLE, what))
        return false;
    if (value->items.count > items)
        report_unknown(value->items.items[items]->place, "", keys,
                       "%s has a value that needs a key", what);
    for (size_t i = 0; i < value->fields.count; i++) {
        const Value *field = value->fields.items[i];
        if (!strings_have(keys, field->key))
            report_unknown(field->key_place, field->key, keys, "unknown key '%s' in %s", field->key,
                           what);
    }
    return true;
}
