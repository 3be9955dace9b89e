/* Sharing the passes of a reduction, which cpu/reduce_order.h fixes, among a GPU's threads. Nothing
 * here changes a result. */
#include "cuda/patterns.h"
#include "cuda/reduce_plan.h"

/* One block gets through so many tiles in about the time that another launch would take. */
enum { FEW_TILES = 4 };

/* lanes is how many terms a thread loads at once. */
static void cut_into_tiles(opf_cuda_pass *pass, size_t lanes, size_t sum_size) {
    const opf_pass_order *order = &pass->order;
    if (order->along_rows) {
        const size_t own = OPF_CUDA_THREAD_LANES(lanes, sum_size);
        pass->team_bits = opf_cuda_bits_to_reach(opf_divide_up(order->width, own),
                                                 OPF_VIRTUAL_BYTES / sum_size / own);
        pass->cuts = opf_cuda_divisor_of(order->pieces);
        pass->tiles =
            opf_divide_up(order->rows * order->pieces, OPF_CUDA_THREADS >> pass->team_bits);
        return;
    }
    const unsigned group_bits = opf_cuda_bits_to_reach(opf_divide_up(order->rows, OPF_GROUP_ROWS),
                                                       OPF_SLAB_ROWS / OPF_GROUP_ROWS);
    pass->team_bits = opf_cuda_bits_to_reach(OPF_CUDA_THREADS >> group_bits, OPF_CUDA_THREADS);
    pass->cuts = opf_cuda_divisor_of(opf_divide_up(order->width, lanes << pass->team_bits));
    pass->tiles = order->slabs * pass->cuts.value;
}

static opf_cuda_pass pass_after(const opf_cuda_pass *earlier, size_t sum_size) {
    opf_cuda_pass pass = {.terms = earlier->sums};
    opf_order_pass(earlier->order.next, sum_size, sum_size, &pass.order);
    cut_into_tiles(&pass, 1, sum_size);
    return pass;
}

static size_t sum_bytes(const opf_cuda_pass *pass, size_t sum_size) {
    const size_t count = opf_pass_is_last(&pass->order) ? 0 : opf_split_elements(pass->order.next);
    return opf_round_up(count * sum_size, OPF_SCRATCH_ALIGNMENT);
}

/* Passes write to the two buffers in turn, and each writes less than the one before. */
static cudaError_t queue_passes(const opf_cuda_target *target, const opf_cuda_kernels *kernels,
                                opf_cuda_reduce_plan *plan, opf_cuda_pass pass, char *buffers[2]) {
    for (size_t turn = 0;; turn++) {
        const bool is_last = opf_pass_is_last(&pass.order);
        pass.sums = is_last ? NULL : buffers[turn % 2];
        plan->passes[plan->pass_count++] = pass;
        const opf_cuda_pass next = is_last ? pass : pass_after(&pass, kernels->sum_size);
        const bool goes_on = !is_last && turn > 0 && plan->pass_count < OPF_CUDA_MAX_PASSES &&
                             pass.tiles <= FEW_TILES && next.tiles <= FEW_TILES;
        if (!goes_on) {
            const size_t blocks = plan->pass_count > 1 ? 1 : pass.tiles;
            const cudaError_t result = kernels->write(target, blocks, plan);
            if (result != cudaSuccess || is_last)
                return result;
            plan->pass_count = 0;
        }
        pass = next;
    }
}

opf_status opf_cuda_run_reduce(const opf_cuda_queue *queue, const opf_call *call,
                               const opf_cuda_kernels *kernels, opf_error *error) {
    if (kernels->by_columns)
        return opf_cuda_run_tiled_reduce(queue, call, kernels, error);
    const opf_channel_split shape = opf_first_terms(call);
    if (shape.channels == 0)
        return OPF_OK;
    const size_t sum_size = kernels->sum_size;
    opf_cuda_reduce_plan plan = {.pass_count = 0};
    opf_cuda_pass first = {.terms = NULL};
    opf_cuda_plan_operands(&plan.map, &plan.walk, call, kernels->lanes);
    opf_order_pass(shape, call->input_views[call->op->primary].element_size, sum_size,
                   &first.order);
    plan.in_packs = plan.map.packed && !plan.walk.count && first.order.width % kernels->lanes == 0;
    cut_into_tiles(&first, plan.in_packs ? kernels->lanes : 1, sum_size);
    if (opf_pass_is_last(&first.order))
        return opf_cuda_check(queue_passes(&queue->target, kernels, &plan, first, NULL), queue->who,
                              error);

    const opf_cuda_pass second = pass_after(&first, sum_size);
    const size_t bytes = sum_bytes(&first, sum_size);
    void *scratch = NULL;
    OPF_TRY(opf_cuda_take_scratch(queue, bytes + sum_bytes(&second, sum_size), &scratch, error));
    const cudaError_t result = queue_passes(&queue->target, kernels, &plan, first,
                                            (char *[]){scratch, (char *)scratch + bytes});
    opf_cuda_return_scratch(queue);
    return opf_cuda_check(result, queue->who, error);
}
