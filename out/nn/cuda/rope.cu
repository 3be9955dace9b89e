/* Generated from nn/rope.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

typedef struct {
    vf32 new_left, new_right;
} rope_vf32_outputs;

/* new_left = left * cosine - right * sine; new_right = right * cosine + left * sine */
OPF_INLINE rope_vf32_outputs rope_vf32(vf32 left, vf32 right, vf32 cosine, vf32 sine) {
    return (rope_vf32_outputs){vf32_sub(vf32_mul(left, cosine), vf32_mul(right, sine)),
                               vf32_add(vf32_mul(right, cosine), vf32_mul(left, sine))};
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<4, f32, stage<rope_vf32, each<0, f16>, each<1, f16>, each<2, f32>, each<3, f32>>, f16,
        f16>(),
    map<4, f32, stage<rope_vf32, each<0, bf16>, each<1, bf16>, each<2, f32>, each<3, f32>>, bf16,
        bf16>(),
    map<4, f32, stage<rope_vf32, each<0, f32>, each<1, f32>, each<2, f32>, each<3, f32>>, f32,
        f32>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_rope_on_cuda = {rows, OPF_COUNT(rows), nullptr};
