#include "collectives/mpi/endpoint.h"

#include "core/wait.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { TAG_POST = OPF_LAST_MARKER + 1, TAG_PART, TAG_SUM, TAG_NOTICE }; /* markers are tags too */

enum {
    MOST_PIECE_BYTES = 512 << 10,
    LEAST_PIECE_BYTES = 4096,
    ALL_PIECES_BYTES = 8 << 20,
    QUICK_POLLS = 16 /* between looks for notices, and before the first pause */
};

void opf_pause_since(double start) {
    /* MPI moves data only while it is polled, so sleeping is for when nothing is on its way. */
    const double waited = opf_now() - start;
    if (waited < 0.01)
        sched_yield();
    else
        nanosleep(&(struct timespec){0, waited < 1 ? 50000 : 1000000}, NULL);
}

#define FOR_EACH_PEER(peer, self)                                   \
    for (int(peer) = 0; (peer) < (self)->link.group.size; (peer)++) \
        if ((peer) != (self)->link.group.rank)

/* ---- Failing */

static bool record_failure(opf_endpoint *self, const opf_error *why) {
    pthread_mutex_lock(&self->failing);
    const bool is_first = self->status == OPF_OK;
    if (is_first) {
        self->failure = *why;
        self->status = why->status;
    }
    pthread_mutex_unlock(&self->failing);
    return is_first;
}

static opf_status check(const opf_endpoint *self, const char *caller, opf_error *error) {
    const opf_status status = self->status;
    return status == OPF_OK ? OPF_OK
                            : OPF_FAIL(error, status, "%s: %s", caller, self->failure.message);
}

/* Takes the result of a call into the plug-in. */
static bool went_well(opf_endpoint *self, const char *problem) {
    if (problem) {
        opf_error why;
        opf_error_set(&why, OPF_UNAVAILABLE, "MPI failed on rank %d: %s", self->link.group.rank,
                      problem);
        record_failure(self, &why);
        self->has_silent_peer = true;
    }
    return !problem;
}

static bool poll_messages(opf_endpoint *self, bool *all_received, bool *all_done) {
    bool all_sent = false;
    const bool is_sound = went_well(self, self->mpi->poll(self->channel, all_received, &all_sent));
    *all_done = is_sound && *all_received && all_sent;
    if (*all_done && self->stage == OPF_CHANNEL_CONNECTING)
        self->stage = OPF_CHANNEL_OPEN;
    return is_sound;
}

void opf_endpoint_note_silence(opf_endpoint *self, bool has_silent_peer) {
    pthread_mutex_lock(&self->busy);
    self->has_silent_peer = has_silent_peer;
    pthread_mutex_unlock(&self->busy);
}

static void tell_peers(opf_endpoint *self) {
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
        tell_peers(self);
    pthread_mutex_unlock(&self->busy);
}

void opf_endpoint_fail(opf_group *group, const opf_error *why) {
    record_failure((opf_endpoint *)group, why);
    ((opf_endpoint *)group)->is_interrupted = true;
    tell_peers_if_possible((opf_endpoint *)group);
}

static void begin_using_mpi(opf_endpoint *self) {
    pthread_mutex_lock(&self->busy);
    self->caller = pthread_self();
}

static void end_using_mpi(opf_endpoint *self) {
    pthread_mutex_unlock(&self->busy);
    tell_peers_if_possible(self);
}

static void listen_for_notices(opf_endpoint *self) {
    int peer = OPF_MPI_ANY, tag = TAG_NOTICE;
    opf_notice notice;
    if (went_well(self, self->mpi->probe(self->channel, &peer, &tag)) && peer != OPF_MPI_ANY &&
        went_well(self, self->mpi->take(self->channel, &notice, sizeof notice, peer, tag)) &&
        (self->heard.why.status == OPF_OK || notice.steps < self->heard.steps))
        self->heard = notice;
    if (self->heard.why.status != OPF_OK && self->heard.steps <= self->steps) {
        self->has_silent_peer |= self->heard.why.status == OPF_DEADLINE_EXCEEDED;
        self->peers_know |= record_failure(self, &self->heard.why);
    }
}

