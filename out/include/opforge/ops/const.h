/* Generated from specs/const.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_Const_H
#define OPF_OPS_Const_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPF_CONST_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_const_attrs {
    size_t struct_size;
    opf_int_list shape; /* default [] */
    const char *value; /* required */
} opf_const_attrs;

#define OPF_CONST_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opf_const_attrs, value), \
        {NULL, 0}, \
        NULL, \
    }

/* Gives a tensor whose elements are written in an attribute.
 * value lists the elements in row-major order, as in [1,2.5,-inf], or has one for them all. A
 * bool is true or false, and a complex number takes two places. A function evaluates it once,
 * when it is prepared, and copies it to whichever device needs it.
 * - output: dtype, the sizes in shape.
 * dtype is one of f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128, bool,
 * f8e4m3, f8e5m2.
 * Operands must be dense. An output may overlap no other operand.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_const(opf_context *context, const opf_const_attrs *attrs,
                             const opf_tensor *output, opf_error *error);

OPF_END_C

#endif
