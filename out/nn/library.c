/* Generated from the specs by templates/op.c.in. Edit those, then run `ninja`. */
#include "core/op.h"

#include "opforge/nn/ops.h"

extern const opf_op opfnn_adam_w_op;
extern const opf_op opfnn_add_rms_norm_op;
extern const opf_op opfnn_add_rms_norm_backward_op;
extern const opf_op opfnn_arg_max_op;
extern const opf_op opfnn_bias_add_gelu_backward_op;
extern const opf_op opfnn_bias_add_relu_backward_op;
extern const opf_op opfnn_cast_op;
extern const opf_op opfnn_collective_barrier_op;
extern const opf_op opfnn_collective_broadcast_op;
extern const opf_op opfnn_collective_gather_op;
extern const opf_op opfnn_collective_reduce_add_rms_norm_op;
extern const opf_op opfnn_collective_reduce_scatter_op;
extern const opf_op opfnn_cross_entropy_op;
extern const opf_op opfnn_cross_entropy_backward_op;
extern const opf_op opfnn_dot_op;
extern const opf_op opfnn_gelu_backward_op;
extern const opf_op opfnn_layer_norm_op;
extern const opf_op opfnn_layer_norm_backward_op;
extern const opf_op opfnn_log_softmax_op;
extern const opf_op opfnn_log_softmax_backward_op;
extern const opf_op opfnn_masked_softmax_op;
extern const opf_op opfnn_masked_softmax_backward_op;
extern const opf_op opfnn_mul_backward_op;
extern const opf_op opfnn_quantize_rows_op;
extern const opf_op opfnn_rms_norm_op;
extern const opf_op opfnn_rms_norm_backward_op;
extern const opf_op opfnn_relu_backward_op;
extern const opf_op opfnn_rope_op;
extern const opf_op opfnn_rope_backward_op;
extern const opf_op opfnn_softmax_op;
extern const opf_op opfnn_softmax_backward_op;
extern const opf_op opfnn_sum_squares_op;
extern const opf_op opfnn_swi_glu_op;
extern const opf_op opfnn_swi_glu_backward_op;

static const opf_op *const ops[] = {
    &opfnn_adam_w_op,
    &opfnn_add_rms_norm_op,
    &opfnn_add_rms_norm_backward_op,
    &opfnn_arg_max_op,
    &opfnn_bias_add_gelu_backward_op,
    &opfnn_bias_add_relu_backward_op,
    &opfnn_cast_op,
    &opfnn_collective_barrier_op,
    &opfnn_collective_broadcast_op,
    &opfnn_collective_gather_op,
    &opfnn_collective_reduce_add_rms_norm_op,
    &opfnn_collective_reduce_scatter_op,
    &opfnn_cross_entropy_op,
    &opfnn_cross_entropy_backward_op,
    &opfnn_dot_op,
    &opfnn_gelu_backward_op,
    &opfnn_layer_norm_op,
    &opfnn_layer_norm_backward_op,
    &opfnn_log_softmax_op,
    &opfnn_log_softmax_backward_op,
    &opfnn_masked_softmax_op,
    &opfnn_masked_softmax_backward_op,
    &opfnn_mul_backward_op,
    &opfnn_quantize_rows_op,
    &opfnn_rms_norm_op,
    &opfnn_rms_norm_backward_op,
    &opfnn_relu_backward_op,
    &opfnn_rope_op,
    &opfnn_rope_backward_op,
    &opfnn_softmax_op,
    &opfnn_softmax_backward_op,
    &opfnn_sum_squares_op,
    &opfnn_swi_glu_op,
    &opfnn_swi_glu_backward_op,
    NULL,
};

const opf_library opfnn_library = {
    .abi = 2,
    .name = "nn",
    .ops = ops,
    .op_count = OPF_COUNT(ops) - 1,
    .yields = true,
};
