/* Kernel values in Lua: their operators and the intrinsics, which record nodes. */
#ifndef GEN_IR_ARITHMETIC_H
#define GEN_IR_ARITHMETIC_H

#include "ir/recorder.h"
#include "lua/sandbox.h"

void arithmetic_open(lua_State *L);

/* Adds min, max, where and so on to the table on top of the stack. */
void arithmetic_add_intrinsics(lua_State *L);

/* The call of a kernel function that is running: it is traced into a recorder, or probed on a
 * sample. In a probe intrinsics give floats only, so that Lua computes as expression_evaluate does.
 */
typedef struct {
    const Pattern *pattern; /* NULL between calls */
    Recorder *recorder;
    const Sample *sample;
    bool knows_rows;
} KernelCall;

void arithmetic_enter(KernelCall call);
KernelCall arithmetic_call(void);

/* Raises an error unless the compute type has the operation, which the spec spelt as `word`. */
void arithmetic_require(lua_State *L, NodeOp op, const char *word);
void arithmetic_require_arguments(lua_State *L, const char *word, int count);
bool arithmetic_is_symbolic(lua_State *L, int index);

/* Pushes a kernel value for `node`. */
void arithmetic_push(lua_State *L, Node node);

/* The node of the kernel value or the plain number at `index`. Raises an error that names the value
 * as `what` unless it is a condition, or a number, as asked. */
int arithmetic_node(lua_State *L, int index, bool is_condition, const char *what);

#endif
