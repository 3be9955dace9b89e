/* Generated from the specs by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "released_ops/ops.h"

#include "cuda/kernel.h"

extern const opf_cuda_op opf_channel_norm_on_cuda;
extern const opf_cuda_op opf_scale_and_bound_on_cuda;
extern const opf_cuda_op opf_shifted_total_on_cuda;

static const opf_named_kernels kernels[] = {
    {"ChannelNorm", &opf_channel_norm_on_cuda},
    {"ScaleAndBound", &opf_scale_and_bound_on_cuda},
    {"ShiftedTotal", &opf_shifted_total_on_cuda},
    {NULL, NULL},
};

const opf_library opf_library_released_ops_cuda = {
    .abi = 2,
    .name = "released_ops_cuda",
    .device = OPF_CUDA,
    .kernels = kernels,
    .kernel_count = OPF_COUNT(kernels) - 1,
};
