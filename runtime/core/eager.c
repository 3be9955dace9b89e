#include "opforge/eager.h"

#include "core/attr.h"
#include "core/call.h"
#include "core/callable.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct held_input {
    opf_tensor tensor;
    int64_t shape[OPF_MAX_RANK], strides[OPF_MAX_RANK];
} held_input;

struct opf_eager {
    const opf_op *op;
    opf_callable *function; /* in place of op */
    opf_context *context;
    size_t input_count;
    held_input held[OPF_MAX_INPUTS];
    const opf_tensor *inputs[OPF_MAX_INPUTS];
    bool is_set[OPF_MAX_ATTRS];
    opf_attr_value attrs[OPF_MAX_ATTRS]; /* own their strings and lists */
    uint64_t state;
};

static const opf_callable_ops *_Atomic functions;

void opf_eager_use_functions(const opf_callable_ops *ops) {
    functions = ops;
}

opf_status opf_eager_new(opf_context *context, const char *op_name, opf_eager **eager,
                         opf_error *error) {
    if (!eager)
        return OPF_REFUSE(error, "opf_eager_new: eager is NULL");
    *eager = NULL;
    const opf_op *op = NULL;
    opf_callable *function = NULL;
    if (op_name && functions)
        OPF_TRY(functions->open(context, op_name, &function, error));
    if (!function)
        OPF_TRY(opf_op_find(op_name, &op, error));
    *eager = calloc(1, sizeof **eager);
    if (!*eager && function)
        functions->close(function);
    if (!*eager)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "opf_eager_new: out of memory");
    (*eager)->op = op;
    (*eager)->function = function;
    (*eager)->context = context;
    return OPF_OK;
}

void opf_eager_free(opf_eager *eager) {
    if (eager && eager->function)
        functions->close(eager->function);
    for (size_t i = 0; eager && eager->op && i < eager->op->attr_count; i++)
        if (eager->is_set[i])
            opf_attr_release(&eager->op->attrs[i], eager->attrs[i]);
    free(eager);
}

static opf_status check_handle(const opf_eager *eager, opf_error *error) {
    return eager ? OPF_OK : OPF_REFUSE(error, "the opf_eager is NULL");
}

static opf_status find_attr(const opf_eager *eager, const char *name, size_t *index,
                            opf_error *error) {
    OPF_TRY(check_handle(eager, error));
    if (eager->function)
        return OPF_FAIL(error, OPF_NOT_FOUND, "a function has no attributes");
    return opf_attr_find(eager->op, name, index, error);
}

opf_status opf_eager_add_input(opf_eager *eager, const opf_tensor *input, opf_error *error) {
    OPF_TRY(check_handle(eager, error));
    if (eager->function)
        return functions->add_input(eager->function, input, error);
    const opf_op *op = eager->op;
    const size_t index = eager->input_count;
    if (index == opf_most_inputs(op))
        return opf_refuse_count(op, true, index + 1, error);
    size_t elements = 0;
    OPF_TRY(
        opf_check_description(op->name, opf_input_info(op, index)->name, input, &elements, error));

    held_input *held = &eager->held[index];
    for (int axis = 0; axis < input->rank; axis++) {
        held->shape[axis] = input->shape[axis];
        held->strides[axis] = input->strides ? input->strides[axis] : 0;
    }
    held->tensor = *input;
    held->tensor.shape = held->shape;
    held->tensor.strides = input->strides ? held->strides : NULL;
    eager->inputs[eager->input_count++] = &held->tensor;
    return OPF_OK;
}

static void keep(opf_eager *eager, size_t index, opf_attr_value value) {
    if (eager->is_set[index])
        opf_attr_release(&eager->op->attrs[index], eager->attrs[index]);
    eager->attrs[index] = value;
    eager->is_set[index] = true;
}

