/* Generated from nn/collective_barrier.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_OPS_CollectiveBarrier_H
#define OPFNN_OPS_CollectiveBarrier_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPFNN_COLLECTIVE_BARRIER_ATTRS_INIT, so that the struct can grow. */
typedef struct opfnn_collective_barrier_attrs {
    size_t struct_size;
    int64_t group_size; /* required */
    int64_t group_key; /* default 0 */
    int64_t instance_key; /* default 0 */
    double timeout_seconds; /* default 0.0 */
} opfnn_collective_barrier_attrs;

#define OPFNN_COLLECTIVE_BARRIER_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opfnn_collective_barrier_attrs, timeout_seconds), \
        OPF_UNSET_INT, \
        0, \
        0, \
        0.0, \
    }

/* Waits until every rank of a group has come, as opf_group_barrier does.
 * Every rank of the context's group must make the call (see opforge/group.h).
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opfnn_collective_barrier(opf_context *context,
                                            const opfnn_collective_barrier_attrs *attrs,
                                            opf_error *error);

OPF_END_C

#endif
