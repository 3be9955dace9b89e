/* NCCL groups whose ranks disagree, are late or never come. All need two GPUs. */
#include "cuda/nccl_crew.h"
#include "cuda/sharded.h"
#include "cuda/suites.h"

#include <dirent.h>
#include <unistd.h>

#define BRIEFLY 0.2

static int thread_count(void) {
    struct dirent **names = NULL;
    const int count = scandir("/proc/self/task", &names, NULL, NULL);
    for (int i = 0; i < count; i++)
        free(names[i]);
    free(names);
    return count;
}

/* Once nothing holds them up, the threads that were left inside NCCL must clean up and end. */
static void assert_threads_end(int count_before) {
    for (int attempt = 0; is_on_emulator() && thread_count() > count_before; attempt++) {
        assert_true(attempt < 10000);
        usleep(1000);
    }
}

/* NVIDIA/nccl#1417. */
static void ranks_that_differ_are_told_how(void **state) {
    (void)state;
    crew *own = joined_new(2);
    crew_load(own, OPF_F32, 9, sum_attrs(2));
    own->inputs[1]->shape = own->outputs[1]->shape = (int64_t[]){8};
    team_run(own->all, call_and_wait, own);
    for (int rank = 0; rank < 2; rank++)
        ASSERT_ERROR(&own->all->errors[rank], OPF_INVALID_ARGUMENT,
                     "rank 1 has [8], but rank 0 has [9]");
    check_odd_calls(own);
    crew_load(own, OPF_F32, 9, sum_attrs(2));
    crew_run_and_check(own);
    crew_free(own);
}

static void each_collective_fails_if_a_rank_differs_or_is_missing(void **state) {
    (void)state;
    for (sharded_op op = 0; op < SHARDED_OPS; op++) {
        crew *own = joined_new(2);
        sharded_call calls[] = {{op, OPF_F32, 1, .columns = 8},
                                {(op + 1) % SHARDED_OPS, OPF_F32, 1, .columns = 8}};
        try_sharded_calls(own, calls);
        for (int rank = 0; rank < 2; rank++)
            ASSERT_ERROR(&own->all->errors[rank], OPF_INVALID_ARGUMENT, "differ in op: rank 1 has");
        check_sharded_call(own, EVERY_RANK, calls[0]);
        calls[0].timeout = BRIEFLY / 4;
        calls[1].instead = STAY_AWAY;
        try_sharded_calls(own, calls);
        ASSERT_ERROR(&own->all->errors[0], OPF_DEADLINE_EXCEEDED, "0.05 s waiting for rank 1");
        crew_free(own);
    }
}

/* The calls after it agree, and must not wipe out the evidence. */
static void known_calls_that_differ_fail_at_the_next_wait(void **state) {
    (void)state;
    crew *own = knowing_two_instances(2);
    const int64_t instances[][2] = {{0, 1}, {0, 0}, {1, 1}};
    for (size_t i = 0; i < 2 * COUNT(instances); i++) {
        own->attrs[i % 2].instance_key = instances[i / 2][i % 2];
        const opf_status status = call(own, (int)i % 2, NULL); /* from one thread: none waits */
        assert_true(status == OPF_OK || (i >= 2 && status == OPF_FAILED_PRECONDITION));
    }
    for (int rank = 0; rank < 2; rank++)
        ASSERT_FAILS(opf_sync(own->all->contexts[rank], &error), OPF_FAILED_PRECONDITION,
                     "made different collective calls: CollectiveReduce: the ranks differ in "
                     "instance_key: rank 1 has 1, but rank 0 has 0");
    crew_free(own);
}

static void a_known_call_beside_a_new_one_fails_on_both(void **state) {
    (void)state;
    crew *own = knowing_two_instances(2);
    own->attrs[0].instance_key = 2;
    team_run(own->all, call_and_wait, own);
    for (int rank = 0; rank < 2; rank++)
        ASSERT_ERROR(&own->all->errors[rank], OPF_FAILED_PRECONDITION,
                     "made different collective calls");
    crew_free(own);
}

