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

/* How many elements a kernel's other operand has, or 0 if it is not for the short way. The verifier
 * will compare a per-channel one with the channels, and a broadcast one with the primary input. */
OPF_PER_OP size_t opf_follower_elements(const opf_operand_info *info, const opf_tensor *tensor,
                                        const opf_tensor *primary, size_t elements) {
    if (info->single)
        return tensor->rank == 0 && opf_has_aligned_data(tensor);
    if (info->broadcast)
        return opf_plain_elements(tensor);
    if (!opf_is_plainly_described(tensor))
        return 0;
    if (info->per_channel)
        return tensor->rank == 1 && tensor->shape[0] > 0 ? (size_t)tensor->shape[0] : 0;
    if (!opf_shape_is(tensor, primary->rank - info->per_row, primary->shape))
        return 0;
    return info->per_row ? opf_plain_elements(tensor) : elements;
}

OPF_PER_OP bool opf_view_follower(const opf_operand_info *info, const opf_tensor *tensor,
                                  const opf_tensor *primary, size_t elements, opf_view *view) {
    const size_t own = tensor ? opf_follower_elements(info, tensor, primary, elements) : 0;
    if (!own || !opf_is_on_cpu(tensor->device))
        return false;
    opf_view_densely(tensor, own, view);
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

OPF_PER_OP opf_status opf_run_typed(const opf_op *op, opf_context *context,
                                    const opf_tensor *const *inputs, const void *attrs,
                                    const opf_tensor *const *outputs, opf_error *error) {
    const int level = op->cpu && opf_traits_of(op).is_generated ? opf_isa_level_for(op->abi) : -1;
    opf_call call;
    opf_call_begin(&call, op, context, inputs, outputs);
    if (level < 0 || !opf_passes_short_way(op, &call, attrs))
        return opf_call_typed(op, context, inputs, attrs, outputs, error);
    if (opf_traits_of(op).is_element_wise && opf_map_one_row(op, &call, level))
        return OPF_OK;
    return op->cpu->run(&call, error);
}

#endif
