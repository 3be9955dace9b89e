/* Running the passes of a reduction, in the order that reduce_order.h fixes. */
#include "core/walk.h"
#include "core/workspace.h"
#include "cpu/gather.h"
#include "cpu/race.h"
#include "cpu/reduce_order.h"

enum {
    NARROW_STRIP_BYTES = 512,
    LARGEST_SUM = 16,
    FINISH_COLUMNS = OPF_STRIP_BYTES / LARGEST_SUM,
    STACK_BYTES = 8192
};

typedef struct pass {
    const opf_call *call;
    int level;
    bool is_alone; /* on the calling thread */
    size_t sum_size;
    opf_channel_split shape;
    const char *earlier_sums; /* what the pass reads; NULL for the call's inputs */
    char *sums;
    opf_pass_order order;
    size_t cut, cuts; /* a row is cut into strips or pieces of that many terms */
} pass;

static size_t term_size(const pass *p) {
    return p->earlier_sums ? p->sum_size : p->call->input_views[p->call->op->primary].element_size;
}

static size_t term_bytes(const pass *p) {
    return opf_split_elements(p->shape) * term_size(p);
}

static void plan_pass(pass *p) {
    opf_order_pass(p->shape, term_size(p), p->sum_size, &p->order);
    p->cut = p->order.along_rows ? p->order.piece : opf_shrunk(OPF_STRIP_BYTES, p->sum_size);
    p->cuts = opf_shrunk(p->order.width + p->cut - 1, p->cut);
}

static bool is_last(const pass *p) {
    return opf_pass_is_last(&p->order);
}

static const opf_cpu_kernels *kernels_of(const pass *p, size_t columns) {
    return opf_kernels_for(p->call->op->cpu, p->call->variant, p->level, columns);
}

static const opf_fold_kernels *folds_of(const pass *p, size_t columns) {
    const opf_cpu_kernels *kernels = kernels_of(p, columns);
    return p->earlier_sums ? &kernels->fold_sums : &kernels->fold_terms;
}

/* Points a block at rows of columns terms, which start stride apart. */
static inline void aim(const pass *p, size_t first_term, size_t rows, size_t columns, size_t stride,
                       opf_fold_block *block) {
    const opf_call *call = p->call;
    block->rows = rows;
    block->columns = columns;
    block->stride = stride;
    block->attrs = call->attrs;
    if (p->earlier_sums)
        block->input[0] = p->earlier_sums + first_term * p->sum_size;
    for (size_t i = 0; !p->earlier_sums && i < call->op->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        if (call->op->inputs[i].single)
            block->input[i] = view->data;
        else if (!call->op->inputs[i].per_channel)
            block->input[i] = rows ? view->data + first_term * view->element_size : NULL;
    }
}

static void fold(const pass *p, opf_fold_kernel *kernel, size_t first_term, size_t rows,
                 size_t columns, size_t stride, char *sums) {
    opf_fold_block block;
    aim(p, first_term, rows, columns, stride, &block);
    block.sums = sums;
    block.ahead = opf_ahead_for(term_bytes(p));
    kernel(&block);
}

/* Computes the outputs from a channel on, one for each column of terms. */
static inline void finish(const opf_call *call, opf_map_kernel *kernel, const opf_fold_block *terms,
                          size_t channel) {
    opf_map_block block;
    block.rows = 1;
    block.columns = terms->columns;
    block.stream = block.writes_ahead = false;
    block.attrs = call->attrs;
    block.terms = terms;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        if (call->op->inputs[i].per_channel)
            block.input[i] = view->data + channel * view->element_size;
        else if (call->op->inputs[i].single)
            block.input[i] = view->data;
        block.input_stride[i] = 0;
    }
    for (size_t i = 0; i < call->op->output_count; i++) {
        block.output[i] = call->output_views[i].data + channel * call->output_views[i].element_size;
        block.output_stride[i] = 0;
    }
    kernel(&block);
}

static void finish_sums(const pass *p, const char *sums, size_t channel, size_t count) {
    opf_fold_block terms;
    terms.rows = 1;
    terms.columns = terms.stride = count;
    terms.attrs = p->call->attrs;
    terms.input[0] = sums;
    finish(p->call, kernels_of(p, count)->fold_sums.finish, &terms, channel);
}

