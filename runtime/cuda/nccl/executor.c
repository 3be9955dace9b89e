/* The executor of plans over NCCL. In an all-reduce each rank receives one slice of every input,
 * merges it with the op's own kernel, and sends the result to all. That moves as many bytes as a
 * ring does. A large broadcast is spread in the same two rounds. */
#include "core/dtype.h"
#include "cuda/collectives.h"
#include "cuda/nccl/group.h"
#include "cuda/rows_plan.h"

#include <string.h>

/* From here on, a second round costs less than the root's sending everything to each rank. */
enum { RELAYED_BYTES = 1 << 18 };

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

static piece slice_for(const opf_nccl_turn *turn, const char *whole, size_t elements, size_t size,
                       int rank) {
    const opf_cuda_slice slice = opf_cuda_slice_of(elements, turn->member->group.size, rank);
    return (piece){(char *)whole + slice.begin * size, (slice.end - slice.begin) * size};
}

static void add_send(const opf_nccl_turn *turn, int peer, piece out) {
    opf_nccl_add(turn, (opf_nccl_step){OPF_NCCL_SEND, out.data, NULL, out.bytes, .peer = peer});
}

static void add_receive(const opf_nccl_turn *turn, int peer, piece in) {
    opf_nccl_add(turn, (opf_nccl_step){OPF_NCCL_RECEIVE, NULL, in.data, in.bytes, .peer = peer});
}

static opf_status queue_round(const opf_nccl_turn *turn, opf_error *error) {
    return opf_nccl_queue_round(turn, turn->queue.target.stream, error);
}

/* Each rank has its own slice of whole, and gets the others'. The one that has_all gets none. */
static opf_status trade_slices(const opf_nccl_turn *turn, char *whole, size_t elements, size_t size,
                               int has_all, opf_error *error) {
    const opf_group *group = &turn->member->group;
    for (int peer = 0; peer < group->size; peer++) {
        if (peer != group->rank && peer != has_all)
            add_send(turn, peer, slice_for(turn, whole, elements, size, group->rank));
        if (peer != group->rank && group->rank != has_all)
            add_receive(turn, peer, slice_for(turn, whole, elements, size, peer));
    }
    return queue_round(turn, error);
}

/* ---- Merging */

/* The elements that a rank merges, counted from where its part starts in a scattered input. */
static opf_cuda_slice merged_by(const opf_nccl_turn *turn, int rank) {
    const opf_collective *plan = turn->plan;
    const size_t elements = plan->bytes / opf_part_size(plan);
    return plan->input_pitch ? (opf_cuda_slice){0, elements}
                             : opf_cuda_slice_of(elements, turn->member->group.size, rank);
}

static piece part_for(const opf_nccl_turn *turn, int rank) {
    const opf_collective *plan = turn->plan;
    const opf_cuda_slice slice = merged_by(turn, rank);
    const size_t size = opf_part_size(plan);
    return (piece){(char *)plan->input + (size_t)rank * plan->input_pitch + slice.begin * size,
                   (slice.end - slice.begin) * size};
}

static opf_status merge_own_slice(const opf_nccl_turn *turn, const opf_cuda_merger *merger,
                                  char *scratch, char *results, opf_error *error) {
    const opf_collective *plan = turn->plan;
    const opf_group *group = &turn->member->group;
    const opf_cuda_slice own = merged_by(turn, group->rank);
    const size_t pitch = part_for(turn, 0).bytes, size = opf_cuda_merged_size(plan, merger);
    for (int peer = 0; peer < group->size; peer++) {
        add_send(turn, peer, part_for(turn, peer));
        add_receive(turn, peer,
                    (piece){scratch + (size_t)peer * pitch, part_for(turn, group->rank).bytes});
    }
    OPF_TRY(queue_round(turn, error));
    opf_cuda_merge_plan parts = {.part_count = group->size,
                                 .result_count = 1,
                                 .part_pitch = pitch,
                                 .parts = {scratch},
                                 .results = {results + own.begin * size}};
    OPF_TRY(opf_cuda_merge(&turn->queue, plan, merger, own, &parts, error));
    if (!opf_is_all_reduce(plan))
        return OPF_OK;
    return trade_slices(turn, results, plan->bytes / opf_part_size(plan), size, OPF_NO_RANK, error);
}

