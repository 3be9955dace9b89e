/* The one path of every generated function. bind(op, attribute names...) gives a function of
 * (out, [the group's handle,] those attributes..., inputs...). bind_nn does so for an op of the
 * second library, which is never registered, so that a user's module cannot get its op by name. */
#include "python/binding.h"

#include "core/attr.h"
#include "opforge/nn/ops.h"

typedef struct binding {
    const opf_op *op;
    size_t attr_count, attrs[OPF_MAX_ATTRS];
} binding;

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
    bool is_unwatched; /* by PyTorch */
    bool is_planned;
    opf_status status;
    opf_result_shape shapes[OPF_MAX_OUTPUTS]; /* of the outputs, if planned */
} invocation;

/* Sets an exception on failure. */
static void read_list(PyObject *object, opf_int_list *list) {
    PyObject *tuple = PySequence_Tuple(object);
    if (!tuple)
        return;
    const Py_ssize_t count = PyTuple_Size(tuple);
    int64_t *items = calloc((size_t)count + 1, sizeof *items);
    if (!items)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; items && i < count && !PyErr_Occurred(); i++)
        items[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
    Py_DECREF(tuple);
    *list = (opf_int_list){items, (size_t)count};
}

/* The usual case, which needs no parsing. */
static bool is_default_name(const opf_attr_info *attr, const char *text) {
    return attr->kind == OPF_ATTR_ENUM && !attr->required &&
           strcmp(text, attr->names[attr->initial.integer - 1]) == 0;
}

/* None leaves the default. */
static bool read_attr(invocation *self, size_t index, PyObject *object) {
    const opf_op *op = self->call.op;
    const opf_attr_info *attr = &op->attrs[index];
    opf_attr_value *value = &self->call.attrs[index];
    if (object == Py_None)
        return true;
    if (attr->is_unsigned) {
        PyObject *whole = PyNumber_Index(object);
        value->integer = whole ? (int64_t)PyLong_AsUnsignedLongLong(whole) : 0;
        if (whole && attr->wraps && PyErr_Occurred()) {
            PyErr_Clear();
            value->integer = PyLong_AsLongLong(whole);
        }
        Py_XDECREF(whole);
    } else if (attr->kind == OPF_ATTR_INT) {
        value->integer = PyLong_AsLongLong(object);
    } else if (attr->kind == OPF_ATTR_FLOAT) {
        value->real = PyFloat_AsDouble(object);
    } else if (attr->kind == OPF_ATTR_INTS) {
        value->list.items = NULL;
        self->owned_attrs |= 1U << index;
        read_list(object, &value->list);
    } else {
        Py_ssize_t length = 0;
        const char *text = PyUnicode_AsUTF8AndSize(object, &length);
        opf_error error;
        if (text && strlen(text) != (size_t)length)
            PyErr_SetNone(PyExc_TypeError);
        else if (text && is_default_name(attr, text))
            return true;
        else if (text && opf_attr_parse(op, attr, text, value, &error) != OPF_OK)
            return py_raise(&error);
        else if (text)
            self->owned_attrs |= 1U << index;
    }
    if (!PyErr_Occurred())
        return true;
    if (PyErr_ExceptionMatches(PyExc_TypeError) || PyErr_ExceptionMatches(PyExc_OverflowError)) {
        static const char *const kinds[] = {[OPF_ATTR_TYPE] = "a type's name",
                                            [OPF_ATTR_ENUM] = "a name",
                                            [OPF_ATTR_INT] = "a 64-bit integer",
                                            [OPF_ATTR_FLOAT] = "a number",
                                            [OPF_ATTR_STRING] = "a string with no NUL",
                                            [OPF_ATTR_INTS] = "a sequence of 64-bit integers"};
        PyErr_Clear();
        PyErr_Format(PyExc_TypeError, "%s: %s is %.100R, but must be %s", op->name, attr->name,
                     object, attr->is_unsigned ? "an unsigned 64-bit integer" : kinds[attr->kind]);
    }
    return false;
}

