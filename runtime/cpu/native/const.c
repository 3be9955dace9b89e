/* Const: elements from text. */
#include "core/attr.h"
#include "core/call.h"
#include "cpu/vec/element.h"

#include <errno.h>
#include <stdlib.h>

enum { ATTR_DTYPE, ATTR_SHAPE, ATTR_VALUE };

/* An element, or one part of a complex one. Every member starts at the union's first byte. */
typedef union number {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} number;

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t");
}

/* Each reader returns what follows the number, or NULL if there is none that the type can hold. */
static const char *read_real(const char *text, opf_dtype dtype, number *read) {
    double value = 0;
    text = opf_read_float(text, &value);
    if (dtype == OPF_F16 || dtype == OPF_BF16)
        read->u16 = dtype == OPF_F16 ? opf_f16_put(value) : opf_bf16_put(value);
    else if (dtype == OPF_F8E4M3 || dtype == OPF_F8E5M2)
        read->u8 = dtype == OPF_F8E4M3 ? opf_f8e4m3_put(value) : opf_f8e5m2_put(value);
    else if (dtype == OPF_F32 || dtype == OPF_C64)
        read->f32 = (float)value;
    else
        read->f64 = value;
    return text;
}

static const char *read_integer(const char *text, opf_dtype dtype, number *read) {
    const size_t size = opf_dtype_size(dtype);
    const bool is_signed = dtype <= OPF_I64, is_negative = *text == '-';
    const char *digits = text + (is_negative || *text == '+');
    if (*digits < '0' || *digits > '9')
        return NULL;
    char *end = NULL;
    errno = 0;
    const uint64_t magnitude = strtoull(digits, &end, 10);
    const uint64_t highest = UINT64_MAX >> (64 - 8 * size + is_signed);
    if (errno || magnitude > (!is_negative ? highest : is_signed ? highest + 1 : 0))
        return NULL;
    const uint64_t bits = is_negative ? 0 - magnitude : magnitude;
    *read = size == 1   ? (number){.u8 = (uint8_t)bits}
            : size == 2 ? (number){.u16 = (uint16_t)bits}
            : size == 4 ? (number){.u32 = (uint32_t)bits}
                        : (number){.u64 = bits};
    return skip_blanks(end);
}

static const char *read_number(const char *text, opf_dtype dtype, number *read) {
    if (dtype >= OPF_I8 && dtype <= OPF_U64)
        return read_integer(text, dtype, read);
    if (dtype != OPF_BOOL)
        return read_real(text, dtype, read);
    read->u8 = *text == 't';
    const char *word = read->u8 ? "true" : "false";
    return strncmp(text, word, strlen(word)) == 0 ? skip_blanks(text + strlen(word)) : NULL;
}

/* Counts the numbers, and stores them too unless data is NULL. The brackets are optional. */
static opf_status read_all(const opf_call *call, size_t size, char *data, size_t *count,
                           opf_error *error) {
    const opf_dtype dtype = call->outputs[0]->dtype;
    const char *text = skip_blanks(call->attrs[ATTR_VALUE].string);
    const char closer = *text == '[' ? ']' : '\0';
    text = skip_blanks(closer ? text + 1 : text);
    for (*count = 0; *text != closer; ++*count) {
        number read = {0};
        const char *start = skip_blanks(*count && *text == ',' ? text + 1 : text);
        text = read_number(start, dtype, &read);
        if (!text || (*text != ',' && *text != closer))
            return OPF_REFUSE(error, "%s: item %zu of value, at '%.24s', is no %s%s",
                              call->op->name, *count, start, opf_dtype_name(dtype),
                              closer ? " before a comma or ]" : "");
        if (data)
            memcpy(data + *count * size, &read, size);
    }
    if (closer && *skip_blanks(text + 1))
        return OPF_REFUSE(error, "%s: value goes on after its ]", call->op->name);
    return OPF_OK;
}

opf_status opf_const_cpu(const opf_call *call, opf_error *error) {
    const opf_tensor *output = call->outputs[0];
    const opf_view *view = &call->output_views[0];
    const size_t parts = output->dtype == OPF_C64 || output->dtype == OPF_C128 ? 2 : 1;
    size_t count = 0;
    OPF_TRY(read_all(call, view->element_size / parts, NULL, &count, error));
    if (count != parts && count != view->elements * parts)
        return OPF_REFUSE(error, "%s: value has %zu numbers, but %s %s takes %zu, or %zu for all",
                          call->op->name, count, opf_dtype_name(output->dtype),
                          opf_shape_of(output).text, view->elements * parts, parts);
    if (view->elements == 0)
        return OPF_OK;
    OPF_TRY(read_all(call, view->element_size / parts, view->data, &count, error));
    for (size_t i = count / parts; i < view->elements; i++)
        memcpy(view->data + i * view->element_size, view->data, view->element_size);
    return OPF_OK;
}
