/* Element types and tensors. */
#ifndef OPF_TENSOR_H
#define OPF_TENSOR_H

#include "opforge/device.h"

#include <stdint.h>

OPF_BEGIN_C

#define OPF_MAX_RANK 32

/* The numbers never change. 0 means "not set". */
typedef enum opf_dtype {
    OPF_NO_DTYPE = 0,
    OPF_F16 = 1,
    OPF_BF16 = 2,
    OPF_F32 = 3,
    OPF_F64 = 4,
    OPF_I8 = 5,
    OPF_I16 = 6,
    OPF_I32 = 7,
    OPF_I64 = 8,
    OPF_U8 = 9,
    OPF_U16 = 10,
    OPF_U32 = 11,
    OPF_U64 = 12,
    OPF_C64 = 13,
    OPF_C128 = 14,
    OPF_BOOL = 15,
    OPF_F8E4M3 = 16, /* OCP's E4M3, which has no infinities: PyTorch's float8_e4m3fn */
    OPF_F8E5M2 = 17
} opf_dtype;

/* "f32", and so on; NULL for a number that is no type. */
OPF_API const char *opf_dtype_name(opf_dtype dtype);

/* OPF_NO_DTYPE for an unknown name. */
OPF_API opf_dtype opf_dtype_from_name(const char *name);

/* Bytes per element; 0 for a number that is no type. */
OPF_API size_t opf_dtype_size(opf_dtype dtype);

/* Describes memory that the caller owns. Calls keep no pointer to the struct or its arrays.
 *
 * Every op takes dense row-major tensors. Maps, kernels on rows and a reduction's inputs also take
 * views (see opforge/views.h): the last axis is dense, and the others have any stride that is not
 * negative, and on an input 0. Each op's header says what it takes. */
typedef struct opf_tensor {
    void *data; /* aligned for one element (one part of a complex one); may be NULL if empty */
    opf_dtype dtype;
    int rank;
    const int64_t *shape;   /* rank sizes */
    const int64_t *strides; /* in elements, or NULL for dense row-major */
    opf_device device;
} opf_tensor;

/* A dense tensor in CPU memory. shape must outlive the result. */
static inline opf_tensor opf_tensor_wrap(void *data, opf_dtype dtype, int rank,
                                         const int64_t *shape) {
    opf_tensor tensor = {data, dtype, rank, shape, NULL, {OPF_CPU, 0}};
    return tensor;
}

/* The product of the sizes. */
OPF_API size_t opf_tensor_elements(const opf_tensor *tensor);

/* Allocates a dense, uninitialised tensor with its own copy of shape. */
OPF_API opf_status opf_tensor_new(opf_device device, opf_dtype dtype, int rank,
                                  const int64_t *shape, opf_tensor **tensor, opf_error *error);

/* Frees a tensor that the library allocated, data included. NULL is ignored. */
OPF_API void opf_tensor_free(opf_tensor *tensor);

OPF_END_C

#endif
