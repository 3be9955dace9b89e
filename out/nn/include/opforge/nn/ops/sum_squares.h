/* Generated from nn/sum_squares.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_SumSquares_H
#define OPFNN_OPS_SumSquares_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_SUM_SQUARES_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_sum_squares_attrs {
    size_t struct_size;
} opfnn_sum_squares_attrs;

#define OPFNN_SUM_SQUARES_ATTRS_INIT \
    { \
        sizeof(size_t), \
    }

/* The sum of the squares of all elements, as for a gradient's global norm.
 * - x: T, any shape.
 * - total: f32, rank 0.
 * T is one of f16, bf16, f32.
 * Inputs may be views, with a dense last axis and any other strides that are not negative. An
 * output may be exactly the same memory as an input that is declared with rank 0; any other
 * overlap with an output is refused.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_sum_squares(opf_context *context, const opf_tensor *x,
                                     const opfnn_sum_squares_attrs *attrs, const opf_tensor *total,
                                     opf_error *error);

OPF_END_C

#endif
