/* The model as plain Lua tables, for templates. docs/templates.md describes them. */
#ifndef GEN_EXPORT_H
#define GEN_EXPORT_H

#include "model.h"

void push_ops(lua_State *L, Ops ops);
void push_dtypes(lua_State *L);

#endif
