/* The gradient key of an op, and what cannot be derived. */
#ifndef GEN_GRADIENT_KEY_H
#define GEN_GRADIENT_KEY_H

#include "spec/model.h"

/* For an op that has been traced. Fills in its `gradient`, unless it has no such key or reports a
 * fault. */
void check_gradient(Op *op);

/* Whether that is one of types.float. */
bool is_differentiable(const char *type);

/* Whether the operand can have such a type. */
bool may_have_gradient(const Operand *operand);

#endif
