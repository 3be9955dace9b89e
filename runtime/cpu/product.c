/* Threads share the matrix's rows, and cut their parts into tiles. A tile meets all the vectors, so
 * it comes from memory once. */
#include "cpu/product.h"

#include "cpu/race.h"

#include <string.h>

enum { MOST_PARAMS = 16, ROWS = 0, VECTORS = 1 };

typedef struct product {
    const opf_call *call;
    const opf_row_kernels *kernels;
    size_t columns, sizes[2]; /* of ROWS and VECTORS */
    opf_distances steps[2];
    opf_walk matrices; /* the other axes */
    size_t tile_rows;
    size_t grouped_vectors; /* the rest go one at a time */
} product;

static bool is_vector(const product *p, size_t input) {
    return p->kernels->phases[0].vector_inputs >> input & 1;
}

static bool is_matrix(const product *p, size_t input) {
    return !is_vector(p, input) && opf_is_along_row(&p->call->op->inputs[input]);
}

/* Moves the longest axis on which those inputs repeat out of the walk. Without one, it has size 1.
 */
static void take_axis(product *p, int to, bool (*repeats)(const product *p, size_t input)) {
    opf_walk *walk = &p->matrices;
    int best = -1;
    for (int axis = 0; axis < walk->axes; axis++) {
        bool fits = best < 0 || walk->sizes[axis] > walk->sizes[best];
        for (size_t i = 0; i < p->call->op->input_count; i++)
            fits &= !repeats(p, i) || walk->steps[axis].input[i] == 0;
        best = fits ? axis : best;
    }
    p->sizes[to] = best < 0 ? 1 : walk->sizes[best];
    p->steps[to] = walk->steps[best < 0 ? 0 : best];
    if (best >= 0) {
        walk->rows /= walk->sizes[best];
        walk->sizes[best] = 1;
    }
}

/* The bytes of one row of those inputs. */
static size_t row_bytes(const product *p, bool (*counts)(const product *p, size_t input)) {
    size_t bytes = 0;
    for (size_t i = 0; i < p->call->op->input_count; i++)
        bytes += counts(p, i) ? p->columns * p->call->input_views[i].element_size : 0;
    return bytes;
}

/* Where one thread has got to. */
typedef struct cursor {
    const product *p;
    opf_distances start; /* of the matrix */
    opf_row_block block;
} cursor;

static void aim_inputs(cursor *c, const size_t *at) {
    const product *p = c->p;
    for (size_t i = 0; i < p->call->op->input_count; i++) {
        const opf_view *view = &p->call->input_views[i];
        const size_t index = c->start.input[i] + at[ROWS] * p->steps[ROWS].input[i] +
                             at[VECTORS] * p->steps[VECTORS].input[i];
        c->block.input[i] = view->data + index * view->element_size;
    }
}

static void aim_outputs(cursor *c, const size_t *at) {
    const product *p = c->p;
    for (size_t i = 0; i < p->call->op->output_count; i++) {
        const opf_view *view = &p->call->output_views[i];
        const size_t index = c->start.output[i] + at[ROWS] * p->steps[ROWS].output[i] +
                             at[VECTORS] * p->steps[VECTORS].output[i];
        c->block.output[i] = view->data + index * view->element_size;
    }
}

/* Each of the rows from `row` up to end, with that vector, leads a group whose members lie so many
 * rows or vectors apart. */
static void run_groups(cursor *c, opf_sum_group group, size_t apart, size_t row, size_t end,
                       size_t vector) {
    const product *p = c->p;
    opf_row_block *block = &c->block;
    const int axis = group == OPF_GROUP_OF_VECTORS ? VECTORS : ROWS;
    const size_t members = group == OPF_NO_GROUP ? 1 : OPF_GROUP_SUMS;
    block->group = group;
    for (size_t i = 0; i < p->call->op->input_count; i++)
        block->member_stride[i] = apart * p->steps[axis].input[i];
    for (; row < end; row += block->rows) {
        block->rows = opf_lesser(end - row, OPF_BATCH_ROWS);
        size_t at[2] = {[ROWS] = row, [VECTORS] = vector};
        for (size_t member = 0; member < members; member++, at[axis] += apart) {
            aim_inputs(c, at);
            aim_outputs(c, at);
            block->params = block->merged + member * block->merged_pitch;
            /* The first phase sums for all the members. */
            for (size_t i = member > 0; i < p->kernels->phase_count; i++)
                p->kernels->phases[i].run(block);
        }
    }
}

/* A lone vector meets the tile's four quarters at once. Neighbouring rows would be no stream that
 * the hardware's prefetchers know. */
