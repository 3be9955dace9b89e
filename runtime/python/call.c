/* The one path of every generated function. Its arguments are
 * (out, [the group's handle,] the bound attributes..., inputs...). */
#include "python/binding.h"

typedef struct invocation {
    opf_call call;
    py_scope *scope;
    size_t held_count;
    py_tensor held[OPF_MAX_INPUTS + OPF_MAX_OUTPUTS];
    const opf_tensor *inputs[OPF_MAX_INPUTS], *outputs[OPF_MAX_OUTPUTS];
    const py_tensor *placed; /* the first operand that may be on any device */
    uint32_t owned_attrs;
    /* __dlpack__ orders a producer's work before ours, but nothing orders ours before its next. */
    bool must_wait;
    py_watch watch;
    bool is_planned;
    opf_status status;
    opf_result_shape shapes[OPF_MAX_OUTPUTS]; /* of the outputs, if planned */
} invocation;

static void *stream_of(const invocation *self) {
    return self->placed ? self->placed->stream : NULL;
}

static const opf_tensor *hold(invocation *self, PyObject *object, const opf_operand_info *info,
                              bool for_writing) {
    py_tensor *held = &self->held[self->held_count++];
    if (!py_borrow(&(py_operand){object, self->call.op, info->name}, for_writing, stream_of(self),
                   &self->watch, held))
        return NULL;
    self->must_wait |= held->keeper && held->tensor.device.type != OPF_CPU;
    if (!info->on_host && !self->placed)
        self->placed = held;
    if (!info->on_host && opf_same_device(held->tensor.device, self->placed->tensor.device) &&
        held->stream != self->placed->stream) {
        opf_error error;
        opf_error_set(&error, OPF_INVALID_ARGUMENT,
                      "%s: %s is from a framework that is on another CUDA stream than the others",
                      self->call.op->name, info->name);
        py_raise(&error);
        return NULL;
    }
    return &held->tensor;
}

/* *like becomes the input whose framework the results will be of. */
static bool hold_inputs(invocation *self, PyObject *const *objects, size_t count, PyObject **like) {
    const opf_op *op = self->call.op;
    const size_t least = opf_least_inputs(op);
    while (count > least && objects[count - 1] == Py_None)
        count--;
    opf_error error;
    if (count < least || count > opf_most_inputs(op)) {
        opf_refuse_count(op, true, count, &error);
        return py_raise(&error);
    }
    self->call.input_count = count;
    for (size_t i = 0; i < count; i++) {
        if (!self->placed)
            *like = objects[i];
        self->inputs[i] = hold(self, objects[i], opf_input_info(op, i), false);
        if (!self->inputs[i])
            return false;
    }
    return true;
}

static opf_device device_of(const invocation *self) {
    return self->placed ? self->placed->tensor.device : (opf_device){OPF_CPU, 0};
}

