/* Generated from nn/layer_norm.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_LayerNorm_H
#define OPFNN_OPS_LayerNorm_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_LAYER_NORM_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_layer_norm_attrs {
    size_t struct_size;
    double epsilon; /* default 1e-05 */
} opfnn_layer_norm_attrs;

#define OPFNN_LAYER_NORM_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opfnn_layer_norm_attrs, epsilon), \
        1e-05, \
    }

/* Gives each row a mean of zero and a variance of one, then scales and shifts each column.
 * - x: T, rank 1 or more.
 * - weight: T, one element per channel of x.
 * - bias: T, one element per channel of x.
 * - y: T, the shape of x.
 * T is one of f16, bf16, f32, f64.
 * The channel axis is the last.
 * A row is the last axis, which must be dense; the others may have any strides that are not
 * negative. An output may be exactly the same memory as an input of its shape that is not
 * per-channel; any other overlap with an output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_layer_norm(opf_context *context, const opf_tensor *x,
                                    const opf_tensor *weight, const opf_tensor *bias,
                                    const opfnn_layer_norm_attrs *attrs, const opf_tensor *y,
                                    opf_error *error);

OPF_END_C

#endif
