#include "core/call.h"

#include "core/attr.h"
#include "core/dtype.h"

#include <math.h>
#include <string.h>

void opf_call_init(opf_call *call, const opf_op *op, opf_context *context,
                   const opf_tensor *const *inputs, const opf_tensor *const *outputs) {
    call->op = op;
    call->context = context;
    call->inputs = inputs;
    call->input_count = op->input_count;
    call->outputs = outputs;
    call->state = NULL;
    for (size_t i = 0; i < op->attr_count; i++) {
        call->attrs[i] = op->attrs[i].initial;
        if (op->attrs[i].kind == OPF_ATTR_TYPE)
            call->attrs[i].integer = OPF_NO_DTYPE;
    }
}

int opf_call_channel_axis(const opf_call *call) {
    const opf_layout_info *layout = &call->op->layout;
    if (layout->channels_first && call->attrs[layout->attr].integer == layout->channels_first)
        return 1;
    return call->inputs[call->op->primary]->rank - 1;
}

opf_channel_split opf_call_split(const opf_call *call) {
    const opf_tensor *primary = call->inputs[call->op->primary];
    const int channel_axis = opf_call_channel_axis(call);
    opf_channel_split split = {1, (size_t)primary->shape[channel_axis], 1};
    for (int axis = 0; axis < channel_axis; axis++)
        split.outer *= (size_t)primary->shape[axis];
    for (int axis = channel_axis + 1; axis < primary->rank; axis++)
        split.inner *= (size_t)primary->shape[axis];
    return split;
}

/* An op with no operand but host inputs runs on the CPU, whatever the context. */
static opf_status view_operands(opf_call *call, opf_error *error) {
    const opf_op *op = call->op;
    const opf_device cpu = {OPF_CPU, 0};
    const opf_tensor *first = NULL;
    const char *first_name = NULL;
    const size_t count = call->input_count + (call->outputs ? op->output_count : 0);
    for (size_t i = 0; i < count; i++) {
        const bool is_input = i < call->input_count;
        const size_t index = is_input ? i : i - call->input_count;
        const opf_operand_info *info = is_input ? opf_input_info(op, i) : &op->outputs[index];
        const opf_tensor *tensor = (is_input ? call->inputs : call->outputs)[index];
        opf_view *view = &(is_input ? call->input_views : call->output_views)[index];
        OPF_TRY(opf_view_of(op->name, info->name, tensor, view, error));
        if (!tensor) /* refused above, which analysers cannot see */
            __builtin_unreachable();
        if (info->on_host) {
            if (!opf_same_device(tensor->device, cpu))
                return OPF_REFUSE(error, "%s: %s is on %s, but must be in CPU memory", op->name,
                                  info->name, opf_device_phrase(tensor->device).text);
        } else if (!first) {
            first = tensor;
            first_name = info->name;
        } else if (!opf_same_device(tensor->device, first->device)) {
            return OPF_REFUSE(error, "%s: %s is on %s, but %s is on %s; all must be on one device",
                              op->name, info->name, opf_device_phrase(tensor->device).text,
                              first_name, opf_device_phrase(first->device).text);
        }
    }
    const opf_device of_context = call->context ? call->context->device : cpu;
    call->device = first ? first->device : op->output_count ? of_context : cpu;
    if (first && call->context && !opf_same_device(call->device, of_context))
        return OPF_REFUSE(error, "%s: %s is on %s, but the context is for %s", op->name, first_name,
                          opf_device_phrase(call->device).text, opf_device_phrase(of_context).text);
    return OPF_OK;
}

static opf_dtype dtype_of(const opf_call *call, const opf_operand_info *operand) {
    return operand->dtype ? operand->dtype : (opf_dtype)call->attrs[operand->type_attr].integer;
}

static opf_status refuse_input_type(const opf_call *call, size_t index, opf_error *error) {
    const opf_op *op = call->op;
    const opf_operand_info *input = opf_input_info(op, index);
    const char *found = opf_dtypes[call->inputs[index]->dtype].name;
    const char *wanted = opf_dtypes[dtype_of(call, input)].name;
    if (input->dtype)
        return OPF_REFUSE(error, "%s: %s is %s, but must be %s", op->name, input->name, found,
                          wanted);
    const char *attr = op->attrs[input->type_attr].name;
    for (size_t i = 0; i < index && i < op->input_count; i++)
        if (!op->inputs[i].dtype && !op->inputs[i].any_type &&
            op->inputs[i].type_attr == input->type_attr)
            return OPF_REFUSE(error, "%s: %s is %s, but %s is %s, and both must have the type %s",
                              op->name, input->name, found, op->inputs[i].name, wanted, attr);
    return OPF_REFUSE(error, "%s: %s is %s, but its type %s was set to %s", op->name, input->name,
                      found, attr, wanted);
}

static opf_status infer_types(opf_call *call, opf_error *error) {
    const opf_op *op = call->op;
    for (size_t i = 0; i < call->input_count; i++) {
        const opf_operand_info *input = opf_input_info(op, i);
        if (input->any_type)
            continue;
        const opf_dtype expected = dtype_of(call, input);
        if (!expected)
            call->attrs[input->type_attr].integer = call->inputs[i]->dtype;
        else if (expected != call->inputs[i]->dtype)
            return refuse_input_type(call, i, error);
    }
    for (size_t i = 0; i < op->output_count; i++) {
        const size_t attr = op->outputs[i].type_attr;
        if (!dtype_of(call, &op->outputs[i]))
            call->attrs[attr].integer =
                call->outputs ? call->outputs[i]->dtype : op->attrs[attr].initial.integer;
    }
    for (size_t i = call->input_count; i < op->input_count; i++) { /* any type will do for these */
        const size_t attr = op->inputs[i].type_attr;
        if (!op->inputs[i].any_type && !dtype_of(call, &op->inputs[i]))
            call->attrs[attr].integer = op->attrs[attr].types[0];
    }
    return OPF_OK;
}

