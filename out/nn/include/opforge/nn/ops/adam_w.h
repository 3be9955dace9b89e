/* Generated from nn/adam_w.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_AdamW_H
#define OPFNN_OPS_AdamW_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_ADAM_W_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_adam_w_attrs {
    size_t struct_size;
    double beta1; /* default 0.9 */
    double beta2; /* default 0.999 */
    double epsilon; /* default 1e-08 */
    double decay; /* default 0.01 */
} opfnn_adam_w_attrs;

#define OPFNN_ADAM_W_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opfnn_adam_w_attrs, decay), \
        0.9, \
        0.999, \
        1e-08, \
        0.01, \
    }

/* One step of AdamW. What changes from step to step comes in tensors, so it can stay on the
 * device.
 * - weight: f32, any shape.
 * - slope: T, the shape of weight.
 * - m: f32, the shape of weight.
 * - s: f32, the shape of weight.
 * - rate: f32, rank 0.
 * - step: f32, rank 0.
 * - slope_scale: f32, rank 0.
 * - new_weight: f32, the shape of weight.
 * - new_m: f32, the shape of weight.
 * - new_s: f32, the shape of weight.
 * T is one of bf16, f32.
 * Operands may be views, with a dense last axis and any other strides that are not negative. An
 * output may be exactly the same memory as an input of the full shape; any other overlap with an
 * output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_adam_w(opf_context *context, const opf_tensor *weight,
                                const opf_tensor *slope, const opf_tensor *m, const opf_tensor *s,
                                const opf_tensor *rate, const opf_tensor *step,
                                const opf_tensor *slope_scale, const opfnn_adam_w_attrs *attrs,
                                const opf_tensor *new_weight, const opf_tensor *new_m,
                                const opf_tensor *new_s, opf_error *error);

OPF_END_C

#endif
