#include "core/row_order.h"
#include "cpu/rows.h"

enum {
    /* One stream from memory needs this much on its way to fill the bus. */
    FAR_AHEAD_BYTES = 8192,
    /* How many cheap loops take as long as a costly one. */
    COSTLY_LOOP = 4
};

/* A padded vector is far faster than the scalar kernels. */
static void choose_kernels(opf_rows_plan *p, int level) {
    const opf_call *call = p->call;
    const size_t columns = p->walk.columns;
    const opf_cpu_kernels *narrowest = &call->op->cpu->tables[level > 0][call->variant];
    p->pads = columns > 0 && narrowest->lanes > columns;
    p->kernels =
        p->pads ? narrowest : opf_kernels_for(call->op->cpu, call->variant, level, columns);
}

/* The bytes of one column: in all the operands, and in the inputs that differ from row to row. */
typedef struct column_bytes {
    size_t all, fresh;
} column_bytes;

static column_bytes weigh_operands(opf_rows_plan *p) {
    const opf_call *call = p->call;
    column_bytes column = {0, 0};
    p->bytes = 0;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        const size_t size = opf_is_along_row(&call->op->inputs[i]) ? view->element_size : 0;
        p->bytes += view->elements * view->element_size;
        column.all += size;
        column.fresh += p->walk.steps[0].input[i] ? size : 0;
    }
    for (size_t i = 0; i < call->op->output_count; i++) {
        const opf_view *view = &call->output_views[i];
        p->bytes += view->elements * view->element_size;
        column.all += opf_is_along_row(&call->op->outputs[i]) ? view->element_size : 0;
    }
    return column;
}

static void weigh_phases(opf_rows_plan *p) {
    const opf_row_kernels *kernels = &p->kernels->on_rows;
    size_t effort = 0;
    p->loops = 0;
    p->has_costly_loop = false;
    for (size_t i = 0; i < kernels->phase_count; i++) {
        const opf_row_phase *phase = &kernels->phases[i];
        p->loops += phase->is_loop;
        p->has_costly_loop |= phase->is_costly;
        effort += phase->is_costly ? COSTLY_LOOP : phase->is_loop;
    }
    p->work = p->bytes * (effort ? effort : 1);
}

static void size_batches(opf_rows_plan *p, column_bytes column) {
    const opf_row_kernels *kernels = &p->kernels->on_rows;
    const size_t columns = p->walk.columns, lanes = p->kernels->lanes;
    p->kept_pitch = (columns + lanes - 1) & ~(lanes - 1);
    const size_t kept_bytes = p->kept_pitch * kernels->kept_count * p->kernels->sum_size;
    const size_t own_bytes = kept_bytes + (p->pads ? lanes * column.all : 0);
    /* What one loop has read or kept should still be in the L1 cache for the next. */
    const size_t held_bytes = own_bytes + (p->loops > 1 ? columns * column.fresh : 0);
    p->batch = opf_lesser(p->walk.rows, OPF_PARAM_BYTES / p->kernels->sum_size);
    p->batch = opf_lesser(p->batch, OPF_BATCH_ROWS);
    while (p->batch > 1 && p->batch * held_bytes > opf_settled_tuning.small_bytes / 2)
        p->batch /= 2;
    p->scratch_bytes = (size_t)kernels->param_count * OPF_PARAM_BYTES +
                       opf_round_up(p->batch * own_bytes, OPF_CACHE_LINE);
}

/* The next row, this one and what is kept of it should be near together. */
static bool rows_fit(const opf_rows_plan *p) {
    return p->walk.columns * p->kernels->sum_size <= opf_settled_tuning.near_bytes / 4;
}

/* The first loop asks for what it is about to read, and the later ones find their rows in the
 * cache. Memory would then be idle in some loops and hold up others. So unless fetching is late,
 * the second also asks for the next batch, and the first or the last for the outputs' lines. A
 * costly loop has time for both in any case. */
