/* The words of a kernel that are more than a function of numbers: those of rows, and `cast`. */
#ifndef GEN_IR_WORDS_H
#define GEN_IR_WORDS_H

#include "lua/sandbox.h"

/* Adds them, and the plain words, to the table on top of the stack. */
void words_add(lua_State *L);

#endif
