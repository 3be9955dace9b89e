/* Casts, and the loads and stores that convert, against the definitions in support/numbers.c. */
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"
#include "test_ops/ops.h"

#include <math.h>

enum { BATCH = 1024, MOST_OPERANDS = 8 };

static const opf_dtype integers[] = {OPF_I8, OPF_I16, OPF_I32, OPF_I64,
                                     OPF_U8, OPF_U16, OPF_U32, OPF_U64};
static const opf_dtype floats[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64, OPF_F8E4M3, OPF_F8E5M2};
static const opf_dtype fp8[] = {OPF_F8E4M3, OPF_F8E5M2};

static double results[MOST_OPERANDS][BATCH];

/* Calls an op whose outputs have those types, or else all that of x. */
static void cast_into_results(const char *op, const opf_tensor *x, const opf_dtype *types,
                              size_t count) {
    opf_tensor outputs[MOST_OPERANDS];
    const opf_tensor *pointers[MOST_OPERANDS];
    for (size_t i = 0; i < count; i++) {
        outputs[i] = opf_tensor_wrap(results[i], types ? types[i] : x->dtype, 1, x->shape);
        pointers[i] = &outputs[i];
    }
    opf_eager *eager = NULL;
    ASSERT_OK(opf_eager_new(NULL, op, &eager, &error));
    ASSERT_OK(opf_eager_add_input(eager, x, &error));
    ASSERT_OK(opf_eager_execute_into(eager, pointers, count, &error));
    opf_eager_free(eager);
}

static void check_casts(const char *op, const opf_tensor *x, const opf_dtype *targets, size_t count,
                        bool are_stored) {
    cast_into_results(op, x, are_stored ? targets : NULL, count);
    for (size_t k = 0; k < count; k++) {
        const opf_dtype target = targets[k], output = are_stored ? target : x->dtype;
        double wanted[BATCH];
        for (size_t i = 0; i < BATCH; i++) {
            const number value = element_get(x->dtype, x->data, i);
            element_set(output, wanted, i,
                        are_stored ? number_convert(value, x->dtype, target)
                                   : number_cast(value, x->dtype, target));
            if (!same_element(output, results[k], wanted, i))
                FAIL("%s of %a, from %s to %s", op, value.real, opf_dtype_name(x->dtype),
                     opf_dtype_name(target));
        }
    }
}

/* Values from 2^exponent up to twice that, at and beside the ties of formats of every width. */
static void fill_with_ties(opf_dtype dtype, void *x, int exponent, uint64_t *random) {
    for (size_t i = 0; i < BATCH; i++) {
        const uint64_t bits = random_next(random);
        const int digits = 1 + (int)(i / 6 % 25);
        const uint64_t fraction = bits % 8 == 0 ? UINT64_MAX : bits % 8 == 1 ? 0 : bits;
        double value = ldexp(1 + ldexp((double)(fraction >> (64 - digits)), -digits), exponent);
        if (i % 3 != 0) {
            const float towards = i % 3 == 1 ? 0 : INFINITY;
            value =
                dtype == OPF_F32 ? nextafterf((float)value, towards) : nextafter(value, towards);
        }
        element_set(dtype, x, i, (number){.real = i % 2 ? -value : value});
    }
}

static void every_cast_rounds_once_and_saturates(void **state) {
    (void)state;
    /* From and to: around each format's least and greatest values. */
    const int exponents[][2] = {{-151, -147}, {-135, -125}, {-27, 17}, {22, 24},
                                {30, 32},     {51, 53},     {62, 64},  {127, 128}};
    uint64_t random = 3;
    for (opf_dtype dtype = OPF_F32; dtype <= OPF_F64; dtype++) {
        for (size_t range = 0; range < COUNT(exponents); range++) {
            for (int exponent = exponents[range][0]; exponent <= exponents[range][1]; exponent++) {
                double values[BATCH];
                fill_with_ties(dtype, values, exponent, &random);
                fill_with_specials(dtype, values, 64, &random);
                const opf_tensor *x = TENSOR(values, dtype, BATCH);
                check_casts("HeldAsIntegers", x, integers, COUNT(integers), false);
                check_casts("HeldAsFloats", x, floats, COUNT(floats), false);
                check_casts("StoredAsIntegers", x, integers, COUNT(integers), true);
                check_casts("StoredAsFp8", x, fp8, COUNT(fp8), true);
            }
        }
    }
}

