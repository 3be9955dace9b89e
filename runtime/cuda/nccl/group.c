/* The transport's operations: calls, joining and leaving. */
#include "cuda/nccl/group.h"

#include "core/wait.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* ---- Calls */

/* Joining and a barrier have no tensors, and so no stream of the caller's. */
static opf_status on_own_gpu(const opf_nccl_turn *turn,
                             opf_status (*step)(const opf_nccl_turn *, opf_error *),
                             opf_error *error) {
    opf_cuda_current saved = opf_cuda_save();
    const enum cudaStreamCaptureMode mode = opf_cuda_ignore_captures();
    opf_status status = opf_cuda_check(cudaSetDevice(turn->member->gpu), turn->queue.who, error);
    if (status == OPF_OK)
        status = step(turn, error);
    opf_cuda_heed_captures(mode);
    opf_cuda_restore(saved);
    return status;
}

static opf_status take_barrier(const opf_nccl_turn *turn, opf_error *error) {
    return opf_nccl_meet(turn, turn->plan->digest, error);
}

static opf_status enter_stream(opf_nccl_turn *turn, const opf_device_work *work, opf_error *error) {
    const opf_call *call = turn->plan->call;
    if (!work || call->device.index != turn->member->gpu)
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "%s: the tensors are on %s, but the NCCL group is for cuda:%d",
                        turn->queue.who, call ? opf_device_phrase(call->device).text : "cpu",
                        turn->member->gpu);
    OPF_TRY(opf_cuda_enter_call(call, &turn->queue, error));
    /* A lent communicator may launch from a thread of its own, and any thread may wait. */
    if (turn->queue.target.stream == cudaStreamPerThread)
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "%s: the stream is cudaStreamPerThread, but an NCCL group needs one that "
                        "any thread can name",
                        call->op->name);
    return OPF_OK;
}

static opf_status take_turn(opf_nccl_turn *turn, const opf_device_work *work, opf_error *error) {
    opf_nccl_member *self = turn->member;
    const opf_collective *plan = turn->plan;
    const bool is_barrier = !plan->op->input_count && !plan->bytes;
    opf_watch_heed_departure(&self->watch, OPF_TO_CALL);
    OPF_TRY(opf_nccl_report(self, plan->op->name, error));
    if (!is_barrier)
        OPF_TRY(enter_stream(turn, work, error));
    if (!self->is_introduced) { /* a lent communicator has had no join */
        OPF_TRY(on_own_gpu(turn, opf_nccl_introduce, error));
        turn->start = opf_now();
    }
    if (is_barrier)
        return on_own_gpu(turn, take_barrier, error);
    OPF_TRY(opf_cuda_is_capturing(&turn->queue, &turn->is_capturing, error));
    opf_nccl_note_pending(turn);
    OPF_TRY(opf_nccl_agree(turn, plan->digest + opf_nccl_is_hinted(plan), error));
    OPF_TRY(work->queue_own(turn, work->kernels, error));
    /* An empty call has left its witness. */
    OPF_TRY(opf_nccl_queue_round(turn, turn->queue.target.stream, error));
    return opf_nccl_mark_end(turn, error);
}

static opf_status on_device(opf_group *group, const opf_collective *plan,
                            const opf_device_work *work, opf_error *error) {
    opf_nccl_member *self = (opf_nccl_member *)group;
    opf_nccl_turn turn = {self, plan, .queue.who = plan->op->name, .start = opf_now(),
                          plan->timeout};
    opf_error why;
    pthread_mutex_lock(&self->using);
    const enum cudaStreamCaptureMode mode = opf_cuda_ignore_captures(); /* on its own stream */
    const opf_status status = take_turn(&turn, work, &why);
    opf_cuda_heed_captures(mode);
    return opf_nccl_end_turn(&turn, status, &why, error);
}

/* Unless it is a barrier it has tensors on the CPU, and so no work, which take_turn refuses. */
static opf_status run(opf_group *group, const opf_collective *plan, opf_error *error) {
    return on_device(group, plan, NULL, error);
}

/* ---- Joining and leaving */

enum { SECONDS_TO_LEAVE = 5 }; /* so that, as a rule, the process may exit next */

typedef struct start {
    opf_errand errand;
    opf_nccl_id id;
    int rank, size, result;
    void *comm;
} start;

static void start_comm(void *argument) {
    start *self = argument;
    self->result = opf_nccl_calls.CommInitRank(&self->comm, self->size, self->id, self->rank);
}

static void drop_comm(void *argument) {
    start *self = argument;
    if (self->comm)
        opf_nccl_calls.CommAbort(self->comm);
    free(self);
}

static opf_status initialise(const opf_nccl_turn *turn, opf_error *error) {
    opf_nccl_member *self = turn->member;
    OPF_TRY(opf_nccl_report(self, turn->queue.who, error));
    start *job = malloc(sizeof *job);
    if (!job)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "opf_group_join: out of memory");
    *job = (start){{start_comm, drop_comm, job, .gpu = self->gpu},
                   self->id,
                   self->group.rank,
                   self->group.size,
                   0,
                   NULL};
    OPF_TRY(opf_nccl_run_errand(turn, &job->errand, error));
    const int result = job->result;
    self->comm = job->comm;
    free(job);
    OPF_TRY(opf_nccl_settle(turn, result, error));
    return on_own_gpu(turn, opf_nccl_introduce, error);
}

