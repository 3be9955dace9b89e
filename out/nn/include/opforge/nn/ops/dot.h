/* Generated from nn/dot.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_Dot_H
#define OPFNN_OPS_Dot_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_DOT_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_dot_attrs {
    size_t struct_size;
} opfnn_dot_attrs;

#define OPFNN_DOT_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* Each row of a times the matching row of b. With one row in b, a matrix times a vector.
 * - a: T, rank 1 or more.
 * - b: f32, the shape of a, in which axes before the last may be 1 or missing.
 * - y: f32, the shape of a without its last axis.
 * T is one of f16, bf16, f32, i8.
 * A row is the last axis, which must be dense; the others may have any strides that are not
 * negative. An output may be exactly the same memory as an input of its shape that is not
 * per-channel; any other overlap with an output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_dot(opf_context *context, const opf_tensor *a, const opf_tensor *b,
                             const opfnn_dot_attrs *attrs, const opf_tensor *y, opf_error *error);

OPF_END_C

#endif
