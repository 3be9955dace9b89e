/* Transpose. If the last axis stays last, whole rows are copied. Otherwise the plane of the input's
 * last axis and the output's is cut into tiles that fit the cache, and those into squares that are
 * turned in registers. */
#include "cpu/native/transpose.h"

#include "cpu/parallel.h"

#include <string.h>

enum { INPUT_X, INPUT_PERM };
enum { VECTOR_BYTES = 16, TILE_BYTES = 16 * 1024, TILE_ROW_BYTES = 256, PIECE_BYTES = 64 * 1024 };

void opf_axis_walk_of(const opf_call *call, opf_axis_walk *walk) {
    const opf_tensor *x = call->inputs[INPUT_X];
    size_t strides[OPF_MAX_RANK], stride = 1;
    for (int axis = x->rank - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride *= (size_t)x->shape[axis];
    }
    int last = 0;
    walk->sizes[0] = walk->from_strides[0] = 1;
    for (int i = 0; i < x->rank; i++) {
        const int64_t axis = opf_index_at(call->inputs[INPUT_PERM], (size_t)i);
        const size_t size = (size_t)x->shape[axis];
        if (size == 1)
            continue;
        if (walk->sizes[last] > 1 && walk->from_strides[last] != size * strides[axis])
            walk->sizes[++last] = 1;
        walk->sizes[last] *= size;
        walk->from_strides[last] = strides[axis];
    }
    walk->rank = last + 1;
    walk->along = last;
    stride = 1;
    for (int axis = last; axis >= 0; axis--) {
        walk->to_strides[axis] = stride;
        stride *= walk->sizes[axis];
        if (walk->from_strides[axis] == 1)
            walk->along = axis;
    }
}

/* Element [row][column] of to is element [column][row] of from. Pitches count bytes. */
typedef struct tile {
    const char *from;
    char *to;
    size_t from_pitch, to_pitch, rows, columns;
} tile;

typedef uint8_t lanes_1 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t lanes_2 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t lanes_4 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t lanes_8 __attribute__((vector_size(VECTOR_BYTES)));

#ifdef __clang__
#define SHUFFLE(type, a, b, ...) \
    (lanes_1) __builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__)
#else
#define SHUFFLE(type, a, b, ...) \
    (lanes_1) __builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__})
#endif

#define SPECIALISED static inline OPF_ALWAYS_INLINED

