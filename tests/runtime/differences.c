/* A test for each variant of each backward op, so that a new gradient is checked without a new
 * test: its kernel against central differences of the forward op's arithmetic, in doubles and with
 * the C library's functions. */
#include "opforge/nn/ops.h"
#include "runtime/suites.h"
#include "runtime/trial_state.h"
#include "support/check.h"

#include <fnmatch.h>

enum { MOST_PLACES = 72 };

/* A value at each element of the primary input. */
typedef struct field {
    double at[MOST_PLACES];
} field;

typedef struct forward {
    const trial_state *s;
    size_t count;
    position places[MOST_PLACES];
    field inputs[MAX_OPERANDS], merged;
    field nodes[2][MAX_NODES], at_rest[2][MAX_NODES]; /* of the term, and of the last function */
    bool is_moved;
} forward;

static double applied(const node *n, double a, double b, double c) {
    static double (*const functions[])(double) = {
        [NODE_ABS] = fabs,    [NODE_SQRT] = sqrt,       [NODE_EXP] = exp,     [NODE_TANH] = tanh,
        [NODE_LOG] = log,     [NODE_LOG1P] = log1p,     [NODE_EXPM1] = expm1, [NODE_ERF] = erf,
        [NODE_FLOOR] = floor, [NODE_ROUND] = nearbyint, [NODE_CEIL] = ceil};
    switch (n->op) {
    // clang-format off
    case NODE_ADD: case NODE_ROW_SUM: return a + b;
    case NODE_SUB: return a - b;
    case NODE_MUL: return a * b;
    case NODE_DIV: return a / b;
    case NODE_NEG: return -a;
    case NODE_MIN: case NODE_ROW_MIN: return isnan(a) || a < b ? a : b;
    case NODE_MAX: case NODE_ROW_MAX: return isnan(a) || a > b ? a : b;
    case NODE_FMA: return a * b + c;
    case NODE_LT: return a < b;
    case NODE_LE: return a <= b;
    case NODE_GT: return a > b;
    case NODE_GE: return a >= b;
    case NODE_EQ: return a == b;
    case NODE_WHERE: return a != 0 ? b : c;
    case NODE_STOP_GRADIENT: return a;
    case NODE_CAST: return number_cast((number){.real = a}, OPF_F64, n->dtype).real;
    // clang-format on
    default:
        return functions[n->op](a);
    }
}

static double along_row(const node *n, const double *row, size_t length) {
    double merged = row[0];
    for (size_t i = 1; i < length; i++)
        merged = applied(n, merged, row[i], 0);
    return merged;
}

static double value_of(const forward *f, const node *n, const field *earlier, size_t i) {
    const size_t length = f->s->sizes[f->s->axes - 1];
    const int *args = n->args;
    switch (n->op) {
    // clang-format off
    case NODE_INPUT: return f->inputs[args[0]].at[i];
    case NODE_SCALAR: return f->s->values.scalars[args[0]].real;
    case NODE_PARAM: return f->merged.at[i];
    case NODE_CONST: return n->real;
    case NODE_COLUMN: return (double)(i % length);
    case NODE_COLUMN_COUNT: case NODE_ROW_LENGTH: return (double)length;
    case NODE_ROW_SUM: case NODE_ROW_MAX: case NODE_ROW_MIN:
        return along_row(n, &earlier[args[0]].at[i - i % length], length);
    // clang-format on
    default:
        return applied(n, earlier[args[0]].at[i], earlier[args[1]].at[i], earlier[args[2]].at[i]);
    }
}

/* While an input is moved, stop_gradient stays as it was, and so does a float cast's error. */
static void evaluate(forward *f, const stage *code, int which) {
    field *values = f->nodes[which], *at_rest = f->at_rest[which];
    for (int k = 0; k < code->node_count; k++) {
        const node *n = &code->nodes[k];
        for (size_t i = 0; i < f->count; i++) {
            double *value = &values[k].at[i];
            if (f->is_moved && n->op == NODE_STOP_GRADIENT)
                *value = at_rest[k].at[i];
            else if (f->is_moved && n->op == NODE_CAST && is_float(n->dtype))
                *value = at_rest[k].at[i] + (values[n->args[0]].at[i] - at_rest[n->args[0]].at[i]);
            else
                *value = value_of(f, n, values, i);
        }
        if (!f->is_moved)
            at_rest[k] = values[k];
    }
}

