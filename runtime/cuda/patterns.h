/* Planning and queueing the kernels of each pattern. */
#ifndef OPF_CUDA_PATTERNS_H
#define OPF_CUDA_PATTERNS_H

#include "cuda/queue.h"

/* Describes all the elements of a call, for kernels of that many lanes. */
void opf_cuda_plan_operands(opf_cuda_map_plan *plan, const opf_call *call, size_t lanes);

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

/* Merges a slice. The caller has filled in all of plan but its map. */
opf_status opf_cuda_run_merge(const opf_cuda_queue *queue, const opf_call *call,
                              const opf_cuda_kernels *kernels, opf_cuda_slice slice,
                              opf_cuda_merge_plan *plan, opf_error *error);

/* Queues the work of every rank of a group of threads. It may change the current device. */
opf_status opf_cuda_merge_peers(const opf_call *const *calls, int size, const void *kernels,
                                opf_error *error);
opf_status opf_cuda_permute_peers(const opf_call *const *calls, int size, const void *unused,
                                  opf_error *error);

#endif
