/* NumPy's .npy files. Every message starts with the file's name. */
#ifndef OPF_CLI_NPY_H
#define OPF_CLI_NPY_H

#include "opforge/tensor.h"

#include <stdbool.h>
#include <stdio.h>

/* A set of the types that NumPy lacks. Their files hold unsigned integers or raw bytes of the same
 * size. */
typedef unsigned npy_guests;
enum { NPY_BF16 = 1, NPY_F8E4M3 = 2, NPY_F8E5M2 = 4 };

/* The set of just that type, which is empty if NumPy has it. */
npy_guests npy_guest(opf_dtype dtype);

/* Reads formats 1 to 3, in either byte order and either memory order, into a new CPU tensor. A file
 * that can hold one of the guests is taken to. */
opf_status npy_read(const char *path, npy_guests guests, opf_tensor **tensor, opf_error *error);
opf_status npy_read_stream(FILE *file, const char *name, npy_guests guests, opf_tensor **tensor,
                           opf_error *error);

/* Writes dense CPU tensors, guests as unsigned integers. If one cannot be written, no file is
 * changed. */
opf_status npy_write_all(size_t count, const char *const *paths, const opf_tensor *const *tensors,
                         opf_error *error);

/* The same, but with every file written and none yet in place, confirm may still call it off. */
typedef opf_status npy_confirm(void *argument, opf_error *error);
opf_status npy_write_all_if(npy_confirm *confirm, void *argument, size_t count,
                            const char *const *paths, const opf_tensor *const *tensors,
                            opf_error *error);

#endif
