/* opforge as contenders, through its public API. Their `self` starts with a caller. */
#ifndef BENCH_ALL_REDUCE_CALLS_H
#define BENCH_ALL_REDUCE_CALLS_H

#include "opforge.h"
#include "timer.h"

typedef struct caller {
    opf_group *group;
    opf_context *context;
    int size;
    opf_error error;
} caller;

/* Ends the program if a call that was given self->error has failed. */
void must(opf_status status, const caller *self);

/* Given the group, fills in the rest. */
void join(caller *self);
void leave(caller *self);

void any_kind(void *self, const message *m);

/* The fused ops, and the calls that they replace. */
void fused_norm(void *self, const message *m);
void two_calls(void *self, const message *m);
void fused_bias(void *self, const message *m);
void three_calls(void *self, const message *m);

#endif
