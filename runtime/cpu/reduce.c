/* The order of a reduction. It is a series of passes, each of which shrinks an [outer, channels,
 * inner] array of terms to a smaller one of partial sums, until one sum per channel is left.
 *
 * Every choice here follows from the shape and the types alone, never from the instruction set or
 * the thread count, so all give the same bits. No chain of merges is longer than 32, which bounds
 * the rounding error. Changing a constant changes results. */
#include "core/call.h"
#include "core/workspace.h"
#include "cpu/kernel.h"
#include "cpu/parallel.h"

enum {
    /* Down the columns: a kernel call merges a group of rows, and a slab of groups makes one row of
     * sums. Short rows are taken several at a time, as one row of at least a page, so that each row
     * of a group is a stream of its own to the prefetcher. */
    SLAB_ROWS = 128,
    WIDE_ROW_BYTES = 4096,
    STRIP_BYTES = 8192, /* columns per task, so that their sums stay in the first-level cache */

    /* Along the rows: each virtual lane takes this many terms of a piece. */
    PIECE_TERMS = 32,
    /* Shorter planes are first merged across outer, where there is no horizontal step to pay. */
    LONG_PLANE = 512,

    STACK_BYTES = 16384
};

typedef struct pass {
    const opf_call *call;
    int level;
    size_t sum_size;
    opf_channel_split shape;
    const char *earlier_sums; /* what the pass reads; NULL for the call's inputs */
    char *sums;

    bool along_rows;
    size_t rows, width; /* the terms, as a matrix */
    size_t rest;        /* down the columns: terms after the last whole row */
    size_t cut, cuts;   /* a row is cut into strips or pieces of that many terms */
    opf_channel_split next;
} pass;

static size_t elements_of(opf_channel_split shape) {
    return shape.outer * shape.channels * shape.inner;
}

static size_t term_size(const pass *p) {
    return p->earlier_sums ? p->sum_size : p->call->input_views[p->call->op->primary].element_size;
}

static void plan_pass(pass *p) {
    const opf_channel_split shape = p->shape;
    p->along_rows = shape.inner >= LONG_PLANE || (shape.inner > 1 && shape.outer < 4);
    if (p->along_rows) {
        p->rows = shape.outer * shape.channels;
        p->width = shape.inner;
        p->cut = OPF_VIRTUAL_BYTES / p->sum_size * PIECE_TERMS;
        p->cuts = opf_divide_up(p->width, p->cut);
        p->next = (opf_channel_split){shape.outer, shape.channels, p->cuts};
        return;
    }
    const size_t sample = shape.channels * shape.inner;
    size_t joined = 1;
    while (joined * sample * term_size(p) < WIDE_ROW_BYTES &&
           joined * 2 * OPF_GROUP_ROWS <= shape.outer)
        joined *= 2;
    p->rows = shape.outer / joined;
    p->width = joined * sample;
    p->rest = shape.outer % joined * sample;
    p->cut = STRIP_BYTES / term_size(p);
    p->cuts = opf_divide_up(p->width, p->cut);
    const size_t slabs = p->rows ? opf_divide_up(p->rows, SLAB_ROWS) : 1;
    p->next = (opf_channel_split){slabs * joined, shape.channels, shape.inner};
}

static const opf_cpu_kernels *kernels_of(const pass *p, size_t columns) {
    return opf_kernels_for(p->call->op->cpu, p->call->variant, p->level, columns);
}

static const opf_fold_kernels *folds_of(const pass *p, size_t columns) {
    const opf_cpu_kernels *kernels = kernels_of(p, columns);
    return p->earlier_sums ? &kernels->fold_sums : &kernels->fold_terms;
}

static void fold(const pass *p, opf_fold_kernel *kernel, opf_fold_block *block, size_t first_term,
                 size_t first_sum) {
    const opf_call *call = p->call;
    if (p->earlier_sums)
        block->input[0] = p->earlier_sums + first_term * p->sum_size;
    for (size_t i = 0; !p->earlier_sums && i < call->op->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        if (!call->op->inputs[i].per_channel && view->elements)
            block->input[i] = view->data + first_term * view->element_size;
    }
    block->attrs = call->attrs;
    block->sums = p->sums + first_sum * p->sum_size;
    kernel(block);
}

/* An item is one strip of one slab. */
static void fold_columns(const void *job, size_t begin, size_t end) {
    const pass *p = job;
    for (size_t item = begin; item < end; item++) {
        const size_t slab = item / p->cuts, column = item % p->cuts * p->cut;
        const size_t first_sum = slab * p->width + column;
        const size_t last_row = opf_min((slab + 1) * SLAB_ROWS, p->rows);
        opf_fold_block block = {.columns = opf_min(p->cut, p->width - column), .stride = p->width};
        opf_fold_kernel *kernel = folds_of(p, block.columns)->columns;
        size_t row = slab * SLAB_ROWS;
        do { /* once even with no rows, which gives init */
            block.rows = opf_min(OPF_GROUP_ROWS, last_row - row);
            fold(p, kernel, &block, row * p->width + column, first_sum);
            block.accumulate = true;
            row += block.rows;
        } while (row < last_row);
        if (last_row == p->rows && column < p->rest) {
            block.rows = 1;
            block.columns = opf_min(block.columns, p->rest - column);
            fold(p, folds_of(p, block.columns)->columns, &block, row * p->width + column,
                 first_sum);
        }
    }
}

