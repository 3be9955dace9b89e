/* The shipped ops against their definitions, worked out in long double.
 *
 * Beside each true value goes the most that the compute type can be off by: each step carries its
 * arguments' errors on and adds its own rounding. So no tolerance is chosen by hand. */
#include "core/dtype.h"
#include "opforge/nn/ops.h"
#include "runtime/nn_call.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"

#include <math.h>

typedef struct bounded {
    long double value, error;
} bounded;

/* The most that one rounding in the compute type changes a value, relatively. */
static long double unit;

/* The manual promises 4 ulp for exp and log, and an ulp is at most two units. */
enum { FUNCTION_UNITS = 8 };

static bounded exactly(long double value) {
    return (bounded){value, 0};
}

static bounded rounded(long double value, long double carried, int units) {
    return (bounded){value, carried + units * unit * (fabsl(value) + carried)};
}

static bounded plus(bounded a, bounded b) {
    return rounded(a.value + b.value, a.error + b.error, 1);
}

static bounded minus(bounded a, bounded b) {
    return plus(a, (bounded){-b.value, b.error});
}

static bounded times(bounded a, bounded b) {
    return rounded(a.value * b.value,
                   fabsl(a.value) * b.error + (fabsl(b.value) + b.error) * a.error, 1);
}

static bounded over(bounded a, bounded b) {
    const long double quotient = a.value / b.value;
    return rounded(quotient, (a.error + fabsl(quotient) * b.error) / (fabsl(b.value) - b.error), 1);
}

/* A division may be done as a multiplication by the reciprocal. */
static bounded scaled_down(bounded a, bounded b) {
    return times(a, over(exactly(1), b));
}

static bounded root(bounded a) {
    return rounded(sqrtl(a.value), sqrtl(a.value) - sqrtl(a.value - a.error), 1);
}

static bounded exponential(bounded a) {
    const long double power = expl(a.value);
    return rounded(power, power * expm1l(a.error), FUNCTION_UNITS);
}

static bounded logarithm(bounded a) {
    return rounded(logl(a.value), -log1pl(-a.error / a.value), FUNCTION_UNITS);
}

/* A term is rounded in its lane, in the folds of the 64 lanes, and at each level of the tree. */
static int additions_per_term(size_t length) {
    const size_t in_leaf = length < 512 ? length : 512;
    int additions = in_leaf ? (int)(in_leaf - 1) / 64 : 0;
    for (size_t lanes = 1; lanes < 64 && lanes < length; lanes *= 2)
        additions++;
    for (size_t covered = 512; covered < length; covered *= 2)
        additions++;
    return additions;
}

/* A running sum. A term is lost in long double too, unless what rounding takes is carried along. */
typedef struct total {
    long double sum, lost, sizes, errors;
    size_t count;
} total;

static void add(total *t, bounded term) {
    const long double given = term.value + t->lost, sum = t->sum + given;
    *t = (total){sum, given - (sum - t->sum), t->sizes + fabsl(term.value), t->errors + term.error,
                 t->count + 1};
}

static bounded row_sum(total t) {
    return (bounded){t.sum, t.errors + additions_per_term(t.count) * unit * (t.sizes + t.errors)};
}

static bounded row_mean(total t) {
    return over(row_sum(t), exactly((long double)t.count));
}

/* ---- Comparing */

typedef struct row {
    const nn_call *call;
    size_t index, length;
} row;

static bounded input(row r, size_t operand, size_t column) {
    return exactly(nn_get(&r.call->inputs[operand], r.index, column));
}

static bounded output(row r, size_t operand, size_t column) {
    return exactly(nn_get(&r.call->outputs[operand], r.index, column));
}

