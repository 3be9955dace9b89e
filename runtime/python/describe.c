/* What a spec says of an op, and of a call's results, for those who record calls. */
#include "python/binding.h"

#include "opforge/nn/ops.h"

extern const opf_library opf_library_opforge;

static const opf_op *backward_in(const opf_library *library, const opf_op *op, bool is_built_in) {
    for (size_t i = 0; i < library->op_count; i++) {
        const opf_op *other = library->ops[i];
        if (other->is_backward && other->backward->forward_is_built_in == is_built_in &&
            strcmp(other->backward->forward, op->name) == 0)
            return other;
    }
    return NULL;
}

static const opf_op *backward_of(const py_binding *bound) {
    if (bound->library)
        return backward_in(bound->library, bound->op, false);
    const opf_op *found = opf_op_backward(bound->op);
    for (size_t i = 0; !found && i < opf_library_opforge.op_count; i++)
        if (opf_library_opforge.ops[i] == bound->op)
            found = backward_in(&opfnn_library, bound->op, true);
    return found;
}

/* Takes both references. */
static PyObject *with_item(PyObject *tuple, size_t index, PyObject *item) {
    if (!item || PyTuple_SetItem(tuple, (Py_ssize_t)index, item) != 0)
        Py_CLEAR(tuple);
    return tuple;
}

/* Each is a _library.Operand. */
static PyObject *describe_operands(const opf_op *op, const opf_operand_info *all, size_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++) {
        const opf_operand_info *each = &all[i];
        const char *type = each->dtype || each->any_type ? NULL : op->attrs[each->type_attr].name;
        tuple = with_item(tuple, i,
                          Py_BuildValue("sziiii", each->name, type, each->on_host, each->optional,
                                        each->variadic, op->is_backward ? each->gradient_of : 0));
    }
    return tuple;
}

/* Each is a _library.Attribute. */
static PyObject *describe_attrs(const py_binding *bound) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)bound->attr_count);
    for (size_t i = 0; tuple && i < bound->attr_count; i++) {
        const opf_attr_info *attr = &bound->op->attrs[bound->attrs[i]];
        tuple = with_item(tuple, i,
                          Py_BuildValue("sii", attr->name, (int)attr->kind, attr->is_unsigned));
    }
    return tuple;
}

/* The fields of a _library.Facts. */
PyObject *py_describe(PyObject *module, PyObject *function) {
    (void)module;
    const py_binding *bound = py_binding_of(function);
    if (!bound)
        return NULL;
    const opf_op *op = bound->op;
    return Py_BuildValue("NNNiiiiN", describe_operands(op, op->inputs, op->input_count),
                         describe_operands(op, op->outputs, op->output_count),
                         describe_attrs(bound), (int)op->primary, op->effect_count > 0,
                         op->collective != NULL, op->collective && op->collective->has_shares,
                         PyLong_FromVoidPtr((void *)backward_of(bound)));
}

static bool read_description(PyObject *object, int64_t *sizes, opf_tensor *tensor) {
    int dtype = 0;
    PyObject *shape = NULL;
    if (!PyArg_ParseTuple(object, "iO", &dtype, &shape))
        return false;
    const Py_ssize_t rank = PyTuple_Size(shape);
    if (rank > OPF_MAX_RANK)
        return py_raise(&(opf_error){OPF_INVALID_ARGUMENT, "a tensor has too many axes"});
    for (Py_ssize_t axis = 0; axis < rank && !PyErr_Occurred(); axis++)
        sizes[axis] = PyLong_AsLongLong(PyTuple_GetItem(shape, axis));
    *tensor = opf_tensor_wrap(NULL, (opf_dtype)dtype, (int)rank, sizes);
    return !PyErr_Occurred();
}

static PyObject *describe_result(const opf_result_shape *result) {
    PyObject *shape = result->rank < 0 ? Py_NewRef(Py_None) : PyTuple_New(result->rank);
    for (int axis = 0; shape && axis < result->rank; axis++)
        shape = with_item(shape, (size_t)axis, PyLong_FromLongLong(result->sizes[axis]));
    return Py_BuildValue("iN", (int)result->dtype, shape);
}

static PyObject *verify(opf_call *call) {
    opf_result_shape results[OPF_MAX_OUTPUTS] = {0};
    opf_error error;
    const opf_op *op = call->op;
    const size_t count = call->input_count;
    if ((count < opf_least_inputs(op) || count > opf_most_inputs(op)
             ? opf_refuse_count(op, true, count, &error)
             : opf_call_verify(call, results, &error)) != OPF_OK) {
        py_raise(&error);
        return NULL;
    }
    PyObject *tuple = PyTuple_New((Py_ssize_t)op->output_count);
    for (size_t i = 0; tuple && i < op->output_count; i++)
        tuple = with_item(tuple, i, describe_result(&results[i]));
    return tuple;
}

/* Runs the op's verifier on a type and a shape for each input, and gives the same for each output.
 * A size of -1 is unknown, as is a shape of None. */
PyObject *py_infer(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *function = NULL, *attrs = NULL, *described = NULL, *values[OPF_MAX_ATTRS] = {NULL};
    int group_size = 0;
    if (!PyArg_ParseTuple(arguments, "OiOO", &function, &group_size, &attrs, &described))
        return NULL;
    const py_binding *bound = py_binding_of(function);
    const Py_ssize_t count = bound ? PyTuple_Size(described) : -1;
    if (count < 0)
        return NULL;
    int64_t sizes[OPF_MAX_INPUTS][OPF_MAX_RANK];
    opf_tensor tensors[OPF_MAX_INPUTS];
    const opf_tensor *inputs[OPF_MAX_INPUTS] = {NULL};
    for (Py_ssize_t i = 0; i < count && i < OPF_MAX_INPUTS; i++) {
        if (!read_description(PyTuple_GetItem(described, i), sizes[i], &tensors[i]))
            return NULL;
        inputs[i] = &tensors[i];
    }
    for (size_t i = 0; i < bound->attr_count; i++)
        if (!(values[i] = PyTuple_GetItem(attrs, (Py_ssize_t)i)))
            return NULL;
    opf_call call;
    uint32_t owned = 0;
    opf_call_init(&call, bound->op, NULL, inputs, NULL);
    call.input_count = (size_t)count;
    PyObject *results =
        py_read_attrs(&call, bound, group_size, values, &owned) ? verify(&call) : NULL;
    py_release_attrs(&call, owned);
    return results;
}
