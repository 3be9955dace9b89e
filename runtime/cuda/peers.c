/* The executor of plans among threads of one process. Kernels and copies use the ranks' buffers
 * directly. One rank queues the work of all, and orders their streams through rank 0's. */
#include "cuda/collectives.h"

#include <pthread.h>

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

typedef struct peers {
    const opf_collective *const *plans;
    int size;
    const opf_cuda_merger *merger;
    opf_cuda_queue queues[OPF_CUDA_MAX_PEERS];
    char *results[OPF_CUDA_MAX_PEERS]; /* the outputs, or room for a value that is to be finished */
} peers;

/* These order the first so many streams before and after rank 0's. */
static opf_status converge(const peers *all, int count, opf_error *error) {
    for (int rank = 1; rank < count; rank++)
        OPF_TRY(opf_cuda_order(&all->queues[rank], &all->queues[0], error));
    return OPF_OK;
}

static opf_status release(const peers *all, int count, opf_error *error) {
    for (int rank = 1; rank < count; rank++)
        OPF_TRY(opf_cuda_order(&all->queues[0], &all->queues[rank], error));
    return OPF_OK;
}

static opf_status reach(const opf_cuda_queue *queue, const opf_collective *of_peer,
                        opf_error *error) {
    const int gpu = of_peer->call->device.index;
    if (queue->gpu == gpu)
        return OPF_OK;
    OPF_TRY(opf_cuda_reach(queue->gpu, gpu, queue->who, error));
    OPF_TRY(opf_cuda_reach_pool(queue->gpu, of_peer->input, queue->who, error));
    return of_peer->output ? opf_cuda_reach_pool(queue->gpu, of_peer->output, queue->who, error)
                           : OPF_OK;
}

static opf_status enter_all(peers *all, opf_error *error) {
    if (all->size > OPF_CUDA_MAX_PEERS)
        return OPF_REFUSE(error,
                          "%s: the group has %d ranks, but on GPUs a group of threads may have %d; "
                          "use a group made by opf_group_new_nccl",
                          all->plans[0]->op->name, all->size, OPF_CUDA_MAX_PEERS);
    for (int rank = 0; rank < all->size; rank++) {
        OPF_TRY(opf_cuda_enter_call(all->plans[rank]->call, &all->queues[rank], error));
        OPF_TRY(check_stream(all->queues, rank, error));
        for (int peer = 0; peer < all->size; peer++)
            OPF_TRY(reach(&all->queues[rank], all->plans[peer], error));
        all->results[rank] = all->plans[rank]->output;
    }
    return OPF_OK;
}

/* How many ranks share the work, each on its own stream. */
static int count_workers(const peers *all) {
    bool on_one_gpu = true;
    for (int rank = 0; rank < all->size; rank++)
        on_one_gpu &= all->queues[rank].gpu == all->queues[0].gpu;
    return on_one_gpu || opf_input_bytes(all->plans[0], all->size) <= ALONE_BYTES ? 1 : all->size;
}

/* ---- Merging */

/* Of a scattered input, slice number index is for that rank alone. */
static opf_status merge_slice(const peers *all, int worker, int index, int slices,
                              opf_error *error) {
    const opf_collective *plan = all->plans[worker];
    const opf_cuda_queue *queue = &all->queues[worker];
    const size_t size = opf_part_size(plan), elements = plan->bytes / size;
    const bool is_for_all = opf_is_all_reduce(plan);
    const opf_cuda_slice slice =
        is_for_all ? opf_cuda_slice_of(elements, slices, index) : (opf_cuda_slice){0, elements};
    opf_cuda_merge_plan parts = {.part_count = all->size};
    for (int rank = 0; rank < all->size; rank++) {
        parts.parts[rank] =
            all->plans[rank]->input + (size_t)index * plan->input_pitch + slice.begin * size;
        if (is_for_all || rank == index)
            parts.results[parts.result_count++] =
                all->results[rank] + slice.begin * opf_cuda_merged_size(plan, all->merger);
    }
    OPF_CUDA_TRY(queue, cudaSetDevice(queue->gpu));
    return opf_cuda_merge(queue, plan, all->merger, slice, &parts, error);
}

static opf_status merge(const peers *all, opf_error *error) {
    const int workers = count_workers(all);
    const int slices = opf_is_all_reduce(all->plans[0]) ? workers : all->size;
    OPF_TRY(converge(all, all->size, error));
    OPF_TRY(release(all, workers, error));
    for (int index = 0; all->plans[0]->bytes && index < slices; index++)
        OPF_TRY(merge_slice(all, index % workers, index, slices, error));
    OPF_TRY(converge(all, workers, error));
    return release(all, all->size, error);
}

