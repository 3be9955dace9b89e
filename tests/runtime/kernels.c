/* Kernels against results worked out by hand, and faults that other projects' users have met. */
#include "cpu/isa.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/guarded.h"
#include "support/numbers.h"
#include "test_ops/ops.h"

#include <math.h>

static opf_bias_add_grad_attrs grad_layout(bool channels_first) {
    opf_bias_add_grad_attrs attrs = OPF_BIAS_ADD_GRAD_ATTRS_INIT;
    if (channels_first)
        attrs.data_format = OPF_BIAS_ADD_GRAD_DATA_FORMAT_NCHW;
    return attrs;
}

/* pytorch/pytorch#68048: a bf16 accumulator sticks at 256. */
static void bf16_is_summed_in_f32(void **state) {
    (void)state;
    uint16_t ones[2 * 40 * 40], sums[2];
    for (size_t i = 0; i < COUNT(ones); i++)
        ones[i] = 0x3F80;
    const opf_bias_add_grad_attrs nchw = grad_layout(true);
    ASSERT_OK(opf_bias_add_grad(NULL, TENSOR(ones, OPF_BF16, 1, 2, 40, 40), &nchw,
                                TENSOR(sums, OPF_BF16, 2), &error));
    assert_true(element_get(OPF_BF16, sums, 0).real == 1600);
    assert_true(element_get(OPF_BF16, sums, 1).real == 1600);
}

/* google/XNNPACK#4190: a tail that reads past the buffer. */
static void tails_stay_inside_their_buffers(void **state) {
    (void)state;
    for (int64_t length = 1; length <= 9; length += 8) {
        guarded buffers[3];
        for (size_t i = 0; i < COUNT(buffers); i++)
            buffers[i] = guarded_new((size_t)length, 1, BEFORE_GUARD_PAGE);
        memcpy(buffers[0].data, (int8_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8}, (size_t)length);
        memset(buffers[1].data, 1, (size_t)length);
        ASSERT_OK(opf_bias_add(NULL, TENSOR(buffers[0].data, OPF_I8, 1, length),
                               TENSOR(buffers[1].data, OPF_I8, length), NULL,
                               TENSOR(buffers[2].data, OPF_I8, 1, length), &error));
        assert_memory_equal(buffers[2].data, ((int8_t[]){1, 2, 3, 4, 5, 6, 7, 8, 9}),
                            (size_t)length);
        for (size_t i = 0; i < COUNT(buffers); i++)
            guarded_free(&buffers[i]);
    }
}

/* halide/Halide#9017: the CPU has AVX-512, but the OS does not save its registers. */
static void detection_asks_the_os_too(void **state) {
    (void)state;
    assert_int_equal(opf_x86_level((opf_x86_features){~0U, ~0U, 0xE7}), 2);
    assert_int_equal(opf_x86_level((opf_x86_features){~0U, ~0U, 0x7}), 1);
    assert_int_equal(opf_x86_level((opf_x86_features){~0U, ~0U, 0x3}), 0);
    const uint32_t avx512_bw = 1U << 30, fma = 1U << 12;
    assert_int_equal(opf_x86_level((opf_x86_features){~0U, ~avx512_bw, 0xE7}), 1);
    assert_int_equal(opf_x86_level((opf_x86_features){~fma, ~0U, 0xE7}), 0);
}

/* Every 16-bit pattern, plus half an ulp of some of them, meets every kind of tie. */
static void halves_round_to_nearest_even(void **state) {
    (void)state;
    enum { ALL = 1 << 16 };
    static uint16_t x[ALL], y[ALL], got[ALL], wanted[ALL];
    const size_t step = sampling_interval() | 1;
    const int64_t count = (int64_t)(ALL / step);
    for (opf_dtype dtype = OPF_F16; dtype <= OPF_BF16; dtype++) {
        const double factors[] = {0.5, 1.5, dtype == OPF_F16 ? 1 + 0x1p-10 : 1 + 0x1p-7};
        for (size_t f = 0; f < COUNT(factors); f++) {
            for (size_t i = 0; i < (size_t)count; i++) {
                x[i] = (uint16_t)(i * step);
                element_set(dtype, y, i, (number){.real = factors[f]});
                const double product = element_get(dtype, x, i).real * factors[f];
                element_set(dtype, wanted, i, (number){.real = (float)product});
            }
            ASSERT_OK(opf_mul(NULL, TENSOR(x, dtype, count), TENSOR(y, dtype, count), NULL,
                              TENSOR(got, dtype, count), &error));
            for (size_t i = 0; i < (size_t)count; i++)
                if (!same_element(dtype, got, wanted, i))
                    FAIL("%s 0x%x times %g gave 0x%x", opf_dtype_name(dtype), x[i], factors[f],
                         got[i]);
        }
    }
}

