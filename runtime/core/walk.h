/* The primary input as rows, and where each operand's part of a row lies. Outer axes that all the
 * operands step along evenly count as one. */
#ifndef OPF_CORE_WALK_H
#define OPF_CORE_WALK_H

#include "core/call.h"

OPF_BEGIN_C

/* For each operand, a distance in its own elements. */
typedef struct opf_distances {
    size_t input[OPF_MAX_INPUTS], output[OPF_MAX_OUTPUTS];
} opf_distances;

typedef struct opf_walk {
    const opf_op *op;
    size_t rows, columns;
    int axes; /* at least 1, the innermost first */
    size_t sizes[OPF_MAX_RANK];
    opf_distances steps[OPF_MAX_RANK]; /* 0 where an operand repeats */
} opf_walk;

static inline bool opf_is_along_row(const opf_operand_info *operand) {
    return !operand->per_row && !operand->single;
}

/* Whether a kernel cannot simply count through each operand that has a value for each element:
 * some are strided, or broadcast. Not for kernels on rows, which always walk. */
static inline bool opf_needs_walk(const opf_call *call) {
    const opf_op *op = call->op;
    const size_t elements = call->input_views[op->primary].elements;
    bool needs = false;
    for (size_t i = 0; i < op->input_count; i++)
        needs |= call->input_views[i].run != elements && opf_is_per_element(&op->inputs[i]);
    for (size_t i = 0; i < op->output_count; i++)
        needs |= call->output_views[i].run != elements && opf_is_per_element(&op->outputs[i]);
    return needs && elements;
}

/* The least outer_rank for which those operands' rows are dense. If it is the primary's rank, then
 * a row is one element. */
OPF_API int opf_least_outer_rank(const opf_call *call);

/* The primary's first outer_rank axes are walked, and the rest make a row. A per-channel
 * operand steps by 1 along the channel axis, and a single one never moves. */
OPF_API void opf_walk_init(opf_walk *walk, const opf_call *call, int outer_rank);

/* Finds where a row starts. Returns how many rows, from that one on, lie steps[0] apart. */
OPF_API size_t opf_walk_locate(const opf_walk *walk, size_t row, opf_distances *start);

OPF_END_C

#endif
