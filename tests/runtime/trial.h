/* One call of one variant of any op, on seeded data, checked against the interpreter. */
#ifndef TESTS_RUNTIME_TRIAL_H
#define TESTS_RUNTIME_TRIAL_H

#include "support/guarded.h"
#include "support/interpreter.h"

typedef struct trial {
    const trace *variant;
    bool channels_first;
    size_t outer, channels,
        plane; /* the shape is [outer, channels, plane] or [outer, plane, channels] */
    placement where;
    bool in_place;
    bool as_views; /* operands of the full shape have gaps after axes chosen by the seed */
    int ranks;     /* of an all_reduce; otherwise 1 */
    uint64_t seed;
} trial;

/* Fails the test if the call is refused, writes outside its outputs or gives another result. */
void run_trial(const trial *wanted);

#endif
