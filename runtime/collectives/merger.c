#include "collectives/merger.h"

/* How far ahead a merge asks for its parts. Short messages lose by looking further. */
enum { AHEAD_BYTES = 1024 };

opf_status opf_merger_init(opf_merger *merger, const opf_collective *plan, opf_error *error) {
    const opf_call *call = merger->call = plan->merging;
    OPF_TRY(opf_isa_level(&merger->level, error));
    merger->part_size = opf_part_size(plan);
    merger->merged_size = opf_merged_size(plan, call->op->cpu->tables[0][call->variant].sum_size);
    merger->elements = plan->bytes >> __builtin_ctzll(merger->part_size);
    merger->is_bare = opf_merge_is_bare(call);
    return merger->is_bare ? OPF_OK : opf_map_plan_init(&merger->map, call, error);
}

opf_map_kernel *opf_set_up_merge(const opf_merger *merger, const void *const *parts, int ranks,
                                 void *result, size_t count, opf_map_block *block) {
    const opf_call *call = merger->call;
    block->rows = 1; /* an initialiser would cost a small call more than its arithmetic */
    block->columns = count;
    block->stream = block->writes_ahead = false;
    block->attrs = call->attrs;
    block->input[0] = parts[0];
    block->output[0] = result;
    block->input_stride[0] = block->output_stride[0] = 0;
    block->ahead = count * merger->part_size > AHEAD_BYTES ? AHEAD_BYTES : 0;
    block->parts = parts;
    block->part_count = (size_t)ranks;
    return opf_kernels_for(call->op->cpu, call->variant, merger->level, count)->by_column;
}

void opf_merge(const opf_merger *merger, const void *const *parts, int ranks, void *result,
               size_t first, size_t count) {
    if (merger->is_bare) {
        opf_map_block block;
        opf_set_up_merge(merger, parts, ranks, result, count, &block)(&block);
    } else {
        const opf_merge_parts merge = {parts, (size_t)ranks, result, first};
        opf_map_range(&merger->map, &merge, first, first + count);
    }
}

static void describe_finish(const opf_merger *merger, opf_call *call) {
    *call = *merger->call;
    call->input_views[0].element_size = merger->merged_size;
}

opf_status opf_finish_all(const opf_merger *merger, opf_context *context, char *merged,
                          opf_error *error) {
    opf_call call;
    describe_finish(merger, &call);
    call.context = context;
    call.input_views[0].data = merged;
    return opf_cpu_rows(&call, error);
}

void opf_finisher_init(opf_finisher *finisher, const opf_merger *merger, bool streams) {
    opf_rows_plan *rows = &finisher->rows;
    describe_finish(merger, &finisher->call);
    rows->call = &finisher->call;
    opf_walk_init(&rows->walk, rows->call, opf_primary_of(rows->call)->rank - 1);
    opf_plan_batches(rows, merger->level);
    rows->stream = streams;
}

void opf_finish_rows(opf_finisher *finisher, const char *merged, size_t first, size_t count,
                     char *scratch) {
    opf_view *view = &finisher->call.input_views[0];
    const size_t columns = finisher->rows.walk.columns;
    /* Where the whole value would start. Only these rows of it are read. */
    view->data = (char *)merged - first * view->element_size;
    opf_run_rows(&finisher->rows, first / columns, (first + count) / columns, scratch);
}
