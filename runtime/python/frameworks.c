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

static descrgetfunc getter_of(PyObject *descriptor) {
    return (descrgetfunc)PyType_GetSlot(Py_TYPE(descriptor), Py_tp_descr_get);
}

/* The C function behind a method of the object, if it has one with that calling convention. To call
 * that directly saves a tenth of a small op's time. */
static PyCFunction function_behind(PyObject *method, PyObject *object, int convention) {
    if (method == Py_None || !Py_IS_TYPE(method, &PyMethodDescr_Type))
        return NULL;
    PyObject *bound = getter_of(method)(method, object, (PyObject *)Py_TYPE(object));
    const bool fits =
        bound && PyCFunction_Check(bound) && PyCFunction_GetFlags(bound) == convention;
    const PyCFunction function = fits ? PyCFunction_GetFunction(bound) : NULL;
    Py_XDECREF(bound);
    PyErr_Clear();
    return function;
}

/* These are few, and are kept for good, with the facts that they borrow from. */
static const py_framework *add_framework(PyObject *object) {
    PyObject *type = (PyObject *)Py_TYPE(object), *exchange = NULL, *dlpack = NULL;
    py_framework *added = calloc(1, sizeof *added);
    if (!added) {
        PyErr_NoMemory();
        return NULL;
    }
    PyObject *facts = PyObject_CallMethod(py_support, "framework_of", "(O)", type);
    if (!facts || !PyArg_ParseTuple(facts, "OOOOOOOO", &added->allocate, &added->empty,
                                    &added->dtypes, &dlpack, &exchange, &added->requires_grad,
                                    &added->is_neg, &added->is_conj)) {
        Py_XDECREF(facts);
        free(added);
        return NULL;
    }
    added->type = Py_NewRef(type);
    added->exchange = exchange_in(exchange);
    added->dlpack = (py_fast_method)(void (*)(void))function_behind(dlpack, object,
                                                                    METH_FASTCALL | METH_KEYWORDS);
    if (added->requires_grad != Py_None) {
        added->get_requires_grad = getter_of(added->requires_grad);
        added->call_is_neg = function_behind(added->is_neg, object, METH_NOARGS);
    }
    added->next = frameworks;
    return frameworks = added;
}

const py_framework *py_framework_of(PyObject *object) {
    for (const py_framework *each = frameworks; each; each = each->next)
        if (each->type == (PyObject *)Py_TYPE(object))
            return each;
    return add_framework(object);
}
