/* Seeded trials on groups of GPUs: after a mix of collectives, one rank does wrong in the next. */
#include "cuda/nccl_crew.h"
#include "cuda/sharded.h"
#include "cuda/suites.h"

#include <stdio.h>

typedef struct fault {
    misdeed instead;
    bool differs;
    opf_status status;
    const char *words; /* that follow the rank */
} fault;

/* A thread cannot die alone, so the last is only for NCCL. */
static const fault faults[] = {
    {BEHAVE, false, OPF_OK, ""}, /* but late */
    {BEHAVE, true, OPF_INVALID_ARGUMENT, " has "},
    {STAY_AWAY, false, OPF_DEADLINE_EXCEEDED, ", "},
    {ABORT, false, OPF_CANCELLED, " aborted the group: a test"},
    {MAKE_BAD_CALL, false, OPF_CANCELLED, " was refused: opf_group_barrier: the timeout is -1 s"},
    {LEAVE, false, OPF_CANCELLED, " has left the group"},
    {DIE, false, OPF_CANCELLED, " has died"},
};

static int below(uint64_t *random, int limit) {
    return (int)(random_next(random) % (uint64_t)limit);
}

static sharded_call any_call(uint64_t *random, sharded_op op) {
    sharded_call call = {op, below(random, 2) ? OPF_F32 : OPF_BF16, .rows = 1 + below(random, 2)};
    call.columns = 1 + below(random, 40);
    call.in_place = below(random, 2);
    return call;
}

static void check_errors(const crew *own, int index, const fault *what, int victim) {
    char wanted[100];
    snprintf(wanted, sizeof wanted, "rank %d%s", victim, what->words);
    for (int rank = 0; rank < own->all->size; rank++) {
        const opf_error *error = &own->all->errors[rank];
        const bool was_queued = what->differs && error->status == OPF_FAILED_PRECONDITION;
        if ((rank != victim || what->instead == BEHAVE) &&
            ((error->status != what->status && !was_queued) ||
             (what->status != OPF_OK && !strstr(error->message, wanted))))
            FAIL("trial %d, rank %d: wanted %s with \"%s\", but got %s: %s", index, rank,
                 opf_status_name(what->status), wanted, opf_status_name(error->status),
                 error->message);
    }
}

static void run_trial(int index, bool over_nccl, const fault *what, sharded_op op) {
    uint64_t random = (uint64_t)index;
    const int size = 3 + (below(&random, 2) && (!over_nccl || gpu_count() > 3));
    const int victim = what->instead == DIE ? 0 : below(&random, size);
    crew *own = over_nccl ? joined_new(size) : peers_new(size, (int[]){0, 0, 0, 0});
    const sharded_call usual = any_call(&random, op);
    const sharded_call other =
        any_call(&random, (op + 1 + below(&random, SHARDED_OPS - 1)) % SHARDED_OPS);
    if (below(&random, 3)) /* or else it will be new */
        check_sharded_call(own, EVERY_RANK, usual);
    if (below(&random, 3))
        check_sharded_call(own, EVERY_RANK, other);

    sharded_call calls[] = {usual, usual, usual, usual};
    calls[victim] = what->differs ? other : usual;
    calls[victim].instead = what->instead;
    calls[victim].delay = 1e-3 * below(&random, 10);
    const int impatient = (victim + 1 + below(&random, size - 1)) % size;
    if (what->instead == STAY_AWAY) /* the rest must hear of it from this one */
        calls[impatient].timeout = 0.02;
    try_sharded_calls(own, calls);
    check_errors(own, index, what, victim);
    char innocent[32]; /* on a busy machine the rest may really be late */
    snprintf(innocent, sizeof innocent, "rank %d, ", impatient);
    assert_null(strstr(own->all->errors[impatient].message, innocent));
    if (what->status == OPF_OK)
        check_sharded_call(own, EVERY_RANK, other);
    crew_free(own);
}

/* The short form has each op with each fault, but for deaths, which take half a second to show. */
static void run_trials(bool over_nccl) {
    const int kinds = (int)COUNT(faults) - !(over_nccl && is_on_emulator());
    const int trials = is_long_run() ? 1000 : kinds * SHARDED_OPS;
    for (int index = 0; index < trials; index++) {
        const fault *what = &faults[index % kinds];
        const sharded_op op = (sharded_op)(index / kinds % SHARDED_OPS);
        const bool is_slow = over_nccl && what->instead == DIE;
        if (is_long_run() || !is_slow || op == GATHER || op == BARRIER)
            run_trial(index, over_nccl, what, op);
    }
}

static void threads_name_the_rank_at_fault(void **state) {
    (void)state;
    run_trials(false);
}

static void nccl_ranks_name_the_rank_at_fault(void **state) {
    (void)state;
    run_trials(true);
}

int suite_cuda_trials(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_name_the_rank_at_fault),
        cmocka_unit_test(nccl_ranks_name_the_rank_at_fault),
    };
    need_nccl();
    return RUN_TESTS(tests, COUNT(tests));
}
