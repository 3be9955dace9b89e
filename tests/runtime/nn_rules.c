/* The rules that the shipped ops' pages state, and faults that other projects' users have met. */
#include "opforge/nn/ops.h"
#include "runtime/nn_call.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"

#include <math.h>

static const opf_dtype floats[] = {OPF_F16, OPF_BF16, OPF_F32};

static nn_call *run(nn_call *call) {
    ASSERT_OK(nn_call_run(call, NULL, &error));
    return call;
}

static void assert_near(double got, double wanted, double relative) {
    if (!(fabs(got - wanted) <= relative * fabs(wanted)))
        FAIL("got %.9g, but wanted %.9g", got, wanted);
}

/* vllm-project/vllm#48271: the kernel, and so the bits, changed at 256 rows. */
static void rms_norm_of_a_row_is_the_same_in_any_batch(void **state) {
    (void)state;
    enum { COLUMNS = 4096, MOST_ROWS = 300 };
    const int64_t batches[] = {255, 256, MOST_ROWS};
    static float weight[COLUMNS], alone[COLUMNS];
    float *x = must_calloc(MOST_ROWS, sizeof alone), *y = must_calloc(MOST_ROWS, sizeof alone);
    for (size_t i = 0; i < (size_t)MOST_ROWS * COLUMNS; i++) {
        x[i] = i < COLUMNS ? (float)sin((double)i + 1) : x[i - COLUMNS];
        weight[i % COLUMNS] = 1;
    }
    const opf_tensor *weights = TENSOR(weight, OPF_F32, COLUMNS);
    ASSERT_OK(opfnn_rms_norm(NULL, TENSOR(x, OPF_F32, COLUMNS), weights, NULL,
                             TENSOR(alone, OPF_F32, COLUMNS), &error));
    assert_near(alone[0], 1.1899225, 2e-7);
    for (size_t i = 0; i < COUNT(batches); i++) {
        memset(y, 0, MOST_ROWS * sizeof alone);
        ASSERT_OK(opfnn_rms_norm(NULL, TENSOR(x, OPF_F32, batches[i], COLUMNS), weights, NULL,
                                 TENSOR(y, OPF_F32, batches[i], COLUMNS), &error));
        for (int64_t row = 0; row < batches[i]; row++)
            assert_memory_equal(y + row * COLUMNS, alone, sizeof alone);
    }
    free(x);
    free(y);
}

/* The eight values over and over, so that each meets a vector's body and its tail. */
static void assert_casts(const float *values, opf_dtype to, const uint8_t *wanted) {
    enum { LONGEST = 150 };
    float x[LONGEST];
    uint8_t y[LONGEST];
    for (size_t i = 0; i < LONGEST; i++)
        x[i] = values[i % 8];
    for (int64_t length = 1; length <= LONGEST; length++) {
        memset(y, CANARY, sizeof y);
        ASSERT_OK(
            opfnn_cast(NULL, TENSOR(x, OPF_F32, length), NULL, TENSOR(y, to, length), &error));
        for (int64_t i = 0; i < length; i++)
            assert_int_equal(y[i], wanted[i % 8]);
    }
}

/* The case for tract#2850. */
static void cast_to_i8_rounds_to_even_and_saturates(void **state) {
    (void)state;
    assert_casts((float[]){0.5F, 1.5F, 2.5F, -0.5F, -2.5F, 160, -160, 3e9F}, OPF_I8,
                 (const uint8_t *)(int8_t[]){0, 2, 2, 0, -2, 127, -128, 127});
}

/* The case for ml_dtypes#260. */
static void cast_to_fp8_saturates(void **state) {
    (void)state;
    assert_casts((float[]){300, 448, 470, 1e4F, -INFINITY, NAN, 0x1p-10F, 0x3p-10F}, OPF_F8E4M3,
                 (uint8_t[]){0x79, 0x7E, 0x7E, 0x7E, 0xFE, 0x7F, 0x00, 0x02});
}

