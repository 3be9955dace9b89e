/* Checking and planning a small collective takes as long as the exchange. So a group remembers the
 * plans of a few typed calls, and runs one whenever the very same call comes again. */
#ifndef OPF_COLLECTIVES_REPEAT_H
#define OPF_COLLECTIVES_REPEAT_H

#include "collectives/digest.h"
#include "collectives/remembered.h"
#include "cpu/typed.h"

/* Returns whether the group of that key remembered the call, and has run it. If not, it may
 * remember the plan that this thread runs next, until opf_end_repeatable. */
OPF_API bool opf_repeat_call(opf_context *context, int64_t key, const opf_call_facts *facts,
                             opf_status *status, opf_error *error);
OPF_API void opf_end_repeatable(void);

OPF_PER_OP bool opf_is_repeatable_tensor(const opf_tensor *tensor) {
    return tensor && tensor->shape && !tensor->strides && opf_is_on_cpu(tensor->device) &&
           (unsigned)tensor->rank <= OPF_MAX_RANK;
}

OPF_PER_OP int64_t *opf_note_tensor(const opf_tensor *tensor, int64_t *next) {
    *next++ = (int64_t)(uintptr_t)tensor->data;
    *next++ = (int64_t)((uint64_t)tensor->rank << 32 | (uint32_t)tensor->dtype);
    for (int axis = 0; axis < tensor->rank; axis++)
        *next++ = tensor->shape[axis];
    return next;
}

/* False if the call is not to be remembered: its attributes may point to memory that changes,
 * though on the CPU a hint is not read. */
OPF_PER_OP bool opf_note_facts(const opf_op *op, const opf_call *call, opf_call_facts *facts) {
    if (!opf_is_repeatable_tensor(call->inputs[0]) || !opf_is_repeatable_tensor(call->outputs[0]))
        return false;
    facts->op = op;
    int64_t *next = facts->words;
    *next++ = (int64_t)(uintptr_t)call->context;
    *next++ = opf_call_float_mode(op, call);
    OPF_FOR_ALL(i, op->attr_count) {
        const opf_attr_kind kind = op->attrs[i].kind;
        if (kind == OPF_ATTR_INTS ? call->attrs[i].list.count > 0
                                  : kind == OPF_ATTR_STRING && (int)i != op->collective->hint)
            return false;
        if (kind != OPF_ATTR_INTS && op->attrs[i].offset)
            *next++ = call->attrs[i].integer;
    }
    next = opf_note_tensor(call->outputs[0], opf_note_tensor(call->inputs[0], next));
    facts->count = (size_t)(next - facts->words);
    return true;
}

/* The body of a collective's typed function. */
OPF_PER_OP opf_status opf_run_typed_collective(const opf_op *op, opf_context *context,
                                               const opf_tensor *const *inputs, const void *attrs,
                                               const opf_tensor *const *outputs, opf_error *error) {
    const opf_collective_info *roles = op->collective;
    opf_call call;
    opf_call_facts facts;
    opf_status status = OPF_OK;
    opf_call_begin(&call, op, context, inputs, outputs);
    call.device = (opf_device){OPF_CPU, 0};
    if (op->input_count == 1 && op->output_count == 1 && !roles->finishes_on_rows && context &&
        opf_is_on_cpu(context->device) && opf_read_attr_fields(op, &call, attrs, NULL) == OPF_OK &&
        opf_note_facts(op, &call, &facts) &&
        opf_repeat_call(context, roles->key == OPF_NO_ATTR ? 0 : call.attrs[roles->key].integer,
                        &facts, &status, error))
        return status;
    status = opf_run_typed(op, context, inputs, attrs, outputs, error);
    opf_end_repeatable();
    return status;
}

#endif
