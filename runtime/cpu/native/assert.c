/* Assert: elements as text. */
#include "core/attr.h"
#include "core/call.h"
#include "cpu/vec/element.h"

#include <inttypes.h>

enum { ATTR_SUMMARIZE };
enum { INPUT_CONDITION, INPUT_DATA };

static opf_phrase real_phrase(opf_dtype dtype, const void *data, size_t index) {
    if (dtype == OPF_F64 || dtype == OPF_C128)
        return opf_real_phrase(((const double *)data)[index], false);
    if (dtype == OPF_F32 || dtype == OPF_C64)
        return opf_real_phrase(((const float *)data)[index], true);
    if (dtype == OPF_F8E4M3)
        return opf_real_phrase(opf_f8e4m3_get(((const uint8_t *)data)[index]), true);
    if (dtype == OPF_F8E5M2)
        return opf_real_phrase(opf_f8e5m2_get(((const uint8_t *)data)[index]), true);
    const uint16_t bits = ((const uint16_t *)data)[index];
    return opf_real_phrase(dtype == OPF_F16 ? opf_f16_get(bits) : opf_bf16_get(bits), true);
}

static uint64_t bits_at(size_t size, const void *data, size_t index) {
    return size == 1   ? ((const uint8_t *)data)[index]
           : size == 2 ? ((const uint16_t *)data)[index]
           : size == 4 ? ((const uint32_t *)data)[index]
                       : ((const uint64_t *)data)[index];
}

static void add_element(opf_phrase *text, const opf_tensor *tensor, size_t index) {
    const opf_dtype dtype = tensor->dtype;
    const size_t size = opf_dtype_size(dtype);
    if (dtype <= OPF_F64 || dtype == OPF_F8E4M3 || dtype == OPF_F8E5M2) {
        opf_phrase_add(text, "%s", real_phrase(dtype, tensor->data, index).text);
    } else if (dtype == OPF_C64 || dtype == OPF_C128) {
        opf_phrase_add(text, "(%s,%s)", real_phrase(dtype, tensor->data, 2 * index).text,
                       real_phrase(dtype, tensor->data, 2 * index + 1).text);
    } else if (dtype == OPF_BOOL) {
        opf_phrase_add(text, "%s", bits_at(size, tensor->data, index) ? "true" : "false");
    } else if (dtype <= OPF_I64) {
        const uint64_t sign = (uint64_t)1 << (8 * size - 1);
        opf_phrase_add(text, "%" PRId64,
                       (int64_t)((bits_at(size, tensor->data, index) ^ sign) - sign));
    } else {
        opf_phrase_add(text, "%" PRIu64, bits_at(size, tensor->data, index));
    }
}

opf_status opf_assert_cpu(const opf_call *call, opf_error *error) {
    if (*call->input_views[INPUT_CONDITION].data)
        return OPF_OK;
    opf_error why = {OPF_INVALID_ARGUMENT, "assertion failed:"};
    for (size_t input = INPUT_DATA; input < call->input_count; input++) {
        const size_t elements = call->input_views[input].elements;
        opf_phrase text = {""};
        size_t shown = 0; /* a phrase holds fewer elements than it has bytes */
        for (; shown < elements && shown < sizeof text &&
               shown < (uint64_t)call->attrs[ATTR_SUMMARIZE].integer;
             shown++) {
            opf_phrase_add(&text, "%s", shown ? " " : "");
            add_element(&text, call->inputs[input], shown);
        }
        opf_error_set(&why, why.status, "%s [%s%s]", why.message, text.text,
                      shown < elements ? "..." : "");
    }
    return OPF_REFUSE(error, "%s", why.message);
}
