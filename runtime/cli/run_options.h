/* The arguments of `opforge run`. */
#ifndef OPF_CLI_RUN_OPTIONS_H
#define OPF_CLI_RUN_OPTIONS_H

#include "cli/npy.h"
#include "opforge/device.h"

typedef struct word_list {
    const char **items;
    size_t count;
} word_list;

typedef struct run_options {
    const char *op;
    word_list inputs, outputs, attr_names, attr_values;
    npy_guests guests;
    opf_device device;
    int threads;
    const char *transport;
} run_options;

/* Returns 0, or an exit status after saying what is wrong. Free the options either way. */
int run_options_parse(int argc, char **argv, run_options *options);
void run_options_free(run_options *options);

#endif
