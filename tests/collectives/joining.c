/* Forming groups in shared memory. Ranks are threads here, except where a process must end. */
#include "collectives/group.h"
#include "support/check.h"

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char name[32];

typedef struct joiner {
    pthread_t thread;
    opf_group *group;
    double timeout;
    opf_error error;
} joiner;

static void *join(void *argument) {
    joiner *self = argument;
    opf_group_join(self->group, self->timeout, &self->error);
    return NULL;
}

static void start(joiner *self, int rank, int size, double timeout) {
    *self = (joiner){.timeout = timeout};
    ASSERT_OK(opf_group_new_shm(name, rank, size, &self->group, &error));
    assert_int_equal(pthread_create(&self->thread, NULL, join, self), 0);
}

static void finish(joiner *self, opf_status wanted, const char *text) {
    pthread_join(self->thread, NULL);
    ASSERT_ERROR(&self->error, wanted, text);
}

static bool has_line_with(const char *path, const char *text) {
    char line[512];
    bool is_found = false;
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    while (fgets(line, sizeof line, file))
        is_found |= strstr(line, text) != NULL;
    fclose(file);
    return is_found;
}

/* The size of this process's shared memory, or 0 if it has none. */
static size_t shared_bytes(void) {
    size_t bytes = 0;
    DIR *folder = opendir("/proc/self/fd");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        char target[64] = "";
        struct stat about;
        if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
            strstr(target, "memfd:opforge") &&
            fstatat(dirfd(folder), entry->d_name, &about, 0) == 0) {
            assert_int_equal(about.st_mode & 0777, 0600);
            assert_true(about.st_blocks * 512 >= about.st_size);
            bytes = (size_t)about.st_size;
        }
    }
    if (folder)
        closedir(folder);
    return bytes;
}

static int nothing_is_left(void **state) {
    (void)state;
    return shared_bytes() || has_line_with("/proc/net/unix", name) ||
           has_line_with("/proc/self/maps", "memfd:opforge");
}

static void eight_ranks_fit_a_container_and_reserve_it_all(void **state) {
    (void)state;
    joiner ranks[8];
    for (int i = 0; i < 8; i++)
        start(&ranks[i], i * 3 % 8, 8, 60);
    for (int i = 0; i < 8; i++)
        finish(&ranks[i], OPF_OK, "");
    assert_in_range(shared_bytes(), 1 << 20, 20 << 20);
    assert_false(has_line_with("/proc/net/unix", name));
    ASSERT_OK(opf_group_join(ranks[0].group, 0, &error));
    for (int i = 0; i < 8; i++)
        opf_group_free(ranks[i].group);
}

static void wrong_arguments_are_refused(void **state) {
    (void)state;
    opf_group *group = NULL;
    ASSERT_FAILS(opf_group_new_shm("", 0, 1, &group, &error), OPF_INVALID_ARGUMENT, "empty");
    ASSERT_FAILS(opf_group_new_shm(name, 2, 2, &group, &error), OPF_INVALID_ARGUMENT, "rank is 2");
    ASSERT_FAILS(opf_group_new_shm(name, 0, 513, &group, &error), OPF_INVALID_ARGUMENT, "to 512");
    ASSERT_FAILS(opf_group_new_shm(name, 0, OPF_FROM_LAUNCHER, &group, &error),
                 OPF_INVALID_ARGUMENT, "was given a rank but no size");
    ASSERT_OK(opf_group_new_shm(name, 1, 3, &group, &error));
    ASSERT_FAILS(opf_group_reset(group, 0, &error), OPF_FAILED_PRECONDITION,
                 "opf_group_join first");
    ASSERT_FAILS(opf_group_join(group, -1, &error), OPF_INVALID_ARGUMENT, "timeout is -1");
    ASSERT_FAILS(opf_group_join(group, 0.01, &error), OPF_DEADLINE_EXCEEDED,
                 "waiting for rank 0, rank 2, of 3 ranks");
    ASSERT_FAILS(opf_group_join(group, 0, &error), OPF_FAILED_PRECONDITION, "failed to join");
    opf_group_free(group);
}

static void assert_both_fail(int rank, int size, opf_status wanted, const char *text) {
    joiner pair[2];
    start(&pair[0], 0, 3, 3600);
    start(&pair[1], rank, size, 3600);
    for (int i = 0; i < 2; i++)
        finish(&pair[i], wanted, text);
    for (int i = 0; i < 2; i++)
        opf_group_free(pair[i].group);
}

