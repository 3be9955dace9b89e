/* What endpoint.c, failure.c and reset.c share. */
#ifndef OPF_COLLECTIVES_TRANSPORTS_MPI_PROTOCOL_H
#define OPF_COLLECTIVES_TRANSPORTS_MPI_PROTOCOL_H

#include "collectives/transports/mpi/endpoint.h"

enum { TAG_POST = OPF_LAST_MARKER + 1, TAG_PART, TAG_SUM, TAG_NOTICE }; /* markers are tags too */

enum { QUICK_POLLS = 16 }; /* between looks for notices, and before the first pause */

#define FOR_EACH_PEER(peer, self)                                   \
    for (int(peer) = 0; (peer) < (self)->link.group.size; (peer)++) \
        if ((peer) != (self)->link.group.rank)

/* Keeps the first failure, and returns whether this is it. */
bool opf_endpoint_record(opf_endpoint *self, const opf_error *why);

/* These go around each use of MPI. Unlocking tells the peers of a failure in the meantime. */
void opf_endpoint_lock(opf_endpoint *self);
void opf_endpoint_unlock(opf_endpoint *self);

/* The rest need that lock. */
void opf_endpoint_tell_peers(opf_endpoint *self);
void opf_endpoint_pause(opf_endpoint *self, double start); /* in a wait that a hook may end */
void opf_endpoint_listen(opf_endpoint *self);
void opf_endpoint_time_out(opf_endpoint *self, double timeout);

/* Takes the result of a call into the plug-in. */
static inline bool went_well(opf_endpoint *self, const char *problem) {
    if (problem) {
        opf_error why;
        opf_error_set(&why, OPF_UNAVAILABLE, "MPI failed on rank %d: %s", self->link.group.rank,
                      problem);
        opf_endpoint_record(self, &why);
        self->has_silent_peer = true;
    }
    return !problem;
}

static inline bool poll_messages(opf_endpoint *self, bool *all_received, bool *all_done) {
    bool all_sent = false;
    const bool is_sound = went_well(self, self->mpi->poll(self->channel, all_received, &all_sent));
    *all_done = is_sound && *all_received && all_sent;
    if (*all_done && self->stage == OPF_CHANNEL_CONNECTING)
        self->stage = OPF_CHANNEL_OPEN;
    return is_sound;
}

#endif
