/* The part of Lua's standard library that specs and templates get: nothing in it reaches outside
 * the process, or differs between runs. */
#ifndef GEN_LUA_BUILTINS_H
#define GEN_LUA_BUILTINS_H

#include "lua/sandbox.h"

void builtins_open(lua_State *L);

/* Pushes a fresh table of the library's globals; changing it affects no other copy. */
void builtins_push_globals(lua_State *L);

/* Pushes an empty environment that falls back on the table at `globals`, and in which reading an
 * unknown name is an error. */
void builtins_push_environment(lua_State *L, int globals);

/* Sets every field of the table at `from` in the table at `to`. */
void copy_fields(lua_State *L, int from, int to);

#endif
