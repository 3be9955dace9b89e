/* An all_reduce among threads of one process. Kernels read and write the ranks' buffers directly.
 * The last rank to arrive queues the work of all, and orders their streams through rank 0's. */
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

opf_status opf_cuda_merge_peers(const opf_call *const *calls, int size, const void *kernels,
                                opf_error *error) {
    const char *name = calls[0]->op->name;
    if (size > OPF_CUDA_MAX_PEERS)
        return OPF_REFUSE(error,
                          "%s: the group has %d ranks, but on GPUs a group of threads may have %d; "
                          "use a group made by opf_group_new_nccl",
                          name, size, OPF_CUDA_MAX_PEERS);
    opf_cuda_queue queues[OPF_CUDA_MAX_PEERS] = {{.gpu = 0}};
    bool on_one_gpu = true;
    for (int rank = 0; rank < size; rank++) {
        OPF_TRY(opf_cuda_enter_call(calls[rank], &queues[rank], error));
        OPF_TRY(check_stream(queues, rank, error));
        for (int peer = 0; peer < size; peer++)
            OPF_TRY(opf_cuda_reach(queues[rank].gpu, calls[peer]->device.index, name, error));
        on_one_gpu &= queues[rank].gpu == queues[0].gpu;
    }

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
