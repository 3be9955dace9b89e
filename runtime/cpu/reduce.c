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
    /* Down the columns: a slab of rows makes one row of sums. Short rows are taken several at a
     * time, as one row of at least a page, so that each is a stream of its own to the prefetcher.
     */
    SLAB_ROWS = 128,
    WIDE_ROW_BYTES = 4096,
    NARROW_STRIP_BYTES = 512,

    /* Along the rows: each virtual lane takes this many terms of a piece. */
    PIECE_TERMS = 32,
    /* Shorter planes are first merged across outer, where there is no horizontal step to pay. */
    LONG_PLANE = 512,
    /* So are the planes of a tensor too large for the cache, which several streams read faster. */
    UNCACHED_BYTES = 16 << 20,

    LARGEST_SUM = 16,
    FINISH_COLUMNS = OPF_STRIP_BYTES / LARGEST_SUM,
    STACK_BYTES = 8192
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
    size_t slabs, rest; /* down the columns; the terms after the last whole row are one more slab */
    size_t cut, cuts;   /* a row is cut into strips or pieces of that many terms */
    opf_channel_split next;
} pass;

static size_t elements_of(opf_channel_split shape) {
    return shape.outer * shape.channels * shape.inner;
}

static size_t term_size(const pass *p) {
    return p->earlier_sums ? p->sum_size : p->call->input_views[p->call->op->primary].element_size;
}

/* For a power of two. A real division would be a tenth of a small call. */
static size_t shrunk(size_t count, size_t power) {
    return count >> __builtin_ctzll(power);
}

static void plan_pass(pass *p) {
    const opf_channel_split shape = p->shape;
    const bool is_uncached =
        shape.outer >= 32 && elements_of(shape) * term_size(p) >= UNCACHED_BYTES;
    p->along_rows = shape.inner < LONG_PLANE ? shape.inner > 1 && shape.outer < 4 : !is_uncached;
    if (p->along_rows) {
        p->rows = shape.outer * shape.channels;
        p->width = shape.inner;
        p->cut = shrunk(OPF_VIRTUAL_BYTES, p->sum_size) * PIECE_TERMS;
        p->cuts = shrunk(p->width + p->cut - 1, p->cut);
        p->next = (opf_channel_split){shape.outer, shape.channels, p->cuts};
        return;
    }
    const size_t sample = shape.channels * shape.inner;
    size_t joined = 1;
    while (joined * sample * term_size(p) < WIDE_ROW_BYTES &&
           joined * 2 * OPF_GROUP_ROWS <= shape.outer)
        joined *= 2;
    p->rows = shrunk(shape.outer, joined);
    const size_t left_over = shape.outer - p->rows * joined;
    p->width = joined * sample;
    p->rest = left_over * sample;
    p->cut = shrunk(OPF_STRIP_BYTES, p->sum_size);
    p->cuts = shrunk(p->width + p->cut - 1, p->cut);
    p->slabs = p->rows ? opf_divide_up(p->rows, SLAB_ROWS) : 1;
    p->next = (opf_channel_split){p->slabs * joined + left_over, shape.channels, shape.inner};
}

static bool is_last(const pass *p) {
    return p->next.outer == 1 && p->next.inner == 1;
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
        if (!call->op->inputs[i].per_channel)
            block->input[i] = rows ? view->data + first_term * view->element_size : NULL;
    }
}

static void fold(const pass *p, opf_fold_kernel *kernel, size_t first_term, size_t rows,
                 size_t columns, size_t stride, char *sums) {
    opf_fold_block block;
    aim(p, first_term, rows, columns, stride, &block);
    block.sums = sums;
    kernel(&block);
}

/* Computes the outputs from a channel on, one for each column of terms. */
static inline void finish(const opf_call *call, opf_map_kernel *kernel, const opf_fold_block *terms,
                          size_t channel) {
    opf_map_block block;
    block.rows = 1;
    block.columns = terms->columns;
    block.stream = false;
    block.attrs = call->attrs;
    block.terms = terms;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        if (call->op->inputs[i].per_channel)
            block.input[i] = view->data + channel * view->element_size;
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
        const size_t row = opf_lesser(slab * SLAB_ROWS, p->rows);
        const size_t rows = slab < p->slabs ? opf_lesser(SLAB_ROWS, p->rows - row) : 1;
        const size_t width = slab < p->slabs ? p->width : p->rest;
        if (column < width)
            fold(p, folds_of(p, opf_lesser(p->cut, width - column))->columns,
                 row * p->width + column, rows, opf_lesser(p->cut, width - column), p->width,
                 p->sums + (slab * p->width + column) * p->sum_size);
    }
}

