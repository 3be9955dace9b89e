/* PyTorch sees nothing of a plain call. So one that it must see is diverted or refused, and it is
 * told what was written. opforge/_torch.py describes the objects here, and has the slow tests. */
#include "python/binding.h"

enum { WATCHERS = 3 };

struct py_torch {
    PyObject *requires_grad, *is_neg, *is_conj, *storage_offset, *is_grad_enabled,
        *watchers[WATCHERS], *forward_ad, *note_written, *recorder, *why_unseen, *why_unreadable,
        *why_short, *level_name;
    PyObject *watcher_module[WATCHERS];
    int is_plain, is_pending;
    descrgetfunc get_requires_grad;
    PyCFunction call_is_neg, call_watcher[WATCHERS]; /* each may be NULL */
};

const py_torch *py_torch_new(PyObject *facts, PyObject *tensor) {
    py_torch *torch = calloc(1, sizeof *torch);
    if (!torch) {
        PyErr_NoMemory();
        return NULL;
    }
    if (!PyArg_ParseTuple(facts, "OOOOO(OOO)OppOOOOO", &torch->requires_grad, &torch->is_neg,
                          &torch->is_conj, &torch->storage_offset, &torch->is_grad_enabled,
                          &torch->watchers[0], &torch->watchers[1], &torch->watchers[2],
                          &torch->forward_ad, &torch->is_plain, &torch->is_pending,
                          &torch->note_written, &torch->recorder, &torch->why_unseen,
                          &torch->why_unreadable, &torch->why_short) ||
        !(torch->level_name = PyUnicode_InternFromString("_current_level"))) {
        free(torch);
        return NULL;
    }
    torch->get_requires_grad = py_getter_of(torch->requires_grad);
    torch->call_is_neg = py_function_behind(torch->is_neg, tensor, METH_NOARGS);
    for (int i = 0; i < WATCHERS; i++) {
        PyObject *watcher = torch->watchers[i];
        if (PyCFunction_Check(watcher) && PyCFunction_GetFlags(watcher) == METH_NOARGS) {
            torch->call_watcher[i] = PyCFunction_GetFunction(watcher);
            torch->watcher_module[i] = PyCFunction_GetSelf(watcher);
        }
    }
    return torch;
}

/* Takes the reference. 1, 0, or -1 after an exception. */
static int truth_of(PyObject *flag) {
    const int truth = flag == Py_False ? 0 : flag ? PyObject_IsTrue(flag) : -1;
    Py_XDECREF(flag);
    return truth;
}

static bool refuse_if(int truth, const py_operand *operand, const char *why) {
    return truth == 0 || (truth > 0 && py_refuse(operand, why));
}

/* why is a function that gives a reason, or None. */
static bool passes(PyObject *why, const py_operand *operand) {
    PyObject *reason = PyObject_CallFunctionObjArgs(why, operand->object, NULL);
    const bool has_passed = reason == Py_None;
    const char *text = reason && !has_passed ? PyUnicode_AsUTF8AndSize(reason, NULL) : NULL;
    if (text)
        py_refuse(operand, text);
    Py_XDECREF(reason);
    return has_passed;
}

static int is_watched(const py_torch *torch) {
    PyObject *level = PyDict_GetItemWithError(torch->forward_ad, torch->level_name);
    int truth = !level || PyLong_AsLong(level) >= 0;
    for (int i = 0; truth == 0 && i < WATCHERS; i++)
        truth =
            truth_of(torch->call_watcher[i] ? torch->call_watcher[i](torch->watcher_module[i], NULL)
                                            : PyObject_CallNoArgs(torch->watchers[i]));
    return truth;
}

static bool divert_if(int truth, py_route route, py_watch *watch) {
    if (truth > 0)
        watch->route = route;
    return truth == 0;
}

bool py_torch_admit(const py_torch *torch, const py_operand *operand, py_watch *watch) {
    PyObject *tensor = operand->object;
    if (!watch->is_unwatched) {
        const int truth = is_watched(torch);
        if (truth < 0 ||
            (truth && watch->may_divert &&
             !divert_if(truth_of(PyObject_CallNoArgs(torch->recorder)), PY_TO_OPERATOR, watch)))
            return false;
        watch->is_unwatched = !truth;
    }
    if (torch->is_pending && watch->may_divert)
        return divert_if(1, PY_TO_OPERATOR, watch);
    if ((!torch->is_plain && !passes(torch->why_unreadable, operand)) ||
        (!watch->is_unwatched && !passes(torch->why_unseen, operand)))
        return false;
    int needs_gradient = truth_of(
        torch->get_requires_grad(torch->requires_grad, tensor, (PyObject *)Py_TYPE(tensor)));
    if (needs_gradient > 0)
        needs_gradient = truth_of(PyObject_CallNoArgs(torch->is_grad_enabled));
    if (needs_gradient && watch->may_divert)
        return divert_if(needs_gradient, PY_TO_AUTOGRAD, watch);
    return refuse_if(needs_gradient, operand,
                     "the tensor requires a gradient, and none is recorded; pass its detach(), or "
                     "call under torch.no_grad()") &&
           refuse_if(truth_of(torch->call_is_neg
                                  ? torch->call_is_neg(tensor, NULL)
                                  : PyObject_CallFunctionObjArgs(torch->is_neg, tensor, NULL)),
                     operand, "the tensor is negated lazily; pass its resolve_neg()");
}

void py_torch_explain(const py_torch *torch, const py_operand *operand) {
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    if (passes(torch->why_unreadable, operand)) {
        PyErr_Restore(type, value, traceback);
        return;
    }
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
}

/* The address of a tensor whose storage has no memory is its offset, and so is not always NULL. */
static int lacks_memory(const py_torch *torch, PyObject *object, const opf_tensor *tensor) {
    const uintptr_t address = (uintptr_t)tensor->data, beyond_any_offset = (uintptr_t)1 << 44;
    if (address >= beyond_any_offset)
        return 0;
    for (int axis = 0; axis < tensor->rank && axis < OPF_MAX_RANK; axis++)
        if (tensor->shape[axis] == 0)
            return 0;
    PyObject *offset = PyObject_CallFunctionObjArgs(torch->storage_offset, object, NULL);
    const size_t elements = offset ? PyLong_AsSize_t(offset) : 0;
    Py_XDECREF(offset);
    return PyErr_Occurred() ? -1 : !address || address == elements * opf_dtype_size(tensor->dtype);
}

bool py_torch_check(const py_torch *torch, const py_operand *operand, const opf_tensor *tensor) {
    if (!refuse_if(lacks_memory(torch, operand->object, tensor), operand,
                   "the tensor's storage has no memory, or has been freed")) {
        py_torch_explain(torch, operand);
        return false;
    }
    enum { WORTH_ASKING = 1 << 20 }; /* which takes two microseconds */
    if (opf_tensor_elements(tensor) >= WORTH_ASKING && !passes(torch->why_short, operand))
        return false;
    return (tensor->dtype != OPF_C64 && tensor->dtype != OPF_C128) ||
           refuse_if(truth_of(PyObject_CallFunctionObjArgs(torch->is_conj, operand->object, NULL)),
                     operand, "the tensor is conjugated lazily; pass its resolve_conj()");
}

bool py_torch_note_written(const py_torch *torch, PyObject *tensor) {
    PyObject *tensors = PyTuple_Pack(1, tensor);
    PyObject *result =
        tensors ? PyObject_CallFunctionObjArgs(torch->note_written, tensors, NULL) : NULL;
    const bool is_noted = result != NULL;
    Py_XDECREF(tensors);
    Py_XDECREF(result);
    return is_noted;
}