/* Sums count adjacent stretches of length terms. The vector kernels read past a stretch's end, so
 * those at the end of the array are left to the scalar one. */
static void fold_stretches(const pass *p, size_t count, size_t length, size_t first_term,
                           size_t first_sum) {
    const size_t lanes = kernels_of(p, SIZE_MAX)->lanes;
    const size_t read = (length + lanes - 1) & ~(lanes - 1);
    const size_t available = p->rows * p->width - first_term;
    opf_fold_block block = {.rows = count, .columns = length, .stride = length};
    while (block.rows && (block.rows - 1) * length + read > available)
        block.rows--;
    fold(p, folds_of(p, SIZE_MAX)->rows, &block, first_term, first_sum);

    const size_t done = block.rows;
    block.rows = count - done;
    if (block.rows)
        fold(p, folds_of(p, 1)->rows, &block, first_term + done * length, first_sum + done);
}

/* An item is one piece of one row. */
static void fold_rows(const void *job, size_t begin, size_t end) {
    const pass *p = job;
    if (p->cuts == 1) {
        fold_stretches(p, end - begin, p->width, begin * p->width, begin);
        return;
    }
    const size_t whole_pieces = p->width / p->cut;
    for (size_t item = begin; item < end;) {
        const size_t piece = item % p->cuts;
        const bool is_whole = piece < whole_pieces;
        const size_t count = is_whole ? opf_min(whole_pieces - piece, end - item) : 1;
        fold_stretches(p, count, is_whole ? p->cut : p->width % p->cut,
                       item / p->cuts * p->width + piece * p->cut, item);
        item += count;
    }
}

static void run_pass(const pass *p) {
    const size_t bytes = elements_of(p->shape) * term_size(p);
    const size_t bands = p->along_rows ? p->rows : elements_of(p->next) / p->width;
    opf_parallel_ranges(p->call->context, bands * p->cuts, bytes,
                        p->along_rows ? fold_rows : fold_columns, p);
}

static void finish(const pass *p) {
    const opf_call *call = p->call;
    opf_map_block block;
    block.rows = 1;
    block.columns = p->shape.channels;
    block.stream = false;
    block.attrs = call->attrs;
    for (size_t i = 0; i < call->op->input_count; i++) {
        block.input[i] = i == call->op->primary ? p->sums : call->input_views[i].data;
        block.input_stride[i] = 0;
    }
    for (size_t i = 0; i < call->op->output_count; i++) {
        block.output[i] = call->output_views[i].data;
        block.output_stride[i] = 0;
    }
    kernels_of(p, block.columns)->by_column(&block);
}

static bool is_last(const pass *p) {
    return p->next.outer == 1 && p->next.inner == 1;
}

/* Passes write to the two buffers in turn, and each writes less than the one before. */
static void run_passes(pass *p, char *buffers[2]) {
    for (size_t turn = 0;; turn++) {
        p->sums = buffers[turn % 2];
        run_pass(p);
        if (is_last(p))
            break;
        p->earlier_sums = p->sums;
        p->shape = p->next;
        plan_pass(p);
    }
    finish(p);
}

static size_t sum_bytes(const pass *p) {
    return opf_divide_up(elements_of(p->next) * p->sum_size, OPF_CACHE_LINE) * OPF_CACHE_LINE;
}

opf_status opf_cpu_reduce(const opf_call *call, opf_error *error) {
    pass first = {.call = call, .shape = opf_call_split(call)};
    OPF_TRY(opf_isa_level(&first.level, error));
    if (first.shape.channels == 0)
        return OPF_OK;
    if (elements_of(first.shape) == 0)
        first.shape = (opf_channel_split){0, first.shape.channels, 1};
    first.sum_size = kernels_of(&first, 1)->sum_size;
    plan_pass(&first);

    size_t bytes = sum_bytes(&first);
    if (!is_last(&first)) {
        pass second = first;
        second.earlier_sums = "";
        second.shape = first.next;
        plan_pass(&second);
        bytes += sum_bytes(&second);
    }
    _Alignas(OPF_CACHE_LINE) char small[STACK_BYTES];
    char *scratch = bytes <= sizeof small ? small : opf_workspace_take(call->context, bytes);
    if (!scratch)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "%s: cannot allocate %zu bytes of workspace",
                        call->op->name, bytes);
    run_passes(&first, (char *[]){scratch, scratch + sum_bytes(&first)});
    if (scratch != small)
        opf_workspace_return(call->context, scratch);
    return OPF_OK;
}
