/* The model as plain Lua tables, for templates. docs/templates.md describes them. */
#ifndef GEN_EMIT_EXPORT_H
#define GEN_EMIT_EXPORT_H

#include "spec/model.h"

void push_ops(lua_State *L, Ops ops);
void push_dtypes(lua_State *L);

#endif
