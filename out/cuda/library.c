/* Generated from the specs by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernel.h"

#include "opforge/ops.h"

extern const opf_cuda_op opf_add_v2_on_cuda;
extern const opf_cuda_op opf_bias_add_on_cuda;
extern const opf_cuda_op opf_bias_add_gelu_on_cuda;
extern const opf_cuda_op opf_bias_add_grad_on_cuda;
extern const opf_cuda_op opf_bias_add_relu_on_cuda;
opf_cuda_native opf_collective_permute_cuda;
static const opf_cuda_op opf_collective_permute_on_cuda = {.native = opf_collective_permute_cuda};
extern const opf_cuda_op opf_collective_reduce_on_cuda;
extern const opf_cuda_op opf_collective_reduce_bias_add_on_cuda;
extern const opf_cuda_op opf_gelu_on_cuda;
extern const opf_cuda_op opf_mul_on_cuda;
extern const opf_cuda_op opf_nccl_all_reduce_on_cuda;
opf_cuda_native opf_random_uniform_cuda;
static const opf_cuda_op opf_random_uniform_on_cuda = {.native = opf_random_uniform_cuda};
extern const opf_cuda_op opf_relu_on_cuda;
opf_cuda_native opf_transpose_cuda;
static const opf_cuda_op opf_transpose_on_cuda = {.native = opf_transpose_cuda};

static const opf_named_kernels kernels[] = {
    {"AddV2", &opf_add_v2_on_cuda},
    {"BiasAdd", &opf_bias_add_on_cuda},
    {"BiasAddGelu", &opf_bias_add_gelu_on_cuda},
    {"BiasAddGrad", &opf_bias_add_grad_on_cuda},
    {"BiasAddRelu", &opf_bias_add_relu_on_cuda},
    {"CollectivePermute", &opf_collective_permute_on_cuda},
    {"CollectiveReduce", &opf_collective_reduce_on_cuda},
    {"CollectiveReduceBiasAdd", &opf_collective_reduce_bias_add_on_cuda},
    {"Gelu", &opf_gelu_on_cuda},
    {"Mul", &opf_mul_on_cuda},
    {"NcclAllReduce", &opf_nccl_all_reduce_on_cuda},
    {"RandomUniform", &opf_random_uniform_on_cuda},
    {"Relu", &opf_relu_on_cuda},
    {"Transpose", &opf_transpose_on_cuda},
    {NULL, NULL},
};

const opf_library opf_library_opforge_cuda = {
    .abi = 2,
    .name = "opforge_cuda",
    .device = OPF_CUDA,
    .kernels = kernels,
    .kernel_count = OPF_COUNT(kernels) - 1,
};
