/* Generated from specs/mul.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_Mul_H
#define OPF_OPS_Mul_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPF_MUL_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_mul_attrs {
    size_t struct_size;
} opf_mul_attrs;

#define OPF_MUL_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* Multiplies two tensors of one shape, element by element.
 * - x: T, any shape.
 * - y: T, the shape of x.
 * - z: T, the shape of x.
 * T is one of f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128.
 * Operands may be views, with a dense last axis and any other strides that are not negative. An
 * output may be exactly the same memory as an input of the full shape; any other overlap with an
 * output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_mul(opf_context *context, const opf_tensor *x, const opf_tensor *y,
                           const opf_mul_attrs *attrs, const opf_tensor *z, opf_error *error);

OPF_END_C

#endif
