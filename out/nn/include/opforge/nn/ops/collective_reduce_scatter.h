/* Generated from nn/collective_reduce_scatter.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_CollectiveReduceScatter_H
#define OPFNN_OPS_CollectiveReduceScatter_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

typedef enum opfnn_collective_reduce_scatter_merge_op {
    OPFNN_COLLECTIVE_REDUCE_SCATTER_MERGE_OP_MIN = 1,
    OPFNN_COLLECTIVE_REDUCE_SCATTER_MERGE_OP_MAX = 2,
    OPFNN_COLLECTIVE_REDUCE_SCATTER_MERGE_OP_MUL = 3,
    OPFNN_COLLECTIVE_REDUCE_SCATTER_MERGE_OP_ADD = 4,
} opfnn_collective_reduce_scatter_merge_op;

typedef enum opfnn_collective_reduce_scatter_final_op {
    OPFNN_COLLECTIVE_REDUCE_SCATTER_FINAL_OP_ID = 1,
    OPFNN_COLLECTIVE_REDUCE_SCATTER_FINAL_OP_DIV = 2,
} opfnn_collective_reduce_scatter_final_op;

typedef enum opfnn_collective_reduce_scatter_order {
    OPFNN_COLLECTIVE_REDUCE_SCATTER_ORDER_RANKS = 1,
    OPFNN_COLLECTIVE_REDUCE_SCATTER_ORDER_PAIRS = 2,
} opfnn_collective_reduce_scatter_order;

/* Start from OPFNN_COLLECTIVE_REDUCE_SCATTER_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_collective_reduce_scatter_attrs {
    size_t struct_size;
    int64_t group_size; /* required */
    int64_t group_key; /* default 0 */
    int64_t instance_key; /* default 0 */
    opfnn_collective_reduce_scatter_merge_op merge_op; /* required */
    opfnn_collective_reduce_scatter_final_op final_op; /* required */
    opfnn_collective_reduce_scatter_order order; /* default Ranks */
    double timeout_seconds; /* default 0.0 */
} opfnn_collective_reduce_scatter_attrs;

#define OPFNN_COLLECTIVE_REDUCE_SCATTER_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opfnn_collective_reduce_scatter_attrs, timeout_seconds), \
        OPF_UNSET_INT, \
        0, \
        0, \
        (opfnn_collective_reduce_scatter_merge_op)0, \
        (opfnn_collective_reduce_scatter_final_op)0, \
        OPFNN_COLLECTIVE_REDUCE_SCATTER_ORDER_RANKS, \
        0.0, \
    }

/* Gives each rank of a group its equal share, along axis 0, of CollectiveReduce's result.
 * The bits are those of CollectiveReduce with the same attributes.
 * - input: T, rank 1 or more.
 * - output: T, the shape of input, with axis 0 divided by group_size.
 * T is one of f16, bf16, f32, f64, i32, i64.
 * Operands must be dense. The smaller of input and the output may be exactly this rank's share
 * of the larger; any other overlap is refused. Every rank of the context's group must make the
 * call (see opforge/group.h).
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_collective_reduce_scatter(
    opf_context *context, const opf_tensor *input,
    const opfnn_collective_reduce_scatter_attrs *attrs, const opf_tensor *output, opf_error *error);

OPF_END_C

#endif
