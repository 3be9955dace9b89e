/* Generated from specs/relu.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_Relu_H
#define OPF_OPS_Relu_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPF_RELU_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_relu_attrs {
    size_t struct_size;
} opf_relu_attrs;

#define OPF_RELU_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* Replaces negative elements by zero. NaN stays NaN, and -0 gives +0.
 * - features: T, any shape.
 * - activations: T, the shape of features.
 * T is one of f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64.
 * Operands may be views, with a dense last axis and any other strides that are not negative. An
 * output may be exactly the same memory as an input of the full shape; any other overlap with an
 * output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_relu(opf_context *context, const opf_tensor *features,
                            const opf_relu_attrs *attrs, const opf_tensor *activations,
                            opf_error *error);

OPF_END_C

#endif
