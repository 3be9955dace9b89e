/* The bodies of the collective ops on GPUs. */
#include "cuda/collectives.h"

#include "cuda/nccl/group.h"

#include <string.h>

extern const opf_library opf_library_opforge_cuda;

opf_op_finder *opf_cuda_find_op;

/* An op that finishes on rows has all its merges first, and then as many kernels on rows. */
static size_t halves_of(const opf_op *op) {
    return op->collective && op->collective->finishes_on_rows ? 2 : 1;
}

opf_status opf_cuda_check_rows(const opf_op *op, const opf_cuda_op *kernels, opf_error *error) {
    const size_t rows = opf_variant_count(op);
    const size_t parts = opf_pass_count(op) > 0 ? opf_pass_count(op) : halves_of(op);
    if (kernels->native || rows * parts == kernels->row_count)
        return OPF_OK;
    return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                    "%s has %zu variants, but its CUDA kernels have %zu: generate and build both "
                    "from the same specs",
                    op->name, rows, kernels->row_count / parts);
}

static opf_status run(const opf_call *call, opf_planner *planner, const opf_call *merging,
                      const opf_cuda_op *kernels, opf_error *error) {
    opf_group *group = NULL;
    opf_collective plan;
    opf_error why;
    if (opf_collective_prepare(call, planner, &group, &plan, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    plan.merging = merging;
    opf_cuda_merger merger = {merging ? &kernels->rows[merging->variant] : NULL, NULL};
    if (opf_finishes_on_rows(&plan))
        merger.finish = merger.merge + kernels->row_count / 2;
    const opf_device_work work = {opf_cuda_execute_for_peers, opf_nccl_execute, &merger};
    return opf_collective_on_device(group, &plan, &work, error);
}

opf_status opf_cuda_all_reduce(const opf_call *call, const opf_cuda_op *kernels, opf_error *error) {
    return run(call, opf_plan_all_reduce, call, kernels, error);
}

static opf_status find_kernels(const opf_op *op, const opf_cuda_op **kernels, opf_error *error) {
    const opf_library *library = &opf_library_opforge_cuda;
    for (size_t i = 0; i < library->kernel_count; i++) {
        *kernels = library->kernels[i].table;
        if (strcmp(library->kernels[i].op_name, op->name) == 0)
            return opf_cuda_check_rows(op, *kernels, error);
    }
    return OPF_FAIL(error, OPF_UNIMPLEMENTED, "%s has no CUDA kernels to merge with", op->name);
}

opf_status opfnn_collective_reduce_scatter_cuda(const opf_call *call, const opf_cuda_target *target,
                                                opf_error *error) {
    (void)target;
    const opf_cuda_op *kernels = NULL;
    opf_call merging;
    opf_error why;
    if (opf_borrow_merge(call, opf_cuda_find_op, &merging, &why) != OPF_OK ||
        find_kernels(merging.op, &kernels, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    return run(call, opf_plan_scatter, &merging, kernels, error);
}

opf_status opf_collective_permute_cuda(const opf_call *call, const opf_cuda_target *target,
                                       opf_error *error) {
    (void)target;
    return run(call, opf_plan_permute, NULL, NULL, error);
}

opf_status opfnn_collective_gather_cuda(const opf_call *call, const opf_cuda_target *target,
                                        opf_error *error) {
    (void)target;
    return run(call, opf_plan_gather, NULL, NULL, error);
}

opf_status opfnn_collective_broadcast_cuda(const opf_call *call, const opf_cuda_target *target,
                                           opf_error *error) {
    (void)target;
    return run(call, opf_plan_broadcast, NULL, NULL, error);
}

/* ---- What the executors queue */

/* A merge that has no operands but its parts and results. */
static void plan_bare(opf_cuda_map_plan *map, const opf_call *merging, opf_cuda_slice slice,
                      size_t lanes) {
    for (size_t i = 0; i < merging->op->attr_count; i++)
        map->attrs[i].integer = merging->attrs[i].integer;
    map->packed = slice.end / lanes * lanes;
}

opf_status opf_cuda_merge(const opf_cuda_queue *queue, const opf_collective *plan,
                          const opf_cuda_merger *merger, opf_cuda_slice slice,
                          opf_cuda_merge_plan *parts, opf_error *error) {
    const size_t lanes = merger->merge->lanes, part_size = opf_part_size(plan);
    opf_cuda_map_plan *map = &parts->map;
    if (slice.begin == slice.end)
        return OPF_OK;
    if (opf_merge_is_bare(plan->merging))
        plan_bare(map, plan->merging, slice, lanes);
    else
        opf_cuda_plan_operands(map, &parts->walk, plan->merging, lanes);
    bool in_packs =
        map->packed > slice.begin && opf_cuda_starts_a_pack(parts->part_pitch, lanes, part_size);
    for (int rank = 0; rank < (parts->part_pitch ? 1 : parts->part_count); rank++)
        in_packs &= opf_cuda_starts_a_pack((uintptr_t)parts->parts[rank], lanes, part_size);
    for (int rank = 0; rank < parts->result_count; rank++)
        in_packs &= opf_cuda_starts_a_pack((uintptr_t)parts->results[rank], lanes,
                                           opf_cuda_merged_size(plan, merger));
    map->begin = slice.begin;
    map->packed = in_packs ? opf_lesser(map->packed, slice.end) : slice.begin;
    map->end = slice.end;
    const size_t blocks = opf_cuda_blocks_for(map, merger->merge);
    return opf_cuda_check(merger->merge->write(&queue->target, blocks, parts), queue->who, error);
}

opf_status opf_cuda_finish(const opf_cuda_queue *queue, const opf_collective *plan,
                           const opf_cuda_merger *merger, char *merged, opf_error *error) {
    opf_call call = *plan->call;
    call.input_views[0].data = merged;
    call.input_views[0].element_size = opf_cuda_merged_size(plan, merger);
    return opf_cuda_run_rows(queue, &call, merger->finish, error);
}

opf_status opf_cuda_copy_or_clear(const opf_cuda_queue *queue, char *to, const char *from,
                                  size_t bytes, opf_error *error) {
    cudaStream_t stream = queue->target.stream;
    if (to == from || bytes == 0)
        return OPF_OK;
    OPF_CUDA_TRY(queue, cudaSetDevice(queue->gpu));
    return opf_cuda_check(from ? cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream)
                               : cudaMemsetAsync(to, 0, bytes, stream),
                          queue->who, error);
}
