/* A link moves bytes among the ranks in steps, through a fixed set of buffers: a rank fills its
 * outgoing ones, takes a step, and may then read its incoming ones. The collectives on the host are
 * written once against this. In shared memory a step is a barrier; under MPI it is messages. */
#ifndef OPF_COLLECTIVES_LINK_H
#define OPF_COLLECTIVES_LINK_H

#include "collectives/group.h"
#include "cpu/stream.h"

#include <string.h>

/* What a rank shows to all the others. Short mail shares the cache line of the stamp. */
typedef struct opf_post {
    _Atomic uint64_t stamp; /* in shared memory, the last step that the post was made for */
    uint64_t digest;
    const char *input; /* among threads, the call's own buffers */
    char *output;
    char short_mail[32];
    char mail[];
} opf_post;

/* The least mail that a link must carry. */
#define OPF_MIN_MAIL_BYTES 1024

/* A buffer for each rank. With a stride of 0, one buffer serves all. */
typedef struct opf_places {
    char *first;
    ptrdiff_t stride;
} opf_places;

static inline void *opf_place(opf_places places, int rank) {
    return places.first + rank * places.stride;
}

typedef struct opf_side {
    opf_places posts;               /* its own is among them, until it has taken the step */
    opf_places parts_out, parts_in; /* a piece to and from each rank, to be merged there */
    opf_places sums_out, sums_in;   /* the merged pieces, which the following step carries */
    char *row_out;                  /* the same for all its targets. It may lie on parts_out */
    opf_places rows_in;
} opf_side;

/* What one step carries, in bytes. Every rank's step must say the same, but for the route, and
 * for a rank that has no mail to send. */
typedef struct opf_step {
    const char *caller;
    double timeout;
    bool posts; /* if their digests differ, the step carries nothing else */
    size_t mail, parts, sums, row;
    opf_route route; /* of the row */
    /* Unless NULL, work of the rank's own for while the step is under way. It is done if the step
     * succeeds and the digests agree. */
    void (*meanwhile)(void *argument);
    void *argument;
} opf_step;

typedef struct opf_link {
    opf_group group;
    opf_status (*carry)(struct opf_link *link, const opf_step *step, opf_error *error);
    size_t mail_bytes, piece_bytes, row_bytes; /* the most that a step can carry */
    int spare_threads;                         /* this rank's share of the host's CPUs */
    uint32_t steps;
    bool is_mid_step; /* the last one failed, and peers may yet read what it was to carry */
    /* Between two ranks that share memory, the next post and row lie where the peer's last ones do.
     * A core writes lines that it has just read faster than those that another core has. */
    bool swaps;
    opf_side sides[2]; /* in turn, so that one is filled while slower ranks read the other */
} opf_link;

/* The side that the next step will carry, and the one that the last step did. */
static inline const opf_side *opf_next_side(const opf_link *link) {
    return &link->sides[link->steps & 1];
}

static inline const opf_side *opf_last_side(const opf_link *link) {
    return &link->sides[~link->steps & 1];
}

static inline opf_post *opf_next_post(const opf_link *link) {
    return opf_place(opf_next_side(link)->posts, link->group.rank);
}

/* Of another rank. */
static inline const opf_post *opf_last_post(const opf_link *link, int rank) {
    return opf_place(opf_last_side(link)->posts, rank);
}

static inline size_t opf_mail_offset(size_t bytes) {
    return bytes <= sizeof(opf_post) - offsetof(opf_post, short_mail)
               ? offsetof(opf_post, short_mail)
               : offsetof(opf_post, mail);
}

static inline opf_status opf_link_step(opf_link *link, const opf_step *step, opf_error *error) {
    link->is_mid_step = true;
    OPF_TRY(link->carry(link, step, error));
    link->is_mid_step = false;
    link->steps++;
    return OPF_OK;
}

/* A call starts here, before it writes to any buffer. On a failed link, carry only says why. */
static inline opf_status opf_link_ready(opf_link *link, const char *caller, opf_error *error) {
    return link->is_mid_step ? link->carry(link, &(opf_step){.caller = caller}, error) : OPF_OK;
}

/* For when every rank has reset the group. */
static inline void opf_link_restart(opf_link *link) {
    link->is_mid_step = false;
    link->steps = 0;
}

/* A step that carries a digest, and step->mail bytes of mail. */
static inline opf_status opf_link_post(opf_link *link, uint64_t digest, opf_step *step,
                                       const void *mail, opf_error *error) {
    opf_post *post = opf_next_post(link);
    if (mail && step->mail)
        memcpy((char *)post + opf_mail_offset(step->mail), mail, step->mail);
    post->digest = digest;
    step->posts = true;
    return opf_link_step(link, step, error);
}

/* For digests that differ. Each rank has then seen one unlike its own, so all come here together.
 */
opf_status opf_link_explain(opf_link *link, const opf_collective *plan, opf_error *error);

/* The first step of a call, which finds out whether the ranks agree. */
static inline opf_status opf_link_open(opf_link *link, const opf_collective *plan, opf_step *step,
                                       const void *mail, opf_error *error) {
    step->caller = plan->op->name;
    step->timeout = plan->timeout;
    OPF_TRY(opf_link_post(link, plan->digest, step, mail, error));
    for (int rank = 0; rank < link->group.size; rank++)
        if (rank != link->group.rank && opf_last_post(link, rank)->digest != plan->digest)
            return opf_link_explain(link, plan, error);
    return OPF_OK;
}

/* How much mail repays a single step, in which each rank reads and merges everything. */
size_t opf_link_mail_bytes(int size);

/* The call's context, with the threads that it allows this rank. */
opf_context opf_link_context(const opf_link *link, const opf_collective *plan);

/* Covers the items below count with those threads. */
void opf_link_parallel(const opf_link *link, const opf_collective *plan, size_t count, size_t bytes,
                       opf_range_work *work, const void *job);

/* Whether outputs of this size are better streamed. Ranks share the last-level cache. */
static inline bool opf_link_outgrows_cache(const opf_link *link, size_t bytes) {
    return opf_outgrows_cache(bytes * (link->group.size > 1 ? 4 : 2));
}

/* Looks at the posts of a call's first step, before anything is written to an output. All ranks
 * must answer alike. If they say no, the executor returns OPF_LINK_DECLINED, which is no failure.
 */
typedef bool opf_link_vet(const opf_link *link, const opf_collective *plan);
#define OPF_LINK_DECLINED OPF_UNIMPLEMENTED

/* The executor. vet may be NULL. */
opf_status opf_link_execute(opf_link *link, const opf_collective *plan, opf_link_vet *vet,
                            opf_error *error);

/* For the opf_transport of a link. */
opf_status opf_link_run(opf_group *group, const opf_collective *plan, opf_error *error);

#endif
