#include "cli/flags.h"

#include "cli/command.h"

#include <stdlib.h>

int flag_device(const char *value, opf_device *device) {
    opf_error error;
    if (opf_device_parse(value, device, &error) != OPF_OK)
        return usage_error("%s", error.message);
    return 0;
}

int flag_dtype(const char *value, npy_guests *guests) {
    const npy_guests guest = npy_guest(opf_dtype_from_name(value));
    if (!guest)
        return usage_error("--dtype is '%s', but can only be bf16, f8e4m3 or f8e5m2: files name "
                           "every other type",
                           value);
    *guests |= guest;
    return 0;
}

npy_guests guests_for_type(npy_guests named, opf_dtype dtype) {
    return dtype ? named & npy_guest(dtype) : named;
}

npy_guests guests_for_input(npy_guests named, const opf_op *op, size_t index, opf_dtype chosen) {
    const opf_operand_info *input = opf_op_input(op, index);
    if (!input || input->any_type)
        return named;
    if (input->dtype || chosen)
        return guests_for_type(named, input->dtype ? input->dtype : chosen);
    const opf_attr_info *attr = opf_op_attr(op, input->type_attr);
    npy_guests allowed = 0;
    for (size_t i = 0; i < attr->choice_count; i++)
        allowed |= npy_guest(attr->types[i]);
    /* If it allows none, the op should refuse the file, and not take it for integers. */
    return named & allowed & (NPY_F8E4M3 | NPY_F8E5M2) ? named & (allowed | NPY_BF16) : named;
}

int flag_threads(const char *value, int *threads) {
    char *end = NULL;
    const long count = strtol(value, &end, 10);
    if (*end || count < 1 || count > OPF_MAX_THREADS)
        return usage_error("--threads is '%s', but must be from 1 to %d", value, OPF_MAX_THREADS);
    *threads = (int)count;
    return 0;
}
