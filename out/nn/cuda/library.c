/* Generated from the specs by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernel.h"

#include "opforge/nn/ops.h"

extern const opf_cuda_op opfnn_adam_w_on_cuda;
extern const opf_cuda_op opfnn_add_rms_norm_on_cuda;
extern const opf_cuda_op opfnn_add_rms_norm_backward_on_cuda;
extern const opf_cuda_op opfnn_arg_max_on_cuda;
extern const opf_cuda_op opfnn_bias_add_gelu_backward_on_cuda;
extern const opf_cuda_op opfnn_bias_add_relu_backward_on_cuda;
extern const opf_cuda_op opfnn_cast_on_cuda;
opf_cuda_native opfnn_collective_broadcast_cuda;
static const opf_cuda_op opfnn_collective_broadcast_on_cuda = {.native = opfnn_collective_broadcast_cuda};
opf_cuda_native opfnn_collective_gather_cuda;
static const opf_cuda_op opfnn_collective_gather_on_cuda = {.native = opfnn_collective_gather_cuda};
extern const opf_cuda_op opfnn_collective_reduce_add_rms_norm_on_cuda;
opf_cuda_native opfnn_collective_reduce_scatter_cuda;
static const opf_cuda_op opfnn_collective_reduce_scatter_on_cuda = {.native = opfnn_collective_reduce_scatter_cuda};
extern const opf_cuda_op opfnn_cross_entropy_on_cuda;
extern const opf_cuda_op opfnn_cross_entropy_backward_on_cuda;
extern const opf_cuda_op opfnn_dot_on_cuda;
extern const opf_cuda_op opfnn_gelu_backward_on_cuda;
extern const opf_cuda_op opfnn_layer_norm_on_cuda;
extern const opf_cuda_op opfnn_layer_norm_backward_on_cuda;
extern const opf_cuda_op opfnn_log_softmax_on_cuda;
extern const opf_cuda_op opfnn_log_softmax_backward_on_cuda;
extern const opf_cuda_op opfnn_masked_softmax_on_cuda;
extern const opf_cuda_op opfnn_masked_softmax_backward_on_cuda;
extern const opf_cuda_op opfnn_mul_backward_on_cuda;
extern const opf_cuda_op opfnn_quantize_rows_on_cuda;
extern const opf_cuda_op opfnn_rms_norm_on_cuda;
extern const opf_cuda_op opfnn_rms_norm_backward_on_cuda;
extern const opf_cuda_op opfnn_relu_backward_on_cuda;
extern const opf_cuda_op opfnn_rope_on_cuda;
extern const opf_cuda_op opfnn_rope_backward_on_cuda;
extern const opf_cuda_op opfnn_softmax_on_cuda;
extern const opf_cuda_op opfnn_softmax_backward_on_cuda;
extern const opf_cuda_op opfnn_sum_squares_on_cuda;
extern const opf_cuda_op opfnn_swi_glu_on_cuda;
extern const opf_cuda_op opfnn_swi_glu_backward_on_cuda;

static const opf_named_kernels kernels[] = {
    {"AdamW", &opfnn_adam_w_on_cuda},
    {"AddRMSNorm", &opfnn_add_rms_norm_on_cuda},
    {"AddRMSNormBackward", &opfnn_add_rms_norm_backward_on_cuda},
    {"ArgMax", &opfnn_arg_max_on_cuda},
    {"BiasAddGeluBackward", &opfnn_bias_add_gelu_backward_on_cuda},
    {"BiasAddReluBackward", &opfnn_bias_add_relu_backward_on_cuda},
    {"Cast", &opfnn_cast_on_cuda},
    {"CollectiveBroadcast", &opfnn_collective_broadcast_on_cuda},
    {"CollectiveGather", &opfnn_collective_gather_on_cuda},
    {"CollectiveReduceAddRMSNorm", &opfnn_collective_reduce_add_rms_norm_on_cuda},
    {"CollectiveReduceScatter", &opfnn_collective_reduce_scatter_on_cuda},
    {"CrossEntropy", &opfnn_cross_entropy_on_cuda},
    {"CrossEntropyBackward", &opfnn_cross_entropy_backward_on_cuda},
    {"Dot", &opfnn_dot_on_cuda},
    {"GeluBackward", &opfnn_gelu_backward_on_cuda},
    {"LayerNorm", &opfnn_layer_norm_on_cuda},
    {"LayerNormBackward", &opfnn_layer_norm_backward_on_cuda},
    {"LogSoftmax", &opfnn_log_softmax_on_cuda},
    {"LogSoftmaxBackward", &opfnn_log_softmax_backward_on_cuda},
    {"MaskedSoftmax", &opfnn_masked_softmax_on_cuda},
    {"MaskedSoftmaxBackward", &opfnn_masked_softmax_backward_on_cuda},
    {"MulBackward", &opfnn_mul_backward_on_cuda},
    {"QuantizeRows", &opfnn_quantize_rows_on_cuda},
    {"RMSNorm", &opfnn_rms_norm_on_cuda},
    {"RMSNormBackward", &opfnn_rms_norm_backward_on_cuda},
    {"ReluBackward", &opfnn_relu_backward_on_cuda},
    {"Rope", &opfnn_rope_on_cuda},
    {"RopeBackward", &opfnn_rope_backward_on_cuda},
    {"Softmax", &opfnn_softmax_on_cuda},
    {"SoftmaxBackward", &opfnn_softmax_backward_on_cuda},
    {"SumSquares", &opfnn_sum_squares_on_cuda},
    {"SwiGLU", &opfnn_swi_glu_on_cuda},
    {"SwiGLUBackward", &opfnn_swi_glu_backward_on_cuda},
    {NULL, NULL},
};

const opf_library opfnn_library_cuda = {
    .abi = 2,
    .name = "nn_cuda",
    .device = OPF_CUDA,
    .yields = true,
    .kernels = kernels,
    .kernel_count = OPF_COUNT(kernels) - 1,
};
