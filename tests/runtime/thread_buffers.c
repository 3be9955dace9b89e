/* The memory of collectives among threads: buffers that ranks share, and their stacks. */
#include "opforge/nn/ops.h"
#include "runtime/nn_call.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/ranks.h"

#include <math.h>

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

/* ---- Shares of one whole */

typedef struct common {
    int64_t each; /* elements of a share */
    float *whole;
    int shifted_rank; /* whose whole starts one share further on, or -1 */
} common;

/* All three are in place, and only the reduce-scatter changes the whole. */
static void scatter_and_gather(team *all, int rank, void *argument) {
    const common *shared = argument;
    float *start = shared->whole + (rank == shared->shifted_rank ? shared->each : 0);
    const opf_tensor *whole = TENSOR(start, OPF_F32, all->size * shared->each);
    const opf_tensor *share = TENSOR(start + rank * shared->each, OPF_F32, shared->each);
    opfnn_collective_reduce_scatter_attrs scatter = OPFNN_COLLECTIVE_REDUCE_SCATTER_ATTRS_INIT;
    opfnn_collective_gather_attrs gather = OPFNN_COLLECTIVE_GATHER_ATTRS_INIT;
    opfnn_collective_broadcast_attrs broadcast = OPFNN_COLLECTIVE_BROADCAST_ATTRS_INIT;
    scatter.group_size = gather.group_size = broadcast.group_size = all->size;
    scatter.merge_op = OPFNN_COLLECTIVE_REDUCE_SCATTER_MERGE_OP_ADD;
    scatter.final_op = OPFNN_COLLECTIVE_REDUCE_SCATTER_FINAL_OP_ID;
    opf_context *context = all->contexts[rank];
    opf_error *error = &all->errors[rank];
    if (opfnn_collective_gather(context, share, &gather, whole, error) == OPF_OK &&
        opfnn_collective_reduce_scatter(context, whole, &scatter, share, error) == OPF_OK)
        opfnn_collective_broadcast(context, whole, &broadcast, whole, error);
}

/* Three ranks start by staging, and eleven do not. */
static void ranks_may_share_one_whole_but_not_in_different_places(void **state) {
    (void)state;
    for (int trial = 0; trial < 4; trial++) {
        team *all = team_new(trial % 2 ? 11 : 3);
        common shared = {trial / 2 ? 5000 : 2, must_calloc(60000, sizeof(float)), -1};
        for (int64_t i = 0; i < all->size * shared.each; i++)
            shared.whole[i] = (float)i;
        team_run(all, scatter_and_gather, &shared);
        assert_team_succeeded(all);
        shared.shifted_rank = 1;
        team_run(all, scatter_and_gather, &shared);
        for (int rank = 0; rank < all->size; rank++)
            ASSERT_ERROR(&all->errors[rank], OPF_INVALID_ARGUMENT,
                         "rank 0 overlaps a buffer of rank 1, but must hold the same elements");
        for (int64_t i = 0; i < all->size * shared.each; i++)
            assert_true(shared.whole[i] == (float)(i * all->size));
        free(shared.whole);
        team_free(all);
    }
}

/* ---- A finish on rows */

/* The ranks share an input and a residual of ones, and a weight of twos. */
typedef struct norm {
    int64_t rows, columns;
    float *ones, *twos, *outputs; /* each rank's sum and y */
    bool writes_residual;
} norm;

static void sum_and_norm(team *all, int rank, void *argument) {
    const norm *n = argument;
    const int64_t count = n->rows * n->columns, shape[] = {n->rows, n->columns};
    const opf_tensor ones = opf_tensor_wrap(n->ones, OPF_F32, 2, shape);
    const opf_tensor sum = opf_tensor_wrap(n->outputs + count * 2 * rank, OPF_F32, 2, shape);
    const opf_tensor y = opf_tensor_wrap((float *)sum.data + count, OPF_F32, 2, shape);
    opfnn_collective_reduce_add_rms_norm_attrs attrs =
        OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM_ATTRS_INIT;
    attrs.group_size = all->size;
    attrs.epsilon = 0;
    opfnn_collective_reduce_add_rms_norm(
        all->contexts[rank], &ones, &ones, TENSOR(n->twos, OPF_F32, n->columns), &attrs,
        n->writes_residual && rank == 1 ? &ones : &sum, &y, &all->errors[rank]);
}

static void check_norm(team *all, int64_t rows, int64_t columns) {
    const size_t count = (size_t)(rows * columns);
    float *memory = must_calloc(count * (2 + 2 * (size_t)all->size), sizeof *memory);
    norm n = {rows, columns, memory, memory + count, memory + 2 * count, true};
    for (size_t i = 0; i < 2 * count; i++)
        memory[i] = i < count ? 1 : 2;
    team_run(all, sum_and_norm, &n);
    for (int rank = 0; all->size > 1 && rank < all->size; rank++)
        ASSERT_ERROR(&all->errors[rank], OPF_INVALID_ARGUMENT,
                     "rank 1 overlaps a buffer of rank 0, but must lie apart from it");
    n.writes_residual = false;
    team_run(all, sum_and_norm, &n);
    assert_team_succeeded(all);
    for (size_t i = 0; i < 2 * count * (size_t)all->size; i++)
        assert_true(fabsf(n.outputs[i] - (i / count % 2 ? 2 : (float)all->size + 1)) < 1e-6F);
    free(memory);
}

static void check_norms(int size, size_t stack_bytes) {
    team *all = team_new(size);
    all->stack_bytes = stack_bytes;
    check_norm(all, 2, 5);
    check_norm(all, 1, 9000);
    check_norm(all, 40, 300);
    team_free(all);
}

static void ranks_that_finish_rows_share_inputs_but_no_output(void **state) {
    (void)state;
    check_norms(2, 0);
    check_norms(3, 0);
    check_norms(15, 0);
}

/* ---- Stacks */

/* The deepest path there is: slices among threads, under a tile. */
static void a_call_fits_the_stack_that_the_manual_asks_for(void **state) {
    (void)state;
    team *all = team_new(2);
    all->stack_bytes = 64 << 10;
    assert_layer_is_right(all, layer_new(600001));
    team_free(all);
    check_norms(2, 64 << 10);
    check_norms(3, 64 << 10);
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
        cmocka_unit_test(ranks_may_share_one_whole_but_not_in_different_places),
        cmocka_unit_test(ranks_that_finish_rows_share_inputs_but_no_output),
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
