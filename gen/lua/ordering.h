/* pairs, next and table.sort with an order that is the same in every run. Lua's own depend on
 * addresses and on the clock. */
#ifndef GEN_LUA_ORDERING_H
#define GEN_LUA_ORDERING_H

#include <lua.h>

/* Pushes the list of a table's keys: booleans, then numbers, then strings by their bytes. */
void push_sorted_keys(lua_State *L, int table);

int sorted_pairs(lua_State *L);
int sorted_next(lua_State *L);
int stable_sort(lua_State *L);

#endif