static const operand *input_of(const forward *f, size_t index) {
    return &f->s->sides[0].inputs[index];
}

/* Whether two places belong to one element of an operand with that role. */
static bool share_element(const forward *f, role of, size_t a, size_t b) {
    const size_t length = f->s->sizes[f->s->axes - 1];
    const int axis = f->s->t->channels_first ? 1 : f->s->axes - 1;
    return of == PER_ELEMENT   ? a == b
           : of == PER_ROW     ? a / length == b / length
           : of == PER_CHANNEL ? f->places[a].along[axis] == f->places[b].along[axis]
                               : true;
}

static bool is_first_of_element(const forward *f, role of, size_t place) {
    size_t first = 0;
    while (!share_element(f, of, first, place))
        first++;
    return first == place;
}

static void merge_terms(forward *f, const stage *term) {
    const role of = input_of(f, f->s->op->input_count - 1)->role;
    evaluate(f, term, 0);
    for (size_t i = 0; i < f->count; i++) {
        f->merged.at[i] = 0;
        for (size_t k = 0; k < f->count; k++)
            f->merged.at[i] += share_element(f, of, i, k) ? f->nodes[0][term->results[0]].at[k] : 0;
    }
}

/* The sum of the outputs' changes, each weighted by its gradient. */
static double change_in_loss(forward *f) {
    const derivation *derived = f->s->t->variant->derived;
    if (derived->forward_term.nodes)
        merge_terms(f, &derived->forward_term);
    evaluate(f, &derived->forward, 1);
    double change = 0;
    for (size_t k = 0; k < f->s->op->input_count; k++) {
        const size_t output = f->s->op->inputs[k].gradient_of;
        const int result = output ? derived->forward.results[output - 1] : 0;
        for (size_t i = 0; output && i < f->count; i++)
            if (is_first_of_element(f, input_of(f, k)->role, i))
                change +=
                    f->inputs[k].at[i] * (f->nodes[1][result].at[i] - f->at_rest[1][result].at[i]);
    }
    return change;
}

static double slope_towards(forward *f, size_t input, size_t place, double step) {
    const field at_rest = f->inputs[input];
    for (size_t i = 0; i < f->count; i++)
        f->inputs[input].at[i] += share_element(f, input_of(f, input)->role, i, place) ? step : 0;
    const double slope = change_in_loss(f) / step;
    f->inputs[input] = at_rest;
    return slope;
}

/* NaN at a kink or a jump, and outside the op's domain. */
static double slope_at(forward *f, size_t input, size_t place) {
    const double up = slope_towards(f, input, place, 0x1p-20);
    const double down = slope_towards(f, input, place, -0x1p-20);
    return fabs(up - down) <= 1e-4 * fabs(up + down) + 1e-5 ? (up + down) / 2 : NAN;
}

static void begin(forward *f, const trial_state *s) {
    f->s = s;
    f->count = elements_of(s->t);
    position at = {0};
    for (size_t i = 0; i < f->count; i++, advance(s, &at, s->axes)) {
        f->places[i] = at;
        for (size_t k = 0; k < s->op->input_count; k++) {
            const number value = input_value(s, 0, k, &at);
            const bool is_condition = input_of(f, k)->tensor.dtype == OPF_BOOL;
            f->inputs[k].at[i] = is_condition ? (double)value.integer : value.real;
        }
    }
    f->is_moved = false;
    change_in_loss(f);
    f->is_moved = true;
}

