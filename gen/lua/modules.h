/* Runs Lua files once each, in an environment of their own, and implements `require`. */
#ifndef GEN_LUA_MODULES_H
#define GEN_LUA_MODULES_H

#include "lua/sandbox.h"

typedef struct Modules {
    Strings folders;   /* searched in order */
    const char *label; /* stands for the folder in labels; NULL for its last component */
    /* Pushes the globals for a file that is about to run. */
    void (*push_globals)(lua_State *L, struct Modules *modules, const Source *source);
} Modules;

/* Reads `name` in `folder`, or raises an error. */
const Source *modules_read(lua_State *L, const Modules *modules, const char *folder,
                           const char *name);

/* Pushes what the file returns, running it unless it has run before. */
void modules_run(lua_State *L, Modules *modules, const Source *source);

/* Whether the file has run to its end. */
bool modules_finished(lua_State *L, const Source *source);

void modules_push_require(lua_State *L, Modules *modules);

#endif
