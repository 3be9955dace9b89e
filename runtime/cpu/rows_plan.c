#include "core/row_order.h"
#include "cpu/rows.h"

enum {
    /* One stream from memory needs this much on its way to fill the bus. */
    FAR_AHEAD_BYTES = 8192,
    /* From an L2 cache, which is about this large, the hardware's own prefetchers do best. */
    NEAR_BYTES = 1 << 20,
    /* The next row, this one and what is kept of it should fit there together. */
    LONGEST_PREFETCHED_ROW = NEAR_BYTES / 4,
    /* How many cheap loops take as long as a costly one. */
    COSTLY_LOOP = 4
};

void opf_plan_batches(opf_rows_plan *p, int level) {
    const opf_call *call = p->call;
    const size_t columns = p->walk.columns;
    /* A padded vector is far faster than the scalar kernels. */
    const int narrowest = level > 0;
    p->kernels = opf_kernels_for(call->op->cpu, call->variant, level, columns);
    p->pads = columns > 0 && call->op->cpu->tables[narrowest][call->variant].lanes > columns;
    if (p->pads)
        p->kernels = &call->op->cpu->tables[narrowest][call->variant];
    const opf_row_kernels *kernels = &p->kernels->on_rows;
    const size_t lanes = p->kernels->lanes;

    size_t column_bytes = 0, read_bytes = 0, repeated_bytes = 0;
    p->bytes = p->loops = 0;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        p->bytes += view->elements * view->element_size;
        if (opf_is_along_row(&call->op->inputs[i])) {
            column_bytes += view->element_size;
            *(p->walk.steps[0].input[i] ? &read_bytes : &repeated_bytes) += view->element_size;
        }
    }
    for (size_t i = 0; i < call->op->output_count; i++) {
        const opf_view *view = &call->output_views[i];
        p->bytes += view->elements * view->element_size;
        column_bytes += opf_is_along_row(&call->op->outputs[i]) ? view->element_size : 0;
    }
    size_t effort = 0, merging = 0;
    for (size_t i = 0; i < kernels->phase_count; i++) {
        const opf_row_phase *phase = &kernels->phases[i];
        p->loops += phase->is_loop;
        merging += phase->join != NULL;
        effort += phase->is_costly ? COSTLY_LOOP : phase->is_loop;
    }
    p->work = p->bytes * (effort ? effort : 1);
    /* The rows that stream past would push a long repeated operand out of the L1 cache. */
    p->pairs = p->loops == 1 && merging && columns > OPF_LEAF_COLUMNS &&
               opf_outgrows_cache(p->bytes) && p->walk.axes == 1 &&
               columns * repeated_bytes > opf_settled_tuning.small_bytes / 2;

    p->kept_pitch = (columns + lanes - 1) & ~(lanes - 1);
    const size_t kept_bytes = p->kept_pitch * kernels->kept_count * p->kernels->sum_size;
    const size_t own_bytes = kept_bytes + (p->pads ? lanes * column_bytes : 0);
    /* What one loop has read or kept should still be in the L1 cache for the next. */
    const size_t held_bytes = own_bytes + (p->loops > 1 ? columns * read_bytes : 0);
    p->batch = opf_lesser(p->walk.rows, OPF_PARAM_BYTES / p->kernels->sum_size);
    p->batch = opf_lesser(p->batch, OPF_BATCH_ROWS);
    while (p->batch > 1 && p->batch * held_bytes > opf_settled_tuning.small_bytes / 2)
        p->batch /= 2;
    p->scratch_bytes = (size_t)kernels->param_count * OPF_PARAM_BYTES +
                       opf_divide_up(p->batch * own_bytes, OPF_CACHE_LINE) * OPF_CACHE_LINE;
}

/* In place, an output's lines have just been read, and streaming would save nothing. */
static bool may_stream(const opf_rows_plan *p) {
    const opf_call *call = p->call;
    bool stores_rows = false;
    uintptr_t bits = 0;
    for (size_t i = 0; i < call->op->output_count; i++) {
        const opf_view *view = &call->output_views[i];
        if (!opf_is_along_row(&call->op->outputs[i]))
            continue;
        stores_rows = true;
        bits |= (uintptr_t)view->data | p->walk.columns * view->element_size;
        for (int axis = 0; axis < p->walk.axes; axis++)
            bits |= p->walk.steps[axis].output[i] * view->element_size;
        for (size_t input = 0; input < call->op->input_count; input++)
            bits |= call->input_views[input].data == view->data;
    }
    return stores_rows && !p->pads && bits % OPF_CACHE_LINE == 0;
}

opf_lap opf_plan_row_stores(opf_rows_plan *p) {
    opf_lap lap = {.way = OPF_STORES_CACHED};
    if (opf_outgrows_cache(p->bytes) && may_stream(p)) {
        lap.way = opf_settled_tuning.stores;
        if (lap.way == OPF_TIMED)
            lap = opf_lap_begin(p->call, p->bytes, 0, OPF_STORES_IN_TURNS);
    }
    p->stream = lap.way != OPF_STORES_CACHED;
    return lap;
}

/* The first loop asks for what it is about to read. The later ones find their rows in the cache.
 * The second asks for the next batch if that must come from memory, or if it has time to spare;
 * then it also asks for the lines that the last will store to. */
void opf_plan_prefetches(const opf_rows_plan *p, const opf_row_phase *phase, size_t loop,
                         opf_row_block *block) {
    const bool is_large = opf_outgrows_cache(p->bytes);
    const bool fits_twice = p->walk.columns * p->kernels->sum_size <= LONGEST_PREFETCHED_ROW;
    const bool has_time = fits_twice && phase->is_costly && p->bytes >= NEAR_BYTES;
    const bool asks_for_next = has_time || (is_large && fits_twice && p->loops > 1);
    const size_t near =
        is_large && !asks_for_next ? FAR_AHEAD_BYTES / (p->pairs ? 2 : 1) : opf_ahead_for(p->bytes);
    block->prefetches =
        loop == 0 ? near > 0 && (is_large || p->bytes >= NEAR_BYTES) : loop == 1 && asks_for_next;
    block->output_ahead = has_time && !p->stream && opf_is_along_row(&p->call->op->outputs[0])
                              ? p->call->output_views[0].element_size
                              : 0;
    for (size_t i = 0; block->prefetches && i < p->call->op->input_count; i++) {
        const size_t stride = block->input_stride[i] * p->call->input_views[i].element_size;
        block->ahead[i] = loop == 0 ? near : block->rows * stride;
    }
}
