/* Finds ops, and makes their functions. The second library and those of opforge.build are never
 * registered, so that their names stay free: an op of theirs is looked up in its library. */
#include "python/binding.h"

#include "core/attr.h"
#include "core/kernel_table.h"
#include "opforge/nn/ops.h"

#include <dlfcn.h>

#define LIBRARY_CAPSULE "opforge.Library"

PyObject *py_library_nn(void) {
    return PyCapsule_New((void *)&opfnn_library, LIBRARY_CAPSULE, NULL);
}

static opf_status open_library(const char *path, const opf_library **library, opf_error *error) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const opf_library *const *parts = handle ? dlsym(handle, "opf_loadable_libraries") : NULL;
    if (!parts)
        return OPF_FAIL(error, OPF_NOT_FOUND, "cannot load the op library: %s", dlerror());
    *library = parts[0];
    OPF_TRY(opf_check_abi(parts[0]->abi, parts[0]->name, error));
    return opf_kernel_table_add_own(parts[0], parts[1], error);
}

PyObject *py_open(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path = NULL;
    const opf_library *library = NULL;
    opf_error error;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    return open_library(path, &library, &error) == OPF_OK || py_raise(&error)
               ? PyCapsule_New((void *)library, LIBRARY_CAPSULE, NULL)
               : NULL;
}

static opf_status find_op(py_binding *bound, const char *name, opf_error *error) {
    const opf_library *library = bound->library;
    if (!library)
        return opf_op_find(name, &bound->op, error);
    for (size_t i = 0; i < library->op_count; i++) {
        bound->op = library->ops[i];
        if (strcmp(bound->op->name, name) == 0)
            return OPF_OK;
    }
    return OPF_FAIL(error, OPF_NOT_FOUND, "library %s has no op %s", library->name, name);
}

static void free_binding(PyObject *capsule) {
    py_binding *bound = PyCapsule_GetPointer(capsule, NULL);
    Py_XDECREF(bound->divert);
    free(bound);
}

/* names has the op's, and then those of its attributes. */
static bool find_names(py_binding *bound, PyObject *names) {
    const Py_ssize_t count = PyTuple_Size(names);
    if (count < 1 || count > 1 + OPF_MAX_ATTRS) {
        PyErr_Format(PyExc_TypeError, "bind takes the names of an op and of its attributes");
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        const char *name = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(names, i), NULL);
        opf_error error;
        if (!name)
            return false;
        if ((i == 0 ? find_op(bound, name, &error)
                    : opf_attr_find(bound->op, name, &bound->attrs[bound->attr_count++], &error)) !=
            OPF_OK)
            return py_raise(&error);
    }
    return true;
}

static PyObject *make_function(const py_binding *bound) {
    static PyMethodDef method = {"call", (PyCFunction)(void (*)(void))py_invoke, METH_FASTCALL,
                                 NULL};
    py_binding *kept = malloc(sizeof *kept);
    if (!kept)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(kept, NULL, free_binding);
    if (!capsule) {
        free(kept);
        return NULL;
    }
    *kept = *bound;
    Py_XINCREF(kept->divert);
    PyObject *function = PyCFunction_New(&method, capsule);
    Py_DECREF(capsule);
    return function;
}

const py_binding *py_binding_of(PyObject *function) {
    PyObject *capsule = PyCFunction_GetSelf(function);
    return capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
}

/* For the modules that the first release's templates make. */
PyObject *py_bind(PyObject *module, PyObject *arguments) {
    (void)module;
    py_binding bound = {0};
    return find_names(&bound, arguments) ? make_function(&bound) : NULL;
}

/* Gives the function, and a number that only this op has. */
PyObject *py_bind_in(PyObject *module, PyObject *arguments) {
    (void)module;
    py_binding bound = {0};
    PyObject *library = NULL, *names = NULL;
    if (!PyArg_ParseTuple(arguments, "OOO", &library, &bound.divert, &names) ||
        (library != Py_None && !(bound.library = PyCapsule_GetPointer(library, LIBRARY_CAPSULE))) ||
        !find_names(&bound, names))
        return NULL;
    return Py_BuildValue("NN", make_function(&bound), PyLong_FromVoidPtr((void *)bound.op));
}
