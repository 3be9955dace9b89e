/* Translates a template to Lua, line for line, so that Lua's line numbers are the template's. */
#ifndef GEN_EMIT_TEMPLATE_H
#define GEN_EMIT_TEMPLATE_H

#include "lua/sandbox.h"

/* Pushes the template as function(emit, environment), or raises an error. A line of text becomes
 * emit(text, [expression's text, its value, text]...), where the first text holds the indentation.
 */
void template_load(lua_State *L, const Source *source);

#endif
