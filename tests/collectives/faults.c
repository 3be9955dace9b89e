/* Kills, stops or delays a random rank of a group in shared memory, at a random moment in a mix of
 * all the collectives. */
#include "collectives/scenario.h"
#include "core/wait.h"
#include "support/numbers.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_RANKS = 4, CALLS_IF_DELAYED = 30 };

typedef enum fault { KILL, STOP, DELAY, FAULT_COUNT } fault;

static const double HANG_SECONDS = 60;

typedef struct report {
    atomic_bool has_joined, has_finished;
    double finished_at;
    opf_error error;
} report;

/* In memory that the ranks share with the parent. */
typedef struct trial {
    char name[48];
    uint64_t seed;
    fault kind;
    int size, victim;
    report reports[MOST_RANKS];
} trial;

static player parent = {.rank = -1};

static void await_report(const report *of) {
    const double start = opf_now();
    for (; !of->has_finished; usleep(500))
        CHECK(&parent, opf_now() - start < HANG_SECONDS);
}

/* A rank that is killed before the others have seen it is one that never arrives, so joining needs
 * a timeout. After that a death must be noticed without the help of one. */
static opf_status join_and_call(trial *t, player *self) {
    opf_status status = opf_group_join(self->group, t->kind == DELAY ? 3600 : 0.1, &self->error);
    t->reports[self->rank].has_joined = status == OPF_OK;
    uint64_t shared = t->seed;
    const int calls = t->kind == DELAY ? CALLS_IF_DELAYED : 1 << 24;
    for (int call = 0; status == OPF_OK && call < calls; call++) {
        const int64_t length = (int64_t)(random_next(&shared) % (4U << random_next(&shared) % 18));
        const call_kind *kind = &call_kinds[random_next(&shared) % CALL_KINDS];
        const int times = random_next(&shared) % 2 ? 1 : 6;
        status = call_alike(self, kind, times, length, call, t->kind == STOP ? 0.03 : 3600);
    }
    return status;
}

static _Noreturn void play_rank(trial *t, int rank) {
    player self = {.rank = rank, .size = t->size};
    report *own = &t->reports[rank];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    CHECK_OK(&self, opf_group_new_shm(t->name, rank, t->size, &self.group, &self.error));
    CHECK_OK(&self, opf_context_new(CPU, &self.context, &self.error));
    CHECK_OK(&self, opf_context_set_group(self.context, 0, self.group, &self.error));
    if (join_and_call(t, &self) != OPF_OK)
        own->error = self.error;
    own->finished_at = opf_now();
    own->has_finished = true;

    while (t->kind == KILL && rank == t->victim) /* on a busy machine, joining may time out first */
        pause();
    bool can_go_on = t->kind == STOP;
    for (int peer = 0; can_go_on && peer < t->size; peer++) {
        await_report(&t->reports[peer]);
        can_go_on = t->reports[peer].has_joined;
    }
    if (can_go_on) {
        CHECK_OK(&self, opf_group_reset(self.group, HANG_SECONDS, &self.error));
        CHECK_OK(&self, call_kinds[t->seed % CALL_KINDS].call(&self, 100000, 7, HANG_SECONDS));
    }
    opf_group_free(self.group);
    _exit(0);
}

static void check_report(const trial *t, int rank) {
    const opf_error *error = &t->reports[rank].error;
    char death[32];
    snprintf(death, sizeof death, "rank %d has died", t->victim);
    const bool says_who =
        !t->reports[rank].has_joined || strstr(error->message, "waiting for rank");
    parent.error = *error;
    if (t->kind == DELAY)
        CHECK(&parent, error->status == OPF_OK);
    else
        CHECK(&parent, (error->status == OPF_DEADLINE_EXCEEDED && says_who) ||
                           (t->kind == KILL && strstr(error->message, death)));
}

/* Returns how long the slowest survivor took to notice the fault. */
static double run_trial(trial *t, useconds_t moment) {
    pid_t ranks[MOST_RANKS] = {0};
    const int size = t->size;
    for (int rank = 0; rank < size; rank++) {
        ranks[rank] = fork();
        CHECK(&parent, ranks[rank] >= 0);
        if (ranks[rank] == 0)
            play_rank(t, rank);
    }
    const pid_t victim = ranks[t->victim];
    CHECK(&parent, victim > 0);
    usleep(moment);
    const double struck_at = opf_now();
    kill(victim, t->kind == KILL ? SIGKILL : SIGSTOP);
    if (t->kind == DELAY) {
        usleep(t->seed % 80000);
        kill(victim, SIGCONT);
    }
    double slowest = 0;
    for (int rank = 0; rank < size; rank++) {
        if (rank == t->victim)
            continue;
        await_report(&t->reports[rank]);
        check_report(t, rank);
        if (t->reports[rank].finished_at - struck_at > slowest)
            slowest = t->reports[rank].finished_at - struck_at;
    }
    kill(victim, SIGCONT);
    for (int rank = 0, status = 0; rank < size; rank++) {
        CHECK(&parent, waitpid(ranks[rank], &status, 0) == ranks[rank]);
        CHECK(&parent, status == (t->kind == KILL && rank == t->victim ? SIGKILL : 0));
    }
    if (t->kind != KILL)
        check_report(t, t->victim);
    return slowest;
}

/* Every trial uses one name, so each also shows that the last one left nothing in the way. */
int main(void) {
    trial *t = mmap(NULL, sizeof *t, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(&parent, t != MAP_FAILED);
    const int trials = is_long_run() ? 1000 : 45;
    int while_joining = 0, stalls = 0, named = 0;
    double slowest = 0;
    for (int index = 0; index < trials; index++) {
        uint64_t random = (uint64_t)index;
        *t = (trial){.seed = random_next(&random), .kind = (fault)(index % FAULT_COUNT)};
        t->size = 2 + (int)(random_next(&random) % (MOST_RANKS - 1));
        t->victim = (int)(random_next(&random) % (uint64_t)t->size);
        snprintf(t->name, sizeof t->name, "faults-%ld", (long)getpid());
        printf("trial %d\n", index);
        fflush(stdout);
        const double noticed =
            run_trial(t, random_next(&random) % (2000U << random_next(&random) % 6));
        slowest = t->kind == KILL && noticed > slowest ? noticed : slowest;
        const report *survivor = &t->reports[(t->victim + 1) % t->size];
        char victim[16];
        snprintf(victim, sizeof victim, "rank %d", t->victim);
        while_joining += !survivor->has_joined;
        stalls += t->kind == STOP && survivor->has_joined;
        named += t->kind == STOP && survivor->has_joined && strstr(survivor->error.message, victim);
    }
    printf("%d trials, %d ended while joining; %d of %d stalls named the stopped rank; a kill was "
           "noticed within %.3f s\n",
           trials, while_joining, named, stalls, slowest);
    /* A busy machine may hold up a quick run, or another rank than the one that is stopped. */
    CHECK(&parent, !is_long_run() || 4 * named > 3 * stalls);
    CHECK(&parent, slowest < (is_long_run() ? 1 : 10));
    return 0;
}
