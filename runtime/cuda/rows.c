/* Sharing rows among a GPU's threads, and choosing what shared memory holds. Nothing here changes a
 * result. */
#include "cpu/parallel.h"
#include "cuda/patterns.h"
#include "cuda/rows_plan.h"

enum {
    /* One block gets through so many rounds in about the time that more launches would take. */
    FEW_ROUNDS = 2,
    /* So many blocks keep a multiprocessor busy. */
    BLOCKS_AT_ONCE = 4
};

typedef struct planner {
    opf_cuda_rows_plan *plan;
    const opf_call *call;
    const opf_cuda_kernels *kernels;
    size_t multiprocessors;
    unsigned varying, repeated; /* inputs along the row that differ between rows, and the others */
} planner;

static void sort_inputs(planner *p, const opf_walk *axes) {
    for (size_t i = 0; i < p->call->op->input_count; i++) {
        const opf_operand_info *input = &p->call->op->inputs[i];
        bool varies = i == p->call->op->primary;
        for (int axis = 0; axis < axes->axes; axis++)
            varies |= axes->steps[axis].input[i] != 0;
        if (opf_is_along_row(input))
            *(varies ? &p->varying : &p->repeated) |= 1U << i;
    }
}

static void form_teams(const planner *p) {
    opf_cuda_rows_plan *plan = p->plan;
    const size_t lanes = p->kernels->lanes;
    plan->team_bits =
        opf_cuda_bits_to_reach(opf_divide_up(plan->columns, lanes), OPF_LEAF_LANES / lanes);
    const unsigned leaf_bits = opf_cuda_bits_to_reach(
        opf_divide_up(plan->columns, OPF_LEAF_COLUMNS), OPF_CUDA_THREADS >> plan->team_bits);
    plan->row_bits = plan->team_bits + leaf_bits;
    plan->round_columns = (unsigned)OPF_LEAF_COLUMNS << leaf_bits;
}

/* Holds each of those inputs that still has room for so many columns. Returns whether all had. */
static bool hold(const planner *p, unsigned inputs, size_t columns) {
    opf_cuda_rows_plan *plan = p->plan;
    for (size_t i = 0; i < p->call->op->input_count; i++) {
        const size_t words =
            opf_divide_up(columns * p->call->input_views[i].element_size, OPF_CUDA_COPY_BYTES) + 1;
        const size_t end = plan->pitch + words * OPF_CUDA_COPY_BYTES;
        if (inputs >> i & 1 && OPF_CUDA_ROWS_START + end <= plan->shared_limit) {
            plan->held |= 1U << i;
            plan->held_at[i] = plan->pitch;
            plan->pitch = (unsigned)end;
        }
    }
    return (plan->held & inputs) == inputs;
}

/* Each loop reads its stretch again. With so few rows, that is from the L2 cache unless they would
 * not have fitted in shared memory either. */
static void cut_into_stretches(const planner *p) {
    opf_cuda_rows_plan *plan = p->plan;
    const size_t enough = p->multiprocessors * (plan->holds_whole_row ? 1 : BLOCKS_AT_ONCE);
    size_t stretches = 1;
    plan->stretch_columns = plan->columns;
    if (plan->row_count < enough && plan->columns > (size_t)FEW_ROUNDS * plan->round_columns) {
        const size_t most = opf_lesser(
            OPF_CUDA_THREADS, p->multiprocessors * 2 * BLOCKS_AT_ONCE / plan->row_count + 1);
        plan->stretch_columns = plan->round_columns;
        while ((stretches = opf_divide_up(plan->columns, plan->stretch_columns)) > most)
            plan->stretch_columns *= 2;
    }
    plan->stretches = opf_cuda_divisor_of(stretches);
}

static void cut_into_tiles(const planner *p) {
    opf_cuda_rows_plan *plan = p->plan;
    plan->holds_whole_row = p->kernels->loops > 1 && hold(p, p->varying, plan->columns);
    cut_into_stretches(p);
    plan->holds_whole_row &= plan->stretches.value == 1;
    const size_t columns =
        plan->holds_whole_row ? plan->columns : opf_lesser(plan->columns, plan->round_columns);
    plan->held = plan->pitch = 0;
    hold(p, p->varying, columns);
    /* Where many rows read an input, all but the first find it in a cache. */
    if (plan->row_count <= p->multiprocessors)
        hold(p, p->repeated, columns);

    size_t rows = opf_lesser(OPF_CUDA_THREADS >> plan->row_bits,
                             opf_divide_up(plan->row_count, p->multiprocessors));
    if (plan->pitch)
        rows = opf_lesser(rows, (plan->shared_limit - OPF_CUDA_ROWS_START) / plan->pitch);
    plan->tile_rows = (unsigned)rows;
    plan->tiles = opf_divide_up(plan->row_count, rows) * plan->stretches.value;
    plan->shared_bytes = OPF_CUDA_ROWS_START + rows * plan->pitch;
}

/* What a row has one of is stored by a launch of its own: it may lie on an input. */
static opf_status run_loop_by_loop(const opf_cuda_queue *queue, const planner *p,
                                   opf_error *error) {
    opf_cuda_rows_plan *plan = p->plan;
    bool has_row_outputs = false;
    for (size_t i = 0; i < p->call->op->output_count; i++)
        has_row_outputs |= p->call->op->outputs[i].per_row;
    const int launches = p->kernels->loops + has_row_outputs;
    const size_t bytes = p->kernels->reductions * plan->tiles * p->kernels->sum_size;
    OPF_TRY(opf_cuda_take_scratch(queue, bytes, &plan->stretch_sums, error));
    cudaError_t result = cudaSuccess;
    for (plan->loop = 0; plan->loop < launches && result == cudaSuccess; plan->loop++)
        result = p->kernels->write(&queue->target, plan->tiles, plan);
    opf_cuda_return_scratch(queue);
    return opf_cuda_check(result, queue->who, error);
}

opf_status opf_cuda_run_rows(const opf_cuda_queue *queue, const opf_call *call,
                             const opf_cuda_kernels *kernels, opf_error *error) {
    bool stores = false;
    for (size_t i = 0; i < call->op->output_count; i++)
        stores |= call->output_views[i].elements > 0;
    if (!stores)
        return OPF_OK;
    const opf_cuda_limits *limits = opf_cuda_limits_of(queue->gpu);
    opf_cuda_rows_plan plan = {.shared_limit = (size_t)limits->shared_bytes};
    planner p = {&plan, call, kernels, (size_t)limits->multiprocessors, 0, 0};
    opf_walk axes;
    opf_cuda_describe_call(&plan.map, call);
    opf_cuda_walk_rows(&plan.walk, &axes, call);
    plan.row_count = axes.rows;
    plan.columns = axes.columns;
    sort_inputs(&p, &axes);
    form_teams(&p);
    cut_into_tiles(&p);
    if (plan.stretches.value > 1)
        return run_loop_by_loop(queue, &p, error);
    return opf_cuda_check(kernels->write(&queue->target, plan.tiles, &plan), queue->who, error);
}
