/* Generated from specs/relu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* features_grad = where(features <= 0, 0, activations_grad) */
OPF_INLINE vf32 relu_backward_vf32(vf32 features, vf32 activations_grad) {
    return vf32_where(vf32_le(features, vf32_splat(0.0)), vf32_splat(0.0), activations_grad);
}

OPF_INLINE vf64 relu_backward_vf64(vf64 features, vf64 activations_grad) {
    return vf64_where(vf64_le(features, vf64_splat(0.0)), vf64_splat(0.0), activations_grad);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<8, f32, stage<relu_backward_vf32, each<0, f16>, each<1, f16>>, f16>(),
    map<8, f32, stage<relu_backward_vf32, each<0, bf16>, each<1, bf16>>, bf16>(),
    map<4, f32, stage<relu_backward_vf32, each<0, f32>, each<1, f32>>, f32>(),
    map<2, f64, stage<relu_backward_vf64, each<0, f64>, each<1, f64>>, f64>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_relu_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
