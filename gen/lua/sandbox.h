/* A Lua state with limits on instructions, memory and CPU time, whose errors become diagnostics. */
#ifndef GEN_LUA_SANDBOX_H
#define GEN_LUA_SANDBOX_H

#include "lua/diagnostics.h"

#include <lauxlib.h>
#include <lua.h>
#include <stdint.h>

lua_State *sandbox_open(size_t memory_mib);
void sandbox_close(lua_State *L);

/* Calls `function` with `context` as light userdata at index 1. On an error returns false and fills
 * `failure`, whose place is `fallback` if no Lua line is to blame. Calls do not nest. */
bool sandbox_run(lua_State *L, lua_CFunction function, void *context, int64_t instructions,
                 Place fallback, Diagnostic *failure);

/* Counts work done in C against the instruction limit. */
void sandbox_charge(lua_State *L, size_t instructions);

/* Whether the current or the last run reached a limit. `status` is that of a lua_pcall in it. */
bool sandbox_exhausted(lua_State *L, int status);

/* Ends the process if `seconds` of CPU time pass before the next call; 0 disarms. This catches
 * loops inside C functions, such as a pattern match, where no instruction is counted. */
void sandbox_watch(const Source *source, int seconds);

/* Pushes `code` as a function whose lines are those of `source`. Raises syntax errors. */
void sandbox_load(lua_State *L, const Source *source, const char *code);

/* The file that defines a function; NULL for one written in C. */
const Source *sandbox_source(const lua_Debug *function);

/* The line that the function at `level` of the call stack is running, if it is Lua. Returns false
 * past the end of the stack. */
bool sandbox_frame(lua_State *L, int level, Place *place, bool *is_main_chunk);

/* The innermost Lua line that is running. */
Place sandbox_caller(lua_State *L);

/* Raises an error at diagnostic.place, or else at the caller's line with a caret under `word`. */
_Noreturn void sandbox_raise(lua_State *L, const char *word, Diagnostic diagnostic);
_Noreturn void sandbox_error(lua_State *L, const char *word, const char *pattern, ...)
    PRINTF_LIKE(3, 4);

#endif
