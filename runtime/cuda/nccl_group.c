/* Joining, waiting, failing and leaving. */
#include "cuda/nccl_group.h"

#include "core/wait.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

/* A wait finds the members that have work in its stream here. A context cannot tell it: that may
 * hold memberships that have been freed. Take this lock after a member's, or else only try those.
 */
static opf_nccl_member *members;
static pthread_mutex_t listed = PTHREAD_MUTEX_INITIALIZER;

/* ---- Failing */

static void note_failure(opf_nccl_member *self, const opf_error *why) {
    pthread_mutex_lock(&listed);
    if (self->failure.status == OPF_OK)
        self->failure = *why;
    pthread_mutex_unlock(&listed);
}

static opf_status report_failure(opf_nccl_member *self, const char *who, opf_error *error) {
    pthread_mutex_lock(&listed);
    const opf_status status = self->failure.status;
    if (status != OPF_OK)
        opf_error_set(error, status, "%s: %s", who, self->failure.message);
    pthread_mutex_unlock(&listed);
    return status;
}

/* It ends the kernels that wait for other ranks. The caller holds using. */
static void abort_if_owned(opf_nccl_member *self) {
    if (!self->comm || self->is_lent)
        return;
    opf_cuda_current saved = opf_cuda_save();
    cudaSetDevice(self->gpu);
    opf_nccl_calls.CommAbort(self->comm);
    opf_cuda_restore(saved);
    self->comm = NULL;
}

/* A call that is in progress sees the failure at its next poll, and lets go of the lock. */
static void fail(opf_group *group, const opf_error *why) {
    opf_nccl_member *self = (opf_nccl_member *)group;
    note_failure(self, why);
    if (self->is_lent)
        return;
    pthread_mutex_lock(&self->using);
    abort_if_owned(self);
    pthread_mutex_unlock(&self->using);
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
    if (*self->dissenter)
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "%s: rank %d and rank 0 made different collective calls", who,
                        *self->dissenter);
    OPF_TRY(opf_nccl_check(opf_nccl_calls.CommGetAsyncError(self->comm, state), who, error));
    return opf_nccl_check(*state, who, error);
}

static opf_status check_deadline(const opf_nccl_member *self, const char *who, double start,
                                 double timeout, opf_error *error) {
    if (opf_now() - start < timeout)
        return OPF_OK;
    return OPF_FAIL(error, OPF_DEADLINE_EXCEEDED,
                    "%s: timed out after %g s waiting for the other ranks, of %d", who, timeout,
                    self->group.size);
}

