/* What the files of the extension module share. A function that returns false or NULL has set a
 * Python exception. All need the GIL. */
#ifndef OPF_PYTHON_BINDING_H
#define OPF_PYTHON_BINDING_H

#define Py_LIMITED_API 0x030A0000 /* one wheel serves Python 3.10 and later */
#include <Python.h>

/* In the headers of Python 3.12 and 3.13 these take no reference, whatever Py_LIMITED_API says. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED
#undef Py_RETURN_RICHCOMPARE

#include "core/call.h"
#include "core/dlpack_abi.h"
#include "core/wait.h"

/* ---- module.c */

extern PyObject *py_support; /* the module opforge._support */

bool py_raise(const opf_error *error);

/* An argument of a call, with its names for messages. */
typedef struct py_operand {
    PyObject *object;
    const opf_op *op;
    const char *name;
} py_operand;

bool py_refuse(const py_operand *operand, const char *why);

/* ---- torch.c */

typedef struct py_torch py_torch;

/* From a _torch.Torch, which must live on, and a tensor of its type. */
const py_torch *py_torch_new(PyObject *facts, PyObject *tensor);

typedef enum py_route { PY_DIRECT, PY_TO_AUTOGRAD, PY_TO_OPERATOR } py_route;

/* What one call has found out about PyTorch's interest in it. */
typedef struct py_watch {
    bool may_divert;   /* the call can be made through PyTorch instead */
    py_route route;    /* unless direct, a function that returned false has set no exception */
    bool is_unwatched; /* which saves the later tensors a look at the thread's state */
} py_watch;

/* Before a tensor is exported. */
bool py_torch_admit(const py_torch *torch, const py_operand *operand, py_watch *watch);

/* After it is exported. */
bool py_torch_check(const py_torch *torch, const py_operand *operand, const opf_tensor *tensor);

/* After that has failed: puts a plainer exception in place of PyTorch's, if there is one. */
void py_torch_explain(const py_torch *torch, const py_operand *operand);

/* Lets autograd notice if it has saved the tensor's old values. */
bool py_torch_note_written(const py_torch *torch, PyObject *tensor);

/* ---- frameworks.c */

typedef PyObject *(*py_fast_method)(PyObject *self, PyObject *const *arguments, Py_ssize_t count,
                                    PyObject *keywords);

/* A _support.Framework, which describes the objects here, and the C functions behind them. */
typedef struct py_framework {
    PyObject *type, *allocate, *empty, *dtypes, *export;
    /* Each of these may be NULL. */
    const opf_dl_exchange *exchange;
    py_fast_method dlpack;
    const py_torch *torch;
    const struct py_framework *next;
} py_framework;

const py_framework *py_framework_of(PyObject *object);

descrgetfunc py_getter_of(PyObject *descriptor);

/* The C function behind a method of the object, if it has one with that calling convention. To call
 * that directly saves a tenth of a small op's time. */
PyCFunction py_function_behind(PyObject *method, PyObject *object, int convention);

/* ---- tensors.c */

/* A tensor of some framework's, described for the length of a call. */
typedef struct py_tensor {
    opf_tensor tensor;
    int64_t shape[OPF_MAX_RANK], strides[OPF_MAX_RANK];
    void *stream;     /* the CUDA stream on which it is ready */
    PyObject *keeper; /* the capsule from __dlpack__, or NULL */
    PyObject *object;
    const py_torch *to_tell; /* that it was written, or NULL */
} py_tensor;

bool py_tensors_init(void);

/* A framework that does not tell its own stream is asked to make the tensor ready on the given one.
 * Release held->keeper afterwards, even on failure. */
bool py_borrow(const py_operand *operand, bool for_writing, void *stream, py_watch *watch,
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

/* handle is a Group's, or NULL for a local op. */
py_scope *py_scope_of(PyObject *handle);
opf_context *py_context_for(py_scope *scope, opf_device device, void *stream);

/* Runs work without the GIL. While it waits for the group, which may be NULL, Python's signal
 * handlers run, and an exception from one aborts the group. */
bool py_run(opf_group *group, opf_status (*work)(void *argument, opf_error *error), void *argument);

PyObject *py_set_threads(PyObject *module, PyObject *arguments);
PyObject *py_group_new(PyObject *module, PyObject *arguments);
PyObject *py_group_join(PyObject *module, PyObject *arguments);
PyObject *py_group_barrier(PyObject *module, PyObject *arguments);
PyObject *py_group_reset(PyObject *module, PyObject *arguments);
PyObject *py_group_abort(PyObject *module, PyObject *arguments);

/* ---- ops.c */

/* An op, and the attributes that its function takes. */
typedef struct py_binding {
    const opf_op *op;
    const opf_library *library; /* NULL if the op was found by name */
    PyObject *divert;           /* Op._divert, for calls that PyTorch must see; or NULL */
    size_t attr_count, attrs[OPF_MAX_ATTRS];
} py_binding;

/* From a function that bind or bind_in has made. */
const py_binding *py_binding_of(PyObject *function);

PyObject *py_library_nn(void);
PyObject *py_open(PyObject *module, PyObject *arguments);
PyObject *py_bind(PyObject *module, PyObject *arguments);
PyObject *py_bind_in(PyObject *module, PyObject *arguments);

/* ---- describe.c */

PyObject *py_describe(PyObject *module, PyObject *function);
PyObject *py_infer(PyObject *module, PyObject *arguments);

/* ---- attrs.c */

/* Sets a bit of *owned for each value that must be released, even on failure. */
bool py_read_attrs(opf_call *call, const py_binding *bound, int group_size,
                   PyObject *const *objects, uint32_t *owned);
void py_release_attrs(const opf_call *call, uint32_t owned);

/* ---- call.c */

/* capsule holds a py_binding. */
PyObject *py_invoke(PyObject *capsule, PyObject *const *arguments, Py_ssize_t count);

#endif
