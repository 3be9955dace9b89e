/* NumPy's .npy files. Every message starts with the file's name. */
#ifndef OPF_CLI_NPY_H
#define OPF_CLI_NPY_H

#include "opforge/tensor.h"

#include <stdbool.h>
#include <stdio.h>

/* Reads formats 1 to 3, in either byte order and either memory order, into a new CPU tensor.
 * NumPy has no bf16, so with as_bf16 a file of uint16, or of two raw bytes, is taken for one. */
opf_status npy_read(const char *path, bool as_bf16, opf_tensor **tensor, opf_error *error);
opf_status npy_read_stream(FILE *file, const char *name, bool as_bf16, opf_tensor **tensor,
                           opf_error *error);

/* Writes dense CPU tensors, bf16 as uint16. If one cannot be written, no file is changed. */
opf_status npy_write_all(size_t count, const char *const *paths, const opf_tensor *const *tensors,
                         opf_error *error);

/* The same, but with every file written and none yet in place, confirm may still call it off. */
typedef opf_status npy_confirm(void *argument, opf_error *error);
opf_status npy_write_all_if(npy_confirm *confirm, void *argument, size_t count,
                            const char *const *paths, const opf_tensor *const *tensors,
                            opf_error *error);

#endif
