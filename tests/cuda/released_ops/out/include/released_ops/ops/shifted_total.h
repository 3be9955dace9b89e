/* Generated from specs/ops.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_SHIFTED_TOTAL_H
#define OPF_OPS_SHIFTED_TOTAL_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPF_SHIFTED_TOTAL_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_shifted_total_attrs {
    size_t struct_size;
    int64_t group_size; /* required */
} opf_shifted_total_attrs;

#define OPF_SHIFTED_TOTAL_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opf_shifted_total_attrs, group_size), \
        OPF_UNSET_INT, \
    }

/* An all_reduce whose finish has an input.
 * - part: T, rank 1 or more.
 * - shift: T, one element per channel of part.
 * - total: T, the shape of part.
 * T is one of f32.
 * The channel axis is the last.
 * Operands must be dense. The output may be exactly the same memory as an input of its shape;
 * any other overlap with it is refused. Every rank of the context's group must make the call,
 * and each waits for the others (see opforge/group.h).
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_shifted_total(opf_context *context, const opf_tensor *part,
                                     const opf_tensor *shift, const opf_shifted_total_attrs *attrs,
                                     const opf_tensor *total, opf_error *error);

OPF_END_C

#endif