/* Returns how many of the output's elements could be checked. */
static size_t check_output(forward *f, size_t output) {
    const trial_state *s = f->s;
    const operand *o = &s->sides[0].outputs[output];
    const opf_dtype dtype = o->tensor.dtype;
    double wanted[MOST_PLACES], largest = 1;
    for (size_t i = 0; i < f->count; i++) {
        const size_t input = s->op->outputs[output].gradient_of - 1U;
        wanted[i] = is_first_of_element(f, o->role, i) ? slope_at(f, input, i) : NAN;
        largest = fmax(largest, fabs(wanted[i]));
    }
    const double stored = dtype == OPF_BF16 ? 0x1p-8 : dtype == OPF_F16 ? 0x1p-11 : 0x1p-24;
    const double computed = s->t->variant->compute == OPF_F32 ? 2e-5 : 1e-7;
    size_t checked = 0;
    for (size_t i = 0; i < f->count; i++) {
        const double got = element_get(dtype, address_of(o, index_in(o, &f->places[i])), 0).real;
        if (isnan(wanted[i]))
            continue;
        if (!(fabs(got - wanted[i]) <= stored * fabs(wanted[i]) + computed * largest))
            FAIL("%s, seed %llu: at element %zu of the primary input %s is %.9g, but central "
                 "differences give %.9g",
                 s->t->variant->label, (unsigned long long)s->t->seed, i,
                 s->op->outputs[output].name, got, wanted[i]);
        checked++;
    }
    return checked;
}

static void run_once(const trial *t, size_t *checked) {
    static trial_state s;
    static forward f;
    s = (trial_state){.t = t, .random = t->seed};
    ASSERT_OK(opf_op_find(t->variant->op, &s.op, &error));
    choose_shape(&s);
    make_side(&s, 0, NULL);
    side *own = &s.sides[0];
    const opf_tensor *outputs[MAX_OPERANDS];
    for (size_t i = 0; i < s.op->output_count; i++)
        outputs[i] = &own->outputs[i].passed;
    ASSERT_OK(opf_eager_execute_into(own->eager, outputs, s.op->output_count, &error));
    begin(&f, &s);
    for (size_t i = 0; i < s.op->output_count; i++) {
        fetch_from_device(&own->outputs[i]);
        checked[i] += check_output(&f, i);
        release_operand(&own->outputs[i]);
    }
    for (size_t i = 0; i < s.op->input_count; i++)
        release_operand(&own->inputs[i]);
    opf_eager_free(own->eager);
}

static void gradient_matches_central_differences(void **state) {
    static const size_t shapes[][3] = {{2, 5, 3}, {1, 7, 1}, {3, 2, 4}, {1, 35, 2}};
    const trace *variant = *state;
    const opf_op *op = NULL;
    ASSERT_OK(opf_op_find(variant->op, &op, &error));
    size_t checked[MAX_OPERANDS] = {0};
    for (size_t i = 0; i < 2 * COUNT(shapes); i++) {
        const size_t *shape = shapes[i / 2];
        const trial t = {.variant = variant,
                         .channels_first = can_be_channels_first(op, variant) &&
                                           (i % 4 >= 2 || !can_be_channels_last(op, variant)),
                         .outer = shape[0],
                         .channels = shape[1],
                         .plane = shape[2],
                         .data = i % 2 ? POSITIVE_DATA : MODERATE_DATA,
                         .ranks = 1,
                         .seed = 64 * (uint64_t)(variant - traces) + i};
        run_once(&t, checked);
    }
    for (size_t i = 0; i < op->output_count; i++)
        if (checked[i] == 0)
            FAIL("%s: no element of %s could be checked, since the op is not smooth and finite for "
                 "inputs between -1 and 1, or between 0 and 1",
                 variant->label, op->outputs[i].name);
}

int suite_differences(void) {
    if (opf_library_register(&opfnn_library, NULL) != OPF_OK)
        return 1;
    size_t count = 0;
    while (traces[count].op)
        count++;
    struct CMUnitTest *tests = must_calloc(count, sizeof *tests);
    const char *pattern = getenv("OPF_TEST_VARIANTS");
    count = 0;
    for (const trace *variant = traces; variant->op; variant++)
        if (variant->derived && (!pattern || fnmatch(pattern, variant->label, 0) == 0))
            tests[count++] = (struct CMUnitTest){
                variant->label, gradient_matches_central_differences, NULL, NULL, (void *)variant};
    const int failed = RUN_TESTS(tests, count);
    free(tests);
    return failed;
}
