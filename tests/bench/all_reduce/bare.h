/* Contenders that only show what the machine allows. Their `self` is a bare_rank. */
#ifndef BENCH_ALL_REDUCE_BARE_H
#define BENCH_ALL_REDUCE_BARE_H

#include "calls.h"

#include <stdatomic.h>

enum { SLOT_BYTES = 128 << 10 };

/* A short message shares the line of the round. */
typedef struct flag {
    struct {
        _Alignas(128) atomic_long round;
        char bytes[SLOT_BYTES + 56];
    } sides[2];
} flag;

typedef struct bare_rank {
    caller calls; /* first */
    int rank, size;
    flag *flags; /* one for each rank, in memory that they share, and zeros at first */
    long round;
} bare_rank;

/* One exchange of flags for a small message, and a local copy on every rank for a large one. */
void limit(void *self, const message *m);

/* Hands the next rank its part of the message through shared memory, with no checks and no
 * arithmetic. A gather also copies its own part. The collective cannot move less. */
void hand_over(void *self, const message *m);

/* The fused norm if merging were free: AddRMSNorm reads the rows where they are handed over. */
void hand_over_and_norm(void *self, const message *m);

#endif
