/* Collectives on GPUs: the two executors of plans, and the kernels that both queue. */
#ifndef OPF_CUDA_COLLECTIVES_H
#define OPF_CUDA_COLLECTIVES_H

#include "collectives/ops/plans.h"
#include "cuda/patterns.h"

/* libopforge's own, which it gives to the plug-in as it loads it. */
extern opf_op_finder *opf_cuda_find_op;

/* The kernels of a plan that merges. */
typedef struct opf_cuda_merger {
    const opf_cuda_kernels *merge;
    const opf_cuda_kernels *finish; /* on rows, or NULL */
} opf_cuda_merger;

/* Libraries that were generated with different --only lists number their rows differently. */
opf_status opf_cuda_check_rows(const opf_op *op, const opf_cuda_op *kernels, opf_error *error);

/* The whole of a generated all_reduce's call. */
opf_status opf_cuda_all_reduce(const opf_call *call, const opf_cuda_op *kernels, opf_error *error);

static inline size_t opf_cuda_merged_size(const opf_collective *plan,
                                          const opf_cuda_merger *merger) {
    return opf_merged_size(plan, merger->finish ? merger->finish->sum_size : 0);
}

/* Merges a slice. The caller has filled in all of parts but its map and walk. */
opf_status opf_cuda_merge(const opf_cuda_queue *queue, const opf_collective *plan,
                          const opf_cuda_merger *merger, opf_cuda_slice slice,
                          opf_cuda_merge_plan *parts, opf_error *error);

/* Finishes all the rows, from the whole merged value. */
opf_status opf_cuda_finish(const opf_cuda_queue *queue, const opf_collective *plan,
                           const opf_cuda_merger *merger, char *merged, opf_error *error);

/* Queues a copy, unless it is onto itself, or else zeros if from is NULL. */
opf_status opf_cuda_copy_or_clear(const opf_cuda_queue *queue, char *to, const char *from,
                                  size_t bytes, opf_error *error);

/* Queues the work of every rank of a group of threads. It may change the current device. */
opf_status opf_cuda_execute_for_peers(const opf_collective *const *plans, int size,
                                      const void *merger, opf_error *error);

#endif
