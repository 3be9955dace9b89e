/* Whom the failure of an NCCL group names, among three ranks. Known calls only queue, so most of
 * these make them from one thread, and nobody is late by chance. */
#include "cuda/nccl_crew.h"
#include "cuda/sharded.h"
#include "cuda/suites.h"

#include <dlfcn.h>
#include <unistd.h>

enum { RANKS = 3 };

#define BRIEFLY 0.05

/* Until its stream can go no further. Emulated work runs only when it is asked about. */
static void let_run(const crew *own, int rank) {
    if (!is_on_emulator())
        usleep(200000);
    cudaStreamQuery(own->lanes[rank].stream);
}

static void queue_call(const crew *own, int rank) {
    ASSERT_OK(call(own, rank, &error));
    let_run(own, rank);
}

static void wait_for_stream(team *all, int rank, void *argument) {
    (void)argument;
    opf_sync(all->contexts[rank], &all->errors[rank]);
}

static void assert_others_fail(crew *own, int absent, opf_status status, const char *text) {
    team_run(own->all, wait_for_stream, NULL);
    for (int rank = 0; rank < RANKS; rank++)
        if (rank != absent)
            ASSERT_ERROR(&own->all->errors[rank], status, text);
}

static void leave(crew *own, int rank) {
    opf_group_free(own->all->groups[rank]);
    own->all->groups[rank] = NULL;
}

static void a_rank_that_does_not_call_is_named_alone_and_told(void **state) {
    (void)state;
    const char *wanted[] = {"timed out after 0.05 s waiting for rank 0, of 3 ranks",
                            "timed out after 0.05 s waiting for rank 1, of 3 ranks",
                            "timed out after 0.05 s waiting for rank 2, of 3 ranks"};
    for (int absent = 0; absent < RANKS; absent++) {
        crew *own = knowing_two_instances(RANKS);
        own->attrs[(absent + 1) % RANKS].timeout_seconds = BRIEFLY;
        queue_call(own, (absent + 1) % RANKS);
        queue_call(own, (absent + 2) % RANKS);
        assert_others_fail(own, absent, OPF_DEADLINE_EXCEEDED, wanted[absent]);
        ASSERT_FAILS(call(own, absent, &error), OPF_DEADLINE_EXCEEDED, wanted[absent]);
        crew_free(own);
    }
}

/* Its host has made the call, which waits behind another group's. */
static void a_rank_whose_gpu_is_held_up_is_named(void **state) {
    (void)state;
    crew *own = knowing_two_instances(RANKS), *other = knowing_two_instances(RANKS);
    ASSERT_OK(opf_context_set_stream(other->all->contexts[1], own->lanes[1].stream, &error));
    ASSERT_OK(call(other, 1, &error));
    own->attrs[2].timeout_seconds = BRIEFLY;
    for (int rank = 0; rank < RANKS; rank++)
        queue_call(own, rank);
    ASSERT_FAILS(opf_sync(own->all->contexts[2], &error), OPF_DEADLINE_EXCEEDED,
                 "waiting for rank 1, of 3 ranks");
    opf_group_abort(other->all->groups[1], "a test");
    for (int rank = 0; rank < RANKS; rank++)
        opf_group_abort(own->all->groups[rank], "a test");
    crew_free(other);
    crew_free(own);
}

static void a_rank_that_launches_its_graph_once_too_few_is_named(void **state) {
    (void)state;
    crew *own = knowing_two_instances(RANKS);
    recording recordings[RANKS];
    own->attrs[0].timeout_seconds = BRIEFLY;
    record_all(own, recordings);
    for (int launch = 0; launch < 3 * RANKS; launch++)
        if (launch != 2 * RANKS + 1)
            ASSERT_CUDA(cudaGraphLaunch(recordings[launch % RANKS].runnable,
                                        own->lanes[launch % RANKS].stream));
    for (int round = 0; round < 3 * RANKS; round++)
        let_run(own, round % RANKS);
    assert_others_fail(own, 1, OPF_DEADLINE_EXCEEDED, "waiting for rank 1, of 3 ranks");
    for (int rank = 0; rank < RANKS; rank++)
        recording_free(&recordings[rank]);
    crew_free(own);
}

