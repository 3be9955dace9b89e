/* The checks that turn an op's table into its model. Each reports what it finds; those that return
 * a bool say whether later checks can rely on their part of the model. */
#ifndef GEN_SPEC_CHECK_H
#define GEN_SPEC_CHECK_H

#include "spec/model.h"

enum { SPEC_CPU_SECONDS = 5 };

/* All of the others. Returns whether the kernel can be traced. */
bool check_op(Op *op);

bool check_attrs(Op *op);
bool check_operands(Op *op);
bool check_shapes(Op *op);
void check_layout(Op *op);

/* The kernel's own table; then, if `has_operands`, whether those suit its pattern. */
bool check_kernel(Op *op, bool has_operands);

#endif
