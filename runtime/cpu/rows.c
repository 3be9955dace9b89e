/* Taking batches of rows through the phases of a kernel on rows. */
#include "core/row_order.h"
#include "core/walk.h"
#include "core/workspace.h"
#include "cpu/race.h"
#include "cpu/stream.h"

enum {
    STACK_SCRATCH_BYTES = 32768,
    /* One stream from memory needs this much on its way to fill the bus. */
    FAR_AHEAD_BYTES = 8192,
    /* From an L2 cache the hardware's own prefetchers do best, and no L2 is much larger than this.
     */
    NEAR_BYTES = 1 << 20,
    /* The next row, this one and what is kept of it should fit there together. */
    LONGEST_PREFETCHED_ROW = NEAR_BYTES / 4,
    /* The least that a thread takes of a long row. */
    LEAST_STRETCH = 4 * OPF_LEAF_COLUMNS
};

typedef struct plan {
    const opf_call *call;
    const opf_cpu_kernels *kernels;
    size_t loops;         /* how many phases go along the row */
    size_t bytes;         /* all that is read and written */
    size_t batch;         /* rows */
    size_t kept_pitch;    /* elements */
    size_t scratch_bytes; /* for a batch: its params, what it keeps, and its padded rows */
    bool pads;            /* rows are shorter than a vector, and so are worked on in a copy */
    bool stream;
    char *scratch; /* for each share of the rows; NULL if the stack will do */
    size_t shares;
    opf_walk walk;
} plan;

static bool is_along_row(const opf_operand_info *operand) {
    return !operand->per_row && !operand->single;
}

/* The operands of an empty row may have no address. */
static char *address(const opf_view *view, size_t index) {
    static char nowhere[OPF_CACHE_LINE];
    return view->elements ? view->data + index * view->element_size : nowhere;
}

static void begin_block(const plan *p, char *scratch, opf_row_block *block) {
    const opf_row_kernels *kernels = &p->kernels->on_rows;
    const size_t param_bytes = (size_t)kernels->param_count * OPF_PARAM_BYTES;
    block->columns = block->end = p->walk.columns;
    block->begin = 0;
    block->attrs = p->call->attrs;
    block->stream = p->stream;
    block->params = block->merged = scratch;
    block->kept = scratch + param_bytes;
    block->kept_pitch = p->kept_pitch;
    block->kept_stride = p->kept_pitch * kernels->kept_count;
    /* Lanes past the last row are computed too, and stray subnormals would be slow. */
    memset(scratch, 0, param_bytes);
}

/* Points the block at as many of the rows as make a batch. */
static void aim_block(const plan *p, size_t row, size_t end, opf_row_block *block) {
    const opf_call *call = p->call;
    opf_distances start;
    const size_t in_line = opf_walk_locate(&p->walk, row, &start);
    block->rows = opf_lesser(opf_lesser(in_line, end - row), p->batch);
    for (size_t i = 0; i < call->op->input_count; i++) {
        block->input[i] = address(&call->input_views[i], start.input[i]);
        block->input_stride[i] = p->walk.steps[0].input[i];
    }
    for (size_t i = 0; i < call->op->output_count; i++) {
        block->output[i] = address(&call->output_views[i], start.output[i]);
        block->output_stride[i] = p->walk.steps[0].output[i];
    }
}

/* The first loop asks for what it is about to read. The later ones find their rows in the cache.
 * The second asks for the next batch if that must come from memory, or if it has time to spare;
 * then it also asks for the lines that the last will store to. */
static void set_ahead(const plan *p, const opf_row_phase *phase, size_t loop,
                      opf_row_block *block) {
    const bool is_large = opf_outgrows_cache(p->bytes);
    const bool fits_twice = p->walk.columns * p->kernels->sum_size <= LONGEST_PREFETCHED_ROW;
    const bool has_time = fits_twice && phase->is_costly && p->bytes >= NEAR_BYTES;
    const bool asks_for_next = has_time || (is_large && fits_twice && p->loops > 1);
    const size_t near = is_large && !asks_for_next ? FAR_AHEAD_BYTES : opf_ahead_for(p->bytes);
    block->prefetches =
        loop == 0 ? near > 0 && (is_large || p->bytes >= NEAR_BYTES) : loop == 1 && asks_for_next;
    block->output_ahead = has_time && !p->stream && is_along_row(&p->call->op->outputs[0])
                              ? p->call->output_views[0].element_size
                              : 0;
    for (size_t i = 0; block->prefetches && i < p->call->op->input_count; i++) {
        const size_t stride = block->input_stride[i] * p->call->input_views[i].element_size;
        block->ahead[i] = loop == 0 ? near : block->rows * stride;
    }
}

