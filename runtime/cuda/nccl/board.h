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
    uint64_t has_first, has_rest; /* a mark leaves only this rank's one, and the merge sets both */
} opf_nccl_witness;

/* Pinned memory, which kernels and the host both read. */
typedef struct opf_nccl_board {
    opf_nccl_witness known[OPF_NCCL_KINDS]; /* a hash set of the kinds that all have agreed on */
    opf_nccl_witness meeting;

    /* Of the last mark: */
    uint64_t calls;  /* how many there have been */
    uint64_t place;  /* of its call's witness */
    uint64_t ticket; /* of the last one that was not captured */
} opf_nccl_board;

/* The marks' own, in device memory. It starts as zeros. */
typedef struct opf_nccl_tally {
    unsigned long long calls;
    uint64_t place;
} opf_nccl_tally;

/* A tiny kernel before each call. The host cannot know how far its GPU has come, or how
 * often a graph has run. After a disagreement the marks stop, and so keep the call that it was. */
typedef struct opf_nccl_mark {
    opf_nccl_board *board; /* NULL only loads the kernel */
    opf_nccl_tally *tally;
    uint64_t place, ticket; /* 0 is no ticket */
    bool is_first_rank;
} opf_nccl_mark;

cudaError_t opf_nccl_queue_mark(cudaStream_t stream, opf_nccl_mark mark);

OPF_END_C

#endif
