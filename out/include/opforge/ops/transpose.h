/* Generated from specs/transpose.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_Transpose_H
#define OPF_OPS_Transpose_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPF_TRANSPOSE_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_transpose_attrs {
    size_t struct_size;
} opf_transpose_attrs;

#define OPF_TRANSPOSE_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* Permutes the axes: axis i of y is axis perm[i] of x.
 * - x: T, any shape.
 * - perm: Tperm, rank 1, in CPU memory.
 * - y: T, the shape of x, permuted by perm.
 * T is one of f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128, bool,
 * f8e4m3, f8e5m2.
 * Tperm is one of i32, i64.
 * Operands must be dense. An output may overlap no other operand.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_transpose(opf_context *context, const opf_tensor *x, const opf_tensor *perm,
                                 const opf_transpose_attrs *attrs, const opf_tensor *y,
                                 opf_error *error);

OPF_END_C

#endif
