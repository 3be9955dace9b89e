/* Generated from specs/collective_reduce_bias_add.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* a + b */
OPF_INLINE vf32 collective_reduce_bias_add_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

/* output = merged + bias + residual */
OPF_INLINE vf32 collective_reduce_bias_add_finish_vf32(vf32 merged, vf32 bias, vf32 residual) {
    return vf32_add(vf32_add(merged, bias), residual);
}

OPF_INLINE vf64 collective_reduce_bias_add_merge_vf64(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

OPF_INLINE vf64 collective_reduce_bias_add_finish_vf64(vf64 merged, vf64 bias, vf64 residual) {
    return vf64_add(vf64_add(merged, bias), residual);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    all_reduce<
        8, f32, stage<collective_reduce_bias_add_merge_vf32, param<0>, param<1>>,
        stage<collective_reduce_bias_add_finish_vf32, param<0>, per_channel<1, f16>, each<2, f16>>,
        f16>(OPF_CUDA_MERGE_ADD),
    all_reduce<
        8, f32, stage<collective_reduce_bias_add_merge_vf32, param<0>, param<1>>,
        stage<collective_reduce_bias_add_finish_vf32, param<0>, per_channel<1, bf16>, each<2, bf16>>,
        bf16>(OPF_CUDA_MERGE_ADD),
    all_reduce<
        4, f32, stage<collective_reduce_bias_add_merge_vf32, param<0>, param<1>>,
        stage<collective_reduce_bias_add_finish_vf32, param<0>, per_channel<1, f32>, each<2, f32>>,
        f32>(OPF_CUDA_MERGE_ADD),
    all_reduce<
        2, f64, stage<collective_reduce_bias_add_merge_vf64, param<0>, param<1>>,
        stage<collective_reduce_bias_add_finish_vf64, param<0>, per_channel<1, f64>, each<2, f64>>,
        f64>(OPF_CUDA_MERGE_ADD),
};

} // namespace

extern "C" const opf_cuda_op opf_collective_reduce_bias_add_on_cuda = {rows, OPF_COUNT(rows), nullptr};
