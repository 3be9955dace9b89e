/* The passes of a backward op. For a per-channel output, a kernel stores the sums of each group of
 * rows, which another launch then adds. */
#include "core/column_order.h"
#include "cuda/column_sums.h"
#include "cuda/patterns.h"

typedef struct gpu {
    opf_pass_device device; /* first, so that its functions can reach the rest */
    opf_cuda_queue queue;
    const opf_cuda_kernels *table;
    char *group_sums;
} gpu;

/* The sums of the groups, if the call's rows have the channels for their columns. */
static opf_column_terms groups_of(const opf_call *call, opf_dtype compute) {
    const opf_tensor *primary = opf_primary_of(call);
    opf_column_terms groups = {.compute = compute};
    if (primary->rank == 0 || !opf_channels_are_last(call))
        return groups;
    groups.columns = (size_t)primary->shape[opf_call_channel_axis(call)];
    const size_t rows = groups.columns ? opf_tensor_elements(primary) / groups.columns : 0;
    groups.rows = opf_divide_up(rows, opf_group_rows(rows, groups.columns));
    return groups;
}

static size_t room_for(const opf_column_terms *m) {
    return opf_round_up(m->rows * m->columns * opf_dtype_size(m->compute), OPF_SCRATCH_ALIGNMENT);
}

static opf_status run_pass(const opf_pass_device *device, const opf_call *pass, opf_error *error) {
    const gpu *g = (const gpu *)device;
    opf_call by_group = *pass;
    opf_column_terms matrices[OPF_MAX_OUTPUTS];
    size_t count = 0;
    for (size_t i = 0; i < pass->op->output_count; i++) {
        if (!pass->op->outputs[i].per_channel)
            continue;
        opf_column_terms *m = &matrices[count];
        *m = groups_of(pass, device->compute);
        m->terms = g->group_sums + count++ * room_for(m);
        m->dtype = pass->outputs[i]->dtype;
        m->sums = pass->output_views[i].data;
        by_group.output_views[i].data = m->terms;
        by_group.output_views[i].element_size = opf_dtype_size(m->compute);
        by_group.output_views[i].elements = m->rows * m->columns;
    }
    OPF_TRY(opf_cuda_run_rows(&g->queue, &by_group, &g->table[pass->variant], error));
    if (count > 0)
        OPF_CUDA_TRY(&g->queue, opf_cuda_sum_columns(&g->queue.target, matrices, count));
    return OPF_OK;
}

static opf_status sum_terms(const opf_pass_device *device, const opf_column_terms *terms,
                            opf_error *error) {
    const opf_cuda_queue *queue = &((const gpu *)device)->queue;
    return opf_cuda_check(opf_cuda_sum_columns(&queue->target, terms, 1), queue->who, error);
}

/* A reduce's passes sum one temporary per channel, and none of the op's outputs. */
static size_t most_column_sums(const opf_op *op) {
    if (op->backward->passes[OPF_PASS_FINISH])
        return op->inputs[op->input_count - 1].per_channel;
    size_t count = 0;
    for (size_t i = 0; i < op->output_count; i++)
        count += op->outputs[i].per_channel;
    return count;
}

opf_status opf_cuda_run_passes(const opf_cuda_queue *queue, const opf_call *call,
                               const opf_cuda_kernels *table, opf_error *error) {
    const opf_dtype compute = table[call->variant].sum_size == sizeof(float) ? OPF_F32 : OPF_F64;
    gpu g = {{run_pass, sum_terms, compute}, *queue, table, NULL};
    size_t bytes = 0;
    OPF_TRY(opf_plan_passes(call, compute, &bytes, error));
    const opf_column_terms groups = groups_of(call, compute);
    const opf_cuda_queue outer = opf_cuda_with_outer_scratch(queue);
    void *scratch = NULL;
    OPF_TRY(opf_cuda_take_scratch(
        &outer, bytes + most_column_sums(call->op) * room_for(&groups) + 1, &scratch, error));
    g.group_sums = (char *)scratch + bytes;
    const opf_status status = opf_run_passes(call, &g.device, scratch, error);
    opf_cuda_return_scratch(&outer);
    return status;
}
