/* Generated from specs/ops.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_CHANNEL_NORM_H
#define OPF_OPS_CHANNEL_NORM_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

typedef enum opf_channel_norm_data_format {
    OPF_CHANNEL_NORM_DATA_FORMAT_NHWC = 1,
    OPF_CHANNEL_NORM_DATA_FORMAT_NCHW = 2,
} opf_channel_norm_data_format;

/* Start from OPF_CHANNEL_NORM_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_channel_norm_attrs {
    size_t struct_size;
    opf_channel_norm_data_format data_format; /* default NHWC */
} opf_channel_norm_attrs;

#define OPF_CHANNEL_NORM_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opf_channel_norm_attrs, data_format), \
        OPF_CHANNEL_NORM_DATA_FORMAT_NHWC, \
    }

/* A reduce with a term and a finish.
 * - x: T, rank 2 or more.
 * - norm: T, one element per channel of x.
 * T is one of f32.
 * The channel axis is the last if data_format is NHWC, and axis 1 if it is NCHW.
 * Operands must be dense. An output may be exactly the same memory as a per-channel input; any
 * other overlap with an output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_channel_norm(opf_context *context, const opf_tensor *x,
                                    const opf_channel_norm_attrs *attrs, const opf_tensor *norm,
                                    opf_error *error);

OPF_END_C

#endif
