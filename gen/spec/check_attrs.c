#include "spec/check.h"
#include "spec/integers.h"
#include "spec/names.h"

#include <math.h>

static void check_types(Attr *attr, const Value *list) {
    attr->kind = ATTR_TYPE;
    attr->values =
        expect_choices(list, dtype_names(), format("the type of '%s'", attr->name), "type");
    if (list->type == LUA_TTABLE && list->items.count + list->fields.count == 0)
        report_error(list->place, "attribute '%s' lists no types", attr->name);
    const Dtype *namesake = dtype_named(attr->name);
    if (namesake && namesake->number <= FIRST_RELEASE_DTYPES) {
        report_error(attr->place, "a type attribute cannot be called '%s', which is a type",
                     attr->name);
        attr->values.count = 0; /* so that it is not also reported as unused */
    }
}

static void check_enum(Attr *attr, const Value *list) {
    attr->kind = ATTR_ENUM;
    if (!expect_list(list, "enum"))
        return;
    if (list->items.count == 0 || list->items.count > MAX_ENUM_VALUES) {
        report_error(list->place, "enum '%s' has %zu values, but must have 1 to %d", attr->name,
                     list->items.count, MAX_ENUM_VALUES);
        return;
    }
    for (size_t i = 0; i < list->items.count; i++) {
        const Value *item = list->items.items[i];
        const char *value = expect_text(item, "an enum value");
        if (!value)
            continue;
        if (!is_word(value))
            report_error(item->place, "the enum value '%s' must be letters, digits and underscores",
                         value);
        else if (strings_have(attr->values, value))
            report_error(item->place, "enum '%s' lists '%s' twice", attr->name, value);
        else
            PUSH(attr->values, value);
    }
}

static void check_scalar(Attr *attr, const Value *type) {
    static const AttrKind kinds[] = {ATTR_INT, ATTR_FLOAT, ATTR_STRING};
    int choice = expect_choice(type, WORDS("int", "float", "string"), "scalar type");
    if (choice >= 0)
        attr->kind = kinds[choice];
}

static void check_list(Attr *attr, const Value *type) {
    attr->kind = ATTR_INTS;
    expect_choice(type, WORDS("int"), "list type");
}

static const struct {
    const char *key;
    void (*check)(Attr *attr, const Value *value);
} forms[] = {
    {"type", check_types}, {"enum", check_enum}, {"scalar", check_scalar}, {"list", check_list}};

static bool check_form(Attr *attr, const Value *entry) {
    size_t errors = error_count(), found = 0;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const Value *value = value_field(entry, forms[i].key);
        if (value && found++ == 0)
            forms[i].check(attr, value);
    }
    if (found != 1)
        report_error(attr->place,
                     "attribute '%s' needs exactly one of the keys type, enum, scalar and list",
                     attr->name);
    return error_count() == errors;
}

/* Returns the field if it is a number of the attribute's kind. */
static const Value *check_number(const Attr *attr, const Value *entry, const char *key) {
    const Value *value = value_field(entry, key);
    const char *what = format("the %s of '%s'", key, attr->name);
    if (attr->kind == ATTR_INT)
        return expect_integer(value, what) ? value : NULL;
    if (!expect_type(value, LUA_TNUMBER, what))
        return NULL;
    if (isnan(value->number))
        report_error(value->place, "%s cannot be NaN", what);
    return value;
}

static void check_order(const Attr *attr, const Value *low, const Value *high) {
    if (low && high &&
        (attr->kind == ATTR_INT ? low->integer > high->integer : low->number > high->number))
        report_error(low->place, "the %s of '%s', %.17g, is above its %s, %.17g", low->key,
                     attr->name, low->number, high->key, high->number);
}

static void check_default_and_range(const Op *op, Attr *attr, const Value *entry) {
    if (attr->kind == ATTR_INT || attr->kind == ATTR_FLOAT) {
        attr->default_value = check_number(attr, entry, "default");
        attr->min = check_number(attr, entry, "min");
        attr->max = check_number(attr, entry, "max");
        check_order(attr, attr->min, attr->max);
        if (attr->kind != ATTR_INT || attr->max || !attr->default_value ||
            !is_written_unsigned(op->source, attr->default_value->integer))
            check_order(attr, attr->min, attr->default_value);
        check_order(attr, attr->default_value, attr->max);
        return;
    }
    const Value *bound = value_field(entry, value_field(entry, "min") ? "min" : "max");
    if (bound)
        report_error(bound->key_place, "only int and float scalars have a %s", bound->key);

    const Value *value = attr->default_value = value_field(entry, "default");
    const char *what = format("the default of '%s'", attr->name);
    if (attr->kind == ATTR_STRING)
        expect_text(value, what);
    else if (attr->kind != ATTR_INTS)
        expect_choice(value, attr->values, "default");
    else if (expect_list(value, what))
        for (size_t i = 0; i < value->items.count; i++)
            expect_integer(value->items.items[i], format("each item of %s", what));
}

static bool check_attr(Op *op, const Value *entry) {
    if (!expect_record(entry, 1, WORDS("type", "enum", "scalar", "list", "default", "min", "max"),
                       "an attribute"))
        return false;
    const Value *name = check_member_name(op, entry, "attribute");
    if (!name)
        return false;
    Attr *attr = &op->attrs[op->attr_count];
    /* An attribute whose form is wrong stays a type, so that its operands add no errors. */
    *attr = (Attr){
        .name = name->string, .place = name->place, .index = op->attr_count, .kind = ATTR_TYPE};
    op->attr_count++;
    if (!check_form(attr, entry))
        return false;
    check_default_and_range(op, attr, entry);
    return true;
}

bool check_attrs(Op *op) {
    const Value *list = value_field(op->body, "attrs");
    if (!expect_list(list, "attrs"))
        return !list;
    bool sound = list->items.count <= MAX_ATTRS;
    if (!sound)
        report_error(list->key_place, "there are %zu attributes, but the limit is %d",
                     list->items.count, MAX_ATTRS);
    for (size_t i = 0; i < list->items.count && i < MAX_ATTRS; i++)
        sound &= check_attr(op, list->items.items[i]);
    return sound;
}
