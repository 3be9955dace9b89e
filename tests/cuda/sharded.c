#include "cuda/sharded.h"

#include "cuda/nccl_crew.h"
#include "opforge/nn/ops.h"

#include <unistd.h>

/* A rank's operands lie in one tensor: four wholes and a row. All of it is compared. */
enum { WHOLES = 4 };

typedef struct performance {
    const crew *own; /* NULL on the CPU */
    sharded_call calls[MAX_CREW];
    opf_tensor *memory[MAX_CREW];
} performance;

static opf_tensor part_of(const opf_tensor *memory, int64_t first, int rank, const int64_t *shape) {
    char *data = (char *)memory->data + (size_t)first * opf_dtype_size(memory->dtype);
    return (opf_tensor){data, memory->dtype, rank, shape, NULL, memory->device};
}

#define GROUP_ATTRS(op, OP)             \
    op##_attrs attrs = OP##_ATTRS_INIT; \
    attrs.group_size = all->size;       \
    attrs.timeout_seconds = call->timeout ? call->timeout : 60

static opf_status make_call(team *all, int rank, const sharded_call *call, const opf_tensor *wholes,
                            const opf_tensor *weight) {
    opf_context *context = all->contexts[rank];
    opf_error *error = &all->errors[rank];
    const opf_tensor *input = &wholes[0], *output = &wholes[!call->in_place];
    const int64_t shape[] = {call->rows, call->columns};
    const opf_tensor share =
        part_of(call->op == GATHER ? input : output, rank * call->rows * call->columns, 2, shape);
    if (call->op == GATHER) {
        GROUP_ATTRS(opfnn_collective_gather, OPFNN_COLLECTIVE_GATHER);
        return opfnn_collective_gather(context, &share, &attrs, output, error);
    }
    if (call->op == SCATTER) {
        GROUP_ATTRS(opfnn_collective_reduce_scatter, OPFNN_COLLECTIVE_REDUCE_SCATTER);
        attrs.merge_op = OPFNN_COLLECTIVE_REDUCE_SCATTER_MERGE_OP_ADD;
        attrs.final_op = OPFNN_COLLECTIVE_REDUCE_SCATTER_FINAL_OP_DIV;
        attrs.order = call->is_odd ? attrs.order : OPFNN_COLLECTIVE_REDUCE_SCATTER_ORDER_PAIRS;
        return opfnn_collective_reduce_scatter(context, input, &attrs, &share, error);
    }
    if (call->op == BROADCAST) {
        GROUP_ATTRS(opfnn_collective_broadcast, OPFNN_COLLECTIVE_BROADCAST);
        attrs.root = call->is_odd ? 0 : all->size - 1;
        return opfnn_collective_broadcast(context, input, &attrs, output, error);
    }
    if (call->op == SUM) {
        GROUP_ATTRS(opf_collective_reduce, OPF_COLLECTIVE_REDUCE);
        attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_ADD;
        attrs.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_ID;
        attrs.order = call->is_odd ? attrs.order : OPF_COLLECTIVE_REDUCE_ORDER_PAIRS;
        attrs.communication_hint = "nccl"; /* which the order overrules */
        return opf_collective_reduce(context, input, &attrs, output, error);
    }
    if (call->op == BARRIER_OP) {
        GROUP_ATTRS(opfnn_collective_barrier, OPFNN_COLLECTIVE_BARRIER);
        return opfnn_collective_barrier(context, &attrs, error);
    }
    GROUP_ATTRS(opfnn_collective_reduce_add_rms_norm, OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM);
    if (call->op == BARRIER)
        return opf_group_barrier(all->groups[rank], attrs.timeout_seconds, error);
    attrs.order = call->is_odd ? attrs.order : OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM_ORDER_PAIRS;
    return opfnn_collective_reduce_add_rms_norm(context, input, &wholes[1], weight, &attrs,
                                                &wholes[call->in_place ? 1 : 2],
                                                &wholes[call->in_place ? 0 : 3], error);
}

/* It squares the input before the call and again after it, as crew_reduce does. */
static void square_and_call(team *all, int rank, const performance *show) {
    const sharded_call *call = &show->calls[rank];
    const int64_t shape[] = {all->size * call->rows, call->columns};
    opf_tensor wholes[WHOLES + 1];
    for (int i = 0; i <= WHOLES; i++)
        wholes[i] = part_of(show->memory[rank], i * shape[0] * shape[1], i < WHOLES ? 2 : 1,
                            i < WHOLES ? shape : &shape[1]);
    opf_context *context = all->contexts[rank];
    if (opf_mul(context, wholes, wholes, NULL, wholes, &all->errors[rank]) == OPF_OK &&
        make_call(all, rank, call, wholes, &wholes[WHOLES]) == OPF_OK)
        opf_mul(context, wholes, wholes, NULL, wholes, &all->errors[rank]);
}

