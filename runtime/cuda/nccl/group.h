/* The transport over NCCL. Every wait is a loop that polls for errors and ends at a deadline.
 *
 * A communicator that does not block would start a thread for each call. Ours block, and so the
 * calls that may wait are errands: starting, connecting and aborting. */
#ifndef OPF_CUDA_NCCL_GROUP_H
#define OPF_CUDA_NCCL_GROUP_H

#include "collectives/group.h"
#include "cuda/nccl/api.h"
#include "cuda/nccl/board.h"
#include "cuda/nccl/errand.h"
#include "cuda/nccl/watch.h"
#include "cuda/queue.h"

/* What each rank tells all: its vote on the watch, with rank 0's card, or after a disagreement its
 * call. */
typedef struct opf_nccl_notice {
    bool is_willing; /* to be watched */
    opf_star_card card;
    uint64_t digest;
    opf_signature signature;
} opf_nccl_notice;

/* One call of NCCL's. A gather is in place, and its bytes are those of all ranks. */
typedef struct opf_nccl_step {
    enum { OPF_NCCL_SEND, OPF_NCCL_RECEIVE, OPF_NCCL_GATHER, OPF_NCCL_REDUCE } kind;
    const char *from;
    char *to;
    size_t bytes;
    int peer;
    size_t count; /* this and the next two are a reduction's */
    int type, merge;
} opf_nccl_step;

/* The steps that become one kernel. A call's first round starts with its witness. */
typedef struct opf_nccl_round {
    opf_nccl_step *steps;
    size_t count;
    bool may_connect; /* one of its collectives may be of a new size */
} opf_nccl_round;

typedef struct opf_nccl_member {
    opf_group group;
    int gpu;
    bool is_lent;
    opf_nccl_id id;
    opf_nccl_board *board;
    opf_nccl_notice *notices; /* of each rank, in the board's allocation */
    /* shown is a page of our own, since the watch may read it after CUDA has been torn down. If
     * CUDA cannot pin it, mark.shown is NULL. */
    opf_nccl_mark mark;
    opf_nccl_tally *shown;
    opf_watch watch; /* which has its failure */

    pthread_mutex_t describing;              /* guards this paragraph, which the watch reads */
    uint64_t meetings, calls_before_meeting; /* whose transfers have therefore ended */
    opf_kind_of_call open_meeting, kinds[OPF_NCCL_KINDS]; /* what the witnesses stand for */

    pthread_mutex_t using; /* held by whoever is inside NCCL, and guards this paragraph */
    void *comm;            /* NULL before joining, and once an errand has it for good */
    cudaStream_t own_stream;
    opf_nccl_round round;
    bool is_introduced, is_marked;
    uint64_t queued;             /* calls that were marked, and not captured */
    bool has_met, *is_connected; /* to each rank */
    void *doomed_comm;           /* if not NULL, aborting has been started */
    opf_errand aborting, leaving;

    /* Under the lock of the list of members: */
    struct opf_nccl_member *next;
    cudaStream_t pending[8]; /* the streams that may hold its work */
    size_t pending_count;
    bool was_captured;
    bool may_be_anywhere; /* they were too many, or a graph has it, which any stream can run */
    double timeout;
} opf_nccl_member;

/* One call's use of a member. */
typedef struct opf_nccl_turn {
    opf_nccl_member *member;
    const opf_collective *plan;
    opf_cuda_queue queue;
    double start, timeout;
    bool is_capturing; /* the stream is recording a CUDA graph */

    /* No such call is known, so it has met the others, and no transfer of theirs is still queued. A
     * kernel's first launch loads it, which may wait for the GPU without a timeout. This call
     * therefore launches each of its kernels once on nothing, before it queues a round. */
    bool is_first;
} opf_nccl_turn;

/* ---- group.c: the bodies of the public functions */

opf_status opf_nccl_make_id(opf_nccl_id *id, opf_error *error);
opf_status opf_nccl_make_group(int gpu, const opf_nccl_id *id, int rank, int size,
                               opf_group **group, opf_error *error);
opf_status opf_nccl_borrow(void *comm, opf_group **group, opf_error *error);

/* ---- wait.c. A member is in its list from when it is made until it is freed. */

