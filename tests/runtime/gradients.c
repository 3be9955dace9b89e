/* Backward ops against results worked out by hand, and faults that other projects' users have met.
 */
#include "opforge/nn/ops.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"
#include "test_ops/ops.h"

#include <math.h>

#define F32(data, ...) TENSOR(data, OPF_F32, __VA_ARGS__)
#define F64(data, ...) TENSOR(data, OPF_F64, __VA_ARGS__)
#define ONE(data, dtype) (&(opf_tensor){data, dtype, 0, NULL, NULL, {OPF_CPU, 0}})

static void assert_close(const float *got, const double *wanted, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(fabs(got[i] - wanted[i]) <= 2e-6 * fabs(wanted[i])))
            FAIL("element %zu is %.9g, not %.9g", i, got[i], wanted[i]);
}

#define ASSERT_CLOSE(got, ...) \
    assert_close(got, (double[]){__VA_ARGS__}, COUNT(((double[]){__VA_ARGS__})))

/* ggml-org/ggml#1519 */
static void rms_norm_backward_may_overwrite_any_input(void **state) {
    (void)state;
    for (int over_x = 0; over_x <= 1; over_x++) {
        float x[] = {1, -2, 3, 4}, weight[] = {1, 1, 1, 1}, upstream[] = {0.5F, 1, -1, 2};
        float *x_grad = over_x ? x : upstream;
        ASSERT_OK(opfnn_rms_norm_backward(NULL, F32(x, 1, 4), F32(weight, 4), F32(upstream, 1, 4),
                                          NULL, F32(x_grad, 1, 4), F32(weight, 4), &error));
        ASSERT_CLOSE(x_grad, 0.1399735, 0.4503496, -0.4929503, 0.5598942);
        ASSERT_CLOSE(weight, 0.1825742, -0.7302967, -1.0954450, 2.9211868);
    }
}

/* huggingface/candle#1722 */
static void swi_glu_backward_of_a_large_gate_is_finite(void **state) {
    (void)state;
    float gate[] = {-200, -20, 0, 100, -60}, up[] = {3, 3, 3, 3, 3}, ones[] = {1, 1, 1, 1, 1};
    ASSERT_OK(opfnn_swi_glu_backward(NULL, F32(gate, 5), F32(up, 5), F32(ones, 5), NULL,
                                     F32(gate, 5), F32(up, 5), &error));
    ASSERT_CLOSE(gate, 0, -1.174858e-7, 1.5, 3, -177 * exp(-60));
    ASSERT_CLOSE(up, 0, -20 * exp(-20), 0, 100, -60 * exp(-60));
}

static void slopes_at_kinks_and_far_out(void **state) {
    (void)state;
    float x[] = {0, -0.0F, -INFINITY, -3e38F, 3e38F, INFINITY}, twos[] = {2, 2, 2, 2, 2, 2}, got[6];
    ASSERT_OK(opfnn_relu_backward(NULL, F32(x, 6), F32(twos, 6), NULL, F32(got, 6), &error));
    ASSERT_CLOSE(got, 0, 0, 0, 0, 2, 2);
    ASSERT_OK(opfnn_gelu_backward(NULL, F32(x, 6), F32(twos, 6), NULL, F32(got, 6), &error));
    ASSERT_CLOSE(got, 1, 1, 0, 0, 2, 2);
}

static void masked_columns_and_ignored_rows_get_exactly_zero(void **state) {
    (void)state;
    float x[] = {1, 1, NAN, INFINITY, NAN, 5}, upstream[] = {3, 1, NAN, 1, 1, NAN}, got[6];
    int32_t lengths[] = {2, 0}, labels[] = {-100, -100};
    ASSERT_OK(opfnn_masked_softmax_backward(NULL, F32(x, 2, 3), TENSOR(lengths, OPF_I32, 2),
                                            F32(upstream, 2, 3), NULL, F32(got, 2, 3), &error));
    ASSERT_CLOSE(got, 0.5, -0.5, 0, 0, 0, 0);
    ASSERT_OK(opfnn_cross_entropy_backward(NULL, F32(x, 2, 3), TENSOR(labels, OPF_I32, 2),
                                           F32(upstream + 1, 2), NULL, F32(got, 2, 3), &error));
    ASSERT_CLOSE(got, 0, 0, 0, 0, 0, 0);
}

