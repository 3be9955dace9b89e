/* Generated from nn/sum_squares.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

OPF_INLINE vf32 sum_squares_f16_init(void) { return vf32_splat(0.0); }

/* x * x */
OPF_INLINE vf32 sum_squares_term_vf32(vf32 x) {
    return vf32_mul(x, x);
}

/* a + b */
OPF_INLINE vf32 sum_squares_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    reduce<8, f32, sum_squares_f16_init, stage<sum_squares_term_vf32, each<0, f16>>,
           stage<sum_squares_merge_vf32, param<0>, param<1>>, just<param<0>>, f32>(),
    reduce<8, f32, sum_squares_f16_init, stage<sum_squares_term_vf32, each<0, bf16>>,
           stage<sum_squares_merge_vf32, param<0>, param<1>>, just<param<0>>, f32>(),
    reduce<4, f32, sum_squares_f16_init, stage<sum_squares_term_vf32, each<0, f32>>,
           stage<sum_squares_merge_vf32, param<0>, param<1>>, just<param<0>>, f32>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_sum_squares_on_cuda = {rows, OPF_COUNT(rows), nullptr};
