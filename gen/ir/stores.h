/* What a kernel may store in each of its outputs. */
#ifndef GEN_IR_STORES_H
#define GEN_IR_STORES_H

#include "ir/kernel.h"

/* Why the output cannot take the value that the kernel gives it; NULL if it can. */
const char *store_problem(const Variant *variant, const Operand *output);

/* A store from a float converts as a cast does, so marks the casts that need no code. */
void leave_casts_to_stores(Variant *variant, const Op *op);

#endif