/* A sum is stored from f32s in order, which some CPUs convert by themselves unless one is
 * subnormal. Adding the next bf16's distance, halved, makes every sum a tie. */
static void bf16_sums_round_to_nearest_even(void **state) {
    (void)state;
    enum { ALL = 1 << 16 };
    static uint16_t terms[2][ALL], got[ALL], wanted[ALL];
    for (size_t i = 0; i < ALL; i++) {
        const size_t exponent = i >> 7 & 0xFF;
        terms[0][i] = (uint16_t)i;
        terms[1][i] = exponent > 8 ? (uint16_t)((exponent - 8) << 7) : 0;
        const double sum =
            element_get(OPF_BF16, terms[0], i).real + element_get(OPF_BF16, terms[1], i).real;
        element_set(OPF_BF16, wanted, i, (number){.real = sum});
    }
    ASSERT_OK(opf_bias_add_grad(NULL, TENSOR(terms, OPF_BF16, 2, ALL), NULL,
                                TENSOR(got, OPF_BF16, ALL), &error));
    for (size_t i = 0; i < ALL; i++)
        if (!same_element(OPF_BF16, got, wanted, i))
            FAIL("0x%zx plus 0x%x gave 0x%x", i, terms[1][i], got[i]);
}

static void two_outputs_rotate_the_halves_of_each_row_in_place(void **state) {
    (void)state;
    enum { ROWS = 3, HALF = 37 };
    float rows[ROWS][2 * HALF], cosines[HALF], sines[HALF];
    for (int i = 0; i < HALF; i++) {
        cosines[i] = (float)i;
        sines[i] = 2;
        for (int row = 0; row < ROWS; row++) {
            rows[row][i] = (float)(row + 1);
            rows[row][HALF + i] = (float)(10 * i);
        }
    }
    opf_tensor left = *TENSOR(rows, OPF_F32, ROWS, HALF);
    left.strides = (int64_t[]){2L * HALF, 1};
    opf_tensor right = left;
    right.data = &rows[0][HALF];
    ASSERT_OK(opf_rotate_halves(NULL, &left, &right, TENSOR(cosines, OPF_F32, HALF),
                                TENSOR(sines, OPF_F32, HALF), NULL, &left, &right, &error));
    for (int row = 0; row < ROWS; row++) {
        for (int i = 0; i < HALF; i++) {
            assert_true(rows[row][i] == (float)((row + 1) * i - 20 * i));
            assert_true(rows[row][HALF + i] == (float)(10 * i * i + 2 * (row + 1)));
        }
    }
}

static void bf16_gradients_add_into_an_f32_buffer(void **state) {
    (void)state;
    uint16_t grad[301][2];
    for (size_t row = 0; row < COUNT(grad); row++) {
        grad[row][0] = 0x3F80; /* 1 */
        grad[row][1] = 0xBF00; /* -0.5 */
    }
    float running[] = {0.125F, 1000};
    const opf_tensor *buffer = TENSOR(running, OPF_F32, 2);
    for (int step = 0; step < 2; step++)
        ASSERT_OK(opf_accumulate_bias_grad(NULL, TENSOR(grad, OPF_BF16, 301, 2), buffer, NULL,
                                           buffer, &error));
    assert_true(running[0] == 602.125F); /* no bf16 can hold 301 */
    assert_true(running[1] == 699);
}

/* Even one more merge with init would drop a NaN here, and so change the digest. */
static uint64_t digest_of_merge_order(opf_dtype dtype) {
    enum { CHANNELS = 40, LONGEST = 70 };
    static float terms[CHANNELS * LONGEST];
    float largest[CHANNELS];
    uint64_t digest = 0, random = 1;
    for (int64_t plane = 1; plane <= LONGEST; plane++) {
        fill_with_specials(dtype, terms, COUNT(terms), &random);
        ASSERT_OK(opf_max_by_comparison(NULL, TENSOR(terms, dtype, 1, CHANNELS, plane), NULL,
                                        TENSOR(largest, dtype, CHANNELS), &error));
        for (size_t i = 0; i < CHANNELS; i++) {
            const double value = (double)element_get(dtype, largest, i).real;
            digest = digest * 1000003 + (isnan(value) ? 2 : value > 0);
        }
    }
    return digest;
}

