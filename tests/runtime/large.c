/* Tensors large enough for threads, streaming stores and 64-bit sizes. */
#include "runtime/suites.h"
#include "support/check.h"
#include "support/guarded.h"
#include "support/numbers.h"

#include <math.h>
#include <sys/mman.h>

static void check_bias_add(const int64_t *shape, placement where, int threads, bool in_place) {
    const size_t count = (size_t)(shape[0] * shape[1] * shape[2]), channels = (size_t)shape[1];
    guarded value = guarded_new(count * 4, 4, BEFORE_GUARD_PAGE);
    guarded bias = guarded_new(channels * 4, 4, BEFORE_GUARD_PAGE);
    guarded output = in_place ? value : guarded_new(count * 4, 4, where);
    float *x = (float *)value.data, *b = (float *)bias.data, *y = (float *)output.data;
    for (size_t i = 0; i < count; i++)
        x[i] = (float)(i % 8191);
    for (size_t channel = 0; channel < channels; channel++)
        b[channel] = (float)channel;

    opf_context *context = NULL;
    ASSERT_OK(opf_context_new(CPU, &context, &error));
    ASSERT_OK(opf_context_set_threads(context, threads, &error));
    opf_bias_add_attrs nchw = OPF_BIAS_ADD_ATTRS_INIT;
    nchw.data_format = OPF_BIAS_ADD_DATA_FORMAT_NCHW;
    const opf_tensor input = opf_tensor_wrap(x, OPF_F32, 3, shape);
    const opf_tensor result = opf_tensor_wrap(y, OPF_F32, 3, shape);
    ASSERT_OK(opf_bias_add(context, &input, TENSOR(b, OPF_F32, shape[1]), &nchw, &result, &error));
    opf_context_free(context);

    for (size_t i = 0, channel = 0; i < count; channel = (channel + 1) % channels)
        for (const size_t end = i + (size_t)shape[2]; i < end; i++)
            if (y[i] != (float)(i % 8191 + channel))
                FAIL("[%ld,%ld,%ld]: element %zu is %g", (long)shape[0], (long)shape[1],
                     (long)shape[2], i, y[i]);
    assert_true(guarded_is_intact(&output));
    guarded_free(&value);
    guarded_free(&bias);
    if (!in_place)
        guarded_free(&output);
}

/* The first three are ggml-org/llama.cpp#16742: an axis longer than 65,535. */
static void bias_add_is_right_at_every_alignment(void **state) {
    (void)state;
    const int64_t shapes[][3] = {{262144, 64, 1}, {70000, 2, 3},   {1, 70000, 3},  {330000, 10, 1},
                                 {3200, 1001, 1}, {640, 5003, 1},  {130, 512, 49}, {17, 61, 3136},
                                 {803, 4112, 1},  {1, 1, 3200001}, {7, 3, 150001}, {500, 1700, 4}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        check_bias_add(shapes[i], AFTER_GUARD_PAGE, 1, false);
        check_bias_add(shapes[i], AT_ODD_OFFSET, 1, false);
        check_bias_add(shapes[i], AT_ODD_OFFSET, 3, false);
        check_bias_add(shapes[i], BEFORE_GUARD_PAGE, 2, true);
    }
}

static double worst_relative_error(const float *terms, const int64_t *shape) {
    float sums[8];
    long double exact[8] = {0};
    opf_bias_add_grad_attrs nchw = OPF_BIAS_ADD_GRAD_ATTRS_INIT;
    nchw.data_format = OPF_BIAS_ADD_GRAD_DATA_FORMAT_NCHW;
    const opf_tensor input = opf_tensor_wrap((void *)terms, OPF_F32, 3, shape);
    ASSERT_OK(opf_bias_add_grad(NULL, &input, &nchw, TENSOR(sums, OPF_F32, shape[1]), &error));
    for (int64_t i = 0; i < shape[0] * shape[1] * shape[2]; i++)
        exact[i / shape[2] % shape[1]] += terms[i];
    double worst = 0;
    for (int64_t channel = 0; channel < shape[1]; channel++)
        worst = fmax(worst, (double)fabsl(sums[channel] / exact[channel] - 1));
    return worst;
}

/* Equal terms are the hard case, since their rounding errors all point one way. */
static void a_million_terms_are_summed_within_two_millionths(void **state) {
    (void)state;
    enum { MOST = 3 << 20 };
    const int64_t shapes[][3] = {
        {1000000, 1, 1}, {1000000, 3, 1}, {1, 2, 1000000}, {1000, 3, 1000}, {20409, 3, 49}};
    const float constants[] = {0.1F, 1.0F / 3, 0.7F, 1 + 0x1p-19F, 1.0000305F, 0};
    float *terms = must_calloc(MOST, sizeof *terms);
    uint64_t random = 3;
    for (size_t kind = 0; kind < COUNT(constants); kind++) {
        for (size_t i = 0; i < MOST; i++)
            terms[i] = constants[kind] ? constants[kind] : (float)(random_next(&random) >> 40);
        for (size_t i = 0; i < COUNT(shapes); i++)
            assert_true(worst_relative_error(terms, shapes[i]) <= 2e-6);
    }
    free(terms);
}

/* tensorflow/tensorflow#37448: 32-bit indices. Untouched pages all map the same page of zeros. */
static void a_sum_takes_more_than_two_billion_elements(void **state) {
    (void)state;
    const int64_t rows = 715827884;
    const size_t bytes = (size_t)rows * 3;
    uint8_t *terms = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (terms == MAP_FAILED)
        skip();
    const uint8_t last[] = {1, 2, 3};
    uint8_t sums[3];
    memcpy(terms + bytes - 3, last, 3);
    ASSERT_OK(opf_bias_add_grad(NULL, TENSOR(terms, OPF_U8, rows, 3), NULL, TENSOR(sums, OPF_U8, 3),
                                &error));
    assert_memory_equal(sums, last, 3);
    munmap(terms, bytes);
}

int suite_large(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bias_add_is_right_at_every_alignment),
        cmocka_unit_test(a_million_terms_are_summed_within_two_millionths),
        cmocka_unit_test(a_sum_takes_more_than_two_billion_elements),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
