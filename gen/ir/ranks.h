/* A kernel that merges over the ranks and is on rows too runs in two halves. The first merges, and
 * the second is an ordinary kernel on rows, which every rank runs for itself. */
#ifndef GEN_IR_RANKS_H
#define GEN_IR_RANKS_H

#include "ir/kernel.h"

bool finishes_on_rows(const Op *op);

/* Whether no result changes if the merged value passes between the halves in the primary's type.
 * If one would, it passes in the compute type. */
bool may_round_merged(const Op *op);

/* The variant's kernel on rows. After a merge over the ranks that is the second half, in which the
 * primary input stands for the merged value. */
Kernel kernel_on_rows(const Op *op, const Variant *variant);

#endif
