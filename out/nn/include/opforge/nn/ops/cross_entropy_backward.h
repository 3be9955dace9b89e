/* Generated from nn/cross_entropy.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_CrossEntropyBackward_H
#define OPFNN_OPS_CrossEntropyBackward_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_CROSS_ENTROPY_BACKWARD_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_cross_entropy_backward_attrs {
    size_t struct_size;
    int64_t ignore_index; /* default -100 */
} opfnn_cross_entropy_backward_attrs;

#define OPFNN_CROSS_ENTROPY_BACKWARD_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opfnn_cross_entropy_backward_attrs, ignore_index), \
        -100, \
    }

/* The gradient of CrossEntropy's logits, derived from its spec.
 * - logits: T, rank 1 or more.
 * - label: L, the shape of logits without its last axis.
 * - loss_grad: f32, the shape of logits without its last axis.
 * - logits_grad: T, the shape of logits.
 * T is one of f16, bf16, f32.
 * L is one of i32, i64.
 * A row is the last axis, which must be dense; the others may have any strides that are not
 * negative. An output may be exactly the same memory as an input of its shape that is not
 * per-channel; any other overlap with an output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_cross_entropy_backward(opf_context *context, const opf_tensor *logits,
                                                const opf_tensor *label,
                                                const opf_tensor *loss_grad,
                                                const opfnn_cross_entropy_backward_attrs *attrs,
                                                const opf_tensor *logits_grad, opf_error *error);

OPF_END_C

#endif
