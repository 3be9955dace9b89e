/* CollectivePermute's body on GPUs, and its transfers over NCCL. */
#include "cuda/nccl/group.h"
#include "cuda/patterns.h"

/* One round holds both, or a cycle would deadlock. */
static opf_status send_and_receive(const opf_nccl_turn *turn, opf_route route, const void *from,
                                   void *to, size_t bytes, opf_error *error) {
    cudaStream_t stream = turn->queue.target.stream;
    if (route.target != OPF_NO_RANK)
        opf_nccl_add(turn, (opf_nccl_step){OPF_NCCL_SEND, from, NULL, bytes, .peer = route.target});
    if (route.source != OPF_NO_RANK)
        opf_nccl_add(turn,
                     (opf_nccl_step){OPF_NCCL_RECEIVE, NULL, to, bytes, .peer = route.source});
    OPF_TRY(opf_nccl_queue_round(turn, stream, error));
    if (route.source == OPF_NO_RANK)
        OPF_CUDA_TRY(&turn->queue, cudaMemsetAsync(to, 0, bytes, stream));
    return OPF_OK;
}

static opf_status permute_over_nccl(const opf_nccl_turn *turn, const void *unused,
                                    opf_error *error) {
    (void)unused;
    const opf_cuda_queue *queue = &turn->queue;
    const opf_view *input = &turn->call->input_views[0];
    char *output = turn->call->output_views[0].data;
    const size_t bytes = input->elements * input->element_size;
    const opf_route route = opf_route_of(turn->call, turn->member->group.rank);
    if (bytes == 0)
        return OPF_OK;
    if (output != input->data || route.source == OPF_NO_RANK || route.target == OPF_NO_RANK)
        return send_and_receive(turn, route, input->data, output, bytes, error);

    /* What arrives would overwrite what is still being sent. */
    void *copy = NULL;
    OPF_TRY(opf_cuda_take_scratch(queue, bytes, &copy, error));
    opf_status status = opf_cuda_check(
        cudaMemcpyAsync(copy, input->data, bytes, cudaMemcpyDefault, queue->target.stream),
        queue->who, error);
    if (status == OPF_OK)
        status = send_and_receive(turn, route, copy, output, bytes, error);
    opf_cuda_return_scratch(queue);
    return status;
}

opf_status opf_collective_permute_cuda(const opf_call *call, const opf_cuda_target *target,
                                       opf_error *error) {
    static const opf_device_work work = {opf_cuda_permute_peers, permute_over_nccl, NULL};
    (void)target;
    opf_error why;
    if (opf_check_pairs(call, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    return opf_collective_on_device(call, &work, error);
}
