/* The layout of DLPack 1.x's structs. Debian's dlpack.h is older than that, so only a test,
 * dlpack_layout.c, needs the real header. */
#ifndef OPF_CORE_DLPACK_ABI_H
#define OPF_CORE_DLPACK_ABI_H

#include <stdint.h>

enum { OPF_DL_MAJOR = 1 };
enum { OPF_DL_CPU = 1, OPF_DL_CUDA = 2, OPF_DL_CUDA_HOST = 3, OPF_DL_CUDA_MANAGED = 13 };
enum { OPF_DL_READ_ONLY = 1, OPF_DL_COPIED = 2 };

typedef struct opf_dl_type {
    uint8_t code, bits;
    uint16_t lanes;
} opf_dl_type;

/* DLTensor */
typedef struct opf_dl_tensor {
    void *data;
    int32_t device_type, device_id, rank;
    opf_dl_type type;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} opf_dl_tensor;

typedef struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    opf_dl_tensor tensor;
} opf_dl_managed;

/* DLPackExchangeAPI, with which a Python type offers its tensors to C. Each returns 0 on success.
 */
typedef struct opf_dl_exchange {
    uint32_t major, minor;
    const struct opf_dl_exchange *older;
    void (*allocate)(void); /* not used here */
    int (*export_managed)(void *object, opf_dl_managed **managed);
    int (*import_managed)(opf_dl_managed *managed, void **object);
    int (*describe)(void *object, opf_dl_tensor *tensor); /* may be NULL */
    int (*current_stream)(int32_t device_type, int32_t device_id, void **stream);
} opf_dl_exchange;

#endif
