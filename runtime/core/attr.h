/* Attribute values: checking, reading and printing them. */
#ifndef OPF_CORE_ATTR_H
#define OPF_CORE_ATTR_H

#include "core/op.h"

OPF_BEGIN_C

/* What a call starts with: the default, but for a type, which is left to be inferred. */
OPF_PER_OP opf_attr_value opf_attr_at_start(const opf_attr_info *attr) {
    opf_attr_value value = attr->initial;
    if (attr->kind == OPF_ATTR_TYPE)
        value.integer = OPF_NO_DTYPE;
    return value;
}

OPF_PER_OP bool opf_attr_is_unset(const opf_attr_info *attr, opf_attr_value value) {
    switch (attr->kind) {
    case OPF_ATTR_INT:
        return attr->required && value.integer == OPF_UNSET_INT;
    case OPF_ATTR_FLOAT:
        return attr->required && __builtin_isnan(value.real);
    case OPF_ATTR_STRING:
        return !value.string;
    case OPF_ATTR_INTS:
        return value.list.count == OPF_UNSET_COUNT || (value.list.count && !value.list.items);
    default:
        return value.integer == 0;
    }
}

/* False for a NaN, which therefore lies within no bound. */
OPF_PER_OP bool opf_attr_is_at_most(const opf_attr_info *attr, opf_attr_value a, opf_attr_value b) {
    if (attr->is_unsigned)
        return (uint64_t)a.integer <= (uint64_t)b.integer;
    return attr->kind == OPF_ATTR_FLOAT ? a.real <= b.real : a.integer <= b.integer;
}

OPF_PER_OP size_t opf_attr_position(const opf_attr_info *attr, int64_t number) {
    if (attr->kind == OPF_ATTR_ENUM)
        return (size_t)number - 1;
    size_t choice = 0;
    while (choice < attr->choice_count && attr->types[choice] != number)
        choice++;
    return choice;
}

OPF_REFUSAL opf_refuse_unset(const opf_op *op, const opf_attr_info *attr, opf_error *error);
OPF_REFUSAL opf_refuse_choice(const opf_op *op, const opf_attr_info *attr, opf_attr_value value,
                              opf_error *error);
OPF_REFUSAL opf_refuse_range(const opf_op *op, const opf_attr_info *attr, opf_attr_value value,
                             bool too_low, opf_error *error);

/* Checks a value against the spec. For a type or an enum, *choice receives its position. */
OPF_PER_OP opf_status opf_attr_check(const opf_op *op, const opf_attr_info *attr,
                                     opf_attr_value value, size_t *choice, opf_error *error) {
    if (opf_attr_is_unset(attr, value))
        return opf_refuse_unset(op, attr, error);
    if (attr->choice_count) {
        *choice = opf_attr_position(attr, value.integer);
        if (*choice >= attr->choice_count)
            return opf_refuse_choice(op, attr, value, error);
    }
    if (attr->has_min && !opf_attr_is_at_most(attr, attr->min, value))
        return opf_refuse_range(op, attr, value, true, error);
    if (attr->has_max && !opf_attr_is_at_most(attr, value, attr->max))
        return opf_refuse_range(op, attr, value, false, error);
    return OPF_OK;
}

/* Checks that an int attribute fits the integer type of the kernel that reads it. OPF_NO_DTYPE
 * stands for any other kernel. */
OPF_API opf_status opf_attr_check_fit(const opf_op *op, size_t index, opf_attr_value value,
                                      opf_dtype compute, opf_error *error);

/* The types or names that a type or enum attribute may take, as "NHWC, NCHW". */
OPF_API opf_phrase opf_attr_choices(const opf_attr_info *attr);

OPF_API opf_phrase opf_attr_phrase(const opf_attr_info *attr, opf_attr_value value);

OPF_API opf_status opf_attr_find(const opf_op *op, const char *name, size_t *index,
                                 opf_error *error);

/* Reads and checks a value, whatever the locale. Release it with opf_attr_release. */
OPF_API opf_status opf_attr_parse(const opf_op *op, const opf_attr_info *attr, const char *text,
                                  opf_attr_value *value, opf_error *error);

/* These return what follows the number and any blanks, or NULL if there is none in range. */
const char *opf_read_int(const char *text, int64_t *number);
const char *opf_read_float(const char *text, double *number);

/* A short decimal that reads back as the same double, or float, whatever the locale. */
opf_phrase opf_real_phrase(double number, bool is_single);

/* Frees the string or the items of a value that owns them. */
OPF_API void opf_attr_release(const opf_attr_info *attr, opf_attr_value value);

OPF_END_C

#endif
