#include "cpu/map.h"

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

static size_t row_stride(const opf_map_plan *plan, const opf_view *view) {
    return view->run == plan->width ? view->stride : plan->width;
}

/* Points the block at the element first. Rows are plan->width elements apart. */
static inline __attribute__((always_inline)) void aim_block(const opf_map_plan *plan,
                                                            const opf_merge_parts *merge,
                                                            size_t first, opf_map_block *block) {
    const opf_call *call = plan->call;
    const bool has_channel = first && (plan->mode == OPF_BY_COLUMN || plan->mode == OPF_BY_ROW);
    const size_t channel = has_channel ? first / plan->plane % plan->channels : 0;
    const bool rows_are_planes = plan->mode == OPF_BY_ROW && plan->width == plan->plane;
    block->channel = rows_are_planes ? channel : 0;
    block->rows_share_channels = plan->mode == OPF_TILED || plan->width == plan->channels;
    block->channel_step = rows_are_planes && plan->channels > 1;
    block->channels = rows_are_planes ? plan->channels : 1;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        if (call->op->inputs[i].per_channel) {
            block->input[i] = view->data + (channel - block->channel) * view->element_size;
            block->input_stride[i] =
                plan->mode == OPF_BY_COLUMN && plan->width < plan->channels ? plan->width : 0;
        } else {
            block->input[i] = opf_view_at(view, first);
            block->input_stride[i] = row_stride(plan, view);
        }
    }
    for (size_t i = 0; i < call->op->output_count; i++) {
        block->output[i] = opf_view_at(&call->output_views[i], first);
        block->output_stride[i] = row_stride(plan, &call->output_views[i]);
    }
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

/* Cuts span, which starts at first, at the end of a stretch of that length. */
static size_t within(size_t span, size_t first, size_t length) {
    return opf_lesser(span, length - (first < length ? first : first % length));
}

/* How much of span, from first on, every operand can cover with one row stride. */
static size_t regular_span(const opf_map_plan *plan, size_t first, size_t span) {
    const opf_call *call = plan->call;
    if (plan->mode == OPF_BY_ROW && plan->width < plan->plane)
        span = within(span, first, plan->plane);
    else if (plan->mode == OPF_BY_COLUMN && plan->width < plan->channels)
        span = within(span, first, plan->channels);
    if (!plan->strided)
        return span;
    for (size_t i = 0; i < call->op->input_count; i++)
        if (!call->op->inputs[i].per_channel && call->input_views[i].run != plan->width)
            span = within(span, first, call->input_views[i].run);
    for (size_t i = 0; i < call->op->output_count; i++)
        if (call->output_views[i].run != plan->width)
            span = within(span, first, call->output_views[i].run);
    return span;
}

static void run_direct(const opf_map_plan *plan, const opf_merge_parts *merge, size_t begin,
                       size_t end) {
    while (begin < end) {
        opf_map_block block;
        block.columns = within(end - begin, begin, plan->width);
        block.rows = block.columns < plan->width || block.columns == end - begin
                         ? 1
                         : regular_span(plan, begin, end - begin) / plan->width;
        aim_block(plan, merge, begin, &block);
        opf_run_block(plan, &block);
        begin += block.rows * block.columns;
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
    else if (end - begin == plan->elements && !plan->strided)
        run_whole(plan, merge);
    else
        run_direct(plan, merge, begin, end);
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

static void run_divided(const opf_map_plan *plan) {
    const opf_lap lap = opf_middling_lap_begin(plan->call, plan->bytes, plan->mode);
    const size_t shared_bytes = lap.way == OPF_MIDDLING_ALONE ? 0 : plan->bytes;
    const opf_context *context = plan->call->context;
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
