/* Finds an op's selectors, and traces a kernel for each combination of their values. */
#ifndef GEN_IR_VARIANTS_H
#define GEN_IR_VARIANTS_H

#include "spec/model.h"

/* For an op that has passed check_op. Reports what it finds. */
void trace_op(lua_State *L, Op *op);

#endif
