/* Groups of threads whose tensors are on GPUs. */
#include "cuda/sharded.h"
#include "cuda/suites.h"

static void run_lengths(int size, const int *gpus) {
    crew *own = peers_new(size, gpus);
    const int64_t lengths[] = {0, 1, 1003, 70001};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        crew_load(own, i == 2 ? OPF_BF16 : OPF_F32, lengths[i], sum_attrs(size));
        crew_run_and_check(own);
    }
    crew_permute_and_check(own);
    check_sharded_calls(own, EVERY_RANK, gpus[0] != gpus[1] || !is_on_emulator());
    crew_free(own);
}

static void ranks_on_one_gpu_get_the_cpus_bits(void **state) {
    (void)state;
    run_lengths(3, (int[]){0, 0, 0});
}

static void need_two_peers(void) {
    int can = 0;
    if (gpu_count() < 2 || cudaDeviceCanAccessPeer(&can, 0, 1) != cudaSuccess || !can)
        skip();
}

static void ranks_on_several_gpus_get_the_cpus_bits(void **state) {
    (void)state;
    need_two_peers();
    run_lengths(3, (int[]){1, 0, 1});
}

/* More ranks than a merge asks for at once. */
static void seven_ranks_merge_in_rank_order(void **state) {
    (void)state;
    crew *own = peers_new(7, (int[7]){0});
    crew_load(own, OPF_F32, 1003, sum_attrs(7));
    crew_run_and_check(own);
    crew_free(own);
}

/* With each remainder of the four that a merge takes at once, and a tree that is two levels deep.
 */
static void many_ranks_merge_in_pairs(void **state) {
    (void)state;
    const int sizes[] = {4, 5, 6, 8, 13, 23};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        crew *own = peers_new(sizes[i], (int[MAX_CREW]){0});
        const sharded_op op = (sharded_op[]){SUM, NORM, SCATTER}[i % 3];
        check_sharded_call(own, EVERY_RANK, (sharded_call){op, OPF_F32, 1, .columns = 24});
        crew_free(own);
    }
}

static void memory_from_a_pool_reaches_the_peers(void **state) {
    (void)state;
    need_two_peers();
    crew *own = peers_new(2, (int[]){0, 1});
    crew_load(own, OPF_F32, 70001, sum_attrs(2));
    crew pooled = *own;
    opf_tensor tensors[2][2];
    for (int rank = 0; rank < 2; rank++) {
        tensors[rank][0] = pooled_copy_of(own->inputs[rank], rank);
        tensors[rank][1] = pooled_copy_of(own->outputs[rank], rank);
        pooled.inputs[rank] = &tensors[rank][0];
        pooled.outputs[rank] = &tensors[rank][1];
    }
    crew_run_and_check(&pooled);
    for (int i = 0; i < 4; i++) {
        ASSERT_OK(opf_sync(own->all->contexts[i / 2], &error));
        ASSERT_CUDA(cudaFree(tensors[i / 2][i % 2].data));
    }
    crew_free(own);
}

static void assert_all_fail(crew *own, opf_status status, const char *text) {
    team_run(own->all, crew_reduce, own);
    for (int rank = 0; rank < own->all->size; rank++)
        ASSERT_ERROR(&own->all->errors[rank], status, text);
}

static void reset(team *all, int rank, void *argument) {
    (void)argument;
    opf_group_reset(all->groups[rank], 60, &all->errors[rank]);
}

static void reset_all(crew *own) {
    team_run(own->all, reset, NULL);
    assert_team_succeeded(own->all);
}

static void a_group_outlives_disagreement_and_abort(void **state) {
    (void)state;
    crew *own = peers_new(2, (int[]){0, 0});
    crew_load(own, OPF_F32, 9, sum_attrs(2));
    own->attrs[1].merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_MAX;
    assert_all_fail(own, OPF_INVALID_ARGUMENT, "the ranks differ in merge_op");

    crew_load(own, OPF_F32, 9, sum_attrs(2));
    ASSERT_OK(opf_context_set_stream(own->all->contexts[1], cudaStreamPerThread, &error));
    assert_all_fail(own, OPF_INVALID_ARGUMENT, "rank 1 is on cudaStreamPerThread");
    ASSERT_OK(opf_context_set_stream(own->all->contexts[1], own->lanes[1].stream, &error));

    opf_group_abort(own->all->groups[1], "a test");
    assert_all_fail(own, OPF_CANCELLED, "rank 1 aborted the group: a test");
    reset_all(own);
    crew_load(own, OPF_F32, 9, sum_attrs(2));
    crew_run_and_check(own);
    crew_free(own);
}

