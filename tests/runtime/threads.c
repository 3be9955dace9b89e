/* The thread pool, a caller's own parallel-for, and calls from many threads. */
#include "cpu/pool.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"
#include "support/ranks.h"

#include <dirent.h>
#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROWS = 4096, CHANNELS = 96, LARGE = ROWS * CHANNELS };

static opf_context *context_with(int threads) {
    opf_context *context = NULL;
    ASSERT_OK(opf_context_new(CPU, &context, &error));
    ASSERT_OK(opf_context_set_threads(context, threads, &error));
    return context;
}

/* Adds a bias to zeros and sums the result: two ops, one of which needs workspace. */
static bool add_and_sum(opf_context *context, int64_t rows, float seed) {
    float *values = must_calloc(LARGE, sizeof *values), bias[CHANNELS], sums[CHANNELS];
    for (int channel = 0; channel < CHANNELS; channel++)
        bias[channel] = seed + (float)channel;
    const opf_tensor *x = TENSOR(values, OPF_F32, rows, CHANNELS);
    bool right =
        opf_bias_add(context, x, TENSOR(bias, OPF_F32, CHANNELS), NULL, x, NULL) == OPF_OK &&
        opf_bias_add_grad(context, x, NULL, TENSOR(sums, OPF_F32, CHANNELS), NULL) == OPF_OK;
    for (int channel = 0; right && channel < CHANNELS; channel++)
        right = sums[channel] == (float)rows * bias[channel];
    free(values);
    return right;
}

static int running_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (const struct dirent *entry; tasks && (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    if (tasks)
        closedir(tasks);
    return count;
}

/* In a child, which starts with no workers whatever this process has. */
static bool threads_start_only_for_large_calls(void) {
    opf_context *one = context_with(1), *three = context_with(3);
    const int before = running_threads();
    const bool stayed =
        add_and_sum(three, 64, 1) && add_and_sum(one, ROWS, 2) && running_threads() == before;
    return stayed && add_and_sum(three, ROWS, 3) && running_threads() >= before + 2;
}

static void small_calls_start_no_thread_and_a_forked_child_gets_its_own(void **state) {
    (void)state;
    opf_context *context = context_with(4);
    assert_true(add_and_sum(context, ROWS, 0));
    opf_context_free(context);
    const pid_t child = fork();
    if (child == 0)
        _exit(!threads_start_only_for_large_calls());
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

typedef struct held_job {
    pid_t owner;
    atomic_bool started, released;
} held_job;

static void hold(void *argument, size_t index) {
    (void)index;
    held_job *job = argument;
    if (getpid() != job->owner)
        _exit(1);
    job->started = true;
    while (!job->released)
        usleep(1000);
}

static void *run_held_job(void *job) {
    opf_pool_run(2, 8, hold, job);
    return NULL;
}

static void count_task(void *count, size_t index) {
    (void)index;
    ++*(atomic_int *)count;
}

static void a_child_forked_during_a_call_runs_none_of_its_tasks(void **state) {
    (void)state;
    held_job job = {.owner = getpid()};
    pthread_t caller;
    assert_int_equal(pthread_create(&caller, NULL, run_held_job, &job), 0);
    while (!job.started)
        usleep(1000);
    const pid_t child = fork();
    if (child == 0) { /* with many workers, so that the first runs before the job is posted */
        atomic_int count = 0;
        _exit(!opf_pool_run(64, 64, count_task, &count) || count != 64);
    }
    job.released = true;
    pthread_join(caller, NULL);
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void run_backwards(void *calls, size_t count, opf_task *task, void *argument) {
    ++*(int *)calls;
    while (count-- > 0)
        task(argument, count);
}

static void a_callers_parallel_for_takes_large_calls_only(void **state) {
    (void)state;
    int calls = 0;
    opf_context *context = context_with(5);
    ASSERT_OK(opf_context_set_parallel_for(context, run_backwards, &calls, &error));
    assert_true(add_and_sum(context, 64, 1));
    assert_int_equal(calls, 0);
    assert_true(add_and_sum(context, ROWS, 1));
    assert_int_equal(calls, 2);
    ASSERT_FAILS(opf_context_set_threads(context, -1, &error), OPF_INVALID_ARGUMENT,
                 "threads is -1");
    opf_context_free(context);
}

static void call_repeatedly(team *all, int rank, void *shared) {
    for (int call = 0; call < 12; call++)
        if (!add_and_sum(call % 2 ? shared : NULL, call % 3 ? ROWS : 7, (float)(rank + call)))
            all->errors[rank] = (opf_error){OPF_INTERNAL, "a wrong result"};
}

static void many_threads_may_share_a_context(void **state) {
    (void)state;
    opf_context *shared = context_with(3);
    team *all = team_new(6);
    team_run(all, call_repeatedly, shared);
    assert_team_succeeded(all);
    team_free(all);
    opf_context_free(shared);
}

static void workers_take_on_the_callers_rounding(void **state) {
    (void)state;
    float *ones = must_calloc(LARGE, sizeof *ones), *sums = must_calloc(LARGE, sizeof *sums);
    for (size_t i = 0; i < LARGE; i++)
        ones[i] = 1;
    opf_context *context = context_with(4);
    for (int call = 0; call < 20; call++) {
        fesetround(call % 2 ? FE_UPWARD : FE_TONEAREST);
        const opf_status status = opf_bias_add(context, TENSOR(ones, OPF_F32, LARGE, 1),
                                               TENSOR((float[]){1e-20F}, OPF_F32, 1), NULL,
                                               TENSOR(sums, OPF_F32, LARGE, 1), NULL);
        fesetround(FE_TONEAREST);
        assert_int_equal(status, OPF_OK);
        for (size_t i = 0; i < LARGE; i += 101)
            assert_true(sums[i] == (call % 2 ? 1 + 0x1p-23F : 1));
    }
    opf_context_free(context);
    free(ones);
    free(sums);
}

int suite_threads(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_calls_start_no_thread_and_a_forked_child_gets_its_own),
        cmocka_unit_test(a_child_forked_during_a_call_runs_none_of_its_tasks),
        cmocka_unit_test(a_callers_parallel_for_takes_large_calls_only),
        cmocka_unit_test(many_threads_may_share_a_context),
        cmocka_unit_test(workers_take_on_the_callers_rounding),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
