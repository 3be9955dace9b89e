/* One call of one variant of any op, on seeded data, checked against the interpreter. */
#ifndef TESTS_RUNTIME_TRIAL_H
#define TESTS_RUNTIME_TRIAL_H

#include "support/guarded.h"
#include "support/interpreter.h"

/* Floats of every kind, or else only those from -1 to 1, or from 0 to 1. */
typedef enum trial_data { HARD_DATA, MODERATE_DATA, POSITIVE_DATA } trial_data;

typedef struct trial {
    const trace *variant;
    bool channels_first;
    /* The shape is [outer, channels, plane] or [outer, plane, channels]. The seed may split the
     * latter's first axis or leave out leading 1s, and says which axes are broadcast. */
    size_t outer, channels, plane;
    placement where;
    trial_data data;
    bool in_place;
    bool as_views;   /* outer axes have gaps, lie in any order, or on an input have stride 0 */
    bool is_divided; /* as if among threads, whose tasks then run from the last to the first */
    int ranks;       /* of an all_reduce; otherwise 1 */
    uint64_t seed;
} trial;

bool can_be_channels_first(const opf_op *op, const trace *variant);
bool can_be_channels_last(const opf_op *op, const trace *variant);

/* Fails the test if the call is refused, writes outside its outputs or gives another result.
 * With OPF_TEST_LOWER_ISAS set, the instruction sets below the chosen one each run it too. */
void run_trial(const trial *wanted);

#endif