/* An item is one strip of one slab. With no rows at all, the kernel gives init. */
static void fold_columns(const void *job, size_t begin, size_t end) {
    const pass *p = job;
    for (size_t item = begin; item < end; item++) {
        const size_t slab = item / p->cuts, column = item % p->cuts * p->cut;
        const size_t row = opf_lesser(slab * OPF_SLAB_ROWS, p->order.rows);
        const size_t rows =
            slab < p->order.slabs ? opf_lesser(OPF_SLAB_ROWS, p->order.rows - row) : 1;
        const size_t width = slab < p->order.slabs ? p->order.width : p->order.rest;
        if (column < width)
            fold(p, folds_of(p, opf_lesser(p->cut, width - column))->columns,
                 row * p->order.width + column, rows, opf_lesser(p->cut, width - column),
                 p->order.width, p->sums + (slab * p->order.width + column) * p->sum_size);
    }
}

/* The last pass, whose sums go no further than the L1 cache, and which a single row
 * skips. An item is one strip. */
static void fold_columns_and_finish(const void *job, size_t begin, size_t end) {
    const pass *p = job;
    if (p->order.rows == 1) {
        const size_t channel = begin * FINISH_COLUMNS;
        opf_fold_block terms;
        aim(p, channel, p->order.rows, opf_lesser(end * FINISH_COLUMNS, p->order.width) - channel,
            p->order.width, &terms);
        finish(p->call, folds_of(p, terms.columns)->finish, &terms, channel);
        return;
    }
    _Alignas(OPF_CACHE_LINE) char sums[FINISH_COLUMNS * LARGEST_SUM];
    for (size_t channel = begin * FINISH_COLUMNS; begin < end; begin++, channel += FINISH_COLUMNS) {
        const size_t count = opf_lesser(FINISH_COLUMNS, p->order.width - channel);
        fold(p, folds_of(p, count)->columns, channel, p->order.rows, count, p->order.width, sums);
        finish_sums(p, sums, channel, count);
    }
}

/* What stays the same from one stretch of a row to the next. */
typedef struct row_folder {
    const pass *p;
    opf_fold_kernel *kernel;
    size_t lanes, terms;
    opf_fold_block block;
} row_folder;

/* Sums count adjacent stretches of length terms. The vector kernels read past a stretch's end, so
 * those at the end of the array are left to the scalar one. */
static inline void fold_stretches(row_folder *f, size_t count, size_t length, size_t first_term,
                                  size_t first_sum) {
    const pass *p = f->p;
    const size_t read = (length + f->lanes - 1) & ~(f->lanes - 1);
    size_t safe = count;
    while (safe && first_term + (safe - 1) * length + read > f->terms)
        safe--;
    char *sums = p->sums + first_sum * p->sum_size;
    aim(p, first_term, safe, length, length, &f->block);
    f->block.sums = sums;
    f->kernel(&f->block);
    if (safe < count)
        fold(p, folds_of(p, 1)->rows, first_term + safe * length, count - safe, length, length,
             sums + safe * p->sum_size);
}

/* An item is one piece of one row. */
static void fold_rows(const void *job, size_t begin, size_t end) {
    const pass *p = job;
    const size_t width = p->order.width;
    row_folder f;
    f.p = p;
    f.kernel = folds_of(p, SIZE_MAX)->rows;
    f.lanes = kernels_of(p, SIZE_MAX)->lanes;
    f.terms = p->order.rows * width;
    f.block.ahead = opf_ahead_for(term_bytes(p));
    if (p->cuts == 1) {
        fold_stretches(&f, end - begin, width, begin * width, begin);
        return;
    }
    const size_t whole_pieces = width / p->cut, rest = width % p->cut;
    size_t piece = begin % p->cuts, term = begin / p->cuts * width + piece * p->cut;
    for (size_t item = begin; item < end;) {
        const bool is_whole = piece < whole_pieces;
        const size_t count = is_whole ? opf_lesser(whole_pieces - piece, end - item) : 1;
        const size_t length = is_whole ? p->cut : rest;
        fold_stretches(&f, count, length, term, item);
        item += count;
        term += count * length;
        piece = piece + count == p->cuts ? 0 : piece + count;
    }
}

