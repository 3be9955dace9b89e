/* The shape rules that generated verifiers are made of. input is an index into the call's inputs.
 * An unknown size or rank passes every rule. */
#ifndef OPF_CORE_VERIFY_H
#define OPF_CORE_VERIFY_H

#include "core/call.h"

OPF_BEGIN_C

OPF_API opf_status opf_require_rank(const opf_call *call, size_t input, int rank, opf_error *error);
OPF_API opf_status opf_require_min_rank(const opf_call *call, size_t input, int rank,
                                        opf_error *error);

/* The input must have the primary input's shape. */
OPF_API opf_status opf_require_same_shape(const opf_call *call, size_t input, opf_error *error);

/* The input must have one element for each of the primary input's channels. */
OPF_API opf_status opf_require_per_channel(const opf_call *call, size_t input, opf_error *error);

OPF_API void opf_infer_same_shape(const opf_call *call, opf_result_shape *result);
OPF_API void opf_infer_per_channel(const opf_call *call, opf_result_shape *result);

/* The integers in a list attribute, or in an i32 or i64 input on the host. */
typedef struct opf_values {
    const char *name;
    const opf_tensor *tensor; /* or else list */
    opf_int_list list;
} opf_values;

static inline opf_values opf_input_values(const opf_call *call, size_t input) {
    const opf_values values = {call->op->inputs[input].name, call->inputs[input], {NULL, 0}};
    return values;
}

static inline opf_values opf_attr_values(const opf_call *call, size_t attr) {
    const opf_values values = {call->op->attrs[attr].name, NULL, call->attrs[attr].list};
    return values;
}

/* An element of a dense i32 or i64 tensor. */
static inline int64_t opf_index_at(const opf_tensor *tensor, size_t index) {
    return tensor->dtype == OPF_I32 ? ((const int32_t *)tensor->data)[index]
                                    : ((const int64_t *)tensor->data)[index];
}

/* Axis i of the result is axis axes[i] of the primary input. */
OPF_API opf_status opf_infer_permuted(const opf_call *call, opf_values axes,
                                      opf_result_shape *result, opf_error *error);

/* In an attribute, -1 stands for an unknown size, and [-2] for an unknown rank. */
OPF_API opf_status opf_infer_listed(const opf_call *call, opf_values sizes,
                                    opf_result_shape *result, opf_error *error);

OPF_END_C

#endif
