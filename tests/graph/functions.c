/* Building, preparing and running functions. */
#include "graph/suites.h"

#include <stdatomic.h>
#include <stdio.h>

#define LIST(...) \
    ((const opf_tensor *[]){__VA_ARGS__}), COUNT(((const opf_tensor *[]){__VA_ARGS__}))

/* The linker sends the library's allocations through these. */
static atomic_size_t allocations, largest_aligned;

void *__real_malloc(size_t size), *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
int __real_posix_memalign(void **memory, size_t alignment, size_t size);

void *__wrap_malloc(size_t size) {
    allocations++;
    return __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    allocations++;
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size) {
    allocations++;
    return __real_realloc(memory, size);
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    allocations++;
    if (size > largest_aligned)
        largest_aligned = size;
    return __real_posix_memalign(memory, alignment, size);
}

static opf_prepared *prepared_from(opf_context *context, const char *text,
                                   const opf_tensor *const *inputs, size_t count) {
    opf_graph *graph = parsed(text);
    opf_prepared *prepared = NULL;
    ASSERT_OK(opf_function_prepare(context, graph, "f", inputs, count, &prepared, &error));
    opf_graph_free(graph);
    return prepared;
}

static opf_node *add(opf_function *function, opf_node_info info) {
    opf_node *node = NULL;
    ASSERT_OK(opf_function_add_node(function, &info, &node, &error));
    return node;
}

/* TensorFlow's TestCancelOnError. */
static opf_graph *build_assert_and_reduce(void) {
    opf_graph *graph = NULL;
    opf_function *f = NULL;
    opf_value *x = NULL, *ok = NULL;
    const char *attrs[] = {"group_size=2", "merge_op=Add", "final_op=Id"};
    ASSERT_OK(opf_graph_new(&graph, &error));
    ASSERT_OK(opf_function_begin(graph, "f", &f, &error));
    ASSERT_OK(opf_function_add_placeholder(f, "x", OPF_F32, -1, NULL, &x, &error));
    ASSERT_OK(opf_function_add_placeholder(f, "ok", OPF_BOOL, 0, NULL, &ok, &error));
    opf_node *check =
        add(f, (opf_node_info){.op = "Assert", .inputs = (opf_value *[]){ok, x}, .input_count = 2});
    opf_node *sum =
        add(f, (opf_node_info){"CollectiveReduce", NULL, &x, 1, attrs, 3, &check, 1, NULL});
    ASSERT_OK(opf_function_end(f, (opf_value *[]){opf_node_result(sum, 0)}, 1, &error));
    return graph;
}

static void a_failed_assert_cancels_the_collective_and_the_next_run_works(void **state) {
    (void)state;
    opf_graph *graph = build_assert_and_reduce();
    float x[2] = {1, 2}, sums[2] = {0};
    bool ok[2];
    const opf_tensor oks[2] = {opf_tensor_wrap(ok, OPF_BOOL, 0, NULL),
                               opf_tensor_wrap(ok + 1, OPF_BOOL, 0, NULL)};
    const opf_tensor *inputs[] = {TENSOR(x, OPF_F32, 1), oks, TENSOR(x + 1, OPF_F32, 1), oks + 1};
    const opf_device devices[] = {tested_device(), tested_device()};
    opf_prepared *prepared = NULL;
    opf_tensor *outputs[2];
    ASSERT_OK(opf_function_prepare_parallel(devices, 2, graph, "f", inputs, 4, &prepared, &error));
    for (int i = 0; i < 2; i++)
        ASSERT_OK(opf_tensor_new(devices[i], OPF_F32, 1, (int64_t[]){1}, &outputs[i], &error));
    for (int run = 0; run < 60; run++) {
        ok[0] = run % 3 != 1;
        ok[1] = run % 3 != 2;
        if (run % 3) { /* a wait for the timeout, of 300 s, would fail the whole suite */
            ASSERT_FAILS(
                opf_prepared_run(prepared, inputs, 4, LIST(outputs[0], outputs[1]), &error),
                OPF_INVALID_ARGUMENT, ok[0] ? "assertion failed: [2]" : "assertion failed: [1]");
            continue;
        }
        x[0] = (float)run + 1;
        ASSERT_OK(opf_prepared_run(prepared, inputs, 4, LIST(outputs[0], outputs[1]), &error));
        for (int i = 0; i < 2; i++)
            ASSERT_OK(opf_tensor_copy(NULL, outputs[i], TENSOR(sums + i, OPF_F32, 1), &error));
        assert_true(sums[0] == x[0] + 2 && sums[1] == x[0] + 2);
        x[0] = 1;
    }
    opf_prepared_free(prepared);
    opf_tensor_free(outputs[0]);
    opf_tensor_free(outputs[1]);
    opf_graph_free(graph);
}

