/* Kernels on rows, casts, broadcast and rank-0 operands, and the second library's collectives in
 * graphs. */
#include "opforge/nn/ops.h"
#include "runtime/suites.h"
#include "support/check.h"

#include <stdio.h>

#define ALL(...) (const opf_tensor *[]){__VA_ARGS__}, COUNT(((const opf_tensor *[]){__VA_ARGS__}))

typedef struct source {
    char text[1024];
} source;

static source function_of(const char *parameters, const char *body) {
    source made;
    snprintf(made.text, sizeof made.text, "opforge 1\n\nfunc f(%s) {\n%s}\n", parameters, body);
    return made;
}

static opf_status parse(source written, opf_graph **graph, opf_error *error) {
    return opf_graph_parse(written.text, strlen(written.text), "test", graph, error);
}

/* after is NULL if the pass must change nothing. */
static void assert_pass_gives(const char *pass, const char *parameters, const char *before,
                              const char *after) {
    opf_graph *graph = NULL;
    char *printed = NULL;
    ASSERT_OK(parse(function_of(parameters, before), &graph, &error));
    ASSERT_OK(opf_graph_transform(graph, pass, &error));
    ASSERT_OK(opf_graph_print(graph, &printed, &error));
    const source wanted = function_of(parameters, after ? after : before);
    assert_string_equal(printed, wanted.text);
    free(printed);
    opf_graph_free(graph);
}

static void run(source written, const opf_tensor *const *inputs, size_t input_count,
                const opf_tensor *const *outputs, size_t output_count) {
    opf_graph *graph = NULL;
    opf_prepared *prepared = NULL;
    ASSERT_OK(parse(written, &graph, &error));
    ASSERT_OK(opf_graph_transform(graph, "optimize", &error));
    ASSERT_OK(opf_function_prepare(NULL, graph, "f", inputs, input_count, &prepared, &error));
    for (int again = 0; again < 2; again++)
        ASSERT_OK(opf_prepared_run(prepared, inputs, input_count, outputs, output_count, &error));
    opf_prepared_free(prepared);
    opf_graph_free(graph);
}

static void unknown_sizes_and_ranks_pass_and_the_text_stays(void **state) {
    (void)state;
    assert_pass_gives("optimize", "x: f32[*], z: bf16[?,4,?], n: i32[1], w: f32[?]",
                      "  q, s = QuantizeRows(x) {Q=f8e4m3}\n"
                      "  p = MaskedSoftmax(z, n) {scale=0.5}\n"
                      "  d = Dot(p, w)\n"
                      "  e = Dot(x, d)\n"
                      "  c = Cast(q) {DstT=f16}\n"
                      "  t = SumSquares(c)\n"
                      "  return s, e, t\n",
                      NULL);
}

static void known_shapes_are_checked_when_the_text_is_read(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"d = Dot(x, x)\ne = Dot(x, d)\n",
         "test:5:5: Dot: b is [?,4], but must have the shape [?,4,8]"},
        {"t = SumSquares(x)\ny = Softmax(t)\n", "x [] has rank 0, but must have rank 1 or more"},
        {"y = MaskedSoftmax(x, [1,2,3])\n", "length is [3], but must have the shape [?,4]"},
        {"t = Transpose(x, [1,0,2])\ng = CollectiveGather(t) {group_size=2}\n"
         "y = CollectiveReduceScatter(g) {group_size=3, merge_op=Add, final_op=Id}\n",
         "input is [8,?,8], but its axis 0 must be a multiple of group_size, which is 3"},
        {"y = Cast(x)\n", "DstT must be set"},
        {"q = QuantizeRows(x)\n", "QuantizeRows gives 2 results"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        opf_graph *graph = NULL;
        ASSERT_FAILS(parse(function_of("x: f32[?,4,8]", cases[i][0]), &graph, &error),
                     OPF_INVALID_ARGUMENT, cases[i][1]);
    }
}

/* The inputs of Rope, Dot and QuantizeRows are temporaries whose buffers the outputs may take. */
static void a_function_gives_each_kind_of_output(void **state) {
    (void)state;
    float x[] = {1, 2, 3, 4}, cosine[] = {0, 1}, sine[] = {1, 0}, scale[2], total = 0;
    int8_t q[4];
    run(function_of("x: f32[*], c: f32[?], s: f32[?]",
                    "a = Relu(x); b = AddV2(x, x); k = Relu(c)\n"
                    "l, r = Rope(a, b, k, s)\n" /* [-2,2,-6,4] and [1,4,3,8] */
                    "d = Dot(l, r)\n"           /* [6,14] */
                    "t = SumSquares(d); q, scale = QuantizeRows(r)\n"
                    "return q, scale, t\n"),
        ALL(TENSOR(x, OPF_F32, 2, 2), TENSOR(cosine, OPF_F32, 2), TENSOR(sine, OPF_F32, 2)),
        ALL(TENSOR(q, OPF_I8, 2, 2), TENSOR(scale, OPF_F32, 2),
            &(opf_tensor){&total, OPF_F32, 0, NULL, NULL, CPU}));
    assert_memory_equal(q, ((int8_t[]){32, 127, 48, 127}), sizeof q);
    assert_memory_equal(scale, ((float[]){4.0F / 127, 8.0F / 127}), sizeof scale);
    assert_true(total == 232);
}

