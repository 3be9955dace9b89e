#include "core/refusals.h"

#include "core/dtype.h"

opf_status opf_refuse_struct_size(const opf_op *op, size_t size, opf_error *error) {
    return OPF_REFUSE(error,
                      "%s: attrs.struct_size is %zu, but must be from %zu to %zu; start from "
                      "the op's ATTRS_INIT macro, and link the library that the header is from",
                      op->name, size, sizeof size, op->attrs_size);
}

opf_status opf_refuse_off_host(const opf_op *op, const opf_operand_info *operand, opf_device device,
                               opf_error *error) {
    return OPF_REFUSE(error, "%s: %s is on %s, but must be in CPU memory", op->name, operand->name,
                      opf_device_phrase(device).text);
}

opf_status opf_refuse_two_devices(const opf_op *op, const opf_operand_info *operand,
                                  opf_device device, const opf_operand_info *lead,
                                  opf_device of_lead, opf_error *error) {
    return OPF_REFUSE(error, "%s: %s is on %s, but %s is on %s; all must be on one device",
                      op->name, operand->name, opf_device_phrase(device).text, lead->name,
                      opf_device_phrase(of_lead).text);
}

opf_status opf_refuse_context(const opf_call *call, const opf_operand_info *lead,
                              opf_error *error) {
    return OPF_REFUSE(error, "%s: %s is on %s, but the context is for %s", call->op->name,
                      lead->name, opf_device_phrase(call->device).text,
                      opf_device_phrase(call->context->device).text);
}

opf_status opf_refuse_input_type(const opf_call *call, size_t index, opf_error *error) {
    const opf_op *op = call->op;
    const opf_operand_info *input = opf_input_info(op, index);
    const char *found = opf_dtypes[call->inputs[index]->dtype].name;
    const char *wanted = opf_dtypes[opf_operand_dtype(call, input)].name;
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

opf_status opf_refuse_output(const opf_call *call, size_t index, const opf_result_shape *result,
                             opf_error *error) {
    const opf_tensor *output = call->outputs[index];
    return OPF_REFUSE(error, "%s: %s is %s %s, but the result is %s %s", call->op->name,
                      call->op->outputs[index].name, opf_dtypes[output->dtype].name,
                      opf_shape_of(output).text, opf_dtypes[result->dtype].name,
                      opf_shape_phrase(result->rank, result->sizes).text);
}

opf_status opf_refuse_strided(const opf_op *op, const opf_operand_info *operand,
                              const opf_view *view, opf_error *error) {
    return OPF_REFUSE(error, "%s: %s is a strided view (runs of %zu, %zu apart), but must be dense",
                      op->name, operand->name, view->run, view->stride);
}

opf_status opf_refuse_self_overlap(const opf_op *op, const opf_operand_info *output,
                                   const opf_view *view, opf_error *error) {
    return OPF_REFUSE(error, "%s: %s overlaps itself: its runs of %zu elements are %zu apart",
                      op->name, output->name, view->run, view->stride);
}

opf_status opf_refuse_overlap(const opf_op *op, const opf_operand_info *output,
                              const opf_operand_info *input, bool may_share, opf_error *error) {
    return OPF_REFUSE(error, "%s: %s overlaps %s, but must %slie apart from it", op->name,
                      output->name, input->name, may_share ? "be exactly the same memory or " : "");
}

opf_status opf_refuse_shared_output(const opf_op *op, const opf_operand_info *output,
                                    const opf_operand_info *other, opf_error *error) {
    return OPF_REFUSE(error, "%s: %s overlaps %s, but outputs must lie apart", op->name,
                      output->name, other->name);
}
