/* Among threads a rank can reach its peers' buffers, and may share them. */
#ifndef OPF_COLLECTIVES_TRANSPORTS_PEER_BUFFERS_H
#define OPF_COLLECTIVES_TRANSPORTS_PEER_BUFFERS_H

#include "collectives/transports/memory_link.h"

typedef struct opf_span {
    const char *data;
    size_t bytes;
} opf_span;

typedef struct opf_thread_member {
    opf_member member;
    void *mapping; /* all the members, and then the link's memory */
    size_t mapping_bytes;
    const opf_collective *plan; /* on a device, for rank 0 to queue */
    opf_error outcome;          /* of that, in rank 0 */
    /* The operands of a finish, for which a post has no room. Like posts, one for each side. */
    _Alignas(OPF_LINE_PAIR) opf_span others[2][OPF_MAX_INPUTS + OPF_MAX_OUTPUTS];
} opf_thread_member;

/* Shows the plan's buffers to the peers at the next step. The rest look at the last one. */
void opf_post_buffers(opf_link *link, const opf_collective *plan);

/* Whether no rank's output meets a buffer of another. It compares all pairs. */
bool opf_buffers_lie_apart(const opf_link *link, const opf_collective *plan);

/* Takes a step, and refuses on every rank if an output meets a buffer in a way that is unsafe. */
opf_status opf_check_buffers(opf_link *link, const opf_collective *plan, const opf_step *step,
                             opf_error *error);

/* Does this rank's share of the work for all, straight from and into their buffers. */
void opf_work_in_peers_buffers(const opf_link *link, const opf_collective *plan);

#endif
