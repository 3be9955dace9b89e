/* Generated from specs/collective_reduce_bias_add.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_CollectiveReduceBiasAdd_H
#define OPF_OPS_CollectiveReduceBiasAdd_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPF_COLLECTIVE_REDUCE_BIAS_ADD_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_collective_reduce_bias_add_attrs {
    size_t struct_size;
    int64_t group_size; /* required */
    int64_t group_key; /* default 0 */
    int64_t instance_key; /* default 0 */
    double timeout_seconds; /* default 0.0 */
} opf_collective_reduce_bias_add_attrs;

#define OPF_COLLECTIVE_REDUCE_BIAS_ADD_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opf_collective_reduce_bias_add_attrs, timeout_seconds), \
        OPF_UNSET_INT, \
        0, \
        0, \
        0.0, \
    }

/* Ends a row-parallel linear layer: sums input over the ranks, then adds bias and residual.
 * The sum is in rank order, and the result is rounded once.
 * - input: T, rank 1 or more.
 * - bias: T, one element per channel of input.
 * - residual: T, the shape of input.
 * - output: T, the shape of input.
 * T is one of f16, bf16, f32, f64.
 * The channel axis is the last.
 * Operands must be dense. The output may be exactly the same memory as an input of its shape;
 * any other overlap with it is refused. Every rank of the context's group must make the call,
 * and each waits for the others (see opforge/group.h). Any rank may finish any part of the
 * output for all, so bias and residual must be the same on every rank; that is not checked.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_collective_reduce_bias_add(opf_context *context, const opf_tensor *input,
                                                  const opf_tensor *bias,
                                                  const opf_tensor *residual,
                                                  const opf_collective_reduce_bias_add_attrs *attrs,
                                                  const opf_tensor *output, opf_error *error);

OPF_END_C

#endif
