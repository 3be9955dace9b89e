/* The kernels that op libraries have brought for devices other than the CPU. */
#ifndef OPF_CORE_KERNEL_TABLE_H
#define OPF_CORE_KERNEL_TABLE_H

#include "core/op.h"

/* Adding a library again does nothing. If it is refused, none of its kernels is added. */
opf_status opf_kernel_table_add(const opf_library *library, opf_error *error);

/* For a library of ops that is never registered, so that its names may be any others' too. They get
 * these kernels, which may be NULL, and never another library's. */
OPF_API opf_status opf_kernel_table_add_own(const opf_library *ops, const opf_library *kernels,
                                            opf_error *error);

/* NULL if no library has kernels for the op. */
const void *opf_kernel_table_find(opf_device_type device, const opf_op *op);

#endif
