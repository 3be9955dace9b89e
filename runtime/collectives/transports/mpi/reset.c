/* Resetting and leaving: both drain the channel up to each peer's marker. */
#include "collectives/transports/mpi/protocol.h"

#include "core/wait.h"

static void send_marker(opf_endpoint *self, opf_marker marker) {
    opf_endpoint_tell_peers(self);
    if (self->marker_sent == OPF_NO_MARKER)
        self->mpi->cancel_receives(self->channel);
    if (self->marker_sent < marker) {
        self->marker_sent = marker;
        FOR_EACH_PEER(peer, self)
            went_well(self, self->mpi->send(self->channel, NULL, 0, peer, (int)marker));
    }
}

/* Discards up to one message from each peer. *is_done once every message has been dealt with. */
static bool drain(opf_endpoint *self, bool *is_done) {
    const opf_side *side = opf_next_side(&self->link);
    bool all_received = false, is_sound = poll_messages(self, &all_received, is_done);
    FOR_EACH_PEER(peer, self) {
        if (self->markers[peer] >= self->marker_sent)
            continue;
        *is_done = false;
        int found = peer, tag = OPF_MPI_ANY;
        if (!is_sound || !all_received) /* the buffers are still in use */
            break;
        is_sound = went_well(self, self->mpi->probe(self->channel, &found, &tag));
        if (!is_sound || found == OPF_MPI_ANY)
            continue;
        if (tag <= OPF_LAST_MARKER)
            self->markers[peer] = (opf_marker)tag;
        is_sound =
            went_well(self, self->mpi->receive(self->channel, opf_place(side->parts_in, peer),
                                               self->link.piece_bytes, peer, tag));
    }
    return is_sound;
}

static opf_status await_markers(opf_endpoint *self, double timeout, opf_error *error) {
    const double start = opf_now();
    for (bool is_done = false; !is_done; opf_endpoint_pause(self, start)) {
        if (!drain(self, &is_done))
            return OPF_FAIL(error, OPF_UNAVAILABLE, "opf_group_reset: MPI has failed");
        FOR_EACH_PEER(peer, self)
            if (self->markers[peer] == OPF_LAST_MARKER)
                return OPF_FAIL(error, OPF_CANCELLED, "opf_group_reset: rank %d has left the group",
                                peer);
        if (!is_done && self->is_interrupted)
            return OPF_FAIL(error, OPF_CANCELLED, "opf_group_reset: it was aborted");
        if (is_done || opf_now() - start < timeout)
            continue;
        opf_phrase missing = {""};
        FOR_EACH_PEER(peer, self)
            if (self->markers[peer] == OPF_NO_MARKER || self->mpi->waits_for(self->channel, peer))
                opf_phrase_add_rank(&missing, peer);
        self->has_silent_peer = true;
        return OPF_FAIL(error, OPF_DEADLINE_EXCEEDED,
                        "opf_group_reset: timed out after %g s waiting for %s", timeout,
                        missing.text);
    }
    return OPF_OK;
}

static opf_status reset(opf_endpoint *self, double timeout, opf_error *error) {
    if (self->stage != OPF_CHANNEL_OPEN)
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION, "opf_group_reset: MPI has been finalised");
    opf_error why;
    opf_error_set(&why, OPF_CANCELLED, "rank %d is resetting the group", self->link.group.rank);
    opf_endpoint_record(self, &why);
    self->is_interrupted = false;
    send_marker(self, OPF_RESET_MARKER);
    OPF_TRY(await_markers(self, timeout, error));
    FOR_EACH_PEER(peer, self)
        self->markers[peer] = OPF_NO_MARKER;
    self->marker_sent = OPF_NO_MARKER;
    self->steps = 0;
    opf_link_restart(&self->link);
    self->peers_know = self->has_silent_peer = false;
    self->heard.why.status = OPF_OK;
    self->status = OPF_OK;
    return OPF_OK;
}

opf_status opf_endpoint_reset(opf_group *group, double timeout, opf_error *error) {
    opf_endpoint_lock((opf_endpoint *)group);
    const opf_status status = reset((opf_endpoint *)group, timeout, error);
    opf_endpoint_unlock((opf_endpoint *)group);
    return status;
}

bool opf_endpoint_part(opf_endpoint *self) {
    opf_error why;
    opf_error_set(&why, OPF_CANCELLED, "rank %d has left the group", self->link.group.rank);
    opf_endpoint_record(self, &why);
    self->is_interrupted = true; /* so that whatever holds the lock ends */
    opf_endpoint_lock(self);
    bool all_received = false, is_done = false;
    if (self->stage == OPF_CHANNEL_CONNECTING)
        poll_messages(self, &all_received, &is_done);
    is_done = self->stage == OPF_CHANNEL_NEW || !self->channel;
    if (self->stage == OPF_CHANNEL_OPEN) {
        send_marker(self, OPF_LAST_MARKER);
        drain(self, &is_done);
    }
    if (is_done && self->channel) {
        self->mpi->close(self->channel);
        self->channel = NULL;
        self->stage = OPF_CHANNEL_ENDED;
    }
    pthread_mutex_unlock(&self->busy);
    return is_done;
}

void opf_endpoint_end(opf_endpoint *self) {
    pthread_mutex_lock(&self->busy);
    self->stage = OPF_CHANNEL_ENDED;
    pthread_mutex_unlock(&self->busy);
}