static bool is_idle(const opf_row_phase *phase, const opf_row_block *block) {
    return block->columns == 0 && phase->is_loop && !phase->join;
}

static void run_phases(const plan *p, opf_row_block *block) {
    const opf_row_kernels *kernels = &p->kernels->on_rows;
    for (size_t i = 0, loops = 0; i < kernels->phase_count; i++) {
        const opf_row_phase *phase = &kernels->phases[i];
        if (phase->is_loop)
            set_ahead(p, phase, loops++, block);
        if (!is_idle(phase, block))
            phase->run(block);
    }
}

static void copy_rows(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t rows,
                      size_t bytes) {
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * to_pitch, from + row * from_pitch, bytes);
}

static void run_padded(const plan *p, const opf_row_block *block, char *room) {
    const opf_call *call = p->call;
    const size_t lanes = p->kernels->lanes, rows = block->rows, outputs = call->op->output_count;
    opf_row_block padded = *block;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const size_t size = call->input_views[i].element_size;
        if (!is_along_row(&call->op->inputs[i]))
            continue;
        const size_t copies = block->input_stride[i] ? rows : 1;
        memset(room, 0, copies * lanes * size);
        copy_rows(room, lanes * size, block->input[i], block->input_stride[i] * size, copies,
                  block->columns * size);
        padded.input[i] = room;
        padded.input_stride[i] = block->input_stride[i] ? lanes : 0;
        room += rows * lanes * size;
    }
    for (size_t i = 0; i < outputs; i++) {
        if (!is_along_row(&call->op->outputs[i]))
            continue;
        padded.output[i] = room;
        padded.output_stride[i] = lanes;
        room += rows * lanes * call->output_views[i].element_size;
    }
    run_phases(p, &padded);
    for (size_t i = 0; i < outputs; i++) {
        const size_t size = call->output_views[i].element_size;
        if (is_along_row(&call->op->outputs[i]))
            copy_rows(block->output[i], block->output_stride[i] * size, padded.output[i],
                      lanes * size, rows, block->columns * size);
    }
}

static void run_batches(const plan *p, size_t row, size_t end, char *scratch) {
    opf_row_block block;
    begin_block(p, scratch, &block);
    char *after_kept = (char *)block.kept + p->batch * block.kept_stride * p->kernels->sum_size;
    for (; row < end; row += block.rows) {
        aim_block(p, row, end, &block);
        if (p->pads)
            run_padded(p, &block, after_kept);
        else
            run_phases(p, &block);
    }
    if (p->stream)
        opf_end_streaming();
}

/* If it were inlined, a caller that also runs a task would hold two of these arrays. */
static __attribute__((noinline)) void run_on_stack(const void *job, size_t begin, size_t end) {
    _Alignas(OPF_CACHE_LINE) char scratch[STACK_SCRATCH_BYTES];
    run_batches(job, begin, end, scratch);
}

static void run_shares(const void *job, size_t begin, size_t end) {
    const plan *p = job;
    run_batches(p, opf_piece_start(p->walk.rows, p->shares, begin),
                opf_piece_start(p->walk.rows, p->shares, end),
                p->scratch + begin * p->scratch_bytes);
}

/* ---- One row, shared among threads */

typedef struct shared_loop {
    const plan *p;
    const opf_row_phase *phase;
    const opf_row_block *block;
    size_t stretch, stretches;
} shared_loop;

static void run_stretches(const void *job, size_t begin, size_t end) {
    const shared_loop *loop = job;
    opf_row_block part = *loop->block;
    for (size_t i = begin; i < end; i++) {
        part.begin = i * loop->stretch;
        part.end = i + 1 < loop->stretches ? part.begin + loop->stretch : part.columns;
        part.merged = part.params + i * loop->p->kernels->sum_size;
        loop->phase->run(&part);
    }
    if (part.stream)
        opf_end_streaming();
}

static void share_loop(const plan *p, const opf_row_phase *phase, opf_row_block *block,
                       size_t work) {
    set_ahead(p, phase, 0, block);
    shared_loop loop = {p, phase, block, LEAST_STRETCH, 0};
    while (opf_divide_up(block->columns, loop.stretch) * p->kernels->sum_size > OPF_PARAM_BYTES)
        loop.stretch *= 2;
    loop.stretches = opf_divide_up(block->columns, loop.stretch);
    /* The last vector that is stored must not reach back into another thread's columns. */
    if (!phase->join && (block->columns - 1) % loop.stretch + 1 < p->kernels->lanes)
        loop.stretches--;
    opf_parallel_ranges(p->call->context, loop.stretches, work, run_stretches, &loop);
    if (phase->join) {
        block->rows = loop.stretches;
        phase->join(block);
        block->rows = 1;
    }
}