static opf_status join(opf_group *group, double timeout, opf_error *error) {
    opf_nccl_member *self = (opf_nccl_member *)group;
    const opf_nccl_turn turn = {self, .queue.who = "opf_group_join", .start = opf_now(), timeout};
    opf_error why;
    pthread_mutex_lock(&self->using);
    return opf_nccl_end_turn(&turn, initialise(&turn, &why), &why, error);
}

static opf_status reset(opf_group *group, double timeout, opf_error *error) {
    (void)group, (void)timeout;
    return OPF_FAIL(error, OPF_UNIMPLEMENTED,
                    "opf_group_reset: NCCL cannot repair a communicator; free the group, and make "
                    "another from a new id");
}

/* An abort cuts queued calls short, and the others must not take those for successes. */
static void leave(opf_group *group, const opf_error *why) {
    const struct timespec time_for_news = {0, 100000000};
    opf_nccl_member *self = (opf_nccl_member *)group;
    if (!opf_nccl_calls_end(self, self->is_lent ? SECONDS_TO_LEAVE : 0))
        opf_watch_raise(&self->watch, OPF_NAMED, 0, why);
    if (self->is_lent && self->was_captured) /* its graphs may go on, and so nobody is missed */
        opf_watch_leave(&self->watch, NULL);
    else if (opf_watch_leave(&self->watch, why) && self->was_captured)
        nanosleep(&time_for_news, NULL); /* a graph may have been launched, and not have begun */
}

/* Each of these may wait for the GPU, which another stuck communicator may block for good. */
static void clear_away(void *member) {
    opf_nccl_member *self = member;
    opf_watch_stop(&self->watch);
    if (self->doomed_comm)
        opf_errand_join(&self->aborting);
    if (self->comm && !self->is_lent)
        opf_nccl_calls.CommAbort(self->comm);
    if (self->own_stream)
        cudaStreamDestroy(self->own_stream);
    if (self->is_lent && self->was_captured) { /* a graph may outlive the group */
        self->shown = NULL;
    } else {
        opf_nccl_free_tally(self);
        cudaFreeHost(self->board);
    }
}

static void free_member(void *member) {
    opf_nccl_member *self = member;
    free(self->round.steps);
    free(self->is_connected);
    free(self->shown);
    free(self);
}

static void release(opf_group *group) {
    opf_nccl_member *self = (opf_nccl_member *)group;
    opf_nccl_delist(self);
    pthread_mutex_destroy(&self->using);
    self->leaving = (opf_errand){clear_away, free_member, self, .gpu = self->gpu};
    if (opf_errand_start(&self->leaving) && opf_nccl_wait_briefly(&self->leaving, SECONDS_TO_LEAVE))
        free_member(self);
}

static const opf_transport over_nccl = {.run = run,
                                        .fail = opf_nccl_fail,
                                        .reset = reset,
                                        .release = release,
                                        .join = join,
                                        .on_device = on_device,
                                        .leave = leave};

static cudaError_t equip(opf_nccl_member *self, size_t size) {
    self->round.steps = calloc(2 * size + 2, sizeof *self->round.steps);
    self->is_connected = calloc(size, sizeof *self->is_connected);
    if (!self->round.steps || !self->is_connected)
        return cudaErrorMemoryAllocation;
    const size_t bytes = sizeof *self->board + size * sizeof *self->notices;
    cudaError_t result = cudaSetDevice(self->gpu);
    if (result == cudaSuccess)
        result = cudaStreamCreateWithFlags(&self->own_stream, cudaStreamNonBlocking);
    if (result != cudaSuccess)
        return result;
    result = opf_nccl_make_tally(self);
    if (result == cudaSuccess)
        result = cudaHostAlloc((void **)&self->board, bytes,
                               cudaHostAllocMapped | cudaHostAllocPortable);
    if (result != cudaSuccess) {
        opf_nccl_free_tally(self);
        cudaStreamDestroy(self->own_stream);
    }
    return result;
}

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
    self->gpu = gpu;
    opf_cuda_current saved = opf_cuda_save();
    const cudaError_t result = equip(self, (size_t)size);
    opf_cuda_restore(saved);
    if (result != cudaSuccess) {
        free_member(self);
        opf_cuda_check(result, who, error);
        return result == cudaErrorMemoryAllocation ? OPF_RESOURCE_EXHAUSTED : OPF_INTERNAL;
    }
    self->group.transport = &over_nccl;
    self->group.rank = rank;
    self->group.size = size;
    self->group.process = getpid();
    self->is_connected[rank] = true;
    self->notices = (opf_nccl_notice *)(self->board + 1);
    opf_nccl_clear_board(self->board);
    opf_watch_init(&self->watch, rank, size, opf_nccl_tell_progress, self);
    pthread_mutex_init(&self->describing, NULL);
    pthread_mutex_init(&self->using, NULL);
    opf_nccl_enlist(self);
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
