/* Planning and queueing the kernels of each pattern. */
#ifndef OPF_CUDA_PATTERNS_H
#define OPF_CUDA_PATTERNS_H

#include "core/sizes.h"
#include "core/walk.h"
#include "cuda/queue.h"

/* Of the least power of two, up to most, that reaches count. */
static inline unsigned opf_cuda_bits_to_reach(size_t count, size_t most) {
    return opf_bits_to_reach(opf_lesser(count, most));
}

/* For an address, or a distance in bytes. Both factors are powers of two. */
static inline bool opf_cuda_starts_a_pack(uintptr_t place, size_t lanes, size_t element_size) {
    return (place & (lanes * element_size - 1)) == 0;
}

/* How many blocks a map or a merge is launched with. */
size_t opf_cuda_blocks_for(const opf_cuda_map_plan *plan, const opf_cuda_kernels *kernels);

/* Fails if the kernels cannot follow the call's strides. The functions below count on it. */
opf_status opf_cuda_check_strides(const opf_call *call, const opf_cuda_kernels *kernels,
                                  opf_error *error);

/* The first has gaps only for the operands that have a value for each element, and the second fills
 * in axes too. Both return how many terms the call needs. */
int opf_cuda_walk_elements(opf_cuda_walk *walk, const opf_call *call);
int opf_cuda_walk_rows(opf_cuda_walk *walk, opf_walk *axes, const opf_call *call);

/* Whether every pack of elements stays whole and aligned. */
bool opf_cuda_walk_keeps_packs(const opf_cuda_walk *walk, size_t lanes);

/* Fills in the addresses and attributes, and clears the rest. */
void opf_cuda_describe_call(opf_cuda_map_plan *plan, const opf_call *call);

/* Describes all the elements of a call, for kernels of that many lanes. */
void opf_cuda_plan_operands(opf_cuda_map_plan *plan, opf_cuda_walk *walk, const opf_call *call,
                            size_t lanes);

opf_status opf_cuda_run_rows(const opf_cuda_queue *queue, const opf_call *call,
                             const opf_cuda_kernels *kernels, opf_error *error);
/* For a backward op that runs in passes. It takes the whole dispatch table. */
opf_status opf_cuda_run_passes(const opf_cuda_queue *queue, const opf_call *call,
                               const opf_cuda_kernels *table, opf_error *error);
opf_status opf_cuda_run_map(const opf_cuda_queue *queue, const opf_call *call,
                            const opf_cuda_kernels *kernels, opf_error *error);
opf_status opf_cuda_run_reduce(const opf_cuda_queue *queue, const opf_call *call,
                               const opf_cuda_kernels *kernels, opf_error *error);
opf_status opf_cuda_run_tiled_reduce(const opf_cuda_queue *queue, const opf_call *call,
                                     const opf_cuda_kernels *kernels, opf_error *error);

/* The elements that one rank of an all_reduce merges for all. They start on a pack. */
typedef struct opf_cuda_slice {
    size_t begin, end;
} opf_cuda_slice;

opf_cuda_slice opf_cuda_slice_of(size_t elements, int ranks, int rank);

#endif
