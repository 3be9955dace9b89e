/* A collective as data. Links, CUDA peers and NCCL each have one executor of plans, which knows no
 * op, and decides by itself how to cut the work into steps.
 *
 *                    source     target     input_pitch  output_pitch  merging
 *   all-reduce       all        all        0            0             yes
 *   reduce-scatter   all        all        bytes        0             yes
 *   gather           all        all        0            bytes
 *   broadcast        the root   all, none  0            0
 *   permute          one, none  one, none  0            0
 *
 * A barrier is a plan of 0 bytes. */
#ifndef OPF_COLLECTIVES_PLAN_H
#define OPF_COLLECTIVES_PLAN_H

#include "core/call.h"

#define OPF_NO_RANK (-1)
#define OPF_ALL_RANKS (-2) /* itself too */

/* Whom a rank receives from and sends to. One that has no source gets zeros. */
typedef struct opf_route {
    int source, target;
} opf_route;

/* One rank's side of a collective that has passed its own checks. */
typedef struct opf_collective {
    const opf_op *op;     /* at least its name */
    const opf_call *call; /* NULL if a function of the group's made the plan */
    uint64_t digest;      /* equal on ranks whose signatures are equal */
    double timeout;       /* seconds */

    opf_route route;
    bool is_pairwise; /* each rank has a source of its own */
    const char *input;
    char *output; /* NULL if each rank finishes the merged value on rows */
    size_t bytes; /* that go from one rank to another */
    /* Rank r is sent what lies r * input_pitch into the input, and what comes from it belongs
     * r * output_pitch into the output. */
    size_t input_pitch, output_pitch;

    /* Unless NULL, what comes from the ranks is merged by the kernel of this call. Of a call that
     * only lends its kernel, just the op, the attributes and the variant count. */
    const opf_call *merging;
    const struct opf_merger *merger; /* runs that kernel on the CPU */
} opf_collective;

static inline size_t opf_input_bytes(const opf_collective *plan, int ranks) {
    return plan->bytes + (size_t)(ranks - 1) * plan->input_pitch;
}

static inline size_t opf_output_bytes(const opf_collective *plan, int ranks) {
    return plan->output ? plan->bytes + (size_t)(ranks - 1) * plan->output_pitch : 0;
}

static inline bool opf_route_has(int end, int rank) {
    return end == rank || end == OPF_ALL_RANKS;
}

/* Whether every rank is to have the merge of the same parts, so that they can share that work. */
static inline bool opf_is_all_reduce(const opf_collective *plan) {
    return plan->merging && !plan->input_pitch;
}

static inline bool opf_finishes_on_rows(const opf_collective *plan) {
    return plan->merging && plan->merging->op->collective->finishes_on_rows;
}

/* Whether the merge reads nothing but the parts, and stores nothing but its result. */
static inline bool opf_merge_is_bare(const opf_call *merging) {
    return merging->op->input_count == 1 || merging->op->collective->finishes_on_rows;
}

/* The bytes of an element of a part. */
static inline size_t opf_part_size(const opf_collective *plan) {
    return plan->call->input_views[0].element_size;
}

/* The bytes of a merged element, given those of the kernel's compute type. */
static inline size_t opf_merged_size(const opf_collective *plan, size_t compute_size) {
    const bool is_wide = opf_finishes_on_rows(plan) && !plan->op->collective->rounds_merged;
    return is_wide ? compute_size : opf_part_size(plan);
}

/* The plans of opf_group_barrier and opf_group_share. */
opf_collective opf_barrier_plan(double timeout);
opf_collective opf_sharing_plan(const void *own, size_t bytes, void *all, double timeout);

#endif