static void capture_and_launch(team *all, int rank, const performance *show) {
    cudaStream_t stream = show->own->lanes[rank].stream;
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    bool failed = cudaSetDevice(show->own->gpus[rank]) ||
                  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    square_and_call(all, rank, show);
    failed |= cudaStreamEndCapture(stream, &graph) || cudaGraphInstantiate(&runnable, graph, 0) ||
              cudaGraphLaunch(runnable, stream) ||
              opf_sync(all->contexts[rank], &all->errors[rank]) != OPF_OK ||
              cudaGraphExecDestroy(runnable) || cudaGraphDestroy(graph);
    if (failed && all->errors[rank].status == OPF_OK)
        all->errors[rank] = (opf_error){OPF_INTERNAL, "the capture failed"};
}

static void perform(team *all, int rank, void *argument) {
    const performance *show = argument;
    (show->own && show->calls[rank].is_captured ? capture_and_launch : square_and_call)(all, rank,
                                                                                        show);
}

static void equip(performance *on_cpu, performance *on_gpus) {
    const crew *own = on_gpus->own;
    for (int rank = 0; rank < own->all->size; rank++) {
        const sharded_call *call = &on_gpus->calls[rank];
        const int64_t rows = call->rows * WHOLES * own->all->size + 1;
        on_cpu->calls[rank] = *call;
        on_cpu->memory[rank] =
            seeded((uint64_t)(rows + rank), call->dtype, SHAPE(rows, call->columns));
        on_gpus->memory[rank] = copy_of(NULL, on_cpu->memory[rank], GPU(own->gpus[rank]));
    }
}

void check_sharded_call(crew *own, int only_rank, sharded_call call) {
    const int size = own->all->size;
    performance on_cpu = {.own = NULL}, on_gpus = {.own = own};
    for (int rank = 0; rank < size; rank++)
        on_gpus.calls[rank] = call;
    equip(&on_cpu, &on_gpus);
    team *threads = team_new(size);
    team_run(threads, perform, &on_cpu);
    assert_team_succeeded(threads);
    team_free(threads);

    if (only_rank == EVERY_RANK)
        team_run(own->all, perform, &on_gpus);
    else
        perform(own->all, only_rank, &on_gpus);
    assert_team_succeeded(own->all);
    opf_error why;
    for (int rank = size; rank-- > 0;)
        if ((only_rank == EVERY_RANK || only_rank == rank) &&
            !holds(own->all->contexts[rank], on_gpus.memory[rank], on_cpu.memory[rank], &why))
            FAIL("op %d on %lldx%lld%s, rank %d of %d: %s", (int)call.op, (long long)call.rows,
                 (long long)call.columns, call.in_place ? " in place" : "", rank, size,
                 why.message);
    free_tensors(on_cpu.memory, (size_t)size);
    free_tensors(on_gpus.memory, (size_t)size);
}

void check_sharded_calls(crew *own, int rank, bool is_large) {
    const int64_t shapes[][2] = {{0, 4}, {1, 3}, {2, 136}, {2, 11001}};
    for (size_t i = 0; i < COUNT(shapes) - !is_large; i++)
        for (sharded_op op = 0; op < SHARDED_OPS; op++)
            for (size_t way = i == 3 ? op % 2 : 0; way < 2; way += 1 + (i == 3))
                check_sharded_call(own, rank,
                                   (sharded_call){op, i < 3 && (i + way) % 2 ? OPF_BF16 : OPF_F32,
                                                  shapes[i][0], shapes[i][1], .in_place = way});
}

static void misbehave(team *all, int rank, misdeed which) {
    if (which == ABORT)
        opf_group_abort(all->groups[rank], "a test");
    if (which == MAKE_BAD_CALL)
        opf_group_barrier(all->groups[rank], -1, NULL);
    if (which == DIE)
        cut_off_rank_0(all->groups[0]);
    if (which == LEAVE) {
        opf_group_free(all->groups[rank]);
        all->groups[rank] = NULL;
    }
}

static void perform_and_wait(team *all, int rank, void *argument) {
    const sharded_call *call = &((performance *)argument)->calls[rank];
    usleep((useconds_t)(call->delay * 1e6));
    if (call->instead != BEHAVE) {
        misbehave(all, rank, call->instead);
        return;
    }
    perform(all, rank, argument);
    if (all->errors[rank].status == OPF_OK)
        opf_sync(all->contexts[rank], &all->errors[rank]);
}

void try_sharded_calls(crew *own, const sharded_call *calls) {
    performance on_cpu = {.own = NULL}, on_gpus = {.own = own};
    memcpy(on_gpus.calls, calls, (size_t)own->all->size * sizeof *calls);
    equip(&on_cpu, &on_gpus);
    team_run(own->all, perform_and_wait, &on_gpus);
    free_tensors(on_cpu.memory, (size_t)own->all->size);
    free_tensors(on_gpus.memory, (size_t)own->all->size);
}

void check_odd_calls(crew *own) {
    for (sharded_op op = SCATTER; op <= NORM; op++) {
        try_sharded_calls(own, (sharded_call[]){{op, OPF_F32, 1, .columns = 8},
                                                {op, OPF_F32, 1, .columns = 8, .is_odd = true}});
        for (int rank = 0; rank < 2; rank++)
            ASSERT_ERROR(&own->all->errors[rank], OPF_INVALID_ARGUMENT,
                         op == BROADCAST ? "differ in root: rank 1 has"
                                         : "differ in order: rank 1 has");
    }
}
