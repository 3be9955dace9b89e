/* Generated from specs/assert.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_Assert_H
#define OPF_OPS_Assert_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPF_ASSERT_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_assert_attrs {
    size_t struct_size;
    int64_t summarize; /* default 3 */
} opf_assert_attrs;

#define OPF_ASSERT_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opf_assert_attrs, summarize), \
        3, \
    }

/* Fails unless condition is true, showing the first elements of each data tensor.
 * - condition: bool, rank 0, in CPU memory.
 * - data: any type, any shape, in CPU memory, any number of them.
 * Operands must be dense. An output may overlap no other operand.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_assert(opf_context *context, const opf_tensor *condition,
                              const opf_tensor *const *data, size_t data_count,
                              const opf_assert_attrs *attrs, opf_error *error);

OPF_END_C

#endif
