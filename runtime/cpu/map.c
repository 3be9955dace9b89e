#include "cpu/map.h"

#include "core/walk.h"
#include "cpu/map_block.h"
#include "cpu/one_row.h"
#include "cpu/stream.h"
#include "cpu/tile.h"

enum {
    /* How many rows share the filling of one window of a tile. */
    WINDOW_ROWS = 64,
    /* Threads divide the elements at multiples of this. */
    THREAD_GRAIN = 1024
};

/* What a block has in common, wherever its operands lie. */
static inline OPF_ALWAYS_INLINED void finish_block(const opf_map_plan *plan,
                                                   const opf_merge_parts *merge, size_t first,
                                                   opf_map_block *block) {
    const opf_call *call = plan->call;
    block->attrs = call->attrs;
    block->ahead = opf_ahead_for(plan->bytes);
    if (merge) {
        const size_t offset = (first - merge->begin) * call->output_views[0].element_size;
        block->input[0] = (const char *)merge->parts[0] + offset;
        block->output[0] = (char *)merge->result + offset;
        block->parts = merge->parts;
        block->part_count = merge->part_count;
    }
}

/* Points the block at the element first of dense operands. Rows are plan->width elements apart. */
static inline OPF_ALWAYS_INLINED void aim_block(const opf_map_plan *plan,
                                                const opf_merge_parts *merge, size_t first,
                                                opf_map_block *block) {
    const opf_call *call = plan->call;
    const bool by_row = plan->mode == OPF_BY_ROW;
    const bool has_channel = first && (plan->mode == OPF_BY_COLUMN || by_row);
    const size_t channel = has_channel ? first / plan->plane % plan->channels : 0;
    block->channel = by_row ? channel : 0;
    block->rows_share_channels = plan->mode == OPF_TILED || plan->width == plan->channels;
    block->channel_step = by_row && plan->channels > 1;
    block->channels = by_row ? plan->channels : 1;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const opf_operand_info *input = &call->op->inputs[i];
        const opf_view *view = &call->input_views[i];
        const size_t index = input->per_channel ? channel - block->channel
                             : input->single    ? 0
                                                : first;
        block->input[i] = view->data + index * view->element_size;
        block->input_stride[i] = opf_is_per_element(input) ? plan->width : 0;
    }
    for (size_t i = 0; i < call->op->output_count; i++) {
        block->output[i] = call->output_views[i].data + first * call->output_views[i].element_size;
        block->output_stride[i] = plan->width;
    }
    finish_block(plan, merge, first, block);
}

/* Makes the block as many whole rows as span holds, or else a part of one from that column on. */
static void size_block(const opf_map_plan *plan, size_t column, size_t span, opf_map_block *block) {
    block->columns = opf_lesser(span, plan->width - column);
    block->rows = block->columns < plan->width || block->columns == span ? 1 : span / plan->width;
}

static void run_dense(const opf_map_plan *plan, const opf_merge_parts *merge, size_t begin,
                      size_t end) {
    while (begin < end) {
        opf_map_block block;
        size_block(plan, begin < plan->width ? begin : begin % plan->width, end - begin, &block);
        aim_block(plan, merge, begin, &block);
        opf_run_block(plan, &block);
        begin += block.rows * block.columns;
    }
}

/* Points the block at a column of the row that starts there. Rows go along the walk's first axis.
 */
static void aim_walked_block(const opf_map_plan *plan, const opf_distances *start,
                             const opf_distances *step, size_t column, opf_map_block *block) {
    const opf_call *call = plan->call;
    block->channel = block->channel_step = 0;
    block->channels = plan->mode == OPF_BY_ROW ? plan->channels : 1;
    block->rows_share_channels = true;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        const bool is_fixed = opf_is_fixed_in_row(plan, i);
        const size_t index = start->input[i] + (is_fixed ? 0 : column);
        block->input[i] = view->data + index * view->element_size;
        block->input_stride[i] = is_fixed ? 0 : step->input[i];
        if (call->op->inputs[i].per_channel) {
            block->channel_step = is_fixed ? step->input[i] : 0;
            block->rows_share_channels = step->input[i] == 0;
        }
    }
    for (size_t i = 0; i < call->op->output_count; i++) {
        const opf_view *view = &call->output_views[i];
        block->output[i] = view->data + (start->output[i] + column) * view->element_size;
        block->output_stride[i] = step->output[i];
    }
}

static void move_block(const opf_call *call, const opf_distances *step, opf_map_block *block) {
    for (size_t i = 0; i < call->op->input_count; i++)
        block->input[i] =
            (const char *)block->input[i] + step->input[i] * call->input_views[i].element_size;
    for (size_t i = 0; i < call->op->output_count; i++)
        block->output[i] =
            (char *)block->output[i] + step->output[i] * call->output_views[i].element_size;
}

/* A block may be as small as one token's heads. One that covers the first axis is moved along the
 * second, which is much cheaper than finding its place anew. */
static __attribute__((noinline)) void
run_walked(const opf_map_plan *plan, const opf_merge_parts *merge, size_t begin, size_t end) {
    opf_walk walk; /* too large to share the stack with tiles, so neither in the plan nor inlined */
    opf_walk_init(&walk, plan->call, plan->outer_rank);
    while (begin < end) {
        const size_t row = begin / plan->width, column = begin % plan->width;
        opf_distances start;
        opf_map_block block;
        const size_t in_line = opf_walk_locate(&walk, row, &start);
        size_block(plan, column, opf_lesser(end - begin, in_line * plan->width), &block);
        aim_walked_block(plan, &start, &walk.steps[0], column, &block);
        finish_block(plan, merge, begin, &block);
        const size_t each = block.rows * block.columns;
        const bool moves = walk.axes > 1 && each == walk.sizes[0] * plan->width;
        size_t blocks = moves ? walk.sizes[1] - row / walk.sizes[0] % walk.sizes[1] : 1;
        for (;; move_block(plan->call, &walk.steps[1], &block)) {
            opf_run_block(plan, &block);
            begin += each;
            if (--blocks == 0 || end - begin < each)
                break;
        }
    }
}

