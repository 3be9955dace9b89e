/* The order of a reduction. It is a series of passes, each of which shrinks an [outer, channels,
 * inner] array of terms to a smaller one of partial sums, until one sum per channel is left.
 *
 * Every choice here follows from the shape and the types alone, never from the machine or the
 * thread count, so all give the same bits. No chain of merges is longer than 32, which bounds the
 * rounding error. Changing a constant changes results. */
#ifndef OPF_CPU_REDUCE_ORDER_H
#define OPF_CPU_REDUCE_ORDER_H

#include "core/call.h"
#include "cpu/kernel.h"
#include "cpu/parallel.h"

enum {
    /* Down the columns: a slab of rows makes one row of sums. Short rows are taken several at a
     * time, as one row of at least a page. */
    OPF_SLAB_ROWS = 128,
    OPF_WIDE_ROW_BYTES = 4096,

    /* Along the rows: each virtual lane takes this many terms of a piece. */
    OPF_PIECE_TERMS = 32,
    /* Shorter planes are first merged across outer, where there is no horizontal step to pay. */
    OPF_LONG_PLANE = 512,
    /* So are the planes of a tensor this large. */
    OPF_LARGE_SUM_BYTES = 16 << 20
};

typedef struct opf_pass_order {
    bool along_rows;
    size_t rows, width; /* the terms, as a matrix */
    size_t slabs, rest; /* down the columns; the terms after the last whole row are one more slab */
    size_t piece, pieces; /* along the rows: each is cut into pieces of that many terms */
    opf_channel_split next;
} opf_pass_order;

static inline size_t opf_split_elements(opf_channel_split shape) {
    return shape.outer * shape.channels * shape.inner;
}

/* For a power of two. A real division would be a tenth of a small call. */
static inline size_t opf_shrunk(size_t count, size_t power) {
    return count >> __builtin_ctzll(power);
}

/* What the first pass reads. */
static inline opf_channel_split opf_first_terms(const opf_call *call) {
    opf_channel_split shape = opf_call_split(call);
    if (opf_split_elements(shape) == 0) {
        shape.outer = 0;
        shape.inner = 1;
    }
    return shape;
}

/* term_size is that of the primary input's elements in the first pass, and sum_size in the rest. */
static inline void opf_order_pass(opf_channel_split shape, size_t term_size, size_t sum_size,
                                  opf_pass_order *order) {
    const bool is_large =
        shape.outer >= 32 && opf_split_elements(shape) * term_size >= OPF_LARGE_SUM_BYTES;
    order->along_rows =
        shape.inner < OPF_LONG_PLANE ? shape.inner > 1 && shape.outer < 4 : !is_large;
    order->next = shape;
    if (order->along_rows) {
        order->rows = shape.outer * shape.channels;
        order->width = shape.inner;
        order->slabs = order->rest = 0;
        order->piece = opf_shrunk(OPF_VIRTUAL_BYTES, sum_size) * OPF_PIECE_TERMS;
        order->next.inner = order->pieces =
            opf_shrunk(order->width + order->piece - 1, order->piece);
        return;
    }
    const size_t sample = shape.channels * shape.inner;
    size_t joined = 1;
    while (joined * sample * term_size < OPF_WIDE_ROW_BYTES &&
           joined * 2 * OPF_GROUP_ROWS <= shape.outer)
        joined *= 2;
    order->rows = opf_shrunk(shape.outer, joined);
    const size_t left_over = shape.outer - order->rows * joined;
    order->width = joined * sample;
    order->rest = left_over * sample;
    order->slabs = order->rows ? opf_divide_up(order->rows, OPF_SLAB_ROWS) : 1;
    order->piece = order->pieces = 0;
    order->next.outer = order->slabs * joined + left_over;
}

static inline bool opf_pass_is_last(const opf_pass_order *order) {
    return order->next.outer == 1 && order->next.inner == 1;
}

#endif
