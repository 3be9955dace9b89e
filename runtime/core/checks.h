/* The checks that every call passes. Each op has its own copy, made by OPF_DEFINE_CHECKS, in which
 * the compiler knows the op's description and leaves only the tests that apply to it. */
#ifndef OPF_CORE_CHECKS_H
#define OPF_CORE_CHECKS_H

#include "core/attr.h"
#include "core/call.h"
#include "core/refusals.h"

#include <string.h>

/* Defines the opf_op_checks called name, for the op's constant description. */
#define OPF_DEFINE_CHECKS(name, op)                                                                \
    extern const opf_op op;                                                                        \
    static opf_status name##_attrs(opf_call *call, const void *attrs, opf_error *error) {          \
        return opf_read_attr_fields(&(op), call, attrs, error);                                    \
    }                                                                                              \
    static opf_status name##_operands(opf_call *call, opf_error *error) {                          \
        return opf_view_operands(&(op), call, error);                                              \
    }                                                                                              \
    static opf_status name##_inputs(opf_call *call, opf_result_shape *results, opf_error *error) { \
        return opf_verify_inputs(&(op), call, results, error);                                     \
    }                                                                                              \
    static opf_status name##_outputs(const opf_call *call, const opf_result_shape *results,        \
                                     opf_error *error) {                                           \
        return opf_check_outputs(&(op), call, results, error);                                     \
    }                                                                                              \
    static const opf_op_checks name = {name##_attrs, name##_operands, name##_inputs, name##_outputs}

OPF_PER_OP size_t opf_given_inputs(const opf_op *op, const opf_call *call) {
    const opf_operand_info *last = op->input_count ? &op->inputs[op->input_count - 1] : NULL;
    if (!last || !(last->optional || last->variadic))
        return op->input_count;
    return call->input_count < OPF_MAX_INPUTS ? call->input_count : OPF_MAX_INPUTS;
}

/* ---- The attrs struct of a typed call */

/* A field past struct_size is newer than the caller, and keeps its default. */
OPF_PER_OP opf_status opf_read_attr_fields(const opf_op *op, opf_call *call, const char *fields,
                                           opf_error *error) {
    size_t size = 0;
    if (fields)
        memcpy(&size, fields, sizeof size);
    const bool is_refused = fields && (size < sizeof size || size > op->attrs_size);
    const size_t given = is_refused ? 0 : size;
    OPF_FOR_ALL(i, op->attr_count) {
        const opf_attr_info *attr = &op->attrs[i];
        const size_t bytes = attr->kind == OPF_ATTR_ENUM   ? sizeof(int)
                             : attr->kind == OPF_ATTR_INTS ? sizeof(opf_int_list)
                                                           : sizeof(int64_t);
        if (!fields || !attr->offset || attr->offset + bytes > given) {
            call->attrs[i] = opf_attr_at_start(attr);
        } else if (attr->kind == OPF_ATTR_ENUM) {
            int number = 0;
            memcpy(&number, fields + attr->offset, sizeof number);
            /* Source from before the order existed may give sizeof, and leave the field 0. */
            const bool is_order = op->collective && op->collective->order_plus_1 == i + 1;
            call->attrs[i].integer = is_order && !number ? opf_attr_at_start(attr).integer : number;
        } else {
            memcpy(&call->attrs[i], fields + attr->offset, bytes);
        }
    }
    return is_refused ? opf_refuse_struct_size(op, size, error) : OPF_OK;
}

/* ---- Views and devices */

/* The first operand that is not a host input. It decides the call's device. */
typedef struct opf_lead_operand {
    const opf_operand_info *info;
    opf_device device;
} opf_lead_operand;

OPF_PER_OP opf_status opf_view_operand(const opf_op *op, const opf_operand_info *info,
                                       const opf_tensor *tensor, opf_view *view,
                                       opf_lead_operand *lead, opf_error *error) {
    OPF_TRY(opf_view_of_operand(op->name, info->name, tensor, view, error));
    if (!tensor) /* refused above, which analysers cannot see */
        __builtin_unreachable();
    if (info->on_host)
        return opf_same_device(tensor->device, (opf_device){OPF_CPU, 0})
                   ? OPF_OK
                   : opf_refuse_off_host(op, info, tensor->device, error);
    if (!lead->info)
        *lead = (opf_lead_operand){info, tensor->device};
    else if (!opf_same_device(tensor->device, lead->device))
        return opf_refuse_two_devices(op, info, tensor->device, lead->info, lead->device, error);
    return OPF_OK;
}

/* An op with no operand but host inputs runs on the CPU, whatever the context. */
OPF_PER_OP opf_status opf_view_operands(const opf_op *op, opf_call *call, opf_error *error) {
    const opf_device cpu = {OPF_CPU, 0};
    const size_t inputs = opf_given_inputs(op, call);
    opf_lead_operand lead = {NULL, cpu};
    OPF_FOR_ALL(i, inputs)
        OPF_TRY(opf_view_operand(op, opf_input_info(op, i), call->inputs[i], &call->input_views[i],
                                 &lead, error));
    OPF_FOR_ALL(i, op->output_count)
        if (call->outputs)
            OPF_TRY(opf_view_operand(op, &op->outputs[i], call->outputs[i], &call->output_views[i],
                                     &lead, error));
    const opf_device of_context = call->context ? call->context->device : cpu;
    call->device = lead.info ? lead.device : op->output_count ? of_context : cpu;
    if (lead.info && call->context && !opf_same_device(lead.device, of_context))
        return opf_refuse_context(call, lead.info, error);
    return OPF_OK;
}

/* ---- Types, attributes and shapes */

OPF_PER_OP opf_status opf_infer_types(const opf_op *op, opf_call *call, opf_error *error) {
    const size_t inputs = opf_given_inputs(op, call);
    OPF_FOR_ALL(i, inputs) {
        const opf_operand_info *input = opf_input_info(op, i);
        if (input->any_type)
            continue;
        const opf_dtype expected = opf_operand_dtype(call, input);
        if (!expected)
            call->attrs[input->type_attr].integer = call->inputs[i]->dtype;
        else if (expected != call->inputs[i]->dtype)
            return opf_refuse_input_type(call, i, error);
    }
    OPF_FOR_ALL(i, op->output_count) {
        const size_t attr = op->outputs[i].type_attr;
        if (!opf_operand_dtype(call, &op->outputs[i]))
            call->attrs[attr].integer =
                call->outputs ? call->outputs[i]->dtype : op->attrs[attr].initial.integer;
    }
    OPF_FOR_ALL(i, op->input_count) { /* any type will do for those that are left out */
        const size_t attr = op->inputs[i].type_attr;
        if (i >= inputs && !op->inputs[i].any_type && !opf_operand_dtype(call, &op->inputs[i]))
            call->attrs[attr].integer = op->attrs[attr].types[0];
    }
    return OPF_OK;
}

OPF_PER_OP opf_status opf_verify_inputs(const opf_op *op, opf_call *call, opf_result_shape *results,
                                        opf_error *error) {
    OPF_TRY(opf_infer_types(op, call, error));
    size_t variant = 0;
    OPF_FOR_ALL(i, op->attr_count) {
        const opf_attr_info *attr = &op->attrs[i];
        size_t choice = 0;
        OPF_TRY(opf_attr_check(op, attr, call->attrs[i], &choice, error));
        if (op->selectors >> i & 1)
            variant = variant * attr->choice_count + choice;
        /* The fast bf16 store relies on NaNs that have no payload in their low bits. */
        if (attr->kind == OPF_ATTR_FLOAT && __builtin_isnan(call->attrs[i].real))
            call->attrs[i].real = __builtin_nan("");
    }
    call->variant = variant;
    OPF_FOR_ALL(i, op->output_count)
        results[i].dtype = opf_operand_dtype(call, &op->outputs[i]);
    return op->verify(call, results, error);
}

/* ---- Outputs, strides and overlap */

/* All the rules, with their refusals. A device may count on these:
 *
 * - Maps, kernels on rows and the inputs of a reduce take views. The last axis is dense, and the
 *   others have any stride that is not negative. A per-row operand has such strides on every axis.
 *   Other than on rows, so may an operand whose elements are evenly spaced (view.run is 1).
 * - Per-channel operands, a reduce's outputs, and all of an all_reduce's or a native op's are
 * dense.
 * - An output shares no byte with itself or another operand, unless it lies exactly on an input.
 *   With has_shares, the smaller of the two may also be one of the larger's equal parts. */
OPF_API opf_status opf_check_operand_memory(const opf_call *call, opf_error *error);

/* In place is safe when an output lies exactly on an input that is indexed in the same way:
 * kernels load all that an element needs before they store it. */
OPF_PER_OP bool opf_may_share_memory(const opf_op *op, const opf_operand_info *output,
                                     const opf_view *to, const opf_operand_info *input,
                                     const opf_view *from) {
    return op->in_place && opf_have_same_extent(output, input) &&
           (!input->broadcast || from->elements == to->elements);
}

OPF_PER_OP bool opf_lie_apart(const opf_view *a, const opf_view *b) {
    return (uintptr_t)b->data - (uintptr_t)a->data >= a->elements * a->element_size &&
           (uintptr_t)a->data - (uintptr_t)b->data >= b->elements * b->element_size;
}

/* For dense operands. Those of a generated kernel that may share memory are equally long. */
OPF_PER_OP bool opf_has_own_memory(const opf_op *op, const opf_call *call, size_t output) {
    const opf_view *view = &call->output_views[output];
    const size_t inputs = opf_given_inputs(op, call);
    OPF_FOR_ALL(i, inputs) {
        const opf_view *input = &call->input_views[i];
        if (!opf_lie_apart(view, input) &&
            !(opf_may_share_memory(op, &op->outputs[output], view, opf_input_info(op, i), input) &&
              view->data == input->data && view->element_size == input->element_size &&
              (opf_traits_of(op).is_generated || view->elements == input->elements)))
            return false;
    }
    for (size_t i = 0; i < output; i++)
        if (!opf_lie_apart(view, &call->output_views[i]))
            return false;
    return true;
}

OPF_PER_OP opf_status opf_check_outputs(const opf_op *op, const opf_call *call,
                                        const opf_result_shape *results, opf_error *error) {
    const size_t inputs = opf_given_inputs(op, call);
    OPF_FOR_ALL(i, op->output_count) {
        const opf_tensor *output = call->outputs[i];
        if (output->dtype != results[i].dtype ||
            !opf_shape_is(output, results[i].rank, results[i].sizes))
            return opf_refuse_output(call, i, &results[i], error);
    }
    OPF_FOR_ALL(i, inputs)
        if (!opf_view_is_dense(&call->input_views[i]))
            return opf_check_operand_memory(call, error);
    OPF_FOR_ALL(i, op->output_count)
        if (!opf_view_is_dense(&call->output_views[i]) || !opf_has_own_memory(op, call, i))
            return opf_check_operand_memory(call, error);
    return OPF_OK;
}

#endif
