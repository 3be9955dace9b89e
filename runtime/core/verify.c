#include "core/verify.h"

#include "core/attr.h"

#include <inttypes.h>

static const char *name_of(const opf_call *call, size_t input) {
    return opf_input_info(call->op, input)->name;
}

opf_status opf_refuse_rank(const opf_call *call, size_t input, int rank, const char *suffix,
                           opf_error *error) {
    const opf_tensor *tensor = call->inputs[input];
    return OPF_REFUSE(error, "%s: %s %s has rank %d, but must have rank %d%s", call->op->name,
                      name_of(call, input), opf_shape_of(tensor).text, tensor->rank, rank, suffix);
}

opf_status opf_refuse_other_shape(const opf_call *call, size_t input, opf_error *error) {
    const opf_tensor *tensor = call->inputs[input], *primary = opf_primary_of(call);
    return OPF_REFUSE(error, "%s: %s is %s, but must have the shape of %s, %s", call->op->name,
                      name_of(call, input), opf_shape_of(tensor).text,
                      name_of(call, call->op->primary), opf_shape_of(primary).text);
}

opf_status opf_refuse_channels(const opf_call *call, size_t input, opf_error *error) {
    const opf_op *op = call->op;
    const opf_tensor *tensor = call->inputs[input];
    opf_phrase axis = {""};
    opf_phrase_add(&axis, "axis %d", opf_call_channel_axis(call));
    if (op->layout.kind == OPF_LAYOUT_SENSITIVE)
        opf_phrase_add(
            &axis, " in %s",
            opf_attr_phrase(&op->attrs[op->layout.attr], call->attrs[op->layout.attr]).text);
    return OPF_REFUSE(
        error, "%s: %s has %" PRId64 " elements, but %s %s has %" PRId64 " channels (%s)", op->name,
        name_of(call, input), tensor->shape[0], name_of(call, op->primary),
        opf_shape_of(opf_primary_of(call)).text, opf_call_channel_count(call), axis.text);
}

typedef struct integers {
    int count; /* may be unknown */
    bool are_known;
    int64_t items[OPF_MAX_RANK];
} integers;

static opf_status read_values(const opf_call *call, opf_values values, integers *read,
                              opf_error *error) {
    const opf_tensor *tensor = values.tensor;
    int64_t count = (int64_t)values.list.count;
    if (tensor && !opf_may_be_equal(tensor->rank, 1))
        return OPF_REFUSE(error, "%s: %s %s has rank %d, but must have rank 1", call->op->name,
                          values.name, opf_shape_of(tensor).text, tensor->rank);
    if (tensor)
        count = tensor->rank == 1 ? tensor->shape[0] : OPF_UNKNOWN;
    if (count > OPF_MAX_RANK)
        return OPF_REFUSE(error, "%s: %s has %" PRId64 " entries, but ranks run from 0 to %d",
                          call->op->name, values.name, count, OPF_MAX_RANK);
    read->count = (int)count;
    read->are_known = !tensor || tensor->data || count == 0;
    const size_t step = tensor && tensor->strides && count > 1 ? (size_t)tensor->strides[0] : 1;
    for (int i = 0; read->are_known && i < read->count; i++)
        read->items[i] = tensor ? opf_index_at(tensor, (size_t)i * step) : values.list.items[i];
    return OPF_OK;
}

opf_status opf_infer_permuted(const opf_call *call, opf_values axes, opf_result_shape *result,
                              opf_error *error) {
    const opf_tensor *primary = opf_primary_of(call);
    const char *op = call->op->name;
    integers order;
    OPF_TRY(read_values(call, axes, &order, error));
    if (!opf_may_be_equal(order.count, primary->rank))
        return OPF_REFUSE(error, "%s: %s has %d entries, but %s %s has rank %d", op, axes.name,
                          order.count, name_of(call, call->op->primary), opf_shape_of(primary).text,
                          primary->rank);
    result->rank = order.count == OPF_UNKNOWN ? primary->rank : order.count;
    for (int i = 0; i < result->rank; i++)
        result->sizes[i] = OPF_UNKNOWN;
    uint64_t seen = 0;
    for (int i = 0; order.are_known && i < order.count; i++) {
        const int64_t axis = order.items[i];
        if (axis < 0 || axis >= order.count)
            return OPF_REFUSE(error, "%s: %s[%d] is %" PRId64 ", but the axes run from 0 to %d", op,
                              axes.name, i, axis, order.count - 1);
        if (seen >> axis & 1)
            return OPF_REFUSE(error, "%s: %s names axis %" PRId64 " twice, but must name each once",
                              op, axes.name, axis);
        seen |= (uint64_t)1 << axis;
        if (primary->rank != OPF_UNKNOWN)
            result->sizes[i] = primary->shape[axis];
    }
    return OPF_OK;
}