static void time_out(opf_endpoint *self, double timeout) {
    opf_phrase missing = {""};
    FOR_EACH_PEER(peer, self)
        if (self->mpi->waits_for(self->channel, peer))
            opf_phrase_add_rank(&missing, peer);
    opf_error why;
    opf_error_set(&why, OPF_DEADLINE_EXCEEDED, "timed out after %g s waiting for %s, of %d ranks",
                  timeout, missing.text[0] ? missing.text : "a rank that MPI does not name",
                  self->link.group.size);
    record_failure(self, &why);
    self->has_silent_peer = true;
}

/* ---- Steps */

static opf_status await_messages(opf_endpoint *self, const opf_step *step, opf_error *error) {
    const double start = opf_now();
    bool all_received = false, all_done = false;
    for (unsigned poll = 1; self->status == OPF_OK; poll++) {
        if (poll_messages(self, &all_received, &all_done) && all_done)
            return OPF_OK;
        if (poll < QUICK_POLLS)
            continue;
        if (self->stage == OPF_CHANNEL_OPEN && poll % QUICK_POLLS == 0)
            listen_for_notices(self);
        if (opf_now() - start >= step->timeout)
            time_out(self, step->timeout);
        opf_pause_since(start);
    }
    return check(self, step->caller, error);
}

static void trade(opf_endpoint *self, opf_places out, size_t bytes, opf_places in, size_t room,
                  int tag) {
    const opf_group *group = &self->link.group;
    FOR_EACH_PEER(peer, self)
        went_well(self, self->mpi->receive(self->channel, opf_place(in, peer), room, peer, tag));
    for (int distance = 1; distance < group->size; distance++) { /* not all to one rank first */
        const int peer = (group->rank + distance) % group->size;
        went_well(self, self->mpi->send(self->channel, opf_place(out, peer), bytes, peer, tag));
    }
}

static bool digests_agree(const opf_endpoint *self) {
    FOR_EACH_PEER(peer, self)
        if (opf_last_post(&self->link, peer)->digest != opf_next_post(&self->link)->digest)
            return false;
    return true;
}

static opf_status exchange(opf_endpoint *self, const opf_step *step, opf_error *error) {
    const opf_side *side = opf_next_side(&self->link);
    OPF_TRY(check(self, step->caller, error));
    if (step->posts) {
        trade(self, (opf_places){(char *)opf_next_post(&self->link), 0},
              opf_mail_offset(step->mail) + step->mail, side->posts, side->posts.stride, TAG_POST);
        OPF_TRY(await_messages(self, step, error));
        if (!digests_agree(self) || step->parts + step->row == 0)
            return OPF_OK;
    }
    if (step->parts)
        trade(self, side->parts_out, step->parts, side->parts_in, step->parts, TAG_PART);
    if (step->sums)
        trade(self, side->sums_out, step->sums, side->sums_in, step->sums, TAG_SUM);
    if (step->row && step->route.source != OPF_NO_RANK)
        went_well(self, self->mpi->receive(self->channel, side->rows_in.first, step->row,
                                           step->route.source, TAG_PART));
    if (step->row && step->route.target != OPF_NO_RANK)
        went_well(self, self->mpi->send(self->channel, side->parts_out.first, step->row,
                                        step->route.target, TAG_PART));
    return await_messages(self, step, error);
}

static opf_status carry(opf_link *link, const opf_step *step, opf_error *error) {
    opf_endpoint *self = (opf_endpoint *)link;
    begin_using_mpi(self);
    const opf_status status = exchange(self, step, error);
    self->steps += status == OPF_OK;
    end_using_mpi(self);
    return status;
}

