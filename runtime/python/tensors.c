/* Tensors cross by DLPack: through the table of C functions that a type may offer, which is much
 * the quicker way, or else through __dlpack__. */
#include "python/binding.h"

#include "opforge/dlpack.h"

static PyObject *version_keyword, *version;

bool py_tensors_init(void) {
    version_keyword = Py_BuildValue("(N)", PyUnicode_InternFromString("max_version"));
    version = Py_BuildValue("(ii)", OPF_DL_MAJOR, 0);
    return version_keyword && version;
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
static bool check_torch(const py_framework *torch, PyObject *object, opf_dtype dtype,
                        const opf_op *op, const char *name) {
    return is_clear(torch->get_requires_grad(torch->requires_grad, object, torch->type), op, name,
                    "the tensor requires a gradient, and none is recorded; pass its detach()") &&
           is_clear(torch->call_is_neg ? torch->call_is_neg(object, NULL)
                                       : PyObject_CallFunctionObjArgs(torch->is_neg, object, NULL),
                    op, name, "the tensor is negated lazily; pass its resolve_neg()") &&
           ((dtype != OPF_C64 && dtype != OPF_C128) ||
            is_clear(PyObject_CallFunctionObjArgs(torch->is_conj, object, NULL), op, name,
                     "the tensor is conjugated lazily; pass its resolve_conj()"));
}

/* The capsule is never marked as used, so its own destructor releases the tensor. */
static PyObject *export_capsule(const py_framework *from, PyObject *object, void *stream,
                                const opf_op *op, const char *name) {
    if (from->dlpack)
        return from->dlpack(object, &version, 0, version_keyword);
    return PyObject_CallMethod(py_support, "export", "ONss", object, PyLong_FromVoidPtr(stream),
                               op->name, name);
}

bool py_borrow(PyObject *object, const opf_op *op, const char *name, bool for_writing, void *stream,
               py_tensor *held) {
    held->keeper = held->stream = NULL;
    const py_framework *from = py_framework_of(object);
    if (!from)
        return false;
    /* The quick way has no read-only flag, but only PyTorch takes it, which has no such thing. */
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
        held->keeper = export_capsule(from, object, stream, op, name);
        held->stream = stream;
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
    return !from->get_requires_grad || check_torch(from, object, tensor->dtype, op, name);
}