/* The calls after it agree, and must not wipe out the evidence. */
static void a_rank_that_repeats_the_wrong_call_is_named(void **state) {
    (void)state;
    crew *own = knowing_two_instances(RANKS);
    const int64_t instances[][RANKS] = {{1, 1, 1}, {0, 0, 1}, {1, 1, 1}, {0, 0, 0}};
    for (size_t i = 0; i < RANKS * COUNT(instances); i++) {
        own->attrs[i % RANKS].instance_key = instances[i / RANKS][i % RANKS];
        ASSERT_OK(call(own, (int)(i % RANKS), &error));
    }
    for (int rank = 0; rank < RANKS; rank++)
        ASSERT_CUDA(cudaStreamSynchronize(own->lanes[rank].stream));
    assert_others_fail(own, EVERY_RANK, OPF_FAILED_PRECONDITION,
                       "differ in instance_key: rank 2 has 1, but rank 0 has 0");
    crew_free(own);
}

static void a_new_call_that_meets_a_known_one_is_explained(void **state) {
    (void)state;
    for (int is_alone = 0; is_alone <= 1; is_alone++) {
        crew *own = knowing_two_instances(RANKS);
        for (int rank = 0; rank < RANKS; rank++)
            own->attrs[rank].instance_key = (rank == 1) == is_alone ? 2 : 1;
        team_run(own->all, call_and_wait, own);
        for (int rank = 0; rank < RANKS; rank++)
            ASSERT_ERROR(&own->all->errors[rank], OPF_FAILED_PRECONDITION,
                         is_alone ? "instance_key: rank 1 has 2, but rank 0 has 1"
                                  : "instance_key: rank 1 has 1, but rank 0 has 2");
        crew_free(own);
    }
}

/* Rank 2's kernels are cut short, and send a slice that they have not merged. */
static void a_rank_that_goes_in_mid_call_causes_no_wrong_success(void **state) {
    (void)state;
    enum { ABORTS, HAS_BEGUN, HAS_QUEUED, HAS_LAUNCHED };
    for (int how = ABORTS; how <= HAS_LAUNCHED; how++) {
        crew *own = knowing_two_instances(RANKS);
        recording recordings[RANKS];
        crew_load(own, OPF_F32, 1003, sum_attrs(RANKS));
        record_all(own, recordings);
        if (how == HAS_LAUNCHED)
            ASSERT_CUDA(cudaGraphLaunch(recordings[2].runnable, own->lanes[2].stream));
        else
            ASSERT_OK(call(own, 2, &error));
        recording_free(&recordings[2]);
        if (how <= HAS_BEGUN)
            let_run(own, 2);
        if (how == ABORTS)
            opf_group_abort(own->all->groups[2], "a test");
        leave(own, 2);
        if (how == HAS_LAUNCHED) /* that news alone is not waited for */
            usleep(400000);
        for (int rank = 0; rank < 2; rank++)
            ASSERT_CUDA(cudaGraphLaunch(recordings[rank].runnable, own->lanes[rank].stream));
        assert_others_fail(own, 2, OPF_CANCELLED,
                           how == ABORTS ? "rank 2 aborted the group: a test" : "rank 2 has left");
        for (int rank = 0; rank < 2; rank++)
            recording_free(&recordings[rank]);
        crew_free(own);
    }
}

/* Its second call's mark runs before its first's. */
static void a_rank_that_used_two_streams_leaves_in_peace(void **state) {
    (void)state;
    crew *own = knowing_two_instances(RANKS);
    lane other = lane_new(own->gpus[2]);
    for (int rank = 0; rank < RANKS; rank++)
        ASSERT_OK(call(own, rank, &error));
    ASSERT_OK(opf_context_set_stream(own->all->contexts[2], other.stream, &error));
    for (int rank = 0; rank < RANKS; rank++)
        ASSERT_OK(call(own, rank, &error));
    ASSERT_CUDA(cudaStreamSynchronize(other.stream));
    ASSERT_OK(opf_context_set_stream(own->all->contexts[2], own->lanes[2].stream, &error));
    ASSERT_OK(opf_sync(own->all->contexts[2], &error));
    leave(own, 2);
    usleep(100000);
    for (int rank = 0; rank < 2; rank++)
        ASSERT_OK(opf_sync(own->all->contexts[rank], &error));
    lane_free(&other);
    crew_free(own);
}

