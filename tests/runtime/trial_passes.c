/* What a trial of a backward op that runs in passes should give, by the interpreter and by the
 * order that docs/gradients.md states. */
#include "runtime/trial_state.h"

#include "support/check.h"

/* Where a pass puts a result: an output, or else the temporary. */
typedef struct target {
    const operand *output;
    role role;
    number *terms; /* if it is summed */
} target;

typedef struct passes {
    trial_state *s;
    bool on_planes;
    size_t rows, length, channels;
    number *temporary;                 /* by channel */
    number finish_parts[MAX_OPERANDS]; /* by output */
} passes;

static size_t number_of(const passes *p, target to) {
    return (size_t)(to.output - p->s->sides[0].outputs);
}

static number plus(const passes *p, number a, number b) {
    const double sum = a.real + b.real;
    return (number){.real = p->s->t->variant->compute == OPF_F32 ? nearest_f32(sum) : sum};
}

/* Of count terms that lie apart. It uses them up. */
static number sum_of(const passes *p, number *terms, size_t count, size_t apart, size_t group) {
    for (size_t i = 0; i < count; i++) {
        number *sum = &terms[i / group * apart];
        *sum = i % group ? plus(p, *sum, terms[i * apart]) : terms[i * apart];
    }
    for (count = (count + group - 1) / group; count > 1; count = (count + 1) / 2)
        for (size_t i = 0; i < count; i += 2)
            terms[i / 2 * apart] = i + 1 < count ? plus(p, terms[i * apart], terms[(i + 1) * apart])
                                                 : terms[i * apart];
    return count ? terms[0] : (number){0};
}

static void put_channel(const passes *p, target to, size_t channel, number value) {
    if (to.output)
        element_set(to.output->tensor.dtype, to.output->values, channel, value);
    else
        p->temporary[channel] = value;
}

static void put_sums(const passes *p, target to, const number *finish_part) {
    enum { GROUP_ROWS = 4 }; /* of all shapes that are small enough for a trial */
    if (to.role == SINGLE) {
        if (finish_part)
            to.terms[p->rows] = *finish_part;
        put_channel(p, to, 0, sum_of(p, to.terms, p->rows + (finish_part != NULL), 1, 1));
    }
    for (size_t i = 0; to.role == PER_CHANNEL && i < p->channels; i++)
        put_channel(p, to, i,
                    p->on_planes ? sum_of(p, to.terms + i, p->rows / p->channels, p->channels, 1)
                                 : sum_of(p, to.terms + i, p->rows, p->channels, GROUP_ROWS));
}

static bool varies(const passes *p, role of) {
    return of == PER_ELEMENT || (of == PER_CHANNEL && !p->on_planes);
}

static role role_of_temporary(const passes *p) {
    return p->s->sides[0].inputs[p->s->op->input_count - 1].role;
}

static void read_row(const passes *p, position at, row_values *inputs) {
    const trial_state *s = p->s;
    const size_t count = s->op->input_count;
    size_t *column = &at.along[s->axes - 1];
    for (size_t i = 0; i < count; i++)
        for (*column = 0; *column < (inputs[i].varies ? p->length : 1); ++*column)
            inputs[i].items[*column] = input_value(s, 0, i, &at);
    if (count < MAX_OPERANDS)
        inputs[count] = (row_values){p->temporary + (p->on_planes ? at.along[1] : 0),
                                     varies(p, role_of_temporary(p))};
}

static void take_row(const passes *p, target to, size_t row, position at, row_values result) {
    const size_t count = varies(p, to.role) ? p->length : 1;
    for (size_t column = 0; column < count; column++) {
        at.along[p->s->axes - 1] = column;
        if (to.terms)
            to.terms[row * count + column] = value_at(result, column);
        else
            set_output(p->s, number_of(p, to), &at, value_at(result, column));
    }
}

