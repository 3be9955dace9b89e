/* The rules for strides and overlap. core/checks.h accepts the plainest calls by itself. */
#include "core/checks.h"
#include "core/overlap.h"

typedef struct operand {
    const opf_operand_info *info;
    const opf_tensor *tensor;
    const opf_view *view;
} operand;

static operand input_of(const opf_call *call, size_t index) {
    return (operand){opf_input_info(call->op, index), call->inputs[index],
                     &call->input_views[index]};
}

static operand output_of(const opf_call *call, size_t index) {
    return (operand){&call->op->outputs[index], call->outputs[index], &call->output_views[index]};
}

/* The rule that a view which is not dense breaks, or NULL. */
static const char *broken_rule(const opf_op *op, operand o, bool is_input) {
    const opf_kernel_traits traits = opf_traits_of(op);
    const bool has_dense_rows = o.view->run > 1 || o.tensor->shape[o.tensor->rank - 1] == 1;
    if (traits.is_on_rows)
        return has_dense_rows || o.info->per_row ? NULL : "its last axis, the row, must be dense";
    if (o.info->per_channel || !(traits.is_element_wise || (traits.reduces_channels && is_input)))
        return "must be dense";
    return has_dense_rows || !opf_view_has_many_strides(o.view)
               ? NULL
               : "its last axis must be dense, unless all its elements are evenly spaced";
}

static opf_status check_strides(const opf_op *op, operand o, bool is_input, opf_error *error) {
    const char *rule = opf_view_is_dense(o.view) ? NULL : broken_rule(op, o, is_input);
    return rule ? opf_refuse_strides(op->name, o.info->name, o.tensor, rule, error) : OPF_OK;
}

static opf_overlap_answer overlap_between(operand a, operand b) {
    if (!a.view->elements || !b.view->elements)
        return OPF_OVERLAP_NONE;
    if (opf_view_has_many_strides(a.view) || opf_view_has_many_strides(b.view))
        return opf_overlap_between(a.tensor, b.tensor);
    return opf_views_overlap(a.view, b.view) ? OPF_OVERLAP_FOUND : OPF_OVERLAP_NONE;
}

static opf_overlap_answer overlap_within(operand o) {
    if (opf_view_has_many_strides(o.view))
        return opf_overlap_within(o.tensor);
    return o.view->stride < o.view->run ? OPF_OVERLAP_FOUND : OPF_OVERLAP_NONE;
}

/* With as many elements as the output, a broadcast input lacks only axes of size 1. */
static bool coincide(operand output, operand input) {
    if (!opf_views_coincide(output.view, input.view))
        return false;
    const int missing = output.tensor->rank - input.tensor->rank;
    for (int axis = 0; opf_view_has_many_strides(input.view) && axis < input.tensor->rank; axis++)
        if (input.tensor->shape[axis] > 1 &&
            input.tensor->strides[axis] != output.tensor->strides[axis + missing])
            return false;
    return true;
}

/* Which of the shares it must be is for the collective to check, which knows the rank. */
static bool is_a_share(const opf_op *op, operand output, operand input) {
    if (!op->collective || !op->collective->has_shares || input.info != &op->inputs[op->primary])
        return false;
    const bool gathers = output.view->elements > input.view->elements;
    const opf_view *whole = (gathers ? output : input).view,
                   *share = (gathers ? input : output).view;
    const size_t offset = (uintptr_t)share->data - (uintptr_t)whole->data;
    return share->elements && share->element_size == whole->element_size &&
           offset < whole->elements * whole->element_size &&
           offset % (share->elements * share->element_size) == 0;
}

static opf_status refuse_unsettled(const opf_op *op, operand output, const char *other,
                                   opf_error *error) {
    return OPF_REFUSE(error,
                      "%s: %s %s has strides [%s], and %d steps did not settle whether it overlaps "
                      "%s; use simpler strides, or memory that does not interleave",
                      op->name, output.info->name, opf_shape_of(output.tensor).text,
                      opf_strides_phrase(output.tensor).text, OPF_MOST_OVERLAP_STEPS, other);
}

static opf_status check_overlap(const opf_call *call, size_t index, opf_error *error) {
    const opf_op *op = call->op;
    const operand output = output_of(call, index);
    opf_overlap_answer answer = overlap_within(output);
    if (answer == OPF_OVERLAP_UNSETTLED)
        return refuse_unsettled(op, output, "itself", error);
    if (answer == OPF_OVERLAP_FOUND)
        return OPF_REFUSE(error,
                          "%s: %s overlaps itself: it is %s with strides [%s], but an output's "
                          "elements must lie apart",
                          op->name, output.info->name, opf_shape_of(output.tensor).text,
                          opf_strides_phrase(output.tensor).text);

    const size_t inputs = opf_given_inputs(op, call);
    for (size_t i = 0; i < inputs + index; i++) {
        const operand other = i < inputs ? input_of(call, i) : output_of(call, i - inputs);
        const bool may_share = i < inputs && opf_may_share_memory(op, output.info, output.view,
                                                                  other.info, other.view);
        answer = may_share && (coincide(output, other) || is_a_share(op, output, other))
                     ? OPF_OVERLAP_NONE
                     : overlap_between(output, other);
        if (answer == OPF_OVERLAP_UNSETTLED)
            return refuse_unsettled(op, output, other.info->name, error);
        if (answer == OPF_OVERLAP_FOUND)
            return i < inputs ? opf_refuse_overlap(op, output.info, other.info, may_share, error)
                              : opf_refuse_shared_output(op, output.info, other.info, error);
    }
    return OPF_OK;
}

opf_status opf_check_operand_memory(const opf_call *call, opf_error *error) {
    const opf_op *op = call->op;
    for (size_t i = 0; i < opf_given_inputs(op, call); i++)
        OPF_TRY(check_strides(op, input_of(call, i), true, error));
    for (size_t i = 0; i < op->output_count; i++) {
        OPF_TRY(check_strides(op, output_of(call, i), false, error));
        OPF_TRY(check_overlap(call, i, error));
    }
    return OPF_OK;
}
