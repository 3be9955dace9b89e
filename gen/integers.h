/* The integers that a kernel's type holds, where Lua has only int64_t and double. */
#ifndef GEN_INTEGERS_H
#define GEN_INTEGERS_H

#include "model.h"

/* Whether `value` is negative only because Lua wraps a hexadecimal numeral of 2^63 or more, which
 * the spec or one of its modules has. */
bool is_written_unsigned(const Source *spec, int64_t value);

/* Brings a constant into the form that kernels of type `compute` take, or says why it cannot. */
const char *constant_problem(Constant *constant, const Dtype *compute, const Source *spec,
                             Place used_at);

/* Sets is_unsigned on the attributes of an op whose variants are traced. */
void find_unsigned_attrs(Op *op);

#endif