static void *stream_of(const invocation *self) {
    return self->placed ? self->placed->stream : NULL;
}

static const opf_tensor *hold(invocation *self, PyObject *object, const opf_operand_info *info,
                              bool for_writing) {
    py_tensor *held = &self->held[self->held_count++];
    if (!py_borrow(&(py_operand){object, self->call.op, info->name}, for_writing, stream_of(self),
                   &self->is_unwatched, held))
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
static PyObject *prepare(invocation *self, const binding *bound, PyObject *out,
                         PyObject *const *rest, size_t rest_count) {
    const opf_collective_info *collective = bound->op->collective;
    if (collective) {
        self->call.attrs[collective->size].integer = opf_group_size(self->scope->group);
        if (collective->key != OPF_NO_ATTR)
            self->call.attrs[collective->key].integer = 0;
    }
    for (size_t i = 0; i < bound->attr_count; i++)
        if (!read_attr(self, bound->attrs[i], rest[i]))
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

static PyObject *invoke(PyObject *capsule, PyObject *const *arguments, Py_ssize_t count) {
    const binding *bound = PyCapsule_GetPointer(capsule, NULL);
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
    self.is_planned = self.must_wait = self.is_unwatched = false;
    memset(self.outputs, 0, sizeof self.outputs);
    opf_call_init(&self.call, op, NULL, self.inputs, NULL);

    PyObject *out = prepare(&self, bound, arguments[0], arguments + first, (size_t)count - first);
    if (!out) /* the other ranks need not wait for this one */
        opf_group_abort(self.scope->group, "its call was given arguments that it cannot take");
    else if (!note_writes(&self, launch(&self)))
        Py_CLEAR(out);

    for (size_t i = 0; i < self.held_count; i++)
        Py_XDECREF(self.held[i].keeper);
    for (size_t i = 0; i < op->attr_count; i++)
        if (self.owned_attrs >> i & 1)
            opf_attr_release(&op->attrs[i], self.call.attrs[i]);
    return out;
}

static void free_binding(PyObject *capsule) {
    free(PyCapsule_GetPointer(capsule, NULL));
}

static PyObject *bind_found(opf_status (*find)(const char *, const opf_op **, opf_error *),
                            PyObject *arguments) {
    static PyMethodDef method = {"call", (PyCFunction)(void (*)(void))invoke, METH_FASTCALL, NULL};
    binding bound = {0};
    const Py_ssize_t count = PyTuple_Size(arguments);
    if (count < 1 || count > 1 + OPF_MAX_ATTRS)
        return PyErr_Format(PyExc_TypeError, "bind takes the names of an op and of its attributes");
    for (Py_ssize_t i = 0; i < count; i++) {
        const char *name = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(arguments, i), NULL);
        opf_error error;
        if (!name)
            return NULL;
        if ((i == 0 ? find(name, &bound.op, &error)
                    : opf_attr_find(bound.op, name, &bound.attrs[bound.attr_count++], &error)) !=
            OPF_OK) {
            py_raise(&error);
            return NULL;
        }
    }
    binding *kept = malloc(sizeof *kept);
    if (!kept)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(kept, NULL, free_binding);
    if (!capsule) {
        free(kept);
        return NULL;
    }
    *kept = bound;
    PyObject *function = PyCFunction_New(&method, capsule);
    Py_DECREF(capsule);
    return function;
}

PyObject *py_bind(PyObject *module, PyObject *arguments) {
    (void)module;
    return bind_found(opf_op_find, arguments);
}

static opf_status find_in_nn(const char *name, const opf_op **op, opf_error *error) {
    for (size_t i = 0; i < opfnn_library.op_count; i++) {
        *op = opfnn_library.ops[i];
        if (strcmp((*op)->name, name) == 0)
            return OPF_OK;
    }
    return OPF_FAIL(error, OPF_NOT_FOUND, "library %s has no op %s", opfnn_library.name, name);
}

PyObject *py_bind_nn(PyObject *module, PyObject *arguments) {
    (void)module;
    return bind_found(find_in_nn, arguments);
}
