/* The order in which a map that is too large for the cache goes through memory. */
#include "cpu/map_block.h"

enum {
    /* Streaming an unaligned row leaves its ends to two more kernel calls, which a short one does
     * not repay. */
    UNALIGNED_ROW_BYTES = 4096,
    /* One core gets a third more from memory by taking short turns at several places in it. */
    STACKS = 4,
    TURN_BYTES = 256,
    LEAST_STACK_BYTES = 32768
};

static bool is_fixed(const opf_map_plan *plan, size_t input) {
    return plan->mode == OPF_BY_ROW && plan->call->op->inputs[input].per_channel;
}

/* Points part at a row and column of the block. */
static inline void aim_part(const opf_map_plan *plan, const opf_map_block *block, size_t row,
                            size_t column, opf_map_block *part) {
    const opf_call *call = plan->call;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const size_t offset = row * block->input_stride[i] + (is_fixed(plan, i) ? 0 : column);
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

/* The columns from begin up to end, of that many rows from row on. */
static opf_map_block part_of(const opf_map_plan *plan, const opf_map_block *block, size_t row,
                             size_t rows, size_t begin, size_t end) {
    opf_map_block part = *block;
    part.rows = rows;
    part.columns = end - begin;
    part.channel = channel_of_row(block, row);
    aim_part(plan, block, row, begin, &part);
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

static void run_in_order(const opf_map_plan *plan, opf_map_block block) {
    block.stream = lies_on_lines(plan->call, &block);
    if (block.rows > 0 && block.columns > 0)
        opf_kernel_of_block(plan, &block)(&block);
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
    opf_map_block folded = part_of(plan, block, 0, STACKS, 0, width);
    folded.channel_step = 0;
    folded.rows_share_channels = false;
    for (size_t i = 0; i < plan->call->op->input_count; i++)
        folded.input_stride[i] = is_fixed(plan, i) ? 0 : width;
    for (size_t i = 0; i < plan->call->op->output_count; i++)
        folded.output_stride[i] = width;
    run_stacks(plan, &folded, 1);
    run_in_order(plan, part_of(plan, block, 0, 1, STACKS * width, block->columns));
}

static void run_lines(const opf_map_plan *plan, opf_map_block block) {
    const opf_call *call = plan->call;
    const size_t row_bytes = block.columns * output_size(plan), height = block.rows / STACKS;
    const bool takes_turns =
        plan->takes_turns && row_bytes >= TURN_BYTES && lies_on_lines(call, &block);
    if (takes_turns && height * row_bytes >= LEAST_STACK_BYTES) {
        run_stacks(plan, &block, height);
        run_in_order(plan,
                     part_of(plan, &block, height * STACKS, block.rows % STACKS, 0, block.columns));
    } else if (takes_turns && row_bytes / STACKS >= LEAST_STACK_BYTES) {
        for (size_t row = 0; row < block.rows; row++) {
            const opf_map_block one = part_of(plan, &block, row, 1, 0, block.columns);
            run_folded(plan, &one);
        }
    } else {
        run_in_order(plan, block);
    }
}

/* For long rows that all start equally far from a cache line. */
static void run_trimmed(const opf_map_plan *plan, const opf_map_block *block, size_t row,
                        size_t rows) {
    const size_t size = output_size(plan), columns = block->columns;
    const char *start = (char *)block->output[0] + row * block->output_stride[0] * size;
    const size_t lead = opf_lead_to_line(plan->call, start);
    const size_t end = columns - (columns - lead) % (OPF_CACHE_LINE / size);
    run_in_order(plan, part_of(plan, block, row, rows, 0, lead));
    run_lines(plan, part_of(plan, block, row, rows, lead, end));
    run_in_order(plan, part_of(plan, block, row, rows, end, columns));
}

void opf_stream_block(const opf_map_plan *plan, const opf_map_block *block) {
    const size_t size = output_size(plan);
    if (lies_on_lines(plan->call, block) || block->columns * size < UNALIGNED_ROW_BYTES)
        run_lines(plan, *block);
    else if (block->output_stride[0] * size % OPF_CACHE_LINE == 0)
        run_trimmed(plan, block, 0, block->rows);
    else
        for (size_t row = 0; row < block->rows; row++)
            run_trimmed(plan, block, row, 1);
}
