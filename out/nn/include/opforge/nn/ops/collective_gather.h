/* Generated from nn/collective_gather.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_CollectiveGather_H
#define OPFNN_OPS_CollectiveGather_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_COLLECTIVE_GATHER_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_collective_gather_attrs {
    size_t struct_size;
    int64_t group_size; /* required */
    int64_t group_key; /* default 0 */
    int64_t instance_key; /* default 0 */
    double timeout_seconds; /* default 0.0 */
} opfnn_collective_gather_attrs;

#define OPFNN_COLLECTIVE_GATHER_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opfnn_collective_gather_attrs, timeout_seconds), \
        OPF_UNSET_INT, \
        0, \
        0, \
        0.0, \
    }

/* Joins one tensor from each rank of a group along axis 0, in rank order, and gives all the
 * result.
 * - input: T, rank 1 or more.
 * - output: T, the shape of input, with axis 0 multiplied by group_size.
 * T is one of f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128, bool,
 * f8e4m3, f8e5m2.
 * Operands must be dense. The smaller of input and the output may be exactly this rank's share
 * of the larger; any other overlap is refused. Every rank of the context's group must make the
 * call (see opforge/group.h).
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_collective_gather(opf_context *context, const opf_tensor *input,
                                           const opfnn_collective_gather_attrs *attrs,
                                           const opf_tensor *output, opf_error *error);

OPF_END_C

#endif
