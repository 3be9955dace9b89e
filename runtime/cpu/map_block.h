/* Running one block of a map. */
#ifndef OPF_CPU_MAP_BLOCK_H
#define OPF_CPU_MAP_BLOCK_H

#include "cpu/map.h"
#include "cpu/parallel.h"

static inline opf_map_kernel *opf_kernel_of_block(const opf_map_plan *plan,
                                                  const opf_map_block *block) {
    enum { WIDENED_ROWS = 6 }; /* converting per-channel inputs ahead pays from this many on */
    const opf_cpu_kernels *kernels =
        opf_kernels_for(plan->call->op->cpu, plan->call->variant, plan->level, block->columns);
    if (plan->mode == OPF_BY_ROW)
        return kernels->by_row;
    const bool is_tile = block->rows >= WIDENED_ROWS && block->columns <= kernels->tile_columns &&
                         block->rows_share_channels;
    return is_tile ? kernels->by_tile : kernels->by_column;
}

/* Whether an input gives one value to a whole row. */
static inline bool opf_is_fixed_in_row(const opf_map_plan *plan, size_t input) {
    const opf_operand_info *info = &plan->call->op->inputs[input];
    return info->single || (info->per_channel && plan->mode == OPF_BY_ROW);
}

/* How many elements of the first output lie before a cache line starts. */
static inline size_t opf_lead_to_line(const opf_call *call, const void *output) {
    return opf_bytes_before_line(output) / call->output_views[0].element_size;
}

/* Streams as much of the block as lies on whole cache lines. */
void opf_stream_block(const opf_map_plan *plan, opf_map_block *block);

static inline void opf_run_block(const opf_map_plan *plan, opf_map_block *block) {
    block->stream = false;
    block->writes_ahead = plan->writes_ahead;
    if (plan->stream)
        opf_stream_block(plan, block);
    else
        opf_kernel_of_block(plan, block)(block);
}

#endif
