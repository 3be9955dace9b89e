/* Generated from nn/quantize_rows.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_QuantizeRows_H
#define OPFNN_OPS_QuantizeRows_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_QUANTIZE_ROWS_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_quantize_rows_attrs {
    size_t struct_size;
} opfnn_quantize_rows_attrs;

#define OPFNN_QUANTIZE_ROWS_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* Divides each row by a scale of its own, so that its largest value just fits the type Q.
 * - x: T, rank 1 or more.
 * - q: Q, the shape of x.
 * - scale: f32, the shape of x without its last axis.
 * T is one of f16, bf16, f32.
 * Q is one of i8, f8e4m3.
 * A row is the last axis, which must be dense; the others may have any strides that are not
 * negative. An output may be exactly the same memory as an input of its shape that is not
 * per-channel; any other overlap with an output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_quantize_rows(opf_context *context, const opf_tensor *x,
                                       const opfnn_quantize_rows_attrs *attrs, const opf_tensor *q,
                                       const opf_tensor *scale, opf_error *error);

OPF_END_C

#endif
