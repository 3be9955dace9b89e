/* The vocabulary's functions, and Gelu, against the C library's in a wider type.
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

typedef struct function {
    const char *name;
    double most_ulps;
    double (*for_f32)(double);
    long double (*for_f64)(long double);
    float (*scalar_f32)(float);
    double (*scalar_f64)(double);
} function;

#define FUNCTION(name, most_ulps, in_c) \
    { #name, most_ulps, in_c, in_c##l, vf32_##name, vf64_##name }

/* In the order of the outputs of ExpAndTanh and MoreFunctions. */
static const function functions[] = {
    FUNCTION(exp, 4, exp),     FUNCTION(tanh, 4, tanh),   FUNCTION(log, 4, log),
    FUNCTION(log1p, 4, log1p), FUNCTION(expm1, 4, expm1), FUNCTION(erf, 4, erf),
    FUNCTION(round, 0, rint),  FUNCTION(floor, 0, floor), FUNCTION(ceil, 0, ceil)};

enum { FUNCTIONS = COUNT(functions) };

/* A result that should be NaN, infinite or exactly zero must be just that. */
static double ulps_off(opf_dtype dtype, double got, double nearest, double error) {
    if (isnan(nearest) || isnan(got))
        return isnan(nearest) && isnan(got) ? 0 : INFINITY;
    if (isinf(nearest) || nearest == 0 || isinf(got))
        return got == nearest && !signbit(got) == !signbit(nearest) ? 0 : INFINITY;
    const double least = dtype == OPF_F32 ? FLT_MIN : DBL_MIN;
    const double power = vf64_of_bits(vf64_bits(nearest) & vf64_bits(INFINITY));
    return fabs(error) / (power > least ? power : least);
}

/* The error is scaled while it is still wide, since an f64's may be below the least subnormal. */
static double ulps_at(const function *f, opf_dtype dtype, const void *x, const void *y, size_t i) {
    if (dtype == OPF_F32) {
        const double got = ((const float *)y)[i], exact = f->for_f32(((const float *)x)[i]);
        return ulps_off(dtype, got, (float)exact, (got - exact) * 0x1p23);
    }
    const double got = ((const double *)y)[i];
    const long double exact = f->for_f64(((const double *)x)[i]);
    return ulps_off(dtype, got, (double)exact, (double)((got - exact) * 0x1p52));
}

static bool has_scalar_bits(const function *f, opf_dtype dtype, const void *x, const void *y,
                            size_t i) {
    if (dtype == OPF_F32)
        return same_element(dtype, (const float *)y + i,
                            &(float){f->scalar_f32(((const float *)x)[i])}, 0);
    return same_element(dtype, (const double *)y + i,
                        &(double){f->scalar_f64(((const double *)x)[i])}, 0);
}

/* Holds one result in every `interval` to the scalar form's bits too. */
static void measure(opf_dtype dtype, void *x, int64_t count, size_t interval,
                    double worst[FUNCTIONS]) {
    static double y[FUNCTIONS][BATCH];
#define Y(index) TENSOR(y[index], dtype, count)
    ASSERT_OK(opf_exp_and_tanh(NULL, TENSOR(x, dtype, count), NULL, Y(0), Y(1), &error));
    ASSERT_OK(opf_more_functions(NULL, TENSOR(x, dtype, count), NULL, Y(2), Y(3), Y(4), Y(5), Y(6),
                                 Y(7), Y(8), &error));
    for (size_t k = 0; k < FUNCTIONS; k++) {
        const function *f = &functions[k];
        for (size_t i = 0; i < (size_t)count; i++) {
            const double ulps = ulps_at(f, dtype, x, y[k], i);
            if (ulps > f->most_ulps)
                FAIL("at %a in %s, %s is %g ulp off", element_get(dtype, x, i).real,
                     opf_dtype_name(dtype), f->name, ulps);
            worst[k] = ulps > worst[k] ? ulps : worst[k];
        }
        for (size_t i = 0; i < (size_t)count; i += interval)
            if (!has_scalar_bits(f, dtype, x, y[k], i))
                FAIL("at %a in %s, %s differs from its scalar form", element_get(dtype, x, i).real,
                     opf_dtype_name(dtype), f->name);
    }
}

static void print_worst(opf_dtype dtype, const double worst[FUNCTIONS]) {
    for (size_t k = 0; k < FUNCTIONS; k++)
        if (functions[k].most_ulps > 0)
            print_message("%s %s: %.2f ulp\n", opf_dtype_name(dtype), functions[k].name, worst[k]);
}

static void f32_is_within_4_ulp(void **state) {
    (void)state;
    const uint32_t step = getenv("OPF_TEST_EVERY_F32") ? 1 : 8191;
    double worst[FUNCTIONS] = {0};
    for (uint64_t bits = 0; bits <= UINT32_MAX;) {
        float x[BATCH];
        for (size_t i = 0; i < BATCH; i++, bits += step)
            x[i] = opf_float_of_bits((uint32_t)bits);
        measure(OPF_F32, x, BATCH, step == 1 ? 509 : 3, worst);
    }
    print_worst(OPF_F32, worst);
}

