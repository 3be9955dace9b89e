#include "opforge/dlpack.h"

#include "core/dlpack_abi.h"
#include "core/view.h"

#include <stdlib.h>

enum { INT = 0, UINT = 1, FLOAT = 2, BFLOAT = 4, COMPLEX = 5, BOOL = 6, E4M3FN = 10, E5M2 = 12 };

static const opf_dl_type types[] = {
    [OPF_F16] = {FLOAT, 16, 1},    [OPF_BF16] = {BFLOAT, 16, 1},   [OPF_F32] = {FLOAT, 32, 1},
    [OPF_F64] = {FLOAT, 64, 1},    [OPF_I8] = {INT, 8, 1},         [OPF_I16] = {INT, 16, 1},
    [OPF_I32] = {INT, 32, 1},      [OPF_I64] = {INT, 64, 1},       [OPF_U8] = {UINT, 8, 1},
    [OPF_U16] = {UINT, 16, 1},     [OPF_U32] = {UINT, 32, 1},      [OPF_U64] = {UINT, 64, 1},
    [OPF_C64] = {COMPLEX, 64, 1},  [OPF_C128] = {COMPLEX, 128, 1}, [OPF_BOOL] = {BOOL, 8, 1},
    [OPF_F8E4M3] = {E4M3FN, 8, 1}, [OPF_F8E5M2] = {E5M2, 8, 1},
};

static opf_dtype dtype_of(opf_dl_type type) {
    for (size_t i = 1; i < OPF_COUNT(types); i++)
        if (types[i].code == type.code && types[i].bits == type.bits && type.lanes == 1)
            return (opf_dtype)i;
    return OPF_NO_DTYPE;
}

opf_status opf_tensor_from_dltensor(const void *dl_tensor, opf_tensor *tensor, opf_error *error) {
    const opf_dl_tensor *from = dl_tensor;
    if (!from || !tensor)
        return OPF_REFUSE(error, "opf_tensor_from_dltensor: dl_tensor or tensor is NULL");
    opf_device device = {OPF_CPU, 0};
    if (from->device_type == OPF_DL_CUDA || from->device_type == OPF_DL_CUDA_MANAGED)
        device = (opf_device){OPF_CUDA, from->device_id};
    else if (from->device_type != OPF_DL_CPU && from->device_type != OPF_DL_CUDA_HOST)
        return OPF_REFUSE(error,
                          "the tensor is on DLPack device type %d, but must be on CPU or CUDA",
                          from->device_type);
    const opf_dtype dtype = dtype_of(from->type);
    if (!dtype)
        return OPF_REFUSE(error,
                          "the tensor has DLPack type code %d with %d bits and %d lanes, "
                          "which is none of opforge's types",
                          from->type.code, from->type.bits, from->type.lanes);
    void *data = from->data ? (char *)from->data + from->byte_offset : NULL;
    *tensor = (opf_tensor){data, dtype, from->rank, from->shape, from->strides, device};
    return OPF_OK;
}

opf_status opf_tensor_from_dlpack(const opf_dl_managed *managed, bool for_writing,
                                  opf_tensor *tensor, opf_error *error) {
    if (!managed)
        return OPF_REFUSE(error, "opf_tensor_from_dlpack: managed is NULL");
    if (managed->major != OPF_DL_MAJOR)
        return OPF_REFUSE(error, "the tensor is of DLPack %u.%u, but must be of 1.x",
                          managed->major, managed->minor);
    if (for_writing && managed->flags & (OPF_DL_READ_ONLY | OPF_DL_COPIED))
        return OPF_REFUSE(error, "the tensor is %s, so it cannot take a result",
                          managed->flags & OPF_DL_READ_ONLY ? "read-only" : "a copy");
    return opf_tensor_from_dltensor(&managed->tensor, tensor, error);
}

typedef struct exported {
    opf_dl_managed managed; /* first, so that its address is the allocation's */
    void (*release)(void *owner);
    int64_t shape_and_strides[];
} exported;

static void delete_exported(opf_dl_managed *managed) {
    exported *self = (exported *)managed;
    if (self->release)
        self->release(managed->manager);
    free(self);
}

opf_status opf_tensor_to_dlpack(const opf_tensor *tensor, void (*release)(void *owner), void *owner,
                                opf_dl_managed **managed, opf_error *error) {
    if (!managed)
        return OPF_REFUSE(error, "opf_tensor_to_dlpack: managed is NULL");
    size_t elements = 0;
    OPF_TRY(opf_check_description("opf_tensor_to_dlpack", "tensor", tensor, &elements, error));
    exported *self = malloc(sizeof *self + 2 * (size_t)tensor->rank * sizeof(int64_t));
    if (!self)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "opf_tensor_to_dlpack: out of memory");
    int64_t *shape = self->shape_and_strides, *strides = shape + tensor->rank, dense = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        shape[axis] = tensor->shape[axis];
        strides[axis] = tensor->strides ? tensor->strides[axis] : dense;
        dense *= elements ? shape[axis] : 1;
    }
    const int32_t device_type = tensor->device.type == OPF_CUDA ? OPF_DL_CUDA : OPF_DL_CPU;
    self->release = release;
    self->managed =
        (opf_dl_managed){.major = OPF_DL_MAJOR,
                         .manager = owner,
                         .deleter = delete_exported,
                         .tensor = {tensor->data, device_type, tensor->device.index, tensor->rank,
                                    types[tensor->dtype], shape, strides, 0}};
    *managed = &self->managed;
    return OPF_OK;
}
