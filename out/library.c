/* Generated from the specs by templates/op.c.in. Edit those, then run `ninja`. */
#include "core/op.h"

#include "opforge/ops.h"

extern const opf_op opf_add_v2_op;
extern const opf_op opf_assert_op;
extern const opf_op opf_bias_add_op;
extern const opf_op opf_bias_add_gelu_op;
extern const opf_op opf_bias_add_grad_op;
extern const opf_op opf_bias_add_relu_op;
extern const opf_op opf_collective_permute_op;
extern const opf_op opf_collective_reduce_op;
extern const opf_op opf_collective_reduce_bias_add_op;
extern const opf_op opf_const_op;
extern const opf_op opf_gelu_op;
extern const opf_op opf_mul_op;
extern const opf_op opf_nccl_all_reduce_op;
extern const opf_op opf_placeholder_op;
extern const opf_op opf_random_uniform_op;
extern const opf_op opf_relu_op;
extern const opf_op opf_transpose_op;

static const opf_op *const ops[] = {
    &opf_add_v2_op,
    &opf_assert_op,
    &opf_bias_add_op,
    &opf_bias_add_gelu_op,
    &opf_bias_add_grad_op,
    &opf_bias_add_relu_op,
    &opf_collective_permute_op,
    &opf_collective_reduce_op,
    &opf_collective_reduce_bias_add_op,
    &opf_const_op,
    &opf_gelu_op,
    &opf_mul_op,
    &opf_nccl_all_reduce_op,
    &opf_placeholder_op,
    &opf_random_uniform_op,
    &opf_relu_op,
    &opf_transpose_op,
    NULL,
};

const opf_library opf_library_opforge = {
    .abi = 2,
    .name = "opforge",
    .ops = ops,
    .op_count = OPF_COUNT(ops) - 1,
};
