/* Generated from specs/mul.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

typedef struct {
    vf32 x_grad, y_grad;
} mul_backward_vf32_outputs;

/* x_grad = z_grad * y; y_grad = z_grad * x */
OPF_INLINE mul_backward_vf32_outputs mul_backward_vf32(vf32 x, vf32 y, vf32 z_grad) {
    return (mul_backward_vf32_outputs){vf32_mul(z_grad, y), vf32_mul(z_grad, x)};
}

typedef struct {
    vf64 x_grad, y_grad;
} mul_backward_vf64_outputs;

OPF_INLINE mul_backward_vf64_outputs mul_backward_vf64(vf64 x, vf64 y, vf64 z_grad) {
    return (mul_backward_vf64_outputs){vf64_mul(z_grad, y), vf64_mul(z_grad, x)};
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<8, f32, stage<mul_backward_vf32, each<0, f16>, each<1, f16>, each<2, f16>>, f16, f16>(),
    map<8, f32, stage<mul_backward_vf32, each<0, bf16>, each<1, bf16>, each<2, bf16>>, bf16,
        bf16>(),
    map<4, f32, stage<mul_backward_vf32, each<0, f32>, each<1, f32>, each<2, f32>>, f32, f32>(),
    map<2, f64, stage<mul_backward_vf64, each<0, f64>, each<1, f64>, each<2, f64>>, f64, f64>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_mul_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
