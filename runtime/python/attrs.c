/* A call's attributes, from Python's values. */
#include "python/binding.h"

#include "core/attr.h"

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
static bool read_attr(opf_call *call, size_t index, PyObject *object, uint32_t *owned) {
    const opf_op *op = call->op;
    const opf_attr_info *attr = &op->attrs[index];
    opf_attr_value *value = &call->attrs[index];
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
        *owned |= 1U << index;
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
            *owned |= 1U << index;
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

bool py_read_attrs(opf_call *call, const py_binding *bound, int group_size,
                   PyObject *const *objects, uint32_t *owned) {
    const opf_collective_info *collective = call->op->collective;
    if (collective) {
        call->attrs[collective->size].integer = group_size;
        if (collective->key != OPF_NO_ATTR)
            call->attrs[collective->key].integer = 0;
    }
    for (size_t i = 0; i < bound->attr_count; i++)
        if (!read_attr(call, bound->attrs[i], objects[i], owned))
            return false;
    return true;
}

void py_release_attrs(const opf_call *call, uint32_t owned) {
    for (size_t i = 0; owned >> i; i++)
        if (owned >> i & 1)
            opf_attr_release(&call->op->attrs[i], call->attrs[i]);
}
