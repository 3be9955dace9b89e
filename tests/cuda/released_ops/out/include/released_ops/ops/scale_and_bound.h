/* Generated from specs/ops.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_SCALE_AND_BOUND_H
#define OPF_OPS_SCALE_AND_BOUND_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

typedef enum opf_scale_and_bound_data_format {
    OPF_SCALE_AND_BOUND_DATA_FORMAT_NHWC = 1,
    OPF_SCALE_AND_BOUND_DATA_FORMAT_NCHW = 2,
} opf_scale_and_bound_data_format;

/* Start from OPF_SCALE_AND_BOUND_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_scale_and_bound_attrs {
    size_t struct_size;
    opf_scale_and_bound_data_format data_format; /* default NHWC */
    double bound; /* default 0.5 */
} opf_scale_and_bound_attrs;

#define OPF_SCALE_AND_BOUND_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opf_scale_and_bound_attrs, bound), \
        OPF_SCALE_AND_BOUND_DATA_FORMAT_NHWC, \
        0.5, \
    }

/* A map with a per-channel input and a scalar.
 * - x: T, rank 2 or more.
 * - scale: T, one element per channel of x.
 * - y: T, the shape of x.
 * T is one of bf16.
 * The channel axis is the last if data_format is NHWC, and axis 1 if it is NCHW.
 * Operands of the full shape may be views with one outer stride. An output may be exactly the
 * same memory as such an input; any other overlap with an output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_scale_and_bound(opf_context *context, const opf_tensor *x,
                                       const opf_tensor *scale,
                                       const opf_scale_and_bound_attrs *attrs, const opf_tensor *y,
                                       opf_error *error);

OPF_END_C

#endif
