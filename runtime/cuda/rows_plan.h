/* What a launch of a kernel on rows is given. The order of a row's sum is the CPU's. */
#ifndef OPF_CUDA_ROWS_PLAN_H
#define OPF_CUDA_ROWS_PLAN_H

#include "core/row_order.h"
#include "cuda/kernel.h"

OPF_BEGIN_C

/* Rows are copied to shared memory in words of this size, and lie as far into one as they did. */
#define OPF_CUDA_COPY_BYTES 16

/* A thread takes so many packs of a leaf, which lie its team's width apart. */
#define OPF_CUDA_LEAF_PACKS (OPF_LEAF_COLUMNS / OPF_LEAF_LANES)

/* A block takes a tile at a time: some rows that each have a warp or less, or one row, or a stretch
 * of one. Each warp has a run of the row, which it goes along in rounds. In a round, each of its
 * teams takes one leaf. */
typedef struct opf_cuda_rows_plan {
    opf_cuda_map_plan map; /* for its addresses and attributes */
    opf_cuda_walk walk;    /* of rows */
    size_t row_count, columns, tiles;
    size_t run_columns; /* a power of two */
    unsigned round_columns;
    unsigned tile_rows, warps;    /* warps is of a row; one of the two is 1 */
    unsigned team_bits, row_bits; /* 2^bits adjacent threads have the same leaf, and the same row */

    /* Rows in packs stay in registers, and so must take one round if there are several loops.
     * Others are read one element at a time. */
    bool in_packs;

    /* Shared memory has each reduction's sum for each warp, and from rows_at on the rows. */
    unsigned held; /* a bit for each input that is read from there */
    unsigned rows_at, held_at[OPF_CUDA_MAX_OPERANDS], pitch; /* bytes; the last two are of a row */
    size_t shared_bytes, shared_limit;

    /* With several stretches, a launch runs only the loop of that number. The number after the last
     * stores what each row has one of. */
    opf_cuda_divisor stretches;
    int loop;
    void *stretch_sums; /* by reduction, and then by tile */

    /* In a kernel that sums over rows, a row's threads take a group of rows one after another, and
     * store its sums in the output's row of that number. Until then they keep them there too,
     * unless sums_pitch gives each sum so many bytes of shared memory, from sums_at on. */
    size_t group_tiles; /* which the blocks take, in place of tiles */
    unsigned group_rows, sums_at, sums_pitch;
} opf_cuda_rows_plan;

OPF_END_C

#endif
