/* Ranks that disagree, fail, stay away or leave. */
#include "collectives/repeat.h"
#include "collectives/scenario.h"
#include "opforge/nn/ops.h"
#include "support/numbers.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static void reset_and_sum(player *self) {
    CHECK_OK(self, opf_group_reset(self->group, 120, &self->error));
    CHECK_OK(self, checked_sum(self, 70000, 1, 120));
}

/* Through a second group, which works while the first has failed. */
static void wait_for_all(player *self) {
    int32_t held = 0;
    opf_collective_reduce_attrs attrs = sum_attrs(self);
    attrs.group_key = SPARE_KEY;
    CHECK_OK(self, reduce(self, &attrs, OPF_I32, 1, &held));
}

static opf_status permute(player *self, int32_t *pairs, int64_t rows, int64_t columns) {
    float held = 1;
    opf_collective_permute_attrs attrs = OPF_COLLECTIVE_PERMUTE_ATTRS_INIT;
    attrs.group_size = self->size;
    const opf_tensor *tensor = TENSOR(&held, OPF_F32, 1);
    return opf_collective_permute(self->context, tensor, TENSOR(pairs, OPF_I32, rows, columns),
                                  &attrs, tensor, &self->error);
}

/* NVIDIA/nccl#1417. */
static void lengths_that_differ(player *self) {
    float data[9] = {1};
    CHECK_FAILS(self, sum(self, OPF_F32, 8 + self->rank, data), OPF_INVALID_ARGUMENT,
                "differ in shape: rank 1 has [9], but rank 0 has [8]");
    CHECK(self, data[0] == 1);
}

static void every_rank_hears_what_differs(player *self) {
    enum { LONG = 400000 };
    const bool is_odd = self->rank == 2;
    float *data = must_calloc(LONG, sizeof *data);
    data[0] = 1;
#define CHECK_DIFFER(call, text) CHECK_FAILS(self, call, OPF_INVALID_ARGUMENT, "differ in " text)
    CHECK_DIFFER(sum(self, OPF_F32, is_odd ? LONG : 1, data),
                 "shape: rank 2 has [400000], but rank 0 has [1]");
    CHECK_DIFFER(sum(self, OPF_F32, is_odd ? 0 : LONG, data), "shape: rank 2 has [0]");
    CHECK_DIFFER(sum(self, is_odd ? OPF_I32 : OPF_F32, LONG, data),
                 "type T: rank 2 has i32, but rank 0 has f32");
    opf_collective_reduce_attrs attrs = sum_attrs(self);
    attrs.instance_key = is_odd ? 4 : 0;
    CHECK_DIFFER(reduce(self, &attrs, OPF_F32, 1, data), "instance_key: rank 2 has 4");
    attrs = sum_attrs(self);
    attrs.merge_op = is_odd ? OPF_COLLECTIVE_REDUCE_MERGE_OP_MAX : attrs.merge_op;
    CHECK_DIFFER(reduce(self, &attrs, OPF_F32, 1, data), "merge_op: rank 2 has Max");
    CHECK_DIFFER(is_odd ? permute(self, (int32_t[]){0, 1}, 1, 2) : sum(self, OPF_F32, 1, data),
                 "op: rank 2 has CollectivePermute, but rank 0 has CollectiveReduce");
    CHECK_DIFFER(permute(self, (int32_t[]){0, is_odd ? 2 : 1}, 1, 2),
                 "source_target_pairs: rank 2");
    fesetround(is_odd ? FE_UPWARD : FE_TONEAREST);
    CHECK_DIFFER(sum(self, OPF_F32, 1, data), "floating-point rounding or flushing: rank 2");
    fesetround(FE_TONEAREST);
    CHECK(self, data[0] == 1);
    free(data);
    CHECK_OK(self, checked_sum(self, LONG, 0, 120));
}

static opf_status gather(player *self, float *input, int64_t rows, float *output) {
    opfnn_collective_gather_attrs attrs = OPFNN_COLLECTIVE_GATHER_ATTRS_INIT;
    attrs.group_size = self->size;
    return opfnn_collective_gather(self->context, TENSOR(input, OPF_F32, rows), &attrs,
                                   TENSOR(output, OPF_F32, rows * self->size), &self->error);
}