static void sweep(const passes *p, const stage *code, target *targets, bool adds_finish) {
    trial_state *s = p->s;
    row_values inputs[MAX_OPERANDS] = {0}, results[MAX_OPERANDS];
    for (size_t i = 0; i < s->op->input_count; i++)
        inputs[i] = (row_values){must_calloc(p->length, sizeof(number)),
                                 varies(p, s->sides[0].inputs[i].role)};
    for (int i = 0; i < code->result_count; i++)
        if (targets[i].role == PER_CHANNEL || targets[i].role == SINGLE)
            targets[i].terms = must_calloc((p->rows + 1) * (p->length + 1), sizeof(number));
    position at = {0};
    for (size_t row = 0; row < p->rows; row++, advance(s, &at, s->axes - 1)) {
        read_row(p, at, inputs);
        interpret_row(code, s->t->variant->compute, &s->values, inputs, p->length, results);
        for (int i = 0; i < code->result_count; i++)
            take_row(p, targets[i], row, at, results[i]);
    }
    for (int i = 0; i < code->result_count; i++) {
        put_sums(p, targets[i], adds_finish ? &p->finish_parts[number_of(p, targets[i])] : NULL);
        free(targets[i].terms);
    }
    for (size_t i = 0; i < s->op->input_count; i++)
        free(inputs[i].items);
}

static void finish(passes *p, const stage *code) {
    trial_state *s = p->s;
    row_values inputs[MAX_OPERANDS] = {0}, results[MAX_OPERANDS];
    for (size_t i = 0; i < s->op->input_count; i++) {
        const operand *o = &s->sides[0].inputs[i];
        inputs[i] = (row_values){must_calloc(p->channels, sizeof(number)), o->role == PER_CHANNEL};
        for (size_t k = 0; o->role != PER_ELEMENT && k < o->count; k++) {
            position at = {0};
            at.along[s->t->channels_first ? 1 : s->axes - 1] = k;
            inputs[i].items[k] = input_value(s, 0, i, &at);
        }
    }
    inputs[s->op->input_count] = (row_values){p->temporary, true};
    interpret_row(code, s->t->variant->compute, &s->values, inputs, p->channels, results);
    const row_values *result = results;
    for (size_t i = 0; i < s->op->output_count; i++) {
        const operand *o = &s->sides[0].outputs[i];
        for (size_t k = 0; o->role == PER_CHANNEL && k < p->channels; k++)
            put_channel(p, (target){.output = o}, k, value_at(*result, k));
        if (o->role == SINGLE)
            p->finish_parts[i] = value_at(*result, 0);
        result += o->role != PER_ELEMENT;
    }
    for (size_t k = 0; k < p->channels; k++)
        p->temporary[k] = value_at(*result, k);
    for (size_t i = 0; i < s->op->input_count; i++)
        free(inputs[i].items);
}

void expect_passes(trial_state *s) {
    const stage *stages = s->t->variant->derived->passes;
    const bool reduces = stages[PASS_FINISH].nodes != NULL;
    bool has_channels = false, has_broadcast = false;
    for (size_t i = 0; i < s->op->input_count; i++) {
        has_channels |= s->op->inputs[i].per_channel;
        has_broadcast |= s->op->inputs[i].broadcast;
    }
    const int axes = s->axes;
    if (has_channels && s->t->channels_first && s->t->plane == 1 && !has_broadcast)
        s->axes = 2;
    passes p = {.s = s,
                .on_planes = has_channels && s->t->channels_first && s->axes > 2,
                .rows = 1,
                .length = s->sizes[s->axes - 1],
                .channels = has_channels ? s->t->channels : 1};
    for (int axis = 0; axis < s->axes - 1; axis++)
        p.rows *= s->sizes[axis];
    p.temporary = must_calloc(p.channels, sizeof(number));

    target targets[MAX_OPERANDS] = {{.role = role_of_temporary(&p)}};
    const stage *total = &stages[p.on_planes ? PASS_TOTAL_OF_PLANES : PASS_TOTAL];
    if (total->nodes)
        sweep(&p, total, targets, false);
    if (reduces)
        finish(&p, &stages[PASS_FINISH]);
    size_t count = 0;
    for (size_t i = 0; i < s->op->output_count; i++) {
        const operand *o = &s->sides[0].outputs[i];
        if (!reduces || o->role != PER_CHANNEL)
            targets[count++] = (target){o, o->role, NULL};
    }
    if (count > 0)
        sweep(&p, &stages[p.on_planes ? PASS_PLANES : PASS_ROWS], targets, reduces);
    free(p.temporary);
    s->axes = axes;
}
