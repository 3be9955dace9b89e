/* A map of one short row, as a token's is, which would spend a third of its time on a plan. */
#ifndef OPF_CPU_ONE_ROW_H
#define OPF_CPU_ONE_ROW_H

#include "core/call.h"
#include "cpu/kernel.h"
#include "cpu/parallel.h"
#include "cpu/tuning.h"

/* Returns false, having done nothing, for any other map. */
OPF_PER_OP bool opf_map_one_row(const opf_op *op, const opf_call *call, int level) {
    const size_t columns = call->output_views[0].elements;
    size_t column_bytes = 0;
    opf_map_block block;
    for (size_t i = 0; i < op->input_count; i++) {
        if (call->input_views[i].run != columns && !op->inputs[i].single)
            return false;
        block.input[i] = call->input_views[i].data;
        block.input_stride[i] = 0;
        column_bytes += op->inputs[i].single ? 0 : call->input_views[i].element_size;
    }
    for (size_t i = 0; i < op->output_count; i++) {
        if (call->output_views[i].run != columns)
            return false;
        block.output[i] = call->output_views[i].data;
        block.output_stride[i] = 0;
        column_bytes += call->output_views[i].element_size;
    }
    if (columns == 0 || columns * column_bytes >= 2 * OPF_BYTES_PER_THREAD)
        return false;
    block.rows = 1;
    block.columns = columns;
    block.stream = block.writes_ahead = false;
    block.ahead = opf_ahead_for(columns * column_bytes);
    block.attrs = call->attrs;
    opf_kernels_for(op->cpu, call->variant, level, columns)->by_column(&block);
    return true;
}

#endif
