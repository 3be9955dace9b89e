/* The checks that turn an op's table into its model. Each reports what it finds; those that return
 * a bool say whether later checks can rely on their part of the model. */
#ifndef GEN_CHECK_H
#define GEN_CHECK_H

#include "model.h"

enum { SPEC_CPU_SECONDS = 5 };

void check_op(lua_State *L, Op *op);

bool check_attrs(Op *op);
bool check_operands(Op *op);
bool check_shapes(Op *op);
void check_layout(Op *op);

/* The kernel's own table; then whether the operands and attributes suit its pattern. */
bool check_kernel(Op *op);
bool check_pattern(Op *op);

/* The op's own list; and, once all ops are known, whether they can form such a chain. */
void check_replaces(Op *op);
void check_chains(Ops ops);

/* Traces the kernel's functions for every combination of the selectors' values. */
void check_variants(lua_State *L, Op *op);

#endif