/* The finish may read an input that the output lies on, so it starts from scratch memory. */
static opf_status let_nccl_merge(const opf_nccl_turn *turn, const opf_cuda_merger *merger,
                                 char *scratch, char *results, opf_error *error) {
    const opf_collective *plan = turn->plan;
    const size_t elements = plan->bytes / opf_part_size(plan);
    opf_nccl_add(turn, (opf_nccl_step){OPF_NCCL_REDUCE, plan->input, scratch ? scratch : results,
                                       plan->bytes, .count = elements,
                                       nccl_types[plan->call->inputs[0]->dtype] - 1,
                                       nccl_merges[merger->merge->plain_merge] - 1});
    turn->member->round.may_connect = turn->is_first;
    OPF_TRY(queue_round(turn, error));
    if (!scratch)
        return OPF_OK;
    opf_cuda_merge_plan parts = {
        .part_count = 1, .result_count = 1, .parts = {scratch}, .results = {results}};
    return opf_cuda_merge(&turn->queue, plan, merger, (opf_cuda_slice){0, elements}, &parts, error);
}

bool opf_nccl_is_hinted(const opf_collective *plan) {
    if (!opf_is_all_reduce(plan))
        return false;
    const opf_collective_info *roles = plan->op->collective;
    const opf_attr_value *attrs = plan->call->attrs;
    return roles->hint != OPF_NO_ATTR && strcmp(attrs[roles->hint].string, "nccl") == 0 &&
           !(roles->order_plus_1 && attrs[roles->order_plus_1 - 1].integer == OPF_IN_PAIRS);
}

static opf_status merge(const opf_nccl_turn *turn, const opf_cuda_merger *merger, char *results,
                        opf_error *error) {
    const opf_collective *plan = turn->plan;
    if (plan->bytes == 0)
        return OPF_OK;
    const bool by_nccl = opf_nccl_is_hinted(plan) && nccl_merges[merger->merge->plain_merge] &&
                         nccl_types[plan->call->inputs[0]->dtype];
    if (by_nccl && !merger->merge->has_finish)
        return let_nccl_merge(turn, merger, NULL, results, error);
    void *scratch = NULL;
    OPF_TRY(opf_cuda_take_scratch(
        &turn->queue,
        by_nccl ? plan->bytes : (size_t)turn->member->group.size * part_for(turn, 0).bytes,
        &scratch, error));
    const opf_status status =
        (by_nccl ? let_nccl_merge : merge_own_slice)(turn, merger, scratch, results, error);
    opf_cuda_return_scratch(&turn->queue);
    return status;
}

static opf_status merge_and_finish(const opf_nccl_turn *turn, const opf_cuda_merger *merger,
                                   opf_error *error) {
    const opf_collective *plan = turn->plan;
    const opf_cuda_queue outer = opf_cuda_with_outer_scratch(&turn->queue);
    void *merged = NULL;
    OPF_TRY(opf_cuda_take_scratch(
        &outer, plan->bytes / opf_part_size(plan) * opf_cuda_merged_size(plan, merger), &merged,
        error));
    opf_status status = merge(turn, merger, merged, error);
    if (status == OPF_OK)
        status = opf_cuda_finish(&turn->queue, plan, merger, merged, error);
    opf_cuda_return_scratch(&outer);
    return status;
}

