/* Runs the reduce kernels of an op library that was built against opforge 0.1. One folds tiles of
 * the terms, and another finishes. Their order follows from the shape and the types alone, but is
 * not the CPU's. Building the library again gives it the kernels of reduce.c. */
#include "cpu/parallel.h"
#include "cuda/patterns.h"

enum {
    /* Threads that fill the largest GPUs. A thread takes more packs only once there are so many. */
    ENOUGH_THREADS = 1 << 18,
    LEAST_STEPS = 4,
    MOST_STEPS = 32,
    /* A strip is this many packs wide, unless there are too few rows to occupy a block. */
    STRIP_PACKS = 32,
    /* Shorter planes would leave most of a warp idle. */
    LONG_PLANE = 128,
    /* With so many rows, columns make few enough sums to take planes that are not whole packs. */
    MANY_ROWS = 8,
    SUMS_PER_FINISHER = 4,
    WARPS = OPF_CUDA_THREADS / OPF_CUDA_WARP
};

typedef struct tiled_plan {
    opf_cuda_map_plan map;
    void *sums; /* channel after channel, in the compute type */
    size_t channels, sums_per_channel;
    size_t tiles;
    unsigned steps; /* packs that a thread takes from a tile */

    /* By columns: the terms are rows of width, and a block's tile is a slab of a strip. */
    size_t width, sums_per_slab;
    opf_cuda_divisor strips;
    unsigned strip_packs, strip_rows;

    /* By planes: a warp's tile is a stretch of one channel's packs. */
    opf_cuda_divisor plane_packs;
    size_t channel_packs;

    unsigned team; /* threads that finish one channel: a power of two up to a warp, or a block */
} tiled_plan;

/* The fewest samples that are whole packs, so that each lane stays on one channel. */
static size_t samples_per_row(opf_channel_split shape, size_t lanes) {
    size_t samples = 1;
    while (samples * shape.channels * shape.inner % lanes)
        samples *= 2;
    return samples;
}

/* These return the number of blocks. */
static size_t plan_columns(tiled_plan *plan, opf_channel_split shape, size_t lanes) {
    const size_t samples =
        shape.outer > 1 ? opf_lesser(samples_per_row(shape, lanes), shape.outer) : 1;
    const size_t rows = opf_divide_up(shape.outer, samples);
    plan->width = samples * shape.channels * shape.inner;
    const size_t packs = opf_divide_up(plan->width, lanes);
    size_t widest_strip = STRIP_PACKS;
    while (widest_strip < OPF_CUDA_THREADS &&
           OPF_CUDA_THREADS / widest_strip * plan->steps >= 2 * rows)
        widest_strip *= 2;
    const size_t strips = opf_divide_up(packs, widest_strip);
    plan->strips = opf_cuda_divisor_of(strips);
    plan->strip_packs = (unsigned)opf_divide_up(packs, strips);
    plan->strip_rows = OPF_CUDA_THREADS / plan->strip_packs;
    const size_t slabs = opf_divide_up(rows, (size_t)plan->strip_rows * plan->steps);
    plan->sums_per_slab = samples * shape.inner;
    plan->sums_per_channel = slabs * plan->sums_per_slab;
    plan->tiles = slabs * strips;
    return plan->tiles;
}

static size_t plan_planes(tiled_plan *plan, opf_channel_split shape, size_t lanes) {
    if (shape.inner % lanes)
        plan->map.packed = 0;
    plan->plane_packs = opf_cuda_divisor_of(opf_divide_up(shape.inner, lanes));
    plan->channel_packs = shape.outer * plan->plane_packs.value;
    plan->sums_per_channel =
        opf_divide_up(plan->channel_packs, (size_t)plan->steps * OPF_CUDA_WARP);
    plan->tiles = plan->sums_per_channel * shape.channels;
    return opf_divide_up(plan->tiles, WARPS);
}

static size_t plan_finish(tiled_plan *plan) {
    plan->team = 1;
    while (plan->team < OPF_CUDA_WARP && plan->team * SUMS_PER_FINISHER < plan->sums_per_channel)
        plan->team *= 2;
    if (plan->sums_per_channel > OPF_CUDA_THREADS)
        plan->team = OPF_CUDA_THREADS;
    return opf_divide_up(plan->channels, OPF_CUDA_THREADS / plan->team);
}

opf_status opf_cuda_run_tiled_reduce(const opf_cuda_queue *queue, const opf_call *call,
                                     const opf_cuda_kernels *kernels, opf_error *error) {
    const opf_channel_split shape = opf_call_split(call);
    const size_t lanes = kernels->lanes;
    tiled_plan plan = {.channels = shape.channels, .steps = LEAST_STEPS};
    opf_cuda_plan_operands(&plan.map, &(opf_cuda_walk){0}, call, lanes);
    while (plan.steps < MOST_STEPS && plan.map.end / lanes / (2 * plan.steps) >= ENOUGH_THREADS)
        plan.steps *= 2;

    const bool by_columns =
        shape.inner < LONG_PLANE ||
        (shape.inner % lanes && shape.outer >= MANY_ROWS * samples_per_row(shape, lanes));
    const size_t blocks =
        plan.map.end ? (by_columns ? plan_columns : plan_planes)(&plan, shape, lanes) : 0;
    const size_t finishing_blocks = plan_finish(&plan);

    const size_t bytes = shape.channels * plan.sums_per_channel * kernels->sum_size;
    OPF_TRY(opf_cuda_take_scratch(queue, bytes, &plan.sums, error));
    cudaError_t result =
        (by_columns ? kernels->by_columns : kernels->by_planes)(&queue->target, blocks, &plan);
    if (result == cudaSuccess)
        result = kernels->write(&queue->target, finishing_blocks, &plan);
    opf_cuda_return_scratch(queue);
    return opf_cuda_check(result, queue->who, error);
}
