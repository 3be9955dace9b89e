/* Collectives in branches that run at once, and the caller's groups that they use. */
#include "graph/suites.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define SUM "group_size=2, merge_op=Add, final_op=Id"

/* Each branch has work before its sum. A rank makes one of the two slow. */
static const char text_format[] =
    "opforge 1\n"
    "func sum(work: f32[?], v: i32[1]) {\n"
    "  w = Gelu(work); s = CollectiveReduce(v) {" SUM ", group_key=%d}; return s }\n"
    "func f(early: f32[?], late: f32[?]) {\n"
    "  x, y = parallel_execute {\n"
    "    a = launch { w = Gelu(early); s = CollectiveReduce([1]) {" SUM "}; return s }\n"
    "    b = launch { s = call sum(late, [100]); return s }\n"
    "    return a, b }\n"
    "  return x, y }\n"
    "func replicated(slow: f32[?], quick: f32[?]) {\n"
    "  x0, x1, y0, y1 = replicate 2 (p = [slow, quick], q = [quick, slow]) {\n"
    "    x, y = call f(p, q); return x, y }\n"
    "  return x0, y0, x1, y1 }\n";

enum { SLOW = 1 << 18, RUNS = 8 };
static float work[SLOW];
static const int64_t slow_shape[] = {SLOW}, one[] = {1};

static opf_graph *graph_with_second_key(int key) {
    char text[sizeof text_format];
    snprintf(text, sizeof text, text_format, key);
    return parsed(text);
}

/* The operands of f on two ranks, one after the other. */
typedef struct operands {
    int32_t sums[4];
    opf_tensor tensors[8];
    const opf_tensor *inputs[4], *outputs[4];
} operands;

static void lay_out(operands *o) {
    for (int i = 0; i < 4; i++) {
        o->sums[i] = 0;
        o->tensors[i] = opf_tensor_wrap(work, OPF_F32, 1, i == 0 || i == 3 ? slow_shape : one);
        o->tensors[4 + i] = opf_tensor_wrap(&o->sums[i], OPF_I32, 1, one);
        o->inputs[i] = &o->tensors[i];
        o->outputs[i] = &o->tensors[4 + i];
    }
}

static void take_sums(operands *o) {
    for (int i = 0; i < 4; i++) {
        assert_int_equal(o->sums[i], i % 2 ? 200 : 2);
        o->sums[i] = 0;
    }
}

static void replicas_pair_the_same_statements(void **state) {
    (void)state;
    opf_graph *graph = graph_with_second_key(0);
    operands o;
    lay_out(&o);
    for (size_t inputs = 2; inputs <= 4; inputs += 2) {
        opf_prepared *prepared = NULL;
        ASSERT_OK(inputs == 2 ? opf_function_prepare(NULL, graph, "replicated", o.inputs, 2,
                                                     &prepared, &error)
                              : opf_function_prepare_parallel((opf_device[]){CPU, CPU}, 2, graph,
                                                              "f", o.inputs, 4, &prepared, &error));
        for (int run = 0; run < RUNS; run++) {
            ASSERT_OK(opf_prepared_run(prepared, o.inputs, inputs, o.outputs, 4, &error));
            take_sums(&o);
        }
        opf_prepared_free(prepared);
    }
    opf_graph_free(graph);
}

typedef struct caller {
    opf_group *group;
    opf_context *context;
    opf_prepared *prepared;
    const opf_tensor *const *inputs, *const *outputs;
    opf_status status;
} caller;

static void *run_as(void *argument) {
    caller *self = argument;
    self->status = opf_prepared_run(self->prepared, self->inputs, 2, self->outputs, 2, NULL);
    return NULL;
}

static void run_both(caller ranks[2], operands *o) {
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, run_as, &ranks[1]), 0);
    run_as(&ranks[0]);
    pthread_join(other, NULL);
    assert_true(ranks[0].status == OPF_OK && ranks[1].status == OPF_OK);
    take_sums(o);
}

/* One new group answers to the keys 0 and 1. */
static void regroup(caller ranks[2]) {
    opf_group *members[2];
    ASSERT_OK(opf_group_new_threads(2, members, &error));
    for (int rank = 0; rank < 2; rank++) {
        opf_group_free(ranks[rank].group);
        ranks[rank].group = members[rank];
        for (int key = 0; key < 2; key++)
            ASSERT_OK(opf_context_set_group(ranks[rank].context, key, members[rank], &error));
    }
}