static void a_rank_may_go_once_it_has_its_results(void **state) {
    (void)state;
    crew *own = knowing_two_instances(RANKS);
    crew_load(own, OPF_F32, 9, sum_attrs(RANKS));
    team_run(own->all, crew_reduce, own);
    for (int rank = 0; rank < RANKS; rank++)
        ASSERT_CUDA(cudaStreamSynchronize(own->lanes[rank].stream));
    leave(own, 2);
    usleep(700000); /* past the grace */
    assert_holds(own->all->contexts[0], own->outputs[0], own->wanted);
    leave(own, 0);
    assert_holds(own->all->contexts[1], own->outputs[1], own->wanted);
    ASSERT_FAILS(call(own, 1, &error), OPF_CANCELLED, "rank 2 has left the group");
    crew_free(own);
}

static void meet(team *all, int rank, void *argument) {
    (void)argument;
    opf_group_barrier(all->groups[rank], 60, &all->errors[rank]);
}

/* The transfers are over, though on the emulator the last mark has not run. */
static void a_rank_may_go_after_a_barrier(void **state) {
    (void)state;
    crew *own = knowing_two_instances(RANKS);
    for (int rank = 0; rank < RANKS; rank++)
        ASSERT_OK(call(own, rank, &error));
    team_run(own->all, meet, NULL);
    assert_team_succeeded(own->all);
    leave(own, 2);
    for (int rank = 0; rank < 2; rank++)
        ASSERT_OK(opf_sync(own->all->contexts[rank], &error));
    crew_free(own);
}

static void another_ranks_own_error_is_passed_on(void **state) {
    (void)state;
    crew *own = knowing_two_instances(RANKS);
    queue_call(own, 0);
    queue_call(own, 2);
    ASSERT_OK(opf_context_set_stream(own->all->contexts[1], cudaStreamPerThread, &error));
    ASSERT_FAILS(call(own, 1, &error), OPF_FAILED_PRECONDITION, "CollectiveReduce: the stream is");
    assert_others_fail(own, 1, OPF_CANCELLED, "rank 1 failed: the stream is cudaStreamPerThread");
    crew_free(own);
}

static lender lend_and_load(crew *own) {
    const lender nccl = lender_new(own, true);
    borrow_groups(own, &nccl);
    crew_load(own, OPF_F32, 9, sum_attrs(RANKS));
    return nccl;
}

static void a_lent_communicator_is_watched_from_its_first_call(void **state) {
    (void)state;
    crew *own = members_new(RANKS);
    const lender nccl = lend_and_load(own);
    crew_run_and_check(own);
    own->attrs[2].timeout_seconds = BRIEFLY;
    queue_call(own, 0);
    queue_call(own, 2);
    assert_others_fail(own, 1, OPF_DEADLINE_EXCEEDED, "waiting for rank 1, of 3 ranks");
    abort_all(&nccl);
    crew_free(own);
}

static void all_know_before_an_owner_can_abort_its_communicator(void **state) {
    (void)state;
    crew *own = members_new(RANKS);
    const lender nccl = lend_and_load(own);
    crew_run_and_check(own);
    opf_group_abort(own->all->groups[2], "a test");
    for (int rank = 0; rank < RANKS; rank++) {
        ASSERT_FAILS(call(own, rank, &error), OPF_CANCELLED, "rank 2 aborted the group: a test");
        assert_int_equal(nccl.abort(nccl.comms[rank]), 0);
    }
    crew_free(own);
}

static void a_lent_groups_first_call_is_refused_without_the_others(void **state) {
    (void)state;
    crew *own = members_new(RANKS);
    const lender nccl = lend_and_load(own);
    ASSERT_OK(opf_context_set_stream(own->all->contexts[0], cudaStreamPerThread, &error));
    ASSERT_FAILS(call(own, 0, &error), OPF_FAILED_PRECONDITION, "stream is cudaStreamPerThread");
    crew_free(own);
    abort_all(&nccl);
}

static void call_late_or_leave(team *all, int rank, void *own) {
    if (rank == 2) {
        leave(own, rank); /* which waits for its queued call */
        return;
    }
    usleep(100000);
    call_and_wait(all, rank, own);
    let_run(own, 2);
}

static void a_call_on_a_lent_communicator_goes_on_without_its_group(void **state) {
    (void)state;
    crew *own = members_new(RANKS);
    const lender nccl = lend_and_load(own);
    crew_run_and_check(own);
    queue_call(own, 2);
    team_run(own->all, call_late_or_leave, own);
    assert_team_succeeded(own->all);
    crew_free(own);
    abort_all(&nccl);
}

static void watch_for_leaks(bool does) {
    void (*change)(void) = NULL;
    *(void **)&change = dlsym(RTLD_DEFAULT, does ? "__lsan_enable" : "__lsan_disable");
    if (change)
        change();
}