static opf_status scatter(player *self, float *input, int64_t rows, float *output) {
    opfnn_collective_reduce_scatter_attrs attrs = OPFNN_COLLECTIVE_REDUCE_SCATTER_ATTRS_INIT;
    attrs.group_size = self->size;
    attrs.merge_op = OPFNN_COLLECTIVE_REDUCE_SCATTER_MERGE_OP_ADD;
    attrs.final_op = OPFNN_COLLECTIVE_REDUCE_SCATTER_FINAL_OP_ID;
    return opfnn_collective_reduce_scatter(self->context, TENSOR(input, OPF_F32, rows), &attrs,
                                           TENSOR(output, OPF_F32, rows / self->size),
                                           &self->error);
}

static opf_status broadcast(player *self, float *held, int64_t root) {
    opfnn_collective_broadcast_attrs attrs = OPFNN_COLLECTIVE_BROADCAST_ATTRS_INIT;
    attrs.group_size = self->size;
    attrs.root = root;
    const opf_tensor *tensor = TENSOR(held, OPF_F32, 1);
    return opfnn_collective_broadcast(self->context, tensor, &attrs, tensor, &self->error);
}

/* Every pair of kinds, and each kind in two lengths, as mail and in chunks. */
static void no_two_kinds_of_call_are_confused(player *self) {
    const bool is_odd = self->rank == 2;
    for (size_t pair = 0; pair < (size_t)CALL_KINDS * CALL_KINDS; pair++) {
        const call_kind *usual = &call_kinds[pair / CALL_KINDS],
                        *odd = &call_kinds[pair % CALL_KINDS];
        const int64_t length = (pair + is_odd) % 2 ? 30000 : 30;
        char wanted[120] = "differ in shape: rank 2 has";
        if (usual != odd)
            snprintf(wanted, sizeof wanted, "op: rank 2 has %s, but rank 0 has %s", odd->name,
                     usual->name);
        if (pair + 1 < (size_t)CALL_KINDS * CALL_KINDS) /* barriers have no length */
            CHECK_FAILS(self, (is_odd ? odd : usual)->call(self, length, 0, 120),
                        OPF_INVALID_ARGUMENT, wanted);
        CHECK_OK(self, odd->call(self, 3000, (int)pair, 120));
    }
}

static void ranks_that_differ_in_root_share_or_order(player *self) {
    const bool is_odd = self->rank == 2;
    float data[12] = {1, 1, 1, 1, 1, 1}, results[6] = {0}, held = (float)self->rank;
    CHECK_DIFFER(broadcast(self, &held, is_odd), "root: rank 2 has 1, but rank 0 has 0");
    CHECK_DIFFER(gather(self, data, 1 + is_odd, results), "shape: rank 2 has [2]");
    CHECK_DIFFER(scatter(self, data, is_odd ? 6 : 3, results), "shape: rank 2 has [6]");
    fesetround(is_odd ? FE_UPWARD : FE_TONEAREST);
    CHECK_DIFFER(scatter(self, data, 3, results), "floating-point rounding or flushing: rank 2");
    fesetround(FE_TONEAREST);
    opf_collective_reduce_attrs attrs = sum_attrs(self);
    attrs.order = is_odd ? OPF_COLLECTIVE_REDUCE_ORDER_PAIRS : attrs.order;
    CHECK_DIFFER(reduce(self, &attrs, OPF_F32, 1, data), "order: rank 2 has Pairs");
    CHECK(self, held == (float)self->rank && data[0] == 1 && results[0] == 0);
}

/* The third is the remembered call, and must merge new values. */
static void sum_three_times(player *self, const opf_collective_reduce_attrs *attrs,
                            const opf_tensor *held) {
    for (int turn = 1; turn <= 3; turn++) {
        float *data = held->data;
        data[0] = data[3] = (float)(turn + self->rank);
        CHECK_OK(self, opf_collective_reduce(self->context, held, attrs, held, &self->error));
        CHECK(self, data[0] == (float)(2 * turn + 1) && data[3] == data[0]);
    }
}

