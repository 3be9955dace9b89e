/* The watch of NCCL groups, among real processes that are killed and stopped. It needs no GPU:
 * each rank only says how far it has come. */
#include "cuda/nccl/watch.h"
#include "support/check.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_RANKS = 24, NOBODY = -1, PATIENCE = 60000 /* milliseconds */ };

typedef struct seat {
    pid_t process;
    uint64_t calls;
    bool is_in_call, forks;
    _Atomic enum opf_cause order; /* to raise, unless it is OPF_NAMED */
    atomic_bool is_to_exit, has_started, is_watched, has_failed;
    opf_error failure;
} seat;

/* In memory that the ranks share with the test. */
typedef struct job {
    int size;
    const char *host;
    double seconds_to_form;
    atomic_bool has_card, is_over;
    opf_star_card card;
    seat seats[MOST_RANKS];
} job;

static bool comes_true(const atomic_bool *flag) {
    for (int waited = 0; !*flag && waited < PATIENCE; waited++)
        usleep(1000);
    return *flag;
}

static opf_address address_of(const char *host) {
    opf_address address = {.v6.sin6_family = AF_INET6};
    if (inet_pton(AF_INET6, host, &address.v6.sin6_addr) != 1)
        address.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {inet_addr(host)}};
    return address;
}

static void tell(void *argument, opf_progress *progress) {
    const seat *own = argument;
    *progress = (opf_progress){own->calls, .ended = own->calls - own->is_in_call};
}

static _Noreturn void play(job *all, int rank) {
    seat *own = &all->seats[rank];
    opf_watch watch;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    opf_watch_init(&watch, rank, all->size, tell, own);
    opf_star *star = NULL;
    if (rank == 0) {
        star = opf_star_listen(all->size, address_of(all->host), &all->card);
        all->has_card = true;
    } else if (comes_true(&all->has_card)) {
        star = opf_star_dial(rank, &all->card);
    }
    own->is_watched = opf_watch_start(&watch, star, all->seconds_to_form);
    if (own->forks && fork() == 0) /* as a data loader's worker would be */
        _exit(!comes_true(&all->is_over));
    own->has_started = true;
    const opf_error trouble = {OPF_INTERNAL, "a rank's own words"};
    for (; !opf_watch_look(&watch, &own->failure) || own->failure.status == OPF_OK; usleep(1000)) {
        opf_watch_heed_departure(&watch, OPF_IN_STREAM);
        if (own->is_to_exit)
            exit(0);
        if (own->order != OPF_NAMED)
            opf_watch_raise(&watch, own->order, 7, &trouble);
    }
    own->has_failed = true;
    _exit(!comes_true(&all->is_over));
}

