#include "core/attr.h"

#include "core/dtype.h"

#include <inttypes.h>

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
    } else if (attr->is_unsigned) {
        opf_phrase_add(&phrase, "%" PRIu64, (uint64_t)value.integer);
    } else {
        opf_phrase_add(&phrase, "%" PRId64, value.integer);
    }
    return phrase;
}

opf_status opf_refuse_unset(const opf_op *op, const opf_attr_info *attr, opf_error *error) {
    if (attr->kind == OPF_ATTR_INT)
        return OPF_REFUSE(error, "%s: attribute %s must be set (%s stands for unset)", op->name,
                          attr->name, opf_attr_phrase(attr, attr->initial).text);
    return OPF_REFUSE(error, "%s: attribute %s must be set%s%s", op->name, attr->name,
                      attr->choice_count ? " to one of " : "", opf_attr_choices(attr).text);
}

opf_status opf_refuse_choice(const opf_op *op, const opf_attr_info *attr, opf_attr_value value,
                             opf_error *error) {
    return OPF_REFUSE(error, "%s: %s is %s, but must be one of %s", op->name, attr->name,
                      opf_attr_phrase(attr, value).text, opf_attr_choices(attr).text);
}

opf_status opf_refuse_range(const opf_op *op, const opf_attr_info *attr, opf_attr_value value,
                            bool too_low, opf_error *error) {
    return OPF_REFUSE(error, "%s: %s is %s, but must be at %s %s", op->name, attr->name,
                      opf_attr_phrase(attr, value).text, too_low ? "least" : "most",
                      opf_attr_phrase(attr, too_low ? attr->min : attr->max).text);
}

opf_status opf_attr_check_fit(const opf_op *op, size_t index, opf_attr_value value,
                              opf_dtype compute, opf_error *error) {
    if (compute == OPF_NO_DTYPE)
        return OPF_OK;
    const opf_attr_info *attr = &op->attrs[index];
    const bool is_signed = compute >= OPF_I8 && compute <= OPF_I64;
    const int spare_bits = 64 - 8 * opf_dtypes[compute].size;
    const uint64_t highest = UINT64_MAX >> (spare_bits + (is_signed && !attr->wraps));
    const int64_t lowest = is_signed || attr->wraps ? -(INT64_MAX >> spare_bits) - 1 : 0;
    const bool is_negative = value.integer < 0 && (!attr->is_unsigned || attr->wraps);
    if (is_negative ? value.integer >= lowest : (uint64_t)value.integer <= highest)
        return OPF_OK;
    return OPF_REFUSE(
        error,
        "%s: %s is %s, but the kernel computes in %s, so it must be from %" PRId64 " to %" PRIu64,
        op->name, attr->name, opf_attr_phrase(attr, value).text, opf_dtypes[compute].name, lowest,
        highest > INT64_MAX && !attr->is_unsigned ? INT64_MAX : highest);
}
