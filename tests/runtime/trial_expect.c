/* What a trial should give, by the interpreter. */
#include "runtime/trial_state.h"

#include "support/check.h"

void advance(const trial_state *s, position *at, int axes) {
    while (axes-- > 0 && ++at->along[axes] == s->sizes[axes])
        at->along[axes] = 0;
}

size_t index_in(const operand *o, const position *at) {
    size_t index = 0;
    for (int axis = 0; axis < MAX_TRIAL_AXES; axis++)
        index += at->along[axis] * o->steps[axis];
    return index;
}

/* A float is as it was in a wider type, and is rounded as it is stored. */
static bool needs_converting(const trial_state *s, const operand *o) {
    const opf_dtype dtype = o->tensor.dtype, compute = s->t->variant->compute;
    return dtype != compute && dtype != OPF_BOOL && !is_float(dtype);
}

number input_value(const trial_state *s, int rank, size_t input, const position *at) {
    const operand *o = &s->sides[rank].inputs[input];
    const number stored = element_get(o->tensor.dtype, o->values, index_in(o, at));
    return needs_converting(s, o) ? number_convert(stored, o->tensor.dtype, s->t->variant->compute)
                                  : stored;
}

/* An empty input is left out: no result that there is room for depends on it. */
static void bind_inputs(trial_state *s, const position *at) {
    for (size_t i = 0; i < s->op->input_count; i++)
        if (s->sides[0].inputs[i].count)
            s->values.inputs[i] = input_value(s, 0, i, at);
}

void set_output(const trial_state *s, size_t output, const position *at, number result) {
    const operand *o = &s->sides[0].outputs[output];
    if (needs_converting(s, o))
        result = number_convert(result, s->t->variant->compute, o->tensor.dtype);
    element_set(o->tensor.dtype, o->values, index_in(o, at), result);
}

static number merge(trial_state *s, number a, number b) {
    s->values.params[0] = a;
    s->values.params[1] = b;
    interpret(&s->t->variant->merge, s->t->variant->compute, &s->values, &a);
    return a;
}

static void expect_stored(trial_state *s, const position *at, number merged) {
    number results[MAX_OPERANDS];
    s->values.params[0] = merged;
    interpret(&s->t->variant->stored, s->t->variant->compute, &s->values, results);
    for (size_t i = 0; i < s->op->output_count; i++)
        set_output(s, i, at, results[i]);
}

static number merge_ranks(trial_state *s, number of_first, const position *at) {
    for (int rank = 1; rank < s->t->ranks; rank++)
        of_first = merge(s, of_first, input_value(s, rank, 0, at));
    return of_first;
}

static void expect_elements(trial_state *s) {
    position at = {0};
    for (size_t i = 0; i < elements_of(s->t); i++, advance(s, &at, s->axes)) {
        bind_inputs(s, &at);
        expect_stored(s, &at, merge_ranks(s, s->values.inputs[0], &at));
    }
}

static bool may_be_rounded(double part) {
    return isfinite(part) && (part != rint(part) || fabs(part) >= 0x1p24);
}

/* There is a sum for each element of an output: for each channel, or just one. */
static void expect_sums(trial_state *s) {
    const trace *variant = s->t->variant;
    const operand *output = &s->sides[0].outputs[0];
    number *sums = must_calloc(output->count, sizeof *sums);
    for (size_t i = 0; i < output->count; i++)
        interpret(&variant->init, variant->compute, &s->values, &sums[i]);
    position at = {0};
    for (size_t i = 0; i < elements_of(s->t); i++, advance(s, &at, s->axes)) {
        number term, *sum = &sums[index_in(output, &at)];
        bind_inputs(s, &at);
        interpret(&variant->term, variant->compute, &s->values, &term);
        *sum = merge(s, *sum, term);
        s->order_shows |= may_be_rounded(sum->real) || may_be_rounded(sum->imaginary);
    }
    for (size_t i = 0; i < output->count; i++) {
        at.along[s->t->channels_first ? 1 : s->axes - 1] = i;
        bind_inputs(s, &at);
        expect_stored(s, &at, sums[i]);
    }
    free(sums);
}

static bool is_along_row(const operand *o) {
    return o->role == PER_ELEMENT || o->role == PER_CHANNEL;
}

static void expect_row(trial_state *s, position at, const row_values *inputs) {
    const size_t length = s->t->channels;
    size_t *column = &at.along[s->axes - 1];
    for (size_t i = 0; i < s->op->input_count; i++)
        for (*column = 0; *column < (inputs[i].varies ? length : 1); ++*column)
            inputs[i].items[*column] = input_value(s, 0, i, &at);
    for (*column = 0; s->t->ranks > 1 && inputs[0].varies && *column < length; ++*column)
        inputs[0].items[*column] = merge_ranks(s, inputs[0].items[*column], &at);
    row_values results[MAX_OPERANDS];
    interpret_row(&s->t->variant->stored, s->t->variant->compute, &s->values, inputs, length,
                  results);
    for (size_t i = 0; i < s->op->output_count; i++)
        for (*column = 0; *column < (is_along_row(&s->sides[0].outputs[i]) ? length : 1); ++*column)
            set_output(s, i, &at, value_at(results[i], *column));
}

static void expect_rows(trial_state *s) {
    row_values inputs[MAX_OPERANDS] = {0};
    for (size_t i = 0; i < s->op->input_count; i++)
        inputs[i] = (row_values){must_calloc(s->t->channels, sizeof(number)),
                                 is_along_row(&s->sides[0].inputs[i])};
    position at = {0};
    for (size_t row = 0; row < s->t->outer * s->t->plane; row++, advance(s, &at, s->axes - 1))
        expect_row(s, at, inputs);
    for (size_t i = 0; i < MAX_OPERANDS; i++)
        free(inputs[i].items);
}

void work_out_results(trial_state *s) {
    const reduced over = s->t->variant->over;
    if (runs_in_passes(s->t->variant))
        expect_passes(s);
    else if (is_on_rows(s->t->variant))
        expect_rows(s);
    else if (over == OVER_CHANNEL || over == OVER_ALL)
        expect_sums(s);
    else
        expect_elements(s);
}
