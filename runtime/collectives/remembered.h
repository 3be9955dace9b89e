/* What a group keeps of its calls, for repeat.h. It starts as zeros, and points into itself. Only
 * the thread that is in a call of the group may use it. */
#ifndef OPF_COLLECTIVES_REMEMBERED_H
#define OPF_COLLECTIVES_REMEMBERED_H

#include "collectives/merger.h"

enum { OPF_REMEMBERED_CALLS = 4 };

/* All that the checks and the plan of a call follow from. */
typedef struct opf_call_facts {
    size_t count; /* of words */
    const opf_op *op;
    int64_t words[2 + OPF_MAX_ATTRS + 2 * (2 + OPF_MAX_RANK)];
} opf_call_facts;

typedef struct opf_remembered_tensor {
    opf_tensor tensor;
    const opf_tensor *address;
    int64_t shape[OPF_MAX_RANK];
} opf_remembered_tensor;

typedef struct opf_remembered_call {
    opf_call_facts facts;
    opf_collective plan;
    opf_call call, merging;
    opf_remembered_tensor input, output;
    opf_merger merger;
} opf_remembered_call;

typedef struct opf_remembered {
    uint64_t seen[OPF_REMEMBERED_CALLS]; /* hashes; a call is kept only when it comes again */
    size_t kept_count, seen_count;
    opf_remembered_call calls[OPF_REMEMBERED_CALLS];
} opf_remembered;

/* The facts of the call whose plan this thread is about to run, or NULL. Only the first gets them.
 */
const opf_call_facts *opf_take_repeatable(void);

/* For a plan that has run on the CPU. facts may be NULL. */
void opf_remember(opf_remembered *all, const opf_collective *plan, const opf_call_facts *facts);

#endif