static void add_rms_norm_has_the_bits_of_its_two_steps(void **state) {
    (void)state;
    const size_t lengths[] = {3, 100, 1500};
    for (size_t i = 0; i < COUNT(floats) * COUNT(lengths); i++) {
        const nn_call wanted = {"AddRMSNorm", floats[i % COUNT(floats)], .rows = 5,
                                .columns = lengths[i / COUNT(floats)]};
        nn_call *fused = run(nn_call_new(wanted)), *apart = nn_call_new(wanted);
        const nn_operand *in = apart->inputs, *out = apart->outputs;
        ASSERT_OK(opf_add_v2(NULL, &in[0].tensor, &in[1].tensor, NULL, &out[0].tensor, &error));
        ASSERT_OK(
            opfnn_rms_norm(NULL, &out[0].tensor, &in[2].tensor, NULL, &out[1].tensor, &error));
        assert_same_rows(apart, fused);
        nn_call_free(fused);
        nn_call_free(apart);
    }
}

static void check_masking(opf_dtype type, size_t columns, size_t length, const char *scale) {
    const double junk[] = {NAN, INFINITY, -INFINITY, 6e4};
    nn_call wanted = {"MaskedSoftmax",    type, .rows = 3, .columns = columns, .attr = "scale",
                      .attr_value = scale};
    nn_call *masked = nn_call_new(wanted);
    wanted.columns = length;
    if (strcmp(scale, "1") == 0)
        wanted = (nn_call){"Softmax", type, .rows = 3, .columns = length};
    nn_call *kept = nn_call_new(wanted);
    for (size_t row = 0; row < masked->rows; row++) {
        nn_set(&masked->inputs[1], row, 0, (double)length);
        if (kept->op == masked->op)
            nn_set(&kept->inputs[1], row, 0, (double)length);
        for (size_t i = length; i < columns; i++)
            nn_set(&masked->inputs[0], row, i, junk[(i + row) % COUNT(junk)]);
    }
    assert_same_rows(run(kept), run(masked));
    for (size_t row = 0; row < masked->rows; row++)
        for (size_t i = length; i < columns; i++)
            assert_true(same_element(type, nn_address(masked->outputs, row, i), &(float){0}, 0));
    nn_call_free(masked);
    nn_call_free(kept);
}

static void masked_softmax_is_that_of_the_kept_columns_alone(void **state) {
    (void)state;
    const size_t lengths[] = {0, 1, 5, 63, 64, 200, 513, 1537, 2100};
    for (size_t type = 0; type < COUNT(floats); type++)
        for (size_t i = 0; i < COUNT(lengths); i++) {
            check_masking(floats[type], 2100, lengths[i], i % 2 ? "1" : "0.3");
            check_masking(floats[type], lengths[i] + 2, lengths[i], i % 2 ? "0.3" : "1");
        }
}

/* One length for each query, which all heads share. */
static void masked_softmax_takes_broadcast_lengths_of_any_size(void **state) {
    (void)state;
    float x[2][4][4] = {0}, y[2][4][4];
    int32_t lengths[] = {-3, 1, 2, INT32_MAX};
    const float wanted[4][4] = {{0}, {1}, {0.5F, 0.5F}, {0.25F, 0.25F, 0.25F, 0.25F}};
    ASSERT_OK(opfnn_masked_softmax(NULL, TENSOR(x, OPF_F32, 2, 4, 4), TENSOR(lengths, OPF_I32, 4),
                                   NULL, TENSOR(y, OPF_F32, 2, 4, 4), &error));
    assert_memory_equal(y[0], wanted, sizeof wanted);
    assert_memory_equal(y[1], wanted, sizeof wanted);
}

