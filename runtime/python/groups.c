/* Contexts, group memberships, and waits that a signal can end. */
#include "python/binding.h"

#include "opforge/cuda.h"

#define CAPSULE_NAME "opforge.Group"

/* A context may not change while a call uses it, so each setting has its own. */
typedef struct py_context {
    opf_context *context;
    struct py_context *next;
} py_context;

static py_scope local_scope;
static int threads;

PyObject *py_set_threads(PyObject *module, PyObject *arguments) {
    (void)module;
    const int before = threads;
    if (PyArg_ParseTuple(arguments, "i", &threads) &&
        py_context_for(&local_scope, (opf_device){OPF_CPU, 0}, NULL))
        return Py_NewRef(Py_None);
    threads = before;
    return NULL;
}

static opf_status new_context(opf_group *group, opf_device device, void *stream,
                              opf_context **context, opf_error *error) {
    OPF_TRY(opf_context_new(device, context, error));
    OPF_TRY(opf_context_set_threads(*context, threads, error));
    OPF_TRY(opf_context_set_group(*context, 0, group, error));
    return stream ? opf_context_set_stream(*context, stream, error) : OPF_OK;
}

opf_context *py_context_for(py_scope *scope, opf_device device, void *stream) {
    for (const py_context *each = scope->contexts; each; each = each->next)
        if (opf_same_device(each->context->device, device) && each->context->stream == stream &&
            each->context->threads == threads)
            return each->context;
    py_context *added = malloc(sizeof *added);
    if (!added) {
        PyErr_NoMemory();
        return NULL;
    }
    opf_error error;
    if (new_context(scope->group, device, stream, &added->context, &error) != OPF_OK) {
        opf_context_free(added->context);
        free(added);
        py_raise(&error);
        return NULL;
    }
    added->next = scope->contexts;
    scope->contexts = added;
    return added->context;
}

py_scope *py_scope_of(PyObject *handle) {
    if (handle == Py_None) {
        py_raise(&(opf_error){OPF_FAILED_PRECONDITION, "the group is closed"});
        return NULL;
    }
    if (!handle)
        return &local_scope;
    PyObject *capsule = PyTuple_GetItem(handle, 0);
    return capsule ? PyCapsule_GetPointer(capsule, CAPSULE_NAME) : NULL;
}

typedef struct signal_watch {
    opf_wait_hook hook; /* first */
    opf_group *group;
    PyThreadState *thread;
    bool raised;
} signal_watch;

static void check_signals(opf_wait_hook *hook) {
    signal_watch *watch = (signal_watch *)hook;
    if (watch->raised)
        return;
    PyEval_RestoreThread(watch->thread);
    watch->raised = PyErr_CheckSignals() != 0;
    watch->thread = PyEval_SaveThread();
    if (watch->raised)
        opf_group_abort(watch->group, "it was interrupted by a signal");
}

bool py_run(opf_group *group, opf_status (*work)(void *, opf_error *), void *argument) {
    opf_error error;
    signal_watch watch = {{check_signals}, group, PyEval_SaveThread(), false};
    opf_wait_hook *outer = opf_wait_set_hook(group ? &watch.hook : NULL);
    const opf_status status = work(argument, &error);
    opf_wait_set_hook(outer);
    PyEval_RestoreThread(watch.thread);
    return !watch.raised && (status == OPF_OK || py_raise(&error));
}

/* A running call holds a reference to the capsule, so this never comes under one. */
static void free_scope(PyObject *handle) {
    py_scope *scope = PyCapsule_GetPointer(handle, CAPSULE_NAME);
    while (scope->contexts) {
        py_context *first = scope->contexts;
        scope->contexts = first->next;
        opf_context_free(first->context);
        free(first);
    }
    opf_group_free(scope->group);
    free(scope);
}

PyObject *py_group_new(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name = NULL;
    int rank = 0, size = 0;
    if (!PyArg_ParseTuple(arguments, "sii", &name, &rank, &size))
        return NULL;
    py_scope *scope = calloc(1, sizeof *scope);
    if (!scope)
        return PyErr_NoMemory();
    PyObject *handle = PyCapsule_New(scope, CAPSULE_NAME, free_scope);
    if (!handle) {
        free(scope);
        return NULL;
    }
    opf_error error;
    if (opf_group_new_shm(name, rank, size, &scope->group, &error) == OPF_OK)
        return Py_BuildValue("Nii", handle, opf_group_rank(scope->group),
                             opf_group_size(scope->group));
    Py_DECREF(handle);
    py_raise(&error);
    return NULL;
}

typedef struct meeting {
    opf_status (*function)(opf_group *group, double timeout, opf_error *error);
    opf_group *group;
    double timeout;
} meeting;

static opf_status hold(void *argument, opf_error *error) {
    const meeting *self = argument;
    return self->function(self->group, self->timeout, error);
}

static PyObject *meet(PyObject *arguments, meeting self) {
    PyObject *handle = NULL;
    const py_scope *scope =
        PyArg_ParseTuple(arguments, "Od", &handle, &self.timeout) ? py_scope_of(handle) : NULL;
    self.group = scope ? scope->group : NULL;
    return scope && py_run(self.group, hold, &self) ? Py_NewRef(Py_None) : NULL;
}

PyObject *py_group_join(PyObject *module, PyObject *arguments) {
    (void)module;
    return meet(arguments, (meeting){.function = opf_group_join});
}

PyObject *py_group_reset(PyObject *module, PyObject *arguments) {
    (void)module;
    return meet(arguments, (meeting){.function = opf_group_reset});
}

PyObject *py_group_barrier(PyObject *module, PyObject *arguments) {
    (void)module;
    return meet(arguments, (meeting){.function = opf_group_barrier});
}

PyObject *py_group_abort(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *handle = NULL;
    const char *reason = NULL;
    const py_scope *scope =
        PyArg_ParseTuple(arguments, "Os", &handle, &reason) ? py_scope_of(handle) : NULL;
    if (!scope)
        return NULL;
    opf_group_abort(scope->group, reason);
    return Py_NewRef(Py_None);
}
