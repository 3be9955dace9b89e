/* Usage: PROGRAM threads|shm plain|bias|norm RANKS MILLISECONDS kind:dtype:count...
 * Times opforge beside the limit or beside its own unfused calls. */
#include "bare.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_RANKS = 8 };

typedef struct member {
    _Alignas(128) bare_rank own; /* first */
    pthread_t thread;
    const contender *contenders;
    char **words;
} member;

static const contender plain[] = {
    {"opforge", any_kind, 0}, {"limit", limit, NO_SUM}, {"handover", hand_over, NO_SUM}, {0}};
static const contender with_bias[] = {
    {"opforge", any_kind, 0}, {"three", three_calls, 2}, {"bias", fused_bias, 2}, {0}};
static const contender with_norm[] = {{"opforge", any_kind, 0},
                                      {"two", two_calls, 1},
                                      {"norm", fused_norm, 1},
                                      {"floor", hand_over_and_norm, NO_SUM},
                                      {0}};

static void *run_rank(void *argument) {
    member *self = argument;
    join(&self->own.calls);
    time_contenders(self->contenders, self, self->own.rank, self->own.size, self->words);
    leave(&self->own.calls);
    return NULL;
}

static int run_threads(member *all) {
    opf_group *groups[MOST_RANKS];
    must(opf_group_new_threads(all->own.size, groups, &all->own.calls.error), &all->own.calls);
    for (int rank = 0; rank < all->own.size; rank++) {
        all[rank].own.calls.group = groups[rank];
        if (pthread_create(&all[rank].thread, NULL, run_rank, &all[rank]) != 0)
            return 1;
    }
    for (int rank = 0; rank < all->own.size; rank++)
        pthread_join(all[rank].thread, NULL);
    return 0;
}

static int run_processes(member *all) {
    char name[32];
    snprintf(name, sizeof name, "bench-%ld", (long)getpid());
    for (member *self = all; self < all + all->own.size; self++) {
        if (fork() != 0)
            continue;
        must(opf_group_new_shm(name, self->own.rank, self->own.size, &self->own.calls.group,
                               &self->own.calls.error),
             &self->own.calls);
        run_rank(self);
        exit(0);
    }
    int failed = 0;
    for (int status = 0; wait(&status) > 0;)
        failed |= status != 0;
    return failed;
}

int main(int argc, char **argv) {
    static member all[MOST_RANKS];
    const int size = argc > 5 ? (int)strtol(argv[3], NULL, 10) : 0;
    flag *flags = mmap(NULL, MOST_RANKS * sizeof(flag), PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (size < 1 || size > MOST_RANKS || flags == MAP_FAILED)
        return 2;
    for (int rank = 0; rank < size; rank++)
        all[rank] = (member){.own = {.rank = rank, .size = size, .flags = flags},
                             .contenders = strcmp(argv[2], "bias") == 0   ? with_bias
                                           : strcmp(argv[2], "norm") == 0 ? with_norm
                                                                          : plain,
                             .words = argv + 4};
    return strcmp(argv[1], "shm") == 0 ? run_processes(all) : run_threads(all);
}
