/* Tensors that the library allocates, and copies between tensors. */
#include "core/device.h"
#include "core/view.h"

#include <stdlib.h>

typedef struct owned_tensor {
    opf_tensor tensor; /* first, so that its address is the allocation's */
    /* The caller may change tensor, so what freeing needs is kept apart. */
    const opf_device_ops *ops;
    int device_index;
    void *data;
    int64_t shape[];
} owned_tensor;

size_t opf_tensor_elements(const opf_tensor *tensor) {
    size_t elements = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        elements *= (size_t)tensor->shape[axis];
    return elements;
}

opf_status opf_tensor_new(opf_device device, opf_dtype dtype, int rank, const int64_t *shape,
                          opf_tensor **tensor, opf_error *error) {
    if (!tensor)
        return OPF_REFUSE(error, "opf_tensor_new: tensor is NULL");
    *tensor = NULL;
    const opf_tensor wanted = {NULL, dtype, rank, shape, NULL, device};
    const opf_device_ops *ops = NULL;
    size_t elements = 0;
    OPF_TRY(opf_check_description("opf_tensor_new", "the tensor", &wanted, &elements, error));
    OPF_TRY(opf_device_find(device, &ops, error));

    void *data = NULL;
    OPF_TRY(ops->allocate(device.index, elements * opf_dtype_size(dtype), &data, error));
    owned_tensor *owned = malloc(sizeof *owned + (size_t)rank * sizeof(int64_t));
    if (!owned) {
        ops->release(device.index, data);
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "opf_tensor_new: out of memory");
    }
    *owned =
        (owned_tensor){{data, dtype, rank, owned->shape, NULL, device}, ops, device.index, data};
    for (int axis = 0; axis < rank; axis++)
        owned->shape[axis] = shape[axis];
    *tensor = &owned->tensor;
    return OPF_OK;
}

void opf_tensor_free(opf_tensor *tensor) {
    if (!tensor)
        return;
    owned_tensor *owned = (owned_tensor *)tensor;
    owned->ops->release(owned->device_index, owned->data);
    free(owned);
}

opf_status opf_tensor_copy(opf_context *context, const opf_tensor *from, const opf_tensor *to,
                           opf_error *error) {
    opf_view source, target;
    OPF_TRY(opf_view_of("opf_tensor_copy", "from", from, &source, error));
    OPF_TRY(opf_view_of("opf_tensor_copy", "to", to, &target, error));
    if (from->dtype != to->dtype || !opf_shape_is(from, to->rank, to->shape))
        return OPF_REFUSE(error, "opf_tensor_copy: from is %s %s, but to is %s %s",
                          opf_dtype_name(from->dtype), opf_shape_of(from).text,
                          opf_dtype_name(to->dtype), opf_shape_of(to).text);
    if (!opf_view_is_dense(&source) || !opf_view_is_dense(&target))
        return OPF_REFUSE(error, "opf_tensor_copy: both tensors must be dense");
    if (opf_same_device(from->device, to->device) && opf_views_overlap(&source, &target))
        return OPF_REFUSE(error, "opf_tensor_copy: from and to overlap");

    const opf_device_ops *from_ops = NULL, *to_ops = NULL;
    OPF_TRY(opf_device_find(from->device, &from_ops, error));
    OPF_TRY(opf_device_find(to->device, &to_ops, error));
    if (source.elements == 0)
        return OPF_OK;
    const opf_device_ops *ops = from->device.type == OPF_CPU ? to_ops : from_ops;
    return ops->copy(context, from, to, source.elements * source.element_size, error);
}
