#include "check.h"
#include "names.h"

static bool check_type(Op *op, Operand *operand, const Value *type) {
    if (!type) {
        report_error(operand->place, "'%s' needs a type after its name, as in { \"%s\", \"T\" }",
                     operand->name, operand->name);
        return false;
    }
    Strings choices = attr_names(op, ATTR_TYPE);
    for (size_t i = 0; i < DTYPE_COUNT; i++)
        PUSH(choices, dtypes[i].name);
    if (expect_choice(type, choices, "type or type attribute") < 0)
        return false;
    operand->dtype = dtype_named(type->string);
    operand->type_attr = operand->dtype ? NULL : find_attr(op, type->string);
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

static bool check_operand(Op *op, const Value *entry, bool is_output) {
    size_t errors = error_count();
    if (!expect_record(entry, 2, WORDS("min_rank", "rank", "shape"),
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
    if (list->items.count == 0 || list->items.count > limit) {
        report_error(list->key_place, "there are %zu %s, but there must be 1 to %zu",
                     list->items.count, key, limit);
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
