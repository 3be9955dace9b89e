/* CUDA behind the device interface. Each entry leaves the thread's current device as it was. */
#include "core/cuda_plugin.h"
#include "cuda/collectives.h"
#include "cuda/nccl/group.h"

extern const opf_library opf_library_opforge_cuda;

static opf_status restoring(opf_cuda_current saved, opf_status status) {
    opf_cuda_restore(saved);
    return status;
}

static opf_status allocate(int gpu, size_t bytes, void **data, opf_error *error) {
    opf_cuda_current saved = opf_cuda_save();
    cudaError_t result = cudaSetDevice(gpu);
    if (result == cudaSuccess)
        result = cudaMalloc(data, bytes ? bytes : 1);
    opf_cuda_restore(saved);
    if (result == cudaErrorMemoryAllocation)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "cannot allocate %zu bytes on cuda:%d",
                        bytes, gpu);
    return opf_cuda_check(result, "opf_tensor_new", error);
}

static void release(int gpu, void *data) {
    opf_cuda_current saved = opf_cuda_save();
    if (cudaSetDevice(gpu) == cudaSuccess)
        cudaFree(data);
    opf_cuda_restore(saved);
}

/* Enters the queue, and waits until it is empty. */
static opf_status drain(opf_context *context, int gpu, const char *who, opf_cuda_queue *queue,
                        opf_error *error) {
    bool is_capturing = false;
    OPF_TRY(opf_cuda_enter(context, gpu, who, queue, error));
    OPF_TRY(opf_cuda_is_capturing(queue, &is_capturing, error));
    if (is_capturing)
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "%s: it waits, which cannot be done while the stream is captured", who);
    return opf_nccl_drain(queue, error);
}

static opf_status copy_and_wait(opf_context *context, const opf_tensor *from, const opf_tensor *to,
                                size_t bytes, opf_error *error) {
    opf_cuda_queue queue = {.who = "opf_tensor_copy"};
    if (from->device.type == OPF_CUDA)
        OPF_TRY(drain(context, from->device.index, queue.who, &queue, error));
    if (to->device.type == OPF_CUDA && !opf_same_device(from->device, to->device))
        OPF_TRY(drain(context, to->device.index, queue.who, &queue, error));
    cudaStream_t stream = queue.target.stream;
    /* Only a copy between peers can reach into another GPU's pool. */
    if (from->device.type == to->device.type && from->device.index != to->device.index)
        OPF_CUDA_TRY(&queue, cudaMemcpyPeerAsync(to->data, to->device.index, from->data,
                                                 from->device.index, bytes, stream));
    else
        OPF_CUDA_TRY(&queue,
                     cudaMemcpyAsync(to->data, from->data, bytes, cudaMemcpyDefault, stream));
    return opf_cuda_check(cudaStreamSynchronize(stream), queue.who, error);
}

static opf_status copy(opf_context *context, const opf_tensor *from, const opf_tensor *to,
                       size_t bytes, opf_error *error) {
    opf_cuda_current saved = opf_cuda_save();
    return restoring(saved, copy_and_wait(context, from, to, bytes, error));
}

static opf_status wait_for_work(opf_context *context, opf_error *error) {
    opf_cuda_queue queue;
    opf_cuda_current saved = opf_cuda_save();
    return restoring(saved, drain(context, context->device.index, "opf_sync", &queue, error));
}

static opf_status reserve(opf_context *context, size_t bytes, opf_error *error) {
    opf_cuda_queue queue;
    void *scratch = NULL;
    opf_cuda_current saved = opf_cuda_save();
    opf_status status = opf_cuda_enter(context, context->device.index,
                                       "opf_context_reserve_workspace", &queue, error);
    if (status == OPF_OK)
        status = opf_cuda_take_scratch(&queue, bytes, &scratch, error);
    if (status == OPF_OK)
        opf_cuda_return_scratch(&queue);
    return restoring(saved, status);
}

static opf_status run(const opf_call *call, const opf_cuda_op *kernels, opf_error *error) {
    opf_cuda_queue queue;
    opf_error why;
    if (opf_cuda_check_rows(call->op, kernels, &why) != OPF_OK ||
        (!kernels->native &&
         opf_cuda_check_strides(call, &kernels->rows[call->variant], &why) != OPF_OK) ||
        opf_cuda_enter_call(call, &queue, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    if (kernels->native)
        return kernels->native(call, &queue.target, error);
    if (opf_pass_count(call->op) > 0)
        return opf_cuda_run_passes(&queue, call, kernels->rows, error);
    const opf_cuda_kernels *row = &kernels->rows[call->variant];
    if (opf_traits_of(call->op).is_element_wise)
        return opf_cuda_run_map(&queue, call, row, error);
    if (opf_traits_of(call->op).is_on_rows)
        return opf_cuda_run_rows(&queue, call, row, error);
    if (opf_traits_of(call->op).reduces_channels)
        return opf_cuda_run_reduce(&queue, call, row, error);
    if (opf_traits_of(call->op).reduces_ranks)
        return opf_cuda_all_reduce(call, kernels, error);
    return OPF_FAIL(error, OPF_UNIMPLEMENTED, "%s: CUDA has no loop for its kernel",
                    call->op->name);
}

static opf_status launch(const opf_call *call, const opf_cuda_op *kernels, opf_error *error) {
    opf_cuda_current saved = opf_cuda_save();
    return restoring(saved, run(call, kernels, error));
}

const opf_cuda_entries opf_cuda_plugin = {
    .abi = OPF_CUDA_PLUGIN_ABI,
    .library = &opf_library_opforge_cuda,
    .device = {.count = opf_cuda_count,
               .describe = opf_cuda_describe,
               .allocate = allocate,
               .release = release,
               .copy = copy,
               .sync = wait_for_work,
               .open = opf_cuda_open,
               .close = opf_cuda_close},
    .launch = launch,
    .reserve = reserve,
    .new_id = opf_nccl_make_id,
    .new_group = opf_nccl_make_group,
    .borrow = opf_nccl_borrow,
    .find_op = &opf_cuda_find_op,
};