opf_status opf_infer_listed(const opf_call *call, opf_values sizes, opf_result_shape *result,
                            opf_error *error) {
    enum { ANY_RANK = -2 };
    integers listed;
    OPF_TRY(read_values(call, sizes, &listed, error));
    const bool is_unranked = !sizes.tensor && listed.count == 1 && listed.items[0] == ANY_RANK;
    result->rank = is_unranked ? OPF_UNKNOWN : listed.count;
    for (int i = 0; i < result->rank; i++) {
        result->sizes[i] = listed.are_known ? listed.items[i] : OPF_UNKNOWN;
        if (listed.are_known && listed.items[i] < (sizes.tensor ? 0 : OPF_UNKNOWN))
            return OPF_REFUSE(error, "%s: %s[%d] is %" PRId64 ", but a size cannot be negative",
                              call->op->name, sizes.name, i, listed.items[i]);
    }
    return OPF_OK;
}

static opf_status infer_share(const opf_call *call, bool gathers, opf_result_shape *result,
                              opf_error *error) {
    const opf_op *op = call->op;
    const int64_t ranks = call->attrs[op->collective->size].integer;
    opf_infer_same_shape(call, result);
    if (result->rank == OPF_UNKNOWN || result->sizes[0] == OPF_UNKNOWN)
        return OPF_OK;
    const int64_t size = result->sizes[0];
    if (ranks < 1 || (gathers ? size > INT64_MAX / ranks : size % ranks != 0))
        return OPF_REFUSE(error, "%s: %s is %s, but its axis 0 must %s %s, which is %" PRId64,
                          op->name, name_of(call, op->primary),
                          opf_shape_of(opf_primary_of(call)).text,
                          gathers ? "stay below 2^63 when multiplied by" : "be a multiple of",
                          op->attrs[op->collective->size].name, ranks);
    result->sizes[0] = gathers ? size * ranks : size / ranks;
    return OPF_OK;
}

opf_status opf_infer_gathered(const opf_call *call, opf_result_shape *result, opf_error *error) {
    return infer_share(call, true, result, error);
}

opf_status opf_infer_scattered(const opf_call *call, opf_result_shape *result, opf_error *error) {
    return infer_share(call, false, result, error);
}

opf_status opf_require_outer_axes(const opf_call *call, size_t input, opf_error *error) {
    const opf_operand_info *info = opf_input_info(call->op, input);
    const opf_tensor *tensor = call->inputs[input], *primary = opf_primary_of(call);
    if (tensor->rank == OPF_UNKNOWN || primary->rank == OPF_UNKNOWN)
        return OPF_OK;
    const int rank = primary->rank - info->per_row, outer = primary->rank - 1;
    const int missing = rank - tensor->rank;
    bool fits = missing == 0 || (info->broadcast && missing > 0 && missing <= outer);
    for (int axis = missing; fits && axis < rank; axis++) {
        const int64_t size = tensor->shape[axis - missing];
        fits = opf_may_be_equal(size, primary->shape[axis]) ||
               (info->broadcast && axis < outer && size == 1);
    }
    if (fits)
        return OPF_OK;
    return OPF_REFUSE(error, "%s: %s is %s, but must have the shape %s, %s %s%s", call->op->name,
                      info->name, opf_shape_of(tensor).text,
                      opf_shape_phrase(rank, primary->shape).text,
                      info->per_row ? "with one value for each row of" : "as does",
                      call->op->inputs[call->op->primary].name,
                      !info->broadcast ? ""
                      : info->per_row  ? "; axes may be 1 or missing"
                                       : "; axes before the last may be 1 or missing");
}

opf_status opf_require_exact_columns(const opf_call *call, opf_dtype type, opf_error *error) {
    static const int64_t longest[OPF_DTYPE_END] = {
        [OPF_F32] = 1 << 24,    [OPF_F64] = INT64_C(1) << 53, [OPF_I8] = INT8_MAX,
        [OPF_I16] = INT16_MAX,  [OPF_I32] = INT32_MAX,        [OPF_U8] = UINT8_MAX,
        [OPF_U16] = UINT16_MAX, [OPF_U32] = UINT32_MAX};
    const int64_t length = opf_call_channel_count(call);
    if (!longest[type] || length <= longest[type])
        return OPF_OK;
    return OPF_REFUSE(error,
                      "%s: the rows of %s have %" PRId64 " elements, but the kernel counts columns "
                      "in %s, which is exact only up to %" PRId64,
                      call->op->name, call->op->inputs[call->op->primary].name, length,
                      opf_dtypes[type].name, longest[type]);
}
