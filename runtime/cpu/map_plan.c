/* Choosing a map's rows, and whether to tile and to stream. */
#include "core/walk.h"
#include "cpu/map.h"
#include "cpu/stream.h"

enum {
    /* The size at which a row's overhead stops showing. */
    LONG_ROW_BYTES = 2048,
    /* A tile is widened only while it would still be used this often. */
    TILE_USES = 8,
    /* What one step of the widest kernels covers. */
    VECTOR_BYTES = 128,
    TINY_PLANE = 16,
    PAGE_BYTES = 4096
};

/* 0 unless the kernel converts per-channel inputs. */
static size_t converted_columns(const opf_map_plan *plan) {
    return plan->call->op->cpu->tables[plan->level][plan->call->variant].tile_columns;
}

/* A whole number of periods, which is also whole cache lines if the tile has room for that. */
static size_t tiled_width(const opf_map_plan *plan, size_t period, size_t element_size) {
    const size_t most = opf_lesser(plan->tile_width, plan->elements / TILE_USES);
    /* A kernel loads a row's end first, and from memory it then waits once for each row. */
    const size_t wanted_bytes = plan->stream ? OPF_TILE_BYTES / 2 : LONG_ROW_BYTES;
    size_t width = period;
    while (width * 2 <= most &&
           (width * element_size < wanted_bytes || width * element_size % OPF_CACHE_LINE))
        width *= 2;
    return width;
}

/* Whether the rows, as they are, would waste much on their ends or on unaligned vectors. */
static bool has_poor_rows(const opf_map_plan *plan, size_t outer, size_t element_size) {
    const size_t bytes = plan->width * element_size;
    /* An all_reduce merges too little at a time to repay a tile that it can do without. */
    if (opf_traits_of(plan->call->op).reduces_ranks)
        return bytes < (plan->plane == 1 ? VECTOR_BYTES : 32);
    if (plan->plane == 1) {
        const bool is_whole_lines = bytes > VECTOR_BYTES && bytes % OPF_CACHE_LINE == 0;
        return outer >= 2 * TILE_USES && bytes < LONG_ROW_BYTES / 2 &&
               (!is_whole_lines || converted_columns(plan));
    }
    /* Filling a tile with planes is slow, so it must be used often, or save much. */
    if (plan->plane < TINY_PLANE || bytes < 32)
        return true;
    if (plan->plane >= 8 * TINY_PLANE || outer < 2 * TILE_USES)
        return false;
    /* Windows of a tile jump about in memory, which only a converting kernel can afford. */
    return plan->channels * bytes <= OPF_TILE_BYTES / 4 ||
           (converted_columns(plan) && plan->plane % TINY_PLANE != 0);
}

static void plan_tiles(opf_map_plan *plan, size_t tile_element_bytes, size_t element_size,
                       bool is_poor) {
    /* From memory, long rows matter more than a crowded L1 cache or a conversion. */
    const bool is_cached = !opf_outgrows_cache(plan->bytes);
    const size_t room = is_cached ? OPF_TILE_BYTES / 2 : OPF_TILE_BYTES;
    plan->tile_width = room / tile_element_bytes / OPF_CACHE_LINE * OPF_CACHE_LINE;
    if (is_cached && converted_columns(plan))
        plan->tile_width = opf_lesser(plan->tile_width, converted_columns(plan));
    const size_t width = tiled_width(plan, plan->channels * plan->plane, element_size);
    /* A tile lets rows start anywhere, so it also lines unaligned outputs up for streaming. */
    const bool aligns = plan->stream && width <= plan->tile_width;
    if (aligns || (width > plan->width && is_poor)) {
        plan->mode = OPF_TILED;
        plan->width = width;
    }
}

static void plan_channels(opf_map_plan *plan, size_t tile_element_bytes) {
    opf_channel_split split = opf_call_split(plan->call);
    if (split.channels == 1 && plan->call->op->layout.kind == OPF_LAYOUT_SENSITIVE)
        split = (opf_channel_split){1, 1, plan->elements}; /* only an op with a layout has by_row */
    const size_t element_size = plan->call->output_views[0].element_size;
    plan->channels = split.channels;
    plan->plane = split.inner;
    plan->mode = split.inner == 1 ? OPF_BY_COLUMN : OPF_BY_ROW;
    plan->width = split.inner == 1 ? split.channels : split.inner;
    const bool is_poor = has_poor_rows(plan, split.outer, element_size);
    if (!plan->walks && (is_poor || plan->stream))
        plan_tiles(plan, tile_element_bytes, element_size, is_poor);
}

