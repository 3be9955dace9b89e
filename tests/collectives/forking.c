/* What a child of fork() may do with its parent's things, and that the parent does not notice. */
#include "collectives/group.h"
#include "core/process.h"
#include "support/check.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static char name[32];
static opf_group *members[2];

static pid_t start_child(bool (*succeeds)(void)) {
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(60);
        _exit(!succeeds());
    }
    return child;
}

static void finish_child(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

/* Joins, and trades a letter with the other rank. */
static bool trade_as(opf_group *group) {
    char all[2] = "";
    return opf_group_join(group, 60, NULL) == OPF_OK &&
           opf_group_share(group, &"ab"[group->rank], 1, all, 60, NULL) == OPF_OK &&
           memcmp(all, "ab", 2) == 0;
}

static bool trade_as_rank_one(void) {
    return trade_as(members[1]);
}

static void *rank_one(void *has_traded) {
    *(bool *)has_traded = trade_as_rank_one();
    return NULL;
}

static bool trade_on_two_threads(void) {
    pthread_t other;
    bool has_traded[2] = {false, false};
    if (pthread_create(&other, NULL, rank_one, &has_traded[1]) != 0)
        return false;
    has_traded[0] = trade_as(members[0]);
    pthread_join(other, NULL);
    return has_traded[0] && has_traded[1];
}

static void make_in_shared_memory(void) {
    for (int rank = 0; rank < 2; rank++)
        ASSERT_OK(opf_group_new_shm(name, rank, 2, &members[rank], &error));
}

static bool free_members(void) {
    opf_group_free(members[0]);
    opf_group_free(members[1]);
    return true;
}

static void a_membership_is_that_of_the_process_that_joins(void **state) {
    (void)state;
    make_in_shared_memory();
    const pid_t child = start_child(trade_as_rank_one);
    assert_true(trade_as(members[0]));
    finish_child(child);
    free_members();
}

static void a_child_has_its_own_copy_of_an_idle_group_of_threads(void **state) {
    (void)state;
    ASSERT_OK(opf_group_new_threads(2, members, &error));
    assert_true(trade_on_two_threads());
    finish_child(start_child(trade_on_two_threads));
    assert_true(trade_on_two_threads());
    free_members();
}

static bool is_refused_and_frees(void) {
    opf_error error;
    char all[2] = "";
    return opf_group_share(members[0], "c", 1, all, 60, &error) == OPF_FAILED_PRECONDITION &&
           strstr(error.message, "through fork") && !all[0] && free_members();
}

static atomic_bool is_waiting;

static void note_waiting(opf_wait_hook *hook) {
    (void)hook;
    is_waiting = true;
}

static void *rank_one_with_notice(void *has_traded) {
    opf_wait_set_hook(&(opf_wait_hook){note_waiting});
    return rank_one(has_traded);
}

static pthread_t leave_rank_one_waiting(bool *has_traded) {
    pthread_t other;
    is_waiting = false;
    assert_int_equal(pthread_create(&other, NULL, rank_one_with_notice, has_traded), 0);
    while (!is_waiting)
        usleep(1000);
    return other;
}

static void but_not_of_one_that_was_in_a_call(void **state) {
    (void)state;
    bool has_traded = false;
    ASSERT_OK(opf_group_new_threads(2, members, &error));
    const pthread_t other = leave_rank_one_waiting(&has_traded);
    finish_child(start_child(is_refused_and_frees));
    assert_true(trade_as(members[0]));
    pthread_join(other, NULL);
    assert_true(has_traded);
    free_members();
}

static int started[2];

static bool linger(void) {
    return write(started[1], "", 1) == 1 && pause();
}

/* As when a data loader starts its workers while another thread is joining. */
static void a_child_does_not_keep_a_groups_name(void **state) {
    (void)state;
    bool has_traded = false;
    make_in_shared_memory();
    assert_int_equal(pipe(started), 0);
    const pthread_t other = leave_rank_one_waiting(&has_traded);
    const pid_t child = start_child(linger);
    assert_int_equal(read(started[0], &(char){0}, 1), 1);
    assert_true(trade_as(members[0]));
    pthread_join(other, NULL);
    free_members();

    opf_group *alone = NULL;
    ASSERT_OK(opf_group_new_shm(name, 0, 1, &alone, &error));
    const opf_status status = opf_group_join(alone, 10, NULL);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_int_equal(status, OPF_OK);
    opf_group_free(alone);
}

static opf_forkable_lock lock;

static bool take_the_lock(void) {
    opf_forkable_lock_take(&lock);
    return true;
}

static void a_lock_that_the_parent_held_is_free(void **state) {
    (void)state;
    take_the_lock();
    finish_child(start_child(take_the_lock));
    opf_forkable_lock_release(&lock);
}

int main(void) {
    snprintf(name, sizeof name, "forking-%ld", (long)getpid());
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_membership_is_that_of_the_process_that_joins),
        cmocka_unit_test(a_child_has_its_own_copy_of_an_idle_group_of_threads),
        cmocka_unit_test(but_not_of_one_that_was_in_a_call),
        cmocka_unit_test(a_child_does_not_keep_a_groups_name),
        cmocka_unit_test(a_lock_that_the_parent_held_is_free),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
