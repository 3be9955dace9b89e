/* Usage: PROGRAM threads|shm plain|bias|norm RANKS MILLISECONDS kind:dtype:count...
 * Times opforge beside the limit or beside its own unfused calls. */
#include "calls.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_RANKS = 8, FLAG_LIMIT_BYTES = 4096, SLOT_BYTES = 128 << 10 };

typedef struct flag {
    _Alignas(128) atomic_long round;
    _Alignas(128) char slots[2][SLOT_BYTES];
} flag;

typedef struct member {
    _Alignas(128) caller calls; /* first */
    pthread_t thread;
    int rank, size;
    const contender *contenders;
    char **words;
    flag *flags;
    long round;
} member;

static void exchange_flags(member *self) {
    atomic_store_explicit(&self->flags[self->rank].round, ++self->round, memory_order_release);
    for (int rank = 0, spins = 0; rank < self->size; rank++)
        while (atomic_load(&self->flags[rank].round) < self->round)
            if (self->size > 2 || ++spins > 100000)
                sched_yield();
}

/* One exchange of flags for a small message, and a local copy on every rank for a large one. */
static void limit(void *argument, const message *m) {
    const size_t bytes = m->count * (m->is_bf16 ? 2 : 4);
    if (bytes > FLAG_LIMIT_BYTES)
        memcpy(m->kind == BROADCAST ? m->residual : m->output, m->input, bytes);
    else
        exchange_flags(argument);
}

/* Hands the next rank its part of the message through shared memory, with no checks and no
 * arithmetic. The collective cannot move less between the cores. */
static void hand_over(void *argument, const message *m) {
    member *self = argument;
    const size_t share = m->kind == GATHER || m->kind == SCATTER ? (size_t)self->size : 1;
    const size_t bytes = m->count * (m->is_bf16 ? 2 : 4) / share;
    for (size_t at = 0; at < bytes; at += SLOT_BYTES) {
        const size_t length = bytes - at < SLOT_BYTES ? bytes - at : SLOT_BYTES;
        const long side = self->round & 1;
        const int from = m->kind == BROADCAST ? m->root : (self->rank + 1) % self->size;
        if (m->kind != BROADCAST || self->rank == from)
            memcpy(self->flags[self->rank].slots[side], (const char *)m->input + at, length);
        exchange_flags(self);
        if (self->rank != from)
            memcpy((char *)m->output + at, self->flags[from].slots[side], length);
    }
}

static const contender plain[] = {
    {"opforge", any_kind, 0}, {"limit", limit, NO_SUM}, {"handover", hand_over, NO_SUM}};
static const contender with_bias[] = {
    {"opforge", any_kind, 0}, {"three", three_calls, 2}, {"bias", fused_bias, 2}};
static const contender with_norm[] = {
    {"opforge", any_kind, 0}, {"two", two_calls, 1}, {"norm", fused_norm, 1}};

static void *run_rank(void *argument) {
    member *self = argument;
    join(&self->calls);
    time_contenders(self->contenders, 3, self, self->rank, self->size, self->words);
    leave(&self->calls);
    return NULL;
}

static int run_threads(member *all) {
    opf_group *groups[MOST_RANKS];
    must(opf_group_new_threads(all->size, groups, &all->calls.error), &all->calls);
    for (int rank = 0; rank < all->size; rank++) {
        all[rank].calls.group = groups[rank];
        if (pthread_create(&all[rank].thread, NULL, run_rank, &all[rank]) != 0)
            return 1;
    }
    for (int rank = 0; rank < all->size; rank++)
        pthread_join(all[rank].thread, NULL);
    return 0;
}

static int run_processes(member *all) {
    char name[32];
    snprintf(name, sizeof name, "bench-%ld", (long)getpid());
    for (member *self = all; self < all + all->size; self++) {
        if (fork() != 0)
            continue;
        must(
            opf_group_new_shm(name, self->rank, self->size, &self->calls.group, &self->calls.error),
            &self->calls);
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
        all[rank] = (member){.rank = rank,
                             .size = size,
                             .contenders = strcmp(argv[2], "bias") == 0   ? with_bias
                                           : strcmp(argv[2], "norm") == 0 ? with_norm
                                                                          : plain,
                             .words = argv + 4,
                             .flags = flags};
    return strcmp(argv[1], "shm") == 0 ? run_processes(all) : run_threads(all);
}