static opf_status load_kernels(const opf_nccl_turn *turn, const opf_cuda_merger *merger,
                               opf_error *error) {
    const opf_cuda_target idle = {turn->member->own_stream, 1};
    OPF_CUDA_TRY(&turn->queue, merger->merge->write(&idle, 1, &(opf_cuda_merge_plan){0}));
    if (merger->finish)
        OPF_CUDA_TRY(&turn->queue, merger->finish->write(&idle, 1, &(opf_cuda_rows_plan){0}));
    return OPF_OK;
}

/* ---- Moving */

static opf_status gather(const opf_nccl_turn *turn, opf_error *error) {
    const opf_collective *plan = turn->plan;
    const opf_group *group = &turn->member->group;
    OPF_TRY(opf_cuda_copy_or_clear(&turn->queue, plan->output + (size_t)group->rank * plan->bytes,
                                   plan->input, plan->bytes, error));
    opf_nccl_add(turn, (opf_nccl_step){OPF_NCCL_GATHER, .to = plan->output,
                                       .bytes = opf_output_bytes(plan, group->size)});
    turn->member->round.may_connect = turn->is_first;
    return queue_round(turn, error);
}

/* One round holds the sends and the receive, or a cycle would deadlock. If the ranks relay, each is
 * sent just its slice. */
static opf_status send_and_receive(const opf_nccl_turn *turn, const char *from, bool relays,
                                   opf_error *error) {
    const opf_collective *plan = turn->plan;
    const opf_group *group = &turn->member->group;
    const int source = plan->route.source;
    if (source == group->rank)
        OPF_TRY(opf_cuda_copy_or_clear(&turn->queue, plan->output, from, plan->bytes, error));
    else if (source != OPF_NO_RANK)
        add_receive(turn, source,
                    relays ? slice_for(turn, plan->output, plan->bytes, 1, group->rank)
                           : (piece){plan->output, plan->bytes});
    for (int peer = 0; peer < group->size; peer++)
        if (peer != group->rank && opf_route_has(plan->route.target, peer))
            add_send(turn, peer,
                     relays ? slice_for(turn, from, plan->bytes, 1, peer)
                            : (piece){(char *)from, plan->bytes});
    OPF_TRY(queue_round(turn, error));
    if (source == OPF_NO_RANK)
        return opf_cuda_copy_or_clear(&turn->queue, plan->output, NULL, plan->bytes, error);
    return relays ? trade_slices(turn, plan->output, plan->bytes, 1, source, error) : OPF_OK;
}

static opf_status move(const opf_nccl_turn *turn, opf_error *error) {
    const opf_collective *plan = turn->plan;
    const opf_group *group = &turn->member->group;
    const opf_route route = plan->route;
    if (route.source == OPF_ALL_RANKS)
        return gather(turn, error);
    const bool relays = !plan->is_pairwise && group->size > 2 && plan->bytes >= RELAYED_BYTES;
    if (plan->output != plan->input || route.source == OPF_NO_RANK || route.source == group->rank ||
        route.target == OPF_NO_RANK)
        return send_and_receive(turn, plan->input, relays, error);

    /* What arrives would overwrite what is still being sent. */
    void *copy = NULL;
    OPF_TRY(opf_cuda_take_scratch(&turn->queue, plan->bytes, &copy, error));
    opf_status status = opf_cuda_copy_or_clear(&turn->queue, copy, plan->input, plan->bytes, error);
    if (status == OPF_OK)
        status = send_and_receive(turn, copy, relays, error);
    opf_cuda_return_scratch(&turn->queue);
    return status;
}

opf_status opf_nccl_execute(const opf_nccl_turn *turn, const void *kernels, opf_error *error) {
    const opf_collective *plan = turn->plan;
    const opf_cuda_merger *merger = kernels;
    if (!plan->merging)
        return plan->bytes ? move(turn, error) : OPF_OK;
    if (turn->is_first)
        OPF_TRY(load_kernels(turn, merger, error));
    return merger->finish ? merge_and_finish(turn, merger, error)
                          : merge(turn, merger, plan->output, error);
}