/* The last pass, whose sums go no further than the L1 cache, and which a single row
 * skips. An item is one strip. */
static void fold_columns_and_finish(const void *job, size_t begin, size_t end) {
    const pass *p = job;
    if (p->rows == 1) {
        const size_t channel = begin * FINISH_COLUMNS;
        opf_fold_block terms;
        aim(p, channel, p->rows, opf_lesser(end * FINISH_COLUMNS, p->width) - channel, p->width,
            &terms);
        finish(p->call, folds_of(p, terms.columns)->finish, &terms, channel);
        return;
    }
    _Alignas(OPF_CACHE_LINE) char sums[FINISH_COLUMNS * LARGEST_SUM];
    for (size_t channel = begin * FINISH_COLUMNS; begin < end; begin++, channel += FINISH_COLUMNS) {
        const size_t count = opf_lesser(FINISH_COLUMNS, p->width - channel);
        fold(p, folds_of(p, count)->columns, channel, p->rows, count, p->width, sums);
        finish_sums(p, sums, channel, count);
    }
}

/* Sums count adjacent stretches of length terms. The vector kernels read past a stretch's end, so
 * those at the end of the array are left to the scalar one. */
static void fold_stretches(const pass *p, size_t count, size_t length, size_t first_term,
                           size_t first_sum) {
    const size_t lanes = kernels_of(p, SIZE_MAX)->lanes;
    const size_t read = (length + lanes - 1) & ~(lanes - 1);
    const size_t available = p->rows * p->width - first_term;
    size_t safe = count;
    while (safe && (safe - 1) * length + read > available)
        safe--;
    char *sums = p->sums + first_sum * p->sum_size;
    fold(p, folds_of(p, SIZE_MAX)->rows, first_term, safe, length, length, sums);
    if (safe < count)
        fold(p, folds_of(p, 1)->rows, first_term + safe * length, count - safe, length, length,
             sums + safe * p->sum_size);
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
        const size_t count = is_whole ? opf_lesser(whole_pieces - piece, end - item) : 1;
        fold_stretches(p, count, is_whole ? p->cut : p->width % p->cut,
                       item / p->cuts * p->width + piece * p->cut, item);
        item += count;
    }
}

/* Columns are summed apart, so narrower strips give more threads work and the same bits. */
static void narrow_strips(pass *p, size_t bytes) {
    const size_t threads = opf_threads_for(p->call->context, bytes);
    if (p->slabs * p->cuts >= threads)
        return;
    const size_t narrowest = NARROW_STRIP_BYTES / term_size(p);
    const size_t each = opf_divide_up(p->width, opf_divide_up(threads, p->slabs));
    p->cut = opf_lesser(p->cut, opf_divide_up(each, narrowest) * narrowest);
    p->cuts = opf_divide_up(p->width, p->cut);
}

static void run_pass(pass *p) {
    const opf_context *context = p->call->context;
    const size_t bytes = elements_of(p->shape) * term_size(p);
    if (p->along_rows) {
        opf_parallel_ranges(context, p->rows * p->cuts, bytes, fold_rows, p);
        if (is_last(p))
            finish_sums(p, p->sums, 0, p->shape.channels);
    } else if (is_last(p)) {
        opf_parallel_ranges(context, opf_divide_up(p->width, FINISH_COLUMNS), bytes,
                            fold_columns_and_finish, p);
    } else {
        narrow_strips(p, bytes);
        opf_parallel_ranges(context, (p->slabs + (p->rest > 0)) * p->cuts, bytes, fold_columns, p);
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
        p->shape = p->next;
        plan_pass(p);
    }
}

static size_t sum_bytes(const pass *p) {
    const size_t bytes = is_last(p) && !p->along_rows ? 0 : elements_of(p->next) * p->sum_size;
    return opf_divide_up(bytes, OPF_CACHE_LINE) * OPF_CACHE_LINE;
}

opf_status opf_cpu_reduce(const opf_call *call, opf_error *error) {
    pass first;
    first.call = call;
    first.shape = opf_call_split(call);
    first.earlier_sums = NULL;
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
