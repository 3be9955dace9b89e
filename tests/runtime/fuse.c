/* The fuse pass: which chains it replaces, and that the bits then stay the same. */
#include "opforge/graph.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"

#include <stdio.h>

enum { ELEMENTS = 6 * 20 * 20, INPUTS = 4 };

typedef struct fuse_case {
    const char *name;
    opf_dtype dtype;
    const char *pass, *body;
    const char *wanted; /* the whole body afterwards; NULL if it must not change */
} fuse_case;

static const fuse_case cases[] = {
    {"a chain becomes its fused op", OPF_F32, "fuse",
     "t = BiasAdd(x, b) {data_format=NCHW}\n  y = Gelu(t)",
     "y = BiasAddGelu(x, b) {data_format=NCHW}"},
    {"so it does in optimize", OPF_I8, "optimize", "t = BiasAdd(x, b)\n  y = Relu(t)",
     "y = BiasAddRelu(x, b)"},
    {"Relu commutes with rounding", OPF_BF16, "fuse", "t = BiasAdd(x, b)\n  y = Relu(t)",
     "y = BiasAddRelu(x, b)"},
    {"in f16 too", OPF_F16, "fuse", "t = BiasAdd(x, b)\n  y = Relu(t)", "y = BiasAddRelu(x, b)"},
    {"Gelu does not", OPF_BF16, "fuse", "t = BiasAdd(x, b)\n  y = Gelu(t)", NULL},
    {"unless the pass is relaxed", OPF_BF16, "fuse=relaxed", "t = BiasAdd(x, b)\n  y = Gelu(t)",
     "y = BiasAddGelu(x, b)"},
    {"a value with another use stays", OPF_F32, "fuse",
     "t = BiasAdd(x, b)\n  u = Relu(t)\n  y = AddV2(t, u)", NULL},
    {"ops in different places stay", OPF_F32, "fuse",
     "t = BiasAdd(x, b) on \"/device:CPU:0\"\n  y = Relu(t)", NULL},
    {"the longest chain wins, and enums go by name", OPF_F32, "fuse",
     "t = BiasAdd(x, b)\n  u = Relu(t)\n  y = Mul(u, g)",
     "y = GatedRelu(x, b, g) {data_format=NHWC}"},
    {"a shorter one is left where that would round differently", OPF_BF16, "fuse",
     "t = BiasAdd(x, b)\n  u = Relu(t)\n  y = Mul(u, g)", "u = BiasAddRelu(x, b)\n  y = Mul(u, g)"},
    {"or where the fused op lacks the type", OPF_F64, "fuse",
     "t = BiasAdd(x, b)\n  u = Relu(t)\n  y = Mul(u, g)", "u = BiasAddRelu(x, b)\n  y = Mul(u, g)"},
    {"two biases on one axis", OPF_F32, "fuse", "t = BiasAdd(x, b)\n  y = BiasAdd(t, c)",
     "y = TwoBiases(x, b, c) {data_format=NHWC}"},
    {"but not on two axes of one length", OPF_F32, "fuse=relaxed",
     "t = BiasAdd(x, b)\n  y = BiasAdd(t, c) {data_format=NCHW}", NULL},
    {"a false declaration is not believed", OPF_F32, "fuse=relaxed", "t = Relu(x)\n  y = Gelu(t)",
     NULL},
};

static void run(const opf_graph *graph, opf_dtype dtype, void *result) {
    static double data[INPUTS][ELEMENTS];
    uint64_t random = 9;
    for (size_t i = 0; i < INPUTS; i++)
        fill_with_specials(dtype, data[i], ELEMENTS, &random);
    const opf_tensor *inputs[] = {TENSOR(data[0], dtype, 6, 20, 20), TENSOR(data[1], dtype, 20),
                                  TENSOR(data[2], dtype, 20), TENSOR(data[3], dtype, 6, 20, 20)};
    const opf_tensor *outputs[] = {TENSOR(result, dtype, 6, 20, 20)};
    opf_prepared *prepared = NULL;
    ASSERT_OK(opf_function_prepare(NULL, graph, "f", inputs, INPUTS, &prepared, &error));
    ASSERT_OK(opf_prepared_run(prepared, inputs, INPUTS, outputs, 1, &error));
    opf_prepared_free(prepared);
}

static void case_holds(void **state) {
    const fuse_case *test = *state;
    const char *type = opf_dtype_name(test->dtype);
    char text[512], wanted[256], *printed = NULL;
    snprintf(text, sizeof text,
             "opforge 1\nfunc f(x: %s[6,20,20], b: %s[20], c: %s[20], g: %s[6,20,20]) {\n  %s\n"
             "  return y\n}\n",
             type, type, type, type, test->body);
    snprintf(wanted, sizeof wanted, "{\n  %s\n  return y",
             test->wanted ? test->wanted : test->body);

    static double before[ELEMENTS], after[ELEMENTS];
    opf_graph *graph = NULL;
    ASSERT_OK(opf_graph_parse(text, strlen(text), "test", &graph, &error));
    run(graph, test->dtype, before);
    ASSERT_OK(opf_graph_transform(graph, test->pass, &error));
    run(graph, test->dtype, after);
    ASSERT_OK(opf_graph_print(graph, &printed, &error));
    if (!strstr(printed, wanted))
        FAIL("the pass gave\n%s", printed);
    free(printed);
    opf_graph_free(graph);

    size_t differing = 0;
    for (size_t i = 0; i < ELEMENTS; i++)
        differing += !same_element(test->dtype, before, after, i);
    const bool loses_a_rounding = test->wanted && strcmp(test->pass, "fuse=relaxed") == 0;
    assert_int_equal(differing > 0, loses_a_rounding);
}

int suite_fuse(void) {
    struct CMUnitTest tests[COUNT(cases)];
    for (size_t i = 0; i < COUNT(cases); i++)
        tests[i] = (struct CMUnitTest){cases[i].name, case_holds, NULL, NULL, (void *)&cases[i]};
    return RUN_TESTS(tests, COUNT(tests));
}
