/* How an endpoint fails, tells its peers, and hears of their failures. */
#include "collectives/transports/mpi/protocol.h"

bool opf_endpoint_record(opf_endpoint *self, const opf_error *why) {
    pthread_mutex_lock(&self->failing);
    const bool is_first = self->status == OPF_OK;
    if (is_first) {
        self->failure = *why;
        self->status = why->status;
    }
    pthread_mutex_unlock(&self->failing);
    return is_first;
}

void opf_endpoint_note_silence(opf_endpoint *self, bool has_silent_peer) {
    pthread_mutex_lock(&self->busy);
    self->has_silent_peer = has_silent_peer;
    pthread_mutex_unlock(&self->busy);
}

void opf_endpoint_tell_peers(opf_endpoint *self) {
    if (self->status == OPF_OK || self->peers_know || self->stage != OPF_CHANNEL_OPEN)
        return;
    self->peers_know = true;
    self->sent = (opf_notice){self->steps, self->failure};
    FOR_EACH_PEER(peer, self)
        went_well(self,
                  self->mpi->send(self->channel, &self->sent, sizeof self->sent, peer, TAG_NOTICE));
    bool all_received = false, all_done = false;
    for (int poll = 0; poll < QUICK_POLLS && !all_done; poll++)
        poll_messages(self, &all_received, &all_done);
}

/* If another thread is busy, it will do so as it finishes. */
static void tell_peers_if_possible(opf_endpoint *self) {
    if (self->status == OPF_OK || pthread_mutex_trylock(&self->busy) != 0)
        return;
    if (self->allows_any_thread || pthread_equal(self->caller, pthread_self()))
        opf_endpoint_tell_peers(self);
    pthread_mutex_unlock(&self->busy);
}

void opf_endpoint_fail(opf_group *group, const opf_error *why) {
    opf_endpoint_record((opf_endpoint *)group, why);
    ((opf_endpoint *)group)->is_interrupted = true;
    tell_peers_if_possible((opf_endpoint *)group);
}

void opf_endpoint_lock(opf_endpoint *self) {
    pthread_mutex_lock(&self->busy);
    self->caller = pthread_self();
}

void opf_endpoint_unlock(opf_endpoint *self) {
    pthread_mutex_unlock(&self->busy);
    tell_peers_if_possible(self);
}

void opf_endpoint_listen(opf_endpoint *self) {
    int peer = OPF_MPI_ANY, tag = TAG_NOTICE;
    opf_notice notice;
    if (went_well(self, self->mpi->probe(self->channel, &peer, &tag)) && peer != OPF_MPI_ANY &&
        went_well(self, self->mpi->take(self->channel, &notice, sizeof notice, peer, tag)) &&
        (self->heard.why.status == OPF_OK || notice.steps < self->heard.steps))
        self->heard = notice;
    if (self->heard.why.status != OPF_OK && self->heard.steps <= self->steps) {
        self->has_silent_peer |= self->heard.why.status == OPF_DEADLINE_EXCEEDED;
        self->peers_know |= opf_endpoint_record(self, &self->heard.why);
    }
}

void opf_endpoint_time_out(opf_endpoint *self, double timeout) {
    opf_phrase missing = {""};
    FOR_EACH_PEER(peer, self)
        if (self->mpi->waits_for(self->channel, peer))
            opf_phrase_add_rank(&missing, peer);
    opf_error why;
    opf_word_timeout(&why, timeout,
                     missing.text[0] ? missing.text : "a rank that MPI does not name",
                     self->link.group.size);
    opf_endpoint_record(self, &why);
    self->has_silent_peer = true;
}
