/* Tensors cross by DLPack: through the table of C functions that a type may offer, which is much
 * the quicker way, or else through __dlpack__. */
#include "python/binding.h"

#include "core/dlpack_abi.h"
#include "opforge/dlpack.h"

/* The items of the tuple that _support.framework_of gives. */
enum { EXCHANGE, IS_TORCH, ALLOCATE };

static PyObject *frameworks; /* by type */
static PyObject *no_arguments, *dlpack_keywords;
static PyObject *name_dlpack, *name_requires_grad, *name_is_neg, *name_is_conj;

bool py_tensors_init(void) {
    frameworks = PyDict_New();
    no_arguments = PyTuple_New(0);
    dlpack_keywords = PyObject_GetAttrString(py_support, "DLPACK_KEYWORDS");
    name_dlpack = PyUnicode_InternFromString("__dlpack__");
    name_requires_grad = PyUnicode_InternFromString("requires_grad");
    name_is_neg = PyUnicode_InternFromString("is_neg");
    name_is_conj = PyUnicode_InternFromString("is_conj");
    return !PyErr_Occurred();
}

/* A borrowed reference. */
static PyObject *framework_of(PyObject *object) {
    PyObject *type = (PyObject *)Py_TYPE(object), *found = PyDict_GetItem(frameworks, type);
    if (found)
        return found;
    found = PyObject_CallMethod(py_support, "framework_of", "(O)", type);
    /* Another thread may have come first, and be using its own entry. */
    PyObject *kept =
        found ? PyObject_CallMethod(frameworks, "setdefault", "OO", type, found) : NULL;
    Py_XDECREF(found);
    Py_XDECREF(kept);
    return kept;
}

static const opf_dl_exchange *exchange_of(PyObject *framework) {
    PyObject *capsule = PyTuple_GetItem(framework, EXCHANGE);
    const opf_dl_exchange *exchange =
        capsule == Py_None ? NULL : PyCapsule_GetPointer(capsule, "dlpack_exchange_api");
    if (!exchange)
        PyErr_Clear();
    while (exchange && exchange->major != OPF_DL_MAJOR)
        exchange = exchange->older;
    return exchange;
}

static bool refuse(const opf_op *op, const char *name, const char *why) {
    opf_error error;
    opf_error_set(&error, OPF_INVALID_ARGUMENT, "%s: %s: %s", op->name, name, why);
    return py_raise(&error);
}

/* Takes the reference to flag. */
static bool is_clear(PyObject *flag, const opf_op *op, const char *name, const char *why) {
    const bool is_false = flag == Py_False;
    Py_XDECREF(flag);
    return is_false || (flag && refuse(op, name, why));
}

/* What PyTorch knows of a tensor, but DLPack cannot carry. */
static bool check_torch(PyObject *object, opf_dtype dtype, const opf_op *op, const char *name) {
    return is_clear(PyObject_GetAttr(object, name_requires_grad), op, name,
                    "the tensor requires a gradient, and none is recorded; pass its detach()") &&
           is_clear(PyObject_CallMethodObjArgs(object, name_is_neg, NULL), op, name,
                    "the tensor is negated lazily; pass its resolve_neg()") &&
           ((dtype != OPF_C64 && dtype != OPF_C128) ||
            is_clear(PyObject_CallMethodObjArgs(object, name_is_conj, NULL), op, name,
                     "the tensor is conjugated lazily; pass its resolve_conj()"));
}

/* The capsule is never marked as used, so its own destructor releases the tensor. With no stream
 * named, a producer orders its work before the default stream's. */
static PyObject *export_capsule(PyObject *object, const opf_op *op, const char *name) {
    PyObject *method = PyObject_GetAttr(object, name_dlpack);
    if (!method)
        return PyErr_Format(PyExc_TypeError, "%s: %s is a %R, but must be a tensor with __dlpack__",
                            op->name, name, Py_TYPE(object));
    PyObject *capsule = PyObject_Call(method, no_arguments, dlpack_keywords);
    if (!capsule && PyErr_ExceptionMatches(PyExc_TypeError)) { /* from before DLPack 1.0 */
        PyErr_Clear();
        capsule = PyObject_CallNoArgs(method);
    }
    Py_DECREF(method);
    return capsule;
}

