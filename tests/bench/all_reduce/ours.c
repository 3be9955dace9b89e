/* Usage: PROGRAM threads|shm sum|fused RANKS MILLISECONDS dtype:count...
 * Times opforge through its public API, beside the limit or beside its own unfused calls. */
#include "opforge.h"
#include "timer.h"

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
    _Alignas(128) pthread_t thread;
    int rank, size;
    bool is_fused;
    char **words;
    opf_group *group;
    opf_context *context;
    flag *flags;
    long round;
    opf_error error;
} member;

static void must(opf_status status, const member *self) {
    if (status != OPF_OK) {
        fprintf(stderr, "%s\n", self->error.message);
        exit(1);
    }
}

#define TENSOR(m, field, ...)                                                  \
    (&(opf_tensor){.data = (m)->field,                                         \
                   .dtype = (m)->is_bf16 ? OPF_BF16 : OPF_F32,                 \
                   .rank = sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), \
                   .shape = (int64_t[]){__VA_ARGS__}})
#define ROWS(m, field) TENSOR(m, field, (int64_t)(m)->count / CHANNELS, CHANNELS)

static void sum(void *argument, const message *m) {
    member *self = argument;
    opf_collective_reduce_attrs attrs = OPF_COLLECTIVE_REDUCE_ATTRS_INIT;
    attrs.group_size = self->size;
    attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_ADD;
    attrs.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_ID;
    must(opf_collective_reduce(self->context, TENSOR(m, input, (int64_t)m->count), &attrs,
                               TENSOR(m, output, (int64_t)m->count), &self->error),
         self);
}

static void three_calls(void *argument, const message *m) {
    member *self = argument;
    const opf_tensor *output = ROWS(m, output);
    sum(self, m);
    must(opf_bias_add(self->context, output, TENSOR(m, bias, CHANNELS), NULL, output, &self->error),
         self);
    must(opf_add_v2(self->context, output, ROWS(m, residual), NULL, output, &self->error), self);
}

static void fused(void *argument, const message *m) {
    member *self = argument;
    opf_collective_reduce_bias_add_attrs attrs = OPF_COLLECTIVE_REDUCE_BIAS_ADD_ATTRS_INIT;
    attrs.group_size = self->size;
    must(opf_collective_reduce_bias_add(self->context, ROWS(m, input), TENSOR(m, bias, CHANNELS),
                                        ROWS(m, residual), &attrs, ROWS(m, output), &self->error),
         self);
}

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
        memcpy(m->output, m->input, bytes);
    else
        exchange_flags(argument);
}

/* Hands the message to the next rank through shared memory, with no checks and no arithmetic.
 * An all-reduce cannot move less between the cores. */
static void hand_over(void *argument, const message *m) {
    member *self = argument;
    const size_t bytes = m->count * (m->is_bf16 ? 2 : 4);
    for (size_t at = 0; at < bytes; at += SLOT_BYTES) {
        const size_t length = bytes - at < SLOT_BYTES ? bytes - at : SLOT_BYTES;
        const long side = self->round & 1;
        memcpy(self->flags[self->rank].slots[side], (const char *)m->input + at, length);
        exchange_flags(self);
        memcpy((char *)m->output + at, self->flags[(self->rank + 1) % self->size].slots[side],
               length);
    }
}

static void *run_rank(void *argument) {
    static const contender sums[] = {
        {"opforge", sum, 0}, {"limit", limit, NO_SUM}, {"handover", hand_over, NO_SUM}};
    static const contender layers[] = {
        {"opforge", sum, 0}, {"unfused", three_calls, 2}, {"fused", fused, 2}};
    member *self = argument;
    must(opf_group_join(self->group, 60, &self->error), self);
    must(opf_context_new((opf_device){OPF_CPU, 0}, &self->context, &self->error), self);
    must(opf_context_set_threads(self->context, 1, &self->error), self);
    must(opf_context_set_group(self->context, 0, self->group, &self->error), self);
    time_contenders(self->is_fused ? layers : sums, 3, self, self->rank, self->size, self->words);
    opf_context_free(self->context);
    opf_group_free(self->group);
    return NULL;
}

static int run_threads(member *all) {
    opf_group *groups[MOST_RANKS];
    must(opf_group_new_threads(all->size, groups, &all->error), all);
    for (int rank = 0; rank < all->size; rank++) {
        all[rank].group = groups[rank];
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
        must(opf_group_new_shm(name, self->rank, self->size, &self->group, &self->error), self);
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
                             .is_fused = strcmp(argv[2], "fused") == 0,
                             .words = argv + 4,
                             .flags = flags};
    return strcmp(argv[1], "shm") == 0 ? run_processes(all) : run_threads(all);
}