void opf_nccl_enlist(opf_nccl_member *self);
void opf_nccl_delist(opf_nccl_member *self);

/* Notes that the turn's work may be in its stream, for later waits. */
void opf_nccl_note_pending(const opf_nccl_turn *turn);

/* The transport's fail. */
void opf_nccl_fail(opf_group *group, const opf_error *why);

/* The failure that a member has had, if any. It waits while the ranks are asked whose it is. */
opf_status opf_nccl_report(opf_nccl_member *self, const char *who, opf_error *error);

/* Lets go of using, after a step that came out as status. */
opf_status opf_nccl_end_turn(const opf_nccl_turn *turn, opf_status status, const opf_error *why,
                             opf_error *error);

/* Waits until the queue is empty. While NCCL has work in it, the wait is bounded. */
opf_status opf_nccl_drain(const opf_cuda_queue *queue, opf_error *error);

/* Takes what an NCCL call returned, and waits until its work is in the stream. */
opf_status opf_nccl_settle(const opf_nccl_turn *turn, int result, opf_error *error);

/* Waits for the member's own stream. */
opf_status opf_nccl_await(const opf_nccl_turn *turn, opf_error *error);

/* Starts an errand and waits for it. After a failure it is not the caller's, and cleans up. */
opf_status opf_nccl_run_errand(const opf_nccl_turn *turn, opf_errand *errand, opf_error *error);

/* Gives its queued calls so many seconds to end. Returns false if it knows of one that has not. */
bool opf_nccl_calls_end(opf_nccl_member *self, double seconds);

/* Gives an errand that has been started so many seconds. Returns false if it was abandoned. */
bool opf_nccl_wait_briefly(opf_errand *errand, double seconds);

/* ---- round.c */

/* A round may have two collectives, and a send and a receive for each rank. Those of no bytes are
 * left out. */
void opf_nccl_add(const opf_nccl_turn *turn, opf_nccl_step step);

/* Queues the steps that have been added, if any. */
opf_status opf_nccl_queue_round(const opf_nccl_turn *turn, cudaStream_t stream, opf_error *error);

/* ---- agree.c */

void opf_nccl_clear_board(opf_nccl_board *board);

/* Adds the call's witness to its first round, after meeting the other ranks if it is of a new kind.
 * OPF_INVALID_ARGUMENT means that all have found their calls to differ. */
opf_status opf_nccl_agree(opf_nccl_turn *turn, uint64_t digest, opf_error *error);

/* Waits until every rank has come with that digest, and its earlier collectives have ended. */
opf_status opf_nccl_meet(const opf_nccl_turn *turn, uint64_t digest, opf_error *error);

/* Gives every rank the notices of all, and waits for that. */
opf_status opf_nccl_share_notices(const opf_nccl_turn *turn, opf_error *error);

/* Fails the member if the ranks have disagreed on a known call. */
void opf_nccl_check_witnesses(opf_nccl_member *self);

/* ---- progress.c */

/* Both need the member's GPU to be current. The second leaves the page. */
cudaError_t opf_nccl_make_tally(opf_nccl_member *self);
void opf_nccl_free_tally(opf_nccl_member *self);

/* Starts the watch, with the other ranks. The group works without. */
opf_status opf_nccl_introduce(const opf_nccl_turn *turn, opf_error *error);

/* The turn's meeting has begun, or has ended well. */
void opf_nccl_open_meeting(const opf_nccl_turn *turn, uint64_t digest);
void opf_nccl_close_meeting(opf_nccl_member *self);

/* These queue the marks of a call, whose witness is at that place. */
opf_status opf_nccl_mark_beginning(const opf_nccl_turn *turn, size_t place, opf_error *error);
opf_status opf_nccl_mark_end(const opf_nccl_turn *turn, opf_error *error);

opf_progress_teller opf_nccl_tell_progress;

/* ---- executor.c */

/* Whether the call's hint allows NCCL's own arithmetic. An order of pairs forbids it. */
bool opf_nccl_is_hinted(const opf_collective *plan);

/* The queue_own of every plan. */
opf_status opf_nccl_execute(const opf_nccl_turn *turn, const void *merger, opf_error *error);

#endif
