/* Compares what callers can see of ops, as templates/interface.txt.in writes it down. */
#ifndef GEN_EMIT_INTERFACE_H
#define GEN_EMIT_INTERFACE_H

#include "support/text.h"

/* The line `BiasAdd default data_format: NHWC`. */
typedef struct {
    const char *op, *key, *value;
} Fact;

typedef LIST(Fact) Facts;

/* Adds the facts in `text`. Returns the number of the first line that is not one, or else 0. */
int read_facts(const char *text, Facts *facts);

typedef struct {
    const char *op, *text;
    bool breaks_callers;
} Difference;

typedef LIST(Difference) Differences;

/* Sorted by op. */
Differences compare_facts(Facts before, Facts after);

#endif
