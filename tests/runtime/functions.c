/* exp, tanh and Gelu against the C library's, in a wider type.
 * OPF_TEST_EVERY_F32=1 tries all 2^32 values of an f32 instead of a sample. */
#define OPF_FOR_SCALAR
#include "cpu/vec.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"
#include "test_ops/ops.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

enum { BATCH = 4096 };

typedef struct worst_ulps {
    double of_exp, of_tanh;
} worst_ulps;

/* A result that should be NaN, infinite or exactly zero must be just that. */
static double ulps_off(opf_dtype dtype, double got, long double exact) {
    const double nearest = dtype == OPF_F32 ? (float)exact : (double)exact;
    if (isnan(exact) || isnan(got))
        return isnan(exact) && isnan(got) ? 0 : INFINITY;
    if (isinf(nearest) || nearest == 0 || isinf(got))
        return got == nearest && !signbit(got) == !signbit(nearest) ? 0 : INFINITY;
    const int least = dtype == OPF_F32 ? FLT_MIN_EXP - 1 : DBL_MIN_EXP - 1;
    const int exponent = ilogb(nearest) > least ? ilogb(nearest) : least;
    return (double)ldexpl(fabsl(got - exact), (dtype == OPF_F32 ? 23 : 52) - exponent);
}

static void measure(opf_dtype dtype, void *x, int64_t count, worst_ulps *worst) {
    static double exps[BATCH], tanhs[BATCH];
    ASSERT_OK(opf_exp_and_tanh(NULL, TENSOR(x, dtype, count), NULL, TENSOR(exps, dtype, count),
                               TENSOR(tanhs, dtype, count), &error));
    for (size_t i = 0; i < (size_t)count; i++) {
        const double at = element_get(dtype, x, i).real;
        const double of_exp = ulps_off(dtype, element_get(dtype, exps, i).real,
                                       dtype == OPF_F32 ? exp(at) : expl(at));
        const double of_tanh = ulps_off(dtype, element_get(dtype, tanhs, i).real,
                                        dtype == OPF_F32 ? tanh(at) : tanhl(at));
        if (of_exp > 4 || of_tanh > 4)
            FAIL("at %a in %s, exp is %g ulp off and tanh %g", at, opf_dtype_name(dtype), of_exp,
                 of_tanh);
        *worst = (worst_ulps){fmax(worst->of_exp, of_exp), fmax(worst->of_tanh, of_tanh)};
    }
}

static void f32_is_within_4_ulp(void **state) {
    (void)state;
    const uint32_t step = getenv("OPF_TEST_EVERY_F32") ? 1 : 2039;
    worst_ulps worst = {0, 0};
    for (uint64_t bits = 0; bits <= UINT32_MAX;) {
        float x[BATCH];
        for (size_t i = 0; i < BATCH; i++, bits += step)
            memcpy(&x[i], &(uint32_t){(uint32_t)bits}, sizeof *x);
        measure(OPF_F32, x, BATCH, &worst);
    }
    print_message("f32: exp %.2f ulp, tanh %.2f ulp\n", worst.of_exp, worst.of_tanh);
}

static void f64_is_within_4_ulp(void **state) {
    (void)state;
    uint64_t random = 11;
    worst_ulps worst = {0, 0};
    for (int batch = 0; batch < 150; batch++) {
        double x[BATCH];
        fill_with_fractions(OPF_F64, x, BATCH, &random);
        for (size_t i = 0; i < BATCH; i++)
            x[i] = ldexp(x[i], batch % 15 - 4);
        if (batch % 50 == 0)
            fill_with_specials(OPF_F64, x, BATCH, &random);
        measure(OPF_F64, x, BATCH, &worst);
    }
    print_message("f64: exp %.2f ulp, tanh %.2f ulp\n", worst.of_exp, worst.of_tanh);
}

/* Both sides of where exp overflows, turns subnormal and vanishes. */
static void the_extremes_are_right(void **state) {
    (void)state;
    float singles[] = {0,          -0.0F,       INFINITY,     -INFINITY, NAN,
                       FLT_MAX,    -FLT_MAX,    FLT_TRUE_MIN, 88.72283F, 88.72284F,
                       -87.33654F, -103.97207F, -103.97209F};
    double doubles[] = {0,
                        -0.0,
                        INFINITY,
                        -INFINITY,
                        NAN,
                        DBL_MAX,
                        -DBL_MAX,
                        DBL_TRUE_MIN,
                        709.782712893384,
                        709.7827128933841,
                        -708.4,
                        -745.1332191019411,
                        -745.1332191019412};
    worst_ulps worst = {0, 0};
    measure(OPF_F32, singles, COUNT(singles), &worst);
    measure(OPF_F64, doubles, COUNT(doubles), &worst);
}

