#include "collectives/transports/mpi/protocol.h"

#include "core/wait.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { MOST_PIECE_BYTES = 512 << 10, LEAST_PIECE_BYTES = 4096, ALL_PIECES_BYTES = 8 << 20 };

void opf_pause_since(double start) {
    /* MPI moves data only while it is polled, so sleeping is for when nothing is on its way. */
    const double waited = opf_now() - start;
    if (waited < 0.01)
        sched_yield();
    else
        nanosleep(&(struct timespec){0, waited < 1 ? 50000 : 1000000}, NULL);
}

void opf_endpoint_pause(opf_endpoint *self, double start) {
    const double now = opf_now(), hook_seconds = 0.05;
    if (now - start >= hook_seconds && now - self->hook_ran_at >= hook_seconds) {
        self->hook_ran_at = now;
        opf_wait_run_hook();
    }
    opf_pause_since(start);
}

/* ---- Steps */

static opf_status check(const opf_endpoint *self, const char *caller, opf_error *error) {
    const opf_status status = self->status;
    return status == OPF_OK ? OPF_OK
                            : OPF_FAIL(error, status, "%s: %s", caller, self->failure.message);
}

static opf_status await_messages(opf_endpoint *self, const opf_step *step, opf_error *error) {
    const double start = opf_now();
    bool all_received = false, all_done = false;
    for (unsigned poll = 1; self->status == OPF_OK; poll++) {
        if (poll_messages(self, &all_received, &all_done) && all_done)
            return OPF_OK;
        if (poll < QUICK_POLLS)
            continue;
        if (self->stage == OPF_CHANNEL_OPEN && poll % QUICK_POLLS == 0)
            opf_endpoint_listen(self);
        if (opf_now() - start >= step->timeout)
            opf_endpoint_time_out(self, step->timeout);
        opf_endpoint_pause(self, start);
    }
    return check(self, step->caller, error);
}

static void trade(opf_endpoint *self, opf_route route, opf_places out, size_t bytes, opf_places in,
                  size_t room, int tag) {
    const opf_group *group = &self->link.group;
    FOR_EACH_PEER(peer, self)
        if (opf_route_has(route.source, peer))
            went_well(self,
                      self->mpi->receive(self->channel, opf_place(in, peer), room, peer, tag));
    for (int distance = 1; distance < group->size; distance++) { /* not all to one rank first */
        const int peer = (group->rank + distance) % group->size;
        if (opf_route_has(route.target, peer))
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
    const opf_route all = {OPF_ALL_RANKS, OPF_ALL_RANKS};
    OPF_TRY(check(self, step->caller, error));
    if (step->posts)
        trade(self, all, (opf_places){(char *)opf_next_post(&self->link), 0},
              opf_mail_offset(step->mail) + step->mail, side->posts, (size_t)side->posts.stride,
              TAG_POST);
    if (step->posts && step->parts + step->row > 0) {
        OPF_TRY(await_messages(self, step, error));
        if (!digests_agree(self))
            return OPF_OK;
    }
    if (step->parts)
        trade(self, all, side->parts_out, step->parts, side->parts_in, step->parts, TAG_PART);
    if (step->sums)
        trade(self, all, side->sums_out, step->sums, side->sums_in, step->sums, TAG_SUM);
    if (step->row)
        trade(self, step->route, (opf_places){side->row_out, 0}, step->row, side->rows_in,
              step->row, TAG_PART);
    if (step->meanwhile)
        step->meanwhile(step->argument);
    return await_messages(self, step, error);
}

static opf_status carry(opf_link *link, const opf_step *step, opf_error *error) {
    opf_endpoint *self = (opf_endpoint *)link;
    opf_endpoint_lock(self);
    const opf_status status = exchange(self, step, error);
    self->steps += status == OPF_OK;
    opf_endpoint_unlock(self);
    return status;
}

opf_status opf_endpoint_join(opf_group *group, double timeout, opf_error *error) {
    opf_endpoint *self = (opf_endpoint *)group;
    opf_endpoint_lock(self);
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
    opf_endpoint_unlock(self);
    return status;
}

/* ---- Making and freeing */

/* A step ends only when MPI has let go of every buffer, so one set serves as both sides. */
static opf_side lay_out(const opf_link *link, char *buffers, size_t post_bytes) {
    const ptrdiff_t size = link->group.size, piece = (ptrdiff_t)link->piece_bytes;
    return (opf_side){.row_out = buffers,
                      .parts_out = {buffers, piece},
                      .parts_in = {buffers + size * piece, piece},
                      .rows_in = {buffers + size * piece, piece},
                      .sums_in = {buffers + 2 * size * piece, piece},
                      .sums_out = {buffers + 3 * size * piece, 0},
                      .posts = {buffers + (3 * size + 1) * piece, (ptrdiff_t)post_bytes}};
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
