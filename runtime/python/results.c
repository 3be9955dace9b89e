/* New tensors, for calls that are given no out. */
#include "python/binding.h"

#include "opforge/dlpack.h"

/* One plain malloc holds the description and the data: an aligned one costs a tenth of a call. */
static PyObject *hand_over(const opf_dl_exchange *exchange, const opf_result_shape *shape,
                           const opf_tensor **described) {
    enum { ALIGNMENT = 64 };
    opf_tensor wanted = opf_tensor_wrap(NULL, shape->dtype, shape->rank, shape->sizes);
    size_t elements = 0;
    opf_error error;
    if (opf_check_description("opforge", "the result", &wanted, &elements, &error) != OPF_OK) {
        py_raise(&error);
        return NULL;
    }
    opf_tensor *tensor =
        malloc(sizeof *tensor + ALIGNMENT + elements * opf_dtype_size(shape->dtype));
    if (!tensor)
        return PyErr_NoMemory();
    wanted.data = (char *)(tensor + 1) + -(uintptr_t)(tensor + 1) % ALIGNMENT;
    opf_dl_managed *managed = NULL;
    if (opf_tensor_to_dlpack(&wanted, free, tensor, &managed, NULL) != OPF_OK) {
        free(tensor);
        return PyErr_NoMemory();
    }
    wanted.shape = managed->tensor.shape;
    *tensor = wanted;
    *described = tensor;
    void *object = NULL;
    return exchange->import_managed(managed, &object) == 0 ? object : NULL;
}

PyObject *py_allocate(PyObject *like, const opf_result_shape *shape, opf_device device,
                      const opf_tensor **described) {
    const py_framework *of = py_framework_of(like);
    if (!of)
        return NULL;
    /* GPU memory must come from the framework, whose allocator knows its streams. */
    if (of->exchange && device.type == OPF_CPU)
        return hand_over(of->exchange, shape, described);
    PyObject *sizes = PyTuple_New(shape->rank);
    for (int axis = 0; sizes && axis < shape->rank; axis++) {
        PyObject *size = PyLong_FromLongLong(shape->sizes[axis]);
        if (!size || PyTuple_SetItem(sizes, axis, size) != 0)
            Py_CLEAR(sizes);
    }
    if (!sizes)
        return NULL;
    PyObject *dtype = of->dtypes == Py_None ? Py_None : PyTuple_GetItem(of->dtypes, shape->dtype);
    PyObject *result = NULL;
    if (dtype == Py_None)
        result = PyObject_CallFunction(of->allocate, "OOi", like, sizes, (int)shape->dtype);
    else if (dtype)
        result = PyObject_CallFunctionObjArgs(of->empty, sizes, dtype, NULL);
    Py_DECREF(sizes);
    return result;
}
