/* Failing, and the waits that notice failures. */
#include "cuda/nccl/group.h"

#include "core/wait.h"

#include <sched.h>
#include <string.h>
#include <time.h>

/* A wait finds the members that have work in its stream here. A context cannot tell it: that may
 * hold memberships that have been freed. Take this lock after a member's, or else only try those.
 */
static opf_nccl_member *members;
static pthread_mutex_t listed = PTHREAD_MUTEX_INITIALIZER;

void opf_nccl_enlist(opf_nccl_member *self) {
    pthread_mutex_lock(&listed);
    self->next = members;
    members = self;
    pthread_mutex_unlock(&listed);
}

void opf_nccl_delist(opf_nccl_member *self) {
    pthread_mutex_lock(&listed);
    opf_nccl_member **link = &members;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    pthread_mutex_unlock(&listed);
}

/* pending_count if it is not there. The caller holds the list. */
static size_t place_among_pending(const opf_nccl_member *self, cudaStream_t stream) {
    size_t place = 0;
    while (place < self->pending_count && self->pending[place] != stream)
        place++;
    return place;
}

void opf_nccl_note_pending(const opf_nccl_turn *turn) {
    opf_nccl_member *self = turn->member;
    pthread_mutex_lock(&listed);
    const size_t place = place_among_pending(self, turn->queue.target.stream);
    self->was_captured |= turn->is_capturing;
    self->may_be_anywhere |= turn->is_capturing || place == OPF_COUNT(self->pending);
    if (place == self->pending_count && place < OPF_COUNT(self->pending))
        self->pending[self->pending_count++] = turn->queue.target.stream;
    self->timeout = turn->timeout;
    pthread_mutex_unlock(&listed);
}

/* ---- Failing */

/* The reason outlives the call, so it goes without the call's name. */
static void raise_fault(opf_nccl_member *self, const char *who, const opf_error *why) {
    const size_t length = strlen(who);
    const bool has_name = strncmp(why->message, who, length) == 0 && why->message[length] == ':';
    opf_error bare;
    opf_error_set(&bare, why->status, "%s", why->message + (has_name ? length + 2 : 0));
    opf_watch_raise(&self->watch, OPF_FAULT, 0, &bare);
}

opf_status opf_nccl_report(opf_nccl_member *self, const char *who, opf_error *error) {
    opf_error why;
    while (!opf_watch_look(&self->watch, &why))
        opf_watch_await(&self->watch);
    return why.status == OPF_OK ? OPF_OK : OPF_FAIL(error, why.status, "%s: %s", who, why.message);
}

/* An aborted kernel stops waiting, and sends on whatever it has. So the others must know first. */
static void abort_comm(void *member) {
    opf_nccl_member *self = member;
    opf_watch_await(&self->watch);
    opf_nccl_calls.CommAbort(self->doomed_comm);
}

/* It ends the kernels that wait for other ranks. The abort itself goes on until the communicator's
 * graphs are gone and the GPU is idle, so nobody waits for it here. The caller holds using. */
static void abort_if_owned(opf_nccl_member *self) {
    if (!self->comm || self->is_lent)
        return;
    self->aborting = (opf_errand){abort_comm, NULL, self, .gpu = self->gpu};
    self->doomed_comm = self->comm;
    if (opf_errand_start(&self->aborting))
        self->comm = NULL;
    else
        self->doomed_comm = NULL; /* freeing the group tries again */
}

/* A call that is in progress sees the failure at its next poll, and lets go of the lock. */
void opf_nccl_fail(opf_group *group, const opf_error *why) {
    opf_nccl_member *self = (opf_nccl_member *)group;
    opf_watch_raise(&self->watch, OPF_NAMED, 0, why);
    if (self->is_lent) { /* its owner may abort it next */
        opf_watch_await(&self->watch);
        return;
    }
    pthread_mutex_lock(&self->using);
    abort_if_owned(self);
    pthread_mutex_unlock(&self->using);
}

opf_status opf_nccl_end_turn(const opf_nccl_turn *turn, opf_status status, const opf_error *why,
                             opf_error *error) {
    opf_nccl_member *self = turn->member;
    const bool fails_group = status != OPF_OK && status != OPF_INVALID_ARGUMENT;
    if (fails_group) {
        raise_fault(self, turn->queue.who, why);
        abort_if_owned(self);
    }
    pthread_mutex_unlock(&self->using);
    if (fails_group)
        return opf_nccl_report(self, turn->queue.who, error);
    if (status != OPF_OK && error)
        *error = *why;
    return status;
}

/* ---- Waiting */

static void pause_since(double start) {
    if (opf_now() - start < 1e-3)
        sched_yield();
    else
        nanosleep(&(struct timespec){0, 50000}, NULL);
}

/* One look at the communicator. Returns whether it is busy with a call. The caller holds using. */
static bool poll_comm(opf_nccl_member *self, const char *who) {
    int state = 0;
    opf_error why;
    if (opf_nccl_check(opf_nccl_calls.CommGetAsyncError(self->comm, &state), who, &why) != OPF_OK ||
        opf_nccl_check(state, who, &why) != OPF_OK)
        raise_fault(self, who, &why);
    return state == OPF_NCCL_IN_PROGRESS;
}

static void check_deadline(opf_nccl_member *self, double start, double timeout) {
    if (opf_now() - start < timeout)
        return;
    /* All that is known without the watch. */
    const char *awaited = self->group.size != 2 ? "the other ranks"
                          : self->group.rank    ? "rank 0"
                                                : "rank 1";
    opf_error why;
    opf_word_timeout(&why, timeout, awaited, self->group.size);
    opf_watch_raise(&self->watch, OPF_TIMEOUT, timeout, &why);
}