static job *job_new(int size) {
    job *all = mmap(NULL, sizeof *all, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(all != MAP_FAILED);
    *all = (job){size, "127.0.0.1", .seconds_to_form = PATIENCE / 1e3};
    for (int rank = 0; rank < size; rank++)
        all->seats[rank].calls = 5;
    return all;
}

static void start_rank(job *all, int rank) {
    fflush(NULL);
    const pid_t process = fork();
    if (process == 0)
        play(all, rank);
    assert_true(process > 0);
    all->seats[rank].process = process;
}

static void start_the_rest(job *all) {
    for (int rank = 0; rank < all->size; rank++)
        if (!all->seats[rank].process)
            start_rank(all, rank);
    for (int rank = 0; rank < all->size; rank++)
        assert_true(comes_true(&all->seats[rank].has_started) && all->seats[rank].is_watched);
}

static void strike(const job *all, int rank, int signal) {
    assert_int_equal(kill(all->seats[rank].process, signal), 0);
    waitid(P_PID, (id_t)all->seats[rank].process, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT);
}

static void job_free(job *all) {
    all->is_over = true;
    for (const seat *each = all->seats; each < all->seats + all->size; each++)
        if (each->process && kill(each->process, SIGKILL) == 0)
            waitpid(each->process, NULL, 0);
    munmap(all, sizeof *all);
}

static void end_with_failure(job *all, int but_for, opf_status status, const char *text) {
    for (int rank = 0; rank < all->size; rank++) {
        if (rank != but_for) {
            assert_true(comes_true(&all->seats[rank].has_failed));
            ASSERT_ERROR(&all->seats[rank].failure, status, text);
        }
    }
    job_free(all);
}

/* NVIDIA/nccl#585, without the timeout. */
static void a_killed_rank_is_named_though_its_child_lives(void **state) {
    (void)state;
    for (int victim = 0; victim < 3; victim += 2) {
        job *all = job_new(4);
        all->seats[victim].forks = true;
        for (int rank = 0; rank < all->size; rank++)
            all->seats[rank].is_in_call = true;
        start_the_rest(all);
        strike(all, victim, SIGKILL);
        end_with_failure(all, victim, OPF_CANCELLED,
                         victim ? "rank 2 has died" : "rank 0 has died");
    }
}

static void a_death_between_calls_explains_a_timeout_or_an_error(void **state) {
    (void)state;
    for (int is_late = 0; is_late <= 1; is_late++) {
        job *all = job_new(4);
        start_the_rest(all);
        strike(all, 1, SIGKILL);
        all->seats[3].order = is_late ? OPF_TIMEOUT : OPF_FAULT;
        end_with_failure(all, 1, OPF_CANCELLED,
                         is_late ? "rank 1 has died"
                                 : "rank 1 has died, and rank 3 failed: a rank's own words");
    }
}

/* It has ended the call that the others are still in, for longer than the grace. */
static void a_rank_that_exits_with_its_results_fails_nobody_and_hides_no_death(void **state) {
    (void)state;
    job *all = job_new(4);
    for (int rank = 0; rank < 3; rank++)
        all->seats[rank].is_in_call = true;
    start_the_rest(all);
    all->seats[3].is_to_exit = true;
    waitid(P_PID, (id_t)all->seats[3].process, &(siginfo_t){0}, WEXITED | WNOWAIT);
    usleep(700000);
    for (int rank = 0; rank < 3; rank++)
        assert_false(all->seats[rank].has_failed);
    strike(all, 2, SIGKILL);
    all->size = 2;
    for (int rank = 2; rank < 4; rank++)
        waitpid(all->seats[rank].process, NULL, 0);
    end_with_failure(all, NOBODY, OPF_CANCELLED, "rank 2 has died");
}

static void a_rank_that_exits_too_soon_is_named(void **state) {
    (void)state;
    job *all = job_new(3);
    all->seats[0].calls--;
    start_the_rest(all);
    all->seats[0].is_to_exit = true;
    end_with_failure(all, 0, OPF_CANCELLED, "rank 0 has exited");
}

/* Rank 1 is behind, but may only be waiting for the stopped one's data. */
static void a_stopped_rank_is_named(void **state) {
    (void)state;
    job *jobs[] = {job_new(4), job_new(4), job_new(4)};
    const int victims[] = {2, 0, 2};
    for (size_t i = 0; i < COUNT(jobs); i++) {
        jobs[i]->seats[1].calls--;
        start_the_rest(jobs[i]);
        strike(jobs[i], victims[i], SIGSTOP);
        for (int rank = victims[i] ? 3 : 1; rank < 4; rank++) /* only rank 0 could pass it on */
            jobs[i]->seats[rank].order = i < 2 ? OPF_TIMEOUT : OPF_FAULT;
    }
    end_with_failure(jobs[0], 2, OPF_DEADLINE_EXCEEDED, "7 s waiting for rank 2, of 4 ranks: no");
    end_with_failure(jobs[1], 0, OPF_DEADLINE_EXCEEDED, "7 s waiting for rank 0, of 4 ranks: no");
    end_with_failure(jobs[2], 2, OPF_CANCELLED, "no answer from rank 2, after rank 3 failed: a");
}

static void all_the_last_of_many_are_named(void **state) {
    (void)state;
    job *all = job_new(MOST_RANKS);
    all->seats[4].calls = all->seats[17].calls = 3;
    all->seats[9].calls = 4;
    start_the_rest(all);
    for (int rank = 0; rank < all->size; rank++)
        all->seats[rank].order = OPF_TIMEOUT;
    end_with_failure(all, NOBODY, OPF_DEADLINE_EXCEEDED, "waiting for rank 4, rank 17, of 24");
}

static void nobody_is_blamed_if_all_are_level(void **state) {
    (void)state;
    job *all = job_new(3);
    start_the_rest(all);
    all->seats[2].order = OPF_TIMEOUT;
    end_with_failure(all, NOBODY, OPF_DEADLINE_EXCEEDED, "on rank 2, though none of the 3 ranks");
}

static void it_works_over_ipv6(void **state) {
    (void)state;
    const int probe = socket(AF_INET6, SOCK_STREAM, 0);
    const opf_address own = address_of("::1");
    const bool has_ipv6 = probe >= 0 && bind(probe, &own.any, sizeof own) == 0;
    if (probe >= 0)
        close(probe);
    if (!has_ipv6)
        skip();
    job *all = job_new(2);
    all->host = "::1";
    start_the_rest(all);
    all->seats[0].order = OPF_FAULT;
    end_with_failure(all, 0, OPF_CANCELLED, "rank 0 failed: a rank's own words");
}

/* Returns -1 if nobody listens. */
static int call_the_hub(const job *all) {
    const int own = socket(AF_INET, SOCK_STREAM, 0);
    assert_true(own >= 0);
    if (connect(own, &all->card.address.any, sizeof all->card.address.v4) == 0)
        return own;
    close(own);
    return -1;
}

static void strangers_hear_nothing_and_the_port_closes(void **state) {
    (void)state;
    job *all = job_new(3);
    char bytes[OPF_STAR_MESSAGE_BYTES] = "GET / HTTP/1.0";
    start_rank(all, 0);
    assert_true(comes_true(&all->has_card));
    const size_t said[] = {0, 14, sizeof bytes};
    int strangers[COUNT(said)];
    for (size_t i = 0; i < COUNT(said); i++)
        assert_int_equal(write(strangers[i] = call_the_hub(all), bytes, said[i]), said[i]);
    start_the_rest(all);
    for (size_t i = 0; i < COUNT(said); i++) {
        assert_true(read(strangers[i], bytes, 1) <= 0);
        close(strangers[i]);
    }
    assert_int_equal(call_the_hub(all), -1);
    all->seats[1].order = OPF_FAULT;
    end_with_failure(all, 1, OPF_CANCELLED, "rank 1 failed");
}

/* As behind a firewall. Rank 2 comes when the hub has given up. */
static void a_star_that_does_not_form_fails_nobody(void **state) {
    (void)state;
    job *all = job_new(3);
    all->seconds_to_form = 0.1;
    for (int rank = 0; rank < all->size; rank++) {
        assert_true(rank < 2 || comes_true(&all->seats[0].has_started));
        start_rank(all, rank);
    }
    for (seat *each = all->seats; each < all->seats + all->size; each++) {
        assert_true(comes_true(&each->has_started) && !each->is_watched && !each->has_failed);
        each->order = OPF_TIMEOUT;
    }
    end_with_failure(all, NOBODY, OPF_INTERNAL, "a rank's own words");
}

/* The rules are those of NCCL's guide, under NCCL_SOCKET_IFNAME. No address here is dialled. */
static void the_interface_is_the_one_that_nccl_takes(void **state) {
    (void)state;
    const char *hosts[][2] = {{"lo", "127.0.0.1"},    {"docker0", "192.0.2.1"},
                              {"down0", "192.0.2.2"}, {"eth10", "192.0.2.3"},
                              {"eth1", "192.0.2.4"},  {"eth1", "2001:db8::5"},
                              {"ib0", "192.0.2.6"}};
    opf_address addresses[COUNT(hosts)];
    struct ifaddrs list[COUNT(hosts)];
    const struct {
        size_t interfaces;
        const char *names, *family;
        int wanted;
    } cases[] = {{7, NULL, NULL, 6},        {6, NULL, NULL, 3},    {3, "", NULL, 1},
                 {1, NULL, NULL, 0},        {7, "eth1", NULL, 3},  {7, "=eth1", NULL, 4},
                 {7, "=eth,,ib0", NULL, 6}, {7, "^lo,d", NULL, 3}, {7, "^=lo,docker", NULL, 1},
                 {7, "eth", "AF_INET6", 5}, {7, "wlan", NULL, -1}, {7, "down", NULL, -1}};
    for (size_t c = 0; c < COUNT(cases); c++) {
        for (size_t i = 0; i < cases[c].interfaces; i++) {
            addresses[i] = address_of(hosts[i][1]);
            list[i] = (struct ifaddrs){i + 1 < cases[c].interfaces ? &list[i + 1] : NULL,
                                       (char *)hosts[i][0], i == 2 ? 0 : IFF_RUNNING,
                                       .ifa_addr = &addresses[i].any};
        }
        const opf_address got = opf_choose_address(list, cases[c].names, cases[c].family);
        if (cases[c].wanted < 0)
            assert_int_equal(got.any.sa_family, AF_UNSPEC);
        else
            assert_memory_equal(&got, &addresses[cases[c].wanted], sizeof got.v4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_rank_is_named_though_its_child_lives),
        cmocka_unit_test(a_death_between_calls_explains_a_timeout_or_an_error),
        cmocka_unit_test(a_rank_that_exits_with_its_results_fails_nobody_and_hides_no_death),
        cmocka_unit_test(a_rank_that_exits_too_soon_is_named),
        cmocka_unit_test(a_stopped_rank_is_named),
        cmocka_unit_test(all_the_last_of_many_are_named),
        cmocka_unit_test(nobody_is_blamed_if_all_are_level),
        cmocka_unit_test(it_works_over_ipv6),
        cmocka_unit_test(strangers_hear_nothing_and_the_port_closes),
        cmocka_unit_test(a_star_that_does_not_form_fails_nobody),
        cmocka_unit_test(the_interface_is_the_one_that_nccl_takes),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
