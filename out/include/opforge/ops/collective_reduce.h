/* Generated from specs/collective_reduce.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_CollectiveReduce_H
#define OPF_OPS_CollectiveReduce_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

typedef enum opf_collective_reduce_merge_op {
    OPF_COLLECTIVE_REDUCE_MERGE_OP_MIN = 1,
    OPF_COLLECTIVE_REDUCE_MERGE_OP_MAX = 2,
    OPF_COLLECTIVE_REDUCE_MERGE_OP_MUL = 3,
    OPF_COLLECTIVE_REDUCE_MERGE_OP_ADD = 4,
} opf_collective_reduce_merge_op;

typedef enum opf_collective_reduce_final_op {
    OPF_COLLECTIVE_REDUCE_FINAL_OP_ID = 1,
    OPF_COLLECTIVE_REDUCE_FINAL_OP_DIV = 2,
} opf_collective_reduce_final_op;

typedef enum opf_collective_reduce_order {
    OPF_COLLECTIVE_REDUCE_ORDER_RANKS = 1,
    OPF_COLLECTIVE_REDUCE_ORDER_PAIRS = 2,
} opf_collective_reduce_order;

/* Start from OPF_COLLECTIVE_REDUCE_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_collective_reduce_attrs {
    size_t struct_size;
    int64_t group_size; /* required */
    int64_t group_key; /* default 0 */
    int64_t instance_key; /* default 0 */
    opf_collective_reduce_merge_op merge_op; /* required */
    opf_collective_reduce_final_op final_op; /* required */
    opf_int_list subdiv_offsets; /* default [] */
    opf_int_list wait_for; /* default [] */
    const char *communication_hint; /* default "auto" */
    double timeout_seconds; /* default 0.0 */
    opf_collective_reduce_order order; /* default Ranks */
} opf_collective_reduce_attrs;

#define OPF_COLLECTIVE_REDUCE_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opf_collective_reduce_attrs, order), \
        OPF_UNSET_INT, \
        0, \
        0, \
        (opf_collective_reduce_merge_op)0, \
        (opf_collective_reduce_final_op)0, \
        {NULL, 0}, \
        {NULL, 0}, \
        "auto", \
        0.0, \
        OPF_COLLECTIVE_REDUCE_ORDER_RANKS, \
    }

/* Merges one tensor from each rank of a group, in rank order, and gives all the result.
 * The order Ranks is ((r0 + r1) + r2) + r3. Pairs is (r0 + r1) + (r2 + r3), where an odd one is
 * carried up.
 * - input: T, any shape.
 * - data: T, the shape of input.
 * T is one of f16, bf16, f32, f64, i32, i64.
 * Operands must be dense. The output may be exactly the same memory as an input of its shape;
 * any other overlap with it is refused. Every rank of the context's group must make the call,
 * and each waits for the others (see opforge/group.h).
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_collective_reduce(opf_context *context, const opf_tensor *input,
                                         const opf_collective_reduce_attrs *attrs,
                                         const opf_tensor *data, opf_error *error);

OPF_END_C

#endif