/* Half the distance between the type's values of about that size. */
static long double store_error(opf_dtype dtype, long double size) {
    static const struct {
        int fraction_bits, least_exponent;
    } formats[OPF_DTYPE_END] = {
        [OPF_F16] = {10, -14},   [OPF_BF16] = {7, -126}, [OPF_F32] = {23, -126},
        [OPF_F64] = {52, -1022}, [OPF_F8E4M3] = {3, -6}, [OPF_F8E5M2] = {2, -14}};
    if (!is_float(dtype))
        return 0.5;
    const int least = formats[dtype].least_exponent;
    const int exponent = size > ldexpl(1, least) ? ilogbl(size) : least;
    return ldexpl(0.5, exponent - formats[dtype].fraction_bits);
}

static void expect(row r, size_t operand, size_t column, bounded wanted) {
    const nn_call *call = r.call;
    const long double got = output(r, operand, column).value;
    const long double allowed = wanted.error + store_error(call->outputs[operand].tensor.dtype,
                                                           fabsl(wanted.value) + wanted.error);
    if (!(fabsl(got - wanted.value) <= allowed))
        FAIL("%s in %s on rows of %zu: %s[%zu,%zu] is %.17Lg, not within %.3Lg of %.17Lg",
             call->name, opf_dtype_name(call->type), r.length, call->op->outputs[operand].name,
             r.index, column, got, allowed, wanted.value);
}

/* ---- The definitions */

#define EACH_COLUMN(r) for (size_t i = 0; i < (r).length; i++)

static void expect_rms_norm(row r, bounded (*x)(row, size_t, size_t), size_t weight, size_t y) {
    total squares = {0};
    EACH_COLUMN(r) add(&squares, times(x(r, 0, i), x(r, 0, i)));
    const bounded size = root(plus(row_mean(squares), rounded(1e-6, 0, 1)));
    EACH_COLUMN(r) expect(r, y, i, times(scaled_down(x(r, 0, i), size), input(r, weight, i)));
}

static void rms_norm(row r) {
    expect_rms_norm(r, input, 1, 0);
}

static void add_rms_norm(row r) {
    EACH_COLUMN(r) expect(r, 0, i, plus(input(r, 0, i), input(r, 1, i)));
    expect_rms_norm(r, output, 2, 1);
}

static void layer_norm(row r) {
    total values = {0}, squares = {0};
    EACH_COLUMN(r) add(&values, input(r, 0, i));
    const bounded mean = row_mean(values);
    /* The deviations sum to 0, so an error in the mean adds only its square to the variance. */
    EACH_COLUMN(r) {
        const bounded deviation = minus(input(r, 0, i), exactly(mean.value));
        add(&squares, times(deviation, deviation));
    }
    bounded variance = row_mean(squares);
    variance.error += mean.error * mean.error;
    const bounded size = root(plus(variance, rounded(1e-5, 0, 1)));
    EACH_COLUMN(r) {
        const bounded standard = scaled_down(minus(input(r, 0, i), mean), size);
        expect(r, 0, i, plus(times(standard, input(r, 1, i)), input(r, 2, i)));
    }
}

/* Softmax is the same for any shift of the row, so the shift brings no error of its own. */
typedef struct softened {
    long double scale, shift;
    bounded sum;
} softened;

static bounded shifted(row r, softened s, size_t column) {
    const bounded x = input(r, 0, column);
    return minus(s.scale == 1 ? x : times(exactly(s.scale), x), exactly(s.shift));
}

static softened soften(row r, long double scale) {
    softened s = {scale, -INFINITY, {0, 0}};
    total powers = {0};
    EACH_COLUMN(r) s.shift = fmaxl(s.shift, scale * input(r, 0, i).value);
    EACH_COLUMN(r) add(&powers, exponential(shifted(r, s, i)));
    s.sum = row_sum(powers);
    return s;
}

static void expect_softmax(row r, long double scale) {
    const softened s = soften(r, scale);
    EACH_COLUMN(r) expect(r, 0, i, scaled_down(exponential(shifted(r, s, i)), s.sum));
}

static void softmax(row r) {
    expect_softmax(r, 1);
}

static void masked_softmax(row r) {
    const row kept = {r.call, r.index, (size_t)input(r, 1, 0).value};
    expect_softmax(kept, strtold(r.call->attr_value, NULL));
    for (size_t i = kept.length; i < r.length; i++)
        expect(r, 0, i, exactly(0));
}

