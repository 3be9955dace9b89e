/* Generated from specs/nccl_all_reduce.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_NcclAllReduce_H
#define OPF_OPS_NcclAllReduce_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

typedef enum opf_nccl_all_reduce_reduction {
    OPF_NCCL_ALL_REDUCE_REDUCTION_MIN = 1,
    OPF_NCCL_ALL_REDUCE_REDUCTION_MAX = 2,
    OPF_NCCL_ALL_REDUCE_REDUCTION_PROD = 3,
    OPF_NCCL_ALL_REDUCE_REDUCTION_SUM = 4,
} opf_nccl_all_reduce_reduction;

/* Start from OPF_NCCL_ALL_REDUCE_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_nccl_all_reduce_attrs {
    size_t struct_size;
    opf_nccl_all_reduce_reduction reduction; /* required */
    int64_t num_devices; /* required */
    const char *shared_name; /* required */
} opf_nccl_all_reduce_attrs;

#define OPF_NCCL_ALL_REDUCE_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opf_nccl_all_reduce_attrs, shared_name), \
        (opf_nccl_all_reduce_reduction)0, \
        OPF_UNSET_INT, \
        NULL, \
    }

/* Merges one tensor from each device of a group, in rank order, and gives all the result.
 * It uses the context's group with the key 0, of any kind. All ranks must give the same
 * shared_name.
 * - input: T, any shape.
 * - data: T, the shape of input.
 * T is one of f16, f32, f64, i32, i64.
 * Operands must be dense. The output may be exactly the same memory as an input of its shape;
 * any other overlap with it is refused. Every rank of the context's group must make the call,
 * and each waits for the others (see opforge/group.h).
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_nccl_all_reduce(opf_context *context, const opf_tensor *input,
                                       const opf_nccl_all_reduce_attrs *attrs,
                                       const opf_tensor *data, opf_error *error);

OPF_END_C

#endif
