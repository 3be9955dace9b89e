/* Kernel values in Lua: their operators and the intrinsics, which record nodes. */
#ifndef GEN_IR_ARITHMETIC_H
#define GEN_IR_ARITHMETIC_H

#include "ir/recorder.h"
#include "lua/sandbox.h"

void arithmetic_open(lua_State *L);

/* Adds min, max, where and so on to the table on top of the stack. */
void arithmetic_add_intrinsics(lua_State *L);

/* Chooses where nodes go; NULL for none. While `probing`, intrinsics give floats only, so
 * that Lua computes exactly as expression_evaluate does. */
void arithmetic_record(Recorder *recorder, bool probing);

/* Pushes a kernel value for `node`. */
void arithmetic_push(lua_State *L, Node node);

/* The node of the kernel value or the plain number at `index`. Raises an error that names the value
 * as `what` unless it is a condition, or a number, as asked. */
int arithmetic_node(lua_State *L, int index, bool is_condition, const char *what);

#endif
