/* CollectiveReduce among threads: results, disagreement and failure. */
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"
#include "support/ranks.h"

#include <sched.h>
#include <unistd.h>

/* One rank's call, in place. */
typedef struct request {
    opf_dtype dtype;
    int64_t length;
    void *data;
    opf_collective_reduce_attrs attrs;
    bool stays_away;
} request;

static request sum_of(int ranks, opf_dtype dtype, int64_t length, void *data) {
    request made = {dtype, length, data, OPF_COLLECTIVE_REDUCE_ATTRS_INIT, false};
    made.attrs.group_size = ranks;
    made.attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_ADD;
    made.attrs.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_ID;
    return made;
}

static bool make_call(team *all, int rank, const request *own) {
    const opf_tensor *tensor = TENSOR(own->data, own->dtype, own->length);
    return opf_collective_reduce(all->contexts[rank], tensor, &own->attrs, tensor,
                                 &all->errors[rank]) == OPF_OK;
}

static void make_requested_call(team *all, int rank, void *requests) {
    const request *own = (const request *)requests + rank;
    if (!own->stays_away)
        make_call(all, rank, own);
}

/* Rank r holds fills[r] at every place. */
static void assert_sum_of_fills(const float *fills, int ranks, int64_t length, float wanted) {
    team *all = team_new(ranks);
    request requests[MAX_RANKS];
    float *data = must_calloc((size_t)(ranks * length), sizeof *data);
    for (int64_t i = 0; i < ranks * length; i++)
        data[i] = fills[i / length];
    for (int rank = 0; rank < ranks; rank++)
        requests[rank] = sum_of(ranks, OPF_F32, length, data + rank * length);
    team_run(all, make_requested_call, requests);
    assert_team_succeeded(all);
    for (int64_t i = 0; i < ranks * length; i++)
        assert_true(data[i] == wanted);
    free(data);
    team_free(all);
}

/* pytorch/pytorch#129501 and vllm-project/vllm#57042: the order differed by rank, or by place. */
static void ranks_are_merged_in_order_at_every_place(void **state) {
    (void)state;
    assert_sum_of_fills((float[]){1e8F, 1, -1e8F}, 3, 1, 0);
    assert_sum_of_fills((float[]){1e8F, 1, -1e8F, 1}, 4, 5, 1);
    assert_sum_of_fills((float[]){1e8F, 1, -1e8F, 1}, 4, 300000, 1);
}

static void a_group_may_have_any_size(void **state) {
    (void)state;
    float fills[MAX_RANKS];
    for (int ranks = 1; ranks <= MAX_RANKS; ranks += ranks < 9 ? 1 : 31) {
        for (int rank = 0; rank < ranks; rank++)
            fills[rank] = (float)(2 * rank + 1);
        assert_sum_of_fills(fills, ranks, 3, (float)(ranks * ranks));
        assert_sum_of_fills(fills, ranks, 1031, (float)(ranks * ranks));
    }
    opf_group *none = NULL;
    ASSERT_FAILS(opf_group_new_threads(0, &none, &error), OPF_INVALID_ARGUMENT, "size is 0");
}

/* horovod/horovod#1699: summing in f16 overflows the first; dividing first loses the second. */
static void an_f16_mean_is_rounded_once(void **state) {
    (void)state;
    const uint16_t held[] = {0x7753 /* 30000 */, 0x0001 /* 2^-24 */};
    uint16_t data[4][2];
    request requests[4];
    for (int rank = 0; rank < 4; rank++) {
        memcpy(data[rank], held, sizeof held);
        requests[rank] = sum_of(4, OPF_F16, 2, data[rank]);
        requests[rank].attrs.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_DIV;
    }
    team *all = team_new(4);
    team_run(all, make_requested_call, requests);
    assert_team_succeeded(all);
    for (int rank = 0; rank < 4; rank++)
        assert_memory_equal(data[rank], held, sizeof held);
    team_free(all);
}

static void expect_total(team *all, int rank, int64_t key, int ranks, int32_t held, int32_t total) {
    request own = sum_of(ranks, OPF_I32, 1, &held);
    own.attrs.group_key = key;
    if (make_call(all, rank, &own) && held != total)
        all->errors[rank] = (opf_error){OPF_INTERNAL, "a wrong total"};
}

static void count_calls(team *all, int rank, void *unused) {
    (void)unused;
    for (int32_t call = 0; call < 10000; call++) {
        if (rank == 2 && call % 500 == 0)
            usleep(1000);
        expect_total(all, rank, 0, 3, call, 3 * call);
    }
}

