/* opforge._native; opforge/_native.pyi lists its functions. */
#include "python/binding.h"

PyObject *py_support;

bool py_raise(const opf_error *error) {
    Py_XDECREF(PyObject_CallMethod(py_support, "fail", "iy", (int)error->status, error->message));
    return false;
}

bool py_refuse(const py_operand *operand, const char *why) {
    opf_error error;
    opf_error_set(&error, OPF_INVALID_ARGUMENT, "%s: %s: %s", operand->op->name, operand->name,
                  why);
    return py_raise(&error);
}

static PyObject *load(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path = NULL;
    opf_error error;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    return opf_library_load(path, &error) == OPF_OK || py_raise(&error) ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef functions[] = {
    {"bind", py_bind, METH_VARARGS, NULL},
    {"bind_in", py_bind_in, METH_VARARGS, NULL},
    {"describe", py_describe, METH_O, NULL},
    {"infer", py_infer, METH_VARARGS, NULL},
    {"open", py_open, METH_VARARGS, NULL},
    {"load", load, METH_VARARGS, NULL},
    {"set_threads", py_set_threads, METH_VARARGS, NULL},
    {"group_new", py_group_new, METH_VARARGS, NULL},
    {"group_join", py_group_join, METH_VARARGS, NULL},
    {"group_barrier", py_group_barrier, METH_VARARGS, NULL},
    {"group_reset", py_group_reset, METH_VARARGS, NULL},
    {"group_abort", py_group_abort, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "opforge._native", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void) {
    py_support = PyImport_ImportModule("opforge._support");
    PyObject *module = py_support && py_tensors_init() ? PyModule_Create(&definition) : NULL;
    PyObject *nn = module ? py_library_nn() : NULL;
    if (!nn || PyModule_AddObjectRef(module, "nn", nn) != 0 ||
        PyModule_AddStringConstant(module, "version", opf_version()) != 0)
        Py_CLEAR(module);
    Py_XDECREF(nn);
    return module;
}
