/* What a member gives its watch: a star, and how far it has come. */
#include "cuda/nccl/group.h"

#include <stdlib.h>
#include <string.h>

/* The ranks come out of a gather together, so only a firewall makes this long. */
static const double SECONDS_TO_CONNECT = 5;

static bool wants_watching(void) {
    const char *setting = getenv("OPF_NCCL_WATCH");
    return !setting || strcmp(setting, "0") != 0;
}

static opf_status trade_cards(const opf_nccl_turn *turn, opf_error *error) {
    opf_nccl_member *self = turn->member;
    OPF_CUDA_TRY(&turn->queue,
                 cudaMemsetAsync(self->tally, 0, sizeof *self->tally, self->own_stream));
    OPF_TRY(opf_nccl_share_notices(turn, error));
    /* No transfer is queued now, so loading the kernel waits for none. */
    OPF_CUDA_TRY(&turn->queue, opf_nccl_queue_mark(self->own_stream, (opf_nccl_mark){0}));
    return opf_nccl_await(turn, error);
}

opf_status opf_nccl_introduce(const opf_nccl_turn *turn, opf_error *error) {
    opf_nccl_member *self = turn->member;
    const int rank = self->group.rank, size = self->group.size;
    if (self->is_introduced || size == 1)
        return OPF_OK;
    self->is_introduced = true;
    opf_nccl_notice *own = &self->notices[rank];
    *own = (opf_nccl_notice){.is_willing = wants_watching()};
    opf_star *star = NULL;
    if (rank == 0 && own->is_willing)
        own->is_willing = (star = opf_star_listen(size, opf_own_address(), &own->card)) != NULL;
    const opf_status status = trade_cards(turn, error);
    bool are_willing = status == OPF_OK;
    for (int each = 0; are_willing && each < size; each++)
        are_willing = self->notices[each].is_willing;
    if (!are_willing) {
        opf_star_free(star);
        return status;
    }
    const double seconds = turn->timeout < SECONDS_TO_CONNECT ? turn->timeout : SECONDS_TO_CONNECT;
    self->is_marked = opf_watch_start(
        &self->watch, rank ? opf_star_dial(rank, &self->notices[0].card) : star, seconds);
    return opf_nccl_report(self, turn->queue.who, error);
}

static void describe(const opf_nccl_turn *turn, uint64_t digest, opf_kind_of_call *kind) {
    *kind = (opf_kind_of_call){turn->plan->op, .digest = digest};
    opf_signature_of(turn->plan, &kind->signature);
}

void opf_nccl_open_meeting(const opf_nccl_turn *turn, uint64_t digest) {
    opf_nccl_member *self = turn->member;
    pthread_mutex_lock(&self->describing);
    self->meetings++;
    describe(turn, digest, &self->open_meeting);
    pthread_mutex_unlock(&self->describing);
}

void opf_nccl_close_meeting(opf_nccl_member *self) {
    pthread_mutex_lock(&self->describing);
    self->open_meeting.op = NULL;
    pthread_mutex_unlock(&self->describing);
}

opf_status opf_nccl_mark_call(const opf_nccl_turn *turn, size_t place, opf_error *error) {
    opf_nccl_member *self = turn->member;
    if (!self->is_marked)
        return OPF_OK;
    if (turn->is_first) {
        pthread_mutex_lock(&self->describing);
        describe(turn, self->board->known[place].digest, &self->kinds[place]);
        pthread_mutex_unlock(&self->describing);
    }
    const opf_nccl_mark mark = {self->board, self->tally, place,
                                turn->is_capturing ? 0 : ++self->tickets, self->group.rank == 0};
    return opf_cuda_check(opf_nccl_queue_mark(turn->queue.target.stream, mark), turn->queue.who,
                          error);
}

void opf_nccl_tell_progress(void *member, opf_progress *progress) {
    opf_nccl_member *self = member;
    const volatile opf_nccl_board *board = self->board;
    const uint64_t calls = board->calls, place = board->place;
    const bool is_merged = board->known[place].has_first && board->known[place].has_rest;
    pthread_mutex_lock(&self->describing);
    *progress = (opf_progress){calls, self->meetings, calls && !is_merged, self->kinds[place],
                               self->open_meeting};
    pthread_mutex_unlock(&self->describing);
}

bool opf_nccl_is_unfinished(opf_nccl_member *self) {
    const volatile opf_nccl_board *board = self->board;
    opf_progress progress;
    const bool has_begun_all = board->ticket == self->tickets;
    opf_nccl_tell_progress(self, &progress);
    return !has_begun_all || progress.is_alone;
}
