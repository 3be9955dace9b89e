/* Generated from specs/bias_add_gelu.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_BiasAddGeluBackward_H
#define OPFNN_OPS_BiasAddGeluBackward_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

typedef enum opfnn_bias_add_gelu_backward_data_format {
    OPFNN_BIAS_ADD_GELU_BACKWARD_DATA_FORMAT_NHWC = 1,
    OPFNN_BIAS_ADD_GELU_BACKWARD_DATA_FORMAT_NCHW = 2,
} opfnn_bias_add_gelu_backward_data_format;

/* Start from OPFNN_BIAS_ADD_GELU_BACKWARD_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_bias_add_gelu_backward_attrs {
    size_t struct_size;
    opfnn_bias_add_gelu_backward_data_format data_format; /* default NHWC */
} opfnn_bias_add_gelu_backward_attrs;

#define OPFNN_BIAS_ADD_GELU_BACKWARD_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opfnn_bias_add_gelu_backward_attrs, data_format), \
        OPFNN_BIAS_ADD_GELU_BACKWARD_DATA_FORMAT_NHWC, \
    }

/* The gradients of BiasAddGelu's value and bias, derived from its spec.
 * - value: T, rank 2 or more.
 * - bias: T, one element per channel of value.
 * - output_grad: T, the shape of value.
 * - value_grad: T, the shape of value.
 * - bias_grad: T, one element per channel of value.
 * T is one of f16, bf16, f32, f64.
 * The channel axis is the last if data_format is NHWC, and axis 1 if it is NCHW.
 * The last axis must be dense; the others may have any strides that are not negative. An output
 * may be exactly the same memory as an input of its shape, such as the gradient that comes in;
 * any other overlap with an output is refused. In NCHW a row is a plane: the axes after the
 * channel axis, which must all be dense.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_bias_add_gelu_backward(opf_context *context, const opf_tensor *value,
                                                const opf_tensor *bias,
                                                const opf_tensor *output_grad,
                                                const opfnn_bias_add_gelu_backward_attrs *attrs,
                                                const opf_tensor *value_grad,
                                                const opf_tensor *bias_grad, opf_error *error);

OPF_END_C

#endif
