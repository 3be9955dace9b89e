/* A group is a transport: it brings the ranks together and moves their bytes. The arithmetic is in
 * the op's generated merge kernel, so every transport gives the same bits. */
#ifndef OPF_COLLECTIVES_GROUP_H
#define OPF_COLLECTIVES_GROUP_H

#include "collectives/remembered.h"
#include "core/process.h"
#include "opforge/group.h"

#include <stdatomic.h>
#include <sys/types.h>

struct opf_nccl_turn;

/* The executors of a device other than the CPU, where a call only queues work. */
typedef struct opf_device_work {
    /* Among threads: queues the work of every rank, on one rank's thread while the others wait. */
    opf_status (*queue_for_all)(const opf_collective *const *plans, int size, const void *kernels,
                                opf_error *error);
    /* Over NCCL: queues this rank's work, once the ranks' calls have been compared. */
    opf_status (*queue_own)(const struct opf_nccl_turn *turn, const void *kernels,
                            opf_error *error);
    const void *kernels; /* of the plan's merge */
} opf_device_work;

typedef struct opf_transport {
    /* Runs a plan whose buffers are in CPU memory. */
    opf_status (*run)(opf_group *group, const opf_collective *plan, opf_error *error);
    /* From any thread. The first reason stands until the group is reset. */
    void (*fail)(opf_group *group, const opf_error *why);
    opf_status (*reset)(opf_group *group, double timeout, opf_error *error);
    void (*release)(opf_group *group);

    /* A transport may leave the rest NULL. */
    opf_status (*join)(opf_group *group, double timeout, opf_error *error);
    opf_status (*on_device)(opf_group *group, const opf_collective *plan,
                            const opf_device_work *work, opf_error *error);
    /* In a child of fork(): whether its copy is a whole group, which shares nothing with the
     * parent. */
    bool (*is_whole_copy)(const opf_group *group);
    /* In such a child: frees its copy, and tells nobody. */
    void (*discard)(opf_group *group);
    /* In place of fail, when the membership is about to be released. */
    void (*leave)(opf_group *group, const opf_error *why);
} opf_transport;

/* The start of each transport's own struct. */
struct opf_group {
    const opf_transport *transport;
    int rank, size;
    atomic_bool in_call;
    enum { OPF_JOINED, OPF_NOT_JOINED, OPF_JOIN_FAILED } standing;
    _Atomic pid_t process; /* the one that is this rank; if 0, the first to use it will be */
    opf_remembered remembered;
};

/* Runs a plan whose buffers are in CPU memory. */
opf_status opf_group_run(opf_group *group, const opf_collective *plan, opf_error *error);

/* Gives every rank a few bytes of host memory from each, in rank order. For setting things up. */
OPF_API opf_status opf_group_share(opf_group *group, const void *own, size_t bytes, void *all,
                                   double timeout, opf_error *error);

/* Adds "rank 2" to a list of ranks. */
void opf_phrase_add_rank(opf_phrase *ranks, int rank);

/* The reason of a wait that has timed out. ranks is such a list. */
void opf_word_timeout(opf_error *why, double seconds, const char *ranks, int size);

/* Checks a caller's timeout, and puts the default in place of 0. */
opf_status opf_group_timeout(const char *caller, double *seconds, opf_error *error);

/* Fails the group from any thread, unless this process is a child that only inherited it. */
void opf_group_fail(opf_group *group, const opf_error *why);

/* Fails it because this rank's call was refused, so that the others need not time out. */
void opf_group_tell_refusal(opf_group *group, const opf_error *why);

/* Refuses such a child. */
opf_status opf_group_check_process(const char *caller, opf_group *group, opf_error *error);

/* A membership serves one call at a time, of one process. */
opf_status opf_group_enter(const char *caller, opf_group *group, opf_error *error);

static inline void opf_group_leave(opf_group *group) {
    atomic_store_explicit(&group->in_call, false, memory_order_release);
}

/* The same without a reason, for a group that has served this process before. */
static inline bool opf_group_try_enter(opf_group *group) {
    return group->process == opf_own_process_id() &&
           !atomic_exchange_explicit(&group->in_call, true, memory_order_acq_rel);
}

#endif