static bool exp_underflows(opf_dtype dtype, double at) {
    volatile float single = (float)at;
    volatile double wide = at;
    feclearexcept(FE_UNDERFLOW);
    if (dtype == OPF_F32)
        single = vf32_exp(single);
    else
        wide = vf64_exp(wide);
    return fetestexcept(FE_UNDERFLOW) != 0;
}

/* Underflow is what makes a CPU slow, and unlike time it can be tested for. Every instruction set
 * takes the same steps as these scalar functions. */
static void exp_underflows_only_for_a_subnormal_result(void **state) {
    (void)state;
    const double singles[] = {-1,       -87.33,    -103.972084, -104.5, -200,
                              -FLT_MAX, -INFINITY, 1e-20,       -1e-30, FLT_TRUE_MIN};
    const double doubles[] = {-1,     -708.39, -745.1332191019412, -749, -2000, -DBL_MAX, -INFINITY,
                              1e-160, -1e-300, DBL_TRUE_MIN};
    for (size_t i = 0; i < COUNT(singles); i++)
        if (exp_underflows(OPF_F32, singles[i]) || exp_underflows(OPF_F64, doubles[i]))
            FAIL("exp underflows at %g in f32, or at %g in f64", singles[i], doubles[i]);
    assert_true(exp_underflows(OPF_F32, -95) && exp_underflows(OPF_F64, -720));
}

/* pytorch/pytorch#192318: infinity times zero. */
static void gelu_is_zero_at_minus_infinity(void **state) {
    (void)state;
    enum { LENGTH = 67 };
    const opf_dtype dtypes[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};
    const double least[] = {-65504, -3e38, -3e38, -DBL_MAX};
    for (size_t type = 0; type < COUNT(dtypes); type++) {
        const opf_dtype dtype = dtypes[type];
        double infinite[LENGTH], huge[LENGTH], alone[LENGTH], fused[LENGTH];
        for (size_t i = 0; i < LENGTH; i++) {
            element_set(dtype, infinite, i, (number){.real = i % 2 ? INFINITY : -INFINITY});
            element_set(dtype, huge, i, (number){.real = least[type]});
        }
        ASSERT_OK(opf_gelu(NULL, TENSOR(infinite, dtype, LENGTH), NULL,
                           TENSOR(alone, dtype, LENGTH), &error));
        ASSERT_OK(opf_bias_add_gelu(NULL, TENSOR(huge, dtype, 1, LENGTH),
                                    TENSOR(huge, dtype, LENGTH), NULL,
                                    TENSOR(fused, dtype, 1, LENGTH), &error));
        for (size_t i = 0; i < LENGTH; i++) {
            assert_true(element_get(dtype, alone, i).real == (i % 2 ? INFINITY : 0));
            assert_true(element_get(dtype, fused, i).real == 0);
        }
    }
}

static void bias_add_gelu_is_the_tanh_form(void **state) {
    (void)state;
    enum { ROWS = 1000 };
    float x[ROWS][2], y[ROWS][2], bias[] = {0.25F, -3};
    for (int row = 0; row < ROWS; row++)
        x[row][0] = x[row][1] = (float)(row - 500) / 32;
    ASSERT_OK(opf_bias_add_gelu(NULL, TENSOR(x, OPF_F32, ROWS, 2), TENSOR(bias, OPF_F32, 2), NULL,
                                TENSOR(y, OPF_F32, ROWS, 2), &error));
    for (int i = 0; i < 2 * ROWS; i++) {
        const double z = x[i / 2][i % 2] + bias[i % 2];
        const double exact = z / 2 * (1 + tanh(sqrt(2 / M_PI) * (z + 0.044715 * pow(z, 3))));
        assert_true(fabs(y[i / 2][i % 2] - exact) <= 3e-7 * fabs(z));
    }
}

int suite_functions(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(f32_is_within_4_ulp),
        cmocka_unit_test(f64_is_within_4_ulp),
        cmocka_unit_test(the_extremes_are_right),
        cmocka_unit_test(exp_underflows_only_for_a_subnormal_result),
        cmocka_unit_test(gelu_is_zero_at_minus_infinity),
        cmocka_unit_test(bias_add_gelu_is_the_tanh_form),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
