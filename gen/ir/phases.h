/* Cuts a kernel into phases: loops that run one after another. */
#ifndef GEN_IR_PHASES_H
#define GEN_IR_PHASES_H

#include "ir/kernel.h"

/* Each phase but the last ends in reductions, whose terms are its expression's results. The last
 * has none, and its results are stored in the outputs. */
typedef struct {
    Expression expression; /* a param in it is the value of the kernel's reduction of that index */
    LIST(const Reduction *) reductions;
} Phase;

typedef LIST(Phase) Phases;

/* A reduction runs as early as it can, so those that do not need each other share a phase. */
Phases cut_into_phases(const Kernel *kernel);

#endif
