/* Generated from nn/collective_broadcast.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_CollectiveBroadcast_H
#define OPFNN_OPS_CollectiveBroadcast_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_COLLECTIVE_BROADCAST_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_collective_broadcast_attrs {
    size_t struct_size;
    int64_t group_size; /* required */
    int64_t group_key; /* default 0 */
    int64_t instance_key; /* default 0 */
    int64_t root; /* default 0 */
    double timeout_seconds; /* default 0.0 */
} opfnn_collective_broadcast_attrs;

#define OPFNN_COLLECTIVE_BROADCAST_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opfnn_collective_broadcast_attrs, timeout_seconds), \
        OPF_UNSET_INT, \
        0, \
        0, \
        0, \
        0.0, \
    }

/* Gives each rank of a group the root's tensor.
 * On the other ranks, input only gives the shape and the type.
 * - input: T, any shape.
 * - output: T, the shape of input.
 * T is one of f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128, bool,
 * f8e4m3, f8e5m2.
 * Operands must be dense. An output may be exactly the same memory as an input; any other
 * overlap with it is refused. Every rank of the context's group must make the call (see
 * opforge/group.h).
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_collective_broadcast(opf_context *context, const opf_tensor *input,
                                              const opfnn_collective_broadcast_attrs *attrs,
                                              const opf_tensor *output, opf_error *error);

OPF_END_C

#endif
