/* What each rank of an NCCL group tells the others before a call, and the kernels that handle it.
 */
#ifndef OPF_CUDA_NOTICE_H
#define OPF_CUDA_NOTICE_H

#include "cuda/kernel.h"

OPF_BEGIN_C

#include "collectives/signature.h"

typedef struct opf_cuda_notice {
    uint64_t digest;
    int64_t is_waiting; /* its rank reads the notices on the host before it goes on */
    opf_signature signature;
} opf_cuda_notice;

/* A kernel's argument, unlike the source of a copy, is kept by a captured graph. */
cudaError_t opf_cuda_post_notice(const opf_cuda_target *target, const opf_cuda_notice *notice,
                                 opf_cuda_notice *to);

/* Sets *dissenter to a rank whose digest differs from rank 0's, if there is one. */
cudaError_t opf_cuda_compare_notices(const opf_cuda_target *target, const opf_cuda_notice *notices,
                                     int size, volatile int *dissenter);

OPF_END_C

#endif