static void a_graph_on_a_lent_communicator_goes_on_without_its_group(void **state) {
    (void)state;
    crew *own = members_new(RANKS);
    const lender nccl = lender_new(own, true);
    recording recordings[RANKS];
    watch_for_leaks(false); /* what the graph uses is kept for good */
    borrow_groups(own, &nccl);
    watch_for_leaks(true);
    crew_load(own, OPF_F32, 9, sum_attrs(RANKS));
    record_all(own, recordings);
    leave(own, 1);
    usleep(700000); /* past the grace */
    for (int rank = 0; rank < RANKS; rank++)
        ASSERT_CUDA(cudaGraphLaunch(recordings[rank].runnable, own->lanes[rank].stream));
    for (int rank = 0; rank < RANKS; rank++) {
        assert_holds(own->all->contexts[rank], own->outputs[rank], own->wanted);
        recording_free(&recordings[rank]);
    }
    crew_free(own);
    abort_all(&nccl);
}

/* tests/collectives/watching.c kills real processes, and knows which. */
static void a_death_ends_a_wait(void **state) {
    (void)state;
    crew *own = knowing_two_instances(RANKS);
    queue_call(own, 0);
    assert_int_equal(cut_connections(OF_ANOTHER_RANK), RANKS - 1);
    ASSERT_FAILS(opf_sync(own->all->contexts[0], &error), OPF_CANCELLED, " has died");
    crew_free(own);
}

static void a_group_works_without_a_watch(void **state) {
    (void)state;
    const char *settings[][3] = {{"OPF_NCCL_WATCH", "0", "1"},
                                 {"NCCL_SOCKET_IFNAME", "=no-such-interface", "lo"}};
    for (size_t i = 0; i < COUNT(settings); i++) {
        setenv(settings[i][0], settings[i][1], 1);
        crew *own = knowing_two_instances(RANKS);
        setenv(settings[i][0], settings[i][2], 1);
        assert_int_equal(cut_connections(OF_NOBODY), 0);
        own->attrs[1].instance_key = 2;
        own->attrs[0].timeout_seconds = i ? 60 : BRIEFLY;
        const size_t kernels = emulator_count("emulator_kernels");
        ASSERT_OK(call(own, 0, &error));
        assert_int_equal(emulator_count("emulator_kernels") - kernels, 3); /* and no marks */
        if (i) {
            ASSERT_OK(call(own, 2, &error));
            ASSERT_FAILS(call(own, 1, &error), OPF_FAILED_PRECONDITION,
                         "rank 1 made a barrier or a new call");
        } else {
            ASSERT_FAILS(opf_sync(own->all->contexts[0], &error), OPF_DEADLINE_EXCEEDED,
                         "waiting for the other ranks, of 3 ranks");
        }
        crew_free(own);
    }
}

int suite_cuda_nccl_names(void) {
    enum { ONLY_EMULATED = 2 }; /* the last, which take all the sockets for the group's */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_that_does_not_call_is_named_alone_and_told),
        cmocka_unit_test(a_rank_whose_gpu_is_held_up_is_named),
        cmocka_unit_test(a_rank_that_launches_its_graph_once_too_few_is_named),
        cmocka_unit_test(a_rank_that_repeats_the_wrong_call_is_named),
        cmocka_unit_test(a_new_call_that_meets_a_known_one_is_explained),
        cmocka_unit_test(a_rank_that_goes_in_mid_call_causes_no_wrong_success),
        cmocka_unit_test(a_rank_that_used_two_streams_leaves_in_peace),
        cmocka_unit_test(a_rank_may_go_once_it_has_its_results),
        cmocka_unit_test(a_rank_may_go_after_a_barrier),
        cmocka_unit_test(another_ranks_own_error_is_passed_on),
        cmocka_unit_test(a_lent_communicator_is_watched_from_its_first_call),
        cmocka_unit_test(all_know_before_an_owner_can_abort_its_communicator),
        cmocka_unit_test(a_lent_groups_first_call_is_refused_without_the_others),
        cmocka_unit_test(a_call_on_a_lent_communicator_goes_on_without_its_group),
        cmocka_unit_test(a_graph_on_a_lent_communicator_goes_on_without_its_group),
        cmocka_unit_test(a_death_ends_a_wait),
        cmocka_unit_test(a_group_works_without_a_watch),
    };
    need_nccl();
    return RUN_TESTS(tests, COUNT(tests) - (is_on_emulator() ? 0 : ONLY_EMULATED));
}
