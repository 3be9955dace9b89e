/* The transport over NCCL. Every wait is a loop that polls for errors and ends at a deadline. */
#ifndef OPF_CUDA_NCCL_GROUP_H
#define OPF_CUDA_NCCL_GROUP_H

#include "collectives/group.h"
#include "cuda/nccl_api.h"
#include "cuda/queue.h"

#include <pthread.h>

typedef struct opf_nccl_member {
    opf_group group;
    int gpu;
    bool is_lent;
    opf_nccl_id id;

    pthread_mutex_t using; /* held by whoever is inside NCCL, and guards the next two */
    void *comm;            /* NULL before joining, and once aborted */
    uint64_t agreed[2048]; /* a hash set of the digests that the ranks have compared */

    /* Host memory that a kernel sets to a rank whose call differed from rank 0's. */
    volatile int *dissenter;

    /* Under the lock of the list of members: */
    struct opf_nccl_member *next;
    opf_error failure;
    bool is_pending, was_captured; /* its work may be in stream */
    cudaStream_t stream;
    double timeout;
} opf_nccl_member;

/* One call's use of a member. */
typedef struct opf_nccl_turn {
    opf_nccl_member *member;
    const opf_call *call;
    opf_cuda_queue queue;
    double start, timeout;
    bool is_capturing; /* the stream is recording a CUDA graph */

    /* No such call has been made, so it waits for the others. A kernel's first launch loads it,
     * which may wait for the GPU without a timeout. This call therefore launches each of its
     * kernels once on nothing, while no transfer is ahead in the stream. */
    bool is_first;
} opf_nccl_turn;

/* The bodies of the public functions. */
opf_status opf_nccl_make_id(opf_nccl_id *id, opf_error *error);
opf_status opf_nccl_make_group(int gpu, const opf_nccl_id *id, int rank, int size,
                               opf_group **group, opf_error *error);
opf_status opf_nccl_borrow(void *comm, opf_group **group, opf_error *error);

/* nccl_wait.c. A member is in its list from when it is made until it is freed. */
void opf_nccl_enlist(opf_nccl_member *self);
void opf_nccl_delist(opf_nccl_member *self);

/* Notes that the turn's work may be in its stream, for later waits. */
void opf_nccl_note_pending(const opf_nccl_turn *turn);

/* The transport's fail, and the failure that a member has had, if any. */
void opf_nccl_fail(opf_group *group, const opf_error *why);
opf_status opf_nccl_report(opf_nccl_member *self, const char *who, opf_error *error);

/* Lets go of using, after a step that came out as status. */
opf_status opf_nccl_end_turn(opf_nccl_member *self, opf_status status, const opf_error *why,
                             opf_error *error);

/* Waits until the queue is empty. While NCCL has work in it, the wait is bounded. */
opf_status opf_nccl_drain(const opf_cuda_queue *queue, opf_error *error);

/* Takes what an NCCL call returned, and waits until its work is in the stream. */
opf_status opf_nccl_settle(const opf_nccl_turn *turn, int result, opf_error *error);

/* Waits for the stream, from inside a call. */
opf_status opf_nccl_await(const opf_nccl_turn *turn, opf_error *error);

/* Compares the ranks' calls. OPF_INVALID_ARGUMENT means that all have found them to differ. */
opf_status opf_nccl_agree(opf_nccl_turn *turn, uint64_t digest, opf_error *error);

/* Whether the call's hint allows NCCL's own arithmetic. */
bool opf_nccl_is_hinted(const opf_call *call);

/* The queue_own of an all_reduce. */
opf_status opf_nccl_merge(const opf_nccl_turn *turn, const void *row, opf_error *error);

#endif
