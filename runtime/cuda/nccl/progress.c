/* What a member gives its watch: a star, and how far it has come. */
#include "cuda/nccl/group.h"

#include "core/wait.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The ranks come out of a gather together, so only a firewall makes this long. */
static const double SECONDS_TO_CONNECT = 5;

cudaError_t opf_nccl_make_tally(opf_nccl_member *self) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    self->shown = aligned_alloc(page, page);
    if (!self->shown)
        return cudaErrorMemoryAllocation;
    *self->shown = (opf_nccl_tally){0};
    const unsigned flags = cudaHostRegisterMapped | cudaHostRegisterPortable;
    if (cudaHostRegister(self->shown, page, flags) == cudaSuccess)
        cudaHostGetDevicePointer((void **)&self->mark.shown, self->shown, 0);
    return cudaMalloc((void **)&self->mark.tally, sizeof *self->mark.tally);
}

void opf_nccl_free_tally(opf_nccl_member *self) {
    cudaFree(self->mark.tally);
    if (self->mark.shown)
        cudaHostUnregister(self->shown);
}

static bool wants_watching(const opf_nccl_member *self) {
    const char *setting = getenv("OPF_NCCL_WATCH");
    return self->mark.shown && (!setting || strcmp(setting, "0") != 0);
}

/* Leaves is_willing true only if it is so on every rank. */
static opf_status vote(const opf_nccl_turn *turn, bool *is_willing, opf_error *error) {
    opf_nccl_member *self = turn->member;
    self->notices[self->group.rank].is_willing = *is_willing;
    OPF_TRY(opf_nccl_share_notices(turn, error));
    for (int rank = 0; rank < self->group.size; rank++)
        *is_willing &= self->notices[rank].is_willing;
    return OPF_OK;
}

/* No transfer is queued now, so loading the kernel waits for none. */
static opf_status prepare_marks(const opf_nccl_turn *turn, opf_error *error) {
    const opf_nccl_member *self = turn->member;
    OPF_CUDA_TRY(&turn->queue,
                 cudaMemsetAsync(self->mark.tally, 0, sizeof *self->mark.tally, self->own_stream));
    return opf_cuda_check(opf_nccl_queue_mark(self->own_stream, (opf_nccl_mark){0}),
                          turn->queue.who, error);
}

opf_status opf_nccl_introduce(const opf_nccl_turn *turn, opf_error *error) {
    opf_nccl_member *self = turn->member;
    const int rank = self->group.rank, size = self->group.size;
    self->is_introduced = true;
    if (size == 1)
        return OPF_OK;
    self->notices[rank] = (opf_nccl_notice){0};
    opf_star_card *card = &self->notices[0].card;
    bool is_willing = wants_watching(self);
    opf_star *star = NULL;
    if (rank == 0 && is_willing)
        is_willing = (star = opf_star_listen(size, opf_own_address(), card)) != NULL;
    const opf_status status = vote(turn, &is_willing, error);
    if (status != OPF_OK || !is_willing) {
        opf_star_free(star);
        return status;
    }
    self->is_marked =
        opf_watch_start(&self->watch, rank ? opf_star_dial(rank, card) : star, SECONDS_TO_CONNECT);
    OPF_TRY(prepare_marks(turn, error));
    /* Ranks give up on a star at different times, which must not count against their next call. */
    opf_nccl_turn patient = *turn;
    patient.start = opf_now();
    patient.timeout += SECONDS_TO_CONNECT;
    return vote(&patient, &self->is_marked, error);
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
    self->calls_before_meeting = ((const volatile opf_nccl_tally *)self->shown)->begun;
    pthread_mutex_unlock(&self->describing);
}

opf_status opf_nccl_mark_beginning(const opf_nccl_turn *turn, size_t place, opf_error *error) {
    opf_nccl_member *self = turn->member;
    if (!self->is_marked)
        return OPF_OK;
    if (turn->is_first) {
        pthread_mutex_lock(&self->describing);
        describe(turn, self->board->known[place].digest, &self->kinds[place]);
        pthread_mutex_unlock(&self->describing);
    }
    self->queued += !turn->is_capturing;
    const opf_nccl_mark mark = {self->mark.tally, self->mark.shown, self->board->known, place};
    return opf_cuda_check(opf_nccl_queue_mark(turn->queue.target.stream, mark), turn->queue.who,
                          error);
}

opf_status opf_nccl_mark_end(const opf_nccl_turn *turn, opf_error *error) {
    if (!turn->member->is_marked)
        return OPF_OK;
    return opf_cuda_check(opf_nccl_queue_mark(turn->queue.target.stream, turn->member->mark),
                          turn->queue.who, error);
}

void opf_nccl_tell_progress(void *member, opf_progress *progress) {
    opf_nccl_member *self = member;
    const opf_nccl_tally tally = *(const volatile opf_nccl_tally *)self->shown;
    pthread_mutex_lock(&self->describing);
    const uint64_t ended =
        tally.ended > self->calls_before_meeting ? tally.ended : self->calls_before_meeting;
    *progress = (opf_progress){tally.begun, ended, self->meetings, self->kinds[tally.place],
                               self->open_meeting};
    pthread_mutex_unlock(&self->describing);
}
