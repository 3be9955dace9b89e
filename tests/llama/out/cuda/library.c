/* Generated from the specs by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernel.h"

#include "llama_ops/ops.h"

extern const opf_cuda_op opf_gated_dot_on_cuda;

static const opf_named_kernels kernels[] = {
    {"GatedDot", &opf_gated_dot_on_cuda},
    {NULL, NULL},
};

const opf_library opf_library_llama_ops_cuda = {
    .abi = 2,
    .name = "llama_ops_cuda",
    .device = OPF_CUDA,
    .kernels = kernels,
    .kernel_count = OPF_COUNT(kernels) - 1,
};
