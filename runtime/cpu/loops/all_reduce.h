/* A kernel that merges over the ranks. OPF_KERNEL is: name, compute, the type of the ranks' parts,
 * merge, finish, outputs. */
#define OPF_MERGE OPF_ITEM(3, OPF_KERNEL)
#include "cpu/loops/merge.h"

#define OPF_PART_TYPE OPF_JOIN(opf_stored_, OPF_ITEM(2, OPF_KERNEL))
#define OPF_LOAD_PART OPF_JOIN(OPF_V(load_), OPF_ITEM(2, OPF_KERNEL))

/* Merges one vector from each rank, in rank order. */
OPF_INLINE OPF_VECTOR OPF_NAMED(_ranks)(const opf_map_block *block, size_t row, size_t i) {
    const OPF_PART_TYPE *at = OPF_INPUT_ROW(OPF_PART_TYPE, block, 0, row) + i;
    OPF_VECTOR merged = OPF_LOAD_PART(at);
    for (size_t rank = 1; rank < block->part_count; rank++) {
        const OPF_VECTOR next = OPF_LOAD_PART(OPF_PART(OPF_PART_TYPE, block, rank, at));
        merged = OPF_NAMED(_merge)(block->attrs, merged, next);
    }
    return merged;
}

#define OPF_STORE OPF_NAMED
#define OPF_PARAM_0 OPF_NAMED(_ranks)(block, row, i)
#define OPF_RESULT OPF_ITEM(4, OPF_KERNEL)
#define OPF_OUTPUTS OPF_ITEM(5, OPF_KERNEL)
#include "cpu/loops/store.h"

#undef OPF_PART_TYPE
#undef OPF_LOAD_PART
#undef OPF_KERNEL
