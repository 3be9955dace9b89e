/* Shape rules, ranks and the layout interface. */
#include "lua/locate.h"
#include "spec/check.h"

static bool holds_indices(const Operand *input) {
    Strings types = input->type_attr ? input->type_attr->values
                                     : WORDS(input->dtype ? input->dtype->name : "any");
    for (size_t i = 0; i < types.count; i++)
        if (!equal(types.items[i], "i32") && !equal(types.items[i], "i64"))
            return false;
    return input->on_host && !input->is_optional && !input->is_variadic;
}

/* Finds the integers that a rule reads: a list attribute, or an input on the host. */
static bool check_value_source(Op *op, Operand *output, const Value *name) {
    Strings choices = attr_names(op, ATTR_INTS);
    for (int i = 0; i < op->input_count; i++)
        if (holds_indices(&op->inputs[i]))
            PUSH(choices, op->inputs[i].name);
    if (expect_choice(name, choices, "list attribute or i32 or i64 host input") < 0)
        return false;
    output->value_attr = find_attr(op, name->string);
    output->value_input = find_operand(op, name->string);
    return true;
}

static bool check_value_rule(Op *op, Operand *output, const Value *rule, bool is_permuted) {
    const Value *of = value_field(rule, "of");
    if (!is_native(op) || !output->is_output) {
        report_error(rule->place, "only an output of a native kernel can take its shape from %s",
                     is_permuted ? "permuted" : "value_of");
        return false;
    }
    output->role = is_permuted ? ROLE_PERMUTED : ROLE_LISTED;
    if (!is_permuted)
        return check_value_source(op, output, of);
    if (!op->primary || !equal(of->string, op->primary->name)) {
        report_error(rule->place, "permuted must name the primary input, not '%s'", of->string);
        return false;
    }
    return check_value_source(op, output, require_field(rule, "by", "permuted"));
}

/* The rules by which axis 0 grows or shrinks with the group. */
static bool check_share_rule(Op *op, Operand *output, const char *rule, const Value *of) {
    if (!is_native(op) || !output->is_output ||
        !value_field(value_field(op->body, "kernel"), "group")) {
        report_error(output->shape->place,
                     "only an output of a native kernel with a group can be %s", rule);
        return false;
    }
    if (!op->primary || !equal(of->string, op->primary->name)) {
        report_error(output->shape->place, "%s must name the primary input, not '%s'", rule,
                     of->string);
        return false;
    }
    output->role = equal(rule, "gathered") ? ROLE_GATHERED : ROLE_SCATTERED;
    return true;
}

static const char *suggested_rules(const Op *op, const Operand *operand) {
    if (!op->primary)
        return operand->is_output ? "shape = value_of, with a list attribute or a host input"
                                  : "a shape rule or none, not this value";
    const char *name = op->primary->name;
    return format("shape = same_as \"%s\", channels_of \"%s\" or rows_of \"%s\"%s", name, name,
                  name, is_native(op) ? "" : ", or rank = 0");
}

static bool check_rule(Op *op, Operand *operand) {
    if (!operand->shape && !operand->is_output && is_native(op)) {
        operand->role = ROLE_FREE;
        return true;
    }
    if (!operand->shape && operand->rank == 0 && !is_native(op)) {
        operand->role = ROLE_SINGLE;
        return true;
    }
    const Value *rule = value_field(operand->shape, "rule"),
                *of = value_field(operand->shape, "of");
    if (!operand->shape || !rule || !of) {
        report_error(
            operand->shape ? operand->shape->place : operand->place, "'%s' needs %s%s",
            operand->name, suggested_rules(op, operand),
            operand->shape || operand->is_output ? "" : ": only one input may have no shape rule");
        return false;
    }
    if (expect_choice(rule,
                      WORDS("same_as", "channels_of", "rows_of", "permuted", "value_of", "gathered",
                            "scattered"),
                      "shape rule") < 0 ||
        !expect_text(of, "the operand of a shape rule"))
        return false;
    if (equal(rule->string, "permuted") || equal(rule->string, "value_of"))
        return check_value_rule(op, operand, operand->shape, equal(rule->string, "permuted"));
    if (equal(rule->string, "gathered") || equal(rule->string, "scattered"))
        return check_share_rule(op, operand, rule->string, of);
    if (find_operand(op, of->string))
        return true;
    report_unknown(place_of_word(of->place, of->string), of->string,
                   operand_names(op->inputs, op->input_count),
                   "the shape of '%s' refers to '%s', which is not an input", operand->name,
                   of->string);
    return false;
}