static opf_status merge_and_finish(const peers *all, opf_error *error) {
    OPF_TRY(merge(all, error));
    for (int rank = 0; rank < all->size; rank++) {
        const opf_cuda_queue *queue = &all->queues[rank];
        OPF_CUDA_TRY(queue, cudaSetDevice(queue->gpu));
        OPF_TRY(opf_cuda_finish(queue, all->plans[rank], all->merger, all->results[rank], error));
    }
    return OPF_OK;
}

/* Holds scratch for the merged value of each rank from that one on, while the work is queued. */
static opf_status with_scratch_from(peers *all, int rank, opf_error *error) {
    if (rank == all->size)
        return merge_and_finish(all, error);
    for (int earlier = 0; earlier < rank; earlier++) {
        if (all->queues[earlier].state == all->queues[rank].state) { /* one context serves both */
            all->results[rank] = all->results[earlier];
            return with_scratch_from(all, rank + 1, error);
        }
    }
    const opf_collective *plan = all->plans[rank];
    const opf_cuda_queue outer = opf_cuda_with_outer_scratch(&all->queues[rank]);
    const size_t elements = plan->bytes / opf_part_size(plan);
    void *merged = NULL;
    OPF_CUDA_TRY(&outer, cudaSetDevice(outer.gpu));
    OPF_TRY(opf_cuda_take_scratch(&outer, elements * opf_cuda_merged_size(plan, all->merger),
                                  &merged, error));
    all->results[rank] = merged;
    const opf_status status = with_scratch_from(all, rank + 1, error);
    cudaSetDevice(outer.gpu);
    opf_cuda_return_scratch(&outer);
    return status;
}

/* ---- Moving */

static const char *input_of(const peers *all, int rank) {
    return rank == OPF_NO_RANK ? NULL : all->plans[rank]->input;
}

/* Only pairs can form a cycle. Elsewhere shared memory holds the same elements for all. */
static bool overwrites_a_source(const peers *all) {
    for (int writer = 0; all->plans[0]->is_pairwise && writer < all->size; writer++)
        for (int reader = 0; reader < all->size; reader++)
            if (all->results[writer] == input_of(all, all->plans[reader]->route.source))
                return true;
    return false;
}

static opf_status move_through_scratch(const peers *all, opf_error *error) {
    const opf_cuda_queue *queue = &all->queues[0];
    const size_t bytes = all->plans[0]->bytes;
    void *scratch = NULL;
    OPF_CUDA_TRY(queue, cudaSetDevice(queue->gpu));
    OPF_TRY(opf_cuda_take_scratch(queue, (size_t)all->size * bytes, &scratch, error));
    opf_status status = OPF_OK;
    for (int rank = 0; status == OPF_OK && rank < all->size; rank++)
        status =
            opf_cuda_copy_or_clear(queue, (char *)scratch + rank * bytes,
                                   input_of(all, all->plans[rank]->route.source), bytes, error);
    for (int rank = 0; status == OPF_OK && rank < all->size; rank++)
        status = opf_cuda_copy_or_clear(queue, all->results[rank], (char *)scratch + rank * bytes,
                                        bytes, error);
    opf_cuda_return_scratch(queue);
    return status;
}

static opf_status fill_output(const peers *all, int rank, opf_error *error) {
    const opf_collective *plan = all->plans[rank];
    const int source = plan->route.source;
    for (int earlier = 0; earlier < rank; earlier++)
        if (all->results[earlier] == plan->output)
            return OPF_OK;
    const int last = source == OPF_ALL_RANKS ? all->size - 1 : source;
    for (int from = source == OPF_ALL_RANKS ? 0 : source; from <= last; from++)
        OPF_TRY(opf_cuda_copy_or_clear(&all->queues[rank],
                                       plan->output + (size_t)from * plan->output_pitch,
                                       input_of(all, from), plan->bytes, error));
    return OPF_OK;
}

static opf_status move(const peers *all, opf_error *error) {
    OPF_TRY(converge(all, all->size, error));
    if (overwrites_a_source(all)) {
        OPF_TRY(move_through_scratch(all, error));
        return release(all, all->size, error);
    }
    OPF_TRY(release(all, all->size, error));
    for (int rank = 0; rank < all->size; rank++)
        OPF_TRY(fill_output(all, rank, error));
    OPF_TRY(converge(all, all->size, error));
    return release(all, all->size, error);
}

opf_status opf_cuda_execute_for_peers(const opf_collective *const *plans, int size,
                                      const void *merger, opf_error *error) {
    /* Two groups might otherwise take the scratch of the same contexts in different orders. */
    static pthread_mutex_t taking_several = PTHREAD_MUTEX_INITIALIZER;
    peers all = {.plans = plans, .size = size, .merger = merger};
    OPF_TRY(enter_all(&all, error));
    if (!plans[0]->merging)
        return plans[0]->bytes ? move(&all, error) : OPF_OK;
    if (!all.merger->finish)
        return merge(&all, error);
    pthread_mutex_lock(&taking_several);
    const opf_status status = with_scratch_from(&all, 0, error);
    pthread_mutex_unlock(&taking_several);
    return status;
}
