/* What a trial should give, by the interpreter. */
#include "runtime/trial_state.h"

#include "support/check.h"

static number input_value(const trial_state *s, int rank, size_t input, size_t index) {
    const operand *o = &s->sides[rank].inputs[input];
    const number stored = element_get(o->tensor.dtype, o->values, index);
    return o->tensor.dtype == OPF_BOOL
               ? stored
               : number_convert(stored, o->tensor.dtype, s->t->variant->compute);
}

/* index is SIZE_MAX where only a channel is meant. */
static void bind_inputs(trial_state *s, size_t index, size_t channel) {
    for (size_t i = 0; i < s->op->input_count; i++) {
        const size_t at = s->op->inputs[i].per_channel ? channel : index;
        if (at != SIZE_MAX)
            s->values.inputs[i] = input_value(s, 0, i, at);
    }
}

static number merge(trial_state *s, number a, number b) {
    s->values.params[0] = a;
    s->values.params[1] = b;
    interpret(&s->t->variant->merge, s->t->variant->compute, &s->values, &a);
    return a;
}

static void expect(trial_state *s, const stage *code, size_t index) {
    number results[MAX_OPERANDS];
    interpret(code, s->t->variant->compute, &s->values, results);
    for (size_t i = 0; i < s->op->output_count; i++) {
        const operand *o = &s->sides[0].outputs[i];
        element_set(o->tensor.dtype, o->values, index, results[i]);
    }
}

static void expect_elements(trial_state *s) {
    const trace *variant = s->t->variant;
    for (size_t i = 0; i < elements_of(s->t); i++) {
        bind_inputs(s, i, channel_of(s->t, i));
        number merged = s->values.inputs[0];
        for (int rank = 1; rank < s->t->ranks; rank++)
            merged = merge(s, merged, input_value(s, rank, 0, i));
        s->values.params[0] = merged;
        expect(s, &variant->stored, i);
    }
}

static bool may_be_rounded(double part) {
    return isfinite(part) && (part != rint(part) || fabs(part) >= 0x1p24);
}

static void expect_channels(trial_state *s) {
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
        s->order_shows |=
            may_be_rounded(sums[channel].real) || may_be_rounded(sums[channel].imaginary);
    }
    for (size_t channel = 0; channel < s->t->channels; channel++) {
        bind_inputs(s, SIZE_MAX, channel);
        s->values.params[0] = sums[channel];
        expect(s, &variant->stored, channel);
    }
    free(sums);
}

void work_out_results(trial_state *s) {
    (s->t->variant->over == OVER_CHANNEL ? expect_channels : expect_elements)(s);
}
