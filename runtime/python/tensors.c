/* Tensors cross by DLPack: through the table of C functions that a type may offer, which is much
 * the quicker way, or else through __dlpack__. */
#include "python/binding.h"

#include "core/dlpack_abi.h"
#include "opforge/dlpack.h"

/* What _support.framework_of says of a type. These are few, and are kept for good. */
typedef struct framework {
    PyObject *type, *allocate;
    const opf_dl_exchange *exchange;            /* or NULL */
    PyObject *requires_grad, *is_neg, *is_conj; /* descriptors of PyTorch's, or NULL */
    const struct framework *next;
} framework;

static const framework *frameworks;
static PyObject *no_arguments, *dlpack_keywords;
static PyObject *name_dlpack;

bool py_tensors_init(void) {
    no_arguments = PyTuple_New(0);
    dlpack_keywords = PyObject_GetAttrString(py_support, "DLPACK_KEYWORDS");
    name_dlpack = PyUnicode_InternFromString("__dlpack__");
    return !PyErr_Occurred();
}

static const opf_dl_exchange *exchange_in(PyObject *capsule) {
    const char *name = "dlpack_exchange_api";
    const opf_dl_exchange *exchange =
        PyCapsule_IsValid(capsule, name) ? PyCapsule_GetPointer(capsule, name) : NULL;
    while (exchange && exchange->major != OPF_DL_MAJOR)
        exchange = exchange->older;
    return exchange;
}

static const framework *framework_of(PyObject *object) {
    PyObject *type = (PyObject *)Py_TYPE(object), *capsule = NULL;
    for (const framework *each = frameworks; each; each = each->next)
        if (each->type == type)
            return each;
    framework *added = calloc(1, sizeof *added);
    if (!added) {
        PyErr_NoMemory();
        return NULL;
    }
    PyObject *facts = PyObject_CallMethod(py_support, "framework_of", "(O)", type);
    if (!facts || !PyArg_ParseTuple(facts, "OO|OOO", &added->allocate, &capsule,
                                    &added->requires_grad, &added->is_neg, &added->is_conj)) {
        Py_XDECREF(facts);
        free(added);
        return NULL;
    }
    added->type = Py_NewRef(type);
    added->exchange = exchange_in(capsule);
    added->next = frameworks;
    return frameworks = added;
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
static bool check_torch(const framework *torch, PyObject *object, opf_dtype dtype, const opf_op *op,
                        const char *name) {
    const descrgetfunc get =
        (descrgetfunc)PyType_GetSlot(Py_TYPE(torch->requires_grad), Py_tp_descr_get);
    return is_clear(get(torch->requires_grad, object, torch->type), op, name,
                    "the tensor requires a gradient, and none is recorded; pass its detach()") &&
           is_clear(PyObject_CallFunctionObjArgs(torch->is_neg, object, NULL), op, name,
                    "the tensor is negated lazily; pass its resolve_neg()") &&
           ((dtype != OPF_C64 && dtype != OPF_C128) ||
            is_clear(PyObject_CallFunctionObjArgs(torch->is_conj, object, NULL), op, name,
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
    const framework *from = framework_of(object);
    if (!from)
        return false;
    /* The quick way carries no read-only flag, but only PyTorch takes it, which has no such thing.
     */
    const opf_dl_exchange *exchange = from->exchange;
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
    return !from->requires_grad || check_torch(from, object, tensor->dtype, op, name);
}

/* One plain malloc holds the description and the data: an aligned one would be a tenth of a call.
 */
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
    const framework *of = framework_of(like);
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
    return sizes ? PyObject_CallFunction(of->allocate, "ONi", like, sizes, (int)shape->dtype)
                 : NULL;
}