static void a_repeated_call_is_checked_again_if_anything_changes(player *self) {
    const bool is_odd = self->rank == 1;
    float data[8] = {0};
    int64_t shape[] = {4, 1};
    opf_tensor held = opf_tensor_wrap(data, OPF_F32, 1, shape);
    opf_collective_reduce_attrs attrs = sum_attrs(self);
#define AGAIN(output) opf_collective_reduce(self->context, &held, &attrs, output, &self->error)
#define CHECK_SEEN(field, type, other, text)  \
    do {                                      \
        sum_three_times(self, &attrs, &held); \
        const type before = (field);          \
        (field) = is_odd ? (other) : before;  \
        CHECK_DIFFER(AGAIN(&held), text);     \
        (field) = before;                     \
    } while (0)
    CHECK_SEEN(shape[0], int64_t, 3, "shape: rank 1 has [3], but rank 0 has [4]");
    CHECK_SEEN(held.rank, int, 2, "shape: rank 1 has [4,1]");
    CHECK_SEEN(held.dtype, opf_dtype, OPF_I32, "type T: rank 1 has i32");
    CHECK_SEEN(attrs.instance_key, int64_t, 7, "instance_key: rank 1 has 7");
    sum_three_times(self, &attrs, &held);
    fesetround(is_odd ? FE_UPWARD : FE_TONEAREST);
    CHECK_DIFFER(AGAIN(&held), "floating-point rounding or flushing: rank 1");
    fesetround(FE_TONEAREST);

    sum_three_times(self, &attrs, &held);
    CHECK_OK(self, AGAIN(TENSOR(data + 4, OPF_F32, 4)));
    CHECK(self, data[0] == 7 && data[4] == 14);
    for (int turn = 0; turn < 3; turn++) {
        data[0] = data[1] = (float)(turn + self->rank);
        CHECK_OK(self, scatter(self, data, 2, data + 4));
        CHECK(self, data[4] == (float)(2 * turn + 1));
    }

    sum_three_times(self, &attrs, &held);
    wait_for_all(self);
    if (is_odd)
        CHECK_FAILS(self, AGAIN(TENSOR(data + 1, OPF_F32, 4)), OPF_INVALID_ARGUMENT, "overlap");
    else
        CHECK(self, AGAIN(&held) != OPF_OK && strstr(self->error.message, "rank 1"));
    reset_and_sum(self);
}

/* More calls than are remembered. Their shapes have one hash, which must decide nothing. */
static void calls_that_take_turns_each_keep_their_own_plan(player *self) {
    enum { SHAPES = 6, MOST = 6 * 33 + 1, ROOM = 4 * MOST };
    float data[ROOM];
    const opf_collective_reduce_attrs attrs = sum_attrs(self);
    for (int turn = 0; turn < 12 * SHAPES; turn++) {
        const int rows = 1 + turn / (1 + turn / 24) % SHAPES, columns = MOST - 33 * rows;
        const opf_tensor *held = TENSOR(data, OPF_F32, rows, columns);
        for (int i = 0; i < ROOM; i++)
            data[i] = (float)(turn + self->rank);
        CHECK_OK(self, opf_collective_reduce(self->context, held, &attrs, held, &self->error));
        for (int i = 0; i < ROOM; i++)
            CHECK(self, data[i] == (float)(i < rows * columns ? 2 * turn + 1 : turn + self->rank));
    }
}

/* As the typed function of a user's native op does, whose body calls CollectivePermute. */
static void an_op_is_not_remembered_by_a_plan_of_its_body(player *self) {
    static const opf_op wrapper = {.name = "Wrapper"};
    const opf_call_facts facts = {.op = &wrapper};
    for (int turn = 0; turn < 4; turn++) {
        CHECK(self, !opf_repeat_call(self->context, 0, &facts, &(opf_status){0}, &self->error));
        CHECK_OK(self, call_kinds[4].call(self, 8, turn, 0));
        opf_end_repeatable();
    }
}

static void wrong_shares_and_roots_are_refused(player *self) {
    float data[8] = {0}, *other = data + (self->rank ? 0 : 2);
#define CHECK_REFUSED(call, text)                        \
    CHECK_FAILS(self, call, OPF_INVALID_ARGUMENT, text); \
    CHECK_OK(self, opf_group_reset(self->group, 120, &self->error))
    CHECK_REFUSED(scatter(self, data, 3, data + 4),
                  "input is [3], but its axis 0 must be a multiple of group_size, which is 2");
    CHECK_REFUSED(gather(self, other, 2, data),
                  self->rank ? "input lies on share 0 of output, but rank 1 may use only share 1"
                             : "input lies on share 1 of output, but rank 0 may use only share 0");
    CHECK_REFUSED(scatter(self, data, 4, other), "output lies on share");
    CHECK_REFUSED(gather(self, data + 1, 2, data), "overlaps");
    CHECK_REFUSED(scatter(self, data + 1, 4, data), "overlaps");
    /* A share of 12 bytes that starts 4 early is a whole number of shares in, modulo 2^64. */
    CHECK_REFUSED(gather(self, data, 3, data + 1), "overlaps");
    CHECK_REFUSED(scatter(self, data + 1, 6, data), "overlaps");
    CHECK_REFUSED(broadcast(self, data, 2), "root is 2, but the ranks run from 0 to 1");
    CHECK_REFUSED(broadcast(self, data, -1), "root is -1");
    CHECK_FAILS(self, opf_group_barrier(self->group, self->rank ? -1 : 120, &self->error),
                self->rank ? OPF_INVALID_ARGUMENT : OPF_CANCELLED, "the timeout is -1 s");
}