static void run_tile(cursor *c, size_t row, size_t end) {
    const size_t quarter = (end - row) / OPF_GROUP_SUMS;
    size_t vector = 0;
    for (; vector < c->p->grouped_vectors; vector += OPF_GROUP_SUMS)
        run_groups(c, OPF_GROUP_OF_VECTORS, 1, row, end, vector);
    for (; vector < c->p->sizes[VECTORS]; vector++) {
        run_groups(c, OPF_GROUP_OF_ROWS, quarter, row, row + quarter, vector);
        run_groups(c, OPF_NO_GROUP, 0, row + OPF_GROUP_SUMS * quarter, end, vector);
    }
}

/* An item is a group's worth of one matrix's rows. */
static size_t items_in_matrix(const product *p) {
    return opf_divide_up(p->sizes[ROWS], OPF_GROUP_SUMS);
}

static void run_items(const void *job, size_t item, size_t end) {
    const product *p = job;
    _Alignas(OPF_CACHE_LINE) char params[OPF_GROUP_SUMS * MOST_PARAMS * OPF_PARAM_BYTES];
    cursor c;
    c.p = p;
    opf_row_block *block = &c.block;
    block->begin = block->outputs_ahead = 0;
    block->end = block->columns = p->columns;
    block->prefetches = false; /* groups always do, and the other rows are few */
    block->attrs = p->call->attrs;
    block->merged = params;
    block->merged_pitch = (size_t)p->kernels->param_count * OPF_PARAM_BYTES;
    memcpy(block->input_stride, p->steps[ROWS].input, sizeof block->input_stride);
    memcpy(block->output_stride, p->steps[ROWS].output, sizeof block->output_stride);
    /* Lanes past the last row are computed too, and stray subnormals would be slow. */
    memset(params, 0, OPF_GROUP_SUMS * block->merged_pitch);

    const size_t items = items_in_matrix(p);
    for (size_t matrix = item / items; item < end; item = ++matrix * items) {
        opf_walk_locate(&p->matrices, matrix, &c.start);
        const size_t last = opf_lesser((end - matrix * items) * OPF_GROUP_SUMS, p->sizes[ROWS]);
        for (size_t row = item % items * OPF_GROUP_SUMS; row < last; row += p->tile_rows)
            run_tile(&c, row, opf_lesser(row + p->tile_rows, last));
    }
}

static void plan_tiles(product *p, size_t matrix_row_bytes) {
    const size_t groups = opf_settled_tuning.near_bytes / 4 / OPF_GROUP_SUMS / matrix_row_bytes;
    p->tile_rows = p->sizes[VECTORS] > 1 ? OPF_GROUP_SUMS * (groups ? groups : 1) : p->sizes[ROWS];
    if (p->sizes[VECTORS] > 1 && p->tile_rows > OPF_BATCH_ROWS)
        p->tile_rows -= p->tile_rows % OPF_BATCH_ROWS;
    /* A group of vectors is read again for every row, which pays only from the L1 cache. */
    const bool fits = OPF_GROUP_SUMS * row_bytes(p, is_vector) <= opf_settled_tuning.small_bytes;
    p->grouped_vectors = fits ? p->sizes[VECTORS] / OPF_GROUP_SUMS * OPF_GROUP_SUMS : 0;
}

bool opf_run_product(const opf_call *call, const opf_walk *walk, int level) {
    product p;
    p.call = call;
    p.columns = walk->columns;
    p.kernels = &opf_kernels_for(call->op->cpu, call->variant, level, p.columns)->on_rows;
    if (!p.kernels->phases[0].vector_inputs || p.kernels->param_count > MOST_PARAMS)
        return false;
    memcpy(&p.matrices, walk, offsetof(opf_walk, steps) + (size_t)walk->axes * sizeof *walk->steps);
    take_axis(&p, ROWS, is_vector);
    take_axis(&p, VECTORS, is_matrix);
    const size_t matrix_row_bytes = row_bytes(&p, is_matrix), bytes = walk->rows * matrix_row_bytes;
    const size_t items = p.matrices.rows * items_in_matrix(&p);
    /* With too few rows to go round, threads do better on the plain way. */
    if (matrix_row_bytes == 0 || p.sizes[ROWS] < OPF_GROUP_SUMS ||
        items < opf_threads_for(call->context, bytes))
        return false;

    plan_tiles(&p, matrix_row_bytes);
    const opf_lap middling = opf_middling_lap_begin(call, bytes, p.sizes[VECTORS] > 1);
    opf_parallel_ranges(call->context, items, middling.way == OPF_MIDDLING_ALONE ? 0 : bytes,
                        run_items, &p);
    opf_lap_end(&middling);
    return true;
}
