/* Taking batches of rows through the phases of a kernel on rows. */
#include "cpu/rows.h"

#include "core/row_order.h"
#include "core/workspace.h"
#include "cpu/product.h"
#include "cpu/stream.h"

enum {
    STACK_SCRATCH_BYTES = 32768,
    /* The least of a row that a thread takes. */
    LEAST_STRETCH = 4 * OPF_LEAF_COLUMNS
};

/* The operands of an empty row may have no address. */
static char *address(const opf_view *view, size_t index) {
    static char nowhere[OPF_CACHE_LINE];
    return view->elements ? view->data + index * view->element_size : nowhere;
}

static void begin_block(const opf_rows_plan *p, char *scratch, opf_row_block *block) {
    const opf_row_kernels *kernels = &p->kernels->on_rows;
    const size_t param_bytes = (size_t)kernels->param_count * OPF_PARAM_BYTES;
    block->columns = block->end = p->walk.columns;
    block->begin = 0;
    block->group = OPF_NO_GROUP;
    block->attrs = p->call->attrs;
    block->stream = p->stream;
    block->writes_ahead = p->writes_ahead;
    block->params = block->merged = scratch;
    block->kept = scratch + param_bytes;
    block->kept_pitch = p->kept_pitch;
    block->kept_stride = p->kept_pitch * kernels->kept_count;
    block->sums = opf_sum_stack_in(p, scratch);
    /* Lanes past the last row are computed too, and stray subnormals would be slow. */
    memset(scratch, 0, param_bytes);
}

/* Points the block at as many of the rows as make a batch. */
static void aim_block(const opf_rows_plan *p, size_t row, size_t end, opf_row_block *block) {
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

/* In place, the lines come with the input. */
static size_t ask_for_outputs(const opf_call *call, opf_row_block *block) {
    size_t count = 0;
    for (size_t i = 0; i < call->op->output_count; i++) {
        const bool asks = opf_is_per_element(&call->op->outputs[i]) && !opf_is_in_place(call, i);
        block->output_sizes[i] = asks ? (uint8_t)call->output_views[i].element_size : 0;
        count = asks ? i + 1 : count;
    }
    return count;
}

/* The phase is that loop, counted from 0. */
static void aim_prefetches(const opf_rows_plan *p, const opf_row_phase *phase, size_t loop,
                           opf_row_block *block) {
    const opf_row_prefetches *plan = &p->prefetches[phase->is_costly];
    block->prefetches = loop == 0 ? plan->ahead > 0 : loop == plan->next_batch;
    const bool asks = plan->outputs && !p->stream && (loop == 0 || phase->is_costly);
    block->outputs_ahead = asks ? ask_for_outputs(p->call, block) : 0;
    for (size_t i = 0; block->prefetches && i < p->call->op->input_count; i++) {
        const size_t stride = block->input_stride[i] * p->call->input_views[i].element_size;
        block->ahead[i] = loop == 0 ? plan->ahead : block->rows * stride;
    }
}

static bool is_idle(const opf_row_phase *phase, const opf_row_block *block) {
    return block->columns == 0 && phase->is_loop && !phase->join;
}

static void run_phases(const opf_rows_plan *p, opf_row_block *block) {
    const opf_row_kernels *kernels = &p->kernels->on_rows;
    for (size_t i = 0, loops = 0; i < kernels->phase_count; i++) {
        const opf_row_phase *phase = &kernels->phases[i];
        if (phase->is_loop)
            aim_prefetches(p, phase, loops++, block);
        if (!is_idle(phase, block))
            phase->run(block);
    }
}

/* ---- Rows in stretches of 2^k leaves */

typedef struct cut_loop {
    const opf_rows_plan *p;
    const opf_row_phase *phase;
    const opf_row_block *block;
    size_t stretch, stretches;
} cut_loop;

static void run_stretches(const void *job, size_t begin, size_t end) {
    const cut_loop *loop = job;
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

/* Threads share the stretches of each loop along the block's one row. */
static void run_phases_in_stretches(const opf_rows_plan *p, opf_row_block *block, size_t work) {
    const opf_row_kernels *kernels = &p->kernels->on_rows;
    const size_t columns = block->columns;
    size_t stretch = LEAST_STRETCH;
    while (opf_divide_up(columns, stretch) * p->kernels->sum_size > OPF_PARAM_BYTES)
        stretch *= 2;
    for (size_t i = 0; i < kernels->phase_count; i++) {
        const opf_row_phase *phase = &kernels->phases[i];
        if (!phase->is_loop) {
            phase->run(block);
            continue;
        }
        aim_prefetches(p, phase, 0, block);
        cut_loop loop = {p, phase, block, stretch, opf_divide_up(columns, stretch)};
        /* The last vector that is stored must not reach back into another thread's columns. */
        if (!phase->join && (columns - 1) % stretch + 1 < p->kernels->lanes)
            loop.stretches--;
        opf_parallel_ranges(p->call->context, loop.stretches, work, run_stretches, &loop);
        if (phase->join)
            phase->join(block, loop.stretches);
    }
}

/* ---- Batches */

static void copy_rows(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t rows,
                      size_t bytes) {
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * to_pitch, from + row * from_pitch, bytes);
}

static void run_padded(const opf_rows_plan *p, const opf_row_block *block, char *room) {
    const opf_call *call = p->call;
    const size_t lanes = p->kernels->lanes, rows = block->rows, outputs = call->op->output_count;
    opf_row_block padded = *block;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const size_t size = call->input_views[i].element_size;
        if (!opf_is_along_row(&call->op->inputs[i]))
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
        if (!opf_is_per_element(&call->op->outputs[i]))
            continue;
        padded.output[i] = room;
        padded.output_stride[i] = lanes;
        room += rows * lanes * call->output_views[i].element_size;
    }
    run_phases(p, &padded);
    for (size_t i = 0; i < outputs; i++) {
        const size_t size = call->output_views[i].element_size;
        if (opf_is_per_element(&call->op->outputs[i]))
            copy_rows(block->output[i], block->output_stride[i] * size, padded.output[i],
                      lanes * size, rows, block->columns * size);
    }
}

