/* The kernel's table, and what each pattern demands of the operands. */
#include "spec/check.h"

#include <ctype.h>

static void read_function(Op *op, Stage stage, const char *key, bool required) {
    const Value *function =
        required ? require_field(op->kernel, key, op->pattern->name) : value_field(op->kernel, key);
    if (expect_type(function, LUA_TFUNCTION, key))
        op->functions[stage] = function;
}

/* `pattern` is set by the vocabulary, so it is not offered as a choice. */
static void check_keys(const Op *op, Strings keys) {
    Value written = *op->kernel;
    written.fields.items = NULL;
    written.fields.count = written.fields.room = 0;
    for (size_t i = 0; i < op->kernel->fields.count; i++)
        if (!equal(op->kernel->fields.items[i]->key, "pattern"))
            PUSH(written.fields, op->kernel->fields.items[i]);
    expect_record(&written, 0, keys, op->pattern->name);
}

static void read_map(Op *op) {
    check_keys(op, WORDS("fn"));
    read_function(op, STAGE_MAP, "fn", true);
}

static void read_reduce(Op *op) {
    check_keys(op, WORDS("init", "term", "merge", "finish"));
    op->init = require_field(op->kernel, "init", "reduce");
    expect_type(op->init, LUA_TNUMBER, "init");
    read_function(op, STAGE_TERM, "term", false);
    read_function(op, STAGE_MERGE, "merge", true);
    read_function(op, STAGE_FINISH, "finish", false);
}

static void read_all_reduce(Op *op) {
    check_keys(op, WORDS("merge", "finish", "group"));
    read_function(op, STAGE_MERGE, "merge", true);
    read_function(op, STAGE_FINISH, "finish", false);
}

static void read_native(Op *op) {
    check_keys(op, WORDS("stem", "group", "in_place"));
    const Value *stem = require_field(op->kernel, "stem", "native");
    op->stem = expect_text(stem, "the stem of native");
    if (op->stem && (!is_word(op->stem) || !isalpha((unsigned char)op->stem[0])))
        report_error(stem->place, "the stem '%s' must be a C identifier that starts with a letter",
                     op->stem);
    const Value *in_place = value_field(op->kernel, "in_place");
    op->in_place = expect_type(in_place, LUA_TBOOLEAN, "in_place") && in_place->boolean;
}

static void require_output_role(const Op *op, Role role, Role other) {
    const char *name = op->primary->name;
    const char *rule =
        format("shape = %s \"%s\"", role == ROLE_ELEMENT ? "same_as" : "channels_of", name);
    if (other != role)
        rule = other == ROLE_ROW ? format("%s or rows_of \"%s\"", rule, name)
                                 : format("%s, or rank = 0", rule);
    for (const Operand *output = op->outputs; output < op->outputs + op->output_count; output++)
        if (output->role != role && output->role != other)
            report_error(output->shape ? output->shape->place : output->place,
                         "the output '%s' of %s must have %s", output->name, op->pattern->name,
                         rule);
}

static void suit_map(Op *op) {
    require_output_role(op, ROLE_ELEMENT, ROLE_ELEMENT);
}

static void suit_rows(Op *op) {
    require_output_role(op, ROLE_ELEMENT, ROLE_ROW);
    const Value *layout = value_field(op->body, "layout");
    if (layout)
        report_error(layout->key_place, "rows takes no layout: a row is always the last axis");
}

static void refuse_channels_beside_single_output(Op *op) {
    for (int i = 0; i < operand_count(op); i++)
        if (operand_at(op, i)->role == ROLE_CHANNEL)
            report_error(operand_at(op, i)->place,
                         "'%s' has a value per channel, but an output of rank 0 makes reduce merge "
                         "all channels into one",
                         operand_at(op, i)->name);
}

static void suit_reduce(Op *op) {
    require_output_role(op, ROLE_CHANNEL, ROLE_SINGLE);
    for (int i = 0; i < op->output_count; i++)
        op->over = op->outputs[i].role == ROLE_SINGLE ? OVER_ALL : op->over;
    if (op->over == OVER_ALL)
        refuse_channels_beside_single_output(op);
    for (const Operand *input = op->inputs; input < op->inputs + op->input_count; input++)
        if (input != op->primary && input->role == ROLE_ELEMENT && !op->functions[STAGE_TERM])
            report_error(input->place,
                         "reduce needs term = function(v) ... end to read '%s' beside '%s'",
                         input->name, op->primary->name);
}

