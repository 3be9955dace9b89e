/* The words that specs are written in, `op` and `require` apart. They only build plain tables,
 * which are checked later, when their place in the op's text is known. */
#ifndef GEN_SPEC_VOCABULARY_H
#define GEN_SPEC_VOCABULARY_H

#include <lua.h>

/* Adds them to the table on top of the stack. */
void vocabulary_add(lua_State *L);

#endif
