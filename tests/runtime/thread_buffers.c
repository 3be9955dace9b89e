/* The memory of an all-reduce among threads: buffers that ranks share, and their stacks. */
#include "runtime/nn_call.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/ranks.h"

enum { CHANNELS = 3 };

/* The ranks share all but their outputs: parts of ones, a bias of tens, a residual of hundreds. */
typedef struct layer {
    int64_t rows;
    float *parts, *residual, *outputs[2];
} layer;

static layer layer_new(int64_t rows) {
    const size_t length = (size_t)rows * CHANNELS;
    float *all = must_calloc(4 * length + 1, sizeof *all);
    for (size_t i = 0; i < 2 * length; i++)
        all[i] = i < length ? 1 : 100;
    return (layer){rows, all, all + length, {all + 2 * length + 1, all + 3 * length + 1}};
}

static void end_layer(team *all, int rank, void *argument) {
    static float bias[CHANNELS] = {10, 10, 10};
    const layer *shared = argument;
    opf_collective_reduce_bias_add_attrs attrs = OPF_COLLECTIVE_REDUCE_BIAS_ADD_ATTRS_INIT;
    attrs.group_size = all->size;
    opf_collective_reduce_bias_add(
        all->contexts[rank], TENSOR(shared->parts, OPF_F32, shared->rows, CHANNELS),
        TENSOR(bias, OPF_F32, CHANNELS), TENSOR(shared->residual, OPF_F32, shared->rows, CHANNELS),
        &attrs, TENSOR(shared->outputs[rank], OPF_F32, shared->rows, CHANNELS), &all->errors[rank]);
}

static void assert_layer_is_right(team *all, layer shared) {
    team_run(all, end_layer, &shared);
    assert_team_succeeded(all);
    for (int64_t i = 0; i < shared.rows * CHANNELS; i++)
        assert_true(shared.outputs[0][i] == 112 && shared.outputs[1][i] == 112);
    free(shared.parts);
}

static void one_rank_may_write_over_a_residual_that_all_share(void **state) {
    (void)state;
    team *all = team_new(2);
    for (int trial = 0; trial < 60; trial++) {
        layer shared = layer_new((int64_t[]){2, 100, 5000}[trial % 3]);
        shared.outputs[trial % 2] = shared.residual;
        assert_layer_is_right(all, shared);
    }
    team_free(all);
}

static void end_layer_with_shifted_residual(team *all, int rank, void *argument) {
    layer own = *(const layer *)argument;
    own.residual = rank ? own.outputs[0] - 1 : own.residual;
    end_layer(all, rank, &own);
}

static void an_output_on_part_of_a_peers_residual_is_refused(void **state) {
    (void)state;
    team *all = team_new(2);
    layer shared = layer_new(5);
    team_run(all, end_layer_with_shifted_residual, &shared);
    for (int rank = 0; rank < 2; rank++)
        ASSERT_ERROR(&all->errors[rank], OPF_INVALID_ARGUMENT,
                     "the output of rank 0 overlaps a buffer of rank 1");
    free(shared.parts);
    team_free(all);
}

/* The deepest path there is: slices among threads, under a tile. */
static void a_call_fits_the_stack_that_the_manual_asks_for(void **state) {
    (void)state;
    team *all = team_new(2);
    all->stack_bytes = 64 << 10;
    assert_layer_is_right(all, layer_new(600001));
    team_free(all);
}

static void run_tasks_here(void *user, size_t count, opf_task *task, void *argument) {
    (void)user;
    for (size_t i = 0; i < count; i++)
        task(argument, i);
}

static void call_on_rows(team *all, int rank, void *call) {
    nn_call_run(call, all->contexts[rank], &all->errors[rank]);
}

/* Padded rows, rows divided among threads, and one row that they share. */
static void kernels_on_rows_fit_that_stack_too(void **state) {
    (void)state;
    const size_t shapes[][2] = {{40, 3}, {100, 500}, {1, 50000}};
    team *all = team_new(1);
    all->stack_bytes = 64 << 10;
    ASSERT_OK(opf_context_set_threads(all->contexts[0], 2, &error));
    ASSERT_OK(opf_context_set_parallel_for(all->contexts[0], run_tasks_here, NULL, &error));
    for (size_t i = 0; i < COUNT(shapes); i++) {
        nn_call *call = nn_call_new(
            (nn_call){"Softmax", OPF_F64, .rows = shapes[i][0], .columns = shapes[i][1]});
        team_run(all, call_on_rows, call);
        assert_team_succeeded(all);
        nn_call_free(call);
    }
    team_free(all);
}

int suite_thread_buffers(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_rank_may_write_over_a_residual_that_all_share),
        cmocka_unit_test(an_output_on_part_of_a_peers_residual_is_refused),
    };
    return RUN_TESTS(tests, COUNT(tests));
}

/* Apart, because sanitizers need larger stacks. */
int suite_stack(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_fits_the_stack_that_the_manual_asks_for),
        cmocka_unit_test(kernels_on_rows_fit_that_stack_too),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