static bool follows_primary(const Operand *operand) {
    return operand->role == ROLE_ELEMENT || operand->role == ROLE_CHANNEL ||
           operand->role == ROLE_ROW;
}

static Role role_of_rule(const Value *shape) {
    const char *rule = value_field(shape, "rule")->string;
    return equal(rule, "channels_of") ? ROLE_CHANNEL
           : equal(rule, "rows_of")   ? ROLE_ROW
                                      : ROLE_ELEMENT;
}

/* Follows the chain of rules to the primary input. */
static bool resolve_role(Op *op, Operand *operand) {
    int steps = 0;
    for (const Operand *link = operand; link != op->primary;) {
        const char *problem = NULL;
        if (!follows_primary(link) || !op->primary)
            problem = "must lead to the primary input, which is the first that has no rule and is "
                      "always given";
        else if (steps++ > operand_count(op))
            problem = format("runs in a cycle and never reaches '%s'", op->primary->name);
        else if (link != operand && link->is_broadcast)
            problem = format("cannot go through '%s', whose shape is open since it is broadcast",
                             link->name);
        if (problem) {
            report_error(operand->shape->place, "the shape rule of '%s' %s", operand->name,
                         problem);
            return false;
        }
        const Role role = role_of_rule(link->shape);
        if (role != ROLE_ELEMENT && operand->role != ROLE_ELEMENT) {
            report_error(operand->shape->place,
                         "'%s' takes %ss_of an operand that has one value per %s: use same_as",
                         operand->name, role_names[operand->role], role_names[role]);
            return false;
        }
        operand->role = role == ROLE_ELEMENT ? operand->role : role;
        link = find_operand(op, value_field(link->shape, "of")->string);
    }
    return true;
}

static bool check_broadcast(const Operand *operand) {
    if (!operand->is_broadcast || (!operand->is_output && operand->shape &&
                                   (operand->role == ROLE_ELEMENT || operand->role == ROLE_ROW)))
        return true;
    report_error(operand->place,
                 "'%s' cannot have broadcast = true, which is for an input with shape = same_as or "
                 "rows_of the primary input",
                 operand->name);
    return false;
}

/* Gathers on the primary input all that the operands demand of its rank. */
static void gather_ranks(Op *op) {
    Operand *primary = op->primary;
    for (int i = 0; i < operand_count(op); i++) {
        const Operand *operand = operand_at(op, i);
        if (!follows_primary(operand))
            continue;
        if (operand->role == ROLE_CHANNEL) {
            if (operand->min_rank > 1 || (operand->rank != NO_RANK && operand->rank != 1))
                report_error(operand->place, "'%s' has one value per channel, so its rank is 1",
                             operand->name);
            continue;
        }
        const int lacks = operand->role == ROLE_ROW;
        const int least =
            operand->is_broadcast && operand->rank != NO_RANK ? operand->rank : operand->min_rank;
        if (least != NO_RANK && least + lacks > primary->min_rank)
            primary->min_rank = least + lacks;
        if (operand->rank == NO_RANK || operand->is_broadcast)
            continue;
        if (primary->rank == NO_RANK)
            primary->rank = operand->rank + lacks;
        if (operand->rank + lacks != primary->rank)
            report_error(operand->place, "'%s' has rank %d, but the %s of '%s', which has rank %d",
                         operand->name, operand->rank, lacks ? "rows" : "shape", primary->name,
                         primary->rank);
    }
    const bool needs_an_axis = has_role(op, ROLE_ROW) || has_pattern(op, "rows") ||
                               has_role(op, ROLE_GATHERED) || has_role(op, ROLE_SCATTERED);
    if (needs_an_axis && primary->min_rank < 1)
        primary->min_rank = 1;
    int channel_axis_needs = value_field(op->body, "layout") ? 2 : 1;
    if (has_role(op, ROLE_CHANNEL) && primary->min_rank < channel_axis_needs)
        primary->min_rank = channel_axis_needs;
    if (primary->rank == NO_RANK)
        return;
    if (primary->rank < primary->min_rank)
        report_error(primary->place, "'%s' has rank %d, but the other operands need at least %d",
                     primary->name, primary->rank, primary->min_rank);
    primary->min_rank = NO_RANK;
}

