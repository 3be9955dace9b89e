/* A trial's operands on their device, and the call's attributes. */
#include "runtime/trial_state.h"

#include "support/check.h"

/* The copy is aligned as the buffer is, and ends where its allocation does. */
static opf_tensor bytes_of_mirror(const operand *o, int64_t *size) {
    *size = (int64_t)o->buffer.bytes;
    char *data = (char *)o->mirror->data + o->mirror->shape[0] - *size;
    return (opf_tensor){data, OPF_U8, 1, size, NULL, o->mirror->device};
}

static void pass_to_device(operand *o) {
    o->passed = o->tensor;
    if (tested_device().type == OPF_CPU)
        return;
    int64_t size = (int64_t)(o->buffer.bytes + (uintptr_t)o->buffer.data % 16);
    ASSERT_OK(opf_tensor_new(tested_device(), OPF_U8, 1, &size, &o->mirror, &error));
    const opf_tensor there = bytes_of_mirror(o, &size);
    ASSERT_OK(opf_tensor_copy(NULL, TENSOR(o->buffer.data, OPF_U8, size), &there, &error));
    o->passed.data = there.data;
    o->passed.device = there.device;
}

void fetch_from_device(const operand *o) {
    if (!o->mirror)
        return;
    int64_t size = 0;
    const opf_tensor there = bytes_of_mirror(o, &size);
    ASSERT_OK(opf_tensor_copy(NULL, &there, TENSOR(o->buffer.data, OPF_U8, size), &error));
}

static void make_input(trial_state *s, int rank, size_t index) {
    const trace *variant = s->t->variant;
    operand *o = &s->sides[rank].inputs[index];
    lay_out(s, o, &s->op->inputs[index], variant->inputs[index], index);
    if (rank > 0 && index != variant->primary) /* the same on every rank */
        memcpy(o->values, s->sides[0].inputs[index].values, o->count * o->size);
    else
        fill_input(s, o);
    for (size_t i = 0, run = 0; i < o->count; i += run) {
        run = run_from(o, i);
        memcpy(address_of(o, i), o->values + i * o->size, run * o->size);
    }
    pass_to_device(o);
}

static void make_output(trial_state *s, side *own, size_t index) {
    operand *o = &own->outputs[index];
    lay_out(s, o, &s->op->outputs[index], s->t->variant->outputs[index],
            s->op->input_count + index);
    for (size_t i = 0; s->t->in_place && i < s->op->input_count; i++) {
        operand *input = &own->inputs[(i + s->t->seed) % s->op->input_count];
        if (input->is_overwritten || input->repeats || input->role != o->role ||
            input->tensor.dtype != o->tensor.dtype)
            continue;
        input->is_overwritten = true;
        o->tensor = input->tensor;
        o->passed = input->passed;
        memcpy(o->places, input->places, o->count * sizeof *o->places);
        return;
    }
    pass_to_device(o);
}

static bool fits(int64_t value, opf_dtype compute) {
    const number given = {.integer = (uint64_t)value};
    return is_float(compute) || is_complex(compute) ||
           (number_convert(given, OPF_I64, compute).integer == given.integer &&
            (value >= 0 || is_signed(compute)));
}

static void set_attr(trial_state *s, opf_eager *eager, size_t index) {
    const opf_attr_info *attr = &s->op->attrs[index];
    const opf_collective_info *roles = s->op->collective;
    const opf_dtype compute = s->t->variant->compute;
    const char *text = s->t->variant->selected[index];
    if (!text && s->op->layout.kind == OPF_LAYOUT_SENSITIVE && s->op->layout.attr == index)
        text = s->t->channels_first ? "NCHW" : "NHWC";
    if (!text && attr->required)
        text = attr->kind == OPF_ATTR_ENUM     ? attr->names[0]
               : attr->kind == OPF_ATTR_STRING ? "text"
               : attr->kind == OPF_ATTR_INTS   ? "[]"
                                               : NULL;
    if (text) {
        ASSERT_OK(opf_eager_set_attr(eager, attr->name, text, &error));
    } else if (attr->kind == OPF_ATTR_FLOAT) {
        double value = roles && roles->timeout == (int)index ? 60 : 0.75;
        value = attr->has_min ? fmax(value, attr->min.real) : value;
        value = attr->has_max ? fmin(value, attr->max.real) : value;
        s->values.scalars[index] = number_convert((number){.real = value}, OPF_F64, compute);
        ASSERT_OK(opf_eager_set_float(eager, attr->name, value, &error));
    } else if (attr->kind == OPF_ATTR_INT) {
        int64_t value = attr->has_min ? attr->min.integer : attr->has_max ? attr->max.integer : 5;
        if (!fits(value, compute)) /* a bound may lie outside the kernel's type */
            value = attr->has_max && attr->max.integer < 5 ? attr->max.integer : 5;
        value = roles && roles->size == (int)index ? s->t->ranks : value;
        value = roles && roles->key == (int)index ? 0 : value;
        s->values.scalars[index] =
            number_convert((number){.integer = (uint64_t)value}, OPF_I64, compute);
        ASSERT_OK(opf_eager_set_int(eager, attr->name, value, &error));
    }
}

void make_side(trial_state *s, int rank, opf_context *context) {
    side *own = &s->sides[rank];
    ASSERT_OK(opf_eager_new(context, s->op->name, &own->eager, &error));
    for (size_t i = 0; i < s->op->input_count; i++) {
        make_input(s, rank, i);
        ASSERT_OK(opf_eager_add_input(own->eager, &own->inputs[i].passed, &error));
    }
    for (size_t i = 0; i < s->op->output_count; i++)
        make_output(s, own, i);
    for (size_t i = 0; i < s->op->attr_count; i++)
        set_attr(s, own->eager, i);
}

void release_operand(operand *o) {
    guarded_free(&o->buffer);
    opf_tensor_free(o->mirror);
    free(o->places);
    free(o->values);
}