static void check_order(const Attr *attr) {
    if (attr && !equal(strings_join(attr->values, " "), "Ranks Pairs"))
        report_error(attr->place,
                     "'%s' is the group's order, so it must be enum = { \"Ranks\", \"Pairs\" }",
                     attr->name);
}

/* The order has no usual name: an older spec may mean something else by it. */
static void check_group(Op *op) {
    static const struct {
        const char *usual_name;
        AttrKind kind;
    } roles[GROUP_ROLE_COUNT] = {{"group_size", ATTR_INT},
                                 {"group_key", ATTR_INT},
                                 {"instance_key", ATTR_INT},
                                 {"timeout_seconds", ATTR_FLOAT},
                                 {"communication_hint", ATTR_STRING},
                                 {"", ATTR_ENUM}};
    Strings keys = {0};
    for (int role = 0; role < GROUP_ROLE_COUNT; role++)
        PUSH(keys, group_role_names[role]);
    const Value *group = value_field(op->kernel, "group");
    expect_record(group, 0, keys, "group");
    for (int role = 0; role < GROUP_ROLE_COUNT; role++) {
        const char *kind = attr_kind_names[roles[role].kind];
        const Value *name = value_field(group, group_role_names[role]);
        if (name &&
            expect_choice(name, attr_names(op, roles[role].kind), format("%s attribute", kind)) < 0)
            continue;
        const Attr *attr = op->group[role] =
            find_attr(op, name ? name->string : roles[role].usual_name);
        if (attr && attr->kind != roles[role].kind)
            report_error(attr->place, "'%s' is the group's %s, so it must be scalar = \"%s\"",
                         attr->name, group_role_names[role], kind);
        if (!attr && role == GROUP_SIZE)
            report_error(op->kernel->place,
                         "%s needs an int attribute 'group_size', or group = { size = \"name\" }",
                         op->pattern->name);
    }
    check_order(op->group[GROUP_ORDER]);
}

static void suit_all_reduce(Op *op) {
    const Operand *primary = op->primary;
    if (primary->index != 0)
        report_error(primary->place,
                     "'%s' is what all_reduce merges, so it must be the first input",
                     primary->name);
    if (primary->type_attr ? strings_have(primary->type_attr->values, "bool")
                           : primary->dtype->kind == KIND_BOOL)
        report_error(primary->place, "all_reduce merges numbers, so '%s' cannot be bool",
                     primary->name);
    require_output_role(op, ROLE_ELEMENT, ROLE_ROW);
    check_group(op);
}

static void suit_native(Op *op) {
    if (!value_field(op->kernel, "group"))
        return;
    if (!op->primary && operand_count(op) > 0)
        report_error(op->kernel->place, "a collective needs an input for its ranks to agree on");
    check_group(op);
}

static const struct {
    Pattern pattern;
    void (*read)(Op *op);
    void (*suit)(Op *op);
} patterns[] = {
    {{.name = "map"}, read_map, suit_map},
    {{.name = "rows", .has_rows = true}, read_map, suit_rows},
    {{.name = "reduce", .reduces = true, .over = OVER_CHANNEL}, read_reduce, suit_reduce},
    {{.name = "all_reduce", .reduces = true, .has_rows = true, .over = OVER_RANKS},
     read_all_reduce,
     suit_all_reduce},
    {{.name = "native"}, read_native, suit_native},
};

static void refuse_row_operands(Op *op) {
    for (int i = 0; i < operand_count(op); i++)
        if (operand_at(op, i)->role == ROLE_ROW)
            report_error(operand_at(op, i)->shape->place,
                         "'%s' has a value per row, but %s knows no rows: use kernel = rows(...)",
                         operand_at(op, i)->name, op->pattern->name);
}

bool check_kernel(Op *op, bool has_operands) {
    size_t errors = error_count();
    op->kernel = require_field(op->body, "kernel", "the op");
    if (!op->kernel)
        return false;
    Strings names = {0};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        PUSH(names, patterns[i].pattern.name);
    const Value *name = value_field(op->kernel, "pattern");
    if (!name)
        report_unknown(op->kernel->place, "", names,
                       "kernel must be a pattern, as in map(function(v) ... end)");
    int pattern = expect_choice(name, names, "pattern");
    if (pattern < 0)
        return false;
    op->pattern = &patterns[pattern].pattern;
    op->over = op->pattern->over;
    patterns[pattern].read(op);
    if (has_operands && !op->pattern->has_rows && !is_native(op))
        refuse_row_operands(op);
    if (error_count() > errors || !has_operands)
        return false;
    patterns[pattern].suit(op);
    return error_count() == errors;
}
