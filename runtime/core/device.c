#include "core/device.h"

#include <string.h>

static const char *const type_names[] = {[OPF_CPU] = "cpu", [OPF_CUDA] = "cuda"};

static opf_status find_type(opf_device_type type, const opf_device_ops **ops, opf_error *error) {
    if (type == OPF_CPU) {
        *ops = &opf_cpu_device;
        return OPF_OK;
    }
    if (type == OPF_CUDA)
        return opf_cuda_device(ops, error);
    return OPF_REFUSE(error, "device type %d is neither OPF_CPU nor OPF_CUDA", (int)type);
}

opf_status opf_device_find(opf_device device, const opf_device_ops **ops, opf_error *error) {
    int count = 0;
    OPF_TRY(find_type(device.type, ops, error));
    OPF_TRY((*ops)->count(&count, error));
    if (device.index < 0 || device.index >= count)
        return OPF_FAIL(error, OPF_UNAVAILABLE, "there is no device %s: the last is %s:%d",
                        opf_device_phrase(device).text, type_names[device.type], count - 1);
    return OPF_OK;
}

opf_phrase opf_device_phrase(opf_device device) {
    opf_phrase phrase = {""};
    if ((size_t)device.type < OPF_COUNT(type_names))
        opf_phrase_add(&phrase, "%s", type_names[device.type]);
    else
        opf_phrase_add(&phrase, "(device type %d)", (int)device.type);
    if (device.type != OPF_CPU || device.index != 0)
        opf_phrase_add(&phrase, ":%d", device.index);
    return phrase;
}

static bool parse_index(const char *text, int *index) {
    enum { MAX_DIGITS = 6 };
    *index = 0;
    if (*text == '\0')
        return true;
    if (*text++ != ':')
        return false;
    const size_t digits = strspn(text, "0123456789");
    for (size_t i = 0; i < digits && i < MAX_DIGITS; i++)
        *index = *index * 10 + (text[i] - '0');
    return digits > 0 && digits <= MAX_DIGITS && text[digits] == '\0';
}

opf_status opf_device_parse(const char *name, opf_device *device, opf_error *error) {
    if (!name || !device)
        return OPF_REFUSE(error, "opf_device_parse: name or device is NULL");
    for (size_t type = 0; type < OPF_COUNT(type_names); type++) {
        const size_t length = strlen(type_names[type]);
        int index = 0;
        if (strncmp(name, type_names[type], length) == 0 && parse_index(name + length, &index)) {
            *device = (opf_device){(opf_device_type)type, index};
            return OPF_OK;
        }
    }
    return OPF_REFUSE(error, "unknown device '%s'; the choices are cpu and cuda:N", name);
}

opf_status opf_device_count(opf_device_type type, int *count, opf_error *error) {
    if (!count)
        return OPF_REFUSE(error, "opf_device_count: count is NULL");
    *count = 0;
    const opf_device_ops *ops = NULL;
    OPF_TRY(find_type(type, &ops, error));
    return ops->count(count, error);
}

opf_status opf_device_describe(opf_device device, char *text, size_t size, opf_error *error) {
    if (!text || size == 0)
        return OPF_REFUSE(error, "opf_device_describe: text is NULL or has no room");
    const opf_device_ops *ops = NULL;
    OPF_TRY(opf_device_find(device, &ops, error));
    return ops->describe(device.index, text, size, error);
}
