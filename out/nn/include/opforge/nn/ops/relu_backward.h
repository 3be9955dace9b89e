/* Generated from specs/relu.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_ReluBackward_H
#define OPFNN_OPS_ReluBackward_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_RELU_BACKWARD_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_relu_backward_attrs {
    size_t struct_size;
} opfnn_relu_backward_attrs;

#define OPFNN_RELU_BACKWARD_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* The gradient of Relu's features, derived from its spec.
 * - features: T, any shape.
 * - activations_grad: T, the shape of features.
 * - features_grad: T, the shape of features.
 * T is one of f16, bf16, f32, f64.
 * Operands may be views, with a dense last axis and any other strides that are not negative. An
 * output may be exactly the same memory as an input of the full shape; any other overlap with an
 * output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_relu_backward(opf_context *context, const opf_tensor *features,
                                       const opf_tensor *activations_grad,
                                       const opfnn_relu_backward_attrs *attrs,
                                       const opf_tensor *features_grad, opf_error *error);

OPF_END_C

#endif