static void share_each_row(const plan *p, size_t work) {
    const opf_row_kernels *kernels = &p->kernels->on_rows;
    opf_row_block block;
    begin_block(p, p->scratch, &block);
    for (size_t row = 0; row < p->walk.rows; row++) {
        aim_block(p, row, row + 1, &block);
        for (size_t i = 0; i < kernels->phase_count; i++) {
            if (kernels->phases[i].is_loop)
                share_loop(p, &kernels->phases[i], &block, work);
            else
                kernels->phases[i].run(&block);
        }
    }
}

/* ---- The plan */

static void plan_batches(plan *p, int level) {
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

    size_t column_bytes = 0, read_bytes = 0;
    p->bytes = p->loops = 0;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        p->bytes += view->elements * view->element_size;
        if (is_along_row(&call->op->inputs[i])) {
            column_bytes += view->element_size;
            read_bytes += p->walk.steps[0].input[i] ? view->element_size : 0;
        }
    }
    for (size_t i = 0; i < call->op->output_count; i++) {
        const opf_view *view = &call->output_views[i];
        p->bytes += view->elements * view->element_size;
        column_bytes += is_along_row(&call->op->outputs[i]) ? view->element_size : 0;
    }
    for (size_t i = 0; i < kernels->phase_count; i++)
        p->loops += kernels->phases[i].is_loop;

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
static bool may_stream(const plan *p) {
    const opf_call *call = p->call;
    bool stores_rows = false;
    uintptr_t bits = 0;
    for (size_t i = 0; i < call->op->output_count; i++) {
        const opf_view *view = &call->output_views[i];
        if (!is_along_row(&call->op->outputs[i]))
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

static opf_lap plan_stores(plan *p) {
    opf_lap lap = {.way = OPF_STORES_CACHED};
    if (opf_outgrows_cache(p->bytes) && may_stream(p)) {
        lap.way = opf_settled_tuning.stores;
        if (lap.way == OPF_TIMED)
            lap = opf_lap_begin(p->call, p->bytes, 0, OPF_STORES_IN_TURNS);
    }
    p->stream = lap.way != OPF_STORES_CACHED;
    return lap;
}

opf_status opf_cpu_rows(const opf_call *call, opf_error *error) {
    int level = 0;
    OPF_TRY(opf_isa_level(&level, error));
    plan p;
    p.call = call;
    opf_walk_init(&p.walk, call, opf_primary_of(call)->rank - 1);
    if (p.walk.rows == 0)
        return OPF_OK;
    plan_batches(&p, level);
    if (p.bytes == 0)
        return OPF_OK;

    /* Each loop is about as much work as a map's. */
    const size_t all_work = p.bytes * (p.loops ? p.loops : 1);
    const opf_lap middling = opf_middling_lap_begin(call, all_work, 0);
    const size_t work = middling.way == OPF_MIDDLING_ALONE ? 0 : all_work;
    const size_t threads = opf_threads_for(call->context, work);
    const bool shares_rows = p.walk.rows < threads && p.walk.columns >= 2 * LEAST_STRETCH &&
                             opf_threads_for(call->context, work / p.walk.rows) > p.walk.rows;
    p.shares = shares_rows ? 1 : opf_lesser(threads, p.walk.rows);
    p.scratch = NULL;
    if (shares_rows || p.scratch_bytes > STACK_SCRATCH_BYTES) {
        p.scratch = opf_workspace_take(call->context, p.shares * p.scratch_bytes);
        if (!p.scratch)
            return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED,
                            "%s: cannot allocate %zu bytes of workspace", call->op->name,
                            p.shares * p.scratch_bytes);
    }

    const opf_lap stores = plan_stores(&p);
    if (shares_rows)
        share_each_row(&p, work / p.walk.rows);
    else if (p.scratch)
        opf_parallel_ranges(call->context, p.shares, work, run_shares, &p);
    else
        opf_parallel_ranges(call->context, p.walk.rows, work, run_on_stack, &p);
    opf_lap_end(&stores);
    opf_lap_end(&middling);
    if (p.scratch)
        opf_workspace_return(call->context, p.scratch);
    return OPF_OK;
}
