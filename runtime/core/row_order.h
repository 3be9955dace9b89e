/* The order in which every device sums a row. It follows from the row's length alone, and zeros at
 * a row's end change no sum. Changing a constant changes results.
 *
 * 1. The row is cut into leaves. In a leaf, element i is added, in order, to lane i mod 64, which
 *    starts at +0.
 * 2. The lanes are folded by halving: lane i with lane i + 32, then i + 16, and so on.
 * 3. The leaves are merged as a tree of adjacent pairs, in which an odd one is carried up. So
 *    threads can each take a stretch of 2^k leaves. */
#ifndef OPF_CORE_ROW_ORDER_H
#define OPF_CORE_ROW_ORDER_H

enum { OPF_LEAF_COLUMNS = 512, OPF_LEAF_LANES = 64 };

#endif
