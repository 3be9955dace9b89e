/* Generated from specs/gelu.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_Gelu_H
#define OPF_OPS_Gelu_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPF_GELU_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_gelu_attrs {
    size_t struct_size;
} opf_gelu_attrs;

#define OPF_GELU_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* The Gaussian error linear unit, in its tanh form.
 * - features: T, any shape.
 * - activations: T, the shape of features.
 * T is one of f16, bf16, f32, f64.
 * Operands may be views, with a dense last axis and any other strides that are not negative. An
 * output may be exactly the same memory as an input of the full shape; any other overlap with an
 * output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_gelu(opf_context *context, const opf_tensor *features,
                            const opf_gelu_attrs *attrs, const opf_tensor *activations,
                            opf_error *error);

OPF_END_C

#endif
