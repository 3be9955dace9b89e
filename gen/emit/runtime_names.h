/* The C names that the runtime has for itself. */
#ifndef GEN_EMIT_RUNTIME_NAMES_H
#define GEN_EMIT_RUNTIME_NAMES_H

#include "lua/sandbox.h"

bool is_public_name(const char *identifier);

/* Pushes a table from each name, and those of the op library itself, to "public" or "inner". */
void push_runtime_names(lua_State *L, const char *library_symbol);

#endif