static void log_softmax(row r) {
    const softened s = soften(r, 1);
    const bounded log_sum = logarithm(s.sum);
    EACH_COLUMN(r) expect(r, 0, i, minus(shifted(r, s, i), log_sum));
}

static void cross_entropy(row r) {
    const softened s = soften(r, 1);
    expect(r, 0, 0, minus(logarithm(s.sum), shifted(r, s, (size_t)input(r, 1, 0).value)));
}

static void arg_max(row r) {
    size_t best = 0;
    EACH_COLUMN(r) best = input(r, 0, i).value > input(r, 0, best).value ? i : best;
    expect(r, 0, 0, exactly((long double)best));
}

static void dot(row r) {
    total products = {0};
    EACH_COLUMN(r) add(&products, times(input(r, 0, i), input(r, 1, i)));
    expect(r, 0, 0, row_sum(products));
}

static void swi_glu(row r) {
    EACH_COLUMN(r) {
        const bounded gate = input(r, 0, i);
        const bounded silu = over(gate, plus(exactly(1), exponential(exactly(-gate.value))));
        expect(r, 0, i, times(silu, input(r, 1, i)));
    }
}

static void rope(row r) {
    EACH_COLUMN(r) {
        const bounded left = input(r, 0, i), right = input(r, 1, i);
        const bounded cosine = input(r, 2, i), sine = input(r, 3, i);
        expect(r, 0, i, minus(times(left, cosine), times(right, sine)));
        expect(r, 1, i, plus(times(left, sine), times(right, cosine)));
    }
}

static void quantize_rows(row r) {
    long double largest = 0;
    EACH_COLUMN(r) largest = fmaxl(largest, fabsl(input(r, 0, i).value));
    const bool is_i8 = r.call->outputs[0].tensor.dtype == OPF_I8;
    const bounded scale = over(exactly(largest), exactly(is_i8 ? 127 : 448));
    expect(r, 1, 0, scale);
    EACH_COLUMN(r) expect(r, 0, i, over(input(r, 0, i), scale));
}

static void cast(row r) {
    EACH_COLUMN(r) expect(r, 0, i, input(r, 0, i));
}

/* A reduce has an order of its own, for which the manual promises two millionths. */
static void sum_squares(row r) {
    total squares = {0};
    for (row each = {r.call, 0, r.length}; each.index < r.call->rows; each.index++)
        EACH_COLUMN(r) add(&squares, times(input(each, 0, i), input(each, 0, i)));
    expect(r, 0, 0, (bounded){squares.sum, squares.errors + 2e-6 * squares.sizes});
}

enum { WEIGHT, SLOPE, FIRST_MOMENT, SECOND_MOMENT, RATE, STEP, SLOPE_SCALE };

static bounded moving_mean(bounded beta, bounded mean, bounded next) {
    return plus(times(beta, mean), times(minus(exactly(1), beta), next));
}

static bounded debiased(bounded mean, bounded beta, bounded step) {
    return over(mean, minus(exactly(1), exponential(times(step, logarithm(beta)))));
}

/* An attribute is rounded to the compute type, and 1 - beta would magnify that. */
static void adam_w(row r) {
    const bounded beta1 = exactly(0.9F), beta2 = exactly(0.999F), step = input(r, STEP, 0);
    EACH_COLUMN(r) {
        const bounded weight = input(r, WEIGHT, i);
        const bounded slope = times(input(r, SLOPE, i), input(r, SLOPE_SCALE, 0));
        const bounded m = moving_mean(beta1, input(r, FIRST_MOMENT, i), slope);
        const bounded s = moving_mean(beta2, input(r, SECOND_MOMENT, i), times(slope, slope));
        const bounded size = plus(root(debiased(s, beta2, step)), exactly(1e-8F));
        const bounded change =
            plus(times(exactly(0.01F), weight), over(debiased(m, beta1, step), size));
        expect(r, 0, i, minus(weight, times(input(r, RATE, 0), change)));
        expect(r, 1, i, m);
        expect(r, 2, i, s);
    }
}