void opf_run_rows(const opf_rows_plan *p, size_t row, size_t end, char *scratch) {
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
    opf_run_rows(job, begin, end, scratch);
}

static void run_shares(const void *job, size_t begin, size_t end) {
    const opf_rows_plan *p = job;
    opf_run_rows(p, opf_piece_start(p->walk.rows, p->shares, begin),
                 opf_piece_start(p->walk.rows, p->shares, end),
                 p->scratch + begin * p->scratch_bytes);
}

static void share_each_row(const opf_rows_plan *p, size_t work) {
    opf_row_block block;
    begin_block(p, p->scratch, &block);
    for (size_t row = 0; row < p->walk.rows; row++) {
        aim_block(p, row, row + 1, &block);
        run_phases_in_stretches(p, &block, work);
    }
}

opf_status opf_cpu_rows(const opf_call *call, opf_error *error) {
    int level = 0;
    OPF_TRY(opf_isa_level(&level, error));
    opf_rows_plan p;
    p.call = call;
    opf_walk_init(&p.walk, call, opf_primary_of(call)->rank - 1);
    if (p.walk.rows == 0 || opf_run_product(call, &p.walk, level))
        return OPF_OK;
    opf_plan_batches(&p, level);
    if (p.bytes == 0)
        return OPF_OK;

    const opf_lap middling = opf_middling_lap_begin(call, p.work, 0);
    const size_t work = middling.way == OPF_MIDDLING_ALONE ? 0 : p.work;
    const size_t threads = opf_threads_for(call->context, work);
    const bool shares_rows = p.walk.rows < threads && p.walk.columns >= 2 * LEAST_STRETCH &&
                             opf_threads_for(call->context, work / p.walk.rows) > p.walk.rows;
    p.shares = shares_rows ? 1 : opf_lesser(threads, p.walk.rows);
    p.scratch = NULL;
    if (shares_rows || p.scratch_bytes > STACK_SCRATCH_BYTES) {
        p.scratch = opf_workspace_take(call->context, p.shares * p.scratch_bytes);
        if (!p.scratch)
            return opf_lack_workspace(call->op->name, p.shares * p.scratch_bytes, error);
    }

    const opf_lap traffic = opf_plan_row_traffic(&p);
    if (shares_rows)
        share_each_row(&p, work / p.walk.rows);
    else if (p.scratch)
        opf_parallel_ranges(call->context, p.shares, work, run_shares, &p);
    else
        opf_parallel_ranges(call->context, p.walk.rows, work, run_on_stack, &p);
    opf_lap_end(&traffic);
    opf_lap_end(&middling);
    if (p.scratch)
        opf_workspace_return(call->context, p.scratch);
    return OPF_OK;
}