static void assert_times_out(crew *own, int rank) {
    own->attrs[rank].timeout_seconds = BRIEFLY;
    call_and_wait(own->all, rank, own);
    ASSERT_ERROR(&own->all->errors[rank], OPF_DEADLINE_EXCEEDED, "timed out after 0.2 s");
}

/* NVIDIA/nccl#585. The missing rank comes in the end, when nothing of the other is left. */
static void a_rank_that_does_not_join_times_out(void **state) {
    (void)state;
    const int threads = thread_count();
    crew *own = members_new(2);
    ASSERT_FAILS(opf_group_join(own->all->groups[0], BRIEFLY, &error), OPF_DEADLINE_EXCEEDED,
                 "timed out after 0.2 s");
    opf_group_free(own->all->groups[0]);
    own->all->groups[0] = NULL;
    opf_group_join(own->all->groups[1], BRIEFLY, NULL);
    crew_free(own);
    assert_threads_end(threads);
}

/* At the first call NCCL is still connecting, and at a later one its kernel waits. */
static void a_rank_that_does_not_call_times_out(void **state) {
    (void)state;
    const int threads = thread_count();
    for (int is_known = 0; is_known <= 1; is_known++) {
        crew *own = joined_new(2);
        crew_load(own, OPF_F32, 1024, sum_attrs(2));
        if (is_known)
            crew_run_and_check(own);
        assert_times_out(own, 0);
        ASSERT_FAILS(call(own, 0, &error), OPF_DEADLINE_EXCEEDED, "timed out");
        ASSERT_FAILS(opf_group_reset(own->all->groups[0], 1, &error), OPF_UNIMPLEMENTED,
                     "free the group");
        opf_group_free(own->all->groups[0]);
        FREE_TENSORS(own->inputs[0], own->outputs[0]);
        own->all->groups[0] = NULL;
        own->inputs[0] = own->outputs[0] = NULL;
        own->attrs[1].timeout_seconds = BRIEFLY;
        if (!is_known)
            assert_true(call(own, 1, NULL) != OPF_OK);
        crew_free(own);
    }
    assert_threads_end(threads);
}

static void a_lent_communicator_that_is_still_connecting_times_out(void **state) {
    (void)state;
    const int threads = thread_count();
    crew *own = members_new(2);
    const lender nccl = lender_new(own, true);
    borrow_groups(own, &nccl);
    crew_load(own, OPF_F32, 9, sum_attrs(2));
    assert_times_out(own, 0);
    assert_times_out(own, 1); /* which lets the thread that rank 0 left in NCCL come out */
    assert_threads_end(threads);
    abort_all(&nccl);
    crew_free(own);
}

static void a_lent_communicator_is_left_for_its_owner_to_abort(void **state) {
    (void)state;
    crew *own = members_new(2);
    const lender nccl = lender_new(own, true);
    borrow_groups(own, &nccl);
    crew_load(own, OPF_F64, 777, sum_attrs(2));
    crew_run_and_check(own);
    assert_times_out(own, 0);
    abort_all(&nccl);
    ASSERT_CUDA(cudaStreamSynchronize(own->lanes[0].stream));
    ASSERT_FAILS(opf_sync(own->all->contexts[0], &error), OPF_DEADLINE_EXCEEDED, "timed out");
    crew_free(own);
}

static void a_timeout_comes_while_a_graph_holds_the_communicator(void **state) {
    (void)state;
    crew *own = joined_new(2);
    recording recordings[2];
    crew_load(own, OPF_F32, 500, sum_attrs(2));
    crew_run_and_check(own);
    own->attrs[0].timeout_seconds = BRIEFLY;
    record_all(own, recordings);
    ASSERT_CUDA(cudaGraphLaunch(recordings[0].runnable, own->lanes[0].stream));
    ASSERT_FAILS(opf_sync(own->all->contexts[0], &error), OPF_DEADLINE_EXCEEDED, "timed out");
    ASSERT_CUDA(cudaStreamSynchronize(own->lanes[0].stream));
    for (int rank = 0; rank < 2; rank++)
        recording_free(&recordings[rank]);
    crew_free(own);
}

