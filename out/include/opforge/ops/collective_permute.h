/* Generated from specs/collective_permute.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_CollectivePermute_H
#define OPF_OPS_CollectivePermute_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPF_COLLECTIVE_PERMUTE_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_collective_permute_attrs {
    size_t struct_size;
    int64_t group_size; /* required */
    int64_t group_key; /* default 0 */
    int64_t instance_key; /* default 0 */
    double timeout_seconds; /* default 0.0 */
} opf_collective_permute_attrs;

#define OPF_COLLECTIVE_PERMUTE_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opf_collective_permute_attrs, timeout_seconds), \
        OPF_UNSET_INT, \
        0, \
        0, \
        0.0, \
    }

/* Sends each rank's tensor to another rank of a group.
 * source_target_pairs has one row [source, target] for each transfer, and is the same on every
 * rank. No source may repeat, nor any target. A rank that is no target gets zeros.
 * - input: T, any shape.
 * - source_target_pairs: i32, rank 2, in CPU memory.
 * - output: T, the shape of input.
 * T is one of f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, c64, c128, bool,
 * f8e4m3, f8e5m2.
 * Operands must be dense. An output may be exactly the same memory as an input; any other
 * overlap with it is refused. Every rank of the context's group must make the call (see
 * opforge/group.h).
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_collective_permute(opf_context *context, const opf_tensor *input,
                                          const opf_tensor *source_target_pairs,
                                          const opf_collective_permute_attrs *attrs,
                                          const opf_tensor *output, opf_error *error);

OPF_END_C

#endif
