/* An all_reduce over NCCL. Each rank receives one slice of every input, merges it with the op's own
 * kernel, and sends the result to all. That moves as many bytes as a ring does. */
#include "core/dtype.h"
#include "cuda/nccl/group.h"
#include "cuda/patterns.h"

#include <string.h>

/* NCCL's numbers, plus one. */
static const int nccl_types[OPF_DTYPE_END] = {
    [OPF_I8] = OPF_NCCL_I8 + 1,    [OPF_U8] = OPF_NCCL_U8 + 1,   [OPF_I32] = OPF_NCCL_I32 + 1,
    [OPF_U32] = OPF_NCCL_U32 + 1,  [OPF_I64] = OPF_NCCL_I64 + 1, [OPF_U64] = OPF_NCCL_U64 + 1,
    [OPF_F16] = OPF_NCCL_F16 + 1,  [OPF_F32] = OPF_NCCL_F32 + 1, [OPF_F64] = OPF_NCCL_F64 + 1,
    [OPF_BF16] = OPF_NCCL_BF16 + 1};
static const int nccl_merges[] = {[OPF_CUDA_MERGE_ADD] = OPF_NCCL_SUM + 1,
                                  [OPF_CUDA_MERGE_MUL] = OPF_NCCL_PRODUCT + 1,
                                  [OPF_CUDA_MERGE_MAX] = OPF_NCCL_MAX + 1,
                                  [OPF_CUDA_MERGE_MIN] = OPF_NCCL_MIN + 1};

typedef struct piece {
    char *data;
    size_t bytes;
} piece;

static piece slice_for(const opf_nccl_turn *turn, const opf_view *view, int rank) {
    const opf_cuda_slice slice = opf_cuda_slice_of(view->elements, turn->member->group.size, rank);
    return (piece){view->data + slice.begin * view->element_size,
                   (slice.end - slice.begin) * view->element_size};
}

static void swap(const opf_nccl_turn *turn, int peer, piece out, piece in) {
    opf_nccl_add(turn, (opf_nccl_step){OPF_NCCL_SEND, out.data, NULL, out.bytes, .peer = peer});
    opf_nccl_add(turn, (opf_nccl_step){OPF_NCCL_RECEIVE, NULL, in.data, in.bytes, .peer = peer});
}

/* With parts, the inputs' slices go to the ranks that merge them. Without, the results come back.
 */
static opf_status exchange(const opf_nccl_turn *turn, char *parts, size_t pitch, opf_error *error) {
    const opf_view *input = &turn->call->input_views[0], *output = &turn->call->output_views[0];
    const opf_group *group = &turn->member->group;
    const piece own = slice_for(turn, output, group->rank);
    for (int peer = 0; peer < group->size; peer++) {
        if (parts)
            swap(turn, peer, slice_for(turn, input, peer),
                 (piece){parts + (size_t)peer * pitch, own.bytes});
        else if (peer != group->rank)
            swap(turn, peer, own, slice_for(turn, output, peer));
    }
    return opf_nccl_queue_round(turn, turn->queue.target.stream, error);
}

static opf_status merge_in_rank_order(const opf_nccl_turn *turn, const opf_cuda_kernels *kernels,
                                      char *parts, size_t pitch, opf_error *error) {
    const opf_view *output = &turn->call->output_views[0];
    const opf_group *group = &turn->member->group;
    opf_cuda_merge_plan plan = {.part_count = group->size,
                                .result_count = 1,
                                .part_pitch = pitch,
                                .parts = {parts},
                                .results = {slice_for(turn, output, group->rank).data}};
    OPF_TRY(exchange(turn, parts, pitch, error));
    OPF_TRY(opf_cuda_run_merge(&turn->queue, turn->call, kernels,
                               opf_cuda_slice_of(output->elements, group->size, group->rank), &plan,
                               error));
    return exchange(turn, NULL, 0, error);
}

/* The finish may read an input that the output lies on, so it starts from scratch memory. */
static opf_status let_nccl_merge(const opf_nccl_turn *turn, const opf_cuda_kernels *kernels,
                                 char *scratch, opf_error *error) {
    const opf_call *call = turn->call;
    const opf_view *output = &call->output_views[0];
    opf_nccl_add(turn,
                 (opf_nccl_step){OPF_NCCL_REDUCE, call->input_views[0].data,
                                 kernels->has_finish ? scratch : output->data,
                                 output->elements * output->element_size, .count = output->elements,
                                 nccl_types[call->outputs[0]->dtype] - 1,
                                 nccl_merges[kernels->plain_merge] - 1});
    turn->member->round.may_connect = turn->is_first;
    OPF_TRY(opf_nccl_queue_round(turn, turn->queue.target.stream, error));
    if (!kernels->has_finish)
        return OPF_OK;
    opf_cuda_merge_plan plan = {
        .part_count = 1, .result_count = 1, .parts = {scratch}, .results = {output->data}};
    return opf_cuda_run_merge(&turn->queue, call, kernels, (opf_cuda_slice){0, output->elements},
                              &plan, error);
}

bool opf_nccl_is_hinted(const opf_call *call) {
    const int hint = call->op->collective->hint;
    return hint != OPF_NO_ATTR && strcmp(call->attrs[hint].string, "nccl") == 0;
}

opf_status opf_nccl_merge(const opf_nccl_turn *turn, const void *row, opf_error *error) {
    const opf_cuda_kernels *kernels = row;
    const opf_view *output = &turn->call->output_views[0];
    if (output->elements == 0)
        return OPF_OK;
    if (turn->is_first)
        OPF_CUDA_TRY(&turn->queue, kernels->write(&(opf_cuda_target){turn->member->own_stream, 1},
                                                  1, &(opf_cuda_merge_plan){0}));
    const bool by_nccl = opf_nccl_is_hinted(turn->call) && nccl_merges[kernels->plain_merge] &&
                         nccl_types[turn->call->outputs[0]->dtype];
    const size_t pitch = slice_for(turn, output, 0).bytes;
    const size_t bytes = by_nccl ? kernels->has_finish * output->elements * output->element_size
                                 : (size_t)turn->member->group.size * pitch;
    void *scratch = NULL;
    OPF_TRY(opf_cuda_take_scratch(&turn->queue, bytes, &scratch, error));
    const opf_status status = by_nccl ? let_nccl_merge(turn, kernels, scratch, error)
                                      : merge_in_rank_order(turn, kernels, scratch, pitch, error);
    opf_cuda_return_scratch(&turn->queue);
    return status;
}
