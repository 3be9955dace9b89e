/* Running a collective's generated kernels on the CPU: the merge, and any finish on rows. */
#ifndef OPF_COLLECTIVES_MERGER_H
#define OPF_COLLECTIVES_MERGER_H

#include "collectives/plan.h"
#include "cpu/map.h"
#include "cpu/rows.h"

typedef struct opf_merger {
    const opf_call *call;
    int level;                     /* of the instruction set */
    size_t part_size, merged_size; /* bytes of an element */
    size_t elements;               /* of a part */
    bool is_bare;
    opf_map_plan map; /* unless it is */
} opf_merger;

opf_status opf_merger_init(opf_merger *merger, const opf_collective *plan, opf_error *error);

/* The length of a row. */
static inline size_t opf_merger_columns(const opf_merger *merger) {
    const opf_tensor *input = opf_primary_of(merger->call);
    return (size_t)input->shape[input->rank - 1];
}

/* Merges count elements, the first of which has that number. Each part and the result start there.
 * The result may be one of the parts, if their elements have one size. */
void opf_merge(const opf_merger *merger, const void *const *parts, int ranks, void *result,
               size_t first, size_t count);

/* For a bare merge that is to run later: fills in the block, and returns the kernel to give it to.
 */
opf_map_kernel *opf_set_up_merge(const opf_merger *merger, const void *const *parts, int ranks,
                                 void *result, size_t count, opf_map_block *block);

/* Finishes all the rows, from the whole merged value. */
opf_status opf_finish_all(const opf_merger *merger, opf_context *context, char *merged,
                          opf_error *error);

/* Finishes rows as they come. It points into itself, so each thread makes its own. */
typedef struct opf_finisher {
    opf_call call; /* whose first input is the merged value */
    opf_rows_plan rows;
} opf_finisher;

void opf_finisher_init(opf_finisher *finisher, const opf_merger *merger, bool streams);

/* first and count are whole rows of elements. scratch has rows.scratch_bytes. */
void opf_finish_rows(opf_finisher *finisher, const char *merged, size_t first, size_t count,
                     char *scratch);

#endif