/* deepspeedai/DeepSpeed#4048: a quick rank ran into a slow one's last call. */
static void calls_back_to_back_do_not_mix(void **state) {
    (void)state;
    team *all = team_new(3);
    team_run(all, count_calls, NULL);
    assert_team_succeeded(all);
    team_free(all);
}

static void share_two_cores(team *all, int rank, void *unused) {
    (void)unused;
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    for (int core = CPU_SETSIZE - 1; CPU_COUNT(&cores) > 2; core--)
        CPU_CLR(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    for (int call = 0; call < 1000; call++)
        expect_total(all, rank, 0, 5, rank, 10);
}

/* open-mpi/ompi#10426: ranks that only spin starve the one that they wait for. */
static void more_ranks_than_cores_get_through(void **state) {
    (void)state;
    team *all = team_new(5);
    team_run(all, share_two_cores, NULL);
    assert_team_succeeded(all);
    team_free(all);
}

static void use_both_groups(team *all, int rank, void *unused) {
    (void)unused;
    for (int call = 0; call < 200; call++) {
        expect_total(all, rank, 7, 2, rank, rank < 2 ? 1 : 5);
        expect_total(all, rank, 0, 4, rank, 6);
    }
}

static void several_groups_work_at_once(void **state) {
    (void)state;
    team *all = team_new(4);
    opf_group *pairs[4];
    ASSERT_OK(opf_group_new_threads(2, pairs, &error));
    ASSERT_OK(opf_group_new_threads(2, pairs + 2, &error));
    for (int rank = 0; rank < 4; rank++)
        ASSERT_OK(opf_context_set_group(all->contexts[rank], 7, pairs[rank], &error));
    team_run(all, use_both_groups, NULL);
    assert_team_succeeded(all);
    expect_total(all, 0, 8, 2, 0, 0);
    ASSERT_ERROR(&all->errors[0], OPF_NOT_FOUND, "no group for the key 8");
    for (int rank = 0; rank < 4; rank++)
        opf_group_free(pairs[rank]);
    team_free(all);
}

/* The first is NVIDIA/nccl#1417. */
static void every_rank_hears_what_differs_and_the_group_lives_on(void **state) {
    (void)state;
    const char *const messages[] = {
        "differ in shape: rank 1 has [9], but rank 0 has [8]",
        "differ in type T: rank 1 has i32, but rank 0 has f32",
        "differ in merge_op: rank 1 has Max, but rank 0 has Add",
        "differ in instance_key: rank 1 has 4, but rank 0 has 0",
        "the output of rank 0 overlaps a buffer of rank 1",
    };
    float data[2][9] = {{1}, {2}};
    team *all = team_new(2);
    for (size_t test = 0; test <= COUNT(messages); test++) {
        request requests[] = {sum_of(2, OPF_F32, 8, data[0]),
                              sum_of(2, test == 1 ? OPF_I32 : OPF_F32, test == 0 ? 9 : 8,
                                     test == 4 ? data[0] + 1 : data[1])};
        if (test == 2)
            requests[1].attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_MAX;
        requests[1].attrs.instance_key = test == 3 ? 4 : 0;
        team_run(all, make_requested_call, requests);
        for (int rank = 0; test < COUNT(messages) && rank < 2; rank++) {
            ASSERT_ERROR(&all->errors[rank], OPF_INVALID_ARGUMENT, messages[test]);
            assert_true(data[rank][0] == (float)(rank + 1));
        }
    }
    assert_team_succeeded(all);
    assert_true(data[0][0] == 3 && data[1][0] == 3);
    team_free(all);
}

static void reset_and_sum(team *all, int rank, void *unused) {
    (void)unused;
    if (opf_group_reset(all->groups[rank], 0, &all->errors[rank]) == OPF_OK)
        expect_total(all, rank, 0, all->size, 1, all->size);
}

static void a_timeout_names_the_missing_rank_and_a_reset_mends_the_group(void **state) {
    (void)state;
    float data[2] = {0};
    request requests[] = {sum_of(2, OPF_F32, 1, &data[0]), sum_of(2, OPF_F32, 1, &data[1])};
    requests[0].stays_away = true;
    requests[1].attrs.timeout_seconds = 0.05;
    team *all = team_new(2);
    team_run(all, make_requested_call, requests);
    ASSERT_ERROR(&all->errors[1], OPF_DEADLINE_EXCEEDED, "after 0.05 s waiting for rank 0, of 2");
    make_call(all, 0, &requests[0]); /* too late, and told so at once */
    ASSERT_ERROR(&all->errors[0], OPF_DEADLINE_EXCEEDED, "waiting for rank 0");

    ASSERT_FAILS(opf_group_reset(all->groups[0], 0.01, &error), OPF_DEADLINE_EXCEEDED, "rank 1");
    team_run(all, reset_and_sum, NULL);
    assert_team_succeeded(all);
    team_free(all);
}

typedef enum misdeed { WRONG_TYPE, WRONG_SIZE, ENDLESS_TIMEOUT, ABORT, LEAVE } misdeed;

static void misbehave_as_rank_two(team *all, int rank, void *argument) {
    const misdeed kind = *(const misdeed *)argument;
    int32_t held = 0;
    request own = sum_of(3, OPF_I32, 1, &held);
    if (rank == 2) {
        usleep(2000);
        own.dtype = kind == WRONG_TYPE ? OPF_I8 : OPF_I32;
        own.attrs.group_size += kind == WRONG_SIZE;
        own.attrs.timeout_seconds = kind == ENDLESS_TIMEOUT ? __builtin_inf() : 0;
    }
    if (rank == 2 && kind == ABORT) {
        opf_group_abort(all->groups[2], "out of data");
    } else if (rank == 2 && kind == LEAVE) {
        opf_group_free(all->groups[2]);
        all->groups[2] = NULL;
    } else {
        make_call(all, rank, &own);
    }
}

/* The others have the default timeout, which is longer than the test driver waits. */
static void a_rank_that_cannot_come_releases_the_others(void **state) {
    (void)state;
    const char *const messages[] = {
        [WRONG_TYPE] = "the call of rank 2 was refused: CollectiveReduce: T is i8",
        [WRONG_SIZE] = "group_size is 4, but the group has 3 ranks",
        [ENDLESS_TIMEOUT] = "the timeout is inf s",
        [ABORT] = "rank 2 aborted the group: out of data",
        [LEAVE] = "rank 2 has left the group",
    };
    team *all = team_new(3);
    for (misdeed kind = WRONG_TYPE; kind <= LEAVE; kind++) {
        team_run(all, reset_and_sum, NULL);
        assert_team_succeeded(all);
        team_run(all, misbehave_as_rank_two, &kind);
        ASSERT_ERROR(&all->errors[0], OPF_CANCELLED, messages[kind]);
        ASSERT_ERROR(&all->errors[1], OPF_CANCELLED, messages[kind]);
    }
    ASSERT_FAILS(opf_group_reset(all->groups[0], 0, &error), OPF_CANCELLED, "has left");
    team_free(all);
}

/* Each call's buffer is freed at once, so a peer that touched it late would be caught. */
static void race_against_timeouts(team *all, int rank, void *unused) {
    (void)unused;
    uint64_t random = (uint64_t)rank;
    for (int round = 0; round < 150; round++) {
        const int64_t length = round % 2 ? 3 : 6000;
        int32_t *data = must_calloc((size_t)length, sizeof *data);
        data[length - 1] = round;
        request own = sum_of(all->size, OPF_I32, length, data);
        own.attrs.timeout_seconds = 1e-6 * (double)(1 + random_next(&random) % 300);
        if (random_next(&random) % 4 == 0)
            usleep(random_next(&random) % 100);
        const bool is_wrong = make_call(all, rank, &own) && data[length - 1] != all->size * round;
        free(data);
        all->errors[rank] = (opf_error){is_wrong ? OPF_INTERNAL : OPF_OK, "a wrong total"};
        if (is_wrong || opf_group_reset(all->groups[rank], 20, &all->errors[rank]) != OPF_OK)
            return;
    }
}

static void a_call_that_races_its_timeout_fails_or_is_right(void **state) {
    (void)state;
    team *all = team_new(4);
    team_run(all, race_against_timeouts, NULL);
    assert_team_succeeded(all);
    team_free(all);
}

int suite_collectives(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_are_merged_in_order_at_every_place),
        cmocka_unit_test(a_group_may_have_any_size),
        cmocka_unit_test(an_f16_mean_is_rounded_once),
        cmocka_unit_test(calls_back_to_back_do_not_mix),
        cmocka_unit_test(more_ranks_than_cores_get_through),
        cmocka_unit_test(several_groups_work_at_once),
        cmocka_unit_test(every_rank_hears_what_differs_and_the_group_lives_on),
        cmocka_unit_test(a_timeout_names_the_missing_rank_and_a_reset_mends_the_group),
        cmocka_unit_test(a_rank_that_cannot_come_releases_the_others),
        cmocka_unit_test(a_call_that_races_its_timeout_fails_or_is_right),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