static void a_failure_aborts_the_callers_group(void **state) {
    (void)state;
    opf_graph *graph = build_assert_and_reduce();
    opf_group *members[2];
    opf_context *contexts[2];
    opf_prepared *prepared[2];
    bool ok = false;
    const opf_tensor condition = opf_tensor_wrap(&ok, OPF_BOOL, 0, NULL);
    const opf_tensor *x = TENSOR(&(float){1}, OPF_F32, 1), *y = TENSOR(&(float){0}, OPF_F32, 1);
    ASSERT_OK(opf_group_new_threads(2, members, &error));
    for (int rank = 0; rank < 2; rank++, ok = true) {
        ASSERT_OK(opf_context_new(CPU, &contexts[rank], &error));
        ASSERT_OK(opf_context_set_group(contexts[rank], 0, members[rank], &error));
        ASSERT_OK(opf_function_prepare(contexts[rank], graph, "f", LIST(x, &condition),
                                       &prepared[rank], &error));
        ASSERT_FAILS(opf_prepared_run(prepared[rank], LIST(x, &condition), LIST(y), &error),
                     rank ? OPF_CANCELLED : OPF_INVALID_ARGUMENT, "assertion failed");
    }
    for (int rank = 0; rank < 2; rank++) {
        opf_prepared_free(prepared[rank]);
        opf_context_free(contexts[rank]);
        opf_group_free(members[rank]);
    }
    opf_graph_free(graph);
}

static void the_builder_refuses_a_bad_node_and_goes_on(void **state) {
    (void)state;
    opf_graph *graph = build_assert_and_reduce();
    opf_function *g = NULL;
    opf_value *x = NULL, *ok = NULL, *perm = NULL;
    ASSERT_FAILS(opf_function_begin(graph, "f", &g, &error), OPF_INVALID_ARGUMENT,
                 "already a function");
    ASSERT_OK(opf_function_begin(graph, "g", &g, &error));
    ASSERT_FAILS(opf_graph_transform(graph, "prune", &error), OPF_FAILED_PRECONDITION,
                 "g is unfinished");
    ASSERT_FAILS(opf_function_add_placeholder(g, "a b", OPF_F32, 0, NULL, &x, &error),
                 OPF_INVALID_ARGUMENT, "no name");
    ASSERT_OK(opf_function_add_placeholder(g, "x", OPF_F32, 2, (int64_t[]){-1, 3}, &x, &error));
    ASSERT_OK(opf_function_add_placeholder(g, "ok", OPF_BOOL, 0, NULL, &ok, &error));
    ASSERT_OK(opf_function_add_integers(g, (int64_t[]){1, 0}, 2, &perm, &error));
    opf_node_info info = {.op = "BiasAdd", .inputs = (opf_value *[]){x, x}, .input_count = 2};
    ASSERT_FAILS(opf_function_add_node(g, &info, NULL, &error), OPF_INVALID_ARGUMENT,
                 "bias [?,3] has rank 2");
    info = (opf_node_info){.op = "Transpose",
                           .inputs = (opf_value *[]){x, perm},
                           .input_count = 2,
                           .device = "/cpu:0"};
    opf_value *arguments[] = {opf_node_result(add(g, info), 0), ok};
    ASSERT_FAILS(opf_function_add_node(g, &(opf_node_info){.function = "h"}, NULL, &error),
                 OPF_NOT_FOUND, "called h; it has f");
    opf_node *call =
        add(g, (opf_node_info){.function = "f", .inputs = arguments, .input_count = 2});
    ASSERT_OK(opf_function_end(g, (opf_value *[]){opf_node_result(call, 0)}, 1, &error));
    ASSERT_OK(opf_graph_add_device(graph, "/cpu:0", &error));
    char *text = printed(graph);
    assert_string_equal(
        text, "opforge 1\ndevices \"/device:CPU:0\"\n\n"
              "func f(x: f32[*], ok: bool[]) {\n"
              "  _1: Assert(ok, x)\n"
              "  _2 = CollectiveReduce(x) {group_size=2, merge_op=Add, final_op=Id} after _1\n"
              "  return _2\n}\n\n"
              "func g(x: f32[?,3], ok: bool[]) {\n"
              "  _1 = Transpose(x, [1,0]) on \"/device:CPU:0\"\n"
              "  _2 = call f(_1, ok)\n"
              "  return _2\n}\n");
    free(text);
    opf_graph_free(graph);
}