opf_status opf_endpoint_join(opf_group *group, double timeout, opf_error *error) {
    opf_endpoint *self = (opf_endpoint *)group;
    begin_using_mpi(self);
    /* Even after an abort: the peers do so too, and can then be told. */
    if (self->stage == OPF_CHANNEL_NEW && went_well(self, self->mpi->connect(self->channel)))
        self->stage = OPF_CHANNEL_CONNECTING;
    const opf_step step = {.caller = "opf_group_join", .timeout = timeout};
    const opf_status status = await_messages(self, &step, error);
    const double start = opf_now();
    bool all_received = false, all_done = false;
    while (status == OPF_CANCELLED && self->stage == OPF_CHANNEL_CONNECTING &&
           opf_now() - start < 0.1 && poll_messages(self, &all_received, &all_done))
        opf_pause_since(start);
    self->has_silent_peer |= self->stage == OPF_CHANNEL_CONNECTING;
    end_using_mpi(self);
    return status;
}

/* ---- Resetting and leaving */

static void send_marker(opf_endpoint *self, opf_marker marker) {
    tell_peers(self);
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
    for (bool is_done = false; !is_done; opf_pause_since(start)) {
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
    record_failure(self, &why);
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
    begin_using_mpi((opf_endpoint *)group);
    const opf_status status = reset((opf_endpoint *)group, timeout, error);
    end_using_mpi((opf_endpoint *)group);
    return status;
}

bool opf_endpoint_part(opf_endpoint *self) {
    opf_error why;
    opf_error_set(&why, OPF_CANCELLED, "rank %d has left the group", self->link.group.rank);
    record_failure(self, &why);
    self->is_interrupted = true; /* so that whatever holds the lock ends */
    begin_using_mpi(self);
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

/* ---- Making and freeing */

/* A step ends only when MPI has let go of every buffer, so one set serves as both sides. */
static opf_side lay_out(const opf_link *link, char *buffers, size_t post_bytes) {
    const size_t size = (size_t)link->group.size, piece = link->piece_bytes;
    return (opf_side){.parts_out = {buffers, piece},
                      .parts_in = {buffers + size * piece, piece},
                      .rows_in = {buffers + size * piece, 0},
                      .sums_in = {buffers + 2 * size * piece, piece},
                      .sums_out = {buffers + 3 * size * piece, 0},
                      .posts = {buffers + (3 * size + 1) * piece, post_bytes}};
}

opf_status opf_endpoint_new(const opf_mpi_entries *mpi, opf_channel *channel,
                            const opf_transport *transport, int rank, int size, opf_endpoint **made,
                            opf_error *error) {
    const size_t ranks = (size_t)size, mail = opf_link_mail_bytes(size);
    const size_t piece = opf_lesser(
        ALL_PIECES_BYTES / ranks / LEAST_PIECE_BYTES * LEAST_PIECE_BYTES + LEAST_PIECE_BYTES,
        MOST_PIECE_BYTES);
    const size_t bytes = (3 * ranks + 1) * piece + ranks * (sizeof(opf_post) + mail);
    opf_endpoint *self = calloc(1, sizeof *self + ranks * sizeof(opf_marker));
    void *buffers =
        self ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
             : MAP_FAILED;
    if (buffers == MAP_FAILED) {
        free(self);
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "cannot allocate %zu bytes for a group",
                        bytes);
    }
    opf_link *link = &self->link;
    link->group.transport = transport;
    link->group.rank = rank;
    link->group.size = size;
    link->carry = carry;
    link->mail_bytes = mail;
    link->piece_bytes = link->row_bytes = piece;
    link->spare_threads = 1;
    link->sides[0] = link->sides[1] = lay_out(link, buffers, sizeof(opf_post) + mail);
    self->mpi = mpi;
    self->channel = channel;
    self->caller = pthread_self();
    self->buffers = buffers;
    self->buffer_bytes = bytes;
    pthread_mutex_init(&self->failing, NULL);
    pthread_mutex_init(&self->busy, NULL);
    *made = self;
    return OPF_OK;
}

void opf_endpoint_free(opf_endpoint *self) {
    munmap(self->buffers, self->buffer_bytes);
    pthread_mutex_destroy(&self->failing);
    pthread_mutex_destroy(&self->busy);
    free(self);
}
