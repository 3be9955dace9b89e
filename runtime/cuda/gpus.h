/* The machine's GPUs, and making one current for a while. */
#ifndef OPF_CUDA_GPUS_H
#define OPF_CUDA_GPUS_H

#include "cuda/kernel.h"

#define OPF_CUDA_MAX_GPUS 64

/* Fails if there are none, saying whether it is the driver that is missing. The functions below may
 * be called only once this has succeeded. */
opf_status opf_cuda_count(int *count, opf_error *error);

opf_status opf_cuda_describe(int gpu, char *text, size_t size, opf_error *error);

typedef struct opf_cuda_limits {
    int blocks, multiprocessors;
    int shared_bytes; /* of a block whose kernel has asked for the most */
} opf_cuda_limits;

const opf_cuda_limits *opf_cuda_limits_of(int gpu);

/* What was current on this thread. Bracket every use of cudaSetDevice with these. */
typedef struct CUctx_st *opf_cuda_current;
opf_cuda_current opf_cuda_save(void);
void opf_cuda_restore(opf_cuda_current saved);

/* Lets kernels on gpu use the memory of peer. It may change the current device. */
opf_status opf_cuda_reach(int gpu, int peer, const char *who, opf_error *error);

/* The same for data, if it is of a pool, as cudaMallocAsync's is. The whole pool is opened. */
opf_status opf_cuda_reach_pool(int gpu, const void *data, const char *who, opf_error *error);

/* While any stream is captured, CUDA refuses the calls that a graph could not repeat, such as
 * allocating. These allow them to this thread, and put back what was before. */
static inline enum cudaStreamCaptureMode opf_cuda_ignore_captures(void) {
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

static inline void opf_cuda_heed_captures(enum cudaStreamCaptureMode before) {
    cudaThreadExchangeStreamCaptureMode(&before);
}

#endif
