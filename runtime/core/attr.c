#include "core/attr.h"

#include "core/dtype.h"

#include <inttypes.h>
#include <math.h>

opf_phrase opf_attr_choices(const opf_attr_info *attr) {
    opf_phrase choices = {""};
    for (size_t i = 0; i < attr->choice_count; i++)
        opf_phrase_add_item(&choices,
                            attr->types ? opf_dtypes[attr->types[i]].name : attr->names[i]);
    return choices;
}

opf_phrase opf_attr_phrase(const opf_attr_info *attr, opf_attr_value value) {
    opf_phrase phrase = {""};
    if (attr->kind == OPF_ATTR_FLOAT) {
        opf_phrase_add(&phrase, "%.15g", value.real);
    } else if (attr->kind == OPF_ATTR_STRING) {
        opf_phrase_add(&phrase, "\"%s\"", value.string);
    } else if (attr->kind == OPF_ATTR_INTS) {
        opf_phrase_add(&phrase, "[");
        for (size_t i = 0; i < value.list.count; i++)
            opf_phrase_add(&phrase, "%s%" PRId64, i ? "," : "", value.list.items[i]);
        opf_phrase_add(&phrase, "]");
    } else if (attr->kind == OPF_ATTR_TYPE && opf_dtype_exists(value.integer)) {
        opf_phrase_add(&phrase, "%s", opf_dtypes[value.integer].name);
    } else if (attr->kind == OPF_ATTR_ENUM && (uint64_t)value.integer - 1 < attr->choice_count) {
        opf_phrase_add(&phrase, "%s", attr->names[value.integer - 1]);
    } else {
        opf_phrase_add(&phrase, "%" PRId64, value.integer);
    }
    return phrase;
}

static bool is_unset(const opf_attr_info *attr, opf_attr_value value) {
    switch (attr->kind) {
    case OPF_ATTR_INT:
        return attr->required && value.integer == OPF_UNSET_INT;
    case OPF_ATTR_FLOAT:
        return attr->required && isnan(value.real);
    case OPF_ATTR_STRING:
        return !value.string;
    case OPF_ATTR_INTS:
        return value.list.count == OPF_UNSET_COUNT || (value.list.count && !value.list.items);
    default:
        return value.integer == 0;
    }
}

/* False for a NaN, which therefore lies within no bound. */
static bool is_at_most(opf_attr_kind kind, opf_attr_value a, opf_attr_value b) {
    return kind == OPF_ATTR_FLOAT ? a.real <= b.real : a.integer <= b.integer;
}

static size_t choice_of(const opf_attr_info *attr, int64_t number) {
    if (attr->kind == OPF_ATTR_ENUM)
        return (size_t)number - 1;
    size_t choice = 0;
    while (choice < attr->choice_count && attr->types[choice] != number)
        choice++;
    return choice;
}

opf_status opf_attr_check(const opf_op *op, const opf_attr_info *attr, opf_attr_value value,
                          size_t *choice, opf_error *error) {
    if (is_unset(attr, value))
        return OPF_REFUSE(error, "%s: attribute %s must be set%s%s", op->name, attr->name,
                          attr->choice_count ? " to one of " : "", opf_attr_choices(attr).text);
    if (attr->choice_count) {
        *choice = choice_of(attr, value.integer);
        if (*choice >= attr->choice_count)
            return OPF_REFUSE(error, "%s: %s is %s, but must be one of %s", op->name, attr->name,
                              opf_attr_phrase(attr, value).text, opf_attr_choices(attr).text);
    }
    const bool too_low = attr->has_min && !is_at_most(attr->kind, attr->min, value);
    const bool too_high = attr->has_max && !is_at_most(attr->kind, value, attr->max);
    if (too_low || too_high)
        return OPF_REFUSE(error, "%s: %s is %s, but must be at %s %s", op->name, attr->name,
                          opf_attr_phrase(attr, value).text, too_low ? "least" : "most",
                          opf_attr_phrase(attr, too_low ? attr->min : attr->max).text);
    return OPF_OK;
}
