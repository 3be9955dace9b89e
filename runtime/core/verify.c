#include "core/verify.h"

#include "core/attr.h"

#include <inttypes.h>

static const opf_tensor *primary_of(const opf_call *call) {
    return call->inputs[call->op->primary];
}

static const char *name_of(const opf_call *call, size_t input) {
    return call->op->inputs[input].name;
}

static bool may_be_equal(int64_t a, int64_t b) {
    return a == b || a == OPF_UNKNOWN || b == OPF_UNKNOWN;
}

static int64_t channel_count(const opf_call *call) {
    const opf_tensor *primary = primary_of(call);
    return primary->rank == OPF_UNKNOWN ? OPF_UNKNOWN : primary->shape[opf_call_channel_axis(call)];
}

static opf_status refuse_rank(const opf_call *call, size_t input, int rank, const char *suffix,
                              opf_error *error) {
    const opf_tensor *tensor = call->inputs[input];
    return OPF_REFUSE(error, "%s: %s %s has rank %d, but must have rank %d%s", call->op->name,
                      name_of(call, input), opf_shape_of(tensor).text, tensor->rank, rank, suffix);
}

opf_status opf_require_rank(const opf_call *call, size_t input, int rank, opf_error *error) {
    if (may_be_equal(call->inputs[input]->rank, rank))
        return OPF_OK;
    return refuse_rank(call, input, rank, "", error);
}

opf_status opf_require_min_rank(const opf_call *call, size_t input, int rank, opf_error *error) {
    if (call->inputs[input]->rank >= rank || call->inputs[input]->rank == OPF_UNKNOWN)
        return OPF_OK;
    return refuse_rank(call, input, rank, " or more", error);
}

opf_status opf_require_same_shape(const opf_call *call, size_t input, opf_error *error) {
    const opf_tensor *tensor = call->inputs[input], *primary = primary_of(call);
    bool fits = may_be_equal(tensor->rank, primary->rank);
    for (int axis = 0; fits && axis < tensor->rank && axis < primary->rank; axis++)
        fits = may_be_equal(tensor->shape[axis], primary->shape[axis]);
    if (fits)
        return OPF_OK;
    return OPF_REFUSE(error, "%s: %s is %s, but must have the shape of %s, %s", call->op->name,
                      name_of(call, input), opf_shape_of(tensor).text,
                      name_of(call, call->op->primary), opf_shape_of(primary).text);
}

opf_status opf_require_per_channel(const opf_call *call, size_t input, opf_error *error) {
    const opf_op *op = call->op;
    const opf_tensor *tensor = call->inputs[input];
    OPF_TRY(opf_require_rank(call, input, 1, error));
    if (tensor->rank == OPF_UNKNOWN || may_be_equal(tensor->shape[0], channel_count(call)))
        return OPF_OK;
    opf_phrase axis = {""};
    opf_phrase_add(&axis, "axis %d", opf_call_channel_axis(call));
    if (op->layout.kind == OPF_LAYOUT_SENSITIVE)
        opf_phrase_add(
            &axis, " in %s",
            opf_attr_phrase(&op->attrs[op->layout.attr], call->attrs[op->layout.attr]).text);
    return OPF_REFUSE(error,
                      "%s: %s has %" PRId64 " elements, but %s %s has %" PRId64 " channels (%s)",
                      op->name, name_of(call, input), tensor->shape[0], name_of(call, op->primary),
                      opf_shape_of(primary_of(call)).text, channel_count(call), axis.text);
}

void opf_infer_same_shape(const opf_call *call, opf_shape *result) {
    const opf_tensor *primary = primary_of(call);
    result->rank = primary->rank;
    for (int axis = 0; axis < primary->rank; axis++)
        result->sizes[axis] = primary->shape[axis];
}

void opf_infer_per_channel(const opf_call *call, opf_shape *result) {
    result->rank = 1;
    result->sizes[0] = channel_count(call);
}
