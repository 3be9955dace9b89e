/* Which strides and which overlaps each kernel pattern can take. */
#include "core/call.h"

static opf_status check_dense(const opf_op *op, const opf_operand_info *operand,
                              const opf_view *view, opf_error *error) {
    if (opf_view_is_dense(view) || (op->pattern == OPF_MAP && !operand->per_channel))
        return OPF_OK;
    return OPF_REFUSE(error, "%s: %s is a strided view (runs of %zu, %zu apart), but must be dense",
                      op->name, operand->name, view->run, view->stride);
}

/* In place is safe when an output lies exactly on an input that is indexed in the same way:
 * kernels load all that an element needs before they store it. */
static opf_status check_overlap(const opf_call *call, size_t index, opf_error *error) {
    const opf_op *op = call->op;
    const opf_operand_info *output = &op->outputs[index];
    const opf_view *view = &call->output_views[index];
    if (view->stride < view->run)
        return OPF_REFUSE(error, "%s: %s overlaps itself: its runs of %zu elements are %zu apart",
                          op->name, output->name, view->run, view->stride);
    for (size_t i = 0; i < call->input_count; i++) {
        const opf_operand_info *input = opf_input_info(op, i);
        const bool may_share = op->in_place && input->per_channel == output->per_channel;
        if (may_share && opf_views_coincide(view, &call->input_views[i]))
            continue;
        if (opf_views_overlap(view, &call->input_views[i]))
            return OPF_REFUSE(error, "%s: %s overlaps %s, but must %slie apart from it", op->name,
                              output->name, input->name,
                              may_share ? "be exactly the same memory or " : "");
    }
    for (size_t i = 0; i < index; i++)
        if (opf_views_overlap(view, &call->output_views[i]))
            return OPF_REFUSE(error, "%s: %s overlaps %s, but outputs must lie apart", op->name,
                              output->name, op->outputs[i].name);
    return OPF_OK;
}

opf_status opf_call_check_memory(const opf_call *call, opf_error *error) {
    const opf_op *op = call->op;
    for (size_t i = 0; i < call->input_count; i++)
        OPF_TRY(check_dense(op, opf_input_info(op, i), &call->input_views[i], error));
    for (size_t i = 0; i < op->output_count; i++) {
        OPF_TRY(check_dense(op, &op->outputs[i], &call->output_views[i], error));
        OPF_TRY(check_overlap(call, i, error));
    }
    return OPF_OK;
}