/* One tensor, or else a tuple of them. */
static PyObject *allocate_outputs(invocation *self, PyObject *like) {
    const size_t count = self->call.op->output_count;
    opf_result_shape *shapes = self->shapes;
    opf_error error;
    self->is_planned = true;
    if (opf_call_plan(&self->call, shapes, &error) != OPF_OK) {
        py_raise(&error);
        return NULL;
    }
    if (count == 1)
        return py_allocate(like, &shapes[0], device_of(self), &self->outputs[0]);
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++) {
        PyObject *tensor = py_allocate(like, &shapes[i], device_of(self), &self->outputs[i]);
        if (!tensor || PyTuple_SetItem(tuple, (Py_ssize_t)i, tensor) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

static bool hold_outputs(invocation *self, PyObject *out) {
    const opf_op *op = self->call.op;
    if (op->output_count > 1 &&
        (!PyTuple_Check(out) || (size_t)PyTuple_Size(out) != op->output_count)) {
        PyErr_Format(PyExc_TypeError, "%s: out must be a tuple of %zu tensors", op->name,
                     op->output_count);
        return false;
    }
    for (size_t i = 0; i < op->output_count; i++) {
        PyObject *object = op->output_count > 1 ? PyTuple_GetItem(out, (Py_ssize_t)i) : out;
        if (!self->outputs[i])
            self->outputs[i] = hold(self, object, &op->outputs[i], true);
        if (!self->outputs[i])
            return false;
    }
    self->call.outputs = self->outputs;
    return true;
}

/* Returns a new reference to the outputs. */
static PyObject *prepare(invocation *self, const py_binding *bound, PyObject *out,
                         PyObject *const *rest, size_t rest_count) {
    const int group_size = bound->op->collective ? opf_group_size(self->scope->group) : 0;
    if ((group_size || bound->attr_count) &&
        !py_read_attrs(&self->call, bound, group_size, rest, &self->owned_attrs))
        return NULL;
    PyObject *like = Py_None;
    if (!hold_inputs(self, rest + bound->attr_count, rest_count - bound->attr_count, &like))
        return NULL;
    out = out == Py_None && bound->op->output_count ? allocate_outputs(self, like) : Py_NewRef(out);
    if (out && hold_outputs(self, out))
        self->call.context = py_context_for(self->scope, device_of(self), stream_of(self));
    if (!self->call.context)
        Py_CLEAR(out);
    return out;
}

static opf_status run(void *argument, opf_error *error) {
    invocation *self = argument;
    self->status = self->is_planned ? opf_call_run_planned(&self->call, self->shapes, error)
                                    : opf_call_run(&self->call, error);
    OPF_TRY(self->status);
    return self->must_wait ? opf_sync(self->call.context, error) : OPF_OK;
}

/* Whether the call is over in microseconds. To pass the GIL on would then cost more than it gains,
 * and beside a busy thread it would take milliseconds to come back. */
static bool is_brief(const invocation *self) {
    enum { MOST_ELEMENTS = 2048 };
    const opf_op *op = self->call.op;
    const opf_kernel_traits traits = opf_traits_of(op);
    if (!traits.is_generated || traits.reduces_ranks || device_of(self).type != OPF_CPU)
        return false;
    const opf_tensor *primary = self->inputs[op->primary];
    uint64_t elements = 1;
    for (int axis = 0; axis < primary->rank && axis < OPF_MAX_RANK; axis++) {
        /* An empty tensor may still have many channels. */
        const uint64_t size = primary->shape[axis] ? (uint64_t)primary->shape[axis] : 1;
        if (size > MOST_ELEMENTS || (elements *= size) > MOST_ELEMENTS)
            return false;
    }
    return true;
}

static bool launch(invocation *self) {
    if (!is_brief(self))
        return py_run(self->scope->group, run, self);
    opf_error error;
    return run(self, &error) == OPF_OK || py_raise(&error);
}

/* A call that fails may have written too, unless it was refused. Its exception is kept. */
static bool note_writes(const invocation *self, bool has_succeeded) {
    if (self->is_planned || self->status == OPF_INVALID_ARGUMENT) /* planned outputs are new */
        return has_succeeded;
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    if (!has_succeeded)
        PyErr_Fetch(&type, &value, &traceback);
    bool is_noted = true;
    for (const py_tensor *held = self->held; is_noted && held < self->held + self->held_count;
         held++)
        is_noted = !held->to_tell || py_torch_note_written(held->to_tell, held->object);
    if (!has_succeeded)
        PyErr_Restore(type, value, traceback);
    return has_succeeded && is_noted;
}

static PyObject *divert(const py_binding *bound, py_route route, PyObject *const *arguments,
                        Py_ssize_t count) {
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++)
        PyTuple_SetItem(tuple, i, Py_NewRef(arguments[i]));
    PyObject *needs_operator = route == PY_TO_OPERATOR ? Py_True : Py_False;
    PyObject *result =
        tuple ? PyObject_CallFunctionObjArgs(bound->divert, tuple, needs_operator, NULL) : NULL;
    Py_XDECREF(tuple);
    return result;
}

PyObject *py_invoke(PyObject *capsule, PyObject *const *arguments, Py_ssize_t count) {
    const py_binding *bound = PyCapsule_GetPointer(capsule, NULL);
    const opf_op *op = bound->op;
    const size_t first = op->collective ? 2 : 1;
    if ((size_t)count < first + bound->attr_count)
        return PyErr_Format(PyExc_TypeError, "%s: too few arguments", op->name);
    invocation self; /* too large to clear on every call */
    self.scope = py_scope_of(op->collective ? arguments[1] : NULL);
    if (!self.scope)
        return NULL;
    self.held_count = self.owned_attrs = 0;
    self.placed = NULL;
    self.is_planned = self.must_wait = false;
    self.watch = (py_watch){.may_divert = bound->divert != NULL};
    memset(self.outputs, 0, sizeof self.outputs);
    opf_call_init(&self.call, op, NULL, self.inputs, NULL);

    PyObject *out = prepare(&self, bound, arguments[0], arguments + first, (size_t)count - first);
    if (self.watch.route != PY_DIRECT)
        out = divert(bound, self.watch.route, arguments, count);
    else if (!out) /* the other ranks need not wait for this one */
        opf_group_abort(self.scope->group, "its call was given arguments that it cannot take");
    else if (!note_writes(&self, launch(&self)))
        Py_CLEAR(out);

    for (size_t i = 0; i < self.held_count; i++)
        Py_XDECREF(self.held[i].keeper);
    if (self.owned_attrs)
        py_release_attrs(&self.call, self.owned_attrs);
    return out;
}
