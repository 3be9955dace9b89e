/* Checking and planning a small collective takes as long as the exchange. So a group remembers the
 * plans of a few typed calls, and runs one whenever the very same call comes again. */
#ifndef OPF_COLLECTIVES_REPEAT_H
#define OPF_COLLECTIVES_REPEAT_H

#include "collectives/digest.h"
#include "cpu/typed.h"

/* Returns whether the group of that key remembered the call, and has run it. If not, it may
 * remember the plan that this thread runs next, until opf_end_repeatable. */
OPF_API bool opf_repeat_call(opf_context *context, int64_t key, uint64_t identity,
                             opf_status *status, opf_error *error);
OPF_API void opf_end_repeatable(void);

OPF_PER_OP bool opf_add_identity(const opf_tensor *tensor, uint64_t place, uint64_t *identity) {
    if (!tensor || !opf_is_plainly_described(tensor) || !opf_is_on_cpu(tensor->device) ||
        (unsigned)tensor->rank > OPF_MAX_RANK)
        return false;
    *identity += opf_digest_term(place, (int64_t)(uintptr_t)tensor->data) +
                 opf_digest_term(place + 1, (int64_t)tensor->dtype * 256 + tensor->rank);
    for (int axis = 0; axis < tensor->rank; axis++)
        *identity += opf_digest_term(place + 2 + (uint64_t)axis, tensor->shape[axis]);
    return true;
}

/* A hash of all that the checks and the plan follow from. 0 if the call is not to be remembered:
 * its attributes may point to memory that changes, though on the CPU a hint is not read. */
OPF_PER_OP uint64_t opf_identity_of(const opf_op *op, const opf_call *call) {
    enum { OP = OPF_MAX_ATTRS, CONTEXT, MODE, INPUT, OUTPUT = INPUT + 2 + OPF_MAX_RANK };
    uint64_t identity = opf_digest_term(OP, (int64_t)(uintptr_t)op) +
                        opf_digest_term(CONTEXT, (int64_t)(uintptr_t)call->context) +
                        opf_digest_term(MODE, opf_call_float_mode(op, call));
    OPF_FOR_ALL(i, op->attr_count) {
        const opf_attr_kind kind = op->attrs[i].kind;
        if (kind == OPF_ATTR_INTS ? call->attrs[i].list.count > 0
                                  : kind == OPF_ATTR_STRING && (int)i != op->collective->hint)
            return 0;
        identity += kind == OPF_ATTR_INTS ? 0 : opf_digest_term(i, call->attrs[i].integer);
    }
    const bool is_plain = opf_add_identity(call->inputs[0], INPUT, &identity) &&
                          opf_add_identity(call->outputs[0], OUTPUT, &identity);
    return is_plain ? identity : 0;
}

/* The body of a collective's typed function. */
OPF_PER_OP opf_status opf_run_typed_collective(const opf_op *op, opf_context *context,
                                               const opf_tensor *const *inputs, const void *attrs,
                                               const opf_tensor *const *outputs, opf_error *error) {
    const opf_collective_info *roles = op->collective;
    opf_call call;
    opf_status status = OPF_OK;
    opf_call_begin(&call, op, context, inputs, outputs);
    call.device = (opf_device){OPF_CPU, 0};
    if (op->input_count == 1 && op->output_count == 1 && !roles->finishes_on_rows && context &&
        opf_is_on_cpu(context->device) && opf_read_attr_fields(op, &call, attrs, NULL) == OPF_OK &&
        opf_repeat_call(context, roles->key == OPF_NO_ATTR ? 0 : call.attrs[roles->key].integer,
                        opf_identity_of(op, &call), &status, error))
        return status;
    status = opf_run_typed(op, context, inputs, attrs, outputs, error);
    opf_end_repeatable();
    return status;
}

#endif
