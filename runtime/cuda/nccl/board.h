/* What a member's host and its GPU share. */
#ifndef OPF_CUDA_NCCL_BOARD_H
#define OPF_CUDA_NCCL_BOARD_H

#include "cuda/kernel.h"

OPF_BEGIN_C

#define OPF_NCCL_KINDS 2048

/* Stands for a kind of call. NCCL replaces it by the ranks' maximum, word by word, so it stays
 * whole while they agree. Once they have not, it stays broken. */
typedef struct opf_nccl_witness {
    uint64_t digest, inverse;
    uint64_t has_queued;          /* some rank's transfers are already behind it */
    uint64_t meeting_rank_plus_1; /* the last rank that came to a meeting instead, or 0 */
} opf_nccl_witness;

/* Pinned memory, which kernels and the host both read. */
typedef struct opf_nccl_board {
    opf_nccl_witness known[OPF_NCCL_KINDS]; /* a hash set of the kinds that all have agreed on */
    opf_nccl_witness meeting;
} opf_nccl_board;

/* How far a GPU has come. Its host cannot know that otherwise, nor how often a graph has run. */
typedef struct opf_nccl_tally {
    unsigned long long begun, ended; /* calls */
    uint64_t place;                  /* of the witness of the last to begin */
} opf_nccl_tally;

/* A tiny kernel before and after each call. After a disagreement no more count as begun, and so
 * the tally keeps the call that it was. */
typedef struct opf_nccl_mark {
    opf_nccl_tally *tally;         /* in device memory; NULL only loads the kernel */
    opf_nccl_tally *shown;         /* its copy in pinned memory */
    const opf_nccl_witness *known; /* NULL after a call */
    uint64_t place;
} opf_nccl_mark;

cudaError_t opf_nccl_queue_mark(cudaStream_t stream, opf_nccl_mark mark);

OPF_END_C

#endif
