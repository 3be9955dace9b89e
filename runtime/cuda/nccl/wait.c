/* Failing, and the waits that notice failures. */
#include "cuda/nccl/group.h"

#include "core/wait.h"

#include <sched.h>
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

static void note_failure(opf_nccl_member *self, const opf_error *why) {
    pthread_mutex_lock(&listed);
    if (self->failure.status == OPF_OK)
        self->failure = *why;
    pthread_mutex_unlock(&listed);
}

opf_status opf_nccl_report(opf_nccl_member *self, const char *who, opf_error *error) {
    pthread_mutex_lock(&listed);
    const opf_status status = self->failure.status;
    if (status != OPF_OK)
        opf_error_set(error, status, "%s: %s", who, self->failure.message);
    pthread_mutex_unlock(&listed);
    return status;
}

static void abort_comm(void *member) {
    opf_nccl_calls.CommAbort(((opf_nccl_member *)member)->doomed_comm);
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
    note_failure(self, why);
    if (self->is_lent)
        return;
    pthread_mutex_lock(&self->using);
    abort_if_owned(self);
    pthread_mutex_unlock(&self->using);
}

opf_status opf_nccl_end_turn(opf_nccl_member *self, opf_status status, const opf_error *why,
                             opf_error *error) {
    if (status != OPF_OK && status != OPF_INVALID_ARGUMENT) {
        note_failure(self, why);
        abort_if_owned(self);
    }
    pthread_mutex_unlock(&self->using);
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

/* One look at the communicator, whose own result goes to state. The caller holds using. */
static opf_status poll_comm(const opf_nccl_member *self, const char *who, int *state,
                            opf_error *error) {
    OPF_TRY(opf_nccl_check_witnesses(self, who, error));
    OPF_TRY(opf_nccl_check(opf_nccl_calls.CommGetAsyncError(self->comm, state), who, error));
    return opf_nccl_check(*state, who, error);
}

static opf_status check_deadline(const opf_nccl_member *self, const char *who, double start,
                                 double timeout, opf_error *error) {
    if (opf_now() - start < timeout)
        return OPF_OK;
    /* NCCL does not say which rank is missing. */
    const char *awaited = self->group.size != 2 ? "the other ranks"
                          : self->group.rank    ? "rank 0"
                                                : "rank 1";
    return OPF_FAIL(error, OPF_DEADLINE_EXCEEDED,
                    "%s: timed out after %g s waiting for %s, of %d ranks", who, timeout, awaited,
                    self->group.size);
}

static opf_status wait_in_turn(const opf_nccl_turn *turn, bool for_stream, opf_error *error) {
    const opf_cuda_queue *queue = &turn->queue;
    for (;; pause_since(turn->start)) {
        int state = 0;
        const cudaError_t stream =
            for_stream ? cudaStreamQuery(turn->member->own_stream) : cudaSuccess;
        OPF_TRY(opf_nccl_report(turn->member, queue->who, error));
        OPF_TRY(poll_comm(turn->member, queue->who, &state, error));
        if (state != OPF_NCCL_IN_PROGRESS && stream != cudaErrorNotReady)
            return opf_cuda_check(stream, queue->who, error);
        OPF_TRY(check_deadline(turn->member, queue->who, turn->start, turn->timeout, error));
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
    for (; status == OPF_OK && !opf_errand_is_done(errand); pause_since(turn->start)) {
        status = opf_nccl_report(turn->member, who, error);
        if (status == OPF_OK)
            status = check_deadline(turn->member, who, turn->start, turn->timeout, error);
    }
    return opf_errand_abandon(errand) ? status : OPF_OK;
}

bool opf_nccl_wait_briefly(opf_errand *errand, double seconds) {
    const double start = opf_now();
    while (!opf_errand_is_done(errand) && opf_now() - start < seconds)
        pause_since(start);
    return !opf_errand_abandon(errand);
}

/* The caller holds the list. A communicator that another thread is using is left to that thread. */
static opf_status inspect(opf_nccl_member *self, const opf_cuda_queue *queue, bool is_idle,
                          double start, opf_error *error) {
    opf_error *why = &self->failure;
    const char *waiting = "waiting for the stream";
    if (why->status == OPF_OK && !is_idle)
        check_deadline(self, waiting, start, self->timeout, why);
    if (why->status == OPF_OK)
        opf_nccl_check_witnesses(self, waiting, why);
    if (pthread_mutex_trylock(&self->using) == 0) {
        if (why->status == OPF_OK)
            poll_comm(self, waiting, &(int){0}, why);
        if (why->status != OPF_OK)
            abort_if_owned(self);
        pthread_mutex_unlock(&self->using);
    }
    /* Only its owner can end the work of a lent communicator. */
    const bool is_over = is_idle || (why->status != OPF_OK && !self->is_lent);
    const size_t place = place_among_pending(self, queue->target.stream);
    if (is_over && place < self->pending_count)
        self->pending[place] = self->pending[--self->pending_count];
    if (why->status == OPF_OK)
        return OPF_OK;
    return OPF_FAIL(error, why->status, "%s: %s", queue->who, why->message);
}

opf_status opf_nccl_drain(const opf_cuda_queue *queue, opf_error *error) {
    cudaStream_t stream = queue->target.stream;
    for (const double start = opf_now();; pause_since(start)) {
        const cudaError_t result = cudaStreamQuery(stream);
        opf_status status = OPF_OK;
        bool is_watched = false;
        pthread_mutex_lock(&listed);
        for (opf_nccl_member *each = members; each; each = each->next) {
            if (each->gpu == queue->gpu &&
                (each->may_be_anywhere ||
                 place_among_pending(each, stream) < each->pending_count)) {
                is_watched = true;
                const opf_status found = inspect(each, queue, result == cudaSuccess, start,
                                                 status == OPF_OK ? error : NULL);
                status = status == OPF_OK ? found : status;
            }
        }
        pthread_mutex_unlock(&listed);
        OPF_TRY(status);
        if (result != cudaErrorNotReady)
            return opf_cuda_check(result, queue->who, error);
        if (!is_watched)
            return opf_cuda_check(cudaStreamSynchronize(stream), queue->who, error);
    }
}
