/* Which elements of a map, or of an all_reduce's merge, can be taken in packs. */
#include "cuda/patterns.h"

#include <string.h>

/* Slices start at multiples of this many elements: whole packs and cache lines in every type. */
enum { SLICE_GRAIN = 128 };

opf_cuda_divisor opf_cuda_divisor_of(uint64_t value) {
    if (value <= 1)
        return (opf_cuda_divisor){1, 1, 0, 1};
    const uint32_t shift = opf_bits_to_reach(value);
    const unsigned __int128 excess = ((uint64_t)1 << shift) - value;
    const uint64_t fraction = (uint64_t)((excess << 64) / value);
    return (opf_cuda_divisor){value, fraction + 1, shift, (uint32_t)(fraction >> 32) + 1};
}

void opf_cuda_describe_call(opf_cuda_map_plan *plan, const opf_call *call) {
    memset(plan, 0, sizeof *plan);
    for (size_t i = 0; i < call->op->input_count; i++)
        plan->input[i].data = call->input_views[i].data;
    for (size_t i = 0; i < call->op->output_count; i++)
        plan->output[i].data = call->output_views[i].data;
    for (size_t i = 0; i < call->op->attr_count; i++)
        plan->attrs[i].integer = call->attrs[i].integer;
}

static bool starts_a_pack(const opf_operand_info *info, const opf_view *view, size_t lanes) {
    return info->single || opf_cuda_starts_a_pack((uintptr_t)view->data, lanes, view->element_size);
}

void opf_cuda_plan_operands(opf_cuda_map_plan *plan, opf_cuda_walk *walk, const opf_call *call,
                            size_t lanes) {
    const opf_op *op = call->op;
    opf_cuda_describe_call(plan, call);
    /* Only kernels that take no walk get here with too many terms for one. */
    const bool may_pack = opf_cuda_walk_elements(walk, call) <= OPF_CUDA_MAX_GAPS &&
                          opf_cuda_walk_keeps_packs(walk, lanes);
    bool has_channels = false;
    bool in_packs[2] = {may_pack, true}; /* by per_channel */
    for (size_t i = 0; i < op->input_count; i++) {
        in_packs[op->inputs[i].per_channel] &=
            starts_a_pack(&op->inputs[i], &call->input_views[i], lanes);
        has_channels |= op->inputs[i].per_channel;
    }
    for (size_t i = 0; i < op->output_count; i++) {
        in_packs[op->outputs[i].per_channel] &=
            starts_a_pack(&op->outputs[i], &call->output_views[i], lanes);
        has_channels |= op->outputs[i].per_channel;
    }

    plan->end = call->input_views[op->primary].elements;
    plan->packed = in_packs[false] ? plan->end / lanes * lanes : 0;
    if (has_channels) {
        const opf_channel_split split = opf_call_split(call);
        plan->plane = opf_cuda_divisor_of(split.inner);
        plan->channels = opf_cuda_divisor_of(split.channels);
        plan->channels_in_packs = in_packs[true] && split.inner == 1 && split.channels % lanes == 0;
        if (split.channels > UINT32_MAX) /* a pack counts its channels in 32 bits */
            plan->packed = 0;
    }
}

/* No thread comes back for more: many small blocks keep the most loads in flight, and end together.
 */
size_t opf_cuda_blocks_for(const opf_cuda_map_plan *plan, const opf_cuda_kernels *kernels) {
    const size_t packs = (plan->packed - plan->begin) / kernels->lanes;
    const size_t singles = plan->end - plan->packed, each = kernels->places ? kernels->places : 1;
    return opf_divide_up(packs > singles ? packs : singles, each * OPF_CUDA_THREADS);
}

static opf_cuda_operand with_gap(const opf_view *view) {
    return (opf_cuda_operand){view->data, opf_cuda_divisor_of(view->run), view->stride - view->run};
}

/* For kernels that take no walk. */
static void give_gaps(opf_cuda_map_plan *plan, const opf_call *call) {
    for (size_t i = 0; i < call->op->input_count; i++)
        plan->input[i] = with_gap(&call->input_views[i]);
    for (size_t i = 0; i < call->op->output_count; i++)
        plan->output[i] = with_gap(&call->output_views[i]);
}

opf_status opf_cuda_run_map(const opf_cuda_queue *queue, const opf_call *call,
                            const opf_cuda_kernels *kernels, opf_error *error) {
    opf_cuda_walked_plan plan;
    opf_cuda_plan_operands(&plan.map, &plan.walk, call, kernels->lanes);
    if (plan.walk.count && !kernels->walks)
        give_gaps(&plan.map, call);
    OPF_CUDA_TRY(queue,
                 kernels->write(&queue->target, opf_cuda_blocks_for(&plan.map, kernels), &plan));
    return OPF_OK;
}

opf_cuda_slice opf_cuda_slice_of(size_t elements, int ranks, int rank) {
    const size_t each = opf_divide_up(elements, (size_t)ranks * SLICE_GRAIN) * SLICE_GRAIN;
    return (opf_cuda_slice){opf_lesser((size_t)rank * each, elements),
                            opf_lesser((size_t)(rank + 1) * each, elements)};
}
