/* Attributes by name, and their values from text. */
#include "core/attr.h"

#include <errno.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

opf_status opf_attr_find(const opf_op *op, const char *name, size_t *index, opf_error *error) {
    if (!name)
        return OPF_REFUSE(error, "%s: the attribute's name is NULL", op->name);
    for (*index = 0; *index < op->attr_count; ++*index)
        if (strcmp(op->attrs[*index].name, name) == 0)
            return OPF_OK;
    opf_phrase choices = {""};
    for (size_t i = 0; i < op->attr_count; i++)
        opf_phrase_add_item(&choices, op->attrs[i].name);
    return OPF_FAIL(error, OPF_NOT_FOUND, "%s: unknown attribute '%s'; it has %s", op->name, name,
                    op->attr_count ? choices.text : "none");
}

void opf_attr_release(const opf_attr_info *attr, opf_attr_value value) {
    if (attr->kind == OPF_ATTR_STRING)
        free((void *)value.string);
    if (attr->kind == OPF_ATTR_INTS)
        free((void *)value.list.items);
}

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t");
}

const char *opf_read_int(const char *text, int64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return end == text || errno ? NULL : skip_blanks(end);
}

static const char *read_unsigned(const char *text, int64_t *bits) {
    char *end = NULL;
    errno = 0;
    *bits = (int64_t)strtoull(text, &end, 10);
    return end == text || errno || (*bits && strchr(text, '-')) ? NULL : skip_blanks(end);
}

const char *opf_read_float(const char *text, double *number) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    const locale_t callers = uselocale(plain);
    char *end = NULL;
    errno = 0;
    *number = strtod(text, &end);
    const bool overflowed = errno && isinf(*number);
    uselocale(callers);
    freelocale(plain);
    return end == text || overflowed ? NULL : skip_blanks(end);
}

opf_phrase opf_real_phrase(double number, bool is_single) {
    enum { MOST_DIGITS = 17 };
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const locale_t callers = uselocale(plain);
    opf_phrase phrase;
    for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= MOST_DIGITS; digits++) {
        snprintf(phrase.text, sizeof phrase.text, "%.*g", digits, number);
        if ((is_single ? strtof(phrase.text, NULL) : strtod(phrase.text, NULL)) == number)
            break;
    }
    uselocale(callers);
    if (plain)
        freelocale(plain);
    return phrase;
}

/* items has room for a number in every second character. The brackets are optional. */
static const char *read_list(const char *text, int64_t *items, size_t *count) {
    text = skip_blanks(text);
    const char closer = *text == '[' ? ']' : '\0';
    text = skip_blanks(closer ? text + 1 : text);
    for (*count = 0; *text != closer; ++*count) {
        if (*count && *text++ != ',')
            return NULL;
        text = opf_read_int(text, &items[*count]);
        if (!text)
            return NULL;
    }
    return skip_blanks(closer ? text + 1 : text);
}

static int64_t read_choice(const opf_attr_info *attr, const char *text) {
    if (attr->kind == OPF_ATTR_TYPE)
        return opf_dtype_from_name(text);
    for (size_t i = 0; i < attr->choice_count; i++)
        if (strcmp(attr->names[i], text) == 0)
            return (int64_t)i + 1;
    return 0;
}

opf_status opf_attr_parse(const opf_op *op, const opf_attr_info *attr, const char *text,
                          opf_attr_value *value, opf_error *error) {
    if (!text)
        return OPF_REFUSE(error, "%s: the value of %s is NULL", op->name, attr->name);
    const char *rest = "", *wanted = "one of ";
    bool allocated = true;
    if (attr->kind == OPF_ATTR_STRING) {
        value->string = strdup(text);
        allocated = value->string != NULL;
    } else if (attr->kind == OPF_ATTR_INTS) {
        int64_t *items = malloc((strlen(text) / 2 + 1) * sizeof *items);
        allocated = items != NULL;
        value->list = (opf_int_list){items, 0};
        rest = items ? read_list(text, items, &value->list.count) : NULL;
        wanted = "a list of integers, such as [0,2]";
    } else if (attr->is_unsigned && !(attr->wraps && strchr(text, '-'))) {
        rest = read_unsigned(text, &value->integer);
        wanted = "an integer from 0 to 18446744073709551615";
    } else if (attr->kind == OPF_ATTR_INT) {
        rest = opf_read_int(text, &value->integer);
        wanted = "an integer of 64 bits";
    } else if (attr->kind == OPF_ATTR_FLOAT) {
        rest = opf_read_float(text, &value->real);
        wanted = "a number, such as 0.5";
    } else {
        value->integer = read_choice(attr, text);
        rest = value->integer ? "" : NULL;
    }
    if (!allocated)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "%s: out of memory for %s", op->name,
                        attr->name);

    size_t choice = 0;
    const opf_status status =
        rest && *rest == '\0' ? opf_attr_check(op, attr, *value, &choice, error)
                              : OPF_REFUSE(error, "%s: %s is '%.100s', but must be %s%s", op->name,
                                           attr->name, text, wanted, opf_attr_choices(attr).text);
    if (status != OPF_OK)
        opf_attr_release(attr, *value);
    return status;
}
