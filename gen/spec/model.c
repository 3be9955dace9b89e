#include "spec/model.h"

const char *const attr_kind_names[] = {"type", "enum", "int", "float", "string", "ints"};
const char *const role_names[] = {"element",  "channel", "row",      "single",   "free",
                                  "permuted", "listed",  "gathered", "scattered"};
const char *const over_names[OVER_COUNT] = {"channel", "ranks", "row", "all"};
const char *const stage_names[STAGE_COUNT] = {"map", "term", "merge", "finish"};
const char *const pass_names[PASS_COUNT] = {"rows", "planes", "total", "total_of_planes", "finish"};
const char *const group_role_names[GROUP_ROLE_COUNT] = {"size",    "key",  "instance",
                                                        "timeout", "hint", "order"};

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

const char *unused_name(Op *op, const char *name) {
    const char *chosen = name;
    for (int number = 2; find_attr(op, chosen) || find_operand(op, chosen); number++)
        chosen = format("%s%d", name, number);
    return chosen;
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

bool has_pattern(const Op *op, const char *name) {
    const Value *pattern = value_field(value_field(op->body, "kernel"), "pattern");
    return pattern && pattern->type == LUA_TSTRING && equal(pattern->string, name);
}

bool is_native(const Op *op) {
    return has_pattern(op, "native");
}

bool has_role(const Op *op, Role role) {
    for (int i = 0; i < operand_count(op); i++)
        if ((i < op->input_count ? op->inputs[i] : op->outputs[i - op->input_count]).role == role)
            return true;
    return false;
}

bool has_repeating_inputs(const Op *op) {
    for (int i = 0; i < op->input_count; i++)
        if (op->inputs[i].role == ROLE_SINGLE || op->inputs[i].is_broadcast)
            return true;
    return false;
}
