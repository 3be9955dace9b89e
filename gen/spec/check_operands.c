#include "spec/check.h"
#include "spec/names.h"

static bool check_type(Op *op, Operand *operand, const Value *type) {
    if (!type) {
        report_error(operand->place, "'%s' needs a type after its name, as in { \"%s\", \"T\" }",
                     operand->name, operand->name);
        return false;
    }
    Strings choices = attr_names(op, ATTR_TYPE);
    for (size_t i = 0; i < DTYPE_COUNT; i++)
        PUSH(choices, dtypes[i].name);
    if (is_native(op) && !operand->is_output)
        PUSH(choices, "any");
    if (expect_choice(type, choices, "type or type attribute") < 0)
        return false;
    const Attr *attr = find_attr(op, type->string);
    operand->type_attr = attr && attr->kind == ATTR_TYPE ? attr : NULL;
    operand->dtype = operand->type_attr ? NULL : dtype_named(type->string);
    return true;
}

static int check_rank(const Value *entry, const char *key) {
    const Value *rank = value_field(entry, key);
    if (!expect_integer(rank, key))
        return NO_RANK;
    if (rank->integer >= 0 && rank->integer <= MAX_RANK)
        return (int)rank->integer;
    report_error(rank->place, "%s is %lld, but must be 0 to %d", key, (long long)rank->integer,
                 MAX_RANK);
    return NO_RANK;
}

static bool check_flag(const Op *op, const Value *entry, const char *key, bool is_output) {
    const Value *flag = value_field(entry, key);
    if (!expect_type(flag, LUA_TBOOLEAN, key) || !flag->boolean)
        return false;
    if (is_output || !is_native(op))
        report_error(flag->key_place, "only an input of a native kernel can have %s = true", key);
    return true;
}

/* Inputs are given in order, so only the last ones can be left out or repeated. */
static void check_presence(const Operand *input) {
    if (input->is_optional && input->is_variadic)
        report_error(input->place, "'%s' is both optional and variadic: keep one", input->name);
    if (input->index == 0)
        return;
    const Operand *before = input - 1;
    if (before->is_variadic)
        report_error(before->place, "'%s' is variadic, so it must be the last input", before->name);
    else if (before->is_optional && !input->is_optional)
        report_error(input->place, "'%s' follows the optional '%s', so it must be optional too",
                     input->name, before->name);
}

static bool check_operand(Op *op, const Value *entry, bool is_output) {
    size_t errors = error_count();
    if (!expect_record(
            entry, 2,
            WORDS("min_rank", "rank", "shape", "broadcast", "host", "optional", "variadic"),
            is_output ? "an output" : "an input"))
        return false;
    /* A misspelt `shape` would otherwise be reported again, as a missing rule. */
    bool may_lack_rule = error_count() > errors && !value_field(entry, "shape");
    const Value *name = check_member_name(op, entry, is_output ? "output" : "input");
    if (!name)
        return false;
    int index = is_output ? op->output_count++ : op->input_count++;
    Operand *operand = is_output ? &op->outputs[index] : &op->inputs[index];
    *operand = (Operand){.name = name->string,
                         .place = name->place,
                         .index = index,
                         .is_output = is_output,
                         .shape = value_field(entry, "shape")};
    operand->on_host = check_flag(op, entry, "host", is_output);
    operand->is_optional = check_flag(op, entry, "optional", is_output);
    operand->is_variadic = check_flag(op, entry, "variadic", is_output);
    const Value *broadcast = value_field(entry, "broadcast");
    operand->is_broadcast = expect_type(broadcast, LUA_TBOOLEAN, "broadcast") && broadcast->boolean;
    if (!is_output)
        check_presence(operand);
    operand->min_rank = check_rank(entry, "min_rank");
    operand->rank = check_rank(entry, "rank");
    if (operand->min_rank != NO_RANK && operand->rank != NO_RANK)
        report_error(operand->place, "'%s' has both rank and min_rank: keep one", operand->name);
    return check_type(op, operand, value_item(entry, 1)) && !may_lack_rule;
}

static bool check_list(Op *op, const char *key, size_t limit, bool is_output) {
    const Value *list = require_field(op->body, key, "the op");
    if (!expect_list(list, key))
        return false;
    size_t least = is_native(op) ? 0 : 1;
    if (list->items.count < least || list->items.count > limit) {
        report_error(list->key_place, "there are %zu %s, but there must be %zu to %zu",
                     list->items.count, key, least, limit);
        return false;
    }
    bool sound = true;
    for (size_t i = 0; i < list->items.count; i++)
        sound &= check_operand(op, list->items.items[i], is_output);
    return sound;
}

static bool is_used(Op *op, const Attr *attr) {
    for (int i = 0; i < operand_count(op); i++)
        if (operand_at(op, i)->type_attr == attr)
            return true;
    return false;
}

bool check_operands(Op *op) {
    bool has_inputs = check_list(op, "inputs", MAX_INPUTS, false);
    if (!check_list(op, "outputs", MAX_OUTPUTS, true) || !has_inputs)
        return false;
    for (const Attr *attr = op->attrs; attr < op->attrs + op->attr_count; attr++)
        if (attr->kind == ATTR_TYPE && attr->values.count > 0 && !is_used(op, attr))
            report_error(attr->place, "no operand has the type '%s'", attr->name);
    return true;
}
