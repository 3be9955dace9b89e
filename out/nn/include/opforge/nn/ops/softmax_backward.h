/* Generated from nn/softmax.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_SoftmaxBackward_H
#define OPFNN_OPS_SoftmaxBackward_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_SOFTMAX_BACKWARD_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_softmax_backward_attrs {
    size_t struct_size;
} opfnn_softmax_backward_attrs;

#define OPFNN_SOFTMAX_BACKWARD_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* The gradient of Softmax's x, derived from its spec.
 * - x: T, rank 1 or more.
 * - y_grad: T, the shape of x.
 * - x_grad: T, the shape of x.
 * T is one of f16, bf16, f32, f64.
 * A row is the last axis, which must be dense; the others may have any strides that are not
 * negative. An output may be exactly the same memory as an input of its shape that is not
 * per-channel; any other overlap with an output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_softmax_backward(opf_context *context, const opf_tensor *x,
                                          const opf_tensor *y_grad,
                                          const opfnn_softmax_backward_attrs *attrs,
                                          const opf_tensor *x_grad, opf_error *error);

OPF_END_C

#endif
