#include "cpu/map.h"

#include "cpu/parallel.h"
#include "cpu/stream.h"
#include "cpu/tile.h"

enum {
    /* Streaming an unaligned row costs two more kernel calls, which only a long row repays. */
    STREAM_ROW_BYTES = 4096,
    /* Converting per-channel inputs ahead of the rows pays from this many on. */
    WIDENED_ROWS = 6,
    /* How many rows share the filling of one window of a tile. */
    WINDOW_ROWS = 64,
    /* Threads divide the elements at multiples of this. */
    THREAD_GRAIN = 1024
};

/* ---- Running one block */

static inline void call_kernel(const opf_map_plan *plan, const opf_map_block *block) {
    const opf_cpu_kernels *kernels =
        opf_kernels_for(plan->call->op->cpu, plan->call->variant, plan->level, block->columns);
    if (plan->mode == OPF_BY_ROW)
        kernels->by_row(block);
    else if (block->rows >= WIDENED_ROWS && block->columns <= kernels->tile_columns &&
             (plan->mode == OPF_TILED || block->columns == plan->channels))
        kernels->by_tile(block);
    else
        kernels->by_column(block);
}

static bool lies_on_lines(const opf_call *call, const opf_map_block *block) {
    uintptr_t bits = 0;
    for (size_t i = 0; i < call->op->output_count; i++) {
        const size_t counts = block->columns | (block->rows > 1 ? block->output_stride[i] : 0);
        bits |= (uintptr_t)block->output[i] | counts * call->output_views[i].element_size;
    }
    return bits % OPF_CACHE_LINE == 0;
}

/* How many elements of the first output lie before a cache line starts. */
static size_t lead_of(const opf_call *call, const void *output) {
    return -(uintptr_t)output % OPF_CACHE_LINE / call->output_views[0].element_size;
}

static void run_part_of_row(const opf_map_plan *plan, const opf_map_block *block, size_t row,
                            size_t begin, size_t end) {
    const opf_call *call = plan->call;
    opf_map_block part = {.rows = 1, .columns = end - begin, .attrs = block->attrs};
    if (plan->mode == OPF_BY_ROW) {
        part.channel = (block->channel + row) % block->channels;
        part.channels = block->channels;
    }
    // NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): the counts do not change
    for (size_t i = 0; i < call->op->input_count; i++) {
        const bool fixed = plan->mode == OPF_BY_ROW && call->op->inputs[i].per_channel;
        const size_t offset = row * block->input_stride[i] + (fixed ? 0 : begin);
        part.input[i] = (const char *)block->input[i] + offset * call->input_views[i].element_size;
    }
    for (size_t i = 0; i < call->op->output_count; i++) {
        const size_t offset = row * block->output_stride[i] + begin;
        part.output[i] = (char *)block->output[i] + offset * call->output_views[i].element_size;
    }
    // NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult)
    part.stream = lies_on_lines(call, &part);
    if (begin < end)
        call_kernel(plan, &part);
}

static void stream_block(const opf_map_plan *plan, opf_map_block *block) {
    const size_t size = plan->call->output_views[0].element_size;
    block->stream = lies_on_lines(plan->call, block);
    if (block->stream || block->columns * size < STREAM_ROW_BYTES) {
        call_kernel(plan, block);
        return;
    }
    for (size_t row = 0; row < block->rows; row++) {
        const char *start = (char *)block->output[0] + row * block->output_stride[0] * size;
        const size_t lead = lead_of(plan->call, start);
        const size_t end = block->columns - (block->columns - lead) % (OPF_CACHE_LINE / size);
        run_part_of_row(plan, block, row, 0, lead);
        run_part_of_row(plan, block, row, lead, end);
        run_part_of_row(plan, block, row, end, block->columns);
    }
}

static inline void run_block(const opf_map_plan *plan, opf_map_block *block) {
    block->stream = false;
    if (plan->stream)
        stream_block(plan, block);
    else
        call_kernel(plan, block);
}

/* ---- Cutting a range into blocks */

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
    const bool takes_turns = plan->mode == OPF_BY_ROW && plan->width == plan->plane;
    block->channel = takes_turns ? channel : 0;
    block->channels = takes_turns ? plan->channels : 1;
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
        run_block(plan, &block);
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
        run_block(plan, &block);
    }
}

static void run_tiled(const opf_map_plan *plan, const opf_merge_parts *merge, size_t begin,
                      size_t end) {
    if (plan->stream) {
        const void *start = opf_view_at(&plan->call->output_views[0], begin);
        const size_t lead = opf_lesser(lead_of(plan->call, start), end - begin);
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
    run_block(plan, &block);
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

/* An item is one window of the tile, over a stack of rows, so that threads share out the filling.
 */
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

opf_status opf_cpu_map(const opf_call *call, opf_error *error) {
    opf_map_plan plan;
    OPF_TRY(opf_map_plan_init(&plan, call, error));
    if (plan.mode == OPF_TILED && plan.width > plan.tile_width && !plan.stream) {
        const size_t stacks = opf_divide_up(plan.elements / plan.width, WINDOW_ROWS);
        opf_parallel_ranges(call->context, stacks * opf_divide_up(plan.width, plan.tile_width),
                            plan.bytes, run_windows, &plan);
    } else {
        opf_parallel_ranges(call->context, opf_divide_up(plan.elements, THREAD_GRAIN), plan.bytes,
                            run_grains, &plan);
    }
    return OPF_OK;
}
