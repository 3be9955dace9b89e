#include "core/op.h"

opf_status opf_check_abi(int abi, const char *name, opf_error *error) {
    if (abi == OPF_LIBRARY_ABI)
        return OPF_OK;
    return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                    "%s was built for op library interface %d, but opforge %s has %d: regenerate "
                    "and rebuild it",
                    name, abi, OPF_VERSION, OPF_LIBRARY_ABI);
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
