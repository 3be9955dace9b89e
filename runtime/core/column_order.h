/* The order in which every device sums a backward op's gradient over rows. It follows from the
 * shape alone. Changing a constant changes results.
 *
 * 1. Where there is a sum for each column, the rows are cut into groups, and the terms of a group
 *    are added in order to its first. For any other sum, each row gives its row_sum, and is a
 * group.
 * 2. The groups are merged as a tree of adjacent pairs, in which an odd one is carried up. So a
 *    thread or a block can take any 2^k groups that start at a multiple of that. */
#ifndef OPF_CORE_COLUMN_ORDER_H
#define OPF_CORE_COLUMN_ORDER_H

#include <stddef.h>

/* A group's rows are taken one after another, so groups are short until they are enough to fill a
 * large GPU. From there on they grow, which bounds the memory for their sums. */
static inline size_t opf_group_rows(size_t rows, size_t columns) {
    enum { LEAST = 4, MOST = 128, BLOCK_COLUMNS = 4096, BLOCKS = 512 };
    const size_t work = rows * (columns < BLOCK_COLUMNS ? columns : BLOCK_COLUMNS);
    size_t size = LEAST;
    while (size < MOST && size * BLOCK_COLUMNS * BLOCKS < work)
        size *= 2;
    return size;
}

#endif