/* In the row of zeros no element takes the branch that divides by the root of a sum. */
static void ties_share_and_a_branch_that_no_column_took_adds_nothing(void **state) {
    (void)state;
    double x[4] = {0}, level = 6, peak_grad = 2, share_grad[] = {1, 2, 3, 4}, x_grad[4], level_grad;
    ASSERT_OK(opf_peak_share_backward(NULL, F64(x, 1, 4), F64(&level, 1), F64(&peak_grad, 1),
                                      F64(share_grad, 1, 4), NULL, F64(x_grad, 1, 4),
                                      F64(&level_grad, 1), &error));
    assert_true(x_grad[0] == 3 && x_grad[1] == 3 && x_grad[2] == 3 && x_grad[3] == 3);
    assert_true(level_grad == 10);
}

static void a_tensor_of_rank_0_is_one_row(void **state) {
    (void)state;
    double x = -2, heat = 1.5, upstream = 4;
    ASSERT_OK(opf_whole_log_sum_backward(NULL, ONE(&x, OPF_F64), ONE(&heat, OPF_F64),
                                         ONE(&upstream, OPF_F64), NULL, ONE(&x, OPF_F64),
                                         ONE(&heat, OPF_F64), &error));
    assert_true(x == -2.25 && fabs(heat - (4 * log(4) + 3)) < 1e-14);
}

static opfnn_bias_add_relu_backward_attrs channels_first(void) {
    opfnn_bias_add_relu_backward_attrs attrs = OPFNN_BIAS_ADD_RELU_BACKWARD_ATTRS_INIT;
    attrs.data_format = OPFNN_BIAS_ADD_RELU_BACKWARD_DATA_FORMAT_NCHW;
    return attrs;
}

static void a_plane_is_one_row_whatever_its_axes(void **state) {
    (void)state;
    enum { N = 3, C = 5, H = 7, W = 11, ALL = N * C * H * W };
    float x[ALL], upstream[ALL], bias[C] = {0}, x_grad[2][ALL], bias_grad[2][C];
    fill_with_fractions(OPF_F32, x, ALL, &(uint64_t){1});
    fill_with_fractions(OPF_F32, upstream, ALL, &(uint64_t){2});
    const opfnn_bias_add_relu_backward_attrs nchw = channels_first();
    ASSERT_OK(opfnn_bias_add_relu_backward(
        NULL, F32(x, N, C, H * W), F32(bias, C), F32(upstream, N, C, H * W), &nchw,
        F32(x_grad[0], N, C, H * W), F32(bias_grad[0], C), &error));
    opf_tensor images = *F32(x, N, C, H, W);
    images.strides = (int64_t[]){C * H * W, H * W, W, 1};
    ASSERT_OK(opfnn_bias_add_relu_backward(NULL, &images, F32(bias, C), F32(upstream, N, C, H, W),
                                           &nchw, F32(x_grad[1], N, C, H, W), F32(bias_grad[1], C),
                                           &error));
    assert_memory_equal(x_grad[0], x_grad[1], sizeof x_grad[0]);
    assert_memory_equal(bias_grad[0], bias_grad[1], sizeof bias_grad[0]);

    images.shape = (int64_t[]){N, C, H, W - 1};
    ASSERT_FAILS(opfnn_bias_add_relu_backward(
                     NULL, &images, F32(bias, C), F32(upstream, N, C, H, W - 1), &nchw,
                     F32(x_grad[1], N, C, H, W - 1), F32(bias_grad[1], C), &error),
                 OPF_INVALID_ARGUMENT, "the axes after the channel axis must be dense");
    assert_memory_equal(x_grad[0], x_grad[1], sizeof x_grad[0]);
}

/* A broadcast input keeps the axes of a plane apart. */
static void rows_of_a_plane_are_summed_by_channel(void **state) {
    (void)state;
    enum { ONE_F16 = 0x3C00, TWO_F16 = 0x4000, MINUS_ONE_F16 = 0xBC00 };
    uint16_t x[2][3][2][2], upstream[2][3][2][2], slope[3] = {0}, blend = ONE_F16, sums[4];
    uint16_t mask[2][2] = {{ONE_F16, ONE_F16}, {TWO_F16, 0}};
    for (size_t i = 0; i < 24; i++) {
        ((uint16_t *)x)[i] = MINUS_ONE_F16;
        element_set(OPF_F16, upstream, i, (number){.real = (double)(i >> 2)});
    }
    opf_learned_blend_backward_attrs nchw = OPF_LEARNED_BLEND_BACKWARD_ATTRS_INIT;
    nchw.data_format = OPF_LEARNED_BLEND_BACKWARD_DATA_FORMAT_NCHW;
    ASSERT_OK(opf_learned_blend_backward(
        NULL, TENSOR(x, OPF_F16, 2, 3, 2, 2), TENSOR(mask, OPF_F16, 2, 2),
        TENSOR(slope, OPF_F16, 3), ONE(&blend, OPF_F16), TENSOR(upstream, OPF_F16, 2, 3, 2, 2),
        &nchw, TENSOR(sums, OPF_F16, 3), ONE(sums + 3, OPF_F16), &error));
    for (size_t c = 0; c < 3; c++)
        assert_true(element_get(OPF_F16, sums, c).real == -4 * (double)(2 * c + 3));
}