/* The test driver compares this line between instruction sets and compilers. */
static void sums_are_the_same_on_every_thread_count(void **state) {
    (void)state;
    const int64_t shapes[][3] = {{1024, 50, 1}, {9001, 3, 1}, {5, 7, 49},    {1, 70, 196},
                                 {2, 3, 17001}, {33, 40, 49}, {135, 1100, 1}};
    const opf_dtype dtypes[] = {OPF_F32, OPF_BF16, OPF_F64, OPF_C64};
    opf_context *context = NULL;
    ASSERT_OK(opf_context_new(CPU, &context, &error));
    const opf_bias_add_grad_attrs nchw = grad_layout(true);
    uint64_t digest = digest_of_merge_order(OPF_F32) + digest_of_merge_order(OPF_BF16), random = 1;
    for (size_t test = 0; test < COUNT(shapes) * COUNT(dtypes); test++) {
        const int64_t *shape = shapes[test / COUNT(dtypes)];
        const opf_dtype dtype = dtypes[test % COUNT(dtypes)];
        const size_t count = (size_t)(shape[0] * shape[1] * shape[2]);
        void *terms = must_calloc(count, 8);
        double sums[2][1100] = {{0}};
        fill_with_fractions(dtype, terms, count, &random);
        for (int threads = 1; threads <= (sampling_interval() > 1 ? 1 : 4); threads++) {
            ASSERT_OK(opf_context_set_threads(context, threads, &error));
            ASSERT_OK(opf_bias_add_grad(context, TENSOR(terms, dtype, shape[0], shape[1], shape[2]),
                                        &nchw, TENSOR(sums[threads > 1], dtype, shape[1]), &error));
            if (threads > 1)
                assert_memory_equal((void *)sums[0], (void *)sums[1], sizeof sums[0]);
        }
        for (size_t i = 0; i < sizeof sums[0]; i++)
            digest = digest * 1000003 + ((const unsigned char *)sums)[i];
        free(terms);
    }
    opf_context_free(context);
    print_message("digest of sums: %016llx\n", (unsigned long long)digest);
}

/* tensorflow/tensorflow#22398: a different sum on every run. */
static void sums_are_the_same_on_every_run(void **state) {
    (void)state;
    static float terms[1024 * 50];
    float first[50], again[50];
    fill_with_fractions(OPF_F32, terms, COUNT(terms), &(uint64_t){7});
    for (int run = 0; run < 100; run += (int)sampling_interval()) {
        ASSERT_OK(opf_bias_add_grad(NULL, TENSOR(terms, OPF_F32, 1024, 50), NULL,
                                    TENSOR(run ? again : first, OPF_F32, 50), &error));
        if (run)
            assert_memory_equal((void *)first, (void *)again, sizeof first);
    }
}

/* At 12 MiB of output the kernels store past the cache, which needs whole cache lines. */
static void a_streamed_output_is_right(void **state) {
    (void)state;
    const int64_t rows = 1050000;
    guarded output = guarded_new((size_t)rows * 12, 4, AT_ODD_OFFSET);
    int32_t *zeros = must_calloc((size_t)rows, 12), bias[] = {1, 2, 3};
    ASSERT_OK(opf_bias_add(NULL, TENSOR(zeros, OPF_I32, rows, 3), TENSOR(bias, OPF_I32, 3), NULL,
                           TENSOR(output.data, OPF_I32, rows, 3), &error));
    assert_memory_equal(output.data, bias, sizeof bias);
    assert_true(memcmp(output.data, output.data + 12, output.bytes - 12) == 0);
    assert_true(guarded_is_intact(&output));
    guarded_free(&output);
    free(zeros);
}

int suite_kernels(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bf16_is_summed_in_f32),
        cmocka_unit_test(tails_stay_inside_their_buffers),
        cmocka_unit_test(detection_asks_the_os_too),
        cmocka_unit_test(halves_round_to_nearest_even),
        cmocka_unit_test(bf16_sums_round_to_nearest_even),
        cmocka_unit_test(two_outputs_rotate_the_halves_of_each_row_in_place),
        cmocka_unit_test(bf16_gradients_add_into_an_f32_buffer),
        cmocka_unit_test(sums_are_the_same_on_every_thread_count),
        cmocka_unit_test(sums_are_the_same_on_every_run),
        cmocka_unit_test(a_streamed_output_is_right),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
