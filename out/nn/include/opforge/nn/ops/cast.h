/* Generated from nn/cast.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_Cast_H
#define OPFNN_OPS_Cast_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_CAST_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_cast_attrs {
    size_t struct_size;
} opfnn_cast_attrs;

#define OPFNN_CAST_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* Converts x to the type DstT, rounding to nearest even.
 * To an integer or an fp8 it saturates, and to an integer a NaN gives 0.
 * - x: T, any shape.
 * - y: DstT, the shape of x.
 * T is one of f16, bf16, f32, f64, i8, f8e4m3, f8e5m2.
 * DstT is one of f16, bf16, f32, f64, i8, i32, i64, f8e4m3, f8e5m2.
 * Operands may be views, with a dense last axis and any other strides that are not negative. An
 * output may be exactly the same memory as an input of the full shape; any other overlap with an
 * output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_cast(opf_context *context, const opf_tensor *x,
                              const opfnn_cast_attrs *attrs, const opf_tensor *y, opf_error *error);

OPF_END_C

#endif
