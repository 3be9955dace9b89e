/* The machine's GPUs, and making one current for a while. */
#ifndef OPF_CUDA_GPUS_H
#define OPF_CUDA_GPUS_H

#include "cuda/kernel.h"

#define OPF_CUDA_MAX_GPUS 64

/* Fails if there are none, saying whether it is the driver that is missing. The functions below may
 * be called only once this has succeeded. */
opf_status opf_cuda_count(int *count, opf_error *error);

opf_status opf_cuda_describe(int gpu, char *text, size_t size, opf_error *error);

size_t opf_cuda_max_blocks(int gpu);

/* What was current on this thread. Bracket every use of cudaSetDevice with these. */
typedef struct CUctx_st *opf_cuda_current;
opf_cuda_current opf_cuda_save(void);
void opf_cuda_restore(opf_cuda_current saved);

/* Lets kernels on gpu use the memory of peer. It may change the current device. */
opf_status opf_cuda_reach(int gpu, int peer, const char *who, opf_error *error);

#endif
