/* What is known of each Python type that has been given as a tensor. */
#include "python/binding.h"

static const py_framework *frameworks;

static const opf_dl_exchange *exchange_in(PyObject *capsule) {
    const char *name = "dlpack_exchange_api";
    const opf_dl_exchange *exchange =
        PyCapsule_IsValid(capsule, name) ? PyCapsule_GetPointer(capsule, name) : NULL;
    while (exchange && exchange->major != OPF_DL_MAJOR)
        exchange = exchange->older;
    return exchange;
}

descrgetfunc py_getter_of(PyObject *descriptor) {
    return (descrgetfunc)PyType_GetSlot(Py_TYPE(descriptor), Py_tp_descr_get);
}

PyCFunction py_function_behind(PyObject *method, PyObject *object, int convention) {
    if (method == Py_None || !Py_IS_TYPE(method, &PyMethodDescr_Type))
        return NULL;
    PyObject *bound = py_getter_of(method)(method, object, (PyObject *)Py_TYPE(object));
    const bool fits =
        bound && PyCFunction_Check(bound) && PyCFunction_GetFlags(bound) == convention;
    const PyCFunction function = fits ? PyCFunction_GetFunction(bound) : NULL;
    Py_XDECREF(bound);
    PyErr_Clear();
    return function;
}

/* These are few, and are kept for good, with the facts that they borrow from. */
static const py_framework *add_framework(PyObject *object) {
    PyObject *type = (PyObject *)Py_TYPE(object), *exchange = NULL, *dlpack = NULL, *torch = NULL;
    py_framework *added = calloc(1, sizeof *added);
    if (!added) {
        PyErr_NoMemory();
        return NULL;
    }
    PyObject *facts = PyObject_CallMethod(py_support, "framework_of", "(O)", type);
    if (!facts ||
        !PyArg_ParseTuple(facts, "OOOOOOO", &added->allocate, &added->empty, &added->dtypes,
                          &dlpack, &exchange, &added->export, &torch) ||
        (torch != Py_None && !(added->torch = py_torch_new(torch, object)))) {
        Py_XDECREF(facts);
        free(added);
        return NULL;
    }
    added->type = Py_NewRef(type);
    added->exchange = exchange_in(exchange);
    added->dlpack = (py_fast_method)(void (*)(void))py_function_behind(
        dlpack, object, METH_FASTCALL | METH_KEYWORDS);
    added->next = frameworks;
    return frameworks = added;
}

const py_framework *py_framework_of(PyObject *object) {
    for (const py_framework *each = frameworks; each; each = each->next)
        if (each->type == (PyObject *)Py_TYPE(object))
            return each;
    return add_framework(object);
}
