/* Generated from nn/collective_reduce_add_rms_norm.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_CollectiveReduceAddRMSNorm_H
#define OPFNN_OPS_CollectiveReduceAddRMSNorm_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

typedef enum opfnn_collective_reduce_add_rms_norm_order {
    OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM_ORDER_RANKS = 1,
    OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM_ORDER_PAIRS = 2,
} opfnn_collective_reduce_add_rms_norm_order;

/* Start from OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_collective_reduce_add_rms_norm_attrs {
    size_t struct_size;
    int64_t group_size; /* required */
    int64_t group_key; /* default 0 */
    int64_t instance_key; /* default 0 */
    double epsilon; /* default 1e-06 */
    opfnn_collective_reduce_add_rms_norm_order order; /* default Ranks */
    double timeout_seconds; /* default 0.0 */
} opfnn_collective_reduce_add_rms_norm_attrs;

#define OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opfnn_collective_reduce_add_rms_norm_attrs, timeout_seconds), \
        OPF_UNSET_INT, \
        0, \
        0, \
        1e-06, \
        OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM_ORDER_RANKS, \
        0.0, \
    }

/* Sums input over the ranks, adds residual and takes RMSNorm, with the bits of CollectiveReduce
 * and then AddRMSNorm.
 * - input: T, rank 1 or more.
 * - residual: T, the shape of input.
 * - weight: T, one element per channel of input.
 * - sum: T, the shape of input.
 * - y: T, the shape of input.
 * T is one of f16, bf16, f32, f64.
 * The channel axis is the last.
 * Operands must be dense. An output may be exactly the same memory as an input of its shape that
 * is not per-channel; any other overlap with an output is refused, as is any with another rank's
 * operands. Every rank of the context's group must make the call, and each waits for the others
 * (see opforge/group.h). Each finishes all the rows itself, with its own other inputs.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_collective_reduce_add_rms_norm(
    opf_context *context, const opf_tensor *input, const opf_tensor *residual,
    const opf_tensor *weight, const opfnn_collective_reduce_add_rms_norm_attrs *attrs,
    const opf_tensor *sum, const opf_tensor *y, opf_error *error);

OPF_END_C

#endif
