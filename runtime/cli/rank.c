#include "cli/rank.h"

#include "cli/flags.h"
#include "core/attr.h"
#include "core/device.h"

#include <string.h>

opf_status move_tensor(opf_context *context, opf_device device, opf_tensor **tensor,
                       opf_error *error) {
    opf_tensor *from = *tensor;
    if (opf_same_device(from->device, device))
        return OPF_OK;
    opf_tensor *to = NULL;
    OPF_TRY(opf_tensor_new(device, from->dtype, from->rank, from->shape, &to, error));
    *tensor = to;
    const opf_status status = opf_tensor_copy(context, from, to, error);
    opf_tensor_free(from);
    return status;
}

opf_status rank_role_value(const opf_op *op, int role, const run_options *options,
                           opf_attr_value *value, opf_error *error) {
    *value = (opf_attr_value){.integer = 0};
    if (role == OPF_NO_ATTR)
        return OPF_OK;
    const opf_attr_info *attr = &op->attrs[role];
    *value = attr->initial;
    for (size_t i = 0; i < options->attr_names.count; i++)
        if (strcmp(options->attr_names.items[i], attr->name) == 0)
            OPF_TRY(opf_attr_parse(op, attr, options->attr_values.items[i], value, error));
    return OPF_OK;
}

/* The group's size need not be given, and the group answers to whichever key is. */
static opf_status join_group(rank_call *call, const run_options *options, opf_error *error) {
    const opf_op *op = call->op;
    const opf_collective_info *roles = op->collective;
    OPF_TRY(opf_eager_set_int(call->eager, op->attrs[roles->size].name, opf_group_size(call->group),
                              error));
    opf_attr_value key;
    OPF_TRY(rank_role_value(op, roles->key, options, &key, error));
    return opf_context_set_group(call->context, key.integer, call->group, error);
}

static opf_dtype chosen_type(const opf_op *op, size_t index, const run_options *options) {
    const opf_operand_info *input = &op->inputs[index];
    opf_dtype chosen = OPF_NO_DTYPE;
    for (size_t i = 0; !input->dtype && !input->any_type && i < options->attr_names.count; i++)
        if (strcmp(options->attr_names.items[i], op->attrs[input->type_attr].name) == 0)
            chosen = opf_dtype_from_name(options->attr_values.items[i]);
    return chosen;
}

opf_status rank_prepare(rank_call *call, const opf_op *op, const run_options *options, size_t rank,
                        opf_error *error) {
    call->op = op;
    OPF_TRY(opf_context_new(options->device, &call->context, error));
    OPF_TRY(opf_context_set_threads(call->context, options->threads, error));
    OPF_TRY(opf_eager_new(call->context, op->name, &call->eager, error));
    if (call->group)
        OPF_TRY(join_group(call, options, error));
    for (size_t i = 0; i < options->attr_names.count; i++)
        OPF_TRY(opf_eager_set_attr(call->eager, options->attr_names.items[i],
                                   options->attr_values.items[i], error));
    for (size_t i = 0; i < op->input_count; i++) {
        const char *path = options->inputs.items[rank * op->input_count + i];
        const npy_guests guests =
            guests_for_input(options->guests, op, i, chosen_type(op, i, options));
        OPF_TRY(npy_read(path, guests, &call->inputs[i], error));
        if (!op->inputs[i].on_host)
            OPF_TRY(move_tensor(call->context, options->device, &call->inputs[i], error));
        OPF_TRY(opf_eager_add_input(call->eager, call->inputs[i], error));
    }
    return OPF_OK;
}

static opf_status execute(rank_call *call, opf_error *error) {
    size_t count = OPF_MAX_OUTPUTS;
    OPF_TRY(opf_eager_execute(call->eager, call->results, &count, error));
    for (size_t i = 0; i < count; i++)
        OPF_TRY(move_tensor(call->context, (opf_device){OPF_CPU, 0}, &call->results[i], error));
    return OPF_OK;
}

void rank_run(rank_call *call) {
    call->status = execute(call, &call->error);
}

void rank_release(rank_call *call) {
    for (size_t i = 0; i < OPF_MAX_INPUTS; i++)
        opf_tensor_free(call->inputs[i]);
    for (size_t i = 0; i < OPF_MAX_OUTPUTS; i++)
        opf_tensor_free(call->results[i]);
    opf_eager_free(call->eager);
    opf_group_free(call->group);
    opf_context_free(call->context);
}
