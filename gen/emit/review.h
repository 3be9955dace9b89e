/* Says what regenerating would change, and writes nothing. Both report their failures. */
#ifndef GEN_EMIT_REVIEW_H
#define GEN_EMIT_REVIEW_H

#include "emit/output.h"

/* Prints a summary by op, and then a unified diff. */
void print_review(const char *folder, Outputs outputs);

/* Fails on each change that breaks callers of the interfaces in the file `released`. */
void check_compatible(const char *released, Outputs outputs);

#endif
