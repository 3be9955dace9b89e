/* Runs the spec files. */
#ifndef GEN_SPEC_LOADER_H
#define GEN_SPEC_LOADER_H

#include "spec/model.h"

/* The ops that those folders and files declare, not yet checked.
 * `add_words` adds to the table of each file's globals, which is on top of the stack. */
Ops load_specs(lua_State *L, Strings paths, void (*add_words)(lua_State *L));

/* By name. */
void sort_ops(Ops ops);

#endif