/* Rows that are plan->width apart have the same channels, so one tile serves them all. */
static void run_tiled_rows(const opf_map_plan *plan, const opf_merge_parts *merge, size_t first,
                           size_t rows, size_t columns) {
    const opf_call *call = plan->call;
    _Alignas(OPF_CACHE_LINE) char tiles[OPF_TILE_BYTES + OPF_TILE_SLACK];
    for (size_t done = 0; rows && done < columns; done += plan->tile_width) {
        opf_map_block block;
        block.rows = rows;
        block.columns = opf_lesser(columns - done, plan->tile_width);
        aim_block(plan, merge, first + done, &block);
        char *tile = tiles;
        for (size_t i = 0; i < call->op->input_count; i++) {
            if (!call->op->inputs[i].per_channel)
                continue;
            opf_fill_tile(tile, block.columns, &call->input_views[i], plan->plane, first + done);
            block.input[i] = tile;
            tile += plan->tile_width * call->input_views[i].element_size;
        }
        opf_run_block(plan, &block);
    }
}

static void run_tiled(const opf_map_plan *plan, const opf_merge_parts *merge, size_t begin,
                      size_t end) {
    if (plan->stream) {
        const void *start = opf_view_at(&plan->call->output_views[0], begin);
        const size_t lead = opf_lesser(opf_lead_to_line(plan->call, start), end - begin);
        run_tiled_rows(plan, merge, begin, 1, lead);
        begin += lead;
    }
    const size_t rows = (end - begin) / plan->width, rest = (end - begin) % plan->width;
    run_tiled_rows(plan, merge, begin, rows, plan->width);
    run_tiled_rows(plan, merge, end - rest, 1, rest);
}

/* All of a dense tensor, which most small calls are, needs no cutting. */
static void run_whole(const opf_map_plan *plan, const opf_merge_parts *merge) {
    opf_map_block block;
    block.columns = plan->width;
    block.rows = plan->width == plan->elements ? 1 : plan->elements / plan->width;
    aim_block(plan, merge, 0, &block);
    opf_run_block(plan, &block);
}

void opf_map_range(const opf_map_plan *plan, const opf_merge_parts *merge, size_t begin,
                   size_t end) {
    if (plan->width == 0) /* the tensors are empty */
        return;
    if (plan->mode == OPF_TILED)
        run_tiled(plan, merge, begin, end);
    else if (plan->walks)
        run_walked(plan, merge, begin, end);
    else if (end - begin == plan->elements)
        run_whole(plan, merge);
    else
        run_dense(plan, merge, begin, end);
    if (plan->stream)
        opf_end_streaming();
}

static void run_grains(const void *job, size_t begin, size_t end) {
    const opf_map_plan *plan = job;
    opf_map_range(plan, NULL, begin * THREAD_GRAIN, opf_lesser(end * THREAD_GRAIN, plan->elements));
}

/* An item is one window of the tile over many rows, so that threads share out the filling. */
static void run_windows(const void *job, size_t begin, size_t end) {
    const opf_map_plan *plan = job;
    const size_t windows = opf_divide_up(plan->width, plan->tile_width);
    const size_t rows = plan->elements / plan->width;
    for (size_t item = begin; item < end; item++) {
        const size_t row = item / windows * WINDOW_ROWS, column = item % windows * plan->tile_width;
        run_tiled_rows(plan, NULL, row * plan->width + column, opf_lesser(WINDOW_ROWS, rows - row),
                       opf_lesser(plan->tile_width, plan->width - column));
    }
}

static void run_divided(opf_map_plan *plan) {
    const opf_lap lap = opf_middling_lap_begin(plan->call, plan->bytes, plan->mode);
    const size_t shared_bytes = lap.way == OPF_MIDDLING_ALONE ? 0 : plan->bytes;
    const opf_context *context = plan->call->context;
    opf_map_plan_fetches(plan, lap.way == OPF_MIDDLING_ALONE);
    if (plan->mode == OPF_TILED && plan->width > plan->tile_width && !plan->stream) {
        const size_t stacks = opf_divide_up(plan->elements / plan->width, WINDOW_ROWS);
        opf_parallel_ranges(context, stacks * opf_divide_up(plan->width, plan->tile_width),
                            shared_bytes, run_windows, plan);
    } else {
        opf_parallel_ranges(context, opf_divide_up(plan->elements, THREAD_GRAIN), shared_bytes,
                            run_grains, plan);
    }
    opf_lap_end(&lap);
}

static __attribute__((noinline)) opf_status run_planned(const opf_call *call, opf_error *error) {
    opf_map_plan plan;
    OPF_TRY(opf_map_plan_init(&plan, call, error));
    run_divided(&plan);
    opf_lap_end(&plan.lap);
    return OPF_OK;
}

opf_status opf_cpu_map(const opf_call *call, opf_error *error) {
    int level = 0;
    OPF_TRY(opf_isa_level(&level, error));
    return opf_map_one_row(call->op, call, level) ? OPF_OK : run_planned(call, error);
}
