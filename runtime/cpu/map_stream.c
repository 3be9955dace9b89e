/* The order in which a map that is too large for the cache goes through memory. */
#include "cpu/map_block.h"

enum {
    /* Streaming an unaligned row leaves its ends to two more kernel calls, which a short one does
     * not repay. */
    UNALIGNED_ROW_BYTES = 4096,
    /* Some cores get more from memory by taking turns at several places in it. A turn is one call
     * of the kernel, and must repay that. */
    STACKS = 4,
    TURN_BYTES = 1024,
    LEAST_STACK_BYTES = 32768
};

/* Points part at a row and column of the block. */
static inline void aim_part(const opf_map_plan *plan, const opf_map_block *block, size_t row,
                            size_t column, opf_map_block *part) {
    const opf_call *call = plan->call;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const size_t offset =
            row * block->input_stride[i] + (opf_is_fixed_in_row(plan, i) ? 0 : column);
        part->input[i] = (const char *)block->input[i] + offset * call->input_views[i].element_size;
    }
    for (size_t i = 0; i < call->op->output_count; i++) {
        const size_t offset = row * block->output_stride[i] + column;
        part->output[i] = (char *)block->output[i] + offset * call->output_views[i].element_size;
    }
}

static size_t channel_of_row(const opf_map_block *block, size_t row) {
    return block->channel_step ? (block->channel + row) % block->channels : block->channel;
}

/* Makes part, which began as a copy of block, the columns from begin up to end of some rows. */
static opf_map_block *cut(const opf_map_plan *plan, const opf_map_block *block, size_t row,
                          size_t rows, size_t begin, size_t end, opf_map_block *part) {
    part->rows = rows;
    part->columns = end - begin;
    part->channel = channel_of_row(block, row);
    aim_part(plan, block, row, begin, part);
    return part;
}

static size_t output_size(const opf_map_plan *plan) {
    return plan->call->output_views[0].element_size;
}

static bool lies_on_lines(const opf_call *call, const opf_map_block *block) {
    uintptr_t bits = 0;
    for (size_t i = 0; i < call->op->output_count; i++) {
        const size_t counts = block->columns | (block->rows > 1 ? block->output_stride[i] : 0);
        bits |= (uintptr_t)block->output[i] | counts * call->output_views[i].element_size;
    }
    return bits % OPF_CACHE_LINE == 0;
}

static void run_in_order(const opf_map_plan *plan, opf_map_block *block) {
    block->stream = lies_on_lines(plan->call, block);
    if (block->rows > 0 && block->columns > 0)
        opf_kernel_of_block(plan, block)(block);
}

/* Cuts the rows into STACKS stacks of that height, and takes turns among them. */
static void run_stacks(const opf_map_plan *plan, const opf_map_block *block, size_t height) {
    const size_t width = TURN_BYTES / output_size(plan);
    opf_map_block turn = *block;
    turn.rows = STACKS;
    turn.channel_step = block->channel_step * height % block->channels;
    for (size_t i = 0; i < plan->call->op->input_count; i++)
        turn.input_stride[i] *= height;
    for (size_t i = 0; i < plan->call->op->output_count; i++)
        turn.output_stride[i] *= height;
    turn.stream = true;
    for (size_t row = 0; row < height; row++) {
        turn.channel = channel_of_row(block, row);
        for (size_t column = 0; column < block->columns; column += turn.columns) {
            const size_t left = block->columns - column;
            turn.columns = left < 2 * width ? left : width;
            aim_part(plan, block, row, column, &turn);
            opf_kernel_of_block(plan, &turn)(&turn);
        }
    }
}

/* A single row is folded into one for each stack. */
static void run_folded(const opf_map_plan *plan, const opf_map_block *block) {
    const size_t width = block->columns / STACKS / TURN_BYTES * TURN_BYTES;
    opf_map_block folded = *block, rest = *block;
    folded.columns = width;
    folded.channel_step = 0;
    folded.rows_share_channels = false;
    for (size_t i = 0; i < plan->call->op->input_count; i++)
        folded.input_stride[i] = opf_is_fixed_in_row(plan, i) ? 0 : width;
    for (size_t i = 0; i < plan->call->op->output_count; i++)
        folded.output_stride[i] = width;
    run_stacks(plan, &folded, 1);
    run_in_order(plan, cut(plan, block, 0, 1, STACKS * width, block->columns, &rest));
}

static void run_lines(const opf_map_plan *plan, opf_map_block *block) {
    const size_t columns = block->columns, height = block->rows / STACKS;
    const size_t row_bytes = columns * output_size(plan);
    const bool has_tall_stacks = height * row_bytes >= LEAST_STACK_BYTES && row_bytes >= TURN_BYTES;
    if (!plan->takes_turns || !lies_on_lines(plan->call, block) ||
        !(has_tall_stacks || row_bytes / STACKS >= LEAST_STACK_BYTES)) {
        run_in_order(plan, block);
        return;
    }
    opf_map_block part = *block;
    if (has_tall_stacks) {
        run_stacks(plan, block, height);
        run_in_order(plan,
                     cut(plan, block, height * STACKS, block->rows % STACKS, 0, columns, &part));
    } else {
        for (size_t row = 0; row < block->rows; row++)
            run_folded(plan, cut(plan, block, row, 1, 0, columns, &part));
    }
}

void opf_stream_block(const opf_map_plan *plan, opf_map_block *block) {
    const size_t size = output_size(plan), columns = block->columns;
    if (lies_on_lines(plan->call, block) || columns * size < UNALIGNED_ROW_BYTES) {
        run_lines(plan, block);
        return;
    }
    /* Rows that start equally far from a cache line are trimmed together. */
    const size_t rows = block->output_stride[0] * size % OPF_CACHE_LINE == 0 ? block->rows : 1;
    opf_map_block part = *block;
    for (size_t row = 0; row < block->rows; row += rows) {
        const char *start = (char *)block->output[0] + row * block->output_stride[0] * size;
        const size_t lead = opf_lead_to_line(plan->call, start);
        const size_t end = columns - (columns - lead) % (OPF_CACHE_LINE / size);
        run_in_order(plan, cut(plan, block, row, rows, 0, lead, &part));
        run_lines(plan, cut(plan, block, row, rows, lead, end, &part));
        run_in_order(plan, cut(plan, block, row, rows, end, columns, &part));
    }
}
