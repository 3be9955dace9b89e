/* The values of options that several subcommands have. Each returns the exit status so far. */
#ifndef OPF_CLI_FLAGS_H
#define OPF_CLI_FLAGS_H

#include "cli/npy.h"
#include "opforge/context.h"
#include "opforge/op_table.h"

#include <stdbool.h>

int flag_device(const char *value, opf_device *device);
int flag_dtype(const char *value, npy_guests *guests);
int flag_threads(const char *value, int *threads);

/* Those of the types named by --dtype that an input's file may hold. chosen is what --attr makes
 * of the input's type. It, and dtype, may be OPF_NO_DTYPE. */
npy_guests guests_for_type(npy_guests named, opf_dtype dtype);
npy_guests guests_for_input(npy_guests named, const opf_op *op, size_t index, opf_dtype chosen);

#endif
