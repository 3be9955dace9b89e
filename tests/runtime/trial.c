#include "runtime/trial_state.h"

#include "cpu/isa.h"
#include "opforge/device.h"
#include "support/check.h"
#include "support/ranks.h"

#include <stdio.h>

static _Noreturn void fail_trial(const trial *t, const char *name, const char *what, size_t index) {
    const char *isa = "";
    opf_cpu_isa(&isa, NULL);
    FAIL("%s %s outer %zu channels %zu plane %zu, placement %d%s%s%s, %d ranks, seed %llu, %s: "
         "%s %s %zu",
         t->variant->label, t->channels_first ? "NCHW" : "NHWC", t->outer, t->channels, t->plane,
         (int)t->where, t->in_place ? ", in place" : "", t->as_views ? ", views" : "",
         t->is_divided ? ", divided" : "", t->ranks, (unsigned long long)t->seed, isa, name, what,
         index);
}

static bool is_near(double got, double wanted, double unit, size_t terms) {
    if (!isfinite(wanted))
        return got == wanted || (isnan(got) && isnan(wanted));
    return fabs(got - wanted) <= unit * fabs(wanted) + 1e-6 * (double)terms;
}

static bool is_close(opf_dtype dtype, const void *got, const void *wanted, size_t terms) {
    const number a = element_get(dtype, got, 0), b = element_get(dtype, wanted, 0);
    const double unit = dtype == OPF_BF16 ? 0x1p-7 : dtype == OPF_F16 ? 0x1p-10 : 0x1p-18;
    return (is_float(dtype) || is_complex(dtype)) && is_near(a.real, b.real, unit, terms) &&
           is_near(a.imaginary, b.imaginary, unit, terms);
}

static void check_run(const trial *t, const char *name, const operand *o, size_t first, size_t run,
                      const char *wanted, bool may_be_close) {
    const opf_dtype dtype = o->tensor.dtype;
    if (memcmp(address_of(o, first), wanted + first * o->size, run * o->size) == 0)
        return;
    for (size_t i = first; i < first + run; i++)
        if (!same_element(dtype, address_of(o, i), wanted + i * o->size, 0) &&
            !(may_be_close &&
              is_close(dtype, address_of(o, i), wanted + i * o->size, elements_of(t))))
            fail_trial(t, name, "is wrong at element", i);
}

/* Once its elements are checked they are wiped, so that all that is left of a buffer is gaps. */
static void check_operand(const trial *t, const char *name, const operand *o, const char *wanted,
                          bool may_be_close) {
    for (size_t i = 0, run = 0; !o->is_overwritten && i < o->count; i += run) {
        run = run_from(o, i);
        check_run(t, name, o, i, run, wanted, may_be_close);
        memset(address_of(o, i), CANARY, run * o->size);
    }
    for (size_t i = 0; o->tensor.strides && i < o->buffer.bytes; i++)
        if (o->buffer.data[i] != (char)CANARY)
            fail_trial(t, name, "was written in a gap, at byte", i);
    if (!guarded_is_intact(&o->buffer))
        fail_trial(t, name, "was written outside its bytes, of which it has", o->buffer.bytes);
}

static opf_status execute(const trial_state *s, int rank, opf_error *error) {
    const opf_tensor *outputs[MAX_OPERANDS];
    for (size_t i = 0; i < s->op->output_count; i++)
        outputs[i] = &s->sides[rank].outputs[i].passed;
    return opf_eager_execute_into(s->sides[rank].eager, outputs, s->op->output_count, error);
}

static void execute_as_rank(team *all, int rank, void *argument) {
    execute(argument, rank, &all->errors[rank]);
}

static void run_backwards(void *user, size_t count, opf_task *task, void *argument) {
    (void)user;
    while (count-- > 0)
        task(argument, count);
}

static opf_context *new_dividing_context(void) {
    opf_context *context = NULL;
    ASSERT_OK(opf_context_new(CPU, &context, &error));
    ASSERT_OK(opf_context_set_threads(context, 3, &error));
    ASSERT_OK(opf_context_set_parallel_for(context, run_backwards, NULL, &error));
    return context;
}

/* What the interpreter gave, for the next run of the same trial. */
typedef struct expectation {
    char *outputs[MAX_OPERANDS];
    bool is_known, order_shows;
} expectation;

static void expect(trial_state *s, expectation *kept) {
    if (!kept->is_known) {
        work_out_results(s);
        *kept = (expectation){.is_known = true, .order_shows = s->order_shows};
    }
    s->order_shows = kept->order_shows;
    for (size_t i = 0; i < s->op->output_count; i++) {
        const operand *o = &s->sides[0].outputs[i];
        if (kept->outputs[i])
            memcpy(o->values, kept->outputs[i], o->count * o->size);
        else
            kept->outputs[i] =
                memcpy(must_calloc(o->count, o->size), o->values, o->count * o->size);
    }
}

static void run_once(const trial *wanted, expectation *kept) {
    static trial_state s; /* too large for a comfortable stack */
    s.t = wanted;
    s.random = wanted->seed;
    s.order_shows = false;
    ASSERT_OK(opf_op_find(wanted->variant->op, &s.op, &error));
    team *all =
        wanted->variant->over == OVER_RANKS ? team_new_on(tested_device(), wanted->ranks) : NULL;
    opf_context *context =
        wanted->is_divided && tested_device().type == OPF_CPU ? new_dividing_context() : NULL;
    choose_shape(&s);
    for (int rank = 0; rank < wanted->ranks; rank++)
        make_side(&s, rank, all ? all->contexts[rank] : context);
    expect(&s, kept);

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
                          s.sides[0].outputs[i].values, s.order_shows);
        for (size_t i = 0; i < s.op->input_count; i++) {
            check_operand(wanted, s.op->inputs[i].name, &own->inputs[i], own->inputs[i].values,
                          false);
            release_operand(&own->inputs[i]);
        }
        for (size_t i = 0; i < s.op->output_count; i++)
            release_operand(&own->outputs[i]);
        opf_eager_free(own->eager);
    }
    opf_context_free(context);
    if (all)
        team_free(all);
}

void run_trial(const trial *wanted) {
    static int chosen = -1; /* a failed trial leaves its own level behind */
    if (chosen < 0)
        ASSERT_OK(opf_isa_level(&chosen, &error));
    expectation kept = {0};
    for (int level = getenv("OPF_TEST_LOWER_ISAS") ? 0 : chosen; level <= chosen; level++) {
        opf_settled_isa_level = level;
        run_once(wanted, &kept);
    }
    for (size_t i = 0; i < MAX_OPERANDS; i++)
        free(kept.outputs[i]);
}