/* Columns are summed apart, so narrower strips give more threads work and the same bits. */
static void narrow_strips(pass *p, size_t bytes) {
    const size_t threads = opf_threads_for(p->call->context, bytes);
    if (p->order.slabs * p->cuts >= threads)
        return;
    const size_t narrowest = NARROW_STRIP_BYTES / term_size(p);
    const size_t each = opf_divide_up(p->order.width, opf_divide_up(threads, p->order.slabs));
    p->cut = opf_lesser(p->cut, opf_round_up(each, narrowest));
    p->cuts = opf_divide_up(p->order.width, p->cut);
}

static void run_pass(pass *p) {
    const opf_context *context = p->call->context;
    const size_t bytes = p->is_alone ? 0 : term_bytes(p);
    if (p->order.along_rows) {
        opf_parallel_ranges(context, p->order.rows * p->cuts, bytes, fold_rows, p);
        if (is_last(p))
            finish_sums(p, p->sums, 0, p->shape.channels);
    } else if (is_last(p)) {
        opf_parallel_ranges(context, opf_divide_up(p->order.width, FINISH_COLUMNS), bytes,
                            fold_columns_and_finish, p);
    } else {
        narrow_strips(p, bytes);
        opf_parallel_ranges(context, (p->order.slabs + (p->order.rest > 0)) * p->cuts, bytes,
                            fold_columns, p);
    }
}

/* Passes write to the two buffers in turn, and each writes less than the one before. */
static void run_passes(pass *p, char *buffers[2]) {
    for (size_t turn = 0;; turn++) {
        p->sums = buffers[turn % 2];
        run_pass(p);
        if (is_last(p))
            return;
        p->earlier_sums = p->sums;
        p->shape = p->order.next;
        plan_pass(p);
    }
}

static size_t sum_bytes(const pass *p) {
    const size_t bytes =
        is_last(p) && !p->order.along_rows ? 0 : opf_split_elements(p->order.next) * p->sum_size;
    return opf_round_up(bytes, OPF_CACHE_LINE);
}

static __attribute__((noinline)) opf_status run_planned(const opf_call *call, opf_error *error) {
    pass first;
    first.call = call;
    first.shape = opf_first_terms(call);
    first.earlier_sums = NULL;
    first.is_alone = false;
    OPF_TRY(opf_isa_level(&first.level, error));
    if (first.shape.channels == 0)
        return OPF_OK;
    first.sum_size = kernels_of(&first, 1)->sum_size;
    plan_pass(&first);

    size_t bytes = sum_bytes(&first);
    if (!is_last(&first)) {
        pass second = first;
        second.earlier_sums = "";
        second.shape = first.order.next;
        plan_pass(&second);
        bytes += sum_bytes(&second);
    }
    const size_t gathered = opf_needs_walk(call) ? opf_gathered_bytes(call) : 0;
    bytes += gathered;
    _Alignas(OPF_CACHE_LINE) char small[STACK_BYTES];
    char *scratch = bytes <= sizeof small ? small : opf_workspace_take(call->context, bytes);
    if (!scratch)
        return opf_lack_workspace(call->op->name, bytes, error);
    opf_call dense;
    if (gathered) {
        opf_gather_inputs(call, scratch + (bytes - gathered), &dense);
        first.call = &dense;
    }
    const opf_lap lap = opf_middling_lap_begin(call, term_bytes(&first), first.order.along_rows);
    first.is_alone = lap.way == OPF_MIDDLING_ALONE;
    run_passes(&first, (char *[]){scratch, scratch + sum_bytes(&first)});
    opf_lap_end(&lap);
    if (scratch != small)
        opf_workspace_return(call->context, scratch);
    return OPF_OK;
}

/* A call with one term for each of a few channels would spend half its time on a plan. */
opf_status opf_cpu_reduce(const opf_call *call, opf_error *error) {
    const opf_view *primary = &call->input_views[call->op->primary];
    const size_t columns = primary->elements;
    if (columns != call->output_views[0].elements || columns == 0 ||
        columns * primary->element_size >= 2 * OPF_BYTES_PER_THREAD || opf_needs_walk(call))
        return run_planned(call, error);
    pass only;
    only.call = call;
    only.earlier_sums = NULL;
    OPF_TRY(opf_isa_level(&only.level, error));
    opf_fold_block terms;
    aim(&only, 0, 1, columns, columns, &terms);
    finish(call, kernels_of(&only, columns)->fold_terms.finish, &terms, 0);
    return OPF_OK;
}
