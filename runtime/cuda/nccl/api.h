/* The part of NCCL's interface that is used here, as it has been since 2.17. It is declared anew so
 * that the plug-in builds without NCCL, which often comes only inside a Python package.
 * tests/cuda/nccl_api.cc compares it with nccl.h. */
#ifndef OPF_CUDA_NCCL_API_H
#define OPF_CUDA_NCCL_API_H

#include "cuda/kernel.h"
#include "opforge/cuda.h"

#define OPF_NCCL_LEAST_VERSION 21700

enum { OPF_NCCL_REMOTE_ERROR = 6, OPF_NCCL_IN_PROGRESS = 7 }; /* results; 0 is success */
enum { OPF_NCCL_SUM, OPF_NCCL_PRODUCT, OPF_NCCL_MAX, OPF_NCCL_MIN };
enum {
    OPF_NCCL_I8,
    OPF_NCCL_U8,
    OPF_NCCL_I32,
    OPF_NCCL_U32,
    OPF_NCCL_I64,
    OPF_NCCL_U64,
    OPF_NCCL_F16,
    OPF_NCCL_F32,
    OPF_NCCL_F64,
    OPF_NCCL_BF16
};

typedef struct opf_nccl_api {
    int (*GetVersion)(int *version);
    const char *(*GetErrorString)(int result);
    int (*GetUniqueId)(opf_nccl_id *id);
    int (*CommInitRank)(void **comm, int size, opf_nccl_id id, int rank);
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

// clang-format off
#define OPF_NCCL_FUNCTIONS(each)                                                                   \
    each(GetVersion) each(GetErrorString) each(GetUniqueId) each(CommInitRank) each(CommAbort)     \
    each(CommGetAsyncError) each(CommCount) each(CommUserRank) each(CommCuDevice) each(GroupStart) \
    each(GroupEnd) each(Send) each(Recv) each(AllGather) each(AllReduce)
// clang-format on

/* Valid once opf_nccl_load has succeeded. */
extern opf_nccl_api opf_nccl_calls;

opf_status opf_nccl_load(opf_error *error);

static inline bool opf_nccl_is_failure(int result) {
    return result != 0 && result != OPF_NCCL_IN_PROGRESS;
}

/* Turns a result into a status. The message starts with who. */
opf_status opf_nccl_check(int result, const char *who, opf_error *error);

#endif
