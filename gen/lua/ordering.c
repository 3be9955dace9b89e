#include "lua/ordering.h"

#include "lua/sandbox.h"

#include <string.h>

/* Whether the value at index a comes before the one at index b. */
typedef bool Before(lua_State *L, int a, int b);

static void require_ordered_key(lua_State *L, int index) {
    int type = lua_type(L, index);
    if (type != LUA_TBOOLEAN && type != LUA_TNUMBER && type != LUA_TSTRING)
        sandbox_error(L, NULL, "a key that is a %s has no fixed order: keep a list to walk instead",
                      lua_typename(L, type));
}

/* Strings compare by their bytes, since the process stays in the C locale. */
static bool key_before(lua_State *L, int a, int b) {
    if (lua_type(L, a) != lua_type(L, b))
        return lua_type(L, a) < lua_type(L, b);
    if (lua_isboolean(L, a))
        return lua_toboolean(L, a) < lua_toboolean(L, b);
    return lua_compare(L, a, b, LUA_OPLT);
}

/* table.sort's rule: its optional comparison function is at index 2. */
static bool item_before(lua_State *L, int a, int b) {
    if (lua_isnil(L, 2))
        return lua_compare(L, a, b, LUA_OPLT);
    lua_pushvalue(L, 2);
    lua_pushvalue(L, a);
    lua_pushvalue(L, b);
    lua_call(L, 2, 1);
    bool before = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return before;
}

/* Sorts list[first..last], with the table at `spare` as scratch space. */
static void merge_sort(lua_State *L, int list, int spare, lua_Integer first, lua_Integer last,
                       Before *before) {
    if (first >= last)
        return;
    lua_Integer middle = first + (last - first) / 2;
    merge_sort(L, list, spare, first, middle, before);
    merge_sort(L, list, spare, middle + 1, last, before);
    sandbox_charge(L, (size_t)(last - first));
    for (lua_Integer i = first; i <= middle; i++) {
        lua_geti(L, list, i);
        lua_rawseti(L, spare, i - first + 1);
    }
    int top = lua_gettop(L);
    for (lua_Integer left = first, right = middle + 1, to = first; left <= middle; to++) {
        lua_rawgeti(L, spare, left - first + 1);
        bool take_right = false;
        if (right <= last) {
            lua_geti(L, list, right);
            take_right = before(L, top + 2, top + 1);
        }
        lua_settop(L, take_right ? top + 2 : top + 1);
        lua_seti(L, list, to);
        lua_settop(L, top);
        if (take_right)
            right++;
        else
            left++;
    }
}

int stable_sort(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    if (!lua_isnoneornil(L, 2))
        luaL_checktype(L, 2, LUA_TFUNCTION);
    lua_settop(L, 2);
    lua_newtable(L);
    merge_sort(L, 1, 3, 1, luaL_len(L, 1), item_before);
    return 0;
}

void push_sorted_keys(lua_State *L, int table) {
    table = lua_absindex(L, table);
    luaL_checkstack(L, 8, NULL);
    lua_newtable(L);
    int keys = lua_gettop(L);
    lua_Integer count = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_rawseti(L, keys, ++count)) {
        require_ordered_key(L, -2);
        lua_copy(L, -2, -1);
    }
    lua_newtable(L);
    merge_sort(L, keys, keys + 1, 1, count, key_before);
    lua_pop(L, 1);
}

/* Upvalues: the table, its sorted keys, and how many of those were visited. */
static int step_pairs(lua_State *L) {
    lua_Integer position = lua_tointeger(L, lua_upvalueindex(3));
    while (lua_rawgeti(L, lua_upvalueindex(2), ++position) != LUA_TNIL) {
        lua_pushvalue(L, -1);
        if (lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL) { /* the loop may have removed it */
            lua_pushinteger(L, position);
            lua_replace(L, lua_upvalueindex(3));
            return 2;
        }
        lua_pop(L, 2);
    }
    return 1;
}

int sorted_pairs(lua_State *L) {
    luaL_checkany(L, 1);
    if (luaL_getmetafield(L, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(L, 1);
        lua_call(L, 1, 3);
        return 3;
    }
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    push_sorted_keys(L, 1);
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, step_pairs, 3);
    return 1;
}

int sorted_next(lua_State *L) {
    enum { TABLE = 1, PREVIOUS, BEST, KEY };
    luaL_checktype(L, TABLE, LUA_TTABLE);
    lua_settop(L, PREVIOUS);
    lua_pushnil(L);
    for (lua_pushnil(L); lua_next(L, TABLE); lua_settop(L, KEY)) {
        sandbox_charge(L, 1);
        require_ordered_key(L, KEY);
        if ((lua_isnil(L, PREVIOUS) || key_before(L, PREVIOUS, KEY)) &&
            (lua_isnil(L, BEST) || key_before(L, KEY, BEST)))
            lua_copy(L, KEY, BEST);
    }
    if (lua_isnil(L, BEST))
        return 1;
    lua_pushvalue(L, BEST);
    lua_rawget(L, TABLE);
    return 2;
}