static float sum_of_groups(const float *column, size_t rows, size_t stride, size_t group) {
    size_t left = group;
    while (2 * left < rows)
        left *= 2;
    if (rows > group)
        return sum_of_groups(column, left, stride, group) +
               sum_of_groups(column + left * stride, rows - left, stride, group);
    float sum = column[0];
    for (size_t row = 1; row < rows; row++)
        sum += column[row * stride];
    return sum;
}

/* Large enough for groups of 8 rows. One row stands for all of value. */
static void long_columns_keep_their_order_on_any_threads(void **state) {
    (void)state;
    enum { ROWS = 2101, COLUMNS = 4099, STRIDE = 3 };
    static float terms[ROWS * STRIDE + COLUMNS], ones[COLUMNS], sums[COLUMNS];
    fill_with_fractions(OPF_F32, terms, COUNT(terms), &(uint64_t){5});
    for (size_t i = 0; i < COLUMNS; i++)
        ones[i] = 1;
    float *value_grad = must_calloc((size_t)ROWS * COLUMNS, sizeof(float));
    opf_tensor value = *F32(ones, ROWS, COLUMNS), upstream = *F32(terms, ROWS, COLUMNS);
    value.strides = (int64_t[]){0, 1};
    upstream.strides = (int64_t[]){STRIDE, 1};
    opf_context *context = NULL;
    ASSERT_OK(opf_context_new(CPU, &context, &error));
    for (int threads = 1; threads <= 7; threads += 3) {
        ASSERT_OK(opf_context_set_threads(context, threads, &error));
        ASSERT_OK(opfnn_bias_add_relu_backward(context, &value, F32(ones, COLUMNS), &upstream, NULL,
                                               F32(value_grad, ROWS, COLUMNS), F32(sums, COLUMNS),
                                               &error));
        for (size_t i = 0; i < COLUMNS; i += 17)
            assert_true(sums[i] == sum_of_groups(terms + i, ROWS, STRIDE, 8));
    }
    opf_context_free(context);
    free(value_grad);
}

static const opf_op *op_named(const char *name) {
    const opf_op *op = NULL;
    ASSERT_OK(opf_op_find(name, &op, &error));
    return op;
}

static void the_op_table_leads_to_each_backward_op(void **state) {
    (void)state;
    ASSERT_OK(opf_library_register(&opfnn_library, &error));
    assert_true(opf_op_backward(op_named("Relu")) == op_named("ReluBackward"));
    assert_true(opf_op_backward(op_named("RMSNorm")) == op_named("RMSNormBackward"));
    assert_null(opf_op_backward(op_named("Dot")));
    assert_null(opf_op_backward(op_named("ReluBackward")));

    const opf_op *norms = opf_op_backward(op_named("ChannelNorms"));
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(opf_op_output(norms, i)->gradient_of, ((int[]){3, 1, 2})[i]);
    const opf_op *peak = opf_op_backward(op_named("PeakShare"));
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(opf_op_input(peak, i)->gradient_of, ((int[]){0, 0, 1, 3})[i]);
    assert_null(opf_op_input(peak, 4));
}

int suite_gradients(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rms_norm_backward_may_overwrite_any_input),
        cmocka_unit_test(swi_glu_backward_of_a_large_gate_is_finite),
        cmocka_unit_test(slopes_at_kinks_and_far_out),
        cmocka_unit_test(masked_columns_and_ignored_rows_get_exactly_zero),
        cmocka_unit_test(ties_share_and_a_branch_that_no_column_took_adds_nothing),
        cmocka_unit_test(a_tensor_of_rank_0_is_one_row),
        cmocka_unit_test(a_plane_is_one_row_whatever_its_axes),
        cmocka_unit_test(rows_of_a_plane_are_summed_by_channel),
        cmocka_unit_test(long_columns_keep_their_order_on_any_threads),
        cmocka_unit_test(the_op_table_leads_to_each_backward_op),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
