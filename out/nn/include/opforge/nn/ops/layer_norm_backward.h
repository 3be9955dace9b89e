/* Generated from nn/layer_norm.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_LayerNormBackward_H
#define OPFNN_OPS_LayerNormBackward_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_LAYER_NORM_BACKWARD_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_layer_norm_backward_attrs {
    size_t struct_size;
    double epsilon; /* default 1e-05 */
} opfnn_layer_norm_backward_attrs;

#define OPFNN_LAYER_NORM_BACKWARD_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opfnn_layer_norm_backward_attrs, epsilon), \
        1e-05, \
    }

/* The gradients of LayerNorm's x, weight and bias, derived from its spec.
 * - x: T, rank 1 or more.
 * - weight: T, one element per channel of x.
 * - bias: T, one element per channel of x.
 * - y_grad: T, the shape of x.
 * - x_grad: T, the shape of x.
 * - weight_grad: T, one element per channel of x.
 * - bias_grad: T, one element per channel of x.
 * T is one of f16, bf16, f32, f64.
 * The channel axis is the last.
 * The last axis must be dense; the others may have any strides that are not negative. An output
 * may be exactly the same memory as an input of its shape, such as the gradient that comes in;
 * any other overlap with an output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_layer_norm_backward(opf_context *context, const opf_tensor *x,
                                             const opf_tensor *weight, const opf_tensor *bias,
                                             const opf_tensor *y_grad,
                                             const opfnn_layer_norm_backward_attrs *attrs,
                                             const opf_tensor *x_grad,
                                             const opf_tensor *weight_grad,
                                             const opf_tensor *bias_grad, opf_error *error);

OPF_END_C

#endif
