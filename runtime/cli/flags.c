#include "cli/flags.h"

#include "cli/command.h"

#include <stdlib.h>
#include <string.h>

int flag_device(const char *value, opf_device *device) {
    opf_error error;
    if (opf_device_parse(value, device, &error) != OPF_OK)
        return usage_error("%s", error.message);
    return 0;
}

int flag_dtype(const char *value, bool *as_bf16) {
    if (strcmp(value, "bf16") != 0)
        return usage_error("--dtype is '%s', but can only be bf16: files name every other type",
                           value);
    *as_bf16 = true;
    return 0;
}

int flag_threads(const char *value, int *threads) {
    char *end = NULL;
    const long count = strtol(value, &end, 10);
    if (*end || count < 1 || count > OPF_MAX_THREADS)
        return usage_error("--threads is '%s', but must be from 1 to %d", value, OPF_MAX_THREADS);
    *threads = (int)count;
    return 0;
}