static void prepare_adam_w(const nn_call *call) {
    const nn_operand *squares = &call->inputs[SECOND_MOMENT];
    for (size_t index = 0; index < call->rows; index++)
        for (size_t i = 0; i < call->columns; i++)
            nn_set(squares, index, i, fabs(nn_get(squares, index, i)));
    nn_set(&call->inputs[RATE], 0, 0, 0.03);
    nn_set(&call->inputs[STEP], 0, 0, (double)call->columns);
}

typedef struct definition {
    const char *name;
    void (*check)(row r);
    void (*prepare)(const nn_call *call);
    const char *attr, *attr_value;
} definition;

static const definition definitions[] = {
    {"AdamW", adam_w, .prepare = prepare_adam_w},
    {"AddRMSNorm", .check = add_rms_norm},
    {"ArgMax", .check = arg_max},
    {"Cast", .check = cast},
    {"CrossEntropy", .check = cross_entropy},
    {"Dot", .check = dot},
    {"LayerNorm", .check = layer_norm},
    {"LogSoftmax", .check = log_softmax},
    {"MaskedSoftmax", masked_softmax, .attr = "scale", .attr_value = "-0.375"},
    {"QuantizeRows", .check = quantize_rows},
    {"RMSNorm", .check = rms_norm},
    {"Rope", .check = rope},
    {"Softmax", .check = softmax},
    {"SumSquares", .check = sum_squares},
    {"SwiGLU", .check = swi_glu},
};

static void check_call(const definition *defined, nn_call wanted) {
    nn_call *call = nn_call_new(wanted);
    unit = call->type == OPF_F64 ? 0x1p-53 : 0x1p-24;
    if (defined->prepare)
        defined->prepare(call);
    ASSERT_OK(nn_call_run(call, NULL, &error));
    for (size_t index = 0; index < call->rows; index++)
        defined->check((row){call, index, call->columns});
    nn_call_free(call);
}

static void op_follows_its_definition(void **state) {
    static const size_t lengths[] = {1, 7, 130, 2700};
    const definition *defined = *state;
    const opf_op *op = NULL;
    ASSERT_OK(opf_op_find(defined->name, &op, &error));
    const bool has_second_type = op->attr_count > 1 && op->attrs[1].kind == OPF_ATTR_TYPE;
    const size_t second_choices = has_second_type ? op->attrs[1].choice_count : 1;
    nn_call wanted = {defined->name, .rows = 3, .attr = defined->attr,
                      .attr_value = defined->attr_value};
    for (size_t variant = 0; variant < op->attrs[0].choice_count * second_choices; variant++) {
        wanted.type = op->attrs[0].types[variant / second_choices];
        wanted.second_choice = variant % second_choices;
        for (size_t i = 0; i < COUNT(lengths); i++) {
            wanted.columns = lengths[i];
            check_call(defined, wanted);
        }
    }
}

/* tests/collectives has those of the collectives. */
static void every_shipped_op_has_a_definition(void **state) {
    (void)state;
    size_t local_ops = 0; /* differences.c checks the derived ones */
    for (size_t i = 0; i < opfnn_library.op_count; i++)
        local_ops += !opfnn_library.ops[i]->collective && !opfnn_library.ops[i]->is_backward;
    assert_int_equal(local_ops, COUNT(definitions));
}

int suite_nn_references(void) {
    if (opf_library_register(&opfnn_library, NULL) != OPF_OK)
        return 1;
    struct CMUnitTest tests[COUNT(definitions) + 1] = {
        cmocka_unit_test(every_shipped_op_has_a_definition)};
    for (size_t i = 0; i < COUNT(definitions); i++)
        tests[i + 1] = (struct CMUnitTest){definitions[i].name, op_follows_its_definition, NULL,
                                           NULL, (void *)&definitions[i]};
    return RUN_TESTS(tests, COUNT(tests));
}
