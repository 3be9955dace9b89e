#include "runtime/trial.h"

#include "core/op.h"
#include "support/check.h"
#include "support/ranks.h"

#include <stdio.h>

enum { MAX_TRIAL_RANKS = 8, GAP = 5 };

typedef struct operand {
    bool per_channel;
    size_t count, run, stride; /* element i lies at i / run * stride + i % run */
    char *values;              /* dense: what an input holds, or an output should */
    guarded buffer;            /* unused by an output that is in place */
    bool is_overwritten;
    int64_t shape[3], strides[3];
    opf_tensor tensor;
    opf_tensor *mirror; /* on a tested device other than the CPU: a copy of buffer */
    opf_tensor passed;  /* tensor, or its like in mirror */
} operand;

typedef struct side {
    operand inputs[MAX_OPERANDS], outputs[MAX_OPERANDS];
    opf_eager *eager;
} side;

typedef struct session {
    const trial *t;
    const opf_op *op;
    uint64_t random;
    bindings values;
    side sides[MAX_TRIAL_RANKS];
} session;

static size_t elements_of(const trial *t) {
    return t->outer * t->channels * t->plane;
}

static size_t channel_of(const trial *t, size_t index) {
    return (t->channels_first ? index / t->plane : index) % t->channels;
}

static char *address_of(const operand *o, size_t index) {
    return (char *)o->tensor.data +
           (index / o->run * o->stride + index % o->run) * opf_dtype_size(o->tensor.dtype);
}

/* ---- Setting up */