bool py_borrow(PyObject *object, const opf_op *op, const char *name, bool for_writing,
               py_tensor *held) {
    held->keeper = held->stream = NULL;
    PyObject *framework = framework_of(object);
    if (!framework)
        return false;
    /* The quick way carries no read-only flag. PyTorch has no such tensors. */
    const bool is_torch = PyTuple_GetItem(framework, IS_TORCH) == Py_True;
    const opf_dl_exchange *exchange = is_torch ? exchange_of(framework) : NULL;
    opf_tensor *tensor = &held->tensor;
    opf_dl_tensor described;
    opf_error why;
    opf_status status = OPF_OK;
    if (exchange && exchange->describe) {
        if (exchange->describe(object, &described) != 0 ||
            (described.device_type == OPF_DL_CUDA &&
             exchange->current_stream(OPF_DL_CUDA, described.device_id, &held->stream) != 0))
            return false;
        status = opf_tensor_from_dltensor(&described, tensor, &why);
    } else {
        held->keeper = export_capsule(object, op, name);
        if (!held->keeper)
            return false;
        const bool is_old = PyCapsule_IsValid(held->keeper, "dltensor");
        void *managed =
            PyCapsule_GetPointer(held->keeper, is_old ? "dltensor" : "dltensor_versioned");
        if (!managed)
            return false;
        status = is_old ? opf_tensor_from_dltensor(managed, tensor, &why)
                        : opf_tensor_from_dlpack(managed, for_writing, tensor, &why);
    }
    if (status != OPF_OK)
        return refuse(op, name, why.message);

    /* The framework's own arrays may change once the GIL is released. The call checks the rank. */
    for (int axis = 0; axis < tensor->rank && axis < OPF_MAX_RANK; axis++) {
        held->shape[axis] = tensor->shape[axis];
        held->strides[axis] = tensor->strides ? tensor->strides[axis] : 0;
    }
    tensor->shape = held->shape;
    tensor->strides = tensor->strides ? held->strides : NULL;
    return !is_torch || check_torch(object, tensor->dtype, op, name);
}

static void free_tensor(void *tensor) {
    opf_tensor_free(tensor);
}

static PyObject *hand_over(const opf_dl_exchange *exchange, const opf_shape *shape) {
    opf_tensor *tensor = NULL;
    opf_dl_managed *managed = NULL;
    opf_error error;
    if (opf_tensor_new((opf_device){OPF_CPU, 0}, shape->dtype, shape->rank, shape->sizes, &tensor,
                       &error) != OPF_OK ||
        opf_tensor_to_dlpack(tensor, free_tensor, tensor, &managed, &error) != OPF_OK) {
        opf_tensor_free(tensor);
        py_raise(&error);
        return NULL;
    }
    void *object = NULL;
    return exchange->import_managed(managed, &object) == 0 ? object : NULL;
}

PyObject *py_allocate(PyObject *like, const opf_shape *shape, opf_device device) {
    PyObject *framework = framework_of(like);
    if (!framework)
        return NULL;
    /* GPU memory must come from the framework, whose allocator knows its streams. */
    const opf_dl_exchange *exchange = exchange_of(framework);
    if (exchange && device.type == OPF_CPU)
        return hand_over(exchange, shape);
    PyObject *sizes = PyTuple_New(shape->rank);
    for (int axis = 0; sizes && axis < shape->rank; axis++) {
        PyObject *size = PyLong_FromLongLong(shape->sizes[axis]);
        if (!size || PyTuple_SetItem(sizes, axis, size) != 0)
            Py_CLEAR(sizes);
    }
    return sizes ? PyObject_CallFunction(PyTuple_GetItem(framework, ALLOCATE), "ONi", like, sizes,
                                         (int)shape->dtype)
                 : NULL;
}
