#include "ir/probe.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_TRIALS = 48, MAX_LEAVES = MAX_INPUTS + MAX_ATTRS + MAX_PARAMS + 2 };

typedef struct {
    double values[MAX_TRIALS];
    int count;
} Trials;

typedef struct {
    const char *name;
    double *value;
    bool is_condition;
} Leaf;

typedef struct {
    Sample sample;
    Leaf leaves[MAX_LEAVES];
    int leaf_count;
} Probe;

static bool same_number(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static void add_trial(Trials *trials, double value) {
    for (int i = 0; i < trials->count; i++)
        if (same_number(trials->values[i], value))
            return;
    if (trials->count < MAX_TRIALS)
        trials->values[trials->count++] = value;
}

static void add_literals(Trials *trials, const Source *source, bool compared_only) {
    for (size_t i = 2; source && i < source->tokens.count; i++) {
        const Token *token = &source->tokens.items[i];
        if (token->kind != TOKEN_NUMBER)
            continue;
        if (!compared_only || token_is_equality(token - 1) || token_is_equality(token - 2) ||
            token_is_equality(token + 1)) {
            add_trial(trials, strtod(token->start, NULL));
            add_trial(trials, -strtod(token->start, NULL));
        }
    }
}

/* Literals beside `==` come first, in case there is no room for all. */
static Trials choose_trials(const Call *call) {
    Trials trials = {{0, 1, -1, NAN, INFINITY, -INFINITY}, 6};
    const Source *own = call->op->place.source;
    const Source *function = call->op->functions[call->stage]->function_source;
    add_literals(&trials, function, true);
    add_literals(&trials, own == function ? NULL : own, true);
    add_literals(&trials, function, false);
    add_literals(&trials, own == function ? NULL : own, false);
    return trials;
}

static void find_leaves(Probe *probe, const Call *call) {
    const Op *op = call->op;
    Sample *sample = &probe->sample;
    for (int i = 0; i < stage_param_count(call->stage); i++) {
        const char *name = i == 0 ? "its first argument" : "its second argument";
        probe->leaves[probe->leaf_count++] = (Leaf){name, &sample->params[i], false};
    }
    for (int i = 0; i < op->input_count; i++) {
        const Operand *input = &op->inputs[i];
        bool is_condition = operand_dtype(input, call->variant)->kind == KIND_BOOL;
        if (stage_sees_input(op, call->stage, input))
            probe->leaves[probe->leaf_count++] =
                (Leaf){input->name, &sample->inputs[i], is_condition};
    }
    for (int i = 0; i < op->attr_count && stage_sees_scalars(op, call->stage); i++)
        if (op->attrs[i].kind == ATTR_INT || op->attrs[i].kind == ATTR_FLOAT)
            probe->leaves[probe->leaf_count++] =
                (Leaf){op->attrs[i].name, &sample->scalars[i], false};
    if (stage_knows_rows(op, call->stage)) {
        probe->leaves[probe->leaf_count++] = (Leaf){"column()", &sample->column, false};
        probe->leaves[probe->leaf_count++] = (Leaf){"column_count()", &sample->column_count, false};
    }
}

static bool agrees_with_trace(Call *call, const Sample *sample) {
    const Expression *expression = &call->traced;
    double traced[MAX_OUTPUTS] = {0}, plain[MAX_OUTPUTS] = {0};
    expression_evaluate(expression, sample, traced);
    if (!run_on_numbers(call, sample, plain))
        return false;
    for (int i = 0; i < expression->result_count; i++) {
        if (!same_number(traced[i], plain[i])) {
            call->failure = (Diagnostic){.place = stage_place(call->op, call->stage)};
            return false;
        }
    }
    return true;
}

static void blame_branch(Call *call, const Leaf *leaf, double value) {
    const char *shown = isnan(value) ? "NaN" : format("%g", value);
    if (leaf && leaf->is_condition)
        shown = value != 0 ? "true" : "false";
    const char *when = format("when %s is %s", leaf ? leaf->name : "every value", shown);
    if (call->failure.message)
        call->failure.message = format("%s (on plain numbers, %s)", call->failure.message, when);
    else
        call->failure.message = format("the kernel branches on data: %s, %s gives another result "
                                       "than the one traced",
                                       when, stage_name(call->op, call->stage));
    call->failure.hint = "'if', 'and', 'or' and '==' cannot see data: use where(eq(x, 0), a, b)";
}

bool probe_branches(Call *call) {
    if (!call->op->functions[call->stage])
        return true;
    Probe probe = {0};
    find_leaves(&probe, call);
    Trials trials = choose_trials(call);
    /* Each leaf in turn takes the trial value while the others are ordinary; then all take it. */
    for (int t = 0; t < trials.count; t++) {
        for (int chosen = 0; chosen <= probe.leaf_count; chosen++) {
            bool all = chosen == probe.leaf_count;
            for (int i = 0; i < probe.leaf_count; i++) {
                double value = all || i == chosen ? trials.values[t] : 2.375 + 1.25 * i;
                *probe.leaves[i].value = probe.leaves[i].is_condition ? value != 0 : value;
            }
            if (!agrees_with_trace(call, &probe.sample)) {
                blame_branch(call, all ? NULL : &probe.leaves[chosen], trials.values[t]);
                return false;
            }
        }
    }
    return true;
}

static double merge(const Call *call, double a, double b) {
    double results[MAX_OUTPUTS] = {0};
    expression_evaluate(&call->traced, &(Sample){.params = {a, b}}, results);
    return results[0];
}

static bool nearly_equal(double a, double b) {
    return same_number(a, b) || fabs(a - b) <= 1e-9 * fmin(fabs(a), fabs(b));
}

static const char *broken_law(const Call *call, double a, double b, double c) {
    if (!nearly_equal(merge(call, a, b), merge(call, b, a)))
        return format("commutative, but merge(%g, %g) differs from merge(%g, %g)", a, b, b, a);
    if (!nearly_equal(merge(call, merge(call, a, b), c), merge(call, a, merge(call, b, c))))
        return format("associative, but the grouping of %g, %g and %g changes its result", a, b, c);
    return NULL;
}

bool probe_merge_laws(Call *call, Constant start) {
    static const double values[] = {2, 3, 7, 1, 0, -1, -5};
    size_t count = COUNT_OF(values) - (call->variant->compute->kind == KIND_UINT ? 2 : 0);
    for (size_t i = 0; i < count * count * count; i++) {
        const char *law = broken_law(call, values[i % count], values[i / count % count],
                                     values[i / count / count]);
        if (law) {
            call->failure = (Diagnostic){
                .place = stage_place(call->op, STAGE_MERGE),
                .message = format("merge also merges partial sums, so it must be %s", law),
                .hint = "work on each element belongs in term = function(v) ... end"};
            return false;
        }
    }
    const double init = start.is_unsigned ? (double)(uint64_t)start.integer : start.number;
    for (size_t i = 0; i < count; i++) {
        if (!nearly_equal(merge(call, init, values[i]), values[i])) {
            call->failure = (Diagnostic){
                .place = call->op->init->place,
                .message = format("init starts every partial sum, so it must be the identity of "
                                  "merge, but merge(%g, %g) is not %g",
                                  init, values[i], values[i]),
                .hint = "use 0 for +, 1 for *, -math.huge for max and math.huge for min; "
                        "an offset or a bound belongs in finish"};
            return false;
        }
    }
    return true;
}
