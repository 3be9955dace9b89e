/* Sharing rows among a GPU's threads, and choosing where they are held. Nothing here changes a
 * result. */
#include "core/column_order.h"
#include "cpu/parallel.h"
#include "cuda/patterns.h"
#include "cuda/rows_plan.h"

enum {
    PLAIN_WARPS = OPF_CUDA_THREADS / OPF_CUDA_WARP, /* any kernel can have a block of so many */
    MOST_WARPS = 32,
    /* Of a block whose rows have a warp or less. */
    SHORT_ROW_THREADS = 128,
    /* So many warps, or blocks, for each multiprocessor keep it busy until nearly the end. */
    BUSY_WARPS = 128,
    BUSY_BLOCKS = 4,
    /* After so many, what a warp does only once is a small part of its time. */
    ENOUGH_ROUNDS = 4,
    /* One block gets through so many in about the time that more launches would take. */
    FEW_COLUMNS = 16384
};

typedef struct planner {
    opf_cuda_rows_plan *plan;
    const opf_cuda_queue *queue;
    const opf_call *call;
    const opf_cuda_kernels *kernels;
    size_t multiprocessors;
    opf_walk axes;
    size_t sums, groups; /* without sums over rows, each row is a group */
} planner;

static bool rows_start_packs(const planner *p, const opf_view *view, size_t steps) {
    const size_t lanes = p->kernels->lanes;
    return steps % lanes == 0 &&
           (uintptr_t)view->data % opf_lesser(lanes * view->element_size, OPF_CUDA_COPY_BYTES) == 0;
}

static bool is_in_packs(const planner *p) {
    const opf_op *op = p->call->op;
    opf_distances steps = {0}; /* the bits that any axis has */
    for (int axis = 0; axis < p->axes.axes; axis++)
        for (size_t i = 0; i < OPF_CUDA_MAX_OPERANDS; i++) {
            steps.input[i] |= i < op->input_count ? p->axes.steps[axis].input[i] : 0;
            steps.output[i] |= i < op->output_count ? p->axes.steps[axis].output[i] : 0;
        }
    const size_t lanes = p->kernels->lanes;
    bool is = lanes > 1 && p->plan->columns > 0 && p->plan->columns % lanes == 0;
    for (size_t i = 0; i < op->input_count; i++)
        is &= !opf_is_along_row(&op->inputs[i]) ||
              rows_start_packs(p, &p->call->input_views[i], steps.input[i]);
    for (size_t i = 0; i < op->output_count; i++)
        is &= !opf_is_along_row(&op->outputs[i]) ||
              rows_start_packs(p, &p->call->output_views[i], steps.output[i]);
    return is;
}

/* Gives each warp one round, however many warps that makes. */
static void form_teams(const planner *p, bool in_packs) {
    opf_cuda_rows_plan *plan = p->plan;
    const size_t lanes = p->kernels->lanes;
    plan->in_packs = in_packs;
    plan->team_bits =
        in_packs ? opf_cuda_bits_to_reach(opf_divide_up(plan->columns, lanes * OPF_CUDA_LEAF_PACKS),
                                          OPF_LEAF_LANES / lanes)
                 : opf_cuda_bits_to_reach(plan->columns, OPF_CUDA_WARP);
    const unsigned leaf_bits = opf_cuda_bits_to_reach(
        opf_divide_up(plan->columns, OPF_LEAF_COLUMNS), OPF_CUDA_WARP >> plan->team_bits);
    plan->row_bits = plan->team_bits + leaf_bits;
    plan->run_columns = plan->round_columns = (unsigned)OPF_LEAF_COLUMNS << leaf_bits;
}

static size_t runs_of_row(const opf_cuda_rows_plan *plan) {
    return plan->columns ? opf_divide_up(plan->columns, plan->run_columns) : 1;
}

static void lengthen_runs(const planner *p, size_t most_runs) {
    opf_cuda_rows_plan *plan = p->plan;
    while (runs_of_row(plan) > most_runs ||
           (runs_of_row(plan) > 1 &&
            plan->run_columns < (size_t)ENOUGH_ROUNDS * plan->round_columns &&
            p->groups * runs_of_row(plan) >= p->multiprocessors * BUSY_WARPS * 2))
        plan->run_columns *= 2;
}

/* A kernel's registers may not allow the largest block. */
static opf_status most_warps(const planner *p, size_t *warps, opf_error *error) {
    int threads = OPF_CUDA_THREADS;
    if (runs_of_row(p->plan) > PLAIN_WARPS)
        OPF_CUDA_TRY(p->queue, p->kernels->most_threads(p->plan->in_packs, &threads));
    *warps = opf_lesser((size_t)threads / OPF_CUDA_WARP, MOST_WARPS);
    return OPF_OK;
}

static void form_tiles(const planner *p, size_t most_warps) {
    opf_cuda_rows_plan *plan = p->plan;
    const size_t runs = runs_of_row(plan);
    plan->warps = (unsigned)opf_lesser(runs, most_warps);
    plan->stretches = opf_cuda_divisor_of(opf_divide_up(runs, plan->warps));
    plan->tile_rows = runs > 1 ? 1 : SHORT_ROW_THREADS >> plan->row_bits;
    plan->row_bits += opf_cuda_bits_to_reach(plan->warps, MOST_WARPS);
    plan->tiles = opf_divide_up(plan->row_count, plan->tile_rows) * plan->stretches.value;
    plan->group_tiles = opf_divide_up(p->groups, plan->tile_rows) * plan->stretches.value;
    plan->rows_at =
        runs > 1 ? (unsigned)(p->kernels->sum_size * p->kernels->reductions * MOST_WARPS) : 0;
    plan->shared_bytes = plan->rows_at;
}

