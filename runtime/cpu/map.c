#include "cpu/map.h"

#include "cpu/parallel.h"
#include "cpu/tile.h"

enum {
    /* Outputs this large would push their own inputs out of the last-level cache. */
    STREAM_BYTES = 12 << 20,
    /* Streaming an unaligned row costs two more kernel calls, which only a long row repays. */
    STREAM_ROW_BYTES = 4096,
    /* Stack for all tiles together, and the size at which a row's overhead stops showing. */
    TILE_BYTES = 16384,
    LONG_ROW_BYTES = 2048,
    /* A tile is widened only while it would still be used this often. */
    TILE_USES = 8,
    /* What one step of the widest kernels covers. */
    VECTOR_BYTES = 128,
    TINY_PLANE = 16,
    /* Threads divide the elements at multiples of this. */
    THREAD_GRAIN = 1024
};

/* ---- Planning */

/* A whole number of periods, which is also whole cache lines if the tile has room for that. */
static size_t tiled_width(const opf_map_plan *plan, size_t period, size_t element_size) {
    const size_t most = opf_lesser(plan->tile_width, plan->elements / TILE_USES);
    size_t width = period;
    while (width * 2 <= most &&
           (width * element_size < LONG_ROW_BYTES || width * element_size % OPF_CACHE_LINE))
        width *= 2;
    return width;
}

/* Whether the rows, as they are, would waste much on overlapping or unaligned vectors. */
static bool has_poor_rows(const opf_map_plan *plan, size_t element_size) {
    const size_t bytes = plan->width * element_size;
    if (plan->plane == 1)
        return bytes < VECTOR_BYTES || (bytes < 4 * VECTOR_BYTES && bytes % 32 != 0);
    /* Filling a tile with planes is slow, but so is a kernel call for every few of them. */
    return plan->plane < TINY_PLANE || bytes < 32 || plan->channels * bytes < LONG_ROW_BYTES;
}

static void plan_tiles(opf_map_plan *plan, size_t element_size) {
    const size_t width = tiled_width(plan, plan->channels * plan->plane, element_size);
    /* A tile lets rows start anywhere, so it also lines unaligned outputs up for streaming. */
    const bool aligns = plan->stream && width <= plan->tile_width;
    if (aligns || (width > plan->width && has_poor_rows(plan, element_size))) {
        plan->mode = OPF_TILED;
        plan->width = width;
    }
}

static void plan_channels(opf_map_plan *plan, size_t tile_element_bytes) {
    opf_channel_split split = opf_call_split(plan->call);
    if (split.channels == 1 && plan->call->op->layout.kind == OPF_LAYOUT_SENSITIVE)
        split.inner = plan->elements; /* all one plane; only an op with a layout has by_row */
    const size_t run = plan->width;
    plan->channels = split.channels;
    plan->plane = split.inner;
    plan->mode = split.inner == 1 ? OPF_BY_COLUMN : OPF_BY_ROW;
    plan->width = opf_lesser(run, split.inner == 1 ? split.channels : split.inner);
    plan->tile_width = TILE_BYTES / tile_element_bytes / OPF_CACHE_LINE * OPF_CACHE_LINE;
    if (!plan->strided)
        plan_tiles(plan, plan->call->output_views[0].element_size);
}

opf_status opf_map_plan_init(opf_map_plan *plan, const opf_call *call, opf_error *error) {
    const opf_op *op = call->op;
    const size_t elements = call->output_views[0].elements;
    *plan = (opf_map_plan){.call = call, .elements = elements, .width = elements};
    OPF_TRY(opf_isa_level(&plan->level, error));

    size_t output_bytes = 0, tile_element_bytes = 0;
    bool in_place = false;
    for (size_t i = 0; i < op->output_count; i++) {
        output_bytes += elements * call->output_views[i].element_size;
        plan->width = opf_lesser(plan->width, call->output_views[i].run);
    }
    for (size_t i = 0; i < op->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        if (op->inputs[i].per_channel) {
            tile_element_bytes += view->element_size;
        } else {
            plan->bytes += elements * view->element_size;
            plan->width = opf_lesser(plan->width, view->run);
            in_place |= view->data == call->output_views[0].data;
        }
    }
    plan->bytes += output_bytes;
    plan->strided = plan->width < elements;
    /* Streaming saves reading the output's lines, but in place they have just been read. */
    plan->stream = op->pattern == OPF_MAP && output_bytes >= STREAM_BYTES && !in_place;
    if (tile_element_bytes && elements)
        plan_channels(plan, tile_element_bytes);
    return OPF_OK;
}

/* ---- Running one block */

static void call_kernel(const opf_map_plan *plan, const opf_map_block *block) {
    const opf_cpu_kernels *kernels =
        opf_kernels_for(plan->call->op->cpu, plan->call->variant, plan->level, block->columns);
    (plan->mode == OPF_BY_ROW ? kernels->by_row : kernels->by_column)(block);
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

static void run_block(const opf_map_plan *plan, opf_map_block *block) {
    const size_t size = plan->call->output_views[0].element_size;
    block->stream = plan->stream && lies_on_lines(plan->call, block);
    if (!plan->stream || block->stream || block->columns * size < STREAM_ROW_BYTES) {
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

/* ---- Cutting a range into blocks */

static size_t row_stride(const opf_map_plan *plan, const opf_view *view) {
    return view->run == plan->width ? view->stride : plan->width;
}

/* Points the block at the element first. Rows are plan->width elements apart. */
static void aim_block(const opf_map_plan *plan, const opf_merge_parts *merge, size_t first,
                      opf_map_block *block) {
    const opf_call *call = plan->call;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        if (!call->op->inputs[i].per_channel) {
            block->input[i] = opf_view_at(view, first);
            block->input_stride[i] = row_stride(plan, view);
        } else if (plan->mode != OPF_TILED) {
            block->input[i] = opf_view_at(view, first ? first / plan->plane % plan->channels : 0);
            block->input_stride[i] = plan->width == plan->plane;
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
    else if (plan->mode != OPF_NO_CHANNELS && plan->width == plan->plane)
        span = within(span, first, plan->channels * plan->plane);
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
    _Alignas(OPF_CACHE_LINE) char tiles[TILE_BYTES + OPF_TILE_SLACK];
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
            block.input_stride[i] = 0;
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

void opf_map_range(const opf_map_plan *plan, const opf_merge_parts *merge, size_t begin,
                   size_t end) {
    if (plan->mode == OPF_TILED)
        run_tiled(plan, merge, begin, end);
    else
        run_direct(plan, merge, begin, end);
#ifdef __x86_64__
    if (plan->stream) /* streaming stores are not ordered before later ones without this */
        __builtin_ia32_sfence();
#endif
}

static void run_grains(const void *job, size_t begin, size_t end) {
    const opf_map_plan *plan = job;
    opf_map_range(plan, NULL, begin * THREAD_GRAIN, opf_lesser(end * THREAD_GRAIN, plan->elements));
}

opf_status opf_cpu_map(const opf_call *call, opf_error *error) {
    opf_map_plan plan;
    OPF_TRY(opf_map_plan_init(&plan, call, error));
    opf_parallel_ranges(call->context, opf_divide_up(plan.elements, THREAD_GRAIN), plan.bytes,
                        run_grains, &plan);
    return OPF_OK;
}