/* Interleaves the elements of a and b. */
SPECIALISED void zip(size_t size, lanes_1 a, lanes_1 b, lanes_1 *pair) {
    if (size == 1) {
        pair[0] = SHUFFLE(lanes_1, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        pair[1] =
            SHUFFLE(lanes_1, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    } else if (size == 2) {
        pair[0] = SHUFFLE(lanes_2, a, b, 0, 8, 1, 9, 2, 10, 3, 11);
        pair[1] = SHUFFLE(lanes_2, a, b, 4, 12, 5, 13, 6, 14, 7, 15);
    } else if (size == 4) {
        pair[0] = SHUFFLE(lanes_4, a, b, 0, 4, 1, 5);
        pair[1] = SHUFFLE(lanes_4, a, b, 2, 6, 3, 7);
    } else {
        pair[0] = SHUFFLE(lanes_8, a, b, 0, 2);
        pair[1] = SHUFFLE(lanes_8, a, b, 1, 3);
    }
}

/* Zipping the first half of the rows with the second, log2(side) times, transposes a square. */
SPECIALISED void turn_square(size_t size, const char *from, size_t from_pitch, char *to,
                             size_t to_pitch) {
    const size_t side = VECTOR_BYTES / size;
    lanes_1 rows[VECTOR_BYTES], zipped[VECTOR_BYTES];
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        memcpy(&rows[i], from + i * from_pitch, VECTOR_BYTES);
#pragma GCC unroll 4
    for (int round = 0; round < __builtin_ctzll(side); round++) {
#pragma GCC unroll 8
        for (size_t i = 0; i < side / 2; i++)
            zip(size, rows[i], rows[i + side / 2], &zipped[2 * i]);
#pragma GCC unroll 16
        for (size_t i = 0; i < side; i++)
            rows[i] = zipped[i];
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        memcpy(to + i * to_pitch, &rows[i], VECTOR_BYTES);
}

/* The inner loop takes the longer side. */
SPECIALISED void turn_elements(size_t size, tile t) {
    if (t.rows < t.columns) {
        for (size_t row = 0; row < t.rows; row++)
            for (size_t column = 0; column < t.columns; column++)
                memcpy(t.to + row * t.to_pitch + column * size,
                       t.from + column * t.from_pitch + row * size, size);
        return;
    }
    for (size_t column = 0; column < t.columns; column++)
        for (size_t row = 0; row < t.rows; row++)
            memcpy(t.to + row * t.to_pitch + column * size,
                   t.from + column * t.from_pitch + row * size, size);
}

/* The last square of a row or column overlaps the one before it. */
SPECIALISED void turn_tile(size_t size, tile t) {
    const size_t side = VECTOR_BYTES / size;
    if (t.rows < side || t.columns < side) {
        turn_elements(size, t);
        return;
    }
    for (size_t r = 0; r < t.rows; r += side) {
        const size_t row = opf_lesser(r, t.rows - side);
        for (size_t c = 0; c < t.columns; c += side) {
            const size_t column = opf_lesser(c, t.columns - side);
            turn_square(size, t.from + column * t.from_pitch + row * size, t.from_pitch,
                        t.to + row * t.to_pitch + column * size, t.to_pitch);
        }
    }
}

static void move_tile(size_t size, tile t) {
    if (size == 1)
        turn_tile(1, t);
    else if (size == 2)
        turn_tile(2, t);
    else if (size == 4)
        turn_tile(4, t);
    else if (size == 8)
        turn_tile(8, t);
    else if (size == VECTOR_BYTES)
        turn_tile(VECTOR_BYTES, t);
    else
        turn_elements(size, t);
}

typedef struct job {
    opf_axis_walk walk;
    const char *from;
    char *to;
    size_t size;                /* of what moves as one: an element, or a row that stays whole */
    size_t steps[OPF_MAX_RANK]; /* a tile's extent on each axis */
} job;

static void move_tiles(const void *argument, size_t begin, size_t end) {
    const job *all = argument;
    const opf_axis_walk *walk = &all->walk;
    const int last = walk->rank - 1, along = walk->along;
    size_t at[OPF_MAX_RANK] = {0}, rest = begin;
    for (int axis = last; axis >= 0; axis--) {
        const size_t tiles = opf_divide_up(walk->sizes[axis], all->steps[axis]);
        at[axis] = rest % tiles * all->steps[axis];
        rest /= tiles;
    }
    for (size_t index = begin; index < end; index++) {
        tile t = {all->from,
                  all->to,
                  walk->from_strides[last] * all->size,
                  walk->to_strides[along] * all->size,
                  opf_lesser(all->steps[along], walk->sizes[along] - at[along]),
                  opf_lesser(all->steps[last], walk->sizes[last] - at[last])};
        for (int axis = 0; axis <= last; axis++) {
            t.from += at[axis] * walk->from_strides[axis] * all->size;
            t.to += at[axis] * walk->to_strides[axis] * all->size;
        }
        if (along == last)
            memcpy(t.to, t.from, t.columns * all->size);
        else
            move_tile(all->size, t);
        for (int axis = last; axis >= 0 && (at[axis] += all->steps[axis]) >= walk->sizes[axis];)
            at[axis--] = 0;
    }
}

/* Makes a row that stays whole the unit, so that the input's dense axis is not the last. */
static void absorb_rows(job *all) {
    opf_axis_walk *walk = &all->walk;
    const size_t row = walk->sizes[--walk->rank];
    all->size *= row;
    for (int axis = 0; axis < walk->rank; axis++) {
        walk->from_strides[axis] /= row;
        walk->to_strides[axis] /= row;
        if (walk->from_strides[axis] == 1)
            walk->along = axis;
    }
}

static size_t choose_tiles(job *all) {
    const opf_axis_walk *walk = &all->walk;
    const int last = walk->rank - 1, along = walk->along;
    for (int axis = 0; axis < OPF_MAX_RANK; axis++)
        all->steps[axis] = 1;
    if (along == last) {
        all->steps[last] = PIECE_BYTES / all->size;
    } else {
        const size_t units = opf_divide_up(TILE_BYTES, all->size);
        const size_t side = opf_lesser(opf_divide_up(TILE_ROW_BYTES, all->size), 128);
        const size_t rows = opf_lesser(walk->sizes[along], side);
        all->steps[last] = opf_lesser(walk->sizes[last], opf_divide_up(units, rows));
        all->steps[along] = opf_divide_up(units, all->steps[last]);
    }
    size_t tiles = 1;
    for (int axis = 0; axis <= last; axis++)
        tiles *= opf_divide_up(walk->sizes[axis], all->steps[axis]);
    return tiles;
}

opf_status opf_transpose_cpu(const opf_call *call, opf_error *error) {
    (void)error;
    const opf_view *x = &call->input_views[INPUT_X];
    if (x->elements == 0)
        return OPF_OK;
    job all;
    all.from = x->data;
    all.to = call->output_views[0].data;
    all.size = x->element_size;
    opf_axis_walk_of(call, &all.walk);
    if (all.walk.rank > 1 && all.walk.along == all.walk.rank - 1)
        absorb_rows(&all);
    opf_parallel_ranges(call->context, choose_tiles(&all), 2 * x->elements * x->element_size,
                        move_tiles, &all);
    return OPF_OK;
}
