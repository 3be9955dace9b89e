/* A trial's operands, their data, and the call's attributes. */
#include "runtime/trial_state.h"

#include "support/check.h"

enum { GAP = 5 };

static void lay_out(trial_state *s, operand *o, opf_dtype dtype, bool per_channel) {
    const trial *t = s->t;
    const size_t sizes[] = {per_channel ? t->channels : t->outer,
                            t->channels_first ? t->channels : t->plane,
                            t->channels_first ? t->plane : t->channels};
    const int rank = per_channel ? 1 : 3;
    const int gap_after = t->as_views && !per_channel ? (int)(random_next(&s->random) % 4) : 3;
    *o = (operand){.per_channel = per_channel, .count = per_channel ? t->channels : elements_of(t)};
    o->run = o->stride = o->count + !o->count;
    size_t step = 1;
    for (int axis = rank; axis-- > 0; step *= sizes[axis]) {
        if (axis == gap_after && o->count) {
            o->run = step;
            o->stride = step += GAP;
        }
        o->shape[axis] = (int64_t)sizes[axis];
        o->strides[axis] = (int64_t)step;
    }
    const size_t size = opf_dtype_size(dtype);
    const size_t extent = o->count ? (o->count / o->run - 1) * o->stride + o->run : 0;
    o->values = must_calloc(o->count, size);
    o->buffer = guarded_new(extent * size, is_complex(dtype) ? size / 2 : size, t->where);
    o->tensor =
        (opf_tensor){o->buffer.data, dtype, rank, o->shape, t->as_views ? o->strides : NULL, CPU};
}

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

static bool has_node(const stage *code, int op) {
    for (int i = 0; i < code->node_count; i++)
        if ((int)code->nodes[i].op == op)
            return true;
    return false;
}

/* Powers of -1 or i, but for so few that no product rounds, overflows or is lost in a zero. */
static void fill_with_factors(opf_dtype dtype, const operand *o, uint64_t *random) {
    static const number units[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}};
    const size_t choices = is_complex(dtype) ? 4 : 2;
    for (size_t i = 0; i < o->count; i++)
        element_set(dtype, o->values, i, units[random_next(random) % choices]);
    for (int i = 0; i < 3 && o->count; i++)
        element_set(dtype, o->values, random_next(random) % o->count, (number){3, -2, 0});
}

/* The order of a reduction is its own, so the terms are ones for which it hardly matters. */
static void fill_with_terms(trial_state *s, opf_dtype dtype, const operand *o) {
    const double odd[] = {INFINITY, -INFINITY, NAN, -0.0};
    /* A merge that picks by comparing keeps or drops the last two according to the order. */
    const size_t kinds = has_node(&s->t->variant->merge, NODE_WHERE) ? 2 : COUNT(odd);
    const bool is_product = has_node(&s->t->variant->merge, NODE_MUL);
    if (is_product)
        fill_with_factors(dtype, o, &s->random);
    else
        fill_with_small_integers(dtype, o->values, o->count, 3, &s->random);
    /* In a complex product, the order decides the signs of zeros and where an infinity is NaN. */
    if (is_product && is_complex(dtype))
        s->order_shows = true;
    else if (o->count)
        element_set(dtype, o->values, random_next(&s->random) % o->count,
                    (number){.real = odd[random_next(&s->random) % kinds]});
}

static void make_input(trial_state *s, int rank, size_t index) {
    const trace *variant = s->t->variant;
    operand *o = &s->sides[rank].inputs[index];
    const opf_dtype dtype = variant->inputs[index];
    const size_t size = opf_dtype_size(dtype);
    lay_out(s, o, dtype, s->op->inputs[index].per_channel);
    if (rank > 0 && index != variant->primary) { /* the same on every rank */
        memcpy(o->values, s->sides[0].inputs[index].values, o->count * size);
    } else if (variant->over == OVER_CHANNEL && !o->per_channel &&
               (is_float(dtype) || is_complex(dtype))) {
        fill_with_terms(s, dtype, o);
    } else {
        fill_with_specials(dtype, o->values, o->count, &s->random);
    }
    for (size_t i = 0; i < o->count; i += o->run)
        memcpy(address_of(o, i), o->values + i * size, o->run * size);
    pass_to_device(o);
}

static void make_output(trial_state *s, side *own, size_t index) {
    operand *o = &own->outputs[index];
    lay_out(s, o, s->t->variant->outputs[index], s->op->outputs[index].per_channel);
    for (size_t i = 0; s->t->in_place && i < s->op->input_count; i++) {
        operand *input = &own->inputs[(i + s->t->seed) % s->op->input_count];
        if (input->is_overwritten || input->per_channel != o->per_channel ||
            input->tensor.dtype != o->tensor.dtype)
            continue;
        input->is_overwritten = true;
        o->tensor = input->tensor;
        o->run = input->run;
        o->stride = input->stride;
        o->passed = input->passed;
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
    free(o->values);
}