/* Each input that differs between rows, while there is room. The caches keep the others, and rows
 * of one leaf. Returns whether all had room. */
static bool hold_inputs(const planner *p) {
    opf_cuda_rows_plan *plan = p->plan;
    const opf_op *op = p->call->op;
    bool has_room = true;
    for (size_t i = 0; i < op->input_count && plan->columns > OPF_LEAF_COLUMNS; i++) {
        bool varies = i == op->primary;
        for (int axis = 0; axis < p->axes.axes; axis++)
            varies |= p->axes.steps[axis].input[i] != 0;
        if (!varies || !opf_is_along_row(&op->inputs[i]))
            continue;
        const size_t bytes = plan->columns * p->call->input_views[i].element_size;
        const size_t end =
            plan->pitch + (opf_divide_up(bytes, OPF_CUDA_COPY_BYTES) + 1) * OPF_CUDA_COPY_BYTES;
        if (plan->rows_at + end * plan->tile_rows > plan->shared_limit) {
            has_room = false;
            continue;
        }
        plan->held |= 1U << i;
        plan->held_at[i] = plan->pitch;
        plan->pitch = (unsigned)end;
    }
    plan->shared_bytes += (size_t)plan->tile_rows * plan->pitch;
    return has_room;
}

/* Each loop reads its stretch again. A thread of a block will bring each stretch's sum. */
static void cut_into_stretches(const planner *p) {
    form_teams(p, p->plan->in_packs);
    lengthen_runs(p, (size_t)PLAIN_WARPS * OPF_CUDA_THREADS);
    form_tiles(p, PLAIN_WARPS);
    p->plan->held = p->plan->pitch = 0;
}

static opf_status share_rows(const planner *p, opf_error *error) {
    opf_cuda_rows_plan *plan = p->plan;
    const bool rereads = p->kernels->loops > 1;
    size_t warps = PLAIN_WARPS;
    form_teams(p, is_in_packs(p));
    if (rereads && plan->in_packs) {
        OPF_TRY(most_warps(p, &warps, error));
        if (runs_of_row(plan) <= warps) {
            form_tiles(p, warps);
            return OPF_OK;
        }
        form_teams(p, false);
    }
    if (rereads)
        OPF_TRY(most_warps(p, &warps, error));
    lengthen_runs(p, warps);
    form_tiles(p, warps);
    const bool is_held = rereads && hold_inputs(p);
    const size_t few_rows = is_held ? p->multiprocessors / 2 : p->multiprocessors * BUSY_BLOCKS;
    if (p->groups <= few_rows && plan->columns > FEW_COLUMNS)
        cut_into_stretches(p);
    return OPF_OK;
}

static void form_groups(planner *p) {
    opf_cuda_rows_plan *plan = p->plan;
    for (size_t i = 0; i < p->call->op->output_count; i++)
        p->sums += p->call->op->outputs[i].per_channel;
    plan->group_rows = p->sums ? (unsigned)opf_group_rows(plan->row_count, plan->columns) : 1;
    p->groups = opf_divide_up(plan->row_count, plan->group_rows);
}

/* The odd half of a line spreads short rows over the banks. */
static void hold_sums(const planner *p) {
    enum { LINE = 128 };
    opf_cuda_rows_plan *plan = p->plan;
    const size_t start = opf_round_up(plan->shared_bytes, LINE);
    const size_t pitch = opf_round_up(plan->columns * p->kernels->sum_size, LINE) + LINE / 2;
    const size_t end = start + plan->tile_rows * p->sums * pitch;
    if (p->sums == 0 || plan->stretches.value > 1 || end > plan->shared_limit)
        return;
    plan->sums_at = (unsigned)start;
    plan->sums_pitch = (unsigned)pitch;
    plan->shared_bytes = end;
}

/* What a row has one of is stored by a launch of its own: it may lie on an input. */
static opf_status run_loop_by_loop(const planner *p, opf_error *error) {
    opf_cuda_rows_plan *plan = p->plan;
    bool has_row_outputs = false;
    for (size_t i = 0; i < p->call->op->output_count; i++)
        has_row_outputs |= p->call->op->outputs[i].per_row;
    const int launches = p->kernels->loops + has_row_outputs;
    const size_t bytes = p->kernels->reductions * plan->tiles * p->kernels->sum_size;
    OPF_TRY(opf_cuda_take_scratch(p->queue, bytes, &plan->stretch_sums, error));
    cudaError_t result = cudaSuccess;
    for (plan->loop = 0; plan->loop < launches && result == cudaSuccess; plan->loop++)
        result = p->kernels->write(&p->queue->target, plan->group_tiles, plan);
    opf_cuda_return_scratch(p->queue);
    return opf_cuda_check(result, p->queue->who, error);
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
    planner p = {.plan = &plan,
                 .queue = queue,
                 .call = call,
                 .kernels = kernels,
                 .multiprocessors = (size_t)limits->multiprocessors};
    opf_cuda_describe_call(&plan.map, call);
    opf_cuda_walk_rows(&plan.walk, &p.axes, call);
    plan.row_count = p.axes.rows;
    plan.columns = p.axes.columns;
    form_groups(&p);
    OPF_TRY(share_rows(&p, error));
    hold_sums(&p);
    if (plan.stretches.value > 1)
        return run_loop_by_loop(&p, error);
    return opf_cuda_check(kernels->write(&queue->target, plan.group_tiles, &plan), queue->who,
                          error);
}