static void lay_out(session *s, operand *o, opf_dtype dtype, bool per_channel) {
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

static void fetch_from_device(const operand *o) {
    if (!o->mirror)
        return;
    int64_t size = 0;
    const opf_tensor there = bytes_of_mirror(o, &size);
    ASSERT_OK(opf_tensor_copy(NULL, &there, TENSOR(o->buffer.data, OPF_U8, size), &error));
}

static void make_input(session *s, int rank, size_t index) {
    const trace *variant = s->t->variant;
    operand *o = &s->sides[rank].inputs[index];
    const opf_dtype dtype = variant->inputs[index];
    const size_t size = opf_dtype_size(dtype);
    lay_out(s, o, dtype, s->op->inputs[index].per_channel);
    if (rank > 0 && index != variant->primary) { /* the same on every rank */
        memcpy(o->values, s->sides[0].inputs[index].values, o->count * size);
    } else if (variant->pattern == REDUCE && !o->per_channel &&
               (is_float(dtype) || is_complex(dtype))) {
        /* The order of a reduction is its own, so the terms are ones for which it cannot matter. */
        fill_with_small_integers(dtype, o->values, o->count, 3, &s->random);
        const double odd[] = {NAN, INFINITY, -INFINITY, -0.0};
        if (o->count)
            element_set(dtype, o->values, random_next(&s->random) % o->count,
                        (number){.real = odd[random_next(&s->random) % COUNT(odd)]});
    } else {
        fill_with_specials(dtype, o->values, o->count, &s->random);
    }
    for (size_t i = 0; i < o->count; i += o->run)
        memcpy(address_of(o, i), o->values + i * size, o->run * size);
    pass_to_device(o);
}

static void make_output(session *s, side *own, size_t index) {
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

static void set_attr(session *s, opf_eager *eager, size_t index) {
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
        value = roles && roles->size == (int)index ? s->t->ranks : value;
        value = roles && roles->key == (int)index ? 0 : value;
        s->values.scalars[index] =
            number_convert((number){.integer = (uint64_t)value}, OPF_I64, compute);
        ASSERT_OK(opf_eager_set_int(eager, attr->name, value, &error));
    }
}

static void make_side(session *s, int rank, opf_context *context) {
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

/* ---- The expected results, which go to rank 0's outputs */

static number input_value(const session *s, int rank, size_t input, size_t index) {
    const operand *o = &s->sides[rank].inputs[input];
    const number stored = element_get(o->tensor.dtype, o->values, index);
    return o->tensor.dtype == OPF_BOOL
               ? stored
               : number_convert(stored, o->tensor.dtype, s->t->variant->compute);
}

/* index is SIZE_MAX where only a channel is meant. */
static void bind_inputs(session *s, size_t index, size_t channel) {
    for (size_t i = 0; i < s->op->input_count; i++) {
        const size_t at = s->op->inputs[i].per_channel ? channel : index;
        if (at != SIZE_MAX)
            s->values.inputs[i] = input_value(s, 0, i, at);
    }
}

static number merge(session *s, number a, number b) {
    s->values.params[0] = a;
    s->values.params[1] = b;
    interpret(&s->t->variant->merge, s->t->variant->compute, &s->values, &a);
    return a;
}

static void expect(session *s, const stage *code, size_t index) {
    number results[MAX_OPERANDS];
    interpret(code, s->t->variant->compute, &s->values, results);
    for (size_t i = 0; i < s->op->output_count; i++) {
        const operand *o = &s->sides[0].outputs[i];
        element_set(o->tensor.dtype, o->values, index, results[i]);
    }
}

static void expect_elements(session *s) {
    const trace *variant = s->t->variant;
    for (size_t i = 0; i < elements_of(s->t); i++) {
        bind_inputs(s, i, channel_of(s->t, i));
        number merged = s->values.inputs[0];
        for (int rank = 1; rank < s->t->ranks; rank++)
            merged = merge(s, merged, input_value(s, rank, 0, i));
        s->values.params[0] = merged;
        expect(s, variant->pattern == MAP ? &variant->map : &variant->finish, i);
    }
}

static void expect_channels(session *s) {
    const trace *variant = s->t->variant;
    number *sums = must_calloc(s->t->channels, sizeof *sums);
    for (size_t channel = 0; channel < s->t->channels; channel++)
        interpret(&variant->init, variant->compute, &s->values, &sums[channel]);
    for (size_t i = 0; i < elements_of(s->t); i++) {
        const size_t channel = channel_of(s->t, i);
        number term;
        bind_inputs(s, i, channel);
        interpret(&variant->term, variant->compute, &s->values, &term);
        sums[channel] = merge(s, sums[channel], term);
    }
    for (size_t channel = 0; channel < s->t->channels; channel++) {
        bind_inputs(s, SIZE_MAX, channel);
        s->values.params[0] = sums[channel];
        expect(s, &variant->finish, channel);
    }
    free(sums);
}

/* ---- Running and checking */

static _Noreturn void fail_trial(const trial *t, const char *name, const char *what, size_t index) {
    FAIL("%s %s outer %zu channels %zu plane %zu, placement %d%s%s, %d ranks, seed %llu: %s %s %zu",
         t->variant->label, t->channels_first ? "NCHW" : "NHWC", t->outer, t->channels, t->plane,
         (int)t->where, t->in_place ? ", in place" : "", t->as_views ? ", views" : "", t->ranks,
         (unsigned long long)t->seed, name, what, index);
}

/* A term that rounds, such as a square root, makes the order matter a little. */
static bool is_close(opf_dtype dtype, const void *got, const void *wanted, size_t terms) {
    const double a = element_get(dtype, got, 0).real, b = element_get(dtype, wanted, 0).real;
    const double unit = dtype == OPF_BF16 ? 0x1p-7 : dtype == OPF_F16 ? 0x1p-10 : 0x1p-18;
    return is_float(dtype) && b != rint(b) && fabs(a - b) <= unit * fabs(b) + 1e-6 * (double)terms;
}

static void check_operand(const trial *t, const char *name, const operand *o, const char *wanted,
                          bool may_be_close) {
    const opf_dtype dtype = o->tensor.dtype;
    const size_t size = opf_dtype_size(dtype);
    for (size_t i = 0; !o->is_overwritten && i < o->count; i++)
        if (!same_element(dtype, address_of(o, i), wanted + i * size, 0) &&
            !(may_be_close && is_close(dtype, address_of(o, i), wanted + i * size, elements_of(t))))
            fail_trial(t, name, "is wrong at element", i);
    for (size_t i = o->run; i < o->count; i += o->run)
        for (const char *gap = address_of(o, i - 1) + size; gap < address_of(o, i); gap++)
            if (*gap != (char)CANARY)
                fail_trial(t, name, "was written in the gap before element", i);
    if (!guarded_is_intact(&o->buffer))
        fail_trial(t, name, "was written outside its bytes, of which it has", o->buffer.bytes);
}

static opf_status execute(const session *s, int rank, opf_error *error) {
    const opf_tensor *outputs[MAX_OPERANDS];
    for (size_t i = 0; i < s->op->output_count; i++)
        outputs[i] = &s->sides[rank].outputs[i].passed;
    return opf_eager_execute_into(s->sides[rank].eager, outputs, s->op->output_count, error);
}

static void execute_as_rank(team *all, int rank, void *argument) {
    execute(argument, rank, &all->errors[rank]);
}

static void release(operand *o) {
    guarded_free(&o->buffer);
    opf_tensor_free(o->mirror);
    free(o->values);
}

void run_trial(const trial *wanted) {
    static session s; /* too large for a comfortable stack */
    s.t = wanted;
    s.random = wanted->seed;
    ASSERT_OK(opf_op_find(wanted->variant->op, &s.op, &error));
    team *all =
        wanted->variant->pattern == ALL_REDUCE ? team_new_on(tested_device(), wanted->ranks) : NULL;
    for (int rank = 0; rank < wanted->ranks; rank++)
        make_side(&s, rank, all ? all->contexts[rank] : NULL);
    (wanted->variant->pattern == REDUCE ? expect_channels : expect_elements)(&s);

    if (all) {
        team_run(all, execute_as_rank, &s);
        assert_team_succeeded(all);
    } else {
        ASSERT_OK(execute(&s, 0, &error));
    }

    for (int rank = wanted->ranks; rank-- > 0;) {
        side *own = &s.sides[rank];
        for (size_t i = 0; i < s.op->input_count; i++)
            fetch_from_device(&own->inputs[i]);
        for (size_t i = 0; i < s.op->output_count; i++)
            fetch_from_device(&own->outputs[i]);
        for (size_t i = 0; i < s.op->output_count; i++)
            check_operand(wanted, s.op->outputs[i].name, &own->outputs[i],
                          s.sides[0].outputs[i].values, wanted->variant->pattern == REDUCE);
        for (size_t i = 0; i < s.op->input_count; i++) {
            check_operand(wanted, s.op->inputs[i].name, &own->inputs[i], own->inputs[i].values,
                          false);
            release(&own->inputs[i]);
        }
        for (size_t i = 0; i < s.op->output_count; i++)
            release(&own->outputs[i]);
        opf_eager_free(own->eager);
    }
    if (all)
        team_free(all);
}
