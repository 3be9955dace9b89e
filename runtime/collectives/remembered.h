/* What a group keeps of its calls, for repeat.h. It starts as zeros, and points into itself. */
#ifndef OPF_COLLECTIVES_REMEMBERED_H
#define OPF_COLLECTIVES_REMEMBERED_H

#include "collectives/merger.h"

#include <stdatomic.h>

enum { OPF_REMEMBERED_CALLS = 4 };

typedef struct opf_remembered_tensor {
    opf_tensor tensor;
    const opf_tensor *address;
    int64_t shape[OPF_MAX_RANK];
} opf_remembered_tensor;

typedef struct opf_remembered_call {
    opf_collective plan;
    opf_call call, merging;
    opf_remembered_tensor input, output;
    opf_merger merger;
} opf_remembered_call;

/* Only the thread that is in a call of the group may use more than the identities. */
typedef struct opf_remembered {
    _Atomic uint64_t identities[OPF_REMEMBERED_CALLS];
    uint64_t seen[OPF_REMEMBERED_CALLS]; /* once; a call is kept when it comes again */
    size_t kept_count, seen_count;
    opf_remembered_call calls[OPF_REMEMBERED_CALLS];
} opf_remembered;

/* The identity of the call whose plan this thread is about to run, or 0. Only the first gets it. */
uint64_t opf_take_repeatable(void);

/* For a plan that has run on the CPU. */
void opf_remember(opf_remembered *all, const opf_collective *plan, uint64_t identity);

#endif