/* A row is as long as the operands are dense, but stays within the row that the mode has. */
static void plan_walk(opf_map_plan *plan) {
    const opf_call *call = plan->call;
    int outer_rank = opf_least_outer_rank(call);
    if (plan->width < plan->elements) {
        const int least = opf_call_channel_axis(call) + (plan->mode == OPF_BY_ROW);
        outer_rank = outer_rank < least ? least : outer_rank;
    }
    const opf_tensor *primary = opf_primary_of(call);
    plan->outer_rank = outer_rank;
    plan->width = 1;
    for (int axis = outer_rank; axis < primary->rank; axis++)
        plan->width *= (size_t)primary->shape[axis];
}

/* A load waits for an earlier store to the same place in any page. If an output lies just ahead of
 * an input in that sense, each step waits for the last one's store, and another way may win. */
static bool stores_hold_up_loads(const opf_call *call) {
    for (size_t output = 0; output < call->op->output_count; output++)
        for (size_t input = 0; input < call->op->input_count; input++) {
            const opf_view *from = &call->input_views[input], *to = &call->output_views[output];
            const size_t ahead = ((uintptr_t)to->data - (uintptr_t)from->data) % PAGE_BYTES;
            if (from->elements == to->elements && from->element_size == to->element_size &&
                !call->op->inputs[input].per_channel && ahead > 0 && ahead < 2 * OPF_CACHE_LINE)
                return true;
        }
    return false;
}

static void plan_stores(opf_map_plan *plan, bool has_one_input) {
    static const opf_traffic ways[] = {{OPF_STORES_STREAMED, OPF_FETCH_STEADY},
                                       {OPF_STORES_CACHED, OPF_FETCH_STEADY},
                                       {OPF_STORES_IN_TURNS, OPF_FETCH_STEADY}};
    const opf_call *call = plan->call;
    /* More operands or more threads are in several places already. */
    const bool may_take_turns =
        has_one_input && call->op->output_count == 1 && opf_context_threads(call->context) == 1;
    opf_traffic way;
    plan->lap = opf_traffic_lap_begin(call, plan->bytes, stores_hold_up_loads(call), ways,
                                      may_take_turns ? 3 : 2, &way);
    plan->stream = way.stores != OPF_STORES_CACHED;
    plan->takes_turns = way.stores == OPF_STORES_IN_TURNS && may_take_turns;
    plan->writes_ahead = !plan->stream && way.fetch == OPF_FETCH_STEADY;
}

void opf_map_plan_fetches(opf_map_plan *plan, bool is_alone) {
    static const opf_traffic ways[] = {{OPF_STORES_CACHED, OPF_FETCH_LATE},
                                       {OPF_STORES_CACHED, OPF_FETCH_STEADY}};
    const opf_call *call = plan->call;
    if (!opf_ahead_for(plan->bytes / 2) || opf_outgrows_cache(plan->bytes) ||
        opf_has_output_in_place(call))
        return;
    opf_traffic way;
    plan->lap = opf_traffic_lap_begin(call, plan->bytes, 2U * plan->mode + is_alone, ways, 2, &way);
    plan->writes_ahead = way.fetch == OPF_FETCH_STEADY;
}

opf_status opf_map_plan_init(opf_map_plan *plan, const opf_call *call, opf_error *error) {
    const opf_op *op = call->op;
    const size_t elements = call->output_views[0].elements;
    size_t input_bytes = 0, output_bytes = 0, tile_element_bytes = 0;
    for (size_t i = 0; i < op->output_count; i++)
        output_bytes += elements * call->output_views[i].element_size;
    for (size_t i = 0; i < op->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        if (op->inputs[i].per_channel)
            tile_element_bytes += view->element_size;
        else if (!op->inputs[i].single)
            input_bytes += view->elements * view->element_size;
    }
    /* An initialiser of this size becomes a string instruction, which is slow to start. */
    plan->call = call;
    plan->mode = OPF_NO_CHANNELS;
    plan->elements = elements;
    plan->bytes = input_bytes + output_bytes;
    plan->channels = plan->plane = plan->tile_width = 0;
    plan->width = elements;
    plan->walks = opf_needs_walk(call);
    plan->stream = plan->takes_turns = plan->writes_ahead = false;
    plan->lap.race = NULL;
    OPF_TRY(opf_isa_level(&plan->level, error));
    if (opf_outgrows_cache(plan->bytes) && opf_traits_of(op).is_element_wise &&
        !opf_has_output_in_place(call))
        plan_stores(plan, input_bytes == output_bytes);
    if (tile_element_bytes && elements)
        plan_channels(plan, tile_element_bytes);
    if (plan->walks)
        plan_walk(plan);
    return OPF_OK;
}
