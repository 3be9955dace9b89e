/* Checks of a traced expression on plain numbers. They are best efforts, not proofs. */
#ifndef GEN_IR_PROBE_H
#define GEN_IR_PROBE_H

#include "ir/trace.h"

/* Lua cannot overload `x == 0` or `if x`, so a trace follows one branch without noticing. On plain
 * numbers the function takes the other, and then disagrees with its trace. */
bool probe_branches(Call *call);

/* A reduction is split into blocks and lanes, which only works for some merges. */
bool probe_merge_laws(Call *call, Constant start);

#endif
