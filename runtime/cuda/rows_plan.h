/* What a launch of a kernel on rows is given. The order of a row's sum is the CPU's. */
#ifndef OPF_CUDA_ROWS_PLAN_H
#define OPF_CUDA_ROWS_PLAN_H

#include "core/row_order.h"
#include "cuda/kernel.h"

OPF_BEGIN_C

/* Shared memory starts with a sum for each warp, and then holds rows. */
#define OPF_CUDA_ROWS_START ((size_t)OPF_CUDA_THREADS / OPF_CUDA_WARP * 16)

/* Rows are copied in words of this size, and lie as far into one as they do in memory. */
#define OPF_CUDA_COPY_BYTES 16

/* A block takes a tile at a time: some rows, or else a stretch of one. It goes along them in
 * rounds, in each of which a team of threads takes one leaf. */
typedef struct opf_cuda_rows_plan {
    opf_cuda_map_plan map; /* for its addresses and attributes */
    opf_cuda_walk walk;    /* of rows */
    size_t row_count, columns, tiles;
    unsigned tile_rows, round_columns;
    unsigned team_bits, row_bits; /* 2^bits adjacent threads share a leaf, and a row */

    unsigned held;        /* a bit for each input that is read by way of shared memory */
    bool holds_whole_row; /* which is then read once; otherwise, one round of it at a time */
    unsigned held_at[OPF_CUDA_MAX_OPERANDS], pitch; /* bytes into a row's part, and all of those */
    size_t shared_bytes, shared_limit;

    /* With several stretches, a launch runs only the loop of that number. The number after the last
     * stores what each row has one of. */
    size_t stretch_columns;
    opf_cuda_divisor stretches;
    int loop;
    void *stretch_sums; /* by reduction, and then by tile */
} opf_cuda_rows_plan;

OPF_END_C

#endif
