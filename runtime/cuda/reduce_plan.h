/* What a launch of a reduce's kernels is given. The order of its merges is the CPU's. */
#ifndef OPF_CUDA_REDUCE_PLAN_H
#define OPF_CUDA_REDUCE_PLAN_H

#include "cuda/kernel.h"

OPF_BEGIN_C

#include "cpu/reduce_order.h"

#define OPF_CUDA_MAX_PASSES 4 /* of one launch */

/* A tile is what a block takes at a time. */
typedef struct opf_cuda_pass {
    opf_pass_order order;
    const void *terms; /* the sums of the pass before; NULL for the call's inputs */
    void *sums;        /* NULL in the last pass, which stores the outputs */
    size_t tiles;
    opf_cuda_divisor cuts; /* into which a row is cut: strips, or else pieces */
    /* 2^team_bits adjacent threads share a piece, or else a group of rows in a strip. */
    unsigned team_bits;
} opf_cuda_pass;

/* Several passes are run by a single block, and the first pass is always alone. */
typedef struct opf_cuda_reduce_plan {
    opf_cuda_map_plan map;
    opf_cuda_walk walk;
    bool in_packs; /* of the first pass */
    int pass_count;
    opf_cuda_pass passes[OPF_CUDA_MAX_PASSES];
} opf_cuda_reduce_plan;

/* How many virtual lanes of a piece a thread takes: a pack, or so many that a warp has them all. */
#define OPF_CUDA_THREAD_LANES(lanes, sum_size)               \
    ((lanes)*OPF_CUDA_WARP >= OPF_VIRTUAL_BYTES / (sum_size) \
         ? (lanes)                                           \
         : OPF_VIRTUAL_BYTES / (sum_size) / OPF_CUDA_WARP)

OPF_END_C

#endif
