/* Times one implementation of all-reduce. Each call's input is written first and its output read
 * afterwards, as in a real program, and the time of that alone is subtracted. */
#ifndef BENCH_ALL_REDUCE_TIMER_H
#define BENCH_ALL_REDUCE_TIMER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct message {
    bool is_bf16; /* or else f32 */
    size_t count;
    void *input, *output;
    void *bias, *residual; /* CHANNELS and count of ones */
} message;

enum { CHANNELS = 4096 };

typedef struct contender {
    const char *name;
    void (*run)(void *self, const message *m);
    /* What it gives: the sum over the ranks plus this many ones. NO_SUM for a limit. */
    int ones_added;
} contender;

#define NO_SUM (-1)

/* Run by every rank, with words "MILLISECONDS dtype:count...". contenders[0] must be a plain sum.
 * Rank 0 prints "name dtype count ns" for each pair. A wrong result ends the program. */
void time_contenders(const contender *contenders, size_t count, void *self, int rank, int size,
                     char *const *words);

#endif