/* Of each size that matters, and as near as that to 1 and -1, where the logarithms are 0 or end. */
static void f64_is_within_4_ulp(void **state) {
    (void)state;
    uint64_t random = 11;
    double worst[FUNCTIONS] = {0};
    for (int batch = 0; batch < 48; batch++) {
        double x[BATCH];
        fill_with_fractions(OPF_F64, x, BATCH, &random);
        for (int i = 0; i < BATCH; i++)
            x[i] = batch % 4 ? ldexp(x[i], i % 15 - 4) : ldexp(x[i], i % 128 - 70) + (i % 3 - 1);
        if (batch % 16 == 1)
            fill_with_specials(OPF_F64, x, BATCH, &random);
        measure(OPF_F64, x, BATCH, 3, worst);
    }
    print_worst(OPF_F64, worst);
}

/* Each with both signs and both neighbours, at the ends of the range and where a function changes
 * its way: exp overflows, turns subnormal or vanishes, a value is tiny, or it is a tie. */
static void the_extremes_are_right(void **state) {
    (void)state;
    const double edges[] = {0,
                            INFINITY,
                            NAN,
                            FLT_MIN,
                            DBL_MIN,
                            0x1p-63,
                            0x1p-511,
                            0x1p-60,
                            0.5,
                            1,
                            1.5,
                            2.5,
                            M_SQRT2,
                            M_SQRT1_2,
                            4,
                            6,
                            40,
                            87.33654,
                            88.72283,
                            89,
                            103.97207,
                            708.4,
                            709.782712893384,
                            710,
                            745.1332191019411,
                            0x1p23 - 0.5,
                            0x1p24,
                            0x1p52 - 0.5,
                            0x1p53,
                            0x1.8p126,
                            0x1.8p1022};
    enum { LENGTH = 6 * COUNT(edges) };
    float singles[LENGTH];
    double doubles[LENGTH], worst[FUNCTIONS] = {0};
    for (size_t i = 0; i < LENGTH; i++) {
        const double edge = i % 2 ? -edges[i / 6] : edges[i / 6];
        const double towards = i % 3 == 0 ? edge : i % 3 == 1 ? INFINITY : -INFINITY;
        singles[i] = nextafterf((float)edge, (float)towards);
        doubles[i] = nextafter(edge, towards);
    }
    measure(OPF_F32, singles, LENGTH, 1, worst);
    measure(OPF_F64, doubles, LENGTH, 1, worst);
}

/* Whether exp, or else MoreFunctions, underflows on whole vectors of that value. */
static bool underflows(opf_dtype dtype, double at, bool in_exp) {
    enum { LENGTH = 32 };
    double x[LENGTH], y[FUNCTIONS][LENGTH];
    const int64_t count = LENGTH;
    for (size_t i = 0; i < LENGTH; i++)
        element_set(dtype, x, i, (number){.real = at});
    feclearexcept(FE_UNDERFLOW);
    if (in_exp)
        ASSERT_OK(opf_bare_exp(NULL, TENSOR(x, dtype, count), NULL, Y(0), &error));
    else
        ASSERT_OK(opf_more_functions(NULL, TENSOR(x, dtype, count), NULL, Y(2), Y(3), Y(4), Y(5),
                                     Y(6), Y(7), Y(8), &error));
    return fetestexcept(FE_UNDERFLOW) != 0;
}

/* Underflow is what makes a CPU slow, and unlike time it can be tested for. */
static void only_subnormals_underflow(void **state) {
    (void)state;
    const double singles[] = {-1,      -87.33, -103.972084, -104.5, -200,  -FLT_MAX, -INFINITY,
                              FLT_MAX, 1e-18,  0x1p-63,     1e-19,  1e-20, -1e-30,   FLT_MIN};
    const double doubles[] = {
        -1,      -708.39, -745.1332191019412, -749,   -2000,  -DBL_MAX, -INFINITY,
        DBL_MAX, 1e-18,   0x1p-511,           1e-154, 1e-160, -1e-300,  DBL_MIN};
    for (size_t i = 0; i < 2 * COUNT(singles); i++)
        if (underflows(OPF_F32, singles[i / 2], i % 2) ||
            underflows(OPF_F64, doubles[i / 2], i % 2))
            FAIL("%s underflows at %g in f32, or at %g in f64", i % 2 ? "exp" : "MoreFunctions",
                 singles[i / 2], doubles[i / 2]);
    assert_false(underflows(OPF_F32, FLT_TRUE_MIN, true) ||
                 underflows(OPF_F64, DBL_TRUE_MIN, true));
    assert_true(underflows(OPF_F32, -95, true) && underflows(OPF_F64, -720, true));
}

/* 1 + x is a tie there, which the least change to x would break. These are the release's results.
 */
static void exp_of_half_an_ulp_is_one(void **state) {
    (void)state;
    enum { LENGTH = 32 };
    double x[LENGTH], y[LENGTH];
    for (size_t i = 0; i < LENGTH; i++)
        x[i] = 0x1p-53;
    ASSERT_OK(
        opf_bare_exp(NULL, TENSOR(x, OPF_F64, LENGTH), NULL, TENSOR(y, OPF_F64, LENGTH), &error));
    for (size_t i = 0; i < LENGTH; i++)
        assert_true(y[i] == 1);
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
        cmocka_unit_test(only_subnormals_underflow),
        cmocka_unit_test(exp_of_half_an_ulp_is_one),
        cmocka_unit_test(gelu_is_zero_at_minus_infinity),
        cmocka_unit_test(bias_add_gelu_is_the_tanh_form),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
