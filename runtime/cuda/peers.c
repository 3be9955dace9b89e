/* Collectives among threads of one process. Kernels read and write the ranks' buffers directly.
 * The last rank to arrive queues the work of all, and orders their streams through rank 0's. */
#include "collectives/group.h"
#include "cuda/patterns.h"

/* Up to here, ordering the streams twice more would cost more than sharing the work saves. */
enum { ALONE_BYTES = 1 << 18 };

static opf_status check_stream(const opf_cuda_queue *queues, int rank, opf_error *error) {
    const opf_cuda_queue *queue = &queues[rank];
    if (queue->target.stream == cudaStreamPerThread)
        return OPF_REFUSE(error,
                          "%s: rank %d is on cudaStreamPerThread, but a group of threads needs "
                          "streams that any thread can name",
                          queue->who, rank);
    bool is_capturing = false;
    OPF_TRY(opf_cuda_is_capturing(queue, &is_capturing, error));
    if (is_capturing)
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "%s: the stream of rank %d is being captured, which a group of threads "
                        "does not allow; use a group made by opf_group_new_nccl",
                        queue->who, rank);
    return OPF_OK;
}

static opf_status gather(const opf_cuda_queue *queues, int size, opf_error *error) {
    for (int rank = 1; rank < size; rank++)
        OPF_TRY(opf_cuda_order(&queues[rank], &queues[0], error));
    return OPF_OK;
}

static opf_status release(const opf_cuda_queue *queues, int size, opf_error *error) {
    for (int rank = 1; rank < size; rank++)
        OPF_TRY(opf_cuda_order(&queues[0], &queues[rank], error));
    return OPF_OK;
}

static opf_status merge_slice(const opf_call *const *calls, int size, const opf_cuda_queue *queue,
                              const opf_call *own, const opf_cuda_kernels *kernels,
                              opf_cuda_slice slice, opf_error *error) {
    if (slice.begin == slice.end)
        return OPF_OK;
    opf_cuda_merge_plan plan = {.part_count = size, .result_count = size};
    for (int rank = 0; rank < size; rank++) {
        plan.parts[rank] = opf_view_at(&calls[rank]->input_views[0], slice.begin);
        plan.results[rank] = opf_view_at(&calls[rank]->output_views[0], slice.begin);
    }
    OPF_CUDA_TRY(queue, cudaSetDevice(queue->gpu));
    return opf_cuda_run_merge(queue, own, kernels, slice, &plan, error);
}

static opf_status reach(const opf_cuda_queue *queue, const opf_call *of_peer, opf_error *error) {
    if (queue->gpu == of_peer->device.index)
        return OPF_OK;
    OPF_TRY(opf_cuda_reach(queue->gpu, of_peer->device.index, queue->who, error));
    OPF_TRY(opf_cuda_reach_pool(queue->gpu, of_peer->input_views[0].data, queue->who, error));
    return opf_cuda_reach_pool(queue->gpu, of_peer->output_views[0].data, queue->who, error);
}

static opf_status enter_all(const opf_call *const *calls, int size, opf_cuda_queue *queues,
                            opf_error *error) {
    const char *name = calls[0]->op->name;
    if (size > OPF_CUDA_MAX_PEERS)
        return OPF_REFUSE(error,
                          "%s: the group has %d ranks, but on GPUs a group of threads may have %d; "
                          "use a group made by opf_group_new_nccl",
                          name, size, OPF_CUDA_MAX_PEERS);
    for (int rank = 0; rank < size; rank++) {
        OPF_TRY(opf_cuda_enter_call(calls[rank], &queues[rank], error));
        OPF_TRY(check_stream(queues, rank, error));
        for (int peer = 0; peer < size; peer++)
            OPF_TRY(reach(&queues[rank], calls[peer], error));
    }
    return OPF_OK;
}

