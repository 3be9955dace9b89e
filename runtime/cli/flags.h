/* The values of options that several subcommands have. Each returns the exit status so far. */
#ifndef OPF_CLI_FLAGS_H
#define OPF_CLI_FLAGS_H

#include "opforge/context.h"

#include <stdbool.h>

int flag_device(const char *value, opf_device *device);
int flag_dtype(const char *value, bool *as_bf16);
int flag_threads(const char *value, int *threads);

#endif