/* In a generated kernel an input of rank 0 is a single value, if another can be the primary. */
static Operand *find_primary(Op *op) {
    Operand *found = NULL;
    for (Operand *input = op->inputs; input < op->inputs + op->input_count; input++)
        if (!input->shape && !input->is_optional && !input->is_variadic &&
            (!found || (found->rank == 0 && input->rank != 0 && !is_native(op))))
            found = input;
    return found;
}

bool check_shapes(Op *op) {
    op->primary = find_primary(op);
    if (!op->primary && !is_native(op)) {
        report_error(op->inputs[0].place,
                     "one input must have no shape rule: the others take their shape from it");
        return false;
    }
    bool sound = true;
    for (int i = 0; i < operand_count(op); i++)
        if (operand_at(op, i) != op->primary)
            sound &= check_rule(op, operand_at(op, i));
    for (int i = 0; i < operand_count(op) && sound; i++)
        sound = !follows_primary(operand_at(op, i)) || resolve_role(op, operand_at(op, i));
    for (int i = 0; i < operand_count(op) && sound; i++)
        sound = check_broadcast(operand_at(op, i));
    if (sound && op->primary)
        gather_ranks(op);
    return sound;
}

static Operands check_layout_list(Op *op, const Value *layout, bool of_outputs) {
    Strings choices = of_outputs ? operand_names(op->outputs, op->output_count)
                                 : operand_names(op->inputs, op->input_count);
    const Value *list = value_field(layout, of_outputs ? "outputs" : "inputs");
    Strings names = expect_choices(list, choices, of_outputs ? "layout.outputs" : "layout.inputs",
                                   of_outputs ? "output" : "input");
    Operands operands = {0};
    for (size_t i = 0; i < names.count; i++) {
        const Operand *operand = find_operand(op, names.items[i]);
        if (operand->role == ROLE_CHANNEL)
            report_error(place_of_word(list->place, operand->name),
                         "'%s' has one value per channel, so it has no layout", operand->name);
        else if (operand->role != ROLE_ELEMENT || operand->is_broadcast)
            report_error(place_of_word(list->place, operand->name),
                         "'%s' does not have the primary input's shape, so it has no layout",
                         operand->name);
        PUSH(operands, operand);
    }
    return operands;
}

static bool is_listed(const Layout *layout, const Operand *operand) {
    const Operands *listed = operand->is_output ? &layout->outputs : &layout->inputs;
    for (size_t i = 0; i < listed->count; i++)
        if (listed->items[i] == operand)
            return true;
    return false;
}

static void check_layout_attr(Op *op, const Value *layout) {
    const Value *name = require_field(layout, "attr", "layout");
    if (expect_choice(name, attr_names(op, ATTR_ENUM), "enum attribute") < 0)
        return;
    const Attr *attr = op->layout.attr = find_attr(op, name->string);
    Strings formats = WORDS("NHWC", "NCHW");
    for (size_t i = 0; i < attr->values.count; i++) {
        const char *value = attr->values.items[i];
        if (!strings_have(formats, value))
            report_unknown(place_of_word(attr->place, value), value, formats,
                           "the layout attribute '%s' has the value '%s', which is no layout",
                           attr->name, value);
    }
    const Value *on_gpu = value_field(layout, "on_gpu");
    if (expect_choice(on_gpu, attr->values, "layout") >= 0)
        op->layout.on_gpu = on_gpu->string;
}

void check_layout(Op *op) {
    const Value *layout = value_field(op->body, "layout");
    size_t errors = error_count();
    if (!expect_record(layout, 0, WORDS("attr", "inputs", "outputs", "on_gpu"), "layout"))
        return;
    check_layout_attr(op, layout);
    op->layout.inputs = check_layout_list(op, layout, false);
    op->layout.outputs = check_layout_list(op, layout, true);
    if (error_count() > errors || op->layout.inputs.count + op->layout.outputs.count == 0)
        return;
    for (int i = 0; i < operand_count(op); i++) {
        const Operand *operand = operand_at(op, i);
        if (operand->is_broadcast || operand->role == ROLE_ROW)
            report_error(
                layout->key_place,
                "layout can list no operands, since '%s' could not be transposed with them",
                operand->name);
        else if (operand->role == ROLE_ELEMENT && !is_listed(&op->layout, operand))
            report_error(
                layout->key_place,
                "layout must also list '%s': operands of one shape are transposed together",
                operand->name);
    }
}
