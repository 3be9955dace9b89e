/* The integers that a kernel's type holds, where Lua has only int64_t and double. */
#ifndef GEN_SPEC_INTEGERS_H
#define GEN_SPEC_INTEGERS_H

#include "spec/model.h"

typedef struct {
    bool is_integer;
    int64_t integer;
    double number;    /* always set, if need be rounded */
    bool is_unsigned; /* `integer` holds the bits of a u64 of 2^63 or more */
} Constant;

bool is_u64(const Dtype *dtype);

/* Whether `value` is negative only because Lua wraps a hexadecimal numeral of 2^63 or more, which
 * the spec or one of its modules has. */
bool is_written_unsigned(const Source *spec, int64_t value);

/* Brings a constant into the form that kernels of type `compute` take, or says why it cannot. */
const char *constant_problem(Constant *constant, const Dtype *compute, const Source *spec,
                             Place used_at);

#endif