/* Rank 1 stays away from a small and a large call of each kind: late, aborting, and then gone. */
static void each_kind_of_call_names_the_missing_rank(player *self) {
    for (int number = 0; number < 2 * CALL_KINDS; number++) {
        const call_kind *kind = &call_kinds[number % CALL_KINDS];
        const int64_t length = number < CALL_KINDS ? 8 : 70000;
        if (self->rank == 0)
            CHECK_FAILS(self, kind->call(self, length, number, 0.002), OPF_DEADLINE_EXCEEDED,
                        "waiting for rank 1");
        wait_for_all(self);
        CHECK_OK(self, opf_group_reset(self->group, 120, &self->error));
        wait_for_all(self); /* or the abort might end the other's reset */
        if (self->rank == 1)
            opf_group_abort(self->group, "no data");
        else
            CHECK_FAILS(self, kind->call(self, length, number, 3600), OPF_CANCELLED,
                        "rank 1 aborted the group: no data");
        wait_for_all(self);
        CHECK_OK(self, opf_group_reset(self->group, 120, &self->error));
        CHECK_OK(self, kind->call(self, length, number, 120));
    }
    if (self->rank == 1) {
        opf_group_free(self->group);
        self->group = NULL;
    }
    for (size_t kind = 0; self->group && kind < CALL_KINDS; kind++)
        CHECK_FAILS(self, call_kinds[kind].call(self, 70000, 0, 3600), OPF_CANCELLED,
                    "rank 1 has left the group");
}