static void a_run_allocates_nothing_and_a_chain_needs_one_buffer(void **state) {
    (void)state;
    enum { SIZE = 1024 };
    static float x[SIZE], y[SIZE];
    const opf_tensor *in = TENSOR(x, OPF_F32, SIZE), *out = TENSOR(y, OPF_F32, SIZE);
    const char *const texts[] = {
        "opforge 1\nfunc f(x: f32[?]) { a = Relu(x); b = Mul(a, a); c = AddV2(b, x); d = Relu(c)\n"
        "e = AddV2(d, d); return e }",
        "opforge 1\nfunc f(x: f32[?]) { p, q = replicate 2 { a = Mul(x, x); b = AddV2(a, x)\n"
        "c = CollectiveReduce(b) {group_size=2, merge_op=Add, final_op=Id}; return c }; return q "
        "}"};
    for (size_t k = 0; k < COUNT(texts); k++) {
        largest_aligned = 0;
        opf_prepared *prepared = prepared_from(NULL, texts[k], LIST(in));
        if (k == 0)
            assert_int_equal(largest_aligned, sizeof x);
        const size_t before = allocations;
        for (int run = 0; run < 20; run++) {
            x[SIZE - 1] = (float)run;
            ASSERT_OK(opf_prepared_run(prepared, LIST(in), LIST(out), &error));
            assert_true(y[SIZE - 1] == (float)(2 * (run * run + run)));
        }
        assert_int_equal(allocations, before);
        ASSERT_FAILS(opf_prepared_run(prepared, LIST(in), LIST(in), &error), OPF_INVALID_ARGUMENT,
                     "output 0 overlaps x");
        ASSERT_FAILS(opf_prepared_run(prepared, LIST(TENSOR(x, OPF_F32, 2)), LIST(out), &error),
                     OPF_INVALID_ARGUMENT,
                     "x is f32[2] on cpu, but was prepared as f32[1024] on cpu");
        opf_prepared_free(prepared);
    }
}

