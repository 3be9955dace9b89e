/* What the files of the extension module share. A function that returns false or NULL has set a
 * Python exception. All need the GIL. */
#ifndef OPF_PYTHON_BINDING_H
#define OPF_PYTHON_BINDING_H

#define Py_LIMITED_API 0x030A0000 /* one wheel serves Python 3.10 and later */
#include <Python.h>

#include "core/call.h"
#include "core/dlpack_abi.h"
#include "core/wait.h"

/* ---- module.c */

extern PyObject *py_support; /* the module opforge._support */

bool py_raise(const opf_error *error);

/* ---- frameworks.c */

typedef PyObject *(*py_fast_method)(PyObject *self, PyObject *const *arguments, Py_ssize_t count,
                                    PyObject *keywords);

/* A _support.Framework, which describes the objects here, and the C functions behind them. */
typedef struct py_framework {
    PyObject *type, *allocate, *empty, *dtypes, *requires_grad, *is_neg, *is_conj;
    /* Each of these may be NULL. */
    const opf_dl_exchange *exchange;
    py_fast_method dlpack;
    descrgetfunc get_requires_grad;
    PyCFunction call_is_neg;
    const struct py_framework *next;
} py_framework;

const py_framework *py_framework_of(PyObject *object);

/* ---- tensors.c */

/* A tensor of some framework's, described for the length of a call. */
typedef struct py_tensor {
    opf_tensor tensor;
    int64_t shape[OPF_MAX_RANK], strides[OPF_MAX_RANK];
    void *stream;     /* the CUDA stream on which it is ready */
    PyObject *keeper; /* the capsule from __dlpack__, or NULL */
} py_tensor;

bool py_tensors_init(void);

/* op and name are for messages. A framework that does not tell its own stream is asked to make the
 * tensor ready on the given one. Release held->keeper afterwards, even on failure. */
bool py_borrow(PyObject *object, const opf_op *op, const char *name, bool for_writing, void *stream,
               py_tensor *held);

/* ---- results.c */

/* A new tensor of the framework that like is from; of NumPy if like is None. *described is set if
 * the memory is the library's own, which then need not be borrowed. */
PyObject *py_allocate(PyObject *like, const opf_result_shape *shape, opf_device device,
                      const opf_tensor **described);

/* ---- groups.c */

/* The contexts of one group membership, or those of calls that need none. */
typedef struct py_scope {
    opf_group *group;
    struct py_context *contexts;
} py_scope;

/* handle is Group._handle, or NULL for a local op. */
py_scope *py_scope_of(PyObject *handle);
opf_context *py_context_for(py_scope *scope, opf_device device, void *stream);

/* Runs work without the GIL. While it waits for the group, which may be NULL, Python's signal
 * handlers run, and an exception from one aborts the group. */
bool py_run(opf_group *group, opf_status (*work)(void *argument, opf_error *error), void *argument);

PyObject *py_set_threads(PyObject *module, PyObject *arguments);
PyObject *py_group_new(PyObject *module, PyObject *arguments);
PyObject *py_group_join(PyObject *module, PyObject *arguments);
PyObject *py_group_reset(PyObject *module, PyObject *arguments);
PyObject *py_group_abort(PyObject *module, PyObject *arguments);

/* ---- call.c */

PyObject *py_bind(PyObject *module, PyObject *arguments);

#endif