static void transposes_pass_a_cast_but_no_rows_or_broadcasts(void **state) {
    (void)state;
    const char *const parameters = "x: f32[4,4], w: f32[4]";
    assert_pass_gives("optimize", parameters,
                      "  t = Transpose(x, [1,0])\n  c = Cast(t) {DstT=i8}\n"
                      "  y = Transpose(c, [1,0])\n  return y\n",
                      "  y = Cast(x) {DstT=i8}\n  return y\n");
    const char *const staying[] = {
        "  t = Transpose(x, [1,0])\n  u = Softmax(t)\n  y = Transpose(u, [1,0])\n  return y\n",
        ("  t = Transpose(x, [1,0])\n  u, v = Rope(t, t, w, w)\n  y = Transpose(u, [1,0])\n"
         "  return y\n"),
        "  t = Transpose(x, [1,0])\n  y = SumSquares(t)\n  return y\n"};
    const char *const passes[] = {"optimize", "move-transposes=begin", "move-transposes=end"};
    for (size_t i = 0; i < COUNT(staying) * COUNT(passes); i++)
        assert_pass_gives(passes[i % COUNT(passes)], parameters, staying[i / COUNT(passes)], NULL);
}

static void casts_are_neither_merged_nor_fused_away(void **state) {
    (void)state;
    const char *const through_bf16 =
        "  h = Cast(x) {DstT=bf16}\n  y = Cast(h) {DstT=f32}\n  return y\n";
    assert_pass_gives("optimize", "x: f32[4]", through_bf16, NULL);
    assert_pass_gives("fuse=relaxed", "x: f32[4]", through_bf16,
                      "  y = ThroughBf16(x)\n  return y\n");
    assert_pass_gives("fuse=relaxed", "x: f32[4]",
                      "  h = Cast(x) {DstT=f16}\n  y = Cast(h) {DstT=f32}\n  return y\n", NULL);
    assert_pass_gives("prune", "x: f32[4]",
                      "  a = Cast(x) {DstT=f16}\n  b = Cast(x) {DstT=bf16}\n  return a, b\n", NULL);
}

/* Nothing uses their results, and no value joins them. */
static void collectives_are_kept_and_ordered(void **state) {
    (void)state;
    const char *const parameters = "x: f32[?,2], w: f32[2]";
    const char *const lines[] = {
        "  a = CollectiveGather(x) {group_size=2}", "  b: CollectiveBarrier() {group_size=2}",
        "  c = CollectiveBroadcast(x) {group_size=2, root=1}",
        "  d = CollectiveReduceScatter(x) {group_size=2, merge_op=Add, final_op=Id, order=Pairs}",
        "  e, f = CollectiveReduceAddRMSNorm(x, x, w) {group_size=2}"};
    char before[512], after[512];
    snprintf(before, sizeof before, "%s\n%s\n%s\n%s\n%s\n  return x\n", lines[0], lines[1],
             lines[2], lines[3], lines[4]);
    snprintf(after, sizeof after,
             "%s\n%s after a\n%s after b\n%s after c\n%s after d\n  return x\n", lines[0], lines[1],
             lines[2], lines[3], lines[4]);
    assert_pass_gives("effects", parameters, before, after);
    assert_pass_gives("prune", parameters, after, NULL);
}

/* The replicas start from [1,2] and [3,4]. Each buffer is a temporary that an output may take. */
static void replicas_run_the_collectives_of_a_sharded_model(void **state) {
    (void)state;
    float x[] = {1, 2}, z[] = {3, 4}, weight[] = {1, 1}, sums[2][2];
    run(function_of(
            "x: f32[1,2], z: f32[1,2], w: f32[2]",
            "p, q = replicate 2 (own = [x, z]) {\n"
            "r = Relu(own); all = CollectiveGather(r) {group_size=2}\n"
            "CollectiveBarrier() {group_size=2}\n"
            "twice = CollectiveReduceScatter(all) {group_size=2, merge_op=Add, final_op=Id}\n"
            "last = CollectiveBroadcast(twice) {group_size=2, root=1}\n" /* [6,8] */
            "s, y = CollectiveReduceAddRMSNorm(last, own, w) {group_size=2}\n"
            "return s }\n"
            "return p, q\n"),
        ALL(TENSOR(x, OPF_F32, 1, 2), TENSOR(z, OPF_F32, 1, 2), TENSOR(weight, OPF_F32, 2)),
        ALL(TENSOR(sums[0], OPF_F32, 1, 2), TENSOR(sums[1], OPF_F32, 1, 2)));
    assert_memory_equal(sums, ((float[]){13, 18, 15, 20}), sizeof sums);
}

int suite_row_graphs(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_sizes_and_ranks_pass_and_the_text_stays),
        cmocka_unit_test(known_shapes_are_checked_when_the_text_is_read),
        cmocka_unit_test(a_function_gives_each_kind_of_output),
        cmocka_unit_test(transposes_pass_a_cast_but_no_rows_or_broadcasts),
        cmocka_unit_test(casts_are_neither_merged_nor_fused_away),
        cmocka_unit_test(collectives_are_kept_and_ordered),
        cmocka_unit_test(replicas_run_the_collectives_of_a_sharded_model),
    };
    return opf_library_register(&opfnn_library, NULL) != OPF_OK || RUN_TESTS(tests, COUNT(tests));
}
