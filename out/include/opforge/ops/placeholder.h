/* Generated from specs/placeholder.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_Placeholder_H
#define OPF_OPS_Placeholder_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

static const int64_t opf_placeholder_op_default_shape[] = {-2};

/* Start from OPF_PLACEHOLDER_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_placeholder_attrs {
    size_t struct_size;
    opf_int_list shape; /* default [-2] */
} opf_placeholder_attrs;

#define OPF_PLACEHOLDER_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opf_placeholder_attrs, shape), \
        {opf_placeholder_op_default_shape, 1}, \
    }

/* Stands for a value that is fed from outside. Running it is an error.
 * A function's parameters are its placeholders. In shape, -1 is an unknown size, and [-2] an
 * unknown rank.
 * - output: dtype, the sizes in shape.
 * dtype is one of f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128, bool,
 * f8e4m3, f8e5m2.
 * Operands must be dense. An output may overlap no other operand.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_placeholder(opf_context *context, const opf_placeholder_attrs *attrs,
                                   const opf_tensor *output, opf_error *error);

OPF_END_C

#endif