static void arg_max_takes_the_first_of_equals_or_the_first_nan(void **state) {
    (void)state;
    /* A row of `rest`, but for an earlier and a later column. The earlier wins, or else the later.
     */
    static const struct {
        double rest, earlier, later;
        bool earlier_wins;
    } cases[] = {{1, 2, 2, true},           {1, 2, 3, false},    {1, NAN, NAN, true},
                 {1, INFINITY, NAN, false}, {-1, -0.0, 0, true}, {-INFINITY, -6e4, -6e4, true},
                 {1, NAN, INFINITY, true},  {-1, 0, -0.0, true}, {1, INFINITY, INFINITY, true}};
    const size_t places[][3] = {
        {0, 1, 2}, {1, 2, 3}, {33, 64, 70}, {511, 512, 600}, {700, 1028, 1029}};
    for (size_t i = 0; i < COUNT(floats) * COUNT(places); i++) {
        const size_t *place = places[i % COUNT(places)];
        nn_call *call = nn_call_new((nn_call){"ArgMax", floats[i / COUNT(places)],
                                              .rows = COUNT(cases), .columns = place[2]});
        for (size_t row = 0; row < COUNT(cases); row++) {
            for (size_t column = 0; column < call->columns; column++)
                nn_set(call->inputs, row, column, cases[row].rest);
            nn_set(call->inputs, row, place[0], cases[row].earlier);
            nn_set(call->inputs, row, place[1], cases[row].later);
        }
        run(call);
        for (size_t row = 0; row < COUNT(cases); row++)
            assert_int_equal(nn_get(call->outputs, row, 0), place[!cases[row].earlier_wins]);
        nn_call_free(call);
    }
}

static void arg_max_of_no_finite_value_or_of_nothing(void **state) {
    (void)state;
    float x[] = {-INFINITY, -INFINITY, -INFINITY};
    int64_t index[2] = {7, 7};
    ASSERT_OK(
        opfnn_arg_max(NULL, TENSOR(x, OPF_F32, 1, 3), NULL, TENSOR(index, OPF_I64, 1), &error));
    assert_int_equal(index[0], 0);
    ASSERT_OK(
        opfnn_arg_max(NULL, TENSOR(NULL, OPF_F32, 2, 0), NULL, TENSOR(index, OPF_I64, 2), &error));
    assert_true(index[0] == -1 && index[1] == -1);
}

/* The last logit is masked out, as a padded vocabulary's are. */
static float loss_of(int64_t label, int64_t ignore_index, float first_logit) {
    float logits[] = {first_logit, 0, 0, 0, -INFINITY}, loss = 7;
    opfnn_cross_entropy_attrs attrs = OPFNN_CROSS_ENTROPY_ATTRS_INIT;
    attrs.ignore_index = ignore_index;
    ASSERT_OK(opfnn_cross_entropy(NULL, TENSOR(logits, OPF_F32, 1, 5), TENSOR(&label, OPF_I64, 1),
                                  ignore_index == -100 ? NULL : &attrs, TENSOR(&loss, OPF_F32, 1),
                                  &error));
    return loss;
}