/* For a turn that is still waiting for the other ranks. */
static opf_status check_patience(const opf_nccl_turn *turn, opf_error *error) {
    opf_watch_heed_departure(&turn->member->watch, OPF_IN_MEETING);
    check_deadline(turn->member, turn->start, turn->timeout);
    return opf_nccl_report(turn->member, turn->queue.who, error);
}

static opf_status wait_in_turn(const opf_nccl_turn *turn, bool for_stream, opf_error *error) {
    opf_nccl_member *self = turn->member;
    const char *who = turn->queue.who;
    for (;; pause_since(turn->start)) {
        const cudaError_t stream = for_stream ? cudaStreamQuery(self->own_stream) : cudaSuccess;
        opf_nccl_check_witnesses(self);
        const bool is_busy = poll_comm(self, who);
        OPF_TRY(opf_nccl_report(self, who, error));
        if (!is_busy && stream != cudaErrorNotReady)
            return opf_cuda_check(stream, who, error);
        OPF_TRY(check_patience(turn, error));
    }
}

opf_status opf_nccl_settle(const opf_nccl_turn *turn, int result, opf_error *error) {
    if (result != OPF_NCCL_IN_PROGRESS)
        return opf_nccl_check(result, turn->queue.who, error);
    return wait_in_turn(turn, false, error);
}

opf_status opf_nccl_await(const opf_nccl_turn *turn, opf_error *error) {
    return wait_in_turn(turn, true, error);
}

opf_status opf_nccl_run_errand(const opf_nccl_turn *turn, opf_errand *errand, opf_error *error) {
    const char *who = turn->queue.who;
    if (!opf_errand_start(errand)) {
        errand->clean_up(errand->argument);
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "%s: cannot start a thread", who);
    }
    opf_status status = OPF_OK;
    for (; status == OPF_OK && !opf_errand_is_done(errand); pause_since(turn->start))
        status = check_patience(turn, error);
    return opf_errand_abandon(errand) ? status : OPF_OK;
}

bool opf_nccl_calls_end(opf_nccl_member *self, double seconds) {
    for (const double start = opf_now();; pause_since(start)) {
        opf_progress own;
        opf_nccl_tell_progress(self, &own);
        if (own.ended >= own.calls && own.ended >= self->queued)
            return true;
        if (opf_now() - start >= seconds || !opf_watch_is_well(&self->watch))
            return false;
    }
}

bool opf_nccl_wait_briefly(opf_errand *errand, double seconds) {
    const double start = opf_now();
    while (!opf_errand_is_done(errand) && opf_now() - start < seconds)
        pause_since(start);
    return !opf_errand_abandon(errand);
}

/* Returns false while its failure is being looked into. The caller holds the list. A communicator
 * that another thread is using is left to that thread. */
static bool inspect(opf_nccl_member *self, const opf_cuda_queue *queue, cudaError_t stream,
                    double start, opf_error *why) {
    const bool is_idle = stream == cudaSuccess;
    if (stream != cudaErrorNotReady && opf_cuda_check(stream, queue->who, why) != OPF_OK)
        raise_fault(self, queue->who, why);
    opf_nccl_check_witnesses(self);
    opf_watch_heed_departure(&self->watch, OPF_IN_STREAM);
    if (!is_idle)
        check_deadline(self, start, self->timeout);
    const bool has_comm = pthread_mutex_trylock(&self->using) == 0;
    if (has_comm && self->comm && opf_watch_is_well(&self->watch))
        poll_comm(self, queue->who);
    const bool is_known = opf_watch_look(&self->watch, why);
    if (has_comm && why->status != OPF_OK)
        abort_if_owned(self);
    if (has_comm)
        pthread_mutex_unlock(&self->using);
    /* Only its owner can end the work of a lent communicator. */
    const bool is_over = is_idle || (why->status != OPF_OK && !self->is_lent);
    const size_t place = place_among_pending(self, queue->target.stream);
    if (is_known && is_over && place < self->pending_count)
        self->pending[place] = self->pending[--self->pending_count];
    return is_known;
}

opf_status opf_nccl_drain(const opf_cuda_queue *queue, opf_error *error) {
    cudaStream_t stream = queue->target.stream;
    for (const double start = opf_now();; pause_since(start)) {
        const cudaError_t result = cudaStreamQuery(stream);
        opf_status status = OPF_OK;
        bool is_watched = false, is_asking = false;
        pthread_mutex_lock(&listed);
        for (opf_nccl_member *each = members; each; each = each->next) {
            if (each->gpu == queue->gpu &&
                (each->may_be_anywhere ||
                 place_among_pending(each, stream) < each->pending_count)) {
                is_watched = true;
                opf_error why;
                if (!inspect(each, queue, result, start, &why))
                    is_asking = true;
                else if (status == OPF_OK && why.status != OPF_OK)
                    status = OPF_FAIL(error, why.status, "%s: %s", queue->who, why.message);
            }
        }
        pthread_mutex_unlock(&listed);
        OPF_TRY(status);
        if (result != cudaErrorNotReady && !is_asking)
            return opf_cuda_check(result, queue->who, error);
        if (!is_watched)
            return opf_cuda_check(cudaStreamSynchronize(stream), queue->who, error);
    }
}
