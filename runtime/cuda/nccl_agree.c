/* NCCL hangs or corrupts data when ranks disagree, so every call starts by gathering a notice of a
 * fixed size. The first call of each kind waits for the notices, and can refuse cleanly. Later ones
 * leave the comparison to a kernel, whose finding the next wait reports. */
#include "cuda/nccl_group.h"
#include "cuda/notice.h"

#include <stdlib.h>

/* The digest's slot, or a free one near it. NULL if neither, and the kernel then compares. */
static uint64_t *slot_of(opf_nccl_member *self, uint64_t digest) {
    enum { PROBES = 16 };
    for (size_t probe = 0; probe < PROBES; probe++) {
        uint64_t *slot = &self->agreed[(digest + probe) % OPF_COUNT(self->agreed)];
        if (*slot == digest || *slot == 0)
            return slot;
    }
    return NULL;
}

static opf_status judge(const opf_op *op, const opf_cuda_notice *notices, int size,
                        opf_error *error) {
    int dissenter = 0;
    bool all_wait = true;
    for (int rank = size - 1; rank >= 0; rank--) {
        all_wait &= notices[rank].is_waiting != 0;
        dissenter = notices[rank].digest != notices[0].digest ? rank : dissenter;
    }
    if (!dissenter)
        return OPF_OK;
    opf_signature_mismatch(op, &notices[0].signature, dissenter, &notices[dissenter].signature,
                           error);
    /* A rank that did not wait has queued transfers that will never be matched. */
    error->status = all_wait ? OPF_INVALID_ARGUMENT : OPF_FAILED_PRECONDITION;
    return error->status;
}

static opf_status fetch_and_judge(const opf_nccl_turn *turn, const opf_cuda_notice *notices,
                                  opf_error *error) {
    const opf_cuda_queue *queue = &turn->queue;
    const int size = turn->member->group.size;
    const size_t bytes = (size_t)size * sizeof *notices;
    OPF_TRY(opf_nccl_await(turn, error));
    opf_cuda_notice *fetched = malloc(bytes);
    if (!fetched)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "%s: out of memory", queue->who);
    cudaError_t result =
        cudaMemcpyAsync(fetched, notices, bytes, cudaMemcpyDefault, queue->target.stream);
    if (result == cudaSuccess)
        result = cudaStreamSynchronize(queue->target.stream);
    const opf_status status = result == cudaSuccess ? judge(turn->call->op, fetched, size, error)
                                                    : opf_cuda_check(result, queue->who, error);
    free(fetched);
    return status;
}

static opf_status gather(const opf_nccl_turn *turn, const opf_cuda_notice *own,
                         opf_cuda_notice *notices, opf_error *error) {
    const opf_nccl_member *self = turn->member;
    const opf_cuda_target *target = &turn->queue.target;
    opf_cuda_notice *posted = &notices[self->group.rank];
    if (turn->is_first)
        OPF_CUDA_TRY(&turn->queue, opf_cuda_compare_notices(target, notices, 0, self->dissenter));
    OPF_CUDA_TRY(&turn->queue, opf_cuda_post_notice(target, own, posted));
    OPF_TRY(opf_nccl_settle(turn,
                            opf_nccl_calls.AllGather(posted, notices, sizeof *own, OPF_NCCL_BYTE,
                                                     self->comm, target->stream),
                            error));
    if (turn->is_first)
        return fetch_and_judge(turn, notices, error);
    OPF_CUDA_TRY(&turn->queue,
                 opf_cuda_compare_notices(target, notices, self->group.size, self->dissenter));
    return OPF_OK;
}

opf_status opf_nccl_agree(opf_nccl_turn *turn, uint64_t digest, opf_error *error) {
    uint64_t *slot = slot_of(turn->member, digest);
    turn->is_first = slot && !*slot && !turn->is_capturing;
    opf_cuda_notice own = {.digest = digest, .is_waiting = turn->is_first};
    opf_signature_of(turn->call, &own.signature);

    void *notices = NULL;
    const size_t bytes = (size_t)turn->member->group.size * sizeof own;
    OPF_TRY(opf_cuda_take_scratch(&turn->queue, bytes, &notices, error));
    const opf_status status = gather(turn, &own, notices, error);
    opf_cuda_return_scratch(&turn->queue);
    if (status == OPF_OK && slot && !turn->is_capturing)
        *slot = digest;
    return status;
}