static void cross_entropy_ignores_one_label_and_marks_bad_ones(void **state) {
    (void)state;
    assert_near(loss_of(2, -100, 0), log(4), 2e-7);
    assert_true(loss_of(4, -100, 0) == INFINITY);
    assert_true(loss_of(-100, -100, 0) == 0);
    assert_true(loss_of(-100, -100, NAN) == 0);
    assert_true(loss_of(2, 2, 0) == 0);
    assert_true(isnan(loss_of(-100, 2, 0)));
    const int64_t bad[] = {-1, 5, 1 << 24, (INT64_C(1) << 32) + 2, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_true(isnan(loss_of(bad[i], -100, 0)));
}

static void quantize_rows_leaves_a_row_of_zeros(void **state) {
    (void)state;
    float x[2][3] = {{0, 0, 0}, {-254, 3, 5}}, scales[2];
    int8_t q[6];
    ASSERT_OK(opfnn_quantize_rows(NULL, TENSOR(x, OPF_F32, 2, 3), NULL, TENSOR(q, OPF_I8, 2, 3),
                                  TENSOR(scales, OPF_F32, 2), &error));
    assert_memory_equal(q, ((int8_t[]){0, 0, 0, -127, 2, 2}), sizeof q);
    assert_true(scales[0] == 0 && scales[1] == 2);
}

/* exp overflows here, and the result must not. */
static void swi_glu_of_a_large_gate_is_finite(void **state) {
    (void)state;
    float gate[] = {-200, -20, 0, 100}, up[] = {3, 3, 3, 3}, y[4];
    ASSERT_OK(opfnn_swi_glu(NULL, TENSOR(gate, OPF_F32, 4), TENSOR(up, OPF_F32, 4), NULL,
                            TENSOR(y, OPF_F32, 4), &error));
    assert_true(y[0] == 0 && y[2] == 0 && y[3] == 300);
    assert_near(y[1], -60 / (1 + exp(20)), 4e-7);
}

#define ASSERT_REFUSED(call, text) ASSERT_FAILS(call, OPF_INVALID_ARGUMENT, text)

static void wrong_shapes_are_named_with_their_rule(void **state) {
    (void)state;
    float in[24] = {0}, out[24] = {0};
    const opf_tensor *x = TENSOR(in, OPF_F32, 2, 3, 4), *y = TENSOR(out, OPF_F32, 2, 3, 4);
    const opf_tensor *per_row = TENSOR(out, OPF_F32, 2, 3);
    ASSERT_REFUSED(opfnn_rms_norm(NULL, x, TENSOR(in, OPF_F32, 3), NULL, y, &error),
                   "RMSNorm: weight has 3 elements, but x [2,3,4] has 4 channels");
    ASSERT_REFUSED(
        opfnn_softmax(NULL, &(opf_tensor){in, OPF_F32, 0, NULL, NULL, CPU}, NULL, y, &error),
        "Softmax: x [] has rank 0, but must have rank 1 or more");
    ASSERT_REFUSED(opfnn_cross_entropy(NULL, x, TENSOR(in, OPF_I32, 3), NULL, per_row, &error),
                   "label is [3], but must have the shape [2,3], with one value for each row of "
                   "logits");
    ASSERT_REFUSED(opfnn_masked_softmax(NULL, x, TENSOR(in, OPF_I32, 2), NULL, y, &error),
                   "length is [2], but must have the shape [2,3], with one value for each row of "
                   "x; axes may be 1 or missing");
    ASSERT_REFUSED(opfnn_dot(NULL, x, TENSOR(in, OPF_F32, 3, 1), NULL, per_row, &error),
                   "b is [3,1], but must have the shape [2,3,4], as does a; axes before the last "
                   "may be 1 or missing");
    ASSERT_REFUSED(opfnn_dot(NULL, x, TENSOR(in, OPF_F32, 1, 2, 3, 4), NULL, per_row, &error),
                   "b is [1,2,3,4], but must have the shape [2,3,4]");
    ASSERT_REFUSED(opfnn_dot(NULL, x, x, NULL, TENSOR(out, OPF_F32, 2, 3, 1), &error), "[2,3]");
    ASSERT_REFUSED(opfnn_sum_squares(NULL, x, NULL, TENSOR(out, OPF_F32, 1), &error), "total");
    assert_memory_equal(out, in, sizeof out);
}

/* ---- Typed, eager and graph calls */

#define IN(index) &call->inputs[index].tensor
#define OUT(index) &call->outputs[index].tensor
#define IF_NAMED(text, function, ...)  \
    if (strcmp(call->name, text) == 0) \
    return function(NULL, __VA_ARGS__, error)

static opf_status call_typed(const nn_call *call, opf_error *error) {
    IF_NAMED("AdamW", opfnn_adam_w, IN(0), IN(1), IN(2), IN(3), IN(4), IN(5), IN(6), NULL, OUT(0),
             OUT(1), OUT(2));
    IF_NAMED("AddRMSNorm", opfnn_add_rms_norm, IN(0), IN(1), IN(2), NULL, OUT(0), OUT(1));
    IF_NAMED("ArgMax", opfnn_arg_max, IN(0), NULL, OUT(0));
    IF_NAMED("Cast", opfnn_cast, IN(0), NULL, OUT(0));
    IF_NAMED("CrossEntropy", opfnn_cross_entropy, IN(0), IN(1), NULL, OUT(0));
    IF_NAMED("Dot", opfnn_dot, IN(0), IN(1), NULL, OUT(0));
    IF_NAMED("LayerNorm", opfnn_layer_norm, IN(0), IN(1), IN(2), NULL, OUT(0));
    IF_NAMED("LogSoftmax", opfnn_log_softmax, IN(0), NULL, OUT(0));
    IF_NAMED("MaskedSoftmax", opfnn_masked_softmax, IN(0), IN(1), NULL, OUT(0));
    IF_NAMED("QuantizeRows", opfnn_quantize_rows, IN(0), NULL, OUT(0), OUT(1));
    IF_NAMED("RMSNorm", opfnn_rms_norm, IN(0), IN(1), NULL, OUT(0));
    IF_NAMED("Rope", opfnn_rope, IN(0), IN(1), IN(2), IN(3), NULL, OUT(0), OUT(1));
    IF_NAMED("Softmax", opfnn_softmax, IN(0), NULL, OUT(0));
    IF_NAMED("SumSquares", opfnn_sum_squares, IN(0), NULL, OUT(0));
    IF_NAMED("SwiGLU", opfnn_swi_glu, IN(0), IN(1), NULL, OUT(0));
    IF_NAMED("AddRMSNormBackward", opfnn_add_rms_norm_backward, IN(0), IN(1), IN(2), IN(3), IN(4),
             NULL, OUT(0), OUT(1), OUT(2));
    IF_NAMED("BiasAddGeluBackward", opfnn_bias_add_gelu_backward, IN(0), IN(1), IN(2), NULL, OUT(0),
             OUT(1));
    IF_NAMED("BiasAddReluBackward", opfnn_bias_add_relu_backward, IN(0), IN(1), IN(2), NULL, OUT(0),
             OUT(1));
    IF_NAMED("CrossEntropyBackward", opfnn_cross_entropy_backward, IN(0), IN(1), IN(2), NULL,
             OUT(0));
    IF_NAMED("GeluBackward", opfnn_gelu_backward, IN(0), IN(1), NULL, OUT(0));
    IF_NAMED("LayerNormBackward", opfnn_layer_norm_backward, IN(0), IN(1), IN(2), IN(3), NULL,
             OUT(0), OUT(1), OUT(2));
    IF_NAMED("LogSoftmaxBackward", opfnn_log_softmax_backward, IN(0), IN(1), NULL, OUT(0));
    IF_NAMED("MaskedSoftmaxBackward", opfnn_masked_softmax_backward, IN(0), IN(1), IN(2), NULL,
             OUT(0));
    IF_NAMED("MulBackward", opfnn_mul_backward, IN(0), IN(1), IN(2), NULL, OUT(0), OUT(1));
    IF_NAMED("ReluBackward", opfnn_relu_backward, IN(0), IN(1), NULL, OUT(0));
    IF_NAMED("RMSNormBackward", opfnn_rms_norm_backward, IN(0), IN(1), IN(2), NULL, OUT(0), OUT(1));
    IF_NAMED("RopeBackward", opfnn_rope_backward, IN(0), IN(1), IN(2), IN(3), IN(4), IN(5), NULL,
             OUT(0), OUT(1));
    IF_NAMED("SoftmaxBackward", opfnn_softmax_backward, IN(0), IN(1), NULL, OUT(0));
    IF_NAMED("SwiGLUBackward", opfnn_swi_glu_backward, IN(0), IN(1), IN(2), NULL, OUT(0), OUT(1));
    FAIL("%s has no typed call here", call->name);
}

/* The number of rows is left open until the function is prepared. */
static opf_graph *graph_of(const nn_call *call) {
    const opf_op *op = call->op;
    opf_graph *graph = NULL;
    opf_function *function = NULL;
    opf_value *inputs[OPF_MAX_INPUTS], *outputs[OPF_MAX_OUTPUTS];
    ASSERT_OK(opf_graph_new(&graph, &error));
    ASSERT_OK(opf_function_begin(graph, "main", &function, &error));
    for (size_t i = 0; i < op->input_count; i++) {
        const opf_tensor *given = IN(i);
        const int64_t shape[] = {call->inputs[i].row_step ? -1 : (int64_t)call->columns,
                                 (int64_t)call->columns};
        ASSERT_OK(opf_function_add_placeholder(function, op->inputs[i].name, given->dtype,
                                               given->rank, shape, &inputs[i], &error));
    }
    const opf_node_info info = {.op = op->name,
                                .inputs = inputs,
                                .input_count = op->input_count,
                                .attrs = (const char *[]){"DstT=f16"},
                                .attr_count = strcmp(op->name, "Cast") == 0};
    opf_node *node = NULL;
    ASSERT_OK(opf_function_add_node(function, &info, &node, &error));
    for (size_t i = 0; i < op->output_count; i++)
        outputs[i] = opf_node_result(node, i);
    ASSERT_OK(opf_function_end(function, outputs, op->output_count, &error));
    ASSERT_OK(opf_graph_transform(graph, "optimize", &error));
    return graph;
}

static void call_in_graph(const nn_call *call) {
    const opf_op *op = call->op;
    const opf_tensor *inputs[OPF_MAX_INPUTS], *outputs[OPF_MAX_OUTPUTS];
    for (size_t i = 0; i < op->input_count; i++)
        inputs[i] = IN(i);
    for (size_t i = 0; i < op->output_count; i++)
        outputs[i] = OUT(i);
    opf_graph *graph = graph_of(call);
    opf_prepared *prepared = NULL;
    ASSERT_OK(
        opf_function_prepare(NULL, graph, "main", inputs, op->input_count, &prepared, &error));
    ASSERT_OK(
        opf_prepared_run(prepared, inputs, op->input_count, outputs, op->output_count, &error));
    opf_prepared_free(prepared);
    opf_graph_free(graph);
}

static void typed_eager_and_graph_calls_agree(void **state) {
    (void)state;
    for (size_t i = 0; i < 2 * opfnn_library.op_count; i++) {
        if (opfnn_library.ops[i / 2]->collective)
            continue;
        const nn_call wanted = {opfnn_library.ops[i / 2]->name, i % 2 ? OPF_BF16 : OPF_F32,
                                .rows = 5, .columns = 77};
        nn_call *eager = run(nn_call_new(wanted));
        nn_call *typed = nn_call_new(wanted), *in_graph = nn_call_new(wanted);
        ASSERT_OK(call_typed(typed, &error));
        call_in_graph(in_graph);
        assert_same_rows(typed, eager);
        assert_same_rows(in_graph, eager);
        nn_call_free(eager);
        nn_call_free(typed);
        nn_call_free(in_graph);
    }
}

int suite_nn_rules(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rms_norm_of_a_row_is_the_same_in_any_batch),
        cmocka_unit_test(cast_to_i8_rounds_to_even_and_saturates),
        cmocka_unit_test(cast_to_fp8_saturates),
        cmocka_unit_test(add_rms_norm_has_the_bits_of_its_two_steps),
        cmocka_unit_test(masked_softmax_is_that_of_the_kept_columns_alone),
        cmocka_unit_test(masked_softmax_takes_broadcast_lengths_of_any_size),
        cmocka_unit_test(arg_max_takes_the_first_of_equals_or_the_first_nan),
        cmocka_unit_test(arg_max_of_no_finite_value_or_of_nothing),
        cmocka_unit_test(cross_entropy_ignores_one_label_and_marks_bad_ones),
        cmocka_unit_test(quantize_rows_leaves_a_row_of_zeros),
        cmocka_unit_test(swi_glu_of_a_large_gate_is_finite),
        cmocka_unit_test(wrong_shapes_are_named_with_their_rule),
        cmocka_unit_test(typed_eager_and_graph_calls_agree),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
