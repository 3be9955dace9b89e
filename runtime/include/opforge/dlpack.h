/* Tensors to and from DLPack 1.x, with no copy. These need no dlpack.h, and work beside any.
 * They do not synchronise streams. */
#ifndef OPF_DLPACK_H
#define OPF_DLPACK_H

#include "opforge/tensor.h"

#include <stdbool.h>

OPF_BEGIN_C

struct DLManagedTensorVersioned;

/* Describes a DLTensor, which must outlive the result. Pinned host memory counts as the CPU's, and
 * managed memory as its GPU's. Strides are kept: an op refuses those that it cannot take. */
OPF_API opf_status opf_tensor_from_dltensor(const void *dl_tensor, opf_tensor *tensor,
                                            opf_error *error);

/* The same, but it checks the version too. With for_writing it refuses a tensor that is read-only
 * or a copy. The caller still owns managed, and calls its deleter. */
OPF_API opf_status opf_tensor_from_dlpack(const struct DLManagedTensorVersioned *managed,
                                          bool for_writing, opf_tensor *tensor, opf_error *error);

/* Exports a tensor, with a copy of its shape and strides. The deleter calls release(owner), unless
 * release is NULL; after a failure nothing does. */
OPF_API opf_status opf_tensor_to_dlpack(const opf_tensor *tensor, void (*release)(void *owner),
                                        void *owner, struct DLManagedTensorVersioned **managed,
                                        opf_error *error);

OPF_END_C

#endif
