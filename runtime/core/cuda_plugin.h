/* What libopforge-cuda.so offers to libopforge. The plug-in links its own copy of those parts of
 * the library that keep no state, so it serves a static libopforge as well as a shared one. */
#ifndef OPF_CORE_CUDA_PLUGIN_H
#define OPF_CORE_CUDA_PLUGIN_H

#include "core/call.h"
#include "opforge/cuda.h"

/* The two share the layouts of groups and of their calls, which op libraries do not see. So this
 * changes more often than OPF_LIBRARY_ABI. */
#define OPF_CUDA_PLUGIN_ABI 5

struct opf_cuda_op;

typedef struct opf_cuda_entries {
    int abi; /* stays first */
    const opf_library *library;
    opf_device_ops device; /* all but launch, which needs the op's kernels: */
    opf_status (*launch)(const opf_call *call, const struct opf_cuda_op *kernels, opf_error *error);
    opf_status (*reserve)(opf_context *context, size_t bytes, opf_error *error);
    opf_status (*new_id)(opf_nccl_id *id, opf_error *error);
    opf_status (*new_group)(int gpu, const opf_nccl_id *id, int rank, int size, opf_group **group,
                            opf_error *error);
    opf_status (*borrow)(void *communicator, opf_group **group, opf_error *error);
    /* For libopforge to set: the plug-in has no table of ops. */
    opf_status (**find_op)(const char *name, const opf_op **op, opf_error *error);
} opf_cuda_entries;

/* libopforge looks up this symbol, and opfnn_library_cuda. */
OPF_API extern const opf_cuda_entries opf_cuda_plugin;

#endif
