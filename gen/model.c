#include "model.h"

const char *const attr_kind_names[] = {"type", "enum", "int", "float", "string", "ints"};
const char *const role_names[] = {"element", "channel", "free", "permuted", "listed"};
const char *const pattern_names[PATTERN_COUNT] = {"map", "reduce", "all_reduce", "native"};
const char *const stage_names[STAGE_COUNT] = {"map", "term", "merge", "finish"};
const char *const group_role_names[GROUP_ROLE_COUNT] = {"size", "key", "instance", "timeout",
                                                        "hint"};

int operand_count(const Op *op) {
    return op->input_count + op->output_count;
}

Operand *operand_at(Op *op, int number) {
    return number < op->input_count ? &op->inputs[number] : &op->outputs[number - op->input_count];
}

Attr *find_attr(Op *op, const char *name) {
    for (int i = 0; i < op->attr_count; i++)
        if (equal(op->attrs[i].name, name))
            return &op->attrs[i];
    return NULL;
}

Operand *find_operand(Op *op, const char *name) {
    for (int i = 0; i < operand_count(op); i++)
        if (equal(operand_at(op, i)->name, name))
            return operand_at(op, i);
    return NULL;
}

Strings attr_names(const Op *op, AttrKind kind) {
    Strings names = {0};
    for (int i = 0; i < op->attr_count; i++)
        if (op->attrs[i].kind == kind)
            PUSH(names, op->attrs[i].name);
    return names;
}

Strings operand_names(const Operand *operands, int count) {
    Strings names = {0};
    for (int i = 0; i < count; i++)
        PUSH(names, operands[i].name);
    return names;
}

const Dtype *operand_dtype(const Operand *operand, const Variant *variant) {
    return operand->type_attr ? dtype_named(variant->values[operand->type_attr->index])
                              : operand->dtype;
}

bool variant_reads(const Variant *variant, NodeOp leaf, int index) {
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        const Expression *expression = &variant->expressions[stage];
        for (int n = 0; n < expression->node_count; n++)
            if (expression->nodes[n].op == leaf && expression->nodes[n].index == index)
                return true;
    }
    return false;
}

bool has_stage(const Op *op, Stage stage) {
    static const bool stages[PATTERN_COUNT][STAGE_COUNT] = {
        [PATTERN_MAP] = {[STAGE_MAP] = true},
        [PATTERN_REDUCE] = {[STAGE_TERM] = true, [STAGE_MERGE] = true, [STAGE_FINISH] = true},
        [PATTERN_ALL_REDUCE] = {[STAGE_MERGE] = true, [STAGE_FINISH] = true},
    };
    return stages[op->pattern][stage];
}

bool is_native(const Op *op) {
    const Value *pattern = value_field(value_field(op->body, "kernel"), "pattern");
    return pattern && pattern->type == LUA_TSTRING &&
           equal(pattern->string, pattern_names[PATTERN_NATIVE]);
}

bool has_channel_operands(Op *op) {
    for (int i = 0; i < operand_count(op); i++)
        if (operand_at(op, i)->role == ROLE_CHANNEL)
            return true;
    return false;
}
