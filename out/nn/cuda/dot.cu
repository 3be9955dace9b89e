/* Generated from nn/dot.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 dot_f16_row_sum_init(void) { return vf32_splat(0.0); }

/* r1 = row_sum(a * b) */
OPF_INLINE vf32 dot_term1_vf32(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 2, 1,
        row_merges<stage<dot_term1_vf32, along<0, f16>, along<1, f32>>,
                   merged<0, vf32_add, dot_f16_row_sum_init>>,
        row_outputs<just<param<0>>, stored<0, f32>>>(),
    on_rows<f32, 2, 1,
        row_merges<stage<dot_term1_vf32, along<0, bf16>, along<1, f32>>,
                   merged<0, vf32_add, dot_f16_row_sum_init>>,
        row_outputs<just<param<0>>, stored<0, f32>>>(),
    on_rows<f32, 2, 1,
        row_merges<stage<dot_term1_vf32, along<0, f32>, along<1, f32>>,
                   merged<0, vf32_add, dot_f16_row_sum_init>>,
        row_outputs<just<param<0>>, stored<0, f32>>>(),
    on_rows<f32, 2, 1,
        row_merges<stage<dot_term1_vf32, along<0, i8>, along<1, f32>>,
                   merged<0, vf32_add, dot_f16_row_sum_init>>,
        row_outputs<just<param<0>>, stored<0, f32>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_dot_on_cuda = {rows, OPF_COUNT(rows), nullptr};