/* PyTorch captures on one stream and launches on another. */
static void a_timeout_comes_in_whichever_stream_runs_the_graph(void **state) {
    (void)state;
    crew *own = joined_new(2);
    recording recordings[2];
    crew_load(own, OPF_F32, 500, sum_attrs(2));
    crew_run_and_check(own);
    own->attrs[0].timeout_seconds = BRIEFLY;
    record_all(own, recordings);
    lane other = lane_new(own->gpus[0]);
    ASSERT_CUDA(cudaGraphLaunch(recordings[0].runnable, other.stream));
    ASSERT_FAILS(opf_sync(other.context, &error), OPF_DEADLINE_EXCEEDED, "timed out");
    lane_free(&other);
    for (int rank = 0; rank < 2; rank++)
        recording_free(&recordings[rank]);
    crew_free(own);
}

static void a_disagreement_outlasts_calls_in_another_stream(void **state) {
    (void)state;
    crew *own = knowing_two_instances(2);
    lane others[] = {lane_new(own->gpus[0]), lane_new(own->gpus[1])};
    for (int round = 0; round < 2; round++) {
        for (int rank = 0; rank < 2; rank++) {
            opf_context *context = own->all->contexts[rank];
            own->attrs[rank].instance_key = round ? 0 : rank;
            if (round)
                ASSERT_OK(opf_context_set_stream(context, others[rank].stream, &error));
            call(own, rank, NULL); /* the second may know already */
            ASSERT_OK(opf_context_set_stream(context, own->lanes[rank].stream, &error));
        }
    }
    for (int rank = 0; rank < 2; rank++)
        assert_true(opf_sync(own->all->contexts[rank], NULL) != OPF_OK);
    for (int rank = 0; rank < 2; rank++)
        lane_free(&others[rank]);
    crew_free(own);
}

static void two_stuck_groups_both_time_out(void **state) {
    (void)state;
    crew *both[] = {joined_new(2), joined_new(2)};
    for (int i = 0; i < 2; i++) {
        crew_load(both[i], OPF_F32, 500, sum_attrs(2));
        crew_run_and_check(both[i]);
        both[i]->attrs[0].timeout_seconds = BRIEFLY;
    }
    for (int i = 0; i < 2; i++)
        ASSERT_OK(call(both[i], 0, &error));
    for (int i = 0; i < 2; i++)
        ASSERT_FAILS(opf_sync(both[i]->all->contexts[0], &error), OPF_DEADLINE_EXCEEDED,
                     "timed out");
    for (int i = 0; i < 2; i++)
        crew_free(both[i]);
}

static void call_or_abort(team *all, int rank, void *own) {
    if (rank == 0)
        call_and_wait(all, rank, own);
    else
        opf_group_abort(all->groups[0], "a test");
}

static void an_abort_ends_a_wait(void **state) {
    (void)state;
    crew *own = knowing_two_instances(2);
    own->attrs[0].instance_key = 2;
    team_run(own->all, call_or_abort, own);
    ASSERT_ERROR(&own->all->errors[0], OPF_CANCELLED, "aborted the group: a test");
    crew_free(own);
}

int suite_cuda_nccl_failures(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_that_differ_are_told_how),
        cmocka_unit_test(each_collective_fails_if_a_rank_differs_or_is_missing),
        cmocka_unit_test(known_calls_that_differ_fail_at_the_next_wait),
        cmocka_unit_test(a_known_call_beside_a_new_one_fails_on_both),
        cmocka_unit_test(a_rank_that_does_not_join_times_out),
        cmocka_unit_test(a_rank_that_does_not_call_times_out),
        cmocka_unit_test(a_lent_communicator_that_is_still_connecting_times_out),
        cmocka_unit_test(a_lent_communicator_is_left_for_its_owner_to_abort),
        cmocka_unit_test(a_timeout_comes_while_a_graph_holds_the_communicator),
        cmocka_unit_test(a_timeout_comes_in_whichever_stream_runs_the_graph),
        cmocka_unit_test(a_disagreement_outlasts_calls_in_another_stream),
        cmocka_unit_test(two_stuck_groups_both_time_out),
        cmocka_unit_test(an_abort_ends_a_wait),
    };
    need_nccl();
    return RUN_TESTS(tests, COUNT(tests));
}
