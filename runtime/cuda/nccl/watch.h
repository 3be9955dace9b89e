/* A member's failure, and how the other ranks hear of it. NCCL has no way between ranks but its
 * transfers, so a thread of each listens on a star of our own.
 *
 * A rank in trouble tells the hub. That calls the roll, each rank answers with its progress, and
 * the hub sends all one verdict. Without a star, a member's own trouble is the verdict.
 *
 * A rank that leaves or dies fails nothing by that alone: it may have had all its results. */
#ifndef OPF_CUDA_NCCL_WATCH_H
#define OPF_CUDA_NCCL_WATCH_H

#include "cuda/nccl/star.h"
#include "cuda/nccl/verdict.h"

#include <pthread.h>
#include <sys/queue.h>

/* Called on any thread, with the watch locked. */
typedef void opf_progress_teller(void *owner, opf_progress *progress);

typedef struct opf_departure {
    int rank;
    uint64_t calls; /* that it had ended, or UINT64_MAX if it died */
    opf_error why;  /* OPF_OK for none */
} opf_departure;

typedef struct opf_watch {
    int rank, size;
    opf_progress_teller *tell;
    void *owner;
    pthread_t thread;

    pthread_mutex_t lock; /* guards the rest */
    opf_star *star;       /* not NULL once there is a thread */
    bool is_over;         /* nobody listens any more */
    enum { OPF_WELL, OPF_ASKING, OPF_DECIDED } stage;
    opf_trouble trouble;
    double deadline;     /* of asking */
    opf_answer *answers; /* the hub's alone, of each rank */
    int unanswered;
    bool hub_is_gone;

    opf_departure departure; /* the one that cuts most short */
    double departed_at;
    bool grace_is_over;
    uint64_t calls_in_time; /* that all the departed saw through, as far as is known */

    pid_t process;
    LIST_ENTRY(opf_watch) among_running;
} opf_watch;

void opf_watch_init(opf_watch *self, int rank, int size, opf_progress_teller *tell, void *owner);

/* Takes over the star, which may be NULL, and gives it so many seconds to form. Returns whether it
 * is watched. Trouble ends the wait. */
bool opf_watch_start(opf_watch *self, opf_star *star, double seconds);

/* Fails the member and tells the others, unless it has failed already. It does not wait. */
void opf_watch_raise(opf_watch *self, enum opf_cause cause, double timeout, const opf_error *why);

typedef enum { OPF_TO_CALL, OPF_IN_MEETING, OPF_IN_STREAM } opf_situation;

/* Fails the member if, in its situation, it needs a rank that has departed. */
void opf_watch_heed_departure(opf_watch *self, opf_situation situation);

bool opf_watch_is_well(opf_watch *self);

/* Returns false while the member has failed, but the others may not know yet. why may be OPF_OK. */
bool opf_watch_look(opf_watch *self, opf_error *why);

/* Waits, for two seconds at most, until every rank that can hear of a failure has. */
void opf_watch_await(opf_watch *self);

/* Tells the others why this rank goes. With NULL they only stop watching, and miss nobody. Returns
 * false if there was nobody to tell, or they know of a failure. */
bool opf_watch_leave(opf_watch *self, const opf_error *why);

/* Awaits, and ends the thread and the connections. Only other awaits may be in progress. */
void opf_watch_stop(opf_watch *self);

#endif