static void plan_prefetches(opf_rows_plan *p, int fetch) {
    const bool is_large = opf_outgrows_cache(p->bytes);
    const bool is_near = !is_large && p->bytes < opf_settled_tuning.near_bytes;
    const bool is_long = p->loops > 2 && p->kernels->on_rows.sums; /* as a costly loop is */
    const bool may_spread = !is_near && rows_fit(p);
    const bool next_batch = may_spread && (fetch != OPF_FETCH_LATE || is_long) && p->loops > 1;
    const size_t ahead = is_near ? 0 : opf_ahead_for(p->bytes);
    p->prefetches[0] =
        (opf_row_prefetches){is_large && !next_batch ? FAR_AHEAD_BYTES : ahead, next_batch,
                             may_spread && fetch == OPF_FETCH_EARLY && !p->has_costly_loop};
    p->prefetches[1] = may_spread ? (opf_row_prefetches){ahead, 1, true} : p->prefetches[0];
}

/* The last loop keeps the way from memory busy: with the outputs' lines, or if it streams those,
 * with the next batch. Two batches then share the L1 cache with them. */
static void plan_steady_traffic(opf_rows_plan *p) {
    p->writes_ahead = !opf_has_output_in_place(p->call);
    p->batch = opf_divide_up(p->batch, 2);
    if (p->stream && p->prefetches[0].next_batch)
        p->prefetches[0].next_batch = p->loops - 1;
}

void opf_plan_batches(opf_rows_plan *p, int level) {
    choose_kernels(p, level);
    const column_bytes column = weigh_operands(p);
    weigh_phases(p);
    size_batches(p, column);
    p->stream = p->writes_ahead = false;
    plan_prefetches(p, opf_outgrows_cache(p->bytes) ? OPF_FETCH_EARLY : OPF_FETCH_LATE);
}

static bool may_stream(const opf_rows_plan *p) {
    const opf_call *call = p->call;
    bool stores_rows = false;
    uintptr_t bits = 0;
    for (size_t i = 0; i < call->op->output_count; i++) {
        const opf_view *view = &call->output_views[i];
        if (!opf_is_per_element(&call->op->outputs[i]))
            continue;
        stores_rows = true;
        bits |= (uintptr_t)view->data | p->walk.columns * view->element_size;
        for (int axis = 0; axis < p->walk.axes; axis++)
            bits |= p->walk.steps[axis].output[i] * view->element_size;
    }
    return stores_rows && !p->pads && bits % OPF_CACHE_LINE == 0 && !opf_has_output_in_place(call);
}

/* A large call skips the first. */
static const opf_traffic CACHED_WAYS[] = {{OPF_STORES_CACHED, OPF_FETCH_LATE},
                                          {OPF_STORES_CACHED, OPF_FETCH_EARLY},
                                          {OPF_STORES_CACHED, OPF_FETCH_STEADY}};
static const opf_traffic STREAMING_WAYS[] = {{OPF_STORES_STREAMED, OPF_FETCH_EARLY},
                                             {OPF_STORES_CACHED, OPF_FETCH_EARLY},
                                             {OPF_STORES_CACHED, OPF_FETCH_STEADY},
                                             {OPF_STORES_STREAMED, OPF_FETCH_STEADY}};

opf_lap opf_plan_row_stores(opf_rows_plan *p) {
    opf_traffic way = {OPF_STORES_CACHED, OPF_FETCH_LATE};
    opf_lap lap = {0};
    if (opf_outgrows_cache(p->bytes) && may_stream(p))
        lap = opf_traffic_lap_begin(p->call, p->bytes, 0, STREAMING_WAYS, 2, &way);
    p->stream = way.stores != OPF_STORES_CACHED;
    return lap;
}

opf_lap opf_plan_row_traffic(opf_rows_plan *p) {
    /* How much of the last cache is left to a call depends on all else that runs. */
    if (!opf_outgrows_cache(8 * p->bytes) || p->loops < 2 || p->has_costly_loop || !rows_fit(p))
        return opf_plan_row_stores(p);
    const bool is_large = opf_outgrows_cache(p->bytes), streams = is_large && may_stream(p);
    const opf_traffic *ways = streams ? STREAMING_WAYS : CACHED_WAYS + is_large;
    const unsigned detail = 2U * opf_has_output_in_place(p->call) + (p->shares > 1);
    opf_traffic way;
    const opf_lap lap =
        opf_traffic_lap_begin(p->call, p->bytes, detail, ways, streams ? 4 : 3 - is_large, &way);
    p->stream = way.stores != OPF_STORES_CACHED;
    plan_prefetches(p, way.fetch);
    if (way.fetch == OPF_FETCH_STEADY)
        plan_steady_traffic(p);
    return lap;
}
