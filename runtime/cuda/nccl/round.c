/* Queueing a round. NCCL connects at the first use of a peer or an algorithm, and waits without a
 * timeout while it does. An errand therefore rehearses what is new. It has memory and a stream of
 * its own, so one that comes back late touches nothing of the caller's. */
#include "cpu/parallel.h"
#include "cuda/nccl/group.h"

#include <stdlib.h>

void opf_nccl_add(const opf_nccl_turn *turn, opf_nccl_step step) {
    opf_nccl_round *round = &turn->member->round;
    if (step.bytes)
        round->steps[round->count++] = step;
}

static bool is_collective(const opf_nccl_step *step) {
    return step->kind == OPF_NCCL_GATHER || step->kind == OPF_NCCL_REDUCE;
}

/* Where steps go. */
typedef struct channel {
    void *comm;
    cudaStream_t stream;
    int rank, size;
} channel;

static int issue_step(const channel *on, const opf_nccl_step *step) {
    const opf_nccl_api *nccl = &opf_nccl_calls;
    if (step->kind == OPF_NCCL_SEND)
        return nccl->Send(step->from, step->bytes, OPF_NCCL_U8, step->peer, on->comm, on->stream);
    if (step->kind == OPF_NCCL_RECEIVE)
        return nccl->Recv(step->to, step->bytes, OPF_NCCL_U8, step->peer, on->comm, on->stream);
    if (step->kind == OPF_NCCL_REDUCE)
        return nccl->AllReduce(step->from, step->to, step->count, step->type, step->merge, on->comm,
                               on->stream);
    const size_t each = step->bytes / (size_t)on->size;
    return nccl->AllGather(step->to + (size_t)on->rank * each, step->to, each, OPF_NCCL_U8,
                           on->comm, on->stream);
}

static int issue(const channel *on, const opf_nccl_step *steps, size_t count) {
    int result = opf_nccl_calls.GroupStart();
    if (result != 0)
        return result;
    for (size_t i = 0; i < count && !opf_nccl_is_failure(result); i++)
        result = issue_step(on, &steps[i]);
    const int ended = opf_nccl_calls.GroupEnd();
    return opf_nccl_is_failure(result) ? result : ended;
}

/* ---- Rehearsing */

typedef struct rehearsal {
    opf_errand errand;
    channel on;
    bool owns_comm;
    void *memory;
    int result;
    size_t count;
    opf_nccl_step steps[];
} rehearsal;

static void perform(void *argument) {
    rehearsal *self = argument;
    self->result = issue(&self->on, self->steps, self->count);
}

static void give_up(void *argument) {
    rehearsal *self = argument;
    if (self->owns_comm)
        opf_nccl_calls.CommAbort(self->on.comm);
    if (self->result != OPF_NCCL_IN_PROGRESS) { /* or else NCCL's thread still has both */
        cudaFreeAsync(self->memory, self->on.stream);
        cudaStreamDestroy(self->on.stream);
    }
    free(self);
}

/* A collective keeps its size, by which NCCL picks the algorithm. A byte each way connects a peer,
 * for this round and for any that answers it. */
static void choose_steps(opf_nccl_member *member, rehearsal *self) {
    const opf_nccl_round *round = &member->round;
    for (const opf_nccl_step *step = round->steps; step < round->steps + round->count; step++) {
        if (is_collective(step) && round->may_connect)
            self->steps[self->count++] = *step;
        if (is_collective(step) || member->is_connected[step->peer])
            continue;
        self->steps[self->count++] = (opf_nccl_step){OPF_NCCL_SEND, .bytes = 1, step->peer};
        self->steps[self->count++] = (opf_nccl_step){OPF_NCCL_RECEIVE, .bytes = 1, step->peer};
        member->is_connected[step->peer] = true;
    }
}

static cudaError_t give_memory(rehearsal *self) {
    size_t bytes = 0;
    for (size_t i = 0; i < self->count; i++)
        bytes += opf_round_up(self->steps[i].bytes, OPF_SCRATCH_ALIGNMENT);
    const cudaError_t result = cudaMallocAsync(&self->memory, bytes, self->on.stream);
    char *next = self->memory;
    for (size_t i = 0; result == cudaSuccess && i < self->count; i++) {
        self->steps[i].from = self->steps[i].to = next;
        next += opf_round_up(self->steps[i].bytes, OPF_SCRATCH_ALIGNMENT);
    }
    return result;
}

static opf_status rehearse(const opf_nccl_turn *turn, channel on, opf_error *error) {
    opf_nccl_member *member = turn->member;
    rehearsal *self = calloc(1, sizeof *self + 2 * member->round.count * sizeof *self->steps);
    if (!self)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "%s: out of memory", turn->queue.who);
    self->errand = (opf_errand){perform, give_up, self, .gpu = member->gpu};
    self->on = on;
    self->on.stream = member->own_stream;
    self->owns_comm = !member->is_lent;
    choose_steps(member, self);
    opf_status status = opf_cuda_check(give_memory(self), turn->queue.who, error);
    if (status == OPF_OK && (status = opf_nccl_run_errand(turn, &self->errand, error)) != OPF_OK) {
        member->comm = member->own_stream = NULL; /* give_up has them */
        return status;
    }
    if (status == OPF_OK)
        status = opf_nccl_settle(turn, self->result, error);
    if (self->memory && (status == OPF_OK || self->result != OPF_NCCL_IN_PROGRESS))
        cudaFreeAsync(self->memory, self->on.stream);
    free(self);
    return status == OPF_OK ? opf_nccl_await(turn, error) : status;
}

static bool needs_rehearsal(const opf_nccl_member *member) {
    const opf_nccl_round *round = &member->round;
    bool is_new = round->may_connect;
    for (const opf_nccl_step *step = round->steps; step < round->steps + round->count; step++)
        is_new |= !is_collective(step) && !member->is_connected[step->peer];
    return is_new;
}

opf_status opf_nccl_queue_round(const opf_nccl_turn *turn, cudaStream_t stream, opf_error *error) {
    opf_nccl_member *member = turn->member;
    opf_nccl_round *round = &member->round;
    const channel on = {member->comm, stream, member->group.rank, member->group.size};
    opf_status status = needs_rehearsal(member) ? rehearse(turn, on, error) : OPF_OK;
    if (status == OPF_OK && round->count)
        status = opf_nccl_settle(turn, issue(&on, round->steps, round->count), error);
    round->count = 0;
    round->may_connect = false;
    return status;
}
