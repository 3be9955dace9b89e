/* A kernel that merges over the ranks. OPF_KERNEL is: name, compute, the type of the ranks' parts,
 * merge, finish, outputs. A file whose op has an order defines OPF_ORDER_ATTR as its index. */
#define OPF_MERGE OPF_ITEM(3, OPF_KERNEL)
#include "cpu/loops/merge.h"

#define OPF_PART_TYPE OPF_JOIN(opf_stored_, OPF_ITEM(2, OPF_KERNEL))
#define OPF_LOAD_PART OPF_JOIN(OPF_V(load_), OPF_ITEM(2, OPF_KERNEL))

#ifdef OPF_ORDER_ATTR
/* Like a binary counter, it holds one complete tree for each bit that is set in the rank. */
static __attribute__((noinline, unused)) OPF_VECTOR OPF_NAMED(_pairs)(const opf_attr_value *attrs,
                                                                      const void *const *parts,
                                                                      size_t count, ptrdiff_t at) {
    OPF_VECTOR held[12]; /* for 4096 ranks */
    size_t depth = 0;
    for (size_t rank = 0;; rank++) {
        OPF_VECTOR merged = OPF_LOAD_PART((const OPF_PART_TYPE *)parts[rank] + at);
        const bool is_last = rank + 1 == count;
        for (size_t carry = rank; depth && (carry & 1 || is_last); carry >>= 1)
            merged = OPF_NAMED(_merge)(attrs, held[--depth], merged);
        if (is_last)
            return merged;
        held[depth++] = merged;
    }
}
#endif

/* Merges one vector from each rank. Up to three ranks, the two orders are one. */
OPF_INLINE OPF_VECTOR OPF_NAMED(_ranks)(const opf_map_block *block,
                                        const OPF_PART_TYPE *const first_parts[2], size_t row,
                                        size_t i) {
    const OPF_PART_TYPE *at = OPF_INPUT_ROW(OPF_PART_TYPE, block, 0, row) + i;
    /* For two ranks the loop over them would cost as much as the merge, and leave fewer of the
     * peer's lines under way. */
    if (OPF_LANES > 1 && __builtin_expect(block->part_count == 2, 1)) {
        const OPF_PART_TYPE *second = first_parts[1] + (at - first_parts[0]);
        opf_prefetch(at, OPF_LANES * sizeof *at, block->ahead);
        opf_prefetch(second, OPF_LANES * sizeof *at, block->ahead);
        return OPF_NAMED(_merge)(block->attrs, OPF_LOAD_PART(at), OPF_LOAD_PART(second));
    }
#ifdef OPF_ORDER_ATTR
    if (__builtin_expect(block->part_count > 3, 0) &&
        block->attrs[OPF_ORDER_ATTR].integer == OPF_IN_PAIRS)
        return OPF_NAMED(_pairs)(block->attrs, block->parts, block->part_count,
                                 at - (const OPF_PART_TYPE *)block->parts[0]);
#endif
    OPF_VECTOR merged = OPF_LOAD_PART(at);
    for (size_t rank = 1; rank < block->part_count; rank++) {
        const OPF_VECTOR next = OPF_LOAD_PART(OPF_PART(OPF_PART_TYPE, block, rank, at));
        merged = OPF_NAMED(_merge)(block->attrs, merged, next);
    }
    return merged;
}

#define OPF_STORE OPF_NAMED
#define OPF_PARAM_0 OPF_NAMED(_ranks)(block, first_parts, row, i)
#define OPF_RESULT OPF_ITEM(4, OPF_KERNEL)
#define OPF_OUTPUTS OPF_ITEM(5, OPF_KERNEL)
#include "cpu/loops/store.h"

#undef OPF_PART_TYPE
#undef OPF_LOAD_PART
#undef OPF_KERNEL