static void wrong_pairs_are_refused(player *self) {
    static const struct {
        int32_t pairs[4];
        int64_t rows, columns;
        const char *message;
    } cases[] = {
        {{0, 1, 0, 0}, 2, 2, "has the source 0 twice"},
        {{0, 1, 1, 1}, 2, 2, "has the target 1 twice"},
        {{0, 1, 1, 2}, 2, 2, "row 1 of source_target_pairs has the target 2, but the ranks run"},
        {{-1, 1}, 1, 2, "has the source -1"},
        {{0, 1, 0}, 1, 3, "is [1,3], but must have 2 columns"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK_FAILS(self, permute(self, (int32_t *)cases[i].pairs, cases[i].rows, cases[i].columns),
                    OPF_INVALID_ARGUMENT, cases[i].message);
        CHECK_OK(self, opf_group_reset(self->group, 120, &self->error));
    }
}

static void a_refused_call_releases_the_others(player *self) {
    int32_t held = 0;
    CHECK_FAILS(self, sum(self, self->rank == 1 ? OPF_I8 : OPF_I32, 1, &held),
                self->rank == 1 ? OPF_INVALID_ARGUMENT : OPF_CANCELLED, "T is i8");
    CHECK_FAILS(self, sum(self, OPF_I32, 1, &held), OPF_CANCELLED,
                "the call of rank 1 was refused");
    wait_for_all(self);
    reset_and_sum(self);
}

static void *abort_soon(void *group) {
    usleep(20000);
    opf_group_abort(group, "out of data");
    return NULL;
}

/* Rank 2 makes no call. First a rank that is waiting is aborted, and then rank 2 itself. */
static void any_thread_can_abort(player *self) {
    for (int aborted = 1; aborted <= 2; aborted++) {
        pthread_t thread;
        const bool is_aborted = self->rank == aborted;
        if (is_aborted)
            CHECK(self, pthread_create(&thread, NULL, abort_soon, self->group) == 0);
        if (self->rank < 2) {
            CHECK_FAILS(self, checked_sum(self, 70000, 0, 3600), OPF_CANCELLED, "out of data");
            CHECK(self, strstr(self->error.message, aborted == 1 ? "rank 1 aborted" : "rank 2"));
        }
        if (is_aborted)
            pthread_join(thread, NULL);
        wait_for_all(self);
        reset_and_sum(self);
    }
}

typedef struct pest {
    opf_group *group;
    atomic_bool may_stop;
} pest;

static void *abort_again_and_again(void *argument) {
    const pest *own = argument;
    for (int tries = 0; tries < 5000 && !own->may_stop; tries++)
        abort_soon(own->group);
    return NULL;
}

static void an_abort_ends_a_reset(player *self) {
    if (self->rank == 0) {
        pthread_t thread;
        pest own = {self->group, false};
        CHECK(self, pthread_create(&thread, NULL, abort_again_and_again, &own) == 0);
        CHECK_FAILS(self, opf_group_reset(self->group, 120, &self->error), OPF_CANCELLED,
                    "aborted");
        own.may_stop = true;
        pthread_join(thread, NULL);
    }
    wait_for_all(self);
    reset_and_sum(self);
}

static void a_timeout_names_the_missing_rank(player *self) {
    if (self->rank == 1) {
        CHECK_FAILS(self, checked_sum(self, 70000, 0, 0.02), OPF_DEADLINE_EXCEEDED,
                    "after 0.02 s waiting for rank 0, of 2 ranks");
        CHECK_FAILS(self, opf_group_reset(self->group, 0.01, &self->error), OPF_DEADLINE_EXCEEDED,
                    "waiting for rank 0");
    }
    wait_for_all(self);
    reset_and_sum(self);
}

static void a_rank_that_leaves_is_named(player *self) {
    CHECK_OK(self, checked_sum(self, 300000, 0, 120)); /* which its leaving must not spoil */
    if (self->rank == 1) {
        opf_group_free(self->group);
        self->group = NULL;
        return;
    }
    CHECK_FAILS(self, checked_sum(self, 1, 0, 3600), OPF_CANCELLED, "has left the group");
    CHECK_FAILS(self, opf_group_reset(self->group, 3600, &self->error), OPF_CANCELLED,
                "rank 1 has left the group");
}

/* Calls fail at every stage, by timeouts and aborts. None may be wrong, nor spoil a later one. */
static void failures_at_random_moments(player *self) {
    uint64_t shared = 1, own = 2 + (uint64_t)self->rank;
    for (int trial = 0; trial < (is_long_run() ? 1000 : 60); trial++) {
        const int64_t length = (int64_t)(random_next(&shared) % (8U << random_next(&shared) % 18));
        for (int call = 0; call < 3; call++) {
            if (random_next(&own) % 4 == 0)
                usleep(random_next(&own) % 300);
            if (random_next(&own) % 32 == 0)
                opf_group_abort(self->group, "at random");
            const double timeout = 1e-6 * (double)(1U << random_next(&own) % 18);
            const call_kind *kind = &call_kinds[random_next(&shared) % CALL_KINDS];
            CHECK(self,
                  kind->call(self, length, 3 * trial + call, timeout) != OPF_INVALID_ARGUMENT);
        }
        CHECK_OK(self, opf_group_reset(self->group, 120, &self->error));
        CHECK_OK(self, call_kinds[trial % CALL_KINDS].call(self, length, trial, 120));
    }
}

const scenario failures[] = {
    SCENARIO(lengths_that_differ, 2),
    SCENARIO(every_rank_hears_what_differs, 3),
    SCENARIO(no_two_kinds_of_call_are_confused, 3),
    SCENARIO(ranks_that_differ_in_root_share_or_order, 3),
    SCENARIO(a_repeated_call_is_checked_again_if_anything_changes, 2),
    SCENARIO(calls_that_take_turns_each_keep_their_own_plan, 2),
    SCENARIO(an_op_is_not_remembered_by_a_plan_of_its_body, 2),
    SCENARIO(wrong_shares_and_roots_are_refused, 2),
    SCENARIO(each_kind_of_call_names_the_missing_rank, 2),
    SCENARIO(wrong_pairs_are_refused, 2),
    SCENARIO(a_refused_call_releases_the_others, 3),
    SCENARIO(any_thread_can_abort, 3),
    SCENARIO(an_abort_ends_a_reset, 2),
    SCENARIO(a_timeout_names_the_missing_rank, 2),
    SCENARIO(a_rank_that_leaves_is_named, 2),
    SCENARIO(failures_at_random_moments, 3),
    {NULL, NULL, 0},
};