/* The generator has checked the defaults, and these select no kernel. */
static bool is_plain_default(const opf_attr_info *attr, opf_attr_value value) {
    if (attr->kind == OPF_ATTR_INTS)
        return value.list.count == 0;
    return !attr->choice_count && !attr->required && value.integer == attr->initial.integer;
}

static opf_status select_variant(opf_call *call, opf_error *error) {
    const opf_op *op = call->op;
    size_t variant = 0;
    for (size_t i = 0; i < op->attr_count; i++) {
        const opf_attr_value value = call->attrs[i];
        if (is_plain_default(&op->attrs[i], value))
            continue;
        size_t choice = 0;
        OPF_TRY(opf_attr_check(op, &op->attrs[i], value, &choice, error));
        if (op->selectors >> i & 1)
            variant = variant * op->attrs[i].choice_count + choice;
        /* The fast bf16 store relies on NaNs that have no payload in their low bits. */
        if (op->attrs[i].kind == OPF_ATTR_FLOAT && value.real != value.real)
            call->attrs[i].real = NAN;
    }
    call->variant = variant;
    return OPF_OK;
}

opf_status opf_call_verify(opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(infer_types(call, error));
    OPF_TRY(select_variant(call, error));
    for (size_t i = 0; i < call->op->output_count; i++)
        results[i].dtype = dtype_of(call, &call->op->outputs[i]);
    return call->op->verify(call, results, error);
}

static inline opf_status check_outputs(const opf_call *call, const opf_result_shape *results,
                                       const opf_device_ops **device, opf_error *error) {
    const opf_op *op = call->op;
    for (size_t i = 0; i < op->output_count; i++) {
        const opf_tensor *output = call->outputs[i];
        const opf_result_shape *result = &results[i];
        if (output->dtype != result->dtype || !opf_shape_is(output, result->rank, result->sizes))
            return OPF_REFUSE(error, "%s: %s is %s %s, but the result is %s %s", op->name,
                              op->outputs[i].name, opf_dtypes[output->dtype].name,
                              opf_shape_of(output).text, opf_dtypes[result->dtype].name,
                              opf_shape_phrase(result->rank, result->sizes).text);
    }
    OPF_TRY(opf_call_check_memory(call, error));
    return opf_device_find(call->device, device, error);
}

static opf_status check(opf_call *call, const opf_device_ops **device, opf_error *error) {
    opf_result_shape results[OPF_MAX_OUTPUTS];
    OPF_TRY(view_operands(call, error));
    OPF_TRY(opf_call_verify(call, results, error));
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
    OPF_TRY(view_operands(call, error));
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
    for (size_t i = 0; i < op->output_count; i++) {
        OPF_TRY(opf_view_of(op->name, op->outputs[i].name, call->outputs[i], &call->output_views[i],
                            error));
        if (!opf_same_device(call->outputs[i]->device, call->device))
            return OPF_REFUSE(error, "%s: %s must be on %s", op->name, op->outputs[i].name,
                              opf_device_phrase(call->device).text);
    }
    return OPF_OK;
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

/* A field past struct_size is newer than the caller, and keeps its default. */
static opf_status read_attrs(opf_call *call, const char *fields, opf_error *error) {
    const opf_op *op = call->op;
    size_t size = 0;
    memcpy(&size, fields, sizeof size);
    if (size < sizeof size || size > op->attrs_size)
        return OPF_REFUSE(error,
                          "%s: attrs.struct_size is %zu, but must be from %zu to %zu; start from "
                          "the op's ATTRS_INIT macro, and link the library that the header is from",
                          op->name, size, sizeof size, op->attrs_size);
    for (size_t i = 0; i < op->attr_count; i++) {
        const opf_attr_info *attr = &op->attrs[i];
        const char *field = fields + attr->offset;
        if (attr->kind == OPF_ATTR_ENUM && attr->offset + sizeof(int) <= size) {
            int number = 0;
            memcpy(&number, field, sizeof number);
            call->attrs[i].integer = number;
        } else if (attr->kind == OPF_ATTR_INTS) {
            if (attr->offset + sizeof(opf_int_list) <= size)
                memcpy(&call->attrs[i], field, sizeof(opf_int_list));
        } else if (attr->offset && attr->offset + sizeof(int64_t) <= size) {
            memcpy(&call->attrs[i], field, sizeof(int64_t));
        }
    }
    return OPF_OK;
}

static inline opf_status run_typed(opf_call *call, const void *attrs, opf_error *error) {
    opf_error why;
    if (attrs && read_attrs(call, attrs, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    return opf_call_run(call, error);
}

opf_status opf_call_typed(const opf_op *op, opf_context *context, const opf_tensor *const *inputs,
                          const void *attrs, const opf_tensor *const *outputs, opf_error *error) {
    if (op->abi != OPF_LIBRARY_ABI)
        return opf_check_abi(op->abi, op->name, error);
    opf_call call;
    opf_call_init(&call, op, context, inputs, outputs);
    return run_typed(&call, attrs, error);
}

opf_status opf_call_typed_open(const opf_op *op, opf_context *context,
                               const opf_tensor *const *inputs, const opf_tensor *const *rest,
                               size_t rest_count, const void *attrs,
                               const opf_tensor *const *outputs, opf_error *error) {
    OPF_TRY(opf_check_abi(op->abi, op->name, error));
    const opf_tensor *all[OPF_MAX_INPUTS] = {NULL};
    opf_call call;
    opf_call_init(&call, op, context, all, outputs);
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