opf_status opf_cuda_merge_peers(const opf_call *const *calls, int size, const void *kernels,
                                opf_error *error) {
    opf_cuda_queue queues[OPF_CUDA_MAX_PEERS] = {{.gpu = 0}};
    OPF_TRY(enter_all(calls, size, queues, error));
    bool on_one_gpu = true;
    for (int rank = 0; rank < size; rank++)
        on_one_gpu &= queues[rank].gpu == queues[0].gpu;

    const opf_view *output = &calls[0]->output_views[0];
    const bool is_small = output->elements * output->element_size <= ALONE_BYTES;
    const int mergers = on_one_gpu || is_small ? 1 : size;
    OPF_TRY(gather(queues, size, error));
    OPF_TRY(release(queues, mergers, error));
    for (int rank = 0; rank < mergers; rank++)
        OPF_TRY(merge_slice(calls, size, &queues[rank], calls[rank], kernels,
                            opf_cuda_slice_of(output->elements, mergers, rank), error));
    OPF_TRY(gather(queues, mergers, error));
    return release(queues, size, error);
}

/* ---- Permuting */

typedef struct permutation {
    int size;
    size_t bytes;
    const char *from[OPF_CUDA_MAX_PEERS]; /* by the rank that receives; NULL if it gets zeros */
    char *to[OPF_CUDA_MAX_PEERS];
} permutation;

static bool overwrites_a_source(const permutation *p) {
    for (int writer = 0; writer < p->size; writer++)
        for (int reader = 0; reader < p->size; reader++)
            if (p->to[writer] == p->from[reader])
                return true;
    return false;
}

static opf_status copy_or_clear(const opf_cuda_queue *queue, char *to, const char *from,
                                size_t bytes, opf_error *error) {
    cudaStream_t stream = queue->target.stream;
    OPF_CUDA_TRY(queue, cudaSetDevice(queue->gpu));
    return opf_cuda_check(from ? cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream)
                               : cudaMemsetAsync(to, 0, bytes, stream),
                          queue->who, error);
}

static opf_status permute_through_scratch(const opf_cuda_queue *queue, const permutation *p,
                                          opf_error *error) {
    void *scratch = NULL;
    OPF_CUDA_TRY(queue, cudaSetDevice(queue->gpu));
    OPF_TRY(opf_cuda_take_scratch(queue, (size_t)p->size * p->bytes, &scratch, error));
    opf_status status = OPF_OK;
    for (int rank = 0; status == OPF_OK && rank < p->size; rank++)
        status =
            copy_or_clear(queue, (char *)scratch + rank * p->bytes, p->from[rank], p->bytes, error);
    for (int rank = 0; status == OPF_OK && rank < p->size; rank++)
        status =
            copy_or_clear(queue, p->to[rank], (char *)scratch + rank * p->bytes, p->bytes, error);
    opf_cuda_return_scratch(queue);
    return status;
}

opf_status opf_cuda_permute_peers(const opf_call *const *calls, int size, const void *unused,
                                  opf_error *error) {
    (void)unused;
    opf_cuda_queue queues[OPF_CUDA_MAX_PEERS] = {{.gpu = 0}};
    OPF_TRY(enter_all(calls, size, queues, error));
    const opf_view *output = &calls[0]->output_views[0];
    permutation p = {.size = size, .bytes = output->elements * output->element_size};
    if (p.bytes == 0)
        return OPF_OK;
    for (int rank = 0; rank < size; rank++) {
        const int source = opf_route_of(calls[rank], rank).source;
        p.from[rank] = source == OPF_NO_RANK ? NULL : calls[source]->input_views[0].data;
        p.to[rank] = calls[rank]->output_views[0].data;
    }
    OPF_TRY(gather(queues, size, error));
    if (overwrites_a_source(&p)) {
        OPF_TRY(permute_through_scratch(&queues[0], &p, error));
        return release(queues, size, error);
    }
    OPF_TRY(release(queues, size, error));
    for (int rank = 0; rank < size; rank++)
        OPF_TRY(copy_or_clear(&queues[rank], p.to[rank], p.from[rank], p.bytes, error));
    OPF_TRY(gather(queues, size, error));
    return release(queues, size, error);
}