static opf_status set(opf_eager *eager, const char *name, opf_attr_kind kind, opf_attr_value value,
                      opf_error *error) {
    static const char *const kinds[] = {
        [OPF_ATTR_TYPE] = "a type",     [OPF_ATTR_ENUM] = "a name",
        [OPF_ATTR_INT] = "an integer",  [OPF_ATTR_FLOAT] = "a float",
        [OPF_ATTR_STRING] = "a string", [OPF_ATTR_INTS] = "a list of integers",
    };
    size_t index = 0, choice = 0;
    OPF_TRY(find_attr(eager, name, &index, error));
    const opf_attr_info *attr = &eager->op->attrs[index];
    if (attr->kind != kind)
        return OPF_REFUSE(error, "%s: %s takes %s, but was given %s", eager->op->name, name,
                          kinds[attr->kind], kinds[kind]);
    OPF_TRY(opf_attr_check(eager->op, attr, value, &choice, error));
    if (kind == OPF_ATTR_INTS) {
        int64_t *items = calloc(value.list.count + 1, sizeof *items);
        if (!items)
            return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "%s: out of memory for %s",
                            eager->op->name, name);
        for (size_t i = 0; i < value.list.count; i++)
            items[i] = value.list.items[i];
        value.list.items = items;
    }
    keep(eager, index, value);
    return OPF_OK;
}

opf_status opf_eager_set_type(opf_eager *eager, const char *attr, opf_dtype value,
                              opf_error *error) {
    return set(eager, attr, OPF_ATTR_TYPE, (opf_attr_value){.integer = value}, error);
}

opf_status opf_eager_set_int(opf_eager *eager, const char *attr, int64_t value, opf_error *error) {
    return set(eager, attr, OPF_ATTR_INT, (opf_attr_value){.integer = value}, error);
}

opf_status opf_eager_set_float(opf_eager *eager, const char *attr, double value, opf_error *error) {
    return set(eager, attr, OPF_ATTR_FLOAT, (opf_attr_value){.real = value}, error);
}

opf_status opf_eager_set_ints(opf_eager *eager, const char *attr, const int64_t *values,
                              size_t count, opf_error *error) {
    return set(eager, attr, OPF_ATTR_INTS, (opf_attr_value){.list = {values, count}}, error);
}

opf_status opf_eager_set_attr(opf_eager *eager, const char *attr, const char *text,
                              opf_error *error) {
    size_t index = 0;
    opf_attr_value value;
    OPF_TRY(find_attr(eager, attr, &index, error));
    OPF_TRY(opf_attr_parse(eager->op, &eager->op->attrs[index], text, &value, error));
    keep(eager, index, value);
    return OPF_OK;
}

static opf_status start_call(opf_eager *eager, bool outputs_fit, size_t output_count,
                             opf_call *call, opf_error *error) {
    const opf_op *op = eager->op;
    opf_call_init(call, op, eager->context, eager->inputs, NULL);
    for (size_t i = 0; i < op->attr_count; i++)
        if (eager->is_set[i])
            call->attrs[i] = eager->attrs[i];
    call->input_count = eager->input_count;
    call->state = &eager->state;
    const bool inputs_fit = eager->input_count >= opf_least_inputs(op);
    if (inputs_fit && outputs_fit)
        return OPF_OK;
    opf_error why;
    opf_refuse_count(op, !inputs_fit, inputs_fit ? output_count : eager->input_count, &why);
    return opf_call_abandon(call, &why, error);
}

opf_status opf_eager_execute(opf_eager *eager, opf_tensor **results, size_t *count,
                             opf_error *error) {
    OPF_TRY(check_handle(eager, error));
    if (!count)
        return OPF_REFUSE(error, "opf_eager_execute: count is NULL");
    if (eager->function)
        return functions->execute(eager->function, results, count, error);
    const size_t room = results ? *count : 0;
    opf_call call;
    OPF_TRY(start_call(eager, room >= eager->op->output_count, room, &call, error));
    OPF_TRY(opf_call_run_allocating(&call, results, error));
    *count = eager->op->output_count;
    return OPF_OK;
}

opf_status opf_eager_execute_into(opf_eager *eager, const opf_tensor *const *outputs, size_t count,
                                  opf_error *error) {
    OPF_TRY(check_handle(eager, error));
    if (eager->function)
        return functions->execute_into(eager->function, outputs, count, error);
    const size_t room = outputs ? count : 0;
    opf_call call;
    OPF_TRY(start_call(eager, room == eager->op->output_count, room, &call, error));
    call.outputs = outputs;
    return opf_call_run(&call, error);
}
