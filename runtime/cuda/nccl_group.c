/* The transport's operations: calls, joining and leaving. */
#include "cuda/nccl_group.h"

#include "core/wait.h"

#include <limits.h>
#include <stdlib.h>

/* ---- Calls */

static opf_status take_turn(opf_nccl_turn *turn, const opf_collective *collective,
                            const opf_device_work *work, opf_error *error) {
    opf_nccl_member *self = turn->member;
    const opf_call *call = collective->call;
    OPF_TRY(opf_nccl_report(self, call->op->name, error));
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
    OPF_TRY(opf_cuda_is_capturing(&turn->queue, &turn->is_capturing, error));
    opf_nccl_note_pending(turn);
    OPF_TRY(opf_nccl_agree(turn, collective->digest + opf_nccl_is_hinted(call), error));
    return work->queue_own(turn, work->argument, error);
}

static opf_status on_device(opf_group *group, const opf_collective *collective,
                            const opf_device_work *work, opf_error *error) {
    opf_nccl_member *self = (opf_nccl_member *)group;
    opf_nccl_turn turn = {self, collective->call, .start = opf_now(), collective->timeout};
    opf_error why;
    pthread_mutex_lock(&self->using);
    return opf_nccl_end_turn(self, take_turn(&turn, collective, work, &why), &why, error);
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
    OPF_TRY(opf_nccl_report(self, "opf_group_join", error));
    OPF_TRY(opf_cuda_enter(NULL, self->gpu, "opf_group_join", &turn.queue, error));
    const int result = opf_nccl_calls.CommInitRankConfig(&self->comm, self->group.size, self->id,
                                                         self->group.rank, &config);
    OPF_TRY(opf_nccl_check(result, "opf_group_join", error));
    return opf_nccl_settle(&turn, OPF_NCCL_IN_PROGRESS, error); /* polls at least once */
}

static opf_status join(opf_group *group, double timeout, opf_error *error) {
    opf_nccl_member *self = (opf_nccl_member *)group;
    opf_error why;
    opf_cuda_current saved = opf_cuda_save();
    pthread_mutex_lock(&self->using);
    const opf_status status = opf_nccl_end_turn(self, initialise(self, timeout, &why), &why, error);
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
    opf_nccl_delist(self);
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
                                        .fail = opf_nccl_fail,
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