static void every_fp8_is_loaded(void **state) {
    (void)state;
    enum { CODES = 256 };
    uint8_t codes[CODES];
    int32_t zeros[CODES] = {0};
    for (size_t i = 0; i < CODES; i++)
        codes[i] = (uint8_t)i;
#define ZEROS(dtype) TENSOR(zeros, dtype, CODES)
#define RESULT(index) TENSOR(results[index], OPF_F32, CODES)
    ASSERT_OK(opf_widened(
        NULL, ZEROS(OPF_F32), TENSOR(codes, OPF_F8E4M3, CODES), TENSOR(codes, OPF_F8E5M2, CODES),
        ZEROS(OPF_I8), ZEROS(OPF_U8), ZEROS(OPF_I16), ZEROS(OPF_U16), ZEROS(OPF_I32), NULL,
        RESULT(0), RESULT(1), RESULT(2), RESULT(3), RESULT(4), RESULT(5), RESULT(6), &error));
    for (size_t k = 0; k < COUNT(fp8); k++) {
        float wanted[CODES];
        for (size_t i = 0; i < CODES; i++) {
            element_set(OPF_F32, wanted, i, element_get(fp8[k], codes, i));
            if (!same_element(OPF_F32, results[k], wanted, i))
                FAIL("the %s 0x%02zX", opf_dtype_name(fp8[k]), i);
        }
    }
}

/* Each length puts the values in other lanes of the last vector, or leaves them to a narrower
 * instruction set. */
static void check_bytes(const char *op, const opf_dtype *targets, size_t count,
                        const float values[8], const void *wanted) {
    float x[80];
    for (size_t i = 0; i < COUNT(x); i++)
        x[i] = values[i % 8];
    for (int64_t length = 1; length <= (int64_t)COUNT(x); length++) {
        cast_into_results(op, TENSOR(x, OPF_F32, length), targets, count);
        for (int64_t i = 0; i < length; i++)
            assert_int_equal(((uint8_t *)results[0])[i], ((const uint8_t *)wanted)[i % 8]);
    }
}

/* sonos/tract#2850 */
static void i8_takes_ties_to_even_and_saturates(void **state) {
    (void)state;
    check_bytes("StoredAsIntegers", integers, COUNT(integers),
                (float[]){0.5F, 1.5F, 2.5F, -0.5F, -2.5F, 160, -160, 3e9F},
                (int8_t[]){0, 2, 2, 0, -2, 127, -128, 127});
}

/* jax-ml/ml_dtypes#260 */
static void e4m3_saturates(void **state) {
    (void)state;
    check_bytes("StoredAsFp8", fp8, COUNT(fp8),
                (float[]){300, 448, 470, 1e4F, -INFINITY, NAN, 0x1p-10F, 0x3p-10F},
                (uint8_t[]){0x79, 0x7E, 0x7E, 0x7E, 0xFE, 0x7F, 0x00, 0x02});
}

/* CPUs differ in the sign of the NaNs that they make. */
static void every_nan_is_stored_as_7f(void **state) {
    (void)state;
    const float nans[8] = {NAN, -NAN, nanf("1"), -nanf("0x3FFFFF"), NAN, -NAN, NAN, -NAN};
    check_bytes("StoredAsFp8", fp8, COUNT(fp8), nans, "\x7F\x7F\x7F\x7F\x7F\x7F\x7F\x7F");
    assert_memory_equal(results[1], results[0], 80);
}

int suite_casts(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cast_rounds_once_and_saturates),
        cmocka_unit_test(every_fp8_is_loaded),
        cmocka_unit_test(i8_takes_ties_to_even_and_saturates),
        cmocka_unit_test(e4m3_saturates),
        cmocka_unit_test(every_nan_is_stored_as_7f),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