static void processes_that_contradict_each_other_all_fail(void **state) {
    (void)state;
    assert_both_fail(0, 3, OPF_ALREADY_EXISTS, "twice; give each job its own name");
    assert_both_fail(1, 4, OPF_INVALID_ARGUMENT, "ranks, but the first to come said");
}

static void an_abort_ends_the_joining(void **state) {
    (void)state;
    joiner alone;
    for (useconds_t delay = 0; delay < 20000; delay = 2 * delay + 500) {
        start(&alone, 1, 2, 3600);
        usleep(delay);
        opf_group_abort(alone.group, "interrupted");
        finish(&alone, OPF_CANCELLED, "rank 1 aborted the group: interrupted");
        opf_group_free(alone.group);
    }
}

static void a_shortage_is_an_error_that_gives_the_size(void **state) {
    (void)state;
    struct rlimit usual;
    opf_group *group = NULL;
    opf_error error;
    assert_int_equal(opf_group_new_shm(name, 0, 4, &group, NULL), OPF_OK);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, usual.rlim_max});
    opf_group_join(group, 60, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    ASSERT_ERROR(&error, OPF_RESOURCE_EXHAUSTED, "cannot reserve 42");
    opf_group_free(group);
}

/* Rank 1 of 2 or 3, in a process that forks a helper once it has joined, and then waits. */
static pid_t start_process(int size, int *pipe_to_helper) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0) {
        close(ends[0]);
        *pipe_to_helper = ends[1];
        return child;
    }
    opf_group *group = NULL;
    char byte = 0;
    close(ends[1]);
    if (opf_group_new_shm(name, 1, size, &group, NULL) == OPF_OK &&
        opf_group_join(group, 60, NULL) == OPF_OK && fork() > 0)
        raise(SIGKILL);
    _exit(read(ends[0], &byte, 1) != 0);
}

/* NVIDIA/nccl#585, and as when a data loader's workers outlive their rank. */
static void a_forked_helper_does_not_hide_a_death(void **state) {
    (void)state;
    int pipe_to_helper = -1;
    const pid_t child = start_process(2, &pipe_to_helper);
    opf_group *group = NULL;
    ASSERT_OK(opf_group_new_shm(name, 0, 2, &group, &error));
    ASSERT_OK(opf_group_join(group, 60, &error));
    ASSERT_FAILS(opf_group_reset(group, 3600, &error), OPF_CANCELLED, "rank 1 has died");
    opf_group_free(group);
    close(pipe_to_helper);
    waitpid(child, NULL, 0);
}

/* The lock that a rank holds on its byte shows that it has a seat. */
static void a_death_while_joining_is_noticed(void **state) {
    (void)state;
    int pipe_to_helper = -1;
    const pid_t child = start_process(3, &pipe_to_helper);
    char lock[32];
    snprintf(lock, sizeof lock, "WRITE %ld ", (long)child);
    for (int tries = 0; !has_line_with("/proc/locks", lock); tries++, usleep(1000))
        assert_true(tries < 60000);
    joiner survivor;
    start(&survivor, 0, 3, 3600);
    for (int tries = 0; !has_line_with("/proc/self/maps", "memfd:opforge"); tries++, usleep(1000))
        assert_true(tries < 60000);
    kill(child, SIGKILL);
    finish(&survivor, OPF_CANCELLED, "rank 1 has died");
    opf_group_free(survivor.group);
    close(pipe_to_helper);
    waitpid(child, NULL, 0);
}

static void a_forked_child_may_free_its_copy(void **state) {
    (void)state;
    opf_group *group = NULL;
    ASSERT_OK(opf_group_new_shm(name, 0, 1, &group, &error));
    ASSERT_OK(opf_group_join(group, 60, &error));
    const pid_t child = fork();
    if (child == 0) {
        opf_group_free(group);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    char shared = 0;
    ASSERT_OK(opf_group_share(group, "x", 1, &shared, 60, &error));
    assert_int_equal(shared, 'x');
    opf_group_free(group);
}

int main(void) {
    snprintf(name, sizeof name, "joining-%ld.", (long)getpid());
#define TEST(function) cmocka_unit_test_teardown(function, nothing_is_left)
    const struct CMUnitTest tests[] = {
        TEST(eight_ranks_fit_a_container_and_reserve_it_all),
        TEST(wrong_arguments_are_refused),
        TEST(processes_that_contradict_each_other_all_fail),
        TEST(an_abort_ends_the_joining),
        TEST(a_shortage_is_an_error_that_gives_the_size),
        TEST(a_forked_helper_does_not_hide_a_death),
        TEST(a_death_while_joining_is_noticed),
        TEST(a_forked_child_may_free_its_copy),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