static opf_status wait_in_turn(const opf_nccl_turn *turn, bool for_stream, opf_error *error) {
    const opf_cuda_queue *queue = &turn->queue;
    for (;; pause_since(turn->start)) {
        int state = 0;
        const cudaError_t stream = for_stream ? cudaStreamQuery(queue->target.stream) : cudaSuccess;
        OPF_TRY(report_failure(turn->member, queue->who, error));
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

/* The caller holds the list. A member that another thread is using is polled by that thread. */
static opf_status inspect(opf_nccl_member *self, const char *who, bool is_idle, double start,
                          opf_error *error) {
    opf_error *why = &self->failure;
    const char *waiting = "waiting for the stream";
    if (why->status == OPF_OK && !is_idle)
        check_deadline(self, waiting, start, self->timeout, why);
    if (pthread_mutex_trylock(&self->using) == 0) {
        if (why->status == OPF_OK)
            poll_comm(self, waiting, &(int){0}, why);
        if (why->status != OPF_OK)
            abort_if_owned(self);
        pthread_mutex_unlock(&self->using);
    }
    if (why->status == OPF_OK) {
        self->is_pending = !is_idle || self->was_captured;
        return OPF_OK;
    }
    self->is_pending = self->is_lent && !is_idle; /* only its owner can end that work */
    return OPF_FAIL(error, why->status, "%s: %s", who, why->message);
}

opf_status opf_nccl_drain(const opf_cuda_queue *queue, opf_error *error) {
    cudaStream_t stream = queue->target.stream;
    for (const double start = opf_now();; pause_since(start)) {
        const cudaError_t result = cudaStreamQuery(stream);
        opf_status status = OPF_OK;
        bool is_watched = false;
        pthread_mutex_lock(&listed);
        for (opf_nccl_member *each = members; each && status == OPF_OK; each = each->next) {
            if (each->is_pending && each->gpu == queue->gpu && each->stream == stream) {
                is_watched = true;
                status = inspect(each, queue->who, result == cudaSuccess, start, error);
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

/* ---- Calls */

static opf_status take_turn(opf_nccl_turn *turn, const opf_collective *collective,
                            const opf_device_work *work, opf_error *error) {
    opf_nccl_member *self = turn->member;
    const opf_call *call = collective->call;
    bool is_capturing = false;
    OPF_TRY(report_failure(self, call->op->name, error));
    if (!work || call->device.index != self->gpu)
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "%s: the tensors are on %s, but the NCCL group is for cuda:%d",
                        call->op->name, opf_device_phrase(call->device).text, self->gpu);
    OPF_TRY(opf_cuda_enter_call(call, &turn->queue, error));
    /* A non-blocking communicator launches from a thread of its own. */
    if (turn->queue.target.stream == cudaStreamPerThread)
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "%s: the stream is cudaStreamPerThread, but an NCCL group needs one that "
                        "any thread can name",
                        call->op->name);
    OPF_TRY(opf_cuda_is_capturing(&turn->queue, &is_capturing, error));
    pthread_mutex_lock(&listed);
    self->is_pending = true;
    self->was_captured |= is_capturing;
    self->stream = turn->queue.target.stream;
    self->timeout = turn->timeout;
    pthread_mutex_unlock(&listed);
    OPF_TRY(opf_nccl_agree(turn, collective->digest + opf_nccl_is_hinted(call), error));
    return work->queue_own(turn, work->argument, error);
}

/* Lets go of using, after a step that came out as status. */
static opf_status end_turn(opf_nccl_member *self, opf_status status, const opf_error *why,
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

static opf_status on_device(opf_group *group, const opf_collective *collective,
                            const opf_device_work *work, opf_error *error) {
    opf_nccl_member *self = (opf_nccl_member *)group;
    opf_nccl_turn turn = {self, collective->call, .start = opf_now(), collective->timeout};
    opf_error why;
    pthread_mutex_lock(&self->using);
    return end_turn(self, take_turn(&turn, collective, work, &why), &why, error);
}

/* These have tensors on the CPU and so no work, which take_turn refuses. */
static opf_status all_reduce(opf_group *group, const opf_collective *collective, opf_error *error) {
    return on_device(group, collective, NULL, error);
}

static opf_status permute(opf_group *group, const opf_collective *collective, opf_route route,
                          opf_error *error) {
    (void)route;
    return all_reduce(group, collective, error);
}

/* ---- Joining and leaving */

static opf_status initialise(opf_nccl_member *self, double timeout, opf_error *error) {
    opf_nccl_turn turn = {self, .start = opf_now(), timeout};
    opf_nccl_config config = {sizeof config, 0xCAFEBEEF, OPF_NCCL_LEAST_VERSION,
                              .blocking = 0, INT_MIN,    INT_MIN,
                              INT_MIN,       NULL};
    OPF_TRY(report_failure(self, "opf_group_join", error));
    OPF_TRY(opf_cuda_enter(NULL, self->gpu, "opf_group_join", &turn.queue, error));
    const int result = opf_nccl_calls.CommInitRankConfig(&self->comm, self->group.size, self->id,
                                                         self->group.rank, &config);
    OPF_TRY(opf_nccl_check(result, "opf_group_join", error));
    return wait_in_turn(&turn, false, error);
}

static opf_status join(opf_group *group, double timeout, opf_error *error) {
    opf_nccl_member *self = (opf_nccl_member *)group;
    opf_error why;
    opf_cuda_current saved = opf_cuda_save();
    pthread_mutex_lock(&self->using);
    const opf_status status = end_turn(self, initialise(self, timeout, &why), &why, error);
    opf_cuda_restore(saved);
    return status;
}

static opf_status reset(opf_group *group, double timeout, opf_error *error) {
    (void)group, (void)timeout;
    return OPF_FAIL(error, OPF_UNIMPLEMENTED,
                    "opf_group_reset: NCCL cannot repair a communicator; free the group, and make "
                    "another from a new id");
}

static void release(opf_group *group) {
    opf_nccl_member *self = (opf_nccl_member *)group;
    pthread_mutex_lock(&listed);
    opf_nccl_member **link = &members;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    pthread_mutex_unlock(&listed);
    /* Freeing waits for the GPU, which a lent communicator may block for good. The word is then
     * left to the kernels that are still queued. */
    opf_cuda_current saved = opf_cuda_save();
    if (!(self->is_lent && self->is_pending) && cudaSetDevice(self->gpu) == cudaSuccess)
        cudaFreeHost((void *)self->dissenter);
    opf_cuda_restore(saved);
    pthread_mutex_destroy(&self->using);
    free(self);
}

static const opf_transport over_nccl = {.all_reduce = all_reduce,
                                        .fail = fail,
                                        .reset = reset,
                                        .release = release,
                                        .join = join,
                                        .permute = permute,
                                        .on_device = on_device};

static opf_status make_member(const char *who, int gpu, int rank, int size, opf_group **group,
                              opf_error *error) {
    if (size < 1 || size > OPF_MAX_GROUP_SIZE || rank < 0 || rank >= size)
        return OPF_REFUSE(
            error,
            "%s: the rank is %d of %d, but the size must be from 1 to %d and the rank "
            "below it",
            who, rank, size, OPF_MAX_GROUP_SIZE);
    opf_nccl_member *self = calloc(1, sizeof *self);
    if (!self)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "%s: out of memory", who);
    void *word = NULL;
    opf_cuda_current saved = opf_cuda_save();
    cudaError_t result = cudaSetDevice(gpu);
    if (result == cudaSuccess)
        result = cudaHostAlloc(&word, sizeof(int), cudaHostAllocMapped);
    opf_cuda_restore(saved);
    if (result != cudaSuccess) {
        free(self);
        opf_cuda_check(result, who, error);
        return result == cudaErrorMemoryAllocation ? OPF_RESOURCE_EXHAUSTED : OPF_INTERNAL;
    }
    self->group.transport = &over_nccl;
    self->group.rank = rank;
    self->group.size = size;
    self->gpu = gpu;
    self->dissenter = word;
    *self->dissenter = 0;
    pthread_mutex_init(&self->using, NULL);
    pthread_mutex_lock(&listed);
    self->next = members;
    members = self;
    pthread_mutex_unlock(&listed);
    *group = &self->group;
    return OPF_OK;
}

opf_status opf_nccl_make_id(opf_nccl_id *id, opf_error *error) {
    OPF_TRY(opf_nccl_load(error));
    return opf_nccl_check(opf_nccl_calls.GetUniqueId(id), "opf_nccl_id_new", error);
}

opf_status opf_nccl_make_group(int gpu, const opf_nccl_id *id, int rank, int size,
                               opf_group **group, opf_error *error) {
    OPF_TRY(opf_nccl_load(error));
    OPF_TRY(make_member("opf_group_new_nccl", gpu, rank, size, group, error));
    ((opf_nccl_member *)*group)->id = *id;
    (*group)->standing = OPF_NOT_JOINED;
    return OPF_OK;
}

opf_status opf_nccl_borrow(void *comm, opf_group **group, opf_error *error) {
    const char *who = "opf_group_from_nccl";
    int gpu = 0, rank = 0, size = 0;
    OPF_TRY(opf_nccl_load(error));
    OPF_TRY(opf_nccl_check(opf_nccl_calls.CommCuDevice(comm, &gpu), who, error));
    OPF_TRY(opf_nccl_check(opf_nccl_calls.CommUserRank(comm, &rank), who, error));
    OPF_TRY(opf_nccl_check(opf_nccl_calls.CommCount(comm, &size), who, error));
    OPF_TRY(make_member(who, gpu, rank, size, group, error));
    ((opf_nccl_member *)*group)->comm = comm;
    ((opf_nccl_member *)*group)->is_lent = true;
    return OPF_OK;
}
