/* Generated from nn/rope.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_Rope_H
#define OPFNN_OPS_Rope_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_ROPE_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_rope_attrs {
    size_t struct_size;
} opfnn_rope_attrs;

#define OPFNN_ROPE_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* Turns each pair (left, right) by an angle. Pass the two halves of each head, as views.
 * - left: T, any shape.
 * - right: T, the shape of left.
 * - cosine: f32, the shape of left, in which axes before the last may be 1 or missing.
 * - sine: f32, the shape of left, in which axes before the last may be 1 or missing.
 * - new_left: T, the shape of left.
 * - new_right: T, the shape of left.
 * T is one of f16, bf16, f32.
 * Operands may be views, with a dense last axis and any other strides that are not negative. An
 * output may be exactly the same memory as an input of the full shape; any other overlap with an
 * output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_rope(opf_context *context, const opf_tensor *left, const opf_tensor *right,
                              const opf_tensor *cosine, const opf_tensor *sine,
                              const opfnn_rope_attrs *attrs, const opf_tensor *new_left,
                              const opf_tensor *new_right, opf_error *error);

OPF_END_C

#endif
