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

/* The capsule is never marked as used, so its own destructor releases the tensor. */
static PyObject *export_capsule(const py_framework *from, const py_operand *operand, void *stream) {
    if (from->dlpack)
        return from->dlpack(operand->object, &version, 0, version_keyword);
    return PyObject_CallFunction(from->export, "ONss", operand->object, PyLong_FromVoidPtr(stream),
                                 operand->op->name, operand->name);
}

/* After an export has failed: NumPy cannot export the types of ml_dtypes, but can their bits. */
static PyObject *export_bits(const py_framework *from, const py_operand *operand, int *dtype) {
    if (!PyErr_ExceptionMatches(PyExc_BufferError))
        return NULL;
    PyObject *type = NULL, *value = NULL, *traceback = NULL, *capsule = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *found = PyObject_CallMethod(py_support, "as_bits", "(O)", operand->object);
    py_operand bits = *operand;
    if (found == Py_None) {
        PyErr_Restore(type, value, traceback);
    } else {
        Py_XDECREF(type);
        Py_XDECREF(value);
        Py_XDECREF(traceback);
        if (found && PyArg_ParseTuple(found, "Oi", &bits.object, dtype))
            capsule = export_capsule(from, &bits, NULL);
    }
    Py_XDECREF(found);
    return capsule;
}

static bool describe(const py_framework *from, const py_operand *operand, bool for_writing,
                     void *stream, py_tensor *held) {
    /* The quick way has no read-only flag, but only PyTorch takes it, which has no such thing. */
    const opf_dl_exchange *exchange = from->exchange;
    opf_tensor *tensor = &held->tensor;
    opf_dl_tensor described;
    opf_error why;
    opf_status status = OPF_OK;
    if (exchange && exchange->describe) {
        if (exchange->describe(operand->object, &described) != 0 ||
            (described.device_type == OPF_DL_CUDA &&
             exchange->current_stream(OPF_DL_CUDA, described.device_id, &held->stream) != 0))
            return false;
        status = opf_tensor_from_dltensor(&described, tensor, &why);
    } else {
        held->keeper = export_capsule(from, operand, stream);
        int dtype = OPF_NO_DTYPE;
        if (!held->keeper)
            held->keeper = export_bits(from, operand, &dtype);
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
        if (dtype)
            tensor->dtype = (opf_dtype)dtype;
    }
    if (status != OPF_OK)
        return py_refuse(operand, why.message);

    /* The framework's own arrays may change once the GIL is released. The call checks the rank. */
    for (int axis = 0; axis < tensor->rank && axis < OPF_MAX_RANK; axis++) {
        held->shape[axis] = tensor->shape[axis];
        held->strides[axis] = tensor->strides ? tensor->strides[axis] : 0;
    }
    tensor->shape = held->shape;
    tensor->strides = tensor->strides ? held->strides : NULL;
    return true;
}

bool py_borrow(const py_operand *operand, bool for_writing, void *stream, py_watch *watch,
               py_tensor *held) {
    held->keeper = held->stream = NULL;
    const py_framework *from = py_framework_of(operand->object);
    if (!from)
        return false;
    const py_torch *torch = from->torch;
    held->object = operand->object;
    held->to_tell = for_writing ? torch : NULL;
    if (torch && !py_torch_admit(torch, operand, watch))
        return false;
    if (describe(from, operand, for_writing, stream, held))
        return !torch || py_torch_check(torch, operand, &held->tensor);
    if (torch)
        py_torch_explain(torch, operand);
    return false;
}
