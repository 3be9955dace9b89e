/* Generated from nn/rope.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_RopeBackward_H
#define OPFNN_OPS_RopeBackward_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_ROPE_BACKWARD_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_rope_backward_attrs {
    size_t struct_size;
} opfnn_rope_backward_attrs;

#define OPFNN_ROPE_BACKWARD_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* The gradients of Rope's left and right, derived from its spec.
 * - left: T, any shape.
 * - right: T, the shape of left.
 * - cosine: f32, the shape of left, in which axes before the last may be 1 or missing.
 * - sine: f32, the shape of left, in which axes before the last may be 1 or missing.
 * - new_left_grad: T, the shape of left.
 * - new_right_grad: T, the shape of left.
 * - left_grad: T, the shape of left.
 * - right_grad: T, the shape of left.
 * T is one of f16, bf16, f32.
 * Operands may be views, with a dense last axis and any other strides that are not negative. An
 * output may be exactly the same memory as an input of the full shape; any other overlap with an
 * output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_rope_backward(opf_context *context, const opf_tensor *left,
                                       const opf_tensor *right, const opf_tensor *cosine,
                                       const opf_tensor *sine, const opf_tensor *new_left_grad,
                                       const opf_tensor *new_right_grad,
                                       const opfnn_rope_backward_attrs *attrs,
                                       const opf_tensor *left_grad, const opf_tensor *right_grad,
                                       opf_error *error);

OPF_END_C

#endif
