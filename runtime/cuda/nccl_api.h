/* The part of NCCL's interface that is used here, as it has been since 2.17. It is declared anew so
 * that the plug-in builds without NCCL, which often comes only inside a Python package. */
#ifndef OPF_CUDA_NCCL_API_H
#define OPF_CUDA_NCCL_API_H

#include "cuda/kernel.h"
#include "opforge/cuda.h"

#define OPF_NCCL_LEAST_VERSION 21700
#define OPF_NCCL_IN_PROGRESS 7 /* a result; 0 is success */
#define OPF_NCCL_BYTE 1        /* a type */

typedef struct opf_nccl_config {
    size_t size;
    unsigned magic, version;
    int blocking, cluster_size, min_blocks, max_blocks;
    const char *network;
} opf_nccl_config;

typedef struct opf_nccl_api {
    int (*GetVersion)(int *version);
    const char *(*GetErrorString)(int result);
    int (*GetUniqueId)(opf_nccl_id *id);
    int (*CommInitRankConfig)(void **comm, int size, opf_nccl_id id, int rank,
                              opf_nccl_config *config);
    int (*CommAbort)(void *comm);
    int (*CommGetAsyncError)(void *comm, int *result);
    int (*CommCount)(void *comm, int *size);
    int (*CommUserRank)(void *comm, int *rank);
    int (*CommCuDevice)(void *comm, int *gpu);
    int (*GroupStart)(void);
    int (*GroupEnd)(void);
    int (*Send)(const void *from, size_t count, int type, int peer, void *comm,
                cudaStream_t stream);
    int (*Recv)(void *to, size_t count, int type, int peer, void *comm, cudaStream_t stream);
    int (*AllGather)(const void *from, void *to, size_t count, int type, void *comm,
                     cudaStream_t stream);
    int (*AllReduce)(const void *from, void *to, size_t count, int type, int merge, void *comm,
                     cudaStream_t stream);
} opf_nccl_api;

/* Valid once opf_nccl_load has succeeded. */
extern opf_nccl_api opf_nccl_calls;

opf_status opf_nccl_load(opf_error *error);

/* Turns a result into a status. The message starts with who. */
opf_status opf_nccl_check(int result, const char *who, opf_error *error);

#endif
