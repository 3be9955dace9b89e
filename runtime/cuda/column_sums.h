/* Adding down the columns of what a backward op's rows have left, as step 2 of core/column_order.h.
 */
#ifndef OPF_CUDA_COLUMN_SUMS_H
#define OPF_CUDA_COLUMN_SUMS_H

#include "core/passes.h"
#include "cuda/kernel.h"

OPF_BEGIN_C

/* Queues the sums of some matrices, which have one shape and one compute type. */
cudaError_t opf_cuda_sum_columns(const opf_cuda_target *target, const opf_column_terms *matrices,
                                 size_t count);

OPF_END_C

#endif
