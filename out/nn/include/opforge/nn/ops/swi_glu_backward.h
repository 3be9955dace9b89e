/* Generated from nn/swi_glu.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_SwiGLUBackward_H
#define OPFNN_OPS_SwiGLUBackward_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_SWI_GLU_BACKWARD_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_swi_glu_backward_attrs {
    size_t struct_size;
} opfnn_swi_glu_backward_attrs;

#define OPFNN_SWI_GLU_BACKWARD_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* The gradients of SwiGLU's gate and up, derived from its spec.
 * - gate: T, any shape.
 * - up: T, the shape of gate.
 * - y_grad: T, the shape of gate.
 * - gate_grad: T, the shape of gate.
 * - up_grad: T, the shape of gate.
 * T is one of f16, bf16, f32, f64.
 * Operands may be views, with a dense last axis and any other strides that are not negative. An
 * output may be exactly the same memory as an input of the full shape; any other overlap with an
 * output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_swi_glu_backward(opf_context *context, const opf_tensor *gate,
                                          const opf_tensor *up, const opf_tensor *y_grad,
                                          const opfnn_swi_glu_backward_attrs *attrs,
                                          const opf_tensor *gate_grad, const opf_tensor *up_grad,
                                          opf_error *error);

OPF_END_C

#endif
