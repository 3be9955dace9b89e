/* The shape rules that generated verifiers are made of. input is an index into the call's inputs.
 * An unknown size or rank passes every rule. */
#ifndef OPF_CORE_VERIFY_H
#define OPF_CORE_VERIFY_H

#include "core/call.h"

OPF_BEGIN_C

OPF_REFUSAL opf_refuse_rank(const opf_call *call, size_t input, int rank, const char *suffix,
                            opf_error *error);
OPF_REFUSAL opf_refuse_other_shape(const opf_call *call, size_t input, opf_error *error);
OPF_REFUSAL opf_refuse_channels(const opf_call *call, size_t input, opf_error *error);

/* The input must have the primary input's shape, less its last axis if it is per row. If it is
 * broadcast, axes before the row may be 1 or missing. */
OPF_API opf_status opf_require_outer_axes(const opf_call *call, size_t input, opf_error *error);

/* The type, unless it is OPF_NO_DTYPE, must hold every whole number up to a row's length. */
OPF_API opf_status opf_require_exact_columns(const opf_call *call, opf_dtype type,
                                             opf_error *error);

static inline bool opf_may_be_equal(int64_t a, int64_t b) {
    return a == b || a == OPF_UNKNOWN || b == OPF_UNKNOWN;
}

static inline int64_t opf_call_channel_count(const opf_call *call) {
    const opf_tensor *primary = opf_primary_of(call);
    return primary->rank == OPF_UNKNOWN ? OPF_UNKNOWN : primary->shape[opf_call_channel_axis(call)];
}

static inline opf_status opf_require_rank(const opf_call *call, size_t input, int rank,
                                          opf_error *error) {
    if (opf_may_be_equal(call->inputs[input]->rank, rank))
        return OPF_OK;
    return opf_refuse_rank(call, input, rank, "", error);
}

static inline opf_status opf_require_min_rank(const opf_call *call, size_t input, int rank,
                                              opf_error *error) {
    if (call->inputs[input]->rank >= rank || call->inputs[input]->rank == OPF_UNKNOWN)
        return OPF_OK;
    return opf_refuse_rank(call, input, rank, " or more", error);
}

/* The input must have the primary input's shape. */
static inline opf_status opf_require_same_shape(const opf_call *call, size_t input,
                                                opf_error *error) {
    const opf_tensor *tensor = call->inputs[input], *primary = opf_primary_of(call);
    bool fits = opf_may_be_equal(tensor->rank, primary->rank);
    for (int axis = 0; fits && axis < tensor->rank && axis < primary->rank; axis++)
        fits = opf_may_be_equal(tensor->shape[axis], primary->shape[axis]);
    return fits ? OPF_OK : opf_refuse_other_shape(call, input, error);
}

/* The input must have one element for each of the primary input's channels. */
static inline opf_status opf_require_per_channel(const opf_call *call, size_t input,
                                                 opf_error *error) {
    const opf_tensor *tensor = call->inputs[input];
    OPF_TRY(opf_require_rank(call, input, 1, error));
    if (tensor->rank == OPF_UNKNOWN ||
        opf_may_be_equal(tensor->shape[0], opf_call_channel_count(call)))
        return OPF_OK;
    return opf_refuse_channels(call, input, error);
}

static inline void opf_infer_same_shape(const opf_call *call, opf_result_shape *result) {
    const opf_tensor *primary = opf_primary_of(call);
    result->rank = primary->rank;
    for (int axis = 0; axis < primary->rank; axis++)
        result->sizes[axis] = primary->shape[axis];
}

static inline void opf_infer_per_channel(const opf_call *call, opf_result_shape *result) {
    result->rank = 1;
    result->sizes[0] = opf_call_channel_count(call);
}

static inline void opf_infer_per_row(const opf_call *call, opf_result_shape *result) {
    opf_infer_same_shape(call, result);
    result->rank -= result->rank != OPF_UNKNOWN;
}

/* The primary input's shape, with axis 0 multiplied or divided by the group's size. */
OPF_API opf_status opf_infer_gathered(const opf_call *call, opf_result_shape *result,
                                      opf_error *error);
OPF_API opf_status opf_infer_scattered(const opf_call *call, opf_result_shape *result,
                                       opf_error *error);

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
