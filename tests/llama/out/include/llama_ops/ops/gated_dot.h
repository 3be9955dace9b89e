/* Generated from specs/gated_dot.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_GatedDot_H
#define OPF_OPS_GatedDot_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPF_GATED_DOT_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_gated_dot_attrs {
    size_t struct_size;
} opf_gated_dot_attrs;

#define OPF_GATED_DOT_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* SwiGLU of Dot(gate, x) and Dot(up, x), with the bits of those three calls.
 * - gate: T, rank 1 or more.
 * - up: T, the shape of gate.
 * - x: f32, the shape of gate, in which axes before the last may be 1 or missing.
 * - y: f32, the shape of gate without its last axis.
 * T is one of f16, bf16, f32.
 * A row is the last axis, which must be dense; the others may have any strides that are not
 * negative. An output may be exactly the same memory as an input of its shape that is not
 * per-channel; any other overlap with an output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_gated_dot(opf_context *context, const opf_tensor *gate, const opf_tensor *up,
                                 const opf_tensor *x, const opf_gated_dot_attrs *attrs,
                                 const opf_tensor *y, opf_error *error);

OPF_END_C

#endif
