/* Random graphs before and after each pass. OPF_TEST_GRAPHS says how many. */
#include "graph/suites.h"
#include "support/numbers.h"

#include <stdio.h>

enum { INPUTS = 5, MAX_RESULTS = 3, MAX_ELEMENTS = 243 };

/* assign-devices is last, since a graph that lists GPUs cannot run after it. */
static const char *const passes[] = {"effects",
                                     "prune",
                                     "assign-layout",
                                     "assign-layout=NCHW",
                                     "assign-layout=NHWC",
                                     "move-transposes=begin",
                                     "move-transposes=end",
                                     "optimize",
                                     "fuse",
                                     "lift-host",
                                     "split-host",
                                     "assign-devices"};

typedef struct outcome {
    float results[MAX_RESULTS][MAX_ELEMENTS];
    int64_t shapes[MAX_RESULTS][5];
    uint64_t effects;
} outcome;

typedef struct subject {
    const char *text;
    const opf_tensor *inputs[INPUTS];
    outcome expected;
} subject;

static void run(const subject *s, const opf_graph *graph, outcome *seen) {
    opf_prepared *prepared = NULL;
    opf_tensor outputs[MAX_RESULTS];
    const opf_tensor *list[MAX_RESULTS];
    size_t count = 0;
    opf_error error;
    *seen = (outcome){.effects = 0};
    opf_status status =
        opf_function_prepare(NULL, graph, "main", s->inputs, INPUTS, &prepared, &error);
    for (; opf_prepared_output(prepared, count); count++) {
        outputs[count] = *opf_prepared_output(prepared, count);
        outputs[count].data = seen->results[count];
        memcpy(seen->shapes[count], outputs[count].shape,
               (size_t)outputs[count].rank * sizeof(int64_t));
        list[count] = &outputs[count];
    }
    if (status == OPF_OK)
        status = opf_prepared_run(prepared, s->inputs, INPUTS, list, count, &error);
    if (status != OPF_OK)
        FAIL("%s\n%s", error.message, s->text);
    seen->effects = take_cell_digest();
    opf_prepared_free(prepared);
}

static size_t count_of(const char *text, const char *word) {
    size_t count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

static void check(const subject *s, bool holds, const char *pass, const char *what,
                  const char *after) {
    if (holds)
        return;
    fprintf(stderr, "%s\nbecame\n%s", s->text, after);
    FAIL("%s changed %s", pass, what);
}

/* Returns the graph that reads back from the transformed one's text, and frees the one given. */
static opf_graph *transform_and_check(const subject *s, opf_graph *graph, const char *pass) {
    char *before = printed(graph);
    opf_error error;
    if (opf_graph_transform(graph, pass, &error) != OPF_OK)
        FAIL("%s: %s\n%s", pass, error.message, before);
    char *after = printed(graph);
    opf_graph *read_back = parsed(after);
    char *again = printed(read_back);
    check(s, strcmp(after, again) == 0, "printing", "the text", after);
    if (strcmp(pass, "optimize") == 0)
        check(s, count_of(after, "Transpose") <= count_of(before, "Transpose"), pass,
              "the number of transposes for the worse", after);
    if (strcmp(before, after) != 0) {
        outcome seen;
        run(s, read_back, &seen);
        bool same = memcmp(seen.shapes, s->expected.shapes, sizeof seen.shapes) == 0;
        for (size_t i = 0; i < (size_t)MAX_RESULTS * MAX_ELEMENTS; i++)
            same &= same_element(OPF_F32, seen.results, s->expected.results, i);
        check(s, same, pass, "the results", after);
        check(s, seen.effects == s->expected.effects, pass, "the order of effects", after);
    }
    free(before);
    free(after);
    free(again);
    opf_graph_free(graph);
    return read_back;
}

static void check_seed(uint64_t seed) {
    static float data[4][MAX_ELEMENTS];
    int rank = 0;
    int64_t shape[5];
    char *text = random_graph(seed, &rank, shape);
    fill_with_fractions(OPF_F32, data, sizeof data / sizeof(float), &seed);
    const opf_tensor x = opf_tensor_wrap(data[0], OPF_F32, rank, shape);
    const opf_tensor y = opf_tensor_wrap(data[1], OPF_F32, rank, shape);
    const opf_tensor ok = opf_tensor_wrap(&(bool){true}, OPF_BOOL, 0, NULL);
    subject s = {.text = text,
                 .inputs = {&x, &y, TENSOR(data[2], OPF_F32, 2), TENSOR(data[3], OPF_F32, 3), &ok}};
    opf_graph *graph = parsed(text);
    run(&s, graph, &s.expected);
    const size_t usable = COUNT(passes) - (strstr(text, "/gpu") != NULL);
    for (size_t i = 0; i < usable; i++)
        opf_graph_free(transform_and_check(&s, parsed(text), passes[i]));
    for (int i = 0; i < 6; i++) /* and a random pipeline */
        graph = transform_and_check(&s, graph, passes[random_next(&seed) % usable]);
    opf_graph_free(graph);
    free(text);
}

static void passes_keep_the_bits_and_the_order_of_effects(void **state) {
    (void)state;
    const char *wanted = getenv("OPF_TEST_GRAPHS");
    const uint64_t count = wanted ? strtoull(wanted, NULL, 10) : 300;
    for (uint64_t seed = 0; seed < count; seed++)
        check_seed(seed);
}

int suite_properties(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_keep_the_bits_and_the_order_of_effects)};
    return RUN_TESTS(tests, COUNT(tests));
}