static void a_shape_from_a_parameter_is_checked_in_each_run(void **state) {
    (void)state;
    int32_t size = 2;
    float first[2], second[2];
    const opf_tensor *shape = TENSOR(&size, OPF_I32, 1);
    opf_prepared *prepared = prepared_from(
        NULL, "opforge 1\nfunc f(s: i32[1]) { r = RandomUniform(s); return r }", LIST(shape));
    ASSERT_OK(opf_prepared_run(prepared, LIST(shape), LIST(TENSOR(first, OPF_F32, 2)), &error));
    ASSERT_OK(opf_prepared_run(prepared, LIST(shape), LIST(TENSOR(second, OPF_F32, 2)), &error));
    assert_true(first[0] != second[0]);
    size = 3;
    ASSERT_FAILS(opf_prepared_run(prepared, LIST(shape), LIST(TENSOR(first, OPF_F32, 2)), &error),
                 OPF_INVALID_ARGUMENT,
                 "test.opg:2:25: RandomUniform: output is f32 [2], but the result is f32 [3]");
    opf_prepared_free(prepared);
}

static void a_registered_function_runs_by_name(void **state) {
    (void)state;
    opf_graph *graph =
        parsed("opforge 1\nfunc Relu() {}\nfunc square(x: f32[*]) { y = Mul(x, x); return y, x }");
    opf_eager *eager = NULL;
    opf_tensor *results[2];
    size_t count = 1;
    ASSERT_FAILS(opf_function_register(graph, "Relu", &error), OPF_ALREADY_EXISTS,
                 "an op called Relu");
    ASSERT_FAILS(opf_function_register(graph, "cube", &error), OPF_NOT_FOUND, "has Relu, square");
    ASSERT_OK(opf_function_register(graph, "square", &error));
    ASSERT_FAILS(opf_function_register(graph, "square", &error), OPF_ALREADY_EXISTS,
                 "registered already");
    opf_graph_free(graph);
    ASSERT_OK(opf_eager_new(NULL, "square", &eager, &error));
    ASSERT_FAILS(opf_function_unregister("cube", &error), OPF_NOT_FOUND, "there are square");
    ASSERT_OK(opf_function_unregister("square", &error));
    float x[] = {3, -4};
    ASSERT_OK(opf_eager_add_input(eager, TENSOR(x, OPF_F32, 2), &error));
    ASSERT_FAILS(opf_eager_set_int(eager, "n", 1, &error), OPF_NOT_FOUND, "no attributes");
    ASSERT_FAILS(opf_eager_execute(eager, results, &count, &error), OPF_INVALID_ARGUMENT,
                 "room for 1");
    count = 2;
    ASSERT_OK(opf_eager_execute(eager, results, &count, &error));
    assert_memory_equal(results[0]->data, ((float[]){9, 16}), sizeof x);
    assert_memory_equal(results[1]->data, x, sizeof x);
    opf_tensor_free(results[0]);
    opf_tensor_free(results[1]);
    opf_eager_free(eager);
    ASSERT_FAILS(opf_eager_new(NULL, "square", &eager, &error), OPF_NOT_FOUND,
                 "unknown op 'square'");
}

static void a_failed_pass_leaves_the_graph_as_it_was(void **state) {
    (void)state;
    opf_graph *graph = parsed(
        "opforge 1\ndevices \"/cpu:0\"\nfunc f() { cluster {}; replicate 2 { cluster {} } }");
    char *before = printed(graph);
    ASSERT_FAILS(opf_graph_transform(graph, "assign-devices", &error), OPF_INVALID_ARGUMENT,
                 "need 2 devices");
    char *after = printed(graph);
    assert_string_equal(before, after);
    free(before);
    free(after);
    opf_graph_free(graph);
}

int suite_functions(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_assert_cancels_the_collective_and_the_next_run_works),
        cmocka_unit_test(a_failure_aborts_the_callers_group),
        cmocka_unit_test(the_builder_refuses_a_bad_node_and_goes_on),
        cmocka_unit_test(a_run_allocates_nothing_and_a_chain_needs_one_buffer),
        cmocka_unit_test(a_shape_from_a_parameter_is_checked_in_each_run),
        cmocka_unit_test(a_registered_function_runs_by_name),
        cmocka_unit_test(a_failed_pass_leaves_the_graph_as_it_was),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