static void each_collective_names_a_rank_that_differs_or_is_missing(void **state) {
    (void)state;
    crew *own = peers_new(2, (int[]){0, 0});
    for (sharded_op op = 0; op < SHARDED_OPS; op++) {
        sharded_call calls[] = {{op, OPF_F32, 1, .columns = 8},
                                {(op + 1) % SHARDED_OPS, OPF_F32, 1, .columns = 8}};
        try_sharded_calls(own, calls);
        for (int rank = 0; rank < 2; rank++)
            ASSERT_ERROR(&own->all->errors[rank], OPF_INVALID_ARGUMENT, "differ in op: rank 1 has");
        calls[0].timeout = 0.01;
        calls[1].instead = STAY_AWAY;
        try_sharded_calls(own, calls);
        ASSERT_ERROR(&own->all->errors[0], OPF_DEADLINE_EXCEEDED, "waiting for rank 1");
        reset_all(own);
    }
    check_odd_calls(own);
    crew_free(own);
}

static void ranks_on_the_cpu_and_a_gpu_are_refused(void **state) {
    (void)state;
    crew *own = peers_new(2, (int[]){0, 0});
    crew_load(own, OPF_F32, 9, sum_attrs(2));
    FREE_TENSORS(own->inputs[0], own->outputs[0]);
    own->inputs[0] = seeded(1, OPF_F32, SHAPE(9));
    own->outputs[0] = seeded(1, OPF_F32, SHAPE(9));
    ASSERT_OK(opf_context_new(CPU, &own->all->contexts[0], &error));
    crew_use_groups(own);
    assert_all_fail(own, OPF_INVALID_ARGUMENT, "rank 1 has cuda, but rank 0 has cpu");
    opf_context_free(own->all->contexts[0]);
    crew_free(own);
}

static void reduce_under_own_name(team *all, int rank, void *argument) {
    const crew *own = argument;
    opf_nccl_all_reduce_attrs attrs = OPF_NCCL_ALL_REDUCE_ATTRS_INIT;
    attrs.reduction = OPF_NCCL_ALL_REDUCE_REDUCTION_SUM;
    attrs.num_devices = all->size;
    attrs.shared_name = rank ? "weights" : "biases";
    opf_nccl_all_reduce(all->contexts[rank], own->inputs[rank], &attrs, own->outputs[rank],
                        &all->errors[rank]);
}

static void ranks_must_share_the_shared_name(void **state) {
    (void)state;
    crew *own = peers_new(2, (int[]){0, 0});
    crew_load(own, OPF_F32, 9, sum_attrs(2));
    team_run(own->all, reduce_under_own_name, own);
    for (int rank = 0; rank < 2; rank++)
        ASSERT_ERROR(&own->all->errors[rank], OPF_INVALID_ARGUMENT, "differ in shared_name");
    crew_free(own);
}

/* The last emulated GPU has none. */
static void gpus_without_peer_access_are_refused(void **state) {
    (void)state;
    need_two_peers();
    crew *own = peers_new(2, (int[]){0, gpu_count() - 1});
    crew_load(own, OPF_F32, 9, sum_attrs(2));
    assert_all_fail(own, OPF_UNAVAILABLE, "cuda:0 has no peer access to cuda:3");
    crew_free(own);
}

int suite_cuda_peers(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_on_one_gpu_get_the_cpus_bits),
        cmocka_unit_test(ranks_on_several_gpus_get_the_cpus_bits),
        cmocka_unit_test(seven_ranks_merge_in_rank_order),
        cmocka_unit_test(many_ranks_merge_in_pairs),
        cmocka_unit_test(memory_from_a_pool_reaches_the_peers),
        cmocka_unit_test(a_group_outlives_disagreement_and_abort),
        cmocka_unit_test(each_collective_names_a_rank_that_differs_or_is_missing),
        cmocka_unit_test(ranks_on_the_cpu_and_a_gpu_are_refused),
        cmocka_unit_test(ranks_must_share_the_shared_name),
        cmocka_unit_test(gpus_without_peer_access_are_refused), /* last: for the emulator only */
    };
    return RUN_TESTS(tests, COUNT(tests) - !is_on_emulator());
}
