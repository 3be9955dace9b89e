#include "core/op.h"

opf_status opf_check_abi(int abi, const char *name, opf_error *error) {
    if (abi == OPF_LIBRARY_ABI)
        return OPF_OK;
    return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                    "%s was built for op library interface %d, but opforge %s has %d: regenerate "
                    "and rebuild it",
                    name, abi, OPF_VERSION, OPF_LIBRARY_ABI);
}

size_t opf_least_inputs(const opf_op *op) {
    size_t count = op->input_count;
    while (count > 0 && (op->inputs[count - 1].optional || op->inputs[count - 1].variadic))
        count--;
    return count;
}

size_t opf_most_inputs(const opf_op *op) {
    const size_t count = op->input_count;
    return count > 0 && op->inputs[count - 1].variadic ? OPF_MAX_INPUTS : count;
}

opf_status opf_refuse_count(const opf_op *op, bool inputs, size_t given, opf_error *error) {
    const size_t count = inputs ? op->input_count : op->output_count;
    const size_t least = inputs ? opf_least_inputs(op) : count;
    const size_t most = inputs ? opf_most_inputs(op) : count;
    opf_phrase number = {""}, names = {""};
    if (least < most)
        opf_phrase_add(&number, "%zu to ", least);
    for (size_t i = 0; i < count; i++)
        opf_phrase_add_item(&names, (inputs ? op->inputs : op->outputs)[i].name);
    return OPF_REFUSE(error, "%s: it has %s%zu %s%s (%s), but was given %s%zu", op->name,
                      number.text, most, inputs ? "input" : "output", most == 1 ? "" : "s",
                      count ? names.text : "none", inputs ? "" : "room for ", given);
}

const char *opf_op_name(const opf_op *op) {
    return op->name;
}

const char *opf_op_summary(const opf_op *op) {
    return op->summary;
}

const opf_layout_info *opf_op_layout(const opf_op *op) {
    return &op->layout;
}

bool opf_op_is_collective(const opf_op *op) {
    return op->collective != NULL;
}

const opf_attr_info *opf_op_attr(const opf_op *op, size_t index) {
    return index < op->attr_count ? &op->attrs[index] : NULL;
}

const opf_operand_info *opf_op_input(const opf_op *op, size_t index) {
    return index < op->input_count ? &op->inputs[index] : NULL;
}

const opf_operand_info *opf_op_output(const opf_op *op, size_t index) {
    return index < op->output_count ? &op->outputs[index] : NULL;
}

const opf_effect_info *opf_op_effect(const opf_op *op, size_t index) {
    return index < op->effect_count ? &op->effects[index] : NULL;
}
