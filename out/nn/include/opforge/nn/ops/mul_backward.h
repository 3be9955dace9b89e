/* Generated from specs/mul.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_MulBackward_H
#define OPFNN_OPS_MulBackward_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_MUL_BACKWARD_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_mul_backward_attrs {
    size_t struct_size;
} opfnn_mul_backward_attrs;

#define OPFNN_MUL_BACKWARD_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* The gradients of Mul's x and y, derived from its spec.
 * - x: T, any shape.
 * - y: T, the shape of x.
 * - z_grad: T, the shape of x.
 * - x_grad: T, the shape of x.
 * - y_grad: T, the shape of x.
 * T is one of f16, bf16, f32, f64.
 * Operands may be views, with a dense last axis and any other strides that are not negative. An
 * output may be exactly the same memory as an input of the full shape; any other overlap with an
 * output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_mul_backward(opf_context *context, const opf_tensor *x,
                                      const opf_tensor *y, const opf_tensor *z_grad,
                                      const opfnn_mul_backward_attrs *attrs,
                                      const opf_tensor *x_grad, const opf_tensor *y_grad,
                                      opf_error *error);

OPF_END_C

#endif
