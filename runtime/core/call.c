#include "core/call.h"

void opf_call_init(opf_call *call, const opf_op *op, opf_context *context,
                   const opf_tensor *const *inputs, const opf_tensor *const *outputs) {
    opf_call_begin(call, op, context, inputs, outputs);
    op->checks->attrs(call, NULL, NULL);
}

opf_status opf_call_verify(opf_call *call, opf_result_shape *results, opf_error *error) {
    return call->op->checks->inputs(call, results, error);
}

static inline opf_status check_outputs(const opf_call *call, const opf_result_shape *results,
                                       const opf_device_ops **device, opf_error *error) {
    OPF_TRY(call->op->checks->outputs(call, results, error));
    *device = &opf_cpu_device; /* asking for it would show in a small call */
    if (opf_same_device(call->device, (opf_device){OPF_CPU, 0}))
        return OPF_OK;
    return opf_device_find(call->device, device, error);
}

static inline opf_status check(opf_call *call, const opf_device_ops **device, opf_error *error) {
    opf_result_shape results[OPF_MAX_OUTPUTS];
    OPF_TRY(call->op->checks->operands(call, error));
    OPF_TRY(call->op->checks->inputs(call, results, error));
    return check_outputs(call, results, device, error);
}

opf_status opf_call_abandon(const opf_call *call, const opf_error *why, opf_error *error) {
    if (call->op->collective)
        call->op->collective->on_refusal(call, why);
    if (error)
        *error = *why;
    return why->status;
}

opf_status opf_call_run(opf_call *call, opf_error *error) {
    const opf_device_ops *device = NULL;
    opf_error why;
    if (check(call, &device, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    return device->launch(call, error);
}

opf_status opf_call_plan(opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(call->op->checks->operands(call, error));
    OPF_TRY(opf_call_verify(call, results, error));
    for (size_t i = 0; i < call->op->output_count; i++) {
        if (!opf_shape_is_known(results[i].rank, results[i].sizes))
            return OPF_REFUSE(error, "%s: %s has the shape %s, but every size must be known",
                              call->op->name, call->op->outputs[i].name,
                              opf_shape_phrase(results[i].rank, results[i].sizes).text);
    }
    return OPF_OK;
}

static opf_status view_outputs(opf_call *call, opf_error *error) {
    const opf_op *op = call->op;
    bool has_many_strides = false;
    for (size_t i = 0; i < op->output_count; i++) {
        OPF_TRY(opf_view_of_operand(op->name, op->outputs[i].name, call->outputs[i],
                                    &call->output_views[i], error));
        has_many_strides |= opf_view_has_many_strides(&call->output_views[i]);
        if (!opf_same_device(call->outputs[i]->device, call->device))
            return OPF_REFUSE(error, "%s: %s must be on %s", op->name, op->outputs[i].name,
                              opf_device_phrase(call->device).text);
    }
    /* An op that the first release built refuses those in this step, and in no later one. */
    return has_many_strides ? op->checks->operands(call, error) : OPF_OK;
}

opf_status opf_call_run_planned(opf_call *call, const opf_result_shape *results, opf_error *error) {
    const opf_device_ops *device = NULL;
    opf_error why;
    if (view_outputs(call, &why) != OPF_OK || check_outputs(call, results, &device, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    return device->launch(call, error);
}

static opf_status allocate_results(opf_call *call, opf_result_shape *results, opf_tensor **tensors,
                                   opf_error *error) {
    OPF_TRY(opf_call_plan(call, results, error));
    for (size_t i = 0; i < call->op->output_count; i++)
        OPF_TRY(opf_tensor_new(call->device, results[i].dtype, results[i].rank, results[i].sizes,
                               &tensors[i], error));
    return OPF_OK;
}

opf_status opf_call_run_allocating(opf_call *call, opf_tensor **results, opf_error *error) {
    opf_tensor *tensors[OPF_MAX_OUTPUTS] = {NULL};
    opf_error why;
    call->outputs = NULL;
    opf_result_shape shapes[OPF_MAX_OUTPUTS];
    opf_status status = allocate_results(call, shapes, tensors, &why);
    call->outputs = (const opf_tensor *const *)tensors;
    status = status == OPF_OK ? opf_call_run_planned(call, shapes, error)
                              : opf_call_abandon(call, &why, error);
    call->outputs = NULL;
    for (size_t i = 0; i < call->op->output_count; i++) {
        if (status == OPF_OK)
            results[i] = tensors[i];
        else
            opf_tensor_free(tensors[i]);
    }
    return status;
}

/* opf_call_run is spelled out again here, which saves a small call a frame. */
static inline opf_status run_typed(opf_call *call, const void *attrs, opf_error *error) {
    const opf_device_ops *device = NULL;
    opf_error why;
    if (call->op->checks->attrs(call, attrs, &why) != OPF_OK ||
        check(call, &device, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    return device->launch(call, error);
}

opf_status opf_call_typed(const opf_op *op, opf_context *context, const opf_tensor *const *inputs,
                          const void *attrs, const opf_tensor *const *outputs, opf_error *error) {
    if (op->abi != OPF_LIBRARY_ABI)
        return opf_check_abi(op->abi, op->name, error);
    opf_call call;
    opf_call_begin(&call, op, context, inputs, outputs);
    return run_typed(&call, attrs, error);
}

opf_status opf_call_typed_open(const opf_op *op, opf_context *context,
                               const opf_tensor *const *inputs, const opf_tensor *const *rest,
                               size_t rest_count, const void *attrs,
                               const opf_tensor *const *outputs, opf_error *error) {
    OPF_TRY(opf_check_abi(op->abi, op->name, error));
    const opf_tensor *all[OPF_MAX_INPUTS] = {NULL};
    opf_call call;
    opf_call_begin(&call, op, context, all, outputs);
    const size_t least = opf_least_inputs(op);
    while (call.input_count > least && !inputs[call.input_count - 1])
        call.input_count--;
    if (rest_count > OPF_MAX_INPUTS - call.input_count) {
        opf_error why;
        opf_refuse_count(op, true, call.input_count + rest_count, &why);
        return opf_call_abandon(&call, &why, error);
    }
    for (size_t i = 0; i < call.input_count; i++)
        all[i] = inputs[i];
    for (size_t i = 0; rest && i < rest_count; i++)
        all[call.input_count + i] = rest[i];
    call.input_count += rest_count;
    return run_typed(&call, attrs, error);
}
