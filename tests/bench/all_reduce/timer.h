/* Times implementations of a collective. Each call's input is written first and its output read
 * afterwards, as in a real program, and the time of that alone is subtracted. */
#ifndef BENCH_ALL_REDUCE_TIMER_H
#define BENCH_ALL_REDUCE_TIMER_H

#include <stdbool.h>
#include <stddef.h>

typedef enum kind { SUM, GATHER, SCATTER, BROADCAST, KINDS } kind;

typedef struct message {
    kind kind;
    bool is_bf16; /* or else f32 */
    size_t count; /* of the larger operand */
    int root; /* of a broadcast, which is in place. The ranks take turns, so none can run ahead */
    void *input, *output;
    void *bias, *residual; /* CHANNELS and count of ones */
} message;

enum { CHANNELS = 4096 };

typedef struct contender {
    const char *name;
    void (*run)(void *self, const message *m);
    /* What it gives: the collective's result plus this many ones. NO_SUM for a limit. */
    int ones_added;
} contender;

#define NO_SUM (-1)

/* Run by every rank, with words "MILLISECONDS kind:dtype:count...". contenders[0] must run any
 * kind, and one with no name ends them. Rank 0 prints "name kind dtype count ns" for each pair. A
 * wrong result ends the program. */
void time_contenders(const contender *contenders, void *self, int rank, int size,
                     char *const *words);

#endif
