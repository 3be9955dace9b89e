/* Generated from specs/bias_add_relu.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_BiasAddRelu_H
#define OPF_OPS_BiasAddRelu_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

typedef enum opf_bias_add_relu_data_format {
    OPF_BIAS_ADD_RELU_DATA_FORMAT_NHWC = 1,
    OPF_BIAS_ADD_RELU_DATA_FORMAT_NCHW = 2,
} opf_bias_add_relu_data_format;

/* Start from OPF_BIAS_ADD_RELU_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_bias_add_relu_attrs {
    size_t struct_size;
    opf_bias_add_relu_data_format data_format; /* default NHWC */
} opf_bias_add_relu_attrs;

#define OPF_BIAS_ADD_RELU_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opf_bias_add_relu_attrs, data_format), \
        OPF_BIAS_ADD_RELU_DATA_FORMAT_NHWC, \
    }

/* BiasAdd and then Relu, in one pass and with one rounding.
 * - value: T, rank 2 or more.
 * - bias: T, one element per channel of value.
 * - output: T, the shape of value.
 * T is one of f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64.
 * The channel axis is the last if data_format is NHWC, and axis 1 if it is NCHW.
 * Operands may be views, with a dense last axis and any other strides that are not negative. An
 * output may be exactly the same memory as an input of the full shape; any other overlap with an
 * output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_bias_add_relu(opf_context *context, const opf_tensor *value,
                                     const opf_tensor *bias, const opf_bias_add_relu_attrs *attrs,
                                     const opf_tensor *output, opf_error *error);

OPF_END_C

#endif
