/* CollectivePermute's body on GPUs, and its transfers over NCCL. */
#include "cuda/nccl_group.h"
#include "cuda/patterns.h"

/* One group holds both, or a cycle would deadlock. */
static opf_status send_and_receive(const opf_nccl_turn *turn, opf_route route, const void *from,
                                   void *to, size_t bytes, opf_error *error) {
    const opf_nccl_api *nccl = &opf_nccl_calls;
    const char *who = turn->queue.who;
    void *comm = turn->member->comm;
    cudaStream_t stream = turn->queue.target.stream;
    OPF_TRY(opf_nccl_check(nccl->GroupStart(), who, error));
    opf_status status = OPF_OK;
    if (route.target != OPF_NO_RANK)
        status = opf_nccl_check(nccl->Send(from, bytes, OPF_NCCL_BYTE, route.target, comm, stream),
                                who, error);
    if (status == OPF_OK && route.source != OPF_NO_RANK)
        status = opf_nccl_check(nccl->Recv(to, bytes, OPF_NCCL_BYTE, route.source, comm, stream),
                                who, error);
    const int result = nccl->GroupEnd();
    OPF_TRY(status);
    OPF_TRY(opf_nccl_settle(turn, result, error));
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
