/* Generated from nn/rope.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

typedef struct {
    vf32 left_grad, right_grad;
} rope_backward_vf32_outputs;

/* left_grad = new_right_grad * sine + new_left_grad * cosine; right_grad = new_right_grad *
 * cosine - new_left_grad * sine */
OPF_INLINE rope_backward_vf32_outputs rope_backward_vf32(vf32 cosine, vf32 sine, vf32 new_left_grad,
                                                         vf32 new_right_grad) {
    return (rope_backward_vf32_outputs){
        vf32_add(vf32_mul(new_right_grad, sine), vf32_mul(new_left_grad, cosine)),
        vf32_sub(vf32_mul(new_right_grad, cosine), vf32_mul(new_left_grad, sine))};
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<4, f32, stage<rope_backward_vf32, each<2, f32>, each<3, f32>, each<4, f16>, each<5, f16>>,
        f16, f16>(),
    map<4, f32, stage<rope_backward_vf32, each<2, f32>, each<3, f32>, each<4, bf16>, each<5, bf16>>,
        bf16, bf16>(),
    map<4, f32, stage<rope_backward_vf32, each<2, f32>, each<3, f32>, each<4, f32>, each<5, f32>>,
        f32, f32>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_rope_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
