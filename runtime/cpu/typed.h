/* The body of a typed function. Most calls are of a generated kernel, on dense tensors in CPU
 * memory, and valid. A short way accepts those, and leaves the rest, and every refusal, to
 * opf_call_typed. */
#ifndef OPF_CPU_TYPED_H
#define OPF_CPU_TYPED_H

#include "core/checks.h"
#include "core/verify.h"
#include "cpu/one_row.h"

OPF_PER_OP bool opf_is_on_cpu(opf_device device) {
    return opf_same_device(device, (opf_device){OPF_CPU, 0});
}

OPF_PER_OP void opf_view_densely(const opf_tensor *tensor, size_t elements, opf_view *view) {
    view->data = (char *)tensor->data;
    view->element_size = opf_dtypes[tensor->dtype].size;
    view->elements = view->run = view->stride = elements;
}

/* A kernel's other operands have the primary input's shape, or one value for each channel. Their
 * sizes need no closer look, once the verifier has compared the latter's with the channels. */
OPF_PER_OP bool opf_view_follower(const opf_operand_info *info, const opf_tensor *tensor,
                                  const opf_tensor *primary, size_t elements, opf_view *view) {
    if (!tensor || !opf_is_plainly_described(tensor) || !opf_is_on_cpu(tensor->device) ||
        (info->per_channel ? tensor->rank != 1 || tensor->shape[0] <= 0
                           : !opf_shape_is(tensor, primary->rank, primary->shape)))
        return false;
    opf_view_densely(tensor, info->per_channel ? (size_t)tensor->shape[0] : elements, view);
    return true;
}

OPF_PER_OP bool opf_lie_apart(const opf_view *a, const opf_view *b) {
    return (uintptr_t)b->data - (uintptr_t)a->data >= a->elements * a->element_size &&
           (uintptr_t)a->data - (uintptr_t)b->data >= b->elements * b->element_size;
}

OPF_PER_OP bool opf_has_own_memory(const opf_op *op, const opf_call *call, size_t output) {
    const opf_view *view = &call->output_views[output];
    OPF_FOR_ALL(i, op->input_count) {
        const opf_view *input = &call->input_views[i];
        if (!opf_lie_apart(view, input) &&
            !(op->in_place && op->inputs[i].per_channel == op->outputs[output].per_channel &&
              view->data == input->data && view->element_size == input->element_size))
            return false;
    }
    for (size_t i = 0; i < output; i++)
        if (!opf_lie_apart(view, &call->output_views[i]))
            return false;
    return true;
}

OPF_PER_OP bool opf_passes_short_way(const opf_op *op, opf_call *call, const void *attrs) {
    const opf_tensor *const *inputs = call->inputs, *const *outputs = call->outputs;
    const opf_tensor *primary = inputs[op->primary];
    const size_t elements = opf_plain_elements(primary);
    if (!elements || !opf_is_on_cpu(primary->device) ||
        (call->context && !opf_is_on_cpu(call->context->device)))
        return false;
    call->device = primary->device;
    opf_view_densely(primary, elements, &call->input_views[op->primary]);
    OPF_FOR_ALL(i, op->input_count)
        if (i != op->primary &&
            !opf_view_follower(&op->inputs[i], inputs[i], primary, elements, &call->input_views[i]))
            return false;
    OPF_FOR_ALL(i, op->output_count)
        if (!opf_view_follower(&op->outputs[i], outputs[i], primary, elements,
                               &call->output_views[i]) ||
            !opf_has_own_memory(op, call, i))
            return false;

    opf_result_shape results[OPF_MAX_OUTPUTS];
    if (opf_read_attr_fields(op, call, attrs, NULL) != OPF_OK ||
        opf_verify_inputs(op, call, results, NULL) != OPF_OK)
        return false;
    OPF_FOR_ALL(i, op->output_count)
        if (outputs[i]->dtype != results[i].dtype ||
            (op->outputs[i].per_channel && outputs[i]->shape[0] != results[i].sizes[0]))
            return false;
    return true;
}

OPF_PER_OP bool opf_has_plain_operands(const opf_op *op) {
    bool is_plain = true;
    OPF_FOR_ALL(i, op->input_count)
        is_plain &= !op->inputs[i].per_row && !op->inputs[i].single && !op->inputs[i].broadcast;
    OPF_FOR_ALL(i, op->output_count)
        is_plain &= !op->outputs[i].per_row && !op->outputs[i].single;
    return is_plain;
}

OPF_PER_OP opf_status opf_run_typed(const opf_op *op, opf_context *context,
                                    const opf_tensor *const *inputs, const void *attrs,
                                    const opf_tensor *const *outputs, opf_error *error) {
    const int level = op->cpu && opf_traits_of(op).is_generated && opf_has_plain_operands(op)
                          ? opf_isa_level_for(op->abi)
                          : -1;
    opf_call call;
    opf_call_begin(&call, op, context, inputs, outputs);
    if (level < 0 || !opf_passes_short_way(op, &call, attrs))
        return opf_call_typed(op, context, inputs, attrs, outputs, error);
    if (opf_traits_of(op).is_element_wise && opf_map_one_row(op, &call, level))
        return OPF_OK;
    return op->cpu->run(&call, error);
}

#endif