static void start_callers(caller ranks[2], operands *o) {
    lay_out(o);
    for (size_t rank = 0; rank < 2; rank++) {
        ranks[rank] = (caller){.inputs = o->inputs + 2 * rank, .outputs = o->outputs + 2 * rank};
        ASSERT_OK(opf_context_new(CPU, &ranks[rank].context, &error));
    }
    regroup(ranks);
}

static void prepare_as(caller *self, const opf_graph *graph) {
    ASSERT_OK(
        opf_function_prepare(self->context, graph, "f", self->inputs, 2, &self->prepared, &error));
}

static void end_callers(caller ranks[2]) {
    for (int rank = 0; rank < 2; rank++) {
        opf_prepared_free(ranks[rank].prepared);
        opf_context_free(ranks[rank].context);
        opf_group_free(ranks[rank].group);
    }
}

static void the_callers_ranks_do_too_whatever_the_keys_and_after_regrouping(void **state) {
    (void)state;
    for (int key = 0; key < 2; key++) {
        opf_graph *graph = graph_with_second_key(key);
        caller ranks[2];
        operands o;
        start_callers(ranks, &o);
        for (int rank = 0; rank < 2; rank++)
            prepare_as(&ranks[rank], graph);
        for (int run = 0; run < RUNS; run++) {
            run_both(ranks, &o);
            if (run % 2)
                regroup(ranks);
        }
        end_callers(ranks);
        opf_graph_free(graph);
    }
}

static void keys_that_come_to_share_a_group_are_refused(void **state) {
    (void)state;
    opf_graph *graph = graph_with_second_key(1);
    caller ranks[2];
    operands o;
    start_callers(ranks, &o);
    ASSERT_OK(opf_context_set_group(ranks[0].context, 1, ranks[1].group, &error));
    prepare_as(&ranks[0], graph);
    regroup(ranks);
    ASSERT_FAILS(opf_prepared_run(ranks[0].prepared, o.inputs, 2, o.outputs, 2, &error),
                 OPF_FAILED_PRECONDITION, "the keys 0 and 1 now name one group");
    end_callers(ranks);
    opf_graph_free(graph);
}

/* One rank's branches meet the other's two groups in the opposite order. */
static void different_groups_do_not_wait_for_each_other(void **state) {
    (void)state;
    opf_graph *graphs[] = {graph_with_second_key(1),
                           parsed("opforge 1\nfunc f(p: f32[?], q: f32[?]) {\n"
                                  "b = CollectiveReduce([100]) {" SUM ", group_key=1}\n"
                                  "a = CollectiveReduce([1]) {" SUM "}; return a, b }")};
    caller ranks[2];
    operands o;
    opf_group *second[2];
    start_callers(ranks, &o);
    ASSERT_OK(opf_group_new_threads(2, second, &error));
    for (int rank = 0; rank < 2; rank++) {
        ASSERT_OK(opf_context_set_group(ranks[rank].context, 1, second[rank], &error));
        prepare_as(&ranks[rank], graphs[rank]);
    }
    run_both(ranks, &o);
    end_callers(ranks);
    for (int rank = 0; rank < 2; rank++) {
        opf_group_free(second[rank]);
        opf_graph_free(graphs[rank]);
    }
}

static void a_forked_child_is_refused_and_may_free_its_copy(void **state) {
    (void)state;
    opf_graph *graph = graph_with_second_key(0);
    caller ranks[2];
    operands o;
    start_callers(ranks, &o);
    for (int rank = 0; rank < 2; rank++)
        prepare_as(&ranks[rank], graph);
    const pid_t child = fork();
    if (child == 0) {
        run_as(&ranks[0]);
        end_callers(ranks);
        _exit(ranks[0].status != OPF_FAILED_PRECONDITION || o.sums[0] || o.sums[1]);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    run_both(ranks, &o);
    end_callers(ranks);
    opf_graph_free(graph);
}

int suite_branches(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replicas_pair_the_same_statements),
        cmocka_unit_test(the_callers_ranks_do_too_whatever_the_keys_and_after_regrouping),
        cmocka_unit_test(keys_that_come_to_share_a_group_are_refused),
        cmocka_unit_test(different_groups_do_not_wait_for_each_other),
        cmocka_unit_test(a_forked_child_is_refused_and_may_free_its_copy),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
