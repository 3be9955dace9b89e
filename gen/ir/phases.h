/* Cuts a kernel into phases, which run one after another. */
#ifndef GEN_IR_PHASES_H
#define GEN_IR_PHASES_H

#include "ir/kernel.h"

/* The runtime's loops have these limits too. */
enum { MAX_PHASE_VALUES = 26, MAX_ROW_VALUES = 64, MAX_KEPT = 4 };

/* Where a phase puts a result. Later phases read the first two as the param of that index, and the
 * third as the kept value of that index. */
typedef enum { TO_REDUCTION, TO_PARAM, TO_KEPT, TO_OUTPUT } TargetKind;

typedef struct {
    TargetKind kind;
    int index;
} Target;

/* A loop over elements, which ends in reductions or else in stores. Around the loops along a row,
 * there are also phases that run once for each row. */
typedef struct {
    const char *name;
    bool is_per_row;
    Expression expression;
    LIST(Target) targets; /* of its results */
} Phase;

typedef LIST(Phase) Phases;

typedef enum {
    CUT_AT_REDUCTIONS,
    CUT_OUT_ROW_VALUES, /* also, what does not vary along a row is computed outside the loops */
    CUT_AND_KEEP        /* also, a costly value that a later loop needs is kept in scratch */
} Cut;

/* A reduction runs as early as it can, so those that do not need each other share a phase. Only the
 * last loop stores, so an output may be an input. */
Phases cut_into_phases(const Op *op, const Kernel *kernel, Cut cut);

typedef struct KernelOnRows {
    Kernel kernel;
    Phases keeping, recomputing; /* with and without scratch for costly values */
} KernelOnRows;

/* Fills in each variant's on_rows, if the op is on rows. Returns the limit that one passes, or else
 * NULL. */
const char *cut_kernels_on_rows(Op *op);

#endif
